"""Telling the whole of a query about continuous unknowns, and what only their densities show."""

from symbayes.expr.build import mul
from symbayes.expr.latex import math
from symbayes.expr.numbers import approximation
from symbayes.narration.builder import DerivationBuilder, tells
from symbayes.narration.posteriors.closing import closing_sentence
from symbayes.plan.posteriors import queries as rules


@tells(rules.AnswerQuery)
def _answer_query(rule: rules.AnswerQuery, page: DerivationBuilder) -> None:
    page.tell(*rule.plan)
    page.meaning = closing_sentence(page.problem, page.answer) or page.meaning


@tells(rules.SymmetricEnds)
def _symmetric_ends(rule: rules.SymmetricEnds, page: DerivationBuilder) -> None:
    standard, score = rule.upper, approximation(rule.upper.score)
    unit = "standard deviations" if standard.is_standard_deviation else "times the scale"
    page.note(
        f"That is {math(score)} {unit} to each side of the centre, as a table of this distribution "
        f"gives: {math(standard.centre)} ± {math(mul(score, standard.scale, spaced=True))}."
    )


@tells(rules.Factorize)
def _factorize(rule: rules.Factorize, page: DerivationBuilder) -> None:
    page.start(rule.left, "∝", rule.kernel, "the joint density, without its constants")
    if rule.links:
        link = math(rule.links[0])
        page.note(f"It does not split into a factor for each variable: {link} ties them together.")
    else:
        page.note("It splits into a factor for each variable, and neither's range depends on the other.")

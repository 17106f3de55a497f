"""Telling odds, decisions, intervals and independence."""

from symbayes.expr.arithmetic import known
from symbayes.expr.build import mul
from symbayes.expr.latex import math
from symbayes.expr.numbers import approximation
from symbayes.expr.tree import Mul
from symbayes.narration.builder import DerivationBuilder, tells
from symbayes.narration.posteriors.closing import closing_sentence
from symbayes.narration.posteriors.evaluation import tell_formula, tell_result
from symbayes.plan.posteriors import queries as rules
from symbayes.plan.posteriors.distributions import NumericQuantile


@tells(rules.AnswerQuery)
def _answer_query(rule: rules.AnswerQuery, page: DerivationBuilder) -> None:
    page.tell(*rule.plan)
    page.meaning = closing_sentence(page.problem, page.answer)


@tells(rules.Odds)
def _odds(rule: rules.Odds, page: DerivationBuilder) -> None:
    tell_formula(rule, page, "for over against")


@tells(rules.LogOdds)
def _log_odds(rule: rules.LogOdds, page: DerivationBuilder) -> None:
    result = rule.result
    sign, right = ("=", result.formula) if result.formula else ("≈", approximation(known(result.value)))
    page.start(rule.left, sign, right, "the natural log")
    tell_result(result, page)


@tells(rules.BayesFactor)
def _bayes_factor(rule: rules.BayesFactor, page: DerivationBuilder) -> None:
    tell_formula(rule, page, "posterior odds over prior odds")


@tells(rules.Decide)
def _decide(rule: rules.Decide, page: DerivationBuilder) -> None:
    sign = ">" if rule.acts else "<="
    page.start(rule.probability, sign, rule.threshold, "against the threshold that the costs set")


@tells(rules.CentralInterval)
def _central_interval(rule: rules.CentralInterval, page: DerivationBuilder) -> None:
    page.tell(*rule.quantiles)
    upper = rule.quantiles[-1]
    if isinstance(upper, NumericQuantile) and (standard := upper.standardized):
        score = approximation(standard.score)
        unit = "standard deviations" if standard.is_standard_deviation else "times the scale"
        page.note(
            f"That is {math(score)} {unit} to each side of the centre, as a table of this distribution "
            f"gives: {math(standard.centre)} ± {math(mul(score, standard.scale, spaced=True))}."
        )


@tells(rules.CompareWithProduct)
def _compare_with_product(rule: rules.CompareWithProduct, page: DerivationBuilder) -> None:
    sign = "=" if rule.is_equal else "!="
    page.start(rule.both, sign, Mul((rule.first, rule.second)), "compare with the product")


@tells(rules.Factorize)
def _factorize(rule: rules.Factorize, page: DerivationBuilder) -> None:
    page.start(rule.left, "∝", rule.kernel, "the joint density, without its constants")
    if rule.links:
        link = math(rule.links[0])
        page.note(f"It does not split into a factor for each variable: {link} ties them together.")
    else:
        page.note("It splits into a factor for each variable, and neither's range depends on the other.")

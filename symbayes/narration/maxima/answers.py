"""Telling what a maximum says about the targets."""

from fractions import Fraction

from symbayes.derivation import Role
from symbayes.errors import in_prose
from symbayes.expr import tree
from symbayes.expr.arithmetic import known
from symbayes.expr.build import INFINITY
from symbayes.expr.latex import math
from symbayes.expr.literals import rounded_node
from symbayes.narration.builder import DerivationBuilder, tells
from symbayes.narration.maxima.objective import objective_noun
from symbayes.narration.phrases import words_for
from symbayes.narration.substitution import show_substitution
from symbayes.plan.maxima.answers import Estimate, InfiniteTarget, Invariance, Optimum

_LONGEST_DENOMINATOR = 1000


def name_targets(page: DerivationBuilder) -> str:
    """The query's targets in a sentence, in the author's words where there are any."""
    return in_prose(words_for(page.problem, target) for target in page.problem.query.targets)


@tells(Invariance)
def _invariance(rule: Invariance, page: DerivationBuilder) -> None:
    if page.problem.query.kind == "mle":
        why = "invariance: the MLE of a function is that function of the MLE"
    else:
        why = "the same point, on the scale asked for"
    page.start(rule.left, "=", rule.formula, why, Role.AT_ANSWER)
    if rule.substitution:
        show_substitution(rule.substitution, page, "put in the estimate" if rule.substitution.inputs else "")
    else:
        page.then("≈", rounded_node(known(rule.value)))


@tells(InfiniteTarget)
def _infinite_target(rule: InfiniteTarget, page: DerivationBuilder) -> None:
    page.note(f"There {math(rule.target)} has no finite value.")


@tells(Optimum)
def _optimum(rule: Optimum, page: DerivationBuilder) -> None:
    subject, noun = name_targets(page), objective_noun(page)
    match rule.kind:
        case "flat":
            span = _plateau(rule) if len(page.problem.query.targets) == 1 else None
            values = f"every value {span or 'in a whole range'}"
            page.meaning = f"The maximum is not unique: for {subject}, {values} has the same {noun}."
        case "tied":
            values = f"{rule.ties} values"
            page.meaning = f"The maximum is not unique: for {subject}, {values} share the highest {noun}."
        case "unbounded":
            first, *others = rule.estimates
            end = "this limit" if others else math(first.exact or rounded_node(known(first.value)))
            trend = f"the {noun} keeps rising on the way to {end}"
            page.meaning = f"No value of {subject} is a true maximum: {trend}."
        case "boundary":
            edge = "It lies at the edge of what is allowed, not where a derivative is zero."
            page.meaning = f"{_unique(rule, subject, page)} {edge}"
        case "interior":
            page.meaning = _unique(rule, subject, page)


def _plateau(rule: Optimum) -> str | None:
    if rule.plateau is None or any(INFINITY in tree.walk(end) for end in rule.plateau):
        return None
    return f"from {math(rule.plateau[0])} to {math(rule.plateau[1])}"


def _unique(rule: Optimum, subject: str, page: DerivationBuilder) -> str:
    first, *others = rule.estimates
    value = None if others or first.value is None else _in_words(first)
    if page.problem.query.kind == "map":
        peaks = f"the posterior for {subject} peaks"
        where = f"{peaks} at {value}" if value else f"this is where {peaks}"
        return f"With the prior and the data weighed together, {where}."
    if value:
        which = f"{value} makes"
    elif len(page.problem.query.targets) > 1:
        which = "these are the ones that make"
    else:
        which = "this is the one that makes"
    return f"Of all possible values of {subject}, {which} the observed data most likely."


def _in_words(estimate: Estimate) -> str:
    value = estimate.value
    if estimate.exact and isinstance(value, Fraction) and value.denominator < _LONGEST_DENOMINATOR:
        return math(estimate.exact)
    return f"about {math(rounded_node(known(value)))}"

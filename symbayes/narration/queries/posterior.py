"""Telling odds, decisions, intervals and independence."""

from symbayes.expr.arithmetic import entries, known, real
from symbayes.expr.latex import math
from symbayes.expr.literals import rounded_node
from symbayes.expr.numbers import approximation
from symbayes.expr.tree import Mul
from symbayes.narration.builder import DerivationBuilder, tells
from symbayes.narration.discrete.calculations import end_line
from symbayes.narration.discrete.wording import (
    after_probability,
    amount,
    name_quantities,
    percentage,
    sentence,
)
from symbayes.narration.posteriors.closing import opening_for
from symbayes.narration.posteriors.evaluation import tell_formula, tell_result
from symbayes.plan.discrete.calculations import Event
from symbayes.plan.queries import posterior as rules
from symbayes.plan.queries.posterior import Side

_NOTHING = Event((), ())
_ADVICE = {
    Side.ABOVE: (">", "above", "act"),
    Side.BELOW: ("<", "below", "do not act"),
    Side.EQUAL: ("=", "equal to", "acting gains nothing"),
}


def _close_with(claim: str, given: Event | None, page: DerivationBuilder) -> None:
    if given is None:
        page.meaning = f"{opening_for(page.problem.query)} {claim}."
    else:
        page.meaning = sentence(claim, given, page.problem.words)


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


@tells(rules.Decision)
def _decision(rule: rules.Decision, page: DerivationBuilder) -> None:
    sign, side, advice = _ADVICE[rule.side]
    page.note(
        f"A false positive costs {math(rule.false_positive)} and a false negative "
        f"{math(rule.false_negative)}, so the expected cost is {amount(rule.cost_of_acting)} for acting and "
        f"{amount(rule.cost_of_waiting)} for not acting. "
        "Acting is cheaper when the probability is above the false positive's share of the two costs."
    )
    page.start(rule.ask, sign, rule.threshold.name, "compare with the threshold")
    end_line(rule.threshold, page, is_final=True)
    that = after_probability(rule.event, rule.given or _NOTHING, page.problem.words)
    claim = f"the probability {that} is {percentage(rule.probability)}"
    threshold = f"the threshold of {percentage(known(rule.threshold.value))}"
    _close_with(f"{claim}, {side} {threshold}, so {advice}", rule.given, page)


@tells(rules.CentralInterval)
def _central_interval(rule: rules.CentralInterval, page: DerivationBuilder) -> None:
    if rule.ends is None:
        return
    name, probability = name_quantities(rule.targets, page.problem.words), f"{float(100 * rule.level):.12g}%"
    if rule.outcomes:
        low, high = map(math, rule.outcomes)
        span = f"is from {low} to {high}"
        probability = f"at least {probability}" if rule.coverage is None else percentage(rule.coverage)
    else:
        low, high = (math(rounded_node(real(end))) for end in entries(rule.ends))
        span = f"lies between {low} and {high}"
    _close_with(f"{name} {span} with probability {probability}", rule.given, page)


@tells(rules.CompareWithProduct)
def _compare_with_product(rule: rules.CompareWithProduct, page: DerivationBuilder) -> None:
    sign = "=" if rule.is_equal else "!="
    page.start(rule.both, sign, Mul((rule.first, rule.second)), "compare with the product")

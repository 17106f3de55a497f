"""Queries that need only a posterior's probabilities and quantiles."""

from collections.abc import Sequence
from fractions import Fraction

from symbayes.engine.events import NeedsNumbers
from symbayes.engine.posteriors.posterior import Posterior
from symbayes.engine.posteriors.probabilities import complement_of
from symbayes.engine.posteriors.results import (
    Amount,
    Result,
    apply_formula,
    combine,
    join_plans,
    list_results,
)
from symbayes.errors import Refusal
from symbayes.expr import build
from symbayes.expr.arithmetic import close, less
from symbayes.expr.build import ONE, ZERO
from symbayes.expr.tree import Add, Ask, Div, Name, Node
from symbayes.plan.posteriors.queries import (
    BayesFactor,
    CentralInterval,
    CompareWithProduct,
    Decide,
    LogOdds,
    Odds,
)


def odds(posterior: Posterior, events: Sequence[Node]) -> Result:
    probability, left = posterior.probability(events), Ask("odds", tuple(events), posterior.given)
    if probability.amount.value == 1:
        raise Refusal("the event is certain, so its odds are infinite", "Ask for its probability.")
    return apply_formula(
        Odds, left, lambda p: Div(p, complement_of(p)), [probability], posterior.context.scope
    )


def log_odds(posterior: Posterior, events: Sequence[Node]) -> Result:
    ratio, left = odds(posterior, events), Ask("log_odds", tuple(events), posterior.given)
    return apply_formula(LogOdds, left, lambda x: build.call("log", x), [ratio], posterior.context.scope)


def bayes_factor(posterior: Posterior, events: Sequence[Node]) -> Result:
    after, before = odds(posterior, events), odds(posterior.prior(), events)
    left = Ask("bayes_factor", tuple(events), posterior.given)
    return apply_formula(BayesFactor, left, build.div, [after, before], posterior.context.scope)


def decide(posterior: Posterior, events: Sequence[Node], false_alarm: Node, miss: Node) -> Result:
    """1 if acting on the events has the lower expected cost, and else 0."""
    probability, threshold = posterior.probability(events), Div(false_alarm, Add((false_alarm, miss)))
    value, needed = probability.amount.value, Amount(threshold).value
    if value is None or needed is None:
        raise NeedsNumbers("a decision")
    acts = less(needed, value)
    plan = (*probability.plan, Decide(probability.left, threshold, bool(acts)))
    return Result(Ask("decide", tuple(events), posterior.given), Amount(ONE if acts else ZERO), plan)


def interval(posterior: Posterior, target: Node, level: Fraction) -> Result:
    """The ends of the central interval that has this probability."""
    tail = (1 - level) / 2
    ends = list_results([posterior.quantile(target, tail), posterior.quantile(target, 1 - tail)])
    return Result(Ask("interval", (target,), posterior.given), ends.amount, (CentralInterval(ends.plan),))


def independent(posterior: Posterior, targets: Sequence[Node]) -> Result:
    """1 if two events, or two continuous variables, are independent, and else 0."""
    variables = posterior.context.model.variables
    if all(isinstance(x, Name) and x.text in variables and not variables[x.text].discrete for x in targets):
        return posterior.factorizes(targets)
    both, first, second = map(posterior.probability, (targets, targets[:1], targets[1:]))
    product = combine(build.mul, first.amount, second.amount)
    if both.amount.value is None or product.value is None:
        raise NeedsNumbers("independence")
    is_equal = close(both.amount.value, product.value, 1e-9)
    comparing = CompareWithProduct(both.left, first.left, second.left, is_equal)
    plan = (*join_plans(both.plan, first.plan, second.plan), comparing)
    return Result(
        Ask("independent", tuple(targets), posterior.given), Amount(ONE if is_equal else ZERO), plan
    )

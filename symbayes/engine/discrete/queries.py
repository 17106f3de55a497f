"""The entry to this package: each kind of query, as a question to the posterior."""

from collections.abc import Callable
from fractions import Fraction
from functools import partial

from symbayes.answer import Answer
from symbayes.engine.discrete import estimates
from symbayes.engine.discrete.facts import Facts
from symbayes.engine.discrete.independence import independence
from symbayes.engine.discrete.posterior import DiscretePosterior
from symbayes.engine.discrete.quantity import Quantity
from symbayes.engine.discrete.question import Subject
from symbayes.engine.discrete.reuse import SharedWork
from symbayes.engine.discrete.weights import numeric
from symbayes.engine.forms import Form, Method
from symbayes.errors import InputError, Refusal, Unsupported
from symbayes.expr import tree
from symbayes.expr.arithmetic import close, known, minus
from symbayes.expr.build import number
from symbayes.expr.numbers import as_fraction
from symbayes.model.structure import Problem, Query
from symbayes.plan.discrete.conclusions import CentralInterval, Decision, Side
from symbayes.plan.rule import Solution

_USUAL_LEVEL = tree.Num(Fraction(95, 100))


def _yes_or_no(holds: bool) -> Answer:
    return Answer(number(int(holds)), float(holds))


def _decide(posterior: DiscretePosterior, query: Query) -> Solution:
    found, numbers = posterior.probability(query.targets), posterior.numbers
    alarm, miss = (numbers.plain.filled(query.options[name]) for name in ("false_positive", "false_negative"))
    values = [found.rule.result.value, *(numeric(numbers.plain.weigh(cost)) for cost in (alarm, miss))]
    if any(value is None for value in values):
        raise Unsupported(
            "the decision depends on the symbols", "Give them numbers, or ask for the probability."
        )
    probability, alarm_cost, miss_cost = (as_fraction(known(value)) for value in values)
    if not (alarm_cost or miss_cost):
        raise Refusal("with both costs 0 there is nothing to decide", "Give at least one error a cost.")
    threshold = alarm_cost / (alarm_cost + miss_cost)
    side = Side.BELOW if probability < threshold else Side.ABOVE
    if close(probability, threshold):
        side = Side.EQUAL
    decision = Decision(
        about=found.rule,
        false_positive=alarm,
        false_negative=miss,
        cost_of_acting=(1 - probability) * alarm_cost,
        cost_of_waiting=probability * miss_cost,
        threshold=numbers.evaluate(tree.Div(alarm, tree.Add((alarm, miss))), threshold),
        side=side,
    )
    return Solution((found.rule, decision, *found.remarks), _yes_or_no(side is Side.ABOVE))


def _interval(posterior: DiscretePosterior, query: Query) -> Solution:
    level = posterior.numbers.plain.scalar(query.options.get("level", _USUAL_LEVEL))
    found = posterior.quantile(query.targets, ((1 - level) / 2, (1 + level) / 2))
    low, high = found.rule.points
    interval = CentralInterval(found.rule, minus(known(high.cumulative.value), low.below))
    return Solution((found.rule, interval, *found.remarks), found.answer)


def _independent(posterior: DiscretePosterior, query: Query) -> Solution:
    rule, _, remarks = posterior.derive(
        Subject(quantities=query.targets, in_turn=query.ask.given),
        lambda question: independence(question.solver, question.quantity, question.given, question.in_turn),
    )
    return Solution((rule, *remarks), _yes_or_no(rule.holds))


def _estimate(
    solve: Callable[[Quantity, Facts], Solution], posterior: DiscretePosterior, query: Query
) -> Solution:
    solution, _, remarks = posterior.derive(
        Subject(quantities=query.targets), lambda question: solve(question.unknown(), question.given)
    )
    return Solution(solution.plan + remarks, solution.answer)


_QUERIES: dict[str, Callable[[DiscretePosterior, Query], Solution]] = {
    "P": lambda posterior, query: posterior.probability(query.targets).solution,
    "evidence": lambda posterior, query: posterior.evidence().solution,
    "odds": lambda posterior, query: posterior.odds(query.targets).solution,
    "log_odds": lambda posterior, query: posterior.log_odds(query.targets).solution,
    "bayes_factor": lambda posterior, query: posterior.bayes_factor(query.targets).solution,
    "posterior": lambda posterior, query: posterior.distribution(query.targets).solution,
    "E": lambda posterior, query: posterior.expectation(query.targets).solution,
    "Var": lambda posterior, query: posterior.variance(query.targets).solution,
    "decide": _decide,
    "interval": _interval,
    "independent": _independent,
    "map": partial(_estimate, estimates.maximum_posterior),
    "mle": partial(_estimate, estimates.maximum_likelihood),
    "likelihood": partial(_estimate, estimates.likelihood),
    "log_likelihood": partial(_estimate, partial(estimates.likelihood, in_logs=True)),
}


class DiscreteMethod(Method):
    def __init__(self, form: Form) -> None:
        super().__init__(form)
        self._shared = SharedWork(form)

    def solve(self, problem: Problem) -> Solution:
        query = problem.query
        if query.kind not in _QUERIES:
            raise InputError(
                f"{query.kind} is not defined for a discrete variable", "Ask for P(...) instead."
            )
        return _QUERIES[query.kind](DiscretePosterior(problem, self._shared), query)


METHOD = DiscreteMethod

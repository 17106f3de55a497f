"""What every solver's posterior offers, and the queries that follow from that."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Sequence
from dataclasses import replace
from fractions import Fraction
from functools import partial

from symbayes.engine.queries.results import (
    Amount,
    Result,
    apply_formula,
    combine_results,
    evaluated,
    yes_or_no,
)
from symbayes.errors import NeedsNumbers, Refusal, Unsupported
from symbayes.expr import build
from symbayes.expr.arithmetic import close, known
from symbayes.expr.numbers import as_fraction
from symbayes.expr.tree import Add, Ask, Div, Neg, Node, Vector, names_in
from symbayes.model.structure import Problem
from symbayes.plan.discrete.calculations import Event
from symbayes.plan.discrete.terms import Evaluated, spell_fraction
from symbayes.plan.posteriors.evaluation import Evaluation
from symbayes.plan.queries import posterior as rules
from symbayes.plan.queries.posterior import Side
from symbayes.queries import FALSE_NEGATIVE, FALSE_POSITIVE, LEVEL, Nodes, Option

_QUADRATURE = 1e-12
"""The relative error of a probability that was found numerically."""


class Posterior(ABC):
    """A model given the conditions of a problem's query.

    Each method takes trees as a query would write them, and returns a value with every rule that it rests
    on. A solver supplies the abstract ones, and replaces any other for which it has a better method.
    """

    problem: Problem

    @property
    @abstractmethod
    def given(self) -> Nodes:
        """What stands after the bar."""

    @abstractmethod
    def fill(self, node: Node) -> Node:
        """The node with the problem's numbers in."""

    @abstractmethod
    def probability(self, events: Nodes) -> Result:
        """The probability that all the events hold."""

    @abstractmethod
    def expectation(self, targets: Nodes) -> Result: ...

    @abstractmethod
    def variance(self, targets: Nodes) -> Result: ...

    @abstractmethod
    def quantiles(self, targets: Nodes, levels: Sequence[Fraction]) -> Result:
        """For each level, the least value at which one target's distribution function reaches it."""

    @abstractmethod
    def mode(self, targets: Nodes) -> Result: ...

    @abstractmethod
    def distribution(self, targets: Nodes) -> Result:
        """A member of a family, a formula for the density, or a table."""

    @abstractmethod
    def evidence(self) -> Result:
        """The probability, or the density, of the conditions themselves."""

    def prior(self) -> "Posterior":
        """The same model, given nothing."""
        raise Unsupported("the prior of this model cannot be derived", "Ask without the conditions.")

    def independent(self, targets: Nodes) -> Result:
        """1 if two events are independent, and else 0."""
        both, first, second = map(self.probability, (targets, targets[:1], targets[1:]))
        product = combine_results(build.mul, [first, second])
        if both.amount.value is None or product.amount.value is None:
            raise NeedsNumbers("independence")
        is_equal = close(both.amount.value, product.amount.value, 1e-9)
        rule = rules.CompareWithProduct(both.left, first.left, second.left, is_equal)
        result = Result(self.ask("independent", targets), yes_or_no(is_equal), (*product.plan, rule))
        return result.after(both.plan)

    def work_out(self, amount: Amount) -> tuple[Amount, Evaluation]:
        """The amount in the simplest form that this solver can find, and the way there."""
        return evaluated(amount)

    @property
    def writes_decimals(self) -> bool:
        """Whether the working writes a fraction as the decimal that equals it."""
        return False

    def ask(self, head: str, targets: Nodes) -> Ask:
        return Ask(head, targets, self.given)

    def answer_query(self) -> Result:
        """The result of the problem's own query."""
        query = self.problem.query
        methods: dict[str, Callable[[Nodes], Result]] = {
            "P": self.probability,
            "odds": self.odds,
            "log_odds": self.log_odds,
            "bayes_factor": self.bayes_factor,
            "decide": self.decide,
            "E": self.expectation,
            "Var": self.variance,
            "interval": self.interval,
            "map": self.mode,
            "posterior": self.distribution,
            "independent": self.independent,
            "evidence": lambda _: self.evidence(),
        }
        return methods[query.kind](query.targets)

    def odds(self, events: Nodes) -> Result:
        probability = self.probability(events)
        if probability.amount.value == 1:
            if isinstance(probability.amount.value, Fraction):
                raise Refusal("the event is certain, so its odds are infinite", "Ask for its probability.")
            cause = "the event is certain, or too nearly so for its odds to be worked out"
            raise Unsupported(cause, "Ask for the odds of its opposite.")
        return apply_formula(rules.Odds, self.ask("odds", events), _odds_of, [probability], self.work_out)

    def log_odds(self, events: Nodes) -> Result:
        left, odds = self.ask("log_odds", events), self.odds(events)
        return apply_formula(rules.LogOdds, left, partial(build.call, "log"), [odds], self.work_out)

    def bayes_factor(self, events: Nodes) -> Result:
        left, both = self.ask("bayes_factor", events), [self.odds(events), self.prior().odds(events)]
        return apply_formula(rules.BayesFactor, left, build.div, both, self.work_out)

    def decide(self, events: Nodes) -> Result:
        """1 if acting on the events has the lower expected cost, and else 0."""
        found = self.probability(events)
        alarm, miss = self._option(FALSE_POSITIVE), self._option(FALSE_NEGATIVE)
        values = found.amount.value, Amount(alarm).value, Amount(miss).value
        if any(value is None for value in values):
            raise Unsupported(
                "the decision depends on the symbols", "Give them numbers, or ask for the probability."
            )
        probability, alarm_cost, miss_cost = (as_fraction(known(value)) for value in values)
        if not (alarm_cost or miss_cost):
            raise Refusal("with both costs 0 there is nothing to decide", "Give at least one error a cost.")
        threshold = alarm_cost / (alarm_cost + miss_cost)
        side = Side.BELOW if probability < threshold else Side.ABOVE
        is_estimated = found.amount.exact is None and not isinstance(found.amount.value, Fraction)
        if close(probability, threshold) or (is_estimated and close(probability, threshold, _QUADRATURE)):
            side = Side.EQUAL
        rule = rules.Decision(
            ask=found.left,
            event=found.event or Event(events, events),
            given=found.given,
            probability=probability,
            false_positive=alarm,
            false_negative=miss,
            cost_of_acting=(1 - probability) * alarm_cost,
            cost_of_waiting=probability * miss_cost,
            threshold=self._written(Div(alarm, Add((alarm, miss))), threshold),
            side=side,
        )
        return Result(self.ask("decide", events), yes_or_no(side is Side.ABOVE), (*found.plan, rule))

    def interval(self, targets: Nodes) -> Result:
        """The ends of the central interval that has the query's level."""
        if (level := Amount(self._option(LEVEL)).value) is None:
            raise NeedsNumbers("an interval")
        level = as_fraction(level)
        found = self.quantiles(targets, ((1 - level) / 2, (1 + level) / 2))
        variables, ends = self.problem.model.variables, found.amount
        is_discrete = all(variables[name].discrete for name in names_in(*targets) if name in variables)
        outcomes = ends.exact.items if is_discrete and isinstance(ends.exact, Vector) else ()
        rule = rules.CentralInterval(targets, found.given, level, ends.value, outcomes, found.coverage)
        return Result(self.ask("interval", targets), ends, (*found.plan, rule))

    def _option(self, option: Option) -> Node:
        value = self.problem.query.options.get(option.name, option.default)
        assert value is not None
        return self.fill(value)

    def _written(self, name: Node, value: Fraction) -> Evaluated:
        short = spell_fraction(value, self.writes_decimals)
        return Evaluated(name, short, value, short is None, None, None, self.writes_decimals)


def _odds_of(probability: Node) -> Node:
    match probability:
        case Add((build.ONE, Neg(opposite))):
            return Div(probability, opposite)
    return Div(probability, Add((build.ONE, Neg(probability))))


def without_data(problem: Problem) -> Problem:
    """The same problem, with no condition on any random variable."""
    query = replace(problem.query, observed=(), events=(), summaries={})
    values = {name: x for name, x in problem.values.items() if name not in problem.model.variables}
    return replace(problem, query=query, values=values, summaries={})

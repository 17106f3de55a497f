"""Sites that stand for many independent draws at once, so that 10,000 cost no more than ten."""

from collections import Counter
from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from fractions import Fraction
from typing import ClassVar

from symbayes.distributions import densities
from symbayes.distributions.domains import COUNT
from symbayes.distributions.family import Family
from symbayes.engine.discrete.sites import Site
from symbayes.engine.discrete.weights import Assignment, Weight
from symbayes.expr import tree
from symbayes.expr.build import ONE, ZERO, add, call, div, mul, number, power, relation, sub
from symbayes.expr.evaluate import Unknown
from symbayes.expr.tree import Dist, Name, Node
from symbayes.expr.untyped import Value
from symbayes.plan.discrete.calculations import CalculationKind
from symbayes.plan.discrete.probability import ExtremeValue, IndependentDraws, WaitingTime
from symbayes.plan.discrete.terms import spell_fraction


@dataclass(frozen=True, eq=False)
class Data:
    """A long list of observations, as how often each value occurs."""

    counts: Counter[Value]


@dataclass(eq=False, kw_only=True)
class Sample(Site):
    """All the draws, observed as a list or in symbols. `distribution` is that of one draw."""

    draws: Node
    index: Name

    def rule(self, assignment: Assignment) -> CalculationKind:
        return IndependentDraws

    def formula_under(self, law: Node, outcome: Value, assignment: Assignment) -> Node:
        one = super().formula_under
        if isinstance(outcome, Data):
            factors = [power(one(law, x, assignment), number(times)) for x, times in outcome.counts.items()]
            return mul(*factors, spaced=True)
        if (success := densities.success_probability(law)) and self.index not in tree.walk(law):
            success, successes = assignment.chosen(success), call("sum", outcome)
            return mul(power(success, successes), power(sub(ONE, success), sub(self.draws, successes)))
        each = assignment.filled(one(law, tree.Index(outcome, (self.index,)), assignment))
        return tree.Reduction("prod", each, self.index, ONE, self.draws)


def law_of_draws(law: Node, draws: Node, declared: Callable[[Family], tuple[str, ...]]) -> Node | None:
    """The distribution that the family has `declared` for a statistic of its draws, in every branch."""
    if isinstance(law, tree.IfElse):
        then, otherwise = (law_of_draws(branch, draws, declared) for branch in (law.then, law.otherwise))
        return then and otherwise and tree.IfElse(then, law.condition, otherwise)
    if isinstance(law, Dist) and (family := densities.family_of(law)) and declared(family):
        return densities.of_draws(declared(family), law, draws)
    return None


@dataclass(eq=False, kw_only=True)
class Derived(Site):
    """Its distribution follows from that of one `draw`, which is not itself in the network."""

    follows_its_law: ClassVar[bool] = False
    draw: Site


@dataclass(eq=False, kw_only=True)
class Truncated(Derived):
    """A draw that is assumed to pass a test."""

    test: Node

    def formula_under(self, law: Node, outcome: Value, assignment: Assignment) -> Node:
        if not Assignment(assignment.numbers, {self.key: outcome}).holds(self.test):
            return ZERO
        return div(
            super().formula_under(law, outcome, assignment),
            _probability_that(self.test, self.draw, assignment),
        )

    def outcomes(self, assignment: Assignment) -> Iterator[tuple[Value, Weight]]:
        total_weight = assignment.weigh(_probability_that(self.test, self.draw, assignment))
        for outcome, weight in self.draw.outcomes(assignment):
            self.has_tail = self.draw.has_tail
            if Assignment(assignment.numbers, {self.key: outcome}).holds(self.test):
                yield outcome, weight / total_weight


@dataclass(eq=False, kw_only=True)
class Tally(Derived):
    """How many draws pass a test, such as `sum(roll = 6)`."""

    follows_its_law: ClassVar[bool] = True
    draws: Node
    test: Node

    def law(self, assignment: Assignment) -> Node:
        return Dist("Binomial", (self.draws, _probability_that(self.test, self.draw, assignment)))


@dataclass(eq=False, kw_only=True)
class Trials(Derived):
    """The sum of draws that each count the trials to a success: one for each, and an `excess` of failures."""

    draws: Node

    def rule(self, assignment: Assignment) -> CalculationKind:
        return WaitingTime

    def formula_under(self, law: Node, outcome: Value, assignment: Assignment) -> Node:
        excess = law_of_draws(law, self.draws, lambda family: family.relatives.excess)
        assert excess is not None
        failures = assignment.outcome(sub(assignment.numbers.spelling(outcome), self.draws))
        return super().formula_under(excess, failures, assignment)

    def outcomes(self, assignment: Assignment) -> Iterator[tuple[Value, Weight]]:
        return self._integers(self.law(assignment), replace(COUNT, low=self.draws), assignment)


@dataclass(eq=False, kw_only=True)
class Extreme(Derived):
    """The largest or smallest draw."""

    draws: Node
    largest: bool

    def rule(self, assignment: Assignment) -> CalculationKind:
        return ExtremeValue

    def formula_under(self, law: Node, outcome: Value, assignment: Assignment) -> Node:
        if (single := super().formula_under(law, outcome, assignment)) == ZERO:
            return ZERO
        point = assignment.numbers.spelling(outcome)
        if not self.discrete:
            others = power(self._within(law, point, "<=", assignment), sub(self.draws, ONE))
            return mul(self.draws, single, others, spaced=True)
        reaching, short = (
            power(self._within(law, point, sign, assignment), self.draws) for sign in ("<=", "<")
        )
        return sub(reaching, short)

    def _within(self, law: Node, point: Node, sign: str, assignment: Assignment) -> Node:
        """The probability that one draw does not go past the point."""
        if isinstance(law, Dist) and (span := densities.plain_range(law)):
            gap = sub(point, span.low) if self.largest else sub(span.high, point)
            inside = assignment.numbers.spelling(assignment.outcome(add(gap, ONE) if sign == "<=" else gap))
            return div(inside, span.high if span.low == ONE else add(sub(span.high, span.low), ONE))
        if self.discrete:
            test = relation(Name(self.draw.key), sign if self.largest else sign.replace("<", ">"), point)
            return _probability_that(test, self.draw, assignment)
        if not isinstance(law, Dist) or not (family := densities.family_of(law)) or not family.cdf:
            raise Unknown(self.shown)
        below = family.formula(family.cdf, law.args, point)
        return below if self.largest else sub(ONE, below)

    def outcomes(self, assignment: Assignment) -> Iterator[tuple[Value, Weight]]:
        covered = assignment.numbers.one * 0
        for outcome, _ in self.draw.outcomes(assignment):
            self.has_tail = self.draw.has_tail
            weight = 1 - covered if self.is_tail(outcome) else self.weight(outcome, assignment)
            covered += weight
            yield outcome, weight


def _probability_that(test: Node, draw: Site, assignment: Assignment) -> Node:
    """The formula for the probability that one draw passes the test."""
    numbers = assignment.numbers
    sides: dict[bool, dict[Value, Weight]] = {True: {}, False: {}}
    for outcome, weight in draw.row(tuple(assignment.state[key] for key in draw.parents), None, numbers):
        sides[Assignment(numbers, {**assignment.state, draw.key: outcome}).holds(test)][outcome] = weight
    total = numbers.total(sides[True].values())
    spelt = spell_fraction(total, numbers.in_decimals) if isinstance(total, Fraction) else None
    if spelt and len(sides[True]) > 1:
        return spelt
    if numbers.is_cut_short or any(map(draw.is_tail, sides[True])):
        shorter = len(sides[True]) < len(sides[False])
        if not (numbers.is_cut_short and shorter):
            return sub(ONE, add(*(draw.formula(outcome, assignment) for outcome in sides[False])))
    return add(*(draw.formula(outcome, assignment) for outcome in sides[True]))

"""Probabilities found by listing outcomes and adding up those that count."""

from typing import NamedTuple

from symbayes.expr.tree import Node
from symbayes.plan.discrete.calculations import Calculation, Event, Finding, Law
from symbayes.plan.discrete.terms import Evaluated
from symbayes.plan.rule import Rule


class EquallyLikely(Calculation):
    """P(A) = favourable / possible."""

    favourable: int
    possible: int


class TrivialEvent(Finding):
    """P(A) is 1 where every outcome has A, and 0 where none has."""


class AdditionRule(Law):
    """P(A) = ∑ P(x), over the outcomes in A."""


class ComplementRule(Law):
    """P(A) = 1 − ∑ P(x), over the outcomes outside A."""


class SumOverRange(Calculation):
    """P(a ≤ X ≤ b) = ∑ f(j) from a to b; or, `by_complement`, 1 less such a sum."""

    by_complement: bool


class SumOfManyOutcomes(Finding):
    """P(A) = ∑ P(x), over too many outcomes to write. Where they have no end there is no `count`."""

    count: int | None


class SumOfJointOutcomes(Calculation):
    """P(A) = ∑ P(x, y), over the joint outcomes in A."""


class SumOfUnlistedOutcomes(Finding):
    """P(A | B) = ∑ P(x, y | B), over joint outcomes that cannot be listed."""


class ConditionalProbability(Law):
    """P(A | B) = P(A, B) / P(B), where P(A, B) = P(A) if A `implies` B."""

    implies: bool = False


class Outcome(NamedTuple):
    """A value, or a yes or no. One that `is_tail` stands for all that are larger too."""

    value: Node | bool
    is_tail: bool


class OutcomeRow(NamedTuple):
    outcomes: tuple[Outcome, ...]
    probability: Evaluated
    is_favourable: bool


class SampleSpace(Rule):
    """The joint outcomes of some variables that agree with what is given or, if nothing is, the event."""

    variables: tuple[Node, ...]
    event: Event
    given: Event
    rows: tuple[OutcomeRow | None, ...]
    total: Evaluated

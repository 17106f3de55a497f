"""Probabilities as proportions of a whole: down a tree, or in a two-way table."""

from typing import NamedTuple

from symbayes.plan.discrete.calculations import Calculation, Event, Row
from symbayes.plan.discrete.terms import Evaluated
from symbayes.plan.rule import Rule


class Fork(NamedTuple):
    """A branch of a tree, with its probability given the branch above, and that of the `path` to it.

    It `is_end` if all the evidence has been seen along that path.
    """

    event: Event
    probability: Evaluated
    path: Evaluated
    is_end: bool
    forks: tuple["Fork", ...]


class ProbabilityTree(Calculation):
    """P(H | E) = ∑ favourable / ∑ ends. Where `favourable` is None, P(E) = ∑ ends.

    The tree branches by hypothesis and then by each piece of the `evidence`, all given the `context`.
    """

    forks: tuple[Fork, ...]
    evidence: Event
    context: Event
    ends: tuple[Evaluated, ...]
    favourable: tuple[Evaluated, ...] | None


class NoTree(Rule):
    """A tree was asked for, but there is no hypothesis to branch on or there are too many."""


class TwoWayTable(Calculation):
    """P(A | B) = count(A and B) / count(B). Each row ends in its total, and so do the `totals`.

    An entry is named by its probability, and its value is that times the grand total.
    """

    given: Event
    columns: tuple[Event, ...]
    rows: tuple[Row, ...]
    totals: tuple[Evaluated, ...]

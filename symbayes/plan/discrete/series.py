"""Sums over a variable whose outcomes have no end, or end at a symbol."""

from symbayes.expr.tree import Node
from symbayes.plan.discrete.calculations import Finding
from symbayes.plan.rule import Milestone, Rule


class Series(Finding):
    """A value as a `series`, and its closed form if it has one."""

    series: Node
    closed_form: Node | None


class TotalProbabilitySeries(Series):
    """P(E) = ∑ P(E | X = j) P(X = j), over every value of a variable."""

    milestone = Milestone.EVIDENCE

    over: Node


class ExpectationSeries(Series):
    """E(X) = ∑ j P(X = j), or the same for X² where the `order` is 2."""

    order: int


class NumericSummation(Rule):
    """Each endless sum was carried on until so many `digits` had settled."""

    digits: int

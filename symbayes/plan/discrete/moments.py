"""Means and variances. An `order` is 1 for the mean of a quantity, and 2 for that of its square."""

from symbayes.expr.tree import Node
from symbayes.plan.discrete.calculations import Calculation, Finding, Law, Row


class FamilyMean(Calculation):
    """E(X) is the family's formula."""


class FamilyVariance(Calculation):
    """Var(X) is the family's formula."""


class WeightedSum(Calculation):
    """E(X) = ∑ x P(X = x)."""

    order: int


class LongWeightedSum(Finding):
    """E(X) = ∑ x P(X = x), over too many outcomes to write."""

    order: int


class TotalExpectation(Law):
    """E(X) = ∑ E(X | H) P(H), over the outcomes of some variables."""

    over: tuple[Node, ...]


class TotalExpectationTable(Finding):
    """E(X) = ∑ P(H) E(X | H), where each row has P(H), the mean of the `quantity` X, and their product."""

    quantity: Node
    over: tuple[Node, ...]
    rows: tuple[Row | None, ...]


class Linearity(Law):
    """E(aX + bY + c) = a E(X) + b E(Y) + c."""


class VarianceOfSum(Law):
    """Var(aX + bY) = a² Var(X) + b² Var(Y), for independent X and Y."""


class VarianceOfMultiple(Law):
    """Var(aX + c) = a² Var(X)."""


class VarianceFromMoments(Law):
    """Var(X) = E(X²) − E(X)²."""

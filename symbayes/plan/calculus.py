"""The limit, the derivative or one value of another query's result."""

from symbayes.expr.tree import Derivative, Limit, Name, Node
from symbayes.plan.rule import Milestone, Rule


class DerivativeOfResult(Rule):
    """left = formula, which is then put `together` over one denominator if that is shorter."""

    milestone = Milestone.DERIVATIVE
    left: Derivative
    formula: Node
    together: Node | None


class Sensitivity(Rule):
    """The derivative by the `variable` keeps the sign `direction`, which is 0 if it is not known to."""

    variable: Name
    direction: int


class GradientOfLoss(Rule):
    """left = formula, by the chain rule through a linear predictor."""

    milestone = Milestone.DERIVATIVE
    left: Derivative
    formula: Node


class DominantPower(Rule):
    """left = scaled = result: a ratio of polynomials, divided above and below by the highest `power`."""

    milestone = Milestone.VALUE
    left: Limit
    power: Node
    scaled: Limit
    result: Node


class LimitAtInfinity(Rule):
    """left = result."""

    milestone = Milestone.VALUE
    left: Limit
    result: Node


class Convergence(Rule):
    """The `limit` as the `variable` grows, or None if it is infinite. It lacks the `lost` symbols."""

    variable: Name
    limit: Node | None
    lost: tuple[Name, ...]

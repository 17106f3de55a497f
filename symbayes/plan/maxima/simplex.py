"""The best probabilities for several categories, which must add up to 1."""

from symbayes.expr.arithmetic import Array, Scalar, Value
from symbayes.expr.tree import Apply, Node
from symbayes.plan.rule import Milestone, Rule
from symbayes.plan.substitution import Inputs


class CategoryWeights(Rule):
    """function = ∑ cⱼ log pⱼ + const, the `terms`. The weights are `name`, defined by any `formula`."""

    milestone = Milestone.LOGARITHM
    function: Apply
    terms: Node
    name: Node
    formula: Node | None


class Lagrangian(Rule):
    """function = ∑ cⱼ log pⱼ + λ (1 − ∑ pⱼ), and its derivative by pⱼ is the `gradient`."""

    milestone = Milestone.DERIVATIVE
    function: Apply
    formula: Node
    entry: Node
    gradient: Node


class LagrangeMultiplier(Rule):
    """entry = root, pⱼ = cⱼ / λ. The `multiplier` λ is the `total` ∑ cⱼ, so hat = estimate."""

    milestone = Milestone.SOLUTION
    lagrangian: Lagrangian
    root: Node
    multiplier: Node
    total: Node
    hat: Node
    estimate: Node


class Concavity(Rule):
    """∑ cⱼ log pⱼ is concave if every weight is positive, so its stationary point is the maximum."""

    milestone = Milestone.SECOND_ORDER


class WeightValues(Rule):
    """name = filled = weights, with the numbers in."""

    name: Node
    inputs: Inputs
    filled: Node
    weights: Value


class Proportions(Rule):
    """hat = weights / total. The `empty` entries have no weight, and so lie on the boundary."""

    milestone = Milestone.VALUE
    hat: Node
    weights: Array
    total: Scalar
    proportions: Array
    empty: tuple[Node, ...]


class NoWeights(Rule):
    """Every weight is 0, so the objective is constant."""

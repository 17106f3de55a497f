"""The whole distribution of some unknowns, its quantiles and its mode."""

from fractions import Fraction

from symbayes.expr.arithmetic import Value
from symbayes.expr.tree import Dist, Name, Node
from symbayes.plan.posteriors.evaluation import Evaluation, Integration
from symbayes.plan.rule import Milestone, Rule


class HasDistribution(Rule):
    """left = dist, at a point."""

    milestone = Milestone.POSTERIOR
    left: Node
    dist: Dist


class AsDeclared(HasDistribution):
    """A variable whose parents are all known has the distribution that the model gives it."""


class MergeCategories(HasDistribution):
    """One entry of a Dirichlet(a) is Beta(aᵢ, ∑ a − aᵢ)."""


class YesOrNo(HasDistribution):
    """A yes/no variable is Bernoulli(P(yes))."""


class Marginalize(Rule):
    """p(x) = ∑ ∫ p(x, θ, case) dθ, or is proportional to that if the joint is not normalized."""

    milestone = Milestone.KERNEL
    left: Node
    integrated: tuple[Name, ...]
    summed: tuple[Name, ...]
    is_normalized: bool
    integration: Integration
    result: Evaluation


class Normalize(Rule):
    """left = kernel / ∫ kernel. After quadrature, the `density` is a formula with a rounded constant."""

    milestone = Milestone.POSTERIOR
    left: Node
    kernel: Node
    integration: Integration
    density: Evaluation | Node


class ChangeOfVariables(Rule):
    """If new = formula, so that old = inverse, then p(new) = p(old) × jacobian ∝ kernel: perhaps `dist`."""

    milestone = Milestone.POSTERIOR
    left: Node
    new: Name
    formula: Node
    old: Name
    inverse: Node
    jacobian: Node
    kernel: Node
    dist: Dist | None


class Quantile(Rule):
    """P(target < point | given) = level."""

    milestone = Milestone.VALUE
    target: Node
    given: tuple[Node, ...]
    level: Fraction
    point: Node


class InvertDistributionFunction(Quantile):
    """F(point) = level, solved exactly."""


class StandardScore(Rule):
    """point = centre + score × scale, where the scale may be the standard deviation."""

    centre: Node
    scale: Node
    score: float
    is_standard_deviation: bool


class NumericQuantile(Quantile):
    """F(point) ≈ level, with as many digits in the point as that takes."""

    standardized: StandardScore | None


class DiscreteQuantile(Quantile):
    """The point is the first outcome at which the running `total` of the probabilities reaches the level."""

    total: Value


class Mode(Rule):
    """No outcome has a larger probability than this one: left ≈ probability."""

    milestone = Milestone.VALUE
    left: Node
    probability: Value

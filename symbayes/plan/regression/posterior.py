"""The posterior of a linear-Gaussian model, and what is asked of it."""

from fractions import Fraction
from typing import NamedTuple

from symbayes.expr.arithmetic import Real, Scalar, Value
from symbayes.expr.tree import Dist, Name, Node, Vector
from symbayes.plan.regression.estimates import Valued
from symbayes.plan.rule import Milestone, Rule


class Definition(NamedTuple):
    name: Name
    meaning: Node


class CompleteTheSquare(Rule):
    """left = ½ wᵀAw − bᵀw + const = ½ (w − m)ᵀA(w − m) + const, with S = A⁻¹ and m = S b."""

    milestone = Milestone.KERNEL
    left: Node
    precision: Definition
    shift: Definition
    expanded: Node
    covariance: Definition
    mean: Definition
    completed: Node


class NormalKernel(Rule):
    """left ~ dist, since its log density is a completed square."""

    milestone = Milestone.POSTERIOR
    left: Node
    dist: Dist


class SquareValues(Rule):
    """The numbers in a completed square."""

    precision: Valued
    shift: Valued
    covariance: Valued
    mean: Valued


class JointNormal(Rule):
    """The `unknowns`, with their entries in this `order`, are jointly Normal."""

    milestone = Milestone.POSTERIOR
    unknowns: tuple[Name, ...]
    order: Vector
    precision: Valued
    mean: Valued


class Conditioning(Rule):
    """A Normal given linear `equations` is Normal."""

    equations: tuple[Node, ...]


class Moment(Rule):
    """left = formula = value. It has a formula if the square was completed in symbols."""

    milestone = Milestone.VALUE
    left: Node
    formula: Node | None
    value: Value | None


class Mean(Moment):
    """E(aᵀw + c) = aᵀm + c."""


class Variance(Moment):
    """Var(aᵀw + noise) = aᵀSa + Var(noise)."""


class NormalMode(Rule):
    """left = mean = value: the mode of a Normal is its mean."""

    milestone = Milestone.VALUE
    left: Node
    mean: Node
    value: Value | None


class Standardization(Rule):
    """P(x < a) = Φ((a − mean) / sd). There is no `formula` if the moments are rounded."""

    milestone = Milestone.VALUE
    left: Node
    formula: Node | None
    value: Value | None


class NormalQuantiles(Rule):
    """value = mean + score × sd, where Φ(score) = level, for each level."""

    levels: tuple[Fraction, ...]
    scores: tuple[Real, ...]
    values: tuple[Real, ...]


class NormalEvidence(Rule):
    """p(y) = exp(−distance / 2) / √((2π)ⁿ determinant), with the `unknowns` integrated out."""

    milestone = Milestone.EVIDENCE
    left: Node
    unknowns: tuple[Name, ...]
    determinant: Scalar
    distance: Scalar
    formula: Node | None
    value: Value


class NormalSummary(Rule):
    """The answer sums up a Normal posterior, in the way that the query asks."""


class InverseGammaUpdate(Rule):
    """left ~ InverseGamma(shape, scale): the prior's, plus half the `observations` and half the `misfit`."""

    milestone = Milestone.POSTERIOR
    left: Node
    noise: Name
    observations: int
    misfit: Scalar
    shape: Scalar
    scale: Scalar


class ScaleMixture(Rule):
    """left ~ dist: a Normal, averaged over an InverseGamma `noise`, is a StudentT."""

    milestone = Milestone.POSTERIOR
    left: Node
    dist: Dist
    noise: Name


class NoiseMean(Rule):
    """left = value = scale / (shape − 1)."""

    milestone = Milestone.VALUE
    left: Node
    value: Value


class MeanAtAnyNoise(Rule):
    """left = value: the centre of the square does not depend on the `noise`."""

    milestone = Milestone.VALUE
    left: Node
    value: Value
    noise: Name


class VarianceAtMeanNoise(Rule):
    """left = value: a variance is in proportion to the `noise`, so its average is at the noise's mean."""

    milestone = Milestone.VALUE
    left: Node
    value: Value
    noise: Name

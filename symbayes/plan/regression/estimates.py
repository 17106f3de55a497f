"""Estimates of vectors and matrices: least squares and its kin, a covariance, and the root of a gradient."""

from typing import TypeAlias

from symbayes.expr.arithmetic import Value
from symbayes.expr.tree import Derivative, Name, Node
from symbayes.plan.maxima.closed_form import Solved
from symbayes.plan.rule import Milestone, Rule

Valued: TypeAlias = tuple[Node, Value]
"""A quantity with the number, vector or matrix that it comes to."""


class LeastSquares(Rule):
    """cost = formula: the squared error and any penalty, which is all that depends on the `weights`."""

    cost: Node
    formula: Node
    weights: Name


class FreeIntercept(Rule):
    """left = derivative is zero at the `root`, where the fit passes through centre = mean_row."""

    centre: Name
    mean_row: Node
    left: Derivative
    derivative: Node
    root: Node


class Gradient(Rule):
    """left = formula."""

    milestone = Milestone.DERIVATIVE
    left: Derivative
    formula: Node


class NormalEquations(Rule):
    """The gradient is zero, with any `intercept` put in, where left = right: (XᵀX + αI) w = Xᵀy."""

    milestone = Milestone.SOLUTION
    gradient: Gradient
    intercept: Name | None
    left: Node
    right: Node
    solved: Solved


class PositiveDefinite(Rule):
    """The Hessian is twice the `matrix`, which a penalty or independent columns make positive definite."""

    milestone = Milestone.SECOND_ORDER
    matrix: Node
    is_penalized: bool


class NoiseVariance(Rule):
    """hat = formula: the MLE of the variance is the mean squared residual."""

    milestone = Milestone.SOLUTION
    hat: Node
    formula: Node


class Subgradient(Rule):
    """left = formula where no weight is 0. A weight is 0 while the data's `pull` on it is less than α."""

    milestone = Milestone.DERIVATIVE
    left: Derivative
    formula: Node
    pull: Node
    alpha: Name


class FromData(Rule):
    """The values that the data give. If `at_answer`, they are those at the maximum."""

    values: tuple[Valued, ...]
    at_answer: bool = False


class FittedWeights(Rule):
    """The values at the minimum. Only the lasso has a `pull`, which shows that they are right."""

    milestone = Milestone.VALUE
    weights: Valued
    pull: Valued | None = None
    intercept: Valued | None = None
    variance: Valued | None = None


class MinimizeLoss(Rule):
    """cost = formula: the maximum is where the loss is least."""

    cost: Node
    formula: Node


class ChainRule(Rule):
    """left = formula: the derivative by a linear predictor, times its row."""

    milestone = Milestone.DERIVATIVE
    left: Derivative
    formula: Node


class SampleMean(Rule):
    """The `gradient` by the `mean` is zero at the sample mean."""

    milestone = Milestone.SOLUTION
    mean: Node
    gradient: Node
    solved: Solved


class SampleCovariance(Rule):
    """The loss is convex in the `precision`, and its `gradient` is zero at the mean outer product."""

    milestone = Milestone.SOLUTION
    precision: Node
    gradient: Node
    solved: Solved


class BiasedCovariance(Rule):
    """The MLE divides by the `count`, and so is biased. The answer `is_flattened` into one list, or not."""

    count: Name
    is_flattened: bool

"""Telling estimates of vectors and matrices."""

import numpy as np

from symbayes.derivation import Role
from symbayes.errors import in_prose
from symbayes.expr.arithmetic import Value
from symbayes.expr.latex import math
from symbayes.expr.literals import readable_node, rounded_node
from symbayes.expr.tree import Node
from symbayes.narration.builder import DerivationBuilder, tells
from symbayes.narration.maxima.closed_form import set_to_zero
from symbayes.plan.regression import estimates as rules

WIDEST_MATRIX = 6
_LONGEST_DENOMINATOR = 10**5
_THROUGH_THE_MEANS = "the fit passes through the means"


def show_value(
    page: DerivationBuilder, left: Node, value: Value, why: str, role: Role = Role.IDENTITY
) -> None:
    """Add a step for a number, a vector or a matrix. A matrix too wide for the page is left out."""
    entries = np.array(value, dtype=object)
    if entries.ndim == 2 and len(entries) > WIDEST_MATRIX:
        return
    exact = readable_node(value)
    if exact is None or any(entry.denominator > _LONGEST_DENOMINATOR for entry in entries.flat):
        page.start(left, "≈", rounded_node(value), why, role)
        return
    page.start(left, "=", exact, why, role)
    if role is Role.AT_ANSWER:
        page.conclude(value)


@tells(rules.LeastSquares)
def _least_squares(rule: rules.LeastSquares, page: DerivationBuilder) -> None:
    why = f"all that depends on {math(rule.weights)}, to be made least"
    page.start(rule.cost, "=", rule.formula, why, Role.DEFINITION)


@tells(rules.FreeIntercept)
def _free_intercept(rule: rules.FreeIntercept, page: DerivationBuilder) -> None:
    page.start(rule.centre, "=", rule.mean_row, "the mean of each column", Role.DEFINITION)
    page.start(rule.left, "=", rule.derivative, "differentiate by the intercept")
    set_to_zero(page)
    page.start(rule.left.variable, "=", rule.root, _THROUGH_THE_MEANS, Role.AT_ANSWER)


@tells(rules.Gradient)
def _gradient(rule: rules.Gradient, page: DerivationBuilder) -> None:
    page.start(rule.left, "=", rule.formula, "the gradient")


@tells(rules.NormalEquations)
def _normal_equations(rule: rules.NormalEquations, page: DerivationBuilder) -> None:
    page.tell(rule.gradient)
    set_to_zero(page)
    why = f"collect the terms in {math(rule.gradient.left.variable)}"
    if rule.intercept:
        why = f"put in {math(rule.intercept)}, and {why}"
    page.start(rule.left, "=", rule.right, why, Role.AT_ANSWER)
    page.start(rule.solved.left, "=", rule.solved.formula, "solve", Role.AT_ANSWER)


@tells(rules.PositiveDefinite)
def _positive_definite(rule: rules.PositiveDefinite, page: DerivationBuilder) -> None:
    proviso = "whatever the data" if rule.is_penalized else "if no column is a combination of the others"
    page.note(f"The matrix {math(rule.matrix)} is positive definite {proviso}, so this is the one minimum.")


@tells(rules.NoiseVariance)
def _noise_variance(rule: rules.NoiseVariance, page: DerivationBuilder) -> None:
    page.note("With these weights, the derivative by the variance is zero at the mean squared residual.")
    page.start(rule.hat, "=", rule.formula, "divide by the number of observations", Role.AT_ANSWER)


@tells(rules.Subgradient)
def _subgradient(rule: rules.Subgradient, page: DerivationBuilder) -> None:
    page.start(rule.left, "=", rule.formula, "the gradient, where no weight is 0")
    page.note(
        f"The data pull on the weights with force {math(rule.pull)}, and the penalty pulls back with "
        f"{math(rule.alpha)}. A weight stays at exactly 0 while the pull on it is weaker than that; for "
        "every other weight the two balance. This is soft thresholding, which holds for all of them at once."
    )


@tells(rules.FromData)
def _from_data(rule: rules.FromData, page: DerivationBuilder) -> None:
    for left, value in rule.values:
        show_value(page, left, value, "from the data", Role.AT_ANSWER if rule.at_answer else Role.IDENTITY)


@tells(rules.FittedWeights)
def _fitted_weights(rule: rules.FittedWeights, page: DerivationBuilder) -> None:
    for valued, why in (
        (rule.weights, "find which weights are 0, and solve for the rest" if rule.pull else "solve"),
        (rule.pull, "no pull passes the threshold"),
        (rule.intercept, _THROUGH_THE_MEANS),
        (rule.variance, "the mean squared residual"),
    ):
        if valued:
            show_value(page, *valued, why, Role.AT_ANSWER)


@tells(rules.MinimizeLoss)
def _minimize_loss(rule: rules.MinimizeLoss, page: DerivationBuilder) -> None:
    page.start(rule.cost, "=", rule.formula, "the loss, to be made least", Role.DEFINITION)


@tells(rules.ChainRule)
def _chain_rule(rule: rules.ChainRule, page: DerivationBuilder) -> None:
    page.start(rule.left, "=", rule.formula, "the gradient, by the chain rule")


@tells(rules.SampleMean)
def _sample_mean(rule: rules.SampleMean, page: DerivationBuilder) -> None:
    page.note(
        f"The gradient by {math(rule.mean)} is {math(rule.gradient)}, which is zero at the sample mean."
    )
    page.start(rule.solved.left, "=", rule.solved.formula, "solve", Role.DEFINITION)


@tells(rules.SampleCovariance)
def _sample_covariance(rule: rules.SampleCovariance, page: DerivationBuilder) -> None:
    page.note(
        f"The gradient by the precision {math(rule.precision)} is {math(rule.gradient)}. The loss is convex "
        "in the precision, so it is least where this is zero."
    )
    page.start(rule.solved.left, "=", rule.solved.formula, "solve", Role.DEFINITION)


@tells(rules.BiasedCovariance)
def _biased_covariance(rule: rules.BiasedCovariance, page: DerivationBuilder) -> None:
    count = math(rule.count)
    page.meaning = f"The divisor is {count}, not one less, so the covariance is a little small on average."
    if rule.is_flattened:
        targets = in_prose(map(math, page.problem.query.targets))
        page.meaning += f" The answer lists the entries of {targets}, row by row."

"""Telling the posterior of a linear-Gaussian model, and what is asked of it."""

from symbayes.derivation import Role
from symbayes.errors import in_prose
from symbayes.expr.arithmetic import Value, known
from symbayes.expr.latex import math
from symbayes.expr.literals import exact_node, readable_node, rounded_node
from symbayes.expr.tree import Dist, Node
from symbayes.narration.builder import DerivationBuilder, tells
from symbayes.narration.maxima.answers import name_targets
from symbayes.narration.regression.estimates import WIDEST_MATRIX, show_value
from symbayes.plan.regression import posterior as rules

_MEANINGS = {
    "posterior": "After the data, {} is Normal: centred on the best guess, with the spread that remains.",
    "E": "This is the best guess of {}, with prior and data each weighted by its precision.",
    "Var": "This is the uncertainty that remains about {}.",
    "map": "The posterior for {} is Normal, so its peak is also its mean.",
    "mle": "Of all possible values of {}, this makes the observed data most likely.",
    "P": "This allows for the uncertainty that remains in the weights.",
    "evidence": "This is the density of the data, averaged over the prior.",
}


def _about(value: Value) -> str:
    return math(rounded_node(value))


@tells(rules.CompleteTheSquare)
def _complete_the_square(rule: rules.CompleteTheSquare, page: DerivationBuilder) -> None:
    def define(definition: rules.Definition, why: str) -> None:
        page.start(definition.name, "=", definition.meaning, why, Role.DEFINITION)

    define(rule.precision, "the precisions add")
    define(rule.shift, "the data and prior, weighted by precision")
    page.start(rule.left, "=", rule.expanded, "multiply out")
    define(rule.covariance, "the covariance")
    define(rule.mean, "the mean")
    page.start(rule.left, "=", rule.completed, "complete the square")


@tells(rules.NormalKernel)
def _normal_kernel(rule: rules.NormalKernel, page: DerivationBuilder) -> None:
    page.start(rule.left, "~", rule.dist, "that is the kernel of a Normal")


@tells(rules.SquareValues)
def _square_values(rule: rules.SquareValues, page: DerivationBuilder) -> None:
    show_value(page, *rule.precision, "from the data")
    show_value(page, *rule.shift, "from the data")
    show_value(page, *rule.covariance, "invert")
    show_value(page, *rule.mean, "multiply")


@tells(rules.JointNormal)
def _joint_normal(rule: rules.JointNormal, page: DerivationBuilder) -> None:
    page.note(
        f"Every variable is Normal with a mean that is linear in {in_prose(map(math, rule.unknowns))}. So "
        "the log of the joint density is a quadratic in them, and completing the square leaves a Normal, "
        "whose precision is the sum of the precisions that each variable contributes."
    )
    if not 1 < len(rule.order.items) <= WIDEST_MATRIX:
        return
    for (name, value), why in (
        (rule.precision, f"the precision matrix of {math(rule.order)}"),
        (rule.mean, "the centre, where the gradient of the quadratic is zero"),
    ):
        if exact := readable_node(value):
            page.start(name, "=", exact, why, Role.DEFINITION)


@tells(rules.Conditioning)
def _conditioning(rule: rules.Conditioning, page: DerivationBuilder) -> None:
    page.note(
        f"Knowing {in_prose(map(math, rule.equations))} leaves a Normal. Its mean moves by the surprise "
        "times the covariance with what is known, over the variance of what is known; its variance falls by "
        "the square of that covariance, over the same variance."
    )


def _show_moment(rule: rules.Moment, page: DerivationBuilder, why: str) -> None:
    if rule.formula:
        page.start(rule.left, "=", rule.formula, why)
    if rule.value is not None:
        show_value(page, rule.left, rule.value, "with the numbers" if rule.formula else why)


@tells(rules.Mean)
def _mean(rule: rules.Mean, page: DerivationBuilder) -> None:
    _show_moment(rule, page, "the mean of a linear function")


@tells(rules.Variance)
def _variance(rule: rules.Variance, page: DerivationBuilder) -> None:
    _show_moment(rule, page, "the spread of the unknowns, and of any new noise")


@tells(rules.NormalMode)
def _normal_mode(rule: rules.NormalMode, page: DerivationBuilder) -> None:
    why = "a Normal curve peaks at its centre"
    if rule.value is None:
        page.start(rule.left, "=", rule.mean, why, Role.AT_ANSWER)
    else:
        show_value(page, rule.left, rule.value, why, Role.AT_ANSWER)


def _show_result(
    rule: rules.Standardization | rules.NormalEvidence, page: DerivationBuilder, why: str
) -> None:
    if rule.formula is None:
        page.start(rule.left, "≈", rounded_node(known(rule.value)), why)
        return
    page.start(rule.left, "=", rule.formula, why)
    if rule.value is not None:
        page.conclude(rule.value)


@tells(rules.Standardization)
def _standardization(rule: rules.Standardization, page: DerivationBuilder) -> None:
    _show_result(rule, page, "standardize")


@tells(rules.NormalQuantiles)
def _normal_quantiles(rule: rules.NormalQuantiles, page: DerivationBuilder) -> None:
    if len(rule.levels) == 2 and sum(rule.levels) == 1:
        reach = _about(max(rule.scores))
        page.note(f"The interval reaches about {reach} standard deviations to each side of the mean.")
        return
    for level, score, value in zip(rule.levels, rule.scores, rule.values, strict=True):
        page.note(
            f"A Normal stays below about {_about(score)} standard deviations from its mean with probability "
            f"{_about(level)}. Here that point is about {_about(value)}."
        )


@tells(rules.NormalEvidence)
def _normal_evidence(rule: rules.NormalEvidence, page: DerivationBuilder) -> None:
    page.note(
        f"With {in_prose(map(math, rule.unknowns))} integrated out, the data are jointly Normal. The "
        f"determinant of their covariance is about {_about(rule.determinant)}, and their squared distance "
        f"from the prior mean, measured by that covariance, is about {_about(rule.distance)}."
    )
    _show_result(rule, page, "the Normal density")


@tells(rules.NormalSummary)
def _normal_summary(rule: rules.NormalSummary, page: DerivationBuilder) -> None:
    if sentence := _MEANINGS.get(page.problem.query.kind):
        page.meaning = sentence.format(name_targets(page))


@tells(rules.InverseGammaUpdate)
def _inverse_gamma_update(rule: rules.InverseGammaUpdate, page: DerivationBuilder) -> None:
    page.note(
        f"Every variance is a multiple of {math(rule.noise)}. Complete the square in the other unknowns and "
        f"integrate them out. The prior's shape grows by half of the {rule.observations} observations, and "
        f"its scale by half of the least penalized squared error, which is about {_about(rule.misfit)}."
    )
    dist = Dist("InverseGamma", (exact_node(rule.shape), exact_node(rule.scale)))
    page.start(rule.left, "~", dist, "this is the kernel of an InverseGamma")


@tells(rules.ScaleMixture)
def _scale_mixture(rule: rules.ScaleMixture, page: DerivationBuilder) -> None:
    page.start(rule.left, "~", rule.dist, f"a Normal, averaged over {math(rule.noise)}")


def _show_over_noise(page: DerivationBuilder, left: Node, value: Value, why: str) -> None:
    show_value(page, left, value, why)
    page.meaning = "This allows for the unknown noise."


@tells(rules.NoiseMean)
def _noise_mean(rule: rules.NoiseMean, page: DerivationBuilder) -> None:
    _show_over_noise(page, rule.left, rule.value, "the mean of this InverseGamma")


@tells(rules.MeanAtAnyNoise)
def _mean_at_any_noise(rule: rules.MeanAtAnyNoise, page: DerivationBuilder) -> None:
    _show_over_noise(page, rule.left, rule.value, f"the centre of the square, whatever {math(rule.noise)} is")


@tells(rules.VarianceAtMeanNoise)
def _variance_at_mean_noise(rule: rules.VarianceAtMeanNoise, page: DerivationBuilder) -> None:
    _show_over_noise(page, rule.left, rule.value, f"its variance at the mean of {math(rule.noise)}")

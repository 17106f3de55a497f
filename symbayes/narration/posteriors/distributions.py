"""Telling how a distribution, a quantile or a mode is found."""

from fractions import Fraction

from symbayes.errors import in_prose
from symbayes.expr.build import number, relation
from symbayes.expr.latex import math
from symbayes.expr.literals import rounded_node
from symbayes.expr.numbers import approximation, decimal
from symbayes.expr.tree import Ask, Div, Node
from symbayes.narration.builder import DerivationBuilder, tells
from symbayes.narration.integration import integration_phrase
from symbayes.narration.posteriors.evaluation import tell_result
from symbayes.plan.posteriors import distributions as rules


@tells(rules.AsDeclared)
def _as_declared(rule: rules.AsDeclared, page: DerivationBuilder) -> None:
    page.start(rule.left, "=", rule.dist, "from the model")


@tells(rules.MergeCategories)
def _merge_categories(rule: rules.MergeCategories, page: DerivationBuilder) -> None:
    page.start(rule.left, "=", rule.dist, "merge the other categories")


@tells(rules.YesOrNo)
def _yes_or_no(rule: rules.YesOrNo, page: DerivationBuilder) -> None:
    page.start(rule.left, "=", rule.dist, "a yes/no variable")


@tells(rules.Marginalize)
def _marginalize(rule: rules.Marginalize, page: DerivationBuilder) -> None:
    hidden = in_prose(map(math, (*rule.integrated, *rule.summed))) or "the unknowns"
    if rule.is_normalized:
        page.start(rule.left, "=", rule.integration.integral, f"average over {hidden}")
    else:
        verb = "integrated" if rule.integrated else "summed"
        page.start(rule.left, "∝", rule.integration.integral, f"likelihood times prior, {verb} over {hidden}")
    tell_result(rule.result, page, integration_phrase(rule.integration.method))


@tells(rules.Normalize)
def _normalize(rule: rules.Normalize, page: DerivationBuilder) -> None:
    ratio, how = Div(rule.kernel, rule.integration.integral), integration_phrase(rule.integration.method)
    page.start(rule.left, "=", ratio, "divide by the area, so that it integrates to 1")
    if isinstance(rule.density, Node):
        page.then("≈", rule.density, how)
    else:
        tell_result(rule.density, page, how)


@tells(rules.ChangeOfVariables)
def _change_of_variables(rule: rules.ChangeOfVariables, page: DerivationBuilder) -> None:
    page.note(
        f"Change variables: if {math(relation(rule.new, '=', rule.formula))}, then "
        f"{math(relation(rule.old, '=', rule.inverse))}. Put that into the density, and multiply by "
        f"the size of its slope, {math(rule.jacobian)}. "
        f"So the density of {math(rule.new)} is proportional to {math(rule.kernel)}."
    )
    if rule.dist:
        page.start(rule.left, "~", rule.dist, "recognize the kernel")


def _smaller_tail(rule: rules.Quantile) -> tuple[Node, Fraction, str]:
    """The smaller tail's probability by name and by value, and the side that it lies on."""
    if rule.level < Fraction(1, 2):
        return _probability(rule, "<"), rule.level, "below"
    return _probability(rule, ">"), 1 - rule.level, "above"


def _probability(rule: rules.Quantile, sign: str) -> Node:
    return Ask("P", (relation(rule.target, sign, rule.point),), rule.given)


@tells(rules.InvertDistributionFunction)
def _invert_distribution_function(rule: rules.InvertDistributionFunction, page: DerivationBuilder) -> None:
    left, tail, side = _smaller_tail(rule)
    page.start(left, "=", decimal(tail), f"integrate the density, and solve for the tail {side}")


@tells(rules.NumericQuantile)
def _numeric_quantile(rule: rules.NumericQuantile, page: DerivationBuilder) -> None:
    left, tail, side = _smaller_tail(rule)
    page.start(left, "≈", rounded_node(tail, 3), f"solved numerically for the tail {side}")


@tells(rules.DiscreteQuantile)
def _discrete_quantile(rule: rules.DiscreteQuantile, page: DerivationBuilder) -> None:
    why = f"the first total to reach {math(number(rule.level))}"
    page.start(_probability(rule, "<="), "≈", approximation(rule.total), why)


@tells(rules.Mode)
def _mode(rule: rules.Mode, page: DerivationBuilder) -> None:
    page.start(rule.left, "≈", approximation(rule.probability), "the largest probability of any outcome")

"""Telling how the best probabilities of several categories are found."""

from symbayes.derivation import Role
from symbayes.errors import in_prose
from symbayes.expr.build import number
from symbayes.expr.latex import math
from symbayes.expr.literals import exact_node
from symbayes.expr.tree import Derivative, Div, Vector
from symbayes.narration.builder import DerivationBuilder, tells
from symbayes.narration.maxima.closed_form import set_to_zero
from symbayes.narration.substitution import list_inputs
from symbayes.plan.maxima import simplex as rules


@tells(rules.CategoryWeights)
def _category_weights(rule: rules.CategoryWeights, page: DerivationBuilder) -> None:
    if rule.formula:
        why = "the counts and the prior's pseudo-counts" if page.problem.query.kind == "map" else "the counts"
        page.start(rule.name, "=", rule.formula, why, Role.DEFINITION)
    page.start(rule.function, "=", rule.terms, "one term for each category")


@tells(rules.Lagrangian)
def _lagrangian(rule: rules.Lagrangian, page: DerivationBuilder) -> None:
    why = "a Lagrange multiplier makes the probabilities add up to 1"
    page.start(rule.function, "=", rule.formula, why, Role.DEFINITION)
    page.start(Derivative(rule.function, rule.entry, partial=True), "=", rule.gradient, "differentiate")


@tells(rules.LagrangeMultiplier)
def _lagrange_multiplier(rule: rules.LagrangeMultiplier, page: DerivationBuilder) -> None:
    page.tell(rule.lagrangian)
    set_to_zero(page)
    page.start(rule.lagrangian.entry, "=", rule.root, "solve", Role.AT_ANSWER)
    page.start(rule.multiplier, "=", rule.total, "so that they add up to 1", Role.DEFINITION)
    page.start(rule.hat, "=", rule.estimate, "each weight's share of the total", Role.AT_ANSWER)


@tells(rules.Concavity)
def _concavity(rule: rules.Concavity, page: DerivationBuilder) -> None:
    page.note("Each logarithm curves downward and its weight is positive, so this is the maximum.")


@tells(rules.WeightValues)
def _weight_values(rule: rules.WeightValues, page: DerivationBuilder) -> None:
    why = f"with {list_inputs(rule.inputs)}" if rule.inputs else "the weights"
    page.start(rule.name, "=", rule.filled, why)
    page.then("=", exact_node(rule.weights))


@tells(rules.Proportions)
def _proportions(rule: rules.Proportions, page: DerivationBuilder) -> None:
    if rule.empty:
        page.note(
            "A category whose weight is 0 gains nothing from its probability, and takes it from the others, "
            f"so the maximum has {in_prose(map(math, rule.empty))} at 0. For the rest, a Lagrange multiplier "
            "makes each probability proportional to its weight."
        )
    total = exact_node(rule.total)
    fractions = Vector(tuple(Div(number(weight), total) for weight in rule.weights))
    page.start(rule.hat, "=", fractions, f"divide by their total, {math(total)}", Role.AT_ANSWER)
    page.conclude(rule.proportions)


@tells(rules.NoWeights)
def _no_weights(rule: rules.NoWeights, page: DerivationBuilder) -> None:
    page.note("Every weight is 0, so all lists of probabilities do equally well.")

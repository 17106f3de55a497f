"""Telling the limit or the derivative of another query's result."""

from symbayes.errors import in_prose
from symbayes.expr.latex import math
from symbayes.narration.builder import DerivationBuilder, tells
from symbayes.plan import calculus as rules


@tells(rules.DerivativeOfResult)
def _derivative_of_result(rule: rules.DerivativeOfResult, page: DerivationBuilder) -> None:
    page.start(rule.left, "=", rule.formula, "differentiate")
    if rule.together:
        page.then("=", rule.together, "over one denominator")


@tells(rules.Sensitivity)
def _sensitivity(rule: rules.Sensitivity, page: DerivationBuilder) -> None:
    name = math(rule.variable)
    if rule.direction:
        page.meaning = f"The result never {'falls' if rule.direction > 0 else 'rises'} as {name} grows."
    else:
        page.meaning = f"This is how fast the result changes with {name}."


@tells(rules.GradientOfLoss)
def _gradient_of_loss(rule: rules.GradientOfLoss, page: DerivationBuilder) -> None:
    page.start(rule.left, "=", rule.formula, "the chain rule")
    page.meaning = f"Gradient descent moves {math(rule.left.variable)} against this direction."


@tells(rules.DominantPower)
def _dominant_power(rule: rules.DominantPower, page: DerivationBuilder) -> None:
    page.start(rule.left, "=", rule.scaled, f"divide above and below by {math(rule.power)}")
    page.then("=", rule.result, f"what is divided by {math(rule.left.variable)} vanishes")


@tells(rules.LimitAtInfinity)
def _limit_at_infinity(rule: rules.LimitAtInfinity, page: DerivationBuilder) -> None:
    page.start(rule.left, "=", rule.result, f"as {math(rule.left.variable)} grows")


@tells(rules.Convergence)
def _convergence(rule: rules.Convergence, page: DerivationBuilder) -> None:
    outcome = f"settles at {math(rule.limit)}" if rule.limit else "grows without bound"
    if rule.limit and rule.lost:
        verb = "matters" if len(rule.lost) == 1 else "matter"
        outcome += f", and {in_prose(map(math, rule.lost))} no longer {verb}"
    page.meaning = f"As {math(rule.variable)} grows, the result {outcome}."

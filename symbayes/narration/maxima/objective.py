"""Telling how a model gives the function that is maximized."""

from symbayes.derivation import Role
from symbayes.errors import in_prose
from symbayes.expr.build import call
from symbayes.expr.latex import math
from symbayes.narration.builder import DerivationBuilder, tells
from symbayes.narration.integration import integration_phrase
from symbayes.narration.substitution import list_inputs
from symbayes.plan.maxima.objective import (
    ChangeOfScale,
    ConditionFails,
    Density,
    FactorKind,
    Likelihood,
    Logarithm,
    Marginal,
    Mixture,
    NumbersFirst,
    PosteriorKernel,
    Product,
)

_NOUNS = {FactorKind.PRIOR: "prior", FactorKind.PROBABILITY: "probability", FactorKind.DENSITY: "density"}


def objective_noun(page: DerivationBuilder) -> str:
    """What the function that is maximized is called."""
    return "posterior density" if page.problem.query.kind == "map" else "likelihood"


def _is_maximized(page: DerivationBuilder) -> bool:
    return page.problem.query.traits.is_maximum


@tells(Likelihood)
def _likelihood(rule: Likelihood, page: DerivationBuilder) -> None:
    why = "the likelihood" if _is_maximized(page) else "the probability of the data, with the data held fixed"
    page.start(rule.function, "=", rule.density.name, why, Role.DEFINITION)
    _show_formula(rule.density, page)
    if rule.multiplied:
        page.then("=", rule.multiplied, "multiply the factors together")


@tells(PosteriorKernel)
def _posterior_kernel(rule: PosteriorKernel, page: DerivationBuilder) -> None:
    flat = f", with a flat prior on {in_prose(map(math, rule.flat))}" if rule.flat else ""
    page.start(rule.posterior, "∝", rule.density.name, f"Bayes' rule{flat}")
    _show_formula(rule.density, page)


def _show_formula(density: Density, page: DerivationBuilder) -> None:
    match density.origin:
        case Product(factors):
            why = in_prose(dict.fromkeys(_factor(*factor) for factor in factors)) or "there are no data"
        case Mixture(variables):
            why = f"sum over {in_prose(map(math, variables))}"
        case Marginal(nuisance, integration):
            why = f"integrate {math(nuisance)} out: {integration_phrase(integration)}"
    if density.support:
        why += f"; it is 0 unless {in_prose(map(math, density.support))}"
    page.then("=" if density.is_exact else "∝", density.formula, why)


def _factor(kind: FactorKind, family: str | None) -> str:
    if kind is FactorKind.SAMPLE:
        return f"independent {family} draws" if family else "independent draws"
    return f"the {family or 'stated'} {_NOUNS[kind]}"


@tells(ChangeOfScale)
def _change_of_scale(rule: ChangeOfScale, page: DerivationBuilder) -> None:
    page.note(
        f"A density is probability per unit length, so on the scale of {in_prose(map(math, rule.targets))} "
        f"it is multiplied by the Jacobian, {math(rule.jacobian)}. That moves the peak."
    )


@tells(Logarithm)
def _logarithm(rule: Logarithm, page: DerivationBuilder) -> None:
    why = "the log peaks at the same place" if _is_maximized(page) else "the log-likelihood"
    page.start(rule.function, "=", call("log", rule.argument), why, Role.DEFINITION)
    if rule.terms:
        page.then("=", rule.terms, "a product becomes a sum")
    if rule.gathered:
        page.then("=", rule.gathered, f"gather the terms in {in_prose(map(math, rule.unknowns))}")


@tells(ConditionFails)
def _condition_fails(rule: ConditionFails, page: DerivationBuilder) -> None:
    numbers = f" with {list_inputs(rule.inputs)}" if rule.inputs else ""
    page.note(
        f"The usual result, {in_prose(map(math, rule.results))}, holds only if {math(rule.condition)}. "
        f"That fails{numbers}, so put the numbers in first."
    )


@tells(NumbersFirst)
def _numbers_first(rule: NumbersFirst, page: DerivationBuilder) -> None:
    page.start(rule.function, "=", rule.formula, f"with {list_inputs(rule.inputs)}")

"""Telling probabilities and moments."""

from symbayes.derivation import Role
from symbayes.expr.build import ZERO
from symbayes.expr.latex import math
from symbayes.narration.builder import DerivationBuilder, tells
from symbayes.narration.integration import integration_phrase
from symbayes.narration.phrases import listing
from symbayes.narration.posteriors.evaluation import tell_formula, tell_result
from symbayes.plan.posteriors import averages as rules

_MOMENTS = {rules.Moment.MEAN: "mean", rules.Moment.VARIANCE: "variance"}


def _tell_integral(
    rule: rules.ByIntegral, page: DerivationBuilder, why: str, role: Role = Role.IDENTITY
) -> None:
    page.start(rule.left, "=", rule.integration.integral, why, role)
    tell_result(rule.result, page, integration_phrase(rule.integration.method))


@tells(rules.IntegrateOverEvent)
def _integrate_over_event(rule: rules.IntegrateOverEvent, page: DerivationBuilder) -> None:
    _tell_integral(rule, page, "the area over the event")


@tells(rules.TotalProbability)
def _total_probability(rule: rules.TotalProbability, page: DerivationBuilder) -> None:
    _tell_integral(rule, page, "average its probability over what is unknown")


@tells(rules.Expectation)
def _expectation(rule: rules.Expectation, page: DerivationBuilder) -> None:
    _tell_integral(rule, page, "average over what is unknown")


@tells(rules.TotalExpectation)
def _total_expectation(rule: rules.TotalExpectation, page: DerivationBuilder) -> None:
    _tell_integral(rule, page, "average its conditional moment over what is unknown")


@tells(rules.MarginalLikelihood)
def _marginal_likelihood(rule: rules.MarginalLikelihood, page: DerivationBuilder) -> None:
    _tell_integral(rule, page, "average the likelihood over the prior")


@tells(rules.NormalizingIntegral)
def _normalizing_integral(rule: rules.NormalizingIntegral, page: DerivationBuilder) -> None:
    _define_integral(rule, page, "likelihood times prior")


@tells(rules.WeightedIntegral)
def _weighted_integral(rule: rules.WeightedIntegral, page: DerivationBuilder) -> None:
    _define_integral(rule, page, "the part that is asked for")


def _define_integral(rule: rules.CaseIntegral, page: DerivationBuilder, why: str) -> None:
    if rule.assignment:
        why += f", with {listing(dict(rule.assignment))}"
    _tell_integral(rule, page, why, Role.DEFINITION)


@tells(rules.RatioOfIntegrals)
def _ratio_of_integrals(rule: rules.RatioOfIntegrals, page: DerivationBuilder) -> None:
    tell_formula(rule, page, "as a share of the whole")


@tells(rules.RuledOut)
def _ruled_out(rule: rules.RuledOut, page: DerivationBuilder) -> None:
    page.start(rule.left, "=", ZERO, "the model rules it out")


@tells(rules.Complement)
def _complement(rule: rules.Complement, page: DerivationBuilder) -> None:
    tell_formula(rule, page, "the opposite event is simpler")


@tells(rules.Standardize)
def _standardize(rule: rules.Standardize, page: DerivationBuilder) -> None:
    tell_formula(rule, page, "standardize: subtract the mean, and divide by the spread")


@tells(rules.CompareEntries)
def _compare_entries(rule: rules.CompareEntries, page: DerivationBuilder) -> None:
    page.note(
        f"Leaving the other categories out, {math(rule.proportion)} is {math(rule.dist)}. "
        "Compare it with a half."
    )


@tells(rules.VarianceFromMoments)
def _variance_from_moments(rule: rules.VarianceFromMoments, page: DerivationBuilder) -> None:
    tell_formula(rule, page, "the mean square less the squared mean")


@tells(rules.FamilyMoment)
def _family_moment(rule: rules.FamilyMoment, page: DerivationBuilder) -> None:
    why = f"the {_MOMENTS[rule.moment]} of this {rule.family}"
    page.start(rule.left, "=", rule.formula, why if rule.result else f"{why}, entry by entry")
    if rule.result:
        tell_result(rule.result, page)

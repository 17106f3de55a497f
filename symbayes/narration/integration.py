"""Saying how an integral was done."""

from symbayes.expr.latex import math
from symbayes.plan import integration as rules

_PHRASES = {
    rules.NothingToIntegrate: "",
    rules.EmptyRegion: "the region has no width",
    rules.Polynomial: "multiply out, and integrate each power",
    rules.Power: "integrate the power",
    rules.Exponential: "integrate the exponential",
    rules.ByParts: "integrate by parts",
    rules.PartialFractions: "partial fractions",
    rules.Quadrature: "no closed form: integrate numerically",
}


def integration_phrase(rule: rules.IntegrationRule) -> str:
    """The reason for the step in which the integral is done. It is empty if there was nothing to do."""
    match rule:
        case rules.FamilyKernel(family):
            return f"the area under the {family} kernel"
        case rules.DistributionFunction(family):
            return f"the {family} distribution function"
        case rules.GammaSubstitution(power):
            return f"substitute for {math(power)}, which leaves a Gamma kernel"
        case rules.TermByTerm(terms):
            return f"term by term: {integration_phrase(terms[0])}"
        case rules.Iterated(integrals):
            phrases = dict.fromkeys(map(integration_phrase, integrals))
            return ", then ".join(phrase for phrase in phrases if phrase)
        case rules.ByCases(cases):
            return integration_phrase(cases[0]) if cases else ""
        case rules.ByBranches(branches):
            return max(map(integration_phrase, branches), key=len)
    return _PHRASES[type(rule)]

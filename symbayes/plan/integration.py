"""How an integral was done. These rules are told as the reason of a step, and have no step of their own."""

from symbayes.expr.tree import Node
from symbayes.plan.rule import Rule


class IntegrationRule(Rule):
    """A way to do an integral."""


class NothingToIntegrate(IntegrationRule):
    """∫ 0 = 0, and an integral over no variable is its integrand."""


class EmptyRegion(IntegrationRule):
    """∫ f = 0 over a region with no width."""


class FamilyKernel(IntegrationRule):
    """∫ kernel = 1 / (the family's normalizing constant)."""

    family: str


class DistributionFunction(IntegrationRule):
    """∫ kernel from a to b = (F(b) − F(a)) / (the family's normalizing constant)."""

    family: str


class Polynomial(IntegrationRule):
    """∫ ∑ cₖ xᵏ = ∑ cₖ xᵏ⁺¹ / (k + 1)."""


class Power(IntegrationRule):
    """∫ (a x + b)ᵖ = (a x + b)ᵖ⁺¹ / (a (p + 1))."""


class Exponential(IntegrationRule):
    """∫ exp(c x) = exp(c x) / c."""


class ByParts(IntegrationRule):
    """∫ u v′ = u v − ∫ u′ v."""


class PartialFractions(IntegrationRule):
    """∫ p / q = ∑ ∫ cₖ / (x − rₖ), over the roots of q."""


class GammaSubstitution(IntegrationRule):
    """u = xᵖ, the `power`, turns xᵃ exp(−c xᵖ) into a Gamma kernel."""

    power: Node


class TermByTerm(IntegrationRule):
    """∫ (f + g) h = ∫ f h + ∫ g h."""

    terms: tuple[IntegrationRule, ...]


class Iterated(IntegrationRule):
    """∬ f = ∫ (∫ f), innermost first."""

    integrals: tuple[IntegrationRule, ...]


class ByCases(IntegrationRule):
    """A sum of integrals of one kind: one for each case of the discrete variables, or strip of the region."""

    cases: tuple[IntegrationRule, ...]


class ByBranches(IntegrationRule):
    """A formula that changes at a point is integrated on each side of it."""

    branches: tuple[IntegrationRule, ...]


class Quadrature(IntegrationRule):
    """∫ f ≈ ∑ wₖ f(xₖ)."""

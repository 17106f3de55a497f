"""Probabilities and moments, as integrals over the posterior or from its family."""

from enum import Enum

from symbayes.expr.tree import Dist, Node
from symbayes.plan.posteriors.evaluation import ByFormula, Conditional, Evaluation, Integration
from symbayes.plan.rule import Milestone, Rule


class ByIntegral(Rule):
    """left = an integral, which comes to the `result`."""

    milestone = Milestone.VALUE
    left: Node
    integration: Integration
    result: Evaluation


class IntegrateOverEvent(ByIntegral):
    """P(A) = ∫ p(x) dx, over A."""


class TotalProbability(ByIntegral):
    """P(A) = ∫ P(A | θ) p(θ) dθ."""


class Expectation(ByIntegral):
    """E[f(θ)] = ∫ f(θ) p(θ) dθ."""


class TotalExpectation(ByIntegral):
    """E[X] = ∫ E[X | θ] p(θ) dθ."""


class MarginalLikelihood(ByIntegral):
    """p(data) = ∫ p(data | θ) p(θ) dθ."""

    milestone = Milestone.EVIDENCE


class CaseIntegral(ByIntegral):
    """An integral that is given a name, in the case where the discrete variables have these values."""

    assignment: tuple[tuple[Node, Node], ...]


class NormalizingIntegral(CaseIntegral):
    """Z = ∫ likelihood × prior."""

    milestone = Milestone.EVIDENCE


class WeightedIntegral(CaseIntegral):
    """I = ∫ f × likelihood × prior, over the event."""


class RatioOfIntegrals(ByFormula):
    """E[f | data] = ∑ I / ∑ Z."""


class RuledOut(Rule):
    """left = 0, since no case of the model allows the event."""

    milestone = Milestone.VALUE
    left: Node


class Complement(ByFormula):
    """P(A) = 1 − P(not A)."""


class Standardize(ByFormula):
    """P(X < x) = Φ((x − mean) / standard deviation)."""


class CompareEntries(Rule):
    """pᵢ > pⱼ exactly when the `proportion` pᵢ / (pᵢ + pⱼ), which is distributed as `dist`, is above ½."""

    proportion: Node
    dist: Dist


class VarianceFromMoments(ByFormula):
    """Var[X] = E[X²] − E[X]²."""


class Moment(Enum):
    """Each value is the head of the query for it."""

    MEAN = "E"
    VARIANCE = "Var"


class FamilyMoment(Conditional):
    """left = the family's formula for the moment. It has no `result` for a list of unknown length."""

    milestone = Milestone.VALUE
    left: Node
    moment: Moment
    family: str
    formula: Node
    result: Evaluation | None

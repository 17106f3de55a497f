"""Probabilities that the model states, and the laws that make others from them."""

from symbayes.expr.tree import Node
from symbayes.plan.discrete.calculations import Calculation, Event, Finding, Law
from symbayes.plan.rule import Milestone, Plan, Rule


class FromModel(Calculation):
    """The probability is one of the model's own numbers."""


class SettledByConditions(Calculation):
    """P(A | B) is 1 or 0, since B fixes all that A is about."""


class FamilyFormula(Calculation):
    """P(X = x) = f(x), the mass function or density of the family."""

    family: str
    is_density: bool


class IndependentDraws(Calculation):
    """P(x) = ∏ P(xᵢ)."""


class WaitingTime(Calculation):
    """P(∑xᵢ = t) = C(t − 1, n − 1) pⁿ (1 − p)^(t − n), where each xᵢ counts the trials to a success."""


class ExtremeValue(Calculation):
    """P(max xᵢ = m) = P(x ≤ m)ⁿ − P(x < m)ⁿ, and its like for a minimum or a density."""


class Irrelevance(Law):
    """P(A | B, C) = P(A | B), where A is independent of the `dropped` C given B."""

    dropped: tuple[Node, ...]
    keeps_some: bool


class IndependentProduct(Law):
    """P(A, B | given) = P(A | given) P(B | given)."""

    given: tuple[Node, ...]


class ChainRule(Law):
    """P(A, B) = P(A) P(B | A)."""


class ImpossibleFactor(Calculation):
    """P(A, B) = 0, since its `part` B has probability 0."""

    part: Node


class TotalProbability(Law):
    """P(E) = ∑ P(E | H) P(H), over the outcomes of some variables."""

    milestone = Milestone.EVIDENCE

    over: tuple[Node, ...]


class BayesRule(Law):
    """P(H | E) = P(E | H) P(H) / P(E)."""

    milestone = Milestone.POSTERIOR


class ExpandedBayesRule(Law):
    """P(H | E) = P(E | H) P(H) / ∑ P(E | H′) P(H′)."""

    milestone = Milestone.POSTERIOR


class ImpossibleHypothesis(Calculation):
    """P(H | E) = 0, since P(H) = 0."""


class SequentialUpdate(Rule):
    """The update on the observation at this `position`, with the last posterior as the prior."""

    position: int
    observation: Event
    working: Plan


class VariableElimination(Finding):
    """P(A) = ∑ ∏ P(x | its parents), over the variables that A leaves open, if it `sums_out` any."""

    sums_out: bool

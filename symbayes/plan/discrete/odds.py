"""Odds, and the odds form of Bayes' rule."""

from symbayes.expr.tree import Node
from symbayes.plan.discrete.calculations import Calculation, Event, Finding, Law
from symbayes.plan.discrete.terms import Term
from symbayes.plan.rule import Milestone, Rule


class OddsDefinition(Law):
    """odds(H) = P(H) / P(not H)."""


class PriorOdds(Law):
    """odds(H) = P(H) / P(not H), before the evidence."""

    milestone = Milestone.PRIOR


class StatedOdds(Calculation):
    """odds(H) is one of the model's own numbers."""

    milestone = Milestone.PRIOR


class LikelihoodRatio(Law):
    """BF(H | E) = P(E | H) / P(E | not H)."""

    milestone = Milestone.LIKELIHOOD


class StatedRatio(Calculation):
    """BF(H | E) is one of the model's own numbers."""

    milestone = Milestone.LIKELIHOOD


class ProductOfRatios(Law):
    """BF(H | E, F) = BF(H | E) BF(H | F)."""


class ReweightedOdds(Finding):
    """odds(H | E) = ∑ P(x) r(x) over the cases in H, against the same over the rest."""


class OddsForm(Law):
    """odds(H | E) = odds(H) ∏ BF(H | Eᵢ), with so many `ratios`."""

    milestone = Milestone.POSTERIOR

    ratios: int


class ProbabilityFromOdds(Law):
    """P(H) = odds(H) / (1 + odds(H))."""


class OtherSideRuledOut(Finding):
    """P(H | E) is 1 or 0, so that it cannot be found from finite odds."""


class LogOfOdds(Calculation):
    """log-odds(H) = log odds(H)."""


class LogOddsForm(Law):
    """log-odds(H | E) = log odds(H) + ∑ log BF(H | Eᵢ)."""

    milestone = Milestone.POSTERIOR


class WeightsOfEvidence(Rule):
    """Each piece of evidence moves the log-odds of the hypothesis by the log of its ratio."""

    hypothesis: Node
    prior: Term
    ratios: tuple[tuple[Event, Term], ...]


class LogRatioByDraw(Rule):
    """log(∏ f(xᵢ) / ∏ g(xᵢ)) = ∑ log(f(xᵢ) / g(xᵢ)), which makes the result this `formula`."""

    formula: Node

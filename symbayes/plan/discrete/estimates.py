"""The likelihood of each value of a discrete unknown, and the best values by it or by the posterior."""

from symbayes.expr.tree import Ask, Node
from symbayes.plan.discrete.calculations import Event, Finding, Row
from symbayes.plan.discrete.conclusions import Modes, QuantityConclusion
from symbayes.plan.rule import Milestone, Plan, Rule


class Maximum(QuantityConclusion):
    """ask = the `best` outcome, unless several tie."""

    milestone = Milestone.SOLUTION

    ask: Ask
    best: tuple[Node, ...]


class MaximumPosterior(Maximum):
    """argmax P(X = x | given)."""

    modes: Modes


class MaximumLikelihood(Maximum):
    """argmax P(data | X = x)."""


class LargestPosterior(Finding):
    """The probability that the tied modes share."""


class LikelihoodTable(Rule):
    """P(data | X = x) for each x that the prior allows. The `example` finds one of them."""

    data: Event
    example: Plan
    rows: tuple[Row | None, ...]


class Likelihood(QuantityConclusion):
    """The likelihood of each outcome, or its logarithm."""

    in_logs: bool

"""The whole of a query about continuous unknowns, and what only their densities show."""

from symbayes.expr.tree import Node
from symbayes.plan.posteriors.distributions import StandardScore
from symbayes.plan.rule import Milestone, Plan, Rule


class AnswerQuery(Rule):
    """The whole working for a query about continuous unknowns."""

    plan: Plan


class SymmetricEnds(Rule):
    """Two quantiles that leave equal tails lie as far below the centre as the `upper` one is above it."""

    upper: StandardScore


class Factorize(Rule):
    """left ∝ kernel. The variables are independent unless a factor or limit, a `link`, holds both."""

    milestone = Milestone.KERNEL
    left: Node
    kernel: Node
    links: tuple[Node, ...]

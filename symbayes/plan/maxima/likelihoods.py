"""The likelihood as a function of the parameter, which is never normalized."""

from enum import Enum, auto

from symbayes.expr.tree import Node
from symbayes.plan.integration import IntegrationRule
from symbayes.plan.rule import Rule


class LikelihoodIntegral(Rule):
    """integral = formula, under the `conditions`."""

    integral: Node
    formula: Node
    integration: IntegrationRule
    conditions: tuple[Node, ...]


class Mass(Enum):
    """What is known of the integral of the likelihood over the parameter."""

    NO_CLOSED_FORM = auto()
    INFINITE = auto()
    CONDITIONAL = auto()
    IN_SYMBOLS = auto()
    ONE = auto()
    NOT_ONE = auto()


class NotADistribution(Rule):
    """∫ L(θ) dθ need not be 1. Where it is finite only under conditions, this is the `integral`."""

    mass: Mass
    integral: LikelihoodIntegral | None = None


class RelativeSupport(Rule):
    """A likelihood, or its log, ranks the values of the parameter."""

    warning: NotADistribution | None

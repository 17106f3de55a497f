"""What follows from any posterior's probabilities and quantiles.

A rule with no `given` speaks of its conditions only as the data.
"""

from enum import Enum, auto
from fractions import Fraction

from symbayes.expr.arithmetic import Value
from symbayes.expr.tree import Node
from symbayes.plan.discrete.calculations import Event
from symbayes.plan.discrete.terms import Evaluated, Number
from symbayes.plan.posteriors.evaluation import ByFormula
from symbayes.plan.rule import Milestone, Rule


class Odds(ByFormula):
    """odds(A) = P(A) / (1 − P(A))."""


class LogOdds(ByFormula):
    """log-odds(A) = log odds(A)."""


class BayesFactor(ByFormula):
    """The Bayes factor is the posterior odds over the prior odds."""


class Side(Enum):
    BELOW = auto()
    EQUAL = auto()
    ABOVE = auto()


class Decision(Rule):
    """Act if P(H) > c₁ / (c₁ + c₂), where a false positive costs c₁ and a false negative c₂."""

    ask: Node
    event: Event
    given: Event | None
    probability: Fraction
    false_positive: Node
    false_negative: Node
    cost_of_acting: Fraction
    cost_of_waiting: Fraction
    threshold: Evaluated
    side: Side


class CentralInterval(Rule):
    """P(low ≤ X ≤ high) ≥ level, between the two quantiles that leave equal tails.

    It has no `ends` in symbols. For a discrete X they are `outcomes`, which may have a known `coverage`.
    """

    targets: tuple[Node, ...]
    given: Event | None
    level: Fraction
    ends: Value | None
    outcomes: tuple[Node, ...]
    coverage: Number | None


class CompareWithProduct(Rule):
    """A and B are independent exactly when P(A, B) = P(A) P(B)."""

    milestone = Milestone.VALUE
    both: Node
    first: Node
    second: Node
    is_equal: bool

"""From the estimates to each class's posterior, and a decision."""

from collections.abc import Mapping
from fractions import Fraction

from symbayes.expr.arithmetic import Scalar
from symbayes.plan.naive_bayes.estimates import ClassPrior, Factor, Kind
from symbayes.plan.rule import Milestone, Rule


class ScoreClasses(Rule):
    """score = P(class) ∏ P(feature | class)"""

    milestone = Milestone.LIKELIHOOD
    kind: Kind
    prior: ClassPrior
    factors: tuple[Factor, ...]
    scores: Mapping[str, Scalar]


class ZeroCount(Rule):
    """P(feature | class) = 0, so P(class | x) = 0."""

    label: str
    factor: Factor


class NormalizeScores(Rule):
    """P(class | x) = its score / the sum of the scores"""

    milestone = Milestone.POSTERIOR
    scoring: ScoreClasses
    label: str
    evidence: Scalar
    posterior: Scalar


class MostProbableClass(Rule):
    """Decide on the class with the largest posterior. Several are `best` in a tie."""

    best: tuple[str, ...]
    posterior: Scalar


class CostThreshold(Rule):
    """Of two classes, the first is cheaper where its posterior > false alarm / (false alarm + miss).

    `relation` is how its posterior compares with the `threshold`.
    """

    label: str
    false_alarm: Fraction
    miss: Fraction
    threshold: Fraction
    relation: str


class LeastExpectedCost(Rule):
    """Decide on the class with the least Σ cost(other) P(other | x). Several are `best` in a tie."""

    costs: Mapping[str, Fraction]
    expected_costs: Mapping[str, Scalar]
    threshold: CostThreshold | None
    best: tuple[str, ...]

"""What naive Bayes assumes, and what it estimates from the examples."""

from collections.abc import Mapping
from dataclasses import dataclass
from enum import StrEnum, auto
from fractions import Fraction

from symbayes.expr.arithmetic import Scalar, mp, real
from symbayes.expr.tree import Node
from symbayes.plan.rule import Milestone, Rule


class Kind(StrEnum):
    MULTINOMIAL = auto()
    BERNOULLI = auto()
    PRESENCE = auto()
    CATEGORICAL = auto()
    GAUSSIAN = auto()


@dataclass(frozen=True)
class Proportion:
    """A smoothed proportion: `alpha` is added to the count of each of so many `outcomes`."""

    count: Fraction | int
    out_of: Fraction | int
    alpha: Fraction
    outcomes: int

    @property
    def value(self) -> Fraction:
        return (self.count + self.alpha) / (self.out_of + self.alpha * self.outcomes)


Proportions = Mapping[Node, Mapping[str, Proportion]]
"""For each event that is counted, its proportion in each class."""


@dataclass(frozen=True)
class NormalDensity:
    """The density at `x`."""

    x: Fraction
    mean: Fraction
    variance: Fraction


@dataclass(frozen=True)
class Factor:
    """One thing about an example, how many times it counts, and its likelihood in each class."""

    event: Node
    times: Fraction | int
    likelihoods: Mapping[str, Fraction | NormalDensity]

    def value_in(self, label: str) -> Scalar:
        """Its probability or density in that class."""
        found = self.likelihoods[label]
        if isinstance(found, Fraction):
            return found
        return mp.npdf(real(found.x), real(found.mean), mp.sqrt(real(found.variance)))

    @property
    def values(self) -> list[Scalar]:
        return [self.value_in(label) for label in self.likelihoods]


class AssumeIndependence(Rule):
    """P(x | class) = ∏ P(feature | class)"""

    kind: Kind


class ClassPrior(Rule):
    """P(class) = its size / the number of examples. There are no `sizes` where the prior is stated."""

    milestone = Milestone.PRIOR
    probabilities: Mapping[str, Fraction]
    sizes: Mapping[str, int] | None


class EstimateProportions(Rule):
    """P(feature | class) = (count + α) / (total + α outcomes)"""

    kind: Kind
    alpha: Fraction
    proportions: Proportions
    factors: tuple[Factor, ...]


class FitNormals(Rule):
    """feature | class ~ Normal(the mean of its examples, their variance)"""

    factors: tuple[Factor, ...]


class LeaveOutUnseen(Rule):
    """What no example has is no evidence."""

    events: tuple[Node, ...]

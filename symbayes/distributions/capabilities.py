"""What a distribution in a model can do, so that other code need not know its name. Any node may be asked."""

from typing import NamedTuple

from symbayes.distributions.densities import family_of
from symbayes.distributions.family import Family
from symbayes.expr.build import ONE
from symbayes.expr.tree import Name, Node


def is_yes_no_family(node: Node) -> bool:
    family = family_of(node)
    return family is not None and family.is_yes_no


def lists_probabilities(node: Node) -> bool:
    family = family_of(node)
    return family is not None and family.lists_probabilities


def draws_a_list(node: Node) -> bool:
    family = family_of(node)
    return family is not None and family.support.axes > 0


def distance_power(node: Node) -> int | None:
    """p, if its log density falls as |x − centre|ᵖ: 2 if Normal in any dimension, and 1 if Laplace."""
    family = family_of(node)
    return family.distance_power if family else None


def scalar_power(node: Node) -> int | None:
    """The `distance_power`, if a draw is one number."""
    return None if draws_a_list(node) else distance_power(node)


def is_scalar_gaussian(node: Node) -> bool:
    return scalar_power(node) == 2


def is_joint_gaussian(node: Node) -> bool:
    return distance_power(node) == 2 and draws_a_list(node)


class Parameter(NamedTuple):
    """One parameter of a family, and the part that it plays there."""

    family: Family
    name: str

    @property
    def is_probability(self) -> bool:
        domain = self.family.parameters[self.name]
        return domain.high == ONE and not domain.axes

    @property
    def is_variance(self) -> bool:
        return self.name == "variance"

    @property
    def is_spread(self) -> bool:
        """Whether it is the mean of a power of the distance from the centre."""
        return self.is_variance or (self.family.distance_power == 1 and self.name != self.family.centre)

    @property
    def is_additive_mean(self) -> bool:
        """Whether it is the mean of a family that sums of draws stay in."""
        return self.family.mean == self.name and self.family.name in self.family.relatives.total

    @property
    def is_reciprocal_mean(self) -> bool:
        return self.family.mean == f"1 / {self.name}"

    @property
    def is_rate(self) -> bool:
        """Whether it says how often events come, or is the index of a tail that falls as a power."""
        starts_at_parameter = isinstance(self.family.support.low, Name)
        is_tail_index = starts_at_parameter and self.name == "shape"
        return self.name == "rate" or self.is_reciprocal_mean or is_tail_index

    @property
    def is_median(self) -> bool:
        """Whether it minimizes the absolute distances."""
        return self.family.distance_power == 1 and self.name == self.family.centre

    @property
    def is_lower_end(self) -> bool:
        return self.family.support.low == Name(self.name) and not self.family.support.whole

    @property
    def is_upper_end(self) -> bool:
        return self.family.support.high == Name(self.name) and not self.family.support.whole

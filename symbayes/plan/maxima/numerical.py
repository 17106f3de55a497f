"""A maximum that is found by numbers."""

from dataclasses import dataclass
from enum import Enum, auto

from symbayes.expr.tree import Node
from symbayes.plan.maxima.answers import Estimate
from symbayes.plan.maxima.closed_form import Differentiation, FirstOrderCondition
from symbayes.plan.rule import Milestone, Rule


class Location(Enum):
    """What kind of point an unknown's best value is."""

    STATIONARY = auto()
    KINK = auto()
    END = auto()
    INTEGER = auto()


@dataclass(frozen=True)
class Coordinate:
    """One unknown at the maximum. An integer has `neighbours`, each with its proportion of the maximum."""

    unknown: Node
    at: float
    location: Location
    neighbours: tuple[tuple[int, float], ...] = ()


class NumericalMaximum(Rule):
    """The `derivatives` have no root in closed form, so the `estimates`, each by its hat, are computed."""

    milestone = Milestone.SOLUTION
    derivatives: tuple[Differentiation | FirstOrderCondition, ...]
    estimates: tuple[tuple[Node, Estimate], ...]


class Search(NumericalMaximum):
    """The highest of the local maxima. Along a single line, the `lower_peaks` are found too."""

    coordinates: tuple[Coordinate, ...]
    lower_peaks: tuple[float, ...]
    is_exact: bool


class LinearProgram(NumericalMaximum):
    """A sum of absolute deviations is least at a vertex."""

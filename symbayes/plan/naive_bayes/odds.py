"""Two classes as odds. They are the odds of the class called `label`."""

from fractions import Fraction
from typing import NamedTuple

from symbayes.expr.arithmetic import Scalar
from symbayes.expr.tree import Node
from symbayes.plan.naive_bayes.estimates import Factor, Kind
from symbayes.plan.rule import Rule


class MultiplyOdds(Rule):
    """posterior odds = prior odds × each factor's likelihood ratio"""

    label: str
    prior: Fraction
    factors: tuple[Factor, ...]
    ratios: tuple[Scalar, ...]
    posterior: Scalar


class Term(NamedTuple):
    """A weight on a power of a feature's value, or on the indicator of an equation."""

    weight: Scalar
    feature: Node
    degree: int = 1


class LogOddsFunction(Rule):
    """log-odds = constant + Σ weight × input, for any example"""

    kind: Kind
    label: str
    constant: Scalar
    terms: tuple[Term, ...]


class ShiftPrior(Rule):
    """odds under the examples' own mix = posterior odds × (that mix's odds / the stated prior odds)"""

    update: MultiplyOdds
    training_prior: Fraction
    training_posterior: Scalar


class AddLogOdds(Rule):
    """posterior log-odds = prior log-odds + each factor's weight of evidence"""

    update: MultiplyOdds
    prior: Scalar
    weights: tuple[Scalar, ...]
    posterior: Scalar
    shift: ShiftPrior | None

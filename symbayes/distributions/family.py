"""What a declaration holds, and what follows from it."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from fractions import Fraction
from functools import cache, cached_property

from symbayes.distributions.domains import REAL, Domain, between
from symbayes.distributions.samplers import Sampler
from symbayes.expr.build import INFINITY, ONE, factors_of, rational
from symbayes.expr.tree import Call, Index, Name, Node, Pow, names_in, replace_parts, substitute, walk
from symbayes.parsing.parser import parse_expression

MEAN_WORDS = "mean mu average avg"

_POINT = Name("x")
_parsed = cache(parse_expression)


@dataclass(frozen=True)
class OtherReading:
    """What an unnamed argument seems to be, going by its name: the sigma of Normal(mu, sigma) is an sd.

    It applies where `parameter` is given a name made of one of `words`, raised to `power`. With no words,
    anything at that power or its negative counts. `formula` is the parameter's value if the argument, x, is
    `meaning`. With no formula the arguments seem to be in another order, and only a name on its own counts.
    """

    parameter: str
    meaning: str
    words: str
    formula: str | None = None
    power: Fraction = Fraction(1)


@dataclass(frozen=True)
class Wording:
    """What a family and its arguments may be called. Words are separated by spaces."""

    short_names: str = ""
    abbreviations: str = ""
    """Further names, read in documents and answers but not in models."""
    synonyms: Mapping[str, str] = field(default_factory=dict)
    """Other words for each parameter or alternative."""
    other_readings: tuple[OtherReading, ...] = ()


@dataclass(frozen=True)
class Relatives:
    """The distributions that follow from a family. Each tuple is a family's name, and then its arguments."""

    total: tuple[str, ...] = ()
    """Of the sum of x independent draws."""
    average: tuple[str, ...] = ()
    """Of their mean."""
    excess: tuple[str, ...] = ()
    """Of their sum less x."""
    entry: str | None = None
    """The family of one entry of a list. It takes the entry's parameter and the sum of the others."""
    special_case: tuple[tuple[str, ...], tuple[str, ...]] | None = None
    """Arguments of this family, and what it is then the same as. A letter stands for any argument."""


@dataclass(frozen=True)
class Symmetry:
    """How a family falls away on either side of its centre."""

    distance_power: int | None = None
    """p, if its log density falls as |x − centre|ᵖ. Its arguments are the centre and that power's mean."""
    table_scale: str | None = None
    """The unit of distance, if its quantiles are looked up in one standard table."""


@dataclass(frozen=True, eq=False)
class Family:
    """A distribution. Formulas are in the model language, in `x` and the parameters.

    The first five fields are enough to derive with it, sample from it and check work on it.
    """

    name: str
    parameters: Mapping[str, Domain]
    support: Domain
    density: str
    convention: str
    requires: str | None = None
    """A further condition on the parameters."""
    by_reciprocal: str | None = None
    """The density for a last argument of 1/r, with r in its place."""
    mean: str | None = None
    """It is `inf` where it does not exist, as is the variance."""
    variance: str | None = None
    mode: str | None = None
    """Where the density's derivative is 0."""
    cdf: str | None = None
    sampler: Sampler | None = None
    """With none, draws come from the cdf or the density."""
    alternatives: Mapping[str, tuple[str, str, Domain]] = field(default_factory=dict)
    """Other ways to give an argument: the parameter it sets, the formula that converts it, and its domain."""
    symmetry: Symmetry = Symmetry()
    relatives: Relatives = Relatives()
    wording: Wording = field(default_factory=Wording)

    def role_called(self, word: str) -> str | None:
        """The parameter or alternative that a named argument sets."""
        for role in (*self.parameters, *self.alternatives):
            if word.lower() in (role, *self.wording.synonyms.get(role, "").split()):
                return role
        return None

    def bound(self, args: Sequence[Node]) -> dict[str, Node]:
        return dict(zip(self.parameters, args, strict=True))

    def formula(self, text: str, args: Sequence[Node], point: Node | None = None) -> Node:
        """One of this family's formulas, with the arguments and the point put in."""
        return substitute(_parsed(text), self.bound(args) | ({} if point is None else {"x": point}))

    @cached_property
    def is_yes_no(self) -> bool:
        """Whether its outcomes are 0 and 1, and its one argument is the probability of 1."""
        return self.support == between("0", "1", whole=True) and [self.mean] == list(self.parameters)

    @cached_property
    def lists_probabilities(self) -> bool:
        """Whether its argument is a list with the probability of each outcome."""
        return isinstance(_parsed(self.density), Index)

    @property
    def is_tabular(self) -> bool:
        """Whether its argument is itself the probabilities."""
        return self.is_yes_no or self.lists_probabilities

    @property
    def link(self) -> str | None:
        """The function that gives a tabular family's argument from logits."""
        if not self.is_tabular:
            return None
        return "sigmoid" if self.is_yes_no else "softmax"

    @cached_property
    def vanishes_above(self) -> bool:
        """Whether its formula is 0 past the end n of its support, as binomial(n, x) times powers is."""
        others = [factor for factor in factors_of(_parsed(self.density)) if not isinstance(factor, Pow)]
        return others == [Call("binomial", (self.support.high, _POINT))]

    @property
    def is_endless_count(self) -> bool:
        """Whether its outcomes are single whole numbers with no last one."""
        return self.support.whole and not self.support.axes and self.support.high == INFINITY

    @cached_property
    def is_never_negative(self) -> bool:
        """Whether no outcome is below 0, whatever the arguments."""
        low = self.support.low
        if isinstance(low, Name) and low.text in self.parameters:
            low = self.parameters[low.text].low
        floors = low.args if isinstance(low, Call) and low.name == "max" else (low,)
        return any(value is not None and value >= 0 for value in map(rational, floors))

    @cached_property
    def centre(self) -> str | None:
        """The parameter c of a family on the whole line whose density holds x and c only as x − c."""
        for name in self.parameters if self.support == REAL else ():
            rest = replace_parts(_parsed(self.density), {_parsed(f"x - {name}"): ONE})
            if {"x", name}.isdisjoint(names_in(rest)):
                return name
        return None

    @cached_property
    def locations(self) -> tuple[str, ...]:
        """The parameters that grow by a constant when it is added to a draw."""
        if self.centre:
            return (self.centre,)
        ends = names_in(self.support.low, self.support.high)
        is_flat = not self.support.whole and "x" not in names_in(_parsed(self.density))
        return (
            tuple(ends) if is_flat and (self.support.low, self.support.high) == tuple(map(Name, ends)) else ()
        )

    @cached_property
    def shapes(self) -> tuple[str, ...]:
        """The parameters a that enter the density as an exponent a − 1, and so act as counts in a prior."""
        exponents = [part.exponent for part in walk(_parsed(self.density)) if isinstance(part, Pow)]
        return tuple(name for name in self.parameters if _parsed(f"{name} - 1") in exponents)

    @cached_property
    def has_exponential_decay(self) -> bool:
        """Whether its last parameter is the rate or the scale of an exponential factor in a density."""
        *_, last = self.parameters
        growths = (
            part for part in walk(_parsed(self.density)) if isinstance(part, Call) and part.name == "exp"
        )
        return last in ("rate", "scale") and not self.support.whole and last in names_in(*growths)

    @property
    def distance_power(self) -> int | None:
        return self.symmetry.distance_power

    @property
    def standardized_by(self) -> tuple[str, str] | None:
        """The centre and scale of a family that is looked up in one standard table."""
        scale = self.symmetry.table_scale
        return (self.centre, scale) if scale and self.centre else None

    @property
    def is_gaussian(self) -> bool:
        """Whether a draw is a standard normal one, moved and scaled."""
        return self.distance_power == 2 and not self.support.axes

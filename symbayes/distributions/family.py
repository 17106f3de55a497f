"""What a declaration holds."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from fractions import Fraction
from functools import cache

from symbayes.distributions.domains import Domain
from symbayes.expr.tree import Node, substitute
from symbayes.parsing.parser import parse_expression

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


@dataclass(frozen=True, eq=False)
class Family:
    """A distribution. Formulas are in the model language, in `x` and the parameters.

    `alternatives` are other names for an argument: each gives the parameter it sets, the formula that
    converts it, and its own domain. `requires` is a further condition on the parameters. `total` is the
    family and arguments of the sum of x independent draws. Adding a constant to a draw adds it to the
    parameters in `locations`. `by_reciprocal` is the density for a last argument of 1/r, with r in its place.
    `synonyms` gives, for a parameter or an alternative, other words that name it. `other_readings` are the
    names that suggest another parameterization than this one.
    With a `distance_power` of p, the log density falls as the distance from the first argument to the power
    p, and the second is the spread. `link` is the function that gives the last argument from logits.
    `standardized_by` is the centre and scale of a symmetric family that is looked up in one standard table.
    `entry_family` is that of one entry of a list, and takes the entry's parameter and the sum of the others.

    Like `total`, `average` is for the mean of x draws, and `excess` for their sum less x. A family
    `is_tabular` if its argument is itself the probabilities. It `vanishes_above` if the formula for its
    density comes to 0 past the end of its support.
    """

    name: str
    parameters: Mapping[str, Domain]
    support: Domain
    density: str
    convention: str
    mean: str | None = None
    variance: str | None = None
    cdf: str | None = None
    requires: str | None = None
    total: tuple[str, ...] = ()
    average: tuple[str, ...] = ()
    excess: tuple[str, ...] = ()
    is_tabular: bool = False
    vanishes_above: bool = False
    locations: tuple[str, ...] = ()
    by_reciprocal: str | None = None
    distance_power: int | None = None
    link: str | None = None
    standardized_by: tuple[str, str] | None = None
    entry_family: str | None = None
    alternatives: Mapping[str, tuple[str, str, Domain]] = field(default_factory=dict)
    synonyms: Mapping[str, str] = field(default_factory=dict)
    other_readings: tuple[OtherReading, ...] = ()

    def role_called(self, word: str) -> str | None:
        """The parameter or alternative that a named argument sets."""
        for role in (*self.parameters, *self.alternatives):
            if word.lower() in (role, *self.synonyms.get(role, "").split()):
                return role
        return None

    @property
    def is_gaussian(self) -> bool:
        """Whether a draw is a standard normal one, moved and scaled."""
        return self.distance_power == 2 and self.standardized_by is not None

    def bound(self, args: Sequence[Node]) -> dict[str, Node]:
        return dict(zip(self.parameters, args, strict=True))

    def formula(self, text: str, args: Sequence[Node], point: Node | None = None) -> Node:
        """One of this family's formulas, with the arguments and the point put in."""
        return substitute(_parsed(text), self.bound(args) | ({} if point is None else {"x": point}))

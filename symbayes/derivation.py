"""The one value that everything passes through: an answer, and the steps that reach it."""

from dataclasses import dataclass
from enum import Enum, auto
from math import isfinite
from typing import Any

from symbayes.figures import Figure
from symbayes.notation.tree import Node


class Role(Enum):
    """What a step claims, and so how it is tested."""

    IDENTITY = auto()
    """It holds for every value of its symbols that the model allows."""
    DEFINITION = auto()
    """It gives a new name or function, on the left, the meaning on the right."""
    AT_ANSWER = auto()
    """It holds where the unknowns equal the answer: a derivative put to zero, and what follows."""


@dataclass(frozen=True, eq=False)
class Step:
    """One relation and its reason.

    With no `left`, it continues from the right side of the step before; with no `why` either, on the
    same line. `relation` is one of = ≈ ∝ ~ < <= > >= !=. `why` is a short phrase in Markdown with
    $math$. `with_numbers` marks a step that holds only for the problem's own numbers. Every other step
    holds in general, and is the same object in each version of an exercise, so that it is derived,
    tested and typeset once.
    """

    left: Node | None
    relation: str
    right: Node
    why: str = ""
    role: Role = Role.IDENTITY
    with_numbers: bool = False


@dataclass(frozen=True)
class Note:
    """A paragraph, in Markdown with $math$."""

    text: str


@dataclass(frozen=True)
class Cell:
    """A number or formula in a table. `stands_for` is the quantity that it is tested against."""

    shown: Node
    stands_for: Node | None = None


@dataclass(frozen=True)
class Table:
    """Strings are Markdown with $math$. An empty row marks rows left out."""

    header: tuple[str, ...]
    rows: tuple[tuple[str | Cell, ...], ...]
    total: tuple[str | Cell, ...] = ()


Item = Step | Note | Table | Figure
Numeric = float | tuple["Numeric", ...]


def flat(value: Numeric | None) -> list[float]:
    if isinstance(value, tuple):
        return [leaf for item in value for leaf in flat(item)]
    return [] if value is None else [value]


def for_json(value: Numeric | None) -> Any:
    """JSON has no infinity, which an unbounded maximum may be."""
    if isinstance(value, tuple):
        return [for_json(item) for item in value]
    return value if value is not None and isfinite(value) else None


@dataclass(frozen=True)
class Answer:
    """`exact` is a formula, a `Dist` or a `Vector`; it is None where there is no closed form.

    `value` is None while the answer holds symbols. A symbolic answer holds under its `conditions`.
    `kind` says of a maximum whether it is interior, boundary, unbounded, tied or flat; tied maxima are
    all in `ties`. A posterior given as a table has its `outcomes`, and one given as a density the
    `support` outside which it is zero.
    """

    exact: Node | None
    value: Numeric | None
    conditions: tuple[Node, ...] = ()
    kind: str | None = None
    ties: tuple[Node, ...] = ()
    outcomes: tuple[Node, ...] = ()
    support: tuple[Node, Node] | None = None


@dataclass(frozen=True)
class Derivation:
    """`meaning` is the closing sentence on what the answer says, in Markdown with $math$."""

    items: tuple[Item, ...]
    answer: Answer
    meaning: str = ""

    @property
    def steps(self) -> tuple[Step, ...]:
        return tuple(item for item in self.items if isinstance(item, Step))

"""What reading a document gives: its formulas in order, each with every way to read it."""

from dataclasses import dataclass
from typing import Literal

from symbayes.errors import Source, Span
from symbayes.expr.tree import Node

Link = Literal["start", "row", "implies", "iff", "beside"]
"""How a chain follows the last: first of its formula, on a new row, after ⇒ or ⇔, or after a comma or gap."""


@dataclass(frozen=True, slots=True)
class Reading:
    """`how` says which way each ambiguity was taken, and is empty where there was none."""

    node: Node
    how: str = ""


@dataclass(frozen=True, slots=True)
class Side:
    """What stands between two relations: its readings, likeliest first, or else why it has none."""

    line: int
    at: Span
    readings: tuple[Reading, ...]
    unreadable: str = ""
    remark: str = ""
    """Words beside the row, or over the relation, that leads to this side."""
    two_signs: bool = False
    """Whether it holds a ±."""


@dataclass(frozen=True, slots=True)
class Chain:
    """`sides[0] relations[0] sides[1] ...`, over however many rows. A lone expression has no relation.

    A relation is one of = != < <= > >= ~ ≈ ∝ := ∈, or → for "tends to".
    """

    sides: tuple[Side, ...]
    relations: tuple[str, ...]
    displayed: bool = True
    link: Link = "start"
    before: str = ""
    """The prose since the last chain that has a relation."""
    after: str = ""
    """The prose up to the next chain that has a relation."""
    conditions: tuple[Node, ...] = ()
    """Such as θ > 0 in "for θ > 0". `i = 1, ..., n` is `i ∈ Range(1, n)`."""


@dataclass(frozen=True, slots=True)
class ModelComment:
    """What follows `symbayes:` in a comment. Comments on adjacent lines are one."""

    source: Source


@dataclass(frozen=True, slots=True)
class Document:
    source: Source
    items: tuple[Chain | ModelComment, ...]
    ignored_comments: tuple[Source, ...] = ()
    """Model comments that gave way to a model from outside the text."""

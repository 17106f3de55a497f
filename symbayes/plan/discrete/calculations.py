"""The three shapes that the rules of discrete probability take, and the events that they speak of."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import NamedTuple, TypeAlias

from symbayes.expr.tree import Node
from symbayes.plan.discrete.terms import Evaluated, Term
from symbayes.plan.rule import InGeneral, Milestone, Plan, Rule


@dataclass(frozen=True, eq=False)
class Event:
    """Some `parts` that all hold. As `written`, the entries of a long list are put together again."""

    parts: tuple[Node, ...]
    written: tuple[Node, ...]


class Row(NamedTuple):
    """One case of a table. Among a long table's rows, None stands for some that are left out."""

    case: Event
    entries: tuple[Evaluated, ...]


class Finding(Rule):
    """A rule that gives a value, after the `premises` that it rests on. The answer's `is_final`."""

    premises: Plan
    result: Evaluated
    is_final: bool


class Calculation(Finding):
    """A rule that gives a `term` with the numbers put in, and so a value."""

    term: Term


class Law(Rule):
    """A rule that gives left = right in symbols."""

    left: Node
    right: Node


class Substitution(Calculation):
    """The right side of a law, with the value of each quantity put in. It may hold symbols."""

    milestone = Milestone.VALUE

    law: Law | InGeneral
    is_symbolic: bool


# A subclass of each shape, with any further fields already given by `functools.partial`.
FindingKind: TypeAlias = Callable[[Plan, Evaluated, bool], Finding]
CalculationKind: TypeAlias = Callable[[Plan, Evaluated, bool, Term], Calculation]
LawKind: TypeAlias = Callable[[Node, Node], Law]

"""What every plan is made of."""

from collections.abc import Iterator
from dataclasses import dataclass
from enum import Enum, auto
from typing import ClassVar, TypeAlias, dataclass_transform

from symbayes.answer import Answer


class Milestone(Enum):
    """A stage that any sound solution reaches, and that a marker gives marks for."""

    PRIOR = auto()
    LIKELIHOOD = auto()
    EVIDENCE = auto()
    KERNEL = auto()
    POSTERIOR = auto()
    LOGARITHM = auto()
    DERIVATIVE = auto()
    SOLUTION = auto()
    SECOND_ORDER = auto()
    VALUE = auto()


@dataclass_transform(frozen_default=True, eq_default=False)
@dataclass(frozen=True, eq=False)
class Rule:
    """One thing that a teacher would name, with all that is needed to show it.

    Each subclass is a frozen dataclass, and its docstring is its identity. Its fields are trees, numbers,
    enums and the rules that it rests on. The last step that it is told in reaches its `milestone`.
    """

    milestone: ClassVar[Milestone | None] = None

    def __init_subclass__(cls) -> None:
        dataclass(cls, frozen=True, eq=False, repr=False)


Plan: TypeAlias = tuple[Rule, ...]
"""Rules in the order in which they are applied."""


class InGeneral(Rule):
    """A part that holds for every value of the symbols.

    All versions of an exercise share the one object, so it is told, confirmed and typeset once.
    """

    plan: Plan


@dataclass(frozen=True)
class Solution:
    """What the engine returns. It is not yet confirmed."""

    plan: Plan
    answer: Answer


def rules_in(plan: Plan) -> Iterator[Rule]:
    """Every rule of the plan, each before the rules that it rests on."""
    for rule in plan:
        yield rule
        for field in vars(rule).values():
            parts = field if isinstance(field, tuple) else (field,)
            yield from rules_in(tuple(part for part in parts if isinstance(part, Rule)))

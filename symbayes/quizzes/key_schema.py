"""The shape of key.json, for `quiz`, which writes it, and for `grade`, which reads it through pydantic.

These are plain dataclasses, so that writing a key neither loads pydantic nor validates anything.
A key of format 1 must open in every later release, so every new field has a default.
Formulas are text in the model language.
"""

from dataclasses import dataclass, field
from enum import StrEnum, auto
from fractions import Fraction
from typing import ClassVar, Literal

FORMAT: Literal[1] = 1
Values = dict[str, float | tuple[float, ...]]


class Kind(StrEnum):
    """What a student hands in for a part, and so how it is marked."""

    NUMBER = auto()
    """One number, in `blanks`."""
    NUMBERS = auto()
    """Several, in the order of `blanks`: an interval, a vector, or a table to fill in."""
    CHOICE = auto()
    """One of `choices`. True or false, the wrong step and the right plot are of this kind."""
    FORMULA = auto()
    """An expression equivalent to `answer`."""
    DISTRIBUTION = auto()
    """A named distribution. Where its arguments are numbers, they are the `blanks`."""
    MESSAGE = auto()
    """Words that meet the goal in `message`."""
    WRITTEN = auto()
    """A derivation or an explanation, which a person marks."""


class Entry:
    """An object in key.json. A field's `alias` is its name there."""

    __pydantic_config__: ClassVar[dict[str, bool]] = {"allow_inf_nan": False, "coerce_numbers_to_str": True}


@dataclass
class Blank(Entry):
    """A number to give. No such quantity lies below `low` or above `high`.

    `role` is what it is to a distribution, such as "variance".
    """

    name: str
    value: float
    role: str | None = None
    low: float | None = None
    high: float | None = None


@dataclass
class Choice(Entry):
    letter: str
    text: str
    correct: bool
    mistake: str | None = None
    feedback: str = ""


@dataclass
class KnownMistake(Entry):
    """`values` match the part's blanks, and a formula has none."""

    mistake: str
    feedback: str
    answer: str | None = None
    values: tuple[float, ...] = ()


@dataclass(frozen=True)
class FollowThrough(Entry):
    """How a student gets one `blank` of a part, counting from 0, or else all of them, from earlier answers.

    `earlier_1`, `earlier_2`... are the blanks of the part labelled `earlier`, and then of those in `also`.
    A table may name itself. An earlier formula counts as one number: its value at this part's `values`.
    With `maximize`, the answer is instead the value of that name at which the earlier formula peaks.
    Without a `formula`, the part uses those answers in a way that only a person can follow.
    Nothing follows from answers that make one of `nonzero` 0.
    """

    earlier: str = field(metadata={"alias": "from"})
    formula: str | None
    blank: int | None = None
    also: tuple[str, ...] = ()
    nonzero: tuple[str, ...] = ()
    maximize: str | None = None


@dataclass(frozen=True)
class MessageGoal(Entry):
    """`length` different words, whose likelihood ratios must multiply to within the bounds, inclusive."""

    ratios: dict[str, Fraction]
    length: int
    at_least: Fraction | None = None
    at_most: Fraction | None = None
    example: tuple[str, ...] = ()


@dataclass
class Part(Entry):
    """`exact` and `value` are the query's answer as `derive --json` gives it; marking does not use them.

    `values` are the numbers that the question's letters stand for. `units` are the words that it counts or
    measures in, and None in a key that does not say.
    """

    label: str
    kind: Kind
    points: float = field(metadata={"ge": 0})
    query: str | None = None
    quantity: str | None = None
    exact: object = None
    value: object = None
    answer: str | None = None
    conditions: tuple[str, ...] = ()
    blanks: tuple[Blank, ...] = ()
    decimals: int | None = field(default=None, metadata={"ge": 0, "le": 300})
    tolerance: float | None = field(default=None, metadata={"ge": 0})
    choices: tuple[Choice, ...] | None = None
    mistakes: tuple[KnownMistake, ...] = ()
    follow_through: tuple[FollowThrough, ...] = ()
    message: MessageGoal | None = None
    model_answer: str | None = None
    values: Values | None = None
    units: tuple[str, ...] | None = None

    def __hash__(self) -> int:
        return hash((self.label, self.answer))


@dataclass(kw_only=True)
class Problem(Entry):
    exercise: str
    title: str = ""
    model: str | None = None
    parts: tuple[Part, ...]


@dataclass(kw_only=True)
class Version(Entry):
    id: str
    student: str | None = None
    name: str | None = None
    email: str | None = None
    problems: tuple[Problem, ...]

    @property
    def parts(self) -> list[tuple[Problem, Part]]:
        return [(problem, part) for problem in self.problems for part in problem.parts]


@dataclass(kw_only=True)
class Key(Entry):
    format: Literal[1]
    title: str = ""
    seed: str | None = None
    versions: tuple[Version, ...]

"""A quiz as it is handed out: what sheets, exports and keys are all made from.

Titles and students' names are plain text. Every other string shown to a student is Markdown with $math$.
"""

import re
from dataclasses import dataclass, field, replace
from fractions import Fraction
from pathlib import Path

from symbayes.answer import Answer
from symbayes.derivation import Cell, Item, Table
from symbayes.expr.tree import Node
from symbayes.figures import Figure
from symbayes.quizzes.key_schema import FollowThrough, Kind, MessageGoal, Values

# Said whatever the answer's family, so as not to give that away.
_CONVENTIONS = "For a Normal give the variance, and for a Gamma the rate."


@dataclass(frozen=True)
class Student:
    id: str
    name: str = ""
    email: str = ""


def plain_id(text: str) -> str:
    """An id as it is whatever a spreadsheet does to it: 71, for 0071 and for 71.0."""
    if re.fullmatch(r"[0-9]{1,3}(?:[, ][0-9]{3})+", text):
        text = re.sub("[, ]", "", text)
    return re.sub(r"^0*([0-9]+?)(?:[.,]00?)?$", r"\1", text)


@dataclass(frozen=True)
class Blank:
    """A number to give. `name` tells it from the part's others; `rounded` is to the stated precision.

    The rest is for the key, whose schema describes it.
    """

    name: str
    exact: Node | None
    value: float
    rounded: str
    role: str | None = None
    low: float | None = None
    high: float | None = None


@dataclass(frozen=True)
class Choice:
    """An option. With a `figure`, `text` is only its name. `mistake` names the one that leads to it."""

    letter: str
    text: str
    correct: bool
    mistake: str | None = None
    feedback: str = ""
    figure: Figure | None = None


@dataclass(frozen=True)
class WrongAnswer:
    """What a known mistake gives. `values` match the part's `blanks`, and a formula has none."""

    mistake: str
    feedback: str
    exact: Node | None
    values: tuple[float, ...] = ()


@dataclass(frozen=True)
class Part:
    """One thing asked.

    A problem sheet shows `prompt`, `instruction`, `empty_table` and `choices`, and leaves about `lines`
    lines to write in. Solutions show `solution`, then `key` as the answer, then `meaning`.

    `label` is "1a", or "1" for a problem's only part, whose `letter` is empty. `solution` is the
    derivation's items with any figure, and the author's `model_answer`. `quantity` is the kind of the
    `query`, such as "P" or "odds". In `table`, each `Cell` is one of `blanks`, in reading order.
    """

    label: str
    letter: str
    kind: Kind
    points: float
    prompt: tuple[Item, ...]
    solution: tuple[Item, ...]
    key: str
    meaning: str = ""
    hints: tuple[str, ...] = ()
    lines: int = 4
    query: str | None = None
    quantity: str | None = None
    answer: Answer | None = None
    blanks: tuple[Blank, ...] = ()
    decimals: int | None = None
    table: Table | None = None
    choices: tuple[Choice, ...] = ()
    wrong_answers: tuple[WrongAnswer, ...] = ()
    follow_through: tuple[FollowThrough, ...] = ()
    message: MessageGoal | None = None
    model_answer: str = ""
    values: Values | None = field(default=None, compare=False)
    units: tuple[str, ...] | None = None

    def changed(self, **fields: object) -> "Part":
        """What `dataclasses.replace` gives, but far sooner for so many fields."""
        if unknown := fields.keys() - vars(self).keys():
            raise TypeError(f"a part has no field {unknown.pop()}")
        part = object.__new__(Part)
        vars(part).update(vars(self), **fields)
        return part

    @property
    def tolerance(self) -> Fraction | None:
        """Half a unit in the last stated place, either side of a blank's `value`.

        No value lies halfway between two roundings, so just one decimal of that length is within it.
        """
        return None if self.decimals is None else Fraction(1, 2 * 10**self.decimals)

    @property
    def precision(self) -> str:
        """The stated precision in words, such as "to 3 decimal places"."""
        if self.decimals is None:
            return ""
        if self.decimals == 0:
            return "to the nearest whole number"
        return f"to {self.decimals} decimal place{'s' * (self.decimals > 1)}"

    @property
    def instruction(self) -> str:
        """How to answer, where a fraction will do as well as a decimal."""
        if self.kind is Kind.NUMBER:
            return f"Answer exactly or {self.precision}."
        if self.kind is Kind.DISTRIBUTION:
            exact = all(blank.value.is_integer() for blank in self.blanks)
            how = "" if exact else f" exactly or {self.precision}"
            return f"Name the distribution, with its parameters{how}. {_CONVENTIONS}"
        return f"Give each number exactly or {self.precision}." if self.kind is Kind.NUMBERS else ""

    @property
    def empty_table(self) -> Table | None:
        """The table to fill in, with an empty string for each blank."""
        if self.table is None:
            return None
        rows = tuple(map(_emptied, self.table.rows))
        return replace(self.table, rows=rows, total=_emptied(self.table.total))


def _emptied(row: tuple[str | Cell, ...]) -> tuple[str, ...]:
    return tuple("" if isinstance(cell, Cell) else cell for cell in row)


@dataclass(frozen=True)
class Question:
    """One version of an exercise. `model` is its text with this version's numbers."""

    number: int
    exercise: str
    title: str
    story: tuple[Item, ...]
    parts: tuple[Part, ...]
    model: str

    @property
    def points(self) -> float:
        return sum(part.points for part in self.parts)


@dataclass(frozen=True)
class Version:
    """One student's paper. Its `id` is the student's or, with no roster, a number from 1."""

    id: str
    student: Student | None
    questions: tuple[Question, ...]

    @property
    def points(self) -> float:
        return sum(question.points for question in self.questions)


@dataclass(frozen=True)
class Quiz:
    """What all versions share. They travel apart from it, so that they need not all be in memory.

    `paper` is "a4" or "letter". `templates` are the teacher's folders, searched before the built-in one.
    """

    title: str
    course: str = ""
    date: str = ""
    instructions: str = ""
    paper: str = "a4"
    seed: str = ""
    print_hints: bool = False
    templates: tuple[Path, ...] = ()

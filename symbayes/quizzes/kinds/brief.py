"""What a kind of question is given to work with."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any

from symbayes.errors import InputError, Span
from symbayes.quizzes.compiled import Worked
from symbayes.quizzes.instance import ExerciseInstance
from symbayes.quizzes.paper import Blank, Part
from symbayes.quizzes.stream import Stream

Symbols = bool | str
"""Which draws stay symbols: true for all, or some, as in "k, n"."""


@dataclass
class Cue:
    """A draw, and the place in the exercise's text that calls on it."""

    instance: ExerciseInstance
    at: Span | None

    def worked(self, query: str, symbols: Symbols = False) -> Worked:
        if not isinstance(symbols, bool | str):
            raise InputError('symbols is true, or names in quotes such as "k, n"')
        names = symbols.replace(",", " ").split() if isinstance(symbols, str) else symbols
        return self.instance.worked(query, self.at, names)


@dataclass
class Brief(Cue):
    """For one part: its `outline` with the author's wording, the `rows` of its blanks, and `earlier` parts.

    A kind adds the queries that it `asked`, the `numbers` of its answer, and any `flaws` of this draw.
    A table adds the query in each of its `cells`, and `ask` the parts that the author says it `follows`.
    One that does without the exercise's model states its `own_model` for the key.
    """

    outline: Part
    stream: Stream
    rows: Sequence[Sequence[str | Worked]]
    earlier: Sequence[tuple[Brief, Part]]
    asked: list[Worked] = field(default_factory=list)
    numbers: tuple[Blank, ...] = ()
    flaws: set[str] = field(default_factory=set)
    own_model: str = ""
    cells: list[Worked] = field(default_factory=list)
    follows: list[Part] = field(default_factory=list)

    def sources(self) -> list[tuple[Worked, int]]:
        """For each of `numbers`, its query and its place in that answer. Empty where there is no query."""
        if self.cells:
            return [(cell, 0) for cell in self.cells]
        return [(worked, place) for worked in self.asked for place in range(len(self.numbers))]

    def ask(self, query: str, symbols: Symbols = False) -> Worked:
        worked = self.worked(query, symbols)
        self.instance.refuse_misspelt(worked.derivation.answer)
        self.asked.append(worked)
        return worked

    def part(self, worked: Worked | None = None, **fields: Any) -> Part:
        """The outline with these fields, and with a query's working as its solution."""
        if worked is not None:
            derivation, quantity = worked.derivation, worked.problem.query.kind
            solved = {"solution": derivation.items, "answer": derivation.answer, "quantity": quantity}
            fields = {**solved, "meaning": derivation.meaning, **fields}
        return self.outline.changed(**fields)

"""An exercise's `require:` section: conditions on its draws and on its answers."""

import re
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass
from fractions import Fraction
from string import ascii_lowercase

from symbayes.errors import Source
from symbayes.expr.arithmetic import is_array
from symbayes.expr.build import rational
from symbayes.expr.tree import And, Not, Or, Relation
from symbayes.quizzes.authoring.entries import Entry
from symbayes.quizzes.authoring.formulas import Formula, Unfit
from symbayes.quizzes.paper import Blank
from symbayes.quizzes.values import Number, Value

_OF_ANSWERS = tuple(
    f"{word}{suffix}"
    for word in ("answer", "denominator")
    for suffix in ("", *(f"_{letter}" for letter in ascii_lowercase))
)
_NO_FRACTION = 10**100


@dataclass(frozen=True)
class Condition:
    entry: Entry
    formula: Formula

    @property
    def on_answers(self) -> bool:
        return any(name in _OF_ANSWERS for name in self.formula.names)

    def insist(self, values: Mapping[str, Value], answers: Sequence[Sequence[Blank]] = ()) -> None:
        """`answers` are each part's numbers. A condition on a list must hold for every entry."""
        known = {name: self._of_answers(name, answers) for name in self.formula.names if name in _OF_ANSWERS}
        holds = self.formula.evaluated({**values, **known})
        if not (holds.all() if is_array(holds) else holds):
            raise Unfit(f"`{self.entry.text()}` does not hold")

    def _of_answers(self, name: str, answers: Sequence[Sequence[Blank]]) -> Value:
        word, _, letter = name.partition("_")
        chosen = [part for own, part in zip(ascii_lowercase, answers, strict=False) if letter in ("", own)]
        blanks = [blank for part in chosen for blank in part]
        if not blanks:
            raise self.entry.error(f"no answer in numbers is there for {name}", "Parts are lettered from a.")
        exact = [rational(blank.exact) if blank.exact else None for blank in blanks]
        if word == "denominator":
            return Number.spelt(Fraction(max(_NO_FRACTION if x is None else x.denominator for x in exact)))
        numbers = [
            Number(Fraction(blank.value) if x is None else x, "")
            for blank, x in zip(blanks, exact, strict=True)
        ]
        return numbers[0] if len(numbers) == 1 else tuple(numbers)


def read_condition(entry: Entry, drawn: Collection[str]) -> Condition:
    source = entry.source()
    # People write the denominator of an answer as a function.
    text = re.sub(r"\bdenominator\(\s*answer(_[a-z])?\s*\)", r"denominator\1", source.text)
    formula = Formula.read(Source(source.name, text, source.first_line), (*drawn, *_OF_ANSWERS))
    if not isinstance(formula.node, Relation | And | Or | Not):
        raise entry.error("this is not a condition", "Write, for example, k < n or denominator <= 50.")
    return Condition(entry, formula)

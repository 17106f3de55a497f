"""The versions of an exercise differ only in their numbers, so one's working serves as a script for all."""

from dataclasses import dataclass
from fractions import Fraction

from symbayes.derivation import Derivation, Item, Step
from symbayes.engine.discrete.closing import Closing
from symbayes.engine.discrete.sheet import Move, Sheet
from symbayes.engine.discrete.terms import Made, Stated, Term
from symbayes.engine.discrete.weights import Numbers, Scene
from symbayes.model.structure import Query
from symbayes.notation.arithmetic import Undefined, Value
from symbayes.notation.evaluate import Unknown
from symbayes.notation.tree import Node, names_in


class _Differs(Exception):
    """These numbers might change the working itself: a chance is 0 or 1, say, or is not a fraction."""


@dataclass(frozen=True)
class Script:
    query: Query
    lines: tuple[Item | Move, ...]
    answer: Term
    prior: Term | None
    closing: Closing
    spellings: dict[Value, Node]

    def replayed(self, numbers: Numbers) -> Derivation | None:
        numbers.spellings = self.spellings
        sheet, terms = Sheet(self.query, numbers, True), _Terms(numbers)
        try:
            for line in self.lines:
                if isinstance(line, Move):
                    terms.made[id(line.result)] = line.write(sheet, *map(terms.again, line.terms))
                else:
                    sheet.items.append(line)
            answer, prior = terms.again(self.answer), self.prior and terms.again(self.prior)
        except (_Differs, Unknown, Undefined):
            return None
        return Derivation(
            tuple(sheet.items), sheet.answer(answer), self.closing.sentence(answer, prior, sheet.counted)
        )


class _Terms:
    def __init__(self, numbers: Numbers) -> None:
        self.numbers = numbers
        self.made: dict[int, Term] = {}

    def again(self, term: Term) -> Term:
        if (found := self.made.get(id(term))) is None:
            found = self.made[id(term)] = self._from_origin(term)
        return found

    def _from_origin(self, term: Term) -> Term:
        match term.origin:
            case Made(how, parts):
                return how(*map(self.again, parts))
            case Stated(formula, state, is_chance):
                scene = Scene(self.numbers, state)
                value = scene(formula)
                if value == term.weight and not any(
                    name in self.numbers.stated for name in names_in(formula)
                ):
                    return term
                if (
                    type(value) is Fraction
                    and value.numerator > 0
                    and (value.numerator < value.denominator or not is_chance)
                ):
                    return Term(term.rule, scene.filled(formula), value)
        raise _Differs


def script_of(sheet: Sheet, answer: Term, prior: Term | None, closing: Closing) -> Script | None:
    """None if anything on the sheet rests on the problem's numbers in some other way than through a move."""
    starts = {id(move.items[0]): move for move in sheet.moves}
    covered = {id(item) for move in sheet.moves for item in move.items}
    lines: list[Item | Move] = []
    for item in sheet.items:
        if id(item) in starts:
            lines.append(starts[id(item)])
        elif (isinstance(item, Step) and not item.with_numbers) or item in sheet.headings:
            lines.append(item)
        elif id(item) not in covered:
            return None
    script = Script(sheet.query, tuple(lines), answer, prior, closing, sheet.numbers.spellings)
    return script if script.replayed(sheet.numbers) else None

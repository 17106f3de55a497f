"""The sheet that the working is written on: the rule, the numbers put in, the result, the decimal."""

from collections.abc import Callable
from fractions import Fraction
from functools import lru_cache, partial
from typing import NamedTuple

from symbayes.answer import Answer
from symbayes.derivation import Item, Note, Step
from symbayes.engine.discrete.terms import Term
from symbayes.engine.discrete.weights import Numbers, Weight, numeric, size
from symbayes.model.structure import Query
from symbayes.notation import tree
from symbayes.notation.numbers import approximation, decimal, places_needed
from symbayes.notation.tree import Node

_LONGEST_EXACT_BITS = 700
_LONGEST_FORMULA = 400
_LONGEST_RESULT = 30


class Move(NamedTuple):
    """Some items that were written from terms alone, and so can be written again from others."""

    write: Callable[..., Term]
    terms: tuple[Term, ...]
    result: Term
    items: list[Item]


@lru_cache(maxsize=4096)
def _shared(query: Query, left: Node | None, right: Node, why: str) -> Step:
    """One object for all versions of an exercise, so that it is tested and typeset once."""
    return Step(left, "=", right, why)


class Sheet:
    """`general` turns false once the form of the working, and not only its numbers, is the problem's own.

    `counted` is the answer as so many cases out of so many, once a tree has counted them.
    """

    def __init__(self, query: Query, numbers: Numbers, general: bool) -> None:
        self.query, self.numbers, self.general = query, numbers, general
        self.items: list[Item] = []
        self.moves: list[Move] = []
        self.headings: list[Note] = []
        self.counted: tuple[int, int] | None = None

    def rule(self, left: Node | None, right: Node, why: str) -> Step:
        if self.general:
            return _shared(self.query, left, right, why)
        return Step(left, "=", right, why, with_numbers=True)

    def step(self, left: Node | None, sign: str, right: Node, why: str = "") -> None:
        self.items.append(Step(left, sign, right, why, with_numbers=True))

    def note(self, text: str) -> None:
        self.items.append(Note(text))

    def heading(self, text: str) -> None:
        """A note that holds none of the problem's numbers."""
        self.headings.append(Note(text))
        self.items.append(self.headings[-1])

    def named(self, name: Node, weight: Weight, formula: Node | None = None) -> Term:
        """A quantity that has been worked out, as later lines use it."""
        shown, rounded = self.numbers.shown(weight, formula)
        return Term(name, shown, weight, rounded, formula if rounded else None)

    def perform(self, write: Callable[..., Term], *terms: Term) -> Term:
        start, earlier = len(self.items), len(self.moves)
        result = write(self, *terms)
        self.moves[earlier:] = [Move(write, terms, result, self.items[start:])]
        return result

    def work(
        self, left: Node, term: Term, why: str, *, final: bool = False, stated_at: int | None = None
    ) -> Term:
        """The rule, the numbers, the result. `stated_at` puts the rule before the lines that it needs."""
        if stated_at is None or stated_at == len(self.items):
            self.items.append(self.rule(left, term.rule, why))
            putting_in = (
                "put in the model's formulas"
                if self.numbers.symbolic and tree.names_in(term.filled)
                else "put in the numbers"
            )
            return self.evaluate(left, term, putting_in, final=final, continued=True)
        self.items.insert(stated_at, self.rule(left, term.rule, why))
        return self.evaluate(left, term, f"put these into {why.split(',')[0]}", final=final)

    def evaluate(
        self, left: Node, term: Term, why: str, *, final: bool = False, continued: bool = False
    ) -> Term:
        """The numbers and the result."""
        return self.perform(
            partial(Sheet._evaluated, left=left, why=why, final=final, continued=continued), term
        )

    def _evaluated(self, term: Term, left: Node, why: str, final: bool, continued: bool) -> Term:
        result = self.named(left, term.weight, term.formula)
        self.step(None if continued else left, "≈" if term.rounded else "=", term.filled, why)
        if not result.rounded and not term.rounded and (halfway := self._halfway(term)):
            self._then("=", halfway)
        self.conclude(result, final, exactly=not term.rounded)
        return result

    def _halfway(self, term: Term) -> Node | None:
        """A sum with its terms worked out, or a quotient with its two sides."""
        if not term.parts or not all(type(part) is Fraction for part in term.parts):
            return None
        nodes, rounded = zip(*map(self.numbers.shown, term.parts), strict=True)
        if any(rounded):
            return None
        return tree.Add(nodes) if isinstance(term.filled, tree.Add) else tree.Div(*nodes)

    def conclude(self, result: Term, final: bool, exactly: bool = True) -> None:
        """End the line with the result and, if it is the answer, its decimal."""
        value = numeric(result.weight)
        if exactly and not result.rounded:
            self._then("=", result.filled, "simplify" * (value is None))
        elif not final:
            self._then("≈", result.filled)
        elif exactly and self.numbers.exact and not isinstance(value, Fraction):
            exact = self.numbers.exact_form(result.weight)
            if exact and size(exact) <= _LONGEST_RESULT:
                self._then("=", exact)
        if value is None or not final or (exactly and _is_short(result)):
            return
        short = exactly and isinstance(value, Fraction) and places_needed(value, 4) is not None
        self._then("=" if short else "≈", decimal(value) if short else approximation(value))

    def _then(self, sign: str, right: Node, why: str = "") -> None:
        last = self.items[-1]
        if not isinstance(last, Step) or not _prints_alike(last.right, right):
            self.step(None, sign, right, why)

    def answer(self, term: Term) -> Answer:
        value, exact = numeric(term.weight), self.numbers.exact_form(term.weight, term.formula)
        if isinstance(value, Fraction) and value.denominator.bit_length() > _LONGEST_EXACT_BITS:
            exact = term.formula
        if exact is not None and value is not None and not is_short_enough(exact):
            exact = None
        return Answer(exact, None if value is None else float(value), self.numbers.conditions)


def is_short_enough(exact: Node) -> bool:
    return isinstance(exact, tree.Num) or size(exact) <= _LONGEST_FORMULA


def _is_short(result: Term) -> bool:
    """A whole number, or an exact decimal of a few digits."""
    digits = result.filled.operand if isinstance(result.filled, tree.Neg) else result.filled
    if result.rounded or not isinstance(digits, tree.Num):
        return False
    return digits.value.denominator == 1 or 0 < len(digits.text.lstrip("0.")) <= 6


def _prints_alike(first: Node, second: Node) -> bool:
    """1/3 may be one number or a quotient, and 1/2 is not written as 0.5 is."""
    match first, second:
        case tree.Num(), tree.Num():
            return bool(first.text) == bool(second.text) and first.value == second.value
        case tree.Div(tree.Num(top, ""), tree.Num(bottom, "")), tree.Num(value, ""):
            return bottom != 1 and top == value.numerator and bottom == value.denominator
        case (tree.Div(), tree.Div()) | (tree.Add(), tree.Add()) | (tree.Neg(), tree.Neg()):
            ours, theirs = list(tree.children(first)), list(tree.children(second))
            return len(ours) == len(theirs) and all(map(_prints_alike, ours, theirs))
    return first == second

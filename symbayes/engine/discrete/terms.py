"""Quantities that carry their own working, and the sheet that they are written on."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass, replace
from fractions import Fraction
from functools import lru_cache, reduce
from operator import mul as times

from symbayes.derivation import Answer, Item, Note, Step
from symbayes.engine.discrete.weights import Numbers, Weight, numeric, size
from symbayes.model.structure import Query
from symbayes.notation import tree
from symbayes.notation.build import ONE
from symbayes.notation.numbers import approximation, decimal, places_needed
from symbayes.notation.tree import Node

_LONGEST_EXACT_BITS = 700
_LONGEST_FORMULA = 400


@dataclass(frozen=True)
class Term:
    """A quantity in symbols (`rule`) and with its numbers put in (`filled`).

    Where `filled` holds a rounded number, `exact` is the formula without rounding, if there is one.
    `parts` are the weights of a sum's terms, or of a quotient's two sides.
    """

    rule: Node
    filled: Node
    weight: Weight
    rounded: bool = False
    exact: Node | None = None
    parts: tuple[Weight, ...] = ()

    @property
    def formula(self) -> Node | None:
        return self.exact if self.rounded else self.filled


def combined(build: Callable[..., Node], terms: Iterable[Term], weight: Weight) -> Term:
    rules, filled, exact, rounded = zip(
        *((t.rule, t.filled, t.formula, t.rounded) for t in terms), strict=True
    )
    whole = build(*exact) if any(rounded) and None not in exact else None
    return Term(build(*rules), build(*filled), weight, any(rounded), whole)


def _product(*factors: Node) -> Node:
    if all(isinstance(factor, tree.Ask) for factor in factors):
        return tree.Mul(factors)
    if ONE in factors and tree.names_in(*factors):
        factors = tuple(factor for factor in factors if factor != ONE)
    return tree.Mul(factors, spaced=True) if factors[1:] else factors[0]


def product(*terms: Term) -> Term:
    return (
        combined(_product, terms, reduce(times, (term.weight for term in terms))) if terms[1:] else terms[0]
    )


def summed(*terms: Term) -> Term:
    if not terms[1:]:
        return terms[0]
    parts = tuple(term.weight for term in terms)
    return replace(combined(lambda *nodes: tree.Add(nodes), terms, sum(parts[1:], parts[0])), parts=parts)


def quotient(top: Term, bottom: Term) -> Term:
    return replace(
        combined(tree.Div, (top, bottom), top.weight / bottom.weight), parts=(top.weight, bottom.weight)
    )


def difference(left: Term, right: Term) -> Term:
    return combined(lambda a, b: tree.Add((a, tree.Neg(b))), (left, right), left.weight - right.weight)


UNIT = Term(ONE, ONE, 1)


@lru_cache(maxsize=4096)
def _shared(query: Query, left: Node | None, right: Node, why: str) -> Step:
    """One object for all versions of an exercise, so that it is tested and typeset once."""
    return Step(left, "=", right, why)


class Sheet:
    """`general` turns false once the form of the working, and not only its numbers, is the problem's own."""

    def __init__(self, query: Query, numbers: Numbers, general: bool) -> None:
        self.query, self.numbers, self.general = query, numbers, general
        self.items: list[Item] = []

    def rule(self, left: Node | None, right: Node, why: str) -> Step:
        return (
            _shared(self.query, left, right, why)
            if self.general
            else Step(left, "=", right, why, with_numbers=True)
        )

    def step(self, left: Node | None, sign: str, right: Node, why: str = "") -> None:
        self.items.append(Step(left, sign, right, why, with_numbers=True))

    def note(self, text: str) -> None:
        self.items.append(Note(text))

    def named(self, name: Node, weight: Weight, formula: Node | None = None) -> Term:
        """A quantity that has been worked out, as later lines use it."""
        shown, rounded = self.numbers.shown(weight, formula)
        return Term(name, shown, weight, rounded, formula if rounded else None)

    def work(
        self, left: Node, term: Term, why: str, *, final: bool = False, stated_at: int | None = None
    ) -> Term:
        """The rule, the numbers, the result. `stated_at` puts the rule before the lines that it needs."""
        if stated_at is None or stated_at == len(self.items):
            self.items.append(self.rule(left, term.rule, why))
            return self.evaluate(left, term, self.putting_in, final=final, continued=True)
        self.items.insert(stated_at, self.rule(left, term.rule, why))
        return self.evaluate(left, term, f"put these into {why.split(',')[0]}", final=final)

    @property
    def putting_in(self) -> str:
        return "put in the model's formulas" if self.numbers.symbolic else "put in the numbers"

    def evaluate(
        self, left: Node, term: Term, why: str, *, final: bool = False, continued: bool = False
    ) -> Term:
        """The numbers and the result."""
        result, sign = self.named(left, term.weight, term.formula), "≈" if term.rounded else "="
        self.step(None if continued else left, sign, term.filled, why)
        if not term.rounded and (halfway := self._halfway(term)) and _differs(halfway, result.filled):
            self._then("=", halfway)
        self.conclude(result, final, exactly=not term.rounded)
        return result

    def _halfway(self, term: Term) -> Node | None:
        """A sum with its terms worked out, or a quotient with its two sides."""
        if not term.parts or not all(isinstance(part, Fraction) for part in term.parts):
            return None
        nodes, rounded = zip(*map(self.numbers.shown, term.parts), strict=True)
        if any(rounded) or not isinstance(term.filled, tree.Add | tree.Div):
            return None
        return tree.Add(nodes) if isinstance(term.filled, tree.Add) else tree.Div(*nodes)

    def conclude(self, result: Term, final: bool, exactly: bool = True) -> None:
        """End the line with the result and, if it is the answer, its decimal."""
        value = numeric(result.weight)
        if not result.rounded and (exactly or isinstance(value, Fraction)):
            self._then("=" if exactly else "≈", result.filled, "simplify" * (value is None))
        elif not final:
            self._then("≈", result.filled)
        if (
            value is None
            or not final
            or (isinstance(result.filled, tree.Num | tree.Neg) and _is_short(result))
        ):
            return
        short = isinstance(value, Fraction) and places_needed(value, 4) is not None
        self._then("=" if short else "≈", decimal(value) if short else approximation(value))

    def _then(self, sign: str, right: Node, why: str = "") -> None:
        last = self.items[-1]
        if not isinstance(last, Step) or _differs(last.right, right):
            self.step(None, sign, right, why)

    def answer(self, term: Term) -> Answer:
        value, exact = numeric(term.weight), self.numbers.exact_form(term.weight, term.formula)
        if isinstance(value, Fraction) and value.denominator.bit_length() > _LONGEST_EXACT_BITS:
            exact = term.formula
        if exact is not None and value is not None and not is_short_enough(exact):
            exact = None
        return Answer(exact, None if value is None else float(value), tuple(self.numbers.conditions))


def is_short_enough(exact: Node) -> bool:
    return isinstance(exact, tree.Num) or size(exact) <= _LONGEST_FORMULA


def _is_short(result: Term) -> bool:
    """A whole number, or an exact decimal of a few digits."""
    digits = result.filled.operand if isinstance(result.filled, tree.Neg) else result.filled
    if result.rounded or not isinstance(digits, tree.Num):
        return False
    return digits.value.denominator == 1 or 0 < len(digits.text.lstrip("0.")) <= 6


def _differs(first: Node, second: Node) -> bool:
    """As they are printed: 1/3 may be one number or a quotient, and is not written as 0.5 is."""
    return _as_printed(first) != _as_printed(second)


def _as_printed(node: Node) -> object:
    if isinstance(node, tree.Num):
        whole = node.text or node.value.denominator == 1
        return (
            (node.value, bool(node.text))
            if whole
            else [tree.Div, (node.value.numerator, False), (node.value.denominator, False)]
        )
    if isinstance(node, tree.Div | tree.Add | tree.Neg):
        return [type(node), *map(_as_printed, tree.children(node))]
    return node

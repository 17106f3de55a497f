"""Formulas in drawn values, for derived values, bounds and conditions."""

from collections.abc import Collection, Iterator, Mapping
from dataclasses import dataclass
from fractions import Fraction
from typing import Any

from symbayes.errors import InputError, Source, did_you_mean
from symbayes.expr.arithmetic import Undefined, array, is_array
from symbayes.expr.evaluate import Evaluator, Unknown
from symbayes.expr.numbers import as_fraction
from symbayes.expr.tree import Ask, Div, Mul, Name, Node, Num, Pow, walk
from symbayes.parsing.parser import parse_expression
from symbayes.quizzes.values import Number, Value


class Unfit(Exception):
    """This draw makes no question, for the reason given. Another may."""


def for_evaluator(value: Value) -> Any:
    if isinstance(value, tuple):
        return array(map(for_evaluator, value))
    return value if isinstance(value, str) else value.value


def numbers_in(value: Value) -> Iterator[Number]:
    if isinstance(value, tuple):
        for item in value:
            yield from numbers_in(item)
    elif isinstance(value, Number):
        yield value


@dataclass(frozen=True)
class Formula:
    node: Node
    names: tuple[str, ...]
    literals: tuple[Number, ...]
    typed: Number | None

    @staticmethod
    def read(source: Source, known: Collection[str]) -> "Formula":
        return Formula.of(parse_expression(source, known), known)

    @staticmethod
    def of(node: Node, known: Collection[str]) -> "Formula":
        if query := next((part for part in walk(node) if isinstance(part, Ask)), None):
            remedy = "Under `require:`, a part's answer is answer_a, answer_b and so on."
            raise InputError("a query cannot be used here", remedy, query.at)
        names = [part for part in walk(node) if isinstance(part, Name)]
        for name in names:
            if name.text not in known:
                remedy = "Draw it on an earlier line. If these are words, put quotes around them."
                raise InputError(f"{name.text} is not drawn", did_you_mean(name.text, known, remedy), name.at)
        literals = (Number(part.value, part.text) for part in walk(node) if isinstance(part, Num))
        typed = Number.typed(node.at.text) if node.at else None
        return Formula(node, tuple({name.text: None for name in names}), tuple(literals), typed)

    def evaluated(self, values: Mapping[str, Value]) -> Any:
        try:
            return Evaluator({name: for_evaluator(values[name]) for name in self.names})(self.node)
        except Undefined:
            raise Unfit(f"`{self.node.at and self.node.at.text}` has no value") from None
        except Unknown:
            remedy = "Use numbers, drawn names and functions. Simulate with sample(...)."
            raise InputError("this cannot be worked out from the draws", remedy, self.node.at) from None

    def value(self, values: Mapping[str, Value], decimals: int | None = None) -> Value:
        """Spelt as its ingredients are: 1 - 9% is 91%, and 0.2 × 0.4 is 0.08."""
        if decimals is None and isinstance(self.node, Name):
            return values[self.node.text]
        if decimals is None and self.typed is not None:
            return self.typed
        like = [*self.literals, *(number for name in self.names for number in numbers_in(values[name]))]
        percent = any(number.is_percent for number in like) and (len(self.names) == 1 or self._is_sum())

        def spelt(result: Any) -> Value:
            if is_array(result):
                return tuple(map(spelt, result))
            if isinstance(result, str):
                return result
            if decimals is not None:
                return Number.rounded(as_fraction(result), decimals)
            if not isinstance(result, Fraction | int):
                remedy = "Write round(FORMULA, 2), so that the number printed is the number used."
                raise InputError("this has no exact decimal or fraction", remedy, self.node.at)
            return Number.spelt(Fraction(result), like, percent and 0 <= result <= 1)

        return spelt(self.evaluated(values))

    def _is_sum(self) -> bool:
        return not any(isinstance(part, Mul | Div | Pow) for part in walk(self.node))

    def number(self, values: Mapping[str, Value]) -> Number:
        value = self.value(values)
        if not isinstance(value, Number):
            raise InputError("one number is expected here", "", self.node.at)
        return value

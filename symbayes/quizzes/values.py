"""Drawn values, and how they are printed. A number is exact, and what is printed is that number."""

from __future__ import annotations

import operator
import re
from collections.abc import Callable, Hashable, Iterable
from dataclasses import dataclass
from fractions import Fraction
from functools import cached_property, partial, total_ordering
from typing import Any

from symbayes.errors import InputError, in_prose
from symbayes.expr.numbers import decimal_text, places_needed
from symbayes.expr.tree import Div, Label, Neg, Node, Num, Vector

MOST_DIGITS = 300
_LARGEST = 10**MOST_DIGITS
_UNSIGNED = r"(?:[0-9]{1,40}(?:\.[0-9]{1,40})?|\.[0-9]{1,40})(?:[eE][-+]?[0-9]{1,2})?"
_TYPED = re.compile(rf"[-−]?{_UNSIGNED}(?: ?%| ?[/:] ?(?=.*[1-9])[0-9]{{1,40}})?")
_LONG_INTEGER = re.compile("[1-9][0-9]{4,}")


@total_ordering
@dataclass(frozen=True, eq=False)
class Number:
    """`text` is its spelling: 0.10, 9%, -3, 1/3, or the odds 1:4."""

    value: Fraction
    text: str

    @staticmethod
    def typed(text: str) -> Number | None:
        if not _TYPED.fullmatch(text):
            return None
        text = text.replace(" ", "").replace("−", "-")
        above, *below = re.split("[/:]", text.replace("%", "/100"))
        return Number(Fraction(above) / int(*below or "1"), text)

    @staticmethod
    def of(value: object) -> Number:
        if isinstance(value, Number):
            return value
        if isinstance(value, int):
            return Number.spelt(Fraction(value))
        number = Number.typed(str(value))
        if number is None:
            raise InputError(f"{in_model(value)} is not a number")
        return number

    @staticmethod
    def spelt(value: Fraction, like: Iterable[Number] = (), percent: bool = False) -> Number:
        """As a percentage or decimal, if it can be and those it is `like` are; else as a fraction."""
        if max(abs(value.numerator), value.denominator) > _LARGEST:
            raise InputError(f"this number has more than the limit of {MOST_DIGITS} digits")
        places = places_needed(value, most=12)
        if places is not None and percent:
            return Number(value, decimal_text(100 * value, max(0, places - 2)) + "%")
        if places is not None and any(re.search("[.%eE]", other.text) for other in like):
            return Number(value, decimal_text(value, places))
        return Number(value, str(value))

    @staticmethod
    def rounded(value: Fraction, places: int) -> Number:
        if not 0 <= places <= 30:
            raise InputError("the number of decimals must be from 0 to 30")
        text = decimal_text(value, places)
        return Number(Fraction(text), text)

    @property
    def is_percent(self) -> bool:
        return self.text.endswith("%")

    @property
    def places(self) -> int:
        """How many decimal places were written."""
        return len(re.findall("[0-9]", self.text.partition(".")[2])) + 2 * self.is_percent

    def whole(self) -> int:
        if self.value.denominator != 1:
            raise InputError(f"{self.text} is not a whole number")
        return int(self.value)

    def combined(self, operation: Callable[[Any, Any], Any], other: Number) -> Number:
        if operation is operator.pow and abs(other.whole()) > MOST_DIGITS:
            raise InputError(f"this power is above the limit of {MOST_DIGITS}")
        if not other.value and operation in (operator.truediv, operator.floordiv, operator.mod):
            raise InputError("this divides by zero")
        percent = operation in (operator.add, operator.sub) and (self.is_percent or other.is_percent)
        return Number.spelt(Fraction(operation(self.value, other.value)), (self, other), percent)

    @cached_property
    def node(self) -> Node:
        above, *below = re.split("[/:]", self.text.removeprefix("-"))
        if below:
            node: Node = Div(Number.of(above).node, Num(Fraction(below[0])))
        else:
            node = Num(abs(self.value), "" if above.isdigit() else above)
        return Neg(node) if self.value < 0 else node

    def __neg__(self) -> Number:
        return Number.spelt(-self.value, (self,), self.is_percent)

    def __bool__(self) -> bool:
        return bool(self.value)

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Number | int | float) and self.value == Number.of(other).value

    def __lt__(self, other: object) -> bool:
        return self.value < Number.of(other).value

    def __hash__(self) -> int:
        return hash(self.value)

    def __str__(self) -> str:
        return self.text


@dataclass(frozen=True)
class Maths:
    """A derived formula, in LaTeX, to be printed in prose or inside other mathematics."""

    latex: str

    def __str__(self) -> str:
        return f"${self.latex}$"


Value = Number | str | tuple["Value", ...]


def is_numeric(value: Value) -> bool:
    return all(map(is_numeric, value)) if isinstance(value, tuple) else isinstance(value, Number)


def spelling(value: Value) -> Hashable:
    """A key that is equal only for values that are written alike, as 0.5 and 50% are not."""
    if isinstance(value, tuple):
        return tuple(map(spelling, value))
    return value.text if isinstance(value, Number) else (str, value)


def node_of(value: Value) -> Node:
    if isinstance(value, tuple):
        return Vector(tuple(map(node_of, value)))
    return Label(value) if isinstance(value, str) else value.node


def in_model(value: object) -> str:
    if isinstance(value, tuple | list):
        return f"[{', '.join(map(in_model, value))}]"
    if not isinstance(value, Number):
        return _bare(value)
    text = value.text.replace(":", "/")
    return f"({text})" if "/" in text or value.value.numerator < 0 else text


def as_prose(value: object) -> str:
    if isinstance(value, tuple | list):
        return ", ".join(f"({as_prose(v)})" if isinstance(v, tuple) else _bare(v) for v in value)
    if isinstance(value, Number) and _LONG_INTEGER.fullmatch(value.text):
        return f"{int(value.text):,}"
    return _bare(value)


def _bare(value: object) -> str:
    if isinstance(value, partial):
        raise InputError("this is a function", 'Call it, as in {{ ask("P(sick | positive)") }}.')
    return _with_minus_sign(value.text) if isinstance(value, Number) else str(value)


def _with_minus_sign(text: str) -> str:
    return f"−{text[1:]}" if text.startswith("-") else text


def in_math(value: object, bracket_negative: bool = False) -> str:
    if isinstance(value, tuple | list):
        if not (value and isinstance(value[0], tuple)):
            return r",\ ".join(map(in_math, value))
        rows = r" \\ ".join(" & ".join(map(in_math, row)) for row in value)
        return rf"\begin{{pmatrix}} {rows} \end{{pmatrix}}"
    if not isinstance(value, Number):
        return value.latex if isinstance(value, Maths) else str(value)
    if value.text.isdigit():
        return value.text
    text = re.sub(r"([^-]+)/(.+)", r"\\frac{\1}{\2}", value.text.replace("%", r"\%"))
    text = re.sub(r"[eE]\+?(-?)0*(\d+)", r" \\times 10^{\1\2}", text)
    return f"({text})" if bracket_negative and value < 0 else text


def _exactly(number: Number, form: str) -> Number:
    if "/" in number.text:
        raise InputError(f"{number} cannot be written exactly as a {form}", "Print it as a fraction.")
    return number


def _odds(value: object) -> Number:
    ratio = Number.of(value).value
    return Number(ratio, f"{ratio.numerator}:{ratio.denominator}")


def _rounded(value: object, places: object = 0) -> Number:
    return Number.rounded(Number.of(value).value, Number.of(places).whole())


_DECIMAL = Number(Fraction(1, 2), "0.5")
FILTERS: dict[str, Callable[..., object]] = {
    "percent": lambda value: _exactly(Number.spelt(Number.of(value).value, percent=True), "percentage"),
    "decimal": lambda value: _exactly(Number.spelt(Number.of(value).value, [_DECIMAL]), "decimal"),
    "fraction": lambda value: Number.spelt(Number.of(value).value),
    "odds": _odds,
    "round": _rounded,
    "sum": lambda items: Number.spelt(
        sum((Number.of(item).value for item in items), Fraction()), map(Number.of, items)
    ),
    "listed": lambda items: in_prose(map(_bare, items)),
    "capitalize": lambda text: str(text)[:1].upper() + str(text)[1:],
}

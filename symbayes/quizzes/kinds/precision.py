"""An answer's numbers, and a precision at which each has one rounding that no known mistake shares."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from fractions import Fraction
from functools import cached_property

from symbayes.answer import Answer, flat
from symbayes.errors import Refusal
from symbayes.expr.arithmetic import Undefined, as_floats
from symbayes.expr.build import rational
from symbayes.expr.evaluate import Unknown, evaluate
from symbayes.expr.latex import latex
from symbayes.expr.numbers import decimal_text, is_readable, places_needed
from symbayes.expr.tree import Dist, Node, Vector
from symbayes.quizzes.paper import Blank

_USUAL_DECIMALS = 3
_MOST_DECIMALS = 15
_NEAR_A_TIE = 1e-4
"""In units of the last place. It leaves room for the floats in which other systems compare."""
_LONGEST_FORMULA = 120


@dataclass(frozen=True)
class Quantity:
    """One number of an answer."""

    exact: Node | None
    near: float

    @cached_property
    def fraction(self) -> Fraction | None:
        return rational(self.exact) if self.exact else None

    @property
    def value(self) -> Fraction:
        return Fraction(self.near) if self.fraction is None else self.fraction

    def blank(self, name: str, decimals: int) -> Blank:
        return Blank(name, self.exact, self.near, decimal_text(self.value, decimals))

    def shown(self, decimals: int) -> str:
        """In LaTeX: exactly where that is short, and to the stated precision."""
        exact = latex(self.exact) if self.exact and is_readable(self.fraction or Fraction()) else ""
        places = None if self.fraction is None else places_needed(self.fraction, decimals)
        rounded = decimal_text(self.value, decimals if places is None else places)
        if places is None:
            return rf"{exact if len(exact) <= _LONGEST_FORMULA else ''} \approx {rounded}".strip()
        return rounded if exact in ("", rounded) else f"{exact} = {rounded}"


def numbers_of(answer: Answer) -> tuple[Quantity, ...]:
    """In order, and a distribution's arguments too. An answer that is not all finite numbers has none."""
    if isinstance(answer.value, float) and not isinstance(answer.exact, Vector | Dist):
        return (Quantity(answer.exact, answer.value),) if math.isfinite(answer.value) else ()
    nodes = list(_leaves(answer.exact)) if answer.exact else []
    try:
        if isinstance(answer.exact, Dist):
            values = [leaf for node in nodes for leaf in flat(as_floats(evaluate(node)))]
        else:
            values = flat(answer.value)
    except (Unknown, Undefined):
        return ()
    if not all(map(math.isfinite, values)):
        return ()
    exact: Sequence[Node | None] = nodes if len(nodes) == len(values) else [None] * len(values)
    return tuple(map(Quantity, exact, values))


def _leaves(node: Node) -> Iterator[Node]:
    if isinstance(node, Vector | Dist):
        for inner in node.items if isinstance(node, Vector) else node.args:
            yield from _leaves(inner)
    else:
        yield node


def fitting_decimals(numbers: Sequence[Quantity], asked: int | None) -> int:
    """Those asked for or else about three, and more where a number would round to 0 or lies at a tie."""
    needed = [_decimals_for(number.value, asked) for number in numbers if number.value]
    return untied(numbers, max(needed, default=_USUAL_DECIMALS if asked is None else asked))


def _decimals_for(value: Fraction, asked: int | None) -> int:
    magnitude = len(str(abs(value.numerator) * 10**_MOST_DECIMALS // value.denominator)) - _MOST_DECIMALS - 1
    if magnitude <= -_MOST_DECIMALS:
        raise Refusal(
            "the answer is too small to ask for as a decimal", "Ask for its logarithm, or use derive."
        )
    if asked is not None:
        return max(asked, -magnitude)
    return max(1, min(_USUAL_DECIMALS, _USUAL_DECIMALS - magnitude), 1 - magnitude)


def untied(numbers: Sequence[Quantity], decimals: int) -> int:
    def is_tie(value: Fraction) -> bool:
        beyond: int = value.numerator * 10**decimals % value.denominator
        return abs(beyond / value.denominator - 0.5) < _NEAR_A_TIE

    while any(is_tie(number.value) for number in numbers):
        decimals += 1
    return decimals


def told_apart(right: Sequence[Quantity], wrong: Sequence[Quantity], decimals: int) -> bool:
    """Whether the wrong numbers miss the tolerance, rounded or not."""
    unit = (1 + _NEAR_A_TIE) / 10**decimals
    return len(right) != len(wrong) or any(
        abs(a.near - b.near) > unit for a, b in zip(right, wrong, strict=True)
    )


def indistinguishable(right: Sequence[Quantity], wrong: Sequence[Quantity]) -> bool:
    return len(right) == len(wrong) and all(
        math.isclose(a.near, b.near, abs_tol=10.0**-_MOST_DECIMALS) for a, b in zip(right, wrong, strict=True)
    )

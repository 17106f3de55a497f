"""An answer's numbers, and a precision at which each has one rounding that no known mistake shares."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from fractions import Fraction

from symbayes.derivation import Answer, Numeric
from symbayes.notation.arithmetic import Undefined, as_floats
from symbayes.notation.build import rational
from symbayes.notation.evaluate import Unknown, evaluate
from symbayes.notation.latex import latex
from symbayes.notation.numbers import decimal_text, is_readable, places_needed
from symbayes.notation.tree import Dist, Node, Vector
from symbayes.quizzes.paper import Blank

_USUAL_DECIMALS = 3
_MOST_DIGITS = 12
_NEAR_A_TIE = Fraction(1, 10_000)
"""In units of the last place. It leaves room for the floats in which other systems compare."""
_LONGEST_FORMULA = 120


@dataclass(frozen=True)
class Quantity:
    """One number of an answer."""

    exact: Node | None
    value: Fraction

    def blank(self, name: str, decimals: int) -> Blank:
        return Blank(name, self.exact, float(self.value), decimal_text(self.value, decimals))

    def shown(self, decimals: int) -> str:
        """In LaTeX: exactly where that is short, and to the stated precision."""
        fraction = rational(self.exact) if self.exact else None
        rounded = decimal_text(self.value, decimals)
        if fraction is not None and (places := places_needed(fraction, decimals)) is not None:
            rounded = decimal_text(fraction, places)
            return (
                rounded
                if self.exact is None or latex(self.exact) == rounded
                else f"{latex(self.exact)} = {rounded}"
            )
        if self.exact is None or (fraction is not None and not is_readable(fraction)):
            return rf"\approx {rounded}"
        exact = latex(self.exact)
        return rf"{exact if len(exact) <= _LONGEST_FORMULA else ''} \approx {rounded}".strip()


def numbers_of(answer: Answer) -> tuple[Quantity, ...]:
    """In order, and a distribution's arguments too. An answer that is not all finite numbers has none."""
    nodes = list(_leaves(answer.exact)) if answer.exact else []
    try:
        if isinstance(answer.exact, Dist):
            values = [leaf for node in nodes for leaf in flat(as_floats(evaluate(node)))]
        else:
            values = [] if answer.value is None else flat(answer.value)
    except (Unknown, Undefined):
        return ()
    if not all(map(math.isfinite, values)):
        return ()
    exact: Sequence[Node | None] = nodes if len(nodes) == len(values) else [None] * len(values)
    return tuple(
        Quantity(node, (node and rational(node)) or Fraction(x))
        for node, x in zip(exact, values, strict=True)
    )


def _leaves(node: Node) -> Iterator[Node]:
    if isinstance(node, Vector | Dist):
        for inner in node.items if isinstance(node, Vector) else node.args:
            yield from _leaves(inner)
    else:
        yield node


def flat(value: Numeric) -> list[float]:
    return [leaf for item in value for leaf in flat(item)] if isinstance(value, tuple) else [value]


def fitting_decimals(numbers: Sequence[Quantity], asked: int | None) -> int:
    """Those asked for or else about three, and more where a number would round to 0 or lies at a tie."""
    needed = [_decimals_for(number.value, asked) for number in numbers if number.value]
    return untied(numbers, max(needed, default=_USUAL_DECIMALS if asked is None else asked))


def _decimals_for(value: Fraction, asked: int | None) -> int:
    magnitude = math.floor(math.log10(abs(value)))
    if asked is not None:
        return max(asked, -magnitude)
    return max(1, min(_USUAL_DECIMALS, _USUAL_DECIMALS - magnitude), 1 - magnitude)


def untied(numbers: Sequence[Quantity], decimals: int) -> int:
    while any(abs(number.value * 10**decimals % 1 - Fraction(1, 2)) < _NEAR_A_TIE for number in numbers):
        decimals += 1
    return decimals


def told_apart(right: Sequence[Quantity], wrong: Sequence[Quantity], decimals: int) -> bool:
    """Whether the wrong numbers miss the tolerance, rounded or not."""
    unit = Fraction(1, 10**decimals)
    return len(right) != len(wrong) or any(
        abs(a.value - b.value) > unit for a, b in zip(right, wrong, strict=True)
    )


def indistinguishable(right: Sequence[Quantity], wrong: Sequence[Quantity]) -> bool:
    return len(right) == len(wrong) and all(
        math.isclose(a.value, b.value, rel_tol=10.0**-_MOST_DIGITS) for a, b in zip(right, wrong, strict=True)
    )

"""Whether two sides are the same at test points: equal, proportional, a constant apart, or but for rounding.

The oracle, the marker and the checker each choose their own points and tolerance, and compare here.
"""

from collections.abc import Callable, Mapping
from contextlib import suppress
from decimal import Decimal, InvalidOperation
from fractions import Fraction

from symbayes.expr.arithmetic import Scalar, Value, close, entries, is_array, less, minus, mp, real, times
from symbayes.expr.tree import Node, Num

Sides = tuple[Value, Value]
"""The values of the left and the right side at one point."""
Equality = Callable[[Value, Value], bool]

_FLOAT_RANGE = 1e290


def are_equal(left: Value, right: Value, tolerance: float, slack: Scalar | float = 0) -> bool:
    """Whether they differ by at most the `tolerance`, relative to their size, and an absolute `slack`.

    Labels must be the same, and arrays must have one shape and agree in every entry.
    """
    if is_array(left) or is_array(right):
        if not (is_array(left) and is_array(right) and left.shape == right.shape):
            return False
        return all(are_equal(a, b, tolerance, slack) for a, b in zip(left.flat, right.flat, strict=True))
    if isinstance(left, str) or isinstance(right, str):
        return close(left, right)
    if type(left) is type(right) and left == right:
        return True
    with suppress(OverflowError):
        one, other = float(left), float(right)
        if 1 / _FLOAT_RANGE < (size := max(abs(one), abs(other))) < _FLOAT_RANGE:
            return abs(one - other) <= tolerance * size + float(slack)
    left, right = real(left), real(right)
    if mp.isinf(left) or mp.isinf(right):
        return bool(left == right)  # whatever the slack
    return close(left, right, tolerance) or abs(left - right) <= real(slack)


def are_ordered(left: Value, relation: str, right: Value, equal: Equality) -> bool:
    """Whether <, <=, > or >= holds. Sides that are `equal` meet only the two that allow it."""
    if equal(left, right):
        return relation.endswith("=")
    return bool(less(left, right) if relation.startswith("<") else less(right, left))


def are_proportional(here: Sides, there: Sides, equal: Equality) -> bool:
    """Whether the ratio of the sides is the same at both points. Its sign is the caller's to test."""
    return equal(times(here[0], there[1]), times(here[1], there[0]))


def differ_by_a_constant(here: Sides, there: Sides, equal: Equality) -> bool:
    """Whether both sides change by the same amount from the one point to the other."""
    return equal(minus(here[0], there[0]), minus(here[1], there[1]))


def as_decimal(number: Num) -> Decimal | None:
    """The number as it was typed, less any percent sign. None if that is no decimal."""
    try:
        return Decimal(number.text.rstrip("% ") or int(number.value))
    except InvalidOperation:
        return None


def last_place(number: Num) -> Fraction:
    """One unit of the last digit that was typed."""
    decimal = as_decimal(number)
    exponent = 0 if decimal is None else int(decimal.as_tuple().exponent)
    exponent -= 2 if number.text.endswith("%") else 0
    return Fraction(10**exponent) if exponent >= 0 else Fraction(1, 10**-exponent)


def rounding_effects(evaluate: Callable[[Mapping[Node, Node]], Value], decimal: Num) -> list[Scalar]:
    """How far each entry of a value moves if the decimal is half a unit larger in its last place.

    `evaluate` gives the value with some parts of its formula replaced.
    """
    larger = Num(decimal.value + last_place(decimal) / 2)
    return [abs(real(change)) for change in entries(minus(evaluate({decimal: larger}), evaluate({})))]

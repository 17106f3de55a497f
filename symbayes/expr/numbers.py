"""Numbers as decimals. Halves round away from zero, as they do by hand."""

import math
from fractions import Fraction

from symbayes import limits
from symbayes.expr.arithmetic import Real, Undefined, Value, is_array
from symbayes.expr.build import number
from symbayes.expr.tree import Neg, Node, Num

READABLE_DIGITS = 14
"""A fraction with a longer numerator or denominator is no help to a reader."""
_UNREADABLE: int = 10**READABLE_DIGITS


def as_fraction(value: Value) -> Fraction:
    """The exact value of an int, float, Fraction or mpmath number."""
    if type(value) is Fraction:
        return value
    if isinstance(value, Real):
        mantissa, exponent = value.man_exp
        limits.refuse_long_number(abs(exponent) * 3 // 10)
        return int(mantissa) * Fraction(2) ** int(exponent) * (-1 if value < 0 else 1)
    if isinstance(value, str) or is_array(value):
        raise Undefined("a number is needed here")
    return Fraction(value)


def _units(value: Value, places: int) -> int:
    """The rounded value in units of its last place."""
    top, bottom = as_fraction(value).as_integer_ratio()
    top, bottom = (top * 10**places, bottom) if places >= 0 else (top, bottom * 10**-places)
    size: int = (2 * abs(top) + bottom) // (2 * bottom)
    return -size if top < 0 else size


def rounded(value: Value, places: int) -> Fraction:
    units = _units(value, places)
    return Fraction(units, 10**places) if places >= 0 else Fraction(units * 10**-places)


def decimal_text(value: Value, places: int) -> str:
    """Exactly this many places: 0.090."""
    return _units_text(_units(value, places), places)


def _units_text(units: int, places: int) -> str:
    digits = str(abs(units)).zfill(places + 1)
    if places:
        digits = f"{digits[:-places]}.{digits[-places:]}"
    return f"-{digits}" if units < 0 else digits


def fixed(value: Value, places: int) -> Node:
    units = _units(value, places)
    size = Num(Fraction(abs(units), 10**places), _units_text(abs(units), places))
    return Neg(size) if units < 0 else size


def places_needed(value: Fraction, most: int = 8) -> int | None:
    """How many decimal places write the value exactly, if `most` are enough."""
    denominator = value.denominator
    if 10**most % denominator:
        return None
    places = 0
    while 10**places % denominator:
        places += 1
    return places


def decimal(value: Fraction, most: int = 8) -> Node:
    """An exact decimal where a short one exists, and otherwise a fraction."""
    places = places_needed(value, most)
    return fixed(value, places) if places else number(value)


def approximation(value: Value, digits: int = 4) -> Node:
    """Rounded to significant digits, with a power of ten where it is very large or small."""
    exact = as_fraction(value)
    top, bottom = exact.as_integer_ratio()
    if not top:
        return number(0)
    magnitude = math.floor(math.log10(abs(top)) - math.log10(bottom))
    if -5 < magnitude < 9:
        return fixed(exact, max(0, digits - 1 - magnitude))
    scale = Fraction(10) ** magnitude
    leading = rounded(abs(exact) / scale, digits - 1)
    size = Num(leading * scale, f"{decimal_text(leading, digits - 1)}e{magnitude}")
    return Neg(size) if exact < 0 else size


def percentage(value: Value, digits: int = 3) -> Node:
    """A probability rounded for prose. One that is nearly 0 stays a plain number."""
    shown = approximation(100 * as_fraction(value), digits)
    if not isinstance(shown, Num) or "e" in shown.text:
        return approximation(value, digits)
    return Num(shown.value / 100, f"{shown.text or 0}%")


def is_readable(value: Fraction) -> bool:
    top, bottom = value.as_integer_ratio()
    return abs(top) < _UNREADABLE and bottom < _UNREADABLE

"""Arithmetic on values: exact fractions where the result is one, and 50 digits otherwise.

A value is a Fraction, an mpmath number, a bool, a label's text, or a numpy array of numbers. An array
with one axis is a column; two such multiply entry by entry, and anything with two axes as matrices do.
"""

import math
import operator
from collections.abc import Callable, Iterable
from fractions import Fraction
from functools import reduce
from typing import Any

import mpmath
import numpy as np
from mpmath.libmp import from_rational

from symbayes.errors import TooLarge

Value = Any

mp = mpmath.mp.clone()
mp.dps = 50

_SCALARS = (Fraction, mp.mpf)
_FEW_FACTORS = 10
"""Up to this many fractions are multiplied quickest by reducing once, at the end."""
_EXACT_BITS = 100_000
_EXACT_FACTORIAL = 5_000
_LARGEST_EXPONENT = 10**12
_LARGEST_LOG = 10**100


class Undefined(ArithmeticError):
    """The expression has no value here: a division by zero, the log of a negative, unequal shapes."""


class OutsideDomain(Undefined):
    """A function is given a number that it does not take, as in log(-1) or Beta(-1, 2)."""


_DIVIDES_BY_ZERO = "it divides by zero"


def is_array(value: Value) -> bool:
    return isinstance(value, np.ndarray)


def array(items: Iterable[Value]) -> Value:
    rows = list(items)
    if len({np.shape(row) if is_array(row) else () for row in rows}) > 1:
        raise Undefined("the rows differ in length")
    return np.array(rows, dtype=object)


def real(value: Value) -> Value:
    """A scalar as an mpmath number."""
    if type(value) is mp.mpf:
        return value
    if type(value) is Fraction:
        return mp.make_mpf(from_rational(value.numerator, value.denominator, mp.prec, "n"))
    if isinstance(value, str | np.ndarray):
        raise Undefined("a number is needed here")
    return mp.mpf(value)


def is_infinite(value: Value) -> bool:
    return isinstance(value, (mp.mpf, float)) and bool(mp.isinf(value))


def is_whole(value: Value) -> bool:
    return isinstance(value, (Fraction, int)) and value.denominator == 1


def entrywise(function: Callable[..., Value]) -> Callable[..., Value]:
    def apply(*args: Value) -> Value:
        if not any(isinstance(arg, np.ndarray) for arg in args):
            return function(*args)
        if len({arg.shape for arg in args if is_array(arg)}) > 1:
            raise Undefined("the shapes differ")
        return np.frompyfunc(function, len(args), 1)(*args)

    return apply


def _mixed(function: Callable[[Value, Value], Value]) -> Callable[[Value, Value], Value]:
    @entrywise
    def general(left: Value, right: Value) -> Value:
        if isinstance(left, Fraction | int) and isinstance(right, Fraction | int):
            return function(Fraction(left), right)
        return function(real(left), real(right))

    def apply(left: Value, right: Value) -> Value:
        if type(left) is Fraction and type(right) is Fraction:
            return function(left, right)
        if type(left) in _SCALARS and type(right) in _SCALARS:
            return function(real(left), real(right))
        return general(left, right)

    return apply


def _quotient(top: Value, bottom: Value) -> Value:
    if not bottom:
        raise Undefined(_DIVIDES_BY_ZERO)
    return top / bottom


plus, minus, _times, divide = map(_mixed, (operator.add, operator.sub, operator.mul, _quotient))
less = _mixed(operator.lt)


def _number(value: Value) -> Value:
    if isinstance(value, str | np.ndarray):
        raise Undefined("a number is needed here")
    return value


def negative(value: Value) -> Value:
    if is_array(value):
        return entrywise(negative)(value)
    return -_number(value)


@entrywise
def absolute(x: Value) -> Value:
    return abs(_number(x))


def total(values: Iterable[Value]) -> Value:
    items = iter(values)
    return reduce(plus, items, next(items, Fraction(0)))


def fraction_total(fractions: Iterable[Fraction]) -> Fraction:
    """Reduced once at the end, which is several times quicker than after each term."""
    top, bottom = 0, 1
    for fraction in fractions:
        numerator, denominator = fraction.as_integer_ratio()
        common = bottom if denominator == bottom else math.lcm(bottom, denominator)
        top, bottom = top * (common // bottom) + numerator * (common // denominator), common
    return Fraction(top, bottom)


def product(values: Iterable[Value]) -> Value:
    factors = list(values)
    if len(factors) > _FEW_FACTORS or not set(map(type, factors)) <= {Fraction}:
        return reduce(times, factors)
    top, bottom = 1, 1
    for factor in factors:
        numerator, denominator = factor.as_integer_ratio()
        top, bottom = top * numerator, bottom * denominator
    return Fraction(top, bottom)


def times(left: Value, right: Value) -> Value:
    if type(left) is Fraction and type(right) is Fraction:
        return left * right
    if not (is_array(left) and is_array(right)) or left.ndim == right.ndim == 1:
        return _times(left, right)
    if not (left.size and right.size):
        raise Undefined("the list is empty")
    rows, columns = left.reshape(len(left), -1), right.reshape(len(right), -1).T
    if rows.shape[1] != columns.shape[1]:
        raise Undefined("the shapes do not fit")
    result = array(array(total(map(_times, row, column)) for column in columns) for row in rows)
    return result[0, 0] if result.size == 1 else result[:, 0] if result.shape[1] == 1 else result


def _real_result(value: Value) -> Value:
    if not isinstance(value, mp.mpf) or mp.isnan(value):
        raise OutsideDomain("the result is not a real number")
    return value


@entrywise
def _power(base: Value, exponent: Value) -> Value:
    if abs(real(exponent)) > _LARGEST_EXPONENT and not mp.isinf(real(exponent)):
        raise TooLarge("a power here is too large to work with", "The limit on an exponent is 10^12.")
    if base == 0 and real(exponent) < 0:
        raise Undefined(_DIVIDES_BY_ZERO)
    if isinstance(base, Fraction | int) and isinstance(exponent, Fraction | int):
        bits = max(base.numerator.bit_length(), base.denominator.bit_length())
        if exponent.denominator == 1 and bits * abs(exponent.numerator) <= _EXACT_BITS:
            return Fraction(base) ** int(exponent)
        if exponent.denominator == 2 and base >= 0:
            root = Fraction(math.isqrt(base.numerator), math.isqrt(base.denominator))
            if root * root == base:
                return _power(root, exponent.numerator)
    return _real_result(mp.power(real(base), real(exponent)))


def _matrix(value: Value) -> Value:
    if value.ndim != 2 or value.shape[0] != value.shape[1]:
        raise Undefined("a square matrix is needed here")
    return mp.matrix(entrywise(real)(value).tolist())


def power(base: Value, exponent: Value) -> Value:
    if type(base) is Fraction and type(exponent) is Fraction and exponent == 2:
        return base * base
    if not is_array(base) or base.ndim == 1:
        return _power(base, exponent)
    if not is_whole(exponent) or abs(exponent) > 100:
        raise Undefined("a matrix has only small whole powers")
    try:
        return np.array((_matrix(base) ** int(exponent)).tolist(), dtype=object)
    except ZeroDivisionError:
        raise Undefined("the matrix has no inverse") from None


def _numeric(function: Callable[..., Value]) -> Callable[..., Value]:
    return entrywise(lambda *args: _real_result(function(*map(real, args))))


@entrywise
def _log(x: Value) -> Value:
    if not real(x) > 0:
        raise OutsideDomain("only a positive number has a logarithm")
    return Fraction(0) if x == 1 else mp.log(real(x))


@entrywise
def _exp(x: Value) -> Value:
    return Fraction(1) if x == 0 else _power(+mp.e, x) if real(x) > _LARGEST_LOG else mp.exp(real(x))


def _refuse_pole(x: Value) -> None:
    if mp.isnpint(real(x)):
        raise OutsideDomain("the factorial of a negative number")


def _digamma(x: Value) -> Value:
    _refuse_pole(x)
    return mp.digamma(x)


@entrywise
def _gamma(x: Value) -> Value:
    _refuse_pole(x)
    if is_whole(x) and x <= _EXACT_FACTORIAL:
        return Fraction(math.factorial(int(x) - 1))
    if abs(real(x)) > _LARGEST_EXPONENT:
        raise TooLarge("a factorial here is too large to work with", "The limit is 10^12.")
    return mp.gamma(real(x))


@entrywise
def _binomial(n: Value, k: Value) -> Value:
    if is_whole(n) and is_whole(k) and n >= 0 and min(k, n - k) <= _EXACT_FACTORIAL:
        return Fraction(math.comb(int(n), int(k)) if k >= 0 else 0)
    return mp.binomial(real(n), real(k))


def entries(*values: Value) -> list[Value]:
    return [entry for value in values for entry in (value.flat if is_array(value) else [value])]


def _transpose(x: Value) -> Value:
    if not is_array(x):
        return x
    return x.reshape(1, len(x)) if x.ndim == 1 else x[0] if len(x) == 1 else x.T


def _sqrt(x: Value) -> Value:
    return _power(x, Fraction(1, 2))


def _whole(rounding: Callable[[Value], Value]) -> Callable[..., Value]:
    @entrywise
    def apply(x: Value) -> Value:
        result = rounding(real(x))
        if not mp.isfinite(result):
            raise Undefined("only a finite number can be rounded")
        return Fraction(int(result))

    return apply


def _some_entries(*values: Value) -> list[Value]:
    if not (numbers := entries(*values)):
        raise Undefined("the list is empty")
    return numbers


def _median(x: Value) -> Value:
    numbers = sorted(_some_entries(x), key=real)
    middle = len(numbers) // 2
    return numbers[middle] if len(numbers) % 2 else divide(plus(numbers[middle - 1], numbers[middle]), 2)


def _trace(x: Value) -> Value:
    if not is_array(x):
        return x
    if x.ndim != 2:
        raise Undefined("a matrix is needed here")
    return total(x.diagonal())


FUNCTIONS: dict[str, Callable[..., Value]] = {
    **{name: _numeric(getattr(mp, name)) for name in ("sin", "cos", "tan", "atan", "tanh", "erf")},
    "digamma": _numeric(_digamma),
    "exp": _exp,
    "log": _log,
    "log2": lambda x: divide(_log(x), _log(2)),
    "log10": lambda x: divide(_log(x), _log(10)),
    "sqrt": _sqrt,
    "abs": absolute,
    "sign": _whole(mp.sign),
    "floor": _whole(mp.floor),
    "ceil": _whole(mp.ceil),
    "Phi": _numeric(mp.ncdf),
    "logit": lambda x: _log(divide(x, minus(1, x))),
    "sigmoid": lambda x: divide(1, plus(1, _exp(negative(x)))),
    "softmax": lambda x: divide(_exp(x), total(entries(_exp(x)))),
    "gamma": _gamma,
    "factorial": lambda x: _gamma(plus(x, 1)),
    "beta": lambda a, b: divide(_times(_gamma(a), _gamma(b)), _gamma(plus(a, b))),
    "binomial": _binomial,
    "indicator": entrywise(lambda holds: Fraction(bool(holds))),
    "sum": lambda x: total(entries(x)),
    "prod": lambda x: product(entries(x)),
    "mean": lambda x: divide(total(entries(x)), len(entries(x))),
    "median": _median,
    "count": lambda x: Fraction(len(x) if is_array(x) else 1),
    "max": lambda *values: max(_some_entries(*values), key=real),
    "min": lambda *values: min(_some_entries(*values), key=real),
    "dot": lambda x, y: times(x, y) if is_array(x) and x.ndim == 2 else total(entries(_times(x, y))),
    "transpose": _transpose,
    "det": lambda x: mp.det(_matrix(x)) if is_array(x) else x,
    "trace": _trace,
    "norm": lambda x: _sqrt(total(entries(_times(x, x)))),
    "norm1": lambda x: total(entries(absolute(x))),
}


def close(left: Value, right: Value, tolerance: float = 1e-30) -> bool:
    """Equal but for rounding, relative to their size. Arrays must agree in every entry."""
    if is_array(left) or is_array(right):
        same_shape = is_array(left) and is_array(right) and left.shape == right.shape
        return same_shape and all(close(a, b, tolerance) for a, b in zip(left.flat, right.flat, strict=True))
    if isinstance(left, str) or isinstance(right, str):
        return isinstance(left, str) and isinstance(right, str) and left == right
    if isinstance(left, Fraction | int) and isinstance(right, Fraction | int):
        # Over a common denominator, since whole numbers are far quicker than fractions.
        one, other = left.numerator * right.denominator, right.numerator * left.denominator
        share, whole = tolerance.as_integer_ratio()
        return abs(one - other) * whole <= share * max(abs(one), abs(other))
    left, right = real(left), real(right)
    if mp.isinf(left) or mp.isinf(right):
        return bool(left == right)
    return bool(abs(left - right) <= tolerance * max(abs(left), abs(right)))


def as_floats(value: Value) -> Any:
    """A float, or nested tuples of them."""
    return tuple(map(as_floats, value)) if is_array(value) else float(real(value))

"""Arithmetic on values: exact fractions where the result is one, and 50 digits otherwise.

An array with one axis is a column; two such multiply entry by entry, and anything with two axes as
matrices do. Each function raises `Undefined` for values that it does not take.
"""

import math
import operator
from collections.abc import Callable, Iterable
from fractions import Fraction
from functools import reduce
from typing import TYPE_CHECKING, Any, Protocol, TypeAlias, TypeGuard, TypeVar, cast, overload

import numpy as np
from mpmath.libmp import from_rational
from numpy.typing import NDArray

from symbayes.errors import TooLarge
from symbayes.expr.reals import Real as Real
from symbayes.expr.reals import mp as mp

if TYPE_CHECKING:
    from typing_extensions import TypeIs

Scalar: TypeAlias = Fraction | Real
Array: TypeAlias = NDArray[Any]
"""A vector or a matrix of scalars, truth values or labels."""
Value: TypeAlias = Scalar | float | str | Array
"""What a tree comes to. To a type checker a truth value or an int is a float. A string is a label."""
Floats: TypeAlias = float | tuple["Floats", ...]

T = TypeVar("T")

_SCALARS = (Fraction, Real)
_FEW_FACTORS = 10
"""Up to this many fractions are multiplied quickest by reducing once, at the end."""
_EXACT_BITS = 100_000
_EXACT_FACTORIAL = 5_000
_LARGEST_EXPONENT = 10**12
_LARGEST_LOG = 10**100
_DIVIDES_BY_ZERO = "it divides by zero"


class Undefined(ArithmeticError):
    """The expression has no value here: a division by zero, the log of a negative, unequal shapes."""


class OutsideDomain(Undefined):
    """A function is given a number that it does not take, as in log(-1) or Beta(-1, 2)."""


def is_array(value: object) -> "TypeIs[Array]":
    return isinstance(value, np.ndarray)


def is_infinite(value: object) -> TypeGuard[Real | float]:
    return isinstance(value, (Real, float)) and mp.isinf(value)


def is_whole(value: object) -> TypeGuard[Fraction | int]:
    return isinstance(value, (Fraction, int)) and value.denominator == 1


def known(value: T | None) -> T:
    """The value, where an earlier step has made sure that there is one."""
    assert value is not None
    return value


def array(items: Iterable[Value]) -> Array:
    """A vector of these entries, or a matrix of these rows."""
    rows = list(items)
    if len(set(map(shape_of, rows))) > 1:
        raise Undefined("the rows differ in length")
    return np.array(rows, dtype=object)


def shape_of(value: object) -> tuple[int, ...]:
    """The length of each axis. A scalar has none."""
    return value.shape if is_array(value) else ()


def entries(*values: Value) -> list[Value]:
    """Each entry of each array, and each other value as it is."""
    return [entry for value in values for entry in (value.flat if is_array(value) else [value])]


def as_array(value: Value) -> Array:
    """The value, which must be a vector or a matrix."""
    if not is_array(value):
        raise Undefined("a list is needed here")
    return value


def as_scalar(value: Value) -> Scalar:
    """The value, which must be one number. An exact one stays exact."""
    if type(value) is Fraction:
        return value
    return Fraction(value) if isinstance(value, int) else real(value)


def real(value: Value) -> Real:
    """The value, which must be one number, to 50 digits."""
    if type(value) is Real:
        return value
    if isinstance(value, (str, np.ndarray)):
        raise Undefined("a number is needed here")
    if type(value) is Fraction:
        return mp.make_mpf(from_rational(value.numerator, value.denominator, mp.prec, "n"))
    return Real(value)  # type: ignore[arg-type]  # Fraction has no subclass here


@overload
def as_floats(value: Scalar | float) -> float: ...
@overload
def as_floats(value: Value) -> Floats: ...
def as_floats(value: Value) -> Floats:
    """A float, or nested tuples of them."""
    return tuple(map(as_floats, value)) if is_array(value) else float(real(value))


def from_floats(value: Floats) -> Value:
    """A real number, or an array of them."""
    return array(map(from_floats, value)) if isinstance(value, tuple) else Real(value)


class _Unary(Protocol):
    @overload
    def __call__(self, x: Scalar | float, /) -> Scalar: ...
    @overload
    def __call__(self, x: Value, /) -> Value: ...


class _Binary(Protocol):
    @overload
    def __call__(self, left: Scalar | float, right: Scalar | float, /) -> Scalar: ...
    @overload
    def __call__(self, left: Value, right: Value, /) -> Value: ...


class _Comparison(Protocol):
    @overload
    def __call__(self, left: Scalar | float, right: Scalar | float, /) -> bool: ...
    @overload
    def __call__(self, left: Value, right: Value, /) -> bool | Array: ...


def entrywise(function: Callable[..., Value]) -> Callable[..., Value]:
    """The function, made to act on each entry where it is given arrays."""

    def apply(*args: Value) -> Value:
        shapes = {arg.shape for arg in args if isinstance(arg, np.ndarray)}
        if not shapes:
            return function(*args)
        if len(shapes) > 1:
            raise Undefined("the shapes differ")
        result: Array = np.frompyfunc(function, len(args), 1)(*args)
        return result

    return apply


def _unary(function: Callable[[Scalar], Scalar]) -> _Unary:
    """A function of a scalar, made to take any value."""

    def apply(x: Value) -> Value:
        return entrywise(apply)(x) if isinstance(x, np.ndarray) else function(as_scalar(x))

    return cast(_Unary, apply)


def _mixed(function: Callable[..., Scalar | bool]) -> Callable[[Value, Value], Value]:
    """An operator on two fractions or two reals, made to take any values."""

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


def _quotient(top: Real, bottom: Real) -> Real:
    try:
        return top / bottom
    except ZeroDivisionError:
        raise Undefined(_DIVIDES_BY_ZERO) from None


plus, minus, _times, divide = (
    cast(_Binary, _mixed(function)) for function in (operator.add, operator.sub, operator.mul, _quotient)
)
less = cast(_Comparison, _mixed(operator.lt))
negative = _unary(lambda x: -x)
absolute = _unary(lambda x: -x if x < 0 else x)


@overload
def total(values: Iterable[Scalar]) -> Scalar: ...
@overload
def total(values: Iterable[Value]) -> Value: ...
def total(values: Iterable[Value]) -> Value:
    items = iter(values)
    result = next(items, Fraction(0))
    for item in items:
        result = plus(result, item)
    return result


def fraction_total(fractions: Iterable[Fraction]) -> Fraction:
    """The sum, reduced once at the end, which is several times quicker than after each term."""
    top, bottom = 0, 1
    for fraction in fractions:
        numerator, denominator = fraction.as_integer_ratio()
        common = bottom if denominator == bottom else math.lcm(bottom, denominator)
        top, bottom = top * (common // bottom) + numerator * (common // denominator), common
    return Fraction(top, bottom)


def are_fractions(values: Iterable[object]) -> TypeGuard[Iterable[Fraction]]:
    return set(map(type, values)) <= {Fraction}


@overload
def product(values: Iterable[Scalar]) -> Scalar: ...
@overload
def product(values: Iterable[Value]) -> Value: ...
def product(values: Iterable[Value]) -> Value:
    factors = list(values)
    if len(factors) > _FEW_FACTORS or not are_fractions(factors):
        return reduce(times, factors)
    top, bottom = 1, 1
    for factor in factors:
        numerator, denominator = factor.as_integer_ratio()
        top, bottom = top * numerator, bottom * denominator
    return Fraction(top, bottom)


@overload
def times(left: Scalar | float, right: Scalar | float) -> Scalar: ...
@overload
def times(left: Value, right: Value) -> Value: ...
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
    if result.size == 1:
        return entries(result)[0]
    return result[:, 0] if result.shape[1] == 1 else result


def _real_result(value: object) -> Real:
    if not isinstance(value, Real) or mp.isnan(value):
        raise OutsideDomain("the result is not a real number")
    return value


def _scalar_power(base: Scalar, exponent: Scalar) -> Scalar:
    if abs(real(exponent)) > _LARGEST_EXPONENT and not is_infinite(exponent):
        raise TooLarge("a power here is too large to work with", "The limit on an exponent is 10^12.")
    if base == 0 and exponent < 0:
        raise Undefined(_DIVIDES_BY_ZERO)
    if isinstance(base, Fraction) and isinstance(exponent, Fraction):
        bits = max(base.numerator.bit_length(), base.denominator.bit_length())
        if exponent.denominator == 1 and bits * abs(exponent.numerator) <= _EXACT_BITS:
            return base**exponent.numerator
        if exponent.denominator == 2 and base >= 0:
            root = Fraction(math.isqrt(base.numerator), math.isqrt(base.denominator))
            if root * root == base:
                return _scalar_power(root, Fraction(exponent.numerator))
    return _real_result(mp.power(real(base), real(exponent)))


_power = entrywise(lambda base, exponent: _scalar_power(as_scalar(base), as_scalar(exponent)))


def _square_rows(matrix: Array) -> list[list[Real]]:
    if matrix.ndim != 2 or matrix.shape[0] != matrix.shape[1]:
        raise Undefined("a square matrix is needed here")
    return [list(map(real, row)) for row in matrix]


@overload
def power(base: Scalar | float, exponent: Scalar | float) -> Scalar: ...
@overload
def power(base: Value, exponent: Value) -> Value: ...
def power(base: Value, exponent: Value) -> Value:
    if type(base) is Fraction and type(exponent) is Fraction and exponent == 2:
        return base * base
    if not is_array(base) or base.ndim == 1:
        return _power(base, exponent)
    if not is_whole(exponent) or abs(exponent.numerator) > 100:
        raise Undefined("a matrix has only small whole powers")
    try:
        return np.array((mp.matrix(_square_rows(base)) ** int(exponent)).tolist(), dtype=object)
    except ZeroDivisionError:
        raise Undefined("the matrix has no inverse") from None


def _numeric(function: Callable[[Real], object]) -> _Unary:
    return _unary(lambda x: _real_result(function(real(x))))


@_unary
def log(x: Scalar) -> Scalar:
    if not x > 0:
        raise OutsideDomain("only a positive number has a logarithm")
    return Fraction(0) if x == 1 else mp.log(real(x))


@_unary
def exp(x: Scalar) -> Scalar:
    if x == 0:
        return Fraction(1)
    return _scalar_power(+mp.e, x) if x > _LARGEST_LOG else mp.exp(real(x))


@_unary
def sqrt(x: Scalar) -> Scalar:
    return _scalar_power(x, Fraction(1, 2))


def _refuse_pole(x: Scalar) -> None:
    if mp.isnpint(real(x)):
        raise OutsideDomain("the factorial of a negative number")


@_unary
def _digamma(x: Scalar) -> Scalar:
    _refuse_pole(x)
    return _real_result(mp.digamma(real(x)))


@_unary
def _gamma(x: Scalar) -> Scalar:
    if is_whole(x) and 0 < x.numerator <= _EXACT_FACTORIAL:
        return Fraction(math.factorial(int(x) - 1))
    _refuse_pole(x)
    if abs(real(x)) > _LARGEST_EXPONENT:
        raise TooLarge("a factorial here is too large to work with", "The limit is 10^12.")
    return mp.gamma(real(x))


@entrywise
def _binomial(n: Value, k: Value) -> Value:
    if is_whole(n) and is_whole(k) and n >= 0 and min(int(k), int(n - k)) <= _EXACT_FACTORIAL:
        return Fraction(math.comb(int(n), int(k)) if k >= 0 else 0)
    return mp.binomial(real(n), real(k))


def _transpose(x: Value) -> Value:
    if not is_array(x):
        return x
    if x.ndim == 1:
        return x.reshape(1, len(x))
    return x[0, :] if len(x) == 1 else x.T


def _rounding(function: Callable[[Real], Real]) -> _Unary:
    @_unary
    def apply(x: Scalar) -> Scalar:
        result = function(real(x))
        if not mp.isfinite(result):
            raise Undefined("only a finite number can be rounded")
        return Fraction(int(result))

    return apply


def _some_entries(*values: Value) -> list[Value]:
    if not (numbers := entries(*values)):
        raise Undefined("the list is empty")
    return numbers


def _median(x: Value) -> Value:
    numbers = _some_entries(x)
    ordered: list[Value] = [*sorted(numbers)] if are_fractions(numbers) else sorted(numbers, key=real)
    middle = len(ordered) // 2
    return ordered[middle] if len(ordered) % 2 else divide(plus(ordered[middle - 1], ordered[middle]), 2)


def _trace(x: Value) -> Value:
    if not is_array(x):
        return x
    if x.ndim != 2:
        raise Undefined("a matrix is needed here")
    return total(entries(x.diagonal()))


FUNCTIONS: dict[str, Callable[..., Value]] = {
    **{name: _numeric(getattr(mp, name)) for name in ("sin", "cos", "tan", "atan", "tanh", "erf")},
    "exp": exp,
    "log": log,
    "log2": lambda x: divide(log(x), log(2)),
    "log10": lambda x: divide(log(x), log(10)),
    "sqrt": sqrt,
    "abs": absolute,
    "sign": _rounding(mp.sign),
    "floor": _rounding(mp.floor),
    "ceil": _rounding(mp.ceil),
    "Phi": _numeric(mp.ncdf),
    "logit": lambda x: log(divide(x, minus(1, x))),
    "sigmoid": lambda x: divide(1, plus(1, exp(negative(x)))),
    "softmax": lambda x: divide(exp(x), total(entries(exp(x)))),
    "gamma": _gamma,
    "digamma": _digamma,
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
    "det": lambda x: mp.det(mp.matrix(_square_rows(x))) if is_array(x) else x,
    "trace": _trace,
    "norm": lambda x: sqrt(total(entries(_times(x, x)))),
    "norm1": lambda x: total(entries(absolute(x))),
}


def close(left: Value, right: Value, tolerance: float = 1e-30) -> bool:
    """Whether they are equal but for rounding, relative to their size. Arrays must agree in every entry."""
    if is_array(left) or is_array(right):
        if not (is_array(left) and is_array(right) and left.shape == right.shape):
            return False
        return all(close(a, b, tolerance) for a, b in zip(left.flat, right.flat, strict=True))
    if isinstance(left, str) or isinstance(right, str):
        return isinstance(left, str) and isinstance(right, str) and left == right
    if isinstance(left, Fraction | int) and isinstance(right, Fraction | int):
        # Over a common denominator, since whole numbers are far quicker than fractions.
        one, other = left.numerator * right.denominator, right.numerator * left.denominator
        top, bottom = tolerance.as_integer_ratio()
        return abs(one - other) * bottom <= top * max(abs(one), abs(other))
    left, right = real(left), real(right)
    if mp.isinf(left) or mp.isinf(right):
        return left == right
    return abs(left - right) <= tolerance * max(abs(left), abs(right))

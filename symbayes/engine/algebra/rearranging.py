"""Multiplying out and factoring, with sums over the data and functions treated as plain symbols."""

from collections.abc import Callable
from functools import lru_cache, partial

import sympy

from symbayes.expr.symbolic import Expr

_LARGEST_EXPANDED_POWER = 12
_LARGEST_FACTORED_POWER = 64


def _opaque_parts(expr: Expr, largest_power: int) -> set[Expr]:
    if expr.is_Add or expr.is_Mul:
        return {part for arg in expr.args for part in _opaque_parts(arg, largest_power)}
    if expr.is_Pow and expr.exp.is_Integer and abs(expr.exp) <= largest_power:
        return _opaque_parts(expr.base, largest_power)
    return set() if expr.is_Symbol or expr.is_Rational else {expr}


def _as_polynomial(move: Callable[[Expr], Expr], expr: Expr, largest_power: int) -> Expr:
    """The move's result when it sees only sums, products and small powers.

    Unmasked, e^(-1.234) would be a polynomial of degree 617.
    """
    parts = sorted(_opaque_parts(expr, largest_power), key=sympy.default_sort_key)
    masks = {part: sympy.Dummy() for part in parts}
    return move(expr.xreplace(masks)).xreplace({mask: part for part, mask in masks.items()})


def expanded(expr: Expr) -> Expr:
    """The expression with its brackets multiplied out."""
    expand = partial(sympy.expand, power_base=False, power_exp=False, log=False)
    return _as_polynomial(expand, expr, _LARGEST_EXPANDED_POWER)


@lru_cache(maxsize=4096)
def factored(expr: Expr) -> Expr:
    """The expression as one fraction in lowest terms, with numerator and denominator in factors."""
    return expr if expr.is_Rational else _as_polynomial(sympy.factor, expr, _LARGEST_FACTORED_POWER)


def with_one_exponential(expr: Expr) -> Expr:
    """The expression with the powers of each base joined, and each exponent of e in factors."""
    if expr.is_rational_function():
        return expr  # powsimp would multiply (k + 3)/9 out
    return sympy.powsimp(expr, combine="exp").replace(sympy.exp, lambda power: sympy.exp(factored(power)))


def size_of(expr: Expr) -> int:
    """Roughly, how many signs it takes to write."""
    if isinstance(expr, sympy.Sum):
        return 2 + size_of(expr.function)
    return 1 if isinstance(expr, sympy.Indexed) else 1 + sum(map(size_of, expr.args))


def shortest(*forms: Expr) -> Expr:
    return min(forms, key=size_of)

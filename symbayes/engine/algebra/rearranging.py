"""The few algebraic moves that maximizing needs. Each treats sums and functions as plain symbols."""

from collections.abc import Callable
from functools import lru_cache

import sympy

from symbayes.expr.symbolic import Expr

_LARGEST_POWER = 12


def _opaque_parts(expr: Expr) -> set[Expr]:
    if expr.is_Add or expr.is_Mul:
        return set().union(*map(_opaque_parts, expr.args))
    if expr.is_Pow and expr.exp.is_Integer and abs(expr.exp) <= _LARGEST_POWER:
        return _opaque_parts(expr.base)
    return set() if expr.is_Symbol or expr.is_Rational else {expr}


def as_polynomial(move: Callable[[Expr], Expr], expr: Expr) -> Expr:
    """Apply a move with everything but sums, products and small powers hidden from it."""
    masks = {part: sympy.Dummy() for part in sorted(_opaque_parts(expr), key=sympy.default_sort_key)}
    return move(expr.xreplace(masks)).xreplace({mask: part for part, mask in masks.items()})


def expanded(expr: Expr) -> Expr:
    return as_polynomial(lambda e: sympy.expand(e, power_base=False, power_exp=False, log=False), expr)


@lru_cache(maxsize=4096)
def factored(expr: Expr) -> Expr:
    """As one fraction in lowest terms, with numerator and denominator in factors."""
    return expr if expr.is_Rational else as_polynomial(sympy.factor, expr)


def size_of(expr: Expr) -> int:
    """Roughly, how many signs it takes to write."""
    if isinstance(expr, sympy.Sum):
        return 2 + size_of(expr.function)
    return 1 if isinstance(expr, sympy.Indexed) else 1 + sum(map(size_of, expr.args))


def shortest(*forms: Expr) -> Expr:
    return min(forms, key=size_of)

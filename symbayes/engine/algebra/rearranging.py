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


def _summed(body: Expr, limits: Expr) -> Expr:
    """One term's sum, with the factors that do not vary in front."""
    index, low, high = limits
    factors = sympy.Mul.make_args(body)
    varying = [factor for factor in factors if index in factor.free_symbols]
    fixed = [factor for factor in factors if factor not in varying]
    return sympy.Mul(*fixed, sympy.Sum(sympy.Mul(*varying), limits) if varying else high - low + 1)


def _in_each_sum(expr: Expr, move: Callable[[Expr, Expr], Expr]) -> Expr:
    return expr.xreplace({total: move(total.function, total.limits[0]) for total in expr.atoms(sympy.Sum)})


def pulled(expr: Expr) -> Expr:
    """∑ 2(xᵢ − μ) = 2 ∑ (xᵢ − μ)."""

    def common_factor(body: Expr, limits: Expr) -> Expr:
        content, rest = body.as_content_primitive(clear=False) if body.is_Add else body.as_coeff_Mul()
        return content * _summed(rest, limits)

    return _in_each_sum(expr, common_factor)


def split(expr: Expr) -> Expr:
    """∑ (xᵢ − μ) = ∑ xᵢ − nμ. Products and powers of brackets are left whole."""

    def term_by_term(body: Expr, limits: Expr) -> Expr:
        if body.is_Add:
            return sympy.Add(*(term_by_term(term, limits) for term in body.args))
        whole = _summed(body, limits)
        inner = [total for total in whole.atoms(sympy.Sum) if total.function.is_Add]
        return whole.xreplace({total: term_by_term(total.function, limits) for total in inner})

    return _in_each_sum(expr, term_by_term)


def exposed(expr: Expr, *symbols: Expr) -> Expr:
    """With the symbols brought out of each sum that is a polynomial in them."""

    def multiplied_out(body: Expr, limits: Expr) -> Expr:
        if not body.has(*symbols) or not body.is_polynomial(*symbols):
            return sympy.Sum(body, limits)
        return sympy.Add(*(_summed(term, limits) for term in sympy.Add.make_args(expanded(body))))

    if expr.is_Add or expr.is_Mul:
        return expr.func(*(exposed(part, *symbols) for part in expr.args))
    # A denominator is left whole, since its sign is plain only that way.
    return expr if expr.is_Pow and expr.exp.is_negative else _in_each_sum(expr, multiplied_out)


def slope_of(expr: Expr, symbol: Expr) -> Expr:
    """The derivative, away from any kink."""
    if symbol not in expr.free_symbols:
        return sympy.S.Zero
    if expr.is_Add:
        return sympy.Add(*(slope_of(term, symbol) for term in expr.args))
    if isinstance(expr, sympy.Sum):
        return pulled(sympy.Sum(slope_of(expr.function, symbol), *expr.limits))
    if isinstance(expr, sympy.Abs):
        return sympy.sign(expr.args[0]) * slope_of(expr.args[0], symbol)
    if isinstance(expr, sympy.sign):
        return sympy.S.Zero
    if expr.is_Mul:
        factors = expr.args
        return sympy.Add(
            *(
                sympy.Mul(*factors[:position], slope_of(factor, symbol), *factors[position + 1 :])
                for position, factor in enumerate(factors)
            )
        )
    if expr.is_Pow and symbol not in expr.exp.free_symbols:
        inner, lowered = slope_of(expr.base, symbol), expr.base ** (expr.exp - 1)
        if lowered.is_Add and (expr.exp * inner).is_Rational:
            # sympy would multiply the bracket out, and the 2 could then not cancel.
            return sympy.Mul(expr.exp * inner, lowered, evaluate=False)
        return sympy.Mul(expr.exp, lowered, inner)
    if isinstance(expr, sympy.log):
        return slope_of(expr.args[0], symbol) / expr.args[0]
    return sympy.diff(expr, symbol)

"""Derivatives that keep a formula's brackets and sums, as they are taken by hand."""

import sympy

from symbayes.engine.algebra.sums import pull_constants
from symbayes.expr.symbolic import Expr


def derivative_of(expr: Expr, symbol: Expr) -> Expr:
    """The derivative, away from any kink."""
    if symbol not in expr.free_symbols:
        return sympy.S.Zero
    if expr.is_Add:
        return sympy.Add(*(derivative_of(term, symbol) for term in expr.args))
    if isinstance(expr, sympy.Sum):
        return pull_constants(sympy.Sum(derivative_of(expr.function, symbol), *expr.limits))
    if isinstance(expr, sympy.Abs):
        return sympy.sign(expr.args[0]) * derivative_of(expr.args[0], symbol)
    if isinstance(expr, sympy.sign):
        return sympy.S.Zero
    if expr.is_Mul:
        factors = expr.args
        return sympy.Add(
            *(
                sympy.Mul(*factors[:position], derivative_of(factor, symbol), *factors[position + 1 :])
                for position, factor in enumerate(factors)
            )
        )
    if expr.is_Pow and symbol not in expr.exp.free_symbols:
        inner, lowered = derivative_of(expr.base, symbol), expr.base ** (expr.exp - 1)
        if lowered.is_Add and (expr.exp * inner).is_Rational:
            # sympy would multiply the bracket out, and the 2 could then not cancel.
            return sympy.Mul(expr.exp * inner, lowered, evaluate=False)
        return sympy.Mul(expr.exp, lowered, inner)
    if isinstance(expr, sympy.log):
        return derivative_of(expr.args[0], symbol) / expr.args[0]
    return sympy.diff(expr, symbol)

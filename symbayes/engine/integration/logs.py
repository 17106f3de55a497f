"""A density as a function of floats, held as a log and a sign so that a long product cannot underflow."""

from collections.abc import Callable, Mapping
from typing import TypeAlias

import numpy as np
import sympy
from scipy import special

from symbayes.engine.floats import Floats, Point, float_function
from symbayes.expr.arithmetic import Value
from symbayes.expr.symbolic import Expr

SignedLog: TypeAlias = tuple[Floats, Floats]
"""The log of each number's size, and its sign."""

_POSITIVE = np.ones(1)


def data_columns(expr: Expr, data: Mapping[str, Value]) -> Point:
    """The values of each xᵢ in the expression."""
    return {entry: np.array(data[str(entry.base)], dtype=float) for entry in expr.atoms(sympy.Indexed)}


def log_function(expr: Expr, known: Point) -> Callable[[Point], SignedLog]:
    """The expression's log and sign at a point, taken factor by factor. Arrays are as in `float_function`."""
    if isinstance(expr, sympy.Product):
        each = log_function(expr.function, known)
        return lambda point: (each(point)[0].sum(-1, keepdims=True), _POSITIVE)
    if expr.is_Mul or expr.is_Add:
        parts = [log_function(arg, known) for arg in expr.args]
        combine = _multiply if expr.is_Mul else _add
        return lambda point: combine([part(point) for part in parts])
    if expr.is_Pow:
        base, exponent = log_function(expr.base, known), float_function(expr.exp, known)
        is_odd = bool(expr.exp.is_odd)
        return lambda point: _raise(base(point), exponent(point), is_odd)
    if expr.func in (sympy.exp, sympy.gamma, sympy.beta, sympy.binomial, sympy.factorial):
        log = float_function(expr.exp if expr.func == sympy.exp else sympy.log(expr, evaluate=False), known)
        return lambda point: (log(point), _POSITIVE)
    value = float_function(expr, known)
    return lambda point: _signed_log(value(point))


def _signed_log(values: Floats) -> SignedLog:
    return np.log(np.abs(values)), np.sign(values)


def _multiply(factors: list[SignedLog]) -> SignedLog:
    logs, signs = _stack(factors)
    return logs.sum(0), signs.prod(0)


def _add(terms: list[SignedLog]) -> SignedLog:
    logs, signs = _stack(terms)
    log, sign = special.logsumexp(logs, axis=0, b=signs, return_sign=True)
    return log, sign


def _raise(base: SignedLog, exponent: Floats, is_odd: bool) -> SignedLog:
    log, sign = base
    return log * exponent, sign if is_odd else _POSITIVE


def _stack(parts: list[SignedLog]) -> SignedLog:
    arrays = np.broadcast_arrays(*(array for part in parts for array in part))
    return np.stack(arrays[0::2]), np.stack(arrays[1::2])

"""A sympy expression as a function of floats, for many points and many observations at once."""

import math
from collections.abc import Callable, Mapping
from functools import reduce
from typing import Any

import numpy as np
import sympy
from scipy import special

from symbayes.errors import Refusal
from symbayes.notation.symbolic import Expr

Floats = Any
Point = Mapping[Expr, Floats]
Function = Callable[[Point], Floats]

_UFUNCS: Mapping[Any, Callable[..., Floats]] = {
    sympy.exp: np.exp,
    sympy.Abs: np.abs,
    sympy.sign: np.sign,
    sympy.floor: np.floor,
    sympy.ceiling: np.ceil,
    sympy.sin: np.sin,
    sympy.cos: np.cos,
    sympy.tan: np.tan,
    sympy.atan: np.arctan,
    sympy.tanh: np.tanh,
    sympy.erf: special.erf,
    sympy.erfc: special.erfc,
    sympy.gamma: special.gamma,
    sympy.loggamma: special.gammaln,
    sympy.polygamma: special.polygamma,
    sympy.factorial: lambda x: special.gamma(x + 1),
    sympy.binomial: special.binom,
    sympy.beta: special.beta,
    sympy.Pow: np.power,
    sympy.Lt: np.less,
    sympy.Le: np.less_equal,
    sympy.Gt: np.greater,
    sympy.Ge: np.greater_equal,
    sympy.Eq: np.equal,
    sympy.Ne: np.not_equal,
}
_FOLDS: Mapping[Any, Callable[..., Floats]] = {
    sympy.Add: np.add,
    sympy.Max: np.maximum,
    sympy.Min: np.minimum,
    sympy.And: np.logical_and,
    sympy.Or: np.logical_or,
    # In a density, 0 log 0 is 0.
    sympy.Mul: lambda a, b: np.where((a == 0) | (b == 0), 0.0, a * b),
}


def compiled(expr: Expr, known: Point) -> Function:
    """The last axis of every array runs over the observations; `known` has one for each xᵢ."""
    if expr in known:
        return lambda _: known[expr]
    if expr.is_Symbol:
        return lambda point: point[expr]
    if expr in (sympy.true, sympy.false):
        return lambda _: bool(expr)
    if expr.is_number:
        value = np.float64(float(expr) if expr.is_extended_real else math.nan)
        return lambda _: value
    if isinstance(expr, sympy.log):
        return _logarithm(expr.args[0], known)
    if isinstance(expr, sympy.Sum | sympy.Product):
        body, combine = compiled(expr.function, known), np.sum if isinstance(expr, sympy.Sum) else np.prod
        return lambda point: combine(body(point), axis=-1, keepdims=True)
    if isinstance(expr, sympy.Piecewise):
        values, tests = ([compiled(pair[side], known) for pair in expr.args] for side in (0, 1))
        return lambda point: np.select(
            [np.asarray(test(point)) for test in tests], [f(point) for f in values]
        )
    parts = [compiled(arg, known) for arg in expr.args]
    if expr.func in _FOLDS:
        return lambda point: reduce(_FOLDS[expr.func], (part(point) for part in parts))
    if expr.func in _UFUNCS:
        return lambda point: _UFUNCS[expr.func](*(part(point) for part in parts))
    raise Refusal(f"{expr.func.__name__} cannot be maximized numerically", "Write the model without it.")


def _logarithm(expr: Expr, known: Point) -> Function:
    """Taken before anything can overflow."""
    match expr.func, expr.args:
        case sympy.exp, (x,):
            return compiled(x, known)
        case sympy.gamma, (x,):
            return compiled(sympy.loggamma(x, evaluate=False), known)
        case sympy.factorial, (x,):
            return _log_gammas(known, above=[x + 1], below=[])
        case sympy.binomial, (n, k):
            return _log_gammas(known, above=[n + 1], below=[k + 1, n - k + 1])
        case sympy.beta, (a, b):
            return _log_gammas(known, above=[a, b], below=[a + b])
        case sympy.Add, (one, other) if one == 1 and other.func == sympy.exp:
            exponent = compiled(other.args[0], known)
            return lambda point: np.logaddexp(0, exponent(point))
    inside = compiled(expr, known)
    return lambda point: np.log(inside(point))


def _log_gammas(known: Point, above: list[Expr], below: list[Expr]) -> Function:
    signed = [(sign, compiled(x, known)) for sign, side in ((1, above), (-1, below)) for x in side]
    return lambda point: sum(sign * special.gammaln(x(point)) for sign, x in signed)

"""An integral over two or three unknowns that has no closed form.

Each range is stretched over the real line, and a grid that widens outwards is laid around the peak.
"""

from collections.abc import Callable, Mapping, Sequence
from typing import Any

import numpy as np
import sympy
from scipy import optimize, special

from symbayes.engine.floats import Point, float_function
from symbayes.notation.arithmetic import Value, mp
from symbayes.notation.symbolic import Expr

Floats = Any
Signed = tuple[Floats, Floats]
"""The log of each number's size, and its sign."""

_REACH = 5.0
_CELLS = 1_000_000
_MOST_POINTS = 2_500_000
_RELATIVE_ERROR = 1e-8


def columns_in(expr: Expr, data: Mapping[str, Value]) -> Point:
    """The values of each xᵢ."""
    return {entry: np.array(data[str(entry.base)], dtype=float) for entry in expr.atoms(sympy.Indexed)}


def signed(expr: Expr, known: Point) -> Callable[[Point], Signed]:
    """Taken factor by factor, so that nothing underflows. The last axis runs over the observations."""
    if isinstance(expr, sympy.Product):
        each = signed(expr.function, known)
        return lambda point: (each(point)[0].sum(-1, keepdims=True), 1)
    if expr.is_Mul or expr.is_Add:
        parts = [signed(arg, known) for arg in expr.args]

        def combined(point: Point) -> Signed:
            logs, signs = (
                np.broadcast_arrays(*side) for side in zip(*(f(point) for f in parts), strict=True)
            )
            if expr.is_Mul:
                return sum(logs), np.prod(signs, axis=0)
            weights = np.array([np.broadcast_to(sign, logs[0].shape) for sign in signs])
            return tuple(special.logsumexp(logs, axis=0, b=weights, return_sign=True))

        return combined
    if expr.is_Pow or isinstance(expr, sympy.exp):
        base, exponent = (
            (signed(expr.base, known) if expr.is_Pow else lambda _: (1, 1)),
            float_function(expr.exp, known),
        )

        def raised(point: Point) -> Signed:
            (log, sign), size = base(point), exponent(point)
            return log * size, np.power(sign * 1.0, size) if expr.exp.is_Integer else 1

        return raised
    value = float_function(expr, known)
    if expr.func in (sympy.gamma, sympy.beta, sympy.binomial, sympy.factorial):
        logarithm = float_function(sympy.log(expr, evaluate=False), known)
        return lambda point: (logarithm(point), 1)
    return lambda point: (np.log(np.abs(value(point))), np.sign(value(point)))


def _placed(free: Floats, low: Floats, high: Floats) -> tuple[Floats, Floats]:
    """A point of the range for each real number, with the log of the stretch there."""
    if np.isinf(low).all() and np.isinf(high).all():
        return free, 0
    if np.isinf(low).all() or np.isinf(high).all():
        return high - np.exp(free) if np.isinf(low).all() else low + np.exp(free), free
    width = np.fmax(high - low, 0)
    return low + width * special.expit(free), np.log(width * special.expit(free) * special.expit(-free))


def cubature(
    integrand: Expr, ranges: Sequence[tuple[Expr, Expr, Expr]], data: Mapping[str, Value]
) -> Value | None:
    """Each unknown with its ends, innermost first. None if finer grids do not come to agree."""
    known = columns_in(integrand, data)
    function, rows = signed(integrand, known), _CELLS // max(map(len, known.values()), default=1)
    ends = [
        (unknown, float_function(low, {}), float_function(high, {}))
        for unknown, low, high in reversed(ranges)
    ]

    def heights(free: Floats) -> Signed:
        if free.shape[1] > rows:
            one, other = map(heights, np.array_split(free, 2, axis=1))
            return np.r_[one[0], other[0]], np.r_[one[1], other[1]]
        point: dict[Expr, Floats] = {}
        stretch = 0
        for (unknown, low, high), row in zip(ends, free[..., None], strict=True):
            point[unknown], more = _placed(row, low(point), high(point))
            stretch = stretch + more
        logs, signs = function(point)
        logs, signs = np.broadcast_arrays(logs + stretch, signs)
        return np.where(np.isfinite(logs), logs, -np.inf)[:, 0], signs[:, 0]

    with np.errstate(all="ignore"):
        centre, axes = _peak(lambda free: -heights(free)[0], len(ranges))
        before, count = None, 41
        while count ** len(ranges) <= _MOST_POINTS:
            steps = np.array(np.meshgrid(*[np.linspace(-_REACH, _REACH, count)] * len(ranges)))
            steps = steps.reshape(len(ranges), -1)
            logs, signs = heights(centre[:, None] + axes @ np.sinh(steps))
            logs = logs + np.log(np.cosh(steps) * 2 * _REACH / (count - 1)).sum(0)
            shares, scale = np.exp(logs - logs.max()), mp.exp(logs.max()) * abs(np.linalg.det(axes))
            total, slack = float(np.nansum(shares * signs)) * scale, _RELATIVE_ERROR * float(shares.sum())
            if shares[abs(steps).max(0) == _REACH].sum() > slack:
                return None
            if before is not None and abs(total - before) <= slack * scale:
                return total if abs(total) > slack * scale else mp.zero
            before, count = total, int(1.5 * count)
    return None


def _peak(depth: Callable[[Floats], Floats], size: int) -> tuple[Floats, Floats]:
    """Where the integrand is highest, and axes along which it falls off at a like rate."""
    random = np.random.default_rng(0)
    starts = random.normal(size=(size, 2000)) * random.choice([1, 4, 30], 2000)
    start = starts[:, depth(starts).argmin()]
    centre = optimize.minimize(lambda x: depth(x[:, None])[0], start, method="Nelder-Mead").x
    steps = 1e-3 * np.identity(size)

    def bend(one: Floats, other: Floats) -> float:
        corners = (
            a * b * depth((centre + a * one + b * other)[:, None])[0] for a in (1, -1) for b in (1, -1)
        )
        return float(sum(corners)) / 4e-6

    bends, directions = np.linalg.eigh(np.nan_to_num([[bend(a, b) for a in steps] for b in steps]))
    return centre, 2 * directions / np.sqrt(np.fmax(bends, 1e-8))

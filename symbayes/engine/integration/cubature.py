"""An integral over two or three unknowns that has no closed form.

SciPy's `cubature` would miss a narrow peak, and underflow on a long sample. So each range is mapped onto the
real line, the space is scaled to the peak and compressed away from it, and heights are taken relative to it.
"""

from collections.abc import Callable, Mapping
from itertools import product

import numpy as np
import sympy
from scipy import integrate, optimize

from symbayes.distributions.bijectors import biject_to
from symbayes.engine.algebra.bounds import Interval
from symbayes.engine.floats import Floats, float_function
from symbayes.engine.integration.logs import SignedLog, data_columns, log_function
from symbayes.expr.arithmetic import Value, mp
from symbayes.expr.symbolic import Converter, Expr
from symbayes.expr.tree import Name, Node

_REACH = 5.0
_MOST_CELLS = 1_000_000
_MOST_SUBDIVISIONS = {2: 300, 3: 30}
_RELATIVE_ERROR = 1e-8


def integrate_jointly(
    formula: Node, ranges: Mapping[str, Interval], data: Mapping[str, Value]
) -> Value | None:
    """The integral over each unknown between its ends, innermost first. None if it does not settle."""
    integrand, size = _over_real_space(formula, ranges, data), len(ranges)
    with np.errstate(all="ignore"):
        centre, axes = _find_peak(lambda free: -integrand(free)[0], size)

        def compressed(steps: Floats) -> SignedLog:
            logs, signs = integrand(centre[:, None] + axes @ np.sinh(steps))
            return logs + np.log(np.cosh(steps)).sum(0), signs

        # A coarse grid gives the integral's rough size, and shows whether the tails reach past the box.
        ticks, spacing = np.linspace(-_REACH, _REACH, 41, retstep=True)
        grid = np.reshape(np.meshgrid(*[ticks] * size), (size, -1))
        coarse, _ = compressed(grid)
        top = coarse.max()
        weights = np.exp(coarse - top) * spacing**size
        slack = _RELATIVE_ERROR * weights.sum()
        if not np.isfinite(top) or weights[abs(grid).max(0) == _REACH].sum() > slack:
            return None

        def heights(points: Floats) -> Floats:
            logs, signs = compressed(points.T)
            relative: Floats = np.exp(logs - top) * signs
            return np.nan_to_num(relative)

        corner, limit = np.full(size, _REACH), _MOST_SUBDIVISIONS[size]
        found = integrate.cubature(heights, -corner, corner, rtol=0, atol=slack, max_subdivisions=limit)
    if found.status != "converged":
        return None
    if abs(found.estimate) <= slack:
        return mp.zero
    return float(found.estimate) * mp.exp(top) * abs(float(np.linalg.det(axes)))


def _over_real_space(
    formula: Node, ranges: Mapping[str, Interval], data: Mapping[str, Value]
) -> Callable[[Floats], SignedLog]:
    """The integrand in coordinates that are free of its limits: a row for each, outermost first."""
    convert = Converter({Name(name): sympy.Symbol(name, real=True) for name in ranges})
    expr = convert(formula)
    known = data_columns(expr, data)
    function, batch = log_function(expr, known), _MOST_CELLS // max(map(len, known.values()), default=1)
    limits = [
        (convert(Name(name)), float_function(convert(low), {}), float_function(convert(high), {}))
        for name, (low, high) in reversed(list(ranges.items()))
    ]

    def integrand(free: Floats) -> SignedLog:
        if free.shape[1] > batch:
            first, second = map(integrand, np.array_split(free, 2, axis=1))
            return np.r_[first[0], second[0]], np.r_[first[1], second[1]]
        point: dict[Expr, Floats] = {}
        log_jacobian = np.zeros(1)
        for (symbol, low, high), row in zip(limits, free[..., None], strict=True):
            onto = biject_to(low(point), high(point))
            point[symbol], log_jacobian = onto(row), log_jacobian + onto.log_derivative(row)
        logs, signs = function(point)
        logs, signs = np.broadcast_arrays(logs + log_jacobian, signs)
        return np.where(np.isfinite(logs), logs, -np.inf)[:, 0], signs[:, 0]

    return integrand


def _find_peak(cost: Callable[[Floats], Floats], size: int) -> tuple[Floats, Floats]:
    """Where the cost is least, and axes along which it rises at a like rate."""
    random = np.random.default_rng(0)
    starts = random.normal(size=(size, 2000)) * random.choice([1, 4, 30], 2000)
    start = starts[:, cost(starts).argmin()]
    centre = optimize.minimize(lambda x: cost(x[:, None])[0], start, method="Nelder-Mead").x

    def second_derivative(one: Floats, other: Floats) -> float:
        step, corners = 1e-3, product((1, -1), repeat=2)
        total = sum(a * b * cost((centre + step * (a * one + b * other))[:, None])[0] for a, b in corners)
        return float(total) / (2 * step) ** 2

    hessian = [[second_derivative(a, b) for a in np.identity(size)] for b in np.identity(size)]
    curvatures, directions = np.linalg.eigh(np.nan_to_num(hessian))
    return centre, 2 * directions / np.sqrt(np.fmax(curvatures, 1e-8))

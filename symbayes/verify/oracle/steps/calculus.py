"""Derivatives and extremes of sides that hold probabilities, which are known only as floats."""

from __future__ import annotations

from collections.abc import Callable
from itertools import pairwise
from typing import TYPE_CHECKING

import numpy as np

from symbayes.expr import tree
from symbayes.expr.arithmetic import Undefined, array, is_array, mp, real
from symbayes.expr.tree import Name
from symbayes.expr.untyped import Value
from symbayes.verify.oracle.agreement import flattened
from symbayes.verify.oracle.floats.batches import lifted
from symbayes.verify.oracle.maxima import search
from symbayes.verify.oracle.maxima.landscape import Landscape

if TYPE_CHECKING:
    from symbayes.verify.oracle.steps.meanings import Meanings


def slope(function: Callable[[Value], Value], point: Value, order: int) -> tuple[Value, Value]:
    """By extrapolated central differences, with a bound on the error. A vector gives the gradient."""
    if is_array(point):

        def entry(position: int) -> Callable[[Value], Value]:
            inner = function if order == 1 else lambda x: slope(function, x, order - 1)[0]
            return lambda x: inner(array([*point[:position], x, *point[position + 1 :]]))

        slopes, errors = zip(*(slope(entry(k), x, 1) for k, x in enumerate(point)), strict=True)
        return array(slopes), array(errors)
    x = real(point)
    weights = [(-1) ** k * mp.binomial(order, k) for k in range(order + 1)]
    for shrunk in range(6):
        step = (abs(x) or 1) / 50 / 8**shrunk
        try:
            table = [
                sum(w * function(x + (order / 2 - k) * h) for k, w in enumerate(weights)) / h**order
                for h in (step / 2**k for k in range(4))
            ]
        except Undefined:
            continue
        for power in (4, 16, 64):
            before, table = (
                table[-1],
                [(power * b - a) / (power - 1) for a, b in pairwise(table)],
            )
        error = abs(table[0] - before) + 1e-13 * (1 + abs(function(x))) / (step / 8) ** order
        if np.all(abs(table[0] - before) <= 1e-8 * abs(table[0]) + error / 2):
            return table[0], 10 * error
    raise Undefined("there is no derivative here")


def is_best(at_best: Meanings, node: tree.Extremum, landscape: Landscape) -> bool:
    """Whether no other point, near or far, does better."""
    sign = 1 if node.kind.endswith("max") else -1
    best = real(at_best(node.body)) * sign
    centre = np.array([lifted(x) for name in landscape.names for x in flattened(at_best(Name(name)))])[
        :, None
    ]
    others = search.scattered(landscape, 4, np.random.default_rng(0))
    nudges = np.identity(len(centre))[:, :6] * 1e-3 * (abs(centre) + 1e-2)
    near = [] if any(axis.discrete for axis in landscape.axes) else [centre + nudges, centre - nudges]
    points = np.hstack([others, *near])
    for point in points.T[landscape.heights(points) > -np.inf]:
        try:
            if real(at_best.where(landscape.values_at(point))(node.body)) * sign > best + 1e-11 * abs(best):
                return False
        except Undefined:
            continue
    return True

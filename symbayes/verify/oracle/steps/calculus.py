"""Derivatives and extremes of sides that hold probabilities, which are known only as floats."""

from collections.abc import Callable, Sequence

import numpy as np

from symbayes.expr import tree
from symbayes.expr.arithmetic import Undefined, array, is_array, mp, real, times
from symbayes.expr.tree import Name
from symbayes.expr.untyped import Value
from symbayes.verify.oracle.agreement import flattened
from symbayes.verify.oracle.floats.batches import lifted
from symbayes.verify.oracle.floats.differences import central_difference
from symbayes.verify.oracle.maxima import search
from symbayes.verify.oracle.maxima.landscape import Landscape
from symbayes.verify.oracle.steps.names import Names


def derivative(function: Callable[[Value], Value], point: Value, order: int) -> tuple[Value, Value]:
    """The derivative, with a bound on its error. A vector gives the gradient or the Hessian."""
    if is_array(point):

        def entry(position: int) -> Callable[[Value], Value]:
            inner = function if order == 1 else lambda x: derivative(function, x, order - 1)[0]
            return lambda x: inner(array([*point[:position], x, *point[position + 1 :]]))

        derivatives, errors = zip(*(derivative(entry(k), x, 1) for k, x in enumerate(point)), strict=True)
        return array(derivatives), array(errors)
    x = real(point)

    def values_at(moves: Sequence[Value]) -> list[Value]:
        # An exact fraction could not be divided by the step.
        return [times(mp.one, function(x + move)) for move in moves]

    for shrunk in range(6):
        step = (abs(x) or 1) / 50 / 8**shrunk
        try:
            found, rougher = central_difference(values_at, step, order, 4)
        except Undefined:
            continue
        error = abs(found - rougher) + 1e-13 * (1 + abs(function(x))) / (step / 8) ** order
        if np.all(abs(found - rougher) <= 1e-8 * abs(found) + error / 2):
            return found, 10 * error
    raise Undefined("there is no derivative here")


def is_best(at_best: Names, node: tree.Extremum, landscape: Landscape) -> bool:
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

"""Derivatives, integrals and extremes of sides that hold probabilities, which are known only as floats."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from typing import TYPE_CHECKING

import numpy as np

from symbayes.errors import Refusal
from symbayes.model.ranges import domain_of
from symbayes.notation import tree
from symbayes.notation.arithmetic import Undefined, Value, array, is_array, mp, real
from symbayes.notation.evaluate import Unknown
from symbayes.notation.tree import Ask, Dist, Name, Node, names_in
from symbayes.oracle.agreement import flattened
from symbayes.oracle.floats.batches import Array, cleaned, lifted, spread
from symbayes.oracle.floats.closures import compiled, logged
from symbayes.oracle.floats.densities import log_density
from symbayes.oracle.maxima import search
from symbayes.oracle.maxima.landscape import Landscape
from symbayes.oracle.quantities import exponential
from symbayes.oracle.totals.quadrature import log_integrals

if TYPE_CHECKING:
    from symbayes.oracle.steps.meanings import Meanings

_SLOW = (Ask, Dist, tree.Apply, tree.Integral, tree.Derivative, tree.Limit, tree.Extremum)
Signed = Callable[[Array], tuple[Array, Array]]
"""From places to the log of a function's size there, and whether it is negative."""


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
                [(power * b - a) / (power - 1) for a, b in zip(table, table[1:], strict=False)],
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


def integral(evaluate: Meanings, node: tree.Integral) -> Value:
    if not isinstance(node.variable, Name):
        raise Unknown(node)
    name, domain = node.variable.text, domain_of(evaluate.model, node.variable.text)
    if domain.axes:
        raise Refusal("an integral over a vector in the working cannot be confirmed", "Ask about one entry.")
    low, high = (float(real(evaluate(end))) for end in (node.low or domain.low, node.high or domain.high))
    factors = [
        (_signed(evaluate, part, name), power) for part, power in _factors(evaluate.written_out(node.body), 1)
    ]
    negatives = []

    def part(negative: bool) -> Value:
        def heights(_: Array, x: Array) -> Array:
            parts = [(*factor(x), power) for factor, power in factors]
            is_negative = sum(signs for _, signs, _ in parts) % 2 == 1
            negatives.append(is_negative.any())
            return np.where(
                is_negative == negative, cleaned(sum(power * logs for logs, _, power in parts)), -np.inf
            )

        ends = np.array([[min(low, high)], [max(low, high)]])
        return exponential(log_integrals(heights, ends[0], ends[1], np.zeros((0, 1)))[0])

    above = part(False)
    return (above - (part(True) if any(negatives) else 0)) * (1 if low <= high else -1)


def _factors(node: Node, power: int) -> Iterator[tuple[Node, int]]:
    if isinstance(node, tree.Mul):
        for factor in node.factors:
            yield from _factors(factor, power)
    elif isinstance(node, tree.Div):
        yield from _factors(node.numerator, power)
        yield from _factors(node.denominator, -power)
    else:
        yield node, power


def _signed(evaluate: Meanings, node: Node, name: str) -> Signed:
    """All places at once where that can be done, and otherwise one by one."""
    others = [other for other in names_in(node) if other != name]

    def one_by_one(places: Array) -> tuple[Array, Array]:
        values = [real(evaluate.where({name: mp.mpf(x)})(node)) for x in places]
        return np.array([float(mp.log(abs(v))) for v in values]), np.array([v < 0 for v in values]) * 1

    def batch(places: Array) -> tuple[Array, Array]:
        if isinstance(node, Ask):
            posterior = evaluate.where({name: mp.mpf(places[0])}).posterior_for(node, {name: places[None]})
            return posterior.log_probabilities(*posterior.targets), np.zeros(len(places), int)
        bound = {part.index.text for part in tree.walk(node) if isinstance(part, tree.Big) and part.index}
        env = evaluate.case.env({n: evaluate(Name(n)) for n in others if n not in bound}) | {
            name: places[None]
        }
        if isinstance(node, Dist) and node.point is not None:
            return spread(log_density(node, node.point)(env), len(places)), np.zeros(len(places), int)
        return spread(logged(node)(env), len(places)), spread(
            np.signbit(compiled(node)(env)) * 1, len(places)
        )

    if name not in names_in(node) and not evaluate.uses_floats(node):
        constant = one_by_one(np.zeros(1))
        return lambda places: (constant[0].repeat(len(places)), constant[1].repeat(len(places)))
    inner = tree.children(node) if isinstance(node, Ask | Dist) else [node]
    is_simple = not any(isinstance(part, _SLOW) for child in inner for part in tree.walk(child))
    return batch if is_simple and not (isinstance(node, Ask) and node.head not in ("p", "P")) else one_by_one

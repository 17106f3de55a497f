"""The factor that a distribution, an event or a quantity to average contributes."""

import operator
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, replace
from typing import Literal, NamedTuple

import numpy as np
import scipy

from symbayes.distributions.capabilities import distance_power
from symbayes.distributions.densities import support_of
from symbayes.distributions.forms import is_kernel
from symbayes.expr import tree
from symbayes.expr.build import INFINITY
from symbayes.expr.tree import Dist, Name, Node, names_in
from symbayes.verify.oracle.floats.batches import Array, Closure, Env, scalar, size_of, spread, taken
from symbayes.verify.oracle.floats.closures import applied, compiled, folded, truth
from symbayes.verify.oracle.floats.densities import log_density, standardized
from symbayes.verify.oracle.totals.factors import Edge, Factor, Slots, Unknown, curved, gaps, kinks, walls
from symbayes.verify.oracle.totals.planning import planned

_DRAW = Name("(draw)")
_ENTRIES_AT_ONCE = 1_000_000
_WORTH_COUNTING = 50
_SPOT_CHECKS = 9
_OVERFLOW = 1500.0
"""Stands for the log of a quantity that floats cannot hold, such as exp(x) far out in a tail."""


class Weight(NamedTuple):
    """A part of a quantity that is never negative, so that it has a logarithm."""

    quantity: Node
    part: Literal["above", "below", "square"]


_PARTS: dict[str, Callable[[Array, Array], Array]] = {
    "above": lambda value, _: np.log(np.maximum(value, 0)),
    "below": lambda value, _: np.log(np.maximum(-value, 0)),
    "square": lambda value, variance: np.log(value**2 + variance),
}
"""From a quantity's mean and variance. Only the difference of the first two is an average."""


@dataclass(frozen=True)
class Shape:
    """`scope` gives the unknowns in a tree, and `moving` those and any others whose edges matter."""

    scope: Callable[[Node], Slots]
    moving: Callable[[Node], Slots]

    def edges(self, found: Iterable[tuple[Node, bool]]) -> tuple[Edge, ...]:
        return tuple(
            Edge(compiled(gap), slots, slots - curved(gap, self.moving), wall, names_in(gap))
            for gap, wall in dict.fromkeys(found)
            if (slots := self.moving(gap))
        )

    def event(self, node: Node) -> Factor:
        bounds = list(walls(node))
        others = [] if len(bounds) == len(corners := list(kinks(node))) else corners
        edges = self.edges([*((gap, True) for gap in bounds), *((gap, False) for gap in others)])
        log = applied(lambda holds: np.log(holds * 1.0), [truth(node)])
        return Factor(log, self.scope(node), self.scope(node), edges, is_event=True)

    def conditions(self, events: Sequence[Node], weight: Weight | None) -> list[Factor]:
        """The weight or, failing that, one comparison may be averaged over Normal unknowns in closed form."""
        factors = [self.event(node) for node in events]
        if weight is not None:
            node, part = weight.quantity, _PARTS[weight.part]
            sides = [] if weight.part == "square" else [node if weight.part == "above" else tree.Neg(node)]
            edges = self.edges([*((gap, False) for gap in kinks(node)), *((gap, True) for gap in sides)])
            log = applied(lambda value: np.minimum(part(value, scalar(0)), _OVERFLOW), [compiled(node)])
            nonlinear = curved(node, self.scope)
            powers = self.scope(node) if isinstance(node, tree.Index) else frozenset()
            factor = Factor(log, self.scope(node), nonlinear, edges, powers=powers)
            return [*factors, replace(factor, linear=compiled(node), smoothed=part)]
        for place, node in enumerate(events):
            if (
                isinstance(node, tree.Relation)
                and len(bounds := list(walls(node))) == len(node.operators) == 1
            ):
                is_number = not any(
                    isinstance(part, Name) and len(self.scope(part)) > 1 for part in node.operands
                )
                if is_number and factors[place].scope:
                    nonlinear, gap = curved(bounds[0], self.scope), compiled(bounds[0])
                    factors[place] = replace(
                        factors[place], nonlinear=nonlinear, linear=gap, smoothed=_log_above_zero
                    )
                    break
        return factors

    def density(self, distribution: Node, point: Node, bounds: Sequence[Node], flat: bool) -> Factor:
        """`bounds` truncate the distribution."""
        scope = self.scope(tree.Vector((distribution, point, *bounds)))
        events = [self.event(bound) for bound in bounds]
        edges = self.edges(gaps(distribution, point)) + tuple(edge for e in events for edge in e.edges)
        parts = [log_density(distribution, point, flat), *(event.log for event in events)]
        leaves = list(tree.leaves(distribution))
        if not flat and (bounds or any(map(is_kernel, leaves))):
            parts.append(_renormalizing(distribution, point, bounds))
        factor = Factor(folded(operator.add, parts), scope, scope, edges)
        if flat or bounds or not scope:
            return factor
        if all(distance_power(leaf) == 2 for leaf in leaves):
            mean, variance = _argument(distribution, 0), _argument(distribution, 1)
            arguments = [compiled(node) for node in (point, mean, variance)]

            def residuals(env: Env) -> tuple[Array, Array]:
                return standardized(*(argument(env) for argument in arguments))

            return replace(
                factor, nonlinear=curved(mean, self.scope) | self.scope(variance), residuals=residuals
            )
        return replace(factor, powers=self._powers(distribution, point))

    def _powers(self, distribution: Node, point: Node) -> Slots:
        """The proportions that the density is a product of powers of."""
        match distribution:
            case Dist("Dirichlet"):
                return self.scope(point)
            case Dist("Multinomial" | "Categorical", (*_, Name() as proportions)):
                return self.scope(proportions)
        return frozenset()


def _log_above_zero(mean: Array, variance: Array) -> Array:
    return scipy.special.log_ndtr(mean / np.sqrt(variance))


def _argument(distribution: Node, place: int) -> Node:
    if isinstance(distribution, tree.IfElse):
        then, otherwise = (_argument(branch, place) for branch in (distribution.then, distribution.otherwise))
        return tree.IfElse(then, distribution.condition, otherwise)
    assert isinstance(distribution, Dist)
    return distribution.args[place]


def _renormalizing(distribution: Node, point: Node, bounds: Sequence[Node]) -> Closure:
    """Minus the log of the integral inside the bounds. An improper density is left as it is."""
    distribution, *bounds = (tree.replace_parts(node, {point: _DRAW}) for node in (distribution, *bounds))
    slot = (_DRAW.text, 0)

    def scope(node: Node) -> Slots:
        return frozenset([slot] if _DRAW.text in names_in(node) else [])

    shape = Shape(scope, scope)
    own = Factor(
        log_density(distribution, _DRAW),
        scope(_DRAW),
        scope(_DRAW),
        shape.edges(gaps(distribution, _DRAW)),
        slot,
    )
    supports = [support_of(leaf) if isinstance(leaf, Dist) else None for leaf in tree.leaves(distribution)]
    discrete = all(support is None or support.whole for support in supports)
    endless = discrete and any(support and support.high == INFINITY for support in supports)
    integral = planned(
        [own, *map(shape.event, bounds)], [Unknown(slot, distribution, frozenset(), discrete, endless, False)]
    )
    used = [name for name in names_in(distribution, *bounds) if name != _DRAW.text]

    def correction(env: Env) -> Array:
        inner = {name: env[name] for name in used}
        draws, size = max((v.shape[-2] for v in inner.values() if v.ndim), default=1), size_of(inner)
        if draws > 1:  # each draw becomes a point of its own
            inner = {name: _flattened(value, draws, size) for name, value in inner.items()}
        if not bounds and size > _SPOT_CHECKS:
            spots = np.linspace(0, draws * size - 1, _SPOT_CHECKS).astype(int)
            if np.sum(abs(integral(taken(inner, spots), _SPOT_CHECKS)) < 1e-9) > 2:
                return scalar(0)  # it was written with its constant
        logs = integral(inner, draws * size).reshape(draws, size)
        return np.where((abs(logs) < 1e-9) | (logs == np.inf), 0, -logs)

    if used:
        return correction
    constant = correction({})
    return lambda _: constant


def _flattened(value: Array, draws: int, size: int) -> Array:
    shape = value.shape[:-2]
    return np.broadcast_to(value, (*shape, draws, size)).reshape(*shape, 1, -1) if value.ndim else value


def over_draws(factor: Factor, name: str, letter: str, mentioned: Sequence[str]) -> Factor:
    """The product of one draw's factor over all the observed draws."""
    alike = letter not in mentioned and name not in mentioned

    def numbered(env: Env) -> Env:
        return env | {letter: np.arange(1.0, len(env[name]) + 1)[:, None]}

    def log(env: Env) -> Array:
        data, repeats = env[name], None
        if alike and data.shape[1:] == (1, 1) and len(data) > _WORTH_COUNTING:
            distinct, repeats = np.unique(data, return_counts=True)
            env = env | {name: distinct[:, None, None]}
        env, draws = numbered(env), len(env[name])
        size = size_of(env) if draws > _WORTH_COUNTING else 1
        step = max(1, _ENTRIES_AT_ONCE // draws) if draws else 1
        batches = (
            [taken(env, np.arange(k, min(k + step, size))) for k in range(0, size, step)]
            if size > step
            else [env]
        )
        sums = [
            (logs if repeats is None else logs * repeats[:, None]).sum(0) for logs in map(factor.log, batches)
        ]
        return (
            sums[0]
            if len(sums) == 1
            else np.concatenate([spread(s, size_of(b)) for s, b in zip(sums, batches, strict=True)])
        )

    def residuals(env: Env) -> tuple[Array, Array]:
        assert factor.residuals
        rows, constant = factor.residuals(numbered(env))
        return rows, (constant + np.zeros((rows.shape[-2], 1))).sum(0)

    def for_each_draw(gap: Closure) -> Closure:
        return lambda env: gap(numbered(env))

    edges = tuple(replace(edge, gap=for_each_draw(edge.gap)) for edge in factor.edges)
    return replace(factor, log=log, edges=edges, residuals=factor.residuals and residuals)

"""The terms of a log joint density, and what is known of their shape."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from itertools import combinations, pairwise

import numpy as np

from symbayes.distributions.capabilities import distance_power
from symbayes.distributions.densities import requirement_of
from symbayes.expr import tree
from symbayes.expr.build import sub
from symbayes.expr.tree import Call, Dist, Node
from symbayes.verify.oracle.floats.batches import Array, Closure, Env, Slot, assign, scalar, spread
from symbayes.verify.oracle.floats.densities import constraints

Slots = frozenset[Slot]
Total = Callable[[Env, int], Array]
"""From the values at some number of points, to a logarithm for each."""

_MOST_KINKS = 300


@dataclass(frozen=True, eq=False)
class Edge:
    """Where `gap` is 0, a factor may jump or have a kink. Past a wall, where it is negative, the factor is 0.

    It is a linear function of each slot in `straight`, and `names` are all that it mentions.
    """

    gap: Closure
    scope: Slots
    straight: Slots
    is_wall: bool
    names: tuple[str, ...]


@dataclass(frozen=True, eq=False)
class Factor:
    """`log` gives one number a point.

    An unknown has a Gaussian integral if it is `nonlinear` in no factor, and a share of a simplex has a
    Dirichlet integral if it is among the `powers` of every factor that mentions it.

    A Normal factor has `residuals`, which gives them in standard units with the log of its constant.
    A factor that is a function of one linear expression has it as `linear`, and `smoothed` gives the log
    of its average when that expression is Normal with a given mean and variance.
    """

    log: Closure
    scope: Slots
    nonlinear: Slots
    edges: tuple[Edge, ...] = ()
    owner: Slot | None = None
    is_event: bool = False
    powers: Slots = frozenset()
    residuals: Callable[[Env], tuple[Array, Array]] | None = None
    linear: Closure | None = None
    smoothed: Callable[[Array, Array], Array] | None = None


@dataclass(frozen=True, eq=False)
class Unknown:
    """One number to sum or integrate over. `parents` are the unknowns that its distribution mentions."""

    slot: Slot
    distribution: Node
    parents: Slots
    discrete: bool
    endless: bool
    on_simplex: bool


def curved(node: Node, scope: Callable[[Node], Slots]) -> Slots:
    """Slots that, once they have values, leave the node linear in all its others."""
    match node:
        case tree.Name():
            return frozenset()
        case tree.Index(base, indices):
            return curved(base, scope).union(*map(scope, indices))
        case tree.Add() | tree.Neg() | tree.Vector() | Call("sum" | "mean" | "transpose"):
            return frozenset().union(*(curved(part, scope) for part in tree.children(node)))
        case tree.Mul(parts) | Call("dot", parts):
            *others, last = [part for part in parts if scope(part)] or parts
            return curved(last, scope).union(*map(scope, others))
        case tree.Div(numerator, denominator):
            return curved(numerator, scope) | scope(denominator)
        case tree.IfElse(then, condition, otherwise):
            return curved(then, scope) | curved(otherwise, scope) | scope(condition)
    return scope(node)


def kinks(node: Node) -> Iterator[Node]:
    """Expressions that are 0 where the node is not smooth."""
    for part in tree.walk(node):
        match part:
            case tree.Relation(operands):
                yield from (sub(left, right) for left, right in pairwise(operands))
            case Call("abs" | "sign" | "norm1", (argument,)):
                yield argument
            case Call("max" | "min", args):
                yield from (sub(left, right) for left, right in combinations(args, 2))


def walls(condition: Node) -> Iterator[Node]:
    """Expressions that are not negative wherever the condition holds."""
    for part in condition.operands if isinstance(condition, tree.And) else [condition]:
        if isinstance(part, tree.Relation):
            for sign, (left, right) in zip(part.operators, pairwise(part.operands), strict=True):
                if sign[0] in "<>":
                    yield sub(left, right) if sign[0] == ">" else sub(right, left)


def gaps(distribution: Node, point: Node) -> Iterator[tuple[Node, bool]]:
    """The edges of a density, each with whether it is a wall."""
    yield from ((gap, False) for gap in kinks(distribution))
    for leaf in tree.leaves(distribution):
        if not isinstance(leaf, Dist):
            continue
        bounds: list[Node] = [b for node, domain in constraints(leaf, point) for b in domain.bounds(node)]
        bounds += filter(None, [requirement_of(leaf)])
        yield from ((gap, leaf is distribution) for bound in bounds for gap in walls(bound))
        if distance_power(leaf) == 1:
            yield sub(point, leaf.args[0]), False


def narrowed(edges: list[Edge], slot: Slot, env: Env, low: Array, high: Array) -> tuple[Array, Array, Array]:
    """The range that the walls leave to a slot at each point, and rows of the kinks along it."""
    size, cuts = len(low), [np.zeros((0, len(low)))]
    at_zero, at_one = (assign(dict(env), slot, np.array([x])) for x in (0.0, 1.0)) if edges else ({}, {})
    for edge in edges:
        offset = np.atleast_2d(edge.gap(at_zero))
        coefficient = edge.gap(at_one) - offset
        roots = (-offset / coefficient).reshape(-1, coefficient.shape[-1])
        coefficient = coefficient.reshape(roots.shape)
        if edge.is_wall:
            low = np.fmax(low, np.where(coefficient > 0, roots, -np.inf).max(0, initial=-np.inf))
            high = np.fmin(high, np.where(coefficient < 0, roots, np.inf).min(0, initial=np.inf))
        elif len(roots) <= _MOST_KINKS:
            cuts.append(np.broadcast_to(np.where(np.isfinite(roots), roots, np.nan), (len(roots), size)))
    return low, np.fmax(low, high), np.vstack(cuts)


def summed(factors: list[Factor]) -> Total:
    def total(env: Env, size: int) -> Array:
        logs = scalar(0)
        for factor in factors:
            logs = logs + factor.log(env)
        return spread(np.fmax(logs, -np.inf), size)

    return total

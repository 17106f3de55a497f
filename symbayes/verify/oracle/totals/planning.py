"""Which unknown to take first, and by which method."""

from collections.abc import Iterator

import numpy as np

from symbayes.distributions.densities import support_of
from symbayes.errors import TooLarge
from symbayes.expr import tree
from symbayes.expr.tree import Dist, Node
from symbayes.verify.oracle.floats.batches import (
    Array,
    Env,
    Slot,
    assign,
    cleaned,
    log_sum,
    product,
    scalar,
    spread,
    taken,
)
from symbayes.verify.oracle.floats.closures import branching, compiled
from symbayes.verify.oracle.totals.blocks import gaussian_block, proportion_left, simplex_block
from symbayes.verify.oracle.totals.elimination import enumeration, outcomes_of
from symbayes.verify.oracle.totals.factors import Edge, Factor, Total, Unknown, narrowed, summed
from symbayes.verify.oracle.totals.quadrature import Integrand, log_integrals
from symbayes.verify.oracle.totals.series import log_series

_DEEPEST = 3
_POINTS_AT_ONCE = 200_000
_LARGEST_BATCH = 5_000_000


def planned(factors: list[Factor], unknowns: list[Unknown], depth: int = 0) -> Total:
    """The log of the product of the factors, summed and integrated over the unknowns, parents first."""
    slots = {unknown.slot for unknown in unknowns}
    closed = summed([factor for factor in factors if slots.isdisjoint(factor.scope)])
    parts = [_connected(*group, depth) for group in _groups(factors, unknowns)]
    if not parts:
        return closed

    def total(env: Env, size: int) -> Array:
        logs = closed(env, size)
        for part in parts:
            logs = logs + part(env, size)
        return cleaned(logs)

    return total


def _groups(factors: list[Factor], unknowns: list[Unknown]) -> Iterator[tuple[list[Factor], list[Unknown]]]:
    """Unknowns that no factor links are integrated apart."""
    groups = {unknown.slot: {unknown.slot} for unknown in unknowns}
    for factor in factors:
        linked = sorted({id(groups[s]): groups[s] for s in factor.scope if s in groups}.values(), key=len)
        for smaller in linked[:-1]:
            linked[-1].update(smaller)
            groups.update(dict.fromkeys(smaller, linked[-1]))
    for group in {id(group): group for group in groups.values()}.values():
        yield [f for f in factors if not group.isdisjoint(f.scope)], [u for u in unknowns if u.slot in group]


def _connected(factors: list[Factor], unknowns: list[Unknown], depth: int) -> Total:
    first = _outermost(factors, unknowns)
    if first is None:
        if proportions := [unknown.slot for unknown in unknowns if unknown.on_simplex]:
            proportions = [slot for slot in proportions if slot[0] == proportions[0][0]]
            return simplex_block(
                planned(factors, [u for u in unknowns if u.slot not in proportions], depth), proportions
            )
        if unknowns[0].discrete:
            return enumeration(factors, unknowns)
        return gaussian_block(factors, [unknown.slot for unknown in unknowns])
    depth += first.endless or not first.discrete
    if depth > _DEEPEST:
        cause = f"confirming this would take more than the limit of {_DEEPEST} integrals inside each other"
        raise TooLarge(cause, "Give values to some of the unknowns.")
    others = [unknown for unknown in unknowns if unknown is not first]
    rest = planned(factors, others, depth)
    waiting = {unknown.slot for unknown in others}
    edges = [e for f in factors for e in f.edges if first.slot in e.straight and waiting.isdisjoint(e.scope)]
    if first.endless and not others and _is_censored(first, factors):
        return _censored_count(first.slot, factors, edges)
    if first.endless:
        return _endless_sum(first.slot, rest, edges, 2**14 if others else 2**22)
    return _finite_sum(first, rest) if first.discrete else _integral(first, rest, edges)


def _outermost(factors: list[Factor], unknowns: list[Unknown]) -> Unknown | None:
    """None if all the unknowns can go at once."""
    continuous = [unknown for unknown in unknowns if not unknown.discrete]
    for unknown in unknowns:
        # Inside an integral over its rate, a count would range over numbers of every size.
        if continuous and unknown.endless and not _is_censored(unknown, factors):
            return unknown
    nonlinear = frozenset().union(*(factor.nonlinear for factor in factors))
    mixed = frozenset().union(*(factor.scope - factor.powers for factor in factors))
    for name in {unknown.slot[0] for unknown in continuous if unknown.on_simplex}:
        proportions = [unknown.slot for unknown in continuous if unknown.slot[0] == name]
        # The last proportion is whatever the others leave.
        nonlinear -= set(proportions) - mixed or {proportions[-1]}
    awkward = {u.slot for u in unknowns if u.endless or (u.slot in nonlinear and not u.discrete)}
    if continuous and not awkward:
        return next((unknown for unknown in unknowns if unknown.discrete), None)
    discrete = {unknown.slot for unknown in unknowns if unknown.discrete}
    for unknown in reversed(unknowns):
        awkward |= unknown.parents & discrete if unknown.slot in awkward else set()
    return next((unknown for unknown in unknowns if unknown.slot in awkward), None)


def _is_censored(unknown: Unknown, factors: list[Factor]) -> bool:
    """Whether nothing but its own distribution and simple bounds on it mention the unknown."""
    return all(
        factor.owner == unknown.slot
        or (
            factor.is_event
            and factor.edges
            and all(unknown.slot in e.straight for e in factor.edges if unknown.slot in e.scope)
        )
        for factor in factors
        if unknown.slot in factor.scope
    )


def _along(slot: Slot, total: Total, env: Env) -> Integrand:
    def logs(owners: Array, x: Array) -> Array:
        chunks = (slice(k, k + _POINTS_AT_ONCE) for k in range(0, len(x), _POINTS_AT_ONCE))
        return np.concatenate([total(assign(taken(env, owners[c]), slot, x[c]), len(x[c])) for c in chunks])

    return logs


def _finite_sum(unknown: Unknown, rest: Total) -> Total:
    find = outcomes_of(unknown)

    def total(env: Env, size: int) -> Array:
        values = find(env, size, {})
        if len(values) * size > _LARGEST_BATCH:
            raise TooLarge("there are too many outcomes to confirm this", "Use fewer outcomes.")
        return log_sum(rest(product(env, size, {unknown.slot: values}), len(values) * size).reshape(-1, size))

    return total


def _last_edge(edges: list[Edge], slot: Slot, env: Env, size: int) -> tuple[float, float]:
    """The last count at which anything changes abruptly, and the last that the walls allow."""
    low, high, cuts = narrowed(edges, slot, env, np.zeros(size), np.full(size, np.inf))
    return float(np.nanmax([*cuts.ravel(), *low, *high[high < np.inf]])), float(high.max())


def _counts_up_to(last: float, slot: Slot, total: Total, env: Env, size: int) -> Array:
    counts = np.arange(min(last, _LARGEST_BATCH) + 1)
    if len(counts) * size > _LARGEST_BATCH:
        raise TooLarge("there are too many outcomes to confirm this", "Use smaller counts.")
    logs = _along(slot, total, env)(np.tile(np.arange(size), len(counts)), counts.repeat(size))
    return log_sum(logs.reshape(-1, size))


def _endless_sum(slot: Slot, rest: Total, edges: list[Edge], most: int) -> Total:
    def total(env: Env, size: int) -> Array:
        beyond, last = _last_edge(edges, slot, env, size)
        if last < most:
            return _counts_up_to(last, slot, rest, env, size)
        return log_series(_along(slot, rest, env), size, 0, 2 * beyond, most)

    return total


def _censored_count(slot: Slot, factors: list[Factor], edges: list[Edge]) -> Total:
    """Past the last bound the events no longer change, and a large tail is 1 minus the rest."""
    joint, own = summed(factors), summed([factor for factor in factors if factor.owner == slot])
    events = summed([factor for factor in factors if factor.owner != slot])

    def total(env: Env, size: int) -> Array:
        last = np.ceil(_last_edge(edges, slot, env, size)[0])
        included = events(assign(dict(env), slot, np.array([last + 1])), size) == 0
        head = _counts_up_to(last, slot, own, env, size)
        tail = np.where(included, np.log(-np.expm1(np.fmin(head, 0))), -np.inf)
        if len(small := np.flatnonzero(included & (tail < -5))):
            tail[small] = log_series(
                _along(slot, own, taken(env, small)), len(small), int(last) + 1, 0, 2**22
            )
        return np.logaddexp(_counts_up_to(last, slot, joint, env, size), tail)

    return total


def _integral(unknown: Unknown, rest: Total, edges: list[Edge]) -> Total:
    """Each point takes the branch that its conditions choose, which may be a single value."""
    leaves = list(dict.fromkeys(tree.leaves(unknown.distribution)))
    methods = [_over_leaf(unknown, leaf, rest, edges) for leaf in leaves]
    if len(leaves) == 1:
        return methods[0]
    branch = branching(unknown.distribution, lambda leaf: lambda _: scalar(leaves.index(leaf)))

    def total(env: Env, size: int) -> Array:
        chosen, logs = spread(branch(env), size), np.empty(size)
        for number, method in enumerate(methods):
            if len(points := np.flatnonzero(chosen == number)):
                logs[points] = method(taken(env, points), len(points))
        return logs

    return total


def _over_leaf(unknown: Unknown, leaf: Node, rest: Total, edges: list[Edge]) -> Total:
    slot = unknown.slot
    support = support_of(leaf) if isinstance(leaf, Dist) else None
    if not isinstance(leaf, Dist):
        return lambda env, size: rest(assign(dict(env), slot, spread(compiled(leaf)(env), size)), size)
    if support is None or support.whole:
        if support is not None and not tree.names_in(support.high) and compiled(support.high)({}) == np.inf:
            return _endless_sum(slot, rest, edges, 2**14)
        return _finite_sum(Unknown(slot, leaf, unknown.parents, True, False, False), rest)
    lowest, highest = compiled(support.low), compiled(support.high)

    def total(env: Env, size: int) -> Array:
        high = proportion_left(env, slot[0]) if unknown.on_simplex else highest(env)
        ends = narrowed(edges, slot, env, spread(lowest(env), size), spread(high, size))
        return log_integrals(_along(slot, rest, env), *ends)

    return total

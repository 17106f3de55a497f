"""Sums over finitely many outcomes, one variable at a time."""

from collections.abc import Callable, Iterator, Mapping
from functools import reduce
from math import prod

import numpy as np

from symbayes.distributions.densities import support_of
from symbayes.distributions.forms import is_choice
from symbayes.errors import TooLarge
from symbayes.expr import tree
from symbayes.expr.build import INFINITY
from symbayes.expr.tree import Dist, Node, names_in
from symbayes.verify.oracle.floats.batches import (
    Array,
    Env,
    Slot,
    cleaned,
    equal,
    log_sum,
    product,
    spread,
    taken,
)
from symbayes.verify.oracle.floats.closures import compiled
from symbayes.verify.oracle.totals.factors import Factor, Total, Unknown, summed

_ALL_AT_ONCE = 2_000
_LARGEST_TABLE = 30_000_000
_COMFORTABLE_TABLE = 2_000_000

Outcomes = Mapping[Slot, Array]
Table = tuple[tuple[Slot, ...], Array]


def _too_large() -> TooLarge:
    cause = f"confirming this would take a table past the limit of {_LARGEST_TABLE:,} entries"
    return TooLarge(cause, "Use fewer outcomes, or fewer variables that depend on each other.")


def _sources(distribution: Node) -> Iterator[tuple[Node, ...]]:
    """Each outcome that it lists, and the two ends of each run of whole numbers."""
    for leaf in tree.leaves(distribution):
        if not isinstance(leaf, Dist):
            yield (leaf,)
        elif is_choice(leaf):
            for item in leaf.args:
                outcome = item.outcome if isinstance(item, tree.Weighted) else item
                yield (outcome.low, outcome.high) if isinstance(outcome, tree.Range) else (outcome,)
        else:
            support = support_of(leaf)
            assert support is not None
            yield support.low, support.total or support.high


def has_few_outcomes(distribution: Node) -> bool:
    """Whether they are finitely many, and are whole numbers or else the same whatever its symbols are."""
    sources = _sources(distribution)
    return all(last[0] != INFINITY if last else not names_in(first) for first, *last in sources)


def outcomes_of(unknown: Unknown) -> Callable[[Env, int, Outcomes], Array]:
    """Every value that it can take at any of the points, given the outcomes of its parents."""
    nodes = list(dict.fromkeys(_sources(unknown.distribution)))
    sources = [[compiled(node) for node in source] for source in nodes]
    used = names_in(*(node for source in nodes for node in source))
    parents = sorted(slot for slot in unknown.parents if slot[0] in used)

    def outcomes(env: Env, size: int, known: Outcomes) -> Array:
        axes = {slot: known[slot] for slot in parents if slot in known}
        if size * prod(map(len, axes.values())) > _LARGEST_TABLE:
            raise _too_large()
        grid = product(env, size, axes) if axes else env
        found = []
        for first, *last in sources:
            if not last:
                found.append(np.ravel(first(grid)))
                continue
            low, high = np.ceil(np.nanmin(first(grid))), np.nanmax(last[0](grid))
            if high - low > _LARGEST_TABLE:
                raise _too_large()
            found.append(np.arange(low, high + 1))
        values = np.unique(np.concatenate(found))
        return values[np.append(True, ~equal(values[1:], values[:-1]))[: len(values)] & ~np.isnan(values)]

    if used:
        return outcomes
    always = outcomes({}, 1, {})
    return lambda *_: always


def enumeration(factors: list[Factor], unknowns: list[Unknown]) -> Total:
    finders = {unknown.slot: outcomes_of(unknown) for unknown in unknowns}
    scopes = [tuple(slot for slot in finders if slot in factor.scope) for factor in factors]
    joint = summed(factors)

    def total(env: Env, size: int) -> Array:
        known: dict[Slot, Array] = {}
        for slot, find in finders.items():
            known[slot] = find(env, size, known)
        cells = prod(map(len, known.values()))
        if cells <= _ALL_AT_ONCE and cells * size <= _COMFORTABLE_TABLE:
            return log_sum(joint(product(env, size, known), cells * size).reshape(cells, size))
        order, largest = _order(scopes, known)
        if largest > _LARGEST_TABLE:
            raise _too_large()
        parts = np.array_split(np.arange(size), min(size, 1 + largest * size // _COMFORTABLE_TABLE))
        return np.concatenate([eliminate(taken(env, part), len(part), known, order) for part in parts])

    def eliminate(env: Env, size: int, known: Outcomes, order: list[Slot]) -> Array:
        tables: list[Table] = []
        for factor, scope in zip(factors, scopes, strict=True):
            shape = (*(len(known[slot]) for slot in scope), size)
            logs = factor.log(product(env, size, {slot: known[slot] for slot in scope}))
            tables.append((scope, spread(cleaned(logs), prod(shape)).reshape(shape)))
        for slot in order:
            joined = _summed_out(slot, [table for table in tables if slot in table[0]], known)
            tables = [*(table for table in tables if slot not in table[0]), joined]
        return cleaned(reduce(np.add, (logs for _, logs in tables)))

    return total


def _order(scopes: list[tuple[Slot, ...]], known: Outcomes) -> tuple[list[Slot], int]:
    """The slot that makes the smallest table goes first. Also gives the size of the largest."""
    linked = {slot: {slot} for slot in known}
    for scope in scopes:
        for slot in scope:
            linked[slot].update(scope)

    def cells(slot: Slot) -> int:
        return prod(len(known[other]) for other in linked[slot])

    costs, order, largest = {slot: cells(slot) for slot in known}, [], 1
    while costs:
        order.append(slot := min(costs, key=costs.__getitem__))
        largest = max(largest, costs.pop(slot))
        for other in linked[slot] - {slot}:
            linked[other] = (linked[other] | linked[slot]) - {slot}
            costs[other] = cells(other)
    return order, largest


def _summed_out(slot: Slot, tables: list[Table], known: Outcomes) -> Table:
    present = {other for scope, _ in tables for other in scope}
    axes = tuple(other for other in known if other in present)
    shaped = (
        logs.reshape(*(len(known[axis]) if axis in scope else 1 for axis in axes), logs.shape[-1])
        for scope, logs in tables
    )
    return tuple(axis for axis in axes if axis != slot), log_sum(
        cleaned(reduce(np.add, shaped)), axes.index(slot)
    )

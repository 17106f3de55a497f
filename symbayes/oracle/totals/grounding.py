"""A model laid out as factors over single numbers, for one pattern of what is known."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from functools import cached_property, lru_cache
from typing import NamedTuple

import numpy as np

from symbayes.errors import Refusal
from symbayes.families.densities import support_of
from symbayes.model.structure import Model, Variable
from symbayes.notation import tree
from symbayes.notation.build import INFINITY, ONE, number
from symbayes.notation.tree import Dist, Index, Name, Node, names_in
from symbayes.oracle.floats.batches import Array, Env, Slot
from symbayes.oracle.totals import terms
from symbayes.oracle.totals.factors import Edge, Factor, Slots, Unknown
from symbayes.oracle.totals.planning import planned
from symbayes.oracle.totals.terms import Weight

_MOST_UNKNOWNS = 3_000


class Pattern(NamedTuple):
    """All that decides how a total is worked out, but for the numbers.

    The factors of `given` slots are left out where they would cancel in a conditional probability; if
    `flat`, their supports stay. `varied` are slots along which the caller wants to know the edges.
    """

    fixed: Slots
    events: tuple[Node, ...]
    lengths: tuple[tuple[str, int], ...]
    given: Slots = frozenset()
    flat: bool = False
    weight: Weight | None = None
    varied: Slots = frozenset()


@dataclass(frozen=True, eq=False)
class Grounded:
    model: Model
    pattern: Pattern

    @cached_property
    def _lengths(self) -> dict[str, int]:
        return dict(self.pattern.lengths)

    def _slots(self, node: Node) -> Iterator[Slot]:
        match node:
            case Index(Name(name), (tree.Num(position), *_)) if name in self._lengths:
                yield name, int(position)
            case Name(name) if name in self._lengths:
                yield from ((name, k + 1) for k in range(self._lengths[name]))
            case Name(name):
                yield name, 0
            case _:
                for child in tree.children(node):
                    yield from self._slots(child)

    @cached_property
    def _open_names(self) -> set[str]:
        return {name for name in self.model.variables if (name, 0) not in self.pattern.fixed}

    def scope(self, node: Node) -> Slots:
        """The unknowns that it mentions."""
        if self._open_names.isdisjoint(names_in(node)):
            return frozenset()
        return frozenset(s for s in self._slots(node) if s[0] in self._open_names) - self.pattern.fixed

    def _moving(self, node: Node) -> Slots:
        varied = self.pattern.varied
        mentioned = {name for name, _ in varied}.intersection(names_in(node))
        return self.scope(node) | (varied.intersection(self._slots(node)) if mentioned else frozenset())

    @cached_property
    def _assumptions(self) -> dict[str, list[Node]]:
        """By the variable that they truncate. Those that condition the whole model are under ""."""
        sorted_out: dict[str, list[Node]] = {"": []}
        varied = {name for name, _ in self.pattern.varied}
        for line in self.model.assumptions:
            for part in line.operands if isinstance(line, tree.And) else [line]:
                about = [name for name in names_in(part) if name in self.model.variables]
                if isinstance(part, tree.Ask) or not (about or varied.intersection(names_in(part))):
                    continue
                single = len(about) == 1 and (
                    self.model.variables[about[0]].index or about[0] not in self._lengths
                )
                sorted_out.setdefault(about[0] if single else "", []).append(part)
        return sorted_out

    @cached_property
    def _layout(self) -> tuple[list[Factor], list[Unknown]]:
        """Variables that nothing observed or asked depends on sum to 1, and are left out."""
        shape = terms.Shape(self.scope, self._moving)
        factors = shape.conditions([*self.pattern.events, *self._assumptions[""]], self.pattern.weight)
        needed = set(self.pattern.fixed).union(*(factor.scope for factor in factors))
        unknowns: list[Unknown] = []
        for variable in reversed(list(self.model.variables.values())):
            positions = sorted(position for name, position in needed if name == variable.name)
            for factor, own in self._terms(variable, positions, shape):
                needed |= factor.scope
                factors.append(factor)
                unknowns += reversed(own)
            if len(unknowns) > _MOST_UNKNOWNS:
                raise Refusal(f"confirming this takes more than the limit of {_MOST_UNKNOWNS:,} unknowns")
        return factors, unknowns[::-1]

    def _terms(
        self, variable: Variable, positions: list[int], shape: terms.Shape
    ) -> Iterator[tuple[Factor, list[Unknown]]]:
        name, letter = variable.name, variable.index
        if not positions:
            return
        given = self.pattern.given
        cancels = all((parent, 0) in given for parent in variable.parents)
        by_entry = letter and any(
            isinstance(part, Index) and Name(letter) in part.indices and self.scope(part.base)
            for part in tree.walk(variable.distribution)
        )
        if positions == [0] and by_entry:
            positions = list(range(1, self._lengths[name] + 1))
        for position in reversed(positions) if letter else [0]:
            flat = cancels and not given.isdisjoint([(name, 0), (name, position)])
            flat |= (
                cancels
                and not letter
                and bool(positions[0])
                and all((name, k) in given for k in positions)
                and len(positions) == self._lengths[name]
            )
            if flat and not self.pattern.flat:
                continue
            point = (
                Index(Name(name), (number(position) if position else Name(letter),)) if letter else Name(name)
            )
            renamed = {Name(letter): point.indices[0]} if letter and isinstance(point, Index) else {}
            distribution = (
                tree.replace_parts(variable.distribution, renamed) if position else variable.distribution
            )
            own = {Name(name): point, Index(Name(name), (Name(letter or ""),)): point}
            bounds = [tree.replace_parts(line, own | renamed) for line in self._assumptions.get(name, [])]
            factor = shape.density(distribution, point, bounds, flat)
            if letter and not position:
                factor = terms.over_draws(factor, name, letter, names_in(distribution, *bounds))
            slots = sorted(self.scope(point)) if position or not letter else []
            parents = factor.scope - set(slots)
            yield (
                replace(factor, owner=(name, position)),
                [_unknown(s, variable, distribution, parents) for s in slots],
            )

    @cached_property
    def edges(self) -> list[Edge]:
        """Those that no unknown moves."""
        return [e for factor in self._layout[0] for e in factor.edges if e.scope <= self.pattern.varied]

    @cached_property
    def total(self) -> Callable[[Env, int], Array]:
        factors, unknowns = self._layout
        run = planned(factors, unknowns)
        blanks: dict[str, list[int]] = {}
        for name, position in (unknown.slot for unknown in unknowns if unknown.slot[1]):
            blanks.setdefault(name, []).append(position - 1)
        if not blanks:
            return run

        def padded(env: Env, size: int) -> Array:
            return run(
                env | {name: blanked(env.get(name), self._lengths[name], blanks[name]) for name in blanks},
                size,
            )

        return padded


def blanked(vector: Array | None, length: int, positions: list[int]) -> Array:
    """A vector of this length that keeps what values it has, but for those at the positions."""
    result = np.full((length, 1, 1 if vector is None else vector.shape[-1]), np.nan)
    if vector is not None:
        result[: len(vector)] = vector[:length]
    result[positions] = np.nan
    return result


def _unknown(slot: Slot, variable: Variable, distribution: Node, parents: Slots) -> Unknown:
    supports = [s for leaf in tree.leaves(distribution) if isinstance(leaf, Dist) and (s := support_of(leaf))]
    if variable.index and any(support.axes for support in supports):
        raise Refusal(
            f"draws of {variable.name} that are not observed cannot be confirmed", "Give their values."
        )
    endless = variable.discrete and any(s.high == INFINITY and s.total is None for s in supports)
    return Unknown(
        slot,
        distribution,
        parents,
        variable.discrete,
        endless,
        any(s.total == ONE and not s.whole for s in supports),
    )


grounded = lru_cache(maxsize=4096)(Grounded)

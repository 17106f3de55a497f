"""A model laid out as factors over single numbers, for one pattern of what is known."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, field, replace
from functools import cached_property, lru_cache
from typing import NamedTuple

import numpy as np

from symbayes.distributions.densities import support_of
from symbayes.errors import TooLarge, Unsupported
from symbayes.expr import tree
from symbayes.expr.build import INFINITY, ONE, number
from symbayes.expr.tree import Dist, Index, Name, Node, names_in
from symbayes.model.structure import Model, Variable
from symbayes.verify.oracle.floats.batches import Array, Env, Slot, size_of
from symbayes.verify.oracle.totals import terms
from symbayes.verify.oracle.totals.factors import Edge, Factor, Slots, Unknown
from symbayes.verify.oracle.totals.planning import planned
from symbayes.verify.oracle.totals.terms import Weight

_MOST_UNKNOWNS = 3_000
_KEPT = 1024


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
    _last: dict[tuple[object, ...], tuple[list[Array | None], Array]] = field(default_factory=dict)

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
            positions = self._positions(variable, needed)
            if len(unknowns) + len(positions) > _MOST_UNKNOWNS:
                raise TooLarge(f"confirming this takes more than the limit of {_MOST_UNKNOWNS:,} unknowns")
            for position in reversed(positions):
                if self.pattern.flat or not self._cancels(variable, position):
                    factor, own = self._term(variable, position, shape)
                    needed |= factor.scope
                    factors.append(factor)
                    unknowns += reversed(own)
        return factors, unknowns[::-1]

    def _cancels(self, variable: Variable, position: int) -> bool:
        """Whether the draw at this position, or the whole variable, is given along with its parents."""
        name, given = variable.name, self.pattern.given
        entries = [position] if variable.index else range(1, self._lengths.get(name, 1) + 1)
        is_given = (name, 0) in given or all((name, k) in given for k in entries)
        return is_given and all((parent, 0) in given for parent in variable.parents)

    def _positions(self, variable: Variable, needed: set[Slot]) -> list[int]:
        """Of the draws that need a factor. Observed ones share one, at 0, unless each has an unknown."""
        positions = sorted(position for name, position in needed if name == variable.name)
        if variable.index is None:
            return [0] if positions else []
        parts = (part for part in tree.walk(variable.distribution) if isinstance(part, Index))
        by_draw = any(Name(variable.index) in part.indices and self.scope(part.base) for part in parts)
        return list(range(1, self._lengths[variable.name] + 1)) if positions == [0] and by_draw else positions

    def _term(self, variable: Variable, position: int, shape: terms.Shape) -> tuple[Factor, list[Unknown]]:
        name, letter = variable.name, variable.index
        point: Node = Name(name)
        renamed: dict[Node, Node] = {}
        if letter:
            index = number(position) if position else Name(letter)
            point, renamed = Index(point, (index,)), {Name(letter): index}
        distribution = (
            tree.replace_parts(variable.distribution, renamed) if position else variable.distribution
        )
        renamed |= {Name(name): point, Index(Name(name), (Name(letter or ""),)): point}
        bounds = [tree.replace_parts(line, renamed) for line in self._assumptions.get(name, [])]
        factor = shape.density(distribution, point, bounds, self._cancels(variable, position))
        if letter and not position:
            return terms.over_draws(factor, name, letter, names_in(distribution, *bounds)), []
        slots = self.scope(point)
        unknowns = [_unknown(slot, variable, distribution, factor.scope - slots) for slot in sorted(slots)]
        return replace(factor, owner=(name, position)), unknowns

    @cached_property
    def edges(self) -> list[Edge]:
        """The edges that depend on the varied slots alone, and on none that is summed out."""
        return [e for factor in self._layout[0] for e in factor.edges if e.scope <= self.pattern.varied]

    @property
    def is_formula(self) -> bool:
        """Whether the total is a product of densities, with nothing to sum or integrate over."""
        return not self._layout[1]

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

    @cached_property
    def _inputs(self) -> list[str]:
        pattern, model = self.pattern, self.model
        asked = names_in(*pattern.events, *(pattern.weight[:1] if pattern.weight else ()))
        known = {name for name, _ in pattern.fixed}
        return [n for n in {*model.symbols, *known, *asked} if n in known or n not in model.variables]

    def remembered_total(self, env: Env) -> Array:
        """An answer and the steps that lead to it often need the same total."""
        if self.is_formula:
            return self.total(env, size_of(env))
        values = [env.get(name) for name in self._inputs]
        key = (size_of(env), *(id(value) if value is None or value.ndim else value for value in values))
        last = self._last.get(key)
        if last is None:
            last = values, self.total(env, size_of(env))  # while the values are kept, their ids are their own
            self._last.clear()
            self._last[key] = last
        return last[1]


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
        raise Unsupported(
            f"draws of {variable.name} that are not observed cannot be confirmed", "Give their values."
        )
    endless = variable.discrete and any(s.high == INFINITY and s.total is None for s in supports)
    on_simplex = any(s.total == ONE and not s.whole for s in supports)
    if on_simplex and not all(isinstance(leaf, Dist) for leaf in tree.leaves(distribution)):
        remedy = "Move the choice to where the list is used: Multinomial(n, [1/3, 1/3, 1/3] if fair else p)."
        raise Unsupported(f"{variable.name} is sometimes a fixed list, which cannot be confirmed", remedy)
    return Unknown(slot, distribution, parents, variable.discrete, endless, on_simplex)


Ground = Callable[[Model, Pattern], Grounded]


def keep_groundings() -> Ground:
    """A function that lays a model out, and keeps the layouts that were last used with their plans."""
    return lru_cache(_KEPT)(Grounded)

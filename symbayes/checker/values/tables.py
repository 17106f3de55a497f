"""Probability without named distributions: a random joint table of the events and variables in a step."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from fractions import Fraction
from functools import cached_property, reduce
from math import prod
from random import Random
from typing import TYPE_CHECKING

import numpy as np

from symbayes.checker.knowledge import letters
from symbayes.checker.knowledge.facts import Given, Independence, variable_name
from symbayes.checker.values import fitting, inference
from symbayes.checker.values.events import parents
from symbayes.checker.values.variables import FALSE, MOMENTS, TRUE, Variables, asks_in
from symbayes.expr import arithmetic, tree
from symbayes.expr.arithmetic import Undefined, array, close, mp, real
from symbayes.expr.evaluate import Unknown
from symbayes.expr.tree import Ask, Index, Name, Node, Relation
from symbayes.expr.untyped import Value

if TYPE_CHECKING:
    from symbayes.checker.values.world import World


class Table(Variables):
    def outcomes(self, key: str) -> list[Value]:
        if key in self.sequences:
            return [
                array(row)
                for row in np.array(np.meshgrid(*self._entries(key))).reshape(self.sequences[key], -1).T
            ]
        _ = self.weights
        return self.domains[key]

    def _current(self, world: World, name: str, key: str) -> Value:
        """The value that a bare variable is at."""
        for spelling in (name, letters.other_case(name)):
            if spelling in world.values:
                return world.values[spelling]
        if key in self.sequences:
            return array(
                Random(f"{world.trial} {key} {k}").choice(row) for k, row in enumerate(self._entries(key))
            )
        if key in self.events:
            return TRUE
        return Random(f"{world.trial} {name.lower()}").choice(self.domains[key])

    def other_value(self, world: World, name: str) -> Value:
        key = self._key(name)
        if name in self.members:
            return FALSE
        current = self._current(world, name, key)
        return next(x for x in self.outcomes(key) if not close(x, current))

    def _at(self, key: str, value: Value) -> Value:
        if key in self.sequences:
            return reduce(np.logical_and, (self._at(f"{key}#{k}", x) for k, x in enumerate(value)))
        hits = np.array([close(outcome, value) for outcome in self.domains[key]])
        return hits[self.places[self.axes[key]]]

    def mask(self, world: World, events: Iterable[Node]) -> Value:
        return reduce(
            np.logical_and, (self._mask(world, event) for event in events), np.ones(self.shape, bool)
        )

    def _mask(self, world: World, event: Node) -> Value:
        match event:
            case tree.And(parts) | tree.Vector(parts):
                return self.mask(world, parts)
            case tree.Or(parts):
                return reduce(np.logical_or, (self._mask(world, part) for part in parts))
            case tree.Not(inner):
                return ~self._mask(world, inner)
            case Relation((left, right), ("!=",)):
                return ~self._mask(world, Relation((left, right), ("=",)))
            case Relation((left, right), ("=",)) if variable_name(left) and not self._is_random(right):
                return self._subject_at(world, left, right)
            case Relation():
                truths = np.zeros(self.shape, bool)
                for cells, there in self._cases(world, event):
                    truths |= cells & there.holds(event)
                return truths
            case Name("Omega"):
                return np.ones(self.shape, bool)
            case Name(name) if name in self.members:
                cells = self._at(self._key(name), name)
                return cells if world.values.get(name, TRUE) else ~cells
        return self._subject_at(world, event, None)

    def _is_random(self, node: Node) -> bool:
        return any(letters.is_capital(name) and name in self.domains for name in tree.names_in(node))

    def _subject_at(self, world: World, subject: Node, value: Node | None) -> Value:
        name = variable_name(subject) or ""
        key = self._key(name)
        if key not in self.domains and key not in self.sequences:
            raise Unknown(subject)
        if not isinstance(subject, Index):
            return self._at(
                key, self._current(world, name, key) if value is None else self._value(world, value, key)
            )
        index = subject.indices[0]
        position = self._value(world, index, key) if key in self.domains else world(index)
        if key in self.domains:
            return self._at(key, position)
        if not 1 <= position <= self.sequences[key]:
            raise Undefined("an index is out of range")
        current = self._current(world, name, key)[int(position) - 1]
        literal = None if value is None else self._literal(value)
        return self._at(f"{key}#{int(position) - 1}", current if literal is None else literal)

    def _value(self, world: World, node: Node, key: str) -> Value:
        if isinstance(node, Name) and node.text not in world.values:
            return self._literal(node) or self._current(world, node.text, key)
        return world(node)

    def _cases(self, world: World, node: Node) -> Iterator[tuple[Value, World]]:
        """Each joint outcome of the variables in the node: its cells, and a world where they have it."""
        names = [name for name in self.facts.reach([node], world.view.position) if self.variable_for(name)]
        names = [
            name
            for name in names
            if name == self._key(name) or (self._key(name) not in names and name not in world.values)
        ]
        keys = {name: self._key(name) for name in names}
        axes = sorted({self.axes[k] for key in keys.values() for k in self._keys_of(key)})
        for places in np.ndindex(*(self.shape[axis] for axis in axes)):
            chosen = dict(zip(axes, places, strict=True))
            cells = np.zeros(self.shape, bool)
            cells[tuple(chosen.get(axis, slice(None)) for axis in range(len(self.shape)))] = True
            values = {
                name: [self.domains[k][chosen[self.axes[k]]] for k in self._keys_of(key)]
                for name, key in keys.items()
            }
            yield (
                cells,
                world.where({n: array(v) if keys[n] in self.sequences else v[0] for n, v in values.items()}),
            )

    @cached_property
    def weights(self) -> Value:
        most = 6 if self.world.trial < 2 else 50
        weights = np.array([self.random.randint(1, most) for _ in range(prod(self.shape))]).reshape(
            self.shape
        )
        demands = [
            demand
            for given in self.givens
            for world in self._each_index(given)
            if (demand := self._demand(given, world))
        ]
        splits = [split for rule in self._independences() if (split := self._split(rule))]
        if demands or splits:
            weights = fitting.fitted(weights, demands, splits)
            self.world.trace.rough = True
        self._match_moments(weights)
        return weights

    def _independences(self) -> Iterator[Independence]:
        yield from (*self.facts.independences, *self.world.view.independences)
        roots = [key for key in (*self.domains, *self.sequences) if self._own_law(key)]
        yield Independence(tuple((key,) for key in roots))

    def _own_law(self, key: str) -> bool:
        law = self.world.law_of(key)
        return law is not None and not parents(self.world, law)

    def _split(self, rule: Independence) -> fitting.Split | None:
        def axes(names: Iterable[str]) -> list[int]:
            return [
                self.axes[k] for name in names if (key := self.variable_for(name)) for k in self._keys_of(key)
            ]

        if not all(map(self.variable_for, rule.given)):
            return None
        groups = [
            group
            for names in rule.groups
            for group in ([[axis] for axis in axes(names)] if len(names) == 1 else [axes(names)])
            if group
        ]
        return fitting.Split(groups, axes(rule.given)) if len(groups) > 1 else None

    def _each_index(self, given: Given) -> list[World]:
        """p(mᵢ) = 1/M is said of every i."""
        for index in sorted(self.facts.shapes.index_letters.intersection(tree.names_in(given.quantity))):
            if size := self.range_of(tree.Reduction("sum", given.quantity, Name(index))):
                return [self.world.where({index: Fraction(place + 1)}) for place in range(size)]
        return [self.world]

    def _demand(self, given: Given, world: World) -> fitting.Demand | None:
        def chance(ask: Ask) -> fitting.Chance:
            within = self.mask(world, ask.given)
            return fitting.Chance(within & self.mask(world, ask.targets), within)

        match given.quantity:
            case Ask("P" | "p") as ask:
                return fitting.Demand(chance(ask), float(real(world(given.value))))
            case Ask("odds") as ask:
                odds = float(real(world(given.value)))
                return fitting.Demand(chance(ask), odds / (1 + odds))
            case tree.Div(Ask() as top, Ask() as bottom):
                return fitting.Demand(chance(top), float(real(world(given.value))), chance(bottom))
        return None

    def _match_moments(self, weights: Value) -> None:
        """Shift and stretch each variable's outcomes until it has its stated mean and variance."""
        for key, axis in self.axes.items():
            name = key.split("#")[0]
            wanted = {head: self._stated_moment(name, head) for head in MOMENTS}
            if all(value is None for value in wanted.values()):
                continue
            shares = [
                real(Fraction(x))
                for x in np.moveaxis(weights, axis, 0).reshape(self.shape[axis], -1).sum(1).tolist()
            ]
            outcomes = [real(x) for x in self.domains[key]]
            mean = mp.fdot(shares, outcomes) / sum(shares)
            variance = mp.fdot(shares, [(x - mean) ** 2 for x in outcomes]) / sum(shares)
            stretch = 1 if wanted["Var"] is None else mp.sqrt(abs(real(wanted["Var"])) / variance)
            centre = mean if wanted["E"] is None else real(wanted["E"])
            self.domains[key] = [centre + stretch * (x - mean) for x in outcomes]
            self.world.trace.rough = True

    def _stated_moment(self, name: str, head: str) -> Value | None:
        for given in reversed(self.givens):
            match given.quantity:
                case Ask(stated, (Name() | Index() as target,), ()) if stated == head:
                    if self._key(variable_name(target) or "") == name:
                        return self.world(given.value)
        law = self.world.law_of(name)
        averaged = any(ask.head in MOMENTS for ask in asks_in(self.world, self.world.scope))
        formula = law and averaged and self._own_law(name) and inference.moment_formula(self.world, law, head)
        return self.world(formula) if formula else None

    def _share(self, cells: Value, within: Value) -> Value:
        part, whole = self.weights[cells & within].sum().item(), self.weights[within].sum().item()
        if not whole:
            raise Undefined("the condition has probability 0")
        return Fraction(part, whole) if isinstance(part, int) else mp.mpf(part / whole)

    def answer(self, world: World, node: Ask) -> Value:
        _ = self.weights
        if any(world.law_of(name) for name in tree.names_in(node)):
            world.trace.doubt = "what the distributions say of it could not be worked out"
        within = self.mask(world, node.given)
        if node.head in ("P", "p"):
            value = self._share(self.mask(world, node.targets), within)
        elif node.head in MOMENTS and len(node.targets) == 1:
            value = self._moment(world, node, within)
        else:
            raise Unknown(node)
        if not world.values:
            world.trace.values[node] = value
        return value

    def _moment(self, world: World, node: Ask, within: Value) -> Value:
        (target,) = node.targets
        if any(map(letters.estimated, tree.names_in(target))):
            world.trace.doubt = "nothing says how the estimate varies with the data"
        cases = [
            (share, there(target))
            for cells, there in self._cases(world, target)
            if (share := self._share(cells, within))
        ]
        mean = arithmetic.total(arithmetic.times(share, value) for share, value in cases)
        if node.head == "E":
            return mean
        gaps = [(share, arithmetic.minus(value, mean)) for share, value in cases]
        transpose = arithmetic.FUNCTIONS["transpose"]
        return arithmetic.total(arithmetic.product([share, gap, transpose(gap)]) for share, gap in gaps)

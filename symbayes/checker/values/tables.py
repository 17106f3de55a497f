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
from symbayes.checker.values import estimates, fitting, inference
from symbayes.checker.values.draws import Drawer
from symbayes.families.domains import REAL
from symbayes.notation import arithmetic, tree
from symbayes.notation.arithmetic import Undefined, Value, array, close, mp, real
from symbayes.notation.build import rational
from symbayes.notation.evaluate import Unknown
from symbayes.notation.tree import Apply, Ask, Index, Name, Node, Relation

if TYPE_CHECKING:
    from symbayes.checker.values.world import World

_MOST_CELLS = 20_000
_MOMENTS = ("E", "Var")
_TRUE, _FALSE = Fraction(1), Fraction(0)


def asks_in(world: World, nodes: Iterable[Node]) -> Iterator[Ask]:
    """With odds, covariances and their like spelt out."""
    for part in world.facts.expansion(nodes, world.view.position):
        if isinstance(part, Ask):
            spelt_out = inference.in_probabilities(part)
            yield from (part,) if spelt_out is None else asks_in(world, [spelt_out])
        elif isinstance(part, Apply) and variable_name(part.head) not in world.facts.definitions:
            try:
                yield from asks_in(world, [estimates.usual_meaning(world, part)])
            except Unknown:
                continue


def atoms(events: Iterable[Node]) -> Iterator[Node]:
    for event in events:
        if isinstance(event, tree.And | tree.Or | tree.Not | tree.Vector):
            yield from atoms(tree.children(event))
        else:
            yield event


class Table:
    """`domains` lists each variable's outcomes. An entry of a sequence is a variable of its own: `x#2`."""

    def __init__(self, world: World) -> None:
        self.world, self.facts = world.concrete(), world.facts
        self.random = Random(f"{world.trial} table {world.view.shuffle}")
        self.domains: dict[str, list[Value]] = {}
        self.members = {name: group for group in self.facts.partitions for name in group}
        self.sequences: dict[str, int] = {}
        self.listed: set[str] = set()
        self.events: set[str] = set()
        asks = list(asks_in(self.world, world.scope))
        self.givens = self._relevant_givens(asks)
        asks += asks_in(self.world, [given.quantity for given in self.givens])
        self.capitals = {name for name in tree.names_in(*asks) if letters.is_capital(name)}
        self._declare_all(asks, world.scope)
        if prod(map(len, self.domains.values())) > _MOST_CELLS:
            raise Undefined("there are too many variables for a table")
        self.axes = {key: axis for axis, key in enumerate(self.domains)}
        self.shape = tuple(map(len, self.domains.values()))
        self.places = np.indices(self.shape)

    def _relevant_givens(self, asks: list[Ask]) -> list[Given]:
        view, facts = self.world.view, self.facts
        stated = [*(facts.later_givens if view.later_givens else ()), *facts.givens]
        waiting = list(
            {given.quantity: given for given in stated if given.position != view.position}.values()
        )

        def subjects(*nodes: Node) -> set[str]:
            names = {name.lower() for name in tree.names_in(*nodes) if name not in facts.shapes.index_letters}
            return names | {
                other.lower() for name in tree.names_in(*nodes) for other in self.members.get(name, ())
            }

        chosen, names = [], subjects(*asks)
        while more := [given for given in waiting if subjects(given.quantity) & names]:
            chosen += more
            waiting = [given for given in waiting if given not in more]
            names |= subjects(*(given.quantity for given in more))
        return chosen

    def _key(self, name: str) -> str:
        if name in self.members:
            return self.members[name][0]
        other = letters.other_case(name)
        return (
            other if other in self.capitals or (name not in self.capitals and other in self.domains) else name
        )

    def variable_for(self, name: str) -> str | None:
        key = self._key(name)
        return key if (key in self.domains or key in self.sequences) and name not in self.listed else None

    def outcomes(self, key: str) -> list[Value]:
        if key in self.sequences:
            return [
                array(row)
                for row in np.array(np.meshgrid(*self._entries(key))).reshape(self.sequences[key], -1).T
            ]
        _ = self.weights
        return self.domains[key]

    def _entries(self, key: str) -> list[Value]:
        return [array(self.domains[f"{key}#{place}"]) for place in range(self.sequences[key])]

    def range_of(self, node: tree.Big) -> int | None:
        """How many values the index of a sum without limits takes."""
        for part in tree.walk(node.body):
            if (
                isinstance(part, Index)
                and node.index in part.indices
                and (key := self.variable_for(variable_name(part) or ""))
            ):
                return self.sequences.get(key) or len(self.domains[key])
        return None

    def _declare_all(self, asks: list[Ask], scope: tuple[Node, ...]) -> None:
        events = [
            atom for ask in asks for atom in atoms(ask.given + (() if ask.head in _MOMENTS else ask.targets))
        ]
        parts = list(self.facts.expansion(scope, self.world.view.position))
        ranged = {variable_name(p.index) for p in parts if isinstance(p, tree.Big) and p.index}
        ranged |= {variable_name(p.variable) for p in parts if isinstance(p, tree.Integral)}
        for name in self._averaged(asks, scope):
            self._declare_quantity(name)
        for atom in sorted(events, key=lambda atom: not isinstance(atom, Relation | Index)):
            self._declare(atom, ranged)

    def _averaged(self, asks: list[Ask], scope: tuple[Node, ...]) -> list[str]:
        """Which names under an expectation are random."""
        targets = [target for ask in asks if ask.head in _MOMENTS for target in ask.targets]
        position, shapes = self.world.view.position, self.facts.shapes
        inside = [
            name for name in sorted(self.facts.reach(targets, position)) if not self.world.definition(name)
        ]
        inside = [name for name in inside if name not in shapes.index_letters | shapes.counts()]
        outside = set(tree.names_in(*map(_without_asks, scope)))
        outside -= {name for part in scope for big in tree.walk(part) for name in _bound_by(big)}
        everywhere = (part for node in self.facts.nodes for part in tree.walk(node))
        alone = {
            variable_name(p.targets[0])
            for p in everywhere
            if isinstance(p, Ask) and p.head in _MOMENTS and p.targets
        }
        free = [name for name in inside if name not in outside]
        likely = [
            name
            for name in free
            if name in alone
            or self.world.law_of(name)
            or letters.estimated(name)
            or letters.letter(name) == "epsilon"
            or (letters.is_capital(name) and (name in shapes.indexed or shapes.rank(name) < 2))
        ]
        return likely or free

    def _declare_quantity(self, name: str) -> None:
        key, shapes = self._key(name), self.facts.shapes
        if name in shapes.indexed and shapes.rank(name) == 1:
            self._declare_sequence(name, [Fraction(x) for x in self.random.sample(range(-3, 8), 2)])
        elif shapes.rank(name):
            self.domains[key] = [
                Drawer(self.world, name, str(k)).within(REAL, shapes.rank(name)) for k in range(3)
            ]
        else:
            self.domains[key] = [Fraction(x) for x in sorted(self.random.sample(range(1, 9), 3))]

    def _declare_sequence(self, name: str, outcomes: list[Value]) -> None:
        key = self._key(name)
        if key not in self.sequences:
            self.sequences[key] = Drawer(self.world, name).length(0)
            self.domains |= {f"{key}#{place}": list(outcomes) for place in range(self.sequences[key])}

    def _declare(self, atom: Node, ranged: set[str | None]) -> None:
        subject = atom.operands[0] if isinstance(atom, Relation) else atom
        name = variable_name(subject)
        if name is None or (isinstance(atom, Relation) and atom.operators not in (("=",), ("!=",))):
            if not isinstance(atom, Relation):
                raise Unknown(atom)
            self.world.trace.doubt = "it turns on the values that a variable can take"
            for other in [n for n in tree.names_in(atom) if letters.is_capital(n)] or tree.names_in(atom)[:1]:
                if not self.variable_for(other):
                    self._declare_quantity(other)
            return
        key = self._key(name)
        if (
            isinstance(atom, Relation)
            and (value := variable_name(atom.operands[1]))
            and isinstance(atom.operands[1], Index)
        ) and not isinstance(subject, Index):
            self.listed.add(value)
            size = Drawer(self.world, value).length(0)
            self.domains[key] = [Fraction(x) for x in sorted(self.random.sample(range(1, 12), size))]
            self.world.fix(value, array(self.domains[key]))
        if key in self.domains or key in self.sequences:
            return
        if name in self.members:
            self.domains[key] = list(self.members[name])
        elif isinstance(subject, Index) and not isinstance(atom, Relation) and self._is_partition(name):
            self.domains[key] = [Fraction(k + 1) for k in range(Drawer(self.world, name).length(0))]
        elif isinstance(subject, Index):
            self._declare_sequence(name, [_TRUE, _FALSE])
        elif isinstance(atom, Relation):
            self.domains[key] = self._stated_outcomes(name)
        elif {name, name.lower()} & ranged or (
            not letters.is_capital(name) and len(letters.letter(name)) == 1
        ):
            self.domains[key] = [Fraction(x) for x in ((1, 2, 4) if len(self.domains) < 4 else (1, 2))]
        else:
            self.domains[key] = [_TRUE, _FALSE]
            self.events.add(key)

    def _is_partition(self, name: str) -> bool:
        """Whether A₁, A₂, ... are the cases of one variable. If a product runs over them, they are draws."""
        parts = [part for node in self.facts.nodes for part in tree.walk(node)]
        over = [
            p
            for p in parts
            if isinstance(p, tree.Big) and p.index and Index(Name(name), (p.index,)) in tree.walk(p.body)
        ]
        events = [atom for p in parts if isinstance(p, Ask) for atom in atoms(p.targets + p.given)]
        innermost = [p for p in over if not any(q in over for q in tree.walk(p.body))]
        return bool(over) and all(p.kind == "sum" for p in innermost) and Name(name) not in events

    def _stated_outcomes(self, name: str) -> list[Value]:
        values = [
            part.operands[1]
            for node in self.facts.nodes
            for ask in tree.walk(node)
            if isinstance(ask, Ask)
            for part in atoms(ask.targets + ask.given)
            if isinstance(part, Relation) and part.operands[0] == Name(name)
        ]
        stated = list(dict.fromkeys(x for x in map(self._literal, values) if x is not None))
        if len(stated) >= 2:
            if set(stated) != {_TRUE, _FALSE}:
                self.world.trace.doubt = "it turns on the values that a variable can take"
            return stated
        spare = [Fraction(x) for x in ((1, 0) if stated in ([_TRUE], [_FALSE]) else (1, 2, 4))]
        return list(dict.fromkeys([*stated, *spare]))[:3]

    def _literal(self, node: Node) -> Value | None:
        if isinstance(node, tree.Label) or (isinstance(node, Name) and not _is_symbol(node.text)):
            return node.text
        return rational(node)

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
            return _TRUE
        return Random(f"{world.trial} {name.lower()}").choice(self.domains[key])

    def other_value(self, world: World, name: str) -> Value:
        key = self._key(name)
        if name in self.members:
            return _FALSE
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
            case Name(name) if name in self.members:
                cells = self._at(self._key(name), name)
                return cells if world.values.get(name, _TRUE) else ~cells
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

    def _keys_of(self, key: str) -> list[str]:
        return [f"{key}#{place}" for place in range(self.sequences[key])] if key in self.sequences else [key]

    @cached_property
    def weights(self) -> Value:
        most = 6 if self.world.trial < 2 else 50
        weights = np.array([self.random.randint(1, most) for _ in range(prod(self.shape))]).reshape(
            self.shape
        )
        demands = [demand for given in self.givens if (demand := self._demand(given))]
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
        return law is not None and not inference.parents(self.world, law)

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

    def _demand(self, given: Given) -> fitting.Demand | None:
        def chance(ask: Ask) -> fitting.Chance:
            within = self.mask(self.world, ask.given)
            return fitting.Chance(within & self.mask(self.world, ask.targets), within)

        match given.quantity:
            case Ask("P" | "p") as ask:
                return fitting.Demand(chance(ask), float(real(self.world(given.value))))
            case Ask("odds") as ask:
                odds = float(real(self.world(given.value)))
                return fitting.Demand(chance(ask), odds / (1 + odds))
            case tree.Div(Ask() as top, Ask() as bottom):
                return fitting.Demand(chance(top), float(real(self.world(given.value))), chance(bottom))
        return None

    def _match_moments(self, weights: Value) -> None:
        """Shift and stretch each variable's outcomes until it has its stated mean and variance."""
        for key, axis in self.axes.items():
            name = key.split("#")[0]
            wanted = {head: self._stated_moment(name, head) for head in _MOMENTS}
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
        averaged = any(ask.head in _MOMENTS for ask in asks_in(self.world, self.world.scope))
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
        elif node.head in _MOMENTS and len(node.targets) == 1:
            value = self._moment(world, node, within)
        else:
            raise Unknown(node)
        if not world.values:
            world.trace.values[node] = value
        return value

    def _moment(self, world: World, node: Ask, within: Value) -> Value:
        (target,) = node.targets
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


def _is_symbol(name: str) -> bool:
    """Whether what follows `X =` is a value in general, as x and c are, and not an outcome's own name."""
    return not letters.is_capital(name) and (
        (len(letters.letter(name)) == 1 and name[0].isalpha()) or letters.is_parameter_like(name)
    )


def _without_asks(node: Node) -> Node:
    moment = isinstance(node, Ask) or (
        isinstance(node, Apply) and variable_name(node.head) in ("Cov", "cov", "SD", "sd")
    )
    return tree.Vector(()) if moment else tree.rebuilt(node, _without_asks)


def _bound_by(node: Node) -> tuple[str, ...]:
    if isinstance(node, tree.Big) and node.index:
        return (node.index.text,)
    return tree.names_in(node.variable) if isinstance(node, tree.Integral) else ()

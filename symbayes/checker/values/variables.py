"""The events and random variables of a step that names no distribution, and the outcomes of each."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from fractions import Fraction
from math import prod
from random import Random
from typing import TYPE_CHECKING

import numpy as np

from symbayes.checker.knowledge import letters
from symbayes.checker.knowledge.facts import Given, variable_name
from symbayes.checker.values import estimates, inference
from symbayes.checker.values.draws import Drawer
from symbayes.distributions.domains import REAL
from symbayes.expr import tree
from symbayes.expr.arithmetic import Undefined, array
from symbayes.expr.build import rational
from symbayes.expr.evaluate import Unknown
from symbayes.expr.tree import Apply, Ask, Index, Name, Node, Relation
from symbayes.expr.untyped import Value

if TYPE_CHECKING:
    from symbayes.checker.values.world import World

_MOST_CELLS = 20_000
MOMENTS = ("E", "Var")
TRUE, FALSE = Fraction(1), Fraction(0)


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


class Variables:
    """`domains` lists each one's outcomes. An entry of a sequence is a variable of its own: `x#2`."""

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
        if name in self.facts.shapes.counts():
            return name
        other = letters.other_case(name)
        return (
            other if other in self.capitals or (name not in self.capitals and other in self.domains) else name
        )

    def variable_for(self, name: str) -> str | None:
        key = self._key(name)
        return key if (key in self.domains or key in self.sequences) and name not in self.listed else None

    def _entries(self, key: str) -> list[Value]:
        return [array(self.domains[f"{key}#{place}"]) for place in range(self.sequences[key])]

    def range_of(self, node: tree.Reduction) -> int | None:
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
            atom for ask in asks for atom in atoms(ask.given + (() if ask.head in MOMENTS else ask.targets))
        ]
        parts = list(self.facts.expansion(scope, self.world.view.position))
        ranged = {variable_name(p.index) for p in parts if isinstance(p, tree.Reduction) and p.index}
        ranged |= {variable_name(p.variable) for p in parts if isinstance(p, tree.Integral)}
        for name in self._averaged(asks, scope):
            self._declare_quantity(name)
        for atom in sorted(events, key=lambda atom: not isinstance(atom, Relation | Index)):
            self._declare(atom, ranged)

    def _averaged(self, asks: list[Ask], scope: tuple[Node, ...]) -> list[str]:
        """Which names under an expectation are random."""
        targets = [target for ask in asks if ask.head in MOMENTS for target in ask.targets]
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
            if isinstance(p, Ask) and p.head in MOMENTS and p.targets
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
            self._declare_sequence(name, [TRUE, FALSE])
        elif isinstance(atom, Relation):
            self.domains[key] = self._stated_outcomes(name)
        elif {name, name.lower()} & ranged or (
            not letters.is_capital(name) and len(letters.letter(name)) == 1
        ):
            self.domains[key] = [Fraction(x) for x in ((1, 2, 4) if len(self.domains) < 4 else (1, 2))]
        else:
            self.domains[key] = [TRUE, FALSE]
            self.events.add(key)

    def _is_partition(self, name: str) -> bool:
        """Whether A₁, A₂, ... are the cases of one variable. If a product runs over them, they are draws."""
        parts = [part for node in self.facts.nodes for part in tree.walk(node)]
        over = [
            p
            for p in parts
            if isinstance(p, tree.Reduction)
            and p.index
            and Index(Name(name), (p.index,)) in tree.walk(p.body)
        ]
        asks = (part for side in self.world.scope for part in tree.walk(side) if isinstance(part, Ask))
        events = [atom for ask in asks for atom in atoms(ask.targets + ask.given)]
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
            if set(stated) != {TRUE, FALSE}:
                self.world.trace.doubt = "it turns on the values that a variable can take"
            return stated
        spare = [Fraction(x) for x in ((1, 0) if stated in ([TRUE], [FALSE]) else (1, 2, 4))]
        return list(dict.fromkeys([*stated, *spare]))[:3]

    def _literal(self, node: Node) -> Value | None:
        if isinstance(node, tree.Label) or (isinstance(node, Name) and not _is_symbol(node.text)):
            return node.text
        return rational(node)

    def _keys_of(self, key: str) -> list[str]:
        return [f"{key}#{place}" for place in range(self.sequences[key])] if key in self.sequences else [key]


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
    if isinstance(node, tree.Reduction) and node.index:
        return (node.index.text,)
    return tree.names_in(node.variable) if isinstance(node, tree.Integral) else ()

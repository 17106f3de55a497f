"""What the events in a probability say of a document's random variables."""

from __future__ import annotations

from collections.abc import Hashable, Iterable
from dataclasses import dataclass, field
from fractions import Fraction
from typing import TYPE_CHECKING

from symbayes.checker.knowledge import letters
from symbayes.checker.knowledge.facts import Law, is_vector_law, variable_name
from symbayes.expr import tree
from symbayes.expr.arithmetic import array, close, is_array
from symbayes.expr.build import ONE, TWO
from symbayes.expr.evaluate import Unknown
from symbayes.expr.tree import Dist, Index, Name, Node, Relation
from symbayes.expr.untyped import Value
from symbayes.model.distributions import is_yes_no

if TYPE_CHECKING:
    from symbayes.checker.values.world import World


def parents(world: World, law: Law) -> set[str]:
    names = world.facts.reach([law.body], world.view.position)
    own = {law.name, law.point, world.facts.partners.get(law.name, ("",))[0]}
    return {found.name for name in names - own if (found := world.law_of(name))} - own


def observed(world: World) -> list[str]:
    """The data: what the query observes, or else the variables on which no other depends."""
    query = world.facts.query
    if query and query.observed:
        return [name for name in query.observed if name in world.laws]
    causes = {parent for law in world.laws.values() for parent in parents(world, law)}
    leaves = [name for name in world.laws if name not in causes and not letters.is_parameter_like(name)]
    leaves = [name for name in leaves if not letters.is_prediction(name)]
    # Beside data y, an X with a distribution belongs to a result that is being quoted.
    values = [name for name in leaves if world.facts.model or not letters.is_capital(name)]
    return values or leaves


@dataclass
class Events:
    """`fixed` gives variables their values; `entries` says which entries are meant, if not all."""

    fixed: dict[str, Value] = field(default_factory=dict)
    entries: dict[str, set[int]] = field(default_factory=dict)
    tests: list[Node] = field(default_factory=list)
    settings: dict[str, Value] = field(default_factory=dict)
    others: list[str] = field(default_factory=list)
    reparameterized: bool = False
    """σ² is named where 1/σ² has the distribution. That does for a condition, but not for a density."""

    def key(self) -> Hashable:
        fixed = tuple(
            (name, hashable(value), frozenset(self.entries.get(name, ())))
            for name, value in self.fixed.items()
        )
        return fixed, tuple(self.tests)

    def read(self, world: World, nodes: Iterable[Node], truths: bool) -> Events:
        """With `truths`, a bare yes/no variable is the event that it holds."""
        for node in nodes:
            self._read(world, node, truths)
        return self

    def _read(self, world: World, node: Node, truths: bool) -> None:
        match node:
            case tree.And(parts) | tree.Vector(parts):
                self.read(world, parts, truths)
            case Name(name) if not world.law_of(name) and (event := _named_event(world, name)):
                self.read(world, event, truths)
            case Relation((Name(name), value), ("=",)) if not random_in(world, Name(name)):
                self.settings[name] = world(value)
            case Relation((left, right), ("=",)) if law_for(world, left) and not _is_random(
                world, right, left
            ):
                self._fix(world, left, world(right))
            case tree.Not(inner) if (
                (law := law_for(world, inner)) and _is_yes_no(law) and not isinstance(inner, Relation)
            ):
                self._fix(world, inner, 1 - self._current(world, inner, truths=True))
            case Name() | Index() | tree.Pow() if law_for(world, node):
                self._fix(world, node, self._current(world, node, truths))
            case Name(name) | tree.Pow(Name(name)) if (twin := world.facts.partners.get(name)) and twin[
                0
            ] in world.laws:
                self.fixed[twin[0]] = world(twin[1])
                self.reparameterized = True
            case Name(name) | tree.Pow(Name(name)) if estimate := letters.estimated(name):
                self.settings[estimate[0]] = world(Name(name))
                if estimate[0] in world.laws:
                    self.fixed[estimate[0]] = world(Name(name))
            case Name(name) | Index(Name(name)) | tree.Pow(Name(name)) if not random_in(world, node):
                self.others.append(name)
            case Name(name) if _is_event(world, name):
                self.tests.append(node)
            case Relation() | tree.Or() | tree.Not() if random_in(world, node):
                self.tests.append(node)
            case _:
                raise Unknown(node)

    def _current(self, world: World, node: Node, truths: bool) -> Value:
        law = law_for(world, node)
        assert law is not None
        name = variable_name(node) or ""
        single = isinstance(node, Index) or not world.facts.shapes.rank(name)
        if (
            truths
            and single
            and _is_yes_no(law)
            and name not in world.values
            and (_names_an_event(world, name) or _is_numbered(world, node))
        ):
            return Fraction(1)
        return world(node)

    def _fix(self, world: World, node: Node, value: Value) -> None:
        law = law_for(world, node)
        assert law is not None
        if isinstance(node, Index) and variable_name(node) not in world.view.scalars:
            if len(node.indices) > 1 or (is_vector_law(law) and not law.index):
                raise Unknown(node)
            place = int(world(node.indices[0])) - 1
            if law.name in self.fixed and law.name not in self.entries:
                self.entries[law.name] = set(range(len(self.fixed[law.name])))
            if law.name not in self.fixed:
                self.fixed[law.name], self.entries[law.name] = world(node.base), set()
            row = list(self.fixed[law.name])
            row += row[-1:] * (place + 1 - len(row))
            self.fixed[law.name] = array([*row[:place], value, *row[place + 1 :]])
            self.entries[law.name].add(place)
        elif law.name in self.fixed and not close(self.fixed[law.name], value):
            self.tests.append(Relation((ONE, TWO), ("=",)))
        else:
            self.fixed[law.name] = value


def law_for(world: World, node: Node) -> Law | None:
    name = variable_name(node)
    return None if name is None else world.law_of(name)


def _is_yes_no(law: Law) -> bool:
    return law.point is None and all(map(is_yes_no, tree.leaves(law.body)))


def _names_an_event(world: World, name: str) -> bool:
    """In a text, P(x | θ) for x ~ Bernoulli(θ) is the mass function, not the chance that x is 1."""
    model = world.facts.model
    return len(letters.letter(name)) > 1 or letters.is_capital(name) or bool(model and name not in "xyk")


def _is_numbered(world: World, node: Node) -> bool:
    """Under a model, x₂ in a probability says that the second draw is a success."""
    return world.facts.model is not None and isinstance(node, Index) and isinstance(node.indices[0], tree.Num)


def _is_event(world: World, name: str) -> bool:
    definition = world.definition(name)
    return bool(
        definition
        and isinstance(definition.bodies[0], Relation | tree.And | tree.Or | tree.Not | tree.IfElse)
    )


def _named_event(world: World, name: str) -> tuple[Node, ...]:
    definition = world.definition(name)
    if definition and isinstance(definition.bodies[0], Relation | tree.And | tree.Vector | Name | tree.Not):
        return definition.bodies[:1] if random_in(world, definition.bodies[0]) else ()
    if name in letters.DATA_SETS and name not in world.facts.domains:
        if not observed(world):
            raise Unknown(Name(name))
        world.trace.doubt = "up to a factor"
        return tuple(map(Name, observed(world)))
    if world.facts.model and name in world.facts.model.labels:
        owners = [law for law in world.laws.values() if tree.Label(name) in _listed(law)]
        return (Relation((Name(owners[0].name), tree.Label(name)), ("=",)),) if len(owners) == 1 else ()
    return ()


def _listed(law: Law) -> list[Node]:
    choices = [leaf for leaf in tree.leaves(law.body) if isinstance(leaf, Dist)]
    return [part for choice in choices for part in tree.walk(choice)]


def random_in(world: World, *nodes: Node) -> set[str]:
    names = world.facts.reach(nodes, world.view.position)
    capitals = {name for name in names if name in world.laws}
    values = {name for name in names - capitals if letters.is_capital(name) and world.law_of(name)}
    return capitals | {letters.other_case(name) for name in values}


def _is_random(world: World, right: Node, left: Node) -> bool:
    """In `X = x` and `k = k_0` the right side is a value, but in `pick = car` it is random too."""
    named = {name for name in tree.names_in(right) if name in world.laws and name not in world.values}
    return bool(named - {letters.other_case(variable_name(left) or "")})


def hashable(value: Value) -> Hashable:
    return tuple(map(hashable, value)) if is_array(value) else value

"""Definitions, distributions and stated values, each with the place in the document where it stands."""

from collections.abc import Hashable, Iterable, Iterator
from dataclasses import dataclass, field
from fractions import Fraction
from typing import Any

from symbayes.checker.knowledge import letters
from symbayes.checker.knowledge.shapes import Shapes
from symbayes.distributions.domains import Domain
from symbayes.expr import tree
from symbayes.expr.build import ONE, TWO, add, call, div, mul, sub
from symbayes.expr.tree import Apply, Ask, Index, Name, Node
from symbayes.model.structure import Model, Query

BEFORE_ALL = -1
"""The position of what a model comment says. Steps count from 0."""


@dataclass(frozen=True, eq=False)
class Definition:
    """`head` is a name, an entry, a function or a quantity. Its value is the first body that has one.

    `slip` is the line of the wrong step that it comes from. It counts before its own position only if
    it `reaches_back`.
    """

    head: Node
    bodies: tuple[Node, ...]
    position: int
    up_to_a_factor: bool = False
    reaches_back: bool = False
    slip: int | None = None
    observed: bool = False
    """It gives a random variable the value that it was seen to have."""

    @property
    def is_plug_in(self) -> bool:
        """Whether a model names a query's answer, which is then a constant to the rest of the model."""
        return self.position == BEFORE_ALL and isinstance(self.bodies[0], Ask)

    @property
    def is_number(self) -> bool:
        """Whether it is one of the problem's numbers, without which a step may hold in general."""
        body = self.bodies[0]
        plain = not any(isinstance(part, Name | tree.Vector | Ask | tree.Label) for part in tree.walk(body))
        return (plain or (self.observed and not isinstance(body, tree.Vector))) and isinstance(
            self.head, Name
        )


@dataclass(frozen=True, eq=False)
class Law:
    """A random variable's distribution or, with a `point` to stand for the variable, its density."""

    name: str
    index: str | None
    body: Node
    position: int
    point: str | None = None
    up_to_a_factor: bool = False
    replaces: frozenset[str] = frozenset()
    """The data that a mistaken posterior has already taken in."""
    slip: int | None = None


@dataclass(frozen=True)
class Given:
    """A stated probability, odds, ratio of probabilities, moment, or summary of the data."""

    quantity: Node
    value: Node
    position: int


@dataclass(frozen=True)
class Independence:
    """The groups of variables are mutually independent, given some others."""

    groups: tuple[tuple[str, ...], ...]
    given: tuple[str, ...] = ()


@dataclass(frozen=True)
class Condition:
    """An equation to solve for `unknown`.

    It is `implied` if nobody put the derivative to zero, and `unwritten` if nobody even took it.
    """

    left: Node
    right: Node
    unknown: Node
    line: int
    implied: bool = False
    unwritten: bool = False
    slip: int | None = None


@dataclass
class Facts:
    model: Model | None = None
    query: Query | None = None
    shapes: Shapes = field(default_factory=Shapes)
    definitions: dict[Hashable, list[Definition]] = field(default_factory=dict)
    rival_definitions: dict[Hashable, list[Definition]] = field(default_factory=dict)
    laws: list[Law] = field(default_factory=list)
    givens: list[Given] = field(default_factory=list)
    later_givens: list[Given] = field(default_factory=list)
    summaries: list[Given] = field(default_factory=list)
    independences: list[Independence] = field(default_factory=list)
    partitions: list[tuple[str, ...]] = field(default_factory=list)
    """Events of which exactly one holds."""
    bounds: list[tuple[int, Node]] = field(default_factory=list)
    domains: dict[str, Domain] = field(default_factory=dict)
    partners: dict[str, tuple[str, Node]] = field(default_factory=dict)
    """For τ = 1/σ²: each of the two names, with the other and the formula for that other."""
    declarations: set[int] = field(default_factory=set)
    """The positions of the steps that introduce a name or a distribution."""
    restatements: set[int] = field(default_factory=set)
    nodes: list[Node] = field(default_factory=list)
    names: set[str] = field(default_factory=set)
    signed: set[str] = field(default_factory=set)
    worded: set[str] = field(default_factory=set)
    """The names that the prose speaks of."""
    clouded: set[str] = field(default_factory=set)
    """The names that an unreadable formula may say something about."""
    prose: str = ""
    magnitude: Fraction = Fraction(0)
    """The largest number that is stated, which the domain may begin beyond."""
    effort: int = 0
    """How many more points of integrals and maxima the work in hand may evaluate."""
    worked_out: dict[Hashable, Any] = field(default_factory=dict)
    """Sums, integrals and maxima that several steps may need."""

    def define(self, definition: Definition) -> None:
        self.definitions.setdefault(key_of(definition.head), []).append(definition)

    def definition(self, key: Hashable, position: int, slips: bool = False) -> Definition | None:
        """The latest before this position, or else the first after it."""
        known = [entry for entry in self.definitions.get(key, ()) if slips or entry.slip is None]
        earlier = [entry for entry in known if entry.position < position]
        if earlier:
            return max(reversed(earlier), key=lambda entry: entry.position)
        return next((entry for entry in known if entry.reaches_back and entry.position > position), None)

    def laws_at(self, position: int, slips: bool = False, first: bool = False) -> dict[str, Law]:
        """Each variable's latest distribution or, if asked or if it has none yet, its first."""
        chosen: dict[str, Law] = {}
        for law in self.laws:
            if law.slip is None and (law.name not in chosen or (law.position < position and not first)):
                chosen[law.name] = law
        for law in self.laws if slips else ():
            if law.slip is not None:
                chosen = {name: other for name, other in chosen.items() if name not in law.replaces}
                chosen[law.name] = law
        return chosen

    def expansion(self, nodes: Iterable[Node], position: int) -> Iterator[Node]:
        """Every part of the nodes, and of the definitions that they use."""
        waiting, seen = list(nodes), set[Hashable]()
        while waiting:
            for part in tree.walk(waiting.pop()):
                yield part
                if isinstance(part, Name | Ask) and (key := key_of(part)) not in seen:
                    seen.add(key)
                    if (definition := self.definition(key, position)) and not definition.is_plug_in:
                        waiting.append(definition.bodies[0])

    def reach(self, nodes: Iterable[Node], position: int) -> set[str]:
        """Every name that the nodes turn on."""
        names = {part.text for part in self.expansion(nodes, position) if isinstance(part, Name)}
        return names | {self.partners[name][0] for name in names & self.partners.keys()}

    def estimates_of(self, parameter: str) -> list[str]:
        return [name for name in self.names if (letters.estimated(name) or [None])[0] == parameter]


def is_vector_law(law: Law) -> bool:
    return isinstance(law.body, tree.Dist) and law.body.family in (
        "Multinomial",
        "Dirichlet",
        "MultivariateNormal",
    )


def variable_name(node: Node) -> str | None:
    """The variable that a node stands for: x for x, xᵢ and x = 3, and "sigma²" for σ²."""
    match node:
        case Name(name) | Index(Name(name)):
            return name
        case tree.Pow(Name(name), exponent) if exponent == TWO:
            return f"{name}²"
        case tree.Relation((left, _), ("=",)):
            return variable_name(left)
    return None


def key_of(head: Node) -> Hashable:
    """What definitions of the same thing have in common."""
    match head:
        case Name(name) | Index(Name(name)) | Apply(Name(name)):
            return name
        case Ask("P" | "p" | "posterior", targets, given) if all(
            isinstance(part, Name | tree.Pow) for part in (*targets, *given)
        ):
            return frozenset(targets), frozenset(given)
    return head


def isolated(side: Node, wanted: Node, value: Node) -> Node | None:
    """Solve `side = value` for a part that the side holds once, taking positive roots."""
    if side == wanted:
        return value
    holders = [child for child in tree.children(side) if wanted in tree.walk(child)]
    if len(holders) != 1:
        return None
    (inner,) = holders
    others = [child for child in tree.children(side) if child is not inner]
    match side:
        case tree.Add():
            value = sub(value, tree.Add(tuple(others)) if others[1:] else others[0])
        case tree.Mul():
            value = div(value, mul(*others))
        case tree.Neg():
            value = tree.Neg(value)
        case tree.Div(top, bottom):
            value = tree.Mul((value, bottom)) if inner is top else tree.Div(top, value)
        case tree.Pow(base, exponent) if inner is base:
            value = tree.Pow(value, tree.Div(ONE, exponent))
        case tree.Call("log" | "exp" as name):
            value = call("exp" if name == "log" else "log", value)
        case tree.Call("sqrt"):
            value = tree.Pow(value, TWO)
        case tree.Call("logit"):
            value = div(ONE, add(ONE, call("exp", tree.Neg(value))))
        case _:
            return None
    return isolated(inner, wanted, value)

"""Mathematics as it is written.

A tree keeps the order, grouping and spelling of what was typed or is to be shown, which sympy does
not. Brackets are not nodes: `a + (b + c)` is an `Add` inside an `Add`, and prints that way.
"""

from __future__ import annotations

import re
from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass, field, fields
from fractions import Fraction
from operator import attrgetter, is_
from typing import ClassVar, dataclass_transform

from symbayes.errors import Span


@dataclass_transform(frozen_default=True, eq_default=False, field_specifiers=(field,))
class _Immutable:
    """Makes each subclass a dataclass that is frozen to the type checker.

    Freezing it at run time too would make a node three times as slow to build.
    """

    _hash: int | None = None
    _names: tuple[str, ...] | None = None
    _latex: tuple[str, int] | None = None

    _child_fields: ClassVar[tuple[str, ...]]
    _compared: ClassVar[attrgetter[object]]
    method_name: ClassVar[str]
    """What the method for this kind of node is called, in a class that prints or evaluates trees."""

    def __init_subclass__(cls) -> None:
        declared = fields(dataclass(cls, eq=False, repr=False))  # type: ignore[arg-type]
        cls._child_fields = tuple(f.name for f in declared if re.search("Node|Name", str(f.type)))
        cls._compared = attrgetter("method_name", *(f.name for f in declared if f.compare))
        cls.method_name = f"_{cls.__name__.lower()}"

    def __eq__(self, other: object) -> bool:
        if type(self) is not type(other):
            return False
        return self is other or self._compared(self) == self._compared(other)

    def __hash__(self) -> int:
        if self._hash is None:
            self._hash = hash(self._compared(self))
        return self._hash

    def __getstate__(self) -> dict[str, object]:
        # The hash of a string differs in another process.
        return {name: value for name, value in vars(self).items() if not name.startswith("_")}


class Node(_Immutable):
    """A node never changes, so it keeps its hash, its names and its LaTeX once they are known."""

    at: Span | None = field(default=None, compare=False, repr=False, kw_only=True)

    def __repr__(self) -> str:
        shown = (f"{f.name}={getattr(self, f.name)!r}" for f in fields(self) if f.repr)
        return f"{type(self).__name__}({', '.join(shown)})"


class Num(Node):
    """Never negative. `text` is the spelling of a decimal or percentage: "0.90", "9%", "1e-3"."""

    value: Fraction
    text: str = field(default="", compare=False)

    # Fractions are slow to compare and to hash.
    def __eq__(self, other: object) -> bool:
        return type(other) is Num and self.value.as_integer_ratio() == other.value.as_integer_ratio()

    def __hash__(self) -> int:
        return hash(self.value.as_integer_ratio())


class Name(Node):
    """Greek is spelt out. Decorations are suffixes: `mu_0`, `theta_hat`, `theta_hat_MAP`, `a_prime`."""

    text: str


class Constant(Node):
    """`pi`, `e`, `inf`, the identity matrix `I`, or the `const` of "+ const"."""

    name: str


class Label(Node):
    """An outcome that is a word, such as `blue`."""

    text: str


class Index(Node):
    """`x[i]` or `X[i, j]`, counting from 1."""

    base: Node
    indices: tuple[Node, ...]


class Add(Node):
    """A subtracted term is a `Neg`."""

    terms: tuple[Node, ...]


class Neg(Node):
    operand: Node


class Mul(Node):
    """`spaced` shows a multiplication sign between every two factors, not only before numbers."""

    factors: tuple[Node, ...]
    spaced: bool = field(default=False, compare=False)


class Div(Node):
    numerator: Node
    denominator: Node


class Pow(Node):
    base: Node
    exponent: Node


FUNCTIONS: Mapping[str, int | None] = {
    **dict.fromkeys(["exp", "log", "log2", "log10", "sqrt", "abs", "sign", "floor", "ceil"], 1),
    **dict.fromkeys(["sin", "cos", "tan", "atan", "tanh", "erf", "Phi", "logit", "sigmoid"], 1),
    **dict.fromkeys(["gamma", "digamma", "factorial", "indicator"], 1),
    **dict.fromkeys(["sum", "prod", "mean", "median", "count", "softmax"], 1),
    **dict.fromkeys(["transpose", "det", "trace", "norm", "norm1"], 1),
    **dict.fromkeys(["beta", "binomial", "dot"], 2),
    **dict.fromkeys(["max", "min"], None),
}
"""The known functions, with how many arguments each takes. `mean(x)` is what x̄ means."""


class Call(Node):
    """One of `FUNCTIONS`."""

    name: str
    args: tuple[Node, ...]


class Apply(Node):
    """A function that the text itself names: L(θ), ℓ(θ; x), J(w)."""

    head: Node
    args: tuple[Node, ...]
    given: tuple[Node, ...] = ()


class Ask(Node):
    """A quantity that a model fixes: `head(targets | given)`.

    The head is one of `queries.QUERIES`, or `p` for a density or mass function, as in p(θ | k).
    """

    head: str
    targets: tuple[Node, ...]
    given: tuple[Node, ...] = ()


class Dist(Node):
    """A named distribution or, with a `point`, its density there: N(x; μ, σ²).

    In a model, `args` are the family's own, in order; `written` keeps them as typed if any was named.
    """

    family: str
    args: tuple[Node, ...]
    point: Node | None = None
    written: tuple[Node, ...] = field(default=(), compare=False)


class Keyword(Node):
    """A named argument: `sd = 4`."""

    name: str
    value: Node


class Weighted(Node):
    """An outcome of a `Choice` with its weight: `blue: 15%`."""

    outcome: Node
    weight: Node


class Range(Node):
    """`1..N except pick, car`."""

    low: Node
    high: Node
    without: tuple[Node, ...] = ()


class Vector(Node):
    """A list or a tuple. A matrix is a vector of rows."""

    items: tuple[Node, ...]


class Reduction(Node):
    """A `sum` or `prod` over an index. Without limits it runs over all the index's values."""

    kind: str
    body: Node
    index: Name | None
    low: Node | None = None
    high: Node | None = None


class Integral(Node):
    """Without limits it runs over the variable's whole domain."""

    body: Node
    variable: Node
    low: Node | None = None
    high: Node | None = None


class Derivative(Node):
    """By a name, by a power of one (σ²), or by a vector, which gives the gradient."""

    body: Node
    variable: Node
    order: int = 1
    partial: bool = field(default=False, compare=False)


class Limit(Node):
    body: Node
    variable: Node
    towards: Node


class Extremum(Node):
    """`argmax`, `argmin`, `max` or `min` of the body over some variables."""

    kind: str
    body: Node
    variables: tuple[Node, ...]


class Relation(Node):
    """A chain such as `0 < θ < 1`. Each operator is one of = != < <= > >= ~ ≈ ∝ := ∈."""

    operands: tuple[Node, ...]
    operators: tuple[str, ...]


class And(Node):
    operands: tuple[Node, ...]


class Or(Node):
    operands: tuple[Node, ...]


class Not(Node):
    operand: Node


class IfElse(Node):
    then: Node
    condition: Node
    otherwise: Node


@dataclass(frozen=True, slots=True)
class Statement:
    """One line of a model. `keyword` is "find", "assume" or ""; `by` is the working asked for."""

    keyword: str
    node: Node
    by: Name | None = None


def children(node: Node) -> Iterator[Node]:
    for name in node._child_fields:
        child = getattr(node, name)
        if isinstance(child, tuple):
            yield from child
        elif child is not None:
            yield child


def walk(node: Node) -> Iterator[Node]:
    """The node and all below it, in reading order."""
    waiting = [node]
    while waiting:
        node = waiting.pop()
        yield node
        for name in reversed(node._child_fields):
            if type(child := getattr(node, name)) is tuple:
                waiting += child[::-1]
            elif child is not None:
                waiting.append(child)


def rebuilt(node: Node, change: Callable[[Node], Node]) -> Node:
    """The node with each child changed, or the node itself if none of them is."""
    if not node._child_fields:
        return node
    parts, is_same = [], True
    names: tuple[str, ...] = node.__match_args__
    for name in names:
        part = old = getattr(node, name)
        if old is not None and name in node._child_fields:
            if type(old) is tuple:
                part = tuple(map(change, old))
                is_same = is_same and all(map(is_, part, old))
            else:
                part = change(old)
                is_same = is_same and part is old
        parts.append(part)
    return node if is_same else type(node)(*parts, at=node.at)


def names_in(*nodes: Node) -> tuple[str, ...]:
    """Every name, once each, in reading order."""
    if len(nodes) != 1:
        return tuple({name: None for node in nodes for name in names_in(node)})
    node = nodes[0]
    if node._names is None:
        node._names = tuple({part.text: None for part in walk(node) if type(part) is Name})
    return node._names


def substitute(node: Node, values: Mapping[str, Node]) -> Node:
    """The node with values put in for names, and nothing simplified."""

    def filled(part: Node) -> Node:
        if type(part) is Name:
            return values.get(part.text, part)
        return rebuilt(part, filled)

    return filled(node)


def replace_parts(node: Node, replacements: Mapping[Node, Node]) -> Node:
    """Swap whole subtrees, outermost first."""
    if node in replacements:
        return replacements[node]
    return rebuilt(node, lambda child: replace_parts(child, replacements))


def branches(node: Node) -> Iterator[tuple[Node, Node | None]]:
    """Each value of an if-else chain with its condition; the last has none."""
    while isinstance(node, IfElse):
        yield node.then, node.condition
        node = node.otherwise
    yield node, None


def leaves(node: Node) -> Iterator[Node]:
    """Every value that a conditional can take, however it is nested."""
    for value, _ in branches(node):
        yield from leaves(value) if isinstance(value, IfElse) else (value,)

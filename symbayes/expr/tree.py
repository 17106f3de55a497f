"""Mathematics as it is written.

A tree keeps the order, grouping and spelling of what was typed or is to be shown, which sympy does
not. Brackets are not nodes: `a + (b + c)` is an `Add` inside an `Add`, and prints that way.
"""

from __future__ import annotations

from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass, field, fields
from fractions import Fraction
from typing import Any

from symbayes.errors import Span


@dataclass(frozen=True, slots=True)
class Node:
    at: Span | None = field(default=None, compare=False, repr=False, kw_only=True)


@dataclass(frozen=True, slots=True)
class Num(Node):
    """Never negative. `text` is the spelling of a decimal or percentage: "0.90", "9%", "1e-3"."""

    value: Fraction
    text: str = field(default="", compare=False)


@dataclass(frozen=True, slots=True)
class Name(Node):
    """Greek is spelt out. Decorations are suffixes: `mu_0`, `theta_hat`, `theta_hat_MAP`, `a_prime`."""

    text: str


@dataclass(frozen=True, slots=True)
class Constant(Node):
    """`pi`, `e`, `inf`, the identity matrix `I`, or the `const` of "+ const"."""

    name: str


@dataclass(frozen=True, slots=True)
class Label(Node):
    """An outcome that is a word, such as `blue`."""

    text: str


@dataclass(frozen=True, slots=True)
class Index(Node):
    """`x[i]` or `X[i, j]`, counting from 1."""

    base: Node
    indices: tuple[Node, ...]


@dataclass(frozen=True, slots=True)
class Add(Node):
    """A subtracted term is a `Neg`."""

    terms: tuple[Node, ...]


@dataclass(frozen=True, slots=True)
class Neg(Node):
    operand: Node


@dataclass(frozen=True, slots=True)
class Mul(Node):
    """`spaced` shows a multiplication sign between every two factors, not only before numbers."""

    factors: tuple[Node, ...]
    spaced: bool = field(default=False, compare=False)


@dataclass(frozen=True, slots=True)
class Div(Node):
    numerator: Node
    denominator: Node


@dataclass(frozen=True, slots=True)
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


@dataclass(frozen=True, slots=True)
class Call(Node):
    """One of `FUNCTIONS`."""

    name: str
    args: tuple[Node, ...]


@dataclass(frozen=True, slots=True)
class Apply(Node):
    """A function that the text itself names: L(θ), ℓ(θ; x), J(w)."""

    head: Node
    args: tuple[Node, ...]
    given: tuple[Node, ...] = ()


QUERIES = (
    *("P", "odds", "log_odds", "bayes_factor", "evidence", "likelihood", "log_likelihood", "posterior"),
    *("mle", "map", "E", "Var", "interval", "decide", "independent", "limit", "derivative"),
    *("loss", "penalty"),
)


@dataclass(frozen=True, slots=True)
class Ask(Node):
    """A quantity that a model fixes: `head(targets | given)`.

    The head is one of `QUERIES`, or `p` for a density or mass function, as in p(θ | k).
    """

    head: str
    targets: tuple[Node, ...]
    given: tuple[Node, ...] = ()


@dataclass(frozen=True, slots=True)
class Dist(Node):
    """A named distribution or, with a `point`, its density there: N(x; μ, σ²).

    In a model, `args` are the family's own, in order; `written` keeps them as typed if any was named.
    """

    family: str
    args: tuple[Node, ...]
    point: Node | None = None
    written: tuple[Node, ...] = field(default=(), compare=False)


@dataclass(frozen=True, slots=True)
class Keyword(Node):
    """A named argument: `sd = 4`."""

    name: str
    value: Node


@dataclass(frozen=True, slots=True)
class Weighted(Node):
    """An outcome of a `Choice` with its weight: `blue: 15%`."""

    outcome: Node
    weight: Node


@dataclass(frozen=True, slots=True)
class Range(Node):
    """`1..N except pick, car`."""

    low: Node
    high: Node
    without: tuple[Node, ...] = ()


@dataclass(frozen=True, slots=True)
class Vector(Node):
    """A list or a tuple. A matrix is a vector of rows."""

    items: tuple[Node, ...]


@dataclass(frozen=True, slots=True)
class Reduction(Node):
    """A `sum` or `prod` over an index. Without limits it runs over all the index's values."""

    kind: str
    body: Node
    index: Name | None
    low: Node | None = None
    high: Node | None = None


@dataclass(frozen=True, slots=True)
class Integral(Node):
    """Without limits it runs over the variable's whole domain."""

    body: Node
    variable: Node
    low: Node | None = None
    high: Node | None = None


@dataclass(frozen=True, slots=True)
class Derivative(Node):
    """By a name, by a power of one (σ²), or by a vector, which gives the gradient."""

    body: Node
    variable: Node
    order: int = 1
    partial: bool = field(default=False, compare=False)


@dataclass(frozen=True, slots=True)
class Limit(Node):
    body: Node
    variable: Node
    towards: Node


@dataclass(frozen=True, slots=True)
class Extremum(Node):
    """`argmax`, `argmin`, `max` or `min` of the body over some variables."""

    kind: str
    body: Node
    variables: tuple[Node, ...]


@dataclass(frozen=True, slots=True)
class Relation(Node):
    """A chain such as `0 < θ < 1`. Each operator is one of = != < <= > >= ~ ≈ ∝ := ∈."""

    operands: tuple[Node, ...]
    operators: tuple[str, ...]


@dataclass(frozen=True, slots=True)
class And(Node):
    operands: tuple[Node, ...]


@dataclass(frozen=True, slots=True)
class Or(Node):
    operands: tuple[Node, ...]


@dataclass(frozen=True, slots=True)
class Not(Node):
    operand: Node


@dataclass(frozen=True, slots=True)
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


class _Layouts(dict[type[Node], tuple[str, ...]]):
    """The fields of each kind of node that hold its children."""

    def __missing__(self, kind: type[Node]) -> tuple[str, ...]:
        self[kind] = tuple(f.name for f in fields(kind) if "Node" in str(f.type) or "Name" in str(f.type))
        return self[kind]


_CHILD_FIELDS = _Layouts()

METHOD_NAMES = {
    kind: f"_{name.lower()}"
    for name, kind in globals().items()
    if isinstance(kind, type) and issubclass(kind, Node)
}
"""What the method for each kind of node is called, in a class that prints or evaluates trees."""


def children(node: Node) -> Iterator[Node]:
    for name in _CHILD_FIELDS[type(node)]:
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
        for name in reversed(_CHILD_FIELDS[type(node)]):
            if type(child := getattr(node, name)) is tuple:
                waiting += child[::-1]
            elif child is not None:
                waiting.append(child)


def rebuilt(node: Node, change: Callable[[Node], Node]) -> Node:
    """The same node with each child changed."""
    kind: Any = type(node)
    if not (holding := _CHILD_FIELDS[kind]):
        return node
    parts = [getattr(node, name) for name in kind.__match_args__]
    for place, name in enumerate(kind.__match_args__):
        if name in holding and (child := parts[place]) is not None:
            parts[place] = tuple(map(change, child)) if type(child) is tuple else change(child)
    changed: Node = kind(*parts, at=node.at)
    return changed


def names_in(*nodes: Node) -> tuple[str, ...]:
    """Every name, once each, in reading order."""
    return tuple({part.text: None for node in nodes for part in walk(node) if isinstance(part, Name)})


def substitute(node: Node, values: Mapping[str, Node]) -> Node:
    """Put values in for names, simplifying nothing."""
    if isinstance(node, Name):
        return values.get(node.text, node)
    return rebuilt(node, lambda child: substitute(child, values))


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

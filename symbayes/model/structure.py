"""A model, its queries, and a problem: one query with the numbers that go with it."""

from __future__ import annotations

from collections.abc import Mapping, Set
from dataclasses import dataclass, field
from fractions import Fraction
from typing import Literal

from symbayes.errors import Source
from symbayes.expr.tree import Ask, Call, Node
from symbayes.queries import Traits, traits_of

SUMMARIES = ("sum", "mean", "max", "min", "prod", "median")


@dataclass(frozen=True)
class Type:
    """What a name or a formula stands for. A truth value is also the number 1 or 0.

    `axes` is 0 for one value, 1 for a list and 2 for a matrix. `outcomes` are all that an entry can be.
    Either is None where the model does not show it. A free symbol is of the kind "unknown".
    """

    kind: Literal["number", "truth", "label", "unknown"]
    axes: int | None = 0
    outcomes: tuple[str | Fraction, ...] | None = None
    discrete: bool = True


@dataclass(frozen=True)
class Scope:
    """What the words of a model stand for.

    `types` has each declared name, `definitions` the right side of each `name = ...`, and `random` the
    names that depend on chance. `owners` gives each label the variables whose `Choice` lists it. `symbols`
    are the other names in the declarations. `supplied` are the names that a draw or a query gives a value,
    and `squared` those that the declarations use only squared.
    """

    types: Mapping[str, Type] = field(default_factory=dict)
    definitions: Mapping[str, Node] = field(default_factory=dict)
    random: Set[str] = frozenset()
    owners: Mapping[str, tuple[str, ...]] = field(default_factory=dict)
    symbols: frozenset[str] = frozenset()
    supplied: frozenset[str] = frozenset()
    squared: frozenset[str] = frozenset()

    def knows(self, name: str) -> bool:
        return any(name in names for names in (self.types, self.owners, self.symbols, self.supplied))


@dataclass(frozen=True)
class Variable:
    """A random variable or, with an `index`, a sequence of independent draws.

    `distribution` is a `Dist`, or an `IfElse` whose branches are distributions or plain values.
    `parents` are the random variables that it mentions.
    """

    name: str
    index: str | None
    distribution: Node
    parents: tuple[str, ...]
    yes_no: bool
    discrete: bool


@dataclass(frozen=True, eq=False)
class Query:
    """A question, with its conditions sorted by what they mean. `ask` keeps it as it was written.

    `observed` are the random variables held fixed: at their entry in `values` if they have one, and in
    symbols if not. A bare yes/no variable has the value 1, and 0 after `not`. `values` also holds values
    for symbols, and may hold formulas (`k = f n`). `summaries` maps `mean(x)` and its like to values;
    `events` are all other conditions. `options` are `level`, `false_positive` and `false_negative`.
    `evidence(...)` has conditions and no targets. `limit` and `derivative` have their query as `inner`
    and their symbol as the target. So has `value`, a function at the point that is in `values`.
    A derived query has its `definition`, and the queries in that as `parts`.
    """

    ask: Ask
    text: str
    kind: str
    targets: tuple[Node, ...]
    observed: tuple[str, ...] = ()
    values: Mapping[str, Node] = field(default_factory=dict)
    summaries: Mapping[Call, Node] = field(default_factory=dict)
    events: tuple[Node, ...] = ()
    options: Mapping[str, Node] = field(default_factory=dict)
    method: str | None = None
    inner: Query | None = None
    definition: Node | None = None
    parts: Mapping[Ask, Query] = field(default_factory=dict)

    @property
    def traits(self) -> Traits:
        return traits_of(self.kind)


@dataclass(frozen=True, eq=False)
class Model:
    """Models and queries compare by identity, so that they are cheap keys for caches.

    `variables` lists parents before children. `constants` are the names defined as plain numbers or
    lists; they stay names in the trees, so that working can be shown in symbols first. Every other
    definition is in `formulas`, and already written out wherever it was used. `estimates` are the names
    defined by a query. `counts` names the number of values of each index letter: {"i": "n"}.
    `symbols` are all names that are neither random nor an index, in order of first use.
    `statements` are the declarations as written, and `tables` those of them that are two-way tables.
    """

    source: Source
    variables: Mapping[str, Variable]
    constants: Mapping[str, Node]
    formulas: Mapping[str, Node]
    estimates: Mapping[str, Query]
    assumptions: tuple[Node, ...]
    counts: Mapping[str, str]
    symbols: tuple[str, ...]
    labels: frozenset[str]
    statements: tuple[Node, ...]
    tables: tuple[Node, ...]
    queries: tuple[Query, ...] = ()
    declared: frozenset[str] = frozenset()
    """Names that get their numbers from outside, which a query may use though the model does not."""
    shifted: tuple[Node, ...] = ()
    """The declarations that stand for an observed `y = ... + noise` together with that of its noise."""
    scope: Scope = field(default_factory=Scope)

    def count_of(self, variable: str) -> str | None:
        """The name for the number of draws of a variable, if it is a sequence."""
        index = self.variables[variable].index
        return None if index is None else self.counts[index]


@dataclass(frozen=True, eq=False)
class Problem:
    """What the engine derives and the oracle confirms. Make one with `pose`.

    `values` has every name whose value is stated: constants, a version's numbers, the query's values
    and data, and counts that data fixes. A random variable is there only if it is observed. `summaries`
    are the query's, with those values put in. `words` are the author's for events and quantities, by
    their notation: {"sick": "is sick", "not sick": "is healthy", "theta": "the chance of heads"}.
    """

    model: Model
    query: Query
    values: Mapping[str, Node]
    summaries: Mapping[Call, Node]
    words: Mapping[str, str]

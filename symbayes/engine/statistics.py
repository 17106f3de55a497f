"""The values that a problem gives to names and statistics, for formulas that were derived in symbols."""

from collections.abc import Callable, Collection, Mapping
from contextlib import suppress
from dataclasses import replace
from fractions import Fraction
from functools import partial
from typing import NamedTuple

from symbayes.engine.algebra.folding import as_written, worked_out
from symbayes.engine.algebra.simplifying import simplest
from symbayes.expr import tree
from symbayes.expr.arithmetic import FUNCTIONS, Undefined, Value, is_array, known
from symbayes.expr.build import add, call, mul, number, rational
from symbayes.expr.evaluate import Evaluator, Unknown, evaluate, known_values
from symbayes.expr.numbers import as_fraction, decimal, is_readable
from symbayes.expr.tree import Call, Index, Name, Node, Reduction, Vector, names_in
from symbayes.model.structure import Problem
from symbayes.plan.substitution import Inputs

_MOST_TERMS = 12


class _CachingEvaluator(Evaluator):
    """The x̄ in ∑ (xᵢ − x̄)² is worked out once, not once for each term."""

    def __init__(self, values: Mapping[str, Value]) -> None:
        super().__init__(values)
        self._statistics: dict[tuple[Node, tuple[object, ...]], tuple[Value, list[Value | None]]] = {}

    def _once(self, node: Node, work: Callable[[], Value]) -> Value:
        own = node.index.text if isinstance(node, Reduction) and node.index else None
        inputs = [self.values.get(name) for name in names_in(node) if name != own]
        # An array is known by its identity, which stays its own while the cache holds it.
        key = node, tuple(id(value) if is_array(value) else value for value in inputs)
        if key not in self._statistics:
            self._statistics[key] = work(), inputs
        return self._statistics[key][0]

    def _reduction(self, node: Reduction) -> Value:
        return self._once(node, partial(super()._reduction, node))

    def _call(self, node: Call) -> Value:
        work = partial(super()._call, node)
        return self._once(node, work) if node.name in ("mean", "median", "max", "min") else work()


class Filled(NamedTuple):
    """A formula with its numbers in and nothing simplified, and the numbers that went into it."""

    node: Node
    inputs: Inputs


class Numbers:
    """The value of each name, entry, summary and statistic that a problem fixes, but for the `unknowns`.

    A long sum or product that holds one of the `hidden` variables is not written out.
    """

    def __init__(
        self, problem: Problem, unknowns: Collection[str] = (), hidden: Collection[str] = ()
    ) -> None:
        self.problem, self.unknowns, self.hidden = problem, unknowns, set(hidden)
        self.values = {name: value for name, value in problem.values.items() if name not in unknowns}
        self.summaries = {as_written(problem.model, key): value for key, value in problem.summaries.items()}
        for summary, value in problem.summaries.items():
            self._add_equivalent(summary, value)
        self._known = known_values(self.values)
        self.evaluate = _CachingEvaluator(self._known)
        self.used: dict[Node, Node] = {}
        self._rounded: dict[Node, Value] = {}
        self._may_round = False

    def _add_equivalent(self, summary: Call, value: Node) -> None:
        """A sum gives the mean, a mean the sum, and a product the sum of the logs."""
        model = self.problem.model
        total = as_written(model, Call("sum", summary.args))
        if summary.name == "prod":
            logs = as_written(model, Call("sum", (Call("log", summary.args),)))
            self.summaries.setdefault(logs, Call("log", (value,)))
        elif isinstance(total, Reduction) and total.high:
            count = tree.substitute(total.high, self.values)
            if summary.name == "sum":
                mean = worked_out(tree.Div(value, count), decimals=True)
                self.summaries.setdefault(Call("mean", summary.args), mean)
            elif summary.name == "mean":
                self.summaries.setdefault(total, worked_out(mul(count, value), decimals=True))

    def learn(self, name: Node, exact: Node | None, value: Value | None) -> None:
        """Give an estimate, or an abbreviation, a value from now on."""
        if isinstance(name, tree.Pow) and value is not None:
            self.learn(name.base, exact and call("sqrt", exact), FUNCTIONS["sqrt"](value))
        elif isinstance(name, Name):
            self.values[name.text] = exact or number(as_fraction(known(value)))
            if value is not None:
                self._known[name.text] = value
            if exact is None:
                self._rounded[name] = known(value)

    def value(self, node: Node) -> Value | None:
        """What the formula comes to, or None while it holds a symbol."""
        try:
            return self.evaluate(node)
        except Unknown:
            with suppress(Unknown):
                return evaluate(self.fill(node).node)
        return None

    def holds(self, condition: Node) -> bool | None:
        """Whether the condition is met, or None while that turns on a symbol."""
        try:
            value = self.value(condition)
            if value is None and self.summaries:
                # A statistic that is not stated may cancel once the numbers are in.
                value = self.value(simplest(self.fill(condition).node))
        except Undefined:
            return False
        return None if value is None else bool(value)

    def fill(self, node: Node) -> Filled:
        """The formula with its numbers. A statistic of a long sample is rounded, not written out."""
        self.used, self._may_round = {}, True
        try:
            filled = self(node)
        finally:
            self._may_round = False
        rounded = {name: value for name, value in self._rounded.items() if name in self.used}
        return Filled(filled, Inputs(self.used, rounded))

    def simplified(self, node: Node) -> Node:
        """The formula with its numbers, in its simplest form. It stays as it is if it has none."""
        filled = self.fill(node)
        return simplest(filled.node) if filled.inputs else node

    def with_scalars(self, node: Node) -> Node:
        """The formula with every number put in, while lists keep their names."""
        scalars = {name: value for name, value in self.values.items() if not isinstance(value, Vector)}
        return tree.substitute(node, scalars)

    def written_out(self, node: Node) -> Node:
        """The formula with each short sum or product that holds an unknown taken term by term."""
        if isinstance(node, Reduction) and node.index and node.high:
            count = rational(tree.substitute(node.high, self.values))
            if count and count <= _MOST_TERMS and not set(names_in(node.body)).isdisjoint(self.unknowns):
                terms = _terms(node.body, node.index.text, int(count))
                return add(*terms) if node.kind == "sum" else mul(*terms, spaced=True)
        return tree.rebuilt(node, self.written_out)

    def __call__(self, node: Node) -> Node:
        """The formula with its exact numbers in, and nothing simplified. They are added to `used`."""
        if not isinstance(node, Name | Index | Reduction | Call):
            return tree.rebuilt(node, self)
        value = self.used.get(node) or self._value(node)
        if value is not None:
            self.used[node] = value
            return value
        match node:
            case Reduction(index=Name(index)):
                return self._term_by_term(node, index)
            case Index(Name(name)) if name in self.values:
                return node
            case Index(base, indices):
                return Index(base, tuple(map(self, indices)), at=node.at)
        return tree.rebuilt(node, self)

    def _value(self, node: Node) -> Node | None:
        match node:
            case Name(name) if name in self.values:
                value = self.values[name]
                if isinstance(value, tree.Num) or not names_in(value):
                    return value
                return tree.substitute(value, {k: v for k, v in self.values.items() if k != name})
            case Index(Name(name), (index,)) if isinstance(vector := self.values.get(name), Vector):
                position = rational(index)
                return vector.items[int(position) - 1] if position and position <= len(vector.items) else None
            case Reduction() | Call("max" | "min" | "mean" | "sum" | "median", (Name(),)):
                return self.summaries.get(node) or self._stated(node) or self._statistic(node)
        return self.summaries.get(node) if isinstance(node, Call) else None

    def _stated(self, node: Node) -> Node | None:
        """The value of a sum that is stated in other terms: ∑ (xᵢ − μ)² is ∑ (xᵢ − x̄)² if both are 3."""

        def normalized(total: Reduction) -> Node:
            body = tree.replace_parts(tree.substitute(total.body, self.values), self.summaries)
            return replace(total, body=worked_out(body))

        if not (self.summaries and isinstance(node, Reduction)):
            return None
        stated = {
            normalized(key): value for key, value in self.summaries.items() if isinstance(key, Reduction)
        }
        return stated.get(normalized(node))

    def _statistic(self, node: Node) -> Node | None:
        try:
            value = self.evaluate(node)
        except (Unknown, Undefined):
            return None
        if isinstance(value, Fraction) and (is_readable(value) or not self._may_round):
            return decimal(value)
        if is_array(value) or not self._may_round:
            return None
        if isinstance(node, Reduction) and node.high and self.evaluate.scalar(node.high) <= _MOST_TERMS:
            return None
        self._rounded[node] = value
        return number(as_fraction(known(value)))

    def _term_by_term(self, node: Reduction, index: str) -> Node:
        """A sum that has no plain value is written out, if the data are there."""
        count = rational(self(node.high)) if node.high else None
        lists = {names_in(part)[0] for part in tree.walk(node.body) if isinstance(part, Index)}
        is_long = count and count > _MOST_TERMS and self.hidden.intersection(names_in(node.body))
        if not count or is_long or not all(isinstance(self.values.get(name), Vector) for name in lists):
            return tree.rebuilt(node, lambda part: part if part is node.index else self(part))
        before = dict(self.used)
        terms = tuple(map(self, _terms(node.body, index, int(count))))
        self.used = {
            key: value for key, value in self.used.items() if key in before or not isinstance(key, Index)
        }
        self.used |= {Name(name): self.values[name] for name in sorted(lists)}
        if count == 1:
            return terms[0]
        return tree.Add(terms) if node.kind == "sum" else tree.Mul(terms, spaced=True)


def _terms(body: Node, index: str, count: int) -> list[Node]:
    return [tree.substitute(body, {index: number(k)}) for k in range(1, count + 1)]

"""Putting a problem's numbers into a formula that was derived in symbols."""

from collections.abc import Collection
from fractions import Fraction

from symbayes.model.structure import Model, Problem
from symbayes.notation import tree
from symbayes.notation.arithmetic import Undefined
from symbayes.notation.build import ONE, rational
from symbayes.notation.evaluate import Evaluator, Unknown, known_values
from symbayes.notation.numbers import decimal
from symbayes.notation.tree import Big, Call, Index, Name, Node, Vector, names_in

_MOST_TERMS = 12


def as_written(model: Model, summary: Call) -> Node:
    """`sum(x^2)` as it goes on the board, with ∑ and subscripts. Other summaries stay as they are."""
    samples = [model.variables[name] for name in names_in(summary) if name in model.variables]
    index = next((sample.index for sample in samples if sample.index), None)
    if summary.name not in ("sum", "prod") or index is None:
        return summary

    def subscripted(node: Node) -> Node:
        if isinstance(node, Name) and any(s.index and s.name == node.text for s in samples):
            return Index(node, (Name(index),))
        return node if isinstance(node, Call) and node.name == "mean" else tree.rebuilt(node, subscripted)

    return Big(summary.name, subscripted(summary.args[0]), Name(index), ONE, Name(model.counts[index]))


class Numbers:
    """The value of each name, entry, summary and statistic that a problem fixes.

    `used` records those that have been put in, for the sentence that lists them. A long sum or product
    that holds one of the `hidden` variables is not written out.
    """

    def __init__(
        self, problem: Problem, unknowns: Collection[str] = (), hidden: Collection[str] = ()
    ) -> None:
        self.hidden = set(hidden)
        self.values = {name: value for name, value in problem.values.items() if name not in unknowns}
        self.summaries = {as_written(problem.model, key): value for key, value in problem.summaries.items()}
        for product, value in problem.summaries.items():
            if product.name == "prod":
                logs = as_written(problem.model, Call("sum", (Call("log", product.args),)))
                self.summaries.setdefault(logs, Call("log", (value,)))
        self.evaluate = Evaluator(known_values(self.values))
        self.used: dict[Node, Node] = {}

    def __call__(self, node: Node) -> Node:
        """With the numbers in, and nothing simplified."""
        value = self.used.get(node) or self._value(node)
        if value is not None:
            self.used[node] = value
            return value
        if isinstance(node, Big) and node.index is not None:
            return self._term_by_term(node, node.index.text)
        if isinstance(node, Index):
            return (
                node if isinstance(node.base, Name) and node.base.text in self.values else self._placed(node)
            )
        return tree.rebuilt(node, self)

    def _placed(self, entry: Index) -> Node:
        """z[y] is z[2] once y is 2."""
        return Index(entry.base, tuple(map(self, entry.indices)), at=entry.at)

    def _value(self, node: Node) -> Node | None:
        match node:
            case Name(name) if name in self.values:
                value = self.values[name]
                return (
                    tree.substitute(value, {k: v for k, v in self.values.items() if k != name})
                    if names_in(value)
                    else value
                )
            case Index(Name(name), (index,)) if isinstance(vector := self.values.get(name), Vector):
                position = rational(index)
                return vector.items[int(position) - 1] if position and position <= len(vector.items) else None
            case Big() | Call("max" | "min" | "mean" | "sum" | "median", (Name(),)):
                return self.summaries.get(node) or self._statistic(node)
        return self.summaries.get(node) if isinstance(node, Call) else None

    def _statistic(self, node: Node) -> Node | None:
        try:
            value = self.evaluate(node)
        except (Unknown, Undefined):
            return None
        return decimal(value) if isinstance(value, Fraction) else None

    def _term_by_term(self, node: Big, index: str) -> Node:
        """A sum that has no plain value is written out, if the data are there."""
        count = rational(self(node.high)) if node.high else None
        lists = {names_in(part)[0] for part in tree.walk(node.body) if isinstance(part, Index)}
        is_long = count and count > _MOST_TERMS and self.hidden.intersection(names_in(node.body))
        if not count or is_long or not all(isinstance(self.values.get(name), Vector) for name in lists):
            return tree.rebuilt(node, lambda part: part if part is node.index else self(part))
        before = dict(self.used)
        terms = tuple(
            self(tree.substitute(node.body, {index: tree.Num(Fraction(k + 1))})) for k in range(int(count))
        )
        self.used = {
            key: value for key, value in self.used.items() if key in before or not isinstance(key, Index)
        }
        self.used |= {Name(name): self.values[name] for name in sorted(lists)}
        return (
            terms[0]
            if count == 1
            else tree.Add(terms)
            if node.kind == "sum"
            else tree.Mul(terms, spaced=True)
        )

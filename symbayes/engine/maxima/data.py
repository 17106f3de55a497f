"""A problem's numbers, put into formulas without a long sample ever filling the page."""

from collections.abc import Callable, Collection, Iterator, Mapping
from contextlib import suppress
from dataclasses import replace
from fractions import Fraction
from functools import partial

from symbayes.engine.folding import worked_out
from symbayes.engine.maxima.algebra import expanded, factored, shortest
from symbayes.engine.maxima.logs import term_of
from symbayes.engine.statistics import Numbers, as_written
from symbayes.errors import in_prose
from symbayes.model.structure import Problem
from symbayes.narration.phrases import listing
from symbayes.notation import tree
from symbayes.notation.arithmetic import FUNCTIONS, Undefined, Value, is_array
from symbayes.notation.build import add, call, mul, neg, number, rational, relation, terms_of
from symbayes.notation.evaluate import Evaluator, Unknown, evaluate
from symbayes.notation.latex import math
from symbayes.notation.numbers import approximation, as_fraction, decimal, is_readable
from symbayes.notation.plain import in_elementary_terms
from symbayes.notation.symbolic import to_sympy
from symbayes.notation.tidy import from_sympy
from symbayes.notation.tree import Big, Call, Name, Node, names_in

_LONGEST_SUM = 12


class _Remembering(Evaluator):
    """The x̄ in ∑ (xᵢ − x̄)² is worked out once, not once for each term."""

    def __init__(self, values: Mapping[str, Value]) -> None:
        super().__init__(values)
        self._statistics: dict[tuple[Node, tuple[Value, ...]], Value] = {}

    def _once(self, node: Node, work: Callable[[], Value]) -> Value:
        own = node.index.text if isinstance(node, Big) and node.index else None
        inputs = (self.values.get(name) for name in names_in(node) if name != own)
        key = node, tuple(value for value in inputs if not is_array(value))
        if key not in self._statistics:
            self._statistics[key] = work()
        return self._statistics[key]

    def _big(self, node: Big) -> Value:
        return self._once(node, partial(super()._big, node))

    def _call(self, node: Call) -> Value:
        work = partial(super()._call, node)
        return self._once(node, work) if node.name in ("mean", "median", "max", "min") else work()


class Data(Numbers):
    """`rounded` has the statistics that are too long to write exactly, with their values."""

    def __init__(self, problem: Problem, unknowns: Collection[str]) -> None:
        super().__init__(problem, unknowns)
        self._origin, self.stated = (problem, unknowns), frozenset(problem.summaries)
        self.rounded: dict[Node, Value] = {}
        for summary, value in problem.summaries.items():
            total = as_written(problem.model, Call("sum", summary.args))
            if summary.name in ("sum", "mean") and isinstance(total, Big) and total.high:
                count = tree.substitute(total.high, self.values)
                if summary.name == "sum":
                    self.summaries.setdefault(
                        Call("mean", summary.args), worked_out(tree.Div(value, count), True)
                    )
                else:
                    self.summaries.setdefault(total, worked_out(mul(count, value), True))
        self._found: dict[str, Value] = {}
        self.evaluate = _Remembering(self.evaluate.values).where(self._found)

    def copy(self) -> "Data":
        """As it was before it learnt anything."""
        return Data(*self._origin)

    def _centred(self, total: Big) -> Node:
        """∑ (xᵢ − μ)², ∑ (xᵢ − x̄)² and ∑ (xᵢ − 3)² are one statistic if all three centres are 3."""
        body = tree.replace_parts(tree.substitute(total.body, self.values), self.summaries)
        return replace(total, body=worked_out(body))

    def _statistic(self, node: Node) -> Node | None:
        if self.summaries and isinstance(node, Big):
            stated = {
                self._centred(key): value for key, value in self.summaries.items() if isinstance(key, Big)
            }
            if self._centred(node) in stated:
                return stated[self._centred(node)]
        try:
            value = self.evaluate(node)
        except (Unknown, Undefined):
            return None
        if is_array(value):
            return None
        if isinstance(value, Fraction) and is_readable(value):
            return decimal(value)
        if isinstance(node, Big) and node.high and self.evaluate(node.high) <= _LONGEST_SUM:
            return None
        self.rounded[node] = value
        return number(as_fraction(value))

    def learn(self, name: Node, exact: Node | None, value: Value | None) -> None:
        """From now on an estimate, or an abbreviation, has a value too."""
        if isinstance(name, tree.Pow) and value is not None:
            self.learn(name.base, exact and call("sqrt", exact), FUNCTIONS["sqrt"](value))
        elif isinstance(name, Name):
            self.values[name.text] = exact or number(as_fraction(value))
            self._found |= {} if value is None else {name.text: value}
            self.rounded |= {} if exact else {name: value}

    def filled(self, node: Node) -> tuple[Node, bool]:
        """The formula with its numbers, and whether they are all exact. `used` starts afresh."""
        self.used = {}
        return self(node), self.rounded.keys().isdisjoint(self.used)

    def written_out(self, node: Node) -> Node:
        """With each short sum or product that holds an unknown taken term by term."""
        if isinstance(node, Big) and node.index and node.high:
            count = rational(
                self.values.get(node.high.text, node.high) if isinstance(node.high, Name) else node.high
            )
            if count and count <= _LONGEST_SUM and not set(names_in(node.body)).isdisjoint(self._origin[1]):
                terms = (
                    tree.substitute(node.body, {node.index.text: number(k + 1)}) for k in range(int(count))
                )
                return add(*terms) if node.kind == "sum" else mul(*terms, spaced=True)
        return tree.rebuilt(node, self.written_out)

    def value(self, node: Node) -> Value | None:
        with suppress(Unknown):
            return self.evaluate(node)
        with suppress(Unknown):
            return evaluate(self.filled(node)[0])
        return None

    def holds(self, condition: Node) -> bool | None:
        try:
            value = self.value(condition)
            if value is None and self.summaries:
                # A statistic that is not stated may cancel once the numbers are in.
                value = self.value(simplest(self.filled(condition)[0]))
        except Undefined:
            return False
        return None if value is None else bool(value)

    def listing(self) -> str:
        """The numbers that went into the last formula."""
        if self.rounded.keys().isdisjoint(self.used):
            return listing(self.used)
        return in_prose(
            math(relation(name, "≈", approximation(self.rounded[name], 6)))
            if name in self.rounded
            else listing({name: value})
            for name, value in self.used.items()
        )


def simplest(node: Node) -> Node:
    """With the arithmetic done, and any symbols that remain gathered."""
    folded = worked_out(_without_logits(node))
    if not names_in(folded):
        return folded if rational(folded) is not None else _gathered(folded)
    if isinstance(folded, tree.Relation | tree.Vector):
        return tree.rebuilt(folded, simplest)
    masks = {part: Name(f"({k})") for k, part in enumerate(dict.fromkeys(_opaque_parts(folded)))}
    masked = tree.replace_parts(folded, masks)
    expr = to_sympy(masked)
    tidy = from_sympy(shortest(expr, factored(expr), expanded(expr)), names_in(masked))
    return tree.substitute(tidy, {mask.text: part for part, mask in masks.items()})


def _opaque_parts(node: Node) -> Iterator[Node]:
    if isinstance(node, tree.Add | tree.Neg | tree.Mul | tree.Div | tree.Pow):
        yield from (part for child in tree.children(node) for part in _opaque_parts(child))
    elif not isinstance(node, Name | tree.Num):
        yield node


def _without_logits(node: Node) -> Node:
    node = tree.rebuilt(node, _without_logits)
    if isinstance(node, tree.Call) and node.name == "logit" and not names_in(node):
        return in_elementary_terms(node) or node
    return node


def _gathered(node: Node) -> Node:
    """With the plain numbers in each sum added up, and its logarithms joined into one."""
    node = tree.rebuilt(node, _gathered)
    if isinstance(node, tree.Neg) and isinstance(node.operand, tree.Div):
        top, bottom = node.operand.numerator, node.operand.denominator
        if isinstance(bottom, tree.Neg):
            return tree.Div(top, bottom.operand)
        if isinstance(top, tree.Add) and any(isinstance(term, tree.Neg) for term in top.terms):
            return tree.Div(_gathered(add(*map(neg, top.terms))), bottom)
    if not isinstance(node, tree.Add):
        return node
    total, product, rest = Fraction(0), Fraction(1), []
    for term in terms_of(add(*node.terms)):
        parts = term_of(term)
        match parts.above, parts.below:
            case (), ():
                total += parts.scale
            case (Call("log", (inside,)),), () if (value := rational(inside)) and abs(parts.scale) in range(
                20
            ):
                product *= value ** int(parts.scale)
            case _:
                rest.append(term)
    if not is_readable(product):
        return node
    logarithm = (
        call("log", decimal(product, 4)) if product.numerator > 1 else neg(call("log", number(1 / product)))
    )
    terms = [number(total), *([logarithm] if product != 1 else []), *rest]
    return add(*sorted(terms, key=lambda term: isinstance(term, tree.Neg)))

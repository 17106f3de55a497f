"""Small rewritings of trees: lists taken entry by entry, settled conditions, and idle factors."""

from collections.abc import Mapping
from fractions import Fraction

from symbayes.errors import InputError
from symbayes.expr import build, tree
from symbayes.expr.arithmetic import Undefined
from symbayes.expr.build import ONE, ZERO, rational
from symbayes.expr.evaluate import Unknown, evaluate
from symbayes.expr.numbers import decimal, is_readable
from symbayes.expr.tree import Add, Call, Div, Index, Mul, Name, Neg, Node, Pow, Reduction, Vector, names_in
from symbayes.model.structure import Model


def entries_of(name: Node, size: int) -> Vector:
    return Vector(tuple(Index(name, (build.number(k + 1),)) for k in range(size)))


def spread(node: Node, vectors: Mapping[Node, Vector]) -> Node:
    """With arithmetic on lists done entry by entry. `vectors` has the entries of named ones."""
    if node in vectors:
        return vectors[node]
    if isinstance(node, Index) and node.base in vectors and rational(node.indices[0]) is None:
        entries = vectors[node.base].items
        return (
            _by_indicators(node.indices[0], dict(enumerate(entries, 1))) if len(node.indices) == 1 else node
        )
    node = tree.rebuilt(node, lambda child: spread(child, vectors))
    match node:
        case Index(Vector(items), (index,)):
            position = rational(index)
            if position is None:
                return _by_indicators(index, dict(enumerate(items, 1)))
            if not 1 <= position <= len(items):
                raise InputError(
                    f"the index {position} is out of range", f"It runs from 1 to {len(items)}.", node.at
                )
            return items[int(position) - 1]
        case Call("sum" | "prod" | "count" as name, (Vector(items),)):
            return {"sum": Add(items), "prod": Mul(items), "count": build.number(len(items))}[name]
        case Add() | Neg() | Mul() | Div() | Pow() | Call("gamma" | "factorial" | "log" | "exp" | "sqrt"):
            sizes = {len(child.items) for child in tree.children(node) if isinstance(child, Vector)}
            if len(sizes) > 1:
                raise InputError("these lists differ in length", "Give one value for each category.", node.at)
            if sizes:
                return Vector(tuple(_entry(node, k) for k in range(sizes.pop())))
    return node


def _entry(node: Node, position: int) -> Node:
    return tree.rebuilt(node, lambda child: child.items[position] if isinstance(child, Vector) else child)


def _by_indicators(index: Node, entries: Mapping[int, Node]) -> Node:
    return selected({build.relation(index, "=", build.number(k)): entry for k, entry in entries.items()})


def selected(values: Mapping[Node, Node]) -> Node:
    """The value whose condition holds, as a product of powers, so that repeated draws give counts."""
    return Mul(tuple(Pow(value, Call("indicator", (condition,))) for condition, value in values.items()))


def truth(condition: Node) -> bool | None:
    """None while it turns on a name."""
    if isinstance(condition, tree.And | tree.Or):
        decisive, parts = isinstance(condition, tree.Or), list(map(truth, condition.operands))
        return decisive if decisive in parts else None if None in parts else not decisive
    try:
        return bool(evaluate(condition))
    except Unknown:
        return None


def pruned(node: Node) -> Node:
    """Without settled conditions, factors of 1, terms of 0, or a division of 1 set beside a product."""
    while isinstance(node, tree.IfElse) and (holds := truth(node.condition)) is not None:
        node = node.then if holds else node.otherwise
    node = tree.rebuilt(node, pruned)
    match node:
        case Call("indicator", (condition,)) if (holds := truth(condition)) is not None:
            return ONE if holds else ZERO
        case Call("factorial", (count,)) if count in (ZERO, ONE):
            return ONE
        case Pow(base, exponent):
            return build.power(
                base, worked_out(exponent) if rational(worked_out(exponent)) in (0, 1) else exponent
            )
        case Mul(factors, spaced):
            return ZERO if ZERO in factors else build.mul(*factors, spaced=spaced)
        case Add(terms):
            kept = [term for term in terms if term not in (ZERO, Neg(ZERO))]
            return Add(tuple(kept)) if kept[1:] else kept[0] if kept else ZERO
        case Div(numerator, denominator):
            return build.div(numerator, denominator)
    return node


def worked_out(node: Node, decimals: bool = False) -> Node:
    """With each part that comes to a short fraction replaced by it."""
    if isinstance(node, tree.Num):
        return node
    if not isinstance(node, Vector | tree.Dist | tree.Relation | tree.Constant | tree.Name):
        try:
            value = evaluate(node)
        except (Unknown, Undefined):
            value = None
        if isinstance(value, Fraction) and _is_clearer(value, node):
            return decimal(value, 4) if decimals else build.number(value)
    node = tree.rebuilt(node, lambda child: worked_out(child, decimals))
    if isinstance(node, Add) and ZERO in node.terms:
        return build.add(*(term for term in node.terms if term != ZERO))
    return build.mul(*node.factors, spaced=node.spaced) if isinstance(node, Mul) else node


def _is_clearer(value: Fraction, node: Node) -> bool:
    """B(20, 20) and 2³⁰ say more than their digits do."""
    compact = any(isinstance(part, Call | Pow) for part in tree.walk(node))
    return max(abs(value.numerator), value.denominator) < 10**6 if compact else is_readable(value)


def as_written(model: Model, summary: Call) -> Node:
    """`sum(x^2)` as it is shown, with ∑ and subscripts. Other summaries stay as they are."""
    samples = [model.variables[name] for name in names_in(summary) if name in model.variables]
    index = next((sample.index for sample in samples if sample.index), None)
    if summary.name not in ("sum", "prod") or index is None:
        return summary

    def subscripted(node: Node) -> Node:
        if isinstance(node, Name) and any(s.index and s.name == node.text for s in samples):
            return Index(node, (Name(index),))
        return node if isinstance(node, Call) and node.name == "mean" else tree.rebuilt(node, subscripted)

    return Reduction(summary.name, subscripted(summary.args[0]), Name(index), ONE, Name(model.counts[index]))

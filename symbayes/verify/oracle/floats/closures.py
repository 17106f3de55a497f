"""A tree compiled once, to a function of a batch of values."""

import operator
from collections.abc import Callable, Sequence
from functools import lru_cache, reduce
from itertools import pairwise

import numpy as np

from symbayes.errors import Unsupported
from symbayes.expr import tree
from symbayes.expr.evaluate import evaluate
from symbayes.expr.plain import unicode
from symbayes.expr.tree import Node
from symbayes.verify.oracle.floats import functions
from symbayes.verify.oracle.floats.batches import (
    Array,
    Closure,
    Env,
    at_most,
    equal,
    lifted,
    rank,
    scalar,
    stacked,
)

_CONSTANTS = {"pi": np.pi, "e": np.e, "inf": np.inf, "I": 1.0}
_COMPARISONS: dict[str, Callable[[Array, Array], Array]] = {
    "=": equal,
    "!=": lambda left, right: ~equal(left, right),
    "<=": at_most,
    ">=": lambda left, right: at_most(right, left),
    "<": lambda left, right: (left < right) & ~equal(left, right),
    ">": lambda left, right: (left > right) & ~equal(left, right),
    "∈": lambda left, right: np.asarray(equal(left, right).any(0)),
}
_every = functions.over_entries(np.all)


def applied(function: Callable[..., Array], parts: Sequence[Closure]) -> Closure:
    match parts:
        case (only,):
            return lambda env: function(only(env))
        case (first, second):
            return lambda env: function(first(env), second(env))
    return lambda env: function(*[part(env) for part in parts])


def folded(function: Callable[[Array, Array], Array], parts: Sequence[Closure]) -> Closure:
    if len(parts) > 2:
        return lambda env: reduce(function, [part(env) for part in parts])
    return applied(function, parts) if parts[1:] else parts[0]


def _constant(value: Array) -> Closure:
    return lambda _: value


@lru_cache(maxsize=16384)
def compiled(node: Node) -> Closure:
    """Raises KeyError, when it is called, for a name that has no value."""
    closure = _compiled(node)
    return closure if tree.names_in(node) else _constant(closure({}))


def _each(nodes: Sequence[Node]) -> list[Closure]:
    return [compiled(node) for node in nodes]


def _compiled(node: Node) -> Closure:
    match node:
        case tree.Num(value) | tree.Label(value):
            return _constant(lifted(value))
        case tree.Name(name):
            return operator.itemgetter(name)
        case tree.Constant(name) if name in _CONSTANTS:
            return _constant(scalar(_CONSTANTS[name]))
        case tree.Index(base, indices):
            return folded(functions.entry, _each((base, *indices)))
        case tree.Vector(items) if items and all(isinstance(item, tree.Num) for item in items):
            return _constant(lifted(evaluate(node)))
        case tree.Vector(items):
            return applied(lambda *values: stacked(values), _each(items))
        case tree.Add(terms):
            return _sum(terms)
        case tree.Neg(operand):
            return applied(operator.neg, _each([operand]))
        case tree.Mul(factors):
            return folded(functions.times, _each(factors))
        case tree.Div(numerator, denominator):
            return applied(operator.truediv, _each([numerator, denominator]))
        case tree.Pow(base, exponent):
            return applied(functions.power, _each([base, exponent]))
        case tree.Call(name, args):
            return applied(functions.FUNCTIONS[name], _each(args))
        case tree.Relation():
            return applied(lambda holds: holds * 1.0, [_comparison(node)])
        case tree.And() | tree.Or() | tree.Not():
            return applied(lambda holds: holds * 1.0, [truth(node)])
        case tree.IfElse():
            return branching(node, compiled)
        case tree.Reduction():
            return _reduction(node)
    raise Unsupported(
        f"{unicode(node)} cannot be checked by numbers here", "Write it out in simpler terms.", node.at
    )


def branching(node: Node, leaf: Callable[[Node], Closure]) -> Closure:
    """At each point, the leaf that its conditions choose."""
    if not isinstance(node, tree.IfElse):
        return leaf(node)
    *tested, (last, _) = tree.branches(node)
    otherwise = leaf(last)
    cases = [(truth(condition), branching(value, leaf)) for value, condition in tested if condition][::-1]

    def choose(env: Env) -> Array:
        result = otherwise(env)
        for holds, value in cases:
            result = np.where(holds(env), value(env), result)
        return result

    return choose


def _sum(terms: Sequence[Node]) -> Closure:
    if not any(tree.Constant("I") in tree.walk(term) for term in terms):
        return folded(operator.add, _each(terms))

    def add(left: Array, right: Array) -> Array:
        small, large = sorted((left, right), key=rank)
        return large + (small * lifted(np.identity(len(large))) if rank(large) - rank(small) == 2 else small)

    return folded(add, _each(terms))


def _comparison(node: tree.Relation) -> Closure:
    def link(sign: str, left: Array, right: Array) -> Array:
        if sign in ("=", "!=") and left.ndim > 2 and right.ndim > 2:
            same = _every(equal(left, right)) if len(left) == len(right) else np.array(False)
            return same if sign == "=" else ~same
        return _COMPARISONS[sign](left, right)

    links = [
        applied(lambda left, right, sign=sign: link(sign, left, right), sides)
        for sign, sides in zip(node.operators, pairwise(_each(node.operands)), strict=True)
    ]
    return folded(operator.and_, links)


@lru_cache(maxsize=16384)
def truth(node: Node) -> Closure:
    """A condition on a list holds if it does for every entry."""
    match node:
        case tree.And(operands):
            return folded(operator.and_, list(map(truth, operands)))
        case tree.Or(operands):
            return folded(operator.or_, list(map(truth, operands)))
        case tree.Not(operand):
            return applied(operator.invert, [truth(operand)])
        case tree.Relation():
            return applied(_every, [_comparison(node)])
    return applied(lambda value: _every(value != 0), [compiled(node)])


def _reduction(node: tree.Reduction) -> Closure:
    """Where its limits are left out, a subscript in the body supplies them."""
    subscripted = [
        (part.base, axis, index)
        for part in tree.walk(node.body)
        if isinstance(part, tree.Index)
        for axis, index in enumerate(part.indices)
        if isinstance(index, tree.Name) and node.index in (None, index)
    ]
    letter = node.index or subscripted[0][2]
    body, combine = compiled(node.body), operator.add if node.kind == "sum" else operator.mul

    def run(env: Env) -> Array:
        low = 1 if node.low is None else int(compiled(node.low)(env))
        high = (
            compiled(node.high)(env)
            if node.high
            else compiled(subscripted[0][0])(env).shape[subscripted[0][1]]
        )
        terms = (body(env | {letter.text: scalar(k)}) for k in range(low, int(high) + 1))
        return reduce(combine, terms, scalar(node.kind != "sum"))

    return run


def is_scalar_product(node: Node) -> bool:
    if not isinstance(node, tree.Mul):
        return False
    return not any(isinstance(part, tree.Call) and part.name == "transpose" for part in node.factors)


def _log_of_sum(*logs_and_values: Array) -> Array:
    logs, values = np.split(np.array(np.broadcast_arrays(*logs_and_values)), 2)
    top = np.nan_to_num(logs.max(0), neginf=0)
    return top + np.log(abs(np.copysign(np.exp(logs - top), values).sum(0)))


def logged(node: Node) -> Closure:
    """The logarithm of its size, without overflow or underflow in products and powers."""
    match node:
        case tree.Mul(factors) if is_scalar_product(node):
            return folded(operator.add, list(map(logged, factors)))
        case tree.Div(numerator, denominator):
            return applied(operator.sub, [logged(numerator), logged(denominator)])
        case tree.Pow(base, exponent):
            return applied(lambda log, k: np.where(k == 0, 0.0, k * log), [logged(base), compiled(exponent)])
        case tree.Call(name, args) if name in functions.LOGARITHMS:
            return applied(functions.LOGARITHMS[name], _each(args))
        case tree.Call("prod", (entries,)):
            return applied(functions.total, [logged(entries)])
        case tree.IfElse():
            return branching(node, logged)
        case tree.Add(terms) if all(
            isinstance(x.operand if isinstance(x, tree.Neg) else x, tree.Call) for x in terms
        ):
            # In exp(−a) − exp(−b), both terms may underflow.
            return applied(_log_of_sum, [*map(logged, terms), *_each(terms)])
        case tree.Neg(operand):
            return logged(operand)
    return applied(lambda value: np.log(abs(value)), [compiled(node)])

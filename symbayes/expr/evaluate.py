"""The value of a tree, given values for its names."""

import operator
from collections import ChainMap
from collections.abc import Callable, Mapping
from fractions import Fraction
from itertools import pairwise
from typing import Self

import numpy as np

from symbayes import limits
from symbayes.errors import TooLarge
from symbayes.expr import arithmetic, tree
from symbayes.expr.arithmetic import (
    Array,
    OutsideDomain,
    Real,
    Scalar,
    Undefined,
    Value,
    array,
    as_array,
    as_scalar,
    close,
    is_array,
    is_infinite,
    is_whole,
    less,
    mp,
    real,
)
from symbayes.expr.build import TWO
from symbayes.expr.tree import Node

_QUADRATURE_DIGITS = 20

_COMPARISONS: Mapping[str, Callable[[Value, Value], Value]] = {
    "=": close,
    "!=": lambda left, right: not close(left, right),
    "<": less,
    ">": lambda left, right: less(right, left),
    "<=": lambda left, right: np.logical_not(less(right, left)),
    ">=": lambda left, right: np.logical_not(less(left, right)),
    "∈": lambda left, right: is_array(right) and any(close(left, item) for item in right),
}


class Unknown(LookupError):
    """The value turns on something that has none: its argument is the node."""


class Evaluator:
    """Each node is evaluated by the method named after its class, and raises `Undefined` or `Unknown`.

    Subclasses give meaning to more nodes, by defining `_ask`, `_apply`, `_dist` or `_extremum`.
    """

    def __init__(self, values: Mapping[str, Value]) -> None:
        self.values = values

    def __call__(self, node: Node) -> Value:
        if type(node) is tree.Num:
            return node.value
        method: Callable[[Node], Value] | None = getattr(self, node.method_name, None)
        if method is None:
            raise Unknown(node)
        return method(node)

    def where(self, changes: Mapping[str, Value]) -> Self:
        changed = object.__new__(type(self))
        changed.__dict__.update(self.__dict__)
        changed.values = ChainMap(changes, self.values)  # type: ignore[arg-type]  # never written to
        return changed

    def scalar(self, node: Node) -> Scalar:
        """The value, which must be one number. An exact one stays exact."""
        return as_scalar(self(node))

    def real(self, node: Node) -> Real:
        """The value, which must be one number, to 50 digits."""
        return real(self(node))

    def integer(self, node: Node) -> int:
        """The value, which must be one finite number, without its fractional part."""
        if is_infinite(value := self.scalar(node)):
            raise Undefined("a finite number is needed here")
        return int(value)

    def array(self, node: Node) -> Array:
        """The value, which must be a vector or a matrix."""
        return as_array(self(node))

    def holds(self, condition: Node) -> bool:
        """A comparison of arrays holds if it does for every entry."""
        value = self(condition)
        return bool(value.all() if is_array(value) else value)

    def _name(self, node: tree.Name) -> Value:
        try:
            return self.values[node.text]
        except KeyError:
            raise Unknown(node) from None

    def _label(self, node: tree.Label) -> Value:
        return node.text

    def _constant(self, node: tree.Constant) -> Value:
        if node.name == "I":
            return Fraction(1)  # in a product; `_add` gives it the size of what it is added to
        if node.name == "const":
            raise Unknown(node)
        constant: Real = getattr(mp, node.name)
        return +constant

    def _index(self, node: tree.Index) -> Value:
        value = self(node.base)
        for position in map(self, node.indices):
            if not (is_array(value) and is_whole(position) and 1 <= position <= len(value)):
                raise Undefined("an index is out of range")
            value = value[int(position) - 1]
        return value

    def _vector(self, node: tree.Vector) -> Value:
        return array(map(self, node.items))

    def _add(self, node: tree.Add) -> Value:
        values = list(map(self, node.terms))
        if arithmetic.are_fractions(values):
            return arithmetic.fraction_total(values)
        square = next((value for value in values if is_array(value) and value.ndim == 2), None)
        if square is not None:
            identity = np.identity(len(square), dtype=object)
            values = [
                arithmetic.times(value, identity)
                if not is_array(value) and tree.Constant("I") in tree.walk(term)
                else value
                for term, value in zip(node.terms, values, strict=True)
            ]
        return arithmetic.total(values)

    def _neg(self, node: tree.Neg) -> Value:
        return arithmetic.negative(self(node.operand))

    def _mul(self, node: tree.Mul) -> Value:
        return arithmetic.product(map(self, node.factors))

    def _div(self, node: tree.Div) -> Value:
        return arithmetic.divide(self(node.numerator), self(node.denominator))

    def _pow(self, node: tree.Pow) -> Value:
        return arithmetic.power(self(node.base), self(node.exponent))

    def _call(self, node: tree.Call) -> Value:
        return arithmetic.FUNCTIONS[node.name](*map(self, node.args))

    def _relation(self, node: tree.Relation) -> Value:
        result: Value = True
        for sign, (left, right) in zip(node.operators, pairwise(map(self, node.operands)), strict=True):
            if sign not in _COMPARISONS:
                raise Unknown(node)
            if sign in ("=", "!=") and is_array(left) != is_array(right):
                holds = arithmetic.entrywise(_COMPARISONS[sign])(left, right)
            else:
                holds = _COMPARISONS[sign](left, right)
            result = holds if result is True else arithmetic.entrywise(operator.and_)(result, holds)
        return result.astype(object) if is_array(result) else bool(result)

    def _and(self, node: tree.And) -> Value:
        return all(map(self.holds, node.operands))

    def _or(self, node: tree.Or) -> Value:
        return any(map(self.holds, node.operands))

    def _not(self, node: tree.Not) -> Value:
        return not self.holds(node.operand)

    def _ifelse(self, node: tree.IfElse) -> Value:
        return self(self.chosen(node))

    def chosen(self, node: Node) -> Node:
        """The branch of a conditional that applies."""
        while isinstance(node, tree.IfElse):
            node = node.then if self.holds(node.condition) else node.otherwise
        return node

    def _reduction(self, node: tree.Reduction) -> Value:
        index, low, high = self._range_of(node)
        combine = arithmetic.total if node.kind == "sum" else arithmetic.product

        def term(position: int | Real) -> Value:
            return self.where({index: Fraction(int(position))})(node.body)

        if node.kind == "sum" and is_whole(low) and is_infinite(high) and high > 0:
            return mp.nsum(lambda position: real(term(position)), [int(low), mp.inf])
        if not (is_whole(low) and is_whole(high)):
            raise OutsideDomain("a sum's limits must be whole numbers")
        if high - low > limits.OBSERVATIONS:
            raise TooLarge(f"a sum or product has more than the limit of {limits.OBSERVATIONS:,} terms")
        return combine(map(term, range(int(low), int(high) + 1)))

    def _range_of(self, node: tree.Reduction) -> tuple[str, Value, Value]:
        """The index and its limits. Where they are left out, the subscripts in the body supply them."""
        low = Fraction(1) if node.low is None else self(node.low)
        if node.index is not None and node.high is not None:
            return node.index.text, low, self(node.high)
        for part in tree.walk(node.body):
            for axis, index in enumerate(part.indices if isinstance(part, tree.Index) else ()):
                unbound = isinstance(index, tree.Name) and index.text not in self.values
                if isinstance(index, tree.Name) and (index == node.index if node.index else unbound):
                    shape = arithmetic.shape_of(self(next(tree.children(part))))
                    if axis < len(shape):
                        return index.text, low, Fraction(shape[axis])
        raise Unknown(node)

    def along(self, body: Node, variable: Node) -> Callable[[Value], Value]:
        """The body as a function of one variable: a name, its square, or an entry of a vector."""
        match variable:
            case tree.Name(name):
                return lambda value: self.where({name: value})(body)
            case tree.Pow(base, exponent) if exponent == TWO:
                return lambda value: self.along(body, base)(arithmetic.sqrt(value))
            case tree.Index(base, (index,)):
                self(variable)  # the index is in range
                vector, position = self.array(base), self.integer(index) - 1
                return lambda value: self.along(body, base)(
                    array([*vector[:position], value, *vector[position + 1 :]])
                )
        raise Unknown(variable)

    def _derivative(self, node: tree.Derivative) -> Value:
        return _differentiate(self.along(node.body, node.variable), self(node.variable), node.order)

    def _integral(self, node: tree.Integral) -> Value:
        if node.low is None or node.high is None:
            raise Unknown(node)
        function = self.along(node.body, node.variable)
        return integral(function, self.real(node.low), self.real(node.high))

    def _limit(self, node: tree.Limit) -> Value:
        function, towards = self.along(node.body, node.variable), self.real(node.towards)

        def at(digits: int) -> Value:
            if mp.isinf(towards):
                return function(Fraction(10**digits) * int(mp.sign(towards)))
            return function(towards + mp.mpf(10) ** -digits)

        with mp.workdps(150):
            try:
                near, nearer = at(40), at(50)
            except TooLarge:  # 9ⁿ passes the limit on exponents, but settles long before
                near, nearer = at(8), at(9)
        if abs(real(arithmetic.minus(near, nearer))) > 1e-18 * max(mp.one, abs(real(nearer))):
            raise Unknown(node)
        return Fraction(0) if abs(real(nearer)) < 1e-20 else nearer


def _differentiate(function: Callable[[Value], Value], point: Value, order: int) -> Value:
    """The derivative by central differences, good to some 30 digits. At a vector, it is the gradient.

    mpmath's `diff` does not take functions of vectors, or ones whose values are vectors.
    """
    if order > 1:
        return _differentiate(lambda x: _differentiate(function, x, order - 1), point, 1)
    if is_array(point):

        def entry(position: int) -> Callable[[Value], Value]:
            return lambda x: function(array([*point[:position], x, *point[position + 1 :]]))

        return array(_differentiate(entry(position), x, 1) for position, x in enumerate(point))
    with mp.workdps(mp.dps + 25):
        x = real(point)
        step = (abs(x) or 1) * mp.mpf(10) ** -20
        return arithmetic.divide(arithmetic.minus(function(x + step), function(x - step)), 2 * step)


def integral(function: Callable[[Value], Value], low: Real, high: Real) -> Real:
    """Good to about ten digits, or `Undefined`."""

    def height(x: Real) -> Real:
        return real(function(x)) if x not in (low, high) else mp.zero

    with mp.workdps(_QUADRATURE_DIGITS):
        # mpmath's tolerance is absolute, so the second pass integrates something of size one.
        scale = abs(mp.quad(height, [low, high], maxdegree=2)) or 1
        area, error = mp.quad(lambda x: height(x) / scale, [low, high], error=True, maxdegree=8)
    if not error <= 1e-9 * max(abs(area), 1e-6):
        raise Undefined("the integral does not settle")
    return real(area * scale)


def evaluate(node: Node, values: Mapping[str, Value] | None = None) -> Value:
    return Evaluator(values or {})(node)


def known_values(nodes: Mapping[str, Node]) -> dict[str, Value]:
    """The entries that come to a value, where one may use another."""
    values: dict[str, Value] = {}
    evaluator, waiting = Evaluator(values), dict(nodes)
    while waiting:
        for name, node in waiting.items():
            try:
                values[name] = evaluator(node)
            except Unknown:
                continue
        if not waiting.keys() & values.keys():
            break
        waiting = {name: node for name, node in waiting.items() if name not in values}
    return values

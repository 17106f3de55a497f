"""Trees as sympy expressions. They are built node by node, so no user's text is ever run."""

import math
from collections.abc import Mapping
from itertools import pairwise
from typing import Any

import sympy

from symbayes import limits
from symbayes.errors import Unsupported
from symbayes.expr import tree
from symbayes.expr.plain import in_elementary_terms, source
from symbayes.expr.tree import Node

Expr = Any

SYMPY_FUNCTIONS: Mapping[str, Any] = {
    **{
        name: getattr(sympy, name)
        for name in ("exp", "log", "sqrt", "sign", "floor", "sin", "cos", "tan", "atan", "tanh", "erf")
    },
    **{name: getattr(sympy, name) for name in ("gamma", "digamma", "factorial", "beta", "binomial")},
    "abs": sympy.Abs,
    "ceil": sympy.ceiling,
    "transpose": sympy.transpose,
}
_FACTORIALS = ("factorial", "gamma", "binomial")
_CONSTANTS = {"pi": sympy.pi, "e": sympy.E, "inf": sympy.oo, "I": sympy.Symbol("I", commutative=False)}


def to_sympy(node: Node, known: Mapping[Node, Expr] | None = None) -> Expr:
    """`known` gives the expression for any subtree, such as a symbol with assumptions for a name.

    Vectors become matrices. Other names become plain symbols, and unknown functions stay unevaluated.
    """
    return Converter({**_matrices(node), **(known or {})})(node)


def _matrices(node: Node) -> dict[Node, Expr]:
    """Names that are transposed, or follow a transpose, must not be reordered."""
    found: list[Node] = []
    for part in tree.walk(node):
        factors = part.factors if isinstance(part, tree.Mul) else ()
        for left, right in pairwise(factors):
            if isinstance(left, tree.Call) and left.name == "transpose":
                found += [*left.args, right]
    return {name: sympy.Symbol(name.text, commutative=False) for name in found if isinstance(name, tree.Name)}


class Converter:
    """Subclass it to give some nodes another meaning."""

    def __init__(self, known: Mapping[Node, Expr]) -> None:
        self.known = known

    def __call__(self, node: Node) -> Expr:
        if node in self.known:
            return self.known[node]
        match node:
            case tree.Num(value):
                return sympy.Rational(value.numerator, value.denominator)
            case tree.Name(text) | tree.Label(text):
                return sympy.Symbol(text)
            case tree.Constant(name):
                return _CONSTANTS.get(name, sympy.Symbol(name))
            case tree.Add(terms):
                return sum(map(self, terms[1:]), self(terms[0]))
            case tree.Neg(operand):
                return -self(operand)
            case tree.Mul(factors):
                return sympy.prod(map(self, factors))
            case tree.Div(numerator, denominator):
                return self(numerator) / self(denominator)
            case tree.Pow(base, exponent):
                return _power(self(base), self(exponent))
            case tree.Call():
                return self._call(node)
            case tree.Index(tree.Name(name), indices):
                return sympy.IndexedBase(name)[tuple(map(self, indices))]
            case tree.Index(tree.Call("softmax", (tree.Vector(scores),)), (tree.Num(place),)):
                weights = [sympy.exp(self(score)) for score in scores]
                return weights[int(place) - 1] / sum(weights)
            case tree.Vector(items):
                rows = [
                    list(map(self, row.items)) if isinstance(row, tree.Vector) else self(row) for row in items
                ]
                return sympy.ImmutableMatrix(rows)
            case tree.Dist(family, args, None):
                return sympy.Function(family)(*map(self, args))
            case tree.Reduction(kind, body, tree.Name() as index, Node() as low, Node() as high):
                operator = sympy.Sum if kind == "sum" else sympy.Product
                return operator(self(body), (self(index), self(low), self(high)))
            case tree.Integral(body, variable, Node() as low, Node() as high):
                return sympy.Integral(self(body), (self(variable), self(low), self(high)))
            case tree.Derivative(body, tree.Name() as variable, order):
                return sympy.diff(self(body), self(variable), order)
            case tree.IfElse():
                pairs = tree.branches(node)
                return sympy.Piecewise(
                    *((self(value), self.truth(when) if when else True) for value, when in pairs)
                )
            case tree.Relation() | tree.And() | tree.Or() | tree.Not():
                return self.truth(node)
        raise Unsupported(
            f"{source(node)} cannot be worked with in symbols", "Give numbers instead.", node.at
        )

    def truth(self, node: Node) -> Expr:
        match node:
            case tree.Relation(operands, operators):
                sides = pairwise(map(self, operands))
                signs = ("==" if sign == "=" else sign for sign in operators)
                return sympy.And(*(sympy.Rel(*pair, sign) for pair, sign in zip(sides, signs, strict=True)))
            case tree.And(operands):
                return sympy.And(*map(self.truth, operands))
            case tree.Or(operands):
                return sympy.Or(*map(self.truth, operands))
            case tree.Not(operand):
                return sympy.Not(self.truth(operand))
        return sympy.Ne(self(node), 0)

    def _call(self, node: tree.Call) -> Expr:
        if (spelt_out := in_elementary_terms(node)) is not None:
            return self(spelt_out)
        args = [self(arg) for arg in node.args]
        if node.name in ("max", "min") and len(args) > 1:
            return (sympy.Max if node.name == "max" else sympy.Min)(*args)
        if node.name in _FACTORIALS and all(getattr(arg, "is_Integer", False) for arg in args):
            factors = min(args[1], args[0] - args[1]) if node.name == "binomial" else args[0]
            limits.refuse_long_number(factors * _digits(args[0]))
        return SYMPY_FUNCTIONS.get(node.name, sympy.Function(node.name))(*args)


def _power(base: Expr, exponent: Expr) -> Expr:
    if getattr(base, "is_Rational", False) and getattr(exponent, "is_Rational", False):
        limits.refuse_long_number(abs(exponent) * _digits(base))
    return base**exponent


def _digits(number: Expr) -> float:
    return math.log10(max(abs(number.p), number.q))

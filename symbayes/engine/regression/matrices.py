"""Exact linear algebra on arrays of fractions, and short ways to write it down."""

from fractions import Fraction

import numpy as np

from symbayes.expr import tree
from symbayes.expr.arithmetic import Array, Scalar, as_array, divide, minus, real, times
from symbayes.expr.build import ONE, TWO, call, mul, neg, number
from symbayes.expr.evaluate import evaluate
from symbayes.expr.literals import exact_node
from symbayes.expr.tree import Node, names_in

IDENTITY = tree.Constant("I")


class Singular(ArithmeticError):
    """The equations do not single out one solution."""


def identity(size: int) -> Array:
    return as_array(times(Fraction(1), np.identity(size, dtype=object)))


def _reduced(matrix: Array, right: Array) -> tuple[Array, Scalar]:
    """The solution and the determinant, by Gauss-Jordan elimination."""
    size = len(matrix)
    rows = np.column_stack([matrix, right])
    determinant: Scalar = Fraction(1)
    smallest = 1e-35 * max(abs(real(entry)) for entry in matrix.flat)
    for column in range(size):
        pivot = max(range(column, size), key=lambda row: abs(real(rows[row, column])))
        if abs(real(rows[pivot, column])) <= smallest:
            raise Singular
        rows[[column, pivot]] = rows[[pivot, column]]
        determinant = times(determinant, rows[column, column] * (1 if pivot == column else -1))
        rows[column] = divide(rows[column], rows[column, column])
        for row in range(size):
            if row != column and rows[row, column]:
                rows[row] = minus(rows[row], times(rows[row, column], rows[column]))
    return rows[:, size:].reshape(right.shape), determinant


def solve(matrix: Array, right: Array) -> Array:
    return _reduced(matrix, right)[0]


def determinant(matrix: Array) -> Scalar:
    return _reduced(matrix, matrix[:, :0])[1]


def without_matrices(node: Node) -> Node:
    """With the determinant and the quadratic form of a multivariate density worked out exactly."""
    match node:
        case tree.Call("det", (tree.Mul((*scalars, tree.Vector(rows) as matrix)),)) if not names_in(matrix):
            return mul(
                tree.Pow(mul(*scalars), number(len(rows))),
                exact_node(determinant(as_array(evaluate(matrix)))),
            )
        case tree.Mul((*scalars, tree.Call("transpose"), tree.Pow(matrix), gap)) if not names_in(node):
            offset = as_array(evaluate(gap))
            return mul(*scalars, exact_node(offset @ solve(as_array(evaluate(matrix)), offset)))
    return tree.rebuilt(node, without_matrices)


def transposed(node: Node) -> Node:
    return call("transpose", node)


def inverted(node: Node) -> Node:
    return tree.Pow(node, neg(ONE))


def squared_norm(node: Node) -> Node:
    return tree.Pow(call("norm", node), TWO)

"""Exact linear algebra on arrays of fractions, and short ways to write it down."""

from fractions import Fraction

import numpy as np

from symbayes.expr import tree
from symbayes.expr.arithmetic import Value, divide, minus, real, times
from symbayes.expr.build import ONE, TWO, call, mul, neg, number
from symbayes.expr.evaluate import evaluate
from symbayes.expr.tree import Node, names_in

IDENTITY = tree.Constant("I")


class Singular(ArithmeticError):
    """The equations do not single out one solution."""


def identity(size: int) -> Value:
    return np.identity(size, dtype=object) * Fraction(1)


def _reduced(matrix: Value, right: Value) -> tuple[Value, Value]:
    """The solution and the determinant, by Gauss-Jordan elimination."""
    size = len(matrix)
    rows, determinant = np.column_stack([matrix, right]), Fraction(1)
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


def solve(matrix: Value, right: Value) -> Value:
    return _reduced(matrix, right)[0]


def determinant(matrix: Value) -> Value:
    return _reduced(matrix, matrix[:, :0])[1]


def without_matrices(node: Node) -> Node:
    """With the determinant and the quadratic form of a multivariate density worked out exactly."""
    match node:
        case tree.Call("det", (tree.Mul((*scalars, tree.Vector(rows) as matrix)),)) if not names_in(matrix):
            return mul(tree.Pow(mul(*scalars), number(len(rows))), number(determinant(evaluate(matrix))))
        case tree.Mul((*scalars, tree.Call("transpose"), tree.Pow(matrix), gap)) if not names_in(node):
            return mul(*scalars, number(evaluate(gap) @ solve(evaluate(matrix), evaluate(gap))))
    return tree.rebuilt(node, without_matrices)


def transposed(node: Node) -> Node:
    return call("transpose", node)


def inverted(node: Node) -> Node:
    return tree.Pow(node, neg(ONE))


def squared_norm(node: Node) -> Node:
    return tree.Pow(call("norm", node), TWO)

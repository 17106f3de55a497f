from contextlib import suppress
from fractions import Fraction
from itertools import product

import pytest

from symbayes.errors import TooLarge
from symbayes.expr import tree
from symbayes.expr.arithmetic import OutsideDomain, Undefined, array, mp
from symbayes.expr.evaluate import Evaluator, Unknown, evaluate
from symbayes.parsing.parser import parse_expression

A, B = tree.Name("a"), tree.Name("b")
ZERO, ONE = Fraction(0), Fraction(1)
AWKWARD = [
    *(ZERO, ONE, Fraction(-1), Fraction(-1, 2), mp.mpf(0), mp.mpf(-2), mp.inf, -mp.inf, True, "blue"),
    *map(array, [[], [ZERO, ONE], [mp.mpf(2), ONE], [ONE, ONE, ONE], ["red", "blue"]]),
    array([array([ONE, ONE]), array([ONE, ONE])]),
    array([array([ZERO, ZERO]), array([ZERO, ZERO])]),
    array([array([ONE, ZERO])]),
]
OPERATIONS = [
    *(tree.Call(name, (A, B)[: count or 2]) for name, count in tree.FUNCTIONS.items()),
    *(tree.Relation((A, B, A), (sign, sign)) for sign in ("=", "!=", "<", "<=", "∈")),
    *(tree.Add((A, tree.Neg(B))), tree.Mul((A, B)), tree.Div(A, B), tree.Pow(A, B), tree.Index(A, (B,))),
    tree.Add((A, tree.Mul((B, tree.Constant("I"))))),
    tree.Not(A),
    tree.Derivative(tree.Mul((A, B)), A),
    tree.Derivative(A, tree.Index(A, (B,))),
    tree.Limit(B, tree.Name("x"), A),
    tree.Reduction("prod", A, tree.Name("i"), A, B),
]


@pytest.mark.parametrize("node", OPERATIONS, ids=repr)
def test_any_values_give_a_result_or_a_reason(node):
    for a, b in product(AWKWARD, AWKWARD if "b" in tree.names_in(node) else [ONE]):
        with suppress(Undefined, Unknown, TooLarge):
            assert evaluate(node, {"a": a, "b": b}) is not None


@pytest.mark.parametrize(
    ("formula", "reason"),
    [
        ("1/0", "it divides by zero"),
        ("pi/(pi - pi)", "it divides by zero"),
        ("0^(-1)", "it divides by zero"),
        ("[[1, 1], [1, 1]]^(-1)", "the matrix has no inverse"),
        ("floor(inf)", "only a finite number can be rounded"),
        ("max([])", "the list is empty"),
    ],
)
def test_the_reason_is_plain(formula, reason):
    with pytest.raises(Undefined, match=f"^{reason}$"):
        evaluate(parse_expression(formula))


@pytest.mark.parametrize("formula", ["log(-1)", "sqrt(-1)", "factorial(-1)", "digamma(0)"])
def test_an_argument_outside_the_domain_is_told_apart(formula):
    with pytest.raises(OutsideDomain):
        evaluate(parse_expression(formula))


@pytest.mark.parametrize("formula", ["2^(10^13)", "factorial(10^13)"])
def test_a_limit_is_too_large(formula):
    with pytest.raises(TooLarge):
        evaluate(parse_expression(formula))


def test_a_bug_in_a_subclass_is_not_taken_for_an_undefined_value():
    class Faulty(Evaluator):
        def _name(self, node):
            return len(node)

    with pytest.raises(TypeError):
        Faulty({})(tree.Neg(A))

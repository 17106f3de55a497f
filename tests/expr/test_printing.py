from fractions import Fraction

import pytest
import sympy
from hypothesis import given
from hypothesis import strategies as st

from symbayes.expr import tree
from symbayes.expr.arithmetic import Undefined, array, close
from symbayes.expr.build import number
from symbayes.expr.evaluate import evaluate
from symbayes.expr.latex import latex
from symbayes.expr.numbers import approximation, decimal_text
from symbayes.expr.plain import exact_text, source, unicode
from symbayes.expr.symbolic import to_sympy
from symbayes.expr.tidy import from_sympy
from symbayes.parsing.parser import parse_expression

POINT = {"a": Fraction(3, 7), "b": Fraction(5, 2), "theta": Fraction(2, 9)}

formulas = st.recursive(
    st.integers(-3, 9).map(number) | st.sampled_from(list(POINT)).map(tree.Name),
    lambda inner: st.one_of(
        st.lists(inner, min_size=2, max_size=3).map(tuple).map(tree.Add),
        st.lists(inner, min_size=2, max_size=3).map(tuple).map(tree.Mul),
        st.builds(tree.Neg, inner),
        st.builds(tree.Div, inner, inner),
        st.builds(tree.Pow, inner, st.integers(-2, 3).map(number)),
    ),
    max_leaves=10,
)


@given(formulas)
def test_every_way_of_writing_a_formula_keeps_its_value(formula):
    try:
        value = evaluate(formula, POINT)
    except Undefined:
        return
    assert evaluate(parse_expression(source(formula)), POINT) == value
    assert evaluate(from_sympy(to_sympy(formula)), POINT) == value
    assert sympy.sympify(exact_text(formula)).subs(POINT) == value


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("(7 + 2 - 1)/(10 + 2 + 2 - 2)", r"\frac{7 + 2 - 1}{10 + 2 + 2 - 2}"),
        ("a + -b", "a - b"),
        ("a - (b - 1)", "a - (b - 1)"),
        ("theta^1", r"\theta"),
        ("0.9 * 1%", r"0.9 \times 1\%"),
        ("2 * (1/3)", r"2 \times \frac{1}{3}"),
        ("log(theta) k", r"\log(\theta)\,k"),
        ("beta(alpha, 2)", r"\mathrm{B}(\alpha, 2)"),
        ("theta_hat_MAP", r"\hat{\theta}_{\mathrm{MAP}}"),
    ],
)
def test_latex_keeps_the_order_and_has_no_artefacts(text, expected):
    assert latex(parse_expression(text)) == expected


def test_a_label_stays_text():
    assert latex(tree.Label(r"50% \input{x}")) == r"\text{50\% \textbackslash{}input\{x\}}"


def test_unicode():
    assert unicode(parse_expression("sigma_0^2 (1 - theta)^(n - k)")) == "σ₀² (1 − θ)^(n − k)"


def test_sympy_is_put_back_in_a_readers_order():
    k, n, a, b = sympy.symbols("k n a b")
    assert source(from_sympy((a + k - 1) / (a + b + n - 2), "knab")) == "(k + a - 1)/(n + a + b - 2)"
    assert source(from_sympy(-k * (a - 1), "ka")) == "k*(1 - a)"
    total = sympy.Sum(sympy.IndexedBase("x")[k], (k, 1, n))
    assert source(from_sympy(total + a - 1, "xna")) == "a + sum(x) - 1"


def test_halves_round_away_from_zero():
    assert [decimal_text(Fraction(x, 1000), 2) for x in (125, -125, 135, 4)] == [
        "0.13",
        "-0.13",
        "0.14",
        "0.00",
    ]
    assert source(approximation(Fraction(1, 3 * 10**400))) == "3.333e-401"


def test_matrices_and_derivatives():
    values = {"X": array([array([1, 2]), array([3, 5]), array([0, 1])]), "w": array([Fraction(1, 2), 2])}
    square = parse_expression("norm(X w)^2")
    gradient = evaluate(tree.Derivative(square, tree.Name("w")), values)
    assert close(gradient, evaluate(parse_expression("2 transpose(X) X w"), values), 1e-25)
    by_variance = tree.Derivative(parse_expression("log(s)"), parse_expression("s^2"))
    assert close(evaluate(by_variance, {"s": Fraction(3)}), Fraction(1, 18), 1e-25)

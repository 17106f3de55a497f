from fractions import Fraction

import pytest

from symbayes.derivation import Step
from symbayes.expr.arithmetic import Undefined, array, close
from symbayes.expr.evaluate import evaluate
from symbayes.expr.plain import source
from symbayes.expr.tree import Derivative, Name, Reduction
from symbayes.mistakes.catalogue import MISTAKES, faulty_steps, slips
from symbayes.parsing.parser import parse_expression

POINT = {"t": Fraction(2, 7), "a": Fraction(5, 3), "k": Fraction(3), "n": Fraction(11), "V": Fraction(4)}
POINT["x"] = array(map(Fraction, (1, 4, 6)))


def tree(text):
    return parse_expression(text, families=["Gamma", "Normal"]) if isinstance(text, str) else text


def explanations(before, after, **line):
    names = set()
    for mistake, slip in slips(tree(before), ["t"], **line):
        try:
            names |= (
                {mistake.name} if close(evaluate(slip, POINT), evaluate(tree(after), POINT), 1e-20) else set()
            )
        except Undefined:
            continue
    return names


@pytest.mark.parametrize(
    ("before", "after", "name"),
    [
        ("k log(a + t)", "k (log(a) + log(t))", "log of a sum split"),
        ("log(1 - t) + log(a + t)", "-log(t) + log(a) + log(t)", "log of a sum split"),
        ("log(t^k a)", "k log(t) * log(a)", "logs multiplied"),
        ("t^k t^a", "t^(k a)", "exponents multiplied"),
        ("7 (1 - t)", "7 - t", "bracket multiplied out in part"),
        ("n - (k - a)", "n - k - a", "bracket multiplied out in part"),
        ("(a + t)^2", "a^2 + t^2", "square of a sum split"),
        ("k/t + n/a", "(k + n)/(t + a)", "fractions added across"),
        ("(k + a)/(n + a V)", "(k + a)/(n + a)", "N + α for N + αV"),
        (Reduction("sum", tree("x[i] - t"), Name("i")), "sum(x) - t", "constant counted once"),
        (
            Derivative(tree("k log(t) + n log(1 - t)"), Name("t")),
            "k/t + n/(1 - t)",
            "lost sign in the chain rule",
        ),
    ],
)
def test_a_slip_reproduces_the_line(before, after, name):
    assert explanations(before, after) == {name}


def test_a_factor_is_dropped_only_under_proportionality_and_only_if_it_varies():
    assert explanations("a t^k exp(-t)", "a t^k", proportional=True) == {
        "factor in the parameter dropped under ∝"
    }
    assert not explanations("a t^k exp(-t)", "a t^k")
    assert not explanations("a t^k exp(-t)", "t^k exp(-t)", proportional=True)


@pytest.mark.parametrize(
    ("before", "after", "name"),
    [
        ("P(D | T)", "P(T | D)", "conditional transposed"),
        ("P(D | T)", "P(T | D)/(P(T | D) + P(T | not D))", "base rate ignored"),
        ("P(T | D) P(D) / P(T)", "P(T | D)/P(T)", "base rate ignored"),
        ("P(T | D) P(D) / P(T)", "P(T | D) P(D)", "joint not normalized"),
        ("map(t | k)", "E(t | k)", "mean for the mode"),
        ("Gamma(a, b)", "Gamma(a, 1/b)", "rate for scale"),
        ("Normal(m, s^2)", "Normal(m, s)", "sd for variance"),
    ],
)
def test_quantities_and_distributions_need_no_model(before, after, name):
    assert (name, source(tree(after))) in {(m.name, source(slip)) for m, slip in slips(tree(before))}


def test_a_sign_is_lost_in_a_derivative_that_is_worked_out():
    step = Step(None, "=", tree("k/t - n/(1 - t)"), "differentiate")
    for before, planted in ((Derivative(Name("ell"), Name("t")), True), (Name("ell"), False)):
        rights = {faulty.right for _, faulty in faulty_steps(step, before, ["t"])}
        assert (tree("k/t + n/(1 - t)") in rights) == planted


def test_feedback_is_whole_sentences_without_markup():
    for mistake in MISTAKES.values():
        assert mistake.feedback[0].isupper() and mistake.feedback.endswith(".")
        assert not set(mistake.feedback + mistake.name) & set("$*_\\<>")

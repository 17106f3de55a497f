"""A wrong step of every role and relation is caught, and the right one passes."""

from dataclasses import replace

import pytest
from verify.oracle.planting import formula, judge, judge_working, posed, step

from symbayes.derivation import Cell, Role, Table
from symbayes.errors import Disagreement, Refusal
from symbayes.solving import solve
from symbayes.verify.oracle.confirm import Oracle

TEST = "sick ~ Bernoulli(q); positive ~ Bernoulli(s if sick else f); find P(sick | positive, q = 1%, s = 90%, f = 9%)"
COIN = "theta ~ Beta(a, b); k ~ Binomial(n, theta); find map(theta | k = 7, n = 10, a = 2, b = 2)"
SHARES = "w ~ Dirichlet([1, 1, 1]); c ~ Multinomial(2, w); find evidence(c = [1, 1, 0])"
AT = {"role": Role.AT_ANSWER}
OWN = {"with_numbers": True}

STEPS = [
    (TEST, "P(sick | positive)", "=", "(P(positive | sick) P(sick))/P(positive)", "P(positive | sick)", {}),
    (TEST, "P(positive)", "=", "s q + f * (1 - q)", "s q + f", {}),
    (TEST, "P(not sick)", "=", "1 - q", "0.99", {}),
    (TEST, "P(positive)", "=", "Sum(Dens(sick) P(positive | sick), sick)", "Sum(P(positive | sick), sick)", {}),
    (TEST, "odds(sick | positive)", "=", "10/99", "10/109", OWN),
    (TEST, "P(sick | positive)", "≈", "0.0917", "0.0918", OWN),
    (TEST, "P(sick | positive)", "≈", "9.2%", "9.20%", OWN),
    (TEST, "P(sick | positive)", "<", "1/2", "10/109", OWN),
    (TEST, "P(sick | positive)", ">", "P(sick)", "1/2", OWN),
    (TEST, "P(sick and positive)", "!=", "P(sick) P(positive)", "0.009", OWN),
    (COIN, "p(theta | k)", "∝", "theta^(k + a - 1) (1 - theta)^(n - k + b - 1)", "theta^k (1 - theta)^(n - k)", {}),
    (COIN, "p(k | theta)", "∝", "theta^7 (1 - theta)^3", "-theta^7 (1 - theta)^3", OWN),
    (COIN, "log(p(k | theta))", "=", "k log(theta) + (n - k) log(1 - theta) + const", "k log(theta) + const", {}),
    (COIN, "D(log(p(k | theta)), theta)", "=", "k/theta - (n - k)/(1 - theta)", "k/theta + (n - k)/(1 - theta)", {}),
    (COIN, "Dens(k)", "=", "Int(p(k | theta) Dens(theta), theta)", "Int(p(k | theta), theta)", {}),
    (COIN, "theta", "~", "Beta(k + a, n - k + b)", "Beta(a, b + 1)", {}),
    (COIN, "p(theta | k)", "~", "Beta(9, 5)", "Beta(8, 4)", OWN),
    (COIN, "(k + a - 1)/theta", "=", "(n - k + b - 1)/(1 - theta)", "(n - k + b)/(1 - theta)", AT),
    (COIN, "D(log(p(k | theta) Dens(theta)), theta)", "=", "0", "0.0001", AT),
    (COIN, "theta_hat", "=", "(k + a - 1)/(n + a + b - 2)", "(k + a)/(n + a + b)", {}),
    (COIN, "theta_hat_MLE", "=", "7/10", "2/3", OWN),
    (COIN, "theta_hat", "=", "Argmax(p(k | theta) Dens(theta), theta)", "Argmax(p(k | theta), theta)", {}),
    (COIN, "n", "=", "k + (n - k)", "a + b + 6", {"role": Role.DEFINITION}),
    (SHARES, "Dens(c)", "=", "Int(p(c | w) Dens(w), w)", "Int(p(c | w), w)", OWN),
]  # fmt: skip


@pytest.mark.parametrize(("text", "left", "sign", "right", "wrong", "how"), STEPS, ids=lambda p: str(p)[:25])
def test_a_wrong_step_is_caught(text, left, sign, right, wrong, how):
    judge_working(text, step(left, sign, right, **how))
    with pytest.raises(Disagreement):
        judge_working(text, step(left, sign, wrong, **how))


def test_a_continuation_is_tested_against_the_side_before_it():
    first = step("P(positive)", "=", "0.009 + 0.0891", **OWN)
    judge_working(TEST, first, step(None, "=", "0.0981", **OWN))
    with pytest.raises(Disagreement):
        judge_working(TEST, first, step(None, "=", "0.0982", **OWN))


def test_a_definition_gives_its_name_a_meaning():
    names = (
        step("L(theta)", "=", "log(p(k | theta))", Role.DEFINITION),
        step("m", "=", "n - k", Role.DEFINITION),
    )
    judge_working(COIN, *names, step("L(1/2)", "=", "log(binomial(n, m)) - n log(2)"))
    with pytest.raises(Disagreement):
        judge_working(COIN, *names, step("L(1/3)", "=", "log(binomial(n, m)) - n log(3)"))


def test_a_cell_is_tested_against_what_it_stands_for():
    def table(shown):
        return Table(("joint",), ((Cell(formula(shown), formula("P(sick and positive)")),),))

    judge_working(TEST, table("9/1000"))
    with pytest.raises(Disagreement):
        judge_working(TEST, table("9/100"))


def test_a_right_answer_does_not_excuse_a_wrong_step():
    with pytest.raises(Disagreement):
        judge(TEST, "10/109", steps=[step("1 + 1", "=", "3")])


@pytest.mark.parametrize("right", ["mystery", "1/0"])
def test_a_step_that_cannot_be_evaluated_is_refused(right):
    with pytest.raises(Refusal):
        judge_working(TEST, step("P(sick)", "=", right))


@pytest.mark.parametrize(
    "text",
    [
        "theta ~ Beta(a, b); k ~ Binomial(n, theta); find limit(map(theta | k = f n), n)",
        "k ~ Binomial(n, theta); find derivative(log_likelihood(theta | k), theta)",
    ],
)
def test_a_wrong_limit_or_derivative_is_caught(text):
    problem = posed(text)
    derivation, inner = solve(problem), solve(replace(problem, query=problem.query.inner))
    planted = replace(derivation, items=(), answer=replace(derivation.answer, exact=formula("n/100")))
    with pytest.raises(Disagreement):
        Oracle().confirm(problem, planted, inner)


def test_a_density_that_is_an_exact_constant_has_a_derivative():
    assert solve(posed("x[i] ~ Uniform(t, t + 1); find mle(t | x = [0.5, 0.9])")).answer.kind == "flat"

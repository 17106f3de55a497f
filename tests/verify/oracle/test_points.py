"""Random points lie where the model allows, and made-up data has its summary."""

from fractions import Fraction
from random import Random

import pytest
from verify.oracle.planting import formula, posed

from symbayes.errors import Refusal
from symbayes.expr.evaluate import Evaluator
from symbayes.verify.points import random_point


def points(text, count=8, conditions=()):
    problem = posed(text)
    return [
        random_point(
            problem.model,
            Random(seed),
            problem.values,
            summaries=problem.summaries,
            conditions=map(formula, conditions),
        )
        for seed in range(count)
    ]


@pytest.mark.parametrize(
    ("text", "holds"),
    [
        ("t ~ Beta(a, b); k ~ Binomial(n, t); find map(t | k)", "0 < t < 1 and 0 < k < n and a > 0"),
        ("k ~ Binomial(n, t); assume t > 0.9; find mle(t | k = f n)", "t > 0.9 and k = f n and floor(k) = k"),
        ("x[i] ~ Uniform(t - 1/2, t + 1/2); find mle(t | x = [10.1, 10.6 - 0.2])", "9.9 <= t <= 10.6"),
        ("p ~ Dirichlet(a); c ~ Multinomial(n, p); find E(p | c)", "sum(p) = 1 and sum(c) = n"),
        ("w[j] ~ Normal(0, 1); y[i] ~ Normal(dot(X[i], w), 1); find map(w | y)", "count(X w) = count(y)"),
        ("x ~ MultivariateNormal(m, S); find mle(m | x)", "det(S) > 0 and count(m) = count(x)"),
        ("x[i] ~ Normal(m, 1); find mle(m | mean(x) = xbar)", "mean(x) = xbar"),
        ("x[i] ~ Binomial(3, t); find mle(t | count(x) = 12, sum(x) = 30)", "sum(x) = 30 and max(x) <= 3"),
        ("x[i] ~ Normal(m, v); find mle(m, v | n = 10, mean(x) = 3, sum(x^2) = 120)", "sum((x - 3)^2) = 30"),
        ("x[i] ~ Normal(m, v); find mle(v | n = 5, sum((x - m)^2) = 10, m = 100)", "sum((x - 100)^2) = 10"),
        ("x[i] ~ Uniform(0, t); find mle(t | n = 5, max(x) = 70)", "max(x) = 70 and t >= 70"),
    ],
)
def test_a_point_is_admissible(text, holds):
    assert all(Evaluator(point).holds(formula(holds)) for point in points(text))


def test_points_are_seeded_exact_and_varied():
    text = "t ~ Beta(a, b); k ~ Binomial(n, t); find map(t | k)"
    drawn = points(text, conditions=["a < 1/10"])
    assert drawn == points(text, conditions=["a < 1/10"])
    assert all(type(value) is Fraction for point in drawn for value in point.values())
    assert len({point["t"] for point in drawn}) > 4


def test_conditions_that_cannot_hold_are_refused():
    with pytest.raises(Refusal):
        points("t ~ Beta(a, b); find E(t)", 1, ["a < 0"])


def test_every_category_is_drawn():
    assert {x for point in points("x[i] ~ Categorical(p); find mle(p | x)") for x in point["x"]} == {1, 2, 3}

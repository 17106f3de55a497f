"""Rounding noise round a true zero is no disagreement, and a small error beside it still is."""

from dataclasses import replace
from fractions import Fraction

import pytest

from symbayes import Disagreement, derive
from symbayes.expr.build import ZERO, number
from symbayes.model.problems import pose
from symbayes.model.reading import read_model
from symbayes.solving import solve
from symbayes.verify.oracle.confirm import Oracle

VALUES = {
    "x ~ Normal(0, 1); y ~ Normal(0, 1); find Var(x + y)": 2,
    "x ~ Normal(0, 1); y ~ Normal(0, 1); find E(x y)": 0,
    "x ~ Normal(0, 1); y ~ Normal(0, 1); z ~ Normal(0, 1); find Var(x + y + z)": 3,
    "x ~ Normal(0, 10^12); find Var(2 x)": 4e12,
    "x ~ Normal(0, 1); find Var(x - x)": 0,
    "x ~ Normal(0, 1); find E(sin(x))": 0,
    "t ~ Beta(3, 3); find E(logit(t))": 0,
    "mu ~ Normal(0, 1); x[i] ~ Cauchy(mu, 1); find E(mu | x = [-1, 1])": 0,
    "p ~ Dirichlet([2, 2, 3]); find Var(p[1] - p[2])": 1 / 14,
    "x[i] ~ Normal(mu, 10^12); find mle(mu | x = [-1000000, 300000, 700000])": 0,
}


@pytest.mark.parametrize(("model", "value"), VALUES.items())
def test_confirmed(model, value):
    assert derive(model)[0].value == pytest.approx(value, rel=1e-9, abs=0)


def test_a_millionth_is_not_zero():
    model = read_model("x ~ Normal(0, 1); find E(x^3)")
    problem = pose(model, model.queries[0])
    derivation = solve(problem)
    off = [
        replace(step, right=number(Fraction(1, 10**6))) if step.right == ZERO else step
        for step in derivation.steps
    ]
    with pytest.raises(Disagreement):
        Oracle().confirm(problem, replace(derivation, items=tuple(off)))

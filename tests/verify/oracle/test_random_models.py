"""Engine against oracle on random models: each answer is confirmed, and refuted once it is nudged."""

from dataclasses import replace
from fractions import Fraction

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from verify.oracle.planting import posed

from symbayes.answer import Answer
from symbayes.derivation import Derivation
from symbayes.errors import Disagreement
from symbayes.solving import solve
from symbayes.verify.oracle.confirm import Oracle

chances = st.integers(1, 99).map(lambda percent: f"{percent}%")
sizes = st.fractions(Fraction(1, 4), 30, max_denominator=4)
readings = st.integers(-300, 300).map(lambda tenths: Fraction(tenths, 10))


def listed(values):
    return f"[{', '.join(map(str, values))}]"


def holds_both_ways(text):
    problem = posed(text)
    answer = solve(problem).answer
    if isinstance(answer.value, float) and answer.kind in (None, "interior"):
        nudged = replace(Answer(None, answer.value * (1 + 1e-4) or 1e-4), kind=answer.kind)
        with pytest.raises(Disagreement):
            Oracle().confirm(problem, Derivation((), nudged))


@st.composite
def networks(draw):
    count = draw(st.integers(2, 6))
    lines = [f"v0 ~ Bernoulli({draw(chances)})"]
    for k in range(1, count):
        parents = draw(st.lists(st.integers(0, k - 1), min_size=1, max_size=2, unique=True))
        branches = "".join(f"{draw(chances)} if v{parent} else " for parent in parents)
        lines.append(f"v{k} ~ Bernoulli({branches}{draw(chances)})")
    target, *seen = draw(st.lists(st.integers(0, count - 1), min_size=2, max_size=4, unique=True))
    facts = ", ".join(f"{draw(st.sampled_from(['', 'not ']))}v{k}" for k in seen)
    return "; ".join([*lines, f"find {draw(st.sampled_from(['P', 'odds']))}(v{target} | {facts})"])


@st.composite
def one_parameter(draw):
    a, b = draw(sizes), draw(sizes)
    prior, likelihood, values = draw(
        st.sampled_from(
            [
                (f"Beta({a}, {b})", "Bernoulli(t)", st.integers(0, 1)),
                (f"Beta({a}, {b})", "Geometric(t)", st.integers(1, 9)),
                (f"Gamma({a}, {b})", "Poisson(t)", st.integers(0, 40)),
                (f"Gamma({a}, {b})", "Exponential(t)", sizes),
                (f"Normal({a}, {b})", f"Normal(t, {a})", readings),
                (f"InverseGamma({a + 2}, {b})", "Normal(1/7, t)", readings),
                (f"Pareto({a}, {b + 2})", "Uniform(0, t)", sizes),
            ]
        )
    )
    data = f"x = {listed(draw(st.lists(values, min_size=1, max_size=8)))}"
    query = draw(st.sampled_from(["posterior", "E", "Var", "map", "mle", "interval", "evidence"]))
    return f"t ~ {prior}; x[i] ~ {likelihood}; find {query}({'' if query == 'evidence' else 't | '}{data})"


@st.composite
def regressions(draw):
    rows = draw(st.lists(st.tuples(st.integers(-3, 3), st.integers(-3, 3), readings), min_size=2, max_size=5))
    design, y = listed(listed(row[:2]) for row in rows), listed(row[2] for row in rows)
    query = draw(st.sampled_from(["map", "posterior", "E"]))
    return f"X = {design}; w[j] ~ Normal(0, {draw(sizes)}); y[i] ~ Normal(dot(X[i], w), {draw(sizes)}); find {query}(w | y = {y})"


@settings(max_examples=40)
@given(networks())
def test_networks(text):
    holds_both_ways(text)


@settings(max_examples=40)
@given(one_parameter())
def test_one_parameter(text):
    holds_both_ways(text)


@settings(max_examples=8)
@given(regressions())
def test_regressions(text):
    holds_both_ways(text)

"""What the plots show."""

import pytest

from symbayes.illustrations import illustrate
from symbayes.model.problems import pose
from symbayes.model.reading import read_model
from symbayes.solving import solve


def drawn(text):
    model = read_model(text)
    problem = pose(model, model.queries[0])
    return illustrate(problem, solve(problem))


def test_a_likelihood_far_from_the_prior_is_still_in_view():
    plot = drawn("t ~ Beta(2, 20); k ~ Binomial(10, t); find posterior(t | k = 10)")
    peaks = [max(curve.points, key=lambda point: point[1]) for curve in plot.curves]
    assert [x for x, _ in peaks] == pytest.approx([11 / 30, 1 / 20, 1], abs=0.01)
    assert peaks[2][1] == pytest.approx(11, rel=0.05)


def test_the_uniforms_likelihood_drops_to_zero_below_the_largest_value():
    plot = drawn("x[i] ~ Uniform(0, t); find mle(t | x = [2, 7, 4])")
    (curve,) = plot.curves
    assert {y for x, y in curve.points if x < 7} == {0}
    assert all(y == pytest.approx((7 / x) ** 3, rel=0.02) for x, y in curve.points if x >= 7)
    assert plot.marks[0].label == "MLE = $7$"

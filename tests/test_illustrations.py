import pytest
from scipy import integrate, stats

from symbayes.figures import LogOddsLine, TreeFigure
from symbayes.illustrations import illustrate
from symbayes.model.problems import pose
from symbayes.model.reading import read_model
from symbayes.solving import solve

COIN = "theta ~ Beta(2, 3); k ~ Binomial(n, theta); "
TEST = "sick ~ Bernoulli(1%); positive ~ Bernoulli(90% if sick else 9%); "
LINE = "X = [[1, 0], [1, 1], [0, 2]]; y[i] ~ Normal(dot(X[i], w), 1); find map(w | y = [1, 3, 2]); "


def figure_for(text):
    model = read_model(text)
    problem = pose(model, model.queries[0])
    return illustrate(problem, solve(problem))


def test_prior_likelihood_and_posterior():
    plot = figure_for(COIN + "find map(theta | k = 7, n = 10)")
    posterior, prior, likelihood = (list(zip(*curve.points, strict=True)) for curve in plot.curves)
    assert posterior[1][1:-1] == pytest.approx(stats.beta(9, 6).pdf(posterior[0][1:-1]), rel=1e-4)
    assert integrate.trapezoid(prior[1], prior[0]) == pytest.approx(1, abs=0.01)
    assert likelihood[0][likelihood[1].index(max(likelihood[1]))] == pytest.approx(0.7, abs=0.01)
    assert plot.marks[0].x == pytest.approx(8 / 13)


def test_the_likelihood_peaks_at_its_mark():
    plot = figure_for("x[i] ~ Poisson(rate); find mle(rate | x = [3, 5, 2])")
    assert max(plot.curves[0].points, key=lambda point: point[1]) == pytest.approx((10 / 3, 1))


def test_the_map_nears_the_mle():
    estimate, _ = figure_for(COIN + "find limit(map(theta | k = 0.8 n), n)").curves
    assert (estimate.points[0][1], estimate.points[-1][1]) == pytest.approx((1.8 / 4, 801 / 1003))


def test_the_lasso_reaches_zero_and_ridge_does_not():
    ridge, lasso = (figure_for(LINE + f"w[j] ~ {family}(0, 1)") for family in ("Normal", "Laplace"))
    assert all(0 < curve.points[-1][1] < 0.1 for curve in ridge.curves)
    assert [curve.points[-1][1] for curve in lasso.curves] == [0, 0]


def test_discrete_problems_get_a_tree_or_a_log_odds_line():
    assert isinstance(figure_for(TEST + "find P(sick | positive)"), TreeFigure)
    assert isinstance(figure_for(TEST + "find log_odds(sick | positive)"), LogOddsLine)


def test_symbols_have_no_figure():
    assert figure_for(COIN + "find map(theta | k)") is None

"""The oracle's densities, and the families' declared formulas, against scipy.stats."""

import numpy as np
import pytest
from scipy import stats
from verify.oracle.planting import formula, judge

from symbayes.distributions.catalogue import FAMILIES
from symbayes.distributions.densities import DensityEvaluator
from symbayes.distributions.domains import POSITIVE
from symbayes.distributions.family import Family
from symbayes.expr.arithmetic import as_floats
from symbayes.expr.evaluate import evaluate
from symbayes.verify.oracle.floats.densities import LOG_DENSITIES, log_density
from symbayes.verify.oracle.statistics import COUNT_MOMENTS

REFERENCES = {
    "Bernoulli(0.3)": (stats.bernoulli(0.3), [0, 1, 2]),
    "Binomial(9, 0.3)": (stats.binom(9, 0.3), [0, 4, 9, 10, 2.5]),
    "Geometric(0.3)": (stats.geom(0.3), [0, 1, 5]),
    "NegativeBinomial(2.5, 0.3)": (stats.nbinom(2.5, 0.3), [-1, 0, 7]),
    "Hypergeometric(20, 12, 11)": (stats.hypergeom(20, 12, 11), [2, 3, 7, 11]),
    "Poisson(3.5)": (stats.poisson(3.5), [0, 6]),
    "Categorical([0.2, 0.3, 0.5])": (stats.rv_discrete(values=([1, 2, 3], [0.2, 0.3, 0.5])), [0, 1, 3, 4]),
    "Multinomial(6, [0.2, 0.3, 0.5])": (stats.multinomial(6, [0.2, 0.3, 0.5]), [[1, 0, 5], [1, 1, 1]]),
    "BetaBinomial(9, 2.5, 1.5)": (stats.betabinom(9, 2.5, 1.5), [0, 4, 10]),
    "Beta(2.5, 0.7)": (stats.beta(2.5, 0.7), [0.1, 0.9, 1.2]),
    "Uniform(-1, 3)": (stats.uniform(-1, 4), [-2, 0.5, 3]),
    "Dirichlet([2, 0.5, 3])": (stats.dirichlet([2, 0.5, 3]), [[0.2, 0.3, 0.5]]),
    "Gamma(2.5, 4)": (stats.gamma(2.5, scale=0.25), [-1, 0.3, 5]),
    "InverseGamma(3.5, 4)": (stats.invgamma(3.5, scale=4), [-1, 0.3, 5]),
    "Exponential(4)": (stats.expon(scale=0.25), [-1, 0, 2]),
    "Normal(1, 9)": (stats.norm(1, 3), [-4, 2]),
    "MultivariateNormal([1, 2], [[2, 1], [1, 3]])": (
        stats.multivariate_normal([1, 2], [[2, 1], [1, 3]]),
        [[0, 5]],
    ),
    "LogNormal(1, 0.25)": (stats.lognorm(0.5, scale=np.e), [-1, 2]),
    "Laplace(1, 3)": (stats.laplace(1, 3), [-4, 2]),
    "Pareto(2, 3.5)": (stats.pareto(3.5, scale=2), [1, 2, 7]),
    "StudentT(4.5, 1, 3)": (stats.t(4.5, 1, 3), [-4, 2]),
    "Cauchy(1, 3)": (stats.cauchy(1, 3), [-4, 2]),
}


def test_every_family_has_a_reference():
    assert {formula(text).family for text in REFERENCES} == set(FAMILIES)


@pytest.mark.parametrize("text", REFERENCES)
def test_both_densities_are_scipys(text):
    dist, (reference, points) = formula(text), REFERENCES[text]
    for x in points:
        expected = reference.pmf(x) if hasattr(reference, "pmf") else reference.pdf(x)
        with np.errstate(all="ignore"):
            assert np.exp(log_density(dist, formula(str(x)))({})).item() == pytest.approx(
                expected, rel=1e-12, abs=0
            )
        declared = DensityEvaluator({}).density(dist, evaluate(formula(str(x))))
        assert float(declared) == pytest.approx(expected, rel=1e-12, abs=0)


@pytest.mark.parametrize("text", REFERENCES)
def test_declared_moments_and_cdfs_are_scipys(text):
    dist, (reference, points) = formula(text), REFERENCES[text]
    family = FAMILIES[dist.family]
    if dist.family == "MultivariateNormal":
        expected = reference.mean, reference.cov
    else:
        expected = (
            reference.mean(),
            np.diag(reference.cov()) if dist.family == "Multinomial" else reference.var(),
        )
    for declared, moment in zip((family.mean, family.variance), expected, strict=True):
        if declared:
            value = np.array(as_floats(evaluate(family.formula(declared, dist.args))))
            assert value == pytest.approx(np.nan_to_num(moment, nan=np.inf))
    if family.cdf:
        value = evaluate(family.formula(family.cdf, dist.args, formula(str(points[-1]))))
        assert float(value) == pytest.approx(reference.cdf(points[-1]))
    if dist.family in COUNT_MOMENTS:
        assert [float(evaluate(node)) for node in COUNT_MOMENTS[dist.family](*dist.args)] == pytest.approx(
            expected
        )


@pytest.mark.parametrize(
    "draw", ["Bernoulli(0.3)", "Binomial(4, 0.3)", "Poisson(1.5)", "NegativeBinomial(2, 0.6)", "Exponential(2)", "Gamma(2, 3)", "Normal(1, 2)"]
)  # fmt: skip
def test_a_total_of_draws_has_their_mean_and_variance(draw):
    dist = formula(draw)
    family = FAMILIES[dist.family]
    mean, variance = (
        float(evaluate(family.formula(text, dist.args))) for text in (family.mean, family.variance)
    )
    judge(f"x[i] ~ {draw}; find E(sum(x) | n = 7)", None, value=7 * mean)
    judge(f"x[i] ~ {draw}; find Var(mean(x) | n = 7)", None, value=variance / 7)


def test_a_new_family_needs_only_its_declaration(monkeypatch):
    rayleigh = Family("Rayleigh", {"v": POSITIVE}, POSITIVE, "(x / v) exp(-(x^2 / (2 v)))", "Rayleigh(v)")
    monkeypatch.setitem(FAMILIES, "Rayleigh", rayleigh)
    assert "Rayleigh" not in LOG_DENSITIES
    judge("v ~ InverseGamma(2, 3); x[i] ~ Rayleigh(v); find posterior(v | x = [2, 4])", "InverseGamma(4, 13)")

"""Problems from the usual textbooks, with answers worked out by hand or by scipy."""

import math

import numpy as np
import pytest
import sympy
from scipy import integrate, stats

from symbayes import Disagreement, SymbayesError, derive
from symbayes.answer import Answer
from symbayes.derivation import Derivation
from symbayes.model.problems import pose
from symbayes.model.reading import read_model
from symbayes.verify.oracle.confirm import Oracle

WAITS = "rate ~ Gamma(2, 3); x[i] ~ Exponential(rate); "
NOISY = "mu ~ Normal(0, 1); x ~ Normal(mu, 1); "
SUM = "a ~ Normal(0, 1); b ~ Normal(1, 4); y ~ Normal(a + b, 1); "
POLL = "p ~ Dirichlet([1, 1, 1]); y ~ Multinomial(1447, p); "
LINE = "X = [[1, 0], [1, 1], [1, 2]]; v ~ InverseGamma(2, 1); w[j] ~ Normal(0, v); y[i] ~ Normal(dot(X[i], w), v); "
TWO_SAMPLES = "a ~ Normal(0, 100); b ~ Normal(0, 100); x[i] ~ Normal(a, 4); y[j] ~ Normal(b, 4); "

EXACT = {
    "t ~ Beta(2, 2); x[i] ~ Bernoulli(t); find P(sum(x) >= 3 | n = 5)": "1/2",
    "t ~ Beta(a, b); x[i] ~ Geometric(t); find posterior(t | sum(x) = s)": "Beta(a + n, b + s - n)",
    "t ~ Gamma(a, b); y ~ Exponential(t); find Var(t | y >= 100)": "a/(b + 100)**2",
    "t ~ Beta(2, 2); y ~ Binomial(10, t); k = 7; find P(y = k)": "16/143",
    "t ~ Beta(2, 2); find P(t = 1/2)": "0",
    "t ~ Beta(2, 2); find P(t < 1/4 or t > 3/4)": "5/16",
    "t ~ Beta(3, 2); find posterior(1 - t)": "Beta(2, 3)",
    "f ~ Bernoulli(1/2); t ~ 1/2 if f else Uniform(0, 1); k ~ Binomial(4, t); find P(t = 1/2 | k = 4)": "5/21",
    "h ~ Bernoulli(1/2); t ~ Beta(3, 1) if h else Beta(1, 3); k ~ Binomial(2, t); find map(t | k = 2)": "1",
    "t ~ Density(4 t if t < 1/2 else 4 (1 - t), 0, 1); k ~ Binomial(3, t); find E(t | k = 3)": "31/45",
    "t ~ Pareto(2, 3); x[i] ~ Uniform(0, t); y ~ Uniform(0, t); find P(y > 5 | x = [1, 5, 4])": "1/7",
    "t ~ Pareto(3, 2); find interval(t | level = 50%)": ["2*sqrt(3)", "6"],
    "a ~ Gamma(2, 1); x[i] ~ Beta(a, 1); find posterior(a | x = [1/2, 1/2])": "Gamma(4, 1 + log(4))",
    "s ~ Density(1/s, 0, inf); x[i] ~ Normal(0, sd = s); find E(s^2 | x = [1, -1, 2])": "6",
    WAITS + "find posterior(1/rate | x = [1, 2, 4])": "InverseGamma(5, 10)",
    WAITS + "c[j] ~ Exponential(rate); find mle(rate | x = [2, 3, 5], count(c) = 2, min(c) > 6)": "3/22",
    "x ~ Exponential(r); assume s > 0; assume t > 0; find P(x > s + t | x > s)": "exp(-r*t)",
    "x ~ Normal(0, 1); find E(x | x > 0)": "sqrt(2/pi)",
    "x ~ Laplace(0, 1); find E(x | x > 1)": "2",
    "x ~ Uniform(0, 1); y ~ Uniform(0, 1); find E(max(x, y))": "2/3",
    "x[i] ~ Normal(mu, v); find mle(v | mu = 0, sum(x^2) = s)": "s/n",
    "mu ~ Normal(0, 1); x[i] ~ Normal(mu, 4); find Var(mean(x) | n = 4)": "2",
    SUM + "find independent(a, b)": "1",
    SUM + "find independent(a, b | y = 2)": "0",
    SUM + "find posterior(a - b | y = 2)": "Normal(-3/2, 7/2)",
    TWO_SAMPLES + "find posterior(a - b | count(x) = 10, mean(x) = 5, count(y) = 10, sum(y) = 40)": "Normal(250/251, 200/251)",
    "z ~ MultivariateNormal([0, 0], [[1, 0.8], [0.8, 1]]); find posterior(z[1] | z[2] = 1)": "Normal(4/5, 9/25)",
    "c ~ Bernoulli(1/2); x ~ MultivariateNormal([1, 1] if c else [0, 0], [[1, 0], [0, 1]]); find P(c | x = [1, 1])": "1/(1 + exp(-1))",
    LINE + "find E(w | y = [1, 2, 2])": ["4/5", "3/5"],
    LINE + "find posterior(v | y = [1, 2, 2])": "InverseGamma(7/2, 17/10)",
    LINE + "find posterior(w[2] | y = [1, 2, 2])": "StudentT(7, 3/5, sqrt(68/525))",
    "mu ~ Normal(0, 1); x[i] ~ Normal(mu, 1); find E(x[3] | x = [1, 2])": "1",
    "x[i] ~ Density(c x^2/t^3, 0, t); c = 3; find mle(t | x = [1, 2])": "2",
    "p ~ Dirichlet([4, 3, 2]); find P(p[1] > p[2])": "21/32",
    POLL + "find E(p[1] - p[2] | y = [727, 583, 137])": "72/725",
    POLL + "find posterior(p | y = [727, 583, 137])": "Dirichlet(728, 584, 138)",
    "p ~ Dirichlet([4, 3, 2]); z ~ Multinomial(2, p); find P(z = [1, 1, 0])": "4/15",
    "a ~ Choice(1..6); b ~ Choice(1..6); find map(a + b)": "7",
    "sides ~ Choice(6, 8, 12); x ~ Choice(1..sides); find posterior(sides | x = 7)": ["0", "3/5", "2/5"],
    "t ~ Normal(0, 4); w ~ Normal(0, sd = 1); x = t + w; find posterior(t | x = 2)": "Normal(8/5, 4/5)",
    "t ~ Uniform(4, 10); w ~ Uniform(-1, 1); x = t + w; find E(t | x = 4.5)": "19/4",
    "r[i] ~ Normal(0, v); x = [1, 2]; y[i] = b x[i] + r[i]; find mle(b | y = [1, 3])": "7/5",
    "s ~ Bernoulli(1/2); z[i] ~ Bernoulli(f); r[i] = 1 - s if z[i] else s; find P(s | r = [1, 0, 1])": "1 - f",
    "u ~ Categorical(A: 1/2, B: 1/2); r ~ Bernoulli(0.3 if u = A else 0.5); find P(u = A | r)": "3/8",
    "k ~ Binomial(10, p); find likelihood(p | k = 7, p = 0.5)": "15/128",
    "t ~ Beta(2, 2); k ~ Binomial(2, t); find posterior(t = 1/2 | k = 1)": "15/8",
    "y[i] ~ Bernoulli(p[i]); find loss(p = [0.5, 0.2] | y = [1, 0])": "log(5/2)",
    "y ~ Categorical(logit = z); find loss(z | y = 2, z = [1, 2])": "log(exp(1) + exp(2)) - 2",
    "x[i] ~ Beta(t, 1); t ~ Gamma(2, 1); find posterior(t | n = 5, prod(x) = 0.1)": "Gamma(7, 1 + log(10))",
    "t ~ Beta(2, 1); find posterior(t/(1 - t))": "2*u/(1 + u)**3",
    "d[i] ~ Choice(1..6); find P(d[1] = 1 | n = 2, min(d) = 1)": "6/11",
    "x = [-1, 0, 1, 2]; y[i] ~ Normal(a + b x[i] + c x[i]^2, 1); find mle(a, b, c | y = [2, 1, 2, 6])": ["17/20", "1/20", "5/4"],
    "c ~ Bernoulli(1/2); x ~ Normal(m if c else 0, 1); find log_odds(c | x)": "m*x - m**2/2",
    "h ~ Bernoulli(1/2); p ~ Dirichlet([1, 1]); y ~ Multinomial(2, [1/2, 1/2] if h else p); find P(h | y = [1, 1])": "3/5",
    "s[i] ~ Bernoulli(p); t[i] ~ Bernoulli(0.9 if s[i] else 0.1); find mle(p | n = 10, sum(t) = 3)": "1/4",
    "x[i] ~ Density(t if x < 1 else 1 - t, 0, 2); find likelihood(t | x = [0.2, 1.4])": "t*(1 - t)",
    "x0 ~ Normal(0, 1); " + "".join(f"x{k + 1} ~ Normal(x{k}, 1); " for k in range(9)) + "find E(x0 | x9 = 1)": "1/10",
    "p ~ Dirichlet([1, 1, 1]); x[i] ~ Multinomial(3, p); find posterior(p | x = [[1, 2, 0], [0, 1, 2]])": "Dirichlet(2, 4, 3)",
    "x[i] ~ MultivariateNormal(m, S); find mle(m, S | x = [[1, 2], [3, 1], [2, 6]])": ["2", "3", "2/3", "-1/3", "-1/3", "14/3"],
    "t ~ Exponential(1); find posterior(t | t > 2)": "exp(2 - t)",
    "b ~ Binomial(2, 1/2); s ~ Bernoulli(b/2); find posterior(b | s)": ["0", "1/2", "1/2"],
    "t ~ Choice(1/2, 1/4); x[i] ~ Geometric(t); find P(t = 1/2 | n = 3, sum(x) = 4)": "16/19",
    "t ~ Choice(0.3, 0.6); k ~ Binomial(3, t); find likelihood(t = 0.3 | k = 2)": "189/1000",
    "x[i] ~ Normal(0, s^2); find derivative(log_likelihood(s | x = [1, -1, 2]), s)": "6/s**3 - 3/s",
    "v ~ InverseGamma(3, 2); x[i] ~ Normal(0, v); find map(v | n = 5, sum(x^2) = 3)": "7/13",
    "t ~ Uniform(0.2, 0.6); k ~ Binomial(2, t); find likelihood(t | k = 1)": "2*t*(1 - t)",
    "d ~ Bernoulli(0.01); t[i] ~ Bernoulli(0.9 if d else 0.1); find limit(P(d | sum(t) = n), n)": "1",
}  # fmt: skip


@pytest.mark.parametrize(("model", "expected"), EXACT.items())
def test_exact_answers(model, expected):
    exact = derive(model)[0].as_json()["exact"]
    for found, wanted in zip(np.atleast_1d(exact), np.atleast_1d(expected), strict=True):
        found, wanted = (sympy.parse_expr(str(text)) for text in (found, wanted))
        if isinstance(wanted, sympy.core.function.AppliedUndef):
            assert found.func == wanted.func
            assert all(sympy.simplify(a - b) == 0 for a, b in zip(found.args, wanted.args, strict=True))
        else:
            assert sympy.simplify(found - wanted) == 0


def area(function, low, high):
    return integrate.quad(function, low, high, epsabs=0)[0]


COUNTS = np.arange(203, 9000)
NUMERIC = {
    "a ~ Beta(121, 881); b ~ Beta(101, 901); find P(a > b)": area(lambda t: stats.beta.pdf(t, 121, 881) * stats.beta.cdf(t, 101, 901), 0.05, 0.25),
    "N ~ Geometric(1/100); x ~ Choice(1..N); find E(N | x = 203)": (0.99**COUNTS).sum() / (0.99**COUNTS / COUNTS).sum(),
    "mu ~ Normal(0, 1); x[i] ~ Normal(mu, 4); find P(mu > 0 | n = 4, mean(x) > 0)": 3 / 4,
    "t ~ Beta(0.1, 0.2); find interval(t)": stats.beta.ppf([0.025, 0.975], 0.1, 0.2),
    "k ~ Binomial(10^6, 0.3); find P(k = 300000)": stats.binom.pmf(300_000, 10**6, 0.3),
    "t ~ Normal(0, 1); x[i] ~ Laplace(t, 1); find evidence(x = [0, 1])": area(lambda t: stats.norm.pdf(t) * stats.laplace.pdf([0, 1], t).prod(), -9, 9),
    NOISY + "find P(abs(mu) > 1 | x = 2)": 1 / 2 + stats.norm.cdf(-math.sqrt(8)),
    WAITS + "find interval(1/rate | x = [1, 2, 4], level = 90%)": stats.invgamma.ppf([0.05, 0.95], 5, scale=10),
    "x = [0, 1, 2, 3]; y[i] ~ Poisson(exp(a + b x[i])); find mle(a, b | y = [1, 2, 4, 8])": [0, math.log(2)],
    "x[i] ~ Density(exp(-x/s)/(s (exp(-1/s) - exp(-20/s))), 1, 20); find mle(s | x = [1.5, 2, 3, 4, 5, 12])": 3.69506021,
}  # fmt: skip


@pytest.mark.parametrize(("model", "expected"), NUMERIC.items())
def test_numeric_answers(model, expected):
    assert derive(model)[0].as_json()["value"] == pytest.approx(expected, rel=1e-7, abs=0)


REFUSED = {
    "x[i] ~ Density(x^2, 0, t); find mle(t | x = [1, 2])": "must integrate to 1",
    "x ~ Density(x, -1, 1); find E(x)": "cannot be negative",
    "mu ~ Normal(0, 1); x ~ Cauchy(mu, 1); find E(x)": "does not exist",
    "x[i] ~ Normal(mu, v); find mle(mu, v | n = 3, mean(x) = 1)": "not sufficient",
    "mu ~ Normal(0, 1); x[i] ~ Cauchy(mu, 1); find E(mu | n = 3, mean(x) = 1)": "not sufficient",
    NOISY + "find posterior(mu^2 | x = 1)": "not a one-to-one function",
    "k ~ Binomial(10^12, 1/3); find P(k = 10^11)": "1,000,000 digits",
    "a ~ Choice(1..3); b = " + "1 if a = 1 else " * 400 + "2; find E(b)": "nested past the limit",
    NOISY + "find interval(mu | x)": "the mean ± 1.960 standard deviations",
    "s ~ Bernoulli(p); t ~ Bernoulli(0.9 if s else 0.1); find limit(P(s | t), p)": "between 0 and 1",
    "x[i] ~ Normal(t, 1); find mle(t | n = 20, sum(x > 0) = 14)": "Declare the count",
    "x[i] ~ Exponential(r); find mle(P(x > 2) | x)": "cannot stand inside",
    "x[i] ~ Uniform(0, t); find likelihood(t = 2 | x = [1, 3])": "rule this point out",
}


@pytest.mark.parametrize(("model", "cause"), REFUSED.items(), ids=lambda text: text[:60])
def test_a_refusal_names_its_cause(model, cause):
    with pytest.raises(SymbayesError, match=cause):
        derive(model)


def test_a_long_sample_is_integrated_without_being_written_out():
    data = np.random.default_rng(0).normal(5, 2, 300).round(2)
    (result,) = derive(f"mu ~ Normal(0, 100); x[i] ~ Cauchy(mu, 1); find E(mu | x = {data.tolist()})")

    def height(mu):
        return math.exp(750 - np.log(np.pi * (1 + (data - mu) ** 2)).sum() - mu**2 / 200)

    assert result.value == pytest.approx(area(lambda mu: mu * height(mu), 3, 7) / area(height, 3, 7))
    assert max(len(step.latex) for step in result.steps) < 400


def test_weights_and_noise_are_estimated_together_in_symbols():
    (result,) = derive("y[i] ~ Normal(dot(X[i], w), v); find mle(w, v | y)")
    assert [text.count("norm") for text in result.as_json()["exact"]] == [0, 1]


def test_independent_posteriors_are_each_named():
    model = "p ~ Beta(1, 1); q ~ Beta(1, 1); a ~ Binomial(2, p); b ~ Binomial(2, q); "
    assert "Beta(p; 3, 1)" in str(derive(model + "find P(p > q | a = 2, b = 1)"))


def test_a_number_of_thousands_of_digits_is_never_written_out():
    (result,) = derive("t ~ Density((1 + t)^20000, 0, 1); find E(t)")
    assert result.value == pytest.approx(1 - 2 / 20002)


IN_THE_WORKING = {
    "y ~ Bernoulli(q); x[j] ~ Bernoulli(a[j] if y else b[j]); find log_odds(y | x)": "∑ⱼ (xⱼ log(",
    "y[i] ~ Bernoulli(logit = b x[i]); find derivative(log_likelihood(b | y), b)": "yᵢ − sigmoid(b xᵢ)",
    "y[i] ~ Categorical(logit = W X[i]); find loss(W | y)": "cross-entropy from logits",
    "t ~ Normal(0, 1); x ~ Normal(t, 1); find interval(t | x = 2)": "1 ± 1.960",
    "t ~ Normal(0, 1); x ~ Normal(t, 1); find P(t > 0 | x = 2)": "Normal(t; 1, 1/2)",
    "r ~ Gamma(a, b); x ~ Poisson(r); find posterior(x)": "NegativeBinomial(a, b/(b + 1))",
}


@pytest.mark.parametrize(("model", "text"), IN_THE_WORKING.items())
def test_the_working_has_the_textbook_form(model, text):
    assert text in " ".join(str(derive(model)).split())


@pytest.mark.parametrize("factor", [1.00001, 1.5])
def test_a_wrong_covariance_is_caught(factor):
    model = read_model("x[i] ~ MultivariateNormal([0, 0], S); find mle(S | x = [[1, 2], [3, 1]])")
    claim = Answer(None, ((5 * factor, 2.5), (2.5, 2.5)), kind="interior")
    with pytest.raises(Disagreement):
        Oracle().confirm(pose(model, model.queries[0]), Derivation((), claim, ""))


def test_a_normal_constant_is_under_one_root():
    (result,) = derive("mu ~ Normal(m, t); x ~ Normal(mu, v); find evidence(x)")
    assert result.as_json()["exact"].count("sqrt") == 1


def test_a_rounded_constant_never_passes_for_an_exact_one():
    (result,) = derive("mu ~ Normal(0, 1); x ~ Cauchy(mu, 1); find posterior(mu | x = 2)")
    assert "Integral" in result.as_json()["exact"]

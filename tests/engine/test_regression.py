import numpy as np
import pytest
from scipy import stats
from sklearn.linear_model import Lasso, LinearRegression, LogisticRegression, Ridge

from symbayes.engine.forms import form_of
from symbayes.engine.regression.posterior import GaussianPosterior, gaussian_model
from symbayes.errors import Refusal
from symbayes.expr.plain import source, unicode
from symbayes.model.problems import pose
from symbayes.model.reading import read_model
from symbayes.narration.narrator import Narrator
from symbayes.parsing.parser import parse_expression
from symbayes.plan.rule import rules_in
from symbayes.solving import solve

NOISE = "y[i] ~ Normal(dot(X[i], w), sigma^2); "
RIDGE = "w[j] ~ Normal(0, tau^2); " + NOISE
LASSO = "w[j] ~ Laplace(0, b); " + NOISE
LOGISTIC = "y[i] ~ Bernoulli(logit = dot(X[i], w)); "
LINE = (
    "X = [[1, 1], [1, 2], [1, 3]]; w[j] ~ Normal(0, 4); y[i] ~ Normal(dot(X[i], w), 1); "
    "z ~ Normal(dot([1, 5], w), 1); "
)


def solved(text):
    model = read_model(text)
    return solve(pose(model, model.queries[0]))


def drawn(seed, rows=8, columns=3):
    random = np.random.default_rng(seed)
    X = random.integers(-4, 5, (rows, columns))
    return X, X[:, 0] * 2 + random.integers(-3, 4, rows)


IN_SYMBOLS = {
    RIDGE + "find penalty(w | y)": "σ²/τ²",
    LASSO + "find penalty(w | y)": "2σ²/b",
    RIDGE + "find penalty(w | y, sigma = 2, tau = 0.5)": "16",
    RIDGE + "find map(w | y)": "(Xᵀ X + (σ²/τ²) I)⁻¹ Xᵀ y",
    RIDGE + "find mle(w | y)": "(Xᵀ X)⁻¹ Xᵀ y",
    RIDGE + "find Var(w | y)": "((1/σ²) Xᵀ X + (1/τ²) I)⁻¹",
    LOGISTIC + "find derivative(loss(w | y), w)": "∑ᵢ (sigmoid(Xᵢᵀ w) − yᵢ) Xᵢ",
    "x[i] ~ MultivariateNormal(mu, Sigma); find mle(mu | x)": "(1/n) ∑ᵢ xᵢ",
}


@pytest.mark.parametrize(("text", "shown"), IN_SYMBOLS.items())
def test_a_result_in_symbols_reads_as_in_a_textbook(text, shown):
    assert unicode(solved(text).answer.exact) == shown


@pytest.mark.parametrize(
    ("text", "shown", "name"),
    [
        (NOISE + "find loss(w | y)", "(1/(2σ²)) ∑ᵢ (yᵢ − Xᵢᵀ w)²", "least squares"),
        (LASSO + "find loss(w | y)", "(1/(2σ²)) ∑ᵢ (yᵢ − Xᵢᵀ w)² + (1/b) ∑ⱼ |wⱼ|", "the lasso"),
        (LOGISTIC + "find loss(w | y)", "∑ᵢ (log(1 + exp(Xᵢᵀ w)) − yᵢ Xᵢᵀ w)", "from logits"),
        (
            "y[i] ~ Bernoulli(p[i]); find loss(p | y)",
            "−∑ᵢ (yᵢ log(pᵢ) + (1 − yᵢ) log(1 − pᵢ))",
            "binary cross",
        ),
        ("y[i] ~ Categorical(p[i]); find loss(p | y)", "−∑ᵢ log(p[i, yᵢ])", "cross-entropy"),
        ("y[i] ~ Laplace(m[i], b); find loss(m | y)", "(1/b) ∑ᵢ |yᵢ − mᵢ|", "absolute error"),
        ("y[i] ~ Poisson(r[i]); find loss(r | y)", "∑ᵢ (rᵢ − yᵢ log(rᵢ))", "Poisson"),
        (
            "y[i] ~ Normal(m[i], s[i]^2); find loss(m, s | y)",
            "∑ᵢ log(sᵢ) + (1/2) ∑ᵢ (yᵢ − mᵢ)²/sᵢ²",
            "predicted variance",
        ),
    ],
)
def test_a_loss_is_derived_and_named(text, shown, name):
    found = solved(text)
    assert unicode(found.answer.exact) == shown
    assert name in found.meaning


def test_a_penalty_gives_its_counterparts_in_practice():
    assert r"$\frac{1}{n\,\tau^2}$ on a mean" in solved(RIDGE + "find penalty(w | y)").meaning
    assert r"`alpha` is $\frac{\sigma^2}{b\,n}$" in solved(LASSO + "find penalty(w | y)").meaning


@pytest.mark.parametrize("seed", range(2))
@pytest.mark.parametrize(
    ("prior", "estimator"),
    [
        ("w[j] ~ Normal(0, 1/2); ", Ridge(alpha=4 / 0.5)),
        ("w[j] ~ Laplace(0, 1/4); ", Lasso(alpha=4 / (8 * 0.25), tol=1e-14, max_iter=100_000)),
        ("", LinearRegression()),
    ],
)
def test_fits_with_a_free_intercept_agree_with_scikit_learn(prior, estimator, seed):
    X, y = drawn(seed)
    text = f"X = {X.tolist()}; {prior}y[i] ~ Normal(dot(X[i], w) + c, 4); find map(w, c | y = {y.tolist()})"
    answer, fit = solved(text).answer, estimator.fit(X, y)
    assert answer.exact is not None
    assert answer.value == pytest.approx((*fit.coef_, fit.intercept_), abs=1e-9)


def test_logistic_regression_agrees_with_scikit_learn():
    X, y = drawn(3, columns=2)
    labels = (y > 0).astype(int)
    answer = solved(
        f"X = {X.tolist()}; w[j] ~ Normal(0, 2); {LOGISTIC}find map(w | y = {labels.tolist()})"
    ).answer
    fit = LogisticRegression(C=2, fit_intercept=False, tol=1e-12).fit(X, labels)
    assert answer.value == pytest.approx(tuple(fit.coef_[0]), abs=1e-6)


@pytest.mark.parametrize(
    ("text", "exact"),
    [
        (LINE + "find E(w | y = [1, 2, 2])", "[28/55, 92/165]"),
        (LINE + "find posterior(z | y = [1, 2, 2])", "Normal(544/165, 733/165)"),
        ("w[j] ~ Laplace(0, 1); y[j] ~ Normal(w[j], 1); find map(w | y = [3, 0.5, -2])", "[2, 0, -1]"),
        (
            "mu ~ MultivariateNormal([0, 0], [[2, 1], [1, 2]]); x[i] ~ MultivariateNormal(mu, [[1, 0], [0, 1]]); "
            "find posterior(mu | x = [[1, 2], [3, 1]])",
            "MultivariateNormal([5/3, 4/3], [[8/21, 1/21], [1/21, 8/21]])",
        ),
        (
            "mu ~ Normal(0, 25); t[i] ~ Normal(mu, 4); y[i] ~ Normal(t[i], 1); find posterior(mu | y = [1, 4, 7])",
            "Normal(15/4, 25/16)",
        ),
    ],
)
def test_results_with_data_are_exact(text, exact):
    assert source(solved(text).answer.exact) == exact


def test_the_evidence_is_a_normal_density():
    X = np.array([[1, 1], [1, 2], [1, 3]])
    expected = stats.multivariate_normal(cov=np.identity(3) + 4 * X @ X.T).pdf([1, 2, 2])
    assert solved(LINE + "find evidence(y = [1, 2, 2])").answer.value == pytest.approx(expected)


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        (NOISE + "find mle(w | y = [1, 2, 3], X = [[1, 2], [2, 4], [3, 6]])", "not unique"),
        (LOGISTIC + "find mle(w | y = [0, 0, 1, 1], X = [[1, 0], [1, 1], [1, 2], [1, 3]])", "no maximum"),
        (LASSO + "find map(w | y)", "no closed form"),
        (LASSO + "find E(w | y)", "only if all is Normal"),
        ("w[j] ~ Normal(0, 1); " + LOGISTIC + "find penalty(w | y)", "Normal noise"),
    ],
)
def test_what_cannot_be_given_is_refused(text, cause):
    with pytest.raises(Refusal, match=cause):
        solved(text)


def line_posterior():
    """The mean and covariance of the weights in LINE, given y = [1, 2, 2]."""
    X = np.array([[1, 1], [1, 2], [1, 3]])
    covariance = np.linalg.inv(X.T @ X + np.identity(2) / 4)
    return covariance @ X.T @ [1, 2, 2], covariance


def test_one_posterior_answers_every_kind_of_question():
    model = read_model(LINE + "find posterior(w | y = [1, 2, 2])")
    problem, target = pose(model, model.queries[0]), parse_expression("w[2]")
    posterior = GaussianPosterior(problem, gaussian_model(form_of(problem), ()))
    mean, covariance = line_posterior()
    normal = stats.norm(mean[1], covariance[1, 1] ** 0.5)
    assert posterior.expectation((target,)).answer.value == pytest.approx(normal.mean())
    assert posterior.variance((target,)).answer.value == pytest.approx(normal.var())
    assert posterior.probability((parse_expression("w[2] > 0"),)).answer.value == pytest.approx(normal.sf(0))
    quantile = posterior.quantiles((target,), [0.9])
    assert quantile.answer.value == pytest.approx((normal.ppf(0.9),))
    assert "1.282" in Narrator().tell(problem, quantile.solution).items[-1].text


@pytest.mark.parametrize("head", ["odds", "log_odds", "bayes_factor"])
def test_odds_follow_from_a_gaussian_probability(head):
    mean, covariance = line_posterior()
    after, before = stats.norm(mean[1], covariance[1, 1] ** 0.5), stats.norm(0, 2)
    odds, prior_odds = (normal.sf(1) / normal.cdf(1) for normal in (after, before))
    expected = {"odds": odds, "log_odds": np.log(odds), "bayes_factor": odds / prior_odds}[head]
    assert solved(LINE + f"find {head}(w[2] > 1 | y = [1, 2, 2])").answer.value == pytest.approx(expected)


@pytest.mark.parametrize(("cost", "acts"), [(1, 1), (9, 0)])
def test_a_decision_follows_from_a_gaussian_probability(cost, acts):
    query = f"find decide(w[2] > 0 | y = [1, 2, 2], false_positive = {cost}, false_negative = 1)"
    assert solved(LINE + query).answer.value == acts


def test_an_interval_lies_between_two_quantiles():
    mean, covariance = line_posterior()
    found = solved(LINE + "find interval(w[2] | y = [1, 2, 2], level = 90%)").answer.value
    assert found == pytest.approx(stats.norm(mean[1], covariance[1, 1] ** 0.5).interval(0.9))


def test_a_statistic_of_the_weights_is_not_taken_for_a_constant():
    found = solved(LINE + "find E(mean(w) | y = [1, 2, 2])").answer.value
    assert found == pytest.approx(line_posterior()[0].mean())


def test_ridge_reaches_the_milestones_of_a_maximum():
    plan = solved(RIDGE + "find map(w | y)").plan
    stages = [rule.milestone.name for rule in rules_in(plan) if rule.milestone]
    assert {*stages} == {"LIKELIHOOD", "PRIOR", "LOGARITHM", "DERIVATIVE", "SOLUTION", "SECOND_ORDER"}

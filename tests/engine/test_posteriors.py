import math
from fractions import Fraction

import numpy as np
import pytest
import sympy
from scipy import integrate, stats

from symbayes import Refusal, derive
from symbayes.answer import flat
from symbayes.distributions.catalogue import FAMILIES
from symbayes.distributions.domains import NOT_NEGATIVE, POSITIVE
from symbayes.distributions.family import Family
from symbayes.engine.dispatch import Engine
from symbayes.engine.posteriors.context import Context
from symbayes.engine.posteriors.posterior import ContinuousPosterior
from symbayes.engine.queries.results import join_plans
from symbayes.model.problems import pose
from symbayes.model.reading import read_model
from symbayes.parsing.parser import parse_expression
from symbayes.plan.posteriors.updating import CollectKernel, ConjugateUpdate
from symbayes.plan.rule import InGeneral, Milestone, rules_in
from symbayes.solving import solve

COIN = "theta ~ Beta(a, b); k ~ Binomial(n, theta); "
COUNTS = "lambda ~ Gamma(3, 4); x[i] ~ Poisson(lambda); y ~ Poisson(lambda); "
WAITS = "lambda ~ Gamma(2, 1); x[i] ~ Exponential(lambda); y ~ Exponential(lambda); "
SHARES = "p ~ Dirichlet([1, 1, 1]); seen ~ Multinomial(6, p); next ~ Categorical(p); "
MIXED = "fair ~ Bernoulli(1/2); theta ~ Beta(20, 20) if fair else Beta(1, 1); k ~ Binomial(4, theta); "
BOTH = "v ~ InverseGamma(2, 3); mu ~ Normal(1, v/2); x[i] ~ Normal(mu, v); "
TWO_COINS = "a ~ Beta(1, 1); b ~ Beta(1, 1); k ~ Binomial(10, a); j ~ Binomial(10, b); "
TRUNCATED = "theta ~ Beta(2, 2); assume theta > 1/2; k ~ Binomial(4, theta); "

EXACT = {
    COIN + "find posterior(theta | k)": "Beta(k + a, n - k + b)",
    COIN + "find E(theta | k)": "(k + a)/(n + a + b)",
    COIN + "find E(theta/(1 - theta) | k)": "(k + a)/(n - k + b - 1)",
    COIN + "j ~ Binomial(m, theta); find posterior(j | k)": "BetaBinomial(m, k + a, n - k + b)",
    "theta ~ Uniform(0, 1); k ~ Binomial(n, theta); find evidence(k = 7, n = 10)": "1/11",
    "theta ~ Beta(1, 1); k ~ Binomial(n, theta); next ~ Bernoulli(theta); find P(next | k)": "(k + 1)/(n + 2)",
    "theta ~ Beta(1, 1); x[i] ~ Geometric(theta); find posterior(theta | x = [2, 3, 5])": "Beta(4, 8)",
    "theta ~ Beta(1, 1); x[i] ~ Bernoulli(theta); find P(x[2] | x[1])": "2/3",
    "theta ~ Density(2 theta, 0, 1); k ~ Binomial(n, theta); find posterior(theta | k)": "Beta(k + 2, n - k + 1)",
    "theta ~ Beta(1, 1); k ~ Binomial(5, theta); find E(theta | k < 3)": "2/7",
    COUNTS + "find posterior(lambda | n = 12, sum(x) = 7)": "Gamma(10, 16)",
    COUNTS + "find Var(lambda | n = 12, sum(x) = 7)": "5/128",
    COUNTS + "find posterior(y | x = [1, 2, 3])": "NegativeBinomial(9, 7/8)",
    COUNTS + "find Var(y | x = [1, 2])": "7/6",
    WAITS + "find posterior(lambda | x = [1, 2], y > 5)": "Gamma(4, 9)",
    WAITS + "find P(y > 3 | x = [1, 2])": "256/2401",
    "mu ~ Normal(75, 36); x ~ Normal(mu, sd = 4); find posterior(mu | x = 85)": "Normal(1065/13, 144/13)",
    "v ~ InverseGamma(1, 1); x[i] ~ Normal(2, v); find posterior(v | n = 3, sum((x - 2)^2) = 5)": "InverseGamma(5/2, 7/2)",
    "b ~ InverseGamma(2, 1); x[i] ~ Laplace(0, b); find posterior(b | x = [2, -3])": "InverseGamma(4, 6)",
    "theta ~ Pareto(2, 3); x[i] ~ Uniform(0, theta); find posterior(theta | x = [1, 5, 4])": "Pareto(5, 6)",
    "theta ~ Uniform(0, 9); x[i] ~ Uniform(theta - 1, theta + 1); find posterior(theta | x = [3, 3.5])": "Uniform(5/2, 4)",
    "theta ~ Uniform(0, 1); x ~ Uniform(0, theta); find evidence(x = 1/4)": "log(4)",
    SHARES + "find E(p | seen = [3, 2, 1])": "Matrix([4/9, 1/3, 2/9])",
    SHARES + "find P(next = 1 | seen = [3, 2, 1])": "4/9",
    SHARES + "find P(p[1] > 1/2 | seen = [3, 2, 1])": "93/256",
    "p ~ Dirichlet(a); c ~ Multinomial(n, p); find posterior(p | c)": "Dirichlet(c + a)",
    MIXED + "find P(fair | k = 4)": "1265/4791",
    MIXED + "find bayes_factor(fair | k = 4)": "1265/3526",
    "fair ~ Bernoulli(1/2); p ~ 1/2 if fair else Uniform(0, 1); k ~ Binomial(10, p); find P(fair | k = 9)": "55/567",
    BOTH + "find posterior(v | x = [1, 2, 4])": "InverseGamma(7/2, 32/5)",
    BOTH + "find posterior(mu | x = [1, 2, 4])": "StudentT(7, 9/5, 8*sqrt(7)/35)",
    TRUNCATED + "find E(theta)": "11/16",
    TRUNCATED + "find evidence(k = 3)": "99/280",
    TWO_COINS + "find P(a > b | k = 7, j = 4)": "445/494",
    TWO_COINS + "find E(a - b | k = 7, j = 4)": "1/4",
    "x ~ Normal(100, sd = 15); find E(x^2)": "10225",
    "a ~ Uniform(0, 1); b ~ Uniform(0, 1); find P(a + b > 1.5)": "1/8",
    "a ~ Uniform(0, 1); b ~ Uniform(0, 1); find P(abs(a - b) < 1/4)": "7/16",
    "t ~ Beta(2, 2); x[i] ~ Bernoulli(t); y[i] ~ Bernoulli(t); find E(sum(y) | count(y) = 10, x = [1, 0, 1])": "40/7",
    "t ~ Beta(2, 2); x[i] ~ Bernoulli(t); find P(x[n + 1] | x = [1, 1, 0])": "4/7",
    "t ~ Beta(2, 2); x[i] ~ Bernoulli(t); find evidence(n = 10, sum(x) = 7)": "16/143",
    "r ~ Gamma(2, 1); x[i] ~ Poisson(r); y ~ Poisson(r); find interval(y | x = [1, 2])": "Matrix([0, 5])",
    MIXED + "find map(fair | k = 4)": "0",
}


@pytest.mark.parametrize(("model", "expected"), EXACT.items())
def test_exact_answers(model, expected):
    assert derive(model)[0].exact == sympy.sympify(expected)


@pytest.mark.parametrize(
    ("model", "expected"),
    [
        (COIN + "find interval(theta | k = 437, n = 980, a = 1, b = 1)", stats.beta(438, 544).interval(0.95)),
        (COIN + "find P(theta > 0.61 | k = 6000, n = 10000, a = 2, b = 3)", stats.beta(6002, 4003).sf(0.61)),
        (WAITS + "find P(lambda < 1 | n = 3, mean(x) = 2)", stats.gamma(5, scale=1 / 7).cdf(1)),
        (
            BOTH + "find interval(mu | x = [1, 2, 4], level = 90%)",
            stats.t(7, 1.8, 8 * 7**0.5 / 35).interval(0.9),
        ),
        (COIN + "find interval(theta | k = 1, n = 1, a = 1/2, b = 1/2)", stats.beta(1.5, 0.5).interval(0.95)),
        ("t ~ Beta(0.01, 0.02); find P(t < 0.3)", stats.beta(0.01, 0.02).cdf(0.3)),
        ("t ~ Cauchy(0, 1); find interval(t | level = 0.999999)", stats.cauchy.interval(0.999999)),
        ("t ~ Normal(0, 1); find interval(t | level = 0.999999)", stats.norm.interval(0.999999)),
        ("t ~ Normal(0, 1); y ~ Bernoulli(Phi(t)); find E(t | y)", 1 / math.sqrt(math.pi)),
        ("t ~ StudentT(0.5, 0, 1); find interval(t)", stats.t(0.5).interval(0.95)),
        ("x ~ Normal(100, sd = 15); find E(x | x > 100)", 100 + 15 * math.sqrt(2 / math.pi)),
        ("mu ~ Normal(0, 1); x[i] ~ Cauchy(mu, 1); find E(mu | x = [2, 3])", 1.3138852037805964),
    ],
)
def test_values(model, expected):
    assert derive(model)[0].value == pytest.approx(expected, rel=1e-8)


@pytest.mark.parametrize(
    ("model", "cause"),
    [
        ("x[i] ~ Poisson(r); r ~ Density(1/r, 0, inf); find posterior(r | x = [0, 0])", "improper"),
        ("theta ~ Uniform(0, 1); x ~ Uniform(0, theta); find posterior(theta | x = 2)", "impossible"),
        ("p ~ Dirichlet([2, 3, 4]); find P(p[1] > 2 p[2])", "cannot be integrated"),
        ("x ~ Cauchy(0, 1); find E(x)", "does not exist"),
        ("mu ~ Normal(0, 1); x[i] ~ Cauchy(mu, 1); find E(mu | x)", "no closed form"),
    ],
)
def test_refusals_name_their_cause(model, cause):
    with pytest.raises(Refusal, match=cause):
        derive(model)


def test_a_new_family_brings_its_conjugate_posterior(monkeypatch):
    rayleigh = Family("Rayleigh", {"v": POSITIVE}, NOT_NEGATIVE, "(x / v) exp(-(x^2 / (2 v)))", "Rayleigh(v)")
    monkeypatch.setitem(FAMILIES, "Rayleigh", rayleigh)
    (result,) = derive("v ~ InverseGamma(3, 2); x[i] ~ Rayleigh(v); find posterior(v | x = [1, 2, 3])")
    assert str(result.exact) == "InverseGamma(6, 9)"


def test_symbols_come_before_the_numbers_which_go_in_unsimplified():
    (result,) = derive("theta ~ Beta(2, 3); k ~ Binomial(10, theta); find posterior(theta | k = 7)")
    board = "\n".join(step.latex for step in result.steps)
    assert board.index("k + a, n - k + b") < board.index("7 + 2, 10 - 7 + 3") < board.index("9, 6")


def test_ten_thousand_observations_print_no_page_of_digits():
    data = {"x": [k % 7 for k in range(10_000)]}
    results = derive(COUNTS + "find E(lambda | x); find P(lambda > 3 | x)", data)
    assert results[0].exact == Fraction(3 + sum(data["x"]), 10_004)
    assert len(str(results)) < 6_000


def problem_of(text, **numbers):
    model = read_model(text)
    return pose(model, model.queries[0], {name: parse_expression(str(x)) for name, x in numbers.items()})


def rules_of(plan, kind):
    return [rule for rule in rules_in(plan) if isinstance(rule, kind)]


@pytest.mark.parametrize("query", ["E(theta | k)", "interval(theta | k)"])
def test_versions_share_the_working_in_symbols(query):
    engine, first = Engine(), problem_of(COIN + f"find {query}", a=2, b=3, n=10, k=7)
    second = pose(first.model, first.query, {**first.values, "k": parse_expression("4")})
    one, other = engine.solve(first), engine.solve(second)
    assert one.answer.value != other.answer.value
    assert rules_of(one.plan, InGeneral)[0] is rules_of(other.plan, InGeneral)[0]


def test_a_general_result_is_not_used_where_its_condition_fails():
    text = "t ~ Pareto(1, a); find E(t)"
    assert solve(problem_of(text, a=3)).answer.value == 1.5
    with pytest.raises(Refusal, match="does not exist"):
        solve(problem_of(text, a="1/2"))


def test_primitives_compose_and_rest_on_one_update():
    posterior = ContinuousPosterior(
        Context(problem_of(COIN + "find E(theta | k = 1)", a=1, b=1, n=1), with_numbers=True)
    )
    theta = parse_expression("theta")
    results = [
        posterior.expectation((theta,)),
        posterior.variance((theta,)),
        posterior.probability([parse_expression("theta < 1/2")]),
        posterior.quantiles((theta,), [Fraction(1, 9)]),
        posterior.evidence(),
    ]
    assert [flat(result.answer.value) for result in results] == [[2 / 3], [1 / 18], [1 / 4], [1 / 3], [1 / 2]]
    assert len(rules_of(join_plans(*(result.plan for result in results)), ConjugateUpdate)) == 1


def test_a_failed_search_for_a_family_leaves_no_rule():
    solution = Engine().solve(problem_of("m ~ Normal(0, 1); x ~ Cauchy(m, 1); find E(m | x = 2)"))
    assert not rules_of(solution.plan, CollectKernel)


def test_a_conjugate_update_reaches_its_milestones_in_order():
    derivation = solve(problem_of(COIN + "find posterior(theta | k = 7)", a=2, b=3, n=10))
    reached = [milestone for milestone, _ in derivation.milestones]
    assert reached == [Milestone.LIKELIHOOD, Milestone.KERNEL, Milestone.POSTERIOR, Milestone.VALUE]


def test_two_unknowns_with_no_closed_form_are_integrated_together():
    model = "a ~ Beta(1/2, 1/2); b ~ Beta(1/2, 1/2); y ~ Bernoulli(logit = a + 2 b); find E(a | y)"

    def total(power):
        """With a = sin²u and b = sin²v, both priors are flat."""

        def height(u, v):
            return np.sin(u) ** (2 * power) / (1 + np.exp(-(np.sin(u) ** 2) - 2 * np.sin(v) ** 2))

        return integrate.dblquad(height, 0, np.pi / 2, 0, np.pi / 2, epsabs=1e-12)[0]

    assert derive(model)[0].value == pytest.approx(total(1) / total(0), rel=1e-8)


def test_a_tie_found_by_quadrature_is_no_reason_to_act():
    query = "find decide(t > 0 | x = 0, false_positive = 1, false_negative = 1)"
    found = solve(problem_of(f"t ~ Normal(0, 1); x ~ Cauchy(t, 1); {query}"))
    assert found.answer.value == 0
    assert "equal to the threshold" in found.meaning


@pytest.mark.parametrize(
    ("model", "printed"),
    [
        ("x ~ Normal(0, 1); find odds(x > 1)", "(1 − Φ(1))/Φ(1) ≈ 0.1886"),
        ("x ~ Exponential(2); find odds(x < 1)", "e² − 1 ≈ 6.389"),
        ("k ~ Poisson(3); assume k > 0; find P(k > 7)", "(5557e⁻³ − 280)/(280(e⁻³ − 1)) ≈ 0.01253"),
    ],
)
def test_a_quotient_is_not_split_and_a_complement_is_not_taken_twice(model, printed):
    text = derive(model).render("text")
    assert f"Answer: {printed}" in text
    assert "1 − (1 −" not in text

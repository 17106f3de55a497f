"""Each right answer is confirmed, and each planted wrong one is caught."""

import pytest
from scipy import stats
from verify.oracle.planting import judge, posed

from symbayes.errors import Disagreement, Refusal
from symbayes.expr.plain import unicode
from symbayes.solving import solve

TEST = "sick ~ Bernoulli(1%); positive[i] ~ Bernoulli(90% if sick else 9%); find "
COIN = "theta ~ Beta(a, b); k ~ Binomial(n, theta); find "
SPIKED = "theta ~ Beta(1/10, 1/5); k ~ Binomial(5, theta); find "
COUNTS = "rate ~ Gamma(3, 4); x[i] ~ Poisson(rate); y ~ Poisson(rate); find "
SHARES = "p ~ Dirichlet([2, 3, 4]); seen ~ Multinomial(6, p); find "
BOTH = "v ~ InverseGamma(3, 2); mu ~ Normal(0, v); x[i] ~ Normal(mu, v); find "
LINE = "X = [[1, 0], [1, 1], [1, 2]]; w[j] ~ Normal(0, 1); y[i] ~ Normal(dot(X[i], w), 1); find "
SQUARE = "a ~ Uniform(0, 1); b ~ Uniform(0, 1); find "
DICE = "d[i] ~ Choice(1..6); find "
CHAIN = "s0 ~ Bernoulli(1); " + "".join(f"s{k + 1} ~ Bernoulli(0.99 if s{k} else 0.01); " for k in range(50))

NUMBERS = [
    (TEST + "P(sick | positive = [1])", "10/109"),
    (TEST + "odds(sick | positive = [1, 1])", "100/99"),
    (TEST + "log_odds(sick | positive = [1])", "log(10/99)"),
    (TEST + "bayes_factor(sick | n = 3, sum(positive) = 2)", "100 * 10/91"),
    (TEST + "P(positive[2] | positive = [1])", "(0.9 * 10 + 0.09 * 99)/109"),
    (TEST + "P(sick | n = 400, sum(positive) = 0)", "1/(1 + 99 * 9.1^400)"),
    (CHAIN + "find P(s50)", "(1 + 0.98^50)/2"),
    ("s ~ Bernoulli(odds = 1/4); w ~ Evidence(s, ratio = 8); find P(s | w)", "2/3"),
    ("car ~ Choice(1..4); opened ~ Choice(1..4 except 1, car); find P(car = 2 | opened = 3)", "3/8"),
    (DICE + "P(sum(d) = 10 | n = 3)", "1/8"),
    (DICE + "P(max(d) = 6 | n = 4)", "1 - (5/6)^4"),
    (DICE + "P(d[1] = 6 | n = 2, sum(d) = 8)", "1/5"),
    (DICE + "P(d[1] = 6 | n = 2, max(d) = 6)", "6/11"),
    ("N ~ Poisson(10); k ~ Binomial(N, 0.3); find E(N | k = 4)", "11"),
    ("a ~ Poisson(2); b ~ Poisson(3); find P(a = 1 | a + b = 5)", "5 * 0.4 * 0.6^4"),
    ("p ~ Beta(3, 2); y ~ Geometric(p); find E(y + 1)", "3"),
    (COIN + "E(theta | k)", "(k + a)/(n + a + b)"),
    (COIN + "evidence(k)", "binomial(n, k) (beta(k + a, n - k + b)/beta(a, b))"),
    (COIN + "Var(theta | k = 3000, n = 10000, a = 1, b = 1)", "(3001 * 7001)/(10002^2 * 10003)"),
    (COIN + "P(theta > 0.9 | k = 9999, n = 9999, a = 1, b = 1)", "1 - 0.9^10000"),
    (COIN + "P(theta < 0.9 | k = 9999, n = 9999, a = 1, b = 1)", "0.9^10000"),
    (COIN + "E(theta | k < 3, n = 5, a = 1, b = 1)", "2/7"),
    (SPIKED + "E(theta | k = 5)", "51/53"),
    (SPIKED + "Var(theta | k = 0)", "(0.1 * 5.2)/(5.3^2 * 6.3)"),
    (COUNTS + "Var(rate | n = 12, sum(x) = 7)", "5/128"),
    (COUNTS + "P(y > 0 | x = [1, 2])", "1 - (6/7)^6"),
    (COUNTS + "Var(y | x = [1, 2])", "7/6"),
    ("r ~ Gamma(2, 1); t[i] ~ Exponential(r); find E(r | t[1] = 2, t[2] > 5)", "3/8"),
    ("r ~ Gamma(2, 1); t[i] ~ Exponential(r); find E(r | t > 5, n = 3)", "2/16"),
    ("t ~ Uniform(0, 1); x ~ Uniform(0, t); find evidence(x = 1/4)", "log(4)"),
    ("t ~ Pareto(2, 1/5); x ~ Uniform(0, t); find E(t | x = 5)", "30"),
    ("mu ~ Normal(0, 1); assume mu > 0; find E(mu)", "sqrt(2/pi)"),
    ("mu ~ Laplace(3, 2); find Var(mu)", "8"),
    ("t ~ Density(t^2, 0, 1); h ~ Bernoulli(t); find P(h)", "3/4"),
    ("f ~ Bernoulli(1/2); t ~ 1/2 if f else Beta(1, 1); k ~ Binomial(4, t); find odds(f | k = 4)", "5/16"),
    ("mu ~ Normal(10^6, 1); x[i] ~ Normal(mu, 1); find Var(mu | n = 99, mean(x) = 10^6 + 1)", "1/100"),
    (SHARES + "E(p[2] | seen = [3, 2, 1])", "1/3"),
    (SHARES + "P(p[1] > p[2] | seen = [3, 2, 1])", "1/2"),
    (BOTH + "E(v | x = [1, 2, 3])", "9/7"),
    (LINE + "Var(w[2] | y = [1, 2, 2])", "4/15"),
    (SQUARE + "P(a + b > 3/2)", "1/8"),
    (SQUARE + "P(abs(a - b) < 1/4)", "7/16"),
    ("w[j] ~ Normal(0, tau^2); y[i] ~ Normal(dot(X[i], w), s^2); find penalty(w | y)", "s^2/tau^2"),
    ("w[j] ~ Laplace(0, b); y[i] ~ Normal(dot(X[i], w), s^2); find penalty(w | y)", "(2 s^2)/b"),
]


@pytest.mark.parametrize(("text", "right"), NUMBERS, ids=lambda text: text[-50:])
def test_a_number_that_is_off_by_one_part_in_100_000_is_caught(text, right):
    judge(text, right)
    with pytest.raises(Disagreement):
        judge(text, f"({right}) * 0.99999")


SEVEN = "theta ~ Beta(2, 2); k ~ Binomial(10, theta); find "
TABLE = {"outcomes": ["1", "2", "3"]}
MONTY = "car ~ Choice(1..3); opened ~ Choice(1..3 except 1, car); find posterior(car | opened = 3)"
WORDS = "s ~ Bernoulli(0.2); a ~ Bernoulli(0.4 if s else 0.05); b ~ Bernoulli(0.3 if s else 0.1); find "
OTHERS = [
    (COIN + "posterior(theta | k)", "Beta(k + a, n - k + b)", ["Beta(a, b)", "Beta(k + a, n + b)"], {}),
    (SEVEN + "posterior(theta | k = 7)", "Beta(9, 5)", ["Beta(9.0001, 5)", "Normal(9/14, 1/65)"], {}),
    (SEVEN + "posterior(theta | k = 7)", "6435 theta^8 (1 - theta)^4", ["theta^8 (1 - theta)^4"], {}),
    (SEVEN + "likelihood(theta | k = 7)", "120 theta^7 (1 - theta)^3", ["1320 theta^7 (1 - theta)^3"], {}),
    (SEVEN + "loss(theta | k = 7)", "-2 log(theta) - log(1 - theta)", ["2 log(theta) + log(1 - theta)"], {}),
    (SEVEN + "posterior(1 - theta | k = 7)", "Beta(5, 9)", ["Beta(9, 5)"], {}),
    (SEVEN + "decide(theta > 1/2 | k = 7, false_positive = 9, false_negative = 1)", "0", ["1"], {}),
    ("t ~ Pareto(2, 3); x[i] ~ Uniform(0, t); find posterior(t | x = [1, 5, 4])", "Pareto(5, 6)", ["Pareto(2, 6)", "Pareto(5.001, 6)"], {}),
    ("m ~ Normal(0, 1); assume m > 0; find posterior(m)", "2 exp(-m^2/2)/sqrt(2 pi)", ["Normal(0, 1)"], {"support": ["0", "inf"]}),
    (COUNTS + "posterior(y | x = [1, 2])", "NegativeBinomial(6, 6/7)", ["Poisson(1)"], {}),
    (SHARES + "posterior(p | seen = [3, 2, 1])", "Dirichlet([5, 5, 5])", ["Dirichlet([4, 4, 4])"], {}),
    (SHARES + "posterior(p[1] | seen = [3, 2, 1])", "Beta(5, 10)", ["Beta(5, 5)"], {}),
    (BOTH + "posterior(mu | x = [1, 2, 3])", "StudentT(9, 3/2, 1/2)", ["StudentT(8, 3/2, 1/2)"], {}),
    (LINE + "E(w | y = [1, 2, 2])", "[4/5, 3/5]", ["[3/5, 4/5]", "4/5"], {}),
    ("X = [[1], [2]]; w[j] ~ Normal(0, 1); y[i] ~ Normal(dot(X[i], w), 1); find posterior(w | y = [1, 2])", "MultivariateNormal([5/6], [[1/6]])", ["MultivariateNormal([5/6], [[1/5]])"], {}),
    (MONTY, "[1/3, 2/3, 0]", ["[1/2, 1/2, 0]", "[1/3, 1/3, 1/3]"], TABLE),
    (WORDS + "independent(a, b)", "0", ["1"], {}),
    (WORDS + "independent(a, b | s)", "1", ["0"], {}),
    ("y[i] ~ Bernoulli(q[i]); find loss(q | y)", "-sum(y log(q) + (1 - y) log(1 - q))", ["sum((y - q)^2)"], {}),
    ("t ~ Pareto(1, 1); find E(t)", "inf", ["36"], {}),
    ("a ~ Bernoulli(1 - 10^-9); find P(a)", "1 - 10^-9", ["1"], {}),
]  # fmt: skip


@pytest.mark.parametrize(("text", "right", "wrong", "details"), OTHERS, ids=lambda part: str(part)[-40:])
def test_a_wrong_answer_is_caught(text, right, wrong, details):
    judge(text, right, **details)
    for planted in wrong:
        with pytest.raises(Disagreement):
            judge(text, planted, **details)


def test_an_interval_is_tested_at_both_ends():
    text, (low, high) = SEVEN + "interval(theta | k = 7, level = 90%)", stats.beta(9, 5).interval(0.9)
    judge(text, None, value=(low, high))
    for ends in ((low * 1.00001, high), (low, high * 1.00001), stats.beta(9, 5).interval(0.95)):
        with pytest.raises(Disagreement):
            judge(text, None, value=tuple(ends))


def test_a_far_tail_is_held_to_its_own_size():
    text, end = "x ~ Cauchy(0, 1); find interval(x | level = 0.999999)", stats.cauchy.isf(5e-7)
    judge(text, None, value=(-end, end))
    for ends in ((-636533.0, end), (-end, 636533.0), (-end, end * 1.00001)):
        with pytest.raises(Disagreement):
            judge(text, None, value=ends)


def test_an_end_may_lie_very_near_zero():
    text, (low, high) = "x ~ Gamma(0.05, 1); find interval(x)", stats.gamma(0.05).interval(0.95)
    judge(text, None, value=(low, high))
    with pytest.raises(Disagreement):
        judge(text, None, value=(low * 1.001, high))


def test_only_a_probability_too_small_for_a_float_may_be_given_as_zero():
    judge("t ~ Beta(6000, 4000); find P(t > 0.9)", None, value=0.0)
    with pytest.raises(Disagreement):
        judge("t ~ Beta(6000, 4000); find P(t > 0.7)", None, value=0.0)
    with pytest.raises(Disagreement):
        judge("t ~ Beta(6000, 4000); find P(t > 0.9)", "0")


@pytest.mark.parametrize(
    ("text", "conditions"),
    [
        ("x ~ Exponential(1/5); find P(x > t)", ["t ≥ 0"]),
        ("x ~ Uniform(0, 1); find P(x < t)", ["0 < min(1, t)"]),
        ("x ~ Exponential(1); find P(x > -1)", []),
        ("x ~ Normal(0, 1); find P(x < t)", []),
        ("y[i] ~ Categorical(softmax(z[i])); find loss(z | y)", []),
    ],
)
def test_an_answer_in_symbols_is_confirmed_under_the_conditions_that_it_states(text, conditions):
    assert list(map(unicode, solve(posed(text)).answer.conditions)) == conditions


def test_the_upper_end_of_a_wide_interval_is_as_exact_as_the_lower():
    answer = solve(posed("x ~ Normal(0, 1); find interval(x | level = 0.999999999999)")).answer
    assert answer.value == pytest.approx((stats.norm.ppf(5e-13), stats.norm.isf(5e-13)), rel=1e-9)


def test_the_value_must_be_that_of_the_exact_answer():
    with pytest.raises(Disagreement):
        judge(TEST + "P(sick | positive = [1])", "10/109", value=0.0917)


def test_a_table_may_not_leave_out_a_possible_outcome():
    with pytest.raises(Disagreement):
        judge(MONTY, "[2/3]", outcomes=["2"])


def test_an_answer_from_a_summary_may_not_depend_on_the_data_behind_it():
    text = "m ~ Normal(0, 1); x[i] ~ Cauchy(m, 1); find E(m | n = 2, mean(x) = 5/2)"
    with pytest.raises(Disagreement):
        judge(text, None, value=1.3138852037805964)  # right for x = [2, 3]
    judge("m ~ Normal(0, 1); x[i] ~ Cauchy(m, 1); find E(m | x = [2, 3])", None, value=1.3138852037805964)


@pytest.mark.parametrize(
    ("text", "exact"),
    [
        ("r ~ Density(1/r, 0, inf); x[i] ~ Poisson(r); find E(r | x = [0, 0])", "0"),
        ("a ~ Bernoulli(1/2); b ~ Bernoulli(0 if a else 0); find P(a | b)", "1/2"),
        (COIN + "E(theta | k)", "mystery"),
        ("".join(f"{v} ~ Beta(2, 2); " for v in "abcd") + "find P(a b c d > 1/2)", "0"),
    ],
)
def test_what_cannot_be_tested_is_refused(text, exact):
    with pytest.raises(Refusal):
        judge(text, exact)

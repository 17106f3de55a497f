import math
from fractions import Fraction
from random import Random

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy import stats

from symbayes.derivation import Note
from symbayes.engine.dispatch import Engine
from symbayes.errors import Refusal, Unsupported
from symbayes.expr.build import number
from symbayes.expr.latex import latex
from symbayes.expr.plain import source, unicode
from symbayes.expr.tree import Vector
from symbayes.model.problems import pose
from symbayes.model.reading import read_model
from symbayes.plan.rule import InGeneral, rules_in
from symbayes.solving import Solver, solve

COIN = "theta ~ Beta(a, b); k ~ Binomial(n, theta); "
NORMAL = "x[i] ~ Normal(mu, sigma^2); "
SHARES = "p ~ Dirichlet([2, 2, 2]); seen ~ Multinomial(6, p); "


def solved(text, **numbers):
    model = read_model(text, declared=numbers)
    return solve(pose(model, model.queries[0], numbers))


IN_SYMBOLS = {
    COIN + "find mle(theta | k)": "k/n",
    COIN + "find map(theta | k)": "(k + a − 1)/(n + a + b − 2)",
    COIN + "find map(logit(theta) | k)": "logit((k + a)/(n + a + b))",
    COIN + "find limit(map(theta | k = f n), n)": "f",
    NORMAL + "find mle(mu, sigma^2 | x)": "[x̄, (∑ᵢ (xᵢ − x̄)²)/n]",
    NORMAL + "find mle(sigma | x)": "√((∑ᵢ (xᵢ − μ)²)/n)",
    NORMAL + "mu ~ Normal(m, tau^2); find map(mu | x)": "(n τ² x̄ + m σ²)/(n τ² + σ²)",
    "x[i] ~ Poisson(lambda); find mle(exp(-lambda) | x)": "exp(−x̄)",
    "x[i] ~ Uniform(a, b); find mle(a, b | x)": "[min(x), max(x)]",
    "x[i] ~ Uniform(theta, 2 theta); find mle(theta | x)": "max(x)/2",
    "x[i] ~ Pareto(m, alpha); find mle(m, alpha | x)": "[min(x), n/(∑ᵢ log(xᵢ) − n log(min(x)))]",
    "x[i] ~ Density(t x^(t - 1), 0, 1); find mle(t | x)": "−n/(∑ᵢ log(xᵢ))",
    "x[i] ~ Normal(theta, theta); find mle(theta | x)": "(√(n² + 4 n ∑ᵢ xᵢ²) − n)/(2 n)",
    "x[i] ~ Laplace(m, b); find mle(m, b | x)": "[median(x), (∑ᵢ |xᵢ − median(x)|)/n]",
    "y[i] ~ Normal(mu, s[i]^2); find mle(mu | y)": "(∑ᵢ yᵢ/sᵢ²)/(∑ᵢ 1/sᵢ²)",
    "k ~ Binomial(n, 1 - exp(-lambda t)); find mle(lambda | k)": "log(n/(n − k))/t",
    "w ~ Laplace(0, b); y ~ Normal(w, sigma^2); find map(w | y)": "sign(y) max(|y| − σ²/b, 0)",
    "lambda ~ Gamma(a, b); find map(1/lambda)": "b/(a + 1)",
    "p ~ Dirichlet(a); c ~ Multinomial(n, p); find map(p | c)": "(c + a − 1)/sum(c + a − 1)",
    "k ~ Binomial(10, theta); find likelihood(theta | k = 7)": "120θ⁷ (1 − θ)³",
    "x[i] ~ Poisson(lambda); find likelihood(lambda | x = [2, 3, 5])": "λ¹⁰ exp(−3 λ)/1440",
}


@pytest.mark.parametrize(("text", "shown"), IN_SYMBOLS.items())
def test_a_result_in_symbols_reads_as_in_a_textbook(text, shown):
    assert unicode(solved(text).answer.exact) == shown


WITH_NUMBERS = [
    (COIN + "find mle(theta | k = 0, n = 3)", "0", "boundary"),
    (COIN + "find map(theta | k = 0, n = 3, a = 2, b = 2)", "1/5", "interior"),
    (COIN + "find map(theta | k = 0, n = 3, a = 1/2, b = 1/2)", "0", "unbounded"),
    (COIN + "find map(logit(theta) | k = 0, n = 3, a = 2, b = 2)", "log(2/5)", "interior"),
    (COIN + "find map(log(theta) | k = 0, n = 3, a = 2, b = 2)", "log(1/3)", "interior"),
    (COIN + "find mle(logit(theta) | k = 0, n = 3)", "-inf", "unbounded"),
    (NORMAL + "find mle(mu, sigma | x = [1, 3])", "[2, 1]", "interior"),
    (NORMAL + "find mle(mu | n = 8, mean(x) = 3.35)", "3.35", "interior"),
    (NORMAL + "find mle(mu, sigma^2 | n = 10, sum(x) = 20, sum(x^2) = 50)", "[2, 1]", "interior"),
    (NORMAL + "find mle(mu, sigma^2 | n = 10, mean(x) = 2, sum((x - mean(x))^2) = 40)", "[2, 4]", "interior"),
    (NORMAL + "assume mu >= 0; find mle(mu | x = [-1, -2, 1])", "0", "boundary"),
    (SHARES + "find map(p | seen = [3, 2, 1])", "[4/9, 1/3, 2/9]", "interior"),
    (SHARES + "find mle(p | seen = [3, 3, 0])", "[1/2, 1/2, 0]", "boundary"),
    ("c ~ Multinomial(10, [p, q, 1 - p - q]); find mle(p, q | c = [3, 2, 5])", "[3/10, 1/5]", "interior"),
    ("x[i] ~ Uniform(-theta, theta); find mle(theta | x = [-3, 1, 2])", "3", "boundary"),
    ("theta ~ Pareto(7, 3); x[i] ~ Uniform(0, theta); find mle(theta | x = [1, 5])", "7", "boundary"),
    ("x[i] ~ Choice(1..N); find mle(N | x = [30, 60, 90])", "90", "boundary"),
    ("k ~ Binomial(N, 0.3); find mle(N | k = 7)", "23", "interior"),
    ("x[i] ~ Binomial(N, p); find mle(N, p | x = [16, 18, 22, 25, 27])", "[99, 12/55]", "interior"),
    ("s ~ Exponential(r); t ~ Exponential(r); find mle(r | s = 5, t > 10)", "1/15", "interior"),
    ("k ~ Binomial(10, 1 - (1 - p)^5); find mle(p | k = 3)", "1 - (7/10)^(1/5)", "interior"),
    ("w ~ Normal(0, 1); y[i] ~ Laplace(w, 1); find map(w | y = [2, 3, 5, 7])", "2", "interior"),
    (
        "x = [1, 2, 3, 4]; y[i] ~ Normal(a + b x[i], v); find mle(a, b | y = [1, 2, 2, 4])",
        "[0, 9/10]",
        "interior",
    ),
    (
        "x = [1, 2, 3, 4, 5]; y[i] ~ Laplace(a + b x[i], 1); find mle(a, b | y = [1, 2, 2, 4, 7])",
        "[0, 1]",
        "interior",
    ),
    (
        "y[i] ~ Bernoulli(phi); x[i] ~ Normal(m1 if y[i] else m0, v); "
        "find mle(phi, m0, m1, v | x = [1, 2, 5, 7], y = [0, 0, 1, 1])",
        "[1/2, 3/2, 6, 5/8]",
        "interior",
    ),
    (
        "v ~ InverseGamma(2, 3); mu ~ Normal(1, v/2); x[i] ~ Normal(mu, v); find map(mu | x = [2, 4, 7])",
        "3",
        "interior",
    ),
]


@pytest.mark.parametrize(("text", "exact", "kind"), WITH_NUMBERS)
def test_a_result_with_numbers_is_exact_and_names_its_kind(text, exact, kind):
    answer = solved(text).answer
    assert (source(answer.exact), answer.kind) == (exact, kind)


def test_a_symbolic_result_states_its_conditions():
    conditions = solved(COIN + "find map(theta | k)").answer.conditions
    assert list(map(unicode, conditions)) == ["k + a > 1", "n − k + b > 1"]


def test_the_numbers_go_in_unsimplified():
    steps = solved(COIN + "find map(theta | k = 0, n = 3, a = 2, b = 2)").steps
    assert r"\frac{0 + 2 - 1}{3 + 2 + 2 - 2}" in [latex(step.right) for step in steps]


def test_a_failed_condition_is_named_before_the_working_is_redone():
    items = solved(COIN + "find mle(theta | k = 0, n = 3)").items
    assert any(isinstance(item, Note) and "$k > 0$" in item.text for item in items)


def test_versions_share_their_general_steps():
    model, solver = read_model(COIN + "find map(theta | k)"), Solver()
    draws = ({"a": 2, "b": 3, "n": 10, "k": k} for k in (4, 7))
    first, second = (
        solver.solve(pose(model, model.queries[0], {name: number(value) for name, value in draw.items()}))
        for draw in draws
    )
    general = [(a, b) for a, b in zip(first.steps, second.steps, strict=False) if not a.with_numbers]
    assert len(general) > 5
    assert all(a is b for a, b in general)


@pytest.mark.parametrize(
    ("text", "ties"),
    [
        ("k ~ Hypergeometric(N, 10, 20); find mle(N | k = 4)", {"49", "50"}),
        ("x[i] ~ Cauchy(m, 1); find mle(m | x = [-3, 3])", {"2√2", "−2√2"}),
        (COIN + "find map(theta | k = 0, n = 0, a = 1/2, b = 1/2)", {"0", "1"}),
    ],
)
def test_tied_maxima_are_all_given(text, ties):
    answer = solved(text).answer
    assert (answer.kind, set(map(unicode, answer.ties))) == ("tied", ties)


@pytest.mark.parametrize(
    ("text", "ends"),
    [
        ("x[i] ~ Laplace(m, 1); find mle(m | x = [1, 3, 8, 4])", ["3", "4"]),
        ("x[i] ~ Uniform(t - 1/2, t + 1/2); find mle(t | x = [0.2, 0.9])", ["2/5", "7/10"]),
    ],
)
def test_a_flat_maximum_gives_its_interval(text, ends):
    answer = solved(text).answer
    assert (answer.kind, list(map(unicode, answer.support))) == ("flat", ends)


def test_a_cubic_is_solved_numerically_and_says_so():
    found = solved("mu ~ Normal(0, 1); " + NORMAL + "find map(mu, sigma | x = [2.1, 1.7, 2.6, 2.0, 1.4])")
    assert found.answer.exact is None
    assert found.answer.value == pytest.approx((1.89687782, 0.40790245), abs=1e-8)
    assert any(isinstance(item, Note) and "numerically" in item.text for item in found.items)


def test_the_gamma_shape_agrees_with_scipy():
    data = [1.2, 3.4, 2.2, 5.1, 0.8]
    shape, _, scale = stats.gamma.fit(data, floc=0)
    answer = solved(f"x[i] ~ Gamma(a, b); find mle(a, b | x = {data})").answer
    assert answer.value == pytest.approx((shape, 1 / scale), rel=1e-10)


def test_a_narrow_peak_far_from_zero_is_found():
    near, far = (
        solved(
            f"x[i] ~ Cauchy(m, s); find mle(m, s | x = {[shift + x for x in (1, 2.5, 3, -10, 2)]})"
        ).answer.value
        for shift in (0, 10**6)
    )
    assert (far[0] - 10**6, far[1]) == pytest.approx(near, abs=1e-7)


def test_data_that_are_assumed_positive_are_truncated():
    rate = solved("x[i] ~ Poisson(r); assume x > 0; find mle(r | x = [1, 2, 3, 2])").answer.value
    assert rate / -math.expm1(-rate) == pytest.approx(2, rel=1e-12)


def test_a_likelihood_shows_its_area():
    steps = solved("k ~ Binomial(10, theta); find likelihood(theta | k = 7)").steps
    assert number(Fraction(1, 11)) in [step.right for step in steps]


def test_a_long_sample_stays_off_the_page():
    random = Random(1)
    data = [Fraction(random.randint(1, 999), 100) for _ in range(2000)]
    found = solved("x[i] ~ LogNormal(mu, v); find mle(mu | x)", x=Vector(tuple(map(number, data))))
    assert found.answer.value == pytest.approx(sum(map(math.log, data)) / len(data))
    assert max(len(latex(step.right)) + len(step.why) for step in found.steps) < 300


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("x[i] ~ Gamma(a, b); find mle(a, b | x)", "no closed form in symbols: it solves"),
        (NORMAL + "find mle(mu, sigma | x = [3])", "unbounded"),
        (
            "z[i] ~ Bernoulli(1/2); x[i] ~ Normal(a, s^2) if z[i] else Normal(0, 1); "
            "find mle(a, s | x = [0.1, -0.5, 2.8, 3.3])",
            "unbounded",
        ),
        ("x ~ Normal(a, 1); y ~ Normal(b, 1); assume a <= b; find mle(a, b | x = 3, y = 1)", "links several"),
        (SHARES + "find map(p[1] | seen = [3, 2, 1])", "part of a list"),
        ("mu ~ Normal(0, 1); x ~ Normal(mu, 1); find map(mu^2 | x = 1)", "one-to-one"),
    ],
)
def test_what_has_no_maximum_to_give_is_refused(text, cause):
    with pytest.raises(Refusal, match=cause):
        solved(text)


HALVES = st.integers(1, 6).map(lambda halves: Fraction(halves, 2))


@settings(max_examples=15)
@given(HALVES, HALVES, st.integers(0, 3), st.integers(0, 3))
def test_the_beta_formula_is_used_exactly_where_it_holds(a, b, heads, tails):
    numbers = {"a": a, "b": b, "n": heads + tails, "k": heads}
    answer = solved(COIN + "find map(theta | k)", **{n: number(v) for n, v in numbers.items()}).answer
    up, down = heads + a - 1, tails + b - 1
    assert (answer.kind == "interior") == (up > 0 and down > 0)
    if answer.kind == "interior":
        assert answer.exact == number(up / (up + down))
    elif up * down < 0:
        assert answer.value == (up > 0)


MILESTONES = {
    COIN + "find mle(theta | k = 7, n = 10)": "LIKELIHOOD LOGARITHM DERIVATIVE SOLUTION SECOND_ORDER VALUE",
    COIN + "find map(theta | k)": "KERNEL LOGARITHM DERIVATIVE SOLUTION SECOND_ORDER",
    "k ~ Binomial(N, 0.3); find mle(N | k = 4)": "LIKELIHOOD DERIVATIVE SOLUTION VALUE",
    "x[i] ~ Cauchy(m, 1); find mle(m | x = [1, 2, 4])": "LIKELIHOOD LOGARITHM DERIVATIVE SOLUTION",
}


@pytest.mark.parametrize(("text", "stages"), MILESTONES.items())
def test_the_milestones_come_in_a_markers_order(text, stages):
    assert [milestone.name for milestone, _ in solved(text).milestones] == stages.split()


def test_each_milestone_is_the_step_that_reaches_it():
    steps = {stage.name: step for stage, step in solved(COIN + "find mle(theta | k)").milestones}
    assert unicode(steps["DERIVATIVE"].right) == "k/θ − (n − k)/(1 − θ)"
    assert unicode(steps["SOLUTION"].right) == "k/n"
    assert steps["SECOND_ORDER"].left.order == 2


def test_a_tie_in_one_version_leaves_the_general_working_whole():
    model, solver = read_model("k ~ Binomial(N, p); find mle(N | k)"), Solver()
    first, tied, last = (
        solver.solve(pose(model, model.queries[0], {"k": number(k), "p": number(Fraction(3, 10))}))
        for k in (4, 3, 5)
    )
    assert (first.answer.value, tied.answer.kind, last.answer.value) == (13, "tied", 16)
    assert not any(step.left and source(step.left) == "N_hat" for step in tied.steps)
    general = [[step for step in each.steps if not step.with_numbers] for each in (first, last)]
    assert general[0] == general[1] and source(general[0][-1].left) == "N_hat"


def test_a_failed_attempt_leaves_no_rule_behind():
    model = read_model("m ~ Cauchy(0, 1); x ~ Normal(m, 1); find map(m | x = 3)")
    plan = Engine().solve(pose(model, model.queries[0])).plan
    kinds = [type(rule).__name__ for rule in rules_in(plan) if not isinstance(rule, InGeneral)]
    assert "Search" in kinds and "NumbersFirst" not in kinds


def test_no_closed_form_is_told_apart_from_no_maximum():
    with pytest.raises(Unsupported):
        solved("x[i] ~ Cauchy(m, 1); find mle(m | x)")
    with pytest.raises(Refusal) as raised:
        solved("p ~ Dirichlet([0.5, 2]); c ~ Multinomial(3, p); find map(p | c = [0, 3])")
    assert not isinstance(raised.value, Unsupported)

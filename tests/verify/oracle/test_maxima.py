"""A claimed maximum must be the highest point, and of the kind that is claimed."""

import pytest
from verify.oracle.planting import judge

from symbayes.errors import Disagreement

COIN = "theta ~ Beta(a, b); k ~ Binomial(n, theta); find "
SEVEN = COIN + "map(theta | k = 7, n = 10, a = 2, b = 2)"
NORMAL = "x[i] ~ Normal(mu, v); find mle(mu, v | x = [2.1, 1.7, 2.6, 2.0, 1.4])"
MEDIAN = "x[i] ~ Laplace(m, 1); find mle(m | x = [1, 3, 8, 4{}])"
RECAPTURE = "k ~ Hypergeometric(N, 10, 20); find mle(N | k = {})"
BUMPS = "z ~ Bernoulli({}); m ~ Normal(-50, 1) if z else Normal(50, 1); find map(m)"
LASSO = (
    "X = [[1, 0], [0, 1]]; w[j] ~ Laplace(0, 1); y[i] ~ Normal(dot(X[i], w), 1); find map(w | y = [3, 1/2])"
)

SINGLE = [
    (SEVEN, "2/3", "interior", ["9/14", "7/10", "1/2", "0.66667", "0.666666"]),
    (COIN + "map(theta | k)", "(k + a - 1)/(n + a + b - 2)", "interior", ["(k + a)/(n + a + b)", "k/n"]),
    (COIN + "mle(theta | k = 0, n = 3, a = 2, b = 2)", "0", "boundary", ["1/5", "0.00001", "1"]),
    (COIN + "map(theta | k = 0, n = 3, a = 1/2, b = 1/2)", "0", "unbounded", ["-1/4", "1", "0.00001"]),
    (COIN + "map(theta | k = 3000, n = 10000, a = 1, b = 1)", "0.3", "interior", ["0.300003"]),
    (COIN + "map(logit(theta) | k = 0, n = 3, a = 2, b = 2)", "log(2/5)", "interior", ["log(1/4)"]),
    (COIN + "mle(logit(theta) | k = 2, n = 10, a = 2, b = 2)", "log(1/4)", "interior", ["log(1/3)"]),
    ("t ~ Beta(2, 2); assume t <= 1/2; k ~ Binomial(10, t); find mle(t | k = 7)", "1/2", "boundary", ["0.7"]),
    ("x[i] ~ Uniform(0, t); find mle(t | x = [1, 5, 4])", "5", "boundary", ["5.0001", "4.9999", "20/3"]),
    ("x[i] ~ Choice(1..N); find mle(N | x = [30, 60, 90])", "90", "boundary", ["91", "120"]),
    ("c ~ Choice(a: 0.3, b: 0.7); h ~ Bernoulli(0.9 if c = a else 0.5); find mle(c | h)", "a", "interior", ["b"]),
    (RECAPTURE.format(3), "66", "interior", ["67"]),
    (MEDIAN.format(", 14"), "4", "interior", ["6", "4.0001"]),
    (NORMAL, "[49/25, 203/1250]", "interior", ["[49/25, 203/1000]", "[1.96002, 203/1250]", "49/25"]),
    (BUMPS.format("0.4"), "50", "interior", ["-50", "10"]),
    (LASSO, "[2, 0]", "interior", ["[2, -1/2]", "[2, 0.00001]", "[3, 1/2]"]),
    ("p ~ Dirichlet([2, 2, 2]); c ~ Multinomial(6, p); find map(p | c = [3, 2, 1])", "[4/9, 3/9, 2/9]", "interior", ["[5/12, 4/12, 3/12]", "[4, 3, 2]"]),
    ("c ~ Multinomial(4, p); find mle(p | c = [3, 0, 1])", "[3/4, 0, 1/4]", "boundary", ["[4/7, 1/7, 2/7]"]),
    ("v ~ InverseGamma(3, 2); m ~ Normal(0, v); x[i] ~ Normal(m, v); find map(v | x = [1, 2, 3])", "9/11", "interior", ["3/4"]),
    ("x ~ Normal(a, 1); y ~ Normal(b, 1); assume a <= b; find mle(a, b | x = 7/2, y = 3/2)", "[5/2, 5/2]", "boundary", ["[2.469, 2.469]", "[2.50002, 2.50002]"]),
    ("x = [1, 2, 3, 4, 6]; y[i] ~ Laplace(a + b x[i], 1); find mle(a, b | y = [1, 2, 5, 4, 6])", "[0, 1]", "interior", ["[-0.00002, 1.00001]", "[-0.00004, 1.00001]"]),
    ("h ~ Bernoulli(logit = z); find mle(z | h)", "inf", "unbounded", ["-inf", "40"]),
    ("x[i] ~ Normal(m, s^2); find mle(m, s | x = [3])", "[3, 0]", "unbounded", ["[2, 0]"]),
]  # fmt: skip


@pytest.mark.parametrize(("text", "right", "kind", "wrong"), SINGLE, ids=lambda part: str(part)[-40:])
def test_a_wrong_maximum_is_caught(text, right, kind, wrong):
    judge(text, right, kind=kind)
    for planted in wrong:
        with pytest.raises(Disagreement):
            judge(text, planted, kind=kind)


@pytest.mark.parametrize(
    ("text", "exact", "kind"),
    [
        *((SEVEN, "2/3", kind) for kind in ("boundary", "unbounded", "tied", "flat")),
        (COIN + "mle(theta | k = 0, n = 3, a = 2, b = 2)", "0", "interior"),
        (MEDIAN.format(""), "7/2", "interior"),
        (MEDIAN.format(""), "3", "interior"),
        (RECAPTURE.format(4), "50", "interior"),
        (BUMPS.format("0.5"), "50", "interior"),
        (NORMAL, None, "flat"),
        (NORMAL, None, "unbounded"),
        ("y ~ Normal(a + b, 1); find mle(a, b | y = 2)", "[1, 1]", "interior"),
    ],
)
def test_a_wrong_kind_is_caught(text, exact, kind):
    with pytest.raises(Disagreement):
        judge(text, exact, kind=kind)


def test_ties_must_all_be_maxima():
    judge(RECAPTURE.format(4), "50", kind="tied", ties=["49", "50"])
    judge(BUMPS.format("0.5"), "50", kind="tied", ties=["-50", "50"])
    with pytest.raises(Disagreement):
        judge(RECAPTURE.format(4), "50", kind="tied", ties=["49", "50", "51"])


def test_a_flat_maximum_is_tested_at_both_ends():
    judge(MEDIAN.format(""), "7/2", kind="flat", support=["3", "4"])
    judge("y ~ Normal(a + b, 1); find mle(a, b | y = 2)", None, kind="flat")
    for ends in (["3", "3.9"], ["2.9", "4"]):
        with pytest.raises(Disagreement):
            judge(MEDIAN.format(""), None, kind="flat", support=ends)


def test_a_formula_is_tested_only_under_its_conditions():
    text = "w ~ Laplace(0, 1); y ~ Normal(w, 1); find map(w | y)"
    judge(text, "y - 1", kind="interior", conditions=["y > 1"])
    with pytest.raises(Disagreement):
        judge(text, "y - 1", kind="interior")

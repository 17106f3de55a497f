import pytest

from symbayes.expr.arithmetic import as_floats
from symbayes.expr.evaluate import evaluate
from symbayes.expr.tree import Dist
from symbayes.mistakes.answers import WrongAnswers
from symbayes.model.problems import pose
from symbayes.model.queries import read_query
from symbayes.model.reading import read_model
from symbayes.parsing.parser import parse_expression
from symbayes.solving import solve

TEST = "sick ~ Bernoulli(1%); pos ~ Bernoulli(90% if sick else 9%)"
WORDS = "spam ~ Bernoulli(0.2); a ~ Bernoulli(0.4 if spam else 0.05); b ~ Bernoulli(0.3 if spam else 0.1)"
DOORS = "car ~ Choice(1, 2, 3); opened ~ Choice(2, 3) if car = 1 else 3 if car = 2 else 2"
COIN = "theta ~ Beta(2, 3); k ~ Binomial(10, theta); next ~ Bernoulli(theta)"
COUNTS = "lambda ~ Gamma(3, 4); x[i] ~ Poisson(lambda)"
SCORES = "mu ~ Normal(75, 36); x[i] ~ Normal(mu, sd = 4)"
SPREAD = "x[i] ~ Normal(mu, v)"
DICE = "p ~ Dirichlet([2, 2, 2]); c ~ Multinomial(5, p)"
RIDGE = "w[j] ~ Normal(0, tau^2); y[i] ~ Normal(dot(X[i], w), sigma^2)"

EXPECTED = {
    (TEST, "P(sick | pos)"): {
        "conditional transposed": "0.9",
        "base rate ignored": "0.9 / 0.99",
        "joint not normalized": "0.009",
        "hit rate minus false-alarm rate": "0.81",
        "one minus the false-alarm rate": "0.91",
        "prior unchanged": "0.01",
        "odds given as a probability": "10/99",
        "likelihood ratio applied to a probability": "0.1",
    },
    (TEST, "odds(sick | pos)"): {"base rate ignored": "10", "probability given as odds": "10/109"},
    (TEST, "log_odds(sick | pos)"): {"prior unchanged": "-log(99)", "log to base 10": "log10(10/99)"},
    (TEST, "bayes_factor(sick | pos)"): {"ratio upside down": "0.1"},
    (TEST, "evidence(pos)"): {"one branch only": "0.009", "branches not weighted": "0.495"},
    (WORDS, "P(spam | a, not b)"): {"absent words ignored": "2/3"},
    (WORDS, "P(b | a)"): {"prior unchanged": "0.14", "one branch only": "0.2"},
    (DOORS, "P(car = 2 | opened = 3)"): {"protocol ignored": "1/2"},
    (DOORS, "posterior(car | opened = 3)"): {"joint not normalized": "[1/6, 1/3, 0]"},
    (COIN, "map(theta | k = 7)"): {
        "mean for the mode": "9/15",
        "MLE for the MAP": "0.7",
        "failures counted as n": "8/20",
    },
    (COIN, "posterior(theta | k = 7)"): {"failures counted as n": "[9, 13]", "prior unchanged": "[2, 3]"},
    (COIN, "E(theta | k = 7)"): {"mode for the mean": "8/13"},
    (COIN, "Var(theta | k = 7)"): {"sd given for the variance": "sqrt(3/200)"},
    (COIN, "mle(theta | k = 7)"): {"failures counted as n": "7/17"},
    (COIN, "P(next | k = 7)"): {"estimate plugged in": "0.7"},
    (COIN, "evidence(k = 7)"): {"binomial coefficient left out": "beta(9, 6) / beta(2, 3)"},
    (COIN, "map(logit(theta) | k = 7)"): {"Jacobian left out": "log(8/5)"},
    (COUNTS, "posterior(lambda | x = [1, 4, 2])"): {"rate for scale": "[10, 3.25]"},
    (COUNTS, "map(lambda | n = 12, sum(x) = 7)"): {
        "rate for scale": "9 / 12.25",
        "mean for the mode": "10/16",
    },
    (COUNTS, "mle(exp(-lambda) | x = [1, 4, 2])"): {"transformation forgotten": "7/3"},
    (SCORES, "posterior(mu | x = [85, 80])"): {"sd for variance": "[645/8, 3/2]"},
    (SPREAD, "mle(mu, v | x = [1, 2, 6])"): {"n − 1 in a variance MLE": "[3, 7]"},
    ("x[i] ~ Exponential(r)", "mle(r | x = [1, 2, 6])"): {"estimate upside down": "3"},
    ("x[i] ~ Uniform(0, b)", "mle(b | x = [1, 2, 7])"): {"wrong statistic": "20/3"},
    (DICE, "map(p | c = [3, 2, 0])"): {"N + α for N + αV": "[4/6, 3/6, 1/6]"},
    (RIDGE, "penalty(w | y, tau = 2, sigma = 3)"): {"α upside down": "4/9", "sd for variance": "3/2"},
}


def wrong(model, query, **options):
    model = read_model(model) if isinstance(model, str) else model
    problem = pose(
        model, read_query(model, query) if isinstance(query, str) else query, options.pop("numbers", {})
    )
    return WrongAnswers().to(problem, solve(problem).answer, **options)


def first_of_each(found):
    return {one.mistake.name: one.answer for one in reversed(found)}


def numbers(answer):
    return (
        [as_floats(evaluate(a)) for a in answer.exact.args]
        if isinstance(answer.exact, Dist)
        else answer.value
    )


@pytest.mark.parametrize(("model", "query"), EXPECTED, ids=[query for _, query in EXPECTED])
def test_each_mistake_gives_its_own_answer(model, query):
    found = wrong(model, query)
    assert len({str(numbers(one.answer)) for one in found}) == len(found) >= 3
    for name, value in EXPECTED[model, query].items():
        assert numbers(first_of_each(found)[name]) == pytest.approx(
            as_floats(evaluate(parse_expression(value)))
        )


def test_in_symbols():
    found = first_of_each(wrong("theta ~ Beta(a, b); k ~ Binomial(n, theta)", "map(theta | k)"))
    point = {name: evaluate(parse_expression(value)) for name, value in zip("abkn", "2359", strict=True)}
    assert evaluate(found["mean for the mode"].exact, point) * 14 == 7
    assert evaluate(found["failures counted as n"].exact, point) * 17 == 6


def test_a_formula_is_not_used_where_its_conditions_fail():
    """With no successes and a prior of a half, the MAP is 0, and not what the interior formula gives."""
    model = read_model("theta ~ Beta(a, 2); k ~ Binomial(4, theta)")
    query = read_query(model, "E(theta | k)")
    for a, k, mode in (("3", "1", 3 / 7), ("1/2", "0", 0)):
        given = {"a": parse_expression(a), "k": parse_expression(k)}
        values = [one.answer.value for one in wrong(model, query, numbers=given)]
        assert mode in values and min(values) >= 0


def test_a_mistake_that_happens_to_be_right_is_kept_only_on_request():
    even = "theta ~ Beta(2, 2); k ~ Binomial(10, theta)", "map(theta | k = 5)"
    assert "mean for the mode" not in first_of_each(wrong(*even))
    assert first_of_each(wrong(*even, keep_equal=True))["mean for the mode"].value == 0.5


def test_impossible_answers_come_last():
    values = [one.answer.value for one in wrong(WORDS, "P(spam | a)")]
    assert values[-1] > 1 and values == sorted(values, key=lambda value: value > 1)

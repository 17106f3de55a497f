"""The steps and wording of one solution of each kind.

After a change that is meant to alter them, run this with SYMBAYES_NEW_SNAPSHOTS=1, and read the difference.
"""

import os
from pathlib import Path

import pytest

import symbayes

FOLDER = Path(__file__).parent / "snapshots"
TEST = "sick ~ Bernoulli(1%); positive ~ Bernoulli(90% if sick else 9%); "
COIN = "theta ~ Beta(2, 2); k ~ Binomial(10, theta); "
LINE = "X = [[1, 0], [1, 1], [1, 2]]; w[j] ~ Normal(0, 4); y[i] ~ Normal(dot(X[i], w), 1); "

MODELS = {
    "bayes-rule": TEST + "find P(sick | positive)",
    "frequency-tree": TEST + "find P(sick | positive) by tree",
    "log-odds": TEST + "find log_odds(sick | positive)",
    "decision": TEST + "find decide(sick | positive, false_positive = 1, false_negative = 20)",
    "bayes-table": "car ~ Choice(1..3); opened ~ Choice(1..3 except 1, car); find P(car = 2 | opened = 3) by table",
    "conjugate-update": COIN + "find posterior(theta | k = 7)",
    "prediction": COIN + "next ~ Bernoulli(theta); find P(next | k = 7)",
    "interval": COIN + "find interval(theta | k = 7)",
    "map": COIN + "find map(theta | k = 7)",
    "two-unknowns": "x[i] ~ Normal(mu, v); find mle(mu, v | x)",
    "boundary": "x[i] ~ Uniform(0, theta); find mle(theta | x = [2, 7, 4])",
    "limit": "theta ~ Beta(a, b); k ~ Binomial(n, theta); find limit(map(theta | k = f n), n)",
    "ridge": LINE + "find map(w | y = [1, 2, 2])",
    "regression-posterior": LINE + "find posterior(w | y = [1, 2, 2])",
}


def assert_as_recorded(name, text):
    path = FOLDER / name
    if os.environ.get("SYMBAYES_NEW_SNAPSHOTS"):
        path.write_text(text, encoding="utf-8")
    assert text == path.read_text(encoding="utf-8")


@pytest.mark.parametrize("name", MODELS)
def test_a_derivation(name, monkeypatch):
    monkeypatch.setenv("COLUMNS", "100")
    assert_as_recorded(f"{name}.txt", symbayes.derive(MODELS[name]).render())


@pytest.mark.parametrize("name", ["diagnostic-test", "where-the-rule-comes-from", "word-counts"])
def test_an_exercise_in_its_authors_words(name, tmp_path):
    symbayes.quiz(name, seed=1, formats="md", out=tmp_path)
    assert_as_recorded(f"{name}.md", (tmp_path / "solutions.md").read_text(encoding="utf-8"))

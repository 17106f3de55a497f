"""A later version of an exercise takes an earlier one's plan, and reads just as if it were the first."""

import random
from dataclasses import replace

import pytest

from symbayes.derivation import Step, Table
from symbayes.engine.discrete import posterior
from symbayes.engine.dispatch import Engine
from symbayes.errors import SymbayesError
from symbayes.expr.latex import latex
from symbayes.model.problems import pose
from symbayes.model.reading import read_model
from symbayes.narration.narrator import Narrator
from symbayes.parsing.parser import parse_expression
from symbayes.solving import Solver

TEST = "sick ~ Bernoulli(a); positive[i] ~ Bernoulli(s if sick else 1 - f)"
THREE = "h ~ Choice(x: a/2, y: 1/2, z: (1 - a)/2); late ~ Bernoulli(s if h = x else f if h = y else a)"
RATIOS = "h ~ Bernoulli(odds = a); u ~ Evidence(h, ratio = 5 s); v ~ Evidence(h, ratio = f)"
PAIR = "u ~ Bernoulli(a); v ~ Bernoulli(s); w ~ Bernoulli(1 if u and v else f if u or v else 0)"
COUNTS = "(u, v) ~ Choice((yes, yes): 100 a, (yes, no): 100 s, (no, yes): 100 f, (no, no): 7)"

SHARING = [
    f"{TEST}; find P(sick | positive = [1])",
    f"{TEST}; find P(sick | positive = [1, 0])",
    f"{TEST}; find P(sick | positive = [1, 0]) by tree",
    f"{TEST}; find P(positive[1]) by tree",
    f"{TEST}; find P(sick | positive = [1, 1]) by table",
    f"{TEST}; find P(positive[1]) by table",
    f"{TEST}; find P(sick | positive = [0, 1]) by odds",
    f"{TEST}; find P(positive[2] | positive[1])",
    f"{TEST}; find odds(sick)",
    f"{TEST}; find bayes_factor(sick | positive = [1])",
    f"{TEST}; find evidence(positive = [1, 0])",
    f"{TEST}; find posterior(sick | positive = [1])",
    f"{TEST}; find decide(sick | positive = [1], false_positive = s, false_negative = f)",
    f"{THREE}; find posterior(h | late)",
    f"{THREE}; find P(h != x | late) by table",
    f"{THREE}; find P(h != x)",
    f"{RATIOS}; find P(h | u, v)",
    f"{PAIR}; find P(u | w)",
    f"{PAIR}; find P(u and v | u or v)",
    f"{COUNTS}; find P(u | v)",
    "win ~ Choice(1..3); door ~ Choice(2: s, 3: 1 - s) if win = 1 else 5 - win; find P(win = 3 | door = 2) by table",
]
NOT_SHARING = [
    f"{COUNTS}; w ~ Bernoulli(a if u else s); find P(w)",
    f"{TEST}; find P(sick | n = 4, sum(positive) = 3)",
    f"{TEST}; find E(sick | positive = [1])",
    "k ~ Binomial(3, a); y ~ Bernoulli(s if k > 1 else f); find P(k = 2 | y)",
    "h ~ Choice(1: a, 2: 1 - a); y ~ Bernoulli(s if h > 2 f else a); find P(h = 1 | y)",
    "h ~ Choice(1: a, 2: s, 3: f); y ~ Bernoulli(h/4); find P(y)",
]
ORDINARY = ["2%", "0.25", "0.5", "0.50", "0.9", "0.37"]
AWKWARD = ["0", "1", "1/3", "1/2", "0.25", "0.5", "0.123456789", "2"]


def printed(item):
    if isinstance(item, Step):
        return item.left and latex(item.left), item.relation, latex(item.right), item.why
    if isinstance(item, Table):
        rows = (item.header, *item.rows, item.total)
        return [[cell if isinstance(cell, str) else latex(cell.shown) for cell in row] for row in rows]
    return item


def outcome(engine, model, numbers):
    try:
        problem = pose(model, model.queries[0], numbers)
        derivation = Narrator().tell(problem, engine.solve(problem))
    except SymbayesError as error:
        return error.cause
    return list(map(printed, derivation.items)), derivation.meaning, derivation.answer


def draw(rng, choices):
    return {name: parse_expression(rng.choice(choices)) for name in "asf"}


@pytest.mark.parametrize("text", SHARING + NOT_SHARING)
def test_a_later_version_reads_as_if_it_were_the_first(text):
    model, engine, rng = read_model(text), Engine(), random.Random(text)
    for choices in [ORDINARY, ORDINARY, AWKWARD, ORDINARY + AWKWARD] * 8:
        numbers = draw(rng, choices)
        assert outcome(engine, model, numbers) == outcome(Engine(), model, numbers), numbers


@pytest.mark.parametrize("text", SHARING)
def test_a_later_version_is_not_solved_again_and_is_confirmed(text, monkeypatch):
    model, solver = read_model(text), Solver()

    def version(*values):
        numbers = dict(zip("asf", map(parse_expression, values), strict=True))
        return solver.solve(pose(model, model.queries[0], numbers))

    first = version("0.2", "0.9", "0.7")
    monkeypatch.setattr(posterior, "Question", None)
    later = version("0.21", "0.88", "0.71")
    assert list(map(printed, later.items)) != list(map(printed, first.items))
    general = [[step for step in each.steps if not step.with_numbers] for each in (first, later)]
    assert general[0] == general[1]


def test_a_version_with_a_probability_of_zero_is_solved_afresh():
    model, solver = read_model(f"{TEST}; find P(sick | positive = [1])"), Solver()

    def version(*values):
        numbers = dict(zip("asf", map(parse_expression, values), strict=True))
        return solver.solve(pose(model, model.queries[0], numbers)).answer.value

    assert [version("0.5", "0.5", "0.5"), version("0.5", "0.5", "1")] == [0.5, 1]
    with pytest.raises(SymbayesError, match="impossible"):
        version("0.5", "0", "1")


def test_versions_that_share_a_plan_keep_their_own_words():
    model, solver = read_model(f"{TEST}; find P(sick)"), Solver()
    problem = pose(model, model.queries[0], {"a": parse_expression("0.2")})
    meanings = [
        solver.solve(replace(problem, words={"sick": words})).meaning for words in ("it rusts", "it leaks")
    ]
    assert meanings == ["The probability that it rusts is 20%.", "The probability that it leaks is 20%."]

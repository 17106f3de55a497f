"""How discrete problems are worked and worded, and what is refused."""

import math
import subprocess
import sys

import pytest

from symbayes.derivation import Note, Table
from symbayes.errors import Source, SymbayesError
from symbayes.expr.latex import latex
from symbayes.expr.plain import source
from symbayes.figures import LogOddsLine, TreeFigure
from symbayes.model.problems import pose
from symbayes.model.reading import read_model
from symbayes.plan.queries.posterior import Side
from symbayes.plan.rule import Milestone
from symbayes.solving import solve

TEST = "sick ~ Bernoulli(1%); positive[i] ~ Bernoulli(90% if sick else 9%)"
DRAWN = "sick ~ Bernoulli(a); positive[i] ~ Bernoulli(s if sick else f)"
RATIOS = "spam ~ Bernoulli(odds = 1/4); prize ~ Evidence(spam, ratio = 8); winner ~ Evidence(spam, ratio = 3)"
RELAYED = "a ~ Bernoulli(1/2); b ~ Bernoulli(3/4 if a else 1/4); c ~ Bernoulli(0.8 if b else 0.2)"
COINS = "theta ~ Choice(0.5, 0.7); x[i] ~ Bernoulli(theta)"
THINNED = "N ~ Poisson(10); k ~ Binomial(N, 0.3)"


def worked(text, numbers=None, words=None):
    model = read_model(Source("model", text))
    return solve(pose(model, model.queries[0], numbers, words))


def lines(derivation):
    return [f"{step.relation} {source(step.right)}" for step in derivation.steps]


def only(kind, derivation):
    return [item for item in derivation.items if isinstance(item, kind)]


def test_the_rule_comes_first_and_then_the_numbers_as_given():
    assert lines(worked(f"{TEST}; find P(sick | positive = [1])")) == [
        "= P(positive[1] | sick)*P(sick)/P(positive[1])",
        "= P(positive[1] | sick)*P(sick) + P(positive[1] | not sick)*P(not sick)",
        "= 0.9*0.01 + 0.09*(1 - 0.01)",
        "= 0.009 + 0.0891",
        "= 0.0981",
        "= 0.9*0.01/0.0981",
        "= 0.009/0.0981",
        "= 10/109",
        "≈ 0.09174",
    ]


def test_the_meaning_is_in_the_authors_words():
    words = {"subject": "a person", "sick": "is sick", "positive": "tests positive"}
    assert worked(f"{TEST}; find P(sick | positive = [1, 1])", words=words).meaning == (
        "Given that a person tests positive twice, the probability that the person is sick is about 50.3%, "
        "up from 1%."
    )


def test_each_posterior_is_the_next_prior():
    shown = lines(worked(f"{TEST}; find P(sick | positive = [1, 1, 1])"))
    assert shown.index("= 10/109") < shown.index("= 100/199") < shown.index("= 1000/1099")
    assert any("0.9*10/109" in line for line in shown)


def test_a_tree_counts_whole_people_and_highlights_the_positives():
    (figure,) = only(TreeFigure, worked(f"{TEST}; find P(sick | positive = [1]) by tree"))
    ends = [(end.amount, end.highlighted) for branch in figure.root.branches for end in branch.branches]
    assert figure.root.amount == "10,000"
    assert ends == [("90", True), ("10", False), ("891", True), ("9,009", False)]


def test_a_tree_in_symbols_shows_probabilities():
    (figure,) = only(TreeFigure, worked(f"{DRAWN}; find P(sick | positive = [1]) by tree"))
    assert (figure.root.amount, figure.root.branches[0].edge) == ("1", "$a$")


def test_a_bayes_table():
    (table,) = only(Table, worked(f"{TEST}; find P(sick | positive = [1]) by table"))
    assert [source(cell.shown) for cell in table.rows[0][1:]] == ["0.01", "0.9", "0.009", "10/109"]


def test_odds_multiply_and_log_odds_add():
    assert "= (1/4)*8*3" in lines(worked(f"{RATIOS}; find odds(spam | prize, winner)"))
    (line,) = only(LogOddsLine, worked(f"{RATIOS}; find log_odds(spam | prize, winner)"))
    assert line.start + sum(size for _, size in line.moves) == pytest.approx(math.log(6))


def test_a_long_table_keeps_its_peak():
    derivation = worked("N ~ Choice(1..1000); x[i] ~ Choice(1..N); find E(N | x = [30, 60, 90])")
    (table,) = only(Table, derivation)
    assert len(table.rows) < 12
    assert "$N = 90$" in [row[0] for row in table.rows if row]
    assert derivation.answer.value == pytest.approx(164.30558642273346, rel=1e-12)


def test_ten_thousand_observations_neither_underflow_nor_fill_a_page():
    data = ", ".join(["1"] * 6030 + ["0"] * 3970)
    derivation = worked(f"{COINS}; find P(theta = 0.7 | x = [{data}])")
    assert derivation.answer.value == pytest.approx(
        1 / (1 + math.exp(6030 * math.log(5 / 7) + 3970 * math.log(5 / 3)))
    )
    assert max(len(latex(step.right)) for step in derivation.steps) < 200


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        (f"{TEST}; find bayes_factor(sick | positive = [1])", "10"),
        (f"{TEST}; find posterior(sick | positive = [1])", "Bernoulli(10/109)"),
        (f"{TEST}; find independent(positive[1], positive[2])", "0"),
        (f"{TEST}; find independent(positive[1], positive[2] | sick)", "1"),
        (f"{RATIOS}; find decide(spam | prize, winner, false_positive = 9, false_negative = 1)", "0"),
        (f"{RATIOS}; find decide(spam | prize, winner, false_positive = 5, false_negative = 1)", "1"),
        (f"{RATIOS}; find log_odds(spam)", "log(1/4)"),
        (f"{RELAYED}; find odds(a | b, c) by odds", "3"),
        (f"{RELAYED}; find bayes_factor(b | a, c)", "12"),
        (f"{COINS}; find likelihood(theta | x = [1, 0])", "[1/4, 21/100]"),
        (f"{COINS}; find mle(theta | n = 10, sum(x) = 7)", "0.7"),
        (f"{COINS}; find P(x[1] | n = 5, sum(x) = 2)", "2/5"),
        (f"{THINNED}; find E(N | k = 2)", "9"),
        (f"{THINNED}; find P(N = 5 | k = 2)", "343*exp(-7)/6"),
        ("k ~ Poisson(3); find P(k > 2)", "1 - 17*exp(-3)/2"),
        ("k ~ Poisson(3); assume k > 0; find P(k = 1)", "3/(exp(3) - 1)"),
        ("g ~ Geometric(p); find P(g > 5 | g > 2)", "(1 - p)^3"),
        ("a ~ Poisson(2); b ~ Poisson(3); find Var(a - 2 b + 1)", "14"),
        ("d[i] ~ Choice(1..6); find P(sum(d = 6) >= 1 | n = 4)", "671/1296"),
        ("d[i] ~ Choice(1..6); find E(max(d) | n = 3)", "119/24"),
        ("b ~ Bernoulli(1/2); find interval(b, level = 90%)", "[0, 1]"),
    ],
)
def test_exact_answers(text, expected):
    assert source(worked(text).answer.exact) == expected


def test_tied_modes_are_all_reported():
    answer = worked("k ~ Poisson(3); find map(k)").answer
    assert (answer.kind, list(map(source, answer.ties))) == ("tied", ["2", "3"])


def test_a_numeric_sum_says_so():
    derivation = worked("a ~ Poisson(2); b ~ Poisson(2); find E(max(a, b))")
    assert derivation.answer.exact is None
    assert derivation.answer.value == pytest.approx(2.7715055, rel=1e-7)
    assert "numerically" in only(Note, derivation)[-1].text


@pytest.mark.parametrize(
    ("text", "says"),
    [
        ("a ~ Choice(1, 2); b ~ Choice(1..a); find P(a = 1 | b = 2, a < 2)", "impossible"),
        ("d ~ Choice(1..6); y ~ Bernoulli(d/5); find P(y)", "out of range: it is 6/5 when d = 6"),
        ("h ~ Bernoulli(1/2); y ~ Bernoulli(1/2 if h else 0); find odds(h | y)", "certain"),
        ("h ~ Bernoulli(0); y ~ Bernoulli(0.6 if h else 0.3); find bayes_factor(h | y)", "impossible"),
        (f"{RATIOS}; find P(prize)", "only by its likelihood ratio"),
        (f"{RATIOS}; find P(spam | not prize)", "only by its likelihood ratio"),
        ("c ~ Choice(red, blue); find E(c)", "no mean"),
        ("c ~ Choice(red, blue); find P(c)", "not an event"),
        ("d[i] ~ Choice(1..6); find P(sum(d) = 7)", "number of draws"),
        ("h ~ Bernoulli(p); find map(h)", "depends on the symbols"),
    ],
)
def test_what_has_no_answer_is_named(text, says):
    with pytest.raises(SymbayesError, match=says):
        worked(text)


def test_an_argument_out_of_range_on_a_branch_that_is_never_reached_is_harmless():
    assert worked("d ~ Choice(1: 1, 5: 0); y ~ Bernoulli(d/4); find P(y)").answer.value == 0.25


def test_a_categorical_given_by_scores_too_small_for_floats():
    model = read_model("c ~ Categorical(logit = [-900, -900 + log(3)]); find P(c = 1)")
    assert solve(pose(model, model.queries[0])).answer.value == pytest.approx(1 / 4)


def test_total_probability_in_symbols_is_not_multiplied_out():
    model = read_model("a ~ Bernoulli(p); b ~ Bernoulli(h if a else f); find P(a | not b)")
    assert len(solve(pose(model, model.queries[0])).answer.exact.denominator.terms) == 2


def test_a_solution_reaches_its_milestones_in_order():
    stages = [stage for stage, _ in worked(f"{RATIOS}; find odds(spam | prize)").milestones]
    assert stages == [Milestone.PRIOR, Milestone.LIKELIHOOD, Milestone.POSTERIOR, Milestone.VALUE]


def test_a_way_that_fails_leaves_no_line():
    derivation = worked("h ~ Bernoulli(1/2); y ~ Bernoulli(1/2 if h else 0); find P(h | y) by odds")
    assert lines(derivation) == ["= 1"]


@pytest.mark.parametrize(("miss", "side"), [(2, Side.BELOW), (3, Side.EQUAL), (4, Side.ABOVE)])
def test_a_decision_knows_which_side_of_the_threshold_it_is_on(miss, side):
    derivation = worked(f"h ~ Bernoulli(1/4); find decide(h, false_positive = 1, false_negative = {miss})")
    assert (derivation.plan[-1].side, derivation.answer.value) == (side, side is Side.ABOVE)


def test_fractions_need_no_sympy():
    texts = [
        f"{TEST}; find odds(sick | positive = [1, 0]); find E(sick | positive = [1])",
        "t = 0.9; h ~ Bernoulli(0.1); y ~ Bernoulli(0.8 if h else 1 - t); find P(h | y) by tree",
    ]
    program = f"import sys, symbayes; list(map(symbayes.derive, {texts})); sys.exit('sympy' in sys.modules)"
    assert subprocess.run([sys.executable, "-c", program], check=False).returncode == 0

"""Follow-through, from an exercise's text to the marks. Later answers are worked out as a student would."""

import math
import textwrap

import pytest

from symbayes.grading.marking import judge_problem
from symbayes.quizzes.authoring.spec import read_spec
from symbayes.quizzes.generating import QuestionGenerator
from symbayes.quizzes.key import problem_key

SCREENING = (
    "sick ~ Bernoulli(2%); pos ~ Bernoulli(90% if sick else 8%); again ~ Bernoulli(90% if sick else 8%)"
)
COINS = "bent ~ Bernoulli(30%); k ~ Binomial(5, 0.8 if bent else 0.5)"
DICE = "sides ~ Choice(4, 6, 8); first ~ Choice(1..sides); second ~ Choice(1..sides)"
BETA = "theta ~ Beta(2, 3); k ~ Binomial(10, theta); j ~ Binomial(4, theta); next ~ Bernoulli(theta)"
NORMAL = "mu ~ Normal(10, 4); x[i] ~ Normal(mu, 9); y ~ Normal(mu, 9)"
BULBS = "x[i] ~ Exponential(rate); estimate = mle(rate | x = [2, 3, 5, 4]); next ~ Exponential(estimate)"
LAKE = "n = 3, mean(x) = 14"


def versions(name, count=1):
    generator = QuestionGenerator(read_spec([str(name)], "1").settings[0])
    return [problem_key(generator.question("1", str(taker))) for taker in range(count)]


@pytest.fixture
def marked(tmp_path):
    """The verdict on the last of these queries, for each row of answers."""

    def verdicts(model, queries, *rows, share=1, options=""):
        calls = (f'"{query}", redraw=false{options if query is queries[-1] else ""}' for query in queries)
        parts = "\n".join(f"{n}. Find it. {{{{ ask({call}) }}}}" for n, call in enumerate(calls, 1))
        (tmp_path / "own.md").write_text(
            f"---\ndraw: {{k: 7}}\nmodel: |\n{textwrap.indent(model, '  ')}\n---\nA story.\n\n{parts}\n"
        )
        (problem,) = versions(tmp_path / "own.md")
        labels = [part.label for part in problem.parts]
        return [
            judge_problem(problem, dict(zip(labels, map(str, row), strict=True)), share)[labels[-1]]
            for row in rows
        ]

    return verdicts


def phi(z):
    return (1 + math.erf(z / 2**0.5)) / 2


@pytest.mark.parametrize(
    ("model", "queries", "answers"),
    [
        (SCREENING, ["P(pos)", "P(sick | pos)"], [0.12, 0.018 / 0.12]),
        (SCREENING, ["P(sick and pos)", "P(pos)"], [0.03, 0.03 + 0.98 * 0.08]),
        (SCREENING, ["P(sick, pos)", "P(pos)", "P(sick | pos)"], [0.03, 0.2, 0.15]),
        (SCREENING, ["P(sick | pos)", "P(not sick | pos)"], [0.3, 0.7]),
        (SCREENING, ["P(sick | pos)", "odds(sick | pos)"], [0.3, "3:7"]),
        (SCREENING, ["odds(sick | pos)", "P(sick | pos)"], ["784:180", 784 / 964]),
        (SCREENING, ["odds(sick | pos)", "log_odds(sick | pos)"], ["1:3", -math.log(3)]),
        (SCREENING, ["odds(sick)", "bayes_factor(sick | pos)", "odds(sick | pos)"], [0.05, 7, 0.35]),
        (SCREENING, ["P(sick | pos)", "P(sick | pos, again)"], [0.3, 0.27 / (0.27 + 0.7 * 0.08)]),
        (SCREENING, ["P(sick | pos)", "P(again | pos)"], [0.3, 0.27 + 0.7 * 0.08]),
        (COINS, ["P(k = 4 | bent)", "P(k = 4 | not bent)", "P(k = 4)"], [0.08, 0.03, 0.024 + 0.021]),
        (COINS, ["P(k = 4 | bent)", "P(k = 4 | not bent)", "P(bent | k = 4)"], [0.08, 0.05, 0.024 / 0.059]),
        (COINS, ["P(k = 4 | bent)", "P(k = 4 | not bent)", "bayes_factor(bent | k = 4)"], [0.08, 0.05, 1.6]),
        (
            DICE,
            ["posterior(sides | first = 3)", "P(second = 1 | first = 3)"],
            ["0.2 0.3 0.5", 0.05 + 0.05 + 0.0625],
        ),
        (DICE, ["posterior(sides | first = 3)", "E(sides | first = 3)"], ["0.2 0.3 0.5", 6.6]),
        (
            DICE,
            ["posterior(sides | first = 3)", "posterior(sides | first = 3, second = 5)"],
            ["0.2 0.3 0.5", "0, 4/9, 5/9"],
        ),
        (DICE, ["posterior(sides | first = 3)", "P(sides > 4 | first = 3)"], ["0.2 0.3 0.5", 0.8]),
        (BETA, ["posterior(theta | k = 7)", "map(theta | k = 7)"], ["Beta(9, 14)", 8 / 21]),
        (BETA, ["posterior(theta | k = 7)", "P(next | k = 7)"], ["Beta(2, 14)", 1 / 8]),
        (
            BETA,
            ["posterior(theta | k = 7)", "posterior(theta | k = 7, j = 1)"],
            ["Beta(7, 20)", "Beta(8, 23)"],
        ),
        (BETA, ["E(theta | k = 7)", "P(next | k = 7)"], [0.43, 0.43]),
        (NORMAL, [f"posterior(mu | {LAKE})", f"P(y > 15 | {LAKE})"], ["N(13, 7)", 1 - phi(0.5)]),
        (NORMAL, [f"posterior(mu | {LAKE})", f"interval(mu | {LAKE})"], ["N(13, 4)", "9.080, 16.920"]),
        (BULBS, ["mle(rate | x = [2, 3, 5, 4])", "P(next > 2)"], [0.4, math.exp(-0.8)]),
        (BULBS, ["mle(rate | x = [2, 3, 5, 4])", "mle(1/rate | x = [2, 3, 5, 4])"], [0.4, 2.5]),
        (
            "s ~ Bernoulli(p); t ~ Bernoulli(h if s else f)",
            ["P(t)", "P(t | p = 0.2, h = 0.9, f = 0.1)"],
            ["ph + f", 0.28],
        ),
        (
            "k ~ Binomial(9, theta)",
            ["likelihood(theta | k = 2)", "mle(theta | k = 2)"],
            ["θ^3 (1-θ)^14", 3 / 17],
        ),
    ],
)
def test_a_later_part_follows_from_a_wrong_earlier_one(marked, model, queries, answers):
    carried, alone = marked(model, queries, answers, [*[""] * (len(answers) - 1), answers[-1]])
    assert (carried.status, carried.share, alone.status) == ("follows", 1, "wrong")


@pytest.mark.parametrize(
    ("model", "queries", "answers"),
    [
        (SCREENING, ["odds(sick | pos)", "P(sick | pos)"], ["1:1", 0.5]),
        (SCREENING, ["log_odds(sick | pos)", "P(sick | pos)"], [0, 0.5]),
        (SCREENING, ["P(sick | pos)", "P(not sick | pos)"], [0.5, 0.5]),
        (SCREENING, ["P(sick | pos)", "P(sick | pos, again)"], [0.5, 0.9 / 0.98]),
        (SCREENING, ["P(sick | pos)", "P(again | pos)"], [1, 0.9]),
        (SCREENING, ["P(sick | pos)", "P(again | pos)"], [0, 0.08]),
        (SCREENING, ["P(pos)", "P(sick | pos)"], [0.018, 1]),
        (SCREENING, ["P(pos)", "P(sick | pos)"], [1.8, 0.01]),
        (SCREENING, ["P(pos)", "P(sick | pos)"], [0.009, 2]),
        (SCREENING, ["odds(sick | pos)", "P(sick | pos)"], [-3, 1.5]),
        (SCREENING, ["odds(sick | pos)", "P(sick | pos)"], [0.002, 0.002]),
        (SCREENING, ["odds(sick | pos)", "P(sick | pos)"], [10**6, 1]),
        # The prior for the evidence lands on a known mistake, the conditional transposed.
        (SCREENING, ["P(pos)", "P(sick | pos)"], [0.02, 0.9]),
        (BETA, ["posterior(theta | k = 7)", "E(theta | k = 7)"], ["Beta(5, 5)", 0.5]),
        (BETA, ["posterior(theta | k = 7)", "E(theta | k = 7)"], ["Beta(-1, -3)", 0.25]),
        (BULBS, ["mle(rate | x = [2, 3, 5, 4])", "mle(1/rate | x = [2, 3, 5, 4])"], [-4, -0.25]),
        (SCREENING, ["P(sick | pos)", "P(sick | not pos)"], [0.3, 0.004]),
    ],
)
def test_nothing_follows_from_a_trivial_or_impossible_value_or_by_coincidence(
    marked, model, queries, answers
):
    (verdict,) = marked(model, queries, answers)
    assert verdict.share == 0


def test_a_rounded_answer_carried_on_is_right_whatever_follow_through_earns(marked):
    rows = [(0.286, 0.564), ("2/7", 0.564), (0.286, 0.565), (0.286, 0.563), ("", 0.564), (0.29, 0.56)]
    verdicts = marked(BULBS, ["mle(rate | x = [2, 3, 5, 4])", "P(next > 2)"], *rows, share=0)
    assert [verdict.status for verdict in verdicts] == ["right"] * 3 + ["wrong"] * 3


def test_earlier_answers_that_overlap_are_not_counted_twice(marked):
    rows = [("1/3 1/3 1/3", "2/3", 0.194), ("0.2 0.3 0.5", "2/3", 0.05 + 0.0625)]
    verdicts = marked(DICE, ["posterior(sides)", "P(sides > 4)", "P(first = 5)"], *rows)
    assert [verdict.status for verdict in verdicts] == ["wrong", "follows"]


def test_what_cannot_be_worked_out_goes_to_review(marked):
    queries = ["posterior(theta | k = 7)", "P(theta > 0.5 | k = 7)"]
    verdicts = marked(BETA, queries, ("Beta(9, 14)", 0.143), ("Beta(9, 6)", 0.143), ("9 and 14", 0.143))
    assert [verdict.status for verdict in verdicts] == ["review", "wrong", "review"]


def test_follows_names_a_link_that_no_rule_gives(marked):
    model, queries = (
        "theta ~ Beta(2, 3); k ~ Binomial(10, theta)",
        ["mle(theta | k)", "map(theta | k)"],
    )
    assert marked(model, queries, (0.3, 4 / 13))[0].status == "wrong"
    assert marked(model, queries, (0.3, 4 / 13), options=', follows="a"')[0].status == "follows"


def test_each_rounded_row_of_a_table_may_be_the_next_ones_prior():
    moved = 0
    for problem in versions("repeated-alarms", 40):
        table, numbers = problem.parts[0], dict(line.split(" = ") for line in problem.model.splitlines()[2:])
        chance, hit, alarm = (
            float(numbers[name][:-1]) / 100 for name in ("base_rate", "hit_rate", "false_alarm")
        )
        rows = []
        for if_leak, if_sound in ((hit, alarm), (hit, alarm), (1 - hit, 1 - alarm)):
            chance = round(chance * if_leak / (chance * if_leak + (1 - chance) * if_sound), table.decimals)
            rows.append(chance)
        assert judge_problem(problem, {table.label: " ".join(map(str, rows))})[table.label].status == "right"
        moved += rows != [round(blank.value, table.decimals) for blank in table.blanks]
    assert moved > 10


def test_a_slip_in_a_table_costs_only_its_own_cell():
    (problem,) = versions("three-suppliers")
    table = problem.parts[0]
    joints = [0.07, table.blanks[2].value, table.blanks[4].value]

    def share(joints, follow_through=1):
        cells = (cell for joint in joints for cell in (joint, joint / sum(joints)))
        return judge_problem(problem, {table.label: " ".join(map(str, cells))}, follow_through)[
            table.label
        ].share

    assert (share(joints), share(joints, 0.5), share([0.2] * 3)) == pytest.approx((5 / 6, 3.5 / 6, 0))


def test_a_variance_follows_from_the_mean_beside_it(marked):
    verdicts = marked("x[i] ~ Normal(m, v)", ["mle(m, v | x = [1, 2, 6])"], ["2, 17/3"], ["2, 5"])
    assert [verdict.share for verdict in verdicts] == [0.5, 0]


def test_a_later_part_follows_from_a_table():
    (problem,) = versions("sniffer-dog")
    verdicts = judge_problem(problem, {"1a": "300, 7, 900, 11", "1b": "0.25"})
    assert (verdicts["1a"].share, verdicts["1b"].status) == (0, "follows")

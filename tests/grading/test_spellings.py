"""Many spellings of right and wrong answers, over the whole bank."""

from collections import Counter
from fractions import Fraction

import pytest
from grading.bank_answers import DRESSINGS, forms_of, problems, typed_answers
from hypothesis import given, settings
from hypothesis import strategies as st

from symbayes.expr import tree
from symbayes.expr.build import number
from symbayes.expr.latex import latex
from symbayes.expr.plain import source, unicode
from symbayes.grading.marking import judge, judge_problem
from symbayes.quizzes.key_schema import Blank, Part, Problem
from symbayes.quizzes.units import units_of


def test_no_answer_to_the_bank_is_mismarked_and_hardly_any_right_one_waits():
    counts, mismarked = Counter(), []
    for problem in problems():
        for part in problem.parts:
            for answer in typed_answers(part):
                verdict = judge(part, answer.text, problem.model or "")
                counts[answer.expected, verdict.status] += 1
                if verdict.status != "review" and (verdict.status == "right") != (answer.expected == "right"):
                    mismarked.append((problem.exercise, answer.text, verdict.status))
    assert mismarked == []
    assert counts["right", "right"] > 3000 and counts["wrong", "wrong"] > 2000
    assert counts["right", "review"] + counts["wrong", "review"] < 10


def number_part(value, quantity="P", decimals=3, **fields):
    fields = {"values": {}, "units": (), "blanks": (Blank("", float(value)),), "kind": "number", **fields}
    return Part(
        label="1", points=1, quantity=quantity, decimals=decimals, tolerance=10**-decimals / 2, **fields
    )


def assert_one_verdict(part, spellings):
    statuses = {text: judge(part, text).status for text in spellings}
    assert len(set(statuses.values()) - {"review"}) <= 1, statuses


FRACTIONS = st.fractions(Fraction(1, 50), 40, max_denominator=60)


@settings(max_examples=60)
@given(
    FRACTIONS,
    st.sampled_from([0, 0, Fraction(1, 70), 1]),
    st.sampled_from(["P", "odds", "mle"]),
    st.sampled_from(DRESSINGS),
)
def test_two_spellings_of_a_number_get_one_verdict(value, error, quantity, dressing):
    part, typed = number_part(value, quantity), value + error
    assert_one_verdict(part, map(dressing.format, forms_of(part, float(typed), str(typed))))
    assert judge(part, dressing.format(typed)).status != ("right" if error else "wrong")


FORMULAS = st.recursive(
    st.sampled_from([tree.Name("theta"), tree.Name("n"), tree.Name("k"), number(2), number(3)]),
    lambda inner: st.one_of(
        st.builds(lambda a, b: tree.Add((a, b)), inner, inner),
        st.builds(lambda a, b: tree.Mul((a, b)), inner, inner),
        st.builds(tree.Div, inner, inner),
        st.builds(tree.Pow, inner, st.sampled_from([number(2), tree.Name("k")])),
        st.builds(lambda a: tree.Call("sqrt", (a,)), inner),
    ),
    max_leaves=5,
)


@settings(max_examples=80)
@given(FORMULAS, FORMULAS, st.booleans())
def test_two_spellings_of_a_formula_get_one_verdict(right, other, is_right):
    part = Part(label="1", kind="formula", points=1, answer=f"n*k*theta + {source(right)}", values={})
    node = tree.Add((tree.Mul(tuple(map(tree.Name, ("n", "k", "theta")))), right if is_right else other))
    assert_one_verdict(part, [source(node), latex(node), unicode(node), source(node).replace("*", " ")])
    assert not is_right or judge(part, source(node)).status == "right"


NORMAL = number_part(
    0, "posterior", kind="distribution", answer="Normal(3500/3, 10000/3)",
    blanks=(Blank("mean", 3500 / 3), Blank("variance", 10000 / 3)),
)  # fmt: skip
WEIGHTS = number_part(
    0,
    "mle",
    kind="numbers",
    blanks=(Blank("$m$", 29.5, "mean"), Blank("$u$", 2.25, "variance")),
    units=("gram",),
)
TABLE = number_part(
    0, None, 0, kind="numbers",
    blanks=tuple(map(Blank, ["Sits (Fruit)", "Walks on (Fruit)", "Sits (No fruit)", "Walks on (No fruit)"], [4, 7, 57, 8930])),
)  # fmt: skip
LIKELIHOOD = Part(
    label="1", kind="formula", points=1, answer="15*theta^2*(1 - theta)^4", values={"n": 6, "k": 2}
)
TRIPS = number_part(34.4, "mle", units=("trip", "minute"), values={"x": (34, 34.8), "n": 2})


@pytest.mark.parametrize(
    ("part", "status", "texts"),
    [
        (number_part(2 / 3), "right", ["0.666...", "0.66…", "66⅔%", "66 2/3 %", "0.6̅", "0,(6)", r"0.\dot{6}", "0.6 recurring"]),
        (number_part(2 / 3), "review", ["0.6...", "0.667 by half", "~~0.667~~", "I doubt it is 0.667", "a = 0.9 b = 0.667"]),
        (number_part(2 / 3), "wrong", ["0.666", "0.333...", "0.6"]),
        (number_part(-0.693), "right", ["-ln 2", "loge(0.5)", "－0.693", "‐0.693", "minus 0.693", "LN(1/2)"]),
        (number_part(5 / 11), "right", ["0.45 recurring", "0.4̇5̇", "0.4(54)", "4.545×10−1", "4.545 e-1"]),
        (number_part(13), "right", ["１３"]),
        (number_part(-0.301), "review", ["log 0.5"]),
        (number_part(40 / 9, "odds"), "right", ["1:9 × 8 × 5", "40∶9", "4 4/9", "9 to 40 on"]),
        (TRIPS, "right", ["34.4 minutes", "34.4min", "34.4 mins per trip", "mean(x)", "Σx/n"]),
        (TRIPS, "wrong", ["35 minutes"]),
        (TRIPS, "review", ["$34.4", "34.4 per minute", "34.4/min", "34.4 min^-1"]),
        (number_part(0.286, "mle", units=units_of("bulbs lasted 0 and 0 years.", "estimate the rate.")), "right", ["0.286 per year", "0.286/yr"]),
        (number_part(12.5, "E", units=units_of(r"a ticket costs \$0.", "find the mean.")), "right", ["$12.50"]),
        (number_part(0, "E", units=("minute",), blanks=(Blank("", 34.4, role="mean"),)), "review", ["34.4 min²"]),
        (WEIGHTS, "review", ["outside (29.5, 2.25)"]),
        (TRIPS, "review", ["34.4 hours", "34.4 m", "2064 s", "34.4 thousand minutes", "34.4 minutes late", "n", "hours: 34.4", "at most: 34.4", "m =/= 34.4", "nx"]),
        (NORMAL, "right", ["N(σ²=3333.333, μ=1166.667)", "N(1166.667, sd=57.735)", "N(1166.667, 57.735²)", "N(1166.667, precision 0.0003)"]),
        (NORMAL, "wrong", ["N(1166.667, sd=3333.333)", "N(1166.667, sd=57.7)", "N(1166.667, precision=0.0004)"]),
        (NORMAL, "review", ["N(1166.667, 57.735)", "N(1166.667, τ=3333.333)"]),
        (WEIGHTS, "right", ["29½, 2¼", "σ̂² = 2.25, x̄ = 29.5", "2.25 (variance), 29.5 (mean)", "(u, m) = (2.25, 29.5)", "29.5 g, 2.25 g²"]),
        (WEIGHTS, "wrong", ["variance = 29.5, mean = 2.25", "(u, m) = (29.5, 2.25)"]),
        (WEIGHTS, "review", ["mean = 29.5, sd = 2.25", "variance = 29.5, 2.25", "variance/mean = (29.5, 2.25)", "x != (29.5, 2.25)"]),
        (TABLE, "right", ["(4, 7), (57, 8930)", "4 7\n57 8930", "4, 7, 57, 8,930", "No fruit: 57, 8930; Fruit: 4, 7", "sits: 4, 57; walks: 7, 8930"]),
        (TABLE, "wrong", ["No fruit: 4, 7; Fruit: 57, 8930"]),
        (
            LIKELIHOOD,
            "right",
            [
                f"{ways} θ^k (1-θ)^(n-k)"
                for ways in ("C(6,2)", "6C2", "6 C 2", "⁶C₂", "C_6^2", "C^n_k", "nCk", "6 choose 2", r"\binom{n}{k}", "nchoosek(n,k)", "(n)C(n-k)", "Binomial(6,2)")
            ],
        ),
        (LIKELIHOOD, "review", ["15 p^2 (1-p)^4", "θ^2 = 15 θ^2 (1-θ)^4"]),
    ],
)  # fmt: skip
def test_answers_as_students_type_them(part, status, texts):
    assert {text: judge(part, text).status for text in texts} == dict.fromkeys(texts, status)


@pytest.mark.parametrize(
    ("value", "elsewhere", "status"),
    [
        (1234, "0.5", "right"),
        (1234, "0,5", "review"),
        (1.234, "0,5", "right"),
        (1.234, "0.5", "review"),
        (1.234, "B", "right"),
    ],
)
def test_a_comma_means_what_it_does_in_the_students_other_answers(value, elsewhere, status):
    problem = Problem(exercise="commas", parts=(number_part(value, "mle"),))
    assert judge_problem(problem, {"1": "1,234", "2": elsewhere})["1"].status == status


@pytest.mark.parametrize(
    ("story", "prompt", "measures"),
    [
        ("two trips took 0 and 0 minutes.", "estimate the mean, in hours.", {"hour"}),
        ("on 0 days you wait 0, 0 and 0 minutes.", "find the estimate.", {"minute"}),
        ("a 0 kg load ran for 0 hours, 0 days ago.", "find it.", {"kilogram"}),
        ("on 0 days it weighed 0 and 0 kg.", "find it.", {"kilogram"}),
    ],
)
def test_a_question_has_one_unit_of_each_dimension_or_none(story, prompt, measures):
    assert set(units_of(story, prompt)) & {"hour", "minute", "day", "kilogram"} == measures

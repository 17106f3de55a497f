import pytest
from grading.typed_answers import CASES, KEY
from hypothesis import given, settings
from hypothesis import strategies as st

from symbayes.grading.key import read_key
from symbayes.grading.marking import judge, judge_problem
from symbayes.quizzes.key_schema import Blank, FollowThrough, Part, Problem

VERSION = read_key(KEY).versions[0]
PARTS = {part.label: (part, problem.model) for problem, part in VERSION.parts}


def verdict_on(label, text):
    part, model = PARTS[label]
    return judge(part, text, model)


@pytest.mark.parametrize(("label", "text", "status", "mistake"), CASES, ids=lambda value: str(value)[:30])
def test_typed_answers(label, text, status, mistake):
    verdict = verdict_on(label, text)
    assert (verdict.status, verdict.mistake) == (status, mistake)


@pytest.mark.parametrize(
    "text",
    [
        "[0.22, 0.56]",
        "(0.22,0.56)",
        "0.22 0.56",
        "0,22 0,56",
        "0.22 to 0.56",
        "0,22, 0,56",
        "I = (0.22, 0.56)",
    ],
)
def test_a_list_in_one_cell(text):
    assert verdict_on("2d", text).status == "right"


def test_each_number_of_several_earns_its_share():
    assert verdict_on("2d", "0.22, 0.9").share == 0.5


@pytest.mark.parametrize("form", ["{}", "{})", "({})", "{}.", "Option {}", "{}) because of Bayes"])
def test_option_letters(form):
    for choice in PARTS["1d"][0].choices:
        for letter in (choice.letter, choice.letter.lower()):
            verdict = verdict_on("1d", form.format(letter))
            assert (verdict.status == "right", verdict.mistake) == (choice.correct, choice.mistake)


@pytest.mark.parametrize(
    ("text", "status"),
    [
        ("FALSE", "right"),
        ("f", "right"),
        ("no", "right"),
        ("True", "wrong"),
        ("A, B", "review"),
        ("Z", "review"),
        ("False, the test is too weak", "right"),
        ("False, actually it is true", "review"),
        ("b, on second thoughts a", "review"),
    ],
)
def test_true_or_false(text, status):
    assert verdict_on("1f", text).status == status


@pytest.mark.parametrize(("label", "text"), [("1b", "46304"), ("1c", "0.485416667")])
def test_a_date_or_time_saved_as_a_number_goes_to_the_teacher(label, text):
    assert "spreadsheet" in verdict_on(label, text).note


def distribution(answer, *values):
    blanks = tuple(Blank("", value) for value in values)
    return Part(label="1", kind="distribution", points=1, answer=answer, blanks=blanks, tolerance=0.005)


@pytest.mark.parametrize(
    ("part", "text", "status"),
    [
        (distribution("Normal(3, 4)", 3, 4), "N(3, sd = 2)", "right"),
        (distribution("Normal(3, 4)", 3, 4), "N(3, 2^2)", "right"),
        (distribution("Normal(3, 4)", 3, 4), "N(3, 2)", "review"),
        (distribution("Gamma(1, 4)", 1, 4), "Exponential(4)", "right"),
        (distribution("Gamma(1, 4)", 1, 4), "Gamma(1, scale = 0.25)", "right"),
        (distribution("Beta(1, 1)", 1, 1), "Uniform(0, 1)", "right"),
        (distribution("Dirichlet([2, 3, 4])", 2, 3, 4), "Dir(2, 3, 4)", "right"),
    ],
)
def test_a_distribution_under_another_name(part, text, status):
    assert judge(part, text).status == status


@pytest.mark.parametrize(
    ("first", "second", "share", "status", "earned"),
    [
        ("0.05", "0.18", 1, "follows", 1),
        ("0.05", "0.18", 0.5, "follows", 0.5),
        ("0.05", "0.18", 0, "wrong", 0),
        ("0.05", "0.19", 1, "wrong", 0),
        ("", "0.18", 1, "wrong", 0),
        ("0", "0.18", 1, "wrong", 0),
        ("0.05", "0.092", 1, "right", 1),
    ],
)
def test_follow_through(first, second, share, status, earned):
    verdict = judge_problem(VERSION.problems[0], {"1a": first, "1b": second}, share)["1b"]
    assert (verdict.status, verdict.share) == (status, earned)


PIECES = [
    *"0129.,:/()[]^!%=-;~|' ",
    "e",
    "k",
    "x",
    "θ",
    "Beta(",
    "log",
    "sum(",
    " to ",
    "inf",
    "yes",
    '"a"',
    "<",
]


@settings(derandomize=True, max_examples=400, deadline=None)
@given(st.sampled_from(sorted(PARTS)), st.lists(st.sampled_from(PIECES), max_size=10).map("".join))
def test_anything_typed_gets_a_verdict(label, text):
    verdict = verdict_on(label, text)
    assert (verdict.share == 1) == (verdict.status == "right")


@pytest.mark.parametrize("form", ["{} {}", "{} - {}", "{}, {}", "{} ({})", "({}) {}"])
def test_a_letter_may_come_with_its_own_option_but_not_with_another(form):
    assert verdict_on("1f", form.format("B", "False")).status == "right"
    assert verdict_on("1f", form.format("B", "True")).status == "review"


@pytest.mark.parametrize("text", ["low: 0.22; high: 0.56", "{0.22, 0.56}", "0.22 | 0.56", "0.22 & 0.56"])
def test_several_numbers_may_have_labels_and_other_separators(text):
    assert verdict_on("2d", text).status == "right"


@pytest.mark.parametrize(("first", "second", "status"), [("3", "6", "follows"), ("0", "0", "wrong")])
def test_nothing_follows_from_zero(first, second, status):
    def part(label, value, **more):
        blanks = (Blank("", value),)
        return Part(label=label, kind="number", points=1, blanks=blanks, tolerance=0.005, **more)

    parts = part("a", 4), part("b", 8, follow_through=(FollowThrough("a", "2 earlier_1"),))
    verdicts = judge_problem(Problem(exercise="doubling", parts=parts), {"a": first, "b": second})
    assert verdicts["b"].status == status


@pytest.mark.parametrize("text", ["50/50", "50-50", "fifty-fifty"])
def test_fifty_fifty_is_an_even_chance(text):
    part = Part(label="1", kind="number", points=1, quantity="P", blanks=(Blank("", 0.5),), tolerance=0.005)
    assert judge(part, text).status == "right"

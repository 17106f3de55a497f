import json

import pytest
from click.testing import CliRunner

import symbayes
from symbayes.cli import application

BETA = "theta ~ Beta(a, b); k ~ Binomial(n, theta)"
MEAN_FOR_MODE = r"\[ \hat\theta_{MAP} = \frac{k+a}{n+a+b} \]"


def only_step(text, model=None, **options):
    return symbayes.check(text, model, **options).as_json()["files"][0]["steps"][-1]


def run(*arguments):
    return CliRunner().invoke(application(), ["check", *map(str, arguments)])


def written(folder, name, text):
    (folder / name).write_text(text, encoding="utf-8")
    return folder / name


def test_a_wrong_answer_has_a_counterexample_a_mistake_and_a_correction():
    step = only_step(MEAN_FOR_MODE, BETA)
    a, b, k, n = (int(step["counterexample"]["values"][name]) for name in "abkn")
    top, bottom = (*map(float, step["counterexample"]["left"].split("/")), 1)[:2]
    assert top / bottom == pytest.approx((k + a - 1) / (n + a + b - 2))
    assert step["mistake"] == "mean for the mode"
    assert step["corrected"] == "(k + a − 1)/(n + a + b − 2)"


def test_a_hint_gives_nothing_away():
    report = symbayes.check(MEAN_FOR_MODE, BETA, hint=True)
    assert report.status == 1
    for shown in (report.render(), report.render("html"), json.dumps(report.as_json(), ensure_ascii=False)):
        assert "mode" not in shown.split("</style>")[-1]
        assert "− 2" not in shown


def test_a_mistake_is_named_only_if_it_gives_the_line():
    assert only_step("log(a + b) = log(a) + log(b)")["mistake"] == "log of a sum split"
    assert only_step("log(a + b) = log(a) + 7 b")["mistake"] is None


def test_the_part_that_differs_is_shown():
    assert only_step("n x + log(1 - p) = n x + log(1 + p)")["differs"] == ["−p", "p"]


def test_a_verdict_says_whether_it_is_by_proof_or_by_numbers():
    assert only_step("(a + b)^2 = a^2 + 2 a b + b^2")["by"] == "proof"
    assert only_step(r"\[ \Gamma(a+1) = a \Gamma(a) \]")["by"] == "numbers"


def test_a_derivative_put_to_zero_is_assumed():
    assert only_step("d/dp (3 log p + log(1 - p)) = 3/p - 1/(1 - p) = 0")["verdict"] == "assumed"


def test_a_population_is_drawn_large_enough_to_show_a_missing_factor():
    model = "k ~ Hypergeometric(N, 12, 15); find mle(N | k = 5)"
    assert only_step(r"\[ p(k|N) = \binom{N-12}{15-k} / \binom{N}{15} \]", model)["verdict"] == "wrong"


def test_a_carried_slip_points_to_its_source():
    assert only_step("L(p) = p^4 (1-p)^6\nl(p) = 4 ln p + 10 ln(1-p)\nl'(p) = 4/p - 10/(1-p)")["follows"] == 2


@pytest.mark.parametrize(("text", "note"), [("2/3 = 0.67", "rounded"), ("2/3 ≈ 0.666", "cut off")])
def test_rounding_gets_a_note(text, note):
    step = only_step(text)
    assert step["verdict"] == "correct"
    assert note in step["notes"][0]


def test_a_missing_independence_is_named():
    assert "assume independent(A, B | C)" in only_step("P(A, B | C) = P(A | C) P(B | C)")["reason"]


@pytest.mark.parametrize(
    ("text", "status"), [("1 + 1 = 2", 0), ("1 + 1 = 3", 1), ("g(x) + h(x) = g(x) h(x)", 3)]
)
def test_the_status(text, status, tmp_path):
    assert run(written(tmp_path, "work.txt", text)).exit_code == status


def test_a_file_with_no_mathematics_does_not_pass(tmp_path):
    with pytest.raises(symbayes.InputError, match="no mathematics"):
        symbayes.check(written(tmp_path, "essay.md", "Bayes was a minister."))


def test_several_files_get_a_table_and_one_bad_file_stops_no_other(tmp_path):
    files = [
        written(tmp_path, "ann.txt", "1 + 1 = 2"),
        tmp_path / "absent.txt",
        written(tmp_path, "bo.txt", "\n2 * 3 = 5"),
    ]
    result = run(*files)
    assert result.exit_code == 2
    assert "absent.txt: cannot be read" in result.stderr
    assert [line.split()[1:] for line in result.stdout.splitlines()[-3:]] == [
        ["1", "0", "0"],
        ["not", "checked"],
        ["1", "1", "0", "line", "2"],
    ]


def test_the_page_keeps_a_students_text_as_text(tmp_path):
    work, page = (
        written(tmp_path, "work.md", "<script>alert(1)</script>\n\n$$1 + 1 = 3$$"),
        tmp_path / "work.html",
    )
    assert run(work, "--out", page).exit_code == 1
    html = page.read_text(encoding="utf-8")
    assert "<script" not in html
    assert "&lt;script&gt;" in html
    assert 'class="verdict wrong"' in html


@pytest.mark.parametrize(
    "text", [r"\[ 9^{9^{9^9}} = 1 \]", r"\[ (10^{20})! = 2 \]", r"\[ \sum_{i=1}^{10^9} i = 3 \]"]
)
def test_huge_numbers_are_left_undecided(text):
    assert only_step(text)["verdict"] == "undecided"


def test_one_unreadable_formula_stops_no_other():
    steps = symbayes.check("$$ a = \\frac{1 $$\n\n$$ 1 + 1 = 2 $$").steps
    assert [step.verdict for step in steps] == ["unreadable", "correct"]


def test_a_lost_sign_is_named_and_corrected_as_it_would_be_by_hand():
    step = only_step("L(θ) = θ^7 (1 − θ)^3\nd/dθ log L(θ) = 7/θ + 3/(1 − θ)")
    assert step["mistake"] == "lost sign in the chain rule"
    assert step["corrected"] == "7/θ − 3/(1 − θ)"


def test_a_false_alarm_in_the_prose_excuses_nothing():
    assert only_step("The share of false alarms is $0.09 \\cdot 0.99 = 0.0991$.")["verdict"] == "wrong"

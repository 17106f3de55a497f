"""A model given to `check` overrules every `symbayes:` comment in the work."""

import pytest

from symbayes import check

TEACHER = "theta ~ Beta(2, 2); k ~ Binomial(10, theta); find map(theta | k = 7)"
STUDENT = "theta ~ Beta(1, 1); k ~ Binomial(10, theta); find map(theta | k = 7)"
LINE = r"$$\hat\theta_{MAP} = \frac{7}{10}$$"


def checked(folder, name, text, model):
    (folder / name).write_text(text)
    return check(folder / name, model)


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("work.tex", f"% symbayes: {STUDENT}\n{LINE}"),
        ("work.tex", f"$1 + 1 = 2$ %SYMBAYES: {STUDENT}\n{LINE}"),
        ("work.tex", f"{LINE}\n% symbayes: {STUDENT}"),
        ("work.tex", f"\\input{{part}}\n{LINE}"),
        ("work.md", f"<!-- symbayes:\n{STUDENT}\n-->\n\n{LINE}"),
        ("work.txt", f"# symbayes: {STUDENT}\nθ̂_MAP = 7/10"),
        ("work.txt", f"// symbayes: {STUDENT}\nθ̂_MAP = 7/10"),
    ],
)
def test_a_students_model_cannot_make_a_line_right(tmp_path, name, text):
    (tmp_path / "part.tex").write_text(f"% symbayes: {STUDENT}\n")
    assert checked(tmp_path, name, text, None).status == 0
    verdicts = checked(tmp_path, name, text, TEACHER)
    assert verdicts.first_wrong
    assert len(verdicts.as_json()["files"][0]["ignored_comments"]) == 1
    assert all("was ignored" in " ".join(verdicts.render(format).split()) for format in ("text", "html"))


@pytest.mark.parametrize("comment", ["", "theta ~ ((", "assume independent(A, B)"])
def test_no_comment_ends_the_model_or_adds_to_it(tmp_path, comment):
    model = "A ~ Bernoulli(1/2); B ~ Bernoulli(9/10 if A else 1/10)"
    assert checked(tmp_path, "work.tex", f"% symbayes: {comment}\n$$P(A, B) = P(A) P(B)$$", model).first_wrong


def test_a_report_on_several_files_says_so_of_one_that_is_right(tmp_path):
    for name in ("a.tex", "b.tex"):
        (tmp_path / name).write_text(f"% symbayes: {STUDENT}\n$1 + 1 = 2$")
    assert str(check(sorted(tmp_path.iterdir()), TEACHER)).count("was ignored") == 2


@pytest.mark.parametrize("line", ["CV(t) = 17", "c E(t) = 17"])
def test_an_arbitrary_constant_does_not_make_any_number_right(tmp_path, line):
    verdicts = checked(tmp_path, "work.txt", line, "t ~ Beta(2, 3)")
    assert [step.verdict for step in verdicts.steps] == ["undecided"]

"""`quiz --force` loses nothing, and old responses are never marked with a new key."""

import json
import shutil
from pathlib import Path

import pytest

from symbayes import InputError, grade, quiz


def make(**options):
    return quiz("beta-map", **{"versions": 3, "formats": "md", "force": True, **options})


def answer(path="quiz/responses.csv"):
    versions = json.loads(Path("quiz/key.json").read_text("utf-8"))["versions"]
    rows = "".join(f"{one['id']},{one['problems'][0]['parts'][0]['value']}\n" for one in versions)
    Path(path).write_text(f"version,1\n{rows}")


def contents(folder):
    return {path.name: path.read_bytes() for path in Path(folder).glob("[!.]*") if path.is_file()}


def test_nothing_is_replaced_without_force():
    make(seed=1)
    with pytest.raises(InputError, match="--force"):
        make(seed=2, force=False)


@pytest.mark.parametrize("has_checksums", [True, False])
def test_a_sat_quiz_is_kept_whole_and_can_be_marked(has_checksums):
    make(seed=1, formats="md,tex")
    answer()
    if not has_checksums:
        Path("quiz/.symbayes-written.json").unlink()
    sat = contents("quiz")
    made = make(seed=2)
    assert contents("quiz/replaced/1") == sat
    assert sorted(contents("quiz")) == [path.name for path in made.files]
    assert all(str(Path("quiz/replaced/1")) in warning for warning in made.warnings) and made.warnings
    make(seed=3)
    marks = grade("quiz/replaced/1/key.json", "quiz/replaced/1/responses.csv")
    assert [student.score for student in marks.students] == [student.out_of for student in marks.students]


def test_responses_kept_elsewhere_are_not_marked_with_the_new_key():
    make(seed=1)
    answer("old.csv")
    make(seed=2)
    answer("new.csv")
    make(seed=2, versions=4)
    with pytest.raises(InputError, match=r"fit better(.|\n)*replaced.1.key\.json"):
        grade("quiz/key.json", "old.csv")
    assert not grade("quiz", "new.csv").warnings
    Path("blank.csv").write_text("version,1\n1,0.999\n")
    assert "Check which quiz was sat" in grade("quiz", "blank.csv").warnings[0]
    shutil.rmtree("quiz/replaced/1")
    assert grade("quiz", "old.csv").students


@pytest.mark.parametrize("versions", [2, 3, 4])
def test_responses_stay_while_their_papers_do(versions):
    make(seed=1)
    answer()
    before = contents("quiz")
    make(versions=versions)
    assert contents("quiz")["responses.csv"] == before["responses.csv"]
    assert before["key.json"] in [path.read_bytes() for path in Path("quiz").rglob("key.json")]


def test_an_edited_sheet_is_kept():
    make(seed=2, formats="tex")
    Path("quiz/problems.tex").write_text("My own wording")
    (warning,) = make(formats="tex").warnings
    assert warning == f"The old problems.tex is kept in {Path('quiz/replaced/1')}."
    assert contents("quiz/replaced/1") == {"problems.tex": b"My own wording"}


def test_a_damaged_key_is_kept_with_its_responses():
    make(seed=1)
    answer()
    Path("quiz/key.json").write_text('{"format": 1, "vers')
    before = contents("quiz")
    make()
    assert contents("quiz/replaced/1") == before


def test_an_input_named_like_a_sheet_stays_where_it_is():
    Path("problems.md").write_text(
        "---\ndraw: {p: 1%..40%}\nmodel: x ~ Bernoulli(p)\n---\n{{ ask('P(not x)') }}"
    )
    for seed in (1, 2):
        quiz("problems.md", versions=3, seed=seed, formats="tex", out=".", force=True)
    assert Path("problems.md").exists() and Path("replaced/1/key.json").exists()

import json
import subprocess
import sys

import pytest
from grading.typed_answers import KEY

from symbayes.api.grade import grade
from symbayes.api.quiz import quiz
from symbayes.errors import InputError
from symbayes.io.tables import read_table

HEADER = "version,1a,1b,1c,1d,1e,1f,1g,2a,2b,2c,2d,2e,3a,3b,3c"


@pytest.fixture
def marked(tmp_path):
    def mark(text, key=KEY, **options):
        (path := tmp_path / "responses.csv").write_text(text, "utf-8")
        return grade(key, path, **options)

    return mark


def statuses(student, *labels):
    return [part.status for label in labels for part in student.parts if part.label == label]


@pytest.mark.parametrize(
    "text",
    [
        'version,1b,2a,3a\n007,0.092,"Beta(8, 13)",1234\n',
        "version,1b,2a,3a\n007,0.092,Beta(8,13),1234\n",
        "Week 3;;;\n\nVersion;1(B);Q2a;3 a\n7;0,092;Beta(8;13);1234\n;;;\n",
        "3a\t2a\t1b\tname\tVERSION\n1234\tBeta(8, 13)\t9,2%\tJosé\t007\n",
    ],
)
def test_responses_as_they_are_saved(marked, text):
    (student,) = marked(text).students
    assert (student.version, student.score) == ("007", 4)
    assert statuses(student, "1b", "2a", "3a") == ["right"] * 3


def test_a_blank_scores_nothing_and_only_written_parts_wait(marked):
    result = marked(f"{HEADER}\n007\n012\n")
    assert [(student.score, student.out_of, student.pending) for student in result.students] == [
        (0, 18, 1)
    ] * 2
    assert [(doubt.version, doubt.part.label) for doubt in result.review] == [("007", "1e"), ("012", "1e")]


@pytest.mark.parametrize("row", ["007,0.0981,0,092,0.101", "007,0.0981,0,092", "007,0.0981,0,5,0.101"])
def test_an_unquoted_decimal_comma_is_never_marked_wrong(marked, row):
    (student,) = marked(f"version,1a,1b,1c\n{row}\n").students
    assert statuses(student, "1a", "1b", "1c") == ["right", "review", "review"]


def test_doubts_about_rows_are_listed(marked):
    result = marked(f"{HEADER}\n007\n99,0.5\n7\n,0.5\n")
    reasons = [(doubt.line, doubt.reason) for doubt in result.review if doubt.part is None]
    assert [line for line, _ in reasons] == [3, 4, 5, None]
    for (_, reason), says in zip(
        reasons, ["no version 99", "also on line 2", "no version", "no row"], strict=True
    ):
        assert says in reason


def test_the_commonest_mistakes_come_first(marked):
    result = marked("version,1b\n007,0.909\n012,0.9\n012,90%\n007,\n007,0.092\n")
    counts = [(one.mistake, one.students, one.answered) for one in result.mistakes]
    assert counts == [("conditional transposed", 2, 4), ("base rate ignored", 1, 4)]


def test_a_teacher_settles_the_review_and_marks_again(marked, tmp_path):
    responses = f"{HEADER}\n007,0.0981,10-Sep\n012,0.0981,0.9\n"
    marked(responses, out=tmp_path / "first")
    review = (tmp_path / "first" / "review.csv").read_text("utf-8-sig").splitlines()
    assert "10-Sep" in review[1]
    review[1] = review[1].replace(",,,s", ',"1,5",Seen on paper.,s')
    (tmp_path / "decided.csv").write_text("\n".join(review), "utf-8")

    result = marked(responses, marks=tmp_path / "decided.csv", out=tmp_path / "second")
    assert [student.score for student in result.students] == [2.5, 1]
    rows = read_table(tmp_path / "second" / "marks.csv", ["version"]).rows
    assert rows[0].cells[:7] == ("007", "José Ñuñez", "2.5", "18", "1", "1", "1.5")
    assert "Seen on paper." in (tmp_path / "second" / "feedback" / "007.txt").read_text("utf-8")
    assert "conditional transposed" in (tmp_path / "second" / "feedback" / "012.txt").read_text("utf-8")
    assert ",'=SUM(A1)," in (tmp_path / "second" / "marks.csv").read_text("utf-8")


@pytest.mark.parametrize(
    ("row", "says"),
    [
        ("007,1e,2", "more than the 1"),
        ("007,9z,1", "no part"),
        ("5,1e,1", "no student"),
        ("007,1e,ok", "not a number"),
    ],
)
def test_a_faulty_mark_is_refused(marked, tmp_path, row, says):
    (tmp_path / "decided.csv").write_text(f"version,part,marks\n{row}\n")
    with pytest.raises(InputError, match=f"line 2: .*{says}"):
        marked(f"{HEADER}\n007\n", marks=tmp_path / "decided.csv")


def test_nothing_of_the_teachers_is_overwritten(marked, tmp_path):
    marked(f"{HEADER}\n007\n", out=tmp_path)
    with pytest.raises(InputError, match="already exists"):
        marked(f"{HEADER}\n007\n", out=tmp_path)
    (tmp_path / "marks.csv").write_text("version,part,marks\n007,1e,1\n")
    with pytest.raises(InputError, match="is an input"):
        marked(f"{HEADER}\n007\n", marks=tmp_path / "marks.csv", out=tmp_path, force=True)


@pytest.mark.parametrize(
    ("content", "says"),
    [
        ("version,1a", "not a key"),
        ('{"format": 2, "versions": []}', "format 2"),
        (KEY.read_text("utf-8")[:900], "damaged"),
    ],
    ids=["csv", "newer", "cut short"],
)
def test_a_faulty_key_is_refused(marked, tmp_path, content, says):
    (tmp_path / "key.json").write_text(content, "utf-8")
    with pytest.raises(InputError, match=says):
        marked(f"{HEADER}\n007\n", key=tmp_path / "key.json")


def test_the_command_prints_json(tmp_path):
    (tmp_path / "responses.csv").write_text("version,1a,1b,1c\n007,0.0981,0.9,what\n")
    command = [sys.executable, "-m", "symbayes", "grade", KEY, tmp_path / "responses.csv", "--json"]
    (student,) = json.loads(subprocess.run(command, capture_output=True, check=True).stdout)["students"]
    assert (student["version"], student["score"], student["out_of"]) == ("007", 1, 18)
    assert [(part["label"], part["correct"], part["mistake"]) for part in student["parts"][:3]] == [
        ("1a", True, None),
        ("1b", False, "conditional transposed"),
        ("1c", None, None),
    ]


def test_the_summary_counts_written_parts_so_that_doubtful_cells_are_seen(marked):
    result = marked(f"{HEADER}\n007,3-Oct\n007\n")
    assert repr(result).count("part 1e") == 1 and "part 1e, in 2 rows" in repr(result)
    assert '"3-Oct"' in repr(result)


def test_a_tables_feedback_gives_each_cell_its_own_value(tmp_path):
    made = quiz("three-suppliers", seed=1, formats="md", out=tmp_path / "quiz")
    (tmp_path / "answers.csv").write_text("version,1a,1b\n1,1 2 3 4 5 6,A\n")
    expected = grade(made.folder, tmp_path / "answers.csv").students[0].parts[0].expected
    cells = dict(cell.split(": ") for cell in expected.split("; "))
    joints = [
        float(cells[f"Prior × likelihood (the order went to {name})"]) for name in ("Ash", "Birch", "Cedar")
    ]
    assert len(cells) == 6
    assert float(cells["Posterior (the order went to Ash)"]) == pytest.approx(
        joints[0] / sum(joints), abs=1e-3
    )

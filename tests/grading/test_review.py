"""What a teacher types into the results survives every later marking."""

import csv
import json
import shutil
from pathlib import Path

import pytest
from grading.typed_answers import KEY

from symbayes import InputError, grade

RESPONSES = "version,1a,1b,1e\n007,0.50,10-Sep,Because θ is small\n012,0.0981,0.9,\n"


@pytest.fixture(autouse=True)
def marked_once(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    mark()


def mark(responses=RESPONSES, key=KEY, **options):
    Path("answers.csv").write_text(responses, "utf-8")
    return grade(key, "answers.csv", **{"out": "out", "force": True, **options})


def read(name="review.csv"):
    with Path("out", name).open(encoding="utf-8-sig", newline="") as file:
        return list(csv.DictReader(file))


def write(rows, name="review.csv", encoding="utf-8-sig", delimiter=","):
    with Path("out", name).open("w", encoding=encoding, errors="replace", newline="") as file:
        writer = csv.DictWriter(file, rows[0], delimiter=delimiter)
        writer.writeheader()
        writer.writerows(rows)


def typed(version, part, **cells):
    return [row | cells if (row["version"], row["part"]) == (version, part) else row for row in read()]


def by_hand(result):
    parts = ((student, part) for student in result.students for part in student.parts)
    return {(one.version, part.label): part.score for one, part in parts if part.status == "marked"}


def unused(result):
    return [doubt.reason for doubt in result.review if "is not used" in doubt.reason]


def test_marks_and_comments_last_through_reruns():
    write(typed("007", "1e", marks="0.5", comment="- Half way"))
    write(typed("012", "1e", comment="Ask her"))
    mark()
    settled = read()
    for _ in range(2):
        result = mark()
        assert (by_hand(result), read(), result.warnings) == ({("007", "1e"): 0.5}, settled, ())
    assert [row["comment"] for row in settled if row["comment"]] == ["'- Half way", "Ask her"]
    assert [doubt.version for doubt in result.review if doubt.part and doubt.part.label == "1e"] == ["012"]
    assert "- Half way" in Path("out/feedback/007.txt").read_text("utf-8")


@pytest.mark.parametrize("version", ["7", "7,00E+11"])
def test_after_a_spreadsheet_has_saved_both_files(version):
    rows = typed("007", "1e", marks="0,5", comment="Très bien")
    rows.append(dict.fromkeys(rows[0], "") | {"version": "007", "part": "1a", "marks": "1"})
    write(rows)
    mark()
    rows = [row | {"version": version} if row["version"] == "007" else row for row in reversed(read())]
    write(rows, encoding="cp1252", delimiter=";")
    result = mark(RESPONSES.replace("0.50", "0.5").replace("007", "7"))
    assert by_hand(result) == {("007", "1e"): 0.5, ("007", "1a"): 1}
    assert "Très bien" in [row["comment"] for row in read()]


@pytest.mark.parametrize("has_stamps", [True, False])
def test_a_mark_for_a_changed_response_waits_and_is_kept(has_stamps):
    rows = typed("007", "1b", marks="1", comment="Seen")
    write([{title: cell for title, cell in row.items() if has_stamps or title != "stamp"} for row in rows])
    changed = RESPONSES.replace("10-Sep", "0.3")
    for _ in range(2):
        result = mark(changed)
        assert not by_hand(result) and "has changed" in unused(result)[0]
    assert by_hand(mark()) == {("007", "1b"): 1}
    mark(changed)
    write(typed("007", "1b", stamp=""))
    assert by_hand(mark(changed)) == {("007", "1b"): 1}


def test_marks_for_another_quiz_or_an_absent_row_are_kept_and_not_used():
    write(typed("012", "1e", marks="1"))
    Path("resit.json").write_text(json.dumps(json.loads(KEY.read_text("utf-8")) | {"seed": "resit"}))
    for result in (mark(key="resit.json"), mark(RESPONSES.rsplit("012", 1)[0])):
        assert not by_hand(result) and len(unused(result)) == 1
    assert [path.name for path in Path("out/feedback").iterdir()] == ["007.txt"]
    assert by_hand(mark()) == {("012", "1e"): 1}


def test_a_comment_on_a_whole_row_is_kept_once():
    present = RESPONSES.rsplit("012", 1)[0]
    mark(present)
    write(typed("012", "", comment="Off sick"))
    mark(present)
    mark(present)
    assert [row["comment"] for row in read() if row["version"] == "012"] == ["Off sick"]


def test_a_copied_row_marks_whom_it_names():
    (row,) = (row for row in read() if (row["version"], row["part"]) == ("007", "1b"))
    write(
        [row | {"marks": "1"}, row | {"version": "012", "marks": "2"}, row | {"version": "99", "marks": "0"}]
    )
    result = mark()
    assert by_hand(result) == {("007", "1b"): 1, ("012", "1b"): 2} and len(unused(result)) == 1


def test_a_mark_follows_its_row_where_students_share_a_version():
    key = json.loads(KEY.read_text("utf-8"))
    key["versions"] = [key["versions"][0] | {"id": "1", "student": None, "name": None}]
    Path("key.json").write_text(json.dumps(key))
    mark("version,1a,1e\n1,0.1,\n1,0.2,\n", "key.json")
    write([row | {"marks": "1"} if (row["line"], row["part"]) == ("2", "1e") else row for row in read()])
    result = mark("version,1a,1e\n1,0.2,\n1,0.1,\n", "key.json")
    assert [student.score for student in result.students] == [0, 1]


def test_marks_typed_into_marks_csv_are_carried_over():
    first, second = read("marks.csv")
    write([second | {"1b": "1", "note": "Appealed"}, first | {"version": "7", "1e": "0.5"}], "marks.csv")
    edited = Path("out/marks.csv").read_bytes()
    for _ in range(2):
        assert by_hand(mark()) == {("007", "1e"): 0.5, ("012", "1b"): 1}
    assert Path("out/replaced/1/marks.csv").read_bytes() == edited
    write([row | {"1e": "1"} if row["version"] == "007" else row for row in read("marks.csv")], "marks.csv")
    assert by_hand(mark())["007", "1e"] == 1


def test_two_marks_for_one_part_or_a_faulty_one_change_nothing():
    write(typed("007", "1e", marks="0.5"))
    write([row | {"1e": "1"} for row in read("marks.csv")], "marks.csv")
    with pytest.raises(
        InputError, match=r"marks\.csv, line 2: part 1e gets 1 here, but 0.5 in .*review\.csv"
    ):
        mark()
    Path("out/marks.csv").unlink()
    write(typed("007", "1e", marks="good"))
    with pytest.raises(InputError, match=r"review\.csv, line \d+: .*not a number"):
        mark()
    assert "good" in [row["marks"] for row in read()]


def test_marks_given_by_option_come_first():
    write(typed("007", "1e", marks="0.5"))
    assert by_hand(mark(marks="out/review.csv")) == {("007", "1e"): 0.5}
    Path("mine.csv").write_text("version,part,marks\n007,1e,1\n")
    assert by_hand(mark(marks="mine.csv")) == {("007", "1e"): 1}
    assert by_hand(mark()) == {("007", "1e"): 0.5}
    shutil.copy("out/review.csv", "copy.csv")
    assert not by_hand(mark(RESPONSES.replace("small", "large"), marks="copy.csv", out=None))


def test_a_review_with_no_rows_is_read():
    Path("out/review.csv").write_text(",".join(read()[0]) + "\n")
    assert not by_hand(mark())

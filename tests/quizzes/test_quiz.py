import csv
import json
import os
import subprocess
import sys
from pathlib import Path

import pytest

from symbayes.api.new_exercise import new_exercise
from symbayes.api.quiz import quiz
from symbayes.api.stress import stress
from symbayes.errors import InputError


def key_of(*exercises, **options):
    made = quiz(*exercises, **{"formats": "md", "force": True, "seed": 1, **options})
    return json.loads((made.folder / "key.json").read_text(encoding="utf-8"))


def models(key):
    return {
        version["id"]: [(problem["model"], problem["parts"][0]["query"]) for problem in version["problems"]]
        for version in key["versions"]
    }


def command(*args, **environment):
    return subprocess.run(
        [sys.executable, "-m", "symbayes", *args],
        capture_output=True,
        text=True,
        env=os.environ | environment,
    )


def test_the_sample_quiz_says_where_its_files_are():
    run = command("quiz")
    assert run.returncode == 0, run.stderr
    for name in ("problems.pdf", "solutions.pdf", "problems.tex", "key.json", "responses.csv"):
        assert str(Path("quiz", name)) in run.stdout
        assert Path("quiz", name).stat().st_size


def test_a_students_numbers_never_change():
    Path("class.csv").write_text("id,name\n0042,Ada\n")
    run = command(
        "quiz", "beta-map", "--roster", "class.csv", "--seed", "7", "--format", "md", PYTHONHASHSEED="5"
    )
    assert run.returncode == 0, run.stderr
    (problem,) = json.loads(Path("quiz/key.json").read_text())["versions"][0]["problems"]
    assert (problem["model"].splitlines()[2:], problem["parts"][0]["query"]) == (
        ["a = 9", "b = 8", "n = 20"],
        "map(theta | k = 7)",
    )


def test_order_and_late_enrolment_change_nothing():
    Path("first.csv").write_text("id,name\n7,Ada\n8,Bo\n")
    Path("second.csv").write_text("id,name\n9,Cy\n8,Bo\n7,Ada\n")
    first = models(key_of("beta-map", "diagnostic-test", "beta-map", roster="first.csv"))
    second = models(key_of("diagnostic-test", "coin-mle", "beta-map", "beta-map", roster="second.csv"))
    for student, (one, two, three) in first.items():
        assert [two, one, three] == [second[student][place] for place in (0, 2, 3)]
        assert one != three
    assert models(key_of("beta-map", roster="first.csv", seed=2))["7"][0] != first["7"][0]


def test_two_processes_write_the_same_files_as_one(monkeypatch):
    monkeypatch.setattr(sys.modules[quiz.__module__], "_QUESTIONS_IN_A_BATCH", 4)
    one, two = (
        quiz(["diagnostic-test"] * 2, versions=12, seed=1, formats="md,tex", out=str(count), processes=count)
        for count in (1, 2)
    )
    assert [path.read_bytes() for path in one.files] == [path.read_bytes() for path in two.files]


def test_the_key_has_the_promised_fields():
    key = key_of("three-suppliers", "diagnostic-test")
    (version,) = key["versions"]
    assert (key["format"], version["id"], version["student"]) == (1, "1", None)
    parts = [part for problem in version["problems"] for part in problem["parts"]]
    assert [part["label"] for part in parts] == ["1a", "1b", "2"]
    assert all({"query", "exact", "value", "tolerance", "choices"} <= part.keys() for part in parts)
    assert [choice["correct"] for choice in parts[1]["choices"]].count(True) == 1
    assert parts[2]["choices"] is None and parts[2]["mistakes"]


def test_responses_are_blank_and_hold_no_formula():
    Path("class.csv").write_text("id,name\n007,=1+1\n008,José\n", encoding="utf-8")
    quiz("spam-odds", roster="class.csv", formats="md")
    with Path("quiz/responses.csv").open(encoding="utf-8-sig", newline="") as file:
        assert list(csv.reader(file)) == [
            ["version", "name", "1a", "1b", "1c"],
            ["007", "'=1+1", "", "", ""],
            ["008", "José", "", "", ""],
        ]


def test_a_failed_run_leaves_nothing_and_names_the_file():
    Path("bad.md").write_text("---\nmodel: x ~ Bernoulli(1/3)\n---\n$\\nosuch$ {{ ask('P(x)') }}")
    with pytest.raises(InputError, match=r"bad\.md"):
        quiz("beta-map", "bad.md", formats="tex")
    assert not Path("quiz").exists()


def test_a_quiz_file_changes_ranges_and_points():
    Path("quiz.yaml").write_text(
        "versions: 5\nexercises:\n  - beta-map: {points: 7, draw: {n: 100..102}, require: k > 90}\n"
    )
    for version in key_of("quiz.yaml")["versions"]:
        (problem,) = version["problems"]
        assert "n = 10" in problem["model"] and problem["parts"][0]["points"] == 7
        assert int(problem["parts"][0]["query"].split("=")[1].strip(" )")) > 90
    Path("quiz.yaml").write_text("exercises:\n  - {exercise: beta-map, draw: {trails: 5}}\n")
    with pytest.raises(InputError, match="Did you mean trials"):
        key_of("quiz.yaml")


def test_a_new_exercise_works():
    assert stress(new_exercise("my-own"), versions=10).passed


def test_stress_reports_a_fault_with_its_seed():
    Path("risky.md").write_text(
        "---\ndraw: {p: [0.2, 0.3, 1.5]}\nmodel: x ~ Bernoulli(p)\n---\n{{ ask('P(x)') }}"
    )
    run = command("stress", "risky.md", "-n", "20", "--seed", "5", "--json")
    failure = json.loads(run.stdout)["exercises"][0]["failures"][0]
    assert (run.returncode, failure["seed"]) == (1, "5")
    with pytest.raises(InputError, match=f"p = 1.5(.|\n)*version {failure['version']}"):
        quiz("risky.md", seed=5, versions=failure["version"], formats="md")


def test_a_sheet_gives_a_long_derivation_once_but_a_pool_gives_it_each_time():
    made = quiz("beta-map", "beta-map", seed=1, formats="md,moodle")
    sheet, pool = (
        (made.folder / name).read_text(encoding="utf-8") for name in ("solutions.md", "moodle.xml")
    )
    assert (sheet.count("differentiate again"), pool.count("differentiate again")) == (1, 2)
    assert "Continue from the working in symbols for problem 1." in sheet

import json
import subprocess
import sys
from pathlib import Path

import pytest

from symbayes.api.list_exercises import list_exercises
from symbayes.api.new_exercise import new_exercise
from symbayes.errors import InputError
from symbayes.quizzes.authoring.spec import read_spec


def write(name, text, encoding="utf-8"):
    Path(name).parent.mkdir(parents=True, exist_ok=True)
    Path(name).write_bytes(text.encode(encoding))
    return name


def names(plan):
    return [setting.file.listing.name for setting in plan.settings]


def test_list_filters_by_topic_and_difficulty():
    found = list_exercises("odds", "easy")
    assert "spam-odds" in [one.name for one in found]
    assert all("odds" in one.topics and one.difficulty == "easy" for one in found)
    with pytest.raises(InputError, match="Did you mean odds"):
        list_exercises("odd")


def test_list_imports_nothing_heavy():
    code = (
        "import sys, symbayes.cli.list; symbayes.cli.list.command(['--json'], standalone_mode=False);"
        "assert not {'sympy', 'numpy', 'pydantic', 'jinja2', 'rich'} & set(sys.modules)"
    )
    run = subprocess.run([sys.executable, "-c", code], capture_output=True, text=True, check=True)
    assert {"name", "title", "topics"} <= json.loads(run.stdout)["exercises"][0].keys()


def test_a_teachers_exercise_comes_first():
    write("exercises/mine/beta-map.md", "---\nTitle: Mine\ntopics: map, odds\n---\n")
    write("exercises/notes.md", "Not an exercise.")
    (mine,) = (one for one in list_exercises() if one.name == "beta-map")
    assert (mine.title, mine.topics) == ("Mine", ("map", "odds"))


def test_a_broken_exercise_is_named_and_the_rest_are_listed():
    write("exercises/draft.md", "---\ntitel: Draft\n---\n")
    with pytest.warns(UserWarning, match=r"draft\.md, line 2: unknown key titel"):
        listed = [one.name for one in list_exercises()]
    assert "beta-map" in listed and "draft" not in listed
    # Which exercises a topic gives must not turn on a slip in one of them.
    with pytest.raises(InputError, match="unknown key titel"):
        read_spec([write("quiz.yaml", "exercises: [one from odds]")], None)


def test_new_never_overwrites():
    path = new_exercise("faulty-lamp")
    path.write_text("mine")
    with pytest.raises(InputError, match="already exists"):
        new_exercise("faulty-lamp.md")
    assert path.read_text() == "mine"


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "cp1252"])
def test_a_quiz_file_is_read_as_typed(encoding):
    text = "---\r\nTitle: Contrôle #1\r\ncourse: no\r\nseed: 010\r\npaper: Letter\r\n"
    text += "exercises: beta-map, coin-mle\r\n"
    plan = read_spec([write("quiz.yaml", text, encoding)], None)
    assert (plan.quiz.title, plan.quiz.course, plan.quiz.seed) == ("Contrôle #1", "no", "010")
    assert (plan.quiz.paper, names(plan)) == ("letter", ["beta-map", "coin-mle"])


def test_a_topic_gives_different_exercises_that_vary_with_the_seed():
    for name in "abcde":
        write(f"course/exercises/{name}.md", "---\ntopics: [mine]\n---\n")
    write("course/quiz.yml", "exercises:\n  - two from mine\n  - a\n  - {topic: mine, points: 3}")
    picks = [names(read_spec(["course/quiz.yml"], str(seed))) for seed in range(8)]
    assert all(len(set(pick)) == 4 and pick[2] == "a" for pick in picks)
    assert len({tuple(pick) for pick in picks}) > 1


@pytest.mark.parametrize(
    ("text", "says"),
    [
        ("title: A\nexercsies: [beta-map]", r"line 2: unknown key exercsies(.|\n)*Did you mean exercises"),
        ("exercises:\n  - beta-mpa", r"line 2(.|\n)*Did you mean beta-map"),
        ("exercises:\n  - exercise: beta-map\n    point: 3", "Did you mean points"),
        ("exercises:\n  - exercise: beta-map\n    points: many", "number of points"),
        ("exercises:\n  - 99 from odds", "asks for 99"),
        ("exercises:\n  - topic: ods", "Did you mean odds"),
        ("exercises:\n  - points: 3", "either an exercise or a topic"),
        ("paper: a5\nexercises: [beta-map]", "a4, letter"),
        ("title: Quiz 1: Bayes\nexercises: [beta-map]", "quotes"),
        ("exercise_folders: [nowhere]\nexercises: [beta-map]", "no folder"),
        ("title: A", "sets no exercises"),
        ("- beta-map", "name: value"),
    ],
)
def test_a_mistake_in_a_quiz_file_gets_a_message(text, says):
    with pytest.raises(InputError, match=says):
        read_spec([write("quiz.yaml", text)], None)

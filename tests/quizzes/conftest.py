import textwrap
from pathlib import Path

import pytest


@pytest.fixture(autouse=True)
def in_an_empty_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


@pytest.fixture
def deal():
    """Versions of an exercise, given by its name or its text."""
    from symbayes.quizzes.authoring.spec import read_spec
    from symbayes.quizzes.generating import QuestionGenerator

    def questions(exercise, count=1):
        if "\n" in exercise:
            Path("own.md").write_text(textwrap.dedent(exercise).lstrip(), encoding="utf-8")
            exercise = "own.md"
        generator = QuestionGenerator(read_spec([exercise], None).settings[0])
        return [generator.question("1", str(taker)) for taker in range(1, count + 1)]

    return questions

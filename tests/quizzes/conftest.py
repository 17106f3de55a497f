import textwrap
from pathlib import Path

import pytest


@pytest.fixture(autouse=True)
def in_an_empty_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


@pytest.fixture
def deal():
    """Versions of an exercise, given by its name or its text."""
    from symbayes.quizzes.authoring.plan import read_plan
    from symbayes.quizzes.dealing import Dealer

    def questions(exercise, count=1):
        if "\n" in exercise:
            Path("own.md").write_text(textwrap.dedent(exercise).lstrip(), encoding="utf-8")
            exercise = "own.md"
        dealer = Dealer(read_plan([exercise], None).settings[0])
        return [dealer.question("1", str(taker)) for taker in range(1, count + 1)]

    return questions

"""A change costs what docs/architecture.md says. Each is made to a copy of the project, and tried there."""

import json
import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

ROOT = Path(__file__).parent.parent
MISTAKE = """

@of_quantity("P", "answer cubed", "Nothing here is cubed.")
def answer_cubed(asked):
    from symbayes.expr.build import number, power

    yield power(asked.ask, number(3))
"""
FORMAT = """
from symbayes.render.formats.md import Markdown


class WRITER(Markdown):
    folders = ("qmd",)
    suffix = ".qmd"
"""
EXERCISE = """---
model: A ~ Bernoulli(3/5); B ~ Bernoulli(9/10 if A else 1/5)
---
{{ ask("P(A | B)") }}
"""


@pytest.fixture
def symbayes(tmp_path, monkeypatch):
    for folder in ("symbayes", "templates", "exercises"):
        shutil.copytree(ROOT / folder, tmp_path / folder)
    monkeypatch.chdir(tmp_path)
    Path("own.md").write_text(EXERCISE)

    def run(*arguments):
        command = [sys.executable, "-m", "symbayes", *arguments]
        return subprocess.run(command, stdout=subprocess.PIPE, env={**os.environ, "PYTHONPATH": "."}).stdout

    return run


def test_a_new_mistake_is_one_function(symbayes):
    with Path("symbayes/mistakes/probabilities.py").open("a") as file:
        file.write(MISTAKE)
    symbayes("quiz", "own.md", "--seed", "1", "--format", "moodle")
    assert "Nothing here is cubed." in Path("quiz/moodle.xml").read_text(encoding="utf-8")
    Path("typed.csv").write_text("version,1\n1,(27/31)^3\n")
    (student,) = json.loads(symbayes("grade", "quiz/key.json", "typed.csv", "--json"))["students"]
    assert student["parts"][0]["mistake"] == "answer cubed"
    Path("work.txt").write_text("P(A | B) = (27/31)^3\n")
    model = EXERCISE.split("\n")[1].removeprefix("model: ")
    (file,) = json.loads(symbayes("check", "work.txt", "--model", model, "--json"))["files"]
    assert file["steps"][0]["mistake"] == "answer cubed"


def test_a_new_format_is_one_folder_and_one_module(symbayes):
    Path("templates/qmd").mkdir()
    for template in Path("templates/md").iterdir():
        Path(f"templates/qmd/{template.stem}.qmd").write_bytes(template.read_bytes())
    Path("symbayes/render/formats/qmd.py").write_text(FORMAT)
    symbayes("quiz", "own.md", "--seed", "1", "--format", "qmd")
    assert r"\frac{27}{31}" in Path("quiz/solutions.qmd").read_text(encoding="utf-8")
    assert b"\\frac{3}{5}" in symbayes("derive", "A ~ Bernoulli(3/5); find P(A)", "--format", "qmd")

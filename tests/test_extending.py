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
QUERIES = """

@derived(About.EVENT)
def risk_ratio(targets, given):
    return tree.Div(Ask("P", targets, given), Ask("P", targets, (tree.Not(*given),)))


@derived(About.QUANTITY)
def sd(targets, given):
    return tree.Call("sqrt", (Ask("Var", targets, given),))


@derived(About.QUANTITY, Option("width", default=ONE))
def upper(targets, given, width):
    return tree.Add((Ask("E", targets, given), tree.Mul((width, Ask("sd", targets, given)))))
"""
ASKING = """
import json, sys
from symbayes.model.problems import pose
from symbayes.model.reading import read_model
from symbayes.solving import solve

models = map(read_model, sys.argv[1:])
print(json.dumps([solve(pose(model, model.queries[0])).answer.value for model in models]))
"""
DERIVED = {
    "A ~ Bernoulli(1/2); B ~ Bernoulli(s if A else 1/5); find risk_ratio(B | A, s = 0.9)": 4.5,
    "t ~ Beta(1, 1); k ~ Binomial(n, t); find upper(t | k = 1, n = 2, width = 2)": 0.5 + 2 * 0.05**0.5,
    "w[j] ~ Normal(0, 1); y[i] ~ Normal(dot(X[i], w), 1); X = [[1, 0], [1, 1]];"
    "find upper(w[1] | y = [1, 2])": 0.8 + 0.4**0.5,
}
RAYLEIGH = """
RAYLEIGH = Family("Rayleigh", {"v": POSITIVE}, POSITIVE, "(x / v) exp(-(x^2 / (2 v)))", "Rayleigh(v)")
"""
FAILURES = """
FAILURES = Family("Failures", {"p": PROBABILITY}, COUNT, "p (1 - p)^x", "Failures(p) counts from 0")
"""
SAMPLING = """---
draw:
  x: sample({sampled}, 3{rounding})
model: {model}
---
The data are {{{{ x | listed }}}}. {{{{ ask("E(t | x)") }}}}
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


def declare(module, declaration):
    with Path(f"symbayes/distributions/{module}.py").open("a") as file:
        file.write(declaration)


def derived(symbayes, text):
    (result,) = json.loads(symbayes("derive", text, "--json"))["results"]
    return result["exact"]


def sampled(symbayes, **parts):
    """The data that an exercise draws, and the key's answer for them."""
    Path("own.md").write_text(SAMPLING.format(**parts))
    symbayes("quiz", "own.md", "--seed", "1", "--format", "md")
    (version,) = json.loads(Path("quiz/key.json").read_text())["versions"]
    (part,) = version["problems"][0]["parts"]
    return part["values"]["x"], part["value"]


def verdicts(symbayes, work, model):
    Path("work.txt").write_text(work)
    (file,) = json.loads(symbayes("check", "work.txt", "--model", model, "--json"))["files"]
    return [step["verdict"] for step in file["steps"]]


def test_a_new_continuous_family_is_one_declaration(symbayes):
    declare("continuous", RAYLEIGH)
    model = "t ~ InverseGamma(3, 2); x[i] ~ Rayleigh(t)"
    assert derived(symbayes, f"{model}; find posterior(t | x = [1, 3])") == "InverseGamma(5, 7)"
    data, mean = sampled(symbayes, sampled="Rayleigh(4)", rounding=", decimals = 2", model=model)
    assert data == [2.04, 1.64, 4.23]
    assert mean == pytest.approx((2 + sum(x**2 for x in data) / 2) / 5)
    work = "Rayleigh(2; 4) = exp(-1/2) / 2\nRayleigh(2; 4) = exp(-1/2)\n"
    assert verdicts(symbayes, work, model) == ["correct", "wrong"]


def test_a_new_discrete_family_is_one_declaration(symbayes):
    declare("discrete", FAILURES)
    model = "t ~ Beta(3, 2); x[i] ~ Failures(t)"
    assert derived(symbayes, f"{model}; find posterior(t | x = [1, 3])") == "Beta(5, 6)"
    data, mean = sampled(symbayes, sampled="Failures(0.2)", rounding="", model=model)
    assert data == [2, 1, 10]
    assert mean == pytest.approx(6 / (8 + sum(data)))
    work = "P(y = 2) = 9/64\nP(y = 1) = 1/4\nFailures(2; 1/2) = 1/8\n"
    assert verdicts(symbayes, work, "y ~ Failures(1/4)") == ["correct", "wrong", "correct"]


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


def test_a_new_query_is_one_function(symbayes):
    with Path("symbayes/queries.py").open("a") as file:
        file.write(QUERIES)
    Path("asking.py").write_text(ASKING)
    asked = subprocess.run(
        [sys.executable, "asking.py", *DERIVED],
        stdout=subprocess.PIPE,
        env={**os.environ, "PYTHONPATH": "."},
        check=True,
    )
    assert json.loads(asked.stdout) == pytest.approx(list(DERIVED.values()))
    model = EXERCISE.split("\n")[1].removeprefix("model: ")
    assert b"the definition of risk ratio" in symbayes("derive", f"{model}; find risk_ratio(B | A)")

    Path("own.md").write_text(EXERCISE.replace("P(A | B)", "risk_ratio(B | A)"))
    symbayes("quiz", "own.md", "--seed", "1", "--format", "md")
    Path("typed.csv").write_text("student,version,1\nAda,1,9/2\nBo,1,2/9\n")
    students = json.loads(symbayes("grade", "quiz/key.json", "typed.csv", "--json"))["students"]
    assert [student["parts"][0]["status"] for student in students] == ["right", "wrong"]

    Path("work.txt").write_text("risk_ratio(B | A) = 9/2\n\nrisk_ratio(A | B) = 2\n")
    (file,) = json.loads(symbayes("check", "work.txt", "--model", model, "--json"))["files"]
    assert [step["verdict"] for step in file["steps"]] == ["correct", "wrong"]

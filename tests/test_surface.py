"""What programs may rely on. Entries may be added here, but never changed or taken away."""

import doctest
import inspect
import json
import subprocess
import sys
from importlib import import_module
from pathlib import Path

import pytest

import symbayes
from symbayes.cli import application

ARGUMENTS = {
    "check": "work model hint=",
    "classify": "table predict kind= alpha= prior= costs= label= text= match_case= **options",
    "derive": "model data figure= **options",
    "grade": "key responses marks= follow_through= out= force=",
    "handout": "topic formats= out= students= force=",
    "list_exercises": "topic difficulty",
    "new_exercise": "name out= force=",
    "quiz": "*exercises versions= seed= roster= formats= out= force= separate= engine= fonts= processes= progress=",
    "stress": "*exercises versions= seed= processes= progress=",
}
TABLE = "--sheet --header --titles --decimal --quotes --skip-lines --skip-missing --all-rows --frequency --features --ignore --positive"
OPTIONS = {
    "check": "--model --hint --verbose -v --format --out --force --json",
    "classify": f"--predict --kind --alpha --prior --costs --label --text --match-case {TABLE} --format --out --force --json",
    "derive": f"--data --figure {TABLE} --format --out --force --json",
    "grade": "--out --marks --follow-through --force --json",
    "handout": "--format --out --students --force --json",
    "list": "--topic --difficulty --json",
    "new": "--out --force --json",
    "quiz": "-n --versions --seed --roster --format --out --force --separate --engine --font --processes --json",
    "stress": "-n --versions --seed --processes --json",
}
COIN = "theta ~ Beta(2, 2); k ~ Binomial(3, theta); find map(theta | k = 0)"


def printed(*arguments, status=0):
    run = subprocess.run([sys.executable, "-m", "symbayes", *arguments, "--json"], capture_output=True)
    assert run.returncode == status, run.stderr
    return json.loads(run.stdout)


def test_public_names():
    assert set(symbayes.__all__) == {
        *ARGUMENTS,
        "SymbayesError",
        "InputError",
        "Refusal",
        "Unsupported",
        "TooLarge",
        "Disagreement",
        "InternalError",
    }
    assert (Path(symbayes.__file__).parent / "py.typed").exists()


@pytest.mark.parametrize("name", ARGUMENTS)
def test_arguments(name):
    marks = {
        inspect.Parameter.VAR_POSITIONAL: "*{}",
        inspect.Parameter.KEYWORD_ONLY: "{}=",
        inspect.Parameter.VAR_KEYWORD: "**{}",
    }
    parameters = inspect.signature(getattr(symbayes, name)).parameters.values()
    assert " ".join(marks.get(p.kind, "{}").format(p.name) for p in parameters) == ARGUMENTS[name]
    assert not doctest.testmod(import_module(f"symbayes.api.{name}")).failed


def test_options():
    commands = application().commands
    flags = {
        name: [o for p in command.params for o in p.opts if o[0] == "-"] for name, command in commands.items()
    }
    assert {name: " ".join(found) for name, found in flags.items()} == OPTIONS
    assert all("symbayes " + name in command.help for name, command in commands.items())


def test_json_fields(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (result,) = printed("derive", COIN)["results"]
    assert (
        result.items()
        >= {"query": "map(theta | k = 0)", "exact": "1/5", "value": 0.2, "checked": True}.items()
    )
    assert result["steps"][0].keys() >= {"latex", "why"}

    Path("work.txt").write_text("log(a + b) = log(a) + log(b)")
    (file,) = printed("check", "work.txt", status=1)["files"]
    assert file["path"] == "work.txt"
    assert file["steps"][0].keys() >= {"line", "verdict", "counterexample", "mistake"}

    assert printed("list")["exercises"][0].keys() >= {"name", "title", "topics"}

    printed("quiz", "beta-map", "--seed", "1", "--format", "md")
    key = json.loads(Path("quiz/key.json").read_text(encoding="utf-8"))
    (version,) = key["versions"]
    (part,) = version["problems"][0]["parts"]
    assert key["format"] == 1
    assert version.keys() >= {"id", "student", "problems"}
    assert version["problems"][0].keys() >= {"exercise", "model", "parts"}
    assert part.keys() >= {"label", "query", "exact", "value", "tolerance", "choices"}

    Path("answers.csv").write_text(f"version,{part['label']}\n{version['id']},{part['value']}\n")
    (student,) = printed("grade", "quiz/key.json", "answers.csv")["students"]
    assert (student["version"], student["score"]) == (version["id"], student["out_of"])
    assert student["parts"][0].keys() >= {"label", "correct", "mistake"}


def test_help_and_list_import_nothing_heavy():
    script = (
        "import sys, symbayes.cli; symbayes.cli.application(); symbayes.list_exercises(); print(*sys.modules)"
    )
    loaded = subprocess.run([sys.executable, "-c", script], capture_output=True, text=True).stdout.split()
    assert "symbayes.cli.quiz" in loaded
    assert not {"sympy", "numpy", "scipy", "typst"} & set(loaded)

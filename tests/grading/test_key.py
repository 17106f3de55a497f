import json
import subprocess
import sys

import pytest
from grading.typed_answers import EXERCISES, KEY

from symbayes.errors import InputError
from symbayes.grading.key import read_key
from symbayes.quizzes.authoring.spec import read_spec
from symbayes.quizzes.generating import VersionGenerator
from symbayes.quizzes.key import as_json, version_key, write_key
from symbayes.quizzes.paper import Student


def test_a_key_is_read_back_as_it_was_written(tmp_path):
    plan = read_spec(list(map(str, EXERCISES)), "5")
    (version,) = VersionGenerator(plan.settings, "5").versions([Student("0071", "José")], named=True)
    write_key(tmp_path / "key.json", plan.quiz, [as_json(version_key(version))])
    key = read_key(tmp_path)
    assert (key.seed, json.loads(as_json(key.versions[0]))) == (
        "5",
        json.loads(as_json(version_key(version))),
    )


def test_writing_a_key_does_not_load_pydantic():
    program = "import sys, symbayes.quizzes.key; sys.exit('pydantic' in sys.modules)"
    assert subprocess.run([sys.executable, "-c", program], check=False).returncode == 0


@pytest.mark.parametrize(
    ("name", "value"), [("points", -1), ("decimals", 999), ("tolerance", "NaN"), ("kind", "essay")]
)
def test_a_damaged_part_is_named(tmp_path, name, value):
    key = json.loads(KEY.read_text("utf-8"))
    key["versions"][0]["problems"][0]["parts"][0][name] = value
    (tmp_path / "key.json").write_text(json.dumps(key))
    with pytest.raises(InputError, match=rf"parts\.0\.{name}"):
        read_key(tmp_path)

from pathlib import Path

import pytest

from symbayes.errors import Disagreement
from symbayes.quizzes.authoring.exercise import read_exercise
from symbayes.quizzes.authoring.spec import read_spec
from symbayes.quizzes.compiled import CompiledExercise, Proposal
from symbayes.quizzes.drafting import FUNCTIONS
from symbayes.quizzes.instance import ExerciseInstance
from symbayes.quizzes.values import Number

EXERCISE = """---
draw:
  p: 0.1..0.9
model: |
  a ~ Bernoulli(p)
  b ~ Bernoulli(0.9 if a else 0.2)
---
{{ ask("P(a | b)") }}
"""


def compiled_exercise():
    Path("own.md").write_text(EXERCISE, encoding="utf-8")
    return CompiledExercise(read_exercise(read_spec(["own.md"], None).settings[0], FUNCTIONS))


def worked(compiled, p):
    return ExerciseInstance(compiled, {"p": Number.of(p)}).worked("P(a | b)", None)


def test_versions_share_a_working_only_if_they_spell_its_numbers_alike():
    compiled = compiled_exercise()
    first, again, percent, other = (worked(compiled, p) for p in ("0.5", "0.5", "50%", "0.4"))
    assert again is first
    assert percent.numbers["p"].text == "50%"
    assert percent.derivation.answer.value == first.derivation.answer.value == pytest.approx(9 / 11)
    assert other.derivation.answer.value == pytest.approx(3 / 4)


def test_two_compiled_exercises_share_nothing():
    first, second = worked(compiled_exercise(), "0.5"), worked(compiled_exercise(), "0.5")
    assert first.problem.model is not second.problem.model


def test_a_refuted_proposal_is_refuted_for_every_version_that_shares_it():
    def refute():
        raise Disagreement("the oracle disagrees")

    proposal = Proposal(worked(compiled_exercise(), "0.5"), refute)
    for _ in range(2):
        with pytest.raises(Disagreement):
            proposal.confirm()

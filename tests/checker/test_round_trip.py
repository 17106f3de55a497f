"""A sample of what benchmarks/checker_accuracy.py measures in full."""

from functools import cache
from random import Random

import pytest
from checker.mutating import MODELS, Worked, faults, rewritings

import symbayes
from symbayes.checker import correcting

worked = cache(Worked)


@pytest.mark.parametrize("model", MODELS[::3])
def test_every_step_that_the_engine_prints_is_settled(model):
    verdicts = {step.verdict for step in worked(model).verdicts}
    assert "correct" in verdicts
    assert verdicts <= {"correct", "assumed"}


@pytest.mark.parametrize("format", ["tex", "md"])
def test_a_whole_file_with_its_model_passes(format, tmp_path):
    model = "car ~ Choice(1, 2, 3); opened ~ Choice(2, 3) if car = 1 else 3 if car = 2 else 2"
    path = tmp_path / f"doors.{format}"
    symbayes.derive(f"{model}; find P(car = 2 | opened = 3); find P(opened = 3)").save(path)
    assert symbayes.check(path).status == 0


@pytest.mark.parametrize("model", MODELS[::9])
def test_a_fault_is_caught_at_its_line_and_a_rewriting_is_not(model, monkeypatch):
    monkeypatch.setattr(correcting, "corrected", lambda *_: None)
    work, random = worked(model), Random(1)
    sample = random.sample(changes := list(work.changes(faults)), min(3, len(changes)))
    refuted = [changed for at, changed in sample if work.is_refuted(at, changed)]
    assert refuted
    assert all(work.caught(changed)[0] for changed in refuted)
    _, rewritten = random.choice(list(work.changes(rewritings)))
    assert "wrong" not in {step.verdict for step in work.checked(rewritten)}


@pytest.mark.parametrize(
    "model",
    [
        "c ~ Choice(blue: 15%, green: 85%); b ~ Bernoulli(80% if c = blue else 20%); find posterior(c | b)",
        "a ~ Choice(1..6); b ~ Choice(1..6); find P(a = 5 | max(a, b) = 6)",
        "theta ~ Choice(0.5, 0.7); x[i] ~ Bernoulli(theta); find map(theta | x = [1, 0])",
        "h ~ Choice(0.25, 1); lime[i] ~ Bernoulli(h); find P(lime[4] | lime = [1, 1, 1])",
    ],
)
def test_labels_and_single_draws_are_read_as_the_engine_means_them(model):
    assert {step.verdict for step in worked(model).verdicts} <= {"correct", "assumed"}

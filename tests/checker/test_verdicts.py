import pytest
from checker.labelled import documents, single_steps

from symbayes.checker import correcting


@pytest.fixture(autouse=True)
def without_corrections(monkeypatch):
    """They take most of the time, and have tests of their own."""
    monkeypatch.setattr(correcting, "corrected", lambda *_: None)


def lines(steps, *verdicts):
    return {step.line for step in steps if step.verdict in verdicts}


@pytest.mark.parametrize("step", single_steps(), ids=lambda step: step.name)
def test_a_single_step(step):
    (verdict,) = step.verdicts()
    assert verdict.verdict == ("wrong" if step.wrong else "correct")
    assert (verdict.counterexample is not None) == bool(step.wrong)


@pytest.mark.parametrize("work", documents("homework") + documents("proofs"), ids=lambda work: work.name)
def test_exactly_the_wrong_lines_are_blamed_and_the_rest_settled(work):
    steps = work.verdicts()
    assert lines(steps, "wrong") == work.wrong
    assert lines(steps, "undecided", "unreadable") <= work.open


@pytest.mark.parametrize("work", documents("elsewhere"), ids=lambda work: work.name)
def test_right_lines_on_other_subjects_are_never_called_wrong(work):
    steps = work.verdicts()
    assert steps
    assert not lines(steps, "wrong")

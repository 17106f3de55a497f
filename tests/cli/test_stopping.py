"""Whatever goes wrong, the command ends with a message and status 2."""

import sys
import warnings

import pytest

from symbayes import cli


def stopped(monkeypatch, capsys, *arguments, status=2):
    monkeypatch.setattr(sys, "argv", ["symbayes", *arguments])
    with warnings.catch_warnings(), pytest.raises(SystemExit) as stop:
        cli.main()
    assert stop.value.code == status
    return capsys.readouterr().err


def test_a_path_that_the_system_refuses(monkeypatch, capsys):
    assert "a" * 300 in stopped(monkeypatch, capsys, "grade", "a" * 300, "responses.csv")


@pytest.mark.parametrize(
    ("fault", "message"), [(KeyError, "fault of its own (KeyError"), (MemoryError, "memory")]
)
def test_a_fault_of_our_own(monkeypatch, capsys, fault, message):
    def fail(*_, **__):
        raise fault

    monkeypatch.setattr("symbayes.api.new_exercise.new_exercise", fail)
    assert message in stopped(monkeypatch, capsys, "new", "lamp")


def test_a_misspelt_option(monkeypatch, capsys):
    assert "--force" in stopped(monkeypatch, capsys, "new", "lamp", "--forse")


def test_ctrl_c_has_a_status_of_its_own(monkeypatch, capsys):
    def interrupt(*_, **__):
        raise KeyboardInterrupt

    monkeypatch.setattr("symbayes.api.new_exercise.new_exercise", interrupt)
    assert not stopped(monkeypatch, capsys, "new", "lamp", status=130).strip()

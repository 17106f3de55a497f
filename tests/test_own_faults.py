"""A bug of ours is reported as one. It is never a refusal, a redraw or a missing distractor."""

from itertools import count

import pytest
import sympy

import symbayes
from symbayes import InternalError, Unsupported, solving

BUGS = [KeyError, TypeError, ValueError, AssertionError, ZeroDivisionError, NotImplementedError]
COIN = "theta ~ Beta(2, 2); k ~ Binomial(10, theta); find P(theta > 1/2 | k = 7)"


def plant(monkeypatch, owner, name, bug, on_call=1):
    working, calls = getattr(owner, name), count(1)

    def faulty(*args, **options):
        if next(calls) == on_call:
            raise bug("planted")
        return working(*args, **options)

    monkeypatch.setattr(owner, name, faulty)


@pytest.mark.parametrize("bug", BUGS)
def test_in_the_engine(monkeypatch, bug):
    plant(monkeypatch, solving.Engine, "solve", bug)
    with pytest.raises(InternalError, match="fault of its own") as caught:
        symbayes.derive(COIN)
    assert isinstance(caught.value.__cause__, bug)


@pytest.mark.parametrize("bug", BUGS)
def test_in_the_oracle(monkeypatch, bug):
    from symbayes.verify.oracle.answers import Trial

    plant(monkeypatch, Trial, "run", bug)
    with pytest.raises(InternalError):
        symbayes.derive(COIN)


@pytest.mark.parametrize("on_call", [1, 2, 3, 4])
def test_a_quiz_stops_whichever_call_fails(monkeypatch, tmp_path, on_call):
    plant(monkeypatch, solving.Engine, "solve", TypeError, on_call)
    with pytest.raises(InternalError, match="exercise diagnostic-test"):
        symbayes.quiz("diagnostic-test", versions=4, seed=1, formats="md", out=tmp_path, processes=1)
    assert not any(tmp_path.iterdir())


def test_sympy_giving_up_is_no_bug(monkeypatch):
    plant(monkeypatch, sympy, "solve", NotImplementedError)
    with pytest.raises(Unsupported):
        symbayes.derive("x ~ Normal(0, 1); find posterior(x + exp(x))")

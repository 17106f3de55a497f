"""Versions that are confirmed together are held to all that each would be alone."""

from dataclasses import replace
from fractions import Fraction

import pytest

from symbayes.answer import answer_of
from symbayes.derivation import Derivation
from symbayes.errors import Disagreement, Refusal
from symbayes.expr.build import number
from symbayes.model.problems import pose
from symbayes.model.reading import read_model
from symbayes.parsing.parser import parse_expression
from symbayes.solving import Solver
from symbayes.verify.oracle import answers, estimates
from symbayes.verify.oracle.confirm import Oracle
from symbayes.verify.oracle.steps.meanings import Meanings

TEST = "ill ~ Bernoulli(p); flagged ~ Bernoulli(s if ill else f); find P(ill | flagged)"
TESTS = [{"p": f"0.{p}", "s": "0.9", "f": f"0.0{p}"} for p in range(1, 6)]
COIN = "theta ~ Beta(a, 3); k ~ Binomial(n, theta); find map(theta | k)"
COINS = [{"a": str(k), "n": "12", "k": str(k)} for k in range(2, 7)]


def problems(text, versions):
    model = read_model(text)
    return [pose(model, model.queries[0], {k: parse_expression(v) for k, v in x.items()}) for x in versions]


def refuted(posed, derivations):
    """The places of the versions that an oracle, expecting them all, contradicts."""
    oracle, found = Oracle(), []
    for problem, derivation in zip(posed, derivations, strict=True):
        oracle.expect(problem, derivation.answer)
    for place, (problem, derivation) in enumerate(zip(posed, derivations, strict=True)):
        try:
            oracle.confirm(problem, derivation)
        except Disagreement:
            found.append(place)
    return found


def claiming(value, kind=None):
    return Derivation((), replace(answer_of(number(Fraction(value))), kind=kind))


@pytest.mark.parametrize(("text", "versions"), [(TEST, TESTS), (COIN, COINS)])
def test_later_versions_are_not_recomputed_alone(text, versions, monkeypatch):
    solver = Solver()
    first, *later = [solver.propose(problem)[1] for problem in problems(text, versions)]
    first()
    monkeypatch.setattr(answers, "QUANTITIES", None)
    monkeypatch.setattr(estimates, "confirm_maximum", None)
    monkeypatch.setattr(Meanings, "_quantity", None)
    for confirmation in later:
        confirmation()


@pytest.mark.parametrize(("text", "versions"), [(TEST, TESTS), (COIN, COINS)])
@pytest.mark.parametrize("place", [0, 3])
def test_one_wrong_version_is_caught_among_right_ones(text, versions, place):
    posed = problems(text, versions)
    right = list(map(Solver().solve, posed))
    assert refuted(posed, right) == []
    answer, (*steps, last) = right[place].answer, right[place].steps
    for wrong in (
        claiming(answer.value * (1 + 1e-5), answer.kind),
        claiming(right[1].answer.value, answer.kind),
        Derivation((*steps, replace(last, right=right[1].steps[-1].right)), answer),
    ):
        assert refuted(posed, [*right[:place], wrong, *right[place + 1 :]]) == [place]


def test_a_local_peak_is_caught_among_highest_ones():
    text = "x ~ Cauchy(t, 1/100); y ~ Cauchy(t, s); find mle(t | x, y)"
    posed = problems(text, [{"x": "0", "y": "0", "s": "1"}, {"x": "0", "y": "1000000", "s": "0.0001"}])
    assert refuted(posed, [claiming(0, "interior")] * 2) == [1]


def test_impossible_evidence_in_one_version_spoils_no_other():
    possible, impossible = problems(
        TEST, [{"p": "0.5", "s": "1", "f": "1"}, {"p": "0.5", "s": "0", "f": "0"}]
    )
    oracle, half = Oracle(), claiming(0.5)
    for problem in (possible, impossible):
        oracle.expect(problem, half.answer)
    oracle.confirm(possible, half)
    with pytest.raises(Refusal, match="impossible"):
        oracle.confirm(impossible, half)


def test_a_number_too_large_for_a_float_spoils_no_other_version():
    usual, huge = problems(COIN, [{"a": "3", "n": "12", "k": "6", "c": c} for c in ("1", "10^400")])
    oracle, half = Oracle(), claiming(0.5, "interior")
    for problem in (usual, huge):
        oracle.expect(problem, half.answer)
    oracle.confirm(usual, half)

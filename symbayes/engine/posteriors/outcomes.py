"""A discrete variable beside a continuous unknown: its table, its mode and its central interval."""

from collections.abc import Iterator
from fractions import Fraction

from symbayes import limits
from symbayes.engine.events import NeedsNumbers
from symbayes.engine.posteriors.beliefs import Belief
from symbayes.engine.posteriors.chances import probability
from symbayes.engine.posteriors.distributions import distribution_of
from symbayes.engine.posteriors.results import Result, listed
from symbayes.engine.posteriors.updating import Named
from symbayes.engine.posteriors.work import Amount
from symbayes.errors import Refusal
from symbayes.families.densities import DensityEvaluator
from symbayes.notation import build, tree
from symbayes.notation.arithmetic import Value, close, less, plus, real
from symbayes.notation.build import relation
from symbayes.notation.latex import math
from symbayes.notation.numbers import approximation
from symbayes.notation.tree import Ask, Name, Node, names_in

_ALMOST_ALL = Fraction(999_999, 1_000_000)


def table(belief: Belief, name: str) -> Result:
    outcomes = tuple(dict.fromkeys(case.assignment[name] for case in belief.work.joint([name]).cases))
    return listed([probability(belief, (relation(Name(name), "=", x),)) for x in outcomes], outcomes)


def _masses(belief: Belief) -> Iterator[tuple[Node, Value]]:
    """The one target's outcomes with their probabilities, until next to none is left."""
    work, (target, *more) = belief.work, belief.work.query.targets
    if more or not isinstance(target, Name) or work.query.kind == "mle":
        raise Refusal(f"this {work.query.kind} cannot be derived", "Ask for the posterior of one variable.")
    if not work.with_numbers:
        raise NeedsNumbers("a comparison of outcomes")
    if target.text not in work.joint([target.text]).unknowns:
        found = table(belief, target.text)
        if found.amount.value is None:
            raise NeedsNumbers("a comparison of outcomes")
        yield from zip(found.outcomes, found.amount.value, strict=True)
        return
    named = distribution_of(belief, [target.text])
    if not isinstance(named, Named) or names_in(named.dist):
        raise NeedsNumbers("a comparison of outcomes")
    evaluate, seen = DensityEvaluator({}), Fraction(0)
    for count in range(limits.OBSERVATIONS):
        if mass := evaluate.density(named.dist, Fraction(count)):
            yield build.number(count), mass
            if less(_ALMOST_ALL, seen := plus(seen, mass)):
                return


def mode(belief: Belief) -> Result:
    work, masses = belief.work, dict(_masses(belief))
    best = max(masses.values(), key=real)
    peaks = tuple(outcome for outcome, mass in masses.items() if close(mass, best, 1e-12))
    _write_chance(belief, "=", peaks[0], best, "the largest probability of any outcome")
    numbers = sorted(
        (x for x in masses if build.rational(x) is not None), key=lambda x: build.rational(x) or 0
    )
    kind = "tied" if peaks[1:] else "boundary" if peaks[0] in (*numbers[:1], *numbers[-1:]) else "interior"
    return Result(work.query.ask, Amount(peaks[0]), kind=kind, ties=peaks if peaks[1:] else ())


def central(belief: Belief, tail: Fraction) -> Result:
    """From the first outcome at which the running total reaches the lower tail, to that for the upper."""
    ends: list[Node] = []
    seen: Value = Fraction(0)
    for outcome, mass in sorted(_masses(belief), key=lambda pair: build.rational(pair[0]) or 0):
        seen = plus(seen, mass)
        for share in (tail, 1 - tail)[len(ends) :]:
            if not less(seen, share):
                ends.append(outcome)
                why = f"the first total to reach {math(build.number(share))}"
                _write_chance(belief, "<=", outcome, seen, why)
    return Result(belief.work.query.ask, Amount(tree.Vector(tuple(ends))))


def _write_chance(belief: Belief, sign: str, outcome: Node, chance: Value, why: str) -> None:
    left = Ask("P", (relation(belief.work.query.targets[0], sign, outcome),), belief.given)
    belief.work.board.start(left, "≈", approximation(chance), why)

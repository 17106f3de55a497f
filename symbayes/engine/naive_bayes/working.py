"""Classifying one example, line by line."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from fractions import Fraction

from symbayes.answer import Answer
from symbayes.derivation import Derivation, Item, Note
from symbayes.engine.board import Board
from symbayes.engine.naive_bayes import deciding, ratios
from symbayes.engine.naive_bayes.estimates import EXAMPLE, chance_of, estimates, prior_shown
from symbayes.engine.naive_bayes.examples import Point
from symbayes.engine.naive_bayes.fitting import Bell, Classifier
from symbayes.engine.naive_bayes.scores import Scores, chance_shown, likelihood, shown
from symbayes.errors import Refusal, in_prose
from symbayes.expr import tree
from symbayes.expr.arithmetic import mp, real, times
from symbayes.expr.build import ONE, call, number, power
from symbayes.expr.latex import math
from symbayes.expr.numbers import approximation, decimal
from symbayes.expr.tree import Ask, Label, Node
from symbayes.narration.discrete.wording import percentage

_LONGEST_PRODUCT = 8
_LONGEST_SUM = 4
_CARRIED_DIGITS = 6


@dataclass(frozen=True)
class Classification:
    """The parts of the working, in order. `decided` is None where classes tie."""

    classifier: Classifier
    estimates: tuple[Item, ...]
    scores: tuple[Item, ...]
    posteriors: Mapping[str, Derivation]
    odds: tuple[Item, ...]
    decision: tuple[Item, ...]
    decided: str | None

    @property
    def classes(self) -> tuple[str, ...]:
        return self.classifier.classes

    def derivation(self, label: str) -> Derivation:
        """All that leads to one class's posterior."""
        own = self.posteriors[label]
        return Derivation((*self.estimates, *self.scores, *own.items), own.answer, own.meaning)


def classification(
    classifier: Classifier, point: Point, costs: Mapping[str, Fraction] | None = None
) -> Classification:
    """`costs` give, for each class, the cost of taking one of its members for something else."""
    factors, prior = classifier.factors(point), dict(classifier.prior)
    values = {label: times(prior[label], likelihood(factors, label)) for label in classifier.classes}
    if not any(values.values()):
        cause = "the evidence is impossible: the example has probability 0 in every class"
        raise Refusal(cause, "Smooth the counts with --alpha 1.")
    scores = Scores(factors, prior, values)
    decided, decision = deciding.decision(scores, costs)
    return Classification(
        classifier,
        tuple(estimates(classifier, point, factors)),
        tuple(_scores(classifier, scores)),
        {label: _posterior(scores, label) for label in classifier.classes},
        tuple(ratios.odds(classifier, scores)),
        decision,
        decided,
    )


def _is_density(scores: Scores) -> bool:
    return any(
        isinstance(chance, Bell) for factor in scores.factors[:1] for chance in factor.chances.values()
    )


def _score(scores: Scores, label: str) -> Node:
    return tree.Mul((Ask("P", (Label(label),)), chance_of(EXAMPLE, label, _is_density(scores))))


def _described(scores: Scores) -> str:
    present = [factor for factor in scores.factors if not isinstance(factor.event, tree.Not)]
    names = [
        math(f.event) + (f" ({f.times} times)" if f.times != 1 else "") for f in present[:_LONGEST_PRODUCT]
    ]
    names += [f"{len(present) - len(names):,} more"] * (len(present) > len(names))
    return f"The example $x$ has {in_prose(names)}." if names else "The example $x$ has none of the features."


def _scores(classifier: Classifier, scores: Scores) -> Iterator[Item]:
    board, factors, density = Board(with_numbers=True), scores.factors, _is_density(scores)
    board.note(
        f"{_described(scores)} Each class's score is its prior times the chance of each feature in it."
        + " An absent feature counts too, by the chance of its absence." * (classifier.kind == "bernoulli")
    )
    if len(factors) > _LONGEST_PRODUCT:
        board.note(
            f"A product of {len(factors):,} small numbers can underflow, so add their logarithms instead."
        )
    for label, value in scores.values.items():
        score, prior = _score(scores, label), prior_shown(classifier, label)
        if len(factors) <= _LONGEST_PRODUCT:
            exponents = [decimal(Fraction(factor.times)) for factor in factors]
            rule = [
                power(chance_of(f.event, label, density), n) for f, n in zip(factors, exponents, strict=True)
            ]
            filled = [
                power(chance_shown(f.chances[label]), n) for f, n in zip(factors, exponents, strict=True)
            ]
            board.start(
                score,
                "=",
                tree.Mul((Ask("P", (Label(label),)), *rule)) if rule else Ask("P", (Label(label),)),
                "independence, given the class",
            )
            board.then(
                "=", tree.Mul((prior, *filled), spaced=True) if filled else prior, "put in the estimates"
            )
            board.then(*shown(value, _CARRIED_DIGITS, longest=20))
        elif value:
            logs = call("log", prior), _logarithm(real(value) / real(scores.prior[label]))
            board.start(
                call("log", score), "≈", tree.Add(logs), "the log prior, plus the sum of the log chances"
            )
            board.then("≈", _logarithm(value))
        else:
            board.start(score, "=", number(0), "one of its factors is 0")
    yield from board.items
    for label in (label for label in scores.values if not scores.values[label] and scores.prior[label]):
        zero = next(factor for factor in factors if not factor.chances[label])
        yield Note(
            f"One zero count, for {math(zero.event)}, rules out {math(Label(label))} "
            "whatever else the example has. Smoothing prevents that."
        )


def _logarithm(value: Fraction) -> Node:
    """To four places however large it is, because only differences of logarithms matter."""
    size = mp.log(real(value))
    return approximation(size, 5 + max(0, int(mp.log10(abs(size) or 1))))


def _posterior(scores: Scores, label: str) -> Derivation:
    board, ask, value = (
        Board(with_numbers=True),
        Ask("P", (Label(label),), (EXAMPLE,)),
        scores.posterior(label),
    )
    few = len(scores.values) <= _LONGEST_SUM
    evidence = (
        tree.Add(tuple(_score(scores, other) for other in scores.values))
        if few
        else Ask("p" if _is_density(scores) else "P", (EXAMPLE,))
    )
    board.start(
        ask, "=", tree.Div(_score(scores, label), evidence), "Bayes' rule: its share of all the scores"
    )
    if len(scores.factors) > _LONGEST_PRODUCT and few and all(scores.values.values()):
        largest = max(scores.values.values(), key=real)
        gaps = {
            other: ONE if x == largest else call("exp", _logarithm(real(x) / real(largest)))
            for other, x in scores.values.items()
        }
        board.then(
            "≈",
            tree.Div(gaps[label], tree.Add(tuple(gaps.values()))),
            "first take the largest log score from each",
        )
    else:
        parts = list(scores.values.values()) if few else [scores.evidence]
        signs, (top, *below) = zip(
            *(shown(x, _CARRIED_DIGITS, 20) for x in (scores.values[label], *parts)), strict=True
        )
        board.then(
            "≈" if "≈" in signs else "=",
            tree.Div(top, tree.Add(tuple(below)) if few else below[0]),
            "put in the scores",
        )
    if board.items[-1].relation == "=":  # type: ignore[union-attr]
        board.conclude(value)
    else:
        board.then("≈", approximation(value))
    meaning = f"The probability that the example's class is {math(Label(label))} is {percentage(value)}."
    return board.finish(Answer(scores.exact_posterior(label), float(value)), meaning)

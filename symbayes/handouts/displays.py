"""What a handout's text can show. Each function gives the passage that stands in place of its call."""

import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from functools import partial
from typing import Any

from symbayes.derivation import Cell, Derivation, Item, Note, Table
from symbayes.engine.naive_bayes.fitting import Classifier
from symbayes.errors import InputError, Source
from symbayes.expr.latex import latex
from symbayes.expr.tree import Label, Not
from symbayes.figures import Figure
from symbayes.handouts.passages import Passage, to_fill_in, unlabelled
from symbayes.model.problems import pose, problem_text
from symbayes.model.reading import read_model
from symbayes.model.structure import Problem
from symbayes.plan.naive_bayes.estimates import Factor
from symbayes.proving import proved
from symbayes.quizzes.kinds import displays
from symbayes.quizzes.kinds.brief import Cue, Symbols
from symbayes.quizzes.kinds.classification import classified_rows
from symbayes.quizzes.kinds.precision import numbers_of
from symbayes.quizzes.repeats import without_repeats
from symbayes.quizzes.values import Number
from symbayes.render.answers import closing, declarations, worked
from symbayes.solving import solve

_ADD_ONE = Number.of(1)
_WORD = re.compile("[a-z]{3,}")


@dataclass
class Desk(Cue):
    """The example in hand, and the workings that it has `shown` so far."""

    students: bool = False
    shown: list[Sequence[Item]] = field(default_factory=list)

    def passage(
        self, working: Sequence[Item], results: Sequence[Item], problem: Problem | None = None
    ) -> Passage:
        model = problem_text(problem) if problem else ""
        if self.students:
            return Passage(to_fill_in(working, problem.values if problem else {}), model, blanks=True)
        return Passage((*working, *results), model)


def model(desk: Desk) -> Passage:
    return Passage(tuple(declarations(desk.instance.model)))


def working(desk: Desk, query: str, *, symbols: Symbols = False) -> Passage:
    found = desk.worked(query, symbols)
    return solved(desk, found.problem, found.derivation)


def solved(desk: Desk, problem: Problem, derivation: Derivation) -> Passage:
    """Working that the example has already shown is referred to, and not repeated."""
    new = without_repeats(derivation.items, [("above", earlier) for earlier in desk.shown])
    desk.shown.append(derivation.items)
    results = worked(derivation, problem.query.targets)[len(derivation.items) :]
    return desk.passage(new, results, problem)


def identity(desk: Desk, name: str) -> Passage:
    problem, derivation = proved(name)
    return desk.passage(derivation.items, closing(derivation), problem)


def figure(desk: Desk, query: str) -> Passage:
    (drawn,) = displays.figure(desk, query)
    assert isinstance(drawn, Figure)
    return Passage((unlabelled(drawn) if desk.students else drawn,))


def table(
    desk: Desk,
    header: Sequence[Any],
    columns: Sequence[Any] | None = None,
    *,
    rows: Sequence[Any] | None = None,
) -> Passage:
    return Passage(tuple(displays.table(desk, header, columns, rows=rows)))


def posteriors(desk: Desk, models: Sequence[Any]) -> Passage:
    """A reference table. Each model states a prior, then the data, then the posterior to find."""
    rows = []
    for text in models:
        read = read_model(Source(str(desk.instance.exercise.path), str(text), desk.at.line if desk.at else 1))
        if len(read.statements) != 2 or len(read.queries) != 1:
            remedy = "Write, for example, p ~ Beta(a, b); k ~ Binomial(n, p); find posterior(p | k)"
            raise InputError("each row needs a prior, the data and one `find`", remedy)
        if (exact := solve(pose(read, read.queries[0])).answer.exact) is None:
            raise InputError(f"{read.queries[0].text} has no formula", "Leave it out of the table.")
        prior, data = map(latex, read.statements)
        rows.append((rf"$\begin{{aligned}} &{prior} \\ &{data} \end{{aligned}}$", Cell(exact)))
    return desk.passage([Table(("Prior and data", "Posterior"), tuple(rows))], ())


def naive_bayes(
    desk: Desk,
    features: Sequence[Any],
    rows: Sequence[Any],
    point: Sequence[Any],
    *,
    kind: str = "multinomial",
    alpha: Number = _ADD_ONE,
    prior: Sequence[Any] | None = None,
    odds: bool = False,
) -> Passage:
    """The working for the first row's class. With `odds`, only the odds between the two classes."""
    found, given = classified_rows(features, rows, point, kind, alpha, prior)
    problem = _as_problem(found.classifier, found.classifier.factors(given))
    if odds and not found.odds:
        raise InputError("this example has no odds to show", "They need two classes, neither impossible.")
    if odds:
        return desk.passage(found.odds, (), problem)
    derivation = found.derivation(found.classifier.examples.labels[0])
    return desk.passage(derivation.items, [Note(derivation.meaning)], problem)


def _as_problem(classifier: Classifier, factors: Sequence[Factor]) -> Problem | None:
    """The estimates as a model in the working's own names, where there are two classes and plain words."""
    present = [factor.event.operand if isinstance(factor.event, Not) else factor.event for factor in factors]
    words = [event.text for event in present if isinstance(event, Label)]
    names = (*classifier.classes, *words)
    if (
        len(classifier.classes) != 2
        or not 0 < len(words) == len(factors)
        or not all(map(_WORD.fullmatch, names))
    ):
        return None
    first, second = classifier.classes

    def law(name: str, chance: Callable[[str], str]) -> str:
        return f"{name} ~ Bernoulli({chance(first)} if {first} else {chance(second)})"

    def of_word(factor: Factor, label: str) -> str:
        return f"{'1 - ' * isinstance(factor.event, Not)}{factor.likelihoods[label]}"

    lines = [
        f"{first} ~ Bernoulli({classifier.prior[first]})",
        law(second, lambda label: str(int(label == second))),
        *(law(word, partial(of_word, factor)) for word, factor in zip(words, factors, strict=True)),
        law("x", lambda label: " * ".join(f"({one.likelihoods[label]})^({one.times})" for one in factors)),
        f"find P({first} | x = 1)",
    ]
    try:
        read = read_model("\n".join(lines))
    except InputError:
        # Some word means something else in the model language.
        return None
    return pose(read, read.queries[0])


def class_value(
    desk: Desk,
    features: Sequence[Any],
    rows: Sequence[Any],
    point: Sequence[Any],
    *,
    kind: str = "multinomial",
    alpha: Number = _ADD_ONE,
    prior: Sequence[Any] | None = None,
    decimals: int = 3,
) -> Number:
    """The naive Bayes posterior of the first row's class."""
    found, _ = classified_rows(features, rows, point, kind, alpha, prior)
    (posterior,) = numbers_of(found.posteriors[found.classifier.examples.labels[0]].answer)
    return Number.rounded(posterior.value, decimals)

"""Naive Bayes on a table or on labelled messages, worked by hand and confirmed."""

from collections.abc import Iterable
from fractions import Fraction
from pathlib import Path
from typing import Any

from symbayes.classifying import classified
from symbayes.engine.naive_bayes.examples import words_in
from symbayes.engine.naive_bayes.fitting import KINDS, fit, kind_named
from symbayes.engine.naive_bayes.working import Classification
from symbayes.errors import InputError
from symbayes.files.output import protecting_inputs
from symbayes.files.tables import read_table
from symbayes.jobs import classify_input as read
from symbayes.jobs.classify_input import Pairs
from symbayes.jobs.data import Data, sheet_of
from symbayes.jobs.results import Result, Results
from symbayes.notation.latex import math
from symbayes.notation.tree import Label
from symbayes.render.answers import worked
from symbayes.render.report import Section


@protecting_inputs()
def classify(
    table: Data,
    predict: Pairs | Iterable[Any],
    *,
    kind: str | None = None,
    alpha: float | Fraction | str = 1,
    prior: Pairs | None = None,
    costs: Pairs | None = None,
    label: str | None = None,
    text: str | None = None,
) -> Results:
    """The posterior of each class for one new example. Each result's `query` is its class.

    `table` is a CSV file, or columns by name. The label is the last column unless `label` names one. With
    `text`, the words in that column are counted, and `predict` is a message. `kind` is multinomial,
    bernoulli, presence, categorical or gaussian. `costs` are `false_positive` and `false_negative`, or
    the cost of getting each class wrong.

    >>> table = {"free": [3, 1], "meeting": [1, 3], "class": ["spam", "ham"]}
    >>> classify(table, [2, 0], kind="multinomial")[0].exact
    4/5
    """
    if kind is None and text is None:
        raise InputError("which kind of naive Bayes?", f"Give --kind, one of {', '.join(KINDS)}.")
    kind, titles = kind_named(kind or "multinomial"), [title for title in (label, text) if title]
    sheet = read_table(Path(table), titles) if isinstance(table, str | Path) else sheet_of(table)
    if text is None:
        examples = read.examples_in(sheet, kind, label)
    elif kind in ("categorical", "gaussian") or not isinstance(predict, str):
        raise InputError(
            "--text counts the words of a message",
            "Predict a message, with --kind multinomial, bernoulli or presence.",
        )
    else:
        examples = read.messages_in(sheet, text, label)
    classes = fit(examples, kind).classes
    point = words_in(str(predict)) if text else read.point_from(predict, examples, kind)
    return _results(
        classified(
            examples,
            kind,
            point,
            read.number_from(alpha, "alpha"),
            None if prior is None else read.prior_from(prior, classes),
            None if costs is None else read.costs_from(costs, classes),
        )
    )


def _results(found: Classification) -> Results:
    opening = Section("Estimates", found.estimates), Section("Scores", found.scores)
    results = tuple(
        Result(label, found.derivation(label), Section(f"Posterior of {math(Label(label))}", worked(own)))
        for label, own in found.posteriors.items()
    )
    odds = (Section("As odds", found.odds),) if found.odds else ()
    title = f"{found.classifier.kind.replace('presence', 'presence-only').capitalize()} naive Bayes"
    return Results(title, results, opening, (*odds, Section("Decision", found.decision)))

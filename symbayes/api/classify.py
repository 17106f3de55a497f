"""Naive Bayes on a table or on labelled messages, worked by hand and confirmed."""

from collections.abc import Iterable
from dataclasses import replace
from fractions import Fraction
from typing import Unpack

from symbayes.api import classify_input as read
from symbayes.api.classify_input import Pairs
from symbayes.api.classify_table import CLASS_TITLES, examples_in, messages_in
from symbayes.api.results import Result, Results
from symbayes.api.tabular.loading import Data, TableOptions, load
from symbayes.api.tabular.selection import Selection, TableUse, plural
from symbayes.classifying import Classification, classified, positive_class
from symbayes.derivation import Note
from symbayes.engine.naive_bayes.examples import Point, words_in
from symbayes.engine.naive_bayes.fitting import KINDS, fit, kind_named
from symbayes.errors import InputError
from symbayes.expr.latex import math
from symbayes.expr.tree import Label
from symbayes.io.cells import is_number
from symbayes.io.output import protecting_inputs
from symbayes.render.answers import worked
from symbayes.render.prose import escaped
from symbayes.render.report import Section


@protecting_inputs()
def classify(
    table: Data,
    predict: Pairs | Iterable[object],
    *,
    kind: str | None = None,
    alpha: float | Fraction | str = 1,
    prior: Pairs | None = None,
    costs: Pairs | None = None,
    label: str | int | None = None,
    text: str | int | None = None,
    match_case: bool = False,
    **options: Unpack[TableOptions],
) -> Results:
    """The posterior of each class for one new example. Each result's `query` is its class.

    `table` is a CSV file, a workbook, or columns by name. `label` names the column of classes, where the
    table does not show it. With `text`, the words in that column are counted, and `predict` is a message.
    `kind` is multinomial, bernoulli, presence, categorical or gaussian. `costs` are `false_positive` and
    `false_negative`, or the cost of getting each class wrong. `options` settle doubts about the table.
    The positive class comes first, and the others in the order of their names.

    >>> table = {"free": [3, 1], "meeting": [1, 3], "class": ["spam", "ham"]}
    >>> classify(table, [2, 0], kind="multinomial")[0].exact
    4/5
    """
    label = None if label is None else str(label)
    text = None if text is None else str(text)
    if kind is None and text is None:
        raise InputError("which kind of naive Bayes?", f"Give --kind, one of {', '.join(KINDS)}.")
    kind = kind_named(kind or "multinomial")
    if text is not None and (kind in ("categorical", "gaussian") or not isinstance(predict, str)):
        remedy = "Predict a message, with --kind multinomial, bernoulli or presence."
        raise InputError("--text counts the words of a message", remedy)
    example = read.example_from(predict) if text is None else []
    titles = [title for title in (label, text) if title and not is_number(title)]
    if isinstance(example, dict):
        titles += example
    sheet = load(table, [*titles, *CLASS_TITLES], (), options)
    selection = Selection(sheet, options, None if text is None else sheet.column(text))
    point: Point
    if text is None:
        training = examples_in(selection, kind, label, read.given_by(example), match_case)
    else:
        training = messages_in(selection, text, label, match_case)
    classes, use = sorted(fit(training.examples, kind).classes), training.use
    point = read.point_from(example, training, kind, match_case) if text is None else words_in(str(predict))
    stated = options.get("positive")
    positive = positive_class(classes) if stated is None else read.name_among(str(stated), classes, "class")
    classes.sort(key=lambda name: name != positive)
    if costs is not None and positive is not None:
        use = replace(use, notes=(*use.notes, f"The positive class is {positive}."))
    found = classified(
        replace(training.examples, positive=positive),
        kind,
        point,
        read.number_from(alpha, "alpha"),
        None if prior is None else read.prior_from(prior, classes),
        None if costs is None else read.costs_from(costs, classes, positive),
    )
    return _results(found, use)


def _account(use: TableUse) -> Note:
    parts = [f"the class is the {plural('column', use.columns['class'])}"]
    if "text" in use.columns:
        parts.append(f"the messages are the {plural('column', use.columns['text'])}")
    else:
        features = use.columns["features"]
        parts.append(
            f"the {'features are' if features[1:] else 'feature is'} the {plural('column', features)}"
        )
    return Note(escaped(f"{use.opening()}: {'; '.join(parts)}. {use.remarks()}".strip()))


def _results(found: Classification, use: TableUse) -> Results:
    opening = Section("Estimates", (_account(use), *found.estimates)), Section("Scores", found.scores)
    results = tuple(
        Result(label, found.derivation(label), Section(f"Posterior of {math(Label(label))}", worked(own)))
        for label, own in found.posteriors.items()
    )
    odds = (Section("As odds", found.odds),) if found.odds else ()
    title = f"{found.classifier.kind.replace('presence', 'presence-only').capitalize()} naive Bayes"
    return Results(title, results, opening, (*odds, Section("Decision", found.decision)), use)

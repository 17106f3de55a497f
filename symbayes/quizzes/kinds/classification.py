"""Naive Bayes on a drawn table."""

from collections.abc import Sequence
from fractions import Fraction
from typing import Any

from symbayes.classifying import Classification, classified
from symbayes.engine.naive_bayes.examples import Entry, Point, from_table
from symbayes.engine.naive_bayes.fitting import Classifier, kind_named
from symbayes.errors import InputError, did_you_mean
from symbayes.mistakes.classification import wrong_posteriors
from symbayes.plan.naive_bayes.estimates import Factor, NormalDensity
from symbayes.quizzes.key_schema import Kind
from symbayes.quizzes.kinds.answers import key_text, separated, wrong_values
from symbayes.quizzes.kinds.brief import Brief
from symbayes.quizzes.kinds.displays import spread
from symbayes.quizzes.kinds.precision import numbers_of
from symbayes.quizzes.paper import Part
from symbayes.quizzes.values import Number

_ADD_ONE = Number.of(1)


def classify(
    brief: Brief,
    features: Sequence[Any],
    rows: Sequence[Any],
    point: Sequence[Any],
    *,
    of: str,
    kind: str = "multinomial",
    alpha: Number = _ADD_ONE,
    prior: Sequence[Any] | None = None,
    decimals: int | None = None,
) -> Part:
    result, given = classified_rows(features, rows, point, kind, alpha, prior)
    if of not in result.classes:
        raise InputError(f"no row is of the class {of}", did_you_mean(of, result.classes))
    derivation = result.derivation(of)
    wrong = [(one, numbers_of(one.answer)) for one in wrong_posteriors(result.classifier, given, of)]
    settled, flaws = separated(numbers_of(derivation.answer), wrong, decimals)
    brief.flaws |= flaws | (
        {"the class is certain or impossible"} if derivation.answer.value in (0, 1) else set()
    )
    brief.numbers = (settled.numbers[0].blank("", settled.decimals or 0),)
    brief.own_model, query = _as_model(
        result.classifier, result.classifier.factors(given), of, brief.outline.label
    )
    return brief.part(
        kind=Kind.NUMBER, solution=derivation.items, answer=derivation.answer, meaning=derivation.meaning,
        key=key_text(derivation.answer, settled, brief.numbers), blanks=brief.numbers, query=query,
        quantity="P", decimals=settled.decimals, wrong_answers=wrong_values(settled), lines=10,
    )  # fmt: skip


def classified_rows(
    features: Sequence[Any],
    rows: Sequence[Any],
    point: Sequence[Any],
    kind: str,
    alpha: Number,
    prior: Sequence[Any] | None,
) -> tuple[Classification, Point]:
    """Each row ends with its class. `prior` follows the order in which the classes first appear."""
    names, table, kind = [str(name) for name in spread(features)], list(map(spread, rows)), kind_named(kind)
    if len(set(names)) != len(names) or any(
        len(row) != len(names) + 1 for row in (*table, [*spread(point), ""])
    ):
        raise InputError("the point needs one value for each feature, and each row its class as well")
    labels = [str(row[-1]) for row in table]
    classes = list(dict.fromkeys(labels))
    if prior is not None and len(prior) != len(classes):
        raise InputError(f"the prior needs a probability for each of {', '.join(classes)}")
    examples = from_table(names, ([_entry(cell, kind) for cell in row[:-1]] for row in table), labels)
    given = {name: _entry(cell, kind) for name, cell in zip(names, spread(point), strict=True)}
    stated = {label: Number.of(p).value for label, p in zip(classes, prior, strict=True)} if prior else None
    return classified(examples, kind, given, alpha.value, stated), given


def _entry(cell: object, kind: str) -> Entry:
    if kind == "categorical":
        return str(cell)
    value = Number.of(cell).value
    if value < 0 and kind != "gaussian":
        raise InputError(f"a count cannot be {cell}")
    return value


def _as_model(classifier: Classifier, factors: Sequence[Factor], of: str, part: str) -> tuple[str, str]:
    """The fitted classifier and the question in the model language, with the classes numbered."""
    classes, name = classifier.classes, f"class_{part.lstrip('0123456789') or 'a'}"
    weights = ", ".join(f"{place}: {classifier.prior[label]}" for place, label in enumerate(classes, 1))
    lines, observed = [f"{name} ~ Choice({weights})"], []
    for count, factor in enumerate(factors, 1):
        laws = [_law(factor.likelihoods[label], factor.times) for label in classes]
        cases = "".join(f"{law} if {name} = {place} else " for place, law in enumerate(laws[:-1], 1))
        lines.append(f"{name}_feature_{count} ~ {cases}{laws[-1]}")
        chance = factor.likelihoods[of]
        observed.append(f"{name}_feature_{count} = {chance.x if isinstance(chance, NormalDensity) else 1}")
    conditions = f" | {', '.join(observed)}" if observed else ""
    return "\n".join(lines), f"P({name} = {classes.index(of) + 1}{conditions})"


def _law(chance: Fraction | NormalDensity, times: Fraction | int) -> str:
    if isinstance(chance, NormalDensity):
        return f"Normal({chance.mean}, {chance.variance})"
    return f"Bernoulli({chance})" if times == 1 else f"Bernoulli(({chance})^({times}))"

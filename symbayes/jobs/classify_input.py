"""A table as labelled examples, and the options of `classify` as numbers."""

import csv
import re
import unicodedata
from collections.abc import Iterable, Mapping, Sequence
from fractions import Fraction
from typing import Any

from symbayes import limits
from symbayes.engine.naive_bayes.examples import Entry, Examples, Point, from_messages, from_table
from symbayes.errors import InputError, Refusal, did_you_mean
from symbayes.files.tables import Sheet, heading
from symbayes.jobs.data import ROW_NUMBERS

Pairs = str | Mapping[str, Any]
"""Values by name, as a mapping or as "a=0.6,b=0.4"."""

_MOST_CLASSES = 100
_NUMBER = re.compile(
    r"([-+]?(?:\d{1,30}\.?\d{0,30}|\.\d{1,30})(?:[eE][-+]?\d{1,2})?|\d{1,30}/0*[1-9]\d{0,29}) ?(%?)", re.ASCII
)
_YES_NO = dict.fromkeys(["yes", "y", "true", "t"], Fraction(1)) | dict.fromkeys(
    ["no", "n", "false", "f"], Fraction(0)
)
_NOT_KNOWN = ("", "?")
_ERRORS = {"falsepositive": 1, "fp": 1, "falsenegative": 0, "fn": 0}


def number_from(value: Any, role: str) -> Fraction:
    if not (match := _NUMBER.fullmatch(str(value).strip().replace("−", "-"))):
        raise InputError(
            f"{role} is not a number: {str(value)[:40]!r}", "Write a number such as 2, 0.5 or 1/3."
        )
    return Fraction(match[1]) / (100 if match[2] else 1)


def _split(text: str) -> list[str]:
    """At commas or, so that decimal commas can be used, at semicolons."""
    separator = ";" if ";" in text else ","
    cells = [
        cell.strip()
        for cell in next(csv.reader([" ".join(text.split())], delimiter=separator, skipinitialspace=True), [])
    ]
    return [re.sub(r"(?<=\d),(?=\d)", ".", cell) for cell in cells] if separator == ";" else cells


def _pairs(given: Pairs, option: str, example: str) -> list[tuple[str, Any]]:
    if not isinstance(given, str):
        return [(str(name), value) for name, value in given.items()]
    pairs = [cell.rpartition("=") for cell in _split(given)]
    if not pairs or not all(name for name, _, _ in pairs):
        raise InputError(f"{option} needs a name before each value", f"Write {example}.")
    return [(name.strip(), value.strip()) for name, _, value in pairs]


def _by_name(pairs: Iterable[tuple[str, Any]], names: Sequence[str], noun: str) -> dict[str, Any]:
    found, spelt = {}, {name.casefold(): name for name in names}
    for typed, value in pairs:
        if (name := spelt.get(typed.casefold())) is None:
            raise InputError(
                f"there is no {noun} called {typed}",
                did_you_mean(typed, names, f"There are: {', '.join(names[:20])}."),
            )
        if name in found:
            raise InputError(f"{name} is given twice", "Keep one of them.")
        found[name] = value
    return found


def prior_from(given: Pairs, classes: Sequence[str]) -> dict[str, Fraction]:
    """One class may be left out, and has what remains. Whole numbers are ratios."""
    if isinstance(given, str) and given.strip().lower() in ("uniform", "equal"):
        return dict.fromkeys(classes, Fraction(1, len(classes)))
    stated = _by_name(_pairs(given, "the prior", f"{classes[0]}=0.6,{classes[-1]}=0.4"), classes, "class")
    prior = {label: number_from(value, f"the prior of {label}") for label, value in stated.items()}
    whole, missing = sum(prior.values(), Fraction(0)), [label for label in classes if label not in prior]
    if len(missing) == 1:
        return prior | {missing[0]: 1 - whole}
    # Floats such as 1/3 and 2/3 from Python miss 1 by a rounding error.
    if (
        whole > 0
        and not missing
        and (all(x.denominator == 1 for x in prior.values()) or abs(whole - 1) < 1e-12)
    ):
        return {label: x / whole for label, x in prior.items()}
    return prior


def costs_from(given: Pairs, classes: Sequence[str]) -> dict[str, Fraction]:
    """A false positive takes a member of the second class for the first."""
    example = f"false_positive=9,false_negative=1, or by the class missed: {classes[0]}=1,{classes[-1]}=9"
    if isinstance(given, str) and "=" not in given and len(values := _split(given)) == 2:
        given = dict(zip(("false_positive", "false_negative"), values, strict=True))
    pairs = _pairs(given, "costs", example)
    if len(classes) == 2:
        pairs = [
            (classes[_ERRORS[heading(name)]] if heading(name) in _ERRORS else name, x) for name, x in pairs
        ]
    stated = _by_name(pairs, classes, "class")
    costs = {label: number_from(stated[label], "a cost") for label in classes if label in stated}
    if len(costs) < len(classes) or min(costs.values()) < 0 or not any(costs.values()):
        raise InputError(
            "each kind of error needs a cost of at least 0, and some cost above 0", f"Write {example}."
        )
    return costs


def _one_spelling(cells: Iterable[str]) -> list[str]:
    """Sunny and sunny are one value, spelt as it first was."""
    spelt: dict[str, str] = {}
    return [spelt.setdefault(_folded(cell), cell) for cell in cells]


def _folded(value: str) -> str:
    """Without what varies in typing a word: letter case, width, spaces and a full stop."""
    return " ".join(unicodedata.normalize("NFKC", value).casefold().split()).removesuffix(".")


def _labels(sheet: Sheet, column: int) -> list[str]:
    if not sheet.rows:
        raise InputError("has no rows of examples", "Put them under the column titles.", sheet.name)
    if len(sheet.rows) > limits.OBSERVATIONS:
        raise Refusal(f"has more than the limit of {limits.OBSERVATIONS:,} rows", "Use a sample.", sheet.name)
    for row in sheet.rows:
        if not row.cells[column]:
            raise InputError(
                f"has no label in column {sheet.header[column]}",
                "Fill it in, or remove the row.",
                sheet.place(row),
            )
    labels = _one_spelling(row.cells[column] for row in sheet.rows)
    if len(set(labels)) > _MOST_CLASSES:
        cause = f"column {sheet.header[column]} has more than the limit of {_MOST_CLASSES} classes"
        raise InputError(cause, "Name the column of labels with --label.", sheet.name)
    return labels


def _column(sheet: Sheet, column: int, kind: str) -> Sequence[Entry]:
    cells = [row.cells[column] for row in sheet.rows]
    if kind == "categorical":
        return _one_spelling("" if cell in _NOT_KNOWN else cell for cell in cells)
    if kind != "gaussian" and all(cell.lower() in _YES_NO for cell in cells):
        return [_YES_NO[cell.lower()] for cell in cells]
    if not any(cell.lstrip("+-−.,")[:1].isdigit() for cell in cells):
        remedy = (
            "Use --kind categorical for named values, --text for messages, or --label if it is the class."
        )
        raise InputError(f"column {sheet.header[column]} holds words, not numbers", remedy, sheet.name)
    values = [number.value for number in sheet.numbers(column)]
    for row, value in zip(sheet.rows, values, strict=True):
        if value < 0 and kind != "gaussian":
            raise InputError(
                f"a count in column {sheet.header[column]} is negative",
                "For measurements, use --kind gaussian.",
                sheet.place(row),
            )
    return values


def messages_in(sheet: Sheet, text: str, label: str | None) -> Examples:
    column = sheet.column(text)
    others = [position for position in range(len(sheet.header)) if position != column]
    if not others or (label and sheet.column(label) == column):
        raise InputError(
            "needs a column of labels beside the messages", "Add one, or name it with --label.", sheet.name
        )
    titled = sheet.column(label) if label else sheet.find("label", "class")
    labels = _labels(sheet, titled if titled in others else others[-1])
    return from_messages((row.cells[column] for row in sheet.rows), labels)


def examples_in(sheet: Sheet, kind: str, label: str | None) -> Examples:
    """A column that only numbers the rows is not a feature."""
    last = sheet.column(label) if label else len(sheet.header) - 1
    labels = _labels(sheet, last)
    columns = [
        column
        for column, title in enumerate(sheet.header)
        if column != last
        and not (
            heading(title) in ROW_NUMBERS
            and len({row.cells[column] for row in sheet.rows}) == len(sheet.rows)
        )
    ]
    features = [sheet.header[sheet.column(sheet.header[column])] for column in columns]
    return from_table(
        features, zip(*(_column(sheet, column, kind) for column in columns), strict=True), labels
    )


def point_from(given: Pairs | Iterable[Any], examples: Examples, kind: str) -> Point:
    """Values in the order of the columns, or by name. `?` is a value that is not known."""
    features = examples.features
    if isinstance(given, Mapping) or (
        isinstance(given, str) and all(re.match(r"[^<>=]+=", cell) for cell in _split(given) or [""])
    ):
        values = _by_name(_pairs(given, "the example", "a=1,b=2"), features, "feature")
    else:
        cells = _split(given) if isinstance(given, str) else list(given)
        if len(cells) != len(features):
            cause = f"the example needs {len(features)} values, one for each feature, but has {len(cells)}"
            raise InputError(cause, f"Give one for each of: {', '.join(features[:20])}.")
        values = dict(zip(features, cells, strict=True))
    may_skip = kind in ("categorical", "gaussian")
    known = {
        name: str(x).strip()
        for name, x in values.items()
        if not (may_skip and (x is None or str(x) in _NOT_KNOWN))
    }
    return {name: _value(name, text, examples, kind) for name, text in known.items()}


def _value(feature: str, text: str, examples: Examples, kind: str) -> Entry:
    if kind == "categorical":
        spelt = {_folded(str(row[feature])): row[feature] for row in examples.rows if feature in row}
        return spelt.get(_folded(text), text)
    if kind != "gaussian" and text.lower() in _YES_NO:
        return _YES_NO[text.lower()]
    value = number_from(text, f"the example's {feature}")
    if kind != "gaussian" and not 0 <= value <= limits.OBSERVATIONS:
        raise InputError(
            f"the example's {feature} is out of range", f"A count is between 0 and {limits.OBSERVATIONS:,}."
        )
    return value

"""The new example and the options of `classify`, as numbers and names."""

import csv
import re
from collections.abc import Iterable, Mapping, Sequence
from fractions import Fraction
from itertools import permutations

from symbayes import limits
from symbayes.api.classify_table import Given, Training, same_value
from symbayes.api.tabular.selection import option_text
from symbayes.engine.naive_bayes.examples import Entry, Point
from symbayes.errors import InputError, did_you_mean, in_prose
from symbayes.io.cells import fold, is_ambiguous, is_missing, is_number, parse_number, truth_of
from symbayes.io.titles import heading

Pairs = str | Mapping[str, object]
"""Values by name, as a mapping or as "a=0.6,b=0.4"."""

_FRACTION = re.compile(r"\d{1,30}/0*[1-9]\d{0,29}", re.ASCII)
_ERRORS = ("falsepositive", "fp", "falsenegative", "fn")


def number_from(value: object, role: str, mark: str = ".") -> Fraction:
    """`mark` is the decimal mark where the text leaves that open."""
    text = str(value).strip()
    if _FRACTION.fullmatch(text):
        return Fraction(text)
    if not (number := parse_number(text, mark) or parse_number(text, ".") or parse_number(text, ",")):
        raise InputError(f"{role} is not a number: {text[:40]!r}", "Write a number such as 2, 0.5 or 1/3.")
    if is_ambiguous(text) and isinstance(value, str) and mark not in text:
        remedy = f"Write {re.sub('[.,]', '', text)} or {re.sub('[.,]', mark, text)}."
        raise InputError(f"{role}, {text}, is ambiguous", remedy)
    return number.value


def _split(text: str) -> list[str]:
    """At commas or, so that decimal commas can be used, at semicolons."""
    reader = csv.reader(
        [" ".join(text.split())], delimiter=";" if ";" in text else ",", skipinitialspace=True
    )
    return [cell.strip() for cell in next(reader, [])]


def _pairs(given: Pairs, option: str, example: str) -> list[tuple[str, object]]:
    if not isinstance(given, str):
        return [(str(name), value) for name, value in given.items()]
    pairs = [cell.rpartition("=") for cell in _split(given)]
    if not pairs or not all(name for name, _, _ in pairs):
        raise InputError(f"{option} needs a name before each value", f"Write {example}.")
    return [(name.strip(), value.strip()) for name, _, value in pairs]


def name_among(typed: str, names: Sequence[str], noun: str) -> str:
    """The name that is spelt as typed or, failing that, but for its case or the form of its number."""
    if typed in names:
        return typed
    for name in names:
        if same_value(name, False) == same_value(typed, False):
            return name
    remedy = did_you_mean(typed, names, f"There are: {', '.join(names[:20])}.")
    raise InputError(f"there is no {noun} called {typed}", remedy)


def _by_name(pairs: Iterable[tuple[str, object]], names: Sequence[str], noun: str) -> dict[str, object]:
    found = {}
    for typed, value in pairs:
        if (name := name_among(typed, names, noun)) in found:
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


def costs_from(given: Pairs, classes: Sequence[str], positive: str | None) -> dict[str, Fraction]:
    """The cost of getting each class wrong. A false negative gets the `positive` class wrong."""
    example = f"false_positive=9,false_negative=1, or by the class missed: {classes[0]}=1,{classes[-1]}=9"
    if isinstance(given, str) and "=" not in given and len(values := _split(given)) == 2:
        given = dict(zip(("false_positive", "false_negative"), values, strict=True))
    pairs = _pairs(given, "costs", example)
    if any(heading(name) in _ERRORS for name, _ in pairs):
        by_class = ",".join(f"{label}=1" for label in classes[:5])
        if len(classes) > 2:
            remedy = f"Give the cost of getting each class wrong: {by_class}."
            raise InputError("false positives and negatives need just two classes", remedy)
        if positive is None:
            remedy = (
                f"Say which, as in --positive {option_text(classes[0])}, "
                f"or give the cost of getting each class wrong: {by_class}."
            )
            raise InputError(
                f"cannot tell which class is the positive one: {in_prose(classes, 'or')}", remedy
            )
        (negative,) = set(classes) - {positive}
        missed = {"falsepositive": negative, "fp": negative, "falsenegative": positive, "fn": positive}
        pairs = [(missed.get(heading(name), name), cost) for name, cost in pairs]
    stated = _by_name(pairs, classes, "class")
    costs = {label: number_from(stated[label], "a cost") for label in classes if label in stated}
    if len(costs) < len(classes) or min(costs.values()) < 0 or not any(costs.values()):
        raise InputError(
            "each kind of error needs a cost of at least 0, and some cost above 0", f"Write {example}."
        )
    return costs


def example_from(typed: Pairs | Iterable[object]) -> dict[str, object] | list[object]:
    """The new example's values, by name or in the order of the columns."""
    if hasattr(typed, "items"):
        return {str(name): value for name, value in typed.items()}
    if not isinstance(typed, str):
        return list(typed)
    cells = _split(typed)
    if cells and all(re.match(r"[^<>=]+=", cell) for cell in cells):
        pairs = _pairs(typed, "the example", "a=1,b=2")
        return _by_name(pairs, [name for name, _ in pairs], "feature")
    return list(cells)


def given_by(example: dict[str, object] | list[object]) -> Given:
    if isinstance(example, dict):
        return Given(frozenset(map(fold, example)))
    return Given(length=len(example), values=tuple(fold(str(value)) for value in example))


def point_from(
    example: dict[str, object] | list[object], training: Training, kind: str, match_case: bool
) -> Point:
    """The example in the table's own terms. `?` is a value that is not known."""
    features = training.examples.features
    if isinstance(example, dict):
        values = _by_name(example.items(), features, "feature")
    elif len(example) == len(features):
        values = dict(zip(features, example, strict=True))
        if kind == "categorical":
            _refuse_other_order(values, training)
    else:
        cause = f"the example needs {len(features)} values, one for each feature, but has {len(example)}"
        remedy = f"Give one for each of: {', '.join(features[:20])}."
        if left_out := training.use.columns_left_out:
            titles = in_prose(
                f"{column.title or 'one with no title'} ({column.reason})" for column in left_out[:5]
            )
            remedy += f" These columns are left out, unless --features lists them: {titles}."
        raise InputError(cause, f"{remedy} The class is {training.use.columns['class'][0]}; see --label.")
    may_skip = kind in ("categorical", "gaussian")
    return {
        name: _value(name, values[name], training, kind, match_case)
        for name in features
        if name in values and not (may_skip and (values[name] is None or is_missing(str(values[name]))))
    }


def _refuse_other_order(values: dict[str, object], training: Training) -> None:
    """A word that its own column never holds, but another does, is more likely misplaced than new."""
    rows = training.examples.rows
    seen = {name: {fold(str(row[name])) for row in rows if name in row} for name in values}
    typed = {name: fold(str(value)) for name, value in values.items()}
    new = [name for name, word in typed.items() if word not in seen[name] and truth_of(word) is None]
    for name, other in permutations(new, 2):
        if typed[name] in seen[other] and not is_number(typed[name]):
            cause = f"the example has {values[name]} for {name}, but that is a value of {other}"
            remedy = f"The order is {', '.join(values)}. Or name each value, as in {other}={values[name]}."
            raise InputError(cause, remedy)


def _value(feature: str, value: object, training: Training, kind: str, match_case: bool) -> Entry:
    text = str(value).strip()
    if kind == "categorical":
        seen = sorted({str(row[feature]) for row in training.examples.rows if feature in row})
        return _category(text, seen, match_case)
    if kind != "gaussian" and (truth := truth_of(text)) is not None:
        return Fraction(truth)
    number = number_from(
        value, f"the example's {feature}", training.marks[feature] if isinstance(value, str) else "."
    )
    if kind != "gaussian" and not 0 <= number <= limits.OBSERVATIONS:
        remedy = f"A count is between 0 and {limits.OBSERVATIONS:,}."
        raise InputError(f"the example's {feature} is out of range", remedy)
    return number


def _category(text: str, seen: Sequence[str], match_case: bool) -> str:
    """The table's spelling of a value, or the value as it is if the table never has it."""
    if text in seen:
        return text
    truths = {truth_of(value): value for value in seen}
    if None not in truths and len(truths) == len(seen) and truth_of(text) in truths:
        return truths[truth_of(text)]
    for typed_mark, mark in ("..", ",,", ".,", ",."):
        for value in seen:
            if same_value(value, match_case, mark) == same_value(text, match_case, typed_mark):
                return value
    return text

"""`sample(WHAT, COUNT, decimals = 1, distinct = yes, sorted = yes)`: simulated data."""

import re
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from fractions import Fraction
from typing import Any

from symbayes.distributions.catalogue import FAMILIES
from symbayes.distributions.densities import family_of
from symbayes.distributions.samplers import Draw
from symbayes.distributions.sampling import can_sample, draw_from
from symbayes.errors import InputError, Source, Span, did_you_mean
from symbayes.expr.evaluate import Evaluator
from symbayes.expr.tree import Dist, Name
from symbayes.model.reading import read_model
from symbayes.quizzes.authoring.formulas import Formula, Unfit, numbers_in
from symbayes.quizzes.stream import Stream
from symbayes.quizzes.values import Number, Value

MOST_VALUES = 1000
_TRIES_FOR_A_NEW_VALUE = 50
_OPTIONS = ("decimals", "distinct", "sorted")
_USAGE = "Write, for example, sample(Normal(mu, sd = 2), 5, decimals = 1) or sample(1..9, 4)."

Rule = Callable[[Stream, Mapping[str, Value]], Value]


def simulation(source: Source, known: tuple[str, ...], rule_for: Callable[[str], Rule]) -> Rule:
    """WHAT is a distribution, a list or a range. In a distribution, i counts the values from 1."""
    at = Span(source, 0, len(source.text))
    what, *others = _arguments(source.text.removeprefix("sample(").removesuffix(")"))
    options = {key.strip(): value.strip() for key, sign, value in (a.partition("=") for a in others) if sign}
    counts = [other for other in others if "=" not in other]
    if counts[1:] or not what or not source.text.endswith(")"):
        raise InputError("this sample cannot be read", _USAGE, at)
    for key, value in options.items():
        if key not in _OPTIONS:
            raise InputError(f"sample has no option {key}", did_you_mean(key, _OPTIONS, _USAGE), at)
        if not re.fullmatch(r"\d{1,2}" if key == "decimals" else "yes|no|true|false", value):
            raise InputError(f"{key} cannot be {value}", _USAGE, at)

    def piece(text: str) -> Source:
        return Source(source.name, text, source.first_line)

    if re.match(r"[A-Z]\w+\(", what):
        one = _from_family(piece(what), known, int(options["decimals"]) if "decimals" in options else None)
    else:
        one = _from_list(what, rule_for)
    if not counts:
        return one
    chosen = {key for key, value in options.items() if value in ("yes", "true")}
    return _Several(one, Formula.read(piece(counts[0]), known), "distinct" in chosen, "sorted" in chosen)


def _arguments(text: str) -> Iterator[str]:
    depth = start = 0
    for place, sign in enumerate(text):
        depth += (sign in "([") - (sign in ")]")
        if sign == "," and not depth:
            yield text[start:place].strip()
            start = place + 1
    yield text[start:].strip()


def _from_list(text: str, rule_for: Callable[[str], Rule]) -> Rule:
    if not text.startswith("["):
        rule = rule_for(text)
        return lambda stream, values: _one_of(stream, rule(stream, values), text.isidentifier())
    items: list[Value] = []
    for item in _arguments(text[1:-1]):
        number = Number.typed(item)
        items.append(item.strip("\"'") if number is None else number)
    return lambda stream, values: stream.pick(items)


def _one_of(stream: Stream, value: Value, named: bool) -> Value:
    """A drawn list is sampled from; a sample inside a sample is a row of a matrix."""
    return stream.pick(value) if named and isinstance(value, tuple) else value


def _from_family(source: Source, known: tuple[str, ...], decimals: int | None) -> Rule:
    at = Span(source, 0, len(source.text))
    model = read_model(Source(source.name, f"sampled ~ {source.text}", source.first_line), known)
    law = model.variables["sampled"].distribution
    family = family_of(law)
    if not (isinstance(law, Dist) and family and can_sample(family)):
        names = ", ".join(name for name, other in FAMILIES.items() if can_sample(other))
        raise InputError("this cannot be simulated", f"Use a list, or one of {names}.", at)
    if decimals is None and not family.support.whole:
        raise InputError("these values must be rounded to be printed", "Add decimals = 1, or the like.", at)
    formulas = [Formula.of(argument, (*known, "i")) for argument in law.args]

    def spelt(result: Draw) -> Value:
        if isinstance(result, Sequence):
            return tuple(map(spelt, result))
        return Number.rounded(Fraction(result), decimals or 0)

    def rule(stream: Stream, values: Mapping[str, Value]) -> Value:
        given = {"i": Number.of(1), **values}
        arguments = dict(zip(family.parameters, (f.evaluated(given) for f in formulas), strict=True))
        check = Evaluator(arguments)
        for name, domain in family.parameters.items():
            if not domain.contains(arguments[name], check):
                raise InputError(f"{family.name}'s {name} must be {domain}", "Change its range.", at)
        if family.requires and not check.holds(family.formula(family.requires, _names(family.parameters))):
            raise InputError(f"{family.name} needs {family.requires}", "Change the ranges.", at)
        try:
            return spelt(draw_from(family, arguments, stream))
        except (ArithmeticError, ValueError):
            raise Unfit(f"`{source.text}` gave a number too large or small to use") from None

    return rule


def _names(parameters: Mapping[str, object]) -> list[Name]:
    return [Name(name) for name in parameters]


@dataclass(frozen=True)
class _Several:
    one: Rule
    count: Formula
    distinct: bool
    ordered: bool

    def __call__(self, stream: Stream, values: Mapping[str, Value]) -> Value:
        count = self.count.number(values).whole()
        if not 1 <= count <= MOST_VALUES:
            raise InputError(f"a sample has from 1 to {MOST_VALUES:,} values, not {count:,}")
        found: list[Any] = []
        for _ in range(count * _TRIES_FOR_A_NEW_VALUE):
            value = self.one(stream, {**values, "i": Number.of(len(found) + 1)})
            if not (self.distinct and value in found):
                found.append(value)
            if count * sum(1 for _ in numbers_in(value)) > MOST_VALUES:
                raise InputError(f"this sample is larger than the limit of {MOST_VALUES:,} values")
            if len(found) == count:
                return tuple(sorted(found) if self.ordered else found)
        raise Unfit(f"there are not {count} distinct values to sample")

"""An exercise's `draw:` section: a rule for each name, applied in order."""

import re
from collections.abc import Callable, Collection, Mapping
from dataclasses import dataclass

from symbayes.errors import InputError, Source, SymbayesError
from symbayes.expr.tree import Name
from symbayes.parsing.parser import parse_expression
from symbayes.quizzes.authoring.entries import Entry
from symbayes.quizzes.authoring.formulas import Formula
from symbayes.quizzes.authoring.ranges import Range
from symbayes.quizzes.authoring.simulation import Rule, simulation
from symbayes.quizzes.stream import Stream
from symbayes.quizzes.values import Number, Value

_RANGE = re.compile(r"(.+?)\.\.\.?(.+?)(?:\s(?:by|step)\s(.+?))?(?:\sexcept\s(.+))?", re.DOTALL)
_DASHED = re.compile(r"([\d.]+%?) ?[-–] ?([\d.]+%?)")
_ROUND = re.compile(r"round\((.+?)(?:,\s*(?:decimals\s*=\s*)?(\d{1,2})\s*)?\)", re.DOTALL)
_OPERATOR = re.compile(r"[+*/^=<>]|\s-\s|\w[(\[]|^\[|\w\.\.\w")
_KEYWORDS = ("true", "false", "none", "in", "is", "loop", "self", "answer", "denominator")

Step = Callable[[Stream, dict[str, Value]], None]


@dataclass(frozen=True)
class Draws:
    names: tuple[str, ...]
    steps: tuple[Step, ...]

    def draw(self, stream: Stream) -> dict[str, Value]:
        """Each name has a stream of its own, so that changing one rule leaves other values alone."""
        values: dict[str, Value] = {}
        for step in self.steps:
            step(stream, values)
        return values


def read_draws(
    entries: Mapping[str, Entry], reserved: Collection[str], changes: Mapping[str, Entry]
) -> Draws:
    """`changes` replace the rules for some names, inside rows too."""
    return _Reader({*_KEYWORDS, *reserved}, changes).draws(entries, ())


@dataclass(frozen=True)
class _Reader:
    reserved: Collection[str]
    changes: Mapping[str, Entry]

    def draws(self, entries: Mapping[str, Entry], earlier: tuple[str, ...]) -> Draws:
        names, steps = earlier, []
        for name, written in entries.items():
            entry = self.changes.get(name, written)
            if any(isinstance(item.content, dict) for item in entry.items()):
                rows = self._rows(entry, names)
                names = rows[0].names
                steps.append(_picking_row(name, rows))
            else:
                self._check_name(name, entry, names)
                steps.append(_setting(name, _rule(entry, names), entry))
                names = (*names, name)
        return Draws(names, tuple(steps))

    def _rows(self, entry: Entry, earlier: tuple[str, ...]) -> list[Draws]:
        rows = [self.draws(row.mapping(), earlier) for row in entry.items()]
        for row, written in zip(rows, entry.items(), strict=True):
            if odd := sorted(set(row.names) ^ set(rows[0].names)):
                remedy = "Give every row the same names. Inside { }, put quotes around text with a comma."
                raise written.error(f"{odd[0]} is in only one of this row and the first", remedy)
        return rows

    def _check_name(self, name: str, entry: Entry, earlier: Collection[str]) -> None:
        if name in earlier:
            raise InputError(f"{name} is drawn twice", "Keep one.", entry.key_at)
        if not re.fullmatch(r"[A-Za-z][A-Za-z0-9_]*", name) or not _is_name(name):
            remedy = "Use letters, digits and underscores, as in false_alarm, theta or mu_0."
            raise InputError(f"{name} cannot be a name", remedy, entry.key_at)
        if name.lower() in self.reserved:
            raise InputError(f"{name} already means something in an exercise", "Rename it.", entry.key_at)


def _is_name(word: str) -> bool:
    try:
        return parse_expression(word) == Name(word)
    except InputError:
        return False


def _picking_row(name: str, rows: list[Draws]) -> Step:
    def step(stream: Stream, values: dict[str, Value]) -> None:
        for inner in (stream / name / "row").pick(rows).steps:
            inner(stream, values)

    return step


def _setting(name: str, rule: Rule, entry: Entry) -> Step:
    def step(stream: Stream, values: dict[str, Value]) -> None:
        try:
            values[name] = rule(stream / name, values)
        except SymbayesError as error:
            error.at = error.at or entry.at
            raise

    return step


def _rule(entry: Entry, known: tuple[str, ...]) -> Rule:
    if not entry.content and not entry.style:
        raise entry.error("there is nothing to draw here", "Give a value, a list, or a range such as 1..9.")
    if not isinstance(entry.content, tuple):
        return _scalar(entry, known)
    options = [_option(item, known) for item in entry.content]
    return lambda stream, values: stream.pick(options)(stream, values)


def _option(entry: Entry, known: tuple[str, ...]) -> Rule:
    """A list inside a list of options is a value: a vector, or a matrix."""
    if not isinstance(entry.content, tuple):
        return _scalar(entry, known)
    items = [_option(item, known) for item in entry.content]
    return lambda stream, values: tuple(item(stream, values) for item in items)


def _scalar(entry: Entry, known: tuple[str, ...]) -> Rule:
    text = entry.text()
    if (number := Number.typed(text)) is not None:
        return lambda stream, values: number
    if entry.style in ("'", '"') and not re.fullmatch(r"[-\d.%]+\.\..+|(sample|round)\(.+", text):
        return lambda stream, values: text
    if dashed := _DASHED.fullmatch(text):
        raise entry.error("this could be a range or a subtraction", f"Write {dashed[1]}..{dashed[2]}.")
    if re.fullmatch(r"[-\d.%]+(,\s*[-\d.%]+)+", text):
        raise entry.error("this is neither a list nor a number", "Write [2, 5, 10], or 1000, or 0.5.")
    try:
        return _calculated(Source(entry.at.source.name, text, entry.source().first_line), known)
    except InputError:
        if _OPERATOR.search(text) and "$" not in text:
            raise
        return lambda stream, values: text


def _calculated(source: Source, known: tuple[str, ...]) -> Rule:
    def piece(text: str) -> Source:
        return Source(source.name, text.strip(), source.first_line)

    if source.text.startswith("sample("):
        return simulation(source, known, lambda text: _calculated(piece(text), known))
    if rounding := _ROUND.fullmatch(source.text):
        inner = Formula.read(piece(rounding[1]), known)
        return lambda stream, values: inner.value(values, int(rounding[2] or 0))
    if span := _RANGE.fullmatch(source.text):
        low, high = (Formula.read(piece(end), known) for end in span.group(1, 2))
        step = Formula.read(piece(span[3]), known) if span[3] else None
        without = [Formula.read(piece(text), known) for text in span[4].split(",")] if span[4] else []
        return Range(source.text, low, high, step, without)
    formula = Formula.read(source, known)
    return lambda stream, values: formula.value(values)

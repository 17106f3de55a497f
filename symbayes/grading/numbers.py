"""Marking one number, or several."""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace
from fractions import Fraction

from symbayes.errors import SymbayesError
from symbayes.files.tables import heading
from symbayes.grading import typed
from symbayes.grading.verdict import NOTES, RIGHT, Status, Verdict, review
from symbayes.notation.arithmetic import Undefined, Value, array, divide, is_array, less, minus, plus
from symbayes.notation.evaluate import Unknown, evaluate
from symbayes.notation.parser import parse_expression
from symbayes.notation.spelling import plain_letters
from symbayes.quizzes.key_schema import Part

Readings = Sequence[Sequence[Value]]
"""For each blank, the numbers that the student may have meant."""

_FLOAT_PRECISION = 10**14
_MINUTES_IN_A_DAY = 1440


def is_near(number: Value, target: Value, tolerance: Value) -> bool:
    """Inclusive: the key's floats are not allowed to push a number on the boundary outside it."""
    exact, allowed = (Fraction(str(x)) if isinstance(x, float) else x for x in (target, tolerance))
    return not less(plus(allowed, divide(abs(exact), _FLOAT_PRECISION)), abs(minus(number, exact)))


def _hits(part: Part, readings: Readings, targets: Sequence[Value]) -> list[bool]:
    pairs = zip(readings, targets, strict=True)
    return [any(is_near(n, target, part.tolerance or 0) for n in numbers) for numbers, target in pairs]


def is_right(part: Part, readings: Readings) -> bool:
    return all(_hits(part, readings, [blank.value for blank in part.blanks]))


def judge_readings(part: Part, readings: Readings) -> Verdict:
    """Where a comma leaves two readings, one that is right was surely the one meant."""
    hits, numbers = _hits(part, readings, [b.value for b in part.blanks]), tuple(n[0] for n in readings)
    if all(hits):
        return replace(RIGHT, numbers=numbers)
    share = sum(hits) / len(hits) if part.kind == "numbers" else 0
    known = [m for m in part.mistakes if len(m.values) == len(hits) and all(_hits(part, readings, m.values))]
    if known:
        nearest = min(known, key=lambda mistake: abs(mistake.values[0] - float(numbers[0])))
        return Verdict(Status.WRONG, nearest.feedback, nearest.mistake, share, numbers)
    return Verdict(Status.WRONG, NOTES["some"] if any(hits) else "", None, share, numbers)


def judge_number(part: Part, text: str) -> Verdict:
    *earlier, last = typed.sides(text)
    verdict = _one_number(part, last)
    if verdict.status is Status.RIGHT or all(
        _one_number(part, s).status is not Status.RIGHT for s in earlier
    ):
        return verdict
    return RIGHT if _is_rounded(last, part.blanks[0].value, units=Fraction(1, 2)) else review("chain")


def _one_number(part: Part, text: str) -> Verdict:
    if odds := typed.odds(text):
        return _given_as_odds(part, odds)
    numbers, value = typed.values(text), part.blanks[0].value
    if typed.FINDERS["date"].match(text):
        return review("date")
    if not numbers:
        return _with_unit(part, text)
    verdict = judge_readings(part, [numbers])
    if verdict.status is Status.RIGHT or verdict.mistake:
        return verdict
    if typed.FINDERS["day number"].match(text) or (part.quantity == "odds" and _is_time(text, part)):
        return review("date")
    if 0 < value <= 1 and "%" not in text and is_right(part, [[divide(n, 100) for n in numbers]]):
        return review("no percent sign")
    if typed.FINDERS["pointed thousands"].match(text) and is_right(part, [[numbers[0] * 1000]]):
        return review("thousands")
    return replace(verdict, note=NOTES["precision"]) if _is_rounded(text, value, units=1) else verdict


def _with_unit(part: Part, text: str) -> Verdict:
    """The key knows no units, so 210 seconds for 3.5 minutes must not be called wrong."""
    if not ((match := typed.FINDERS["unit"].match(text)) and (numbers := typed.values(match[1]))):
        return review("unreadable")
    verdict = judge_readings(part, [numbers])
    return verdict if verdict.status is Status.RIGHT or verdict.mistake else review("unit")


def _given_as_odds(part: Part, odds: Sequence[Value]) -> Verdict:
    if part.quantity in ("odds", "bayes_factor"):
        return judge_readings(part, [odds])
    chances = [divide(value, plus(1, value)) for value in odds]
    if part.quantity == "P" and is_right(part, [chances]):
        return replace(RIGHT, note=NOTES["odds"], numbers=(chances[0],))
    if is_right(part, [odds]):
        return review("colon")
    return judge_readings(part, [chances]) if part.quantity == "P" else review("unreadable")


def _is_rounded(text: str, value: float, units: Fraction | int) -> bool:
    """Whether a decimal is the value to within so many units of its own last place."""
    if not (match := typed.FINDERS["decimal"].match(text)):
        return False
    unit = Fraction(1, 10 ** (len(match[1] or "") + 2 * len(match[2])))
    return any(unit * 5 <= abs(n) and is_near(n, value, units * unit) for n in typed.values(text))


def _is_time(text: str, part: Part) -> bool:
    """A spreadsheet saves 10:99 as that many hours and minutes, in days."""
    days = next(iter(typed.values(text)))
    if not isinstance(days, Fraction) or len(text) < 8:
        return False
    odds = Fraction(part.blanks[0].value).limit_denominator(10_000)
    return is_near(days, Fraction(60 * odds.numerator + odds.denominator, _MINUTES_IN_A_DAY), 1e-6)


def judge_numbers(part: Part, text: str) -> Verdict:
    if typed.FINDERS["date"].match(text):
        return review("date")
    fitting = [entries for entries in typed.lists(text) if len(entries) == len(part.blanks)]
    for entries in fitting:
        readings = [typed.values(typed.sides(entry)[-1]) for entry in _in_order(part, entries)]
        if all(readings):
            verdict = judge_readings(part, readings)
            by_size = sorted(readings, key=lambda numbers: float(numbers[0]))
            shuffled = all(_hits(part, by_size, sorted(blank.value for blank in part.blanks)))
            return (
                review("order")
                if shuffled and verdict.status is Status.WRONG and not verdict.mistake
                else verdict
            )
    return review("unreadable" if fitting else "count")


def _in_order(part: Part, entries: list[str]) -> list[str]:
    """Entries that all carry the blanks' names may come in any order."""
    named = {heading(plain_letters(typed.sides(entry)[0])): entry for entry in entries}
    names = [heading(blank.name) for blank in part.blanks]
    return [named[name] for name in names] if sorted(named) == sorted(names) else entries


def follows(part: Part, formula: str, earlier: Sequence[Value], numbers: Sequence[Value]) -> bool:
    """Whether the numbers are what the formula gives from the student's earlier ones."""
    with suppress(SymbayesError, Unknown, Undefined, OverflowError):
        names = {f"earlier_{place}": number for place, number in enumerate(earlier, 1)}
        result = evaluate(parse_expression(formula), names)
        targets = list((result if is_array(result) else array([result])).flat)
        return len(targets) == len(numbers) and all(_hits(part, [[number] for number in numbers], targets))
    return False

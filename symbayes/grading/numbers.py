"""Marking one number, or several."""

import re
from collections.abc import Sequence
from dataclasses import replace
from fractions import Fraction

from symbayes.expr.arithmetic import Scalar, absolute, close, divide, less, minus, plus, times
from symbayes.grading import labels, typed
from symbayes.grading.reading import exact, letter_values, numbers_in
from symbayes.grading.verdict import NOTES, RIGHT, Status, Unsure, Verdict
from symbayes.quizzes.key_schema import Kind, Part
from symbayes.quizzes.units import MEASURES, PER, unit_named

FLOAT_PRECISION = 10**12
ROUGHLY = 0.05
"""How far a line of working, with its rounded numbers, may lie from the answer that it is set equal to."""
JOINING_WORDS = ("per", "a", "an", "each", "square", "sq")
SCALING_WORDS = r"^(?:k|.*illion|thousand.*|hundred.*|dozen|half|fold|more|less|fewer|against|minus|plus)$"
_MINUTES_IN_A_DAY = 1440


def is_near(number: Scalar | float, target: Scalar | float, tolerance: Scalar | float) -> bool:
    """Inclusive: the key's floats are not allowed to push a number on the boundary outside it."""
    centre, allowed = (exact(x) if isinstance(x, float) else x for x in (target, tolerance))
    return not less(plus(allowed, divide(absolute(centre), FLOAT_PRECISION)), absolute(minus(number, centre)))


def hits(part: Part, numbers: Sequence[Scalar], targets: Sequence[Scalar | float]) -> list[bool]:
    return [is_near(n, target, part.tolerance or 0) for n, target in zip(numbers, targets, strict=True)]


def is_right(part: Part, place: int, number: Scalar) -> bool:
    return is_near(number, part.blanks[place].value, part.tolerance or 0)


def judge_values(part: Part, numbers: Sequence[Scalar]) -> Verdict:
    """The verdict on the student's number for each blank."""
    right = hits(part, numbers, [blank.value for blank in part.blanks])
    blanks = tuple(Status.RIGHT if hit else Status.WRONG for hit in right)
    if all(right):
        return replace(RIGHT, numbers=tuple(numbers), blanks=blanks)
    share = sum(right) / len(right) if part.kind == Kind.NUMBERS else 0
    verdict = Verdict(Status.WRONG, NOTES["some"] if any(right) else "", None, share, tuple(numbers), blanks)
    known = [m for m in part.mistakes if len(m.values) == len(right) and all(hits(part, numbers, m.values))]
    if not known:
        return verdict
    nearest = min(known, key=lambda mistake: abs(mistake.values[0] - float(numbers[0])))
    return replace(verdict, note=nearest.feedback, mistake=nearest.mistake)


def judge_number(part: Part, text: str) -> Verdict:
    label, rest = typed.labelled(text)
    if "=" not in text and typed.FINDERS["plain label"].match(label):
        text = f"{label} = {rest}"
    verdict, last = judge_values(part, [number_for(part, 0, text)]), typed.sides(text)[-1]
    if verdict.status is Status.RIGHT and part.quantity == "P" and _odds(last, part):
        return replace(verdict, note=NOTES["odds"])
    if verdict.status is Status.WRONG and not verdict.mistake and _is_rounded(last, part.blanks[0].value, 1):
        return replace(verdict, note=NOTES["precision"])
    return verdict


def judge_numbers(part: Part, text: str) -> Verdict:
    if typed.FINDERS["date"].match(text):
        raise Unsure("date")
    doubts = []
    for entries in typed.lists(text):
        if len(entries) == len(part.blanks):
            try:
                return _judge_entries(part, entries)
            except Unsure as doubt:
                doubts.append(doubt)
    raise doubts[0] if doubts else Unsure("count")


def _judge_entries(part: Part, entries: Sequence[str]) -> Verdict:
    texts = labels.in_order(part.blanks, entries)
    numbers = [number_for(part, place, typed.tidied(text)) for place, text in enumerate(texts)]
    verdict = judge_values(part, numbers)
    shuffled = all(hits(part, sorted(numbers, key=float), sorted(blank.value for blank in part.blanks)))
    is_labelled = len({typed.labelled(entry)[0] for entry in entries} - {""}) > 1
    if shuffled and not is_labelled and verdict.status is Status.WRONG and not verdict.mistake:
        raise Unsure("order")
    return verdict


def number_for(part: Part, place: int, text: str) -> Scalar:
    """The number given for one blank, perhaps after working. Raises Unsure if there is doubt."""
    first, *others = text.split(" or ")
    if others and first.count("(") == first.count(")"):
        # The same answer may be given in two forms.
        numbers = [number_for(part, place, form.strip(", ")) for form in (first, *others)]
        if not all(is_right(part, place, number) for number in numbers):
            raise Unsure("hedge")
        return numbers[-1]
    *earlier, last = typed.sides(text)
    if earlier and labels.contradicts(earlier[0], part.blanks[place]):
        raise Unsure("labels")
    if any(_is_another_measure(part, word) for side in earlier for word in re.findall("[a-z]{4,}", side)):
        raise Unsure("unit")
    number = _one_number(part, place, last)
    for side in earlier:
        working = _working_value(part, place, side)
        if working is None or is_right(part, place, working) == is_right(part, place, number):
            continue
        if is_right(part, place, working) and _is_rounded(last, working, Fraction(1, 2)):
            return working
        if is_right(part, place, working) or not _leads_to(side, working, last, number):
            raise Unsure("chain")
    return number


def _is_another_measure(part: Part, word: str) -> bool:
    """In the plural, since a `second` test is no unit."""
    unit = unit_named(word)
    return word.endswith("s") and unit in MEASURES and unit not in (part.units or ())


def _working_value(part: Part, place: int, side: str) -> Scalar | None:
    """None for a label, and for working in letters."""
    is_number = numbers_in(side, {})[0] or _odds(side, part) or typed.FINDERS["worded"].match(side)
    if not is_number or not re.search(r"\d", side):
        return None
    return _one_number(part, place, side, is_working=True)


def _leads_to(side: str, working: Scalar, last: str, number: Scalar) -> bool:
    """Whether an earlier side differs from the last only by rounding, or by being made a percentage."""
    if typed.FINDERS["decimal"].match(side):
        return _is_rounded(last, working, Fraction(1, 2))
    return close(working, number, ROUGHLY) or ("%" in last and close(working, times(number, 100), ROUGHLY))


def _one_number(part: Part, place: int, text: str, is_working: bool = False) -> Scalar:
    if typed.FINDERS["date"].match(text) and not is_working:
        raise Unsure("date")
    if odds := _odds(text, part):
        return _given_as_odds(part, place, odds)
    if cut := typed.FINDERS["cut short"].match(text):
        return _continued(part, place, *cut.groups())
    usual, others = numbers_in(text, letter_values(part))
    if not usual:
        return _one_number(part, place, _without_unit(part, place, text))
    number = _nearest(part, place, usual)
    if is_right(part, place, number) or is_working:
        return number
    if any(is_right(part, place, other) for other in others):
        raise Unsure("reading")
    if not any(
        is_near(number, m.values[place], part.tolerance or 0) for m in part.mistakes if m.values[place:]
    ):
        _refuse_if_mistyped(part, place, text, number)
    return number


def _nearest(part: Part, place: int, numbers: Sequence[Scalar]) -> Scalar:
    """The readings of a comma differ a thousandfold, so the one of the answer's own size is meant."""
    value = abs(exact(part.blanks[place].value))

    def distance(number: Scalar) -> float:
        size = absolute(number)
        return float(divide(absolute(minus(size, value)), plus(size, value))) if size or value else 0

    return min(numbers, key=distance) if numbers[1:] else numbers[0]


def _refuse_if_mistyped(part: Part, place: int, text: str, number: Scalar) -> None:
    if typed.FINDERS["day number"].match(text) or (part.quantity == "odds" and _is_time(text, number, part)):
        raise Unsure("date")
    if not numbers_in(text, {})[0]:
        # A word may have been read as a product of the question's letters.
        raise Unsure("unreadable")
    dashed = typed.FINDERS["dashed odds"].match(text)
    if dashed and int(dashed[2]) and is_right(part, place, Fraction(int(dashed[1]), int(dashed[2]))):
        raise Unsure("reading")
    if 0 < part.blanks[place].value <= 1 and "%" not in text and is_right(part, place, divide(number, 100)):
        raise Unsure("no percent sign")
    if typed.FINDERS["pointed thousands"].match(text) and is_right(part, place, times(number, 1000)):
        raise Unsure("thousands")


def _without_unit(part: Part, place: int, text: str) -> str:
    """The number before a unit that is the question's own. A key that has none allows only things counted."""
    match = typed.FINDERS["unit"].match(text)
    if not match or not (match[1] or match[3]):
        raise Unsure("unreadable")
    for word in re.findall(r"[°£€]|[^\W\d_²³¹]+", f"{match[1]} {match[3]}"):
        unit = unit_named(word)
        if re.match(SCALING_WORDS, unit) or typed.FINDERS["hedge"].search(word):
            raise Unsure("unit")
        is_counted = unit not in MEASURES and len(unit) > 2
        is_own = is_counted if part.units is None else unit in part.units
        if not is_own and (word.lower() not in JOINING_WORDS or word == match[3]):
            raise Unsure("unit")
    if _has_another_power(part, place, match[3]):
        raise Unsure("unit")
    return match[2]


def _has_another_power(part: Part, place: int, unit: str) -> bool:
    """Whether it is per minute where the question has no rate, or squared where it is no variance."""
    if typed.FINDERS["reciprocal unit"].search(unit) and part.units is not None:
        return PER not in part.units
    return bool(typed.FINDERS["squared unit"].search(unit)) and part.blanks[place].role in ("mean", "sd")


def _continued(part: Part, place: int, whole: str, digits: str, recurs: str | None, percent: str) -> Scalar:
    """What `0.666...` stands for: the key's value if that begins so, else the digits recurring or alone."""
    scale, value = 100 if percent else 1, exact(part.blanks[place].value)
    sign, unit = -1 if whole.startswith("-") else 1, Fraction(1, 10 ** len(digits) * scale)
    number = sign * int(whole.lstrip("-") + digits) * unit
    begins_so = 0 <= sign * (value - number) < unit
    if begins_so and unit <= 2 * exact(part.tolerance or 0):
        return value
    for length in range(1, len(digits) + 1):
        period = digits[-length:]
        endless = number + sign * unit * Fraction(int(period), 10**length - 1)
        if (recurs or digits.endswith(period * 2)) and is_right(part, place, endless):
            return endless
    if begins_so and not is_right(part, place, number):
        raise Unsure("cut short")
    return number


def _odds(text: str, part: Part) -> list[Scalar]:
    """The odds in favour, in `1:4` or `5 to 1 against`."""
    if not (match := typed.FINDERS["odds"].match(text)):
        return []
    first, second = (match[2], match[1]) if (match[3] or "").lower() == "against" else (match[1], match[2])
    above, below = (numbers_in(side, letter_values(part))[0] for side in (first, second))
    odds = [divide(a, b) for a in above for b in below if a >= 0 and b > 0]
    if (match[3] or "").lower() == "on" and any(0 < value < 1 for value in odds):
        return [divide(1, value) for value in odds]
    return odds


def _given_as_odds(part: Part, place: int, odds: Sequence[Scalar]) -> Scalar:
    if part.quantity in ("odds", "bayes_factor"):
        return _nearest(part, place, odds)
    chance = _nearest(part, place, [divide(value, plus(1, value)) for value in odds])
    if part.quantity == "P" and is_right(part, place, chance):
        return chance
    if any(is_right(part, place, value) for value in odds):
        raise Unsure("colon")
    if part.quantity != "P":
        raise Unsure("unreadable")
    return chance


def _is_rounded(text: str, value: Scalar | float, units: Fraction | int) -> bool:
    """Whether a decimal is the value to within so many units of its own last place."""
    if not (match := typed.FINDERS["decimal"].match(text)):
        return False
    unit = Fraction(1, 10 ** (len(match[1] or "") + 2 * len(match[2])))
    return any(
        not less(absolute(n), unit * 5) and is_near(n, value, units * unit) for n in numbers_in(text, {})[0]
    )


def _is_time(text: str, days: Scalar, part: Part) -> bool:
    """A spreadsheet saves 10:99 as that many hours and minutes, in days."""
    if not isinstance(days, Fraction) or len(text) < 8:
        return False
    odds = Fraction(part.blanks[0].value).limit_denominator(10_000)
    return is_near(days, Fraction(60 * odds.numerator + odds.denominator, _MINUTES_IN_A_DAY), 1e-6)

"""Follow-through: the marks for an answer that is right given the student's own earlier ones."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from fractions import Fraction
from itertools import islice, product
from typing import NamedTuple

from symbayes.expr.arithmetic import Scalar, as_scalar, close, less, minus, plus
from symbayes.expr.numbers import rounded
from symbayes.expr.tree import names_in
from symbayes.grading.formulas import entries_at
from symbayes.grading.numbers import is_near
from symbayes.grading.reading import Point, exact, key_formula, letter_values, number_at
from symbayes.grading.verdict import NOTES, Status, Verdict
from symbayes.quizzes.key_schema import Blank, FollowThrough, Kind, Part

MOST_COMBINATIONS = 64
_NEARLY_ZERO = Fraction(1, 10**9)
_BEST_FIRST = (Status.RIGHT, Status.FOLLOWS, Status.REVIEW, Status.WRONG)


@dataclass(frozen=True)
class Answered:
    part: Part
    text: str
    verdict: Verdict


class _Carried(NamedTuple):
    """A number that a student may have gone on with, in place of the blank's own."""

    number: Scalar
    blank: Blank
    is_right: bool
    part: Part


def with_follow_through(later: Answered, earlier: Mapping[str, Answered], share: float) -> Verdict:
    """The verdict once each wrong number has been tried against the student's own earlier ones.

    What follows from a right but rounded number is right. What follows from a wrong one earns `share`.
    """
    part, verdict = later.part, later.verdict
    if verdict.status is not Status.WRONG or not verdict.numbers:
        return verdict
    statuses = list(verdict.blanks)
    for place in (place for place, status in enumerate(verdict.blanks) if status is Status.WRONG):
        answers = {**earlier, part.label: replace(later, verdict=replace(verdict, blanks=tuple(statuses)))}
        links = (link for link in part.follow_through if link.blank in (None, place))
        found = {status for link in links for status in _outcomes(link, later, place, answers)}
        if not share:
            found &= {Status.RIGHT}
        statuses[place] = min(found | {Status.WRONG}, key=_BEST_FIRST.index)
    if statuses == list(verdict.blanks):
        return verdict
    return _combined(part, replace(verdict, blanks=tuple(statuses)), share)


def _combined(part: Part, verdict: Verdict, share: float) -> Verdict:
    statuses = verdict.blanks
    worst = max(statuses, key=_BEST_FIRST.index)
    if worst is Status.RIGHT:
        return replace(verdict, status=worst, note=NOTES["rounded"], mistake=None, share=1)
    if Status.REVIEW in statuses and (worst is Status.REVIEW or part.kind == Kind.NUMBERS):
        return replace(verdict, status=Status.REVIEW, note=NOTES["may follow"], mistake=None, share=0)
    if part.kind == Kind.NUMBERS:
        share = (statuses.count(Status.RIGHT) + share * statuses.count(Status.FOLLOWS)) / len(statuses)
    if worst is Status.FOLLOWS:
        return replace(verdict, status=worst, note=NOTES["follows"], mistake=None, share=share)
    if part.kind != Kind.NUMBERS:
        return verdict
    return replace(verdict, note=verdict.note if verdict.mistake else NOTES["some follow"], share=share)


def _outcomes(
    link: FollowThrough, later: Answered, place: int, answers: Mapping[str, Answered]
) -> Iterator[Status]:
    """What the number in this blank earns by one link, for each choice of the numbers that were carried."""
    if not answers.keys() >= {link.earlier, *link.also}:
        return
    sources = [answers[label] for label in (link.earlier, *link.also)]
    given, mistake = later.verdict.numbers[place], later.verdict.mistake
    # A slip that lands on a known mistake may be a coincidence, unless it began as a known mistake too.
    is_carried = mistake is None or any(
        s.verdict.mistake or s.verdict.status is Status.FOLLOWS for s in sources
    )
    if mistake is None and any(_is_unknown(source, link) for source in sources):
        yield Status.REVIEW
    if link.maximize:
        if _peaks_at(sources[0], link.maximize, later.part, place, given):
            yield Status.FOLLOWS if is_carried else Status.REVIEW
        return
    choices = (_carried(source, later.part) for source in sources)
    for choice in islice(product(*choices), MOST_COMBINATIONS):
        carried = {f"earlier_{n}": one for n, one in enumerate((one for row in choice for one in row), 1)}
        if status := _outcome(link, later.part, place, given, carried):
            yield status if is_carried or sources[0].part is later.part else Status.REVIEW


def _is_unknown(source: Answered, link: FollowThrough) -> bool:
    """Whether an earlier answer may have been carried on in a way that cannot be worked out here."""
    verdict = source.verdict
    if verdict.status is Status.REVIEW:
        return not verdict.numbers and not verdict.formula and any(map(str.isdigit, source.text))
    if link.formula or verdict.status not in (Status.WRONG, Status.FOLLOWS) or not verdict.numbers:
        return False
    return all(
        _is_possible(n, blank, source.part)
        for n, blank in zip(verdict.numbers, source.part.blanks, strict=True)
    )


def _carried(source: Answered, later: Part) -> list[list[_Carried]]:
    """The student's numbers as typed, as rounded, and as they were before rounding; and the key's."""
    part, verdict = source.part, source.verdict
    if not part.blanks:
        formulas = (key_formula(part.answer), verdict.formula)
        right, own = (number_at(node, letter_values(later)) if node else None for node in formulas)
        if right is None or own is None:
            return []
        blank = Blank("", float(right), None, 0, 1) if part.quantity == "P" else Blank("", float(right))
        return [[_Carried(number, blank, close(number, right), part)] for number in (own, right)]
    key = [exact(blank.value) for blank in part.blanks]
    rows = [[_Carried(number, blank, True, part) for number, blank in zip(key, part.blanks, strict=True)]]
    if not verdict.numbers:
        return rows
    are_right = [status is Status.RIGHT for status in verdict.blanks]
    shortened = [
        rounded(k, part.decimals or 0) if ok else n
        for k, n, ok in zip(key, verdict.numbers, are_right, strict=True)
    ]
    unrounded = [
        list(map(exact, known.values)) for known in part.mistakes if known.mistake == verdict.mistake
    ]
    for numbers in (verdict.numbers, shortened, *unrounded):
        if len(numbers) == len(key):
            rows.append([_Carried(*one, part) for one in zip(numbers, part.blanks, are_right, strict=True)])
    return rows


def _outcome(
    link: FollowThrough, part: Part, place: int, given: Scalar, carried: Mapping[str, _Carried]
) -> Status | None:
    formula, point = key_formula(link.formula), {name: one.number for name, one in carried.items()}
    results = entries_at(formula, point) if formula else None
    if not formula or not results or len(results) != (len(part.blanks) if link.blank is None else 1):
        return None
    result = as_scalar(results[place if link.blank is None else 0])
    if not is_near(given, result, part.tolerance or 0):
        return None
    used = [carried[name] for name in names_in(formula)]
    if all(one.is_right for one in used):
        return Status.RIGHT
    if any(_is_zero(condition, point) for condition in link.nonzero) or _is_trivial(
        used, result, part, place
    ):
        return None
    return Status.FOLLOWS


def _is_zero(formula: str, point: Point) -> bool:
    node = key_formula(formula)
    return node is not None and is_near(number_at(node, point) or 0, 0, _NEARLY_ZERO)


def _is_trivial(used: Sequence[_Carried], result: Scalar, part: Part, place: int) -> bool:
    """Whether the earlier numbers are impossible, or give this result with no working to show."""
    blank, tolerance = part.blanks[place], part.tolerance or 0
    own = [one for one in used if not one.is_right]
    if not all(_is_possible(one.number, one.blank, one.part) for one in own):
        return True
    if not _is_possible(result, blank, part) or any(is_near(result, plain, tolerance) for plain in (0, 1)):
        return True
    if any(
        is_near(result, one.number, tolerance) and not is_near(exact(blank.value), one.blank.value, tolerance)
        for one in own
    ):
        return True
    are_equal = used[1:] and all(close(one.number, used[0].number) for one in used)
    return bool(are_equal) and len({one.blank.value for one in used}) > 1


def _is_possible(number: Scalar, blank: Blank, part: Part) -> bool:
    """Strictly within the blank's range, and neither 0 nor 1 unless it is a distribution's argument."""
    low, high = blank.low, blank.high
    if part.values is None and part.quantity in ("P", "odds", "bayes_factor", "Var"):
        # An older key has no ranges.
        low, high = 0, 1 if part.quantity == "P" else None
    if (low is not None and not less(exact(low), number)) or (
        high is not None and not less(number, exact(high))
    ):
        return False
    return part.kind == Kind.DISTRIBUTION or number not in (0, 1)


def _peaks_at(source: Answered, name: str, part: Part, place: int, given: Scalar) -> bool:
    """Whether the student's own formula rises up to this number and falls after it."""
    formula, tolerance = source.verdict.formula, exact(part.tolerance or 0)
    if formula is None or not _is_possible(given, part.blanks[place], part) or given == Fraction(1, 2):
        return False
    for step in (minus, plus):
        inner, outer = (
            number_at(formula, {**letter_values(source.part), name: step(given, tolerance * reach)})
            for reach in (Fraction(1), Fraction(1001, 1000))
        )
        if inner is None or outer is None or not less(outer, inner):
            return False
    return True

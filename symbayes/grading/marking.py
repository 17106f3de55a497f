"""The verdict on one typed answer, and on a student's answers to one problem."""

import re
from collections.abc import Iterable, Mapping
from functools import lru_cache

from symbayes import limits
from symbayes.errors import Refusal
from symbayes.grading import typed
from symbayes.grading.distributions import judge_distribution
from symbayes.grading.following import Answered, with_follow_through
from symbayes.grading.formulas import judge_formula
from symbayes.grading.numbers import judge_number, judge_numbers
from symbayes.grading.options import judge_choice, judge_message
from symbayes.grading.verdict import Status, Unsure, Verdict, review
from symbayes.quizzes.key_schema import Kind, Part, Problem

_SECONDS_PER_ANSWER = 2.0
_EITHER_COMMA = re.compile(r"(?<![\d.,])([1-9]\d{0,2}),(\d{3})(?![\d.]|,\d)")


@lru_cache(maxsize=4096)
def judge(part: Part, answer: str, model: str = "") -> Verdict:
    """What cannot be read with confidence goes to a person, and is never called wrong."""
    if part.kind == Kind.WRITTEN:
        return review("written")
    if not answer.strip(" \t\n-–—"):
        return Verdict(Status.BLANK)
    if len(answer) > typed.LONGEST:
        return review("too long")
    try:
        with limits.time_limit(_SECONDS_PER_ANSWER):
            return _judge_by_kind(part, answer, model)
    except Unsure as doubt:
        return review(*doubt.args)
    except (TimeoutError, RecursionError, OverflowError, Refusal):
        return review("unreadable")


def _judge_by_kind(part: Part, answer: str, model: str) -> Verdict:
    if part.choices:
        return judge_choice(part.choices, answer)
    if part.message:
        return judge_message(part.message, answer)
    text = typed.tidied(answer)
    if part.kind == Kind.DISTRIBUTION:
        return judge_distribution(part, text, model)
    if not part.blanks:
        return judge_formula(part, text, model)
    return judge_numbers(part, text) if part.blanks[1:] else judge_number(part, text)


def judge_problem(
    problem: Problem, answers: Mapping[str, str], follow_through: float = 1
) -> dict[str, Verdict]:
    """By label. A part that follows from the student's own earlier numbers earns that share of its points.

    `answers` are all of one student's, which show what that student means by a comma.
    """
    answered: dict[str, Answered] = {}
    for part in problem.parts:
        text = answers.get(part.label, "")
        verdict = judge(part, text, problem.model or "")
        if verdict.status is Status.RIGHT and _goes_against_habit(text, verdict, answers.values()):
            verdict = review("comma")
        verdict = with_follow_through(Answered(part, text, verdict), answered, follow_through)
        answered[part.label] = Answered(part, text, verdict)
    return {label: one.verdict for label, one in answered.items()}


def _goes_against_habit(text: str, verdict: Verdict, answers: Iterable[str]) -> bool:
    """Whether `1,234` was read with a decimal comma for a student who writes only points, or the reverse."""
    if not (match := _EITHER_COMMA.search(text)):
        return False
    others = " ".join(answer for answer in answers if answer != text)
    points, commas = re.search(r"\b0\.\d", others), re.search(r"(?<![\d.,(])\b0,\d", others)
    sizes = {round(abs(float(number)) * 1000) for number in verdict.numbers}
    digits = int(match[1] + match[2])
    return bool(
        (points and not commas and digits in sizes) or (commas and not points and digits * 1000 in sizes)
    )

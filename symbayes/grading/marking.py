"""The verdict on one typed answer, and on a student's answers to one problem."""

import math
import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace

from symbayes import limits
from symbayes.errors import SymbayesError
from symbayes.grading import typed
from symbayes.grading.formulas import judge_distribution, judge_formula
from symbayes.grading.numbers import follows, judge_number, judge_numbers
from symbayes.grading.verdict import NOTES, RIGHT, Status, Verdict, review, wrong
from symbayes.notation.arithmetic import Value, mp
from symbayes.quizzes.key_schema import Choice, MessageGoal, Part, Problem

_SECONDS_PER_ANSWER = 2.0
_SYNONYMS = {"true": ("t", "yes", "y"), "false": ("f", "no", "n"), "yes": ("y", "true"), "no": ("n", "false")}


def judge(part: Part, answer: str, model: str = "") -> Verdict:
    """What cannot be read with confidence goes to a person, and is never called wrong."""
    if part.kind == "written":
        return review("written")
    if not answer.strip(" \t\n-–—"):
        return Verdict(Status.BLANK)
    if len(answer) > typed.LONGEST:
        return review("too long")
    if part.choices:
        return _judge_choice(part.choices, answer)
    if part.message:
        return _judge_message(part.message, answer)
    text = typed.tidied(answer)
    try:
        if part.kind == "number" and typed.FINDERS["decimal"].match(text):
            return _judge_mathematics(part, text, model)
        with limits.time_limit(_SECONDS_PER_ANSWER):
            return _judge_mathematics(part, text, model)
    except (TimeoutError, RecursionError, OverflowError, SymbayesError):
        return review("unreadable")


def _judge_mathematics(part: Part, text: str, model: str) -> Verdict:
    if part.kind == "distribution":
        return judge_distribution(part, text, model)
    if not part.blanks:
        return judge_formula(part, text, model)
    return (
        judge_numbers(part, text) if part.blanks[1:] or part.kind == "numbers" else judge_number(part, text)
    )


def _bare(text: str) -> str:
    return re.sub(r"\\(?:operatorname|mathrm|text|left|right)|[\s$\\{}*]|\.$", "", text).casefold()


def _by_text(choices: Sequence[Choice], text: str) -> list[Choice]:
    words = _bare(text)
    return [c for c in choices if words in (_bare(c.text), *_SYNONYMS.get(_bare(c.text), ()))]


def _by_letter(choices: Sequence[Choice], answer: str) -> list[Choice]:
    """Words after the letter must not name another option, and after a bare letter must name its own."""
    if not (found := typed.FINDERS["letter"].match(typed.tidied(answer))):
        return []
    letter, mark, rest = found.groups("")
    lettered = [choice for choice in choices if choice.letter.lower() == letter.lower()]
    if rest and (named := _by_text(choices, rest) or _by_text(choices, rest.strip("()"))):
        return [choice for choice in lettered if choice in named]
    return lettered if not rest or mark in tuple(")].:") else []


def _judge_choice(choices: Sequence[Choice], answer: str) -> Verdict:
    match _by_letter(choices, answer) or _by_text(choices, answer):
        case [Choice(correct=True)]:
            return RIGHT
        case [chosen]:
            return Verdict(Status.WRONG, chosen.feedback, chosen.mistake)
    return review("no option")


def _judge_message(goal: MessageGoal, answer: str) -> Verdict:
    ratios = {word.casefold(): ratio for word, ratio in goal.ratios.items()}
    words = [word.strip("\"'“”‘’.!?()[]{}") for word in re.split(r"(?:\s-\s|[\s,;+&/])+", answer.casefold())]
    words = [word for word in words if word and (word in ratios or word != "and")]
    if not words or not ratios.keys() >= set(words):
        return review("words")
    if not len(words) == len(set(words)) == goal.length:
        return wrong("length")
    product = math.prod(ratios[word] for word in words)
    too_low = goal.at_least is not None and product < goal.at_least
    return wrong("weak") if too_low or (goal.at_most is not None and product > goal.at_most) else RIGHT


def judge_problem(
    problem: Problem, answers: Mapping[str, str], follow_through: float = 1
) -> dict[str, Verdict]:
    """By label. A part that follows from the student's own earlier numbers earns that share of its points."""
    verdicts: dict[str, Verdict] = {}
    parts = {part.label: part for part in problem.parts}
    for label, part in parts.items():
        verdict = judge(part, answers.get(label, ""), problem.model or "")
        if verdict.status is Status.WRONG and verdict.numbers and follow_through > verdict.share:
            links = [link for link in part.follow_through if link.earlier in verdicts]
            carried = ((k.formula, n) for k in links for n in _carried(parts[k.earlier], verdicts[k.earlier]))
            if any(follows(part, formula, numbers, verdict.numbers) for formula, numbers in carried):
                verdict = replace(
                    verdict, status=Status.FOLLOWS, note=NOTES["follows"], mistake=None, share=follow_through
                )
        verdicts[label] = verdict
    return verdicts


def _carried(part: Part, verdict: Verdict) -> Iterator[Sequence[Value]]:
    """The numbers that a student may have gone on with: as typed, or as they were before rounding."""
    # From 0, every product is 0, which shows no method.
    if any(verdict.numbers):
        yield verdict.numbers
    yield from ([mp.mpf(v) for v in m.values] for m in part.mistakes if m.mistake == verdict.mistake)

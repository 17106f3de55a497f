"""Marking a choice among lettered options, and a message built from a table's words."""

import math
import re
from collections.abc import Sequence

from symbayes.expr.arithmetic import close
from symbayes.grading import typed
from symbayes.grading.reading import numbers_in
from symbayes.grading.verdict import RIGHT, Status, Unsure, Verdict, wrong
from symbayes.quizzes.key_schema import Choice, MessageGoal

_SYNONYMS = {
    "true": ("t", "yes", "y"),
    "false": ("f", "no", "n", "nottrue"),
    "yes": ("y", "true"),
    "no": ("n", "false"),
}
_LEAD = re.compile(
    r"^(?:(?:(?:the |my )?(?:correct |right )?(?:answer|ans|option|choice|statement)|it|this)"
    r"(?: is|['’]s)?\b ?[:=]? ?|i (?:choose|pick|think) )?(?:(?:option|choice|plot|line) (?=[(\[]?[a-z]\b))?",
    re.IGNORECASE,
)
_LETTER = re.compile(r"[(\[]?([a-z])(?:[)\].:,]+ ?| - | = | |$)(.*)", re.IGNORECASE)
_BECAUSE = re.compile(r"(?:[,.:;]| -)? \(?(?:because|since)\b(.*)", re.IGNORECASE)
_REMARK = re.compile(r"(?<=[a-z]{2})(?:[,.:;]| -) (?!(?:or|and|but|not|no|i)\b)(\S+ .*)", re.IGNORECASE)
_DOUBT = re.compile(
    r"\?|\b(?:maybe|perhaps|possibly|either|also|actually|unsure|sure|guess|kidding|wait)\b", re.IGNORECASE
)


def judge_choice(choices: Sequence[Choice], answer: str) -> Verdict:
    text = _LEAD.sub("", " ".join(typed.with_plain_signs(answer).strip(" *!\"'“”\n").split()))
    chosen = _named_by(choices, text)
    # A word such as False may have any remark after it. A letter needs "because".
    for reason in filter(None, (_BECAUSE.search(text), _REMARK.search(text))):
        if not chosen and (chosen := _named_by(choices, text[: reason.start()])):
            others = [choice for choice in choices if choice not in chosen]
            if _DOUBT.search(reason[1]) or any(_mentions(reason[1], other) for other in others):
                raise Unsure("hedge")
    match chosen:
        case [Choice(correct=True)]:
            return RIGHT
        case [other]:
            return Verdict(Status.WRONG, other.feedback, other.mistake)
    raise Unsure("no option")


def _named_by(choices: Sequence[Choice], text: str) -> list[Choice]:
    """The options that the text names: by its letter, by its own text, or by both if they agree."""
    if found := _LETTER.fullmatch(text):
        lettered = [choice for choice in choices if choice.letter.lower() == found[1].lower()]
        rest = re.sub(r"^(?:is )?(?:correct|right)\.?$", "", found[2])
        if lettered and not rest:
            return lettered
        if agreeing := [choice for choice in _with_text(choices, rest) if choice in lettered]:
            return agreeing
    if found := re.fullmatch(r"(.+) \(([a-z])\)", text, re.IGNORECASE):
        return [
            choice for choice in _with_text(choices, found[1]) if choice.letter.lower() == found[2].lower()
        ]
    return _with_text(choices, text)


def _bare(text: str) -> str:
    bare = re.sub(r"\\(?:operatorname|mathrm|text|left|right)|[\s$\\{}*]|[.!]$", "", text).casefold()
    return bare[1:-1] if re.fullmatch(r"\([^()]*\)", bare) else bare


def _with_text(choices: Sequence[Choice], text: str) -> list[Choice]:
    words = _bare(text)
    if same := [c for c in choices if words in (_bare(c.text), *_SYNONYMS.get(_bare(c.text), ()))]:
        return same
    given = numbers_in(typed.tidied(text), {})[0]
    shown = ((choice, numbers_in(typed.tidied(choice.text), {})[0]) for choice in choices if given)
    return [choice for choice, values in shown if values and any(close(n, values[0]) for n in given)]


def _mentions(reason: str, option: Choice) -> bool:
    """Whether the words have the option's text or letter, other than as the article or in P(A | B)."""
    words = re.sub(r"\w\([^()]*\)|\ba (?!is\b|too\b)(?=\w)", "", reason)
    names = (option.letter, re.escape(option.text.strip("$")))
    return any(re.search(rf"(?<![\w'’]){name}(?!\w)", words, re.IGNORECASE) for name in names)


def judge_message(goal: MessageGoal, answer: str) -> Verdict:
    ratios = {word.casefold(): ratio for word, ratio in goal.ratios.items()}
    words = [word.strip("\"'“”‘’.!()[]{}") for word in re.split(r"(?:\s-\s|[\s,;+&/])+", answer.casefold())]
    words = [word for word in words if word and (word in ratios or word != "and")]
    if not words or not ratios.keys() >= set(words):
        raise Unsure("words")
    if not len(words) == len(set(words)) == goal.length:
        return wrong("length")
    product = math.prod(ratios[word] for word in words)
    too_low = goal.at_least is not None and product < goal.at_least
    return wrong("weak") if too_low or (goal.at_most is not None and product > goal.at_most) else RIGHT

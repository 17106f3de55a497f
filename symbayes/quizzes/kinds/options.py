"""Lettered options, and the questions that have just two."""

from collections.abc import Sequence
from dataclasses import replace
from string import ascii_uppercase

from symbayes.errors import InputError
from symbayes.plan.queries.posterior import Decision, Side
from symbayes.plan.rule import rules_in
from symbayes.quizzes.compiled import Worked
from symbayes.quizzes.key_schema import Kind
from symbayes.quizzes.kinds.brief import Brief
from symbayes.quizzes.paper import Choice, Part
from symbayes.quizzes.stream import Stream

MOST_OPTIONS = 8


def check_count(options: int) -> None:
    if not 2 <= options <= MOST_OPTIONS:
        raise InputError(f"there are from 2 to {MOST_OPTIONS} options")


def lettered(choices: Sequence[Choice]) -> tuple[Choice, ...]:
    return tuple(
        replace(choice, letter=letter) for choice, letter in zip(choices, ascii_uppercase, strict=False)
    )


def shuffled(stream: Stream, right: Choice, wrong: Sequence[Choice]) -> tuple[Choice, ...]:
    choices = (stream / "order").several(wrong, len(wrong))
    choices.insert((stream / "place").below(len(wrong) + 1), right)
    return lettered(choices)


def with_choices(brief: Brief, worked: Worked | None, choices: Sequence[Choice], **fields: object) -> Part:
    right = next(choice for choice in choices if choice.correct)
    key = f"({right.letter})" if right.figure else f"({right.letter}) {right.text}"
    return brief.part(
        worked, **{"kind": Kind.CHOICE, "choices": tuple(choices), "key": key, "lines": 0, **fields}
    )


def _either(first: str, second: str, is_first: bool) -> tuple[Choice, ...]:
    return lettered([Choice("", first, is_first), Choice("", second, not is_first)])


def yes_or_no(brief: Brief, worked: Worked) -> Part:
    value = worked.derivation.answer.value
    if value not in (0, 1):
        raise InputError("in symbols, the answer is neither yes nor no", "Draw the numbers, or use derive.")
    if any(
        isinstance(rule, Decision) and rule.side is Side.EQUAL for rule in rules_in(worked.derivation.plan)
    ):
        brief.flaws.add("both actions cost the same")
    return with_choices(brief, worked, _either("Yes", "No", value == 1), lines=4)


def true_or_false(brief: Brief, truth: bool) -> Part:
    if not brief.outline.model_answer:
        raise InputError("true or false needs its reason", "Add a line below it that starts with Answer:.")
    return with_choices(brief, None, _either("True", "False", truth))

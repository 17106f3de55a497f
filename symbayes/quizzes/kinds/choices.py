"""Multiple choice, with wrong options from the known mistakes."""

from collections.abc import Sequence

from symbayes.answer import Answer
from symbayes.errors import Refusal
from symbayes.expr.latex import math
from symbayes.expr.numbers import decimal_text
from symbayes.expr.tree import Dist
from symbayes.quizzes.kinds.answers import Settled, settle, wrong_values
from symbayes.quizzes.kinds.brief import Brief, Symbols
from symbayes.quizzes.kinds.options import check_count, shuffled, with_choices, yes_or_no
from symbayes.quizzes.kinds.precision import Quantity
from symbayes.quizzes.paper import Choice, Part


def choose(
    brief: Brief, query: str, *, options: int = 4, decimals: int | None = None, symbols: Symbols = False
) -> Part:
    check_count(options)
    worked = brief.ask(query, symbols)
    if worked.problem.query.traits.is_yes_or_no:
        return yes_or_no(brief, worked)
    settled = settle(brief, worked, decimals)
    if not settled.wrong:
        raise Refusal("no known mistake gives a wrong option here", "Use ask instead of choose.")
    right = Choice("", _text(worked.derivation.answer, settled.numbers, settled), True)
    wrong: dict[str, Choice] = {}
    # The commonest mistakes come first. One more than is needed leaves room for variety.
    for one, numbers in settled.wrong:
        if len(wrong) == options:
            break
        text = _text(one.answer, numbers, settled)
        if text and text != right.text:
            wrong.setdefault(text, Choice("", text, False, one.mistake.name, one.mistake.feedback))
    if len(wrong) < options - 1:
        brief.flaws.add(f"only {len(wrong) + 1} options look different")
    picked = (brief.stream / "mistakes").several(list(wrong.values()), options - 1)
    choices = shuffled(brief.stream, right, picked)
    return with_choices(brief, worked, choices, wrong_answers=wrong_values(settled), lines=3)


def _text(answer: Answer, numbers: Sequence[Quantity], settled: Settled) -> str:
    """Every option is written the same way, so that none stands out."""
    if isinstance(answer.exact, Dist) or not settled.numbers:
        return math(answer.exact) if answer.exact else ""
    every = [*settled.numbers, *(number for _, wrong in settled.wrong for number in wrong)]
    places = 0 if all(number.value.denominator == 1 for number in every) else settled.decimals or 0
    listed = r",\ ".join(decimal_text(number.value, places) for number in numbers)
    return f"$({listed})$" if numbers[1:] else f"${listed}$"

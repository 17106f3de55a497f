"""Questions that a person marks."""

from symbayes.answer import Answer
from symbayes.errors import InputError
from symbayes.expr.latex import math
from symbayes.quizzes.kinds.brief import Brief, Symbols
from symbayes.quizzes.kinds.precision import fitting_decimals, numbers_of
from symbayes.quizzes.paper import Part


def derive(brief: Brief, query: str, *, symbols: Symbols = True) -> Part:
    worked = brief.ask(query, symbols)
    return brief.part(worked, key=_result(worked.derivation.answer), lines=12)


def prove(brief: Brief, identity: str) -> Part:
    from symbayes.proving import proved  # few exercises need it, and it is slow to import

    _, derivation = proved(identity)
    return brief.part(solution=derivation.items, meaning=derivation.meaning, key="", lines=8)


def explain(brief: Brief, query: str | None = None, *, symbols: Symbols = False) -> Part:
    """With a query, its working comes before the author's answer."""
    if not brief.outline.model_answer:
        raise InputError(
            "an explanation needs a model answer", "Add a line below it that starts with Answer:."
        )
    return brief.part(brief.ask(query, symbols) if query else None, key="", meaning="", lines=5)


def _result(answer: Answer) -> str:
    if answer.kind in ("tied", "flat", "unbounded"):
        return f"The maximum is {answer.kind}."
    if answer.value is not None and (numbers := numbers_of(answer)):
        return "; ".join(f"${number.shown(fitting_decimals(numbers, None))}$" for number in numbers)
    return math(answer.exact) if answer.exact else ""

"""A query asked outright: a number, several, a formula or a distribution."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from symbayes.answer import Answer
from symbayes.distributions.catalogue import FAMILIES
from symbayes.errors import InputError, Refusal
from symbayes.expr.latex import math
from symbayes.expr.tree import Dist, Name
from symbayes.mistakes.answers import Wrong
from symbayes.model.structure import Query
from symbayes.quizzes.compiled import Worked
from symbayes.quizzes.key_schema import Kind
from symbayes.quizzes.kinds.brief import Brief, Symbols
from symbayes.quizzes.kinds.options import yes_or_no
from symbayes.quizzes.kinds.precision import (
    Quantity,
    fitting_decimals,
    indistinguishable,
    numbers_of,
    told_apart,
    untied,
)
from symbayes.quizzes.paper import Blank, Part, WrongAnswer

_MOST_BLANKS = 30


@dataclass(frozen=True)
class Settled:
    """An answer's numbers, the precision to state, and the mistakes that differ from it at that."""

    numbers: tuple[Quantity, ...]
    decimals: int | None
    wrong: tuple[tuple[Wrong, tuple[Quantity, ...]], ...]


def ask(
    brief: Brief,
    query: str,
    *,
    decimals: int | None = None,
    symbols: Symbols = False,
    follows: str = "",
    redraw: bool = True,
) -> Part:
    worked = brief.ask(query, symbols)
    answer = worked.derivation.answer
    if worked.problem.query.traits.is_yes_or_no:
        return yes_or_no(brief, worked)
    settled = settle(brief, worked, decimals, redraw)
    brief.follows += (_followed(brief, letter) for letter in follows.replace(",", " ").split())
    if isinstance(answer.exact, Dist):
        kind = Kind.DISTRIBUTION
    else:
        kind = (Kind.FORMULA, Kind.NUMBER, Kind.NUMBERS)[min(2, len(settled.numbers))]
    return brief.part(
        worked,
        kind=kind,
        key=key_text(answer, settled, brief.numbers),
        blanks=brief.numbers,
        decimals=settled.decimals,
        wrong_answers=wrong_values(settled),
        lines=6,
    )


def _followed(brief: Brief, letter: str) -> Part:
    for before, part in brief.earlier:
        if part.letter == letter:
            if not (before.asked and part.blanks and brief.numbers):
                raise InputError("only a number follows through, and only from a part made by ask or fill_in")
            return part
    raise InputError(f"there is no earlier part {letter}", 'Name one by its letter, as in follows="a".')


def settle(brief: Brief, worked: Worked, decimals: int | None, redraw: bool = True) -> Settled:
    """Also notes the answer's numbers, and this draw's flaws, in the brief."""
    answer = worked.derivation.answer
    if answer.kind in ("tied", "flat", "unbounded"):
        raise Refusal(f"the maximum is {answer.kind}", "Ask about it with derive or explain.")
    numbers = numbers_of(answer)
    if not numbers and (answer.exact is None or answer.value is not None):
        raise Refusal("the answer is neither a finite number nor a formula", "Ask for it with derive.")
    if len(numbers) > _MOST_BLANKS:
        raise InputError(f"the answer has more than {_MOST_BLANKS} numbers", "Ask for one of them.")
    mistakes = brief.instance.compiled.wrong_answers.to(worked.problem, answer, keep_equal=True)
    settled, flaws = separated(numbers, [(wrong, numbers_of(wrong.answer)) for wrong in mistakes], decimals)
    if redraw:
        brief.flaws |= {*flaws, *_degenerate(worked.problem.query, answer)}
    names = _names(worked.problem.query, answer, len(numbers))
    brief.numbers = tuple(
        n.blank(name, settled.decimals or 0) for n, name in zip(numbers, names, strict=True)
    )
    return settled


def separated(
    numbers: tuple[Quantity, ...], wrong: Sequence[tuple[Wrong, tuple[Quantity, ...]]], asked: int | None
) -> tuple[Settled, set[str]]:
    """If the draw is kept despite its flaws, it is at a precision that still tells each mistake apart."""
    if not numbers:
        return Settled((), None, tuple(wrong)), set()
    decimals = fitting_decimals(numbers, asked)
    near = {one.mistake.name for one, values in wrong if not told_apart(numbers, values, decimals)}
    wrong = [(one, values) for one, values in wrong if values and not indistinguishable(numbers, values)]
    while near and not all(told_apart(numbers, values, decimals) for _, values in wrong):
        decimals = untied(numbers, decimals + 1)
    flaws = {f"a known mistake comes within the tolerance: {name}" for name in near}
    return Settled(numbers, decimals, tuple(wrong)), flaws


def _degenerate(query: Query, answer: Answer) -> Iterator[str]:
    if answer.kind == "boundary":
        yield "the maximum is on the boundary"
    if (query.kind, answer.value) in (("P", 0), ("P", 1), ("odds", 0), ("bayes_factor", 0)):
        yield "the event is certain or impossible"
    if (query.kind, answer.value) == ("bayes_factor", 1):
        yield "the evidence changes nothing"


def _names(query: Query, answer: Answer, count: int) -> Sequence[str]:
    if isinstance(answer.exact, Dist) and answer.exact.family in FAMILIES:
        names: Sequence[str] = list(FAMILIES[answer.exact.family].parameters)
    elif count == 1:
        names = [""]
    elif query.kind == "interval":
        names = ["lower end", "upper end"]
    else:
        names = [math(node) for node in answer.outcomes or query.targets]
    if len(names) == count:
        return names
    stem = query.targets[0].text if len(query.targets) == 1 and isinstance(query.targets[0], Name) else None
    return [math(Name(f"{stem}_{place}")) if stem else f"number {place}" for place in range(1, count + 1)]


def key_text(answer: Answer, settled: Settled, blanks: Sequence[Blank]) -> str:
    if answer.exact is not None and (isinstance(answer.exact, Dist) or not settled.numbers):
        return math(answer.exact)
    shown = (f"${number.shown(settled.decimals or 0)}$" for number in settled.numbers)
    return "; ".join(f"{b.name}: {text}" if b.name else text for b, text in zip(blanks, shown, strict=True))


def wrong_values(settled: Settled) -> tuple[WrongAnswer, ...]:
    return tuple(
        WrongAnswer(one.mistake.name, one.mistake.feedback, one.answer.exact, tuple(v.near for v in values))
        for one, values in settled.wrong
        if len(values) == len(settled.numbers)
    )

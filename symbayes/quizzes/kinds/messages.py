"""Building a message whose words carry the evidence asked for."""

import math
from collections.abc import Sequence
from itertools import combinations
from typing import Any

from symbayes.derivation import Item, Note, Step, Table
from symbayes.errors import InputError
from symbayes.expr.build import number
from symbayes.expr.latex import math as in_math
from symbayes.expr.tree import Div, Mul, Node, Relation
from symbayes.quizzes.authoring.formulas import Unfit
from symbayes.quizzes.key_schema import Kind, MessageGoal
from symbayes.quizzes.kinds.brief import Brief
from symbayes.quizzes.paper import Part
from symbayes.quizzes.values import Number

_MOST_MESSAGES = 20_000


def build_message(
    brief: Brief,
    words: Sequence[Any],
    chances: Sequence[Any],
    against: Sequence[Any] | None = None,
    *,
    length: int = 3,
    at_least: Number | None = None,
    at_most: Number | None = None,
) -> Part:
    """A word's likelihood ratio is its entry in `chances`, over its entry in `against` if there is one."""
    above = [Number.of(chance) for chance in chances]
    below = [Number.of(chance) for chance in against or [1] * len(above)]
    if not len({str(word).lower() for word in words}) == len(words) == len(above) == len(below):
        raise InputError("each word must appear once, and have one number in each list")
    if min(*above, *below, Number.of(1)) <= 0 or (at_least is None and at_most is None):
        raise InputError("a message needs numbers above 0, and at_least= or at_most=")
    if not 2 <= length <= len(words) or math.comb(len(words), length) > _MOST_MESSAGES:
        raise InputError(f"these words must make from 1 to {_MOST_MESSAGES:,} messages, of 2 words or more")
    ratios = {str(word): a.value / b.value for word, a, b in zip(words, above, below, strict=True)}
    low, high = (None if bound is None else bound.value for bound in (at_least, at_most))
    ranked = sorted(ratios, key=ratios.__getitem__, reverse=low is not None)
    weights = {
        message: math.prod(ratios[word] for word in message) for message in combinations(ranked, length)
    }
    fit = [
        message
        for message, weight in weights.items()
        if (low or 0) <= weight <= (weight if high is None else high)
    ]
    if not fit:
        raise Unfit("no message meets the goal")
    if 2 * len(fit) > len(weights):
        brief.flaws.add("most messages meet the goal")
    goal = MessageGoal(ratios, length, low, high, fit[0])
    quotients = [Div(a.node, b.node) for a, b in zip(above, below, strict=True)] if against else []
    key = f"{' '.join(fit[0])}{', for example' if len(fit) > 1 else ''}"
    return brief.part(kind=Kind.MESSAGE, message=goal, solution=_solution(goal, quotients, len(fit)), key=key)


def _solution(goal: MessageGoal, quotients: Sequence[Node], count: int) -> tuple[Item, ...]:
    ratios = goal.ratios
    shown = [Relation((q, number(r)), ("=",)) for q, r in zip(quotients, ratios.values(), strict=False)]
    cells = map(in_math, shown or map(number, ratios.values()))
    factors = [ratios[word] for word in goal.example]
    product = Step(
        Mul(tuple(map(number, factors)), spaced=True), "=", number(math.prod(factors)), with_numbers=True
    )
    others = "This is the only message that does." if count == 1 else f"In all, {count:,} messages do."
    return (
        Note("Each word multiplies the odds by its likelihood ratio."),
        Table(("Word", "Likelihood ratio"), tuple(zip(ratios, cells, strict=True))),
        Note(f"The words *{' '.join(goal.example)}* together multiply them by"),
        product,
        Note(f"which meets the goal. {others}"),
    )

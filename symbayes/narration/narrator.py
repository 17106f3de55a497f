"""From a solution to the derivation that tells it."""

from collections.abc import Iterator, Sequence

from symbayes.answer import Answer
from symbayes.derivation import Derivation, Item, Note, Step
from symbayes.expr.latex import math
from symbayes.expr.tree import Name, names_in
from symbayes.model.structure import Problem
from symbayes.narration.builder import DerivationBuilder, GeneralItems
from symbayes.plan.rule import Plan, Solution

_NO_ANSWER = Answer(None, None)


class Narrator:
    """Tells solutions. The general parts of their plans are told once for each set of the author's words."""

    def __init__(self) -> None:
        self._told: dict[tuple[tuple[str, str], ...], GeneralItems] = {}

    def tell(self, problem: Problem, solution: Solution, after: Derivation | None = None) -> Derivation:
        """The derivation, not yet confirmed. It continues the one that it comes `after`."""
        told = self._told.setdefault(tuple(problem.words.items()), {})
        page = DerivationBuilder(problem, solution.answer, told, after.items if after else ())
        page.tell(*solution.plan)
        if after:
            return Derivation(tuple(page.items), solution.answer, page.meaning, after.plan + solution.plan)
        items = (*_preamble(problem, page.items), *page.items)
        return Derivation(items, solution.answer, page.meaning, solution.plan)


def tell_alone(plan: Plan, answer: Answer = _NO_ANSWER) -> Derivation:
    """The derivation of a plan that solves no `Problem`, as a classification's does not."""
    page = DerivationBuilder(None, answer, {})
    page.tell(*plan)
    return Derivation(tuple(page.items), answer, page.meaning, plan)


def _preamble(problem: Problem, items: Sequence[Item]) -> Iterator[Note]:
    """Notes on what the working uses and the model does not spell out."""
    model = problem.model
    for line in model.shifted:
        yield Note(f"Adding to the noise moves its distribution, so {math(line)}.")
    for sample in problem.query.observed:
        count = f"n_{sample}"
        if model.count_of(sample) != count:
            continue
        if count in names_in(*(item.right for item in items if isinstance(item, Step))):
            yield Note(f"{math(Name(count))} is the number of values of {math(Name(sample))}.")

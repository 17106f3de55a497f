"""A problem with continuous unknowns: in symbols and then with the numbers, or else with them throughout."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, replace
from fractions import Fraction
from functools import lru_cache

from symbayes.answer import Answer, answer_of, numeric_answer
from symbayes.derivation import Derivation, Item
from symbayes.engine.board import Board
from symbayes.engine.events import NeedsNumbers
from symbayes.engine.folding import truth, worked_out
from symbayes.engine.posteriors import answers, categories, chances, moments, outcomes
from symbayes.engine.posteriors.beliefs import Belief
from symbayes.engine.posteriors.meanings import meaning_of
from symbayes.engine.posteriors.results import Result
from symbayes.engine.posteriors.work import Amount, Work, in_symbols, put_numbers_in
from symbayes.engine.statistics import Numbers
from symbayes.errors import Refusal
from symbayes.model.structure import Problem
from symbayes.notation.arithmetic import Undefined
from symbayes.notation.length import LONGEST_LINE, size_of
from symbayes.notation.tree import Dist, Node

_ANSWERS: Mapping[str, Callable[[Belief], Result]] = {
    "posterior": answers.posterior,
    "P": lambda belief: chances.probability(belief, belief.work.query.targets),
    "odds": chances.odds,
    "log_odds": chances.log_odds,
    "bayes_factor": chances.bayes_factor,
    "decide": chances.decide,
    "E": moments.moments,
    "Var": moments.moments,
    "interval": answers.interval,
    "map": outcomes.mode,
    "independent": chances.independent,
}


@dataclass(frozen=True)
class _General:
    items: tuple[Item, ...]
    result: Result
    conditions: tuple[Node, ...]
    work: Work


def derive(problem: Problem) -> Derivation:
    general = _in_general(in_symbols(problem))
    derivation = _with_numbers(general, problem) if general else None
    if derivation is None:
        work = Work(problem, with_numbers=True)
        result = _worked(work)
        derivation = work.board.finish(_answer(result, tuple(work.conditions)))
    return replace(derivation, meaning=meaning_of(problem, derivation.answer))


def _worked(work: Work) -> Result:
    kind = work.query.kind
    if kind == "evidence":
        return chances.evidence(work)
    if categories.is_open_ended(work):
        return categories.for_any_number(work)
    if kind not in _ANSWERS:
        remedy = "Ask for the posterior, or for the probabilities that you want to compare."
        raise Refusal(f"{kind} cannot be derived while a continuous variable is unknown", remedy)
    return _ANSWERS[kind](Belief(work))


@lru_cache(maxsize=256)
def _in_general(problem: Problem) -> _General | None:
    work = Work(problem, with_numbers=False)
    try:
        result = _worked(work)
    except NeedsNumbers:
        return None
    return _General(tuple(work.board.items), result, tuple(work.conditions), work)


def _with_numbers(general: _General, problem: Problem) -> Derivation | None:
    """None where the general formula does not cover these numbers."""
    numbers, board, result = Numbers(problem), Board(general.items), general.result
    assert result.amount.exact is not None
    try:
        verdicts = {(filled := numbers(condition)): truth(filled) for condition in general.conditions}
        support = result.support and (
            worked_out(numbers(result.support[0])),
            worked_out(numbers(result.support[1])),
        )
        if False in verdicts.values() or not general.work.has_room(numbers):
            return None
        formula = put_numbers_in(
            board, result.left, result.amount.exact, numbers, general.work.scope.show.decimals
        )
        if numbers.used:
            formula = general.work.finished(formula)
            value = None if isinstance(formula, Dist) else Amount(formula).value
            if not isinstance(value, Fraction) and size_of(formula) <= LONGEST_LINE:
                board.then("=", formula)
            if value is not None:
                board.conclude(value)
    except Undefined:
        return None
    conditions = tuple(condition for condition, holds in verdicts.items() if holds is None)
    return board.finish(_answer(replace(result, amount=Amount(formula), support=support), conditions))


def _answer(result: Result, conditions: tuple[Node, ...]) -> Answer:
    exact = result.amount.exact
    if isinstance(exact, Dist):
        answer = Answer(replace(exact, point=None), None, conditions)
    else:
        answer = numeric_answer(result.amount.value) if exact is None else answer_of(exact, conditions)
    return replace(
        answer, outcomes=result.outcomes, support=result.support, kind=result.kind, ties=result.ties
    )

"""The oracle's verdict on a derivation: silence, a Disagreement, or a Refusal to vouch for it."""

from collections.abc import Iterator, MutableSet, Sequence
from contextlib import contextmanager
from dataclasses import replace
from itertools import islice

import numpy as np

from symbayes.answer import Answer
from symbayes.derivation import Derivation, Item, Step
from symbayes.errors import Disagreement, Refusal
from symbayes.expr import tree
from symbayes.expr.arithmetic import Undefined
from symbayes.expr.build import INFINITY
from symbayes.expr.evaluate import Unknown
from symbayes.expr.plain import unicode
from symbayes.expr.tree import Node
from symbayes.model.structure import Problem
from symbayes.verify.oracle.agreement import require_same
from symbayes.verify.oracle.answers import Trial
from symbayes.verify.oracle.cases import Case, needed_names, random_cases
from symbayes.verify.oracle.steps.meanings import Meanings
from symbayes.verify.oracle.steps.working import confirm_items

_POINTS = 3
_TRIES = 10
_NUMBERS_WOULD_HELP = "Give numbers for the symbols, or ask a simpler question."


def confirm(
    problem: Problem,
    derivation: Derivation,
    inner: Derivation | None = None,
    verified: MutableSet[Step] | None = None,
) -> None:
    """Recompute the answer from the model, and test every step.

    `inner` is the confirmed working of the queries inside this one, with which the derivation opens.
    `verified` are the general steps that have passed already, and gains those that pass now.
    """
    with _quietly():
        if problem.query.inner is None:
            items = derivation.items[len(inner.items) :] if inner else derivation.items
            confirm_items(items, _confirmed_cases(problem, derivation.answer), derivation.answer, verified)
        elif inner is None or inner.answer.exact is None:
            raise Refusal(f"the {problem.query.kind} of a result with no formula cannot be confirmed")
        else:
            _confirm_calculus(problem, derivation, inner, inner.answer.exact)


def confirm_working(problem: Problem, items: Sequence[Item]) -> None:
    """Test steps and tables that lead to no answer of the problem's."""
    with _quietly():
        case = Case(problem, 0)
        cases = [case] if _is_numeric(case) else list(random_cases(problem, (), _POINTS))
        confirm_items(items, list(map(Meanings, cases)), None)


@contextmanager
def _quietly() -> Iterator[None]:
    """Infinities are ordinary values here. What cannot be evaluated is refused, never passed."""
    try:
        with np.errstate(all="ignore"):
            yield
    except Unknown as unknown:
        raise Refusal(
            f"{unicode(unknown.args[0])} has no value to confirm the answer by", _NUMBERS_WOULD_HELP
        ) from None
    except (Undefined, OverflowError, np.linalg.LinAlgError) as error:
        raise Refusal(
            f"the answer could not be confirmed by numbers ({error})", _NUMBERS_WOULD_HELP
        ) from error


def _is_numeric(case: Case) -> bool:
    return case.keys() >= needed_names(case.model, case.query)


def _confirmed_cases(problem: Problem, answer: Answer) -> list[Meanings]:
    case = Case(problem, 0, answer.conditions)
    if _is_numeric(case):
        others = [Case(problem, 1, answer.conditions, case)] if case.stand_ins else []
        return [_confirmed(each, answer, in_symbols=False) for each in (case, *others)][:1]
    confirmed, reason = [], ""
    for case in random_cases(problem, answer.conditions, _TRIES):
        try:
            confirmed.append(_confirmed(case, answer, in_symbols=True))
        except Undefined as error:
            reason = f": {error}"
        if len(confirmed) == _POINTS:
            return confirmed
    raise Refusal(f"too few values were found at which to test the answer{reason}", _NUMBERS_WOULD_HELP)


def _confirmed(case: Case, answer: Answer, in_symbols: bool) -> Meanings:
    meanings = Meanings(case)
    trial = Trial(case, answer, meanings, in_symbols)
    try:
        try:
            trial.run()
        except Disagreement:
            # Made-up data says more than its summary does, unless the summary is sufficient.
            if not case.stand_ins or not all(case.model.variables[name].discrete for name in case.stand_ins):
                raise
            replace(trial, as_events=True).run()
        _confirm_value(answer, meanings)
    except Disagreement as error:
        raise Disagreement(f"the answer is withheld: {error.cause}{case.described()}") from None
    if case.query.traits.is_maximum and (answer.exact is not None or answer.value is not None):
        meanings.answer = trial.maximizer()
    return meanings


def _confirm_value(answer: Answer, meanings: Meanings) -> None:
    if answer.exact is not None and answer.value is not None:
        require_same("the value", answer.value, meanings(answer.exact), 1e-300)


def _confirm_calculus(problem: Problem, derivation: Derivation, inner: Derivation, formula: Node) -> None:
    """The inner formula has been confirmed, so its limit, derivative or value is taken at 50 digits."""
    query, answer = problem.query, derivation.answer
    assert query.inner is not None
    symbol, values = query.targets[0], {**problem.values, **query.inner.values}
    asked = Problem(problem.model, query.inner, values, query.inner.summaries, problem.words)
    truth = {
        "limit": tree.Limit(formula, symbol, INFINITY),
        "derivative": tree.Derivative(formula, symbol),
        "value": replace(formula, point=symbol) if isinstance(formula, tree.Dist) else formula,
    }[query.kind]
    cases = random_cases(asked, (*inner.answer.conditions, *answer.conditions), _TRIES)
    points = list(islice(map(Meanings, cases), _POINTS))
    for meanings in points:
        claimed = answer.value if answer.exact is None else meanings(answer.exact)
        require_same(f"the {query.kind}", claimed, meanings(truth), 1e-18)
        _confirm_value(answer, meanings)
    written: dict[Node, Node] = {query.inner.ask: formula}
    items = [
        Step(
            item.left and (truth if query.kind == "value" else tree.replace_parts(item.left, written)),
            item.relation,
            tree.replace_parts(item.right, written),
            role=item.role,
            with_numbers=True,
        )
        for item in derivation.steps
        if not any(item is other for other in inner.items)
    ]
    confirm_items(items, points, answer)

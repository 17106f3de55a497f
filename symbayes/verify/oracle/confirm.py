"""The oracle's verdict on a derivation: silence, a Disagreement, or a Refusal to vouch for it."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import replace
from itertools import islice
from weakref import WeakKeyDictionary, WeakSet

import numpy as np

from symbayes.answer import Answer
from symbayes.derivation import Derivation, Item, Step
from symbayes.errors import Disagreement, Unsupported
from symbayes.expr import tree
from symbayes.expr.arithmetic import Undefined
from symbayes.expr.build import INFINITY
from symbayes.expr.evaluate import Unknown
from symbayes.expr.plain import unicode
from symbayes.expr.tree import Node
from symbayes.model.structure import Problem
from symbayes.verify.oracle.agreement import require_same
from symbayes.verify.oracle.answers import Trial
from symbayes.verify.oracle.batch import MOST_VERSIONS, Batch, Version, can_batch
from symbayes.verify.oracle.cases import Case, needed_names, random_cases
from symbayes.verify.oracle.steps.meanings import Meanings
from symbayes.verify.oracle.steps.working import confirm_items
from symbayes.verify.oracle.totals.grounding import Ground, keep_groundings

_POINTS = 3
_TRIES = 10
_NUMBERS_WOULD_HELP = "Give numbers for the symbols, or ask a simpler question."


class Oracle:
    """Confirms derivations, and keeps what the versions of an exercise share.

    That is each layout of a model, with its compiled densities and its plan of sums and integrals; the
    general steps that have passed; and the versions that are waiting, so as to recompute them together.
    """

    def __init__(self) -> None:
        self._ground = keep_groundings()
        self._verified: WeakSet[Step] = WeakSet()
        self._waiting: WeakKeyDictionary[Problem, Answer] = WeakKeyDictionary()
        self._versions: WeakKeyDictionary[Problem, Version] = WeakKeyDictionary()

    def expect(self, problem: Problem, answer: Answer) -> None:
        """Take note of a problem that may be confirmed later. It is forgotten once the caller drops it."""
        if problem.query.inner is None and problem.query.definition is None:
            self._waiting[problem] = answer

    def confirm(self, problem: Problem, derivation: Derivation, inner: Derivation | None = None) -> None:
        """Recompute the answer from the model, and test every step.

        `inner` is the confirmed working of the queries inside this one, with which the derivation opens.
        """
        with _quietly():
            if problem.query.inner is None:
                items = derivation.items[len(inner.items) :] if inner else derivation.items
                cases = _confirmed_cases(self._own_case(problem, derivation.answer), derivation.answer)
                confirm_items(items, cases, derivation.answer, self._verified)
            elif inner is None or inner.answer.exact is None:
                raise Unsupported(f"the {problem.query.kind} of a result with no formula cannot be confirmed")
            else:
                _confirm_calculus(problem, self._ground, derivation, inner, inner.answer.exact)

    def _own_case(self, problem: Problem, answer: Answer) -> Case:
        if problem in self._waiting:
            self._form_batch(problem)
        version = self._versions.pop(problem, None)
        case = Case(problem, self._ground, 0, answer.conditions, version.values if version else None)
        if version and _is_numeric(case):
            case.version = version
        return case

    def _form_batch(self, problem: Problem) -> None:
        """Put the problem in one batch with the others of its kind that are waiting."""
        alike = {problem: self._waiting.pop(problem)}
        for other in list(self._waiting):
            is_same_question = other.model is problem.model and other.query is problem.query
            if is_same_question and other.values.keys() == problem.values.keys():
                alike[other] = self._waiting.pop(other)
            if len(alike) == MOST_VERSIONS:
                break
        if len(alike) > 1 and can_batch(problem.model):
            batch = Batch(alike, self._ground)
            self._versions.update({other: Version(batch, place) for place, other in enumerate(alike)})


def confirm_working(problem: Problem, items: Sequence[Item]) -> None:
    """Test steps and tables that lead to no answer of the problem's."""
    with _quietly():
        case = Case(problem, keep_groundings(), 0)
        cases = [case] if _is_numeric(case) else list(random_cases(problem, case.ground, (), _POINTS))
        confirm_items(items, list(map(Meanings, cases)), None)


@contextmanager
def _quietly() -> Iterator[None]:
    """Infinities are ordinary values here. What cannot be evaluated is refused, never passed."""
    try:
        with np.errstate(all="ignore"):
            yield
    except Unknown as unknown:
        raise Unsupported(
            f"{unicode(unknown.args[0])} has no value to confirm the answer by", _NUMBERS_WOULD_HELP
        ) from None
    except (Undefined, OverflowError, np.linalg.LinAlgError) as error:
        raise Unsupported(
            f"the answer could not be confirmed by numbers ({error})", _NUMBERS_WOULD_HELP
        ) from error


def _is_numeric(case: Case) -> bool:
    return case.keys() >= needed_names(case.model, case.query)


def _confirmed_cases(case: Case, answer: Answer) -> list[Meanings]:
    """The answer confirmed at the case's numbers or, where it leaves symbols, at random ones."""
    if case.version or _is_numeric(case):
        other = Case(case.problem, case.ground, 1, answer.conditions, case) if case.stand_ins else None
        own = _confirmed(case, answer, in_symbols=False)
        if other is not None:
            _confirmed(other, answer, in_symbols=False)
        return [own]
    confirmed, reason = [], ""
    for point in random_cases(case.problem, case.ground, answer.conditions, _TRIES):
        try:
            confirmed.append(_confirmed(point, answer, in_symbols=True))
        except Undefined as error:
            reason = f": {error}"
        if len(confirmed) == _POINTS:
            return confirmed
    raise Unsupported(f"too few values were found at which to test the answer{reason}", _NUMBERS_WOULD_HELP)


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


def _confirm_calculus(
    problem: Problem, ground: Ground, derivation: Derivation, inner: Derivation, formula: Node
) -> None:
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
    cases = random_cases(asked, ground, (*inner.answer.conditions, *answer.conditions), _TRIES)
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

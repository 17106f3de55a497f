"""A problem with continuous unknowns: in symbols and then with the numbers, or else with them throughout."""

from dataclasses import dataclass, replace
from functools import cached_property

from symbayes.engine.algebra.folding import truth, worked_out
from symbayes.engine.forms import Method
from symbayes.engine.posteriors.categories import asks_for_any_length, solve_for_any_length
from symbayes.engine.posteriors.context import Context
from symbayes.engine.posteriors.general import conditions_of, open_conditions, orderings_of, put_in_numbers
from symbayes.engine.posteriors.posterior import ContinuousPosterior
from symbayes.engine.queries.results import Amount, Result
from symbayes.engine.statistics import Numbers
from symbayes.errors import NeedsNumbers, Unsupported
from symbayes.expr.arithmetic import Undefined
from symbayes.expr.build import relation
from symbayes.expr.tree import Node, names_in
from symbayes.model.structure import Problem
from symbayes.plan.posteriors.queries import AnswerQuery
from symbayes.plan.rule import InGeneral, Solution
from symbayes.queries import LEVEL, About


@dataclass(frozen=True)
class _GeneralSolution:
    """A result in symbols. It holds under its `conditions`, unless one of its `orderings` fails."""

    result: Result
    conditions: tuple[Node, ...]
    orderings: tuple[Node, ...]


class ContinuousMethod(Method):
    def solve(self, problem: Problem) -> Solution:
        try:
            solution = self._from_general(self._general, problem) if self._general else None
        except Undefined:
            solution = None
        return solution or self._with_numbers(problem)

    @cached_property
    def _in_symbols(self) -> ContinuousPosterior:
        return ContinuousPosterior(Context(self.form.problem, with_numbers=False))

    @cached_property
    def _general(self) -> _GeneralSolution | None:
        traits = self.form.query.traits
        if traits.is_yes_or_no or traits.is_maximum or LEVEL in traits.options:
            return None  # these compare numbers
        try:
            result = _answer_query(self._in_symbols)
        except NeedsNumbers:
            return None
        orderings = orderings_of(result.plan)
        if result.support:
            orderings += (relation(result.support[0], "<", result.support[1]),)
        shared = replace(result, plan=(InGeneral(result.plan),))
        # Nothing in the model keeps a symbol that only the query has, the t of P(x < t), in any range.
        own = set(names_in(*self.form.query.targets)) - {*self.form.model.symbols, *self.form.model.variables}
        stated = (ordering for ordering in orderings if own.intersection(names_in(ordering)))
        return _GeneralSolution(shared, (*conditions_of(result.plan), *stated), orderings)

    def _from_general(self, general: _GeneralSolution, problem: Problem) -> Solution | None:
        """The general solution with the problem's numbers in. None where it does not cover them."""
        numbers, result, scope = Numbers(problem), general.result, self._in_symbols.context.scope
        conditions = open_conditions(general.conditions, numbers)
        if conditions is None or open_conditions(general.orderings, numbers) is None:
            return None
        if result.support:
            low, high = (worked_out(numbers(end)) for end in result.support)
            result = replace(result, support=(low, high))
        assert result.amount.exact is not None
        filling = put_in_numbers(result.left, result.amount.exact, numbers, scope, is_answer=True)
        plan = (*result.plan, filling) if filling.numbers else result.plan
        return _as_solution(replace(result, amount=Amount(filling.result), plan=plan), conditions)

    def _with_numbers(self, problem: Problem) -> Solution:
        context = Context(problem, with_numbers=True)
        result = _answer_query(ContinuousPosterior(context, general=self._in_symbols))
        # Those of a conjugate update in symbols are among them, and the numbers have met those.
        conditions = (x for x in conditions_of(result.plan) if not truth(context.numbers(x)))
        return _as_solution(result, tuple(conditions))


METHOD = ContinuousMethod


def _answer_query(posterior: ContinuousPosterior) -> Result:
    context, query = posterior.context, posterior.problem.query
    if asks_for_any_length(context):
        return solve_for_any_length(context)
    if query.traits.about is About.LIKELIHOOD:
        remedy = "Ask for the posterior, or for the probabilities that you want to compare."
        raise Unsupported(f"{query.kind} cannot be derived while a continuous variable is unknown", remedy)
    return posterior.answer_query()


def _as_solution(result: Result, conditions: tuple[Node, ...]) -> Solution:
    stated = conditions if result.amount.exact else ()
    return replace(result, plan=(AnswerQuery(result.plan),), conditions=stated).solution

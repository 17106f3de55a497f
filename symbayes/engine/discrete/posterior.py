"""A discrete model given a query's conditions, and what can be asked of it."""

from collections.abc import Callable, Sequence
from functools import partial
from typing import Generic, NamedTuple, TypeVar, cast

from symbayes.answer import Answer
from symbayes.engine.discrete import distributions, moments, odds
from symbayes.engine.discrete.facts import Facts, event_of
from symbayes.engine.discrete.quantity import Quantity
from symbayes.engine.discrete.question import SETTLED_DIGITS, Question, Subject, in_decimals
from symbayes.engine.discrete.reuse import SharedWork
from symbayes.engine.discrete.terms import Worked
from symbayes.engine.discrete.weights import NeedsDecimals, Numbers
from symbayes.engine.discrete.working import Working, result_of
from symbayes.errors import Unsupported
from symbayes.expr.evaluate import Unknown
from symbayes.expr.plain import source
from symbayes.expr.tree import Node, Vector, names_in
from symbayes.model.structure import Problem
from symbayes.plan.discrete import conclusions as rules
from symbayes.plan.discrete.series import NumericSummation
from symbayes.plan.discrete.terms import Evaluated, Number
from symbayes.plan.rule import Plan, Rule, Solution

R = TypeVar("R", bound=Rule)
T = TypeVar("T")
Nodes = tuple[Node, ...]


class Result(NamedTuple, Generic[R]):
    """The `rule` that holds a value and its working, that value as an `answer`, and any rules that follow."""

    rule: R
    answer: Answer
    remarks: Plan

    @property
    def solution(self) -> Solution:
        return Solution((self.rule, *self.remarks), self.answer)


class DiscretePosterior:
    """Each method takes trees as the query would write them. Several `events` must all hold."""

    def __init__(self, problem: Problem, shared: SharedWork) -> None:
        self.problem, self.numbers, self._shared = problem, Numbers(problem), shared

    def probability(self, events: Nodes) -> Result[rules.EventConclusion]:
        return self._reuse(Subject(events), self._probability, _event_answer, "P")

    def evidence(self) -> Result[rules.EventConclusion]:
        """The probability, or the density, of the conditions."""
        return self._reuse(Subject(is_evidence=True), self._probability, _event_answer, "P")

    def odds(self, events: Nodes) -> Result[rules.EventConclusion]:
        return self._ratio(events, odds.odds, rules.Odds)

    def log_odds(self, events: Nodes) -> Result[rules.EventConclusion]:
        return self._ratio(events, odds.log_odds, rules.LogOdds)

    def bayes_factor(self, events: Nodes) -> Result[rules.EventConclusion]:
        return self._ratio(events, odds.bayes_factor, rules.BayesFactor)

    def distribution(self, quantities: Nodes) -> Result[rules.Distribution]:
        def derive(question: Question) -> rules.Distribution:
            return distributions.distribution(question.solver, question.unknown(), question.given)

        return self._reuse(
            Subject(quantities=quantities), derive, distributions.distribution_answer, "posterior"
        )

    def expectation(self, quantities: Nodes) -> Result[rules.Moments]:
        return self._moments(quantities, moments.expectation, rules.Expectation)

    def variance(self, quantities: Nodes) -> Result[rules.Moments]:
        return self._moments(quantities, moments.variance, rules.Variance)

    def quantile(self, quantities: Nodes, levels: Sequence[Number]) -> Result[rules.Quantiles]:
        """One quantile for each level, all from the same table."""
        rule, _, remarks = self.derive(
            Subject(quantities=quantities),
            lambda question: distributions.quantiles(question.unknown(), question.given, levels),
        )
        exact = Vector(tuple(point.written for point in rule.points))
        return Result(rule, Answer(exact, tuple(float(point.outcome) for point in rule.points)), remarks)

    def derive(self, subject: Subject, solve: Callable[[Question], T]) -> tuple[T, Working, Plan]:
        """What `solve` finds, exactly or else in decimals, with its working and any remarks."""
        lay_out = partial(Question, self.problem, subject, laws=self._shared.laws)
        try:
            try:
                question = lay_out(Numbers(self.problem))
                question.check_possible()
                return solve(question), question.solver, ()
            except NeedsDecimals:
                question = in_decimals(self.problem, lay_out)
                question.check_possible()
                found, solver = solve(question), question.solver
                return (
                    found,
                    solver,
                    (NumericSummation(SETTLED_DIGITS),) if solver.numbers.is_cut_short else (),
                )
        except Unknown as unknown:
            (node,) = unknown.args
            cause = f"which cases there are depends on {source(node)}, which has no value"
            remedy = f"Give {', '.join(names_in(node)) or 'it'} a value after the bar."
            raise Unsupported(cause, remedy, node.at) from None

    def _reuse(
        self,
        subject: Subject,
        solve: Callable[[Question], R],
        answer: Callable[[R, Nodes], Answer],
        kind: str,
    ) -> Result[R]:
        """The result from an earlier problem's plan for this `kind` of question, or else a new one."""
        variant = self._shared.variant(self.problem, self.numbers)
        key = kind, subject, variant
        if variant and (recalled := cast(R | None, self._shared.recall(key, self.numbers))):
            return Result(recalled, answer(recalled, ()), ())
        rule, working, remarks = self.derive(subject, solve)
        if variant:
            self._shared.keep(key, rule, working)
        return Result(rule, answer(rule, working.numbers.conditions), remarks)

    def _probability(self, question: Question) -> rules.EventConclusion:
        solver, event, given = question.solver, question.event, question.given
        worked, ask = (
            solver.by_best_method(self.problem.model, event, given),
            solver.network.ask(event, given),
        )
        fields = worked.plan, event_of(given), ask, event_of(event), result_of(worked)
        if ask.head == "p":
            return rules.Density(*fields)
        prior = solver.known.get((event, ())) if given else None
        return rules.Probability(*fields, prior.term if prior else None)

    def _ratio(
        self,
        events: Nodes,
        solve: Callable[[Working, Facts, Facts], Worked],
        kind: type[rules.EventConclusion],
    ) -> Result[rules.EventConclusion]:
        def derive(question: Question) -> rules.EventConclusion:
            worked = solve(question.solver, question.event, question.given)
            result = result_of(worked)
            return kind(worked.plan, event_of(question.given), result.name, event_of(question.event), result)

        return self._reuse(Subject(events), derive, _event_answer, kind.__name__)

    def _moments(
        self, quantities: Nodes, solve: Callable[[Quantity, Facts, bool], Worked], kind: type[rules.Moments]
    ) -> Result[rules.Moments]:
        def derive(question: Question) -> rules.Moments:
            each = [solve(part, question.given, True) for part in question.quantity.split()]
            plan = tuple(rule for worked in each for rule in worked.plan)
            return kind(plan, event_of(question.given), question.quantity.shown, tuple(map(result_of, each)))

        rule, working, remarks = self.derive(Subject(quantities=quantities), derive)
        return Result(rule, _answer(rule.results, working.numbers.conditions), remarks)


def _event_answer(rule: rules.EventConclusion, conditions: Nodes) -> Answer:
    return _answer((rule.result,), conditions)


def _answer(results: Sequence[Evaluated], conditions: Nodes) -> Answer:
    """The answer for one result, or the vector of several."""
    forms = tuple([exact for result in results if (exact := result.exact)])
    values = tuple([float(result.value) for result in results if result.value is not None])
    if len(results) == 1:
        return Answer(forms[0] if forms else None, values[0] if values else None, conditions)
    exact = Vector(forms) if len(forms) == len(results) else None
    return Answer(exact, values if len(values) == len(results) else None, conditions)

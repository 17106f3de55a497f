"""A discrete model given a query's conditions, and what can be asked of it."""

from collections.abc import Callable, Sequence
from fractions import Fraction
from functools import partial
from typing import TypeVar, cast

from symbayes.engine.discrete import distributions, estimates, moments, odds
from symbayes.engine.discrete.facts import Facts, event_of
from symbayes.engine.discrete.independence import independence
from symbayes.engine.discrete.quantity import Quantity
from symbayes.engine.discrete.question import SETTLED_DIGITS, Question, Subject, in_decimals
from symbayes.engine.discrete.reuse import SharedWork
from symbayes.engine.discrete.terms import Worked
from symbayes.engine.discrete.weights import NeedsDecimals, Numbers
from symbayes.engine.discrete.working import Working, result_of
from symbayes.engine.queries.posterior import Posterior
from symbayes.engine.queries.results import Amount, Result, yes_or_no
from symbayes.errors import Unsupported
from symbayes.expr.arithmetic import array, as_scalar, known, minus
from symbayes.expr.evaluate import Unknown
from symbayes.expr.plain import source
from symbayes.expr.tree import Node, Vector, names_in
from symbayes.model.structure import Problem
from symbayes.plan.discrete import conclusions as rules
from symbayes.plan.discrete.series import NumericSummation
from symbayes.plan.discrete.terms import Evaluated
from symbayes.plan.rule import Plan, Rule, Solution
from symbayes.queries import Nodes

R = TypeVar("R", bound=Rule)
T = TypeVar("T")


class DiscretePosterior(Posterior):
    """Its odds are by the odds form of Bayes' rule, and its independence by a table."""

    def __init__(self, problem: Problem, shared: SharedWork) -> None:
        self.problem, self.numbers, self._shared = problem, Numbers(problem), shared

    @property
    def given(self) -> Nodes:
        return self.problem.query.ask.given

    @property
    def writes_decimals(self) -> bool:
        return self.numbers.in_decimals

    def fill(self, node: Node) -> Node:
        return self.numbers.plain.filled(node)

    def probability(self, events: Nodes) -> Result:
        return _about_an_event(*self._reuse(Subject(events), self._probability, "P"))

    def evidence(self) -> Result:
        return _about_an_event(*self._reuse(Subject(is_evidence=True), self._probability, "P"))

    def odds(self, events: Nodes) -> Result:
        return self._ratio(events, odds.odds, rules.Odds)

    def log_odds(self, events: Nodes) -> Result:
        return self._ratio(events, odds.log_odds, rules.LogOdds)

    def bayes_factor(self, events: Nodes) -> Result:
        return self._ratio(events, odds.bayes_factor, rules.BayesFactor)

    def distribution(self, targets: Nodes) -> Result:
        def derive(question: Question) -> rules.Distribution:
            return distributions.distribution(question.solver, question.unknown(), question.given)

        rule, conditions, remarks = self._reuse(Subject(quantities=targets), derive, "posterior")
        answer = distributions.distribution_answer(rule, conditions)
        return Result.of(self.ask("posterior", targets), answer, (rule, *remarks))

    def expectation(self, targets: Nodes) -> Result:
        return self._moments("E", targets, moments.expectation, rules.Expectation)

    def variance(self, targets: Nodes) -> Result:
        return self._moments("Var", targets, moments.variance, rules.Variance)

    def quantiles(self, targets: Nodes, levels: Sequence[Fraction]) -> Result:
        rule, _, remarks = self.derive(
            Subject(quantities=targets),
            lambda question: distributions.quantiles(question.unknown(), question.given, levels),
        )
        points = rule.points
        exact = Vector(tuple(point.written for point in points))
        amount = Amount(exact, array([point.outcome for point in points]))
        coverage = as_scalar(minus(known(points[-1].cumulative.value), points[0].below))
        return Result(exact, amount, (rule, *remarks), given=rule.given, coverage=coverage)

    def mode(self, targets: Nodes) -> Result:
        return self.estimate("map", targets, estimates.maximum_posterior)

    def estimate(self, head: str, targets: Nodes, solve: Callable[[Quantity, Facts], Solution]) -> Result:
        """What `solve` finds from a table over the targets' outcomes."""
        solution, _, remarks = self.derive(
            Subject(quantities=targets), lambda question: solve(question.unknown(), question.given)
        )
        return Result.of(self.ask(head, targets), solution.answer, solution.plan + remarks)

    def independent(self, targets: Nodes) -> Result:
        rule, _, remarks = self.derive(
            Subject(quantities=targets, in_turn=self.given),
            lambda question: independence(
                question.solver, question.quantity, question.given, question.in_turn
            ),
        )
        return Result(self.ask("independent", targets), yes_or_no(rule.holds), (rule, *remarks))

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

    def _reuse(self, subject: Subject, solve: Callable[[Question], R], kind: str) -> tuple[R, Nodes, Plan]:
        """An earlier problem's rule for this `kind` of question or a new one, its conditions and remarks."""
        variant = self._shared.variant(self.problem, self.numbers)
        key = kind, subject, variant
        if variant and (recalled := cast(R | None, self._shared.recall(key, self.numbers))):
            return recalled, (), ()
        rule, working, remarks = self.derive(subject, solve)
        if variant:
            self._shared.keep(key, rule, working)
        return rule, working.numbers.conditions, remarks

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
    ) -> Result:
        def derive(question: Question) -> rules.EventConclusion:
            worked = solve(question.solver, question.event, question.given)
            result = result_of(worked)
            return kind(worked.plan, event_of(question.given), result.name, event_of(question.event), result)

        return _about_an_event(*self._reuse(Subject(events), derive, kind.__name__))

    def _moments(
        self,
        head: str,
        targets: Nodes,
        solve: Callable[[Quantity, Facts, bool], Worked],
        kind: type[rules.Moments],
    ) -> Result:
        def derive(question: Question) -> rules.Moments:
            each = [solve(part, question.given, True) for part in question.quantity.split()]
            plan = tuple(rule for worked in each for rule in worked.plan)
            return kind(plan, event_of(question.given), question.quantity.shown, tuple(map(result_of, each)))

        rule, working, remarks = self.derive(Subject(quantities=targets), derive)
        amount, conditions = _amount(rule.results), working.numbers.conditions
        return Result(self.ask(head, targets), amount, (rule, *remarks), conditions=conditions)


def _about_an_event(rule: rules.EventConclusion, conditions: Nodes, remarks: Plan) -> Result:
    amount, plan = _amount((rule.result,)), (rule, *remarks)
    return Result(rule.ask, amount, plan, conditions=conditions, event=rule.event, given=rule.given)


def _amount(results: Sequence[Evaluated]) -> Amount:
    """One result, or the vector of several."""
    if len(results) == 1:
        return Amount(results[0].exact, results[0].value)
    forms = tuple(exact for result in results if (exact := result.exact))
    values = [result.value for result in results if result.value is not None]
    exact = Vector(forms) if len(forms) == len(results) else None
    return Amount(exact, array(values) if len(values) == len(results) else None)

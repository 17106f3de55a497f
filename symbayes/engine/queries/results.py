"""Values with the rules that reach them, and how one is made from others."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from fractions import Fraction
from functools import cached_property

from symbayes.answer import Answer, answer_of
from symbayes.expr import build
from symbayes.expr.arithmetic import Value, as_floats, from_floats, known
from symbayes.expr.evaluate import Unknown, evaluate
from symbayes.expr.tree import Dist, Name, Node, Vector
from symbayes.plan.discrete.calculations import Event
from symbayes.plan.discrete.terms import Number
from symbayes.plan.posteriors.evaluation import ByFormula, Evaluation
from symbayes.plan.rule import Plan, Solution


@dataclass(frozen=True)
class Amount:
    """A formula, or the number that it comes to, or both."""

    exact: Node | None
    number: Value | None = None

    @cached_property
    def value(self) -> Value | None:
        """What it comes to, or None while it holds symbols."""
        try:
            return evaluate(self.exact) if self.exact and self.number is None else self.number
        except Unknown:
            return None


@dataclass(frozen=True)
class Result:
    """The `plan` shows that `left` comes to the `amount`. The next five are as in `Answer`.

    A solver that has put them in order states the `event` and what is `given`. The `coverage` of quantiles
    is the probability from the first to the last, where the levels do not tell it.
    """

    left: Node
    amount: Amount
    plan: Plan
    outcomes: tuple[Node, ...] = ()
    support: tuple[Node, Node] | None = None
    kind: str | None = None
    ties: tuple[Node, ...] = ()
    conditions: tuple[Node, ...] = ()
    event: Event | None = None
    given: Event | None = None
    coverage: Number | None = None

    @classmethod
    def of(cls, left: Node, answer: Answer, plan: Plan) -> "Result":
        """The result that has this answer, which is one value or a list of them."""
        amount = Amount(answer.exact, None if answer.value is None else from_floats(answer.value))
        return cls(
            left, amount, plan, answer.outcomes, answer.support, answer.kind, answer.ties, answer.conditions
        )

    @property
    def answer(self) -> Answer:
        exact, value = self.amount.exact, None
        if self.amount.number is not None:
            value = as_floats(self.amount.number)
        elif isinstance(exact, Dist):
            exact = replace(exact, point=None)
        elif exact is not None:
            found = answer_of(exact)
            exact, value = found.exact, found.value
        return Answer(exact, value, self.conditions, self.kind, self.ties, self.outcomes, self.support)

    @property
    def solution(self) -> Solution:
        return Solution(self.plan, self.answer)

    def after(self, plan: Plan) -> "Result":
        """The same result, resting on that plan too."""
        return replace(self, plan=join_plans(plan, self.plan))


def join_plans(*plans: Plan) -> Plan:
    """One after another. A rule that several rest on stands once, where it is first needed."""
    return tuple(dict.fromkeys(rule for plan in plans for rule in plan))


def combine(formula: Callable[..., Node], *amounts: Amount) -> Amount:
    """The formula of the amounts: exact if all of them are, and otherwise a number."""
    if all(amount.exact is not None for amount in amounts):
        return Amount(formula(*(amount.exact for amount in amounts)))
    values = {str(place): known(amount.value) for place, amount in enumerate(amounts)}
    return Amount(None, evaluate(formula(*map(Name, values)), values))


def combine_results(formula: Callable[..., Node], results: Sequence[Result]) -> Result:
    """The formula of the results, by their names and by their amounts, with no rule of its own."""
    return Result(
        formula(*(result.left for result in results)),
        combine(formula, *(result.amount for result in results)),
        join_plans(*(result.plan for result in results)),
    )


def list_results(results: Sequence[Result]) -> Result:
    return combine_results(lambda *items: Vector(items), results)


def apply_formula(
    rule: type[ByFormula],
    left: Node,
    formula: Callable[..., Node],
    results: Sequence[Result],
    work_out: Callable[[Amount], tuple[Amount, Evaluation]],
) -> Result:
    """What `left` comes to, which by the rule is this formula of the results."""
    combined = combine_results(formula, results)
    amount, evaluation = work_out(combined.amount)
    return Result(left, amount, (*combined.plan, rule(left, combined.left, evaluation)))


def evaluated(amount: Amount) -> tuple[Amount, Evaluation]:
    """The amount as a fraction if it comes to one, and the way there."""
    result = (
        Amount(build.number(amount.value)) if amount.exact and isinstance(amount.value, Fraction) else amount
    )
    return result, Evaluation(amount.exact, None, amount.value)


def yes_or_no(holds: bool) -> Amount:
    return Amount(build.ONE if holds else build.ZERO)

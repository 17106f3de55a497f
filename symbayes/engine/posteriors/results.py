"""Values with the rules that reach them, and how one is made from others."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from fractions import Fraction
from functools import cached_property

from symbayes.engine.algebra.bounds import Interval
from symbayes.engine.algebra.context import Scope
from symbayes.engine.integration.simplify import simplify
from symbayes.errors import TooLarge
from symbayes.expr import build
from symbayes.expr.arithmetic import Value, known
from symbayes.expr.evaluate import Unknown, evaluate
from symbayes.expr.length import is_printable, size_of
from symbayes.expr.tree import Name, Node, Vector
from symbayes.plan.posteriors.evaluation import ByFormula, Evaluation
from symbayes.plan.rule import Plan


@dataclass(frozen=True)
class Amount:
    """A formula or, where there is none, a number."""

    exact: Node | None
    number: Value | None = None

    @cached_property
    def value(self) -> Value | None:
        """What it comes to, or None while it holds symbols."""
        try:
            return self.number if self.exact is None else evaluate(self.exact)
        except Unknown:
            return None


@dataclass(frozen=True)
class Result:
    """The `plan` shows that `left` comes to the `amount`. The rest is as in `Answer`."""

    left: Node
    amount: Amount
    plan: Plan
    outcomes: tuple[Node, ...] = ()
    support: Interval | None = None
    kind: str | None = None
    ties: tuple[Node, ...] = ()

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
    rule: type[ByFormula], left: Node, formula: Callable[..., Node], results: Sequence[Result], scope: Scope
) -> Result:
    """What `left` comes to, which by the rule is this formula of the results."""
    combined = combine_results(formula, results)
    amount, evaluation = work_out(combined.amount, scope)
    return Result(left, amount, (*combined.plan, rule(left, combined.left, evaluation)))


def work_out(amount: Amount, scope: Scope) -> tuple[Amount, Evaluation]:
    """The amount in its simplest form, and the way there."""
    if amount.exact is None:
        return amount, Evaluation(None, None, amount.value)
    if isinstance(amount.value, Fraction):
        return Amount(build.number(amount.value)), Evaluation(amount.exact, None, amount.value)
    simplest = simplify(amount.exact, scope)
    if amount.value is None:
        if not is_printable(amount.exact, 10**1000):
            raise TooLarge("the formula has numbers of more than 1,000 digits", "Use smaller powers.")
        if size_of(simplest) > 0.85 * size_of(amount.exact):
            simplest = amount.exact  # too small a gain to give up its shape
    result = Amount(simplest)
    return result, Evaluation(amount.exact, simplest, result.value)

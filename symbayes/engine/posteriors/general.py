"""From a result in symbols to one problem's: testing its conditions, and putting the numbers in."""

from symbayes.engine.algebra.context import Scope
from symbayes.engine.algebra.folding import pruned, truth, worked_out
from symbayes.engine.integration.simplify import simplify_unless_fraction
from symbayes.engine.queries.results import Amount
from symbayes.engine.statistics import Numbers
from symbayes.expr.build import relation
from symbayes.expr.tree import Dist, Node
from symbayes.plan.posteriors.evaluation import Conditional, PutInNumbers
from symbayes.plan.rule import Plan, rules_in


def conditions_of(plan: Plan) -> tuple[Node, ...]:
    """What the plan's integrals need to be finite."""
    rules = (rule for rule in rules_in(plan) if isinstance(rule, Conditional))
    return tuple(dict.fromkeys(condition for rule in rules for condition in rule.conditions))


def orderings_of(plan: Plan) -> tuple[Node, ...]:
    """low < high, for each interval that the plan takes to have some width."""
    rules = (rule for rule in rules_in(plan) if isinstance(rule, Conditional))
    return tuple(dict.fromkeys(relation(low, "<", high) for rule in rules for low, high in rule.intervals))


def open_conditions(conditions: tuple[Node, ...], numbers: Numbers) -> tuple[Node, ...] | None:
    """Those that still hold symbols once the numbers are in. None if one of them fails."""
    verdicts = {filled: truth(filled) for filled in map(numbers, conditions)}
    if False in verdicts.values():
        return None
    return tuple(condition for condition, holds in verdicts.items() if holds is None)


def put_in_numbers(
    left: Node, formula: Node, numbers: Numbers, scope: Scope, is_answer: bool
) -> PutInNumbers:
    """The formula with the numbers, and what it comes to."""
    numbers.used.clear()
    filled = numbers(formula)
    used, result = tuple(numbers.used.items()), pruned(worked_out(filled, scope.show.decimals))
    # An answer that takes no numbers keeps the form in which it was derived.
    if used or not is_answer:
        result = simplify_unless_fraction(result, scope)
    value = None if isinstance(result, Dist) else Amount(result).value
    return PutInNumbers(left, formula, used, filled, result, value, is_answer)

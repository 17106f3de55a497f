"""What the other rules are built from: an integral, a value, and putting numbers into a formula."""

from symbayes.expr.arithmetic import Value
from symbayes.expr.tree import Node
from symbayes.plan.integration import IntegrationRule
from symbayes.plan.rule import Milestone, Rule


class Conditional(Rule):
    """A rule that holds if its `conditions` do, and if each of its `intervals` has some width."""

    conditions: tuple[Node, ...]
    intervals: tuple[tuple[Node, Node], ...]


class Integration(Conditional):
    """The `integral`, or sum of integrals, is done by the `method`."""

    integral: Node
    method: IntegrationRule


class Evaluation(Rule):
    """formula = simplest = value.

    With no closed form there is only the value, and in symbols there is none. A fraction needs no `simplest`.
    """

    formula: Node | None
    simplest: Node | None
    value: Value | None


class ByFormula(Rule):
    """left = formula, which comes to the `result`."""

    milestone = Milestone.VALUE
    left: Node
    formula: Node
    result: Evaluation


class PutInNumbers(Rule):
    """left = formula = filled = result, once each name has its number. It may give the query's answer."""

    milestone = Milestone.VALUE
    left: Node
    formula: Node
    numbers: tuple[tuple[Node, Node], ...]
    filled: Node
    result: Node
    value: Value | None
    is_answer: bool

"""Putting a problem's numbers into a formula."""

from collections.abc import Mapping
from dataclasses import dataclass

from symbayes.expr.arithmetic import Value
from symbayes.expr.tree import Node
from symbayes.plan.rule import Milestone, Rule


@dataclass(frozen=True)
class Inputs:
    """The names and statistics that were given `values`. Those in `rounded` are too long to write exactly."""

    values: Mapping[Node, Node]
    rounded: Mapping[Node, Value]

    def __bool__(self) -> bool:
        return bool(self.values)


class Substitution(Rule):
    """left = filled = exact = value, where `filled` is a formula with the `inputs` put in.

    With no `left`, it continues the last line. There is no `exact` form if an input is rounded, and no
    `value` while symbols remain. If `at_answer`, it holds only at the maximum.
    """

    milestone = Milestone.VALUE
    left: Node | None
    inputs: Inputs
    filled: Node
    exact: Node | None
    value: Value | None = None
    at_answer: bool = False

"""From the best values of the unknowns to the answer about the targets."""

from dataclasses import dataclass
from typing import Literal, TypeAlias

from symbayes.expr.arithmetic import Value
from symbayes.expr.tree import Node
from symbayes.plan.rule import Milestone, Rule
from symbayes.plan.substitution import Substitution

Kind: TypeAlias = Literal["interior", "boundary", "unbounded", "tied", "flat"]
"""What `Answer.kind` says of a maximum."""


@dataclass(frozen=True)
class Estimate:
    """A quantity at the maximum. It has no `exact` form if it is rounded, and no `value` in symbols."""

    exact: Node | None
    value: Value | None = None


class Invariance(Rule):
    """left = f(θ̂): a function of the unknowns at the maximum. Its `value` is rounded if θ̂ is."""

    milestone = Milestone.VALUE
    left: Node
    formula: Node
    substitution: Substitution | None
    value: Value | None


class InfiniteTarget(Rule):
    """A function of the unknowns, such as the logit, runs to infinity at the maximum."""

    target: Node


class Optimum(Rule):
    """The maximum of this kind is at the `estimates`, as high at `ties` points, or all along a `plateau`."""

    kind: Kind
    estimates: tuple[Estimate, ...]
    ties: int
    plateau: tuple[Node, Node] | None

"""The maximum over one unknown in closed form, with the others held fixed."""

from dataclasses import KW_ONLY, dataclass
from enum import Enum, auto
from typing import TypeAlias

from symbayes.expr.tree import Derivative, Node
from symbayes.plan.rule import Milestone, Rule
from symbayes.plan.substitution import Inputs

Range: TypeAlias = tuple[Node | None, Node | None]
"""The lowest and highest values of an unknown. An infinite end is None."""


class Differentiation(Rule):
    """left = formula, away from any kinks. It may go on `termwise`, or as a sum of `residuals`."""

    milestone = Milestone.DERIVATIVE
    left: Derivative
    formula: Node
    has_kinks: bool
    termwise: Node | None = None
    residuals: Node | None = None


class FirstOrderCondition(Rule):
    """The derivative is zero at an interior maximum."""

    derivative: Differentiation


class SecondDerivativeTest(Rule):
    """left = formula < 0, either `everywhere` or wherever the solution is in range."""

    milestone = Milestone.SECOND_ORDER
    left: Derivative
    formula: Node
    everywhere: bool


class FirstDerivativeTest(Rule):
    """The `derivative` has the sign of the `factor`, which falls through zero at the solution."""

    milestone = Milestone.SECOND_ORDER
    derivative: Derivative
    factor: Node


@dataclass(frozen=True)
class Solved:
    """left = formula = simplified. The left has a hat unless the formula holds other unknowns."""

    left: Node
    formula: Node
    simplified: Node | None = None


class Maximization(Rule):
    """A way to find the best value of one unknown. Nothing is `solved` unless that value is unique."""

    milestone = Milestone.SOLUTION
    unknown: Node
    _: KW_ONLY
    solved: Solved | None = None


class Move(Enum):
    """What is done to both sides of an equation."""

    SUBSTITUTE = auto()
    MULTIPLY = auto()
    COLLECT = auto()
    DIVIDE = auto()


@dataclass(frozen=True)
class Equation:
    """left = right, reached by a move with the quantities in `about`."""

    left: Node
    right: Node
    move: Move
    about: tuple[Node, ...] = ()


class StationaryPoint(Maximization):
    """The root of the derivative, which the `equations` lead to and the `test` shows to be the maximum."""

    condition: FirstOrderCondition
    equations: tuple[Equation, ...]
    is_quadratic: bool
    test: SecondDerivativeTest | FirstDerivativeTest


class Flat(Maximization):
    """The derivative is zero all over the range, so every value is as good as the middle."""

    derivative: Differentiation
    range: Range


class Supremum(Enum):
    """How a monotone function behaves at the end of the range towards which it rises."""

    ATTAINED = auto()
    APPROACHED = auto()
    INFINITE = auto()


class Monotone(Maximization):
    """The derivative keeps its sign, so the best value is at an end of the range."""

    derivative: Differentiation
    range: Range
    rises: bool
    supremum: Supremum


class Median(Maximization):
    """−∑ |xᵢ − μ| is greatest at the median."""

    derivative: Differentiation


class Kink(Maximization):
    """−|θ − c| is greatest at c."""

    derivative: Differentiation
    kink: Node


class SoftThreshold(Maximization):
    """−(θ − c − z)²/2 − t |θ − c| is greatest at c + sign(z) max(|z| − t, 0), where c is the `kink`.

    `offset` is z with its formula, and `threshold` t with its own. The derivative is zero at the `roots`,
    the first above the kink and the second below.
    """

    derivative: Differentiation
    kink: Node
    offset: tuple[Node, Node]
    threshold: tuple[Node, Node]
    roots: tuple[Node, Node]


class SuccessiveRatio(Rule):
    """L(n) / L(n − 1) = formula, which takes the place of the derivative for an integer."""

    milestone = Milestone.DERIVATIVE
    left: Node
    formula: Node


class MonotoneRatio(Maximization):
    """The ratio stays on one side of 1, so the best integer is at an end of the range."""

    ratio: SuccessiveRatio
    range: Range
    rises: bool


class RatioCrossing(Maximization):
    """The ratio falls through 1 at the `crossing`, so the best integer is the floor of that."""

    ratio: SuccessiveRatio
    crossing: Node


class BackSubstitution(Rule):
    """An estimate that waited for others, with those `estimates` put in."""

    milestone = Milestone.SOLUTION
    solved: Solved
    estimates: tuple[Node, ...]


class IntegerTie(Rule):
    """With these inputs the ratio is exactly 1 at the `crossing`, which ties with the integer before it."""

    inputs: Inputs
    crossing: int


class EvenSample(Rule):
    """Every value between the two middle observations is a median."""

    low: Node
    high: Node

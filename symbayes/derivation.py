"""The one value that everything passes through: an answer, and the steps that reach it."""

from dataclasses import dataclass
from enum import Enum, auto

from symbayes.answer import Answer
from symbayes.expr.tree import Node
from symbayes.figures import Figure
from symbayes.plan.rule import Milestone, Plan, Rule


class Role(Enum):
    """What a step claims, and so how it is tested."""

    IDENTITY = auto()
    """It holds for every value of its symbols that the model allows."""
    DEFINITION = auto()
    """It gives a new name or function, on the left, the meaning on the right."""
    AT_ANSWER = auto()
    """It holds where the unknowns equal the answer: a derivative put to zero, and what follows."""


@dataclass(frozen=True, eq=False)
class Step:
    """One relation and its reason.

    With no `left`, it continues from the right side of the step before; with no `why` either, on the
    same line. `relation` is one of = ≈ ∝ ~ < <= > >= !=. `why` is a short phrase in Markdown with
    $math$. `with_numbers` marks a step that holds only for the problem's own numbers. Every other step
    holds in general, and is the same object in each version of an exercise, so that it is derived,
    tested and typeset once. `rule` is the rule of the plan that it tells.
    """

    left: Node | None
    relation: str
    right: Node
    why: str = ""
    role: Role = Role.IDENTITY
    with_numbers: bool = False
    rule: Rule | None = None


@dataclass(frozen=True)
class Note:
    """A paragraph, in Markdown with $math$."""

    text: str


@dataclass(frozen=True)
class Cell:
    """A number or formula in a table. `stands_for` is the quantity that it is tested against."""

    shown: Node
    stands_for: Node | None = None


@dataclass(frozen=True)
class Table:
    """Strings are Markdown with $math$. An empty row marks rows left out."""

    header: tuple[str, ...]
    rows: tuple[tuple[str | Cell, ...], ...]
    total: tuple[str | Cell, ...] = ()


Item = Step | Note | Table | Figure


@dataclass(frozen=True)
class Derivation:
    """`meaning` is the closing sentence on what the answer says, in Markdown with $math$."""

    items: tuple[Item, ...]
    answer: Answer
    meaning: str = ""
    plan: Plan = ()

    @property
    def steps(self) -> tuple[Step, ...]:
        return tuple(item for item in self.items if isinstance(item, Step))

    @property
    def milestones(self) -> tuple[tuple[Milestone, Step], ...]:
        """The stages that the plan reaches, in order, each with the step that completes it."""
        last = {step.rule: step for step in self.steps if step.rule}
        return tuple((rule.milestone, step) for rule, step in last.items() if rule.milestone)

"""What is said of each step."""

from collections import Counter
from collections.abc import Mapping
from dataclasses import dataclass
from enum import StrEnum

from symbayes.errors import Source, Span
from symbayes.expr.plain import unicode
from symbayes.expr.tree import Node


class Verdict(StrEnum):
    CORRECT = "correct"
    WRONG = "wrong"
    ASSUMED = "assumed"
    UNDECIDED = "undecided"
    UNREADABLE = "unreadable"


@dataclass(frozen=True)
class Counterexample:
    """Values inside the domain, and what the two sides come to there."""

    values: Mapping[str, str]
    left: str
    right: str
    remark: str = ""

    def __str__(self) -> str:
        values = ", ".join(f"{name} = {value}" for name, value in self.values.items())
        sides = f"the left side is {self.left} and the right side is {self.right}"
        sentence = f"With {values}, {sides}" if values else sides.capitalize()[0] + sides[1:]
        return f"{sentence}. {self.remark}".rstrip()


@dataclass(frozen=True)
class Judgement:
    """One relation and its verdict. `left` and `right` are its sides as they were read.

    `by` is "proof" or "numbers" for a correct step. `differs` is the part of the side before and the
    part of this one that do not agree. `follows` is the line of an earlier slip that this step carries on.
    """

    line: int
    at: Span
    verdict: Verdict
    reason: str
    left: Node | None = None
    relation: str = "="
    right: Node | None = None
    by: str | None = None
    notes: tuple[str, ...] = ()
    counterexample: Counterexample | None = None
    differs: tuple[Node, Node] | None = None
    mistake: str | None = None
    feedback: str | None = None
    corrected: Node | None = None
    follows: int | None = None


def as_hint(step: Judgement) -> Judgement:
    """Without the values, the rule and the correction that would give the answer away."""
    if step.verdict is not Verdict.WRONG:
        return step
    where = f"Look again at {unicode(step.differs[1])}." if step.differs else "Look again at this line."
    return Judgement(step.line, step.at, step.verdict, where, step.left, step.relation, step.right)


@dataclass(frozen=True)
class Checked:
    """The verdicts on one document, or else the reason why it was refused."""

    source: Source
    steps: tuple[Judgement, ...] = ()
    error: str | None = None
    ignored_comments: tuple[Source, ...] = ()

    @property
    def counts(self) -> Counter[Verdict]:
        return Counter(step.verdict for step in self.steps)

    @property
    def settled(self) -> int:
        return len(self.steps) - self.counts[Verdict.UNDECIDED] - self.counts[Verdict.UNREADABLE]

    @property
    def first_wrong(self) -> Judgement | None:
        return next((step for step in self.steps if step.verdict is Verdict.WRONG), None)

    @property
    def status(self) -> int:
        """0 if every step is settled and none is wrong, 1 for a wrong step, 2 for a refusal, else 3."""
        if self.error is not None:
            return 2
        return 1 if self.first_wrong else 0 if self.settled == len(self.steps) else 3

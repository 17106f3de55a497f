"""What one typed answer earns, and why."""

from dataclasses import dataclass
from enum import StrEnum, auto

from symbayes.expr.arithmetic import Scalar
from symbayes.expr.tree import Node

NOTES = {
    "unreadable": "This cannot be read as an answer.",
    "too long": "This is too long to be read as an answer.",
    "date": "This looks like a date or a time that a spreadsheet made from a fraction or from odds.",
    "no percent sign": "This is right if it is a percentage, but it has no % sign.",
    "thousands": "This is right if the point marks thousands, but not if it is a decimal point.",
    "comma": "This is right only if the comma means something else than in this student's other answers.",
    "unit": "The words after this number are not the question's own unit.",
    "hedge": "This gives more than one answer, or denies or doubts the one that it gives.",
    "reading": "This is right on one way to read it, but not on the usual one. Brackets would settle it.",
    "cut short": "These digits are right as far as they go, but fewer than the question asked for.",
    "labels": "It is unclear which of the question's quantities these labels name.",
    "parameters": "This is right only if an argument is another parameter, such as the standard deviation.",
    "colon": "This is right if the colon means division, but not if it means odds.",
    "odds": "These are odds, though the question asked for a probability.",
    "chain": "The values that this answer sets equal are not equal, and one of them is right.",
    "precision": "This is close, but not to the precision that the question asked for.",
    "count": "This does not hold as many numbers as the question asks for.",
    "order": "These are the right numbers in another order.",
    "some": "Some of these numbers are right, but not all.",
    "no option": "This is not one of the options.",
    "no family": "This does not name a distribution, as in Beta(2, 5).",
    "family": "This is not the right family of distributions.",
    "symbols": "This uses a symbol that the question does not.",
    "almost": "This agrees with the key only roughly, or only for some values.",
    "constant": "This differs from the key only by a constant.",
    "no comparison": "This cannot be compared with the key by putting in numbers.",
    "words": "This holds a word that is not in the table.",
    "length": "The message must have as many different words as the question asks for.",
    "weak": "The likelihood ratios of these words do not multiply to what the question asks for.",
    "written": "A written answer needs a person to mark it.",
    "follows": "This follows rightly from your own earlier answer.",
    "some follow": "Some of these numbers are right, or follow rightly from your own, but not all.",
    "rounded": "This is right, given your own rounded earlier answer.",
    "may follow": "This is not the key's answer, but it may follow from an earlier answer.",
}
"""The practice page says the same."""


class Status(StrEnum):
    RIGHT = auto()
    WRONG = auto()
    BLANK = auto()
    FOLLOWS = auto()
    """Not the key's answer, but right given the student's own earlier one."""
    REVIEW = auto()
    """A person must decide."""


@dataclass(frozen=True)
class Verdict:
    """`share` of the points is earned.

    `numbers` or `formula` are the student's, where they could be read. `blanks` has each number's status.
    """

    status: Status
    note: str = ""
    mistake: str | None = None
    share: float = 0
    numbers: tuple[Scalar, ...] = ()
    blanks: tuple[Status, ...] = ()
    formula: Node | None = None


RIGHT = Verdict(Status.RIGHT, share=1)


class Unsure(Exception):
    """A person must decide. The argument names the note that says why."""


def wrong(note: str = "") -> Verdict:
    return Verdict(Status.WRONG, note and NOTES[note])


def review(note: str) -> Verdict:
    return Verdict(Status.REVIEW, NOTES[note])

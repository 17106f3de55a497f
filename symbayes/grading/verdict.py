"""What one typed answer earns, and why."""

from dataclasses import dataclass
from enum import StrEnum, auto

from symbayes.notation.arithmetic import Value

NOTES = {
    "unreadable": "This cannot be read as an answer.",
    "too long": "This is too long to be read as an answer.",
    "date": "This looks like a date or a time that a spreadsheet made from a fraction or from odds.",
    "no percent sign": "This is right if it is a percentage, but it has no % sign.",
    "thousands": "This is right if the point marks thousands, but not if it is a decimal point.",
    "unit": "This number is not right, unless its unit differs from the question's.",
    "colon": "This is right if the colon means division, but not if it means odds.",
    "odds": "These are odds, though the question asked for a probability.",
    "chain": "An earlier value in this answer is right, but the last one is not.",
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
    "follows": "This follows rightly from your own answer to an earlier part.",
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
    """`share` of the points is earned. `numbers` are the student's, where they could be read."""

    status: Status
    note: str = ""
    mistake: str | None = None
    share: float = 0
    numbers: tuple[Value, ...] = ()


RIGHT = Verdict(Status.RIGHT, share=1)


def wrong(note: str = "") -> Verdict:
    return Verdict(Status.WRONG, note and NOTES[note])


def review(note: str) -> Verdict:
    return Verdict(Status.REVIEW, NOTES[note])

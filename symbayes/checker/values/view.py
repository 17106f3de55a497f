"""One way to take a document's words, and the record of what an evaluation leaned on."""

from dataclasses import dataclass, field
from typing import Literal

from symbayes.checker.knowledge.facts import Condition, Independence
from symbayes.expr.tree import Node
from symbayes.expr.untyped import Value


@dataclass(frozen=True)
class View:
    position: int
    numbers: bool = False
    """Names with stated numbers have them, and are not left general."""
    definitions: Literal["nearest", "rival", "none"] = "nearest"
    slips: bool = False
    """Earlier wrong lines are taken at their word."""
    conditions: tuple[Condition, ...] = ()
    moving: tuple[str, ...] = ()
    """The targets of ∝. A normalizer that is free of them need not be worked out."""
    abstract: bool = False
    """Probabilities come from a random joint table, not from named distributions."""
    independences: tuple[Independence, ...] = ()
    shuffle: int = 0
    """Which of the random tables that go with one trial's symbols."""
    later_givens: bool = False
    held: bool = False
    """Parameters that a probability or an estimate does not mention are held fixed."""
    conventions: frozenset[str] = frozenset()
    """The families that are read the other way: by a scale, a standard deviation, or from zero."""
    estimate: str = ""
    learnt: bool = False
    """The data are taken in without a word: θ stands for its estimate, and E(θ) for its posterior mean."""
    symmetric: bool = False
    lists: Literal["any", "binary", "shares"] = "any"
    """What the lists that no distribution governs hold: any numbers, 0 and 1, or probabilities."""
    scalars: frozenset[str] = frozenset()
    """Samples whose bare name stands for one observation."""


@dataclass
class Trace:
    values: dict[Node, Value] = field(default_factory=dict)
    """What was drawn at random, for a counterexample."""
    rough: bool = False
    stated: bool = False
    modelled: bool = False
    unnormalized: bool = False
    off_support: bool = False
    """A density was zero, so a formula for it need not hold here."""
    slip: int | None = None
    families: set[str] = field(default_factory=set)
    doubt: str = ""
    """Why a disagreement here would not prove the step wrong."""

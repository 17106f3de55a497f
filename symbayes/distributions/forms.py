"""The three distributions that are no family, because the user spells them out."""

from typing import NamedTuple

from symbayes.expr.tree import Dist, Node

CHOICE, EVIDENCE, DENSITY = "Choice", "Evidence", "Density"


class SpeltOut(NamedTuple):
    usage: str
    convention: str


FORMS = {
    CHOICE: SpeltOut(
        "Choice(1..6)", "Choice(...) makes its outcomes equally likely unless they have weights"
    ),
    EVIDENCE: SpeltOut(
        "Evidence(hypothesis, ratio)",
        "Evidence(H, ratio) is ratio times as likely when H holds as when it does not",
    ),
    DENSITY: SpeltOut(
        "Density(expression, low, high)", "Density(f, low, high) is proportional to f between the two ends"
    ),
}


def is_choice(node: Node) -> bool:
    return isinstance(node, Dist) and node.family == CHOICE


def is_evidence(node: Node) -> bool:
    return isinstance(node, Dist) and node.family == EVIDENCE


def is_kernel(node: Node) -> bool:
    """Whether it is a `Density`, whose formula need not integrate to 1."""
    return isinstance(node, Dist) and node.family == DENSITY

"""How much room a formula takes on the page."""

from symbayes.expr import tree
from symbayes.expr.latex import latex
from symbayes.expr.tree import Node

LONGEST_LINE = 400
"""A formula whose LaTeX is longer is not worth a reader's time; its value is shown instead."""


def size_of(node: Node) -> int:
    """The length of its LaTeX. With a number of 15 digits or more, it counts as far too long."""
    return len(latex(node)) if is_printable(node, 10**14) else 10 * LONGEST_LINE


def is_printable(node: Node, largest: int = 10**60) -> bool:
    """Whether no numerator or denominator in it is above `largest`."""
    numbers = (part.value for part in tree.walk(node) if isinstance(part, tree.Num))
    return all(max(value.numerator, value.denominator) <= largest for value in numbers)


def count_parts(node: Node) -> int:
    """How many nodes it has, where a long number counts as several. This needs no printing."""
    count = 0
    for part in tree.walk(node):
        count += 1
        if type(part) is tree.Num:
            count += (part.value.numerator.bit_length() + part.value.denominator.bit_length()) // 16
    return count

"""Vectors and matrices of numbers on the board."""

from fractions import Fraction

import numpy as np

from symbayes.derivation import Role
from symbayes.engine.board import Board
from symbayes.engine.maxima.answers import Best
from symbayes.notation.arithmetic import Value
from symbayes.notation.literals import exact_node, rounded_node
from symbayes.notation.numbers import is_readable
from symbayes.notation.tree import Node

_WIDEST_MATRIX = 6
_LONGEST_DENOMINATOR = 10**5


def exactly(value: Value) -> Node | None:
    """None unless every entry is a fraction short enough to read."""
    readable = all(
        isinstance(entry, Fraction) and is_readable(entry) for entry in np.array(value, dtype=object).flat
    )
    return exact_node(value) if readable else None


def as_best(value: Value) -> Best:
    return Best(exactly(value), value)


def show_value(board: Board, left: Node, value: Value, why: str, role: Role = Role.IDENTITY) -> None:
    """A matrix too wide for the page is left out."""
    entries = np.array(value, dtype=object)
    if entries.ndim == 2 and len(entries) > _WIDEST_MATRIX:
        return
    exact = exactly(value)
    if exact is None or any(entry.denominator > _LONGEST_DENOMINATOR for entry in entries.flat):
        board.start(left, "≈", rounded_node(value), why, role)
        return
    board.start(left, "=", exact, why, role)
    if role is Role.AT_ANSWER:
        board.conclude(value)

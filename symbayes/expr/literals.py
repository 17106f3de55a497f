"""Values, and arrays of them, as trees."""

from fractions import Fraction

import numpy as np

from symbayes.expr import tree
from symbayes.expr.arithmetic import Value, is_array, mp, real
from symbayes.expr.build import INFINITY, neg, number
from symbayes.expr.numbers import approximation, decimal, is_readable, places_needed
from symbayes.expr.tree import Node


def exact_node(value: Value) -> Node:
    """A fraction, label or array of them as a tree."""
    if is_array(value):
        return tree.Vector(tuple(map(exact_node, value)))
    return tree.Label(value) if isinstance(value, str) else number(value)


def readable_node(value: Value) -> Node | None:
    """The exact value as a tree, or None unless every entry is a fraction short enough to read."""
    entries = np.array(value, dtype=object).flat
    return exact_node(value) if all(isinstance(x, Fraction) and is_readable(x) for x in entries) else None


def rounded_node(value: Value, digits: int = 4) -> Node:
    if is_array(value):
        return tree.Vector(tuple(rounded_node(entry, digits) for entry in value))
    if mp.isinf(real(value)):
        return INFINITY if value > 0 else neg(INFINITY)
    short = isinstance(value, Fraction) and places_needed(value, digits) is not None
    return decimal(value) if short else approximation(value, digits)

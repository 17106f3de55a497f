"""Values, and arrays of them, as trees."""

from fractions import Fraction

from symbayes.notation import tree
from symbayes.notation.arithmetic import Value, is_array, mp, real
from symbayes.notation.build import INFINITY, neg, number
from symbayes.notation.numbers import approximation, decimal, places_needed
from symbayes.notation.tree import Node


def exact_node(value: Value) -> Node:
    """A fraction, label or array of them as a tree."""
    if is_array(value):
        return tree.Vector(tuple(map(exact_node, value)))
    return tree.Label(value) if isinstance(value, str) else number(value)


def rounded_node(value: Value, digits: int = 4) -> Node:
    if is_array(value):
        return tree.Vector(tuple(rounded_node(entry, digits) for entry in value))
    if mp.isinf(real(value)):
        return INFINITY if value > 0 else neg(INFINITY)
    short = isinstance(value, Fraction) and places_needed(value, digits) is not None
    return decimal(value) if short else approximation(value, digits)

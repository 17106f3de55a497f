"""Values, and arrays of them, as trees."""

from fractions import Fraction

from symbayes.expr import tree
from symbayes.expr.arithmetic import Value, as_scalar, entries, is_array, is_infinite
from symbayes.expr.build import INFINITY, neg, number
from symbayes.expr.numbers import approximation, as_fraction, decimal, is_readable, places_needed
from symbayes.expr.tree import Node


def exact_node(value: Value) -> Node:
    """A fraction, label or array of them as a tree."""
    if is_array(value):
        return tree.Vector(tuple(map(exact_node, value)))
    return tree.Label(value) if isinstance(value, str) else number(as_fraction(value))


def readable_node(value: Value) -> Node | None:
    """The exact value as a tree, or None unless every entry is a fraction short enough to read."""
    return (
        exact_node(value) if all(isinstance(x, Fraction) and is_readable(x) for x in entries(value)) else None
    )


def rounded_node(value: Value, digits: int = 4) -> Node:
    if is_array(value):
        return tree.Vector(tuple(rounded_node(entry, digits) for entry in value))
    if is_infinite(value):
        return INFINITY if value > 0 else neg(INFINITY)
    if isinstance(value, Fraction) and places_needed(value, digits) is not None:
        return decimal(value)
    return approximation(as_scalar(value), digits)

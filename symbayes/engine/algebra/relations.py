"""Comparisons taken link by link, turned round and negated."""

from collections.abc import Iterator
from dataclasses import replace
from itertools import pairwise

from symbayes.expr import tree
from symbayes.expr.tree import Call, Name, Node, Relation, names_in

_MIRRORED = {"<": ">", "<=": ">=", ">": "<", ">=": "<=", "=": "=", "!=": "!="}
_OPPOSITE = {"<": ">=", "<=": ">", ">": "<=", ">=": "<", "=": "!=", "!=": "="}


def mirrored(comparison: Relation) -> Relation:
    """The same comparison, read from right to left."""
    signs = tuple(_MIRRORED[sign] for sign in reversed(comparison.operators))
    return replace(comparison, operands=comparison.operands[::-1], operators=signs)


def negated(event: Node) -> Node:
    """The event's complement, as a comparison where it is one."""
    match event:
        case tree.Not(operand):
            return operand
        case Relation((_, right), (sign,)) if not isinstance(right, tree.Vector):
            return replace(event, operators=(_OPPOSITE[sign],))
    return tree.Not(event)


def subject_first(part: Node, name: Name) -> Node:
    """A comparison with the side that holds the name on the left. Anything else is left as it is."""
    if isinstance(part, Relation) and len(part.operands) == 2 and name.text in names_in(part.operands[1]):
        return mirrored(part)
    return part


def comparisons(condition: Node) -> Iterator[Node]:
    """The parts that must all hold, a chain being taken link by link."""
    match condition:
        case tree.And(operands):
            yield from (part for operand in operands for part in comparisons(operand))
        case Relation((Call("abs", (inside,)), bound), ("<" | "<=" as sign,)):
            yield from comparisons(Relation((tree.Neg(bound), inside, bound), (sign, sign), at=condition.at))
        case Relation(operands, operators):
            links = zip(operators, pairwise(operands), strict=True)
            yield from (Relation(sides, (sign,), at=condition.at) for sign, sides in links)
        case tree.Not(Relation((left, right), (sign,))):
            yield Relation((left, right), (_OPPOSITE[sign],), at=condition.at)
        case _:
            yield condition

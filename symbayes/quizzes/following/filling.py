"""A link's general formula with one version's numbers put in."""

import math
from collections.abc import Iterator, Mapping, Sequence
from fractions import Fraction

from symbayes.answer import flat
from symbayes.expr import tree
from symbayes.expr.arithmetic import Undefined, as_floats, is_array
from symbayes.expr.build import number
from symbayes.expr.evaluate import Evaluator, Unknown, evaluate, known_values
from symbayes.expr.numbers import as_fraction
from symbayes.expr.plain import source
from symbayes.expr.tree import Dist, Node, Vector, names_in
from symbayes.quizzes.following.slots import Link, Slot

_LONGEST_LIST = 100


def entries_of(node: Node, values: Mapping[str, Node]) -> list[float]:
    """The numbers that a formula comes to; none if it has no value."""
    try:
        return flat(as_floats(evaluate(node, known_values(values))))
    except (Unknown, Undefined):
        return []


def filled_link(later: Slot, sources: Sequence[Slot], formula: Node, place: int = 0) -> Iterator[Link]:
    """The link by this entry of the formula, unless it fails to give the right answer from the right ones.

    It fails where the formula is for the usual case and this version is not, as at a maximum on the boundary.
    """
    entries = list(_entries(formula))
    used = [slot for slot in sources if place < len(entries) and slot.symbol in names_in(entries[place])]
    if not used:
        return
    right = {slot.symbol: Fraction(slot.value) for slot in used}
    values = Evaluator(known_values({**sources[0].problem.values, **later.problem.values}))
    try:
        filled = _with_numbers(entries[place], right, values)
        again = flat(as_floats(evaluate(filled, right)))
    except (Unknown, Undefined):
        return
    if len(again) == 1 and math.isclose(again[0], later.value, abs_tol=1e-12):
        yield Link(tuple(used), source(filled))


def _entries(formula: Node) -> Iterator[Node]:
    if isinstance(formula, Vector | Dist):
        for item in formula.items if isinstance(formula, Vector) else formula.args:
            yield from _entries(item)
    else:
        yield formula


def _with_numbers(node: Node, kept: Mapping[str, Fraction], values: Evaluator) -> Node:
    """Everything that does not turn on the `kept` names as a number, or a list of numbers."""
    if any(name in kept for name in names_in(node)):
        return tree.rebuilt(node, lambda child: _with_numbers(child, kept, values))
    value = values(node)
    if not is_array(value):
        return number(as_fraction(value))
    if value.size > _LONGEST_LIST or value.ndim > 1:
        raise Unknown(node)
    return Vector(tuple(number(as_fraction(entry)) for entry in value))

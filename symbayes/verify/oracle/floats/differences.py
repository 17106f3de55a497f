"""Derivatives by finite differences."""

from collections.abc import Callable, Sequence
from itertools import pairwise
from math import comb

from symbayes.expr.untyped import Value


def central_difference(
    values_at: Callable[[Sequence[Value]], Value], step: Value, order: int, levels: int = 1
) -> tuple[Value, Value]:
    """The derivative at 0 by Richardson's extrapolation, and the estimate before the last round of that.

    The step is halved at each further level. `values_at` is called once with all the offsets, and gives a
    number or an array for each.
    """
    steps = [step / 2**level for level in range(levels)]
    values = iter(values_at([(order / 2 - k) * h for h in steps for k in range(order + 1)]))
    weights = [(-1) ** k * comb(order, k) for k in range(order + 1)]
    table = [sum(next(values) * weight for weight in weights) / h**order for h in steps]
    rougher = table[-1]
    for power in (4**level for level in range(1, levels)):
        rougher = table[-1]
        table = [(power * fine - coarse) / (power - 1) for coarse, fine in pairwise(table)]
    return table[0], rougher

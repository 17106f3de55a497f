"""Lists, sums and products written with dots: x₁, …, xₙ and x₁ + ⋯ + xₙ."""

from collections.abc import Sequence
from dataclasses import replace
from fractions import Fraction

from symbayes.expr.tree import (
    Constant,
    Index,
    Name,
    Node,
    Num,
    Range,
    Reduction,
    children,
    names_in,
    rebuilt,
    substitute,
)

DOTS = Constant("...")


def listed_with_dots(items: Sequence[Node]) -> tuple[Node, ...]:
    """`y_1, ..., y_n` as y, and `1, ..., n` as a range. Dots that cannot be followed stay."""
    items = list(items)
    while DOTS in items:
        dots = items.index(DOTS)
        following = items[dots + 1] if items[dots + 1 :] else Constant("inf")
        found = _run(items[:dots], following)
        if found is None:
            break
        start, term, index, low, high = found
        if term == index:
            whole: Node = Range(low, high)
        elif (
            isinstance(term, Index) and term.indices == (index,) and low.value == 1 and isinstance(high, Name)
        ):
            whole = term.base
        else:
            break
        items[start : dots + 2] = [whole]
    return tuple(items)


def joined_with_dots(kind: str, parts: Sequence[Node]) -> tuple[Node, ...]:
    """The terms of a sum or the factors of a product, with the run around the dots as ∑ or ∏."""
    if DOTS not in parts[:-1]:
        return tuple(parts)
    dots = parts.index(DOTS)
    found = _run(parts[:dots], parts[dots + 1])
    if found is None:
        return tuple(parts)
    start, term, index, low, high = found
    return (*parts[:start], Reduction(kind, term, index, low, high), *parts[dots + 2 :])


def _run(before: Sequence[Node], last: Node) -> tuple[int, Node, Name, Num, Node] | None:
    """Where the run starts, its general term, the index, and the index's first and last values."""
    if not before:
        return None
    taken = names_in(before[-1], last)
    index = Name(next((letter for letter in "ijklm" if letter not in taken), "index"))
    differences: set[tuple[Num, Node]] = set()
    term = _general(before[-1], last, index, differences)
    if len(differences) != 1:
        return None
    low, high = differences.pop()
    if substitute(term, {index.text: high}) != last:
        return None
    start = len(before) - 1
    while start and substitute(term, {index.text: Num(low.value - 1)}) == before[start - 1]:
        start, low = start - 1, Num(low.value - 1)
    # One term before the dots fixes the step only if it is the first: not so in 2 + 4 + ... + 2n.
    return (start, term, index, low, high) if low.value in (Fraction(0), Fraction(1)) else None


def _general(first: Node, last: Node, index: Name, differences: set[tuple[Num, Node]]) -> Node:
    if first == last:
        return first
    if isinstance(first, Num):
        differences.add((first, last))
        return index
    others = list(children(last))
    if type(first) is not type(last) or len(others) != len(list(children(first))):
        return first
    others.reverse()
    return replace(rebuilt(first, lambda child: _general(child, others.pop(), index, differences)), at=None)

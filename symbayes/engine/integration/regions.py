"""A region in two unknowns, cut into strips whose inner limits are plain formulas."""

from collections.abc import Iterator, Sequence
from itertools import combinations, pairwise

import sympy

from symbayes.engine.algebra.bounds import Interval
from symbayes.engine.algebra.context import Scope
from symbayes.engine.algebra.folding import truth
from symbayes.engine.algebra.relations import comparisons
from symbayes.engine.algebra.terms import collected
from symbayes.errors import NeedsNumbers
from symbayes.expr import tree
from symbayes.expr.attempts import attempt
from symbayes.expr.build import ZERO, relation
from symbayes.expr.symbolic import Expr
from symbayes.expr.tree import Call, Name, Node, names_in

Region = list[tuple[str, Interval | None]]
"""Each unknown with its ends, innermost first. A simplex has none."""

_MOST_KINKS = 3


def cut_into_strips(region: Region, scope: Scope) -> Iterator[Region]:
    """The parts of the region. If the inner ends move with the outer unknown, it is cut where they cross."""
    over = {name for name, _ in region}
    tied = [ends for _, ends in region if ends and over & {*names_in(*ends)}]
    if not tied:
        yield region
        return
    (inner, ends), (outer, span), *others = region
    if ends is None or span is None or tied != [ends] or {*names_in(*ends, *span)} != {outer}:
        raise NeedsNumbers("an integral over this region")
    point, (start, end) = scope(Name(outer)), map(scope, span)
    lows, highs = ([scope(part) for part in _candidates(side)] for side in ends)
    crossings = {
        x for a, b in combinations([*lows, *highs], 2) for x in _roots(a - b, point) if start < x < end
    }
    for left, right in pairwise([start, *sorted(crossings), end]):
        inside = {point: _point_between(left, right)}
        low, high = max(lows, key=lambda x: x.xreplace(inside)), min(highs, key=lambda x: x.xreplace(inside))
        if low.xreplace(inside) < high.xreplace(inside):
            yield [
                (inner, (scope.show(low), scope.show(high))),
                (outer, (scope.show(left), scope.show(right))),
                *others,
            ]


def is_empty(region: Region) -> bool:
    return any(ends and truth(relation(ends[0], "<", ends[1])) is False for _, ends in region)


def _candidates(end: Node) -> tuple[Node, ...]:
    return end.args if isinstance(end, Call) and end.name in ("max", "min") and end.args[1:] else (end,)


def _roots(gap: Expr, point: Expr) -> list[Expr]:
    if gap.has(sympy.oo, -sympy.oo) or not gap.has(point):
        return []
    terms = collected(gap, [point])
    if terms.keys() <= {1, point}:
        return [-terms.get(sympy.S.One, 0) / terms[point]]
    free = sympy.Dummy(real=True)
    return list(attempt(sympy.solve, gap.xreplace({point: free}), free))


def _point_between(left: Expr, right: Expr) -> Expr:
    if left.is_infinite:
        return sympy.S.One if right.is_infinite else right - 1
    return left + 1 if right.is_infinite else (left + right) / 2


def split_at_a_kink(integrand: Node, over: Sequence[str]) -> list[tuple[Node, Node]]:
    """The formula on each side of a kink, with the inequality there. Empty if it has no kink, or many."""
    # Under a product over the data, each draw has a kink at a place of its own.
    letters = {part.index for part in tree.walk(integrand) if isinstance(part, tree.Reduction)}
    kinks = {
        part: sides
        for part in tree.walk(integrand)
        if (sides := _sides(part))
        and set(names_in(sides[0])) & {*over}
        and letters.isdisjoint(tree.walk(part))
    }
    if not 0 < len(kinks) <= _MOST_KINKS:
        return []
    part, (condition, *values) = next(iter(kinks.items()))
    sides_of_it = (condition, *comparisons(tree.Not(condition)))
    return [
        (tree.replace_parts(integrand, {part: x}), side) for x, side in zip(values, sides_of_it, strict=True)
    ]


def _sides(part: Node) -> tuple[Node, Node, Node] | None:
    match part:
        case tree.IfElse(then, tree.Relation(_, ("<" | "<=" | ">" | ">=",)) as condition, otherwise):
            return condition, then, otherwise
        case Call("abs", (inside,)):
            return relation(inside, ">", ZERO), inside, tree.Neg(inside)
        case Call("max" | "min" as name, (one, other)):
            return relation(one, ">" if name == "max" else "<", other), one, other
    return None


def integral_over(integrand: Node, region: Region) -> Node:
    for name, interval in region:
        integrand = tree.Integral(integrand, Name(name), *(interval or ()))
    return integrand

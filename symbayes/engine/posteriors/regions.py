"""A region in two unknowns, cut into strips whose inner limits are plain formulas."""

from collections.abc import Iterator
from itertools import combinations, pairwise

import sympy

from symbayes.engine.bounds import Interval
from symbayes.engine.scope import Scope
from symbayes.engine.terms import collected
from symbayes.errors import Refusal
from symbayes.notation import tree
from symbayes.notation.symbolic import Expr
from symbayes.notation.tree import Call, Name, Node, names_in

Region = list[tuple[str, Interval | None]]
"""Each unknown with its ends, innermost first. A simplex has none."""


def strips(region: Region, scope: Scope) -> Iterator[Region]:
    """Where the inner ends move with the outer unknown, cut wherever two of them cross."""
    over = {name for name, _ in region}
    tied = [ends for _, ends in region if ends and over & {*names_in(*ends)}]
    if not tied:
        yield region
        return
    (inner, ends), (outer, span), *others = region
    if ends is None or span is None or tied != [ends] or {*names_in(*ends, *span)} != {outer}:
        raise Refusal("the region is too intricate to integrate over", "Give numbers for the symbols.")
    point, (start, end) = scope(Name(outer)), map(scope, span)
    lows, highs = ([scope(part) for part in _candidates(side)] for side in ends)
    crossings = {
        x for a, b in combinations([*lows, *highs], 2) for x in _roots(a - b, point) if start < x < end
    }
    for left, right in pairwise([start, *sorted(crossings), end]):
        inside = {point: _between(left, right)}
        low, high = max(lows, key=lambda x: x.xreplace(inside)), min(highs, key=lambda x: x.xreplace(inside))
        if low.xreplace(inside) < high.xreplace(inside):
            yield [
                (inner, (scope.show(low), scope.show(high))),
                (outer, (scope.show(left), scope.show(right))),
                *others,
            ]


def _candidates(end: Node) -> tuple[Node, ...]:
    return end.args if isinstance(end, Call) and end.name in ("max", "min") and end.args[1:] else (end,)


def _roots(gap: Expr, point: Expr) -> list[Expr]:
    if gap.has(sympy.oo, -sympy.oo) or not gap.has(point):
        return []
    terms = collected(gap, [point])
    if terms.keys() <= {1, point}:
        return [-terms.get(sympy.S.One, 0) / terms[point]]
    free = sympy.Dummy(real=True)
    return list(sympy.solve(gap.xreplace({point: free}), free))


def _between(left: Expr, right: Expr) -> Expr:
    if left.is_infinite:
        return sympy.S.One if right.is_infinite else right - 1
    return left + 1 if right.is_infinite else (left + right) / 2


def written(integrand: Node, region: Region) -> Node:
    for name, interval in region:
        integrand = tree.Integral(integrand, Name(name), *(interval or ()))
    return integrand

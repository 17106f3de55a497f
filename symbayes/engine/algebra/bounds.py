"""The interval that a list of inequalities leaves for one unknown."""

from collections.abc import Iterable

import sympy

from symbayes.distributions.domains import MINUS_INFINITY
from symbayes.engine.algebra.context import Scope
from symbayes.engine.algebra.derivatives import derivative_of
from symbayes.engine.algebra.signs import Signs
from symbayes.engine.algebra.terms import collected
from symbayes.errors import NeedsNumbers, Unsupported
from symbayes.expr import tree
from symbayes.expr.attempts import attempt
from symbayes.expr.build import INFINITY
from symbayes.expr.plain import unicode
from symbayes.expr.symbolic import Expr
from symbayes.expr.tree import Call, Index, Node, Relation, names_in
from symbayes.model.ranges import domain_of

Interval = tuple[Node, Node]


def interval_for(unknown: Node, limits: Iterable[Node], scope: Scope) -> Interval:
    """The unknown's two ends. A limit on every `x[i]` becomes one on `max(x)` or `min(x)`."""
    symbol, domain = scope(unknown), domain_of(scope.model, names_in(unknown)[0])
    lows, highs = [scope(domain.low)], [scope(domain.high)]
    for limit in limits:
        if unknown in tree.walk(limit):
            low, high = _solve_inequality(limit, symbol, scope, sympy.Interval(lows[0], highs[0]))
            lows.append(extreme_over_draws(low, "max", scope))
            highs.append(extreme_over_draws(high, "min", scope))
    return _extreme(lows, 1, scope) or MINUS_INFINITY, _extreme(highs, -1, scope) or INFINITY


def _solve_inequality(limit: Node, symbol: Expr, scope: Scope, within: Expr) -> tuple[Expr, Expr]:
    everything = -sympy.oo, sympy.oo
    if not isinstance(limit, Relation) or limit.operators[0] == "=":
        remedy = "Write it with < or >. To observe a sum, name it first: s = x + noise."
        raise Unsupported(f"{unicode(limit)} is not an interval", remedy, limit.at)
    if limit.operators[0] == "!=":
        return everything
    excess = next(scope.facts_in(limit)).expr
    if excess.is_nonnegative:
        return everything
    terms = collected(excess, [symbol])
    coefficient = terms.get(symbol, sympy.S.Zero)
    has_one_sign = coefficient.is_nonnegative or coefficient.is_nonpositive
    if terms.keys() <= {1, symbol} and has_one_sign and coefficient != 0:
        edge = -terms.get(sympy.S.One, 0) / coefficient
        return (edge, sympy.oo) if coefficient.is_nonnegative else (-sympy.oo, edge)
    solution = _where_positive(excess, symbol, within)
    if solution is None:
        # An argument's own range, which the priors are taken to respect; the oracle tests that.
        if limit.at is None:
            return everything
        raise NeedsNumbers(f"the range where {unicode(limit)}")
    region = solution.closure
    if not isinstance(region, sympy.Interval):
        raise Unsupported(f"{unicode(limit)} is not one interval", "Ask about each part in turn.", limit.at)
    return region.start, region.end


def _where_positive(excess: Expr, symbol: Expr, within: Expr) -> Expr | None:
    """The set of the symbol's values at which the excess is positive, if sympy can find it."""
    if excess.free_symbols != {symbol}:
        return None
    free = sympy.Dummy(real=True)
    found = attempt(sympy.solveset, attempt(sympy.Gt, excess.xreplace({symbol: free}), 0), free, within)
    return None if found.has(sympy.ConditionSet) else found


def extreme_over_draws(edge: Expr, extreme: str, scope: Scope) -> Expr:
    """The "max" or "min" of an edge that moves with the draw: 2xᵢ gives 2 max(x), and xᵢ/tᵢ max(x/t)."""
    entries = [entry for entry in edge.atoms(sympy.Indexed) if str(entry.indices[0]) in scope.model.counts]
    if not entries:
        return edge
    direction = Signs(scope.facts).direction(derivative_of(edge, entries[0])) if len(entries) == 1 else 0
    if not direction:
        return scope(Call(extreme, (_as_list(scope.show(edge)),)))
    name = "max" if (direction > 0) == (extreme == "max") else "min"
    return edge.xreplace({entries[0]: scope(Call(name, (_as_list(scope.show(entries[0])),)))})


def _as_list(node: Node) -> Node:
    return node.base if isinstance(node, Index) else tree.rebuilt(node, _as_list)


def _extreme(ends: list[Expr], direction: int, scope: Scope) -> Node | None:
    """The ends that no other is known to pass, as their max or min."""
    finite = [end for end in dict.fromkeys(ends) if not end.is_infinite]
    kept = [a for a in finite if not any(b != a and (direction * (b - a)).is_nonnegative for b in finite)]
    shown = tuple(map(scope.show, kept))
    if len(shown) > 1:
        return Call("max" if direction > 0 else "min", shown)
    return shown[0] if shown else None

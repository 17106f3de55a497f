"""The inequalities that confine the unknowns, each as plain a bound as it can be made."""

from collections.abc import Iterator, Sequence

import sympy

from symbayes.engine.folding import pruned
from symbayes.engine.maxima.algebra import slope_of
from symbayes.engine.maxima.density import Density
from symbayes.engine.maxima.signs import Fact, Signs, linear_parts
from symbayes.engine.maxima.symbols import Symbols
from symbayes.engine.terms import isolated
from symbayes.errors import Refusal, in_prose
from symbayes.notation import tree
from symbayes.notation.build import relation
from symbayes.notation.latex import math
from symbayes.notation.plain import unicode
from symbayes.notation.symbolic import Expr
from symbayes.notation.tree import Call, Index, Node, names_in


def limits_of(symbols: Symbols, density: Density, unknowns: Sequence[Expr]) -> list[Fact]:
    """The facts about the unknowns. The rest join the facts about the data and symbols."""
    for power in symbols(density.formula).atoms(sympy.Pow):
        if (
            power.base.is_Add
            and not power.exp.is_number
            and not power.base.has(sympy.Indexed, sympy.Pow, sympy.exp)
        ):
            symbols.facts += [Fact(power.base, strict=False)] * bool(power.base.has(*unknowns))
    known = Signs(fact._replace(strict=True) if fact.expr.has(*unknowns) else fact for fact in symbols.facts)
    for limit in density.limits:
        stated = list(symbols.facts_in(pruned(limit)))
        if not stated and not (isinstance(limit, tree.Relation) and limit.operators == ("!=",)):
            raise Refusal(f"{unicode(limit)} is not an interval", "Write it with < or >.", limit.at)
        for fact in stated:
            is_own = any(fact.expr == other.expr for other in symbols.facts)
            if is_own or known.direction(fact.expr) <= 0:
                symbols.facts.append(Fact(_for_every_draw(symbols, fact.expr, unknowns, known), fact.strict))
    return [fact for fact in dict.fromkeys(symbols.facts) if fact.expr.has(*unknowns)]


def straightened(
    symbols: Symbols, limits: list[Fact], unknowns: Sequence[Expr]
) -> tuple[list[Fact], tuple[Expr, ...]]:
    """1 − exp(−λt) ≥ 0 is λ ≥ 0, if t is positive. Such symbols are returned too."""
    found, assumed = [], []
    for limit in limits:
        held = [unknown for unknown in unknowns if limit.expr.has(unknown)]
        edge = (
            None
            if held[1:] or linear_parts(limit.expr, held[0])
            else isolated(limit.expr, held[0], sympy.S.Zero)
        )
        if edge is None or edge.has(sympy.zoo, sympy.nan, sympy.I, sympy.Indexed):
            found.append(limit)
            continue
        signs, slope = Signs(symbols.facts), slope_of(limit.expr, held[0])
        unsure = [
            part
            for part in sympy.Mul.make_args(slope)
            if part.is_Symbol and part != held[0] and not signs.of(part)
        ]
        side = signs.given(map(Fact, unsure)).direction(slope)
        found.append(Fact(side * (held[0] - edge), limit.strict) if side else limit)
        assumed += unsure if side else []
        symbols.facts += map(Fact, unsure if side else [])
    return found, tuple(dict.fromkeys(assumed))


def _for_every_draw(symbols: Symbols, expr: Expr, unknowns: Sequence[Expr], signs: Signs) -> Expr:
    """θ − xᵢ is positive for every i if θ − max(x) is."""
    entries = expr.atoms(sympy.Indexed)
    if not entries or not expr.has(*unknowns):
        return expr
    if len(entries) == 1 and (line := linear_parts(expr, entry := entries.pop())) and line[0].is_number:
        return line[1] + line[0] * symbols(
            Call("min" if line[0] > 0 else "max", (_whole_list(symbols.show(entry)),))
        )
    for unknown in unknowns:
        line = linear_parts(expr, unknown)
        if line and not any(part.has(*unknowns) for part in line) and (side := signs.direction(line[0])):
            edge = _whole_list(symbols.show(-line[1] / line[0]))
            return side * (unknown - symbols(Call("max" if side > 0 else "min", (edge,))))
    return expr


def _whole_list(node: Node) -> Node:
    return node.base if isinstance(node, Index) else tree.rebuilt(node, _whole_list)


def signs_inside(
    symbols: Symbols, limits: Sequence[Fact], unknowns: Sequence[Expr], whole: frozenset[Expr]
) -> Signs:
    inner = (Fact(limit.expr, limit.strict or not limit.expr.has(*whole)) for limit in limits)
    return Signs((*inner, *(fact for fact in symbols.facts if not fact.expr.has(*unknowns))))


def positive_arguments(terms: Sequence[Expr], unknowns: Sequence[Expr]) -> Iterator[Fact]:
    """What links several unknowns, as 1 − p − q does."""
    for term in terms:
        shape = term.as_independent(*unknowns, as_Add=False)[1]
        if isinstance(shape, sympy.log) and len(shape.free_symbols & set(unknowns)) > 1:
            yield Fact(shape.args[0], strict=False)


def set_by_the_data(symbols: Symbols, limits: Sequence[Fact], unknowns: Sequence[Expr], signs: Signs) -> str:
    """The limits that the data set, in words."""
    symbols.show.signs, found = signs, []
    for limit in limits:
        line = next(((u, *parts) for u in unknowns if (parts := linear_parts(limit.expr, u))), None)
        if line and line[1].is_number and not line[2].has(*unknowns):
            edge, sign = (
                symbols.show(-line[2] / line[1]),
                (">" if line[1] > 0 else "<") + "=" * (not limit.strict),
            )
            if not set(names_in(edge)).isdisjoint(symbols.query.observed):
                found.append(math(relation(symbols.show(line[0]), sign, edge)))
    return f"; it is 0 unless {in_prose(found)}" if found else ""

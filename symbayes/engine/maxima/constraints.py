"""The constraints on the unknowns, each as plain a bound as it can be made."""

from collections.abc import Iterator, Sequence

import sympy

from symbayes.engine.algebra.bounds import extreme_over_draws
from symbayes.engine.algebra.calculus import CalculusScope
from symbayes.engine.algebra.derivatives import derivative_of
from symbayes.engine.algebra.folding import pruned
from symbayes.engine.algebra.signs import Fact, Signs, linear_parts
from symbayes.engine.algebra.terms import isolated
from symbayes.engine.maxima.density import TargetDensity
from symbayes.errors import Unsupported
from symbayes.expr import tree
from symbayes.expr.build import relation
from symbayes.expr.plain import unicode
from symbayes.expr.symbolic import Expr
from symbayes.expr.tree import Node, names_in


def find_constraints(symbols: CalculusScope, target: TargetDensity, unknowns: Sequence[Expr]) -> list[Fact]:
    """The facts about the unknowns. The rest join the facts about the data and symbols."""
    for power in symbols(target.density.formula).atoms(sympy.Pow):
        is_linear = power.base.is_Add and not power.base.has(sympy.Indexed, sympy.Pow, sympy.exp)
        if is_linear and not power.exp.is_number and power.base.has(*unknowns):
            symbols.facts.append(Fact(power.base, strict=False))
    known = Signs(fact._replace(strict=True) if fact.expr.has(*unknowns) else fact for fact in symbols.facts)
    for constraint in target.constraints:
        stated = list(symbols.facts_in(pruned(constraint)))
        if not stated and not (isinstance(constraint, tree.Relation) and constraint.operators == ("!=",)):
            raise Unsupported(
                f"{unicode(constraint)} is not an interval", "Write it with < or >.", constraint.at
            )
        for fact in stated:
            is_own = any(fact.expr == other.expr for other in symbols.facts)
            if is_own or known.direction(fact.expr) <= 0:
                symbols.facts.append(Fact(_for_every_draw(symbols, fact.expr, unknowns, known), fact.strict))
    return [fact for fact in dict.fromkeys(symbols.facts) if fact.expr.has(*unknowns)]


def linearize(
    symbols: CalculusScope, constraints: list[Fact], unknowns: Sequence[Expr]
) -> tuple[list[Fact], tuple[Expr, ...]]:
    """The constraints, with 1 − exp(−λt) ≥ 0 as λ ≥ 0, and the symbols such as t that must be positive."""
    found, assumed = [], []
    for constraint in constraints:
        held = [unknown for unknown in unknowns if constraint.expr.has(unknown)]
        edge = (
            None
            if held[1:] or linear_parts(constraint.expr, held[0])
            else isolated(constraint.expr, held[0], sympy.S.Zero)
        )
        if edge is None or edge.has(sympy.zoo, sympy.nan, sympy.I, sympy.Indexed):
            found.append(constraint)
            continue
        signs, derivative = Signs(symbols.facts), derivative_of(constraint.expr, held[0])
        unsure = [
            part
            for part in sympy.Mul.make_args(derivative)
            if part.is_Symbol and part != held[0] and not signs.of(part)
        ]
        side = signs.given(map(Fact, unsure)).direction(derivative)
        if side:
            found.append(Fact(side * (held[0] - edge), constraint.strict))
            assumed += unsure
            symbols.facts += map(Fact, unsure)
        else:
            found.append(constraint)
    return found, tuple(dict.fromkeys(assumed))


def _for_every_draw(symbols: CalculusScope, expr: Expr, unknowns: Sequence[Expr], signs: Signs) -> Expr:
    """θ − xᵢ is positive for every i if θ − max(x) is."""
    entries = expr.atoms(sympy.Indexed)
    if not entries or not expr.has(*unknowns):
        return expr
    if len(entries) == 1 and (line := linear_parts(expr, entries.pop())) and line[0].is_number:
        return extreme_over_draws(expr, "min", symbols)
    for unknown in unknowns:
        line = linear_parts(expr, unknown)
        if line and not any(part.has(*unknowns) for part in line) and (side := signs.direction(line[0])):
            edge = extreme_over_draws(-line[1] / line[0], "max" if side > 0 else "min", symbols)
            return side * (unknown - edge)
    return expr


def signs_inside(
    symbols: CalculusScope, constraints: Sequence[Fact], unknowns: Sequence[Expr], integers: frozenset[Expr]
) -> Signs:
    """What is known of signs in the interior. An integer may also lie on its bound."""
    inner = (
        Fact(constraint.expr, constraint.strict or not constraint.expr.has(*integers))
        for constraint in constraints
    )
    return Signs((*inner, *(fact for fact in symbols.facts if not fact.expr.has(*unknowns))))


def positive_arguments(terms: Sequence[Expr], unknowns: Sequence[Expr]) -> Iterator[Fact]:
    """The constraints that link several unknowns: log(1 − p − q) needs 1 − p − q ≥ 0."""
    for term in terms:
        shape = term.as_independent(*unknowns, as_Add=False)[1]
        if isinstance(shape, sympy.log) and len(shape.free_symbols & set(unknowns)) > 1:
            yield Fact(shape.args[0], strict=False)


def bounds_from_data(
    symbols: CalculusScope, constraints: Sequence[Fact], unknowns: Sequence[Expr], signs: Signs
) -> tuple[Node, ...]:
    """The constraints that the data set, as in θ ≥ max(x)."""
    symbols.show.signs, found = signs, []
    for constraint in constraints:
        line = next(((u, *parts) for u in unknowns if (parts := linear_parts(constraint.expr, u))), None)
        if line and line[1].is_number and not line[2].has(*unknowns):
            edge, sign = symbols.show(-line[2] / line[1]), ">" if line[1] > 0 else "<"
            if not set(names_in(edge)).isdisjoint(symbols.query.observed):
                found.append(relation(symbols.show(line[0]), sign if constraint.strict else f"{sign}=", edge))
    return tuple(found)

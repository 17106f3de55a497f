"""A maximum from its closed form, once the numbers are known to meet the formula's conditions."""

from dataclasses import replace

import sympy

from symbayes.derivation import Role, Step
from symbayes.engine.board import Board
from symbayes.engine.maxima.algebra import expanded, exposed, shortest
from symbayes.engine.maxima.answers import Best, Maximum, worked
from symbayes.engine.maxima.climbing import Climb, Estimate
from symbayes.engine.maxima.data import Data, simplest
from symbayes.engine.maxima.objective import Objective
from symbayes.engine.maxima.opening import CONST
from symbayes.engine.maxima.signs import Fact, Signs
from symbayes.notation import tree
from symbayes.notation.arithmetic import is_whole
from symbayes.notation.build import add, number, relation
from symbayes.notation.latex import math
from symbayes.notation.numbers import decimal
from symbayes.notation.symbolic import Expr
from symbayes.notation.tree import Call, Name, Node


def failed_condition(climb: Climb, data: Data) -> Node | None:
    return next((condition for condition in climb.conditions if data.holds(condition) is False), None)


def by_formula(board: Board, climb: Climb, data: Data) -> Maximum:
    board.items += climb.items
    open_conditions = (c for c in climb.conditions if data.holds(c) is None)
    conditions = tuple(_with_numbers(condition, data) for condition in open_conditions)
    maximum = Maximum(kind=climb.kind, conditions=conditions)
    for estimate in climb.estimates:
        maximum.point[estimate.unknown] = best = _estimated(board, estimate, data, climb.kind)
        if best.value is not None:
            data.learn(estimate.hat, best.exact, best.value)
            _note_ties(board, estimate, best, data, maximum)
        if estimate.plateau:
            maximum.plateau = (
                _with_numbers(estimate.plateau[0], data),
                _with_numbers(estimate.plateau[1], data),
            )
    return maximum


def _with_numbers(node: Node, data: Data) -> Node:
    filled = data.filled(node)[0]
    return simplest(filled) if data.used else node


def _estimated(board: Board, estimate: Estimate, data: Data, kind: str) -> Best:
    if estimate.formula is None or estimate.written is None:
        return Best(None)
    # Only a unique maximum can be named by a hat.
    board = Board() if kind in ("flat", "unbounded") else board
    if estimate.abbreviations and data.value(estimate.written) is not None:
        for name, formula in estimate.abbreviations:
            best = worked(board, name, formula, data)
            data.learn(name, best.exact, best.value)
    is_known = (
        estimate.written not in (estimate.formula, *data.stated) and data.value(estimate.formula) is not None
    )
    return worked(board, estimate.hat, estimate.formula if is_known else estimate.written, data)


def _unhatted(board: Board, hat: Node) -> None:
    """Take out the lines that name one value as the maximum."""
    kept, left = [], None
    for item in board.items:
        left = (item.left or left) if isinstance(item, Step) else None
        kept += [item] * (left != hat)
    board.items = kept


def _note_ties(board: Board, estimate: Estimate, best: Best, data: Data, maximum: Maximum) -> None:
    if estimate.turn is not None and is_whole(data.value(estimate.turn[0])):
        assert best.value is not None
        before = best.value - 1
        if data.holds(relation(number(before), ">=", estimate.turn[1])):
            _unhatted(board, estimate.hat)
            data.filled(estimate.turn[0])
            given = f"With {data.listing()} the" if data.used else "The"
            bound = math(number(best.value))
            board.note(
                f"{given} bound is exactly {bound}, so {math(number(before))} and {bound} do equally well."
            )
            maximum.kind = "tied"
            maximum.rivals = [maximum.point | {estimate.unknown: Best(number(before), before)}]
    match estimate.formula:
        case Call("median", (Name() as sample,)) if sample.text in data.values:
            ordered = sorted(data.evaluate(sample))
            low, high = ordered[(len(ordered) - 1) // 2], ordered[len(ordered) // 2]
            if low != high:
                maximum.kind, maximum.plateau = "flat", (decimal(low), decimal(high))
                _unhatted(board, estimate.hat)
                board.note(
                    f"The sample is even, so the pulls balance all the way from {math(decimal(low))} to "
                    f"{math(decimal(high))}. The median, halfway between, is only the usual choice."
                )


def known_parts(expr: Expr, unknowns: tuple[Expr, ...]) -> set[Expr]:
    """The symbols, and the sums that hold no unknown."""
    if isinstance(expr, sympy.Sum | sympy.Product):
        return known_parts(expr.function, unknowns) if expr.has(*unknowns) else {expr}
    if expr.is_Symbol or isinstance(expr, sympy.Indexed):
        return set() if expr in unknowns else {expr}
    return set().union(*(known_parts(arg, unknowns) for arg in expr.args))


def with_numbers(board: Board, objective: Objective, data: Data) -> Objective | None:
    """The objective with its numbers in, if there are any and they are exact and leave no sum."""
    unknowns, symbols = objective.unknowns, objective.symbols
    terms = [exposed(term, *unknowns) for term in objective.terms]
    if any(total.has(*unknowns) for term in terms for total in term.atoms(sympy.Sum)):
        return None
    parts = known_parts(sympy.Tuple(*terms, *(limit.expr for limit in objective.limits)), unknowns)
    shown = {
        part: objective.show(part) for part in sorted(parts, key=str) if not isinstance(part, sympy.Indexed)
    }
    filled, is_exact = data.filled(tree.Vector(tuple(shown.values())))
    if not (is_exact and data.used and isinstance(filled, tree.Vector)):
        return None
    why, values = f"with {data.listing()}", dict(zip(shown, map(symbols, filled.items), strict=True))
    numeric = (shortest(term, expanded(term)) for term in (term.xreplace(values) for term in terms))
    kept = [sympy.Add(*(p for p in sympy.Add.make_args(term) if p.has(*unknowns))) for term in numeric]
    facts = (
        Fact(fact.expr.xreplace(values), fact.strict) for fact in (*objective.signs.facts, *symbols.facts)
    )
    objective = replace(
        objective,
        terms=tuple(term for term in kept if term != 0),
        limits=tuple(Fact(limit.expr.xreplace(values), limit.strict) for limit in objective.limits),
        signs=Signs(dict.fromkeys(fact for fact in facts if not fact.expr.is_number)),
        with_numbers=True,
    )
    board.start(objective.head, "=", add(objective.total(objective.terms), CONST), why, Role.IDENTITY)
    return objective

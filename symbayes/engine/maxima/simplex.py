"""The best probabilities for several categories, which must add up to 1: a Lagrange multiplier."""

from dataclasses import dataclass, replace
from functools import lru_cache

import numpy as np
import sympy

from symbayes.derivation import Derivation, Item, Role
from symbayes.engine.board import Board
from symbayes.engine.folding import entries_of
from symbayes.engine.forms import vector_sizes
from symbayes.engine.maxima.answers import Best, Maximum, finished
from symbayes.engine.maxima.climbing import hat_of
from symbayes.engine.maxima.data import Data, simplest
from symbayes.engine.maxima.logs import term_of
from symbayes.engine.maxima.objective import set_to_zero
from symbayes.engine.maxima.opening import CONST, name_it
from symbayes.engine.maxima.plans import Plan, plan_for
from symbayes.engine.maxima.symbols import unused_name
from symbayes.errors import Refusal, in_prose
from symbayes.model.structure import Problem
from symbayes.notation import tree
from symbayes.notation.arithmetic import Value
from symbayes.notation.build import ONE, ZERO, add, call, mul, number, relation, sub
from symbayes.notation.latex import math
from symbayes.notation.literals import exact_node
from symbayes.notation.plain import source
from symbayes.notation.tree import Apply, Big, Index, Name, Node, Vector, names_in


@dataclass(frozen=True)
class Weights:
    """The objective is ∑ cⱼ log pⱼ. `name` is c, and `formula` its value."""

    items: tuple[Item, ...]
    head: Apply
    name: Node
    formula: Node


def on_the_simplex(problem: Problem, unknowns: tuple[str, ...]) -> Derivation:
    if len(unknowns) > 1:
        cause = "a list of probabilities cannot be maximized together with other unknowns"
        raise Refusal(cause, "Ask about each in turn.")
    if problem.query.kind == "map" and not all(isinstance(t, Name) for t in problem.query.targets):
        cause = "the mode of a part of a list, or of a function of it, is not that of the whole list"
        raise Refusal(cause, f"Ask for map({unknowns[0]} | ...), or for the posterior of one entry.")
    problem, chances = _with_size(problem, unknowns[0]), Name(unknowns[0])
    plan = plan_for(problem, unknowns)
    weights, general = _general(plan)
    board, data = Board(with_numbers=True), Data(problem, unknowns)
    counts = data.value(weights.formula)
    if counts is None:
        return _in_symbols(
            Board((*weights.items, *general), with_numbers=True), problem, weights, chances, data
        )
    filled = data.filled(weights.formula)[0]
    board.items += (*weights.items, *(general if min(counts) > 0 else ()))
    board.start(weights.name, "=", filled, f"with {data.listing()}" if data.used else "the weights")
    board.then("=", exact_node(counts))
    maximum = (
        _interior(board, chances, counts) if min(counts) > 0 else _on_a_face(board, weights, chances, counts)
    )
    entries = entries_of(chances, len(counts)).items
    targets = [
        part for target in problem.query.targets for part in (entries if target == chances else [target])
    ]
    return finished(board, problem, targets, maximum, data)


def _with_size(problem: Problem, name: str) -> Problem:
    """Where nothing says how many categories there are, the highest that was drawn does."""
    lists = [value for key, value in problem.values.items() if key in problem.query.observed]
    if name in vector_sizes(problem) or not lists:
        return problem
    data = Data(problem, ())
    drawn = [np.atleast_1d(np.array(data.value(value), dtype=object)) for value in lists]
    if any(x is None for values in drawn for x in values.flat):
        return problem
    size = max(values.shape[1] if values.ndim > 1 else int(max(values)) for values in drawn)
    return replace(problem, values={**problem.values, name: entries_of(Name(name), max(size, 2))})


def _entry(vector: Node, index: Name) -> Node:
    return Index(vector, (index,))


@lru_cache(maxsize=256)
def _general(plan: Plan) -> tuple[Weights, tuple[Item, ...]]:
    chances, j = Name(plan.density.unknowns[0]), unused_name(plan.model, "j")
    weights = _listed_weights(plan) if chances in plan.density.vectors else _unsized_weights(plan)
    c, board = weights.name, Board()
    board.start(weights.head, "=", add(_summed(c, chances, j), CONST), "one term for each category")
    weights = replace(weights, items=(*weights.items, *board.items))
    board, multiplier = Board(), unused_name(plan.model, "lambda")
    lagrangian, total = Apply(unused_name(plan.model, "F"), (chances,)), Big("sum", _entry(c, j), j)
    slack = tree.Add((ONE, tree.Neg(Big("sum", _entry(chances, j), j))))
    why = "a Lagrange multiplier makes the probabilities add up to 1"
    board.start(lagrangian, "=", add(_summed(c, chances, j), mul(multiplier, slack)), why, Role.DEFINITION)
    slope = sub(tree.Div(_entry(c, j), _entry(chances, j)), multiplier)
    board.start(tree.Derivative(lagrangian, _entry(chances, j), partial=True), "=", slope, "differentiate")
    set_to_zero(board)
    board.start(_entry(chances, j), "=", tree.Div(_entry(c, j), multiplier), "solve", Role.AT_ANSWER)
    board.start(multiplier, "=", total, "so that they add up to 1", Role.DEFINITION)
    board.start(hat_of(chances), "=", tree.Div(c, total), "each weight's share of the total", Role.AT_ANSWER)
    board.note("Each logarithm curves downward and its weight is positive, so this is the maximum.")
    return weights, tuple(board.items)


def _summed(weights: Node, chances: Node, j: Name) -> Node:
    return Big("sum", mul(_entry(weights, j), call("log", _entry(chances, j))), j)


def _defined(plan: Plan, items: tuple[Item, ...], head: Apply, formula: Node) -> Weights:
    if isinstance(formula, Name):
        return Weights(items, head, formula, formula)
    board, name = Board(items), unused_name(plan.model, "c")
    why = "the counts" + " and the prior's pseudo-counts" * (plan.query.kind == "map")
    board.start(name, "=", formula, why, Role.DEFINITION)
    return Weights(tuple(board.items), head, name, formula)


def _listed_weights(plan: Plan) -> Weights:
    objective = plan.opening.objective
    sizes = dict.fromkeys(objective.unknowns, sympy.S.Zero)
    for term in objective.terms:
        size, shape = term.as_independent(*sizes, as_Add=False)
        if not (isinstance(shape, sympy.log) and shape.args[0] in sizes):
            raise _not_by_counts(plan)
        sizes[shape.args[0]] += size
    formula = Vector(tuple(map(objective.show, sizes.values())))
    whole = next(
        (Name(name) for name in names_in(formula) if formula == entries_of(Name(name), len(sizes))), None
    )
    return _defined(plan, plan.opening.items, objective.head, whole or formula)


def _unsized_weights(plan: Plan) -> Weights:
    """With any number of categories, the density has the form ∏ pᶜ."""
    density, board = plan.density, Board()
    chances, powers = Name(density.unknowns[0]), []
    for factor in term_of(density.formula).above:
        match factor:
            case tree.Call("prod", (tree.Pow(base, power),)) if base == chances:
                powers.append(power)
            case _ if chances.text in names_in(factor):
                raise _not_by_counts(plan)
    head, _ = name_it(board, plan.model, plan.query, density, None)
    return _defined(plan, tuple(board.items), head, add(*powers))


def _not_by_counts(plan: Plan) -> Refusal:
    name = plan.density.unknowns[0]
    remedy = f"Give the data as a list, or their counts as a Multinomial(n, {name})."
    return Refusal(f"the maximum over the list {name} cannot be derived in this form", remedy)


def _in_symbols(board: Board, problem: Problem, weights: Weights, chances: Name, data: Data) -> Derivation:
    filled = data.filled(weights.formula)[0]
    if isinstance(filled, Vector):
        parts = list(map(simplest, filled.items))
        total = simplest(add(*parts))
        point = {
            entry: Best(tree.Div(c, total))
            for entry, c in zip(entries_of(chances, len(parts)).items, parts, strict=True)
        }
        conditions = tuple(relation(part, ">", ZERO) for part in parts if names_in(part))
        targets = [
            part for target in problem.query.targets for part in (point if target == chances else [target])
        ]
    else:
        point, conditions = (
            {chances: Best(tree.Div(filled, call("sum", filled)))},
            (relation(filled, ">", ZERO),),
        )
        targets = list(problem.query.targets)
    return finished(board, problem, targets, Maximum(point, conditions=conditions), data)


def _point(chances: Name, shares: Value) -> dict[Node, Best]:
    entries = entries_of(chances, len(shares)).items
    return {entry: Best(number(share), share) for entry, share in zip(entries, shares, strict=True)}


def _interior(board: Board, chances: Name, counts: Value, kind: str = "interior") -> Maximum:
    total = sum(counts)
    shown = Vector(tuple(tree.Div(number(count), number(total)) for count in counts))
    board.start(hat_of(chances), "=", shown, f"divide by their total, {math(number(total))}", Role.AT_ANSWER)
    board.conclude(counts / total)
    return Maximum(_point(chances, counts / total), kind)


def _on_a_face(board: Board, weights: Weights, chances: Name, counts: Value) -> Maximum:
    entries = entries_of(chances, len(counts)).items
    if min(counts) < 0:
        cause = f"the posterior density is unbounded where {source(entries[int(np.argmin(counts))])} nears 0"
        raise Refusal(f"{cause}, so it has no mode", "Use a prior with every entry at least 1, or ask for E.")
    if not any(counts):
        board.note("Every weight is 0, so all lists of probabilities do equally well.")
        return Maximum(dict.fromkeys(entries, Best(None)), "flat")
    empty = in_prose(math(entry) for entry, count in zip(entries, counts, strict=True) if not count)
    board.note(
        f"A category whose weight is 0 gains nothing from its probability, and takes it from the others, so "
        f"the maximum has {empty} at 0. For the rest, a Lagrange multiplier makes each probability "
        "proportional to its weight."
    )
    return _interior(board, chances, counts, "boundary")

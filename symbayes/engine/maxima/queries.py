"""`mle`, `map`, `likelihood` and `log_likelihood`.

The working is derived once in symbols for each model and query. Numbers that meet its conditions are
then put into its formula. Other numbers go in first, and the working is done again; what still has no
closed form is found by a search.
"""

from dataclasses import replace

from symbayes.derivation import Derivation
from symbayes.engine.board import Board
from symbayes.engine.maxima.answers import Maximum, finished
from symbayes.engine.maxima.climbing import climb, hat_of
from symbayes.engine.maxima.data import Data
from symbayes.engine.maxima.formulas import by_formula, failed_condition, with_numbers
from symbayes.engine.maxima.objective import Objective
from symbayes.engine.maxima.plans import Plan, plan_for, unknowns_of
from symbayes.errors import Refusal, in_prose
from symbayes.model.ranges import domain_of
from symbayes.model.structure import Problem
from symbayes.notation.build import relation
from symbayes.notation.latex import math
from symbayes.notation.tree import Node


def derive(problem: Problem) -> Derivation:
    unknowns = unknowns_of(problem)
    if problem.query.kind in ("likelihood", "log_likelihood"):
        from symbayes.engine.maxima.likelihoods import likelihood

        return likelihood(problem, plan_for(problem, unknowns))
    if any(domain_of(problem.model, name).total for name in unknowns):
        from symbayes.engine.maxima.simplex import on_the_simplex

        return on_the_simplex(problem, unknowns)
    return _maximized(problem, plan_for(problem, unknowns))


def _maximized(problem: Problem, plan: Plan) -> Derivation:
    board, data = Board(plan.opening.items, with_numbers=True), Data(problem, plan.density.unknowns)
    if plan.has_many_coefficients and (solved := _by_algebra(board, plan.opening.objective, data)):
        maximum = solved
    elif (failed := None if plan.climb.left else failed_condition(plan.climb, data)) or plan.climb.left:
        maximum = _with_numbers_first(board, plan, data, failed)
    else:
        board.items = list(plan.opening.before_the_log or board.items)
        maximum = by_formula(board, plan.climb, data)
    vectors = plan.density.vectors
    targets = [part for t in problem.query.targets for part in (vectors[t].items if t in vectors else [t])]
    return finished(board, problem, targets, maximum, data)


def _with_numbers_first(board: Board, plan: Plan, data: Data, failed: Node | None) -> Maximum:
    objective, general = plan.opening.objective, plan.climb
    if failed is not None:
        data.filled(failed)
        usual = (relation(e.hat, "=", e.formula) for e in general.estimates if e.formula)
        board.note(
            f"The usual result, {in_prose(map(math, usual))}, holds only if {math(failed)}. That fails"
            + (f" with {data.listing()}" if data.used else "")
            + ", so put the numbers in first."
        )
    return _by_algebra(board, objective, data) or _searched(
        board, plan, data, partly=bool(general.left and general.best and general.kind != "unbounded")
    )


def _by_algebra(board: Board, objective: Objective, data: Data) -> Maximum | None:
    attempt = Board(with_numbers=True)
    if numeric := with_numbers(attempt, objective, data):
        try:
            again = climb(numeric)
        except Refusal:  # a root that cannot be written down
            again = None
        if again and not again.left and not failed_condition(again, data):
            board.items += attempt.items
            return by_formula(board, again, data)
    return None


def _searched(board: Board, plan: Plan, data: Data, partly: bool) -> Maximum:
    """`partly`: some unknowns have a closed form in terms of the rest, which is tried first."""
    from symbayes.engine.maxima.numerical import by_search

    objective, general = plan.opening.objective, plan.climb
    if partly:
        attempt, trial = Board(general.items, with_numbers=True), data.copy()
        maximum = by_search(attempt, objective, general, trial)
        for unknown, best in maximum.point.items():
            trial.learn(unknown, best.exact, best.value)
            trial.learn(hat_of(unknown), best.exact, best.value)
        if maximum.kind in ("interior", "boundary") and not failed_condition(general, trial):
            rest = by_formula(attempt, replace(general, items=(), conditions=()), trial)
            board.items += attempt.items
            return replace(
                rest,
                point=maximum.point | rest.point,
                kind=rest.kind if maximum.kind == "interior" else maximum.kind,
            )
    return by_search(board, objective, None, data)

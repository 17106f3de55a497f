"""The likelihood as a function of the parameter. It is never normalized, and its area shows why."""

from dataclasses import dataclass, replace
from functools import lru_cache

from symbayes.answer import Answer
from symbayes.derivation import Derivation, Item, Role, Step
from symbayes.engine.board import Board
from symbayes.engine.bounds import Interval, interval_for
from symbayes.engine.folding import pruned, worked_out
from symbayes.engine.integration.exact import Diverges, integrate_exactly, with_gammas_cancelled
from symbayes.engine.maxima import logs
from symbayes.engine.maxima.data import Data, simplest
from symbayes.engine.maxima.plans import Plan
from symbayes.engine.maxima.symbols import unused_name
from symbayes.engine.scope import Scope
from symbayes.errors import Refusal, in_prose
from symbayes.model.ranges import domain_of
from symbayes.model.shapes import axes_of
from symbayes.model.structure import Problem
from symbayes.narration.integration import integration_phrase
from symbayes.narration.phrases import words_for
from symbayes.notation import tree
from symbayes.notation.arithmetic import close
from symbayes.notation.build import TWO, call
from symbayes.notation.latex import math
from symbayes.notation.tree import Apply, Name, Node, names_in

_LONGEST_FORMULA = 600


@dataclass(frozen=True)
class Curve:
    """`area` is the integral over the `interval`, where that has a closed form, with its `why`."""

    items: tuple[Item, ...]
    head: Node
    formula: Node
    interval: Interval | None = None
    area: Node | None = None
    why: str = ""
    conditions: tuple[Node, ...] = ()
    is_infinite: bool = False


def likelihood(problem: Problem, plan: Plan) -> Derivation:
    if not all(isinstance(target, Name) for target in problem.query.targets):
        raise Refusal("a likelihood is a function of the parameters themselves", "Name them as the targets.")
    curve, data = _curve(plan), Data(problem, plan.density.unknowns)
    board, formula = Board(curve.items, with_numbers=True), curve.formula
    filled, is_exact = data.filled(data.written_out(formula))
    if data.used and is_exact and sum(1 for _ in tree.walk(filled)) < _LONGEST_FORMULA:
        formula = logs.restyled(pruned(worked_out(filled)))
        board.start(curve.head, "=", filled, f"with {data.listing()}")
        board.then("=", formula)
    ends = [simplest(data.filled(end)[0]) for end in curve.interval or ()]
    subject = in_prose(words_for(problem, target) for target in problem.query.targets)
    meaning = f"The higher it is at a value of {subject}, the better that value explains the data."
    if problem.query.kind == "likelihood":
        meaning += _area(board, curve, data)
    return board.finish(Answer(formula, None, support=(ends[0], ends[1]) if ends else None), meaning)


def _has_square(formula: Node) -> bool:
    """(xᵢ − μ)² reads better than the three sums that it multiplies out to."""
    return any(
        isinstance(p, tree.Pow) and isinstance(p.base, tree.Add) and p.exponent == TWO
        for p in tree.walk(formula)
    )


@lru_cache(maxsize=256)
def _curve(plan: Plan) -> Curve:
    model, density, board = plan.model, plan.density, Board()
    unknowns = tuple(map(Name, density.unknowns))
    head = Apply(unused_name(model, "L"), unknowns)
    board.start(
        head, "=", density.name, "the probability of the data, with the data held fixed", Role.DEFINITION
    )
    board.then("=", density.formula, density.why)
    formula, shapes = density.formula, axes_of(model)
    is_plain = not any(
        len(shapes.get(name, ())) > (name not in density.unknowns) for name in names_in(formula)
    )
    scope = Scope(model, plan.query, unknowns) if is_plain else None
    if scope and any(isinstance(part, tree.Big) for part in tree.walk(formula)) and not _has_square(formula):
        formula = scope.show(scope(formula))
        board.then("=", formula, "multiply the factors together")
    single = scope and len(unknowns) == 1
    interval = interval_for(unknowns[0], density.limits, scope) if scope and single else None
    if plan.query.kind == "log_likelihood":
        formula, head, height = (
            logs.total(logs.pulled_log_terms(formula)),
            Apply(unused_name(model, "ell"), unknowns),
            head,
        )
        board.start(head, "=", call("log", height), "the log-likelihood", Role.DEFINITION)
        board.then("=", formula, "a product becomes a sum")
    curve = Curve(tuple(board.items), head, formula, interval)
    if (
        not (scope and interval)
        or plan.query.kind != "likelihood"
        or domain_of(model, density.unknowns[0]).whole
    ):
        return curve
    try:
        area = integrate_exactly(scope(formula), scope.unknowns, interval, scope)
    except Refusal as refusal:
        return replace(curve, is_infinite=isinstance(refusal, Diverges))
    if area is None:
        return curve
    return replace(
        curve,
        area=scope.show(with_gammas_cancelled(area.value)),
        why=integration_phrase(area.rule),
        conditions=area.conditions,
    )


def _area(board: Board, curve: Curve, data: Data) -> str:
    """Show the area under the curve, and return the sentence that it supports."""
    warning = " It is not a probability distribution for the parameter"
    verdicts = [data.holds(condition) for condition in curve.conditions]
    if curve.is_infinite or False in verdicts:
        return f"{warning}: the area under it is infinite."
    if curve.area is None or curve.interval is None or not isinstance(curve.head, Apply):
        return f"{warning}, and need not add up to 1."
    if None in verdicts:
        needed = in_prose(map(math, curve.conditions))
        return f"{warning}: if {needed}, the area under it is {math(curve.area)}."
    integral = tree.Integral(curve.head, curve.head.args[0], *curve.interval)
    board.items.append(Step(integral, "=", curve.area, curve.why, with_numbers=bool(curve.conditions)))
    filled, is_exact = data.filled(curve.area)
    if data.used and is_exact:
        board.then("=", filled, f"with {data.listing()}")
    if (value := data.value(curve.area)) is None:
        return f"{warning}, and its area need not be 1."
    board.conclude(value)
    return (
        f"{warning}; that its area is 1 here is a coincidence."
        if close(value, 1)
        else f"{warning}: its area is not 1."
    )

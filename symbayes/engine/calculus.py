"""The limit, the derivative or one value of another query's result."""

from dataclasses import replace

import sympy

from symbayes import limits
from symbayes.answer import Answer, answer_of, numeric_answer
from symbayes.derivation import Derivation
from symbayes.engine.board import Board
from symbayes.engine.folding import spread
from symbayes.engine.maxima.algebra import expanded, factored, shortest, slope_of
from symbayes.engine.maxima.data import Data, simplest
from symbayes.engine.maxima.signs import Signs
from symbayes.engine.maxima.symbols import Symbols
from symbayes.errors import Refusal, Unsupported, in_prose
from symbayes.families.densities import density_of, support_of
from symbayes.model.problems import pose
from symbayes.model.ranges import domain_of
from symbayes.model.shapes import axes_of
from symbayes.model.structure import Problem
from symbayes.notation import tree
from symbayes.notation.attempts import attempt
from symbayes.notation.build import INFINITY, add, relation
from symbayes.notation.latex import math
from symbayes.notation.length import LONGEST_LINE, size_of
from symbayes.notation.numbers import approximation
from symbayes.notation.plain import unicode
from symbayes.notation.symbolic import Expr
from symbayes.notation.tree import Name, Node, Vector, names_in

_SECONDS_FOR_A_LIMIT = 5


def derive(problem: Problem, inner: Derivation) -> Derivation:
    query, formula = problem.query, inner.answer.exact
    if query.kind == "value" and formula is not None:
        return _value(problem, inner, formula)
    variable = query.targets[0]
    if formula is None or isinstance(formula, tree.Dist):
        remedy = "Ask about a formula, such as E(...) or map(...), and leave the symbol without a value."
        raise Refusal(f"the {query.kind} needs a formula, and this query does not give one", remedy)
    if not isinstance(variable, Name) or variable.text in problem.values:
        raise Refusal(f"{unicode(variable)} is not a free symbol", "Name one that has no value.", variable.at)
    if query.kind == "limit" and (domain := domain_of(problem.model, variable.text)).high != INFINITY:
        cause = f"a limit lets {variable.text} grow without bound, but it must be {domain}"
        raise Refusal(cause, f"Give {variable.text} a value after the bar instead.", variable.at)
    symbols = Symbols(problem.model, query.inner or query, [])
    board = Board(inner.items, with_numbers=True)
    if query.kind == "derivative" and variable.text in axes_of(problem.model):
        return _gradient(board, problem, formula, variable)
    work = _limit if query.kind == "limit" else _derivative
    parts = [
        work(board, symbols, part, variable)
        for part in (formula.items if isinstance(formula, Vector) else [formula])
    ]
    result = Vector(tuple(parts)) if isinstance(formula, Vector) else parts[0]
    conditions = inner.answer.conditions
    if query.kind == "limit":
        conditions = tuple(condition for condition in conditions if variable.text not in names_in(condition))
    answer = (
        answer_of(result, conditions)
        if INFINITY not in tree.walk(result)
        else Answer(result, None, conditions)
    )
    return board.finish(answer, _meaning(query.kind, symbols, formula, result, variable))


def _value(problem: Problem, inner: Derivation, formula: Node) -> Derivation:
    query, answer = problem.query, inner.answer
    assert query.inner is not None
    point = query.targets[0] if len(query.targets) == 1 else Vector(query.targets)
    numbers = {name: value for name, value in problem.values.items() if name not in query.values}
    posed = pose(problem.model, query.inner, numbers)
    data = Data(replace(posed, values={**posed.values, **problem.values}), ())
    settings = tuple(relation(Name(name), "=", value) for name, value in query.values.items())
    left = tree.Ask(query.ask.head, settings, tuple(map(Name, query.inner.observed)))
    inside = (
        [tree.Relation((answer.support[0], point, answer.support[1]), ("<=", "<="))] if answer.support else []
    )
    if isinstance(formula, tree.Dist):
        inside += support.bounds(point) if (support := support_of(formula)) and not support.axes else ()
        formula = density_of(formula, point) or formula
    if answer.outcomes or any(data.holds(bound) is False for bound in inside):
        cause = (
            f"{unicode(point)} takes separate values" if answer.outcomes else "the data rule this point out"
        )
        raise Refusal(cause, f"Ask for {unicode(query.inner.ask)}, which shows every value.")
    board = Board(inner.items, with_numbers=True)
    filled, is_exact = data.filled(data.written_out(formula))
    filled, value = spread(filled, {}), data.value(formula)
    is_plain = not names_in(filled) and not any(isinstance(part, Vector) for part in tree.walk(filled))
    if value is not None and not (is_exact and is_plain and size_of(filled) <= LONGEST_LINE):
        board.start(left, "≈", approximation(value), f"with {data.listing()}")
        return board.finish(numeric_answer(value))
    board.start(left, "=", filled, f"with {data.listing()}")
    if value is not None:
        board.conclude(value)
    return board.finish(answer_of(simplest(filled), answer.conditions))


def _gradient(board: Board, problem: Problem, formula: Node, weights: Name) -> Derivation:
    from symbayes.engine.regression.descent import gradients_of
    from symbayes.engine.regression.losses import loss_of

    inner = problem.query.inner
    unknowns = names_in(*inner.targets) if inner and inner.kind == "loss" else ()
    loss = loss_of(problem.model, inner, unknowns) if inner and weights.text in unknowns else None
    gradient = loss and dict(gradients_of(problem, loss, unknowns)).get(weights)
    if not (loss and gradient):
        raise Refusal(
            f"{weights.text} is a list, and a gradient is derived only for the weights of a linear predictor",
            "Ask for derivative(loss(w | y), w), in a model with dot(X[i], w).",
        )
    board.start(tree.Derivative(loss.formula, weights, partial=True), "=", gradient, "the chain rule")
    gradient = tree.substitute(
        gradient, {name: v for name, v in problem.values.items() if not isinstance(v, Vector)}
    )
    return board.finish(
        Answer(gradient, None), f"Gradient descent moves {math(weights)} against this direction."
    )


def _expression(symbols: Symbols, formula: Node, variable: Name) -> Expr:
    for part in tree.walk(formula):
        if isinstance(part, tree.Big) and part.high == variable:
            remedy = "Say what the data do as it changes, as in mean(x) = m."
            raise Refusal(f"{unicode(part)} changes with {variable.text} in a way that is not stated", remedy)
    expr = symbols(formula)
    symbols.show.signs = Signs(symbols.facts)
    return expr


def _derivative(board: Board, symbols: Symbols, formula: Node, variable: Name) -> Node:
    terms = formula.terms if isinstance(formula, tree.Add) else (formula,)
    slopes = [slope_of(_expression(symbols, term, variable), symbols(variable)) for term in terms]
    slopes = list(map(symbols.with_sigmoids, slopes))
    whole = sympy.Add(*slopes)
    shown = add(*map(symbols.show, slopes))
    board.start(tree.Derivative(formula, variable), "=", shown, "differentiate")
    if len(sympy.Add.make_args(whole)) > 1 and shortest(whole, together := factored(whole)) != whole:
        board.then("=", shown := symbols.show(together), "over one denominator")
    return shown


def _limit(board: Board, symbols: Symbols, formula: Node, variable: Name) -> Node:
    expr, size = _expression(symbols, formula, variable), symbols(variable)
    left = tree.Limit(formula, variable, INFINITY)
    top, bottom = map(expanded, sympy.fraction(factored(expr)))
    if (
        top.is_polynomial(size)
        and bottom.is_polynomial(size)
        and 0 < sympy.degree(bottom, size) >= sympy.degree(top, size)
    ):
        scale = size ** sympy.degree(bottom, size)
        sides = [sympy.collect(side, size, evaluate=False) for side in (top, bottom)]
        scaled = (
            add(*(symbols.show(k * (power / scale)) for power, k in _falling(side, size))) for side in sides
        )
        board.start(
            left,
            "=",
            tree.Limit(tree.Div(*scaled), variable, INFINITY),
            f"divide above and below by {math(symbols.show(scale))}",
        )
        result = symbols.show(factored(sides[0].get(scale, sympy.S.Zero) / sides[1][scale]))
        board.then("=", result, f"what is divided by {math(variable)} vanishes")
        return result
    result = symbols.show(_general_limit(expr, size, variable))
    board.start(left, "=", result, f"as {math(variable)} grows")
    return result


def _falling(terms: dict[Expr, Expr], size: Expr) -> list[tuple[Expr, Expr]]:
    return sorted(terms.items(), key=lambda pair: -sympy.degree(pair[0], size))


def _general_limit(expr: Expr, size: Expr, variable: Name) -> Expr:
    large = sympy.Dummy(positive=True)
    try:
        with limits.time_limit(_SECONDS_FOR_A_LIMIT):
            found = attempt(sympy.limit, expr.xreplace({size: large}), large, sympy.oo)
    except (TimeoutError, Unsupported):
        found = sympy.nan
    is_plain = (found.is_infinite and found.is_number) or not found.has(sympy.oo, -sympy.oo)
    if not is_plain or found.has(sympy.nan, sympy.zoo, sympy.Limit, sympy.AccumBounds):
        raise Refusal(f"the limit as {variable.text} grows turns on the other symbols", "Give them numbers.")
    return found


def _meaning(kind: str, symbols: Symbols, formula: Node, result: Node, variable: Name) -> str:
    if kind == "limit":
        if INFINITY in tree.walk(result):
            return f"As {math(variable)} grows, the result grows without bound."
        gone = [
            math(Name(name)) for name in names_in(formula) if name not in (*names_in(result), variable.text)
        ]
        fading = f", and {in_prose(gone)} no longer matter{'s' * (len(gone) == 1)}" if gone else ""
        return f"As {math(variable)} grows, the result settles at {math(result)}{fading}."
    direction = 0 if isinstance(result, Vector) else symbols.show.signs.direction(symbols(result))
    if direction:
        return f"The result never {'falls' if direction > 0 else 'rises'} as {math(variable)} grows."
    return f"This is how fast the result changes with {math(variable)}."

"""Bayesian linear regression whose noise variance is unknown too, and scales the prior on the weights."""

from fractions import Fraction

import numpy as np

from symbayes.answer import Answer
from symbayes.derivation import Derivation
from symbayes.engine.board import Board
from symbayes.engine.maxima.data import Data
from symbayes.engine.regression.gaussian import NotLinear, is_normal, layout_of, quadratic
from symbayes.engine.regression.showing import exactly, show_value
from symbayes.model.problems import relevant
from symbayes.model.structure import Problem
from symbayes.notation.arithmetic import Value, as_floats
from symbayes.notation.build import call, number
from symbayes.notation.evaluate import Unknown
from symbayes.notation.latex import math
from symbayes.notation.literals import rounded_node
from symbayes.notation.tree import Ask, Dist, Name, Vector


def with_unknown_noise(problem: Problem) -> Derivation | None:
    """None unless every other variable is Normal, with a variance in proportion to one InverseGamma."""
    model, query = problem.model, problem.query
    variables = [model.variables[name] for name in relevant(model, query)]
    normals = [variable for variable in variables if is_normal(variable, set())]
    match [(Name(v.name), v.distribution) for v in variables if v not in normals], query.targets:
        case [(noise, Dist("InverseGamma", prior))], (target,) if not (query.events or model.assumptions):
            hidden = [variable.name for variable in normals if variable.name not in query.observed]
        case _:
            return None
    evaluate, given = Data(problem, (*hidden, noise.text)).evaluate, tuple(map(Name, query.observed))
    try:
        layout = layout_of(model, hidden, evaluate.values)
        at_one, at_two = (evaluate.where({noise.text: Fraction(k)}) for k in (1, 2))
        form, halved = (quadratic(model, normals, layout, at) for at in (at_one, at_two))
        entries = layout.entries_of(target)
        rows, offset = layout.linear(Vector(entries), at_one)
        size, misfit = sum(np.size(evaluate(x)) for x in given), form.constant - form.shift @ form.peak
        shape, scale = evaluate(prior[0]) + Fraction(size, 2), evaluate(prior[1]) + misfit / 2
    except (Unknown, NotLinear):
        return None
    if (form.precision != 2 * halved.precision).any() or shape <= 1:
        return None
    board, left = Board(with_numbers=True), Ask(query.kind, (target,), given)
    board.note(
        f"Every variance is a multiple of {math(noise)}. Complete the square in the other unknowns and "
        f"integrate them out. The prior's shape grows by half of the {size} observations, and its scale by "
        f"half of the least penalized squared error, which is about {math(rounded_node(misfit))}."
    )
    own = Dist("InverseGamma", (number(shape), number(scale)))
    board.start(Ask("posterior", (noise,), given), "~", own, "this is the kernel of an InverseGamma")
    typical, mean, spread = scale / (shape - 1), rows @ form.peak + offset, rows @ form.covariance @ rows.T
    if not entries[1:]:
        mean, spread = mean[0], spread[0, 0]
    match query.kind, target == noise:
        case "posterior", True:
            return board.finish(Answer(own, None))
        case "posterior", False if not entries[1:]:
            width = call("sqrt", number(spread * scale / shape))
            dist = Dist("StudentT", (number(2 * shape), number(mean), width))
            board.start(left, "~", dist, f"a Normal, averaged over {math(noise)}")
            return board.finish(Answer(dist, None))
        case "E", True:
            return _finished(board, left, typical, "the mean of this InverseGamma")
        case "E", False:
            return _finished(board, left, mean, f"the centre of the square, whatever {math(noise)} is")
        case "Var", False:
            return _finished(board, left, spread * typical, f"its variance at the mean of {math(noise)}")
    return None


def _finished(board: Board, left: Ask, value: Value, why: str) -> Derivation:
    show_value(board, left, value, why)
    return board.finish(Answer(exactly(value), as_floats(value)), "This allows for the unknown noise.")

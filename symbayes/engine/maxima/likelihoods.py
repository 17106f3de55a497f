"""The likelihood as a function of the parameter. It is never normalized, and its area shows why."""

from symbayes.derivation import Answer, Derivation
from symbayes.engine.board import Board
from symbayes.engine.maxima.plans import Plan
from symbayes.model.structure import Problem


def likelihood(problem: Problem, plan: Plan) -> Derivation:
    density, board = plan.density, Board()
    return board.finish(Answer(density.formula, None))

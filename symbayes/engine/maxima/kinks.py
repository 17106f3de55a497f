"""Maxima where an absolute value leaves no derivative: the median, and soft thresholding."""

import sympy

from symbayes.engine.maxima.algebra import expanded, exposed, factored, shortest, slope_of
from symbayes.engine.maxima.objective import Ends, Objective, Peak
from symbayes.engine.maxima.signs import linear_parts
from symbayes.notation.build import call, relation
from symbayes.notation.latex import math
from symbayes.notation.symbolic import Expr
from symbayes.notation.tree import Name


def kinks_of(expr: Expr, unknown: Expr) -> list[Expr]:
    """Where each absolute value that is linear in the unknown turns."""
    lines = (linear_parts(expanded(part.args[0]), unknown) for part in expr.atoms(sympy.Abs))
    return [-intercept / slope for slope, intercept in filter(None, lines)]


def kinked_peak(objective: Objective, unknown: Expr, ends: Ends) -> Peak | None:
    terms = [term for term in objective.terms if term.has(unknown)]
    kinked = [term for term in terms if any(part.has(unknown) for part in term.atoms(sympy.Abs))]
    weight, distance = kinked[0].as_independent(unknown, as_Add=False)
    kinks = kinks_of(distance, unknown)
    if len(kinked) > 1 or len(kinks) != 1 or objective.signs.direction(weight) >= 0:
        return None
    if isinstance(distance, sympy.Sum) and len(terms) == 1 and isinstance(kinks[0], sympy.Indexed):
        is_plain = distance.function == sympy.Abs(kinks[0] - unknown)
        return _median(objective, unknown, ends, kinks[0]) if is_plain else None
    if distance == sympy.Abs(unknown - kinks[0]) and all(end.at.is_infinite for end in ends):
        smooth = sympy.Add(*(term for term in terms if term not in kinked))
        return _threshold(objective, unknown, kinks[0], -weight, exposed(slope_of(smooth, unknown), unknown))
    return None


def _median(objective: Objective, unknown: Expr, ends: Ends, observation: Expr) -> Peak:
    board, name = objective.board(), math(objective.show(unknown))
    objective.differentiate(board, unknown)
    board.note(
        f"Each observation above {name} pulls it up, and each one below pulls it down just as hard. So the "
        f"{objective.noun} rises while more lie above than below, and falls after that. It peaks at a kink, "
        "where there is no derivative to set to zero."
    )
    median = objective.symbols(call("median", Name(observation.base.name)))
    needs = tuple(
        side * (median - end.at) for side, end in zip((1, -1), ends, strict=True) if not end.at.is_infinite
    )
    return Peak(unknown, median, tuple(board.items), needs, how="as many lie above as below")


def _threshold(objective: Objective, unknown: Expr, kink: Expr, pull: Expr, slope: Expr) -> Peak | None:
    """The peak of a parabola less `pull` times the distance from the kink."""
    board, show = objective.board(), objective.show
    objective.differentiate(board, unknown)
    if slope == 0:
        board.note(
            f"This is positive below {math(show(kink))} and negative above it, so the peak is the kink."
        )
        return Peak(unknown, kink, tuple(board.items), how="the kink")
    line = linear_parts(expanded(slope), unknown)
    if line is None or objective.signs.direction(line[0]) >= 0:
        return None
    free, threshold = (
        shortest(part, factored(part)) for part in (-line[1] / line[0] - kink, -pull / line[0])
    )
    z, t = objective.new_symbol("z"), objective.new_symbol("t")
    objective.define(
        board, z, free, "the peak without the kink" + (", measured from it" if kink != 0 else "")
    )
    objective.define(board, t, threshold, "the threshold")
    above, below = (math(show(part)) for part in (kink + z - t, kink + z + t))
    over, under = (math(relation(show(unknown), sign, show(kink))) for sign in "><")
    board.note(
        f"For {over} the derivative is zero at {above}, and for {under} at {below}. If {math(show(z))} is "
        f"within {math(show(t))} of zero, neither lies on its own side, and the peak is the kink itself."
    )
    best = kink + sympy.sign(z) * sympy.Max(sympy.Abs(z) - t, 0, evaluate=False)
    names = {z: free, t: threshold}
    return Peak(unknown, best, tuple(board.items), (-line[0],), how="soft thresholding", abbreviations=names)

"""Maxima where an absolute value leaves no derivative: the median, and soft thresholding."""

import sympy

from symbayes.engine.algebra.context import unused_name
from symbayes.engine.algebra.derivatives import derivative_of
from symbayes.engine.algebra.rearranging import expanded, factored, shortest
from symbayes.engine.algebra.signs import linear_parts
from symbayes.engine.algebra.sums import bring_out_of_sums
from symbayes.engine.maxima.objective import Ends, Objective, Peak
from symbayes.expr.build import call
from symbayes.expr.symbolic import Expr
from symbayes.expr.tree import Name
from symbayes.plan.maxima.closed_form import Kink, Median, SoftThreshold


def kinks_of(expr: Expr, unknown: Expr) -> list[Expr]:
    """Where each absolute value that is linear in the unknown turns."""
    lines = (linear_parts(expanded(part.args[0]), unknown) for part in expr.atoms(sympy.Abs))
    return [-intercept / slope for slope, intercept in filter(None, lines)]


def kinked_peak(objective: Objective, unknown: Expr, ends: Ends) -> Peak | None:
    """The peak of an objective with one absolute value, or one sum of them. None for any other."""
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
        return _threshold(
            objective, unknown, kinks[0], -weight, bring_out_of_sums(derivative_of(smooth, unknown), unknown)
        )
    return None


def _median(objective: Objective, unknown: Expr, ends: Ends, observation: Expr) -> Peak:
    rule = Median(objective.show(unknown), objective.differentiate(unknown)[1])
    median = objective.symbols(call("median", Name(observation.base.name)))
    needs = tuple(
        side * (median - end.at) for side, end in zip((1, -1), ends, strict=True) if not end.at.is_infinite
    )
    return Peak(unknown, median, rule, needs)


def _threshold(objective: Objective, unknown: Expr, kink: Expr, weight: Expr, smooth: Expr) -> Peak | None:
    """The peak of a parabola with the derivative `smooth`, less `weight` times the distance to the kink."""
    show, symbols = objective.show, objective.symbols
    derivative = objective.differentiate(unknown)[1]
    if smooth == 0:
        return Peak(unknown, kink, Kink(show(unknown), derivative, show(kink)))
    line = linear_parts(expanded(smooth), unknown)
    if line is None or objective.signs.direction(line[0]) >= 0:
        return None
    offset, threshold = (shortest(x, factored(x)) for x in (-line[1] / line[0] - kink, -weight / line[0]))
    z, t = (symbols.stand_in(unused_name(symbols.model, letter)) for letter in "zt")
    rule = SoftThreshold(
        show(unknown),
        derivative,
        show(kink),
        offset=(show(z), show(offset)),
        threshold=(show(t), show(threshold)),
        roots=(show(kink + z - t), show(kink + z + t)),
    )
    best = kink + sympy.sign(z) * sympy.Max(sympy.Abs(z) - t, 0, evaluate=False)
    return Peak(unknown, best, rule, (-line[0],), abbreviations={z: offset, t: threshold})

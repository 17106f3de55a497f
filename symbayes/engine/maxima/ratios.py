"""An integer unknown has no derivative: compare each value with the one before it."""

import sympy

from symbayes.engine.algebra.rearranging import expanded, factored, shortest
from symbayes.engine.algebra.signs import Fact, linear_parts
from symbayes.engine.maxima.objective import Ends, Objective, Peak
from symbayes.expr import tree
from symbayes.expr.build import ONE, call, sub
from symbayes.expr.symbolic import Expr
from symbayes.plan.maxima.closed_form import MonotoneRatio, RatioCrossing, SuccessiveRatio


def _factorials(expr: Expr) -> list[tuple[Expr, int]] | None:
    """Binomial coefficients and their kin, as factorials to the power 1 or −1."""
    match expr.func, expr.args:
        case sympy.factorial, (n,):
            return [(n, 1)]
        case sympy.gamma, (n,):
            return [(n - 1, 1)]
        case sympy.binomial, (n, k):
            return [(n, 1), (k, -1), (n - k, -1)]
    return None


def _step_ratio(term: Expr, unknown: Expr) -> Expr | None:
    """The factor by which the exponential of a term changes, from the value before to this one."""
    weight, shape = term.as_independent(unknown, as_Add=False)
    if shape.is_polynomial(unknown) and not shape.has(sympy.Sum):
        change = expanded(shape - shape.xreplace({unknown: unknown - 1}))
        logarithms = [factor for factor in sympy.Mul.make_args(weight) if isinstance(factor, sympy.log)]
        if logarithms:
            return logarithms[0].args[0] ** (change * weight / logarithms[0])
        return sympy.exp(change * weight)
    if not isinstance(shape, sympy.log):
        return None
    inside = shape.args[0]
    if (factorials := _factorials(inside)) is None:
        return (inside / inside.xreplace({unknown: unknown - 1})) ** weight
    ratio = sympy.S.One
    for argument, power in factorials:
        rate = argument.diff(unknown)
        if rate not in (-1, 0, 1):
            return None
        ratio *= {1: argument, 0: sympy.S.One, -1: 1 / (argument + 1)}[int(rate)] ** power
    return ratio**weight


def integer_peak(objective: Objective, unknown: Expr, ends: Ends) -> Peak | None:
    """The best integer, or None unless the ratio of successive values passes 1 at most once."""
    ratios = [_step_ratio(term, unknown) for term in objective.terms if term.has(unknown)]
    if not ratios or None in ratios or ends[0].at.is_infinite:
        return None
    ratio, show, name = sympy.Mul(*ratios), objective.show, objective.show(unknown)
    here = objective.likelihood or call("exp", objective.function)
    compared = SuccessiveRatio(tree.Div(here, tree.replace_parts(here, {name: sub(name, ONE)})), show(ratio))
    signs = objective.signs.given([Fact(unknown - 1 - ends[0].at, strict=False)])
    base, exponent = ratio.as_base_exp() if ratio.is_Pow else (ratio, sympy.S.One)
    base = base if signs.direction(exponent) > 0 else 1 / base if signs.direction(exponent) else ratio
    top, bottom = sympy.fraction(factored(base))
    gain = expanded((top - bottom) * signs.direction(bottom))
    if gain == 0:
        return None
    if trend := signs.direction(gain):
        end = ends[trend > 0]
        rule = MonotoneRatio(name, compared, objective.show_range(ends), rises=trend > 0)
        return Peak(unknown, end.at, rule, (trend * gain,), "unbounded" if end.at.is_infinite else "boundary")
    line = linear_parts(gain, unknown)
    if line is None or line[0].has(unknown) or signs.direction(line[0]) >= 0:
        return None
    crossing = shortest(-line[1] / line[0], factored(-line[1] / line[0]))
    needs = (-line[0],) if ends[1].at.is_infinite else (-line[0], ends[1].at + 1 - crossing)
    falls_through = RatioCrossing(name, compared, show(crossing))
    return Peak(unknown, sympy.floor(crossing), falls_through, needs, crossing=(crossing, ends[0].at))

"""The best value of one unknown where the objective is smooth: a root of the derivative, or an end."""

from collections.abc import Iterator, Mapping
from dataclasses import replace

import sympy

from symbayes.engine.algebra.derivatives import derivative_of
from symbayes.engine.algebra.rearranging import expanded, factored
from symbayes.engine.algebra.signs import Fact
from symbayes.engine.algebra.sums import bring_out_of_sums, split_sums
from symbayes.engine.maxima.objective import Ends, Objective, Peak
from symbayes.engine.maxima.roots import ConstantSign, Crossing, find_crossing
from symbayes.expr.build import ZERO, add, neg
from symbayes.expr.symbolic import Expr
from symbayes.expr.tree import Neg, Node
from symbayes.plan.maxima.closed_form import (
    Differentiation,
    Equation,
    FirstDerivativeTest,
    FirstOrderCondition,
    Flat,
    Monotone,
    Move,
    SecondDerivativeTest,
    StationaryPoint,
    Supremum,
)


def smooth_peak(
    objective: Objective, unknown: Expr, ends: Ends, profiled: Mapping[Expr, Expr]
) -> Peak | None:
    """The peak, if it has a closed form. The best values of the `profiled` unknowns move with it."""
    terms, derivative = objective.differentiate(unknown)
    plain = [bring_out_of_sums(term, unknown) for term in terms]
    if not profiled:
        derivative = replace(derivative, termwise=objective.show_sum(plain))
    plain = [bring_out_of_sums(term.xreplace(profiled), unknown) for term in plain]
    if factored(sympy.Add(*plain)) == 0:
        return None if profiled else _flat_peak(objective, derivative, unknown, ends)
    found = find_crossing(sympy.Add(*plain), unknown, objective.signs)
    if isinstance(found, ConstantSign) and not profiled:
        return _end_peak(objective, derivative, unknown, ends, found)
    if not isinstance(found, Crossing) or (needs := _needed_inside(found, unknown, ends, objective)) is None:
        return None
    objective.symbols.show.upright.update(found.needs)
    name = objective.show(unknown)
    equations = _without_repeats(_equations(objective, unknown, plain, found), name)
    if profiled:
        others = tuple(map(objective.show, profiled))
        equations.insert(0, Equation(objective.show_sum(plain), ZERO, Move.SUBSTITUTE, others))
    by_curvature = None if profiled else _second_derivative_test(objective, unknown, terms, needs)
    test = by_curvature or FirstDerivativeTest(derivative.left, objective.show(found.deciding))
    rule = StationaryPoint(name, FirstOrderCondition(derivative), tuple(equations), found.quadratic, test)
    return Peak(unknown, found.root, rule, needs)


def _flat_peak(objective: Objective, derivative: Differentiation, unknown: Expr, ends: Ends) -> Peak:
    low, high = (end.at for end in ends)
    rule = Flat(objective.show(unknown), derivative, objective.show_range(ends))
    if low.is_infinite or high.is_infinite:
        return Peak(unknown, None, rule, (), "flat", (low, high))
    return Peak(unknown, (low + high) / 2, rule, (high - low,), "flat", (low, high))


def _end_peak(
    objective: Objective, derivative: Differentiation, unknown: Expr, ends: Ends, sign: ConstantSign
) -> Peak:
    rises = sign.direction > 0
    end = ends[rises]
    at_end = (term.xreplace({unknown: end.at}) for term in objective.terms)
    if end.at.is_infinite or any(term.has(sympy.zoo, sympy.oo, -sympy.oo) for term in at_end):
        supremum = Supremum.INFINITE
    else:
        supremum = Supremum.APPROACHED if end.strict else Supremum.ATTAINED
    rule = Monotone(objective.show(unknown), derivative, objective.show_range(ends), rises, supremum)
    return Peak(
        unknown, end.at, rule, sign.needs, "boundary" if supremum is Supremum.ATTAINED else "unbounded"
    )


def _needed_inside(
    found: Crossing, unknown: Expr, ends: Ends, objective: Objective
) -> tuple[Expr, ...] | None:
    """What must be positive for the derivative to be so at the low end, and negative at the high end."""
    at_ends = []
    for side, end in zip((1, -1), ends, strict=True):
        value = sympy.nan if end.at.is_finite is False else found.deciding.xreplace({unknown: end.at})
        if not value.has(sympy.zoo, sympy.oo, sympy.nan):
            at_ends.append(side * value)
        elif found.quadratic:
            opens = objective.signs.direction(
                derivative_of(derivative_of(expanded(found.deciding), unknown), unknown)
            )
            if opens != side:
                return None
    return (*at_ends, *(found.needs if len(at_ends) < 2 else found.needs[:-1]))


def _common_denominator(terms: list[Expr]) -> Expr:
    powers: dict[Expr, Expr] = {}
    numbers = [1]
    for term in terms:
        number, rest = term.as_coeff_Mul()
        numbers.append(number.q)
        for factor in sympy.Mul.make_args(rest):
            if factor.is_Pow and factor.exp.is_Integer and factor.exp < 0:
                base = next((known for known in powers if known + factor.base == 0), factor.base)
                powers[base] = max(powers.get(base, 0), -factor.exp)
    number = sympy.ilcm(1, *numbers) if powers else 1
    return sympy.Mul(number, *(base**power for base, power in powers.items()), evaluate=len(powers) != 1)


def _cleared(terms: list[Expr], denominator: Expr) -> Iterator[Expr]:
    for term in terms:
        product = sympy.Mul(term, *sympy.Mul.make_args(denominator))
        yield product if sympy.denom(product) == 1 else factored(product)


def _equations(
    objective: Objective, unknown: Expr, derivative: list[Expr], found: Crossing
) -> Iterator[Equation]:
    """From "derivative = 0" towards the root."""
    show = objective.show
    terms = [term for part in derivative for term in sympy.Add.make_args(part)]
    denominator = _common_denominator(terms)
    if denominator.doit(deep=False) != 1:
        cleared = [show(term) for term in _cleared(terms, denominator)]
        left = add(*(term for term in cleared if not isinstance(term, Neg)))
        right = add(*(neg(term) for term in cleared if isinstance(term, Neg)))
        multiplier = show(denominator)
        yield Equation(
            left, right, Move.MULTIPLY, (neg(multiplier) if isinstance(multiplier, Neg) else multiplier,)
        )
    for one_side, other_side, move in found.equations:
        yield Equation(show(one_side), show(other_side), move, (show(unknown),))


def _without_repeats(equations: Iterator[Equation], unknown: Node) -> list[Equation]:
    """The equations that are new, and are not yet the solution."""
    kept: dict[frozenset[Node], Equation] = {}
    for equation in equations:
        kept.setdefault(frozenset((equation.left, equation.right)), equation)
    return [equation for equation in kept.values() if equation.left != unknown]


def _second_derivative_test(
    objective: Objective, unknown: Expr, derivative: list[Expr], needs: tuple[Expr, ...]
) -> SecondDerivativeTest | None:
    """The test, if every term of the second derivative is negative once the `needs` are positive."""
    terms = [second for term in derivative if (second := split_sums(derivative_of(term, unknown))) != 0]
    always = objective.signs.of(sympy.Add(*terms))
    weights = [term.as_independent(unknown, as_Add=False)[0] for term in terms]
    assumed = [
        side * weight
        for weight in weights
        for side in (1, -1)
        if any(expanded(side * weight - need) == 0 for need in needs)
    ]
    signs = objective.signs.given(
        Fact(factor) for need in (*assumed, *needs) for factor in (need, expanded(need))
    )
    if not terms or any(signs.direction(term) >= 0 for term in terms):
        return None
    return SecondDerivativeTest(
        objective.name_derivative(unknown, 2), objective.show_sum(terms), bool(always)
    )

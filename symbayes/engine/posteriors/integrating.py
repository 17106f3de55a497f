"""Exact integrals of kernels. Each rule returns an `Area`, or None where it does not apply."""

from collections.abc import Sequence
from dataclasses import dataclass

import sympy

from symbayes.engine.bounds import Interval
from symbayes.engine.events import NeedsNumbers
from symbayes.engine.posteriors.matching import match
from symbayes.engine.scope import Scope
from symbayes.engine.terms import GAMMA, Kernel, collected, in_gammas
from symbayes.errors import Refusal
from symbayes.families.catalogue import FAMILIES
from symbayes.notation.attempts import attempt
from symbayes.notation.build import INFINITY, ZERO, relation
from symbayes.notation.latex import math
from symbayes.notation.symbolic import Expr
from symbayes.notation.tree import Node, names_in

_HIGHEST_DEGREE = 400
_MOST_TERMS = 60


class Diverges(Refusal):
    def __init__(self) -> None:
        super().__init__("an integral is infinite, so what it would normalize or average does not exist")


@dataclass(frozen=True)
class Area:
    value: Expr
    why: str
    conditions: tuple[Node, ...] = ()


def integrated(expr: Expr, points: Sequence[Expr], interval: Interval | None, scope: Scope) -> Area:
    """Over one unknown between two ends or, with no interval, over a simplex."""
    if expr == 0:
        return Area(expr, "")
    kernel = Kernel(points, scope.typical).multiply(expr)
    rules = (
        _recognized,
        _polynomial,
        _elementary,
        _bell_by_parts,
        _term_by_term,
        _part_of_a_family,
        _rational,
        _by_substitution,
    )
    for rule in rules if interval else (_recognized, _term_by_term):
        if area := rule(kernel, interval, scope):
            if area.value.has(sympy.oo, -sympy.oo, sympy.zoo, sympy.nan):
                raise Diverges
            return area
    raise NeedsNumbers("an integral here")


def _recognized(kernel: Kernel, interval: Interval | None, scope: Scope) -> Area | None:
    """∫ kernel = 1 / (the family's normalizing constant)."""
    found = match(kernel, interval, scope) if kernel.terms or interval is None else None
    if found and not found.proper:
        raise Diverges
    return (
        Area(found.area, f"the area under the {found.dist.family} kernel", found.conditions)
        if found
        else None
    )


def _between(antiderivative: Expr, point: Expr, interval: Interval | None, scope: Scope) -> Expr:
    assert interval is not None
    low, high = (antiderivative.xreplace({point: scope(end)}) for end in interval)
    return high - low


def _is_finite(interval: Interval | None, scope: Scope) -> bool:
    return interval is not None and not any(scope(end).is_infinite for end in interval)


def _degree(kernel: Kernel) -> Expr | None:
    """Of the product of its powers, if that is a polynomial."""
    (point,), (powers, _) = kernel.unknowns, kernel.factors()
    if not all(size.is_Integer and size > 0 and base.is_polynomial(point) for base, size in powers):
        return None
    return sum(size * sympy.degree(base, point) for base, size in powers)


def _as_polynomial(kernel: Kernel) -> Expr:
    (point,), (powers, _) = kernel.unknowns, kernel.factors()
    return sympy.prod((sympy.Poly(base, point) ** int(size) for base, size in powers), sympy.Poly(1, point))


def _polynomial(kernel: Kernel, interval: Interval | None, scope: Scope) -> Area | None:
    """∫ xᵏ = xᵏ⁺¹ / (k + 1), term by term."""
    (point,), degree = kernel.unknowns, _degree(kernel)
    plain = all(
        basis.free_symbols == {point} and not basis.atoms(sympy.core.function.AppliedUndef)
        for basis in kernel.terms
    )
    if degree is None or degree > (_HIGHEST_DEGREE if plain else 8) or kernel.factors()[1]:
        return None
    if not _is_finite(interval, scope):
        raise Diverges
    value = _between(_as_polynomial(kernel).integrate().as_expr(), point, interval, scope)
    return Area(kernel.constant * value, "multiply out, and integrate each power")


def _elementary(kernel: Kernel, interval: Interval | None, scope: Scope) -> Area | None:
    """A power of a line, or a polynomial times an exponential, which goes by parts."""
    assert interval is not None
    (point,), (powers, rest), degree = kernel.unknowns, kernel.factors(), _degree(kernel)
    low, high = map(scope, interval)
    if rest.keys() == {point} and degree is not None and degree <= _MOST_TERMS:
        rate, polynomial = rest[point], _as_polynomial(kernel)
        parts = (
            polynomial.diff((point, k)).as_expr() * (-1) ** k / rate ** (k + 1) for k in range(degree + 1)
        )
        primitive, why = (
            sympy.Add(*parts) * sympy.exp(rate * point),
            "integrate by parts" if degree else "integrate the exponential",
        )
        vanishing = [-rate * sympy.sign(end) for end in (low, high) if end.is_infinite]
    elif len(powers) == 1 and not rest and (line := collected(powers[0][0], [point])).keys() <= {1, point}:
        (base, size), why = powers[0], "integrate the power"
        primitive = (sympy.log(base) if size == -1 else base ** (size + 1) / (size + 1)) / line[point]
        vanishing = [-size - 1 for end in (low, high) if end.is_infinite]
        vanishing += [size + 1 for end in (low, high) if base.xreplace({point: end}) == 0]
        low, high = (sympy.oo if base.xreplace({point: end}) == 0 else end for end in (low, high))
    else:
        return None
    verdicts = {(c := relation(scope.show(size), ">", ZERO)): scope.holds(c) for size in vanishing}
    if False in verdicts.values():
        raise Diverges
    start, end = (0 if end.is_infinite else primitive.xreplace({point: end}) for end in (low, high))
    return Area(
        kernel.constant * (end - start), why, tuple(c for c, holds in verdicts.items() if holds is None)
    )


def _bell_by_parts(kernel: Kernel, interval: Interval | None, scope: Scope) -> Area | None:
    """With q = a x² + b x, a polynomial is s q′ + r, and ∫ s q′ e^q = s e^q − ∫ s′ e^q."""
    assert interval is not None
    (point,), (_, rest), degree = kernel.unknowns, kernel.factors(), _degree(kernel)
    if not degree or degree > 8 or point**2 not in rest or not rest.keys() <= {point, point**2}:
        return None
    exponent = sympy.Add(*(size * basis for basis, size in rest.items()))
    slope, left, primitive = sympy.Poly(exponent, point).diff(), _as_polynomial(kernel), sympy.S.Zero
    while left.degree() > 0:
        share, remainder = left.to_field().div(slope.to_field())
        primitive, left = primitive + share.as_expr(), remainder - share.diff()
    bell = integrated(sympy.exp(exponent), [point], interval, scope)
    start, end = (
        0 if x.is_infinite else (primitive * sympy.exp(exponent)).xreplace({point: x})
        for x in map(scope, interval)
    )
    return Area(
        kernel.constant * (end - start + left.as_expr() * bell.value), "integrate by parts", bell.conditions
    )


def _term_by_term(kernel: Kernel, interval: Interval | None, scope: Scope) -> Area | None:
    """∫ (f + g) h = ∫ f h + ∫ g h."""
    sums = [
        (base, size)
        for base, size in kernel.factors()[0]
        if base.is_Add and size.is_Integer and size > 0 and len(base.args) * size <= _MOST_TERMS
    ]
    # 1 − θ is the last to be opened, since a Beta kernel can absorb it.
    for base, size in sorted(sums, key=lambda pair: -sympy.count_ops(pair[0]))[:1]:
        rest = Kernel(kernel.unknowns, kernel.typical, kernel.constant, dict(kernel.terms)).multiply(
            base, -size
        )
        terms = sympy.Add.make_args(base if size == 1 else sympy.expand_multinomial(base**size, deep=False))
        try:
            areas = [
                integrated(rest.constant * rest.shape() * t, tuple(kernel.unknowns), interval, scope)
                for t in terms
            ]
        except (NeedsNumbers, Diverges):
            return None
        conditions = tuple(dict.fromkeys(c for area in areas for c in area.conditions))
        return Area(sympy.Add(*(area.value for area in areas)), f"term by term: {areas[0].why}", conditions)
    return None


def _part_of_a_family(kernel: Kernel, interval: Interval | None, scope: Scope) -> Area | None:
    """The whole area times a difference of the distribution function."""
    assert interval is not None
    found = match(kernel, None, scope)
    family = found and FAMILIES[found.dist.family]
    if not (found and found.proper and family and family.cdf) or names_in(family.support.low):
        return None
    low, high = (
        outer
        if scope(end).is_infinite or end == family.support.low
        else scope(family.formula(family.cdf, found.dist.args, end))
        for end, outer in zip(interval, (0, 1), strict=True)
    )
    return Area(found.area * (high - low), f"the {family.name} distribution function", found.conditions)


def _rational(kernel: Kernel, interval: Interval | None, scope: Scope) -> Area | None:
    """Partial fractions, where every denominator is a line."""
    (point,), (powers, rest) = kernel.unknowns, kernel.factors()
    lines = all(
        size.is_Integer and base.free_symbols == {point} and base.is_polynomial(point)
        for base, size in powers
    )
    if rest or not lines or not _is_finite(interval, scope) or sum(abs(size) for _, size in powers) > 12:
        return None
    if any(size < 0 and sympy.degree(base, point) > 1 for base, size in powers):
        return None
    terms = sympy.Add.make_args(attempt(sympy.apart, kernel.shape(), point))
    areas = [integrated(term, [point], interval, scope) for term in terms] if terms[1:] else []
    return (
        Area(kernel.constant * sympy.Add(*(area.value for area in areas)), "partial fractions")
        if areas
        else None
    )


def _by_substitution(kernel: Kernel, interval: Interval | None, scope: Scope) -> Area | None:
    """Over the positive numbers, u = xᵖ turns xᵃ exp(−c xᵖ) into a Gamma kernel."""
    (point,), (powers, rest) = kernel.unknowns, kernel.factors()
    if interval != (ZERO, INFINITY) or len(rest) != 1 or any(base != point for base, _ in powers):
        return None
    ((basis, rate),) = rest.items()
    base, degree = basis.as_base_exp()
    if base != point or abs(degree) == 1 or not degree.is_Rational:
        return None
    shape = (sum(size for _, size in powers) + 1) / degree
    area = integrated(point ** (shape - 1) * sympy.exp(rate * point), [point], interval, scope)
    why = f"substitute for {math(scope.show(basis))}, which leaves a Gamma kernel"
    return Area(kernel.constant * area.value / abs(degree), why, area.conditions)


def with_gammas_cancelled(expr: Expr) -> Expr:
    """Γ(z + 1) = z Γ(z), used wherever that removes a Γ from a ratio."""
    if expr.is_Add:
        return sympy.Add(*map(with_gammas_cancelled, expr.args))
    powers = (factor.as_base_exp() for factor in sympy.Mul.make_args(expr))
    result = sympy.Mul(
        *((in_gammas(base) if base.func.__name__ == "beta" else base) ** size for base, size in powers)
    )
    counts = {base.args[0]: size for base, size in result.as_powers_dict().items() if base.func == GAMMA}
    for top, bottom in ((a, b) for a in counts for b in counts):
        gap = top - bottom
        while counts[top] > 0 > counts[bottom] and gap.is_Integer and abs(gap) <= 6:
            rising = sympy.Mul(*((bottom if gap > 0 else top) + k for k in range(abs(gap))))
            result *= GAMMA(bottom) / GAMMA(top) * rising ** sympy.sign(gap)
            counts[top], counts[bottom] = counts[top] - 1, counts[bottom] + 1
    return expr if any(counts.values()) else result

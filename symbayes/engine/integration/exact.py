"""Exact integrals of kernels. Each way returns an `ExactIntegral`, or None where it does not apply."""

from collections.abc import Sequence
from dataclasses import dataclass

import sympy

from symbayes.distributions.catalogue import FAMILIES
from symbayes.engine.algebra.bounds import Interval
from symbayes.engine.algebra.context import Scope
from symbayes.engine.algebra.terms import Kernel, collected
from symbayes.engine.integration.matching import match_family
from symbayes.errors import Refusal
from symbayes.expr.attempts import attempt
from symbayes.expr.build import INFINITY, ZERO, relation
from symbayes.expr.symbolic import Expr
from symbayes.expr.tree import Node, names_in
from symbayes.plan import integration as rules

_HIGHEST_DEGREE = 400
_HIGHEST_DEGREE_IN_SYMBOLS = 8
_MOST_TERMS = 60
_MOST_FRACTIONS = 12


class Diverges(Refusal):
    def __init__(self) -> None:
        super().__init__("an integral is infinite, so what it would normalize or average does not exist")


@dataclass(frozen=True)
class ExactIntegral:
    """The `value`, found by the `rule`. It is finite under the `conditions`."""

    value: Expr
    rule: rules.IntegrationRule
    conditions: tuple[Node, ...] = ()


def integrate_exactly(
    expr: Expr, points: Sequence[Expr], interval: Interval | None, scope: Scope
) -> ExactIntegral | None:
    """The integral over one unknown between two ends or, with no interval, over a simplex.

    None if it has no closed form that can be found. Raises `Diverges` if it is infinite.
    """
    if expr == 0:
        return ExactIntegral(expr, rules.NothingToIntegrate())
    kernel = Kernel(points, scope.typical).multiply(expr)
    if interval is None:
        found = _family_kernel(kernel, None, scope) or _term_by_term(kernel, None, scope)
    else:
        found = (
            _family_kernel(kernel, interval, scope)
            or _polynomial(kernel, interval, scope)
            or _exponential(kernel, interval, scope)
            or _power(kernel, interval, scope)
            or _gaussian_by_parts(kernel, interval, scope)
            or _term_by_term(kernel, interval, scope)
            or _distribution_function(kernel, interval, scope)
            or _partial_fractions(kernel, interval, scope)
            or _gamma_substitution(kernel, interval, scope)
        )
    if found and found.value.has(sympy.oo, -sympy.oo, sympy.zoo, sympy.nan):
        raise Diverges
    return found


def _integrate_each(
    terms: Sequence[Expr], kernel: Kernel, interval: Interval | None, scope: Scope
) -> list[ExactIntegral] | None:
    """The integral of each term over the kernel's unknowns, or None if one has no closed form."""
    integrals = []
    for term in terms:
        found = integrate_exactly(term, tuple(kernel.unknowns), interval, scope)
        if found is None:
            return None
        integrals.append(found)
    return integrals


def _is_finite(interval: Interval, scope: Scope) -> bool:
    return not any(scope(end).is_infinite for end in interval)


def _degree(kernel: Kernel) -> Expr | None:
    """The degree of the product of its powers, if that is a polynomial."""
    (point,), (powers, _) = kernel.unknowns, kernel.factors()
    if not all(size.is_Integer and size > 0 and base.is_polynomial(point) for base, size in powers):
        return None
    return sum(size * sympy.degree(base, point) for base, size in powers)


def _as_polynomial(kernel: Kernel) -> Expr:
    (point,), (powers, _) = kernel.unknowns, kernel.factors()
    return sympy.prod((sympy.Poly(base, point) ** int(size) for base, size in powers), sympy.Poly(1, point))


def _difference(antiderivative: Expr, point: Expr, ends: Sequence[Expr]) -> Expr:
    """F(high) − F(low), for an antiderivative F that vanishes at an infinite end."""
    low, high = (0 if end.is_infinite else antiderivative.xreplace({point: end}) for end in ends)
    return high - low


def _require_positive(sizes: Sequence[Expr], scope: Scope) -> tuple[Node, ...]:
    """The conditions that are left open, for an integral that is finite only if each size is positive."""
    conditions = [relation(scope.show(size), ">", ZERO) for size in sizes]
    verdicts = {condition: scope.holds(condition) for condition in conditions}
    if False in verdicts.values():
        raise Diverges
    return tuple(condition for condition, holds in verdicts.items() if holds is None)


def _family_kernel(kernel: Kernel, interval: Interval | None, scope: Scope) -> ExactIntegral | None:
    found = match_family(kernel, interval, scope) if kernel.terms or interval is None else None
    if found is None:
        return None
    if not found.proper:
        raise Diverges
    return ExactIntegral(found.integral, rules.FamilyKernel(found.dist.family), found.conditions)


def _polynomial(kernel: Kernel, interval: Interval, scope: Scope) -> ExactIntegral | None:
    (point,), (_, exponent), degree = kernel.unknowns, kernel.factors(), _degree(kernel)
    is_numeric = all(
        basis.free_symbols == {point} and not basis.atoms(sympy.core.function.AppliedUndef)
        for basis in kernel.terms
    )
    highest = _HIGHEST_DEGREE if is_numeric else _HIGHEST_DEGREE_IN_SYMBOLS
    if degree is None or degree > highest or exponent:
        return None
    if not _is_finite(interval, scope):
        raise Diverges
    value = _difference(_as_polynomial(kernel).integrate().as_expr(), point, list(map(scope, interval)))
    return ExactIntegral(kernel.constant * value, rules.Polynomial())


def _exponential(kernel: Kernel, interval: Interval, scope: Scope) -> ExactIntegral | None:
    """The integral of a polynomial times exp(c x), which goes by parts."""
    (point,), (_, exponent), degree = kernel.unknowns, kernel.factors(), _degree(kernel)
    if exponent.keys() != {point} or degree is None or degree > _MOST_TERMS:
        return None
    rate, polynomial, ends = exponent[point], _as_polynomial(kernel), list(map(scope, interval))
    parts = (polynomial.diff((point, k)).as_expr() * (-1) ** k / rate ** (k + 1) for k in range(degree + 1))
    conditions = _require_positive([-rate * sympy.sign(end) for end in ends if end.is_infinite], scope)
    value = _difference(sympy.Add(*parts) * sympy.exp(rate * point), point, ends)
    rule = rules.ByParts() if degree else rules.Exponential()
    return ExactIntegral(kernel.constant * value, rule, conditions)


def _power(kernel: Kernel, interval: Interval, scope: Scope) -> ExactIntegral | None:
    """The integral of a power of a x + b."""
    (point,), (powers, exponent) = kernel.unknowns, kernel.factors()
    if len(powers) != 1 or exponent:
        return None
    ((base, size),) = powers
    line, ends = collected(base, [point]), list(map(scope, interval))
    if not line.keys() <= {1, point}:
        return None
    roots = [end for end in ends if base.xreplace({point: end}) == 0]
    sizes = [-size - 1 for end in ends if end.is_infinite] + [size + 1 for _ in roots]
    conditions = _require_positive(sizes, scope)
    antiderivative = (sympy.log(base) if size == -1 else base ** (size + 1) / (size + 1)) / line[point]
    # It vanishes at a root too, where sympy would leave 0ᵖ⁺¹.
    value = _difference(antiderivative, point, [sympy.oo if end in roots else end for end in ends])
    return ExactIntegral(kernel.constant * value, rules.Power(), conditions)


def _gaussian_by_parts(kernel: Kernel, interval: Interval, scope: Scope) -> ExactIntegral | None:
    """With q = a x² + b x, a polynomial is s q′ + r, and ∫ s q′ e^q = s e^q − ∫ s′ e^q."""
    (point,), (_, terms), degree = kernel.unknowns, kernel.factors(), _degree(kernel)
    is_gaussian = point**2 in terms and terms.keys() <= {point, point**2}
    if not degree or degree > _HIGHEST_DEGREE_IN_SYMBOLS or not is_gaussian:
        return None
    exponent = sympy.Add(*(size * basis for basis, size in terms.items()))
    derivative, left, factor = sympy.Poly(exponent, point).diff(), _as_polynomial(kernel), sympy.S.Zero
    while left.degree() > 0:
        quotient, remainder = left.to_field().div(derivative.to_field())
        factor, left = factor + quotient.as_expr(), remainder - quotient.diff()
    gaussian = integrate_exactly(sympy.exp(exponent), [point], interval, scope)
    if gaussian is None:
        return None
    boundary = _difference(factor * sympy.exp(exponent), point, list(map(scope, interval)))
    value = kernel.constant * (boundary + left.as_expr() * gaussian.value)
    return ExactIntegral(value, rules.ByParts(), gaussian.conditions)


def _term_by_term(kernel: Kernel, interval: Interval | None, scope: Scope) -> ExactIntegral | None:
    sums = [
        (base, size)
        for base, size in kernel.factors()[0]
        if base.is_Add and size.is_Integer and size > 0 and len(base.args) * size <= _MOST_TERMS
    ]
    if not sums:
        return None
    # 1 − θ is the last to be opened, since a Beta kernel can absorb it.
    base, size = max(sums, key=lambda power: sympy.count_ops(power[0]))
    rest = Kernel(kernel.unknowns, kernel.typical, kernel.constant, dict(kernel.terms)).multiply(base, -size)
    opened = base if size == 1 else sympy.expand_multinomial(base**size, deep=False)
    terms = [rest.constant * rest.shape() * term for term in sympy.Add.make_args(opened)]
    try:
        parts = _integrate_each(terms, kernel, interval, scope)
    except Diverges:
        return None  # infinite terms may cancel
    if parts is None:
        return None
    conditions = tuple(dict.fromkeys(condition for part in parts for condition in part.conditions))
    rule = rules.TermByTerm(tuple(part.rule for part in parts))
    return ExactIntegral(sympy.Add(*(part.value for part in parts)), rule, conditions)


def _distribution_function(kernel: Kernel, interval: Interval, scope: Scope) -> ExactIntegral | None:
    found = match_family(kernel, None, scope)
    if found is None or not found.proper:
        return None
    family = FAMILIES[found.dist.family]
    if family.cdf is None or names_in(family.support.low):
        return None
    low, high = (
        extreme
        if scope(end).is_infinite or end == family.support.low
        else scope(family.formula(family.cdf, found.dist.args, end))
        for end, extreme in zip(interval, (0, 1), strict=True)
    )
    rule = rules.DistributionFunction(family.name)
    return ExactIntegral(found.integral * (high - low), rule, found.conditions)


def _partial_fractions(kernel: Kernel, interval: Interval, scope: Scope) -> ExactIntegral | None:
    """The integral of a rational function whose denominator has only linear factors."""
    (point,), (powers, exponent) = kernel.unknowns, kernel.factors()
    is_rational = not exponent and all(
        size.is_Integer and base.free_symbols == {point} and base.is_polynomial(point)
        for base, size in powers
    )
    if not is_rational or not _is_finite(interval, scope):
        return None
    if sum(abs(size) for _, size in powers) > _MOST_FRACTIONS:
        return None
    if any(size < 0 and sympy.degree(base, point) > 1 for base, size in powers):
        return None
    terms = sympy.Add.make_args(attempt(sympy.apart, kernel.shape(), point))
    parts = _integrate_each(terms, kernel, interval, scope) if len(terms) > 1 else None
    if parts is None:
        return None
    value = kernel.constant * sympy.Add(*(part.value for part in parts))
    return ExactIntegral(value, rules.PartialFractions())


def _gamma_substitution(kernel: Kernel, interval: Interval, scope: Scope) -> ExactIntegral | None:
    (point,), (powers, exponent) = kernel.unknowns, kernel.factors()
    if interval != (ZERO, INFINITY) or len(exponent) != 1 or any(base != point for base, _ in powers):
        return None
    ((basis, rate),) = exponent.items()
    base, degree = basis.as_base_exp()
    if base != point or abs(degree) == 1 or not degree.is_Rational:
        return None
    shape = (sum(size for _, size in powers) + 1) / degree
    found = integrate_exactly(point ** (shape - 1) * sympy.exp(rate * point), [point], interval, scope)
    if found is None:
        return None
    rule = rules.GammaSubstitution(scope.show(basis))
    return ExactIntegral(kernel.constant * found.value / abs(degree), rule, found.conditions)

"""A density taken apart by how it depends on the unknowns: constant × exp(∑ coefficient × basis)."""

from collections.abc import Collection, Mapping
from dataclasses import dataclass, field

import sympy

from symbayes.expr.symbolic import Expr

Terms = dict[Expr, Expr]
"""The coefficient of each basis function. What is free of the unknowns has the basis 1."""

GAMMA = sympy.Function("gamma")
"""Unevaluated, so that Γ(10000) is never written out."""

_ONE = sympy.S.One
_HIGHEST_POWER = 12


def collected(expr: Expr, unknowns: Collection[Expr], expand_powers: bool = True) -> Terms:
    """Multiply out only as far as is needed to separate the unknowns from the rest."""
    if expr.free_symbols.isdisjoint(unknowns):
        return {_ONE: expr}
    if expr.is_Add:
        return _sum([collected(term, unknowns, expand_powers) for term in expr.args])
    if expr.is_Mul:
        product: Terms = {_ONE: _ONE}
        for factor in expr.args:
            product = _times(product, collected(factor, unknowns, expand_powers))
        return product
    if expr.is_Pow and expr.exp.is_Rational:
        inner = collected(expr.base, unknowns, expand_powers)
        if len(inner) == 1:
            return {basis**expr.exp: coefficient**expr.exp for basis, coefficient in inner.items()}
        if expand_powers and expr.exp.is_Integer and 1 < expr.exp <= _HIGHEST_POWER:
            return _times(inner, collected(expr.base ** (expr.exp - 1), unknowns))
    return {expr: _ONE}


def _sum(parts: list[Terms]) -> Terms:
    found: dict[Expr, list[Expr]] = {}
    for part in parts:
        for basis, coefficient in part.items():
            found.setdefault(basis, []).append(coefficient)
    sums = {basis: sympy.Add(*coefficients) for basis, coefficients in found.items()}
    return {basis: coefficient for basis, coefficient in sums.items() if coefficient != 0}


def _times(left: Terms, right: Terms) -> Terms:
    return _sum([{a * b: x * y} for a, x in left.items() for b, y in right.items()])


def in_gammas(expr: Expr) -> Expr:
    """A beta function, binomial or factorial by its definition; anything else as it is."""
    match expr.func.__name__, expr.args:
        case "beta", (a, b):
            return GAMMA(a) * GAMMA(b) / GAMMA(a + b)
        case "binomial", (n, k):
            return GAMMA(n + 1) / (GAMMA(k + 1) * GAMMA(n - k + 1))
        case "factorial", (n,):
            return GAMMA(n + 1)
    return expr


def log(expr: Expr) -> Expr:
    return sympy.log(expr, evaluate=False)


@dataclass
class Kernel:
    """`typical` values say which way round a bracket is positive, as 1 − θ is and θ − 1 is not."""

    unknowns: Collection[Expr]
    typical: Mapping[Expr, Expr]
    constant: Expr = _ONE
    terms: Terms = field(default_factory=dict)

    def multiply(self, expr: Expr, power: Expr = _ONE) -> "Kernel":
        for factor in sympy.Mul.make_args(expr):
            if factor.free_symbols.isdisjoint(self.unknowns) and power.free_symbols.isdisjoint(self.unknowns):
                self.constant *= factor**power
            elif isinstance(factor, sympy.exp):
                self._add(factor.args[0] * power, sympy.E)
            elif factor.is_Pow:
                self.multiply(factor.base, factor.exp * power)
            elif factor.free_symbols.isdisjoint(self.unknowns):
                self._add(power, factor)
            elif (split := self._factored(factor)) != factor:
                for part in split:
                    self.multiply(part, power)
            else:
                self._add(power * log(factor), sympy.E)
        return self

    def _add(self, exponent: Expr, base: Expr) -> None:
        """Multiply by base^exponent, for a base that is free of the unknowns."""
        terms = collected(exponent, self.unknowns)
        self.constant *= base ** terms.pop(_ONE, 0)
        self.terms = _sum([self.terms, {basis: size * sympy.log(base) for basis, size in terms.items()}])

    def _factored(self, factor: Expr) -> Expr:
        """A tuple of positive factors, or the expression itself if it has none."""
        if not factor.is_Add:
            return factor if in_gammas(factor) == factor else (in_gammas(factor),)
        terms = collected(factor, self.unknowns)
        if len(terms) == 1:
            return next(iter(terms.items()))
        if not (factor.free_symbols <= set(self.unknowns) and _is_small_polynomial(terms)):
            return factor
        content, parts = sympy.factor_list(factor)
        signs = [-1 if part.xreplace(self.typical).is_negative else 1 for part, _ in parts]
        content *= sympy.prod(sign**n for sign, (_, n) in zip(signs, parts, strict=True))
        if content < 0 or (content == 1 and len(parts) == 1 and parts[0][1] == 1):
            return factor
        return (content, *((sign * part) ** n for sign, (part, n) in zip(signs, parts, strict=True)))

    def factors(self) -> tuple[list[tuple[Expr, Expr]], Terms]:
        """The powers, as bases with exponents, and the terms that are left inside an exponential."""
        powers = [(basis.args[0], size) for basis, size in self.terms.items() if isinstance(basis, sympy.log)]
        return powers, {basis: size for basis, size in self.terms.items() if not isinstance(basis, sympy.log)}

    def shape(self) -> Expr:
        """The kernel without its constant."""
        powers, rest = self.factors()
        exponent = sympy.Add(*(size * basis for basis, size in rest.items()))
        return sympy.Mul(*(base**size for base, size in powers), sympy.exp(exponent))


def _is_small_polynomial(terms: Terms) -> bool:
    return all(
        size.is_Rational and basis.is_polynomial() and sympy.total_degree(basis) <= 4 * _HIGHEST_POWER
        for basis, size in terms.items()
    )


def isolated(expr: Expr, unknown: Expr, value: Expr) -> Expr | None:
    """Solve expr = value by undoing each operation, where the unknown stands once. Roots are positive."""
    while expr != unknown:
        inside = [arg for arg in expr.args if arg.has(unknown)]
        if len(inside) != 1:
            return None
        others = [arg for arg in expr.args if arg is not inside[0]]
        if expr.is_Add:
            value = value - sympy.Add(*others)
        elif expr.is_Mul:
            value = value / sympy.Mul(*others)
        elif expr.is_Pow and inside[0] is expr.base:
            value = value ** (1 / expr.exp)
        elif isinstance(expr, sympy.exp | sympy.log):
            value = sympy.log(value) if isinstance(expr, sympy.exp) else sympy.exp(value)
        else:
            return None
        expr = inside[0]
    return value


def solved_in_turn(equations: list[tuple[Expr, Expr]], unknowns: Collection[Expr]) -> dict[Expr, Expr]:
    """Solve for as many unknowns as can be taken one equation at a time."""
    found: dict[Expr, Expr] = {}
    for _ in unknowns:
        for left, right in equations:
            waiting = (left.free_symbols & set(unknowns)) - found.keys()
            if len(waiting) == 1 and (value := isolated(left, next(iter(waiting)), right)) is not None:
                found[waiting.pop()] = value.xreplace(found)
    return found

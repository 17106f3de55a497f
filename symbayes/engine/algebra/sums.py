"""Sums over the data, with what does not vary from draw to draw taken outside."""

from collections.abc import Callable

import sympy

from symbayes.engine.algebra.rearranging import expanded
from symbayes.engine.algebra.terms import collected
from symbayes.expr.symbolic import Expr


def push_sum(body: Expr, limits: Expr, expand_powers: bool = True) -> Expr:
    """The sum pushed through to its statistics: ∑ (xᵢ − μ)² = ∑ xᵢ² − 2μ ∑ xᵢ + nμ²."""
    terms = collected(body, [limits[0]], expand_powers)
    return sympy.Add(*(coefficient * _sum_of_product(basis, limits) for basis, coefficient in terms.items()))


def _sum_of_product(body: Expr, limits: Expr) -> Expr:
    """One term's sum, with the factors that do not vary in front."""
    index, low, high = limits
    factors = sympy.Mul.make_args(body)
    varying = [factor for factor in factors if index in factor.free_symbols]
    fixed = [factor for factor in factors if factor not in varying]
    return sympy.Mul(*fixed, sympy.Sum(sympy.Mul(*varying), limits) if varying else high - low + 1)


def _in_each_sum(expr: Expr, move: Callable[[Expr, Expr], Expr]) -> Expr:
    return expr.xreplace({total: move(total.function, total.limits[0]) for total in expr.atoms(sympy.Sum)})


def pull_constants(expr: Expr) -> Expr:
    """∑ 2(xᵢ − μ) = 2 ∑ (xᵢ − μ)."""

    def common_factor(body: Expr, limits: Expr) -> Expr:
        content, rest = body.as_content_primitive(clear=False) if body.is_Add else body.as_coeff_Mul()
        return content * _sum_of_product(rest, limits)

    return _in_each_sum(expr, common_factor)


def split_sums(expr: Expr) -> Expr:
    """∑ (xᵢ − μ) = ∑ xᵢ − nμ. Products and powers of brackets are left product."""

    def term_by_term(body: Expr, limits: Expr) -> Expr:
        if body.is_Add:
            return sympy.Add(*(term_by_term(term, limits) for term in body.args))
        product = _sum_of_product(body, limits)
        inner = [total for total in product.atoms(sympy.Sum) if total.function.is_Add]
        return product.xreplace({total: term_by_term(total.function, limits) for total in inner})

    return _in_each_sum(expr, term_by_term)


def bring_out_of_sums(expr: Expr, *symbols: Expr) -> Expr:
    """With the symbols brought out of each sum that is a polynomial in them."""

    def multiplied_out(body: Expr, limits: Expr) -> Expr:
        if not body.has(*symbols) or not body.is_polynomial(*symbols):
            return sympy.Sum(body, limits)
        return expanded(push_sum(body, limits))

    if expr.is_Add or expr.is_Mul:
        return expr.func(*(bring_out_of_sums(part, *symbols) for part in expr.args))
    # A denominator is left whole, since its sign is plain only that way.
    return expr if expr.is_Pow and expr.exp.is_negative else _in_each_sum(expr, multiplied_out)

"""Shorter forms of what integrals and kernel matching come to."""

from fractions import Fraction

import sympy

from symbayes.engine.algebra.context import Scope
from symbayes.engine.algebra.folding import worked_out
from symbayes.engine.algebra.rearranging import factored, shortest
from symbayes.engine.algebra.simplifying import simplest_form
from symbayes.engine.algebra.terms import GAMMA, in_gammas
from symbayes.expr import tree
from symbayes.expr.evaluate import Unknown, evaluate
from symbayes.expr.symbolic import Expr
from symbayes.expr.tree import Dist, Name, Node, Vector


def simplify(node: Node, scope: Scope) -> Node:
    """The shortest form that is found. A list or distribution is taken entry by entry."""
    if isinstance(node, Vector | Dist):
        return tree.rebuilt(node, lambda entry: simplify(entry, scope))
    tidied = tidy(scope(node), scope)
    expr = scope(tidied)
    # In many symbols, the time that factoring takes is a matter of luck.
    if expr.free_symbols and sympy.count_ops(expr) >= (60 if len(expr.free_symbols) < 4 else 45):
        return tidied
    return simplest_form(expr, scope.show, tidied)


def simplify_unless_fraction(node: Node, scope: Scope) -> Node:
    """As `simplify`, but a fraction is left as it is, so that most versions of a quiz need no sympy."""
    if isinstance(node, Vector | Dist):
        return tree.rebuilt(node, lambda entry: simplify_unless_fraction(entry, scope))
    try:
        is_simple = isinstance(node, Name) or isinstance(evaluate(node), Fraction)
    except Unknown:
        is_simple = False
    return node if is_simple else simplify(node, scope)


def tidy(expr: Expr, scope: Scope) -> Node:
    """The expression as a tree, with its Γs cancelled and its arithmetic done."""
    return worked_out(scope.show(with_gammas_cancelled(expr)))


def with_gammas_cancelled(expr: Expr) -> Expr:
    """The expression with Γ(z + 1) = z Γ(z) used throughout, if that removes every Γ."""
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


def shorten_parameter(expr: Expr) -> Expr:
    """The formula, factored if it is long. A short one keeps its shape, which shows where it comes from."""
    size = sympy.count_ops(expr)
    is_complement = expr.is_Add and 1 in expr.args and not expr.is_polynomial()  # 1 − 1/(b + 1)
    if size <= 7 and not is_complement:
        return expr
    shorter = factored(expr)
    return shorter if sympy.count_ops(shorter) < (size if size > 20 or is_complement else size / 2) else expr


def merge_exponentials(integral: Expr) -> Expr:
    """The product with one exponential. Completing a square leaves several, which largely cancel."""
    factors = sympy.Mul.make_args(integral)
    exponents = [factor.exp for factor in factors if isinstance(factor, sympy.exp)]
    if not exponents[1:] or not (total := sympy.Add(*exponents)).is_rational_function():
        return integral
    others = (factor.as_base_exp() for factor in factors if not isinstance(factor, sympy.exp))
    exponent = shortest(total, factored(total))
    return sympy.Mul(
        *(
            factored(base) ** size if size.is_Rational and size.q == 2 else base**size
            for base, size in others
        ),
        sympy.exp(exponent),
    )

"""Shorter forms of what integrals and kernel matching come to."""

from fractions import Fraction

import sympy

from symbayes.engine.algebra.context import Scope
from symbayes.engine.algebra.folding import worked_out
from symbayes.engine.algebra.terms import GAMMA, in_gammas
from symbayes.expr import tree
from symbayes.expr.evaluate import Unknown, evaluate
from symbayes.expr.length import size_of
from symbayes.expr.symbolic import Expr
from symbayes.expr.tree import Dist, Name, Node, Vector, names_in


def simplify(node: Node, scope: Scope) -> Node:
    """The shortest form that is found. A list or distribution is taken entry by entry."""
    if isinstance(node, Vector | Dist):
        return tree.rebuilt(node, lambda entry: simplify(entry, scope))
    tidied = tidy(scope(node), scope)
    rewrite = _factor_formula if names_in(tidied) else _shorten_number
    return min(tidied, scope.show(rewrite(scope(tidied))), key=size_of)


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
    shorter = sympy.factor(expr)
    return shorter if sympy.count_ops(shorter) < (size if size > 20 or is_complement else size / 2) else expr


def merge_exponentials(integral: Expr) -> Expr:
    """The product with one exponential. Completing a square leaves several, which largely cancel."""
    factors = sympy.Mul.make_args(integral)
    exponents = [factor.exp for factor in factors if isinstance(factor, sympy.exp)]
    if not exponents[1:] or not (total := sympy.Add(*exponents)).is_rational_function():
        return integral
    others = (factor.as_base_exp() for factor in factors if not isinstance(factor, sympy.exp))
    exponent = min(total, sympy.factor(total), key=sympy.count_ops)
    return sympy.Mul(
        *(
            sympy.factor(base) ** size if size.is_Rational and size.q == 2 else base**size
            for base, size in others
        ),
        sympy.exp(exponent),
    )


def _factor_formula(expr: Expr) -> Expr:
    # In many symbols, the time that factoring takes is a matter of luck.
    if sympy.count_ops(expr) >= (60 if len(expr.free_symbols) < 4 else 45):
        return expr
    return sympy.factor(expr) if expr.is_rational_function() else sympy.powsimp(expr, combine="exp")


def _shorten_number(number: Expr) -> Expr:
    """The shortest of several forms, with small Γs evaluated and logs split or joined so that they cancel."""

    def is_small(part: Expr) -> bool:
        return (
            part.func.__name__ in ("gamma", "beta", "binomial", "factorial") and max(map(abs, part.args)) < 40
        )

    evaluated = number.replace(
        is_small, lambda part: sympy.expand_func(getattr(sympy, part.func.__name__)(*part.args))
    )
    return min(
        evaluated,
        sympy.expand_log(evaluated, factor=True),
        sympy.logcombine(evaluated),
        sympy.factor_terms(evaluated) if evaluated.has(sympy.exp) else evaluated,
        sympy.factor(evaluated) if _is_short_ratio(evaluated) else evaluated,
        key=_length,
    )


def _length(number: Expr) -> int:
    """The length in print, or the size in bits where Python would refuse to print so many digits."""
    bits = sum(part.p.bit_length() + part.q.bit_length() for part in number.atoms(sympy.Rational))
    return bits if bits > 10_000 else len(str(number))


def _is_short_ratio(number: Expr) -> bool:
    """Whether it is worth factoring, which takes exp(n) for a power of degree n."""
    sizes = (size for power in number.atoms(sympy.exp, sympy.Pow) for size in power.exp.atoms(sympy.Rational))
    is_small = all(max(abs(size.p), size.q) < 30 for size in sizes)
    return is_small and sympy.denom(number).has(sympy.Add) and sympy.count_ops(number) < 60

"""A log density as one term for each way in which it depends on the unknowns."""

from collections.abc import Sequence

import sympy

from symbayes.engine.algebra.calculus import CalculusScope
from symbayes.engine.algebra.rearranging import expanded, factored, shortest, size_of
from symbayes.engine.algebra.signs import Signs
from symbayes.engine.algebra.sums import bring_out_of_sums, split_sums
from symbayes.engine.algebra.terms import collected
from symbayes.expr import tree
from symbayes.expr.symbolic import Expr


def gathered_terms(
    exprs: Sequence[Expr], unknowns: Sequence[Expr], signs: Signs, symbols: CalculusScope
) -> tuple[Expr, ...]:
    """One term for each way of depending on the unknowns, in the order that they first appear."""

    def apart(expr: Expr) -> Expr:
        if isinstance(expr, sympy.log) and expr.has(*unknowns):
            return _log_apart(expr.args[0], signs)
        if (
            expr.is_Pow
            and expr.base.is_Mul
            and expr.has(*unknowns)
            and all(signs.direction(part) > 0 for part in expr.base.args)
        ):
            return sympy.Mul(
                *(part.as_base_exp()[0] ** (part.as_base_exp()[1] * expr.exp) for part in expr.base.args)
            )
        if isinstance(expr, sympy.Sum):
            terms = collected(apart(expr.function), unknowns, expand_powers=False)
            return sympy.Add(
                *(
                    split_sums(sympy.Sum(shortest(size, expanded(size)) * shape, *expr.limits))
                    for shape, size in terms.items()
                )
            )
        return expr.func(*map(apart, expr.args)) if expr.is_Add or expr.is_Mul else expr

    sizes: dict[Expr, Expr] = {}
    # A stated ∑ (xᵢ − x̄)² is used as it stands.
    is_centred = any(
        isinstance(part, tree.Add) for summary in symbols.query.summaries for part in tree.walk(summary)
    )
    for expr in map(apart, exprs):
        if symbols.query.summaries and not is_centred:
            expr = symbols.by_summaries(bring_out_of_sums(expr, *unknowns), unknowns)
        terms = collected(expr, unknowns, expand_powers=False)
        for shape in sorted(
            terms, key=lambda shape: (not isinstance(shape, sympy.log), size_of(shape), str(shape))
        ):
            sizes[shape] = sizes.get(shape, 0) + terms[shape]
    sizes.pop(sympy.S.One, None)
    tidy = [(shortest(expanded(size), size), shape) for shape, size in sizes.items()]
    symbols.show.upright.update(size for size, shape in tidy if isinstance(shape, sympy.log))
    return tuple(size * shape for size, shape in tidy if size != 0)


def _log_apart(expr: Expr, signs: Signs) -> Expr:
    """The log of a positive expression, as a sum wherever the signs of its factors are known."""
    if isinstance(expr, sympy.exp):
        return expr.args[0]
    if expr.is_Add and not (product := factored(expr)).is_Add and size_of(product) <= size_of(expr) + 6:
        expr = product if all(map(signs.direction, _bases(product))) else expr
    if expr.is_Pow and (direction := signs.direction(expr.base) or int(not expr.exp.is_even)):
        return expr.exp * _log_apart(direction * expr.base, signs)
    unsure = [factor for factor in sympy.Mul.make_args(expr) if not signs.direction(factor)]
    if not expr.is_Mul or len(unsure) == len(expr.args):
        return sympy.log(expr, evaluate=expr.is_Rational)
    sure = [(signs.direction(factor), factor) for factor in expr.args if factor not in unsure]
    rest = sympy.Mul(*unsure, *(direction for direction, _ in sure))
    positive = (
        _upright(factor, signs) if direction < 0 or factor.is_Pow else factor for direction, factor in sure
    )
    return sympy.Add(*(_log_apart(factor, signs) for factor in (*positive, rest)))


def _bases(product: Expr) -> list[Expr]:
    return [factor.base if factor.is_Pow else factor for factor in sympy.Mul.make_args(product)]


def _upright(factor: Expr, signs: Signs) -> Expr:
    base, exponent = factor.args if factor.is_Pow else (factor, 1)
    return (-base) ** exponent if signs.direction(base) < 0 else factor

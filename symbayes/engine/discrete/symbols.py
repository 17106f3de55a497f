"""Weights that hold symbols or irrational numbers. Only these problems pay for importing sympy."""

from collections.abc import Collection
from fractions import Fraction

import sympy

from symbayes.engine.algebra.logs import log_terms, total
from symbayes.engine.algebra.rearranging import factored, with_one_exponential
from symbayes.engine.algebra.simplifying import simplest_form
from symbayes.engine.algebra.stand_ins import StandIn, with_stand_ins, without_stand_ins
from symbayes.engine.algebra.terms import collected
from symbayes.expr import tree
from symbayes.expr.arithmetic import mp
from symbayes.expr.build import add, mul, terms_of
from symbayes.expr.length import count_parts
from symbayes.expr.symbolic import SYMPY_FUNCTIONS, Expr, to_sympy
from symbayes.expr.tree import Node
from symbayes.plan.discrete.terms import Number


def weight_of(node: Node) -> Expr:
    return with_stand_ins(node, _is_statistic)[0]


def _is_statistic(node: Node) -> bool:
    is_summary = isinstance(node, tree.Call) and node.name in ("sum", "max", "min", "indicator")
    return (is_summary or isinstance(node, tree.Reduction)) and bool(tree.names_in(node))


def tree_of(expr: Expr, order: tuple[str, ...] = (), decimals: bool = False) -> Node:
    typical = {symbol: sympy.Rational(1, 3) for symbol in expr.free_symbols if symbol.name not in "nNkmM"}
    return without_stand_ins(expr, order, typical, decimals)


def value_of(expr: Expr) -> Number | None:
    """A Fraction or a 50-digit decimal; None while it holds a symbol."""
    if expr.free_symbols:
        return None
    return Fraction(expr.p, expr.q) if expr.is_Rational else mp.mpf(str(expr.evalf(50, maxn=2000)))


def expanded(weight: Fraction | Expr) -> Fraction | Expr:
    return sympy.expand(weight) if isinstance(weight, sympy.Add) else weight


def simplest(expr: Expr, written: Node | None, decimals: bool) -> Node:
    order = tree.names_in(written) if written else ()
    in_decimals = decimals and bool(expr.free_symbols)

    def show(form: Expr) -> Node:
        # Rebuilt, (q + 1)/3 is q/3 + 1/3, with a term for each case.
        return tree_of(_in_factorials(sympy.Mul(*sympy.Mul.make_args(form))), order, in_decimals)

    best = simplest_form(expr, show)
    if not (written and tree.names_in(best)):
        return best
    # A formula in the order of the working is worth a little more room, and more than one multiplied out.
    multiplied_out = 1 < _terms_in(written) < _terms_in(best)
    allowance = max(2, count_parts(best) / 2) if multiplied_out else 2
    return written if count_parts(written) <= count_parts(best) + allowance else best


def _terms_in(node: Node) -> int:
    """Of a sum, or of a fraction's denominator."""
    return len(terms_of(node.denominator if isinstance(node, tree.Div) else node))


def vanishes(expr: Expr) -> bool:
    return bool(expr == 0 or factored(expr) == 0)


def logarithm(weight: Fraction | Expr) -> Expr:
    expr = sympy.S.One * weight
    if expr.free_symbols and (powers := [f for f in sympy.Mul.make_args(expr) if isinstance(f, sympy.exp)]):
        return logarithm(expr / sympy.Mul(*powers)) + sympy.Add(*(power.exp for power in powers))
    return sympy.log(expr, evaluate=not expr.is_Rational or expr == 1)


def log_ratio(top: Node, bottom: Node, data: Collection[str]) -> Node:
    """With one term for each function of the data."""
    logs = to_sympy(total(log_terms(tree.Div(top, bottom), apart=True)))
    coefficients = collected(logs, [entry for entry in logs.atoms(sympy.Indexed) if entry.base.name in data])
    parts = (
        (sympy.logcombine(factored(sympy.expand_log(coefficient, force=True)), force=True), shape)
        for shape, coefficient in coefficients.items()
    )
    ordered = sorted(parts, key=lambda pair: -len(str(pair[1])))
    return add(*(mul(tree_of(shape), tree_of(coefficient)) for coefficient, shape in ordered))


def without_indicators(expr: Expr) -> tuple[Expr, list[Node]]:
    """A product less its indicator factors, and the conditions that they held."""
    conditions, rest = [], []
    for factor in sympy.Mul.make_args(expr):
        base = factor.as_base_exp()[0]
        if isinstance(base, StandIn) and isinstance(base.node, tree.Call) and base.node.name == "indicator":
            conditions.append(base.node.args[0])
        else:
            rest.append(factor)
    return sympy.Mul(*rest), conditions


def cancelled(expr: Expr) -> Expr:
    return tidied(sympy.combsimp(expr.rewrite(sympy.factorial)))


def tidied(expr: Expr) -> Expr:
    """With one exponential, and factorials in place of the gamma function."""
    return _in_factorials(with_one_exponential(expr))


def _in_factorials(expr: Expr) -> Expr:
    return expr.replace(sympy.gamma, lambda x: sympy.factorial(x - 1))


def is_elementary(expr: Expr) -> bool:
    return all(part.func in SYMPY_FUNCTIONS.values() for part in expr.atoms(sympy.Function))


def as_weight(expr: Expr) -> Fraction | Expr:
    return Fraction(expr.p, expr.q) if expr.is_Rational else expr

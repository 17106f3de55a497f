"""Weights that hold symbols or irrational numbers. Only these problems pay for importing sympy."""

from collections.abc import Collection, Iterator
from fractions import Fraction

import sympy

from symbayes.expr import tree
from symbayes.expr.arithmetic import mp
from symbayes.expr.build import add, mul, terms_of
from symbayes.expr.length import count_parts
from symbayes.expr.symbolic import SYMPY_FUNCTIONS, Expr, to_sympy
from symbayes.expr.tidy import Tidier
from symbayes.expr.tree import Node
from symbayes.plan.discrete.terms import Number

_WORTH_FACTORING = 400


class Kept(sympy.Symbol):  # type: ignore[misc]
    """Stands for a piece that sympy would mangle, such as ∑xᵢ or an indicator."""

    node: Node


def weight_of(node: Node) -> Expr:
    kept = {}
    for part in tree.walk(node):
        is_statistic = isinstance(part, tree.Call) and part.name in ("sum", "max", "min", "indicator")
        if (is_statistic or isinstance(part, tree.Reduction)) and tree.names_in(part):
            kept[part] = symbol = Kept(repr(part))
            symbol.node = part
    return to_sympy(node, kept)


def tree_of(expr: Expr, order: tuple[str, ...] = (), decimals: bool = False) -> Node:
    shown = {symbol: symbol.node for symbol in expr.free_symbols if isinstance(symbol, Kept)}
    typical = {symbol: sympy.Rational(1, 3) for symbol in expr.free_symbols if symbol.name not in "nNkmM"}
    return Tidier(order, shown, typical, decimals)(expr)


def value_of(expr: Expr) -> Number | None:
    """A Fraction or a 50-digit decimal; None while it holds a symbol."""
    if expr.free_symbols:
        return None
    return Fraction(expr.p, expr.q) if expr.is_Rational else mp.mpf(str(expr.evalf(50, maxn=2000)))


def expanded(weight: Fraction | Expr) -> Fraction | Expr:
    return sympy.expand(weight) if isinstance(weight, sympy.Add) else weight


def factored(expr: Expr) -> Expr:
    """Powers that are not small whole ones are set aside first, or e^(-1.234) would be of degree 617."""
    opaque = expr.atoms(sympy.Function) | {p for p in expr.atoms(sympy.Pow) if not p.exp.is_Integer}
    stand_ins = {part: sympy.Dummy() for part in opaque}
    return sympy.factor(expr.xreplace(stand_ins)).xreplace({v: k for k, v in stand_ins.items()})


def _log_apart(expr: Expr) -> Expr:
    """log(3 e^2 / 7) is log(3/7) + 2."""
    return (
        sympy.logcombine(sympy.expand_log(expr.replace(sympy.log, lambda x: sympy.log(factored(x)))))
        if expr.has(sympy.exp)
        else expr
    )


def _forms(expr: Expr) -> Iterator[Expr]:
    if sympy.count_ops(expr) < _WORTH_FACTORING:
        yield (
            tidied(factored(expr))
            if expr.has(sympy.factorial, sympy.exp)
            else sympy.powsimp(factored(expr), combine="exp")
        )
        if not expr.free_symbols:
            yield sympy.expand(expr) if not expr.has(sympy.log) else _log_apart(expr)
            yield 1 / sympy.expand_mul(1 / expr)
    yield expr


def simplest(expr: Expr, written: Node | None, decimals: bool) -> Node:
    order = tree.names_in(written) if written else ()
    in_decimals = decimals and bool(expr.free_symbols)
    best = min((tree_of(form, order, in_decimals) for form in _forms(expr)), key=count_parts)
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
    ratio = sympy.powsimp(to_sympy(top) / to_sympy(bottom), combine="exp")
    logs = sympy.expand_mul(sympy.expand_log(sympy.log(ratio), force=True).expand(func=False, log=False))
    draws = [entry for entry in logs.atoms(sympy.Indexed) if entry.base.name in data]
    coefficients: dict[Expr, Expr] = {}
    for term in sympy.Add.make_args(logs):
        coefficient, shape = term.as_independent(*draws, as_Add=False)
        coefficients[shape] = coefficients.get(shape, 0) + coefficient
    parts = (
        (sympy.logcombine(factored(coefficient), force=True), shape)
        for shape, coefficient in coefficients.items()
    )
    ordered = sorted(parts, key=lambda pair: -len(str(pair[1])))
    return add(*(mul(tree_of(shape), tree_of(coefficient)) for coefficient, shape in ordered))


def without_indicators(expr: Expr) -> tuple[Expr, list[Node]]:
    """A product less its indicator factors, and the conditions that they held."""
    conditions, rest = [], []
    for factor in sympy.Mul.make_args(expr):
        base = factor.as_base_exp()[0]
        if isinstance(base, Kept) and isinstance(base.node, tree.Call) and base.node.name == "indicator":
            conditions.append(base.node.args[0])
        else:
            rest.append(factor)
    return sympy.Mul(*rest), conditions


def cancelled(expr: Expr) -> Expr:
    return tidied(sympy.combsimp(expr.rewrite(sympy.factorial)))


def tidied(expr: Expr) -> Expr:
    """With one exponential, and factorials in place of the gamma function."""
    expr = sympy.powsimp(expr, combine="exp").replace(sympy.exp, lambda x: sympy.exp(sympy.factor(x)))
    return expr.replace(sympy.gamma, lambda x: sympy.factorial(x - 1))


def is_elementary(expr: Expr) -> bool:
    return all(part.func in SYMPY_FUNCTIONS.values() for part in expr.atoms(sympy.Function))


def as_weight(expr: Expr) -> Fraction | Expr:
    return Fraction(expr.p, expr.q) if expr.is_Rational else expr

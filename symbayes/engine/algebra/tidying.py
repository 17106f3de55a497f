"""Expressions as trees, arranged so that the sign of a derivative or an estimate can be read off."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import replace

import sympy

from symbayes.engine.algebra.signs import Signs
from symbayes.expr import tree
from symbayes.expr.symbolic import Expr
from symbayes.expr.tidy import Tidier
from symbayes.expr.tree import Call, Node, Reduction


class SignTidier(Tidier):
    """Brackets face the way that `signs` proves positive, or that `upright` has them."""

    def __init__(self, order: Sequence[str], shown: Mapping[Expr, Node], unknowns: Collection[str]) -> None:
        super().__init__(order, shown)
        self.signs, self.upright, self.unknowns = Signs(()), set[Expr](), unknowns

    def _is_backwards(self, base: Expr, negative: bool) -> bool:
        if direction := self.signs.direction(base):
            return direction < 0
        if base in self.upright or -base in self.upright:
            return base not in self.upright
        terms = sorted((term for term in base.args if not term.is_number), key=self._rank)
        if terms and terms[0].has(sympy.Indexed) and self._varies(base):
            return bool(terms[0].could_extract_minus_sign())
        balance = sum(-1 if term.could_extract_minus_sign() else 1 for term in terms)
        if balance == 0 and negative and not self._varies(base):
            return True
        return bool(balance < 0 or (balance == 0 and terms and terms[0].could_extract_minus_sign()))

    def _varies(self, expr: Expr) -> bool:
        """Whether it holds an unknown, or one draw of a sample."""
        names = {symbol.name.split("^")[0] for symbol in expr.free_symbols}
        return (expr.has(sympy.Indexed) and not expr.has(sympy.Sum)) or not names.isdisjoint(self.unknowns)

    def _product(self, expr: Expr) -> Node:
        """√(S/n), where sympy has √S/√n."""
        factors = [factor for factor in sympy.Mul.make_args(expr) if not factor.is_Rational]
        for total in (factor for factor in factors if isinstance(factor, sympy.Sum) and self._varies(factor)):
            brackets = (part for part in sympy.Mul.make_args(total.function) if part.is_Add)
            if backwards := next((part for part in brackets if self._is_backwards(part, False)), None):
                turned = sympy.Sum(-backwards * (total.function / backwards), *total.limits)
                return self(-expr / total * turned)
        roots = all(factor.is_Pow and abs(factor.exp) == sympy.S.Half for factor in factors)
        if roots and len(factors) > 1 and not expr.could_extract_minus_sign():
            return Call("sqrt", (self(expr**2),))
        return super()._product(expr)

    def _factor_place(self, factor: Expr) -> tuple[object, ...]:
        """Coefficients come first."""
        base = factor.base if factor.is_Pow else factor
        summary = isinstance(self.shown.get(base), Call) or factor.func == sympy.Max
        return isinstance(factor, sympy.Sum), self._varies(factor), summary, *super()._factor_place(factor)

    def _power(self, base: Expr, exponent: Expr) -> Node:
        """σ⁴, not (σ²)²."""
        shown = self.shown.get(base)
        if isinstance(shown, tree.Pow) and exponent.is_Integer:
            return tree.Pow(shown.base, self(2 * exponent))
        return super()._power(base, exponent)

    def _sum(self, expr: Expr) -> Node:
        """(k + 2)/7, where sympy has k/7 + 2/7."""
        denominators = [sympy.denom(term) for term in expr.args]
        if all(number.is_Integer and number > 1 for number in denominators) and not expr.has(sympy.log):
            common = sympy.ilcm(*denominators)
            return tree.Div(self(common * expr), self(sympy.Integer(common)))
        return super()._sum(expr)

    def _compound(self, expr: Expr) -> Node:
        if (
            expr.func in (sympy.Abs, sympy.sign)
            and expr.args[0].is_Add
            and self._is_backwards(expr.args[0], False)
        ):
            turned = Call(expr.func.__name__.lower(), (self(-expr.args[0]),))
            return turned if expr.func == sympy.Abs else tree.Neg(turned)
        if expr.func == sympy.Max and expr.args[0] == 0:
            return Call("max", tuple(map(self, reversed(expr.args))))
        node = super()._compound(expr)
        if isinstance(node, Reduction) and isinstance(node.body, tree.Neg):
            return tree.Neg(replace(node, body=node.body.operand))
        return node

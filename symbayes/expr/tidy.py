"""sympy expressions as trees, arranged as a person would write them."""

from collections.abc import Mapping, Sequence
from fractions import Fraction

import sympy

from symbayes.errors import Unsupported
from symbayes.expr import build, tree
from symbayes.expr.names import LETTERS
from symbayes.expr.numbers import decimal
from symbayes.expr.symbolic import SYMPY_FUNCTIONS, Expr
from symbayes.expr.tree import Node

_NAMES = {function: name for name, function in SYMPY_FUNCTIONS.items()} | {sympy.Max: "max", sympy.Min: "min"}
_CONSTANTS = {sympy.pi: "pi", sympy.E: "e", sympy.oo: "inf"}
_OVER_ROOT_PI = 1 / sympy.sqrt(sympy.pi)


class Tidier:
    """Terms and factors follow `order`, a list of names: with k before a, a sum reads k + a − 1.

    `shown` gives the tree for any subexpression, such as ∑xᵢ for the symbol that stood in for it. A
    bracket that is negative at the `typical` values is turned round, so that 1 − θ is never −(θ − 1).
    With `decimals`, a number that has a short decimal form is written in it.
    """

    def __init__(
        self,
        order: Sequence[str] = (),
        shown: Mapping[Expr, Node] | None = None,
        typical: Mapping[Expr, Expr] | None = None,
        decimals: bool = False,
    ) -> None:
        self.order, self.decimals = order, decimals
        # The caller may fill these in later.
        self.shown, self.typical = {} if shown is None else shown, {} if typical is None else typical

    def __call__(self, expr: Expr) -> Node:
        if expr in self.shown:
            return self.shown[expr]
        if expr in _CONSTANTS:
            return tree.Constant(_CONSTANTS[expr])
        if expr == -sympy.oo:
            return tree.Neg(build.INFINITY)
        if isinstance(expr, sympy.MatrixBase):
            rows = [tree.Vector(tuple(map(self, row))) for row in expr.tolist()]
            return tree.Vector(tuple(map(self, expr)) if expr.cols == 1 else tuple(rows))
        if expr.is_Rational:
            value = Fraction(expr.p, expr.q)
            return decimal(value, 6) if self.decimals else build.number(value)
        if isinstance(expr, sympy.Indexed):
            return tree.Index(tree.Name(expr.base.name), tuple(map(self, expr.indices)))
        if expr.is_Symbol:
            return tree.Name(expr.name)
        if expr.is_Add:
            return self._sum(expr)
        if expr.is_Mul or expr.is_Pow:
            return self._product(expr)
        return self._compound(expr)

    def _compound(self, expr: Expr) -> Node:
        if isinstance(expr, sympy.Sum | sympy.Product):
            ((index, low, high),) = expr.limits
            kind = "sum" if isinstance(expr, sympy.Sum) else "prod"
            return tree.Reduction(kind, self(expr.function), tree.Name(index.name), self(low), self(high))
        if expr.is_Relational:
            return build.relation(self(expr.lhs), expr.rel_op.replace("==", "="), self(expr.rhs))
        if isinstance(expr, sympy.And | sympy.Or):
            return (tree.And if isinstance(expr, sympy.And) else tree.Or)(tuple(map(self, expr.args)))
        if isinstance(expr, sympy.Piecewise):
            *tested, (last, _) = expr.args
            node = self(last)
            for value, condition in reversed(tested):
                node = tree.IfElse(self(value), self(condition), node)
            return node
        if expr.func == sympy.polygamma and expr.args[0] == 0:
            return build.call("digamma", self(expr.args[1]))
        name = _NAMES.get(expr.func, expr.func.__name__)
        if name not in tree.FUNCTIONS:
            raise Unsupported(
                "the result has no form in elementary functions", "Give numbers for the symbols."
            )
        return tree.Call(name, tuple(map(self, expr.args)))

    def _rank(self, expr: Expr) -> tuple[int, ...]:
        names = {getattr(symbol, "name", "") for symbol in expr.free_symbols}
        ranks = sorted(self.order.index(name) if name in self.order else len(self.order) for name in names)
        return (*ranks, len(self.order) + 1)

    def _sum(self, expr: Expr) -> Node:
        def place(term: Expr) -> tuple[object, ...]:
            degree = sum(e for b, e in term.as_powers_dict().items() if b.is_Symbol and e.is_Rational)
            return (
                self._rank(term)[0],
                term.is_Rational,
                -degree,
                self._rank(term),
                sympy.default_sort_key(term),
            )

        terms = [self(term) for term in sorted(expr.args, key=place)]
        if any(map(_ends_in_a_sum, terms)):
            # ∑ xᵢ + a could be read as ∑ (xᵢ + a), so what is added goes before it.
            terms.sort(key=lambda term: 1 if _ends_in_a_sum(term) else 2 if isinstance(term, tree.Neg) else 0)
        first = next((term for term in terms if not isinstance(term, tree.Neg)), terms[0])
        terms.remove(first)
        return tree.Add((first, *terms))

    def _is_backwards(self, base: Expr, negative: bool) -> bool:
        value = base.xreplace(self.typical)
        if value.is_number and base.free_symbols:
            return bool(value.is_negative)
        signs = {term.could_extract_minus_sign() for term in base.args}
        return signs == {True} or (negative and len(signs) == 2)

    def _product(self, expr: Expr) -> Node:
        coefficient, rest = expr.as_coeff_Mul(rational=True)
        above: list[Node] = []
        below: list[Node] = []
        over_root_pi = _OVER_ROOT_PI in sympy.Mul.make_args(rest)
        for factor in sorted(sympy.Mul.make_args(rest), key=self._factor_place):
            base, exponent = (
                factor.args if factor.is_Pow and factor not in self.shown else (factor, sympy.S.One)
            )
            if base.is_Integer and exponent == sympy.S.Half and over_root_pi and coefficient.q % base == 0:
                coefficient, exponent = coefficient * base, -exponent  # √2/(2√π) is 1/√(2π)
            odd = bool(exponent.is_odd)
            if base.is_Add and exponent.is_Integer and self._is_backwards(base, odd and coefficient < 0):
                base, coefficient = -base, -coefficient if odd else coefficient
            divides = all(term.could_extract_minus_sign() for term in sympy.Add.make_args(exponent))
            (below if divides else above).append(self._power(base, -exponent if divides else exponent))
        size, above, below = abs(coefficient), _under_one_root(above), _under_one_root(below)
        if (
            self.decimals
            and not below
            and size.q > 2
            and isinstance(lead := self(size), tree.Num)
            and lead.text
        ):
            node = build.mul(lead, *above)
        else:
            node = build.div(build.mul(build.number(size.p), *above), build.mul(build.number(size.q), *below))
        return tree.Neg(node) if coefficient < 0 else node

    def _factor_place(self, factor: Expr) -> tuple[object, ...]:
        base = factor.base if factor.is_Pow else factor
        last = isinstance(factor, sympy.exp | sympy.log | sympy.Sum | sympy.Product)
        reaches_right = isinstance(self.shown.get(base), tree.Reduction)
        kind = (reaches_right, last, not base.is_number, base.is_Add)
        # Latin letters go before Greek ones: nθ, not θn.
        greek = base.is_Symbol and base.name.split("_")[0] in LETTERS
        return *kind, greek, self._rank(base), sympy.default_sort_key(factor)

    def _power(self, base: Expr, exponent: Expr) -> Node:
        if exponent == sympy.S.Half:
            return build.call("sqrt", self(base))
        return build.power(self(base), self(exponent))


def _under_one_root(factors: list[Node]) -> list[Node]:
    """√2 √π √v is √(2πv)."""
    roots = [factor for factor in factors if isinstance(factor, tree.Call) and factor.name == "sqrt"]
    if build.call("sqrt", tree.Constant("pi")) not in roots:
        return factors
    joined = build.call("sqrt", build.mul(*(root.args[0] for root in roots)))
    return [joined if factor is roots[0] else factor for factor in factors if factor not in roots[1:]]


def _ends_in_a_sum(term: Node) -> bool:
    return isinstance(build.factors_of(term)[-1], tree.Reduction)


def from_sympy(expr: Expr, order: Sequence[str] = ()) -> Node:
    return Tidier(order)(expr)

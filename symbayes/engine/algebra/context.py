"""A problem's names as sympy symbols, with sums over the data standing as symbols of their own."""

from collections.abc import Collection
from functools import cached_property

import sympy

from symbayes.distributions.densities import support_of
from symbayes.engine.algebra.folding import truth
from symbayes.engine.algebra.terms import Kernel, collected, solved_in_turn
from symbayes.engine.statistics import as_written
from symbayes.expr import build, tree
from symbayes.expr.build import rational
from symbayes.expr.plain import exact_text
from symbayes.expr.symbolic import Converter, Expr
from symbayes.expr.tidy import Tidier
from symbayes.expr.tree import Call, Index, Name, Node, Reduction, names_in
from symbayes.model.ranges import domain_of
from symbayes.model.structure import Model, Query

_UNEVALUATED = ("gamma", "beta", "binomial", "factorial", "Phi")


class Unevaluated(Converter):
    """Leaves Γ and its kin as they are, so that a board shows B(8, 4) and never 10000! in full."""

    def __call__(self, node: Node) -> Expr:
        match node:
            case Call("Phi", (point,)) if self(point) == 0:
                return sympy.S.Half
            case Call("beta", pair) if build.ONE in pair:
                return 1 / sympy.Mul(*map(self, pair))
            case Call(name, args) if name in _UNEVALUATED:
                return sympy.Function(name)(*map(self, args))
            case tree.Pow(base, exponent) if names_in(exponent):
                # Such a base is positive, but sympy would write ((1 − θ)²)ᵏ as |θ − 1|²ᵏ.
                powers = (factor.as_base_exp() for factor in sympy.Mul.make_args(self(base)))
                return sympy.Mul(*(part ** (size * self(exponent)) for part, size in powers))
        return super().__call__(node)


class Scope(Unevaluated):
    """Call it on a tree for the expression, and `show` an expression for the tree.

    A sum or product over i is pushed through until only statistics of the data are left in it. What
    cannot be parted from the `unknowns` stays a sympy `Sum` or `Product`.
    """

    def __init__(self, model: Model, query: Query, unknowns: Collection[Node]) -> None:
        self.model, self.query = model, query
        self.symbols: dict[Node, Expr] = {}
        self.shown: dict[Expr, Node] = {}
        self.typical: dict[Expr, Expr] = {}
        super().__init__(self.symbols)
        data = [name for name in reversed(list(model.variables)) if name not in names_in(*unknowns)]
        used = (names_in(model.variables[name].distribution) for name in reversed(list(model.variables)))
        self._order = list(
            dict.fromkeys([*model.counts.values(), *data, *(n for names in used for n in names)])
        )
        decimals = any(
            isinstance(p, tree.Num) and p.text for line in model.statements for p in tree.walk(line)
        )
        self.show = Tidier(self._order, self.shown, self.typical, decimals)
        self.unknowns = tuple(map(self, unknowns))

    def __call__(self, node: Node) -> Expr:
        if node in self.symbols:
            return self.symbols[node]
        match node:
            case Name(name) | Index(Name(name)):
                return self._named(node, name)
            case Reduction(kind, body, Name(index)):
                return (self.total if kind == "sum" else self.product)(self(body), index)
            case Call("mean", (Name(),)) | Call("indicator") | Call("max" | "min"):
                return self._opaque(node)
        return super().__call__(node)

    def holds(self, inequality: Node) -> bool | None:
        """Whether it follows from the signs of the symbols and the data's bounds; None if unsure."""
        assert isinstance(inequality, tree.Relation)
        (sign,), (left, right) = inequality.operators, map(self, inequality.operands)
        excess = left - right if ">" in sign else right - left
        # Each observation is below its upper end by some amount: with k = n − gap, n − k + b is positive.
        for form in (excess, sympy.together(sympy.expand_mul(excess.xreplace(self._from_the_top)))):
            verdict = form.is_nonnegative if "=" in sign else form.is_positive
            if verdict is not None:
                return bool(verdict)
        return truth(inequality)

    @property
    def _from_the_top(self) -> dict[Expr, Expr]:
        tops = {}
        for name, variable in self.model.variables.items():
            support = (
                support_of(variable.distribution) if isinstance(variable.distribution, tree.Dist) else None
            )
            if support and support.whole and not support.axes and support.high != build.INFINITY:
                index, top = variable.index, self(support.high)
                entry = self(Index(Name(name), (Name(index),)) if index else Name(name))
                value, top = (self.total(entry, index), self.total(top, index)) if index else (entry, top)
                tops[value] = top - sympy.Dummy(nonnegative=True)
        return tops

    def _named(self, node: Node, name: str) -> Expr:
        domain = domain_of(self.model, name)
        low, high = rational(domain.low), rational(domain.high)
        # Zero is left out of a continuous domain, where it is a single point.
        positive = low is not None and (low > 0 or (low == 0 and not (domain.whole and domain.includes_low)))
        symbol = self._stand_in(
            node, positive=positive or None, nonnegative=(low is not None and low >= 0) or None
        )
        inside = (2 * low + high) / 3 if low is not None and high is not None else None
        if inside is not None and not domain.whole:
            self.typical[symbol] = sympy.Rational(inside.numerator, inside.denominator)
        return symbol

    def _opaque(self, node: Call) -> Expr:
        inner = [self(part) for part in tree.walk(node) if isinstance(part, Name | Index)]
        if node.name in ("max", "min") and not set(inner).isdisjoint(self.unknowns):
            return sympy.Function(node.name)(*map(self, node.args))
        nonnegative = node.name == "indicator" or all(symbol.is_nonnegative for symbol in inner)
        ends = [self(arg).is_positive for arg in node.args] if node.name != "indicator" else [False]
        positive = any(ends) if node.name == "max" else all(ends)
        return self._stand_in(node, nonnegative=nonnegative, positive=positive)

    def _stand_in(self, node: Node, **assumptions: bool | None) -> Expr:
        if node not in self.symbols:
            stated = {name: True for name, holds in assumptions.items() if holds}
            symbol = self.symbols[node] = sympy.Symbol(exact_text(node), real=True, **stated)
            self.shown[symbol] = node
            owner = next((name for name in names_in(node) if name in self._order), None)
            if owner is not None and symbol.name not in self._order:
                self._order.insert(self._order.index(owner), symbol.name)
        return self.symbols[node]

    def _entries(self, expr: Expr, index: str) -> set[Expr]:
        """The symbols in it that change with the index."""
        nodes = ((symbol, self.shown.get(symbol)) for symbol in expr.free_symbols)
        return {
            symbol
            for symbol, node in nodes
            if node and not isinstance(node, Reduction) and index in names_in(node)
        }

    def _over(self, kind: str, body: Expr, index: str) -> Expr:
        count = Name(self.model.counts[index])
        if not body.free_symbols.isdisjoint(self.unknowns):
            operator = sympy.Sum if kind == "sum" else sympy.Product
            return operator(body, (sympy.Symbol(index), 1, self(count)))
        statistic = Reduction(kind, self.show(body), Name(index), build.ONE, count)
        return self._stand_in(
            statistic, nonnegative=body.is_nonnegative, positive=kind == "prod" or body.is_positive
        )

    def total(self, expr: Expr, index: str) -> Expr:
        """The sum over the index."""
        raw = self._raw_total(expr, index, expand_powers=False)
        stated = {as_written(self.model, summary) for summary in self.query.summaries}
        statistics = {
            node for symbol in raw.free_symbols if isinstance(node := self.shown.get(symbol), Reduction)
        }
        if not stated or statistics <= stated:
            return raw
        return self._raw_total(expr, index, expand_powers=True).xreplace(self._by_summaries)

    def _raw_total(self, expr: Expr, index: str, expand_powers: bool) -> Expr:
        count = self(Name(self.model.counts[index]))
        terms = collected(expr, self._entries(expr, index), expand_powers)
        return sympy.Add(
            *(
                size * (count if basis == 1 else self._over("sum", basis, index))
                for basis, size in terms.items()
            )
        )

    def product(self, expr: Expr, index: str) -> Expr:
        """The product over the index."""
        kernel = Kernel(self.unknowns, self.typical).multiply(expr)
        result = Kernel(self.unknowns, self.typical)
        tangled = Kernel(self.unknowns, self.typical)
        for basis, size in kernel.terms.items():
            if self._entries(basis, index):
                tangled.terms[basis] = size
            else:
                result.terms[basis] = self.total(size, index)
        factors = [result.shape()]
        for factor in sympy.Mul.make_args(kernel.constant):
            base, exponent = factor.as_base_exp()
            if not self._entries(base, index):
                factors.append(base ** self.total(exponent, index))
            elif self._entries(exponent, index):
                factors.append(self._over("prod", factor, index))
            else:
                factors.append(self._over("prod", base, index) ** exponent)
        if tangled.terms:
            factors.append(self._over("prod", tangled.shape(), index))
        return sympy.Mul(*factors)

    @cached_property
    def _by_summaries(self) -> dict[Expr, Expr]:
        """The plain statistics in terms of the summaries that the query states: ∑xᵢ = n x̄."""
        equations = []
        for summary in self.query.summaries:
            if summary.name in ("sum", "mean"):
                written = as_written(self.model, summary)
                # A mark keeps the stated sum apart from the plain statistic that it may equal.
                stated = sympy.Dummy(exact_text(written), real=True)
                equations.append((self._spelt_out(summary), stated, written))
        statistics = {
            s for left, _, _ in equations for s in left.free_symbols if isinstance(self.shown[s], Reduction)
        }
        found = solved_in_turn([(left, stated) for left, stated, _ in equations], statistics)
        named = {
            stated: self._stand_in(written, nonnegative=left.is_nonnegative)
            for left, stated, written in equations
        }
        return {statistic: value.xreplace(named) for statistic, value in found.items()}

    def _spelt_out(self, summary: Call) -> Expr:
        written = as_written(self.model, Call("sum", summary.args))
        assert isinstance(written, Reduction) and written.index and written.high
        means = {part for part in tree.walk(written.body) if isinstance(part, Call) and part.name == "mean"}
        total = self._raw_total(self(written.body), written.index.text, expand_powers=True)
        total = total.xreplace({self(mean): self._spelt_out(mean) for mean in means})
        return total / self(written.high) if summary.name == "mean" else total

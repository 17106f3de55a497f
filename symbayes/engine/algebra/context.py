"""The bridge between a problem's trees and sympy: its symbols, what is known of them, and the way back."""

from collections.abc import Collection, Iterator
from functools import cached_property
from itertools import count

import sympy

from symbayes.distributions.densities import support_of
from symbayes.distributions.domains import Domain
from symbayes.engine.algebra.folding import as_written, truth
from symbayes.engine.algebra.signs import Fact, Signs
from symbayes.engine.algebra.sums import push_sum
from symbayes.engine.algebra.terms import Kernel, solved_in_turn
from symbayes.expr import build, tree
from symbayes.expr.build import rational
from symbayes.expr.plain import source
from symbayes.expr.symbolic import Converter, Expr
from symbayes.expr.tidy import Tidier
from symbayes.expr.tree import Call, Index, Name, Node, Reduction, names_in
from symbayes.model.ranges import domain_of
from symbayes.model.structure import Model, Query

_UNEVALUATED = ("gamma", "beta", "binomial", "factorial", "Phi")
_SUMMARIES = ("mean", "median", "max", "min")


def unused_name(model: Model, wanted: str) -> Name:
    """The wanted name, with as many primes as it needs to be new to the model."""
    taken = {*model.variables, *model.symbols, *model.formulas, *model.counts}
    choices = (wanted + "_prime" * primes for primes in count())
    return Name(next(name for name in choices if name not in taken))


class Unevaluated(Converter):
    """Leaves Γ and its kin as they are, so that a step shows B(8, 4) and never 10000! in full."""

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

    A sum or product over i is pushed through until only statistics of the data are left in it, each as a
    symbol. What cannot be parted from the `unknowns` stays a sympy `Sum` or `Product`.
    """

    def __init__(self, model: Model, query: Query, unknowns: Collection[Node]) -> None:
        self.model, self.query = model, query
        self.unknown_names = names_in(*unknowns)
        self.symbols: dict[Node, Expr] = {}
        self._registered: dict[Node, Expr] = {}
        self.shown: dict[Expr, Node] = {}
        self.typical: dict[Expr, Expr] = {}
        self.facts: list[Fact] = []
        super().__init__(self.symbols)
        children_first = list(model.variables.values())[::-1]
        data = [variable.name for variable in children_first if variable.name not in self.unknown_names]
        parameters = names_in(*(variable.distribution for variable in children_first))
        self._order = list(dict.fromkeys(self._reading_order(data, parameters)))
        decimals = any(
            isinstance(p, tree.Num) and p.text for line in model.statements for p in tree.walk(line)
        )
        self.show = Tidier(self._order, self.shown, self.typical, decimals)
        self.unknowns = tuple(map(self, unknowns))

    def _reading_order(self, data: list[str], parameters: tuple[str, ...]) -> list[str]:
        return [*self.model.counts.values(), *data, *parameters]

    def __call__(self, node: Node) -> Expr:
        if (atom := self._atom(node)) is not None:
            return atom
        match node:
            case Reduction() if node in self._registered:
                return self._registered[node]
            case Reduction(kind, body, Name(index)):
                return (self.total if kind == "sum" else self.product)(self(body), index)
            case Call("max" | "min" as name, args):
                values = [self(arg) for arg in args]
                if any(value.has(*self.unknowns) for value in values):
                    return sympy.Function(name)(*values)
                enough = any if name == "max" else all
                positive = enough(value.is_positive for value in values)
                return self._register(node, positive, enough(value.is_nonnegative for value in values))
        return super().__call__(node)

    def _atom(self, node: Node) -> Expr | None:
        """The symbol for a node on which no algebra is done; None for any other node."""
        if node in self.symbols:
            return self.symbols[node]
        match node:
            case Name(name) if name in self.model.counts:
                return sympy.Symbol(name, integer=True)
            case Name(name) | Index(Name(name)):
                return self.stand_in(node, name)
            case Call(function, (Name(name) as sample,)) if function in _SUMMARIES:
                summary = self.stand_in(node, name)
                if function != "min":
                    self.facts.append(Fact(summary - self(Call("min", (sample,))), strict=False))
                return summary
            case Call("indicator"):
                indicator = self.symbols[node] = self._register(node, nonnegative=True)
                self.facts += [Fact(indicator, strict=False), Fact(1 - indicator, strict=False)]
                return indicator
        return None

    def stand_in(self, node: Node, like: str = "") -> Expr:
        """A symbol that is shown as this tree, and ranges as the name `like` does."""
        domain = domain_of(self.model, like)
        low, high = rational(domain.low), rational(domain.high)
        nonnegative = low is not None and low >= 0
        positive = nonnegative and (low != 0 or not domain.includes_low or self._ignores_zero(like, domain))
        symbol = self.symbols[node] = self._register(node, positive, nonnegative)
        if low is not None and high is not None and not domain.whole:
            self.typical[symbol] = sympy.Rational((2 * low + high) / 3)
        for bound in domain.bounds(node):
            self.facts += self.facts_in(bound)
        return symbol

    def _ignores_zero(self, name: str, domain: Domain) -> bool:
        """Whether a name that may be 0 counts as positive. One point makes no difference to an integral."""
        return not domain.whole

    def _register(self, node: Node, positive: bool | None = None, nonnegative: bool | None = None) -> Expr:
        """The node's symbol. One that changes from draw to draw is an entry of a sequence."""
        if node in self._registered:
            return self._registered[node]
        assumptions = {"positive" if positive else "nonnegative" if nonnegative else "real": True}
        letters = [Name(name) for name in names_in(node) if name in self.model.counts]
        if isinstance(node, Index) and isinstance(node.base, Name) and names_in(*node.indices):
            symbol = sympy.IndexedBase(node.base.text, **assumptions)[tuple(map(self, node.indices))]
        elif letters and not isinstance(node, Reduction):
            symbol = sympy.IndexedBase(source(node), **assumptions)[tuple(map(self, letters))]
        else:
            symbol = sympy.Symbol(source(node), **assumptions)
            owner = next((name for name in names_in(node) if name in self._order), None)
            if owner is not None and symbol.name not in self._order:
                self._order.insert(self._order.index(owner) + isinstance(node, Call), symbol.name)
        self._registered[node], self.shown[symbol] = symbol, node
        return symbol

    def facts_in(self, comparison: Node) -> Iterator[Fact]:
        """The fact that an inequality states. Any other comparison states none."""
        if isinstance(comparison, tree.Relation) and (sign := comparison.operators[0])[0] in "<>":
            left, right = map(self, comparison.operands)
            yield Fact(left - right if ">" in sign else right - left, "=" not in sign)

    def holds(self, inequality: Node) -> bool | None:
        """Whether it follows from the ranges of the symbols and of the data; None if unsure."""
        (claim,) = self.facts_in(inequality)
        verdict = Signs((*self._largest_counts, *self.facts)).decide(claim)
        return truth(inequality) if verdict is None else verdict

    @cached_property
    def _largest_counts(self) -> list[Fact]:
        """The facts that a count, or a sample's total, is at most its upper end: k ≤ n."""
        facts = []
        for name, variable in self.model.variables.items():
            dist, index = variable.distribution, variable.index
            support = support_of(dist) if isinstance(dist, tree.Dist) else None
            if support and support.whole and not support.axes and support.high != build.INFINITY:
                room = self(support.high) - self(Index(Name(name), (Name(index),)) if index else Name(name))
                facts.append(Fact(self.total(room, index) if index else room, strict=False))
        return facts

    def _limits(self, index: str) -> Expr:
        return self(Name(index)), sympy.S.One, self(Name(self.model.counts[index]))

    def _over(self, kind: str, body: Expr, index: str) -> Expr:
        """The symbol for a sum or product of the data, or sympy's own where it holds an unknown."""
        if not body.free_symbols.isdisjoint(self.unknowns):
            return (sympy.Sum if kind == "sum" else sympy.Product)(body, self._limits(index))
        statistic = Reduction(kind, self.show(body), Name(index), build.ONE, Name(self.model.counts[index]))
        return self._register(statistic, kind == "prod" or body.is_positive, body.is_nonnegative)

    def total(self, expr: Expr, index: str) -> Expr:
        """The sum over the index, in the summaries that the query states where they serve."""
        raw = self._in_statistics(expr, index, expand_powers=False)
        if not self.query.summaries or not self._unstated(raw):
            return raw
        return self._in_statistics(expr, index, expand_powers=True).xreplace(self._by_summaries)

    def _unstated(self, expr: Expr) -> bool:
        """Whether it holds a sum or product of the data that the query does not state."""
        stated = {as_written(self.model, summary) for summary in self.query.summaries}
        return any(self.shown[symbol] not in stated for symbol in self._statistics_in(expr))

    def _statistics_in(self, expr: Expr) -> set[Expr]:
        return {symbol for symbol in expr.free_symbols if isinstance(self.shown.get(symbol), Reduction)}

    def _in_statistics(self, expr: Expr, index: str, expand_powers: bool) -> Expr:
        limits = self._limits(index)
        pushed = push_sum(expr, limits, expand_powers)
        sums = sorted(
            (s for s in pushed.atoms(sympy.Sum) if s.limits == (limits,)), key=sympy.default_sort_key
        )
        return pushed.xreplace({total: self._over("sum", total.function, index) for total in sums})

    def product(self, expr: Expr, index: str) -> Expr:
        """The product over the index."""
        letter = self(Name(index))
        kernel = Kernel(self.unknowns, self.typical).multiply(expr)
        result = Kernel(self.unknowns, self.typical)
        tangled = Kernel(self.unknowns, self.typical)
        for basis, size in kernel.terms.items():
            if letter in basis.free_symbols:
                tangled.terms[basis] = size
            else:
                result.terms[basis] = self.total(size, index)
        factors = [result.shape()]
        for factor in sympy.Mul.make_args(kernel.constant):
            base, exponent = factor.as_base_exp()
            if letter not in base.free_symbols:
                factors.append(base ** self.total(exponent, index))
            elif letter in exponent.free_symbols:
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
                stated = sympy.Dummy(source(written), real=True)
                equations.append((self._spelt_out(summary), stated, written))
        statistics = {symbol for left, _, _ in equations for symbol in self._statistics_in(left)}
        found = solved_in_turn([(left, stated) for left, stated, _ in equations], statistics)
        named = {
            stated: self._register(written, nonnegative=left.is_nonnegative)
            for left, stated, written in equations
        }
        return {statistic: value.xreplace(named) for statistic, value in found.items()}

    def _spelt_out(self, summary: Call) -> Expr:
        written = as_written(self.model, Call("sum", summary.args))
        assert isinstance(written, Reduction) and written.index and written.high
        means = {part for part in tree.walk(written.body) if isinstance(part, Call) and part.name == "mean"}
        total = self._in_statistics(self(written.body), written.index.text, expand_powers=True)
        total = total.xreplace({self(mean): self._spelt_out(mean) for mean in means})
        return total / self(written.high) if summary.name == "mean" else total

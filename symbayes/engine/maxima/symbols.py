"""A problem's names in sympy and back, with sums over the data kept whole so that they can be shown so."""

from collections.abc import Collection, Iterator, Mapping, Sequence
from dataclasses import replace
from itertools import count

import sympy

from symbayes.engine.algebra.context import Scope
from symbayes.engine.algebra.rearranging import factored
from symbayes.engine.algebra.signs import Fact, Signs
from symbayes.engine.statistics import as_written
from symbayes.expr import tree
from symbayes.expr.build import rational
from symbayes.expr.plain import source
from symbayes.expr.symbolic import Converter, Expr
from symbayes.expr.tidy import Tidier
from symbayes.expr.tree import Call, Index, Name, Node, Reduction, names_in
from symbayes.model.ranges import domain_of
from symbayes.model.structure import Model, Query

_SUMMARIES = ("mean", "median", "max", "min")


def unused_name(model: Model, wanted: str) -> Name:
    taken = {*model.variables, *model.symbols, *model.formulas, *model.counts}
    choices = (wanted + "_prime" * primes for primes in count())
    return Name(next(name for name in choices if name not in taken))


class _Tidier(Tidier):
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


class Symbols(Converter):
    """Call it on a tree for the expression, and `show` an expression for the tree."""

    def __init__(self, model: Model, query: Query, unknowns: Collection[str]) -> None:
        self.model, self.query = model, query
        self.symbols: dict[Node, Expr] = {}
        self.shown: dict[Expr, Node] = {}
        self.facts: list[Fact] = []
        super().__init__(self.symbols)
        children_first = list(model.variables.values())[::-1]
        used = [names_in(variable.distribution) for variable in children_first]
        data = [variable.name for variable in children_first if variable.name not in unknowns]
        letters = (name for names in used for name in names if name not in model.counts)
        self._order = list(dict.fromkeys([*data, *model.counts.values(), *letters]))
        self.unknown_names = unknowns
        self.show = _Tidier(self._order, self.shown, unknowns)
        for summary in query.summaries:
            written = as_written(model, summary)
            self.shown[self(written)] = written

    def __call__(self, node: Node) -> Expr:
        if node in self.symbols:
            return self.symbols[node]
        match node:
            case Name(name) if name in self.model.counts:
                return sympy.Symbol(name, integer=True)
            case Index(Name(name), indices) if names_in(*indices):
                entry = sympy.IndexedBase(name, real=True)[tuple(map(self, indices))]
                return self._registered(node, entry, name)
            case Name(name) | Index(Name(name)):
                return self.stand_in(node, name)
            case Call(function, (Name(name),)) if function in _SUMMARIES:
                return self._summary(node, name)
            case Call(function, (_,)) if function in _SUMMARIES:
                return self.stand_in(node)
            case Call("indicator", (condition,)):
                return self._indicator(node, condition)
        return super().__call__(node)

    def _indicator(self, node: Node, condition: Node) -> Expr:
        """An entry of a sequence of its own, so that no algebra is tried on the condition."""
        letters = [Name(name) for name in names_in(condition) if name in self.model.counts]
        base = sympy.IndexedBase(source(node), real=True)
        entry = base[tuple(map(self, letters))] if letters else sympy.Symbol(source(node), real=True)
        self.facts += [Fact(entry, False), Fact(1 - entry, False)]
        return self._registered(node, entry)

    def _summary(self, node: Call, name: str) -> Expr:
        symbol = self.stand_in(node, name)
        if node.name != "min":
            self.facts.append(Fact(symbol - self(Call("min", node.args)), False))
        return symbol

    def stand_in(self, node: Node, like: str = "") -> Expr:
        """A symbol that is shown as this tree, and ranges as the name `like` does."""
        domain = domain_of(self.model, like)
        low = rational(domain.low)
        positive = low is not None and (
            low > 0 or (low == 0 and (not domain.includes_low or like in self.unknown_names))
        )
        symbol = sympy.Symbol(source(node), real=True, **({"positive": True} if positive else {}))
        if like in self._order and symbol.name not in self._order:
            self._order.insert(self._order.index(like) + isinstance(node, Call), symbol.name)
        return self._registered(node, symbol, like)

    def _registered(self, node: Node, expr: Expr, like: str = "") -> Expr:
        self.symbols[node], self.shown[expr] = expr, node
        for bound in domain_of(self.model, like).bounds(node):
            self.facts += self.facts_in(bound)
        return expr

    def facts_in(self, comparison: Node) -> Iterator[Fact]:
        if isinstance(comparison, tree.Relation) and (sign := comparison.operators[0])[0] in "<>":
            left, right = map(self, comparison.operands)
            yield Fact(left - right if ">" in sign else right - left, "=" not in sign)

    def by_summaries(self, expr: Expr, unknowns: Collection[Expr]) -> Expr:
        """With each statistic in terms of the summaries that the query states: ∑xᵢ = n x̄."""
        scope = Scope(self.model, self.query, ())
        statistics = (total for total in expr.atoms(sympy.Sum) if not total.has(*unknowns))
        stated = {total: scope(self.show(total)) for total in statistics}
        given = {as_written(self.model, summary) for summary in self.query.summaries}
        unstated = {s for s, node in scope.shown.items() if isinstance(node, Reduction) and node not in given}
        stated = {total: value for total, value in stated.items() if unstated.isdisjoint(value.free_symbols)}
        ours = {s: self(scope.shown[s]) for value in stated.values() for s in value.free_symbols}
        return expr.xreplace({total: value.xreplace(ours) for total, value in stated.items()})

    def with_sigmoids(self, expr: Expr) -> Expr:
        """With the exponentials in each sum turned back into the chances that the model predicts."""
        parts = (part for v in self.model.variables.values() for part in tree.walk(v.distribution))
        swaps: dict[Expr, Expr] = {}
        for part in parts:
            letters = [Name(name) for name in names_in(part) if name in self.model.counts]
            if isinstance(part, Call) and part.name == "sigmoid" and letters:
                logit, chance = self(part.args[0]), sympy.IndexedBase(source(part))[tuple(map(self, letters))]
                self.shown[chance] = part
                swaps |= {sympy.exp(-logit): 1 / chance - 1, sympy.exp(logit): chance / (1 - chance)}
        sums = (total for total in expr.atoms(sympy.Sum) if total.has(*swaps))
        return expr.xreplace({s: sympy.Sum(factored(s.function.xreplace(swaps)), *s.limits) for s in sums})

    def with_means(self, expr: Expr) -> Expr:
        """With each ∑xᵢ as n x̄."""
        means = {}
        for total in expr.atoms(sympy.Sum):
            match self.show(total):
                case Reduction("sum", Index(Name(name) as sample, (_,)), _, _, Node() as size) if (
                    len(name) == 1
                ):
                    means[total] = self(size) * self(Call("mean", (sample,)))
        return expr.xreplace(means)

"""A problem's algebra as it is set for taking derivatives."""

from collections.abc import Collection

import sympy

from symbayes.distributions.domains import Domain
from symbayes.engine.algebra.context import Scope
from symbayes.engine.algebra.folding import as_written
from symbayes.engine.algebra.rearranging import factored
from symbayes.engine.algebra.tidying import SignTidier
from symbayes.expr import tree
from symbayes.expr.symbolic import Converter, Expr
from symbayes.expr.tree import Call, Index, Name, Node, Reduction, names_in
from symbayes.model.structure import Model, Query


class CalculusScope(Scope):
    """Sums over the data are pushed through only on request, and Γ and its kin have their derivatives."""

    show: SignTidier

    def __init__(self, model: Model, query: Query, unknowns: Collection[str]) -> None:
        super().__init__(model, query, [Name(name) for name in unknowns])
        self.show = SignTidier(self._order, self.shown, unknowns)
        for summary in query.summaries:
            written = as_written(model, summary)
            self.shown[self(written)] = written

    def _reading_order(self, data: list[str], parameters: tuple[str, ...]) -> list[str]:
        return [*data, *self.model.counts.values(), *parameters]

    def _ignores_zero(self, name: str, domain: Domain) -> bool:
        """Data of 0 may move a maximum to the boundary, which is examined apart from the interior."""
        return name in self.unknown_names

    def __call__(self, node: Node) -> Expr:
        match node:
            case Call("mean" | "median" | "max" | "min", (sample,)) if not isinstance(sample, Name):
                return self.stand_in(node)
        atom = self._atom(node)
        return Converter.__call__(self, node) if atom is None else atom

    def by_summaries(self, expr: Expr, unknowns: Collection[Expr]) -> Expr:
        """The expression with each statistic in terms of the summaries that the query states: ∑xᵢ = n x̄."""
        swaps = {}
        for total in expr.atoms(sympy.Sum):
            if total.has(*unknowns):
                continue
            stated = self.total(total.function, total.limits[0][0].name)
            if not self._unstated(stated):
                swaps[total] = stated.xreplace({s: self(self.shown[s]) for s in self._statistics_in(stated)})
        return expr.xreplace(swaps)

    def with_sigmoids(self, expr: Expr) -> Expr:
        """With the exponentials in each sum turned back into the probabilities that the model predicts."""
        parts = (part for v in self.model.variables.values() for part in tree.walk(v.distribution))
        swaps: dict[Expr, Expr] = {}
        for part in parts:
            if (
                isinstance(part, Call)
                and part.name == "sigmoid"
                and self.model.counts.keys() & names_in(part)
            ):
                logit, predicted = self(part.args[0]), self._register(part)
                swaps |= {sympy.exp(-logit): 1 / predicted - 1, sympy.exp(logit): predicted / (1 - predicted)}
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

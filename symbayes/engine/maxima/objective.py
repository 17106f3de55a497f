"""The function that is maximized, and what is found out about each unknown."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field

import sympy

from symbayes.engine.algebra.calculus import CalculusScope
from symbayes.engine.algebra.derivatives import derivative_of
from symbayes.engine.algebra.logs import term_of
from symbayes.engine.algebra.signs import End, Fact, Signs, linear_parts
from symbayes.expr import tree
from symbayes.expr.build import add, terms_of
from symbayes.expr.symbolic import Expr
from symbayes.expr.tree import Node
from symbayes.plan.maxima.answers import Kind
from symbayes.plan.maxima.closed_form import Differentiation, Maximization, Range

Ends = tuple[End, End]


@dataclass(frozen=True)
class Peak:
    """The best value of one unknown, by the `rule`, so long as the expressions in `needs` are positive.

    A flat maximum has a `plateau`. An integer has the `crossing` where its ratio is 1, with the lowest
    value allowed: a crossing that is itself an integer ties with the one before it.
    """

    unknown: Expr
    at: Expr | None
    rule: Maximization
    needs: tuple[Expr, ...] = ()
    kind: Kind = "interior"
    plateau: tuple[Expr, Expr] | None = None
    crossing: tuple[Expr, Expr] | None = None
    abbreviations: Mapping[Expr, Expr] = field(default_factory=dict)


@dataclass(frozen=True)
class Objective:
    """A log-likelihood or log-posterior without its constants. `function` is its name: ℓ(θ).

    `signs` knows all that holds strictly inside the `constraints`. `likelihood` names the function before
    the log was taken, if it has a name. The `assumed` symbols are taken to be positive.
    """

    function: tree.Apply
    likelihood: tree.Apply | None
    terms: tuple[Expr, ...]
    unknowns: tuple[Expr, ...]
    integers: frozenset[Expr]
    constraints: tuple[Fact, ...]
    signs: Signs
    symbols: CalculusScope
    assumed: tuple[Expr, ...] = ()

    def show(self, expr: Expr) -> Node:
        self.symbols.show.signs = self.signs
        return self.symbols.show(expr)

    def show_sum(self, terms: Iterable[Expr]) -> Node:
        """The sum of the terms in the order given, which sympy would not keep."""
        return add(*(term_of(part).node for term in terms if term != 0 for part in terms_of(self.show(term))))

    def show_range(self, ends: Ends) -> Range:
        low, high = (None if end.at.is_infinite else self.show(end.at) for end in ends)
        return low, high

    def name_derivative(self, unknown: Expr, order: int = 1) -> tree.Derivative:
        return tree.Derivative(self.function, self.show(unknown), order, partial=len(self.unknowns) > 1)

    def differentiate(self, unknown: Expr) -> tuple[list[Expr], Differentiation]:
        """The derivative of each term that has one, and the rule that shows their sum."""
        terms = [derivative for term in self.terms if (derivative := derivative_of(term, unknown)) != 0]
        has_kinks = any(term.has(sympy.sign) for term in terms)
        return terms, Differentiation(self.name_derivative(unknown), self.show_sum(terms), has_kinks)

    def ends(self, unknown: Expr, ignoring: Iterable[Expr] = ()) -> Ends:
        """The tightest bounds that do not turn on the unknowns to ignore."""
        found: dict[int, list[End]] = {1: [], -1: []}
        for constraint in self.constraints:
            line = None if constraint.expr.has(*ignoring) else linear_parts(constraint.expr, unknown)
            if line and (side := self.signs.direction(line[0])):
                found[side].append(End(sympy.expand_mul(-line[1] / line[0], deep=False), constraint.strict))
        return self._tightest(found[1], 1), self._tightest(found[-1], -1)

    def _tightest(self, ends: list[End], side: int) -> End:
        kept: list[End] = []
        for end in sorted(ends, key=lambda end: not end.strict):
            if not any(self._reaches(other, end, side) for other in kept):
                kept = [other for other in kept if not self._reaches(end, other, side)] + [end]
        if len(kept) < 2:
            return kept[0] if kept else End(-side * sympy.oo)
        extreme = (sympy.Max if side > 0 else sympy.Min)(*(end.at for end in kept), evaluate=False)
        return End(extreme, all(end.strict for end in kept))

    def _reaches(self, end: End, other: End, side: int) -> bool:
        return end.at == other.at or self.signs.direction(side * (end.at - other.at)) > 0

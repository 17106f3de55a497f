"""One attempt at a problem: in symbols, which serves every version, or with its numbers."""

from collections.abc import Collection, Iterable, Sequence

from symbayes.distributions.forms import DENSITY, is_kernel
from symbayes.engine.algebra.bounds import Interval, interval_for
from symbayes.engine.algebra.context import Scope
from symbayes.engine.algebra.folding import entries_of, pruned, worked_out
from symbayes.engine.algebra.terms import Kernel
from symbayes.engine.forms import vector_sizes
from symbayes.engine.joint import Factor, Joint
from symbayes.engine.statistics import Numbers
from symbayes.errors import Unsupported
from symbayes.expr import tree
from symbayes.expr.symbolic import Expr
from symbayes.expr.tree import Name, Node, Vector, names_in
from symbayes.model.problems import relevant
from symbayes.model.ranges import distributions_in
from symbayes.model.structure import Problem


class Context:
    """A problem's symbols and numbers. `unknowns` are those without a prior, if there are any."""

    def __init__(self, problem: Problem, with_numbers: bool, unknowns: Sequence[str] = ()) -> None:
        self.problem, self.model, self.query = problem, problem.model, problem.query
        self.with_numbers = with_numbers
        sizes = vector_sizes(problem)
        hidden = [name for name in relevant(self.model, self.query) if name not in self.query.observed]
        self.numbers = Numbers(problem, hidden=() if unknowns else hidden)
        self._lists = {name: entries_of(Name(name), sizes[name]).items for name in hidden if name in sizes}
        names = dict.fromkeys([*hidden, *unknowns])
        self.scope = Scope(self.model, self.query, [entry for name in names for entry in self._entries(name)])

    def is_list(self, name: str) -> bool:
        """Whether the unknown is a list of known length, such as a point of the simplex."""
        return name in self._lists

    def _entries(self, name: str) -> tuple[Node, ...]:
        return self._lists.get(name, (Name(name),))

    def symbols(self, *names: str) -> list[Expr]:
        """The symbol of each unknown, or of each of its entries."""
        return [self.scope(entry) for name in names for entry in self._entries(name)]

    def random_in(self, *nodes: Node) -> list[str]:
        """The random variables in them that are not observed."""
        variables, observed = self.model.variables, self.query.observed
        return [name for name in names_in(*nodes) if name in variables and name not in observed]

    def is_taken(self, name: str) -> bool:
        return name in self.model.variables or name in self.model.symbols

    def joint(self, wanted: Sequence[str] = (), events: Sequence[Node] = ()) -> Joint:
        """The joint density of the data and the `wanted` variables, given these events too."""
        fixed = {name: value for name, value in self.problem.values.items() if not isinstance(value, Vector)}
        return Joint(self.problem, fixed, wanted, events)

    def is_normalized(self, factor: Factor) -> bool:
        """Whether its formula integrates to 1, as a `Density` or a truncated family need not."""
        return factor.family != DENSITY and factor.variable not in names_in(*self.model.assumptions)

    def fill(self, node: Node) -> Node:
        """The node with the numbers in, if this attempt uses them."""
        return pruned(worked_out(self.numbers(node))) if self.with_numbers else node

    def expr(self, node: Node) -> Expr:
        """The node in sympy. Sums over the data become statistics first, so a long sample costs no more."""
        expr = self.scope(node)
        return self.scope(self.fill(self.scope.show(expr))) if self.with_numbers else expr

    def kernel(self, expr: Expr, symbols: Collection[Expr]) -> Kernel:
        """The expression taken apart by how it depends on the symbols."""
        return Kernel(symbols, self.scope.typical).multiply(expr)

    def interval(self, name: str, limits: Iterable[Node]) -> Interval | None:
        """The ends that the limits leave for the unknown. A simplex has none."""
        if self.is_list(name):
            if any(name in names_in(limit) and limit.at for limit in limits):
                remedy = f"Ask about one entry, such as {name}[1]."
                raise Unsupported(f"a region of {name} cannot be integrated", remedy)
            return None
        low, high = interval_for(Name(name), limits, self.scope)
        return self.fill(low), self.fill(high)

    def is_numeric(self, nodes: Iterable[Node], unknowns: Iterable[str]) -> bool:
        """Whether all their names are these unknowns, or else lists of data and their indices."""
        return set(names_in(*nodes)) <= {*unknowns, *self.model.counts, *self.numbers.evaluate.values}

    def conditions_to_state(self, conditions: Iterable[Node], is_moment: bool = False) -> tuple[Node, ...]:
        """Those that an integral needs to be finite. Under the families' priors, only a moment needs any."""
        if not is_moment and not any(map(is_kernel, distributions_in(self.model))):
            return ()
        unknowns = {self.scope.shown[symbol] for symbol in self.scope.unknowns}
        return tuple(condition for condition in conditions if unknowns.isdisjoint(tree.walk(condition)))

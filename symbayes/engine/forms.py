"""The form of a problem: what is left of it once the numbers that can stay symbols are taken out.

Problems of one form have the same working in symbols, so the engine derives that once.
"""

from abc import ABC, abstractmethod
from collections.abc import Mapping
from dataclasses import dataclass
from functools import lru_cache

from symbayes.distributions.capabilities import lists_probabilities
from symbayes.distributions.densities import support_of
from symbayes.engine.algebra.folding import entries_of, spread
from symbayes.expr import tree
from symbayes.expr.tree import Dist, Name, Node, Vector, names_in
from symbayes.model.ranges import demands, domain_of
from symbayes.model.structure import Model, Problem, Query
from symbayes.plan.rule import Solution


@dataclass(frozen=True)
class Form:
    """`structure` has the values that pick a branch or an outcome, and `sizes` the length of each list.

    `known` are all the names that have a value.
    """

    model: Model
    query: Query
    structure: tuple[tuple[str, Node], ...]
    sizes: tuple[tuple[str, int], ...]
    known: frozenset[str]

    @property
    def problem(self) -> Problem:
        """The problem with every other name left as a symbol."""
        lists = {name: entries_of(Name(name), size) for name, size in self.sizes}
        return Problem(self.model, self.query, dict(self.structure) | lists, {}, {})


class Method(ABC):
    """Solves the problems of one form: once in symbols, and then by putting their numbers into that."""

    def __init__(self, form: Form) -> None:
        self.form = form

    @abstractmethod
    def solve(self, problem: Problem) -> Solution:
        """The solution of one problem of this form."""


def form_of(problem: Problem) -> Form:
    structure, sizes = structural_values(problem), vector_sizes(problem)
    return Form(
        problem.model, problem.query, (*structure.items(),), (*sizes.items(),), frozenset(problem.values)
    )


def structural_values(problem: Problem) -> dict[str, Node]:
    """The values that decide what form the density takes, and so cannot stay symbols."""
    names = _structural_names(problem.model)
    return {
        name: value
        for name, value in problem.values.items()
        if name in names and not isinstance(value, Vector)
    }


@lru_cache(maxsize=256)
def _structural_names(model: Model) -> set[str]:
    names = {name for name, variable in model.variables.items() if variable.yes_no}
    for name, variable in model.variables.items():
        for part in tree.walk(variable.distribution):
            if isinstance(part, tree.IfElse):
                names.update(names_in(part.condition))
            if isinstance(part, Dist) and (lists_probabilities(part) or not support_of(part)):
                names.add(name)
    return names


def vector_sizes(problem: Problem) -> dict[str, int]:
    """The length of each name that is one list, such as a Dirichlet's, and not a sample."""
    model = problem.model
    lists = {
        name: len(value.items)
        for name, value in problem.values.items()
        if isinstance(value, Vector) and not _is_sample(model, name)
    }
    if not (lists or _writes_a_list(model)):
        return {}  # before any domain is sought, since that may need sympy
    if not any(domain_of(model, name).axes for name in (*model.variables, *model.symbols)):
        return {}
    sizes = {name: size for name, size in lists.items() if domain_of(model, name).axes == 1}
    for _ in range(2):
        for name, variable in model.variables.items():
            for dist in (leaf for leaf in tree.leaves(variable.distribution) if isinstance(leaf, Dist)):
                axes = domain_of(model, name).axes and not variable.index
                group = [
                    *([Name(name)] if axes else []),
                    *(arg for _, arg, domain in demands(dist) if domain.axes),
                ]
                known = [spread(part, entries_by_name(sizes)) for part in group]
                size = next((len(part.items) for part in known if isinstance(part, Vector)), None)
                sizes |= {
                    part.text: size
                    for part in group
                    if size and isinstance(part, Name) and part.text not in sizes
                }
    return sizes


@lru_cache(maxsize=256)
def _writes_a_list(model: Model) -> bool:
    parts = (part for variable in model.variables.values() for part in tree.walk(variable.distribution))
    return any(isinstance(part, Vector) for part in parts)


def _is_sample(model: Model, name: str) -> bool:
    return name in model.variables and model.variables[name].index is not None


def entries_by_name(sizes: Mapping[str, int]) -> dict[Node, Vector]:
    return {Name(name): entries_of(Name(name), size) for name, size in sizes.items()}

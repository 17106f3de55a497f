"""What the versions of an exercise share: its working in symbols, derived once."""

from dataclasses import dataclass
from functools import cached_property, lru_cache

import sympy

from symbayes.engine.folding import entries_of
from symbayes.engine.forms import structural_values, vector_sizes
from symbayes.engine.maxima.climbing import Climb, climb
from symbayes.engine.maxima.density import Density, density_of
from symbayes.engine.maxima.opening import Opening, opening
from symbayes.model.ranges import domain_of
from symbayes.model.structure import Model, Problem, Query
from symbayes.notation.tree import Index, Name, Node, Vector, names_in


@dataclass(frozen=True, eq=False)
class Plan:
    model: Model
    query: Query
    density: Density

    @cached_property
    def opening(self) -> Opening:
        return opening(self.model, self.query, self.density)

    @cached_property
    def climb(self) -> Climb:
        return climb(self.opening.objective)

    @cached_property
    def has_many_coefficients(self) -> bool:
        """Three in one sum over the data have formulas too long to read, so the numbers go in first."""
        objective = self.opening.objective
        sums = (total for term in objective.terms for total in term.atoms(sympy.Sum))
        return any(sum(map(total.has, objective.unknowns)) > 2 for total in sums)


def unknowns_of(problem: Problem) -> tuple[str, ...]:
    """The names in the targets, but for those that only scale them, as t does in exp(-λ t)."""
    model, targets = problem.model, problem.query.targets
    bare = {names_in(target)[0] for target in targets if isinstance(target, Name | Index)}
    return tuple(
        name
        for name in names_in(*targets)
        if name in bare
        or (name in _parameters(model) and name not in (*problem.values, *problem.query.observed))
    )


@lru_cache(maxsize=256)
def _parameters(model: Model) -> frozenset[str]:
    used = names_in(*(variable.distribution for variable in model.variables.values()))
    return frozenset(
        {
            *model.variables,
            *(name for name in used if name not in model.counts and not domain_of(model, name).whole),
        }
    )


def plan_for(problem: Problem, unknowns: tuple[str, ...]) -> Plan:
    fixed = {name: value for name, value in structural_values(problem).items() if name not in unknowns}
    for name, value in problem.query.values.items():
        if isinstance(value, Vector) and domain_of(problem.model, name).axes and names_in(value):
            fixed[name] = value
    sizes = tuple(vector_sizes(problem).items())
    return _plan(problem.model, problem.query, unknowns, tuple(fixed.items()), sizes)


@lru_cache(maxsize=256)
def _plan(
    model: Model,
    query: Query,
    unknowns: tuple[str, ...],
    fixed: tuple[tuple[str, Node], ...],
    sizes: tuple[tuple[str, int], ...],
) -> Plan:
    shapes = {name: entries_of(Name(name), size) for name, size in sizes}
    outline = Problem(model, query, {**shapes, **dict(fixed)}, {}, {})
    return Plan(model, query, density_of(outline, dict(fixed), unknowns))

"""What the problems of one form share: the working in symbols, derived once."""

from dataclasses import replace
from functools import cached_property

import sympy

from symbayes.engine.forms import Form
from symbayes.engine.maxima.density import target_density
from symbayes.engine.maxima.logarithm import LogDensity, take_logarithm
from symbayes.engine.maxima.profile_likelihood import Profile, profile_out
from symbayes.expr.tree import Index, Name, Vector, names_in
from symbayes.model.ranges import domain_of
from symbayes.plan.rule import InGeneral


class GeneralSolution:
    """The density of one form, its log and its maximum, each derived when it is first needed."""

    def __init__(self, form: Form, unknowns: tuple[str, ...]) -> None:
        self.model, self.query = form.model, form.query
        fixed = {name: value for name, value in form.structure if name not in unknowns}
        for name, value in form.query.values.items():
            if isinstance(value, Vector) and domain_of(form.model, name).axes and names_in(value):
                fixed[name] = value
        outline = replace(form, structure=()).problem
        self.target = target_density(replace(outline, values={**outline.values, **fixed}), fixed, unknowns)

    @cached_property
    def log_density(self) -> LogDensity:
        return take_logarithm(self.model, self.query, self.target)

    @cached_property
    def profile(self) -> Profile:
        return profile_out(self.log_density.objective, is_general=True)

    @cached_property
    def opening(self) -> InGeneral:
        """The rules from the model to the objective."""
        return InGeneral((self.log_density.density, *self.log_density.logarithm))

    @cached_property
    def opening_of_profile(self) -> InGeneral:
        """As much of the opening as the profile uses. A ratio of likelihoods needs no logarithm."""
        objective = self.log_density.objective
        if objective.likelihood and objective.integers == set(objective.unknowns):
            return InGeneral((self.log_density.density,))
        return self.opening

    @cached_property
    def has_many_coefficients(self) -> bool:
        """Three in one sum over the data have formulas too long to read, so the numbers go in first."""
        objective = self.log_density.objective
        sums = (total for term in objective.terms for total in term.atoms(sympy.Sum))
        return any(sum(map(total.has, objective.unknowns)) > 2 for total in sums)


def unknowns_of(form: Form) -> tuple[str, ...]:
    """The names in the targets, but for those that only scale them, as t does in exp(-λ t)."""
    model, query = form.model, form.query
    bare = {names_in(target)[0] for target in query.targets if isinstance(target, Name | Index)}
    used = names_in(*(variable.distribution for variable in model.variables.values()))
    parameters = {name for name in used if name not in model.counts and not domain_of(model, name).whole}
    free = {*model.variables, *parameters} - {*form.known, *query.observed}
    return tuple(name for name in names_in(*query.targets) if name in bare or name in free)

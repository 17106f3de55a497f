"""`mle`, `map`, `likelihood` and `log_likelihood`.

The working is derived once in symbols for each form. Numbers that meet its conditions are then put into
its formula. Other numbers go in first, and the working is done again; what still has no closed form is
found by a search.
"""

from dataclasses import replace
from functools import cached_property

from symbayes.engine.forms import Form, Method
from symbayes.engine.maxima.answers import UNIQUE, Maximum, estimate_targets, hat_of
from symbayes.engine.maxima.closed_form import (
    check_conditions,
    maximize_by_formula,
    maximize_with_numbers_first,
)
from symbayes.engine.maxima.general import GeneralSolution, unknowns_of
from symbayes.engine.maxima.likelihoods import LikelihoodFunction
from symbayes.engine.maxima.simplex import SimplexMaximum
from symbayes.engine.statistics import Numbers
from symbayes.expr.build import relation
from symbayes.expr.tree import Node
from symbayes.model.ranges import domain_of
from symbayes.model.structure import Problem
from symbayes.plan.maxima.objective import ConditionFails
from symbayes.plan.rule import Plan, Solution


class ScalarMaximum(Method):
    """The maximum over unknowns that each have a range of their own."""

    def __init__(self, form: Form) -> None:
        super().__init__(form)
        self._general = GeneralSolution(form, unknowns_of(form))
        self._targets = self._general.target.entries(*form.query.targets)

    def solve(self, problem: Problem) -> Solution:
        numbers = Numbers(problem, self._general.target.unknowns)
        return estimate_targets(self._targets, self._maximize(numbers), numbers)

    def _maximize(self, numbers: Numbers) -> Maximum:
        general, objective = self._general, self._general.log_density.objective
        if general.has_many_coefficients and (maximum := maximize_with_numbers_first(objective, numbers)):
            return maximum.after(general.opening)
        failure: Plan = ()
        if not general.profile.remaining:
            verdicts = check_conditions(general.profile, numbers)
            failed = next((condition for condition, holds in verdicts.items() if holds is False), None)
            if failed is None:
                return maximize_by_formula(general.profile, numbers, verdicts).after(
                    general.opening_of_profile
                )
            failure = (ConditionFails(self._usual_results, failed, numbers.fill(failed).inputs),)
        maximum = maximize_with_numbers_first(objective, numbers) or self._search(numbers)
        return maximum.after(general.opening, *failure)

    @cached_property
    def _usual_results(self) -> tuple[Node, ...]:
        estimators = self._general.profile.estimators
        return tuple(relation(each.hat, "=", each.formula) for each in estimators if each.formula)

    def _search(self, numbers: Numbers) -> Maximum:
        """The maximum by a search: over the unknowns that have no closed form, or failing that over all."""
        from symbayes.engine.maxima.numerical import maximize_by_search  # SciPy is slow to import

        objective, profile = self._general.log_density.objective, self._general.profile
        if profile.remaining and profile.best and profile.kind != "unbounded":
            trial = Numbers(numbers.problem, numbers.unknowns)
            found = maximize_by_search(objective, trial, profile)
            for unknown, estimate in found.point.items():
                for name in (unknown, hat_of(unknown)):
                    trial.learn(name, estimate.exact, estimate.value)
            if found.kind in UNIQUE and False not in check_conditions(profile, trial).values():
                rest = maximize_by_formula(profile, trial, {}, found.plan)
                kind = rest.kind if found.kind == "interior" else found.kind
                return replace(rest, point={**found.point, **rest.point}, kind=kind)
        return maximize_by_search(objective, numbers)


class Maxima(Method):
    """Hands each form to the method that fits it."""

    def __init__(self, form: Form) -> None:
        super().__init__(form)
        self._method: Method
        if form.query.traits.is_function:
            self._method = LikelihoodFunction(form)
        elif any(domain_of(form.model, name).total for name in unknowns_of(form)):
            self._method = SimplexMaximum(form)
        else:
            self._method = ScalarMaximum(form)

    def solve(self, problem: Problem) -> Solution:
        return self._method.solve(problem)


METHOD = Maxima

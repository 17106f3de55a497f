"""The best probabilities for several categories, which must add up to 1: a Lagrange multiplier."""

from dataclasses import dataclass, replace

import numpy as np
import sympy

from symbayes.engine.algebra.context import unused_name
from symbayes.engine.algebra.folding import entries_of
from symbayes.engine.algebra.logs import term_of
from symbayes.engine.algebra.simplifying import simplest
from symbayes.engine.forms import Form, Method, form_of
from symbayes.engine.maxima.answers import Maximum, estimate_targets, hat_of
from symbayes.engine.maxima.general import GeneralSolution, unknowns_of
from symbayes.engine.maxima.logarithm import name_density
from symbayes.engine.statistics import Numbers
from symbayes.errors import Refusal, Unsupported
from symbayes.expr import tree
from symbayes.expr.arithmetic import Array, as_array
from symbayes.expr.build import CONST, ONE, ZERO, add, call, mul, number, relation, sub
from symbayes.expr.plain import source
from symbayes.expr.tree import Apply, Div, Index, Name, Node, Reduction, Vector, names_in
from symbayes.model.structure import Problem
from symbayes.plan.maxima.answers import Estimate
from symbayes.plan.maxima.objective import Logarithm
from symbayes.plan.maxima.simplex import (
    CategoryWeights,
    Concavity,
    LagrangeMultiplier,
    Lagrangian,
    NoWeights,
    Proportions,
    WeightValues,
)
from symbayes.plan.rule import InGeneral, Plan, Solution


@dataclass(frozen=True)
class _Weights:
    """The `opening` reaches ∑ cⱼ log pⱼ, where name = formula is c. The `solution` needs each cⱼ positive."""

    name: Node
    formula: Node
    opening: InGeneral
    solution: InGeneral


class SimplexMaximum(Method):
    """The maximum over one list of probabilities."""

    def __init__(self, form: Form) -> None:
        super().__init__(form)
        name, *others = unknowns_of(form)
        if others:
            cause = "a list of probabilities cannot be maximized together with other unknowns"
            raise Unsupported(cause, "Ask about each in turn.")
        if form.query.kind == "map" and not all(isinstance(target, Name) for target in form.query.targets):
            cause = "the mode of a part of a list, or of a function of it, is not that of the whole list"
            raise Unsupported(cause, f"Ask for map({name} | ...), or for the posterior of one entry.")
        self._unknown = Name(name)
        self._weights: dict[Form, _Weights] = {}

    def solve(self, problem: Problem) -> Solution:
        unknown, form = self._unknown, self._sized_form(problem)
        if form not in self._weights:
            self._weights[form] = _derive_weights(GeneralSolution(form, (unknown.text,)), unknown)
        weights, numbers = self._weights[form], Numbers(problem, (unknown.text,))
        counts, (filled, inputs) = numbers.value(weights.formula), numbers.fill(weights.formula)
        if counts is None:
            maximum = _in_symbols(unknown, filled).after(weights.solution)
        else:
            maximum = _proportions(unknown, as_array(counts)).after(
                WeightValues(weights.name, inputs, filled, counts)
            )
            if min(as_array(counts)) > 0:
                maximum = maximum.after(weights.solution)
        targets = [part for t in form.query.targets for part in (maximum.point if t == unknown else [t])]
        return estimate_targets(targets, maximum.after(weights.opening), numbers)

    def _sized_form(self, problem: Problem) -> Form:
        """The form with its number of categories. Where nothing says that, the highest one drawn does."""
        lists = [value for name, value in problem.values.items() if name in problem.query.observed]
        if self._unknown.text in dict(self.form.sizes) or not lists:
            return self.form
        numbers = Numbers(problem)
        drawn = [np.atleast_1d(np.array(numbers.value(value), dtype=object)) for value in lists]
        if any(x is None for values in drawn for x in values.flat):
            return self.form
        size = max(values.shape[1] if values.ndim > 1 else int(max(values)) for values in drawn)
        entries = entries_of(self._unknown, max(size, 2))
        return form_of(replace(problem, values={**problem.values, self._unknown.text: entries}))


def _derive_weights(general: GeneralSolution, p: Name) -> _Weights:
    read_off = _listed_weights if p in general.target.vectors else _unsized_weights
    opening, function, formula = read_off(general, p)
    j, multiplier, lagrangian = (unused_name(general.model, letter) for letter in ("j", "lambda", "F"))
    c = formula if isinstance(formula, Name) else unused_name(general.model, "c")
    c_j, p_j = Index(c, (j,)), Index(p, (j,))
    objective, total = Reduction("sum", mul(c_j, call("log", p_j)), j), Reduction("sum", c_j, j)
    weights = CategoryWeights(function, add(objective, CONST), c, None if c == formula else formula)
    constrained = add(objective, mul(multiplier, sub(ONE, Reduction("sum", p_j, j))))
    gradient = Lagrangian(Apply(lagrangian, (p,)), constrained, p_j, sub(Div(c_j, p_j), multiplier))
    solved = LagrangeMultiplier(gradient, Div(c_j, multiplier), multiplier, total, hat_of(p), Div(c, total))
    return _Weights(c, formula, InGeneral((*opening, weights)), InGeneral((solved, Concavity())))


def _listed_weights(general: GeneralSolution, p: Name) -> tuple[Plan, Apply, Node]:
    """The rules that reach the objective, its name, and the list of the factors on each log pⱼ."""
    objective = general.log_density.objective
    weights = dict.fromkeys(objective.unknowns, sympy.S.Zero)
    for term in objective.terms:
        weight, shape = term.as_independent(*weights, as_Add=False)
        if not (isinstance(shape, sympy.log) and shape.args[0] in weights):
            raise _not_by_counts(p)
        weights[shape.args[0]] += weight
    formula = Vector(tuple(map(objective.show, weights.values())))
    names = (name for name in map(Name, names_in(formula)) if formula == entries_of(name, len(weights)))
    return general.opening.plan, objective.function, next(names, formula)


def _unsized_weights(general: GeneralSolution, p: Name) -> tuple[Plan, Apply, Node]:
    """The same for any number of categories, where the density has the form ∏ pᶜ."""
    powers = []
    for factor in term_of(general.target.density.formula).above:
        match factor:
            case tree.Call("prod", (tree.Pow(base, power),)) if base == p:
                powers.append(power)
            case _ if p.text in names_in(factor):
                raise _not_by_counts(p)
    density, function, argument = name_density(general.model, general.query, general.target)
    return (density, Logarithm(function, argument)), function, add(*powers)


def _not_by_counts(p: Name) -> Unsupported:
    remedy = f"Give the data as a list, or their counts as a Multinomial(n, {p.text})."
    return Unsupported(f"the maximum over the list {p.text} cannot be derived in this form", remedy)


def _in_symbols(p: Name, weights: Node) -> Maximum:
    if not isinstance(weights, Vector):
        estimate = Estimate(Div(weights, call("sum", weights)))
        return Maximum((), {p: estimate}, conditions=(relation(weights, ">", ZERO),))
    parts = list(map(simplest, weights.items))
    total, entries = simplest(add(*parts)), entries_of(p, len(parts)).items
    point = {entry: Estimate(Div(part, total)) for entry, part in zip(entries, parts, strict=True)}
    return Maximum((), point, conditions=tuple(relation(part, ">", ZERO) for part in parts if names_in(part)))


def _proportions(p: Name, counts: Array) -> Maximum:
    entries = entries_of(p, len(counts)).items
    if min(counts) < 0:
        cause = f"the posterior density is unbounded where {source(entries[int(np.argmin(counts))])} nears 0"
        raise Refusal(f"{cause}, so it has no mode", "Use a prior with every entry at least 1, or ask for E.")
    if not any(counts):
        return Maximum((NoWeights(),), dict.fromkeys(entries, Estimate(None)), "flat")
    empty = tuple(entry for entry, count in zip(entries, counts, strict=True) if not count)
    rule = Proportions(hat_of(p), counts, counts.sum(), counts / sum(counts), empty)
    point = {entry: Estimate(number(x), x) for entry, x in zip(entries, rule.proportions, strict=True)}
    return Maximum((rule,), point, "boundary" if empty else "interior")

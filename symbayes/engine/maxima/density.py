"""The likelihood, or the likelihood times the prior, as one formula in the unknowns."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace

from symbayes.distributions.forms import DENSITY, FORMS
from symbayes.engine.algebra.bounds import interval_for
from symbayes.engine.algebra.context import Scope
from symbayes.engine.integration.exact import Diverges, integrate_exactly
from symbayes.engine.joint import Case, Factor, Joint
from symbayes.errors import NeedsNumbers, Refusal, Unsupported
from symbayes.expr import tree
from symbayes.expr.build import ONE, add, call, mul
from symbayes.expr.tree import Ask, Name, Node, Vector, names_in
from symbayes.model.structure import Model, Problem
from symbayes.plan.maxima.objective import Density, FactorKind, Marginal, Mixture, Product


@dataclass(frozen=True)
class TargetDensity:
    """The `density` as a function of the `unknowns`, which is zero outside the `constraints`.

    `given` is what it is conditioned on, and `vectors` has the entries of each list of known length.
    """

    unknowns: tuple[str, ...]
    density: Density
    constraints: tuple[Node, ...]
    given: tuple[Node, ...]
    vectors: Mapping[Node, Vector]

    def entries(self, *nodes: Node) -> list[Node]:
        """The nodes, with each list taken entry by entry."""
        return [part for n in nodes for part in (self.vectors[n].items if n in self.vectors else (n,))]


def _reached(joint: Joint, unknowns: Sequence[str]) -> set[str]:
    """The variables that the data depend on other than through the unknowns."""
    found = {*joint.query.observed, *names_in(*joint.events)} - {*unknowns}
    for name in reversed(joint.variables):
        if name in found:
            found.update(parent for parent in joint.variables[name].parents if parent not in unknowns)
    return found


def target_density(problem: Problem, fixed: Mapping[str, Node], unknowns: tuple[str, ...]) -> TargetDensity:
    """The likelihood, times the prior for a MAP, with any nuisance parameters integrated out."""
    joint, with_prior = Joint(problem, fixed, unknowns), problem.query.kind == "map"
    kept = set(joint.variables) if with_prior else _reached(joint, unknowns)
    cases = {
        tuple((name, value) for name, value in case.assignment.items() if name in kept): Case(
            case.assignment, tuple(factor for factor in case.factors if factor.variable in kept), case.limits
        )
        for case in joint.cases
    }
    first, *others = cases.values()
    if listed := [name for name in unknowns if name in first.assignment]:
        cause = f"{listed[0]} is discrete, and cannot be maximized together with a continuous unknown"
        raise Unsupported(cause, f"Ask about {listed[0]} alone, or give it a value.")
    limits = tuple(limit for limit in first.limits if all(limit in case.limits for case in others))
    own = (limit for case in cases.values() for limit in case.limits if limit not in limits)
    if not {*unknowns, *problem.query.observed}.isdisjoint(names_in(*own)):
        raise Unsupported("the parts of this mixture have different ranges", "Ask for the posterior instead.")
    origin: Mixture | Product
    if others:
        name = _mixed_name(joint, unknowns, with_prior)
        origin = Mixture(tuple(Name(variable) for variable, _ in next(iter(cases))))
    else:
        name = mul(*(_named(factor, unknowns) for factor in first.factors))
        origin = Product(tuple(_classify(problem.model, factor) for factor in first.factors))
    formula = _by_cases(add(*(case.formula for case in cases.values())), problem.model, unknowns)
    assumed = set(names_in(*problem.model.assumptions)) & kept - {*problem.query.observed}
    is_exact = not assumed and not any(f.is_prior and f.family == DENSITY for f in first.factors)
    density = Density(name, formula, origin, is_exact)
    target = TargetDensity(unknowns, density, limits, joint.given, joint.vectors)
    for nuisance in (name for name in reversed(joint.unknowns) if name in kept and name not in unknowns):
        target = _integrate_out(problem, target, Name(nuisance))
    return target


def _by_cases(node: Node, model: Model, unknowns: Sequence[str]) -> Node:
    """A draw that turns on an observed label has one factor for each label, to the power 0 or 1."""

    def switch(condition: Node) -> Node:
        match condition:
            case tree.Not(opposite):
                return tree.Add((ONE, tree.Neg(switch(opposite))))
            case tree.Index(Name(name)) if name in model.variables and model.variables[name].yes_no:
                return condition
        return call("indicator", condition)

    def settled(part: Node, condition: Node, holds: bool) -> Node:
        while isinstance(part, tree.IfElse) and part.condition == condition:
            part = part.then if holds else part.otherwise
        return tree.rebuilt(part, lambda child: settled(child, condition, holds))

    def lifted(body: Node) -> Node:
        choices = (part.condition for part in tree.walk(body) if isinstance(part, tree.IfElse))
        condition = next((c for c in choices if set(names_in(c)).isdisjoint(unknowns)), None)
        if condition is None:
            return body
        sides = ((True, condition), (False, tree.Not(condition)))
        return mul(
            *(tree.Pow(lifted(settled(body, condition, holds)), switch(when)) for holds, when in sides)
        )

    node = tree.rebuilt(node, lambda child: _by_cases(child, model, unknowns))
    match node:
        case tree.Call("indicator", (condition,)):
            return switch(condition)
        case tree.Reduction("prod", body):
            return replace(node, body=lifted(body))
    return node


def _integrate_out(problem: Problem, target: TargetDensity, nuisance: Name) -> TargetDensity:
    scope, density = Scope(problem.model, problem.query, [nuisance]), target.density
    try:
        interval = interval_for(nuisance, target.constraints, scope)
        integral = integrate_exactly(scope(density.formula), scope.unknowns, interval, scope)
    except Diverges:
        raise Refusal(f"the posterior is improper: its integral over {nuisance.text} is infinite") from None
    except NeedsNumbers:
        integral = None
    if integral is None:
        cause = f"{nuisance.text} cannot be integrated out in closed form"
        raise Unsupported(cause, f"List {nuisance.text} among the targets, or give it a value.")
    name, origin = tree.Integral(density.name, nuisance, *interval), Marginal(nuisance, integral.rule)
    return replace(
        target,
        density=Density(name, scope.show(integral.value), origin, density.is_exact),
        constraints=tuple(c for c in target.constraints if nuisance.text not in names_in(c)),
    )


def _named(factor: Factor, unknowns: Sequence[str]) -> Node:
    """p(x | μ), even where μ has no prior."""
    assert isinstance(factor.name, Ask)
    mentioned = (name for name in unknowns if name in names_in(factor.formula) and name != factor.variable)
    return replace(factor.name, given=tuple(dict.fromkeys((*map(Name, mentioned), *factor.name.given))))


def _mixed_name(joint: Joint, unknowns: Sequence[str], with_prior: bool) -> Node:
    random = tuple(Name(name) for name in unknowns if name in joint.variables)
    likelihood = Ask("p", joint.given, tuple(map(Name, unknowns)))
    return mul(likelihood, Ask("p", random)) if with_prior and random else likelihood


def _classify(model: Model, factor: Factor) -> tuple[FactorKind, str | None]:
    family = None if factor.family in FORMS else factor.family
    if factor.is_prior:
        return FactorKind.PRIOR, family
    if isinstance(factor.formula, tree.Reduction):
        return FactorKind.SAMPLE, family
    is_event = isinstance(factor.name, Ask) and factor.name.head == "P"
    is_discrete = is_event or (
        factor.variable in model.variables and model.variables[factor.variable].discrete
    )
    return FactorKind.PROBABILITY if is_discrete else FactorKind.DENSITY, family

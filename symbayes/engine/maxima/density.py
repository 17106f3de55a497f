"""The likelihood, or the likelihood times the prior, as one formula in the unknowns."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace

from symbayes.engine.bounds import interval_for
from symbayes.engine.events import NeedsNumbers
from symbayes.engine.integration.exact import Diverges, integrate_exactly
from symbayes.engine.joint import Case, Factor, Joint
from symbayes.engine.scope import Scope
from symbayes.errors import Refusal, in_prose
from symbayes.model.structure import Model, Problem
from symbayes.narration.integration import integration_phrase
from symbayes.notation import tree
from symbayes.notation.build import ONE, add, call, mul
from symbayes.notation.latex import math
from symbayes.notation.tree import Ask, Name, Node, Vector, names_in


@dataclass(frozen=True)
class Density:
    """`name` is what it is called, p(k | θ) p(θ), and `why` says where its `formula` comes from.

    Unless `is_exact`, the formula lacks a constant factor.
    """

    unknowns: tuple[str, ...]
    name: Node
    formula: Node
    why: str
    limits: tuple[Node, ...]
    given: tuple[Node, ...]
    vectors: Mapping[Node, Vector]
    is_exact: bool = True

    def entries(self, name: str) -> tuple[Node, ...]:
        return self.vectors[Name(name)].items if Name(name) in self.vectors else (Name(name),)


def _reached(joint: Joint, unknowns: Sequence[str]) -> set[str]:
    """The variables that the data depend on other than through the unknowns."""
    found = {*joint.query.observed, *names_in(*joint.events)} - {*unknowns}
    for name in reversed(joint.variables):
        if name in found:
            found.update(parent for parent in joint.variables[name].parents if parent not in unknowns)
    return found


def density_of(problem: Problem, fixed: Mapping[str, Node], unknowns: tuple[str, ...]) -> Density:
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
        raise Refusal(cause, f"Ask about {listed[0]} alone, or give it a value.")
    limits = tuple(limit for limit in first.limits if all(limit in case.limits for case in others))
    own = (limit for case in cases.values() for limit in case.limits if limit not in limits)
    if not {*unknowns, *problem.query.observed}.isdisjoint(names_in(*own)):
        raise Refusal("the parts of this mixture have different ranges", "Ask for the posterior instead.")
    if others:
        name, why = (
            _mixed_name(joint, unknowns, with_prior),
            f"sum over {in_prose(math(Name(n)) for n, _ in next(iter(cases)))}",
        )
    else:
        name, why = (
            mul(*(_named(factor, unknowns) for factor in first.factors)),
            _reason(problem.model, first.factors),
        )
    formula = _by_cases(add(*(case.formula for case in cases.values())), problem.model, unknowns)
    assumed = set(names_in(*problem.model.assumptions)) & kept - {*problem.query.observed}
    is_exact = not assumed and not any(
        factor.is_prior and factor.family == "Density" for factor in first.factors
    )
    density = Density(unknowns, name, formula, why, limits, joint.given, joint.vectors, is_exact=is_exact)
    for nuisance in (name for name in reversed(joint.unknowns) if name in kept and name not in unknowns):
        density = _without(problem, density, Name(nuisance))
    return density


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
        case tree.Big("prod", body):
            return replace(node, body=lifted(body))
    return node


def _without(problem: Problem, density: Density, nuisance: Name) -> Density:
    """With an unknown that has a prior integrated out."""
    scope = Scope(problem.model, problem.query, [nuisance])
    try:
        interval = interval_for(nuisance, density.limits, scope)
        area = integrate_exactly(scope(density.formula), scope.unknowns, interval, scope)
    except Diverges:
        raise Refusal(f"the posterior is improper: its integral over {nuisance.text} is infinite") from None
    except NeedsNumbers:
        area = None
    if area is None:
        cause = f"{nuisance.text} cannot be integrated out in closed form"
        raise Refusal(cause, f"List {nuisance.text} among the targets, or give it a value.")
    return replace(
        density,
        name=tree.Integral(density.name, nuisance, *interval),
        formula=scope.show(area.value),
        why=f"integrate {math(nuisance)} out: {integration_phrase(area.rule)}",
        limits=tuple(limit for limit in density.limits if nuisance.text not in names_in(limit)),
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


def _reason(model: Model, factors: Sequence[Factor]) -> str:
    def described(factor: Factor) -> str:
        family = factor.family if factor.family not in (None, "Density", "Choice") else ""
        if factor.is_prior:
            return f"the {family or 'stated'} prior"
        if isinstance(factor.formula, tree.Big):
            return f"independent {family} draws".replace("  ", " ")
        return f"the {family or 'stated'} {'probability' if _is_discrete(model, factor) else 'density'}"

    return in_prose(dict.fromkeys(map(described, factors))) if factors else "there are no data"


def _is_discrete(model: Model, factor: Factor) -> bool:
    is_event = isinstance(factor.name, Ask) and factor.name.head == "P"
    return is_event or (factor.variable in model.variables and model.variables[factor.variable].discrete)

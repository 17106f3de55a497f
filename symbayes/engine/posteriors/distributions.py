"""The marginal distribution of some unknowns: a member of a family, or else a formula for its density."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import sympy

from symbayes.distributions.densities import density_of, support_of
from symbayes.engine.algebra.bounds import Interval
from symbayes.engine.integration.exact import Diverges
from symbayes.engine.integration.simplify import tidy
from symbayes.engine.joint import Joint
from symbayes.engine.posteriors.context import Context
from symbayes.engine.posteriors.density import Integrand, PosteriorDensity
from symbayes.engine.posteriors.evaluation import work_out
from symbayes.engine.posteriors.integrals import add_integrals, integrate, region_of
from symbayes.engine.posteriors.updating import Improper, Named, collect_kernel, recognize_kernel
from symbayes.engine.queries.results import Amount
from symbayes.errors import NeedsNumbers, Refusal, TooLarge, Unsupported, in_prose
from symbayes.expr.arithmetic import known
from symbayes.expr.numbers import approximation
from symbayes.expr.tree import Ask, Dist, Div, Name, Node, names_in
from symbayes.model.ranges import domain_of
from symbayes.plan.posteriors.distributions import AsDeclared, Marginalize, Normalize
from symbayes.plan.rule import Plan


@dataclass(frozen=True)
class Unnamed:
    """A density that is no family's. If it has a rounded constant, `exact` has the integral in its place."""

    formula: Node
    interval: Interval | None
    plan: Plan
    exact: Node | None = None


@dataclass(frozen=True)
class _Unnormalized:
    kernel: Node
    limits: Sequence[Node]
    interval: Interval | None
    plan: Plan


def density_and_range(found: Named | Unnamed, name: str) -> tuple[Node, Interval | None]:
    """The formula of the density, and its range unless that is a simplex."""
    if isinstance(found, Unnamed):
        return found.formula, found.interval
    formula, support = density_of(found.dist, Name(name)), support_of(found.dist)
    assert formula is not None and support is not None
    return formula, None if support.axes else (support.low, support.high)


def marginal_of(density: PosteriorDensity, names: Sequence[str]) -> Named | Unnamed:
    """The distribution of these unknowns given the data."""
    joint = density.context.joint(names)
    if _has_point_mass(joint, names):
        cause = f"{in_prose(names)} has a point mass, and so no density"
        raise Refusal(cause, "Ask for probabilities or moments of it.")
    left = Ask("p", tuple(map(Name, names)), density.given)
    found = _up_to_a_constant(density, joint, left, names)
    return _normalize(density.context, left, names, found) if isinstance(found, _Unnormalized) else found


def named_marginal_of(density: PosteriorDensity, name: str) -> Named | None:
    """The distribution of one unknown given the data, if it is found to be a member of a family."""
    joint = density.context.joint([name])
    if _has_point_mass(joint, [name]):
        return None
    try:
        found = _up_to_a_constant(density, joint, Ask("p", (Name(name),), density.given), [name])
    except (Unsupported, TooLarge, Diverges):
        return None
    return found if isinstance(found, Named) else None


def _has_point_mass(joint: Joint, names: Sequence[str]) -> bool:
    return any(name in case.assignment for case in joint.cases for name in names)


def _up_to_a_constant(
    density: PosteriorDensity, joint: Joint, left: Node, names: Sequence[str]
) -> Named | Unnamed | _Unnormalized:
    context = density.context
    if density.conjugate and list(names) == [density.conjugate.name]:
        return density.conjugate
    if declared := _as_declared(density, joint, left, names):
        return declared
    others = [name for name in joint.unknowns if name not in names]
    is_normalized, integrands = density.is_normalized(joint), density.integrands(joint)
    plan: Plan
    if len(integrands) == 1 and not others and not is_normalized:
        kernel, collecting = collect_kernel(context, left, joint, names)
        formula, plan = collecting.kernel, (collecting,)
    else:
        plan = () if is_normalized else density.bayes_rule
        formula, summing = _marginalize(context, left, integrands, others, is_normalized)
        kernel = replace(context.kernel(context.expr(formula), context.symbols(*names)), constant=sympy.S.One)
        plan += (summing,)
    limits, interval = _shared_limits(context, names, integrands, others), None
    if len(names) == 1:
        (name,) = names
        interval = context.interval(name, limits)
        own_family = next((f.family for f in integrands[0].case.factors if f.variable == name), None)
        if found := recognize_kernel(context, left, name, kernel, interval, own_family):
            return Named(name, replace(found.dist, point=None), left, (*plan, found))
    if is_normalized:
        return Unnamed(formula, interval, plan)
    return _Unnormalized(formula, limits, interval, plan)


def _as_declared(density: PosteriorDensity, joint: Joint, left: Node, names: Sequence[str]) -> Named | None:
    """The distribution that the model gives a variable, if its parents are all known."""
    is_alone = len(joint.cases) == len(names) == 1 and joint.unknowns == tuple(names)
    if not is_alone or not density.is_normalized(joint):
        return None
    declared = joint.specialize(joint.variables[names[0]].distribution, {})
    if not isinstance(declared, Dist):
        return None
    dist = Dist(declared.family, tuple(map(density.context.fill, declared.args)))
    return Named(names[0], dist, left, (AsDeclared(left, replace(dist, point=Name(names[0]))),))


def _marginalize(
    context: Context, left: Node, integrands: Sequence[Integrand], others: Sequence[str], is_normalized: bool
) -> tuple[Node, Marginalize]:
    """The sum over the cases with the other unknowns integrated out, and the rule that shows it."""
    parts = [
        integrate(context, x.formula, [name for name in others if name in x.case.unknowns], x.limits)
        for x in integrands
    ]
    integral = add_integrals(parts)
    amount, evaluation = work_out(integral.amount, context.scope)
    if amount.exact is None:
        raise NeedsNumbers("an integral here")
    integrated, summed = tuple(map(Name, others)), tuple(map(Name, integrands[0].case.assignment))
    return amount.exact, Marginalize(left, integrated, summed, is_normalized, integral.rule, evaluation)


def _shared_limits(
    context: Context, names: Sequence[str], integrands: Sequence[Integrand], others: Sequence[str]
) -> list[Node]:
    """The limits on the names. Cases may spell one range in different ways, but must agree on it."""
    first, *rest = (
        [limit for limit in integrand.limits if set(others).isdisjoint(names_in(limit))]
        for integrand in integrands
    )
    for limits in rest:
        if set(limits) != set(first) and region_of(context, names, limits) != region_of(
            context, names, first
        ):
            cause = f"the density of {in_prose(names)} has a different range in each case"
            raise Unsupported(cause, "Ask for probabilities or moments of it, or for each case in turn.")
    return first


def _normalize(context: Context, left: Node, names: Sequence[str], found: _Unnormalized) -> Unnamed:
    if any(domain_of(context.model, name).whole for name in names):
        cause = f"the distribution of {in_prose(names)} has no closed form"
        raise Unsupported(cause, "Ask for P(...) of one value.")
    kernel, scope = found.kernel, context.scope
    try:
        integral = integrate(context, kernel, names, found.limits)
    except Diverges:
        raise Improper(in_prose(names)) from None
    if integral.amount.exact is None:
        rounded = Div(kernel, approximation(known(integral.amount.value), digits=11))
        plan = (*found.plan, Normalize(left, kernel, integral.rule, rounded))
        return Unnamed(rounded, found.interval, plan, exact=Div(kernel, integral.rule.integral))
    ratio = tidy(context.expr(kernel) / scope(integral.amount.exact), scope)
    amount, evaluation = work_out(Amount(ratio), scope)
    assert amount.exact is not None
    plan = (*found.plan, Normalize(left, kernel, integral.rule, evaluation))
    return Unnamed(amount.exact, found.interval, plan)

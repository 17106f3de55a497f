"""The probabilities, densities and moments that a document's distributions fix."""

from __future__ import annotations

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace
from fractions import Fraction
from typing import TYPE_CHECKING

from symbayes.checker.knowledge import letters
from symbayes.checker.knowledge.facts import Definition, Law, is_vector_law, variable_name
from symbayes.checker.values.events import Events, law_for, observed, parents, random_in
from symbayes.checker.values.marginals import mass, relevant, symbols_of
from symbayes.distributions.catalogue import FAMILIES
from symbayes.errors import InputError
from symbayes.expr import arithmetic, tree
from symbayes.expr.arithmetic import Undefined, array, is_array, mp, real, times
from symbayes.expr.build import TWO, call, number
from symbayes.expr.evaluate import Unknown
from symbayes.expr.plain import unicode
from symbayes.expr.tree import Ask, Dist, Index, Name, Node
from symbayes.expr.untyped import Value
from symbayes.model.distributions import is_discrete
from symbayes.queries import definition_of

if TYPE_CHECKING:
    from symbayes.checker.values.world import World


def in_probabilities(node: Ask) -> Node | None:
    """Odds and their like, by their definitions."""
    targets, given = node.targets, node.given
    event = targets[0] if len(targets) == 1 else tree.And(targets)
    match node.head:
        case "odds":
            return tree.Div(Ask("P", targets, given), Ask("P", (tree.Not(event),), given))
        case "log_odds":
            return call("log", Ask("odds", targets, given))
        case "bayes_factor":
            return tree.Div(Ask("odds", targets, given), Ask("odds", targets))
        case "evidence":
            return Ask("P", targets + given)
        case "likelihood":
            return Ask("P", given, targets)
        case "log_likelihood":
            return call("log", Ask("P", given, targets))
        case "posterior":
            return Ask("p", targets, given)
    return None


def by_definition(world: World, node: Ask) -> Node | None:
    """A derived query as a formula in others. With no distributions stated, any name may be random."""
    try:
        return definition_of(node, lambda name: not world.laws or world.law_of(name) is not None)
    except InputError:
        raise Unknown(node) from None


def answer(world: World, node: Ask) -> Value:
    if node.head in ("mle", "map"):
        from symbayes.checker.values.estimates import estimate

        return estimate(world, node.head, node.targets, node.given)
    if node.head not in ("P", "p", "E", "Var") or not world.laws:
        raise Unknown(node)
    if world.view.learnt and node.head in ("E", "Var") and not node.given:
        node = replace(node, given=tuple(map(Name, observed(world))))
    given = Events().read(world, node.given, node.head != "p")
    world = world.where(given.settings)
    known = world.facts.reach([law.body for law in world.laws.values()], world.view.position)
    for name in given.others:
        if (
            name not in known
            and name not in ("m", "M", "X", "x", "n")
            and not (world.view.slips and any(name in law.replaces for law in world.laws.values()))
        ):
            if not (world.facts.model or observed(world)):
                raise Unknown(node)
            world.trace.doubt = f"nothing says how {unicode(Name(name))} bears on it"
    for entry in (part for part in node.given if isinstance(part, Index)):
        if (
            letters.is_parameter_like(variable_name(entry) or "")
            and Name(variable_name(node.targets[0]) or "") in node.targets
        ):
            world.trace.doubt = f"nothing says how {unicode(entry)} alone bears on it"
    if node.head in ("E", "Var"):
        return _moment(world, node, given)
    both = Events().read(world, node.given, node.head != "p").read(world, node.targets, node.head != "p")
    targets = Events().read(world, node.targets, node.head != "p")
    if targets.others and world.facts.model and {*targets.others} <= known:
        return _with_flat_priors(world, node, both)
    if targets.others or targets.reparameterized or not (targets.fixed or targets.tests):
        raise Unknown(node)
    world = world.where(both.settings)
    laws = relevant(world, {*targets.fixed} | random_in(world, *targets.tests), given, both)
    world.trace.modelled = True
    top = mass(world, laws, both)
    return arithmetic.divide(top, _normalizer(world, laws, given))


def _with_flat_priors(world: World, node: Ask, events: Events) -> Value:
    """A model's parameter with no prior has a flat one."""
    world.trace.modelled = True
    top = mass(world, relevant(world, {*events.fixed}, Events(), events), events) if events.fixed else 1
    return times(top, world.some_constant(node))


def _normalizer(world: World, laws: Sequence[Law], given: Events, of_a_moment: bool = False) -> Value:
    improper = any(law.up_to_a_factor or _is_own_density(law) for law in laws)
    if not improper and not given.tests and not any(law.name in given.fixed for law in laws):
        return Fraction(1)
    moving = set(world.view.moving)
    if moving and not of_a_moment and not moving & {*given.fixed, *symbols_of(world, laws, *given.tests)}:
        return world.some_constant(sorted(given.fixed))
    try:
        return mass(world, _without_idle(world, laws, given), given)
    except Undefined:
        return world.some_constant(sorted(given.fixed))


def _without_idle(world: World, laws: Sequence[Law], given: Events) -> list[Law]:
    """A named distribution that nothing depends on sums to 1."""
    needed, kept = {*given.fixed} | random_in(world, *given.tests), list[Law]()
    for law in reversed(laws):
        if law.name in needed or law.point or not isinstance(law.body, Dist) or _is_own_density(law):
            kept.insert(0, law)
            needed |= parents(world, law)
    return kept


def _is_own_density(law: Law) -> bool:
    return isinstance(law.body, Dist) and law.body.family == "Density"


def _moment(world: World, node: Ask, given: Events) -> Value:
    variables = random_in(world, *node.targets)
    if len(node.targets) != 1 or not variables:
        raise Unknown(node)
    (target,) = node.targets
    if isinstance(target, Index):
        variables = {law.name} if (law := law_for(world, target)) else variables
    laws = relevant(world, variables, given, given)
    world.trace.modelled = True
    if (
        len(laws) == 1
        and laws[0] is law_for(world, target)
        and not given.tests
        and (formula := moment_formula(world, laws[0], node.head)) is not None
    ):
        place = (
            {laws[0].index: world(target.indices[0])} if isinstance(target, Index) and laws[0].index else {}
        )
        value = world.where({**given.fixed, **place})(formula)
        whole = isinstance(target, Index) and is_vector_law(laws[0])
        return value[int(world(target.indices[0])) - 1] if whole and isinstance(target, Index) else value

    def mean(of: Node) -> Value:
        return arithmetic.divide(
            mass(world, laws, given, of), _normalizer(world, laws, given, of_a_moment=True)
        )

    law = law_for(world, target)
    if isinstance(target, Name) and law and world.facts.shapes.rank(target.text):
        if node.head != "E":
            raise Unknown(node)
        entries = range(len(world.origin.drawn(law.name)))
        return array(_moment(world, Ask("E", (Index(target, (number(k + 1),)),)), given) for k in entries)
    if (
        law
        and isinstance(law.body, Dist)
        and law.body.family in ("Normal", "MultivariateNormal")
        and not given.tests
    ):
        with suppress(Undefined):
            # A Normal's cumulant function is quadratic, and exp(tθ) keeps the integrand a kernel.
            below, above, beyond = (
                mp.log(real(mean(call("exp", tree.Mul((number(t), target)))))) for t in (-1, 1, 2)
            )
            if abs(beyond - 3 * above - below) < 1e-20 * (1 + abs(beyond)):
                return (above - below) / 2 if node.head == "E" else above + below
    lists = [
        law
        for law in laws
        if law.name in variables - given.fixed.keys() and world.facts.shapes.rank(law.name)
    ]
    if any(
        isinstance(law.body, Dist)
        and law.body.family != "Dirichlet"
        and not is_discrete(world.conventional(law.body))
        for law in lists
    ):
        raise Unknown(node)
    first = mean(target)
    return first if node.head == "E" else arithmetic.minus(mean(tree.Pow(target, TWO)), times(first, first))


def moment_formula(world: World, law: Law, head: str) -> Node | None:
    if not isinstance(law.body, Dist) or law.point is not None:
        return None
    world.trace.families.add(law.body.family)
    dist = world.conventional(law.body)
    family = FAMILIES.get(dist.family)
    text = family and (family.mean if head == "E" else family.variance)
    return family.formula(text, dist.args) if family and text else None


def stated_density(world: World, definition: Definition) -> Value:
    """A density that was given up to a factor, normalized where that is possible."""
    head, body = definition.head, definition.bodies[0]
    world.trace.slip = definition.slip or world.trace.slip
    if isinstance(head, Ask) and len(head.targets) == 1 and not world.view.abstract:
        (target,) = head.targets
        name = variable_name(target) or ""
        if letters.is_parameter_like(name) and not is_array(world(target)):
            try:
                height = world(body)
                area = world.area(world.along(body, target), world.line_of(name))
                if name not in world.facts.domains:
                    world.trace.unnormalized = True
                return arithmetic.divide(height, area)
            except (Undefined, Unknown):
                pass
    return world.meaning(definition)

"""Probabilities, densities and moments that a document's distributions fix, by summing and integrating."""

from __future__ import annotations

from collections import Counter
from collections.abc import Hashable, Iterable, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from fractions import Fraction
from graphlib import CycleError, TopologicalSorter
from itertools import count, pairwise, product
from typing import TYPE_CHECKING

from symbayes.checker.knowledge import letters
from symbayes.checker.knowledge.facts import Definition, Law, variable_name
from symbayes.checker.values import calculus, densities
from symbayes.checker.values.draws import domain_of, is_vector_law
from symbayes.families.catalogue import FAMILIES
from symbayes.families.densities import choice_outcomes, support_of
from symbayes.model.distributions import is_discrete, is_yes_no
from symbayes.notation import arithmetic, tree
from symbayes.notation.arithmetic import Undefined, Value, array, close, is_array, mp, real, times
from symbayes.notation.build import ONE, TWO, call, number
from symbayes.notation.evaluate import Unknown
from symbayes.notation.plain import unicode
from symbayes.notation.tree import Ask, Dist, Index, Name, Node, Relation

if TYPE_CHECKING:
    from symbayes.checker.values.world import World

_MOST_TERMS = 3_000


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


def parents(world: World, law: Law) -> set[str]:
    names = world.facts.reach([law.body], world.view.position)
    own = {law.name, world.facts.partners.get(law.name, ("",))[0]}
    return {found.name for name in names - own if (found := world.law_of(name))} - own


def observed(world: World) -> list[str]:
    """The data: what the query observes, or else the variables on which no other depends."""
    query = world.facts.query
    if query and query.observed:
        return [name for name in query.observed if name in world.laws]
    causes = {parent for law in world.laws.values() for parent in parents(world, law)}
    leaves = [name for name in world.laws if name not in causes and not letters.is_parameter_like(name)]
    return [name for name in leaves if not letters.is_prediction(name)]


@dataclass
class Events:
    """`fixed` gives variables their values; `entries` says which entries are meant, if not all."""

    fixed: dict[str, Value] = field(default_factory=dict)
    entries: dict[str, set[int]] = field(default_factory=dict)
    tests: list[Node] = field(default_factory=list)
    settings: dict[str, Value] = field(default_factory=dict)
    others: list[str] = field(default_factory=list)
    reparameterized: bool = False
    """σ² is named where the distribution is that of 1/σ². That does for a condition, but not for a density."""

    def key(self) -> Hashable:
        fixed = tuple(
            (name, hashable(value), frozenset(self.entries.get(name, ())))
            for name, value in self.fixed.items()
        )
        return fixed, tuple(self.tests)

    def read(self, world: World, nodes: Iterable[Node], truths: bool) -> Events:
        """With `truths`, a bare yes/no variable is the event that it holds."""
        for node in nodes:
            self._read(world, node, truths)
        return self

    def _read(self, world: World, node: Node, truths: bool) -> None:
        match node:
            case tree.And(parts) | tree.Vector(parts):
                self.read(world, parts, truths)
            case Name(name) if not world.law_of(name) and (event := _named_event(world, name)):
                self.read(world, event, truths)
            case Relation((Name(name), value), ("=",)) if not random_in(world, Name(name)):
                self.settings[name] = world(value)
            case Relation((left, right), ("=",)) if _law_for(world, left) and not _is_random(
                world, right, left
            ):
                self._fix(world, left, world(right))
            case tree.Not(inner) if (
                (law := _law_for(world, inner)) and _is_yes_no(law) and not isinstance(inner, Relation)
            ):
                self._fix(world, inner, 1 - self._current(world, inner, truths=True))
            case Name() | Index() | tree.Pow() if _law_for(world, node):
                self._fix(world, node, self._current(world, node, truths))
            case Name(name) | tree.Pow(Name(name)) if (twin := world.facts.partners.get(name)) and twin[
                0
            ] in world.laws:
                self.fixed[twin[0]] = world(twin[1])
                self.reparameterized = True
            case Name(name) | Index(Name(name)) | tree.Pow(Name(name)) if not random_in(world, node):
                self.others.append(name)
            case Name(name) if _is_event(world, name):
                self.tests.append(node)
            case Relation() | tree.Or() | tree.Not() if random_in(world, node):
                self.tests.append(node)
            case _:
                raise Unknown(node)

    def _current(self, world: World, node: Node, truths: bool) -> Value:
        law = _law_for(world, node)
        assert law is not None
        name = variable_name(node) or ""
        single = isinstance(node, Index) or not world.facts.shapes.rank(name)
        if (
            truths
            and single
            and _is_yes_no(law)
            and name not in world.values
            and _names_an_event(world, name)
        ):
            return Fraction(1)
        return world(node)

    def _fix(self, world: World, node: Node, value: Value) -> None:
        law = _law_for(world, node)
        assert law is not None
        if isinstance(node, Index) and variable_name(node) not in world.view.scalars:
            if len(node.indices) > 1 or (is_vector_law(law) and not law.index):
                raise Unknown(node)
            place = int(world(node.indices[0])) - 1
            if law.name not in self.fixed:
                self.fixed[law.name], self.entries[law.name] = world(node.base), set()
            row = list(self.fixed[law.name])
            row += row[-1:] * (place + 1 - len(row))
            self.fixed[law.name] = array([*row[:place], value, *row[place + 1 :]])
            self.entries.get(law.name, set()).add(place)
        elif law.name in self.fixed and not close(self.fixed[law.name], value):
            self.tests.append(Relation((ONE, TWO), ("=",)))
        else:
            self.fixed[law.name] = value


def _law_for(world: World, node: Node) -> Law | None:
    name = variable_name(node)
    return None if name is None else world.law_of(name)


def _is_yes_no(law: Law) -> bool:
    return law.point is None and all(map(is_yes_no, tree.leaves(law.body)))


def _names_an_event(world: World, name: str) -> bool:
    """In a text, P(x | θ) for x ~ Bernoulli(θ) is the mass function, not the chance that x is 1."""
    model = world.facts.model
    return len(letters.letter(name)) > 1 or letters.is_capital(name) or bool(model and name not in "xyk")


def _is_event(world: World, name: str) -> bool:
    definition = world.definition(name)
    return bool(
        definition
        and isinstance(definition.bodies[0], Relation | tree.And | tree.Or | tree.Not | tree.IfElse)
    )


def _named_event(world: World, name: str) -> tuple[Node, ...]:
    definition = world.definition(name)
    if definition and isinstance(definition.bodies[0], Relation | tree.And | tree.Vector | Name | tree.Not):
        return definition.bodies[:1] if random_in(world, definition.bodies[0]) else ()
    if name in letters.DATA_SETS and name not in world.facts.domains:
        world.trace.doubt = "up to a factor"
        return tuple(map(Name, observed(world)))
    if world.facts.model and name in world.facts.model.labels:
        owners = [law for law in world.laws.values() if tree.Label(name) in _listed(law)]
        return (Relation((Name(owners[0].name), tree.Label(name)), ("=",)),) if len(owners) == 1 else ()
    return ()


def _listed(law: Law) -> list[Node]:
    choices = [leaf for leaf in tree.leaves(law.body) if isinstance(leaf, Dist)]
    return [part for choice in choices for part in tree.walk(choice)]


def random_in(world: World, *nodes: Node) -> set[str]:
    names = world.facts.reach(nodes, world.view.position)
    capitals = {name for name in names if name in world.laws}
    values = {name for name in names - capitals if letters.is_capital(name) and world.law_of(name)}
    return capitals | {letters.other_case(name) for name in values}


def _is_random(world: World, right: Node, left: Node) -> bool:
    """In `X = x` and `k = k_0` the right side is a value, but in `pick = car` it is random too."""
    named = {name for name in tree.names_in(right) if name in world.laws and name not in world.values}
    return bool(named - {letters.other_case(variable_name(left) or "")})


def answer(world: World, node: Ask) -> Value:
    if node.head in ("mle", "map"):
        from symbayes.checker.values.estimates import estimate

        return estimate(world, node.head, node.targets, node.given)
    if node.head not in ("P", "p", "E", "Var") or not world.laws:
        raise Unknown(node)
    given = Events().read(world, node.given, node.head != "p")
    world = world.where(given.settings)
    known = world.facts.reach([law.body for law in world.laws.values()], world.view.position)
    for name in given.others:
        if (
            name not in known
            and name not in ("m", "M", "X", "x", "n")
            and not (world.view.slips and any(name in law.replaces for law in world.laws.values()))
        ):
            world.trace.doubt = f"nothing says how {unicode(Name(name))} bears on it"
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
        return mass(world, laws, given)
    except Undefined:
        return world.some_constant(sorted(given.fixed))


def _is_own_density(law: Law) -> bool:
    return isinstance(law.body, Dist) and law.body.family == "Density"


def _moment(world: World, node: Ask, given: Events) -> Value:
    variables = random_in(world, *node.targets)
    if len(node.targets) != 1 or not variables:
        raise Unknown(node)
    (target,) = node.targets
    if isinstance(target, Index):
        variables = {law.name} if (law := _law_for(world, target)) else variables
    laws = relevant(world, variables, given, given)
    world.trace.modelled = True
    if (
        len(laws) == 1
        and laws[0] is _law_for(world, target)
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

    law = _law_for(world, target)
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
    lists = [law for law in laws if law.name not in given.fixed and world.facts.shapes.rank(law.name)]
    if any(
        isinstance(law.body, Dist) and not is_discrete(law.body) and law.body.family != "Dirichlet"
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


def relevant(world: World, targets: set[str], given: Events, both: Events) -> list[Law]:
    """Parents first: the distributions that do not cancel between a joint probability and its normalizer."""
    mentioned = targets | {*both.fixed} | random_in(world, *both.tests)
    graph: dict[str, set[str]] = {}
    waiting = list(mentioned)
    while waiting:
        if (name := waiting.pop()) not in graph:
            graph[name] = parents(world, world.laws[name])
            graph[name] &= mentioned if world.view.held else graph[name]
            waiting += graph[name]
    known = given.fixed.keys() - given.entries.keys()
    linked, kept = (targets | random_in(world, *both.tests)) - known, set[str]()
    while more := {name for name in graph.keys() - kept if ({name} | graph[name]) & linked}:
        kept |= more
        linked |= (more | {parent for name in more for parent in graph[name]}) - known
    try:
        order = TopologicalSorter(
            {name: sorted(graph[name]) for name in world.laws if name in graph}
        ).static_order()
        return [world.laws[name] for name in order if name in kept]
    except CycleError:
        raise Unknown(Name(min(targets))) from None


def with_value(world: World, name: str, value: Value) -> World:
    """X and x are set together."""
    other = letters.other_case(name)
    return world.where(
        {name: value}
        | (
            {other: value}
            if letters.is_capital(other) and world.law_of(other) is world.laws.get(name)
            else {}
        )
    )


def mass(world: World, laws: Sequence[Law], events: Events, weight: Node | None = None) -> Value:
    """The joint density of the events, with every other variable summed or integrated out."""
    for name, value in events.fixed.items():
        world = world.where({name: value})

    def rest(here: World, remaining: Sequence[Law]) -> Value:
        if not remaining:
            if not all(map(here.holds, events.tests)):
                return Fraction(0)
            return Fraction(1) if weight is None else here(weight)
        law = remaining[0]
        places = events.entries.get(law.name)
        if places is not None and law.name in random_in(here, *events.tests, *([weight] if weight else [])):
            raise Unknown(Name(law.name))

        def term(value: Value) -> Value:
            there = with_value(here, law.name, value)
            height = law_density(there, law, value, places)
            return times(height, rest(there, remaining[1:])) if height != 0 else height

        if law.name in events.fixed:
            return term(events.fixed[law.name])
        return over(here, law, term, events.tests)

    if all(law.name in events.fixed for law in laws):
        return rest(world, laws)
    key = tuple(laws), events.key(), weight
    return world.remembered(
        key, symbols_of(world, laws, *events.tests, *filter(None, [weight])), lambda: rest(world, laws)
    )


def symbols_of(world: World, laws: Sequence[Law], *nodes: Node) -> set[str]:
    """The names that a sum over these distributions leaves free."""
    own = {
        name
        for law in laws
        for name in (law.name, law.index, law.point, min(law.name, letters.other_case(law.name)))
    }
    own |= {world.facts.partners[name][0] for name in own if name in world.facts.partners}
    names = world.facts.reach([*(law.body for law in laws), *nodes], world.view.position)
    return {
        name
        for name in names - own
        if name in world.values or not ((found := world.definition(name)) and not found.is_number)
    }


def hashable(value: Value) -> Hashable:
    return tuple(map(hashable, value)) if is_array(value) else value


def law_density(world: World, law: Law, value: Value, places: set[int] | None = None) -> Value:
    world.trace.slip = law.slip or world.trace.slip
    if is_array(value) and (law.index or places is not None):
        chosen = range(len(value)) if places is None else sorted(places)
        if law.index in tree.names_in(law.body) or value.ndim > 1:
            return arithmetic.product(
                _single(world.where({law.index or "i": Fraction(k + 1)}), law, value[k]) for k in chosen
            )
        repeats = Counter(value[k] for k in chosen)
        return arithmetic.product(
            arithmetic.power(_single(world, law, x), Fraction(n)) for x, n in repeats.items()
        )
    return _single(world, law, value)


def _single(world: World, law: Law, value: Value) -> Value:
    if law.point is not None:
        height = world.where({law.point: value})(law.body)
        return arithmetic.product(height) if is_array(height) else height
    dist = world.chosen(law.body)
    if isinstance(dist, Dist):
        return densities.density(world, dist, value)
    return Fraction(close(world(dist), value))


def over(world: World, law: Law, term: calculus.Function, tests: Sequence[Node] = ()) -> Value:
    """The sum or integral of a function over all the values of a variable."""
    rank = 0 if law.name in world.view.scalars else world.facts.shapes.rank(law.name)
    sample = law.index is not None and rank > 0
    dist = (world.where({law.index: Fraction(1)}) if law.index else world).chosen(law.body)
    if law.point is None and not isinstance(dist, Dist):
        return term(world(dist))
    support = domain_of(world, law.name)
    if isinstance(dist, Dist) and law.point is None:
        if dist.family == "Choice" and not sample:
            return arithmetic.total(map(term, choice_outcomes(dist, world)))
        if (found := support_of(world.conventional(dist))) is None:
            raise Unknown(dist)
        support = found
    elif law.name not in world.facts.domains:
        world.trace.doubt = f"the range of {unicode(Name(law.name))} is not stated"
    low, high = real(world(support.low)), real(world(support.high))
    if rank or support.axes:
        return _over_vector(
            world, law, term, support.whole, calculus.Line(low, high), support.total is not None
        )
    if support.whole and mp.isinf(high):
        world.trace.rough = True
        return series(term, int(low), _last_allowed(world, law.name, tests))
    if support.whole:
        return arithmetic.total(term(Fraction(x)) for x in range(int(low), int(high) + 1))
    kinks = [real(world(dist.args[0]))] if isinstance(dist, Dist) and dist.family == "Laplace" else []
    cuts = sorted({low, high, *(cut for cut in (*_cuts(world, law.name, tests), *kinks) if low < cut < high)})
    return arithmetic.total(world.area(term, calculus.Line(*ends)) for ends in pairwise(cuts))


def _cuts(world: World, name: str, tests: Sequence[Node]) -> Iterable[Value]:
    for part in (part for test in tests for part in tree.walk(test)):
        if isinstance(part, Relation) and any(
            variable_name(x) in (name, letters.other_case(name)) for x in part.operands
        ):
            yield from (real(world(x)) for x in part.operands if not random_in(world, x))


def _last_allowed(world: World, name: str, tests: Sequence[Node]) -> int:
    return int(max(_cuts(world, name, tests), default=0))


def _over_vector(
    world: World, law: Law, term: calculus.Function, whole: bool, line: calculus.Line, adds_up: bool
) -> Value:
    size = len(world.origin.drawn(law.name))

    def log_height(point: Value) -> Value:
        return arithmetic.FUNCTIONS["log"](term(point))

    if whole and not adds_up and (line.high - line.low + 1) ** size <= _MOST_TERMS:
        outcomes = map(Fraction, range(int(line.low), int(line.high) + 1))
        return arithmetic.total(term(array(point)) for point in product(outcomes, repeat=size))
    if adds_up and not whole:
        level, powers = calculus.simplex_powers(log_height, size)
        return mp.exp(level) * mp.fprod(mp.gamma(a + 1) for a in powers) / mp.gamma(sum(powers) + size)
    if whole or not mp.isinf(line.low):
        raise Unknown(Name(law.name))
    _, top, determinant = calculus.quadratic(log_height, size)
    return mp.exp(top) * mp.sqrt((2 * mp.pi) ** size / determinant)


def series(term: calculus.Function, first: int, at_least_to: int = 0) -> Value:
    """An infinite sum whose terms die away quickly."""
    total, small = mp.mpf(0), 0
    for position in count(first):
        value = real(term(Fraction(position)))
        total += value
        small = (
            small + 1
            if abs(value) <= abs(total) * 1e-14
            and position > at_least_to
            and (total or position > first + 30)
            else 0
        )
        if small > 3:
            return total
        if position - first > _MOST_TERMS // 3:
            break
    raise Undefined("the sum does not settle quickly enough")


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

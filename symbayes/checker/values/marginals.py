"""The joint density of some events, with the other variables summed or integrated out."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterable, Sequence
from fractions import Fraction
from graphlib import CycleError, TopologicalSorter
from itertools import count, pairwise, product
from typing import TYPE_CHECKING

from symbayes.checker.knowledge import letters
from symbayes.checker.knowledge.facts import Law, variable_name
from symbayes.checker.values import calculus, densities
from symbayes.checker.values.draws import domain_of
from symbayes.checker.values.events import Events, parents, random_in
from symbayes.distributions.densities import choice_outcomes, support_of
from symbayes.expr import arithmetic, tree
from symbayes.expr.arithmetic import Undefined, array, close, is_array, mp, real, times
from symbayes.expr.evaluate import Unknown
from symbayes.expr.plain import unicode
from symbayes.expr.tree import Dist, Name, Node, Relation
from symbayes.expr.untyped import Value

if TYPE_CHECKING:
    from symbayes.checker.values.world import World

_MOST_TERMS = 3_000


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
    known = given.fixed.keys() - both.entries.keys()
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

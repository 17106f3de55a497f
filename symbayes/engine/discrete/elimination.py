"""Variable elimination: sites are taken in turn, and each is summed out once nothing later needs it."""

from collections import Counter
from collections.abc import Iterator

from symbayes.engine.discrete.facts import Fact, Facts, fixed_by, scope_of
from symbayes.engine.discrete.network import Network, Weights
from symbayes.engine.discrete.weights import Assignment, Weight
from symbayes.errors import TooLarge
from symbayes.expr.tree import Dist

_MOST_STATES = 300_000
_SITES_BEFORE_EXPANDING = 6


def joint(network: Network, facts: Facts, keep: tuple[str, ...] = ()) -> Weights:
    """The probability of the facts together with each possible outcome of the kept sites."""
    if (found := network.joints.get((facts, keep))) is None:
        found = network.joints[facts, keep] = _eliminate(network, facts, keep)
    return found


def _eliminate(network: Network, facts: Facts, keep: tuple[str, ...]) -> Weights:
    numbers, fixed = network.numbers, fixed_by(facts)
    if any(fact.test is None and fixed[fact.scope[0]] != fact.outcome for fact in facts):
        return {}
    live: tuple[str, ...] = ()
    states: Weights = {(): numbers.one}
    for position, (key, tests, finished) in enumerate(_schedule(network, facts, keep)):
        site, live = network.sites[key], (*live, key)
        parents = [live.index(parent) for parent in site.parents]
        staying = [place for place, name in enumerate(live) if name not in finished]
        grown: Weights = {}
        for state, weight in states.items():
            inputs = tuple([state[place] for place in parents])
            for outcome, probability in site.row(inputs, fixed.get(key), numbers):
                extended = (*state, outcome)
                if tests and not _passes(tests, Assignment(numbers, dict(zip(live, extended, strict=True)))):
                    continue
                rest, joint_weight = tuple([extended[place] for place in staying]), weight * probability
                earlier = grown.get(rest)
                grown[rest] = numbers.kept(joint_weight if earlier is None else earlier + joint_weight)
            if len(grown) > _MOST_STATES:
                cause = f"more than the limit of {_MOST_STATES:,} cases would have to be kept apart"
                raise TooLarge(cause, "Use fewer outcomes, or let each variable depend on fewer others.")
        if numbers.symbolic and position >= _SITES_BEFORE_EXPANDING and len(staying) < len(live):
            from symbayes.engine.discrete import symbols

            grown = {state: symbols.expanded(weight) for state, weight in grown.items()}
        live, states = tuple([live[place] for place in staying]), grown
    places = [live.index(key) for key in keep]
    return {tuple([state[place] for place in places]): weight for state, weight in states.items() if weight}


def total(network: Network, facts: Facts) -> Weight:
    """The probability of the facts."""
    return joint(network, facts).get((), network.numbers.one * 0)


def _passes(tests: list[Fact], assignment: Assignment) -> bool:
    return all(assignment.holds(fact.test) for fact in tests if fact.test)


def _schedule(
    network: Network, facts: Facts, keep: tuple[str, ...]
) -> Iterator[tuple[str, list[Fact], set[str]]]:
    """Each site in turn, with the tests that can then be made and the sites that are then done with."""
    sites, fixed = network.sites, fixed_by(facts)
    order = network.ancestry((*keep, *scope_of(facts)))
    tests = [fact for fact in facts if fact.test]
    uses = Counter([*keep, *(key for fact in tests for key in fact.scope)])
    children: dict[str, list[str]] = {key: [] for key in order}
    for key in order:
        for parent in sites[key].parents:
            children[parent].append(key)
            uses[parent] += 1
    placed: set[str] = set()

    def costs_nothing(key: str) -> bool:
        site = sites[key]
        return placed.issuperset(site.parents) and (
            key in fixed
            or not (isinstance(site.distribution, Dist) or site.shown)
            or any(uses[parent] == 1 for parent in site.parents)
        )

    waiting = order[::-1]
    while waiting:
        if (key := waiting.pop()) in placed:
            continue
        placed.add(key)
        ready = [fact for fact in tests if key in fact.scope and placed.issuperset(fact.scope)]
        used = [*sites[key].parents, *(name for fact in ready for name in fact.scope)]
        for name in used:
            uses[name] -= 1
        yield key, ready, {name for name in (*used, key) if not uses[name]}
        waiting.extend(filter(costs_nothing, children[key][::-1]))

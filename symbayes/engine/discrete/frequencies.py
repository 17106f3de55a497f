"""Probabilities as proportions of a whole: down a tree, or in a two-way table."""

from fractions import Fraction
from functools import partial

from symbayes.engine.discrete.facts import Facts, event_of, scope_of, without
from symbayes.engine.discrete.terms import Worked, difference, product, quotient, total
from symbayes.engine.discrete.working import Working, result_of
from symbayes.expr import tree
from symbayes.expr.build import ONE, ZERO, add
from symbayes.expr.tree import Dist, Node, Relation, Vector, names_in
from symbayes.model.structure import Model
from symbayes.plan.discrete.calculations import Row
from symbayes.plan.discrete.frequencies import Fork, ProbabilityTree, TwoWayTable
from symbayes.plan.discrete.terms import Evaluated
from symbayes.plan.rule import Plan

_MOST_BRANCHES = 6
_MOST_LEVELS = 3
_MOST_CELLS = 36


def _evaluate(working: Working, worked: Worked, name: Node | None = None) -> Worked:
    """What a quantity comes to, with no rules."""
    term = working.numbers.evaluate(name or worked.term.name, worked.weight, source=worked.term)
    return Worked(term, worked.weight)


def _add_up(working: Working, parts: list[Worked]) -> Worked:
    return total(*parts) if parts else working.constant(ZERO)


def by_tree(working: Working, event: Facts, given: Facts) -> Worked | None:
    """None where there is no hypothesis to branch on, or the tree would be too bushy to read."""
    network, sites = working.network, working.network.sites
    evidence = network.downstream(event, given)
    data, context = evidence or event, without(given, evidence)
    parents = (
        p for key in scope_of(event) for p in sites[key].parents if p not in scope_of((*event, *given))
    )
    keys = scope_of(event) if evidence else tuple(dict.fromkeys(parents))
    is_drawable = all(sites[key].discrete and sites[key].shown for key in (*keys, *scope_of(data)))
    if not (keys and is_drawable and network.has_likelihood(data)):
        return None
    if len(cases := working.cases(keys, context)) > _MOST_BRANCHES:
        return None
    levels: list[Facts] = [(fact,) for fact in data] if len(data) <= _MOST_LEVELS else [data]
    forks, ends, favourable, premises = [], [], [], Plan()
    for case in cases:
        prior = working.probability(case.facts, context)
        fork, end = _grow(working, case.facts, prior, prior, levels, (*case.facts, *context))
        forks.append(fork)
        premises += end.plan
        if end.weight:
            ends.append(_evaluate(working, end))
            if evidence and working.satisfies(case.facts, event):
                favourable.append(ends[-1])
    value = (
        quotient(_add_up(working, favourable), _add_up(working, ends)) if evidence else _add_up(working, ends)
    )
    rule = partial(
        ProbabilityTree,
        forks=tuple(forks),
        evidence=event_of(data),
        context=event_of(context),
        ends=tuple(map(result_of, ends)),
        favourable=tuple(map(result_of, favourable)) if evidence else None,
    )
    return working.calculate(rule, network.ask(event, given), value.after(premises), final=True)


def _grow(
    working: Working, event: Facts, edge: Worked, path: Worked, levels: list[Facts], seen: Facts
) -> tuple[Fork, Worked]:
    """The branch for an event with the `levels` of evidence below it, and the path that sees them all."""
    if not levels or not path.weight:
        return _fork(working, event, edge, path, is_end=not levels), path
    level, *deeper = levels
    likelihood = working.probability(level, seen)
    onward = product(path, likelihood)
    observed, end = _grow(working, level, likelihood, onward, deeper, (*seen, *level))
    other = _fork(
        working, working.network.opposite(level), working.complement(likelihood), difference(path, onward)
    )
    return _fork(working, event, edge, path)._replace(forks=(observed, other)), end


def _fork(working: Working, event: Facts, edge: Worked, path: Worked, is_end: bool = False) -> Fork:
    probability = result_of(_evaluate(working, edge))
    reached = probability if path is edge else result_of(_evaluate(working, path))
    return Fork(event_of(event), probability, reached, is_end, ())


def _find_table(working: Working, model: Model, keys: set[str]) -> tuple[tuple[str, ...], Node] | None:
    """The variables of a two-way table of numbers that has all the keys, and the sum of its entries."""
    for statement in model.tables:
        match statement:
            case Relation((Vector((_, _) as names), Dist(args=entries))) if keys <= set(names_in(*names)):
                weights = [entry.weight if isinstance(entry, tree.Weighted) else ONE for entry in entries]
                values = map(working.numbers.plain.outcome, weights)
                if len(weights) <= _MOST_CELLS and all(isinstance(value, Fraction) for value in values):
                    return names_in(*names), add(*weights)
    return None


def by_two_way_table(working: Working, model: Model, event: Facts, given: Facts) -> Worked | None:
    """None unless the question is about one such table alone."""
    found = _find_table(working, model, set(scope_of((*event, *given))))
    if found is None or not set(found[0]) <= working.network.sites.keys():
        return None
    cases, grand_total = working.cases(found[0], ()), _evaluate(working, working.constant(found[1]))
    counts: dict[Facts, Worked] = {}

    def count(facts: Facts) -> Worked:
        if facts not in counts:
            weight = working.numbers.total(case.weight for case in cases if set(facts) <= set(case.facts))
            probability = working.marginal(facts, (), weight)
            counts[facts] = _evaluate(working, product(probability, grand_total), probability.term.name)
        return counts[facts]

    def add_counts(facts: Facts) -> Worked:
        return _add_up(working, [count(case.facts) for case in cases if working.satisfies(case.facts, facts)])

    def entries(row: Facts) -> tuple[Evaluated, ...]:
        return tuple(result_of(count((*row, *column))) for column in columns)

    rows, columns = (list(dict.fromkeys((case.facts[axis],) for case in cases)) for axis in (0, 1))
    rule = partial(
        TwoWayTable,
        given=event_of(given),
        columns=tuple(map(event_of, columns)),
        rows=tuple(Row(event_of(row), (*entries(row), result_of(count(row)))) for row in rows),
        totals=(*entries(()), result_of(grand_total)),
    )
    proportion = quotient(add_counts((*event, *given)), add_counts(given) if given else grand_total)
    return working.calculate(rule, working.network.ask(event, given), proportion, final=True)

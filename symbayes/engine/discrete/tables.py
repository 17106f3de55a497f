"""Bayes tables, and the table for the law of total probability. A long one keeps its telling rows."""

from collections.abc import Callable, Sequence
from fractions import Fraction
from functools import partial
from typing import TypeVar

from symbayes.engine.discrete.facts import Facts, event_of, fixed_by, scope_of, without
from symbayes.engine.discrete.terms import Worked, product, quotient
from symbayes.engine.discrete.weights import Weight, largest
from symbayes.engine.discrete.working import Case, Working, result_of
from symbayes.plan.discrete import tables as rules
from symbayes.plan.discrete.calculations import LawKind, Row
from symbayes.plan.discrete.terms import Evaluated
from symbayes.plan.rule import Plan

T = TypeVar("T")

_LONGEST = 12
_MOST_UPDATES = 6
_MOST_COLUMNS = 5


def excerpt(
    working: Working, row: Callable[[int], T], weights: Sequence[Weight], wanted: Sequence[int] = ()
) -> tuple[T | None, ...]:
    """All the rows of a short table. Of a long one, the ends, the peak and those `wanted`; None is a gap.

    Rows are made only when they are kept, since each may need simplifying.
    """
    if len(weights) <= _LONGEST:
        return tuple(map(row, range(len(weights))))
    working.is_reusable = False
    peak, is_endless = largest(weights), working.numbers.is_cut_short
    kept = {0, 1, peak - 1, peak, peak + 1, peak + 2, *wanted[:2]}
    if not is_endless:
        kept |= {len(weights) - 1, *wanted[-1:]}
    rows: list[T | None] = []
    for position in sorted(kept & set(range(len(weights)))):
        if position and position - 1 not in kept:
            rows.append(None)
        rows.append(row(position))
    return (*rows, None) if is_endless else tuple(rows)


def _entries(
    working: Working, event: Facts, given: Facts, case: Case, joint: Weight
) -> tuple[Evaluated, ...]:
    """P(case), P(event | case) and their product."""
    return (
        working.entry(case.facts, given, case.weight),
        working.entry(event, (*case.facts, *given), joint / case.weight),
        working.entry((*event, *case.facts), given, joint),
    )


def total_probability(
    working: Working, event: Facts, given: Facts, keys: tuple[str, ...], final: bool
) -> Worked:
    update, cases = update_cases(working, keys, given), working.cases(keys, given)
    joints = working.joint_weights(event, cases, given)
    likeliest = cases[working.likeliest(cases, joints, (*event, *given))]
    example = working.probability(event, (*likeliest.facts, *given)).plan

    def row(k: int) -> Row:
        return Row(event_of(cases[k].facts), _entries(working, event, given, cases[k], joints[k]))

    value, over = working.marginal(event, given, working.numbers.total(joints)), working.network.names(keys)
    rows = excerpt(working, row, joints)
    table = rules.TotalProbabilityTable(update, result_of(value), final, event_of(event), over, example, rows)
    return value.after((table,))


def update_cases(working: Working, keys: tuple[str, ...], given: Facts) -> Plan:
    """The Bayes table for some sites, if the conditions hold evidence on them and it is not yet made."""
    bearing = working.network.bearing_on(keys, given)
    data = working.network.downstream(working.cases(keys, given)[0].facts, bearing)
    if data and working.network.has_likelihood(data) and set(keys).isdisjoint(fixed_by(data)):
        return _bayes_table(working, keys, bearing, data)
    return ()


def _bayes_table(
    working: Working, keys: tuple[str, ...], given: Facts, data: Facts, wanted: Sequence[Case] = ()
) -> Plan:
    """The table, unless it has been made. Afterwards the evidence is known."""
    context = without(given, data)
    if (keys, data, context) in working.tabulated:
        return ()
    working.tabulated.add((keys, data, context))
    working.partition(keys, given)  # refuses impossible evidence
    cases = working.cases(keys, context)
    joints = working.joint_weights(data, cases, context)
    evidence = working.remember(data, context, working.marginal(data, context, working.numbers.total(joints)))
    shown = wanted[0] if len(wanted) == 1 else cases[working.likeliest(cases, joints, given)]
    example = working.probability(data, (*shown.facts, *context)).plan

    def row(k: int) -> Row:
        updated = working.entry(cases[k].facts, given, joints[k] / evidence.weight)
        return Row(
            event_of(cases[k].facts), (*_entries(working, data, context, cases[k], joints[k]), updated)
        )

    chosen = {case.facts for case in wanted}
    rows = excerpt(working, row, joints, [k for k, case in enumerate(cases) if case.facts in chosen])
    table = rules.BayesTable(event_of(data), example, rows, result_of(evidence))
    is_small = 1 < len(data) <= _MOST_UPDATES and len(cases) <= _MOST_COLUMNS
    if is_small and are_draws(data) and not working.numbers.symbolic:
        return table, _running_posterior(working, cases, data, context)
    return (table,)


def _running_posterior(
    working: Working, cases: list[Case], data: Facts, context: Facts
) -> rules.RunningPosterior:
    rows = []
    for count in range(len(data) + 1):
        seen = (*context, *data[:count])
        weights = dict(working.cases(scope_of(cases[0].facts), seen))
        rows.append(tuple(working.entry(facts, seen, weights.get(facts, Fraction(0))) for facts, _ in cases))
    hypotheses = tuple(event_of(case.facts) for case in cases)
    return rules.RunningPosterior(hypotheses, event_of(data).parts, tuple(rows))


def are_draws(data: Facts) -> bool:
    """Whether the facts are observations of one sequence."""
    keys = [key.partition("[") for key in fixed_by(data)]
    return len(keys) == len(data) and all(bracket and name == keys[0][0] for name, bracket, _ in keys)


def posterior(
    working: Working, event: Facts, given: Facts, data: Facts, chosen: list[Case], final: bool
) -> Worked:
    """P(event | given) from a Bayes table, in which the event is the `chosen` rows."""
    ask, context = working.network.ask(event, given), without(given, data)
    table = _bayes_table(working, scope_of(event), given, data, chosen)
    law: LawKind
    if len(chosen) == 1 and event[0].test is None:
        prior = working.read_off(event, context) or working.marginal(event, context, chosen[0].weight)
        joint, law = product(working.probability(data, (*event, *context)), prior), rules.PosteriorOfRow
    else:
        weight = working.numbers.total(working.joint_weights(data, chosen, context))
        joint = working.marginal((*data, *event), context, weight)
        law = partial(rules.PosteriorOfRows, event=event_of(event))
    return working.apply(law, ask, quotient(joint, working.known[data, context]).after(table), final)

"""The whole distribution of a quantity, its modes and its quantiles."""

from collections.abc import Iterable, Sequence
from fractions import Fraction
from itertools import accumulate

from symbayes.answer import Answer
from symbayes.distributions.densities import choice_items, has_last_outcome
from symbayes.engine.discrete.facts import Facts, event_of, written
from symbayes.engine.discrete.probability import ProbabilitySolver
from symbayes.engine.discrete.quantity import Masses, Quantity
from symbayes.engine.discrete.sites import YES, Endless
from symbayes.engine.discrete.weights import numeric
from symbayes.engine.discrete.working import result_of
from symbayes.errors import Unsupported
from symbayes.expr import tree
from symbayes.expr.arithmetic import close, known, less, real
from symbayes.expr.build import ONE, ZERO, number
from symbayes.expr.tree import Ask, Dist, Name, Node
from symbayes.expr.untyped import Value
from symbayes.plan.discrete import conclusions as rules
from symbayes.plan.discrete.tables import FromTable
from symbayes.plan.discrete.terms import Evaluated, Number, is_short_enough

_LARGEST_EXACT_TABLE_BITS = 100_000


def distribution(solver: ProbabilitySolver, quantity: Quantity, given: Facts) -> rules.Distribution:
    ask, site = Ask("posterior", quantity.shown, written(given)), quantity.site
    try:
        if site and site.yes_no:
            event = quantity.facts(YES)
            worked = solver.by_formula(event, given)
            return rules.YesNoDistribution(
                worked.plan, event_of(given), quantity.shown, ask, event_of(event), result_of(worked)
            )
        if (law := quantity.stated_law(given)) and not choice_items(law):
            solver.is_reusable = False
            return rules.NamedDistribution((), event_of(given), quantity.shown, ask, law)
        with solver.trial():
            return _finite_distribution(quantity, given)
    except Endless as endless:
        if site is not endless.site or site.shown != Name(site.key):
            raise
        from symbayes.engine.discrete import series

        return series.distribution(solver, site, given)


def _listed_outcomes(quantity: Quantity) -> Iterable[Value]:
    """Those that a prior lists, each of which keeps its row though the data rule it out."""
    site = quantity.site
    law = site.distribution if site and not site.parents and site.truncation is None else None
    is_listed = isinstance(law, Dist) and has_last_outcome(law) and not tree.names_in(law)
    return quantity.masses(()) if is_listed else ()


def _finite_distribution(quantity: Quantity, given: Facts) -> rules.FiniteDistribution:
    masses, plan = quantity.tabulate(given)
    if quantity.numbers.is_cut_short:
        cause = "this distribution has no last outcome and no closed form"
        raise Unsupported(cause, "Ask for P(...), E(...) or map(...).")
    every = dict.fromkeys(_listed_outcomes(quantity), quantity.numbers.one * 0) | masses
    entries = {outcome: quantity.entry(outcome, given, weight) for outcome, weight in every.items()}
    is_numeric = all(entry.value is not None for entry in entries.values())
    return rules.FiniteDistribution(
        (*plan, FromTable((), entries[quantity.likeliest(masses, given)], True)),
        event_of(given),
        quantity.shown,
        tuple(map(quantity.numbers.spelling, entries)),
        tuple(entries.values()),
        modes_of(quantity, masses, given) if is_numeric else None,
    )


def maxima(masses: Masses) -> list[Value]:
    """The outcomes with the largest weight."""
    values = {outcome: numeric(weight) for outcome, weight in masses.items()}
    if any(value is None for value in values.values()):
        raise Unsupported("which outcome comes first depends on the symbols", "Give them numbers.")
    highest = max(map(known, values.values()), key=real)
    return [outcome for outcome, value in values.items() if close(known(value), highest)]


def modes_of(quantity: Quantity, masses: Masses, given: Facts) -> rules.Modes:
    best = maxima(masses)
    probability = quantity.entry(best[0], given, masses[best[0]])
    return rules.Modes(tuple(map(quantity.numbers.spelling, best)), len(masses), probability)


def quantiles(quantity: Quantity, given: Facts, levels: Sequence[Number]) -> rules.Quantiles:
    masses, plan = quantity.tabulate(given)
    if not all(isinstance(x, Fraction) and numeric(weight) is not None for x, weight in masses.items()):
        raise Unsupported("an interval needs outcomes and probabilities that are numbers", "Give numbers.")
    outcomes, numbers, points = sorted(masses), quantity.numbers, []
    running = dict(zip(outcomes, accumulate(masses[x] for x in outcomes), strict=True))
    for level in levels:
        values = ((x, known(numeric(weight))) for x, weight in running.items())
        outcome = next(x for x, value in values if less(level, value) or close(value, level))
        cumulative = numbers.evaluate(quantity.ask(outcome, given, "<="), running[outcome])
        below = known(numeric(running[outcome] - masses[outcome]))
        points.append(rules.Quantile(level, outcome, numbers.spelling(outcome), cumulative, below))
    return rules.Quantiles(plan, event_of(given), quantity.shown, tuple(points))


def distribution_answer(rule: rules.Distribution, conditions: tuple[Node, ...]) -> Answer:
    if isinstance(rule, rules.NamedDistribution):
        return Answer(rule.law, None)
    if isinstance(rule, rules.EndlessDistribution):
        return Answer(rule.formula, None, support=(rule.low, rule.high))
    if isinstance(rule, rules.FiniteDistribution):
        return table_answer(rule.outcomes, rule.probabilities, conditions)
    assert isinstance(rule, rules.YesNoDistribution)
    if exact := rule.result.exact:
        return Answer(Dist("Bernoulli", (exact,)), None, conditions)
    assert rule.result.value is not None
    return Answer(None, (float(rule.result.value), float(1 - rule.result.value)), outcomes=(ONE, ZERO))


def table_answer(
    outcomes: tuple[Node, ...], entries: Sequence[Evaluated], conditions: tuple[Node, ...]
) -> Answer:
    """An entry for each outcome, exactly unless that would take pages."""
    values = tuple(float(entry.value) for entry in entries if entry.value is not None)
    is_numeric = len(values) == len(entries)
    forms, bits = [], 0
    for entry in entries:
        if entry.simplest:
            forms.append(entry.simplest)
        elif isinstance(entry.value, Fraction):
            forms.append(number(entry.value))
            bits += entry.value.denominator.bit_length()
    is_exact = len(forms) == len(entries) and bits < _LARGEST_EXACT_TABLE_BITS
    exact = (
        tree.Vector(tuple(forms))
        if is_exact and (not is_numeric or all(map(is_short_enough, forms)))
        else None
    )
    return Answer(exact, values if is_numeric else None, conditions, outcomes=outcomes)

"""Probabilities found by listing outcomes and adding up those that count."""

from fractions import Fraction
from functools import partial
from itertools import pairwise

from symbayes.distributions.densities import density_of
from symbayes.engine.discrete.facts import Fact, Facts, event_of, fixed_by, scope_of
from symbayes.engine.discrete.samples import Derived
from symbayes.engine.discrete.tables import excerpt
from symbayes.engine.discrete.terms import Worked, combine, quotient, total, written_as
from symbayes.engine.discrete.weights import Assignment, Weight
from symbayes.engine.discrete.working import Case, Working
from symbayes.expr import tree
from symbayes.expr.build import number
from symbayes.expr.tree import Dist, Node
from symbayes.plan.discrete import outcomes as rules
from symbayes.plan.discrete.terms import Operation

_LONGEST_SUM = 4
_LONGEST_SERIES = 1000
_MOST_SITES_LISTED = 5


def of_one_site(working: Working, event: Facts, given: Facts, final: bool) -> Worked:
    """The probability of an event such as k > 2, where the distribution of k is known."""
    (key,), ask, numbers = scope_of(event), working.network.ask(event, given), working.numbers
    cases = working.cases((key,), given)
    inside = [case for case in cases if working.satisfies(case.facts, event)]
    outside = [case for case in cases if not working.satisfies(case.facts, event)]
    if len(inside) > 1 and working.are_equally_likely(cases, given):
        proportion = tree.Div(number(len(inside)), number(len(cases)))
        rule = partial(rules.EquallyLikely, favourable=len(inside), possible=len(cases))
        return working.calculate(rule, ask, working.constant(proportion), final)
    if not inside or not outside:
        certainty = numbers.one if inside else numbers.one * 0
        return working.find(rules.TrivialEvent, working.marginal(event, given, certainty), final)
    has_tail = any(working.network.sites[key].is_tail(case.facts[0].outcome) for case in inside)
    by_complement = has_tail or len(outside) < min(len(inside), _LONGEST_SUM + 1)
    added = outside if by_complement else inside
    if len(added) <= _LONGEST_SUM:
        parts = total(*(working.probability(case.facts, given) for case in added))
        if by_complement:
            return working.apply(rules.ComplementRule, ask, working.complement(parts), final)
        return working.apply(rules.AdditionRule, ask, parts, final)
    weight = numbers.total(case.weight for case in added)
    if formula := _sum_over_range(working, key, added, given):
        parts = written_as(ask, formula, weight)
        summing = partial(rules.SumOverRange, by_complement=by_complement)
        return working.calculate(summing, ask, working.complement(parts) if by_complement else parts, final)
    count = None if has_tail or numbers.is_cut_short else len(inside)
    value = working.marginal(event, given, 1 - weight if by_complement else weight)
    return working.find(partial(rules.SumOfManyOutcomes, count=count), value, final)


def _sum_over_range(working: Working, key: str, cases: list[Case], given: Facts) -> Node | None:
    """The sum of the family's formula over the cases, if they are consecutive."""
    site, assignment = working.network.sites[key], Assignment(working.numbers, fixed_by(given))
    law, run = site.law(assignment), [fixed_by(case.facts)[key] for case in cases]
    if not isinstance(law, Dist) or isinstance(site, Derived) or len(run) > _LONGEST_SERIES:
        return None
    if not all(isinstance(x, Fraction) for x in run) or any(b != a + 1 for a, b in pairwise(run)):
        return None
    index = working.network.spare_letter(working.query.ask)
    formula = density_of(law, index)
    return formula and tree.Reduction(
        "sum", assignment.filled(formula), index, number(run[0]), number(run[-1])
    )


def by_listing(working: Working, event: Facts, given: Facts, final: bool) -> Worked:
    """The definition of conditional probability, on the outcomes that the conditions leave."""
    network, both = working.network, (*event, *given)
    ask, keys = network.ask(event, given), scope_of(both)
    if not _can_be_listed(working, keys, given):
        return working.find(rules.SumOfUnlistedOutcomes, working.marginal(event, given), final)
    if len(keys) == 1 and given and len(event) == 1 and event[0].test is None:
        implies = bool(weight := working.total(both))
        top = working.probability(event, ()) if implies else working.marginal(both, (), weight)
        law = partial(rules.ConditionalProbability, implies=implies)
        return working.apply(law, ask, quotient(top, working.probability(given, ())), final)
    if not given and not (weight := working.total(event)):
        return working.find(rules.TrivialEvent, working.marginal(event, (), weight), final)
    order = tuple(key for key in network.sites if key in keys)
    cases, evidence = working.partition(order, given or event)
    joint = _add_cases(
        working, both, [case for case in cases if working.satisfies(case.facts, event)], evidence
    )
    if final:
        joint = joint.after((_sample_space(working, order, event, given),))
    if not given:
        return working.calculate(rules.SumOfJointOutcomes, ask, joint, final)
    conditional = quotient(joint, _add_cases(working, given, cases, evidence))
    return working.apply(rules.ConditionalProbability, ask, conditional, final)


def _can_be_listed(working: Working, keys: tuple[str, ...], given: Facts) -> bool:
    return (
        len(keys) <= (1 if working.numbers.is_cut_short else _MOST_SITES_LISTED)
        and all(working.network.sites[key].discrete for key in keys)
        and working.network.has_likelihood(given)
        and all(isinstance(fact.outcome, Fraction | str | None) for fact in given)
    )


def _add_cases(working: Working, event: Facts, cases: list[Case], evidence: Weight) -> Worked:
    """P(event), as a count times a probability where its cases are equally likely, or else as their sum."""
    name, weight = working.network.ask(event, ()), working.numbers.total(c.weight * evidence for c in cases)
    if len(cases) > 1 and working.are_equally_likely(cases, ()):
        each = working.marginal(cases[0].facts, (), cases[0].weight * evidence)
        if not each.term.is_long:
            return combine(Operation.PRODUCT, weight, working.constant(number(len(cases))), each, name=name)
    if 1 < len(cases) <= _LONGEST_SUM and isinstance(weight, Fraction):
        parts = (working.marginal(case.facts, (), case.weight * evidence) for case in cases)
        return combine(Operation.SUM, weight, *parts, name=name)
    return working.marginal(event, (), weight)


def _sample_space(working: Working, keys: tuple[str, ...], event: Facts, given: Facts) -> rules.SampleSpace:
    cases, evidence = working.partition(keys, given or event)

    def outcome(fact: Fact) -> rules.Outcome:
        site = working.network.sites[fact.scope[0]]
        value = bool(fact.outcome) if site.yes_no else working.numbers.spelling(fact.outcome)
        return rules.Outcome(value, site.is_tail(fact.outcome))

    def row(position: int) -> rules.OutcomeRow:
        facts, weight = cases[position]
        probability = working.entry(facts, (), weight * evidence)
        return rules.OutcomeRow(tuple(map(outcome, facts)), probability, working.satisfies(facts, event))

    rows = excerpt(working, row, [case.weight for case in cases])
    added = working.entry(given or event, (), evidence)
    return rules.SampleSpace(working.network.names(keys), event_of(event), event_of(given), rows, added)

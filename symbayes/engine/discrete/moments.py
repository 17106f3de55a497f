"""Means and variances: from a family's formula, by cases, or as a weighted sum of the outcomes."""

from functools import partial

from symbayes.distributions.densities import family_of, plain_range
from symbayes.engine.discrete import tables
from symbayes.engine.discrete.facts import Fact, Facts, event_of, fixed_by, written
from symbayes.engine.discrete.quantity import Quantity
from symbayes.engine.discrete.sites import Endless, Site
from symbayes.engine.discrete.terms import Worked, combine, difference, product, total, written_as
from symbayes.engine.discrete.weights import Assignment, Weight
from symbayes.engine.discrete.working import Case, Working
from symbayes.errors import InputError
from symbayes.expr import tree
from symbayes.expr.build import ONE, TWO, add, div, factors_of, mul, neg, number, power, sub, terms_of
from symbayes.expr.plain import source
from symbayes.expr.tree import Ask, Name, Node
from symbayes.expr.untyped import Value
from symbayes.plan.discrete import moments as rules
from symbayes.plan.discrete.calculations import Row
from symbayes.plan.discrete.terms import Operation

_LONGEST_SUM = 6
_MOST_CASES_IN_A_FORMULA = 3


def _stated_moments(quantity: Quantity, given: Facts) -> tuple[Node, Node] | None:
    """The formulas for the mean and the variance, if the quantity has a family that declares them."""
    if (law := quantity.stated_law(given)) is None:
        return None
    if span := plain_range(law):
        count = span.high if span.low == ONE else add(sub(span.high, span.low), ONE)
        return div(add(span.low, span.high), TWO), div(sub(power(count, TWO), ONE), number(12))
    family = family_of(law)
    if not (family and family.mean and family.variance) or family.support.axes:
        return None
    return family.formula(family.mean, law.args), family.formula(family.variance, law.args)


def _ask(quantity: Quantity, order: int, given: Facts) -> Ask:
    return Ask("E", (power(quantity.shown[0], number(order)),), written(given))


def _weigh(working: Working, name: Node, formula: Node) -> Worked:
    return written_as(name, formula, working.numbers.plain.weigh(formula))


def _stated_moment(quantity: Quantity, order: int, given: Facts) -> Worked | None:
    if not (formulas := _stated_moments(quantity, given)):
        return None
    (mean, variance), working = formulas, quantity.working
    name = _ask(quantity, order, working.network.bearing_on(quantity.keys, given))
    return _weigh(working, name, mean if order == 1 else tree.Add((variance, power(mean, TWO))))


def _by_total_expectation(quantity: Quantity, order: int, given: Facts, final: bool) -> Worked | None:
    """The average over a site's parents, if it has a formula for its mean in each case."""
    working, site = quantity.working, quantity.site
    if site is None or site.yes_no:
        return None
    keys = tuple(key for key in site.parents if key not in fixed_by(given))
    if not keys or not all(working.network.sites[key].shown for key in keys):
        return None
    means: list[tuple[Case, Worked]] = []
    for case in working.cases(keys, given):
        if (mean := _stated_moment(quantity, order, (*case.facts, *given))) is None:
            return None
        means.append((case, mean))
    ask, over = _ask(quantity, order, given), working.network.names(keys)
    if len(means) <= _MOST_CASES_IN_A_FORMULA:
        terms = (product(mean, working.probability(case.facts, given)) for case, mean in means)
        return working.apply(partial(rules.TotalExpectation, over=over), ask, total(*terms), final)
    update = tables.update_cases(working, keys, given)
    rows = tables.excerpt(
        working, lambda k: _row(working, *means[k], given), [case.weight for case, _ in means]
    )
    value = working.value(ask, working.numbers.total(mean.weight * case.weight for case, mean in means))
    table = partial(rules.TotalExpectationTable, quantity=ask.targets[0], over=over, rows=rows)
    return working.find(table, value.after(update), final)


def _row(working: Working, case: Case, mean: Worked, given: Facts) -> Row:
    probability, evaluate = working.entry(case.facts, given, case.weight), working.numbers.evaluate
    weighted = evaluate(tree.Mul((probability.name, mean.term.name)), case.weight * mean.weight)
    return Row(event_of(case.facts), (probability, evaluate(mean.term.name, mean.weight), weighted))


def _by_weighted_sum(quantity: Quantity, order: int, given: Facts, final: bool) -> Worked:
    working, numbers, ask = quantity.working, quantity.numbers, _ask(quantity, order, given)
    masses, table = quantity.tabulate(given) if order == 1 else (quantity.masses(given), ())
    if any(isinstance(outcome, str | tuple) for outcome in masses):
        cause = f"{source(quantity.shown[0])} has outcomes that are not single numbers, so it has no mean"
        raise InputError(cause, "Ask for its posterior, or for one entry of it.")

    def raised(outcome: Value) -> Weight:
        return (numbers.plain.weigh(outcome) if isinstance(outcome, Node) else outcome * numbers.one) ** order

    if len(masses) > _LONGEST_SUM:
        value = working.value(ask, numbers.total(raised(x) * weight for x, weight in masses.items()))
        return working.find(partial(rules.LongWeightedSum, order=order), value.after(table), final)
    terms = []
    for outcome, weight in masses.items():
        node = power(numbers.spelling(outcome), number(order))
        probability = Worked(quantity.entry(outcome, given, weight), weight)
        terms.append(product(written_as(node, node, raised(outcome)), probability))
    return working.calculate(partial(rules.WeightedSum, order=order), ask, total(*terms).after(table), final)


def _by_series(quantity: Quantity, site: Site, order: int, given: Facts, final: bool) -> Worked:
    from symbayes.engine.discrete import series

    def moment_at(index: Name) -> Node:
        if quantity.keys == (site.key,):
            value = Assignment(quantity.numbers, {site.key: index}).filled(quantity.grounded[0])
            return power(value, number(order))
        inner = _stated_moment(quantity, order, (Fact((site.key,), index, None, index), *given))
        if inner is None or inner.term.formula is None:
            raise Endless(site)
        return inner.term.formula

    ask = _ask(quantity, order, given)
    return series.expectation(quantity.working, site, given, moment_at, ask, order, final)


def _linear_terms(quantity: Quantity) -> list[tuple[Node, Quantity | None]]:
    """A sum as coefficients, each with its random quantity; none unless that breaks it into smaller ones."""
    working, shown, grounded = quantity.working, terms_of(quantity.shown[0]), terms_of(quantity.grounded[0])
    if len(shown) != len(grounded):
        return []
    found: list[tuple[Node, Quantity | None]] = []
    for ours, theirs in zip(shown, grounded, strict=True):
        if len(factors_of(ours)) != len(factors_of(theirs)):
            return []
        is_negative = isinstance(ours, tree.Neg)
        pairs = list(zip(*(factors_of(neg(x) if is_negative else x) for x in (ours, theirs)), strict=False))
        random = [pair for pair in pairs if Quantity(working, pair[:1], pair[1:]).keys]
        coefficient = mul(*(pair[0] for pair in pairs if pair not in random))
        part = Quantity(working, *((mul(*side),) for side in zip(*random, strict=True))) if random else None
        found.append((neg(coefficient) if is_negative else coefficient, part))
    return [] if len(found) == 1 and found[0][0] == ONE else found


def _scale(working: Working, coefficient: Node, worked: Worked | None) -> Worked:
    if worked is None:
        return _weigh(working, coefficient, coefficient)
    if isinstance(coefficient, tree.Neg):
        positive = _scale(working, coefficient.operand, worked)
        return combine(Operation.NEGATION, -positive.weight, positive)
    return worked if coefficient == ONE else product(_weigh(working, coefficient, coefficient), worked)


def expectation(quantity: Quantity, given: Facts, final: bool = False, order: int = 1) -> Worked:
    """The mean of the quantity or, for an `order` of 2, of its square."""
    working, ask = quantity.working, _ask(quantity, order, given)
    if worked := _stated_moment(quantity, order, given):
        return working.calculate(rules.FamilyMean, ask, worked, final)
    if order == 1 and (parts := _linear_terms(quantity)):
        means = (
            _scale(working, factor, expectation(part, given) if part else None) for factor, part in parts
        )
        return working.apply(rules.Linearity, ask, total(*means), final)
    try:
        with working.trial():
            by_cases = _by_total_expectation(quantity, order, given, final)
            return by_cases or _by_weighted_sum(quantity, order, given, final)
    except Endless as endless:
        return _by_series(quantity, endless.site, order, given, final)


def _are_unrelated(working: Working, parts: list[Quantity], given: Facts) -> bool:
    sources = [key for part in parts for key in working.network.ancestry(part.keys)]
    return not given and len(sources) == len(set(sources))


def variance(quantity: Quantity, given: Facts, final: bool = False) -> Worked:
    working, ask = quantity.working, Ask("Var", quantity.shown, written(given))
    if formulas := _stated_moments(quantity, given):
        return working.calculate(rules.FamilyVariance, ask, _weigh(working, ask, formulas[1]), final)
    parts = [(factor, part) for factor, part in _linear_terms(quantity) if part]
    if len(parts) == 1 or (parts and _are_unrelated(working, [part for _, part in parts], given)):
        terms = []
        for factor, part in parts:
            square = power(factor.operand if isinstance(factor, tree.Neg) else factor, TWO)
            terms.append(_scale(working, square, variance(part, given)))
        law = rules.VarianceOfSum if parts[1:] else rules.VarianceOfMultiple
        return working.apply(law, ask, total(*terms), final)
    mean, mean_square = expectation(quantity, given), expectation(quantity, given, order=2)
    excess = difference(mean_square, combine(Operation.SQUARE, mean.weight**2, mean))
    return working.apply(
        rules.VarianceFromMoments, ask, excess._replace(plan=mean.plan + mean_square.plan), final
    )

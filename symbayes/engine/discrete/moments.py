"""Means and variances: from a family's formula, by cases, or as a weighted sum of the outcomes."""

from dataclasses import replace

from symbayes.engine.discrete import tables
from symbayes.engine.discrete.facts import Facts, fixed_by, written
from symbayes.engine.discrete.probability import Solver
from symbayes.engine.discrete.sites import Endless
from symbayes.engine.discrete.summaries import Quantity, Result, stated_law, tabulate
from symbayes.engine.discrete.terms import Term, combined, difference, product, summed
from symbayes.engine.discrete.weights import Weight, numeric
from symbayes.engine.discrete.wording import amount
from symbayes.engine.discrete.workings import Working
from symbayes.errors import InputError
from symbayes.families.catalogue import FAMILIES
from symbayes.families.densities import plain_range
from symbayes.notation import tree
from symbayes.notation.arithmetic import Value, mp, real
from symbayes.notation.build import ONE, TWO, add, div, number, power, sub
from symbayes.notation.plain import source
from symbayes.notation.tree import Ask, Dist, Node

_LONGEST_SUM = 6


def _formulas(law: Dist) -> tuple[Node, Node] | None:
    """The mean and variance of a distribution."""
    if span := plain_range(law):
        count = span.high if span.low == ONE else add(sub(span.high, span.low), ONE)
        return div(add(span.low, span.high), TWO), div(sub(power(count, TWO), ONE), number(12))
    family = FAMILIES.get(law.family)
    if not (family and family.mean and family.variance) or family.support.axes:
        return None
    return family.formula(family.mean, law.args), family.formula(family.variance, law.args)


def _ask(quantity: Quantity, order: int, given: Facts) -> Ask:
    return Ask("E", (power(quantity.shown[0], number(order)),), written(given))


def stated_moment(solver: Working, quantity: Quantity, order: int, given: Facts) -> Term | None:
    law = stated_law(solver, quantity.keys[0], given) if quantity.is_plain else None
    if not (formulas := law and _formulas(law)):
        return None
    mean, variance = formulas
    formula = mean if order == 1 else tree.Add((variance, power(mean, TWO)))
    bearing = solver.network.bearing_on(quantity.keys, given)
    return Term(_ask(quantity, order, bearing), formula, solver.numbers.plain.weigh(formula))


def _by_cases(solver: Solver, quantity: Quantity, order: int, given: Facts, final: bool) -> Term | None:
    """The law of total expectation, over the parents of a site that has a formula for its mean."""
    site, fixed = solver.network.sites[quantity.keys[0]], fixed_by(given)
    keys = tuple(key for key in site.parents if key not in fixed)
    if (
        not quantity.is_plain
        or site.yes_no
        or not keys
        or not all(solver.network.sites[key].shown for key in keys)
    ):
        return None
    cells = solver.cells(keys, given)
    means = [stated_moment(solver, quantity, order, (*cell.facts, *given)) for cell in cells]
    known = [mean for mean in means if mean]
    if len(known) < len(means):
        return None
    ask, why = _ask(quantity, order, given), f"average over {tables.heading(solver, keys)}"
    if len(cells) > 3:
        solver.update_first(keys, given)
        weight = solver.numbers.total(
            mean.weight * cell.weight for mean, cell in zip(known, cells, strict=True)
        )
        return solver.state(solver.sheet.named(ask, weight), f"{why} the mean that each value gives", final)
    terms = [product(mean, solver.chance(cell.facts, given)) for mean, cell in zip(known, cells, strict=True)]
    return solver.sheet.work(ask, summed(*terms), why, final=final)


def _weighted_sum(solver: Solver, quantity: Quantity, order: int, given: Facts, final: bool) -> Term:
    sheet, numbers, ask = solver.sheet, solver.numbers, _ask(quantity, order, given)
    found = tabulate(solver, quantity, given) if order == 1 else quantity.distribution(given)
    if any(isinstance(outcome, str | tuple) for outcome in found):
        cause = f"{source(quantity.shown[0])} has outcomes that are not single numbers, so it has no mean"
        raise InputError(cause, "Ask for its posterior, or for one entry of it.")

    def size_of(outcome: Value) -> Weight:
        return numbers.plain.weigh(outcome) if isinstance(outcome, Node) else outcome * numbers.one

    why = f"weight each {'value' if order == 1 else 'square'} by its probability"
    if len(found) > _LONGEST_SUM:
        return solver.state(
            sheet.named(ask, numbers.total(size_of(x) ** order * w for x, w in found.items())),
            why + ", and add",
            final,
        )
    terms = []
    for outcome, weight in found.items():
        node = power(numbers.spelling(outcome), number(order))
        terms.append(
            product(
                Term(node, node, size_of(outcome) ** order),
                sheet.named(quantity.chance_of(outcome, given), weight),
            )
        )
    return sheet.evaluate(ask, summed(*terms), why, final=final)


def moment(solver: Solver, quantity: Quantity, order: int, given: Facts, final: bool = False) -> Term:
    if term := stated_moment(solver, quantity, order, given):
        return solver.sheet.evaluate(
            _ask(quantity, order, given), term, "the mean of its distribution", final=final
        )
    try:
        return _by_cases(solver, quantity, order, given, final) or _weighted_sum(
            solver, quantity, order, given, final
        )
    except Endless as endless:
        from symbayes.engine.discrete import series

        return series.mean(solver, endless.site, quantity, order, given, final)


def _each(solver: Solver, quantity: Quantity, given: Facts, variance: bool) -> Result:
    """Several targets are answered one by one."""
    parts = [Quantity(solver, (x,), (y,)) for x, y in zip(quantity.shown, quantity.grounded, strict=True)]
    answers = [(spread if variance else mean)(solver, part, given)[0] for part in parts]
    exact, values = [answer.exact for answer in answers], [answer.value for answer in answers]
    vector = None if None in exact else tree.Vector(tuple(filter(None, exact)))
    known = tuple(value for value in values if value is not None)
    return replace(answers[-1], exact=vector, value=known if len(known) == len(values) else None), ""


def mean(solver: Solver, quantity: Quantity, given: Facts) -> Result:
    if quantity.shown[1:]:
        return _each(solver, quantity, given, variance=False)
    term = moment(solver, quantity, 1, given, final=True)
    claim = "" if numeric(term.weight) is None else f"{quantity.name} is {amount(term.weight)} on average"
    return solver.sheet.answer(term), claim


def spread(solver: Solver, quantity: Quantity, given: Facts) -> Result:
    if quantity.shown[1:]:
        return _each(solver, quantity, given, variance=True)
    sheet, ask = solver.sheet, Ask("Var", quantity.shown, written(given))
    law = stated_law(solver, quantity.keys[0], given) if quantity.is_plain else None
    if formulas := law and _formulas(law):
        term = Term(ask, formulas[1], solver.numbers.plain.weigh(formulas[1]))
        term = sheet.evaluate(ask, term, "the variance of its distribution", final=True)
    else:
        first, second = (moment(solver, quantity, order, given) for order in (1, 2))
        square = combined(lambda node: tree.Pow(node, TWO), (first,), first.weight**2)
        term = sheet.work(
            ask, difference(second, square), "the mean square minus the squared mean", final=True
        )
    if (value := numeric(term.weight)) is None:
        return sheet.answer(term), ""
    return sheet.answer(
        term
    ), f"{quantity.name} has a standard deviation of {amount(mp.sqrt(abs(real(value))))}"

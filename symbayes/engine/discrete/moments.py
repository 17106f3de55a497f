"""Means and variances: from a family's formula, by cases, or as a weighted sum of the outcomes."""

from dataclasses import replace

from symbayes.derivation import Table
from symbayes.engine.discrete import tables
from symbayes.engine.discrete.facts import Facts, fixed_by, written
from symbayes.engine.discrete.probability import Solver
from symbayes.engine.discrete.quantity import Quantity, Result
from symbayes.engine.discrete.sites import Endless
from symbayes.engine.discrete.terms import Term, combined, difference, product, summed
from symbayes.engine.discrete.weights import Weight, numeric
from symbayes.engine.discrete.wording import amount
from symbayes.engine.discrete.workings import Cell, Working
from symbayes.errors import InputError
from symbayes.families.catalogue import FAMILIES
from symbayes.families.densities import plain_range
from symbayes.notation import tree
from symbayes.notation.arithmetic import Value, mp, real
from symbayes.notation.build import ONE, TWO, add, div, factors_of, mul, neg, number, power, sub, terms_of
from symbayes.notation.latex import math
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
    law = quantity.stated_law(given)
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
        _tabulate_means(solver, cells, known, given, solver.sheet.named(ask, weight))
        return solver.state(solver.sheet.named(ask, weight), f"{why}: the sum of the products", final)
    terms = [product(mean, solver.chance(cell.facts, given)) for mean, cell in zip(known, cells, strict=True)]
    return solver.sheet.work(ask, summed(*terms), why, final=final)


def _tabulate_means(solver: Solver, cells: list[Cell], means: list[Term], given: Facts, whole: Term) -> None:
    def row(cell: Cell, mean: Term) -> tables.Row:
        chance = solver.network.ask(cell.facts, given)
        quantities = (
            (cell.weight, chance),
            (mean.weight, mean.rule),
            (cell.weight * mean.weight, tree.Mul((chance, mean.rule))),
        )
        return solver.wording.label(cell.facts), *(tables.entry(solver, *quantity) for quantity in quantities)

    rows = tables.shortened(solver, lambda k: row(cells[k], means[k]), [cell.weight for cell in cells])
    subject = next(tree.children(whole.rule))
    header = ("Case", "Probability of the case", f"Mean of {math(subject)} in it", "Product")
    solver.sheet.items.append(
        Table(header, rows, ("Total", "", "", tables.entry(solver, whole.weight, whole.rule)))
    )


def _weighted_sum(solver: Solver, quantity: Quantity, order: int, given: Facts, final: bool) -> Term:
    sheet, numbers, ask = solver.sheet, solver.numbers, _ask(quantity, order, given)
    found = quantity.tabulated(given) if order == 1 else quantity.distribution(given)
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


def _linear_terms(solver: Solver, quantity: Quantity) -> list[tuple[Node, Quantity | None]] | None:
    """A sum as coefficients, each with its random quantity. None unless that breaks it into smaller ones."""
    shown, grounded = terms_of(quantity.shown[0]), terms_of(quantity.grounded[0])
    if len(shown) != len(grounded):
        return None
    found: list[tuple[Node, Quantity | None]] = []
    for ours, theirs in zip(shown, grounded, strict=True):
        negative = isinstance(ours, tree.Neg)
        pairs = list(zip(*(factors_of(neg(x) if negative else x) for x in (ours, theirs)), strict=False))
        random = [pair for pair in pairs if Quantity(solver, pair[:1], pair[1:]).keys]
        if len(factors_of(ours)) != len(factors_of(theirs)):
            return None
        size = mul(*(pair[0] for pair in pairs if pair not in random))
        part = Quantity(solver, *((mul(*side),) for side in zip(*random, strict=True))) if random else None
        found.append((neg(size) if negative else size, part))
    return None if len(found) == 1 and found[0][0] == ONE else found


def _scaled(solver: Solver, size: Node, term: Term | None) -> Term:
    factor = Term(size, size, solver.numbers.plain.weigh(size))
    if term is None:
        return factor
    if isinstance(size, tree.Neg):
        return combined(tree.Neg, (inner := _scaled(solver, size.operand, term),), -inner.weight)
    return term if size == ONE else product(factor, term)


def moment(solver: Solver, quantity: Quantity, order: int, given: Facts, final: bool = False) -> Term:
    if term := stated_moment(solver, quantity, order, given):
        return solver.sheet.evaluate(
            _ask(quantity, order, given), term, "the mean of its distribution", final=final
        )
    if order == 1 and (parts := _linear_terms(solver, quantity)):
        means = (
            _scaled(solver, size, moment(solver, part, 1, given) if part else None) for size, part in parts
        )
        return solver.sheet.work(_ask(quantity, 1, given), summed(*means), "the mean is linear", final=final)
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


def _are_unrelated(solver: Solver, parts: list[Quantity], given: Facts) -> bool:
    sources = [key for part in parts for key in solver.network.ancestry(part.keys)]
    return not given and len(sources) == len(set(sources))


def _variance(solver: Solver, quantity: Quantity, given: Facts, final: bool = False) -> Term:
    sheet, ask, law = solver.sheet, Ask("Var", quantity.shown, written(given)), quantity.stated_law(given)
    if formulas := law and _formulas(law):
        term = Term(ask, formulas[1], solver.numbers.plain.weigh(formulas[1]))
        return sheet.evaluate(ask, term, "the variance of its distribution", final=final)
    parts = [(size, part) for size, part in _linear_terms(solver, quantity) or () if part]
    if len(parts) == 1 or (parts and _are_unrelated(solver, [part for _, part in parts], given)):
        squares = (power(neg(size) if isinstance(size, tree.Neg) else size, TWO) for size, _ in parts)
        terms = (
            _scaled(solver, square, _variance(solver, part, given))
            for square, (_, part) in zip(squares, parts, strict=True)
        )
        why = "independent variances add" if parts[1:] else "a shift changes nothing, and a factor is squared"
        return sheet.work(ask, summed(*terms), why, final=final)
    first, second = (moment(solver, quantity, order, given) for order in (1, 2))
    square = combined(lambda node: tree.Pow(node, TWO), (first,), first.weight**2)
    return sheet.work(ask, difference(second, square), "the mean square minus the squared mean", final=final)


def spread(solver: Solver, quantity: Quantity, given: Facts) -> Result:
    if quantity.shown[1:]:
        return _each(solver, quantity, given, variance=True)
    term = _variance(solver, quantity, given, final=True)
    value = numeric(term.weight)
    claim = (
        ""
        if value is None
        else f"{quantity.name} has a standard deviation of {amount(mp.sqrt(abs(real(value))))}"
    )
    return solver.sheet.answer(term), claim

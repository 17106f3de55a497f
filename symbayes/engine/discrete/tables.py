"""Bayes tables, and the table for the law of total probability. A long one keeps its telling rows."""

from collections.abc import Callable, Collection, Sequence
from fractions import Fraction

from symbayes import derivation
from symbayes.derivation import Table
from symbayes.engine.discrete import elimination
from symbayes.engine.discrete.facts import Facts, fixed_by, scope_of
from symbayes.engine.discrete.terms import Term, product, quotient
from symbayes.engine.discrete.weights import Weight, numeric, size
from symbayes.engine.discrete.workings import Cell, Working
from symbayes.errors import in_prose
from symbayes.notation.arithmetic import real
from symbayes.notation.build import ONE
from symbayes.notation.latex import math
from symbayes.notation.numbers import approximation
from symbayes.notation.tree import Name, Node

Row = tuple[str | derivation.Cell, ...]

_LONGEST = 12
_ROOM_IN_A_CELL = 7
_MOST_UPDATES = 6


def entry(working: Working, weight: Weight, stands_for: Node | None = None) -> derivation.Cell:
    shown, rounded = working.numbers.shown(weight)
    value = numeric(weight)
    if value is not None and (
        rounded or size(shown) > (2 if isinstance(value, Fraction) else _ROOM_IN_A_CELL)
    ):
        shown = approximation(value)
    return derivation.Cell(shown, stands_for)


def shortened(
    working: Working, row: Callable[[int], Row], weights: Sequence[Weight], wanted: Sequence[int] = ()
) -> tuple[Row, ...]:
    """The rows to show, with an empty one for each gap: both ends, the peak, and what was asked about."""
    if len(weights) <= _LONGEST:
        return tuple(map(row, range(len(weights))))
    peak, endless = largest(weights), working.numbers.cut_short
    near = {0, 1, peak - 1, peak, peak + 1, peak + 2, *wanted[:2]}
    near |= set() if endless else {len(weights) - 1, *wanted[-1:]}
    rows: list[Row] = []
    for position in sorted(near & set(range(len(weights)))):
        rows += [row(position)] if position - 1 in near or not position else [(), row(position)]
    return (*rows, ()) if endless else tuple(rows)


def heading(working: Working, keys: tuple[str, ...]) -> str:
    return in_prose(math(working.network.sites[key].shown or Name(key)) for key in keys)


def paths(working: Working, event: Facts, given: Facts, cells: list[Cell]) -> list[Weight]:
    """The probability of the event together with each case."""
    keys = scope_of(cells[0].facts)
    weights, whole = (
        elimination.joint(working.network, (*event, *given), keys),
        working.partition(keys, given)[1],
    )
    return [weights.get(tuple(fact.outcome for fact in cell.facts), whole * 0) / whole for cell in cells]


def _row(working: Working, event: Facts, given: Facts, cell: Cell, path: Weight) -> Row:
    ask = working.network.ask
    return (
        working.wording.label(cell.facts),
        entry(working, cell.weight, ask(cell.facts, given)),
        entry(working, path / cell.weight, ask(event, (*cell.facts, *given))),
        entry(working, path, ask((*event, *cell.facts), given)),
    )


def _example(working: Working, event: Facts, given: Facts, cell: Cell) -> None:
    """Show how one row's likelihood is found, unless the model simply states it."""
    working.chance(event, (*cell.facts, *given))


def total_probability(working: Working, event: Facts, given: Facts, cells: list[Cell], final: bool) -> Term:
    sheet, ask = working.sheet, working.network.ask(event, given)
    products = paths(working, event, given, cells)
    whole, name = working.numbers.total(products), heading(working, scope_of(cells[0].facts))
    sheet.note(f"Split by {name}: weight the chance in each case by the probability of that case, and add.")
    _example(working, event, given, cells[largest(products)])
    rows = shortened(working, lambda k: _row(working, event, given, cells[k], products[k]), products)
    header = (
        "Case",
        "Probability of the case",
        f"Chance of {working.wording.notation(event)} in it",
        "Product",
    )
    sheet.items.append(
        Table(header, tuple(rows), ("Total", derivation.Cell(ONE), "", entry(working, whole, ask)))
    )
    return working.state(sheet.named(ask, whole), "total probability: the sum of the products", final)


def largest(weights: Sequence[Weight]) -> int:
    values = [real(numeric(weight) or int(bool(weight))) for weight in weights]
    return values.index(max(values))


def bayes_table(
    working: Working, keys: tuple[str, ...], given: Facts, data: Facts, wanted: Collection[Cell] = ()
) -> None:
    """Afterwards the evidence is known."""
    sheet, ask = working.sheet, working.network.ask
    context = tuple(fact for fact in given if fact not in data)
    if (keys, data, context) in working.tabled:
        return
    working.tabled.add((keys, data, context))
    working.partition(keys, given)  # refuses impossible evidence
    cells = working.cells(keys, context)
    products = paths(working, data, context, cells)
    evidence = working.known[data, context] = sheet.named(ask(data, context), working.numbers.total(products))
    chosen = {id(cell) for cell in wanted}
    positions = [k for k, cell in enumerate(cells) if id(cell) in chosen]
    clause = working.wording.clause(data)
    likely = f"that {clause}" if clause else f"of {working.wording.notation(data)}"
    sheet.note(
        f"Multiply each prior by the likelihood {likely}. "
        "The products add up to the evidence, and dividing by it gives the posterior."
    )
    _example(working, data, context, cells[positions[0] if len(positions) == 1 else largest(products)])

    def row(k: int) -> Row:
        posterior = entry(working, products[k] / evidence.weight, ask(cells[k].facts, given))
        return *_row(working, data, context, cells[k], products[k]), posterior

    rows = shortened(working, row, products, positions)
    one = derivation.Cell(ONE)
    header = ("Hypothesis", "Prior", "Likelihood", "Prior × likelihood", "Posterior")
    sheet.items.append(
        Table(header, rows, ("Total", one, "", entry(working, evidence.weight, evidence.rule), one))
    )
    _running_table(working, cells, data, context)


def _running_table(working: Working, cells: list[Cell], data: Facts, context: Facts) -> None:
    """The posterior after each of a few repeated observations."""
    if (
        not (1 < len(data) <= _MOST_UPDATES and len(cells) <= 5 and are_draws(data))
        or working.numbers.symbolic
    ):
        return
    keys, ask = scope_of(cells[0].facts), working.network.ask
    rows: list[Row] = []
    for count in range(len(data) + 1):
        seen = (*context, *data[:count])
        now = {cell.facts: cell.weight for cell in working.cells(keys, seen)}
        entries = (entry(working, now.get(cell.facts, Fraction(0)), ask(cell.facts, seen)) for cell in cells)
        rows.append((math(data[count - 1].shown) if count else "nothing yet", *entries))
    working.sheet.note(
        "Updating one observation at a time ends in the same place. Each row is the prior for the next."
    )
    working.sheet.items.append(
        Table(("After seeing", *(working.wording.label(c.facts) for c in cells)), tuple(rows))
    )


def are_draws(data: Facts) -> bool:
    """Whether the facts are observations of one sequence."""
    keys = [key.partition("[") for key in fixed_by(data)]
    return len(keys) == len(data) and all(bracket and name == keys[0][0] for name, bracket, _ in keys)


def posterior_of(
    working: Working, event: Facts, given: Facts, data: Facts, chosen: list[Cell], final: bool
) -> Term:
    sheet, ask = working.sheet, working.network.ask
    context = tuple(fact for fact in given if fact not in data)
    bayes_table(working, scope_of(event), given, data, chosen)
    if len(chosen) == 1 and event[0].test is None:
        prior = working.read_off(event, context) or sheet.named(ask(event, context), chosen[0].weight)
        top, why = product(working.chance(data, (*event, *context)), prior), "Bayes' rule"
    else:
        weight = working.numbers.total(paths(working, data, context, chosen))
        top = sheet.named(ask((*data, *event), context), weight)
        why = f"add the products in the rows where {working.wording.holds(event)}"
    return sheet.work(ask(event, given), quotient(top, working.known[data, context]), why, final=final)

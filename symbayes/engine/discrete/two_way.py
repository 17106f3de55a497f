"""Probabilities read from a two-way table of counts."""

from fractions import Fraction

from symbayes import derivation
from symbayes.derivation import Table
from symbayes.engine.discrete.facts import Fact, Facts, scope_of
from symbayes.engine.discrete.tables import Row
from symbayes.engine.discrete.terms import Term, quotient, summed
from symbayes.engine.discrete.workings import Cell, Working
from symbayes.model.structure import Model
from symbayes.notation import tree
from symbayes.notation.build import ONE
from symbayes.notation.tree import Dist, Relation, Vector, names_in

_MOST_CELLS = 36


def _stated(working: Working, model: Model, keys: set[str]) -> tuple[tuple[str, ...], Fraction] | None:
    """The variables of a two-way table that has all the keys, and the sum of its entries."""
    for statement in model.tables:
        match statement:
            case Relation((Vector((_, _) as names), Dist(args=entries))) if keys <= set(names_in(*names)):
                weights = [entry.weight if isinstance(entry, tree.Weighted) else ONE for entry in entries]
                values = list(map(working.numbers.plain.outcome, weights))
                if all(isinstance(value, Fraction) for value in values) and len(values) <= _MOST_CELLS:
                    return names_in(*names), sum(values, Fraction(0))
    return None


def from_counts(working: Working, model: Model, event: Facts, given: Facts) -> Term | None:
    """None unless the question is about one such table alone."""
    stated = _stated(working, model, set(scope_of((*event, *given))))
    if stated is None or not set(stated[0]) <= working.network.sites.keys():
        return None
    (keys, whole), sheet, ask = stated, working.sheet, working.network.ask(event, given)
    cells = working.cells(keys, ())
    sheet.items.append(_with_margins(working, cells, whole))

    def count(facts: Facts) -> Term:
        kept = [cell.weight * whole for cell in cells if working.satisfies(cell, facts)] or [Fraction(0)]
        return summed(*(sheet.named(ask, weight) for weight in kept))

    why = (
        f"its share of the entries where {working.wording.holds(given)}"
        if given
        else "its share of the whole table"
    )
    return sheet.evaluate(
        ask,
        quotient(count((*event, *given)), count(given) if given else sheet.named(ask, whole)),
        why,
        final=True,
    )


def _with_margins(working: Working, cells: list[Cell], whole: Fraction) -> Table:
    down, across = (list({cell.facts[axis]: None for cell in cells}) for axis in (0, 1))

    def entry(*facts: Fact) -> derivation.Cell:
        count = sum((cell.weight * whole for cell in cells if set(facts) <= set(cell.facts)), Fraction(0))
        stands_for = tree.Mul((tree.Num(whole), working.network.ask(facts, ()))) if facts else None
        return derivation.Cell(working.numbers.shown(count)[0], stands_for)

    label = working.wording.label
    rows: tuple[Row, ...] = tuple(
        (label((row,)), *(entry(row, column) for column in across), entry(row)) for row in down
    )
    return Table(
        ("", *(label((column,)) for column in across), "Total"), rows, ("Total", *map(entry, across), entry())
    )

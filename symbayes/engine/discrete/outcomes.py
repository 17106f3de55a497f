"""Probabilities found by listing outcomes and adding up those that count."""

from fractions import Fraction
from itertools import pairwise

from symbayes.derivation import Table
from symbayes.engine.discrete import tables
from symbayes.engine.discrete.facts import Facts, fixed_by, scope_of
from symbayes.engine.discrete.samples import Derived
from symbayes.engine.discrete.terms import UNIT, Term, difference, quotient, summed
from symbayes.engine.discrete.weights import Scene, Weight
from symbayes.engine.discrete.workings import Cell, Working
from symbayes.families.densities import density_of
from symbayes.notation import tree
from symbayes.notation.build import number
from symbayes.notation.latex import math
from symbayes.notation.tree import Dist, Name, Node

_LONGEST_SUM = 4
_LONGEST_SERIES = 1000
_MOST_SITES_LISTED = 5


def _times(working: Working, ask: Node, cells: list[Cell], whole: Weight) -> Term:
    """The total of some cells, as a count times a chance where they are equally likely."""
    sheet = working.sheet
    weights = [cell.weight * whole for cell in cells]
    total = working.numbers.total(weights)
    if len(cells) > 1 and len(set(weights)) == 1 and not (each := sheet.named(ask, weights[0])).rounded:
        return Term(ask, tree.Mul((number(len(cells)), each.filled), spaced=True), total)
    if 1 < len(cells) <= _LONGEST_SUM and isinstance(total, Fraction):
        return summed(*(sheet.named(ask, weight) for weight in weights))._replace(rule=ask)
    return sheet.named(ask, total)


def one_site(working: Working, event: Facts, given: Facts, final: bool) -> Term:
    """An event such as k > 2, where the distribution of k is known."""
    sheet, ask = working.sheet, working.network.ask(event, given)
    (key,) = scope_of(event)
    site, cells = working.network.sites[key], working.cells((key,), given)
    inside = [cell for cell in cells if working.satisfies(cell, event)]
    outside = [cell for cell in cells if not working.satisfies(cell, event)]
    if len(inside) > 1 and len({cell.weight for cell in cells}) == 1:
        share = tree.Div(number(len(inside)), number(len(cells)))
        term = Term(ask, share, working.numbers.one * len(inside) / len(cells))
        return sheet.evaluate(
            ask, term, f"{len(inside)} of {len(cells)} equally likely outcomes", final=final
        )
    endless = any(site.stands_for_rest(cell.facts[0].outcome) for cell in inside)
    by_complement = bool(outside) and (endless or len(outside) < min(len(inside), _LONGEST_SUM + 1))
    added = outside if by_complement else inside
    if not inside or not outside:
        why = "every outcome has it" if inside else "no outcome has it"
        return working.state(sheet.named(ask, working.numbers.one * bool(inside)), why, final)
    why = "one minus the chance of the rest" if by_complement else "add up its outcomes"
    if len(added) <= _LONGEST_SUM:
        parts = summed(*(working.chance(cell.facts, given) for cell in added))
        return sheet.work(ask, difference(UNIT, parts) if by_complement else parts, why, final=final)
    weight = working.numbers.total(cell.weight for cell in added)
    if (formula := _as_sum(working, key, added, given)) is None:
        return working.state(
            sheet.named(ask, 1 - weight if by_complement else weight),
            f"add up the probabilities of its {len(inside):,} outcomes"
            if not (endless or working.numbers.cut_short)
            else "add up its outcomes",
            final,
        )
    parts = Term(ask, formula, weight)
    return sheet.evaluate(ask, difference(UNIT, parts) if by_complement else parts, why, final=final)


def _as_sum(working: Working, key: str, cells: list[Cell], given: Facts) -> Node | None:
    """A run of outcomes, as the sum of the family's formula."""
    site, scene = working.network.sites[key], Scene(working.numbers, fixed_by(given))
    law, run = site.law(scene), [fixed_by(cell.facts)[key] for cell in cells]
    if (
        not isinstance(law, Dist)
        or isinstance(site, Derived)
        or not all(isinstance(x, Fraction) for x in run)
    ):
        return None
    index = spare_letter(working)
    if (
        len(run) > _LONGEST_SERIES
        or any(b != a + 1 for a, b in pairwise(run))
        or (formula := density_of(law, index)) is None
    ):
        return None
    return tree.Big("sum", scene.filled(formula), index, number(run[0]), number(run[-1]))


def spare_letter(working: Working) -> Name:
    sites = working.network.sites
    taken = {
        *sites,
        *working.numbers.stated,
        *tree.names_in(working.sheet.query.ask, *(s.distribution for s in sites.values())),
    }
    return next(Name(letter) for letter in (*"jmrstuv", "j_1") if letter not in taken)


def listed(working: Working, event: Facts, given: Facts, final: bool) -> Term:
    """The definition of conditional probability, on the outcomes that the conditions leave."""
    sheet, network = working.sheet, working.network
    ask, keys = network.ask(event, given), scope_of((*event, *given))
    plain = all(network.sites[key].discrete for key in keys) and working.has_likelihood(given)
    if (
        len(keys) > _MOST_SITES_LISTED
        or (working.numbers.cut_short and len(keys) > 1)
        or not plain
        or any(not isinstance(f.outcome, Fraction | str | None) for f in given)
    ):
        return working.state(working.computed(event, given), "add up the ways in which it can happen", final)
    if len(keys) == 1 and given and len(event) == 1 and event[0].test is None:
        both = working.total((*event, *given))
        top = working.chance(event, ()) if both else sheet.named(network.ask((*event, *given), ()), both)
        why = "the definition of conditional probability" + ", as the event implies the condition" * bool(
            both
        )
        return sheet.work(ask, quotient(top, working.chance(given, ())), why, final=final)
    order = tuple(key for key in network.sites if key in keys)
    if not given and not working.total(event):
        return working.state(sheet.named(ask, working.numbers.one * 0), "no outcome has it", final)
    cells, whole = working.partition(order, given or event)
    inside = [cell for cell in cells if working.satisfies(cell, event)]
    if final:
        _list_outcomes(working, order, cells, whole, event, given)
    top = _times(working, network.ask((*event, *given), ()), inside, whole)
    if not given:
        return sheet.evaluate(ask, top, "add up the outcomes in which it holds", final=final)
    bottom = _times(working, network.ask(given, ()), cells, whole)
    return sheet.work(ask, quotient(top, bottom), "the definition of conditional probability", final=final)


def _list_outcomes(
    working: Working, keys: tuple[str, ...], cells: list[Cell], whole: Weight, event: Facts, given: Facts
) -> None:
    network, wording = working.network, working.wording

    def outcome(key: str, value: Fraction) -> str:
        if network.sites[key].yes_no:
            return "yes" if value else "no"
        return math(working.numbers.spelling(value)) + " or more" * network.sites[key].stands_for_rest(value)

    def row(cell: Cell) -> tables.Row:
        chance = tables.entry(working, cell.weight * whole, network.ask(cell.facts, ()))
        counts = ("yes" if working.satisfies(cell, event) else "no",) if given else ()
        return (*(outcome(key, value) for key, value in fixed_by(cell.facts).items()), chance, *counts)

    rows = tables.shortened(working, lambda k: row(cells[k]), [cell.weight for cell in cells])
    asked = (f"{wording.notation(event)}?",) if given else ()
    header = (*(tables.heading(working, (key,)) for key in keys), "Probability", *asked)
    added = tables.entry(working, whole, network.ask(given or event, ()))
    total: tables.Row = ("Total", *[""] * (len(keys) - 1), added, *[""] * len(asked))
    working.sheet.note(f"List the outcomes that agree with {wording.notation(given or event)}.")
    working.sheet.items.append(Table(header, rows, total))

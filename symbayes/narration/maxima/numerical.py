"""Telling a maximum that is found by numbers."""

from collections.abc import Iterator

from symbayes.derivation import Role
from symbayes.errors import in_prose
from symbayes.expr.arithmetic import known
from symbayes.expr.build import number
from symbayes.expr.latex import math
from symbayes.expr.literals import rounded_node
from symbayes.narration.builder import DerivationBuilder, tells
from symbayes.narration.maxima.objective import objective_noun
from symbayes.plan.maxima.numerical import Coordinate, LinearProgram, Location, NumericalMaximum, Search

_MOST_PEAKS = 4


def _show(rule: NumericalMaximum, page: DerivationBuilder, explanation: str) -> None:
    page.tell(*rule.derivatives)
    page.note(explanation)
    for hat, estimate in rule.estimates:
        sign, shown = (
            ("=", estimate.exact) if estimate.exact else ("≈", rounded_node(known(estimate.value), 6))
        )
        page.start(hat, sign, shown, "the highest point", Role.AT_ANSWER)


@tells(LinearProgram)
def _linear_program(rule: LinearProgram, page: DerivationBuilder) -> None:
    explanation = (
        "The objective is made of flat pieces, so its peak is a corner, where as many deviations are "
        "zero as there are unknowns. Linear programming finds it."
    )
    _show(rule, page, explanation)


@tells(Search)
def _search(rule: Search, page: DerivationBuilder) -> None:
    _show(rule, page, " ".join(_sentences(rule, objective_noun(page))))


def _sentences(rule: Search, noun: str) -> Iterator[str]:
    for coordinate in rule.coordinates:
        yield from _located(coordinate, noun)
    if any(coordinate.location is Location.STATIONARY for coordinate in rule.coordinates):
        if rule.is_exact:
            yield "A search finds a solution, and putting it back in shows that it is exact."
        else:
            yield "No closed form is found for the solution, so it is worked out numerically."
        if len(rule.coordinates) > 1:
            yield "It is the highest point from many starts, and the surface curves down around it."
        elif not rule.lower_peaks:
            yield "A scan of the whole range finds no other peak."
    if rule.lower_peaks:
        others = in_prose(math(rounded_node(peak)) for peak in rule.lower_peaks[:_MOST_PEAKS])
        yield f"The {noun} also peaks at about {others}, but lower."


def _located(coordinate: Coordinate, noun: str) -> Iterator[str]:
    name = math(coordinate.unknown)
    match coordinate.location:
        case Location.INTEGER:
            yield f"{name} is a whole number, so its values are compared one by one."
        case Location.KINK:
            yield f"The derivative by {name} jumps from positive to negative at a kink."
        case Location.END:
            yield f"The {noun} is highest at an end of the range of {name}."
    if coordinate.neighbours:
        shares = (f"{math(rounded_node(ratio))} at {math(number(at))}" for at, ratio in coordinate.neighbours)
        best = math(number(int(coordinate.at)))
        yield f"As a share of its value at {best}, the {noun} is {in_prose(shares)}."

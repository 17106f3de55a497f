"""The follow-through of every part of one version of a question."""

import math
import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace

from symbayes.errors import InputError
from symbayes.quizzes.following import elimination, estimates, probabilities
from symbayes.quizzes.following.filling import entries_of
from symbayes.quizzes.following.slots import Link, Slot, share_their_numbers, slot_for
from symbayes.quizzes.key_schema import FollowThrough, Kind
from symbayes.quizzes.kinds.brief import Brief
from symbayes.quizzes.paper import Part

_SYMBOL = re.compile(r"slot_\d+_\d+")


def follow_through(built: Sequence[tuple[Brief, Part]]) -> list[tuple[FollowThrough, ...]]:
    """For each part, every way in which one of its blanks is worked out from earlier answers."""
    if sum(len(part.blanks) or part.kind is Kind.FORMULA for _, part in built) < 2:
        return [()] * len(built)
    slots = {part.label: _slots(brief, part, place) for place, (brief, part) in enumerate(built)}
    return [
        tuple(dict.fromkeys(_for_part(brief, part, [part for _, part in built[:place]], slots)))
        for place, (brief, part) in enumerate(built)
    ]


def _slots(brief: Brief, part: Part, position: int) -> list[Slot]:
    if part.kind is Kind.FORMULA:
        return [slot_for(f"slot_{position}_0", part.label, math.nan, brief.asked[0], 0)]
    return [
        slot_for(f"slot_{position}_{n}", part.label, blank.value, worked, place)
        for n, (blank, (worked, place)) in enumerate(zip(part.blanks, brief.sources(), strict=False))
    ]


def _for_part(
    brief: Brief, part: Part, before: Sequence[Part], slots: Mapping[str, Sequence[Slot]]
) -> Iterator[FollowThrough]:
    own = slots[part.label] if part.blanks else ()
    general = brief.instance.compiled.follow_through
    for blank, later in enumerate(own):
        # A cell of a table may be a share of cells below it, so joint probabilities count as earlier.
        joints = (slot for slot in own[blank + 1 :] if slot.given < later.given)
        candidates = [*(slot for earlier in before for slot in slots[earlier.label]), *own[:blank], *joints]
        earlier = [
            _valued(slot, later) for slot in candidates if share_their_numbers(slot.problem, later.problem)
        ]
        with_values = [slot for slot in earlier if not math.isnan(slot.value)]
        links = [
            *probabilities.links_to(later, with_values, brief.instance),
            *estimates.links_to(later, earlier, general),
        ]
        for named in brief.follows:
            if not any(link.formula and slot.label == named.label for link in links for slot in link.sources):
                try:
                    links += elimination.links_to(later, slots[named.label], named.letter, general)
                except InputError as error:
                    error.at = error.at or brief.at
                    raise
        yield from (_entry(link, blank, slots) for link in links)


def _valued(slot: Slot, later: Slot) -> Slot:
    """An earlier formula stands for its value at the later part's numbers, if it has one there."""
    formula = slot.worked.derivation.answer.exact
    if math.isnan(slot.value) and formula and len(entries := entries_of(formula, later.problem.values)) == 1:
        return replace(slot, value=entries[0])
    return slot


def _entry(link: Link, blank: int, slots: Mapping[str, Sequence[Slot]]) -> FollowThrough:
    first, *others = labels = list(dict.fromkeys(slot.label for slot in link.sources))
    symbols = (slot.symbol for label in labels for slot in slots[label])
    names = {symbol: f"earlier_{place}" for place, symbol in enumerate(symbols, 1)}

    def renamed(formula: str) -> str:
        return _SYMBOL.sub(lambda match: names[match[0]], formula)

    formula = renamed(link.formula) if link.formula else None
    return FollowThrough(
        first, formula, blank, tuple(others), tuple(map(renamed, link.nonzero)), link.maximize
    )

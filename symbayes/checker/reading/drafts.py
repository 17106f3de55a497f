"""Clauses joined into chains, across rows and displays, before any side is parsed."""

import re
from dataclasses import dataclass, field

from symbayes.checker.reading.clauses import Clause, Unit, clauses_of
from symbayes.checker.reading.document import Link, ModelComment
from symbayes.checker.reading.prose import with_prose_marked
from symbayes.checker.reading.regions import Region
from symbayes.checker.reading.rows import OPERATORS, rows_of, without_layout
from symbayes.errors import InputError
from symbayes.notation.spelling import RELATIONS
from symbayes.notation.tokens import NOTHING, Token
from symbayes.notation.written.vocabulary import Vocabulary

_BOUNDS = {"<", "<=", ">", ">=", "!=", "∈"}
_INTRODUCES_CONDITION = re.compile(
    r"\b(?:for|if|when|whenever|provided|assuming)(?: all| each| every| any| that)?\W*$", re.I
)
_CONCLUDES = re.compile(r"\b(?:so|thus|hence|therefore|then|is)\b", re.I)
_PART_OF_A_SIDE = re.compile(
    r"\b(?:(?:derivative|gradient|integral|log|logarithm|square|root|sum|product|mode|mean|variance|"
    r"probability|chance|odds|half|inverse|ratio) of|twice|times|plus|minus|over|divided by)$",
    re.I,
)


@dataclass
class DraftSide:
    region: Region
    relation: Token
    """The one before it."""
    tokens: list[Token] = field(default_factory=list)
    remarks: list[str] = field(default_factory=list)
    fault: InputError | None = None


@dataclass
class Draft:
    link: Link
    sides: list[DraftSide]
    lead: str = ""
    conditions: list["Draft"] = field(default_factory=list)


def drafts_of(regions: list[Region | ModelComment], vocabulary: Vocabulary) -> list[Draft | ModelComment]:
    joiner = _Joiner()
    for region in regions:
        if isinstance(region, ModelComment):
            joiner.found.append(region)
            joiner.main = None
        elif region.fault:
            joiner.found.append(Draft("start", [DraftSide(region, NOTHING, fault=region.fault)]))
            joiner.main = None
        else:
            for row in rows_of(region.tokens, region.plain):
                marked = with_prose_marked(row, region.page.text, vocabulary) if region.plain else row
                joiner.add_row(region, clauses_of(marked, region.plain, vocabulary))
    drafts = [item for item in joiner.found if isinstance(item, Draft)]
    for side in (side for draft in drafts for chain in (draft, *draft.conditions) for side in chain.sides):
        side.tokens = without_layout(side.tokens)
    return [item for item in joiner.found if isinstance(item, ModelComment) or _is_mathematics(item)]


def _is_mathematics(draft: Draft) -> bool:
    """In plain text, a number or letter among the words is no formula; nor, anywhere, is a stray `=`."""
    first = draft.sides[0]
    if first.fault:
        return True
    if not first.region.displayed or first.region.plain:
        while draft.sides[1:] and not draft.sides[-1].tokens:
            draft.sides.pop()
    return any(side.tokens for side in draft.sides) and (len(draft.sides) > 1 or not first.region.plain)


def _mathematics(clause: Clause) -> list[Token]:
    return [unit[0] for unit in clause.units if not unit[0].is_sign("remark")]


class _Joiner:
    def __init__(self) -> None:
        self.found: list[Draft | ModelComment] = []
        self.main: Draft | None = None
        """The chain that a new row may continue."""
        self.interrupted = False
        """Whether words or punctuation have come since that chain's last side."""
        self.words = ""

    def add_row(self, region: Region, clauses: list[Clause]) -> None:
        latest: Draft | None = None
        for clause in clauses:
            if not _mathematics(clause):
                self._only_words(clause, latest, region)
            elif clause is clauses[0] and self.main and self._continues(clause, self.main, region):
                latest = self.main
                self._extend(latest, clause, region)
                self.interrupted = False
            elif latest is None or clause.link != "beside" or not self._attached(clause, latest, region):
                latest = self._start(clause, region, latest)

    def _only_words(self, clause: Clause, latest: Draft | None, region: Region) -> None:
        said = " ".join([clause.lead, *(unit[1].text for unit in clause.units)]).strip()
        target = latest or (self.main if clause.gap and not region.plain else None)
        if target and said:
            target.sides[-1].remarks.append(said)
        elif said:
            self.words = f"{self.words[-500:]} {said}"
        self.interrupted |= not (clause.gap or clause.units) or (region.plain and latest is None)

    def _continues(self, clause: Clause, main: Draft, region: Region) -> bool:
        first, side = _mathematics(clause)[0], main.sides[-1]
        last = side.tokens[-1] if side.tokens else NOTHING
        near = side.region is region or (
            side.region.page is region.page
            and not region.page.text[side.region.end : min(region.start, side.region.end + 200)].strip()
        )
        if first.is_sign(*RELATIONS):
            return near or (
                region.displayed
                and (side.region.displayed or len(main.sides) > 1)
                and not (region.plain and clause.lead)
            )
        if not near or clause.link != "row" or (clause.lead and region.plain):
            return False
        if (last is NOTHING or last.is_sign("+", "-", "*", "/")) and not (region.plain and self.interrupted):
            return last is not NOTHING or not (region.plain and clause.relates)
        if side.region is not region or self.interrupted:
            return first.is_sign("+", "*") and not region.plain
        if first.is_sign("+", "*", "/") or region.one_formula:
            return True
        if first.is_sign("-"):
            return not clause.relates or (clause.gap == "gap" and len(main.sides) > 1)
        return (
            not clause.relates
            and not region.plain
            and len(main.sides) > 1
            and bool(clause.gap)
            and not clause.lead
            and (clause.gap == "gap" or _aligned_after_relation(side))
        )

    def _attached(self, clause: Clause, chain: Draft, region: Region) -> bool:
        """Take a clause beside a chain as its condition, its label or the rest of its last side."""
        if len(chain.sides) < 2:
            return False
        units = clause.units
        if len(units) == 1 and units[0][0].is_sign("(") and clause.gap:
            inner = clauses_of(units[0][1:-1], region.plain, Vocabulary())
            if (
                any(part.relates or part.lead for part in inner)
                or (not any(token.kind in ("word", "name") for token in units[0]) and len(units[0]) < 5)
                or len(units[0]) == 3
            ):
                for part in inner:
                    if not (part.relates and self._attached(part, chain, region)):
                        chain.sides[-1].remarks.append(_spelt(part))
                return True
        signs = {token.text for token in _mathematics(clause) if token.kind == "sign"}
        if not clause.relates:
            if clause.gap == "gap" and not clause.lead and not self._after_punctuation(chain, clause, region):
                self._extend(chain, clause, region)
            else:
                chain.sides[-1].remarks.append(_spelt(clause))
            return True
        bounds = signs & RELATIONS <= _BOUNDS and not _CONCLUDES.search(clause.lead)
        if not (bounds or _INTRODUCES_CONDITION.search(clause.lead) or _runs_over(clause)):
            return False
        chain.conditions.append(Draft("beside", [DraftSide(region, NOTHING)]))
        self._extend(chain.conditions[-1], clause, region)
        return True

    def _after_punctuation(self, chain: Draft, clause: Clause, region: Region) -> bool:
        tokens = chain.sides[-1].tokens
        return not tokens or bool(
            re.search(r"(?<!\\)[,;.]", region.page.text[tokens[-1].end : clause.units[0][0].start])
        )

    def _start(self, clause: Clause, region: Region, latest: Draft | None) -> Draft:
        previous = self.found[-1] if self.found else None
        follows = isinstance(previous, Draft) and previous.sides[-1].region is region
        link: Link = "start" if clause.link in ("row", "beside") and not follows else clause.link
        lead = f"{self.words} {clause.lead}".strip()
        draft = Draft(
            "row" if link == "beside" and latest is None else link, [DraftSide(region, NOTHING)], lead
        )
        self._extend(draft, clause, region)
        if not draft.sides[0].tokens and draft.sides[1:] and (region.plain or not region.displayed):
            # "which is ≈ 9%" states nothing about any formula.
            draft.sides = [DraftSide(region, NOTHING, draft.sides[1].tokens), *draft.sides[2:]]
        elif region.plain and draft.sides[1:] and _PART_OF_A_SIDE.search(clause.lead):
            draft.sides[0].fault = InputError("this side is partly in words", "Write all of it in symbols.")
        self.found.append(draft)
        self.words = lead if len(draft.sides) < 2 and region.plain else ""
        if clause.link != "beside" or latest is None or len(latest.sides) < 2 or region.plain:
            self.main, self.interrupted = draft, False
        return draft

    def _extend(self, draft: Draft, clause: Clause, region: Region) -> None:
        remarks = [clause.lead] if clause.lead and draft.sides[-1].tokens else []
        for position, unit in enumerate(clause.units):
            token, side = unit[0], draft.sides[-1]
            if token.is_sign("remark"):
                remarks.append(unit[1].text.strip())
                continue
            if token.is_sign(*RELATIONS, "→"):
                if side.tokens or side.relation.text != token.text:
                    draft.sides.append(DraftSide(region, token))
            elif not (
                position == 0
                and token.is_sign(*OPERATORS)
                and side.tokens
                and side.tokens[-1].text == token.text
            ):
                if not side.tokens:
                    side.region = region
                side.tokens += unit
            draft.sides[-1].remarks += remarks
            remarks = []
        draft.sides[-1].remarks += remarks


def _aligned_after_relation(side: DraftSide) -> bool:
    """In the layout `= & a \\\\ & b`, a row that starts at the mark carries the side on."""
    return bool(side.tokens) and "&" in side.region.page.text[side.relation.end : side.tokens[0].start]


def _runs_over(clause: Clause) -> bool:
    """i = 1, ..., n"""
    tokens = _mathematics(clause)
    return (
        len(tokens) > 3
        and tokens[1].is_sign("=")
        and tokens[2].kind == "number"
        and any(token.is_sign("...", "..") for token in tokens)
    )


def _spelt(clause: Clause) -> str:
    units: list[Unit] = clause.units
    return " ".join(
        [clause.lead, *(token.text for unit in units for token in unit if not token.is_sign("remark"))]
    ).strip()

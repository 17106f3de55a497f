"""Clauses joined into chains, across rows and displays, before any side is parsed."""

import re
from dataclasses import dataclass, field

from symbayes.checker.reading.clauses import Clause, clauses_of, spelt
from symbayes.checker.reading.document import Link, ModelComment
from symbayes.checker.reading.prose import with_prose_marked
from symbayes.checker.reading.regions import Region
from symbayes.checker.reading.rows import OPERATORS, rows_of, without_layout
from symbayes.checker.reading.spoken import with_spoken_operators
from symbayes.errors import InputError
from symbayes.expr.spelling import RELATIONS
from symbayes.parsing.tokens import NOTHING, Token
from symbayes.written.vocabulary import Vocabulary

_BOUNDS = {"<", "<=", ">", ">=", "!=", "∈"}
_INTRODUCES_CONDITION = re.compile(
    r"\b(?:for|if|when|whenever|provided|assuming)(?: all| each| every| any| that)?\W*$", re.I
)
_BLANK = re.compile(r"\s*")
_PUNCTUATION = re.compile(r"(?<!\\)[,;.]")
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
                joiner.add_row(
                    region, clauses_of(with_spoken_operators(marked, region.plain), region.plain, vocabulary)
                )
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
        """Whether a row carries on the chain before it, with a new relation or more of the last side."""
        first, side = _mathematics(clause)[0], main.sides[-1]
        after_words = region.plain and bool(clause.lead)
        if first.is_sign(*RELATIONS):
            resumes = region.displayed and (side.region.displayed or len(main.sides) > 1) and not after_words
            return resumes or _adjacent(side.region, region)
        if not _adjacent(side.region, region) or clause.link != "row" or after_words:
            return False
        if region.plain and (self.interrupted or (not side.tokens and clause.relates)):
            return False
        if not side.tokens or side.tokens[-1].is_sign("+", "-", "*", "/"):
            return True
        if side.region is not region or self.interrupted:
            return first.is_sign("+", "*") and not region.plain
        return region.one_formula or _is_rest_of_side(clause, main, region)

    def _attached(self, clause: Clause, chain: Draft, region: Region) -> bool:
        """Take a clause beside a chain as its condition, its label or the rest of its last side."""
        side = chain.sides[-1]
        if len(chain.sides) < 2:
            return False
        if label := _bracketed_label(clause, region):
            for part in label:
                if not (part.relates and self._attached(part, chain, region)):
                    side.remarks.append(_spelt(part))
        elif _is_condition(clause):
            chain.conditions.append(Draft("beside", [DraftSide(region, NOTHING)]))
            self._extend(chain.conditions[-1], clause, region)
        elif clause.relates:
            return False
        elif clause.gap == "gap" and not clause.lead and not _punctuated(side, clause):
            self._extend(chain, clause, region)
        else:
            side.remarks.append(_spelt(clause))
        return True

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
            elif position or not _repeats_sign(side, token):
                if not side.tokens:
                    side.region = region
                side.tokens += unit
            draft.sides[-1].remarks += remarks
            remarks = []
        draft.sides[-1].remarks += remarks


def _adjacent(earlier: Region, later: Region) -> bool:
    return earlier is later or (
        earlier.page is later.page and bool(_BLANK.fullmatch(later.page.text, earlier.end, later.start))
    )


def _is_rest_of_side(clause: Clause, chain: Draft, region: Region) -> bool:
    first = _mathematics(clause)[0]
    if first.is_sign("+", "*", "/"):
        return True
    indented = clause.gap == "gap" and len(chain.sides) > 1
    if first.is_sign("-"):
        return indented or not clause.relates
    if clause.relates or clause.lead or region.plain or not clause.gap or len(chain.sides) < 2:
        return False
    # Where left sides have rows to themselves, a row with no relation is the next left side.
    left, right = chain.sides[:2]
    return (
        indented
        or not left.tokens
        or "\\\\" not in region.page.text[left.tokens[-1].end : right.relation.start]
    )


def _repeats_sign(side: DraftSide, token: Token) -> bool:
    """Some authors end a row with an operator and begin the next with it again."""
    return token.is_sign(*OPERATORS) and bool(side.tokens) and side.tokens[-1].is_sign(token.text)


def _punctuated(side: DraftSide, clause: Clause) -> bool:
    between = (side.tokens[-1] if side.tokens else side.relation).end, clause.units[0][0].start
    return bool(_PUNCTUATION.search(side.region.page.text, *between))


def _bracketed_label(clause: Clause, region: Region) -> list[Clause]:
    """What stands in a bracket set apart from the formula: (3), (∗), (θ > 0) or (by symmetry)."""
    bracket = clause.units[0]
    if clause.units[1:] or not bracket[0].is_sign("(") or not clause.gap:
        return []
    inside = clauses_of(bracket[1:-1], region.plain, Vocabulary())
    return inside if len(bracket) <= 4 or any(part.relates or part.lead for part in inside) else []


def _is_condition(clause: Clause) -> bool:
    """A bound, a range such as i = 1, ..., n, or whatever "for" or "if" introduces."""
    tokens = _mathematics(clause)
    signs = {token.text for token in tokens if token.kind == "sign"}
    bounds = signs & RELATIONS <= _BOUNDS and not _CONCLUDES.search(clause.lead)
    runs = len(tokens) > 3 and tokens[1].is_sign("=") and tokens[2].kind == "number" and signs & {"..", "..."}
    return clause.relates and bool(bounds or runs or _INTRODUCES_CONDITION.search(clause.lead))


def _spelt(clause: Clause) -> str:
    return f"{clause.lead} {spelt(clause.units)}".strip()

"""A document as chains of formulas."""

from collections.abc import Collection, Iterator
from dataclasses import replace
from pathlib import Path

from symbayes.checker.knowledge import letters
from symbayes.checker.reading.document import Chain, Document, ModelComment, Reading, Side
from symbayes.checker.reading.drafts import Draft, DraftSide, drafts_of
from symbayes.checker.reading.regions import Page, Region, regions_of
from symbayes.errors import InputError, Source, Span
from symbayes.expr.spelling import RELATIONS
from symbayes.expr.tree import Dist, Index, Name, Node, Range, Relation, Vector, names_in, walk
from symbayes.parsing.parser import parse_model
from symbayes.written.readings import readings
from symbayes.written.vocabulary import Vocabulary

_PROSE = 1_000
"""How much of the prose on either side of a chain is kept."""
_LONGEST_SIDE = 20_000
_MOST_STEPS = 5_000


def read_document(
    source: Source,
    names: Collection[str] = (),
    folder: Path | None = None,
    indexed: Collection[str] = (),
    *,
    ignore_comments: bool = False,
) -> Document:
    """`names` and `indexed` come from a model given apart from the text. `\\input` reads only in `folder`.

    With `ignore_comments`, the text is read as if it had no `symbayes:` comments.
    """
    regions, ignored = regions_of(source, folder), list[Source]()
    if ignore_comments:
        comments = (region.source for region in regions if isinstance(region, ModelComment))
        ignored = [comment for comment in comments if comment.text.strip()]
        regions = [region for region in regions if isinstance(region, Region)]
    formulas = (region.tokens for region in regions if isinstance(region, Region))
    if sum(token.is_sign(*RELATIONS) for tokens in formulas for token in tokens) > _MOST_STEPS:
        cause = f"there are more than the limit of {_MOST_STEPS:,} relations to check"
        raise InputError(cause, "Split the file.", source.name)
    vocabulary = Vocabulary()
    vocabulary.declare(names, indexed)
    for region in regions:
        if isinstance(region, ModelComment):
            _declare(region, vocabulary)
        elif region.plain:
            vocabulary.note_quantities(region.tokens)
        else:
            vocabulary.note_letters(region.tokens)
    items = drafts_of(regions, vocabulary)
    drafts = [item for item in items if isinstance(item, Draft)]
    _learn(drafts, vocabulary)
    chains = iter(list(_with_prose(drafts, vocabulary)))
    read = tuple(item if isinstance(item, ModelComment) else next(chains) for item in items)
    return Document(source, read, tuple(ignored))


def _declare(comment: ModelComment, vocabulary: Vocabulary) -> None:
    try:
        nodes = [statement.node for statement in parse_model(comment.source)]
    except InputError:
        # Whoever builds the model from this comment reports its fault.
        return
    vocabulary.declare(
        names_in(*nodes), names_in(*(vector for node in nodes for vector in _vectors_in(node)))
    )


def _vectors_in(statement: Node) -> Iterator[Node]:
    for part in walk(statement):
        match part:
            case Index(base) | Relation((Name() as base, Vector()), ("=",)):
                yield base
            case Relation((base, Dist("Dirichlet" | "Multinomial" | "MultivariateNormal")), ("~",)):
                yield base


def _learn(drafts: list[Draft], vocabulary: Vocabulary) -> None:
    chains = [chain for draft in drafts for chain in (draft, *draft.conditions)]
    for chain in chains:
        for side in chain.sides:
            vocabulary.note_letters(side.tokens)
    for chain in chains:
        following = [*(side.relation.text for side in chain.sides[1:]), ""]
        for side, relation in zip(chain.sides, following, strict=True):
            side.tokens = vocabulary.symbols(side.tokens, side.region.plain)
            if chain.sides[1:] or len(side.tokens) > 1:
                vocabulary.learn(side.tokens, relation if side is chain.sides[0] else "")


def _with_prose(drafts: list[Draft], vocabulary: Vocabulary) -> Iterator[Chain]:
    stated = [draft for draft in drafts if draft.sides[1:]]
    neighbours = dict(
        zip(map(id, stated), zip([None, *stated], [*stated[1:], None], strict=False), strict=False)
    )
    for draft in drafts:
        chain = _chain(draft, vocabulary)
        if id(draft) in neighbours:
            earlier, later = neighbours[id(draft)]
            chain = replace(
                chain,
                before=_between(draft.sides[0].region.page, earlier, draft)[-_PROSE:],
                after=_between(draft.sides[-1].region.page, draft, later)[:_PROSE],
            )
        yield chain


def _between(page: Page, earlier: Draft | None, later: Draft | None) -> str:
    """The prose from one chain to the next, either of which may be missing or in another file."""
    left, right = earlier and earlier.sides[-1], later and later.sides[0]
    start = _edge(left, -1) if left and left.region.page is page else page.body
    end = _edge(right, 0) if right and right.region.page is page else len(page.text)
    lead = later.lead if later and not later.sides[0].region.plain else ""
    return " ".join(f"{page.text[start:end]} {lead}".split())


def _edge(side: DraftSide, which: int) -> int:
    region: Region = side.region
    if region.plain and side.tokens:
        return side.tokens[which].end if which else side.tokens[0].start
    return region.end if which else region.start


def _chain(draft: Draft, vocabulary: Vocabulary) -> Chain:
    sides = _signs_paired([_side(side, vocabulary) for side in draft.sides])
    relations = ["≈" if _is_roughly(side) else side.relation.text for side in draft.sides[1:]]
    if len(sides) == 2 and sides[1].readings and _lists_its_elements(draft):
        sides, relations = sides[:1], []
    elif len(sides) == 2 and sides[1].readings:
        sides, relations = _as_bounds(draft, sides, relations[0])
    conditions = []
    for condition in (_chain(condition, vocabulary) for condition in draft.conditions):
        if unread := next((side for side in condition.sides if side.unreadable), None):
            sides[-1] = replace(sides[-1], readings=(), unreadable=f"in its condition, {unread.unreadable}")
        else:
            first, *rest = (side.readings[0].node for side in condition.sides)
            each = first.items if isinstance(first, Vector) else (first,)
            conditions += [Relation((subject, *rest), condition.relations) for subject in each]
    # An equation that failed before it could be cut into sides is reported wherever it stands.
    displayed = draft.sides[0].region.displayed or bool(
        draft.sides[0].region.fault and "=" in sides[0].at.text
    )
    return Chain(tuple(sides), tuple(relations), displayed, draft.link, conditions=tuple(conditions))


def _is_roughly(side: DraftSide) -> bool:
    """~ before a number."""
    return side.relation.text == "~" and [token.kind for token in side.tokens] == ["number"]


def _signs_paired(sides: list[Side]) -> list[Side]:
    """a ± b is the interval (a − b, a + b), but an unknown is only ever at one of its two values."""
    head = sides[0].readings[0].node if sides[0].readings else None
    if isinstance(head, Name) and (letters.is_parameter_like(head.text) or letters.letter(head.text) == "x"):
        return sides
    return [
        replace(side, readings=(Reading(Vector((side.readings[-1].node, side.readings[0].node))),))
        if side.two_signs
        else side
        for side in sides
    ]


def _lists_its_elements(draft: Draft) -> bool:
    """`y = {y_1, ..., y_n}` introduces y, and claims nothing."""
    name, elements = (side.tokens for side in draft.sides)
    has_dots = any(token.is_sign("...") for token in elements)
    return (
        len(name) == 1
        and has_dots
        and any(token.is_sign(",") for token in elements)
        and elements[0].opens
        and (name[0].text in ("D", "D_cal") or name[0].text in (token.text for token in elements[1:5]))
    )


def _as_bounds(draft: Draft, sides: list[Side], relation: str) -> tuple[list[Side], list[str]]:
    """`θ ∈ [0, 1)` is `0 ≤ θ < 1`, and `i = 1, ..., n` is `i ∈ 1..n`."""
    tokens = draft.sides[1].tokens
    match sides[1].readings[0].node:
        case Vector((low, high)) if relation == "∈" and tokens[0].is_sign("(", "["):
            lowest, highest = (replace(sides[1], readings=(Reading(end),)) for end in (low, high))
            signs = ["<=" if bracket.is_sign("[", "]") else "<" for bracket in (tokens[0], tokens[-1])]
            return [lowest, sides[0], highest], signs
        case Range() if relation == "=" and sides[0].readings and isinstance(sides[0].readings[0].node, Name):
            return sides, ["∈"]
    return sides, [relation]


def _side(draft: DraftSide, vocabulary: Vocabulary) -> Side:
    region, tokens, relation = draft.region, draft.tokens, draft.relation
    source = region.page.source
    if tokens:
        at = Span(source, tokens[0].start, max(tokens[0].end, tokens[-1].end))
    else:
        at = (
            Span(source, relation.start, relation.end)
            if relation.text
            else Span(source, region.start, region.end)
        )
    side = Side(region.page.line_of(at.start), at, (), remark=" ".join(filter(None, draft.remarks)))
    try:
        if draft.fault:
            raise draft.fault
        if not tokens:
            raise InputError("a relation has nothing on one side", "Complete the formula.")
        if len(tokens) > _LONGEST_SIDE:
            raise InputError(f"this side has more than {_LONGEST_SIDE:,} symbols", "Split it into steps.")
        if any(token.is_sign("±", "∓") for token in tokens):
            return replace(side, readings=tuple(_each_sign(draft, vocabulary)), two_signs=True)
        found = readings(
            source, [relation, *tokens] if relation.is_sign("~", "∈") else tokens, vocabulary, region.plain
        )
    except InputError as fault:
        return replace(side, unreadable=f"{fault.cause}. {fault.remedy}".strip())
    return replace(side, readings=tuple(Reading(node, how) for node, how in found.items()))


def _each_sign(draft: DraftSide, vocabulary: Vocabulary) -> Iterator[Reading]:
    for signs in ({"±": "+", "∓": "-"}, {"±": "-", "∓": "+"}):
        tokens = [token._replace(text=signs.get(token.text, token.text)) for token in draft.tokens]
        node, *_ = readings(draft.region.page.source, tokens, vocabulary, draft.region.plain)
        yield Reading(node, f"± is {signs['±']}")

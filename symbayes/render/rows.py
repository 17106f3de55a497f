"""Steps arranged as on a board: rows aligned at their relation, each short enough for the page."""

from collections.abc import Iterable, Iterator, Sequence
from functools import lru_cache
from itertools import groupby
from typing import NamedTuple

from symbayes.derivation import Item, Note, Role, Step, Table
from symbayes.expr.latex import latex, latex_relation
from symbayes.figures import Figure
from symbayes.render.math.breaking import broken, fits, width
from symbayes.render.prose import phrase_width, wrapped

_CHAINED = ("=", r"\approx", r"\propto")
_INDENT = 2.0
_LONGEST_BLOCK = 40
_WIDEST_LEFT = 0.3
"""The share of a line that a left side may take before it gets a line of its own."""
_RAGGED = 5.0
"""How far left sides may differ in width, in ems, and still be aligned with each other."""
_REASON_SHARE = 0.35
_LEAST_SHARE = 0.22
_LONG_REASON_SHARE = 0.85
_REASON_COLUMN = 15.0
"""The usual room for a reason, in ems of its own smaller type."""


class Row(NamedTuple):
    """One printed line, in LaTeX. `right` starts with its relation, unless it `continues` the line above
    or `opens` a formula.

    A `blank` row has only that relation. The reason is Markdown, on the last line of its step, in
    `why_share` of the line. What is too
    wide and cannot be broken must `shrink_to` this share of the line.
    """

    left: str
    right: str
    why: str = ""
    continues: bool = False
    blank: bool = False
    opens: bool = False
    shrink_to: float | None = None
    why_share: float = _REASON_SHARE

    @property
    def spaced(self) -> str:
        """`right` for use outside an alignment, where a leading sign needs something before it."""
        return self.right if self.opens else "{}" + self.right


StepGroup = tuple[Step, ...]
"""A step, with those that follow it on the same line."""


def grouped(items: Iterable[Item]) -> Iterator[list[StepGroup] | Note | Table | Figure]:
    """The items, with each run of steps gathered into lines."""
    for are_steps, run in groupby(items, lambda item: isinstance(item, Step)):
        lines: list[StepGroup] = []
        for item in run:
            if not isinstance(item, Step):
                yield item
            elif lines and item.left is None and not item.why:
                lines[-1] += (item,)
            else:
                lines.append((item,))
        if are_steps:
            yield lines


def chains(lines: Sequence[StepGroup]) -> list[list[StepGroup]]:
    """The lines, split before each new left side."""
    found: list[list[StepGroup]] = []
    for line in lines:
        if line[0].left is not None or not found:
            found.append([])
        found[-1].append(line)
    return found


def is_blank(line: StepGroup, blanks: bool) -> bool:
    """A definition is given even in a students' edition: no one could work it out."""
    return blanks and line[0].role is not Role.DEFINITION


def _sides(step: Step) -> tuple[str, str, str]:
    left = "" if step.left is None else latex(step.left)
    return left, latex_relation(step.relation), latex(step.right)


def _right(line: StepGroup, blanks: bool) -> str:
    if is_blank(line, blanks):
        return _sides(line[0])[1]
    return " ".join(f"{relation} {right}" for _, relation, right in map(_sides, line))


def aligned(lines: Sequence[StepGroup], room: float, blanks: bool = False) -> list[list[Row]]:
    """Blocks of rows that share an alignment, none wider than `room` ems."""
    blocks: list[list[Row]] = []
    for chain in chains(lines):
        rows = _rows(chain, room, blanks)
        if blocks and _can_share(blocks[-1], rows, room):
            blocks[-1] += rows
        else:
            blocks.append(rows)
    column = _reason_column(blocks, room)
    return [[_with_share(row, column) if row.why else row for row in block] for block in blocks]


@lru_cache(maxsize=4096)
def is_long(reason: str) -> bool:
    """Whether a reason needs the width of the page, and not just the column beside the steps."""
    return not _goes_in(reason, _REASON_COLUMN, lines=3)


@lru_cache(maxsize=4096)
def _goes_in(reason: str, room: float, lines: int) -> bool:
    parts = wrapped(reason, room)
    return len(parts) <= lines and all(phrase_width(part) <= room for part in parts)


def _suits(reason: str, share: float) -> bool:
    return _goes_in(reason, _REASON_COLUMN * share / _REASON_SHARE, lines=2)


def _reason_column(blocks: Sequence[Sequence[Row]], room: float) -> float:
    """The share of a line for reasons: less than usual, if that keeps one beside a wide step."""
    column = _REASON_SHARE
    for block in blocks:
        left = max(width(row.left) for row in block)
        for row in block:
            spare = 1 - (left + row.continues + width(row.right)) / room
            if row.why and _LEAST_SHARE <= spare < column and _suits(row.why, spare):
                column = spare
    return round(column, 2)


def _with_share(row: Row, column: float) -> Row:
    if is_long(row.why):
        share = _LONG_REASON_SHARE
    else:
        share = column if column == _REASON_SHARE or _suits(row.why, column) else _REASON_SHARE
    return row if share == row.why_share else row._replace(why_share=share)


def _can_share(block: Sequence[Row], rows: Sequence[Row], room: float) -> bool:
    lefts = [width(row.left) for row in (block[0], rows[0], *(row for row in block if row.left))]
    if max(lefts) - min(lefts) > _RAGGED or len(block) > _LONGEST_BLOCK:
        return False
    return all(max(lefts) + _INDENT * row.continues + width(row.right) <= room for row in (*block, *rows))


def _rows(chain: Sequence[StepGroup], room: float, blanks: bool) -> list[Row]:
    left = _sides(chain[0][0])[0]
    rights = [_right(line, blanks) for line in chain]
    left_width = width(left)
    rows = []
    if left_width > _WIDEST_LEFT * room and left_width + max(map(width, rights)) > room - _INDENT:
        rows = displayed(left, room)
        left, left_width = "", 0.0
    hangs, spare = bool(rows), room - left_width - _INDENT
    for line, right in zip(chain, rights, strict=True):
        parts = broken(right, spare)
        for at, part in enumerate(parts):
            why = line[0].why if at == len(parts) - 1 else ""
            rows.append(
                Row(
                    left,
                    part,
                    why,
                    hangs or (at > 0 and not part.startswith(_CHAINED)),
                    is_blank(line, blanks),
                    shrink_to=_share(part, spare, room),
                )
            )
            left = ""
    return rows


def displayed(formula: str, room: float) -> list[Row]:
    """A formula with nothing to align it with."""
    parts = enumerate(broken(formula, room - _INDENT))
    return [
        Row("", part, continues=at > 0, opens=at == 0, shrink_to=_share(part, room - _INDENT, room))
        for at, part in parts
    ]


def _share(formula: str, spare: float, room: float) -> float | None:
    return None if fits(formula, spare) else round(spare / room, 2)


def whole(line: StepGroup) -> str:
    """The line in LaTeX, unbroken."""
    return f"{_sides(line[0])[0]} {_right(line, False)}".lstrip()

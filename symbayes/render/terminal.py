"""Prose and derivations as plain Unicode text, wrapped to a terminal's width."""

from __future__ import annotations

import re
import textwrap
import unicodedata
from collections.abc import Iterable, Iterator, Sequence
from itertools import accumulate

from symbayes.derivation import Cell, Item, Note, Table
from symbayes.expr.plain import unicode, unicode_relation
from symbayes.figures import Branch, Figure, TreeFigure
from symbayes.render import prose, rows, tables
from symbayes.render.prose import plain as inline

_INDENT = "  "
_GAP = 3
_NARROWEST_COLUMN = 14
_NARROWEST_REASON = 20
_TRIED_COLUMNS = 8
_SIGN = re.compile("[+−=≈∝<>≤≥] ")


def markdown(text: str, width: int) -> str:
    if prose.is_plain(text):
        return _filled(prose.printable(text), width)
    return _blocks(prose.blocks(text), width)


def items(shown: Iterable[Item], width: int) -> str:
    return "\n\n".join(filter(None, (_item(item, width) for item in rows.grouped(shown))))


def _item(item: list[rows.StepGroup] | Note | Table | Figure, width: int) -> str:
    match item:
        case list():
            return "\n".join(_steps(item, width))
        case Note():
            return markdown(item.text, width)
        case Table():
            return "\n".join(_table(item, width))
        case TreeFigure():
            return textwrap.indent("\n".join(_tree(item.root, "", "")), _INDENT)
    return _filled(f"[A figure, which --format pdf or html shows. {inline(item.description)}]", width)


def _blocks(nodes: Iterable[prose.Element], width: int) -> str:
    return "\n\n".join(_block(node, max(width, 10)) for node in nodes)


def _block(node: prose.Element, width: int) -> str:
    match node.type:
        case "bullet_list" | "ordered_list":
            entries = []
            for number, entry in enumerate(node.children, int(node.attrs.get("start", 1))):
                marker = f"{number}. " if node.type == "ordered_list" else "• "
                text = _blocks(entry.children, width - len(marker))
                entries.append(marker + textwrap.indent(text, " " * len(marker)).lstrip())
            return "\n".join(entries)
        case "blockquote":
            return textwrap.indent(_blocks(node.children, width - 2), _INDENT)
        case "table":
            header, *body = map(tuple, prose.table_rows(node))
            return "\n".join(_table(Table(header, tuple(body)), width))
        case "fence" | "code_block":
            return textwrap.indent(node.content.rstrip(), _INDENT)
        case "math_block":
            return textwrap.indent("\n".join(_broken(prose.plain_node(node), width - 2)), _INDENT)
    return _filled(prose.plain_node(node), width)


def _filled(text: str, width: int) -> str:
    return textwrap.fill(text, width, break_on_hyphens=False)


def columns(text: str) -> int:
    """Accents take no column, and East Asian letters two."""
    return sum(0 if unicodedata.combining(c) else 1 + (unicodedata.east_asian_width(c) in "WF") for c in text)


def _padded(text: str, width: int) -> str:
    return text + " " * (width - columns(text))


def _broken(formula: str, width: int) -> list[str]:
    """Lines of a formula, indented after the first."""
    lines: list[str] = []
    room = max(width, 12)
    while columns(formula[: 2 * room]) > room:
        cut = _best_break(formula[: room + 1])
        lines.append(formula[:cut])
        formula = "    " + formula[cut:].lstrip()
    return [*lines, formula]


def _best_break(text: str) -> int:
    """The last of the spaces past the middle that are outside most brackets, and before a sign if any is."""
    depths = list(accumulate((c in "([") - (c in ")]") for c in text))
    spaces = [at for at in range(len(text) // 2, len(text)) if text[at] == " "]

    def badness(at: int) -> tuple[int, bool, int]:
        return depths[at], not (_SIGN.match(text, at + 1) or text[at - 1] == ","), -at

    return min(spaces, key=badness, default=len(text) - 1)


def _steps(lines: Sequence[rows.StepGroup], width: int) -> list[str]:
    """The reasons start in one column: the leftmost of those that take the fewest lines."""
    written = [step for chain in rows.chains(lines) for step in _chain(chain, width)]
    ends = {columns(formula[-1]) + _GAP for formula, why in written if why}
    starts = sorted(end for end in ends if width - end >= _NARROWEST_REASON)[-_TRIED_COLUMNS:] or [width // 3]
    return min((list(_with_reasons(written, start, width)) for start in starts), key=len)


def _with_reasons(written: Iterable[tuple[list[str], str]], start: int, width: int) -> Iterator[str]:
    for formula, why in written:
        reason = textwrap.wrap(why, width - start, break_on_hyphens=False)
        if reason and columns(formula[-1]) + _GAP <= start:
            formula = [*formula[:-1], _padded(formula[-1], start) + reason.pop(0)]
        yield from formula
        yield from (" " * start + line for line in reason)


def _chain(chain: Sequence[rows.StepGroup], width: int) -> Iterator[tuple[list[str], str]]:
    """The lines of each step, aligned at the relation, and its reason."""
    first = chain[0][0].left
    left = "" if first is None else prose.printable(unicode(first))
    rights = [
        prose.printable(" ".join(f"{unicode_relation(step.relation)} {unicode(step.right)}" for step in line))
        for line in chain
    ]
    if columns(left) > width // 3 and columns(left) + max(map(columns, rights)) + 3 > width:
        yield [_INDENT + line for line in _broken(left, width - 2)], ""
        left = " "
    for line, right in zip(chain, rights, strict=True):
        hang = " " * (columns(left) + 3)
        head, *rest = _broken(right, width - len(hang))
        yield [f"{_INDENT}{left} {head}", *(hang + part for part in rest)], inline(line[0].why)
        left = " " * columns(left)


def _cell(cell: str | Cell) -> str:
    return prose.printable(unicode(cell.shown)) if isinstance(cell, Cell) else inline(cell)


def _table(table: Table, width: int) -> Iterator[str]:
    count = len(table.header)
    body = [[*map(_cell, row), *[""] * (count - len(row))] if row else ["⋮"] * count for row in table.rows]
    parts = [[[*map(_cell, table.header)]], body, *([[[*map(_cell, table.total)]]] if table.total else [])]
    widths = [max(columns(row[at]) for part in parts for row in part if at < len(row)) for at in range(count)]
    while sum(widths) + 2 * count > width and max(widths) > _NARROWEST_COLUMN:
        widths[widths.index(max(widths))] -= 1
    if count > 2 and sum(widths) + 2 * count > width:
        first, second = tables.halves(table)
        yield from (*_table(first, width), "", *_table(second, width))
        return
    for at, part in enumerate(parts):
        if at:
            yield _INDENT + "─" * (sum(widths) + 2 * (count - 1))
        for row in part:
            cells = [
                [cell] if columns(cell) <= wide else textwrap.wrap(cell, wide)
                for cell, wide in zip(row, widths, strict=False)
            ]
            for line in range(max(map(len, cells))):
                texts = (cell[line] if line < len(cell) else "" for cell in cells)
                yield (_INDENT + "  ".join(map(_padded, texts, widths))).rstrip()


def _tree(branch: Branch, lead: str, below: str) -> Iterator[str]:
    edge = f" ({inline(branch.edge)})" if branch.edge else ""
    amount = f": {inline(branch.amount)}" if branch.amount else ""
    yield f"{lead}{inline(branch.label)}{edge}{amount}{'  ◀' * branch.highlighted}"
    for at, child in enumerate(branch.branches, 1):
        last = at == len(branch.branches)
        yield from _tree(child, below + ("└─ " if last else "├─ "), below + ("   " if last else "│  "))

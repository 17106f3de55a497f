"""Text with separators as rows of cells. A stray quotation mark never swallows the rows after it."""

import csv
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import chain

from symbayes import limits
from symbayes.errors import InputError, Source
from symbayes.io.cells import clean

TITLE_ROWS = 30
"""How far down a table its titles may stand."""

_END = "\x1eend"
_STRAY_REMEDY = "Close it or remove it. In a table of data, --no-quotes takes such marks for plain text."


@dataclass(frozen=True)
class Row:
    """The cells that start on one line of a file, or in one row of a workbook."""

    line: int
    cells: tuple[str, ...]


def split_rows(source: Source, separator: str, quotes: bool | None, *, forgiving: bool) -> list[Row]:
    """The rows that are not blank.

    `quotes` says whether quotation marks enclose cells; with None, all but the stray ones do. A stray
    one is plain text if `forgiving`, and otherwise an error.
    """
    lines, rows, position = source.text.split("\n"), [], 0
    is_spaced = f"{separator} " in next((line for line in lines if separator in line), "")
    while position < len(lines):
        line, length = source.first_line + position, 1
        cells: Sequence[str] | None = lines[position].split(separator)
        if quotes is not False and '"' in lines[position]:
            cells, length = _quoted_record(lines, position, separator)
            spanned = lines[position : position + length]
            if cells is None or (
                quotes is None and _swallows_rows(spanned, separator, len(cells), is_spaced)
            ):
                if not forgiving:
                    raise _stray_quote(f"{source.name}, line {line}", closed=cells is not None)
                cells, length = [cell.strip(' "') for cell in lines[position].split(separator)], 1
        cleaned = tuple(map(clean, cells or ()))
        if any(cleaned) and not cleaned[0].startswith("```"):
            rows.append(Row(line, cleaned))
        refuse_many_rows(len(rows), source.name)
        position += length
    return rows


def refuse_many_rows(count: int, name: str) -> None:
    if count > limits.OBSERVATIONS + TITLE_ROWS:
        cause = f"has more than the limit of {limits.OBSERVATIONS:,} rows"
        raise InputError(cause, "Split it, or give a summary of the data instead.", name)


def _quoted_record(lines: Sequence[str], start: int, separator: str) -> tuple[list[str] | None, int]:
    """The cells that start on a line, and how many lines they take. None if a quotation is never closed."""
    ended = chain((f"{lines[i]}\n" for i in range(start, len(lines))), [_END])
    reader = csv.reader(ended, delimiter=separator, skipinitialspace=True)
    try:
        cells = next(reader)
        if reader.line_num > 1:
            # Only a cell that is quoted by the rules may run over several lines.
            spanned = (f"{line}\n" for line in lines[start : start + reader.line_num])
            next(csv.reader(spanned, delimiter=separator, skipinitialspace=True, strict=True))
    except csv.Error:
        return None, 1
    return cells, reader.line_num


def _swallows_rows(lines: Sequence[str], separator: str, width: int, is_spaced: bool) -> bool:
    """Whether the lines of one record are each a row of the table, and not the lines of one long cell.

    A comma with a space after it is prose, unless the table `is_spaced` so throughout.
    """
    are_rows = [
        line.count(separator) + 1 == width and (is_spaced or separator == "\t" or f"{separator} " not in line)
        for line in lines
        if line.strip()
    ]
    return len(are_rows) > 1 and are_rows[0] and 2 * sum(are_rows[1:]) >= len(are_rows) - 1


def _stray_quote(place: str, closed: bool) -> InputError:
    if closed:
        cause = "a quotation mark here makes one cell of lines that look like rows"
        return InputError(cause, f"{_STRAY_REMEDY} --quotes keeps the one cell.", place)
    return InputError("a quotation mark is never closed", _STRAY_REMEDY, place)

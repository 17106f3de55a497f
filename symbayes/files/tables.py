"""CSV as spreadsheets save it, and CSV that is safe to open in one."""

import csv
import io
import re
import unicodedata
from collections.abc import Collection, Iterable, Sequence
from dataclasses import dataclass
from fractions import Fraction
from functools import cached_property, lru_cache
from itertools import takewhile
from pathlib import Path

from symbayes import limits
from symbayes.errors import InputError, Source, did_you_mean
from symbayes.files.text import read_source

_WORKBOOKS = (".xlsx", ".xlsm", ".xls", ".ods", ".numbers")
_NO_SEPARATOR = "\x1f"
_TITLE_ROWS = 30
_END = "\x1eend"
_PLAINER = str.maketrans("０１２３４５６７８９．\xa0", "0123456789. ", "\0\u200b\ufeff")
_FORMULA_START = ("=", "+", "-", "@", "\t", "\r")
_NUMBER = re.compile(r"([-+]?)(\d{1,300}(?:\.\d{0,300})?|\.\d{1,300})([eE][-+]?\d{1,3})?(%?)", re.ASCII)
_THOUSANDS = {mark: re.compile(rf"[-+]?[1-9]\d{{0,2}}(?:[{mark}]\d{{3}})+(?![\d{mark}])") for mark in ".,"}


@dataclass(frozen=True)
class Row:
    """One cell for each column of the header, or more if the table was read as `ragged`."""

    line: int
    cells: tuple[str, ...]


@dataclass(frozen=True)
class Number:
    """`text` is the cell's own spelling, with a decimal point and no sign: "0.90", "9%"."""

    value: Fraction
    text: str


@dataclass(frozen=True)
class Sheet:
    name: str
    header: tuple[str, ...]
    rows: tuple[Row, ...]
    separator: str

    def place(self, row: Row) -> str:
        return f"{self.name}, line {row.line}"

    @cached_property
    def _columns_by_heading(self) -> dict[str, list[int]]:
        columns: dict[str, list[int]] = {}
        for column, title in enumerate(self.header):
            columns.setdefault(heading(title), []).append(column)
        return columns

    def find(self, *names: str) -> int | None:
        """The column with the first of these names that there is, in any letter case."""
        for name in names:
            alike = self._columns_by_heading.get(heading(name), [])
            found = [i for i in alike if self.header[i] == name] or alike
            if found[1:]:
                raise InputError(f"has two columns called {name}", "Rename or remove one.", self.name)
            if found:
                return found[0]
        return None

    def column(self, name: str) -> int:
        if (found := self.find(name)) is None:
            listed = f"Its columns are: {', '.join(filter(None, self.header[:20]))}."
            raise InputError(
                f"has no column called {name}", did_you_mean(name, self.header, listed), self.name
            )
        return found

    def is_numeric(self, column: int) -> bool:
        cells = [row.cells[column] for row in self.rows if row.cells[column]]
        return bool(cells) and all(map(_looks_numeric, cells))

    def numbers(self, column: int) -> tuple[Number, ...]:
        """A column's exact numbers. A cell that is empty, ambiguous or no number is an error."""
        mark = self._decimal_mark(column)
        numbers = []
        for row in self.rows:
            cell, title = row.cells[column], self.header[column]
            if (number := _number(cell, mark)) is None:
                cause = (
                    f"{cell[:40]!r} in column {title} is not a number" if cell else f"column {title} is empty"
                )
                raise InputError(
                    cause, "Write a number such as 12 or 0.5, or remove the row.", self.place(row)
                )
            numbers.append(number)
        return tuple(numbers)

    @cached_property
    def _mark_of_any_cell(self) -> str | None:
        return _mark_shown_by(cell for row in self.rows for cell in row.cells)

    def _decimal_mark(self, column: int) -> str:
        """The mark that the column's cells show to be decimal or, failing those, the table's."""
        if mark := _mark_shown_by(row.cells[column] for row in self.rows) or self._mark_of_any_cell:
            return mark
        for row in self.rows:
            cell = row.cells[column]
            if "," in cell and self.separator != ";" and _number(cell, ","):
                cause = f"{cell} in column {self.header[column]} is ambiguous"
                remedy = f"Write {cell.replace(',', '')} or {cell.replace(',', '.')}."
                raise InputError(cause, remedy, self.place(row))
        return "," if any("," in row.cells[column] for row in self.rows) else "."


def heading(title: str) -> str:
    """A column's title without its letter case, spaces or punctuation."""
    return re.sub(r"[\W_]+", "", title).casefold()


def read_table(path: Path, known: Collection[str] = (), *, ragged: bool = False) -> Sheet:
    """`known` are titles that the header may hold, which help to tell it from a title above it."""
    if path.suffix.lower() in _WORKBOOKS:
        raise InputError("is a workbook, not a CSV file", 'Save it as "CSV UTF-8" and use that.', str(path))
    return parse_table(read_source(path, limits.TABLE_BYTES), known, ragged=ragged)


def parse_table(source: Source, known: Collection[str] = (), *, ragged: bool = False) -> Sheet:
    """With `ragged`, a row longer than the header is kept whole instead of being an error."""
    text, wanted = unicodedata.normalize("NFC", source.text), set(map(heading, known))
    if stated := re.match(r'(?i)"?sep=(.)"?[,;\t ]*(?=\n)', text):
        text, separator = text[stated.end() :], stated[1]
    else:
        separator = _separator(Source(source.name, text[:100_000]), wanted)
    rows, closed = _records(Source(source.name, text, source.first_line), separator)
    if not closed:
        place = f"{source.name}, line {rows[-1].line}"
        raise InputError("a quotation mark is never closed", "Close it or remove it.", place)
    if not rows or not text.strip(",;\t\n "):
        raise InputError("is empty", "It needs a row of column titles, then the data.", source.name)
    start = _header_position(rows, wanted)
    header, body = rows[start].cells, [row for row in rows[start + 1 :] if row.cells != rows[start].cells]
    return _squared(Sheet(source.name, header, tuple(body), separator), ragged)


def _records(source: Source, separator: str) -> tuple[list[Row], bool]:
    """The rows that are not blank, and whether every quotation mark was closed."""
    reader = csv.reader(io.StringIO(f"{source.text}\n{_END}"), delimiter=separator, skipinitialspace=True)
    rows, line, cells = [], source.first_line, []
    try:
        for cells in reader:
            if any(cleaned := tuple(map(_cleaned, cells))) and not cleaned[0].startswith("```"):
                rows.append(Row(line, cleaned))
            if len(rows) > limits.OBSERVATIONS + _TITLE_ROWS:
                cause = f"has more than the limit of {limits.OBSERVATIONS:,} rows"
                raise InputError(cause, "Split it, or give a summary of the data instead.", source.name)
            line = source.first_line + reader.line_num
    except csv.Error as error:
        remedy = "Look for a quotation mark that is never closed."
        raise InputError(f"is not CSV ({error})", remedy, f"{source.name}, line {line}") from None
    return (rows[:-1], True) if cells == [_END] else (rows, False)


def _cleaned(cell: str) -> str:
    """Without stray spaces, or the marks that keep a spreadsheet from altering it."""
    cell = cell.translate(_PLAINER).strip()
    if cell.startswith('="') and cell.endswith('"'):
        return cell[2:-1]
    return cell[1:] if cell[:1] == "'" and cell[1:].startswith(_FORMULA_START) else cell


def _separator(sample: Source, wanted: set[str]) -> str:
    def merit(separator: str) -> tuple[int, int]:
        rows, _ = _records(sample, separator)
        header = max(rows[:_TITLE_ROWS], key=lambda row: _hits(row, wanted), default=Row(0, ()))
        split = list(takewhile(lambda row: len(row.cells) > 1, reversed(rows)))
        if hits := _hits(header, wanted):
            return hits, len(header.cells) - 1
        if len(split) < len(rows) and all(_looks_numeric(separator.join(row.cells)) for row in split):
            return 0, 0  # one column, with decimal commas
        return 0, max(len(split), sum(len(row.cells) > 1 for row in rows) - _TITLE_ROWS // 10)

    return max((_NO_SEPARATOR, "\t", ";", ","), key=merit)


def _hits(row: Row, wanted: set[str]) -> int:
    return len(wanted.intersection(map(heading, row.cells))) if wanted else 0


def _header_position(rows: Sequence[Row], wanted: set[str]) -> int:
    top = range(min(len(rows), _TITLE_ROWS))
    filled = [sum(map(bool, row.cells)) for row in rows]
    usual = sorted(filled)[len(filled) // 2]
    if any(_hits(rows[i], wanted) for i in top):
        return max(top, key=lambda i: (_hits(rows[i], wanted), filled[i]))
    if max(filled) == 1:
        return max(0, next((i for i in top if any(map(_looks_numeric, rows[i].cells))), 1) - 1)
    for i in top:
        # A column of row numbers often has no title.
        width = filled[i] + (not rows[i].cells[0] and filled[i] > 1)
        is_remark = rows[i].cells[0].endswith(":") or (rows[i].cells[0].startswith("#") and filled[i] < usual)
        if width >= max(2, min(usual, 3), usual // 2 + 1) and not is_remark:
            return i
    return 0


def _squared(sheet: Sheet, ragged: bool) -> Sheet:
    """Without empty columns, and with every row as long as the header."""
    width = max(i for i, title in enumerate(sheet.header) if title) + 1
    used = {i for row in (Row(0, sheet.header), *sheet.rows) for i, cell in enumerate(row.cells) if cell}
    kept = sorted(i for i in used if i < width)
    rows = []
    for row in sheet.rows:
        extra = row.cells[width:]
        if any(extra) and not ragged:
            remedy = "Give each column a title, and put quotation marks around a cell that holds a comma."
            raise InputError("has more cells than the header has titles", remedy, sheet.place(row))
        if any(extra):
            rows.append(Row(row.line, (*(row.cells[i] for i in kept), *extra)))
        else:
            rows.append(Row(row.line, tuple(row.cells[i] if i < len(row.cells) else "" for i in kept)))
    return Sheet(sheet.name, tuple(sheet.header[i] for i in kept), tuple(rows), sheet.separator)


def _mark_shown_by(cells: Iterable[str]) -> str | None:
    readings = ([mark for mark in ".," if _number(cell, mark)] for cell in cells if not cell.isdigit())
    return next((marks[0] for marks in readings if len(marks) == 1), None)


def _looks_numeric(cell: str) -> bool:
    return bool(_number(cell, ".") or _number(cell, ","))


@lru_cache(maxsize=4096)
def _number(cell: str, mark: str) -> Number | None:
    text, grouping = re.sub("[−–]", "-", cell), "," if mark == "." else "."
    text = re.sub(r"(?<=\d)[ \u202f'’](?=\d{3}(?!\d)|%)", "", text)
    if grouped := _THOUSANDS[grouping].match(text):
        text = grouped[0].replace(grouping, "") + text[grouped.end() :]
    if grouping in text or not (found := _NUMBER.fullmatch(text.replace(mark, "."))):
        return None
    sign, digits, exponent, percent = found.groups("")
    return Number(Fraction(sign + digits + exponent) / (100 if percent else 1), digits + exponent + percent)


def csv_bytes(rows: Iterable[Iterable[object]]) -> bytes:
    """A file that spreadsheets open as UTF-8, and in which no text is taken for a formula."""
    text = io.StringIO()
    csv.writer(text).writerows(
        [f"'{cell}" if isinstance(cell, str) and cell.startswith(_FORMULA_START) else cell for cell in row]
        for row in rows
    )
    return text.getvalue().encode("utf-8-sig")

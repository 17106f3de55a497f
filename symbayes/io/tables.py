"""Tables as people and spreadsheets save them, and CSV that is safe to open in a spreadsheet."""

import csv
import io
import re
from collections.abc import Collection, Iterable, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import takewhile
from pathlib import Path

from symbayes import limits
from symbayes.errors import InputError, Source, did_you_mean, in_prose
from symbayes.io import workbooks
from symbayes.io.cells import FORMULA_START, Number, Stored, is_ambiguous, is_number, parse_number
from symbayes.io.delimited import TITLE_ROWS, Row, split_rows
from symbayes.io.headers import count_known, header_position, table_start
from symbayes.io.text import decode, read_bytes
from symbayes.io.titles import heading

__all__ = ["Layout", "Row", "Sheet", "csv_bytes", "heading", "parse_table", "read_table"]

_NO_SEPARATOR = "\x1f"
_RULE = re.compile(r":?-+:?|")


@dataclass(frozen=True)
class Layout:
    """What is known of a table beforehand. Where a field is None, the table must show it.

    `values` are words that its data may hold, in lower case. `decimal` is "." or ",".
    """

    header: bool | None = True
    titles: Sequence[str] = ()
    values: Collection[str] = ()
    sheet: str | None = None
    decimal: str | None = None
    quotes: bool | None = None
    skip_lines: Collection[int] = ()


@dataclass(frozen=True)
class Sheet:
    """Each row has a cell for each title, or more if the table was read as `ragged`.

    `left_out` gives the reason for each line that is not blank, the header or a row.
    """

    name: str
    header: tuple[str, ...]
    rows: tuple[Row, ...]
    separator: str
    has_header: bool = True
    decimal: str | None = None
    left_out: tuple[tuple[int, str], ...] = ()

    def place(self, row: Row) -> str:
        return f"{self.name}, line {row.line}"

    def cells(self, column: int) -> list[str]:
        return [row.cells[column] for row in self.rows]

    def without(self, rows: Iterable[Row], reason: str) -> "Sheet":
        lines = {row.line for row in rows}
        kept = tuple(row for row in self.rows if row.line not in lines)
        return replace(
            self, rows=kept, left_out=(*self.left_out, *((line, reason) for line in sorted(lines)))
        )

    @cached_property
    def _columns_by_heading(self) -> dict[str, list[int]]:
        columns: dict[str, list[int]] = {}
        for column, title in enumerate(self.header):
            columns.setdefault(heading(title) or title, []).append(column)
        return columns

    def find(self, *names: str) -> int | None:
        """The column with the first of these names that there is, in any letter case."""
        for name in names:
            alike = self._columns_by_heading.get(heading(name) or name, [])
            found = [i for i in alike if self.header[i] == name] or alike
            if found[1:]:
                cause = f"has two columns called {self.header[found[0]]}"
                raise InputError(cause, "Rename or remove one.", self.name)
            if found:
                return found[0]
        return None

    def column(self, name: str) -> int:
        """The column with this title or, failing that, with this number from 1."""
        if (found := self.find(name)) is not None:
            return found
        if re.fullmatch("[0-9]{1,5}", name) and 1 <= int(name) <= len(self.header):
            return int(name) - 1
        every = f"Its columns are: {', '.join(filter(None, self.header[:20]))}."
        if not self.has_header:
            every = "It has no header. Give the column's number, or name the columns with --titles."
        raise InputError(f"has no column called {name}", did_you_mean(name, self.header, every), self.name)

    def numbers(self, column: int) -> tuple[Number, ...]:
        """A column's exact numbers. A cell that is empty, ambiguous or no number is an error."""
        mark, title = self.decimal_mark(column), self.header[column]
        numbers = []
        for row in self.rows:
            cell = row.cells[column]
            if (number := parse_number(cell, mark)) is None:
                cause = f"{cell[:40]!r} in column {title} is not a number"
                if is_number(cell):
                    cause += f" where the decimal mark is a {'point' if mark == '.' else 'comma'}"
                remedy = f"Write a number such as 12 or 0{mark}5, or give --skip-lines {row.line}."
                raise InputError(cause if cell else f"column {title} is empty", remedy, self.place(row))
            numbers.append(number)
        self._refuse_mixed_units(column, numbers)
        return tuple(numbers)

    def _refuse_mixed_units(self, column: int, numbers: Sequence[Number]) -> None:
        unit = next((number.unit for number in numbers if number.unit), "")
        for row, number in zip(self.rows, numbers, strict=True):
            lacks_percent = unit == "%" and not number.unit and abs(number.value) > 1
            if lacks_percent or number.unit not in ("", unit):
                cause = f"{row.cells[column]} is not in {unit}, as other cells of {self.header[column]} are"
                raise InputError(cause, "Write the whole column in one unit.", self.place(row))

    @cached_property
    def _marks_of_all_cells(self) -> set[str]:
        return set(_marks_shown_by(cell for row in self.rows for cell in row.cells))

    def decimal_mark(self, column: int) -> str:
        """The mark that the user, the column's cells or the other columns show to be the decimal one."""
        if self.decimal:
            return self.decimal
        cells = self.cells(column)
        if marks := _marks_shown_by(cells):
            return max(".,", key=marks.count)
        doubtful = [row for row in self.rows if is_ambiguous(row.cells[column])]
        if not doubtful:
            return "."
        if len(self._marks_of_all_cells) == 1:
            return min(self._marks_of_all_cells)
        cell = doubtful[0].cells[column]
        mark = "." if "." in cell else ","
        if self._is_usual_decimal(mark, cells):
            return mark
        as_decimal, as_thousands = ("point", "comma") if mark == "." else ("comma", "point")
        cause = f"{cell} in column {self.header[column]} is ambiguous"
        remedy = (
            f"Give --decimal {as_decimal} if the {as_decimal} is a decimal mark, "
            f"or --decimal {as_thousands} if it sets off thousands."
        )
        raise InputError(cause, remedy, self.place(doubtful[0]))

    def _is_usual_decimal(self, mark: str, cells: Sequence[str]) -> bool:
        """Whether files with this separator have this decimal mark, and nothing hints at thousands."""
        if self.separator not in ((",", _NO_SEPARATOR) if mark == "." else (";",)):
            return False
        doubtful = [cell for cell in cells if is_ambiguous(cell)]
        whole = [cell for cell in cells if cell.lstrip("-").isdigit()]
        zeros = [cell.endswith("0") for cell in doubtful]
        if not all(mark in cell and cell.lstrip("-").replace(mark, "").isdigit() for cell in doubtful):
            return False
        return not all(zeros) and not (whole and any(zeros)) and all(len(cell) < 3 for cell in whole)


def _marks_shown_by(cells: Iterable[str]) -> list[str]:
    """The decimal mark of each different cell that is a number by one mark only."""
    typed = {cell for cell in cells if not cell.isdigit() and not isinstance(cell, Stored)}
    readings = ([mark for mark in ".," if parse_number(cell, mark)] for cell in typed if len(cell) < 50)
    return [marks[0] for marks in readings if len(marks) == 1]


_WITH_HEADER = Layout()


def read_table(
    path: Path, known: Collection[str] = (), *, ragged: bool = False, layout: Layout = _WITH_HEADER
) -> Sheet:
    """The table in a text file or a workbook.

    `known` are titles that the header may hold. They help to tell it from a caption above it, and its
    sheet from the workbook's others. With `ragged`, a row may be longer than the header.
    """
    content = read_bytes(path, limits.TABLE_BYTES)
    if not workbooks.is_workbook(content):
        if layout.sheet is not None:
            raise InputError("is not a workbook, so it has no sheets", "Leave out --sheet.", str(path))
        return parse_table(decode(content, str(path)), known, ragged=ragged, layout=layout)
    sheets = workbooks.read_sheets(content, str(path), layout.sheet)
    wanted = _headings_of(known)
    if len(sheets) > 1:
        title = _sheet_with_table(sheets, wanted, str(path))
        return _sheet_of(f"{path}, sheet {title}", sheets[title], "\t", wanted, ragged, layout)
    return _sheet_of(str(path), next(iter(sheets.values()), []), "\t", wanted, ragged, layout)


def parse_table(
    source: Source, known: Collection[str] = (), *, ragged: bool = False, layout: Layout = _WITH_HEADER
) -> Sheet:
    """The table in a text, as `read_table` gives it."""
    wanted = _headings_of(known)
    if stated := re.match(r'(?i)"?sep=(.)"?[,;\t ]*(?=\n)', source.text):
        source, separator = replace(source, text=source.text[stated.end() :]), stated[1]
    else:
        separator = _separator(replace(source, text=source.text[:100_000]), wanted, layout)
    if separator == " ":
        source, separator = replace(source, text=re.sub(r"(?<=\S) +(?=\S)", "\t", source.text)), "\t"
    # Tab-separated text is seldom quoted, so a stray mark there is no surprise.
    rows = split_rows(source, separator, layout.quotes, forgiving=separator == "\t")
    if separator == "|":
        rows = [row for row in rows if not all(map(_RULE.fullmatch, row.cells))]
    if not source.text.strip(",;\t\n "):
        rows = []
    return _sheet_of(source.name, rows, separator, wanted, ragged, layout)


def _headings_of(titles: Iterable[str]) -> set[str]:
    return set(map(heading, titles)) - {""}


def _sheet_with_table(sheets: dict[str, list[Row]], wanted: set[str], name: str) -> str:
    """The only sheet with known titles, where each of the others has none or is a mere note."""
    titled = [
        title for title, rows in sheets.items() if any(count_known(row, wanted) for row in rows[:TITLE_ROWS])
    ]
    if len(titled) != 1:
        cause = f"has several sheets that may hold the table: {in_prose((titled or list(sheets))[:20])}"
        remedy = "Save the one that you mean as a file of its own or, for a table of data, give --sheet."
        raise InputError(cause, remedy, name)
    return titled[0]


def _separator(sample: Source, wanted: set[str], layout: Layout) -> str:
    def merit(separator: str) -> tuple[int, int, int]:
        rows = split_rows(sample, separator, layout.quotes, forgiving=True)
        header = max(rows[:TITLE_ROWS], key=lambda row: count_known(row, wanted), default=Row(0, ()))
        split = list(takewhile(lambda row: len(row.cells) > 1, reversed(rows)))
        if hits := count_known(header, wanted):
            return hits, len(header.cells) - 1, 0
        may_be_one_column = len(split) < len(rows) or layout.decimal is not None
        if may_be_one_column and all(is_number(separator.join(row.cells)) for row in split):
            return 0, 0, 0  # with decimal commas
        return 0, 0, max(len(split), sum(len(row.cells) > 1 for row in rows) - TITLE_ROWS // 10)

    merits = {separator: merit(separator) for separator in (_NO_SEPARATOR, "\t", ";", ",", "|")}
    best = max(merits, key=merits.__getitem__)
    if best == _NO_SEPARATOR and not merits[best][0] and _is_aligned_by_spaces(sample.text):
        return " "
    return best


def _is_aligned_by_spaces(text: str) -> bool:
    """Whether each line has as many words as the first, and all but the first hold a number."""
    header, *rows = [line.split() for line in text.split("\n")[:TITLE_ROWS] if line.strip()] or [[]]
    if not rows or len(header) < 2 or is_number(" ".join(header)):
        return False
    if all(is_number(" ".join(row)) for row in rows) and all(len(word) > 1 for word in header):
        return False  # such as "annual income" above "1 200"
    return all(len(row) == len(header) and any(map(is_number, row)) for row in rows)


def _sheet_of(
    name: str, rows: list[Row], separator: str, wanted: set[str], ragged: bool, layout: Layout
) -> Sheet:
    left_out = [(row.line, "as asked") for row in rows if row.line in layout.skip_lines]
    rows = [row for row in rows if row.line not in layout.skip_lines]
    if not rows:
        raise InputError("is empty", "It needs a row of column titles, then the data.", name)
    if layout.header and not layout.titles:
        start, has_header = header_position(rows, wanted), True
    else:
        start, has_header = table_start(rows, name, wanted, layout.values, layout.header)
    left_out += [(row.line, "above the table") for row in rows[:start]]
    if has_header:
        header, body = rows[start].cells, rows[start + 1 :]
    else:
        body = rows[start:]
        header = _numbered_titles(body)
    sheet = Sheet(name, header, tuple(body), separator, has_header, layout.decimal, tuple(left_out))
    if has_header:
        spelling = _spelling(rows[start])
        again = (row for row in body if row.cells[0].casefold() == spelling[0] and _spelling(row) == spelling)
        sheet = sheet.without(again, "the titles again")
    sheet = _squared(sheet, ragged)
    if layout.titles and len(layout.titles) != len(sheet.header):
        cause = f"has {len(sheet.header)} columns, but --titles names {len(layout.titles)}"
        raise InputError(cause, "Give one title for each column.", name)
    if layout.titles:
        return replace(sheet, header=tuple(layout.titles))
    if not has_header:
        return replace(sheet, header=_numbered_titles([Row(0, sheet.header)]))
    return sheet


def _spelling(row: Row) -> list[str]:
    return [row.cells[0].casefold(), *(cell.casefold() for cell in row.cells[1:] if cell)]


def _numbered_titles(rows: Sequence[Row]) -> tuple[str, ...]:
    """V1, V2, ..., as R titles them, for the columns that most rows reach."""
    widths = sorted(len(row.cells) for row in rows)
    used = max(i for row in rows for i, cell in enumerate(row.cells) if cell) + 1
    first_used = min(i for row in rows for i, cell in enumerate(row.cells) if cell)
    width = max(first_used + 1, min(used, widths[len(widths) // 2]))
    return tuple("" if i < first_used else f"V{i + 1}" for i in range(width))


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
            raise InputError("has more cells than the table has columns", remedy, sheet.place(row))
        cells = tuple(row.cells[i] if i < len(row.cells) else "" for i in kept)
        rows.append(Row(row.line, (*cells, *extra) if any(extra) else cells))
    return replace(sheet, header=tuple(sheet.header[i] for i in kept), rows=tuple(rows))


def csv_bytes(rows: Iterable[Iterable[object]]) -> bytes:
    """A file that spreadsheets open as UTF-8, and in which no text is taken for a formula."""
    text = io.StringIO()
    csv.writer(text).writerows(
        [f"'{cell}" if isinstance(cell, str) and cell.startswith(FORMULA_START) else cell for cell in row]
        for row in rows
    )
    return text.getvalue().encode("utf-8-sig")

"""A file, or columns from Python, as a sheet; and the options that settle doubts about it."""

import re
from collections.abc import Collection, Iterable, Mapping, Sequence
from numbers import Real
from os import PathLike
from pathlib import Path
from typing import TypedDict

from symbayes import limits
from symbayes.errors import InputError
from symbayes.io.cells import Stored, clean, is_number
from symbayes.io.delimited import refuse_many_rows
from symbayes.io.tables import Layout, Row, Sheet, read_table

Data = str | PathLike[str] | Mapping[str, Iterable[object]]
"""A CSV file or a workbook, or columns by their names, as in a dict or a pandas DataFrame."""

Titles = str | Sequence[str] | None
"""Titles of columns, as a list or as "a,b"."""

_MARKS = {"point": ".", ".": ".", "comma": ",", ",": ","}


class TableOptions(TypedDict, total=False):
    """The command's options of the same names. None of them is needed unless a message asks for it."""

    sheet: str | None
    header: bool | None
    titles: Titles
    decimal: str | None
    quotes: bool | None
    skip_lines: str | Iterable[int] | None
    skip_missing: bool
    all_rows: bool
    frequency: str | None
    features: Titles
    ignore: Titles
    positive: str | None


def load(data: Data, known: Collection[str], values: Collection[str], options: TableOptions) -> Sheet:
    """`known` are titles that the table may have, and `values` are words that its cells may hold."""
    if unknown := options.keys() - TableOptions.__annotations__.keys():
        raise TypeError(f"unexpected keyword argument {min(unknown)!r}")
    decimal = options.get("decimal")
    if decimal is not None and decimal not in _MARKS:
        raise InputError(f"{decimal} is not a decimal mark", "Give --decimal point or --decimal comma.")
    layout = Layout(
        header=options.get("header"),
        titles=split_titles(options.get("titles")),
        values=values,
        sheet=options.get("sheet"),
        decimal=None if decimal is None else _MARKS[decimal],
        quotes=options.get("quotes"),
        skip_lines=_line_numbers(options.get("skip_lines") or ()),
    )
    if not isinstance(data, str | PathLike):
        return _sheet_of(data, layout)
    named = [title for key in ("frequency", "features", "ignore") for title in _titles_in(options.get(key))]
    return read_table(Path(data), [*known, *(t for t in named if not is_number(t))], layout=layout)


def split_titles(titles: Titles) -> list[str]:
    if isinstance(titles, str):
        return [title.strip() for title in titles.split(",") if title.strip()]
    return [str(title) for title in titles or ()]


def _titles_in(option: object) -> list[str]:
    return split_titles(option) if isinstance(option, str | Sequence) else []


def _line_numbers(lines: str | Iterable[int]) -> set[int]:
    if not isinstance(lines, str):
        return set(lines)
    numbers: set[int] = set()
    for piece in lines.split(","):
        if not (span := re.fullmatch(r" *([0-9]{1,7})(?: *- *([0-9]{1,7}))? *", piece)):
            raise InputError(f"{piece[:20]!r} is not a line's number", "Write --skip-lines 2,8-10.")
        first, last = int(span[1]), int(span[2] or span[1])
        numbers.update(range(first, min(last, first + 2 * limits.OBSERVATIONS) + 1))
    return numbers


def _sheet_of(columns: Mapping[str, Iterable[object]], layout: Layout) -> Sheet:
    if not hasattr(columns, "items"):
        raise InputError("data is neither a file nor named columns", 'Write data={"x": [3, 5, 2]}.')
    header, cells = [], []
    for title, column in columns.items():
        is_list = isinstance(column, Iterable) and not isinstance(column, str)
        header.append(clean(str(title)))
        cells.append([_cell(value) for value in (column if is_list else [column])])
    if len({len(column) for column in cells}) > 1:
        raise InputError("the columns of data differ in length", "Give single values in the model instead.")
    rows = tuple(Row(line, row) for line, row in enumerate(zip(*cells, strict=True), 1))
    refuse_many_rows(len(rows), "data")
    sheet = Sheet("data", tuple(header), rows, ",", decimal=layout.decimal)
    return sheet.without((row for row in rows if row.line in layout.skip_lines), "as asked")


def _cell(value: object) -> str:
    if isinstance(value, Real) and not isinstance(value, bool):
        return Stored(value)
    return "" if value is None else clean(str(value))

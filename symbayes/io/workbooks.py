"""The sheets of an Excel or OpenDocument workbook as rows of cells."""

import io
import zipfile
from collections.abc import Sequence
from datetime import timedelta

from symbayes import limits
from symbayes.errors import InputError, did_you_mean
from symbayes.io.cells import Stored, clean
from symbayes.io.delimited import Row, refuse_many_rows

_ZIP = b"PK\x03\x04"
_OLD_EXCEL = b"\xd0\xcf\x11\xe0"
_SAVE_AGAIN = 'Save it again as .xlsx, .ods or "CSV UTF-8", with no password.'


def is_workbook(content: bytes) -> bool:
    """By its content, since some platforms give the suffix .xls to plain text."""
    return content.startswith((_ZIP, _OLD_EXCEL))


def read_sheets(content: bytes, name: str, wanted: str | None) -> dict[str, list[Row]]:
    """The rows of the sheet `wanted` or, with None, of each sheet that is neither hidden nor empty."""
    import python_calamine as calamine

    try:
        _refuse_large_archive(content, name)
        book = calamine.load_workbook(io.BytesIO(content))
        if wanted is None:
            shown = (s for s in book.sheets_metadata if s.visible == calamine.SheetVisibleEnum.Visible)
            titles = [sheet.name for sheet in shown if sheet.typ == calamine.SheetTypeEnum.WorkSheet]
        else:
            titles = [_sheet_named(wanted, book.sheet_names, name)]
        sheets, cells = {}, 0
        for title in titles:
            sheet = book.get_sheet_by_name(title, load_merged_cells=False)
            cells += sheet.height * sheet.width
            if cells > limits.WORKBOOK_CELLS:
                cause = f"spans more than the limit of {limits.WORKBOOK_CELLS:,} cells"
                raise InputError(cause, "Copy the table alone into a new workbook.", name)
            first_line = sheet.start[0] + 1 if sheet.start else 1
            rows = []
            grid: Sequence[Sequence[object]] = sheet.to_python(preserve_errors=True)
            for line, values in enumerate(grid, first_line):
                texts = tuple(_text(v.value if isinstance(v, calamine.CellError) else v) for v in values)
                if any(texts):
                    rows.append(Row(line, texts))
                refuse_many_rows(len(rows), name)
            if rows:
                sheets[title] = rows
    except (calamine.CalamineError, zipfile.BadZipFile) as error:
        raise InputError(f"is not a workbook that can be read ({error!s:.100})", _SAVE_AGAIN, name) from None
    return sheets


def _refuse_large_archive(content: bytes, name: str) -> None:
    if content.startswith(_ZIP):
        with zipfile.ZipFile(io.BytesIO(content)) as archive:
            size = sum(member.file_size for member in archive.infolist())
        if size > limits.WORKBOOK_BYTES:
            cause = f"unpacks to more than the limit of {limits.WORKBOOK_BYTES // 1_000_000} MB"
            raise InputError(cause, "Copy the table alone into a new workbook.", name)


def _sheet_named(wanted: str, titles: list[str], name: str) -> str:
    for title in titles:
        if title.strip().casefold() == wanted.strip().casefold():
            return title
    remedy = did_you_mean(wanted, titles, f"Its sheets are: {', '.join(titles[:20])}.")
    raise InputError(f"has no sheet called {wanted}", remedy, name)


def _text(value: object) -> str:
    """The cell as a spreadsheet shows it: 71 and not 71.0, and no more than 15 digits."""
    if isinstance(value, bool):
        return str(value).upper()
    if isinstance(value, int | float):
        return Stored(f"{value:.15g}")
    if isinstance(value, timedelta):
        minutes, seconds = divmod(round(value.total_seconds()), 60)
        return f"{minutes // 60}:{minutes % 60:02}:{seconds:02}"
    return clean(str(value))

"""The students' answers, and the marks that a teacher gives by hand."""

import re
from collections.abc import Iterable
from dataclasses import dataclass, replace
from pathlib import Path

from symbayes.errors import InputError
from symbayes.grading.identifying import VERSION_TITLES, identify
from symbayes.grading.part_titles import part_columns
from symbayes.io.tables import Row, Sheet, heading, read_table
from symbayes.quizzes import student_columns
from symbayes.quizzes.key_schema import Key

_VERSION = ("version", "version id", "student id", "id", "id number")
_NAME = ("name", "student name", "student")


@dataclass(frozen=True)
class Response:
    """One row. `answers` are by label, in the file's order, and `surplus` are cells beyond the header.

    `doubt` is about whose row it is; with `is_contradicted`, it must not be marked. `unread` are the titles
    of its answers to questions that the key does not have.
    """

    line: int
    version: str
    name: str
    answers: dict[str, str]
    surplus: tuple[str, ...]
    doubt: str = ""
    is_contradicted: bool = False
    unread: tuple[str, ...] = ()


@dataclass(frozen=True)
class Decision:
    """A teacher's mark for one part. `name` tells apart students who share a version."""

    place: str
    version: str
    name: str
    label: str
    marks: float
    comment: str


def read_responses(path: Path, key: Key) -> list[Response]:
    labels = list(dict.fromkeys(part.label for version in key.versions for _, part in version.parts))
    about_student = (*VERSION_TITLES, *student_columns.TITLES)
    sheet = read_table(path, about_student, ragged=True)
    sheet = replace(sheet, rows=tuple(Row(row.line, tuple(_rejoined(row, sheet))) for row in sheet.rows))
    parts = part_columns(sheet, labels, student_columns.columns_titled(sheet, about_student))
    identities = identify(sheet, key, [*parts.labels, *parts.unknown])
    return [
        Response(
            line=row.line,
            version=identity.version,
            name=identity.name,
            answers={label: row.cells[column] for column, label in parts.labels.items()},
            surplus=tuple(filter(None, row.cells[len(sheet.header) :])),
            doubt=identity.doubt,
            is_contradicted=identity.is_contradicted,
            unread=tuple(sheet.header[column] for column in parts.unknown if row.cells[column]),
        )
        for row, identity in zip(sheet.rows, identities, strict=True)
    ]


def _version_column(sheet: Sheet) -> int:
    found = sheet.find(*_VERSION)
    return sheet.column("version") if found is None else found


def _rejoined(row: Row, sheet: Sheet) -> list[str]:
    """The cells, with `Beta(8` and `13)` put back together where nobody quoted the comma."""
    cells, waiting = [], list(row.cells)
    while waiting:
        count, depth = 1, _depth(waiting[0])
        while depth > 0 and count < len(waiting) and waiting[count]:
            count, depth = count + 1, depth + _depth(waiting[count])
        count = count if depth == 0 else 1
        cells.append(f"{sheet.separator} ".join(waiting[:count]))
        del waiting[:count]
    return cells + [""] * (len(sheet.header) - len(cells))


def _depth(cell: str) -> int:
    return sum(map(cell.count, "([{")) - sum(map(cell.count, ")]}"))


def read_decisions(path: Path) -> Iterable[Decision]:
    """Rows whose marks are empty have not been decided yet."""
    sheet = read_table(path, ("version", "part", "marks"))
    version, label, marks = _version_column(sheet), sheet.column("part"), sheet.column("marks")
    optional = sheet.find(*_NAME), sheet.find("comment")
    for row in (row for row in sheet.rows if row.cells[marks]):
        name, comment = ("" if column is None else row.cells[column] for column in optional)
        points = read_points(row.cells[marks], sheet.place(row))
        yield Decision(sheet.place(row), row.cells[version], name, heading(row.cells[label]), points, comment)


def read_points(cell: str, place: str) -> float:
    if not re.fullmatch(r"\d{0,9}[.,]?\d{1,9}", cell):
        cause = f"the marks {cell[:20]!r} are not a number"
        raise InputError(cause, "Give the points earned, such as 0, 1.5 or 2.", place)
    return float(cell.replace(",", "."))

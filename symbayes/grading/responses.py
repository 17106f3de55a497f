"""The students' answers, and the marks that a teacher gives by hand."""

import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from pathlib import Path

from symbayes.errors import InputError
from symbayes.files.tables import Row, Sheet, heading, read_table
from symbayes.quizzes.key_schema import Key, Version

_VERSION = ("version", "version id", "student id", "id", "id number")
_NAME = ("name", "student name", "student")


@dataclass(frozen=True)
class Response:
    """One row. `answers` are by label, in the file's order, and `surplus` are cells beyond the header."""

    line: int
    version: str
    name: str
    answers: dict[str, str]
    surplus: tuple[str, ...]


@dataclass(frozen=True)
class Decision:
    """A teacher's mark for one part. `name` tells apart students who share a version."""

    place: str
    version: str
    name: str
    label: str
    marks: float
    comment: str


def read_responses(path: Path, labels: Sequence[str]) -> list[Response]:
    sheet = read_table(path, (*_VERSION, *labels), ragged=True)
    version, name = _version_column(sheet), sheet.find(*_NAME)
    found = {label: sheet.find(label, f"Q{label}", f"Question {label}", f"Part {label}") for label in labels}
    columns = sorted((column, label) for label, column in found.items() if column is not None)
    if not columns:
        cause = f"has no column for any of the key's parts ({', '.join(labels[:10])})"
        raise InputError(cause, "Start from the responses.csv that was written beside the key.", sheet.name)
    responses = []
    for row in sheet.rows:
        cells = _rejoined(row, sheet)
        answers = {label: cells[column] for column, label in columns}
        surplus = tuple(filter(None, cells[len(sheet.header) :]))
        responses.append(
            Response(row.line, cells[version], "" if name is None else cells[name], answers, surplus)
        )
    return responses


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


class Versions:
    """Finds a version by its id, even after a spreadsheet has dropped the id's leading zeros."""

    def __init__(self, key: Key) -> None:
        self.exact = {version.id: version for version in key.versions}
        self.loose: dict[str, list[Version]] = {}
        for version in key.versions:
            self.loose.setdefault(_loosely(version.id), []).append(version)

    def find(self, text: str) -> Version | None:
        alike = self.loose.get(_loosely(text), [])
        return self.exact.get(text) or (alike[0] if len(alike) == 1 and text else None)


def _loosely(text: str) -> str:
    return re.sub(r"^(?:version|v)? ?0*(\d+)(?:[.,]0+)?$", r"\1", " ".join(text.casefold().split()))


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

"""Marks and comments that a teacher has typed into the results, carried into each later marking.

A row of review.csv has a stamp: a checksum of the student, the question and the response. A mark counts
only while its stamp fits, whatever a spreadsheet has done to the other cells.
"""

import json
import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from hashlib import sha256
from pathlib import Path

from symbayes.errors import InputError
from symbayes.grading.identifying import Versions
from symbayes.grading.marks import Doubt, PartMark, StudentMarks, with_decision
from symbayes.grading.responses import Decision, read_points
from symbayes.io.tables import heading, read_table
from symbayes.quizzes.key_schema import Key

COLUMNS = (
    *("version", "name", "line", "part", "response", "expected", "reason"),
    *("out_of", "marks", "comment", "stamp"),
)
# A spreadsheet rounds a long number, and writes ? for a letter that its encoding lacks.
_MANGLED_ID = re.compile(r"\dE\+\d|\?")
_BY_HAND = "Marked by hand."
_CHANGED = (
    "The response, the name or the paper has changed since this was marked. "
    "For the mark to count, empty its stamp."
)
_NO_PART = "No single student has this version and part, so the mark does not count."
_OVERRULED = "--marks overrules this mark."


@dataclass(frozen=True)
class ReviewRow:
    """The cells of a row. `place` is where it was typed, and `earlier` the mark that it was typed over."""

    version: str
    name: str
    line: str = ""
    part: str = ""
    response: str = ""
    expected: str = ""
    reason: str = ""
    out_of: str = ""
    marks: str = ""
    comment: str = ""
    stamp: str = ""
    place: str = ""
    earlier: str | None = None

    @property
    def points(self) -> float:
        return read_points(self.marks, self.place)


def read_review(path: Path) -> list[ReviewRow]:
    """The rows with marks or a comment. Those of a file with no stamps are held to their responses."""
    sheet = read_table(path, COLUMNS)
    for title in ("version", "part", "marks"):
        sheet.column(title)
    columns = {title: sheet.find(title) for title in COLUMNS}
    rows = []
    for row in sheet.rows:
        cells = {title: "" if column is None else row.cells[column] for title, column in columns.items()}
        if columns["stamp"] is None and cells["response"]:
            cells["stamp"] = _response_stamp(cells["response"])
        if cells["marks"] or cells["comment"]:
            rows.append(ReviewRow(**cells, place=sheet.place(row)))
    return rows


def is_review(path: Path) -> bool:
    """Whether a file of marks is review.csv or a copy of it."""
    return read_table(path, COLUMNS).find("stamp") is not None


def _stamp(*facts: object) -> str:
    # The letter keeps a spreadsheet from making a number of it.
    return "s" + sha256(json.dumps(facts).encode()).hexdigest()[:12]


def _response_stamp(response: str) -> str:
    return _stamp(_as_resaved(response.strip('“”"')))


def _as_resaved(response: str) -> str:
    """One spelling for those that a spreadsheet exchanges, such as 0.50 and 0.5."""
    with suppress(ValueError):
        return str(float(response))
    return " ".join(response.casefold().split())


@dataclass(frozen=True)
class _Cell:
    """One student's one part. `student` is a place in the class."""

    student: int
    version: str
    name: str
    part: PartMark
    stamp: str

    def row(self, reason: str) -> ReviewRow:
        # The quotation marks keep a spreadsheet from making a date of a fraction.
        response, expected = (
            f"“{' '.join(text.split())}”" for text in (self.part.response, self.part.expected)
        )
        about = self.part.label, response, expected, reason, f"{self.part.out_of:g}"
        return ReviewRow(self.version, self.name, "", *about, stamp=self.stamp)


def _cells_of(key: Key, students: Sequence[StudentMarks]) -> Iterator[_Cell]:
    versions = {version.id: version for version in key.versions}
    rows, twins = Counter((student.version, student.name) for student in students), Counter[str]()
    for place, student in enumerate(students):
        version = versions[student.version]
        who = version.student or student.name
        if rows[student.version, student.name] > 1:
            # Only their responses tell such rows apart, or failing that their order.
            who = _stamp(student.version, who, [_as_resaved(part.response) for part in student.parts])
            twins[who] += 1
        asked = {part.label: (one.exercise, one.model, part.query) for one, part in version.parts}
        for part in student.parts:
            question = key.seed, part.label, asked[part.label]
            stamp = _stamp(version.id, who, twins[who], question, _as_resaved(part.response))
            yield _Cell(place, student.version, student.name, part, stamp)


class Review:
    """A class's marks and doubts, with those typed by hand put in by `take`."""

    def __init__(self, key: Key, students: Sequence[StudentMarks], doubts: Sequence[Doubt]) -> None:
        self._students, self._doubts, self._versions = students, doubts, Versions(key)
        self._cells = {cell.stamp: cell for cell in _cells_of(key, students)}
        self._by_part = {id(cell.part): cell for cell in self._cells.values()}
        self._by_label: dict[tuple[str, str], list[_Cell]] = defaultdict(list)
        for cell in self._cells.values():
            self._by_label[cell.version, heading(cell.part.label)].append(cell)
        self._typed: dict[str, ReviewRow] = {}
        self._unmatched: dict[tuple[str, ...], ReviewRow] = {}

    def take(self, rows: Iterable[ReviewRow]) -> None:
        """The rows of one file, which overrule those of files taken before."""
        taken: dict[str, ReviewRow] = {}
        for row in rows:
            if (cell := self._cell_for(row)) is None:
                self._unmatched[row.stamp or row.version, row.part, row.marks, row.comment] = row
                continue
            before = self._typed.get(cell.stamp, row)
            if cell.stamp in taken or (row.earlier is not None and not _is_same(before.marks, row.earlier)):
                _refuse_two_marks(before, row)
            marked = row if row.marks else before
            taken[cell.stamp] = self._typed[cell.stamp] = replace(
                marked, comment=row.comment or before.comment
            )

    def _named_by(self, row: ReviewRow) -> list[_Cell]:
        version = self._versions.find(row.version)
        cells = self._by_label.get((version.id, heading(row.part)), []) if version else []
        return [cell for cell in cells if cell.name == row.name] or cells

    def _cell_for(self, row: ReviewRow) -> _Cell | None:
        named, stamped = self._named_by(row), self._cells.get(row.stamp)
        if stamped and (stamped in named or (not named and _MANGLED_ID.search(row.version))):
            return stamped
        if len(named) != 1:
            return None
        # A row with another cell's stamp was copied from that cell's, and then changed.
        if stamped or row.stamp in ("", _response_stamp(named[0].part.response)):
            return named[0]
        return None

    def students(self) -> list[StudentMarks]:
        students = list(self._students)
        for stamp, row in self._typed.items():
            cell = self._cells[stamp]
            if row.marks and cell.part.status != "marked":
                label = heading(cell.part.label)
                decision = Decision(row.place, cell.version, cell.name, label, row.points, row.comment)
                students[cell.student] = with_decision(students[cell.student], decision)
        return students

    def doubts(self) -> list[Doubt]:
        """Those that no typed mark has settled, and each typed mark that could not be used."""
        settled = {id(self._cells[stamp].part) for stamp, row in self._typed.items() if row.marks}
        unused = [
            Doubt(
                row.version, row.name, None, f"The mark {row.marks} in {row.place} is not used. {row.reason}"
            )
            for row in self._left_over()
            if row.marks
        ]
        return [*unused, *(doubt for doubt in self._doubts if id(doubt.part) not in settled)]

    def rows(self) -> list[ReviewRow]:
        """What review.csv now holds: every doubt, and all that was typed."""
        rows = {}
        for number, doubt in enumerate(self._doubts):
            line = str(doubt.line or "")
            if cell := self._by_part.get(id(doubt.part)):
                rows[cell.stamp] = replace(cell.row(doubt.reason), line=line)
            else:
                rows[str(number)] = ReviewRow(doubt.version, doubt.name, line, reason=doubt.reason)
        for stamp, typed in self._typed.items():
            cell = self._cells[stamp]
            reason = _OVERRULED if cell.part.status == "marked" else _BY_HAND
            rows[stamp] = replace(
                rows.get(stamp) or cell.row(reason), marks=typed.marks, comment=typed.comment
            )
        left_over = self._left_over()
        annotated = {self._subject(row) for row in left_over if not row.part}
        fresh = (row for row in rows.values() if row.part or self._subject(row) not in annotated)
        return [*fresh, *left_over]

    def _subject(self, row: ReviewRow) -> tuple[str, str, str]:
        version = self._versions.find(row.version)
        return version.id if version else row.version, row.line, row.reason

    def _left_over(self) -> list[ReviewRow]:
        """The typed rows that fit no cell, unless their part has been marked again."""
        rows = []
        for row in self._unmatched.values():
            named = self._named_by(row)
            if len(named) == 1 and (typed := self._typed.get(named[0].stamp)) and typed.marks:
                continue
            if row.marks and row.part:
                row = replace(row, reason=_CHANGED if len(named) == 1 else _NO_PART)
            rows.append(row)
        return rows

    def snapshot(self) -> bytes:
        """Each part's cell in marks.csv, with its stamp, for `edits_in` to compare with next time."""
        students = self.students()
        scores = [
            {part.label: part.score for part in one.parts if part.correct is not None} for one in students
        ]
        rows: list[tuple[str, str, dict[str, list[str]]]] = [(one.version, one.name, {}) for one in students]
        for cell in self._cells.values():
            label = cell.part.label
            rows[cell.student][2][label] = [str(scores[cell.student].get(label, "")), cell.stamp]
        return json.dumps(rows).encode()

    def edits_in(self, marks: Path, snapshot: Path) -> list[ReviewRow]:
        """The parts' marks that have been typed into marks.csv since its `snapshot` was taken."""
        try:
            written = json.loads(snapshot.read_bytes())
            sheet = read_table(marks, ("version", "name", "score", "out_of", "pending"), ragged=True)
            id_column, name_column = sheet.column("version"), sheet.column("name")
        except (FileNotFoundError, InputError, ValueError):
            # There is nothing to compare, and the old file will be kept as it is.
            return []
        by_version = defaultdict(list)
        for version_id, name, cells in written:
            by_version[version_id].append((name, cells))
        edits = []
        for row in sheet.rows:
            version = self._versions.find(row.cells[id_column])
            sharing = by_version[version.id] if version else []
            named = [one for one in sharing if one[0] == row.cells[name_column]] or sharing
            if version is None or len(named) != 1:
                continue
            name, cells = named[0]
            for label, (earlier, stamp) in cells.items():
                column = sheet.find(label)
                if column is not None and row.cells[column] and not _is_same(row.cells[column], earlier):
                    edit = ReviewRow(version.id, name, part=label, marks=row.cells[column], stamp=stamp)
                    edits.append(replace(edit, place=sheet.place(row), earlier=earlier))
        return edits


def _is_same(marks: str, other: str) -> bool:
    return _as_resaved(marks.replace(",", ".")) == _as_resaved(other.replace(",", "."))


def _refuse_two_marks(first: ReviewRow, second: ReviewRow) -> None:
    if first.marks and second.marks and not _is_same(first.marks, second.marks):
        cause = f"part {second.part} gets {second.marks} here, but {first.marks} in {first.place}"
        raise InputError(cause, "Empty one of them.", second.place)

"""A class list, as Canvas, Moodle or a spreadsheet saves it."""

import re
from pathlib import Path

from symbayes.errors import InputError
from symbayes.files.tables import Row, Sheet, heading, read_table
from symbayes.quizzes.paper import Student

_IDS = (
    *("student id", "id", "id number", "student number", "student no", "sis user id", "sid", "user id"),
    *("matriculation number", "matrikelnummer", "candidate number", "roll number", "roll no", "netid"),
    *("identifier", "username", "sis login id", "login id", "login", "email", "email address"),
)
_NAMES = ("name", "student name", "full name", "student", "display name", "sortable name")
_FIRST_NAMES = ("first name", "first", "given name", "given names", "forename", "vorname", "prénom")
_LAST_NAMES = ("last name", "last", "surname", "family name", "nachname", "nom")
_NOT_STUDENTS = ("pointspossible", "studenttest", "teststudent")
_ROUNDED_ID = re.compile(r"\d[.,]\d+E\+\d+")


def read_roster(path: Path) -> tuple[Student, ...]:
    """The students in the file's order. In a list of names alone, each name is the id."""
    sheet = read_table(path, (*_IDS, *_NAMES, *_FIRST_NAMES, *_LAST_NAMES))
    name_columns, id_columns = _name_columns(sheet), [c for c in map(sheet.find, _IDS) if c is not None]
    if not name_columns and not id_columns:
        cause = f"has no column of ids or names (its first row is: {', '.join(sheet.header)[:80]})"
        raise InputError(cause, "Start it with a row of titles, such as: id,name", sheet.name)
    rows = [row for row in sheet.rows if _is_student(row, name_columns, id_columns)]
    if not rows:
        raise InputError("lists no students", "Put one student on each row under the titles.", sheet.name)
    # Not the first column without gaps: then one late enrolment could change everybody's id.
    id_column = next((c for c in id_columns if any(row.cells[c] for row in rows)), None)
    students, lines = [], dict[str, int]()
    for row in rows:
        name = " ".join(word for column in name_columns for word in row.cells[column].split())
        student = Student(name if id_column is None else _id_in(sheet, row, id_column), name)
        if (earlier := lines.setdefault(student.id.casefold(), row.line)) != row.line:
            what = "name" if id_column is None else "id"
            cause = f"the {what} {student.id} is a duplicate of the one on line {earlier}"
            raise InputError(
                cause, "Give each student an id of their own, or remove a row.", sheet.place(row)
            )
        students.append(student)
    return tuple(students)


def _name_columns(sheet: Sheet) -> list[int]:
    first, last, whole = sheet.find(*_FIRST_NAMES), sheet.find(*_LAST_NAMES), sheet.find(*_NAMES)
    if whole is not None and (first is None) == (last is None):
        return [whole]
    # Beside "Surname" alone, "Name" is the first name; beside "First name" alone, the last.
    halves = (whole if first is None else first, whole if last is None else last)
    return [column for column in halves if column is not None]


def _is_student(row: Row, name_columns: list[int], id_columns: list[int]) -> bool:
    """Canvas adds rows for the points possible, the posting policy and its test student."""
    named = any(row.cells[column] for column in (*name_columns, *id_columns))
    return named and heading(row.cells[name_columns[0] if name_columns else 0]) not in _NOT_STUDENTS


def _id_in(sheet: Sheet, row: Row, column: int) -> str:
    text, title = " ".join(row.cells[column].split()), sheet.header[column]
    if not text:
        remedy = "Fill it in, or remove the column to use the next kind of id."
        raise InputError(f"this student has no id in the column {title}", remedy, sheet.place(row))
    if _ROUNDED_ID.fullmatch(text):
        remedy = f"Export the list again, or format the column {title} as text before saving."
        raise InputError(f"a spreadsheet has rounded the id to {text}", remedy, sheet.place(row))
    return text

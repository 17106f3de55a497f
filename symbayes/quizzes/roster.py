"""A class list, as a learning platform or a spreadsheet saves it."""

import re
from itertools import compress, pairwise
from pathlib import Path

from symbayes.errors import InputError
from symbayes.io.tables import Row, Sheet, read_table
from symbayes.io.titles import heading, headings, words_of
from symbayes.quizzes import student_columns as columns
from symbayes.quizzes.paper import Student, plain_id

_NOT_STUDENTS = headings(
    "points possible,mögliche punkte,points possibles,puntos posibles,pontos possíveis,punti possibili,"
    "total,boys,girls,average,overall average,class average,"
    "test student,student test,demo student,student demo,"
    "zzdemo zzstudent,zzstudent zzdemo,student view,view student,testteilnehmer,estudiante de prueba,"
    "de prueba estudiante,prueba estudiante de,étudiant test,test étudiant,aluno de teste,studente di prova"
)
_ROLE_TITLES = headings("role,roles,course role,rolle,rollen,rôle,rôles,rol,ruolo")
_STAFF = headings(
    "teacher,non-editing teacher,editingteacher,instructor,lecturer,professor,tutor,ta,teaching assistant,"
    "grader,designer,observer,manager,trainer,trainer/in,dozent,enseignant,profesor,docente"
)
_GROUPS = headings(
    "group,section,team,class,period,lab,tutorial,seminar,room,gruppe,groupe,grupo,gruppo,groep"
)
_FOOTERS = headings("total,updated,printed,generated,exported")
_ROUNDED_ID = re.compile(r"\d(?:[.,]\d+)?[Ee]\+\d+")


def read_roster(path: Path) -> tuple[Student, ...]:
    """The students in the file's order. In a list of names alone, each name is the id."""
    sheet = read_table(path, columns.TITLES)
    name_columns, id_columns = columns.name_columns(sheet), _id_columns(sheet)
    if not id_columns and not columns.columns_titled(sheet, columns.NAMES):
        cause = f"has no column of ids or names (its first row is: {', '.join(sheet.header)[:80]})"
        raise InputError(cause, "Start it with a row of titles, such as: id,name", sheet.name)
    for column in () if id_columns else name_columns:
        sheet.find(sheet.header[column])  # refuses a list that goes on in a second column
    roles = columns.columns_titled(sheet, _ROLE_TITLES)
    group_titles = _group_titles(sheet)
    rows = [
        row
        for row in sheet.rows
        if _is_student(row, name_columns, id_columns)
        and row.line not in group_titles
        and not any(heading(row.cells[c]) in _STAFF for c in roles)
    ]
    if not rows:
        raise InputError("lists no students", "Put one student on each row under the titles.", sheet.name)
    # Not the first column without gaps: then one late enrolment could change everybody's id.
    id_column = next((c for c in id_columns if any(columns.id_in(row, c) for row in rows)), None)
    email_columns = columns.email_columns(sheet)
    students, lines = [], dict[str, int]()
    for row in rows:
        name = columns.name_in(row, name_columns)
        email = next((columns.id_in(row, c) for c in email_columns if "@" in row.cells[c]), "")
        student = Student(name if id_column is None else _id_in(sheet, row, id_column), name, email)
        if (earlier := lines.setdefault(plain_id(student.id).casefold(), row.line)) != row.line:
            what = "name" if id_column is None else "id"
            cause = f"the {what} {student.id} is a duplicate of the one on line {earlier}"
            raise InputError(
                cause, "Give each student an id of their own, or remove a row.", sheet.place(row)
            )
        students.append(student)
    return tuple(students)


def _id_columns(sheet: Sheet) -> list[int]:
    """The best first."""
    titles = (*columns.STUDENT_NUMBERS, *columns.BARE_IDS, *columns.USERNAMES, *columns.EMAILS)
    found = [c for c in columns.columns_titled(sheet, titles) if not columns.is_form_counter(sheet, c)]
    if found:
        sheet.find(sheet.header[found[0]])  # refuses two columns with this title
    return found


def _is_student(row: Row, name_columns: list[int], id_columns: list[int]) -> bool:
    """Platforms add rows for the points possible, the posting policy, and a teacher's preview."""
    cells = [row.cells[column] for column in (*name_columns, *id_columns)]
    if not any(cells) or any("".join(words_of(cell)).endswith("previewuser") for cell in cells):
        return False
    name = columns.name_in(row, name_columns)
    if heading(name) in _NOT_STUDENTS:
        return False
    if any(map(str.isalpha, name)) and not any(map(str.isdigit, name)):
        return True
    return not any(map(_is_remark, cells))


def _is_remark(cell: str) -> bool:
    """A count or a date may follow a footer's first word."""
    return heading(cell) in _NOT_STUDENTS or any(word in _FOOTERS for word in words_of(cell)[:1])


def _group_titles(sheet: Sheet) -> set[int]:
    """The lines such as `Group A`, if each has students below it. In a list of teams, some have not."""
    titled = list(map(_names_a_group, sheet.rows))
    if any(this and below for this, below in pairwise([*titled, True])):
        return set()
    return {row.line for row in compress(sheet.rows, titled)}


def _names_a_group(row: Row) -> bool:
    cells = [cell for cell in row.cells if cell]
    words = words_of(cells[0]) if len(cells) == 1 else []
    return len(words) == 2 and words[0] in _GROUPS and (len(words[1]) == 1 or words[1].isdigit())


def _id_in(sheet: Sheet, row: Row, column: int) -> str:
    text, title = columns.id_in(row, column), sheet.header[column]
    if not text:
        remedy = "Fill it in, or remove the column to use the next kind of id."
        raise InputError(f"this student has no id in the column {title}", remedy, sheet.place(row))
    if _ROUNDED_ID.fullmatch(text):
        remedy = f"Export the list again, or format the column {title} as text before saving."
        raise InputError(f"a spreadsheet has rounded the id to {text}", remedy, sheet.place(row))
    return text

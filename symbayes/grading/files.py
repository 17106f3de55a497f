"""What marking writes: marks, feedback for each student, the class's mistakes, and what needs a person."""

from collections import Counter
from collections.abc import Iterator, Sequence

from symbayes.grading.marks import CommonMistake, PartMark, StudentMarks
from symbayes.grading.review import COLUMNS, ReviewRow
from symbayes.io.output import safe_name
from symbayes.io.tables import csv_bytes

_STATUS = {
    "right": "Right.",
    "wrong": "Not right.",
    "blank": "No answer.",
    "follows": "Follow-through marks.",
    "review": "Not marked yet.",
    "marked": "Marked by hand.",
}


def marks_table(students: Sequence[StudentMarks]) -> bytes:
    """A part that waits for a person has an empty cell."""
    labels = list(dict.fromkeys(part.label for student in students for part in student.parts))
    rows: list[list[object]] = [["version", "name", "score", "out_of", "pending", *labels]]
    for student in students:
        scores = {part.label: part.score for part in student.parts if part.correct is not None}
        totals = [student.score, student.out_of, student.pending]
        rows.append([student.version, student.name, *totals, *(scores.get(label, "") for label in labels)])
    return csv_bytes(rows)


def review_table(rows: Sequence[ReviewRow]) -> bytes:
    return csv_bytes([COLUMNS, *([getattr(row, title) for title in COLUMNS] for row in rows)])


def mistakes_table(mistakes: Sequence[CommonMistake]) -> bytes:
    rows = ([m.label, m.exercise, m.mistake, m.students, m.answered] for m in mistakes)
    return csv_bytes([["part", "exercise", "mistake", "students", "answered"], *rows])


def feedback_files(title: str, students: Sequence[StudentMarks]) -> Iterator[tuple[str, bytes]]:
    used = Counter[str]()
    for student in students:
        name = safe_name(student.version)
        used[name.casefold()] += 1
        repeat = f".{used[name.casefold()]}" if used[name.casefold()] > 1 else ""
        yield f"{name}{repeat}.txt", _feedback(title, student).encode()


def _feedback(title: str, student: StudentMarks) -> str:
    who = f"{student.name} ({student.version})" if student.name else f"Version {student.version}"
    waiting = f", with {student.pending:g} still to be marked" if student.pending else ""
    heading = "\n".join(
        filter(None, [title, who, f"Score: {student.score:g} of {student.out_of:g}{waiting}"])
    )
    return "\n\n".join([heading, *map(_about, student.parts)]) + "\n"


def _about(part: PartMark) -> str:
    lines = [f"{part.label}: {part.score:g} of {part.out_of:g}. {_STATUS[part.status]}"]
    lines += [f"Your answer: {part.response}"] * bool(part.response)
    lines += [f"Expected: {part.expected}"] * bool(part.expected and not part.correct)
    lines += [f"Likely mistake: {part.mistake}"] * bool(part.mistake)
    return "\n    ".join([*lines, part.feedback] if part.feedback else lines)

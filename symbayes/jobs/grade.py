"""Marks for a class, from the key and the filled-in responses."""

from collections import Counter
from dataclasses import asdict, dataclass
from os import PathLike
from pathlib import Path
from statistics import mean
from typing import Any

from symbayes.errors import InputError
from symbayes.files.output import staged
from symbayes.grading import files
from symbayes.grading.key import read_key
from symbayes.grading.marks import CommonMistake, Doubt, StudentMarks, common_mistakes, mark_class
from symbayes.grading.responses import read_decisions, read_responses
from symbayes.grading.verdict import NOTES

Place = str | PathLike[str]
_TABLES = ("marks.csv", "review.csv", "mistakes.csv")
_MOST_SHOWN = 40


@dataclass(frozen=True, repr=False)
class Marks:
    """Each row's marks, what needs the teacher's `review`, and the class's commonest `mistakes`."""

    students: tuple[StudentMarks, ...]
    review: tuple[Doubt, ...]
    mistakes: tuple[CommonMistake, ...]

    def as_json(self) -> dict[str, Any]:
        return {
            "students": [_student_json(student) for student in self.students],
            "review": [_doubt_json(doubt) for doubt in self.review],
            "mistakes": [asdict(mistake) for mistake in self.mistakes],
        }

    def __repr__(self) -> str:
        count = len(self.students)
        average = f" The mean score is {mean(s.score for s in self.students):.3g}." if count else ""
        mistakes = [f"{m.label}  {m.mistake}: {m.students} of {m.answered}" for m in self.mistakes]
        sections = [
            _section(f"Marked {count:,} student{'s' * (count != 1)}.{average}", _score_lines(self.students)),
            _section("Commonest mistakes:", mistakes) * bool(mistakes),
            _section("For you to review:", _review_lines(self.review)) * bool(self.review),
        ]
        return "\n\n".join(filter(None, sections))


def grade(
    key: Place,
    responses: Place,
    *,
    marks: Place | None = None,
    follow_through: float = 1,
    out: Place | None = None,
    force: bool = False,
) -> Marks:
    """Mark the responses. With `out`, write the marks, the feedback and the lists into that folder.

    `marks` is a CSV file of marks given by hand, with the columns version, part and marks. An answer that
    follows from the student's own earlier one earns the share `follow_through` of its points.
    """
    if not 0 <= follow_through <= 1:
        raise InputError("the share for follow-through must be from 0 to 1", "Give, say, 0.5 for half marks.")
    answers = read_key(Path(key))
    labels = list(dict.fromkeys(part.label for version in answers.versions for _, part in version.parts))
    decisions = () if marks is None else read_decisions(Path(marks))
    students, doubts = mark_class(answers, read_responses(Path(responses), labels), decisions, follow_through)
    result = Marks(tuple(students), tuple(doubts), tuple(common_mistakes(students)))
    if out is not None:
        _refuse_overwriting([Path(given) for given in (responses, marks) if given], Path(out))
        _write(result, answers.title, Path(out), force)
    return result


def _refuse_overwriting(inputs: list[Path], folder: Path) -> None:
    for path in inputs:
        if any((folder / name).exists() and path.samefile(folder / name) for name in _TABLES):
            remedy = "Save it under another name, or choose another place with --out."
            raise InputError("would be overwritten by the results", remedy, str(path))


def _write(result: Marks, title: str, folder: Path, force: bool) -> None:
    tables = (
        files.marks_table(result.students),
        files.review_table(result.review),
        files.mistakes_table(result.mistakes),
    )
    with staged(folder, force) as stage:
        for name, content in zip(_TABLES, tables, strict=True):
            (stage / name).write_bytes(content)
        (stage / "feedback").mkdir()
        for name, content in files.feedback_files(title, result.students):
            (stage / "feedback" / name).write_bytes(content)


def _student_json(student: StudentMarks) -> dict[str, Any]:
    return {
        **{name: getattr(student, name) for name in ("version", "name", "score", "out_of", "pending")},
        "parts": [{**vars(part), "correct": part.correct} for part in student.parts],
    }


def _doubt_json(doubt: Doubt) -> dict[str, Any]:
    about = {"label": doubt.part and doubt.part.label, "response": doubt.part and doubt.part.response}
    return {"version": doubt.version, "name": doubt.name, "line": doubt.line, **about, "reason": doubt.reason}


def _section(heading: str, lines: list[str]) -> str:
    more = [f"... and {len(lines) - _MOST_SHOWN:,} more"] * (len(lines) > _MOST_SHOWN)
    printable = ("".join(c if c.isprintable() else " " for c in line) for line in lines[:_MOST_SHOWN])
    return "\n  ".join([heading, *printable, *more])


def _score_lines(students: tuple[StudentMarks, ...]) -> list[str]:
    names = [f"{student.version}  {student.name}".strip() for student in students]
    width = max(map(len, names[:_MOST_SHOWN]), default=0)
    return [
        f"{name:{width}}  {s.score:g}/{s.out_of:g}" + f"  ({s.pending:g} to review)" * bool(s.pending)
        for name, s in zip(names, students, strict=True)
    ]


def _review_lines(doubts: tuple[Doubt, ...]) -> list[str]:
    """A written part waits in every row, and would crowd out the cells that are in doubt."""
    written = Counter(d.part.label for d in doubts if d.part and d.reason == NOTES["written"])
    return [
        *(f"part {label}, in {n:,} row{'s' * (n != 1)}: {NOTES['written']}" for label, n in written.items()),
        *(_doubt_line(doubt) for doubt in doubts if doubt.reason != NOTES["written"]),
    ]


def _doubt_line(doubt: Doubt) -> str:
    places = [f"line {doubt.line}"] * bool(doubt.line) + [f"version {doubt.version}"] * bool(doubt.version)
    if part := doubt.part:
        places.append(f"part {part.label}" + f', "{part.response[:40]}"' * bool(part.response))
    return f"{', '.join(places)}: {doubt.reason}"

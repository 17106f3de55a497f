"""Marks for a class, from the key and the filled-in responses."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import asdict, dataclass, replace
from os import PathLike
from pathlib import Path
from statistics import mean
from typing import Any

from symbayes.api.earlier_quiz import is_same_paper, replaced_keys
from symbayes.errors import InputError
from symbayes.grading import files
from symbayes.grading.identifying import Versions
from symbayes.grading.key import read_key
from symbayes.grading.marks import CommonMistake, Doubt, StudentMarks, common_mistakes, mark_class
from symbayes.grading.responses import Response, read_decisions, read_responses
from symbayes.grading.review import Review, is_review, read_review
from symbayes.grading.verdict import NOTES, Status
from symbayes.io.output import protecting_inputs, refuse_replacing, staged
from symbayes.quizzes.key_schema import Key

Place = str | PathLike[str]
_MARKS, _REVIEW, _MISTAKES, _SNAPSHOT = "marks.csv", "review.csv", "mistakes.csv", ".symbayes-marks.json"
_ROWS_TO_COMPARE = 30
_MOST_SHOWN = 40


@dataclass(frozen=True, repr=False)
class Marks:
    """Each row's marks, what needs the teacher's `review`, and the class's commonest `mistakes`."""

    students: tuple[StudentMarks, ...]
    review: tuple[Doubt, ...]
    mistakes: tuple[CommonMistake, ...]
    warnings: tuple[str, ...] = ()

    def as_json(self) -> dict[str, Any]:
        return {
            "students": [_student_json(student) for student in self.students],
            "review": [_doubt_json(doubt) for doubt in self.review],
            "mistakes": [asdict(mistake) for mistake in self.mistakes],
            "warnings": list(self.warnings),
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


@protecting_inputs()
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

    Marks that were typed into that folder's review.csv or marks.csv are read, and kept.
    `marks` is a CSV file of marks given by hand, with the columns version, part and marks. An answer that
    follows from the student's own earlier one earns the share `follow_through` of its points.
    """
    if not 0 <= follow_through <= 1:
        raise InputError("the share for follow-through must be from 0 to 1", "Give, say, 0.5 for half marks.")
    answers, folder = read_key(Path(key)), None if out is None else Path(out)
    rows = read_responses(Path(responses), answers)
    warnings = _check_against_replaced_keys(Path(key), answers, rows)
    given = None if marks is None or _is_review_of(folder, Path(marks)) else Path(marks)
    is_copy = given is not None and is_review(given)
    decisions = read_decisions(given) if given and not is_copy else ()
    if folder:
        refuse_replacing([folder / name for name in (_MARKS, _REVIEW, _MISTAKES)], force)
    review = Review(answers, *mark_class(answers, rows, decisions, follow_through))
    if folder:
        warnings += _take_typed_marks(review, folder, given)
    if given and is_copy:
        review.take(read_review(given))
    students = tuple(review.students())
    result = Marks(students, tuple(review.doubts()), tuple(common_mistakes(students)))
    if folder:
        warnings += _write(result, review, answers.title, folder, force)
    return replace(result, warnings=tuple(warnings))


def _check_against_replaced_keys(path: Path, key: Key, responses: Sequence[Response]) -> list[str]:
    """Refuse responses that fit a key which this one replaced better. Returns warnings of any as good."""
    warnings = []
    for old_path, old in replaced_keys(path if path.is_dir() else path.parent):
        before, after = Versions(old), Versions(key)
        changed = [
            row
            for row in responses
            if (sat := before.find(row.version)) and (now := after.find(row.version))
            if not is_same_paper(sat, now)
        ]
        if not changed:
            continue
        right_before, right_now = (_count_right(one, changed[:_ROWS_TO_COMPARE]) for one in (old, key))
        if right_before > right_now:
            cause = (
                f"replaced a key that these responses fit better ({right_before} right against {right_now})"
            )
            remedy = f"Mark with {old_path}. If that quiz was never sat, delete its folder."
            raise InputError(cause, remedy, str(path))
        if right_before == right_now:
            warnings.append(f"The responses fit {old_path} as well as this key. Check which quiz was sat.")
    return warnings


def _count_right(key: Key, responses: Sequence[Response]) -> int:
    students, _ = mark_class(key, responses)
    return sum(part.status == Status.RIGHT for student in students for part in student.parts)


def _is_review_of(folder: Path | None, marks: Path) -> bool:
    return bool(
        folder and marks.exists() and (folder / _REVIEW).exists() and marks.samefile(folder / _REVIEW)
    )


def _take_typed_marks(review: Review, folder: Path, given: Path | None) -> list[str]:
    """Read what the teacher has typed into the earlier results. Returns warnings."""
    # These files are rewritten with all that is read from them, so they do not count as inputs.
    with protecting_inputs():
        if (folder / _REVIEW).exists():
            review.take(read_review(folder / _REVIEW))
        edits = review.edits_in(folder / _MARKS, folder / _SNAPSHOT)
    review.take(edits)
    warnings = []
    if edits:
        warnings.append(f"Marks typed into {folder / _MARKS} ({len(edits):,}) are now in {_REVIEW} too.")
    for workbook in (folder / f"review.{suffix}" for suffix in ("xlsx", "ods")):
        if workbook.exists() and not (given and given.samefile(workbook)):
            warnings.append(f"{workbook} was not read. To use its marks, add --marks {workbook}")
    return warnings


def _write(result: Marks, review: Review, title: str, folder: Path, force: bool) -> list[str]:
    """Returns warnings, which say where old files went."""
    contents = {
        _MARKS: files.marks_table(result.students),
        _REVIEW: files.review_table(review.rows()),
        _MISTAKES: files.mistakes_table(result.mistakes),
        _SNAPSHOT: review.snapshot(),
        **{f"feedback/{name}": text for name, text in files.feedback_files(title, result.students)},
    }
    with staged(folder, force) as stage:
        (stage.path / "feedback").mkdir()
        for name, content in contents.items():
            (stage.path / name).write_bytes(content)
        if (folder / _MARKS).exists():
            # Feedback for a row that has gone would otherwise be handed out with the rest.
            stage.retired = set(folder.glob("feedback/*.txt")) - {folder / name for name in contents}
    warnings = stage.notices()
    if _MARKS in stage.kept:
        warnings.append(f"Of any changes to {_MARKS}, only the marks for parts are carried over.")
    return warnings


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
    return f"{', '.join(places)}: {doubt.reason}" if places else doubt.reason

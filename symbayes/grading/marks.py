"""A class's marks."""

import re
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace

from symbayes.errors import InputError
from symbayes.expr.numbers import decimal_text
from symbayes.grading.identifying import Versions
from symbayes.grading.marking import judge, judge_problem
from symbayes.grading.responses import Decision, Response
from symbayes.grading.typed import split_outside_brackets
from symbayes.grading.verdict import Status, Verdict
from symbayes.io.tables import heading
from symbayes.quizzes.key_schema import Key, Kind, Part, Problem, Version

_SHIFTED = (
    "A comma outside quotation marks seems to have split an answer in this row, and moved the later ones."
)
_LONGEST_FORMULA = 40
_NO_COLUMN = "The responses have no column for this part."


@dataclass(frozen=True)
class PartMark:
    """`status` is right, wrong, blank, follows, review, or marked where the teacher gave the score."""

    label: str
    exercise: str
    response: str
    expected: str
    status: str
    score: float
    out_of: float
    mistake: str | None
    feedback: str

    @property
    def correct(self) -> bool | None:
        """None while it waits for a person."""
        if self.status == "marked":
            return self.score == self.out_of
        return None if self.status == Status.REVIEW else self.status == Status.RIGHT


@dataclass(frozen=True)
class StudentMarks:
    version: str
    name: str
    parts: tuple[PartMark, ...]

    @property
    def score(self) -> float:
        return _points(sum(part.score for part in self.parts))

    @property
    def out_of(self) -> float:
        return _points(sum(part.out_of for part in self.parts))

    @property
    def pending(self) -> float:
        """The points that wait for a person."""
        return _points(sum(part.out_of for part in self.parts if part.correct is None))


@dataclass(frozen=True)
class Doubt:
    """Something for the teacher to look at. `part` is None where it concerns a whole row."""

    version: str
    name: str
    line: int | None
    reason: str
    part: PartMark | None = None


@dataclass(frozen=True)
class CommonMistake:
    label: str
    exercise: str
    mistake: str
    students: int
    answered: int


def _points(value: float) -> float:
    return int(value) if (value := round(value, 2)) == int(value) else value


def mark_class(
    key: Key, responses: Sequence[Response], decisions: Iterable[Decision] = (), follow_through: float = 1
) -> tuple[list[StudentMarks], list[Doubt]]:
    versions, students, lines, doubts = Versions(key), [], [], []
    seen: dict[tuple[str, str], int] = {}
    for title in dict.fromkeys(title for response in responses for title in response.unread):
        doubts.append(
            Doubt("", "", None, f"The column {title[:60]!r} fits no part of the key, and is not marked.")
        )
    for response in responses:
        if response.doubt:
            doubts.append(Doubt(response.version, response.name, response.line, response.doubt))
        if response.is_contradicted:
            continue
        if (version := versions.find(response.version)) is None:
            reason = (
                f"The key has no version {response.version}"
                if response.version
                else "This row has no version"
            )
            doubts.append(
                Doubt(response.version, response.name, response.line, f"{reason}, so it is not marked.")
            )
            continue
        student = _mark_student(version, response, follow_through)
        earlier = seen.setdefault((student.version, student.name), response.line)
        if earlier != response.line and (version.student or student.name):
            reason = f"This student is also on line {earlier}. Both rows are marked: remove one."
            doubts.append(Doubt(student.version, student.name, response.line, reason))
        students.append(student)
        lines.append(response.line)
    students = _decided(students, decisions, versions)
    for student, line in zip(students, lines, strict=True):
        waiting = (part for part in student.parts if part.correct is None)
        doubts += (Doubt(student.version, student.name, line, part.feedback, part) for part in waiting)
    present = {student.version for student in students}
    present.update(response.version for response in responses if response.is_contradicted)
    absent = (version for version in key.versions if version.student and version.id not in present)
    return students, doubts + [Doubt(v.id, v.name or "", None, "This student has no row.") for v in absent]


def _mark_student(version: Version, response: Response, follow_through: float) -> StudentMarks:
    verdicts: dict[str, Verdict] = {}
    for problem in version.problems:
        verdicts |= judge_problem(problem, response.answers, follow_through)
    verdicts |= dict.fromkeys(_shifted(version, response, verdicts), Verdict(Status.REVIEW, _SHIFTED))
    verdicts |= dict.fromkeys(verdicts.keys() - response.answers.keys(), Verdict(Status.REVIEW, _NO_COLUMN))
    parts = (
        _mark(problem, part, response.answers.get(part.label, ""), verdicts[part.label])
        for problem, part in version.parts
    )
    return StudentMarks(version.id, version.name or response.name, tuple(parts))


def _shifted(version: Version, response: Response, verdicts: dict[str, Verdict]) -> list[str]:
    """The parts from the first that an unquoted comma may have split, as in `0,092` or `free,offer`."""
    labels = [label for label in response.answers if label in verdicts]
    cells, parts = (
        [response.answers[label] for label in labels],
        {part.label: part for _, part in version.parts},
    )
    doubtful = [place for place, label in enumerate(labels) if verdicts[label].status is not Status.RIGHT]
    for place in doubtful:
        part = parts[labels[place]]
        pieces = cells[place : place + (part.message.length if part.message else max(2, len(part.blanks)))]
        splittable = not part.choices and (part.blanks or part.message) and pieces[1:] and all(pieces)
        if splittable and judge(part, ",".join(pieces)).status is Status.RIGHT:
            return labels[place:]
    return labels[doubtful[0] if doubtful else -1 :] if response.surplus else []


def _mark(problem: Problem, part: Part, response: str, verdict: Verdict) -> PartMark:
    score, out_of = _points(part.points * verdict.share), _points(part.points)
    return PartMark(
        part.label, problem.exercise, response, _expected(part), str(verdict.status), score, out_of,
        verdict.mistake, verdict.note,
    )  # fmt: skip


def _expected(part: Part) -> str:
    if part.choices:
        return ", ".join(choice.letter for choice in part.choices if choice.correct)
    if part.message:
        return "for example: " + " ".join(part.message.example)
    if part.kind not in (Kind.NUMBER, Kind.NUMBERS):
        return part.model_answer or part.answer or ""
    # A table's `answer` may be only its last column, so it is used only if it has every blank's number.
    entries = split_outside_brackets(re.sub(r"[][]", "", part.answer or ""), ",")
    exact = entries if len(entries) == len(part.blanks) else [""] * len(part.blanks)
    shown = []
    for blank, formula in zip(part.blanks, exact, strict=True):
        number = decimal_text(blank.value, part.decimals or 0)
        if formula and len(formula) <= _LONGEST_FORMULA and not re.fullmatch(r"-?[\d.]+", formula):
            number += f" (exactly {formula})"
        name = re.sub(r"[$\\{}]", "", blank.name)
        shown.append(f"{name}: {number}" if name and part.blanks[1:] else number)
    return "; ".join(shown)


def _decided(
    students: list[StudentMarks], decisions: Iterable[Decision], versions: Versions
) -> list[StudentMarks]:
    rows: dict[str, list[int]] = {}
    for place, student in enumerate(students):
        rows.setdefault(student.version, []).append(place)
    decided = list(students)
    for decision in decisions:
        version = versions.find(decision.version)
        places = rows.get(version.id, []) if version else []
        named = [place for place in places if not places[1:] or students[place].name == decision.name]
        if len(named) != 1:
            cause = f"{'several students have' if places else 'no student has'} version {decision.version}"
            remedy = "Where students share a version, both files need a name column that tells them apart."
            raise InputError(cause, remedy if places else "Check it against the responses.", decision.place)
        decided[named[0]] = with_decision(decided[named[0]], decision)
    return decided


def with_decision(student: StudentMarks, decision: Decision) -> StudentMarks:
    part = next((part for part in student.parts if heading(part.label) == decision.label), None)
    if part is None:
        labels = ", ".join(part.label for part in student.parts)
        raise InputError(f"there is no part {decision.label!r}", f"The parts are {labels}.", decision.place)
    if decision.marks > part.out_of:
        cause = f"{decision.marks:g} is more than the {part.out_of:g} that part {part.label} is worth"
        raise InputError(cause, "Lower it.", decision.place)
    new = replace(
        part, status="marked", score=_points(decision.marks), mistake=None, feedback=decision.comment
    )
    return replace(student, parts=tuple(new if old is part else old for old in student.parts))


def common_mistakes(students: Iterable[StudentMarks]) -> Iterator[CommonMistake]:
    """For each question in turn, the commonest first."""
    questions: dict[tuple[str, str], list[PartMark]] = {}
    for part in (part for student in students for part in student.parts):
        questions.setdefault((part.label, part.exercise), []).append(part)
    for (label, exercise), parts in questions.items():
        answered = sum(part.status != Status.BLANK for part in parts)
        for mistake, count in Counter(part.mistake for part in parts if part.mistake).most_common():
            yield CommonMistake(label, exercise, mistake, count, answered)

"""Problem sheets, worked solutions and the key."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, replace
from os import PathLike
from pathlib import Path
from typing import Any

from symbayes.errors import InputError
from symbayes.files.output import refuse_existing, staged
from symbayes.jobs.quiz_formats import FORMATS, Options
from symbayes.quizzes import key
from symbayes.quizzes.authoring.plan import MOST_VERSIONS, Plan, read_plan
from symbayes.quizzes.dealing import Deck
from symbayes.quizzes.paper import Student, Version
from symbayes.quizzes.roster import read_roster
from symbayes.quizzes.workers import in_order, usual_processes
from symbayes.render import sheets
from symbayes.render.formats import all_named

Place = str | PathLike[str]
_WRITTEN = "problems.* solutions.* answers.* problems/* solutions/* moodle.* canvas.* practice.*"
_QUESTIONS_IN_A_BATCH = 60


@dataclass(frozen=True)
class QuizFiles:
    """What `quiz` wrote."""

    folder: Path
    files: tuple[Path, ...]
    versions: int
    seed: str
    warnings: tuple[str, ...]

    def __str__(self) -> str:
        names = {
            path.relative_to(self.folder).parts[0] + "/" * (path.parent != self.folder) for path in self.files
        }
        heading = f"Wrote {self.versions:,} version{'s' * (self.versions > 1)} with seed {self.seed}:"
        return "\n".join(
            [heading, *(f"  {self.folder / name}{'/' * name.endswith('/')}" for name in sorted(names))]
        )

    def _repr_pretty_(self, printer: Any, cycle: bool) -> None:
        printer.text("\n".join([str(self), *self.warnings]))


def quiz(
    *exercises: Place | Iterable[Place],
    versions: int | None = None,
    seed: int | str | None = None,
    roster: Place | None = None,
    formats: str | Iterable[str] = ("pdf", "tex"),
    out: Place = "quiz",
    force: bool = False,
    separate: bool = False,
    engine: str = "typst",
    fonts: Place | Iterable[Place] = (),
    processes: int | None = None,
    progress: Callable[[int, int], None] | None = None,
) -> QuizFiles:
    """Write a quiz into the folder `out`: from one quiz file, from exercises, or with neither, a sample.

    `separate` gives each student files of their own. `progress(done, total)` is called as work is done.
    """
    names = [name for given in exercises for name in _places(given)]
    chosen, folder = all_named(formats, FORMATS), Path(out)
    options = Options(separate, engine, tuple(map(Path, _places(fonts))))
    sheets.check_options(chosen, engine, options.fonts)
    plan = read_plan(names, None if seed is None else str(seed))
    takers = _takers(plan, versions, roster)
    refuse_existing([folder / "key.json"], force)
    press = _Press(plan, Deck(plan.settings, plan.quiz.seed), chosen, options, named=roster is not None)
    meter = _Meter(len(takers) * (1 + len(chosen)), progress)
    printed = []
    for batch in in_order(press, _batches(takers, len(plan.settings)), processes or usual_processes()):
        printed += batch
        meter.advance(len(batch))
    warnings: list[str] = []
    with staged(folder, force) as stage:
        for place, name in enumerate(chosen):
            shares = [one.shares[place] for one in printed]
            warnings += FORMATS[name].assemble(plan.quiz, shares, stage, options, meter.advance)
        key.write_key(stage / "key.json", plan.quiz, (one.key for one in printed))
        if key.is_filled_in(kept := folder / "responses.csv"):
            warnings.append(f"{kept} holds responses, so it was kept. They may not fit the new key.")
        else:
            labels = sorted({label for one in printed for label in one.labels}, key=key.label_order)
            key.write_responses(stage / "responses.csv", takers, labels, press.named)
        files = tuple(sorted(folder / path.relative_to(stage) for path in stage.rglob("*") if path.is_file()))
    warnings += _left_over(folder, files)
    return QuizFiles(folder, files, len(takers), plan.quiz.seed, tuple(dict.fromkeys(warnings)))


def _left_over(folder: Path, written: Iterable[Path]) -> list[str]:
    """Sheets of an earlier run may have been edited, so they are kept, but must not pass for this quiz's."""
    found = {path for pattern in _WRITTEN.split() for path in folder.glob(pattern)}
    names = sorted(
        str(path) for path in found.difference(written) if path.suffix[1:] in (*FORMATS, "xml", "zip")
    )
    listed = ", ".join(names[:6]) + f" and {len(names) - 6:,} more" * (len(names) > 6)
    return [f"These are from an earlier run, and may not fit the new key: {listed}"] * bool(names)


def _places(given: Place | Iterable[Place]) -> list[str]:
    return [str(place) for place in ([given] if isinstance(given, str | PathLike) else given)]


def _takers(plan: Plan, versions: int | None, roster: Place | None) -> Sequence[Student]:
    if roster is not None:
        if versions is not None:
            raise InputError("a roster gives each student one version", "Leave out -n or --roster.")
        return read_roster(Path(roster))
    count = (plan.versions or 1) if versions is None else versions
    if not 1 <= count <= MOST_VERSIONS:
        raise InputError(f"the number of versions must be from 1 to {MOST_VERSIONS:,}")
    return [Student(str(number)) for number in range(1, count + 1)]


def _batches(takers: Sequence[Student], questions: int) -> list[Sequence[Student]]:
    size = max(1, _QUESTIONS_IN_A_BATCH // questions)
    return [takers[start : start + size] for start in range(0, len(takers), size)]


@dataclass(frozen=True)
class _Printed:
    """All that is kept of a version: text, which is small and crosses between processes quickly."""

    key: str
    labels: tuple[str, ...]
    shares: tuple[Any, ...]


@dataclass(frozen=True)
class _Press:
    plan: Plan
    deck: Deck
    formats: tuple[str, ...]
    options: Options
    named: bool

    def __call__(self, takers: Sequence[Student]) -> list[_Printed]:
        return list(map(self._printed, self.deck.versions(takers, self.named)))

    def _printed(self, version: Version) -> _Printed:
        labels = tuple(part.label for question in version.questions for part in question.parts)
        try:
            return _Printed(key.as_line(version), labels, self._shares(version))
        except InputError as error:
            error.at = error.at or self._culprit(version)
            raise

    def _shares(self, version: Version) -> tuple[Any, ...]:
        return tuple(FORMATS[name].typeset(self.plan.quiz, version, self.options) for name in self.formats)

    def _culprit(self, version: Version) -> str | None:
        """The file whose text cannot be typeset."""
        places = ["the quiz's heading", *(str(one.file.listing.path) for one in self.plan.settings)]
        for count, place in enumerate(places):
            try:
                self._shares(replace(version, questions=version.questions[:count]))
            except InputError:
                return place
        return None


@dataclass
class _Meter:
    total: int
    report: Callable[[int, int], None] | None
    done: int = 0

    def advance(self, count: int) -> None:
        self.done += count
        if self.report:
            self.report(self.done, self.total)

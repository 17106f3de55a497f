"""Problem sheets, worked solutions and the key."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, replace
from os import PathLike
from pathlib import Path
from typing import Any

from symbayes.api import earlier_quiz
from symbayes.api.earlier_quiz import KEY, PRACTICE_PAGE, RESPONSES
from symbayes.api.practice_draws import Numbers, deal_practice, numbers_of
from symbayes.api.quiz_formats import FORMATS, Options
from symbayes.errors import InputError
from symbayes.io.output import protecting_inputs, refuse_replacing, staged
from symbayes.quizzes import key
from symbayes.quizzes.authoring.spec import MOST_VERSIONS, QuizSpec, read_spec
from symbayes.quizzes.generating import VersionGenerator
from symbayes.quizzes.paper import Quiz, Student, Version
from symbayes.quizzes.roster import read_roster
from symbayes.quizzes.seeds import is_practice_seed, practice_seed, secret_seed
from symbayes.quizzes.workers import in_order, usual_processes
from symbayes.render import sheets
from symbayes.render.formats import all_named
from symbayes.render.templates import reload_templates

Place = str | PathLike[str]
_QUESTIONS_IN_A_BATCH = 60
_PRACTICE = "html"
_GUESSABLE_SEED = "1"
"""That of every quiz which release 0.1.0 made with no seed."""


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


@protecting_inputs()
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

    With no `seed` here or in the quiz file, that of the quiz in `out` is kept, or else a secret one is drawn.
    `separate` gives each student files of their own. `progress(done, total)` is called as work is done.
    """
    names = [name for given in exercises for name in _places(given)]
    chosen, folder = all_named(formats, FORMATS), Path(out)
    options = Options(separate, engine, tuple(map(Path, _places(fonts))))
    sheets.check_options(chosen, engine, options.fonts)
    exam_formats = tuple(name for name in chosen if name != _PRACTICE)
    old = earlier_quiz.key_in(folder)
    old_seed = (old.seed or "") if old else ""
    default_seed = _default_seed(old_seed, for_exam=bool(exam_formats))
    spec = read_spec(names, None if seed is None else str(seed), default_seed)
    reload_templates(spec.quiz.templates)
    takers = _takers(spec, versions, roster)
    # A page to practise on is added to an exam's folder, and leaves the exam as it is.
    writes_key = bool(exam_formats) or old is None or is_practice_seed(old_seed)
    refuse_replacing([folder / (KEY if writes_key else PRACTICE_PAGE)], force)
    press = _Press(
        spec, VersionGenerator(spec.settings, spec.quiz.seed), exam_formats, options, named=roster is not None
    )
    meter = _Meter(len(takers) * (1 + len(chosen)), progress)
    printed = []
    if exam_formats or not is_practice_seed(spec.quiz.seed):
        for batch in in_order(press, _batches(takers, len(spec.settings)), processes or usual_processes()):
            printed += batch
            meter.advance(len(batch))
    with staged(folder, force) as stage:
        warnings = press.assemble(printed, stage.path, meter)
        if _PRACTICE in chosen:
            page = replace(press, formats=(_PRACTICE,))
            exam = (numbers for one in printed for numbers in one.numbers)
            dealt, notices = deal_practice(press.version_generator, spec.quiz.seed, len(takers), exam, folder)
            practice = list(map(page.printed, dealt))
            warnings += notices + page.assemble(practice, stage.path, meter)
        if exam_formats:
            _write_key(stage.path, spec.quiz, printed, takers, press.named)
        elif writes_key:
            # This folder may be published whole, so its key has only the page's own versions and seed.
            heading = replace(spec.quiz, seed=practice_seed(spec.quiz.seed))
            _write_key(stage.path, heading, practice, _numbered(len(practice)), named=False)
        if writes_key:
            warnings += earlier_quiz.set_aside(old, folder, stage)
        files = tuple(folder / name for name in stage.names())
    warnings += stage.notices()
    if exam_formats and seed is None and spec.quiz.seed == old_seed == _GUESSABLE_SEED:
        warnings.append("This quiz keeps the seed 1, which anyone can guess. A new folder gets a secret one.")
    return QuizFiles(folder, files, len(takers), spec.quiz.seed, tuple(dict.fromkeys(warnings)))


def _default_seed(old_seed: str, for_exam: bool) -> str:
    """The folder's own, or a new one. An exam never takes on a practice page's, which may be public."""
    if old_seed and not (for_exam and is_practice_seed(old_seed)):
        return old_seed
    return secret_seed() if for_exam else practice_seed(secret_seed())


def _write_key(
    folder: Path, heading: Quiz, printed: Sequence["_Printed"], takers: Sequence[Student], named: bool
) -> None:
    key.write_key(folder / KEY, heading, (one.key for one in printed))
    labels = sorted({label for one in printed for label in one.labels}, key=key.label_order)
    key.write_responses(folder / RESPONSES, takers, labels, named)


def _places(given: Place | Iterable[Place]) -> list[str]:
    return [str(place) for place in ([given] if isinstance(given, str | PathLike) else given)]


def _takers(spec: QuizSpec, versions: int | None, roster: Place | None) -> Sequence[Student]:
    if roster is not None:
        if versions is not None:
            raise InputError("a roster gives each student one version", "Leave out -n or --roster.")
        return read_roster(Path(roster))
    count = (spec.versions or 1) if versions is None else versions
    if not 1 <= count <= MOST_VERSIONS:
        raise InputError(f"the number of versions must be from 1 to {MOST_VERSIONS:,}")
    return _numbered(count)


def _numbered(count: int) -> list[Student]:
    return [Student(str(number)) for number in range(1, count + 1)]


def _batches(takers: Sequence[Student], questions: int) -> list[Sequence[Student]]:
    size = max(1, _QUESTIONS_IN_A_BATCH // questions)
    return [takers[start : start + size] for start in range(0, len(takers), size)]


@dataclass(frozen=True)
class _Printed:
    """All that is kept of a version: text, which is small and crosses between processes quickly."""

    key: str
    labels: tuple[str, ...]
    numbers: tuple[Numbers, ...]
    shares: tuple[Any, ...]


@dataclass(frozen=True)
class _Press:
    spec: QuizSpec
    version_generator: VersionGenerator
    formats: tuple[str, ...]
    options: Options
    named: bool

    def __call__(self, takers: Sequence[Student]) -> list[_Printed]:
        return list(map(self.printed, self.version_generator.versions(takers, self.named)))

    def assemble(self, printed: Sequence[_Printed], folder: Path, meter: "_Meter") -> list[str]:
        """Write each format's files, and return any warnings."""
        warnings = []
        for place, name in enumerate(self.formats):
            shares = [one.shares[place] for one in printed]
            warnings += FORMATS[name].assemble(self.spec.quiz, shares, folder, self.options, meter.advance)
        return warnings

    def printed(self, version: Version) -> _Printed:
        labels = tuple(part.label for question in version.questions for part in question.parts)
        entry = key.version_key(version)
        numbers = tuple(map(numbers_of, entry.problems))
        try:
            return _Printed(key.as_json(entry), labels, numbers, self._shares(version))
        except InputError as error:
            error.at = error.at or self._culprit(version)
            raise

    def _shares(self, version: Version) -> tuple[Any, ...]:
        return tuple(FORMATS[name].typeset(self.spec.quiz, version, self.options) for name in self.formats)

    def _culprit(self, version: Version) -> str | None:
        """The file whose text cannot be typeset."""
        places = ["the quiz's heading", *(str(one.file.listing.path) for one in self.spec.settings)]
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

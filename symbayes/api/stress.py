"""Exercises tested over many draws."""

from collections.abc import Callable
from dataclasses import asdict, dataclass
from functools import partial
from os import PathLike
from typing import Any

from symbayes.errors import InputError
from symbayes.quizzes.authoring.bank import Bank
from symbayes.quizzes.authoring.spec import MOST_VERSIONS, read_spec
from symbayes.quizzes.paper import Question, Quiz, Version
from symbayes.quizzes.trial import Trial, try_out
from symbayes.quizzes.workers import in_order, usual_processes
from symbayes.render import sheets


@dataclass(frozen=True)
class StressReport:
    exercises: tuple[Trial, ...]

    @property
    def passed(self) -> bool:
        return not any(trial.failures for trial in self.exercises)

    def as_json(self) -> dict[str, Any]:
        """What `--json` prints."""
        return {"passed": self.passed, **asdict(self)}

    def __str__(self) -> str:
        failed = sum(bool(trial.failures) for trial in self.exercises)
        return "\n".join(
            [*map(str, self.exercises), f"{len(self.exercises) - failed} passed, {failed} failed"]
        )

    def _repr_pretty_(self, printer: Any, cycle: bool) -> None:
        printer.text(str(self))


def stress(
    *exercises: str | PathLike[str],
    versions: int = 100,
    seed: int | str = "stress",
    processes: int | None = None,
    progress: Callable[[int, int], None] | None = None,
) -> StressReport:
    """Draw, check and typeset many versions of exercises or a quiz file; with neither, of the whole bank.

    The report shows answers, so the seed in a quiz file is not used.
    """
    if not 1 <= versions <= MOST_VERSIONS:
        raise InputError(f"the number of versions must be from 1 to {MOST_VERSIONS:,}")
    names = [str(name) for name in exercises] or [str(listing.path) for listing in Bank().listings()]
    settings = [setting for name in names for setting in read_spec([name], str(seed)).settings]
    work = partial(try_out, versions=versions, seed=str(seed), typeset=_typeset)
    trials = []
    for trial in in_order(work, settings, processes or usual_processes()):
        trials.append(trial)
        if progress:
            progress(len(trials), len(settings))
    return StressReport(tuple(trials))


def _typeset(question: Question) -> None:
    for name in sheets.FORMATS:
        sheets.typeset(Quiz("Stress", print_hints=True), Version("1", None, (question,)), name)

"""The formats that a quiz is written in. One that is not a set of sheets needs an entry in `FORMATS`."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from importlib import import_module
from pathlib import Path
from typing import Any, Protocol

from symbayes.quizzes.paper import Quiz, Version
from symbayes.render import sheets


@dataclass(frozen=True)
class Options:
    separate: bool
    engine: str
    fonts: tuple[Path, ...]


class Format(Protocol):
    def typeset(self, quiz: Quiz, version: Version, options: Options) -> Any:
        """One version's share of the files. It may be made in a worker, so it must pickle."""

    def assemble(
        self,
        quiz: Quiz,
        shares: Sequence[Any],
        folder: Path,
        options: Options,
        progress: Callable[[int], None],
    ) -> list[str]:
        """Write the files, report each so many versions done, and return any warnings."""


@dataclass(frozen=True)
class _Sheets:
    name: str

    def typeset(self, quiz: Quiz, version: Version, options: Options) -> Any:
        return sheets.typeset(quiz, version, self.name, options.engine)

    def assemble(
        self,
        quiz: Quiz,
        shares: Sequence[Any],
        folder: Path,
        options: Options,
        progress: Callable[[int], None],
    ) -> list[str]:
        return sheets.assemble(
            quiz, shares, self.name, folder,
            separate=options.separate, engine=options.engine, fonts=options.fonts, progress=progress,
        )  # fmt: skip


@dataclass(frozen=True)
class _Online:
    """One file for all versions, from a module of `render` that is imported only if it is needed."""

    module: str

    def typeset(self, quiz: Quiz, version: Version, options: Options) -> Any:
        return import_module(f"symbayes.render.{self.module}").typeset(quiz, version)

    def assemble(
        self,
        quiz: Quiz,
        shares: Sequence[Any],
        folder: Path,
        options: Options,
        progress: Callable[[int], None],
    ) -> list[str]:
        warnings: list[str] = import_module(f"symbayes.render.{self.module}").assemble(quiz, shares, folder)
        progress(len(shares))
        return warnings


FORMATS: Mapping[str, Format] = {
    **{name: _Sheets(name) for name in sheets.FORMATS},
    "html": _Online("practice"),
    "moodle": _Online("moodle"),
    "qti": _Online("qti"),
}

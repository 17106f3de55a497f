"""Finding exercises, and what each says of itself. Nothing here is slow to import."""

import re
from collections.abc import Callable, Collection, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

from symbayes.errors import InputError, Source, Span, did_you_mean
from symbayes.io.output import is_backup
from symbayes.io.shipped import shipped
from symbayes.io.text import read_source
from symbayes.quizzes.authoring.entries import Entry, read_entries

DIFFICULTIES = ("easy", "medium", "hard")
_KEYS = ("title", "topics", "difficulty", "points", "draw", "require", "model", "words")
_OPENING = re.compile(r"\s*^---[ \t]*\n", re.MULTILINE)
_CLOSING = re.compile(r"^---[ \t]*$\n?", re.MULTILINE)


@dataclass(frozen=True)
class Listing:
    """An exercise in the bank."""

    name: str
    title: str
    topics: tuple[str, ...]
    difficulty: str
    path: Path


@dataclass(frozen=True)
class ExerciseFile:
    listing: Listing
    fields: dict[str, Entry]
    body: Source


def read_exercise_file(path: Path) -> ExerciseFile:
    return exercise_in(path, read_source(path))


def exercise_in(path: Path, source: Source) -> ExerciseFile:
    text = source.text
    opening = _OPENING.match(text)
    closing = opening and _CLOSING.search(text, opening.end())
    if not (opening and closing):
        cause = "an exercise starts with its settings, between two lines of three dashes"
        raise InputError(cause, "`symbayes new NAME` writes one to start from.", Span(source, 0, 1))

    def piece(start: int, end: int) -> Source:
        return Source(source.name, text[start:end], 1 + text.count("\n", 0, start))

    fields = read_entries(piece(opening.end(), closing.start())).fields(_KEYS)
    listing = Listing(
        name=path.stem,
        title=fields["title"].text() if "title" in fields else path.stem.replace("-", " ").capitalize(),
        topics=tuple(map(str.lower, fields["topics"].names())) if "topics" in fields else (),
        difficulty=fields["difficulty"].one_of(DIFFICULTIES) if "difficulty" in fields else "medium",
        path=path,
    )
    return ExerciseFile(listing, fields, piece(closing.end(), len(text)))


class Bank:
    """The exercises in a teacher's folders, then in ./exercises, then built in. The first of a name wins."""

    def __init__(
        self, folders: Sequence[Path] = (), on_broken: Callable[[InputError], None] | None = None
    ) -> None:
        """With `on_broken`, a file that cannot be listed is reported to it and left out."""
        self._on_broken = on_broken
        self._paths: dict[str, list[Path]] = {}
        for folder in [*folders, Path("exercises"), shipped("exercises")]:
            found: dict[str, list[Path]] = {}
            for path in sorted(folder.rglob("*.[mM][dD]")):
                if not path.name.startswith(".") and path.stem.lower() != "readme" and not is_backup(path):
                    found.setdefault(path.stem.lower(), []).append(path)
            self._paths = found | self._paths

    def find(self, name: str, beside: Path = Path(), at: Span | None = None) -> Path:
        """The file of an exercise given by its path, from `beside`, or by its name."""
        path = beside / name
        if path.suffix.lower() == ".md" or len(Path(name).parts) > 1:
            return path if path.suffix else path.with_suffix(".md")
        if name.lower() in self._paths:
            return _only(self._paths[name.lower()])
        with suppress(OSError, ValueError):
            for guess in (beside / f"{name}.md", path):
                if guess.is_file():
                    return guess
        remedy = did_you_mean(name, self._paths, "`symbayes list` shows them all.")
        raise InputError(f"there is no exercise called {name}", remedy, at)

    def listings(
        self, topics: Collection[str] = (), difficulties: Collection[str] = (), at: Span | None = None
    ) -> list[Listing]:
        """Those on any of the topics and of any of the difficulties, by name."""
        every = list(self._read_all())
        topics = _known("topic", topics, sorted({topic for one in every for topic in one.topics}), at)
        difficulties = _known("difficulty", difficulties, DIFFICULTIES, at)
        return [
            one
            for one in every
            if (not topics or topics.intersection(one.topics))
            and (not difficulties or one.difficulty in difficulties)
        ]

    def _read_all(self) -> Iterator[Listing]:
        for _, paths in sorted(self._paths.items()):
            try:
                source = read_source(path := _only(paths))
                # A teacher's folder may hold notes too.
                if _OPENING.match(source.text):
                    yield exercise_in(path, source).listing
            except InputError as error:
                if self._on_broken is None:
                    raise
                self._on_broken(error)


def _only(paths: Sequence[Path]) -> Path:
    if paths[1:]:
        raise InputError(f"has the same name as {paths[0]}", "Rename one of them.", str(paths[1]))
    return paths[0]


def _known(what: str, wanted: Collection[str], known: Sequence[str], at: Span | None) -> set[str]:
    for word in wanted:
        if word.lower() not in known:
            remedy = did_you_mean(word, known, f"Choose from {', '.join(known)}.")
            raise InputError(f"there is no {what} called {word}", remedy, at)
    return {word.lower() for word in wanted}

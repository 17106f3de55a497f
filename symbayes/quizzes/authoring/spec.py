"""A quiz file: its heading, and the exercises that it sets."""

import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path

from symbayes.errors import InputError, Span, did_you_mean
from symbayes.io.text import read_source
from symbayes.quizzes.authoring.bank import Bank, ExerciseFile, read_exercise_file
from symbayes.quizzes.authoring.entries import Entry, read_entries
from symbayes.quizzes.paper import Quiz
from symbayes.quizzes.stream import Stream

MOST_VERSIONS = 100_000
MOST_QUESTIONS = 200
SAMPLE = ("diagnostic-test", "spam-odds", "coin-mle", "beta-map")

_HEADING = ("title", "course", "date", "instructions", "seed")
_KEYS = (*_HEADING, "paper", "versions", "hints", "exercises", "exercise_folders", "template_folders")
_ITEM_KEYS = ("exercise", "topic", "difficulty", "count", "points", "draw", "require")
_COUNTS = ("one", "two", "three", "four", "five", "six", "seven", "eight", "nine", "ten")
_FROM_TOPIC = re.compile(rf"(\d{{1,3}}|{'|'.join(_COUNTS)}) from (\S+)", re.IGNORECASE)


@dataclass(frozen=True)
class Setting:
    """An exercise as a quiz sets it, with the quiz's own points, draws and further conditions."""

    file: ExerciseFile
    points: float | None = None
    draw: Mapping[str, Entry] = field(default_factory=dict)
    require: tuple[Entry, ...] = ()


@dataclass(frozen=True)
class QuizSpec:
    quiz: Quiz
    settings: tuple[Setting, ...]
    versions: int | None = None


def is_quiz_file(name: str) -> bool:
    return Path(name).suffix.lower() in (".yaml", ".yml")


def read_spec(names: Sequence[str], seed: str | None, default_seed: str = "") -> QuizSpec:
    """From one quiz file, or from exercises' names and paths.

    A `seed` overrides the file's, which overrides `default_seed`.
    """
    if not any(map(is_quiz_file, names)):
        _check_length(len(names), None)
        bank = Bank()
        files = {name: read_exercise_file(bank.find(name)) for name in names or SAMPLE}
        quiz = Quiz("Quiz" if names else "Sample quiz", templates=_existing([Path("templates")]))
        return QuizSpec(
            replace(quiz, seed=seed or default_seed), tuple(Setting(files[n]) for n in names or SAMPLE)
        )
    if len(names) > 1:
        raise InputError("a quiz file comes alone", "List the exercises in it, under `exercises:`.")
    return _from_file(Path(names[0]), seed, default_seed)


def _from_file(path: Path, seed: str | None, default_seed: str) -> QuizSpec:
    fields = read_entries(read_source(path)).fields(_KEYS)
    if "exercises" not in fields:
        raise InputError("sets no exercises", "List some under `exercises:`.", str(path))
    heading = {key: fields[key].text() for key in _HEADING if key in fields}
    quiz = Quiz(
        title=heading.get("title", "Quiz"),
        course=heading.get("course", ""),
        date=heading.get("date", ""),
        instructions=heading.get("instructions", ""),
        paper=fields["paper"].one_of(("a4", "letter")) if "paper" in fields else Quiz.paper,
        seed=seed or heading.get("seed") or default_seed,
        print_hints="hints" in fields and fields["hints"].flag(),
        templates=_folders(fields.get("template_folders"), path.parent, "templates"),
    )
    bank = Bank(_folders(fields.get("exercise_folders"), path.parent, "exercises"))
    settings = _settings(fields["exercises"], bank, path.parent, Stream(quiz.seed, "topics"))
    return QuizSpec(quiz, settings, fields["versions"].whole(MOST_VERSIONS) if "versions" in fields else None)


def _folders(named: Entry | None, beside: Path, usual: str) -> tuple[Path, ...]:
    folders = []
    for entry in named.items() if named else ():
        folders.append(beside / entry.text())
        if not folders[-1].is_dir():
            raise entry.error(f"there is no folder {folders[-1]}", "Give its path from the quiz file.")
    return _existing([*folders, beside / usual, Path(usual)])


def _existing(folders: Sequence[Path]) -> tuple[Path, ...]:
    return tuple({folder.resolve(): folder for folder in folders if folder.is_dir()}.values())


def _settings(listed: Entry, bank: Bank, beside: Path, stream: Stream) -> tuple[Setting, ...]:
    items = [(entry, _item_fields(entry)) for entry in _listed(listed)]
    named = {
        place: bank.find(fields["exercise"].text(), beside, fields["exercise"].at)
        for place, (_, fields) in enumerate(items)
        if "exercise" in fields
    }
    taken, settings = {path.stem for path in named.values()}, list[Setting]()
    for place, (entry, fields) in enumerate(items):
        count = fields["count"].whole(MOST_QUESTIONS) if "count" in fields else 1
        _check_length(len(settings) + count, entry.at)
        paths = [named[place]] * count if place in named else _picked(fields, count, bank, taken, stream)
        taken.update(path.stem for path in paths)
        settings += [
            Setting(
                read_exercise_file(path),
                fields["points"].points() if "points" in fields else None,
                fields["draw"].mapping() if "draw" in fields else {},
                fields["require"].items() if "require" in fields else (),
            )
            for path in paths
        ]
    return tuple(settings)


def _listed(listed: Entry) -> Iterator[Entry]:
    if isinstance(listed.content, str):
        return (replace(listed, content=name) for name in listed.names())
    return iter(listed.items())


def _item_fields(entry: Entry) -> dict[str, Entry]:
    if isinstance(entry.content, str):
        if not (wanted := _FROM_TOPIC.fullmatch(entry.text())):
            return {"exercise": entry}
        count = wanted[1] if wanted[1].isdigit() else str(_COUNTS.index(wanted[1].lower()) + 1)
        return {"topic": replace(entry, content=wanted[2]), "count": replace(entry, content=count)}
    if len(written := entry.mapping()) == 1:
        ((name, inner),) = written.items()
        if isinstance(inner.content, dict) and not did_you_mean(name, _ITEM_KEYS):
            return inner.fields(_ITEM_KEYS[3:]) | {"exercise": Entry(inner.key_at or entry.at, name)}
    fields = entry.fields(_ITEM_KEYS)
    if ("exercise" in fields) == ("topic" in fields or "difficulty" in fields):
        raise entry.error(
            "give either an exercise or a topic here", "Write `exercise: NAME` or `topic: NAME`."
        )
    return fields


def _picked(
    fields: Mapping[str, Entry], count: int, bank: Bank, taken: set[str], stream: Stream
) -> list[Path]:
    """The same for the whole class. Each exercise has its own rank, so a new one seldom changes the pick."""
    topics, difficulties = (fields[key].names() if key in fields else () for key in ("topic", "difficulty"))
    entry = fields.get("topic") or fields["difficulty"]
    free = [one for one in bank.listings(topics, difficulties, entry.at) if one.name not in taken]
    if len(free) < count:
        cause = f"this asks for {count} but only {len(free)} not yet in the quiz can be found"
        raise entry.error(cause, "`symbayes list --topic NAME` shows them.")
    return [one.path for one in sorted(free, key=lambda one: (stream / one.name).uniform())[:count]]


def _check_length(questions: int, at: Span | None) -> None:
    if questions > MOST_QUESTIONS:
        raise InputError(f"a quiz has at most {MOST_QUESTIONS} exercises", "Split it in two.", at)

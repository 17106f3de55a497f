"""Finding a handout, and cutting it into its settings, its prose and its fenced blocks."""

import os
import re
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

from symbayes.errors import InputError, Source, Span, did_you_mean
from symbayes.io.shipped import shipped
from symbayes.io.text import read_source
from symbayes.quizzes.authoring.entries import Entry, read_entries

_KEYS = ("title", "course", "date", "topics", "paper", "seed", "solutions")
_KINDS = ("model", "example", "exercise")
_SETTINGS = re.compile(r"\s*^---[ \t]*\n(.*?)^---[ \t]*$", re.MULTILINE | re.DOTALL)
_TITLE = re.compile(r"\s*^# +(.+)", re.MULTILINE)
_FENCE = re.compile(
    r"<!--.*?(?:-->|\Z) | ^(?P<fence>```+|~~~+)[ \t]*(?P<kind>\w*)[^\n`]*\n"
    r"(?P<inside>.*?)(?:^(?P<end>(?P=fence))[`~]*[ \t]*$|\Z)",
    re.MULTILINE | re.DOTALL | re.VERBOSE,
)


@dataclass(frozen=True)
class Block:
    """`kind` is prose, code (which keeps its fences), model, example or exercise."""

    kind: str
    source: Source


@dataclass(frozen=True)
class Manuscript:
    path: Path
    title: str
    settings: dict[str, Entry]
    blocks: tuple[Block, ...]

    def text(self, key: str, otherwise: str = "") -> str:
        return self.settings[key].text() if key in self.settings else otherwise


def find_handout(name: str) -> Path:
    """By its path, its name, or a topic that it covers."""
    built_in = {path.stem: path for path in sorted((shipped("templates") / "handouts").glob("*.md"))}
    if name.lower() in built_in:
        return built_in[name.lower()]
    covering = {topic: path for path in built_in.values() for topic in _topics(path)}
    if name.lower() in covering:
        return covering[name.lower()]
    # Unlike Path's, this test does not fail on a name too long for a file.
    if found := next(filter(os.path.isfile, (name, f"{name}.md")), None):
        return Path(found)
    if Path(name).suffix or len(Path(name).parts) > 1:
        raise InputError("no such file", "Give a Markdown file, or a topic such as bayes-rule.", name)
    remedy = f"{did_you_mean(name, built_in | covering)} Give a file, or one of {', '.join(built_in)}."
    raise InputError(f"there is no handout called {name}", remedy.strip())


def _topics(path: Path) -> tuple[str, ...]:
    return read_handout(path).settings["topics"].names()


def read_handout(path: Path) -> Manuscript:
    source = read_source(path)
    front = _SETTINGS.match(source.text)
    settings = read_entries(_piece(source, *front.span(1))).fields(_KEYS) if front else {}
    start = front.end() if front else 0
    if "title" in settings:
        title = settings["title"].text()
    elif heading := _TITLE.match(source.text, start):
        title, start = heading[1].strip(), heading.end()
    else:
        title = path.stem.replace("-", " ").capitalize()
    if not source.text[start:].strip():
        raise InputError("has no text", "Write the handout in Markdown, below any settings.", source.name)
    return Manuscript(path, title, settings, tuple(_blocks(source, start)))


def _piece(source: Source, start: int, end: int) -> Source:
    return Source(source.name, source.text[start:end], 1 + source.text.count("\n", 0, start))


def _blocks(source: Source, start: int) -> Iterator[Block]:
    for found in _FENCE.finditer(source.text, start):
        if not found["fence"]:
            continue
        if not found["end"]:
            at = Span(source, found.start(), found.end("kind"))
            raise InputError("this block is never closed", f"End it with a line of {found['fence']}.", at)
        kind = found["kind"].lower()
        # As code, a misspelt exercise would show its answers to the students.
        if kind not in _KINDS and len(kind) > 4 and (remedy := did_you_mean(kind, _KINDS)):
            raise InputError(f"there is no block called {kind}", remedy, Span(source, *found.span("kind")))
        yield Block("prose", _piece(source, start, found.start()))
        if kind in _KINDS:
            yield Block(kind, _piece(source, *found.span("inside")))
        else:
            yield Block("code", _piece(source, *found.span()))
        start = found.end()
    yield Block("prose", _piece(source, start, len(source.text)))

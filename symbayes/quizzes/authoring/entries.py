"""YAML as it was typed: every scalar stays text, and everything knows its place in the file.

A YAML loader would make 64 of `1:4`, false of `no`, 0.1 of `0.10` and 8 of `010`.
"""

from __future__ import annotations

import re
from collections.abc import Collection, Iterator
from dataclasses import dataclass, replace
from itertools import takewhile
from typing import Any

import yaml

from symbayes import limits
from symbayes.errors import InputError, Source, Span, did_you_mean

_LOADER = getattr(yaml, "CBaseLoader", yaml.BaseLoader)
_QUOTE = "Put quotes around text that holds a colon, or starts with a sign such as { [ * & ! or %."
# In a list, YAML would end `x[1]` or `sample(1..9, 4)` at the bracket or the comma.
_CALL = re.compile(r"(?<=\w)(\[[\w, ]*+\]|\((?:[^()\n]|\((?:[^()\n]|\([^()\n]*+\))*+\))*+\))")
_HIDE, _SHOW = str.maketrans("[],", "\ue000\ue001\ue002"), str.maketrans("\ue000\ue001\ue002", "[],")
_NUMBER_SIGN = re.compile(r" +#\d.*")


@dataclass(frozen=True)
class Entry:
    """A scalar, a list or a mapping. `style` is a scalar's quote or block sign, if it has one."""

    at: Span
    content: str | tuple[Entry, ...] | dict[str, Entry]
    style: str = ""
    key_at: Span | None = None

    def error(self, cause: str, remedy: str = "") -> InputError:
        return InputError(cause, remedy, self.at)

    def text(self) -> str:
        if not isinstance(self.content, str):
            raise self.error("text is expected here", _QUOTE)
        return self.content.strip()

    def source(self) -> Source:
        """The text, placed so that a mistake in it is reported on its own line."""
        self.text()
        return Source(self.at.source.name, str(self.content), self.at.line + (self.style in ("|", ">")))

    def lines(self) -> Source:
        """Text whose line breaks matter, even where YAML would fold them or has been given a list."""
        if isinstance(self.content, tuple):
            return Source(self.at.source.name, "\n".join(item.text() for item in self.content), self.at.line)
        if self.style == ">":
            return replace(self.source(), text=self.at.text.partition("\n")[2])
        return self.source() if self.style else replace(self.source(), text=self.at.text)

    def items(self) -> tuple[Entry, ...]:
        """A list's items. Anything else is a list of one, and a blank a list of none."""
        if isinstance(self.content, tuple):
            return self.content
        return (self,) if self.content else ()

    def names(self) -> tuple[str, ...]:
        """A list of words, with or without its brackets."""
        return tuple(word for item in self.items() for word in re.split(r"\s*,\s*", item.text()) if word)

    def mapping(self) -> dict[str, Entry]:
        if self.content and not isinstance(self.content, dict):
            raise self.error(
                "lines of the form `name: value` are expected here", "Leave a space after each colon."
            )
        return self.content if isinstance(self.content, dict) else {}

    def fields(self, known: Collection[str]) -> dict[str, Entry]:
        """A mapping whose keys, in any letter case, are all known. Those left blank are dropped."""
        found: dict[str, Entry] = {}
        for key, entry in self.mapping().items():
            name = re.sub(r"[ -]", "_", key.lower())
            if name not in known:
                remedy = did_you_mean(key, known, f"The keys here are {', '.join(known)}.")
                raise InputError(f"unknown key {key}", remedy, entry.key_at)
            if name in found:
                raise InputError(f"{key} is given twice", "Keep one.", entry.key_at)
            found[name] = entry
        return {name: entry for name, entry in found.items() if entry.content}

    def one_of(self, options: Collection[str]) -> str:
        word = self.text().lower()
        if word not in options:
            remedy = f"Write one of {', '.join(options)}."
            raise self.error(f"{self.text()} is not known here", did_you_mean(word, options, remedy))
        return word

    def flag(self) -> bool:
        return self.one_of(("yes", "no", "true", "false", "on", "off")) in ("yes", "true", "on")

    def whole(self, most: int) -> int:
        if not (re.fullmatch(r"[0-9]{1,18}", self.text()) and 1 <= int(self.text()) <= most):
            raise self.error(f"a whole number from 1 to {most:,} is expected here")
        return int(self.text())

    def points(self) -> float:
        if not re.fullmatch(r"[0-9]{1,6}([.,][0-9]{1,2})?", self.text()):
            raise self.error("a number of points is expected here", "Write, for example, 4 or 2.5.")
        return float(self.text().replace(",", "."))


def read_entries(source: Source) -> Entry:
    events = yaml.parse(_as_meant(source.text), _LOADER)
    try:
        documents = [
            _entry(source, next(events), events, 0)
            for event in events
            if isinstance(event, yaml.DocumentStartEvent)
        ]
    except yaml.YAMLError as error:
        raise _unreadable(source, error) from None
    filled = [document for document in documents if document.content]
    if filled[1:]:
        raise filled[1].error("a second document starts here", "Remove the line of three dashes above it.")
    return filled[0] if filled else Entry(Span(source, 0, 0), {})


def _as_meant(text: str) -> str:
    """Without what pasting leaves behind, or YAML would misread. No character moves, so places stay right."""
    text = re.sub(r"\A\s*```\w*|^```\s*\Z", lambda fence: re.sub(r"\S", " ", fence[0]), text, flags=re.M)
    text = _CALL.sub(lambda call: call[0].translate(_HIDE), text)
    indent = "\xa0 " if re.search(r"(?m)^ +\S", text) else "\xa0 \t"
    return re.sub(f"(?m)^[{indent}]+|(?<=[-:])\xa0", lambda spaces: " " * len(spaces[0]), text)


def _unreadable(source: Source, error: yaml.YAMLError) -> InputError:
    mark = getattr(error, "problem_mark", None)
    start = min(mark.index if mark else getattr(error, "position", 0), len(source.text.rstrip()))
    problem = getattr(error, "problem", None) or getattr(error, "reason", "")
    tabbed = "\t" in source.text[source.text.rfind("\n", 0, start) + 1 : start + 1]
    remedy = "Indent with spaces, not tabs." if tabbed else f"Check the indentation and brackets. {_QUOTE}"
    return InputError(f"this cannot be read as YAML ({problem})", remedy, Span(source, start, start + 1))


def _entry(source: Source, event: Any, events: Iterator[Any], depth: int, key: Span | None = None) -> Entry:
    at = Span(source, event.start_mark.index, event.end_mark.index)
    if depth > limits.NESTING:
        raise InputError(f"this is nested deeper than the limit of {limits.NESTING}", "Flatten it.", at)
    if event.anchor or event.tag:
        raise InputError("YAML's anchors, aliases and tags are not read", _QUOTE, at)
    if isinstance(event, yaml.ScalarEvent):
        # To YAML, the end of `Quiz #1` is a comment.
        numbered = None if event.style or not event.value else _NUMBER_SIGN.match(source.text, at.end)
        text = event.value.translate(_SHOW) + (numbered[0] if numbered else "")
        return Entry(at, text, event.style or "", key)
    inside = takewhile(lambda inner: not isinstance(inner, yaml.CollectionEndEvent), events)
    if isinstance(event, yaml.SequenceStartEvent):
        items = tuple(_entry(source, inner, events, depth + 1) for inner in inside)
        _refuse_commas_in_numbers(items)
        return Entry(at, items, key_at=key)
    found: dict[str, Entry] = {}
    for inner in inside:
        name = _entry(source, inner, events, depth + 1)
        if not isinstance(name.content, str):
            raise InputError("text that starts with { needs quotes", _QUOTE, at)
        if name.text() in found:
            raise name.error(f"{name.text()} is given twice", "Keep one.")
        found[name.text()] = _entry(source, next(events), events, depth + 1, name.at)
    return Entry(at, found, key_at=key)


def _refuse_commas_in_numbers(items: tuple[Entry, ...]) -> None:
    """YAML splits `[1,000, 2,000]` and `[0,5, 0,7]` into four numbers."""
    ends = [(item, item.at.source.text[item.at.end - 1 : item.at.end + 4]) for item in items[:-1]]
    tight = [item for item, end in ends if re.match(r"\d,\d", end)]
    if tight and any(re.match(r".,(\s|0\d\d)", end) for _, end in ends):
        remedy = "Write 1000 or 0.5 inside a number, and a comma and a space between numbers."
        raise tight[0].error("this comma may be inside a number or between two", remedy)

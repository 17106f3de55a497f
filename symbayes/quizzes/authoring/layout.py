"""An exercise's filled-in text as a story and the wording of each part.

A template's functions leave marks in the text: one kind for a part, one for a figure or a table, and one
for a blank in a table.
"""

import re
import textwrap
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from symbayes.derivation import Item, Note
from symbayes.errors import InputError, Span

PART, ITEM, BLANK = "\x01", "\x02", "\x03"
_ITEM_START = re.compile(r"(?:\d{1,2}[.)]|\(?[a-z]\)|[a-z]\.|[-*])[ \t]+")
_LABEL = re.compile(r"^[ \t]*(?:[-*] )?\**(hint|answer|solution)\**:\**[ \t]*", re.IGNORECASE | re.MULTILINE)
_TABLE = re.compile(r"(?m)(^[ \t]*\|.*\n?)+")
_MARKS = {kind: re.compile(f"{kind}(\\d+){kind}") for kind in (PART, ITEM, BLANK)}


def mark(kind: str, number: int) -> str:
    return f"{kind}{number}{kind}"


def marked(kind: str, text: str) -> list[int]:
    return [int(number) for number in _MARKS[kind].findall(text)]


@dataclass(frozen=True)
class Wording:
    """A part's prompt, and what follows its `Hint:`, `Answer:` and `Solution:`."""

    prompt: str
    hints: tuple[str, ...]
    answer: str
    solution: str


def split(text: str, places: Sequence[Span | None]) -> tuple[str, list[Wording]]:
    """A part is the list item or paragraph with its mark. Text between parts leads into the later one."""
    story, parts, waiting = "", list[str](), list[str]()
    for block in _blocks(text):
        marks = marked(PART, block)
        if marks[1:]:
            remedy = "Give each part a numbered item of its own, starting in the first column."
            raise InputError("this is the second question in one paragraph", remedy, places[marks[1]])
        if not marks:
            waiting.append(block)
            continue
        if waiting and block.startswith(PART):
            block = f"{waiting.pop().rstrip()}\n{block}"
        lead, waiting = "\n".join(waiting).strip(), []
        if _LABEL.search(lead) and parts:
            cause = "a hint, answer or solution above this part belongs to none"
            raise InputError(cause, "Indent it under its own part.", places[marks[0]])
        story, lead = (story, lead) if parts else (lead, "")
        parts.append(f"{lead}\n\n{_MARKS[PART].sub('', _unlisted(block))}")
    if _LABEL.search(story):
        cause = "a hint, answer or solution comes before the first part"
        raise InputError(cause, "Move it below the part that it belongs to.", places[0])
    parts[-1] += "\n" + "\n".join(waiting)
    return story, [_wording(part) for part in parts]


def _blocks(text: str) -> Iterator[str]:
    lines: list[str] = []
    for line in text.split("\n"):
        flush = line[:1].strip() and not _LABEL.match(line)
        if lines and flush and (not lines[-1].strip() or _ITEM_START.match(line)):
            yield "\n".join(lines)
            lines = []
        lines.append(line)
    yield "\n".join(lines)


def _unlisted(block: str) -> str:
    start = _ITEM_START.match(block)
    return re.sub(rf"(?m)^[ \t]{{1,{start.end()}}}", "", block[start.end() :]) if start else block


def _wording(text: str) -> Wording:
    prompt, *labelled = _LABEL.split(text)
    found: dict[str, list[str]] = {"hint": [], "answer": [], "solution": []}
    for label, words in zip(labelled[::2], labelled[1::2], strict=True):
        first, _, rest = words.partition("\n")
        found[label.lower()].append(f"{first}\n{textwrap.dedent(rest)}".strip())
    return Wording(
        prompt.strip(), tuple(found["hint"]), "\n\n".join(found["answer"]), "\n\n".join(found["solution"])
    )


def items_of(text: str, shown: Sequence[Sequence[Item]]) -> tuple[Item, ...]:
    """Prose, with what each mark stands for in its place."""
    items: list[Item] = []
    for place, piece in enumerate(_MARKS[ITEM].split(text)):
        if place % 2:
            items.extend(shown[int(piece)])
        elif piece.strip():
            items.append(Note(piece.strip()))
    return tuple(items)


def take_table(prompt: str) -> tuple[str, list[list[str | int]]]:
    """The prompt without its table of blanks, and that table's rows. A blank is its mark's number."""
    for table in _TABLE.finditer(prompt):
        if BLANK in table[0]:
            lines = [line for line in table[0].splitlines() if not re.fullmatch(r"[-|:\s]+", line)]
            return prompt.replace(table[0], "").strip(), [_cells(line) for line in lines]
    return prompt, []


def _cells(line: str) -> list[str | int]:
    cells = re.findall(r"((?:\$[^$\s][^$]*(?<!\s)\$|\\.|[^|])*)\|", line.strip()[1:].removesuffix("|") + "|")
    return [int(blank[1]) if (blank := _MARKS[BLANK].fullmatch(c.strip())) else c.strip() for c in cells]


def refuse_strays(story: str, wordings: Sequence[Wording], at: str) -> None:
    hints = [hint for wording in wordings for hint in wording.hints]
    if any(ITEM in hint for hint in hints):
        raise InputError(
            "a hint holds a figure, table or working", "Move it to the part or its Solution:.", at
        )
    prose = [story, *hints, *(wording.answer + wording.solution for wording in wordings)]
    for wording in wordings:
        prompt, rows = take_table(wording.prompt) if BLANK in wording.prompt else ("", [])
        prose += [prompt, *(cell for row in rows for cell in row if isinstance(cell, str))]
    if any(BLANK in text for text in prose):
        remedy = "Put each alone in a cell of one table, below {{ fill_in() }} and above any hint."
        raise InputError("a blank is out of place", remedy, at)


def without_marks(text: str) -> str:
    return _MARKS[ITEM].sub("", text).strip()

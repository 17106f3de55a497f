"""Which column of a sheet of responses holds which part: 1a, Q1 (a), or "1a. What is ..."."""

import re
from collections.abc import Collection, Sequence
from dataclasses import dataclass
from string import ascii_lowercase

from symbayes.errors import InputError, in_prose
from symbayes.io.tables import Sheet
from symbayes.io.titles import heading

_ANSWER = "response|answer|ans|antwort|réponse|respuesta|resposta|risposta"
_QUESTION = (
    "question|problem|prob|exercise|ex|task|item|part|aufgabe|frage|exercice|pregunta|ejercicio|questão"
)
_TITLE = re.compile(
    rf"""(?:(?P<answer>{_ANSWER})(?:\ to)?[\s_]*)?(?P<word>{_QUESTION}|domanda|vraag|q|p|问题|問)?[\s._#(-]*
    (?P<number>[0-9]{{1,3}})(?![0-9])
    (?: \.(?P<place>[1-9])(?![0-9])
      | (?P<joined>[a-z])(?![^\W_]|['’])
      | [\s.,:_)-]* (?: (?:part|teil)\s*\(?(?P<named>[a-z])\b | [(\[]?(?P<apart>[a-z])(?=[)\].:]|$) )
    )?
    (?P<rest>.*)""",
    re.IGNORECASE | re.VERBOSE | re.DOTALL,
)
# What a platform or a marker keeps beside an answer.
_ABOUT_ANSWER = re.compile(
    r"(?i)(?:^\W*|\[)(?:score|feedback|points?|pts|marks?|grade|comments?|working|punkte|correct)\W*$"
    r"|^\s*/\s*\d+[.,]\d\d$"
)


@dataclass(frozen=True)
class _Title:
    """`rank` is lowest for the title that most surely stands above answers."""

    column: int
    label: str
    rank: int


@dataclass(frozen=True)
class PartColumns:
    """`labels` are by column. `unknown` are the columns titled like a question that the key does not have."""

    labels: dict[int, str]
    unknown: tuple[int, ...]


def part_columns(sheet: Sheet, labels: Sequence[str], about_student: Collection[int]) -> PartColumns:
    """Titles that leave the parts in doubt are an error."""
    titles = [title for column in range(len(sheet.header)) if (title := _read(sheet, column, labels))]
    numbered = [title for title in titles if title.column in about_student]
    titles = [title for title in titles if title.column not in about_student]
    retitle = f"Title each column of answers with its part: {', '.join(labels[:10])}."
    for title in numbered:
        if title.label in labels and not any(other.label == title.label for other in titles):
            cause = (
                f"numbers {sheet.header[title.column][:40]!r} as a question, so its numbers are not the key's"
            )
            raise InputError(cause, retitle, sheet.name)
    by_label: dict[str, list[_Title]] = {}
    for title in sorted(titles, key=lambda title: title.rank):
        by_label.setdefault(title.label, []).append(title)
    found, unknown = {}, []
    for label, (best, *others) in by_label.items():
        shown = sheet.header[best.column][:40]
        parts = [other for other in labels if other.rstrip(ascii_lowercase) == label != other]
        if parts and not all(part in by_label for part in parts):
            cause = f"cannot tell which part the column {shown!r} holds: {in_prose(parts, 'or')}"
            raise InputError(cause, retitle, sheet.name)
        if label not in labels:
            unknown.append(best.column)
        elif others and others[0].rank == best.rank:
            cause = f"has two columns for part {label}: {shown!r} and {sheet.header[others[0].column][:40]!r}"
            raise InputError(cause, "Rename or remove one.", sheet.name)
        else:
            found[best.column] = label
    if not found:
        cause = f"has no column for any of the key's parts (its columns are {', '.join(sheet.header)[:200]})"
        raise InputError(cause, retitle, sheet.name)
    return PartColumns(dict(sorted(found.items())), tuple(sorted(unknown)))


def _read(sheet: Sheet, column: int, labels: Sequence[str]) -> _Title | None:
    """A title that is numbered like a question."""
    if not (match := _TITLE.fullmatch(sheet.header[column])):
        return None
    rest, number = match["rest"], str(int(match["number"]))
    letter = (match["joined"] or match["named"] or match["apart"] or "").lower()
    if match["place"]:
        letter = ascii_lowercase[int(match["place"]) - 1]
    if _ABOUT_ANSWER.search(rest) or rest[:1].isalpha():
        return None
    is_bare = not (match["answer"] or match["word"] or letter)
    if is_bare and re.match(r"\s+\w", rest) and "?" not in rest:
        return None  # such as "10 minutes late"
    label = number + letter
    if match["answer"]:
        return _Title(column, label, 0)  # Moodle saves "Question 1", the text, beside "Response 1"
    return _Title(column, label, 2 if heading(rest) else 1)

"""Whose answers a row holds, by the agreement of its id, name and e-mail address with the key."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from difflib import get_close_matches
from itertools import pairwise

from symbayes.errors import InputError
from symbayes.io.tables import Sheet
from symbayes.io.titles import heading, headings
from symbayes.quizzes import student_columns as columns
from symbayes.quizzes.key_schema import Key, Version
from symbayes.quizzes.paper import plain_id

VERSION_TITLES = headings(
    "version,version id,version number,version no,paper,variant,variante,versione,versie"
)
_ASKS_FOR_ID = re.compile(r"(?i)\b(version|student (id|number))\b")
_RETITLE = "Give the title version to the column that has each paper's id."
_NOBODY = headings("anonymous,anonym,anonyme,anónimo")


@dataclass(frozen=True)
class Identity:
    """`version` and `name` are as the row has them, or the key's version if only a name or address says so.

    `doubt` is for the teacher. With `is_contradicted`, the row must not be marked.
    """

    version: str
    name: str
    doubt: str = ""
    is_contradicted: bool = False


class Versions:
    """Finds a version by its id, even after a spreadsheet has dropped the id's leading zeros."""

    def __init__(self, key: Key) -> None:
        self.exact = {version.id: version for version in key.versions}
        self.loose: dict[str, list[Version]] = {}
        for version in key.versions:
            self.loose.setdefault(_loosely(version.id), []).append(version)

    def find(self, text: str) -> Version | None:
        alike = self.loose.get(_loosely(text), [])
        return self.exact.get(text) or (alike[0] if len(alike) == 1 and text else None)


def _loosely(text: str) -> str:
    return plain_id(re.sub(r"^(?:version|v|#) ?(?=\d)", "", " ".join(text.casefold().split())))


def _name_words(name: str) -> frozenset[str]:
    """A name's words in any order, without their case or accents."""
    return frozenset(map(heading, re.split(r"[\s,.\-]+", name))) - {""}


class _Students:
    """The key's students by id, e-mail address and name. It has none unless it was made from a roster."""

    def __init__(self, key: Key) -> None:
        self.versions = Versions(key)
        self.has_roster = any(version.student for version in key.versions)
        self._by_email: dict[str, list[Version]] = {}
        self._by_word: dict[str, list[Version]] = {}
        self._words = {version.id: _name_words(version.name or "") for version in key.versions}
        for version in key.versions:
            if version.email:
                self._by_email.setdefault(version.email.casefold(), []).append(version)
            for word in {*self._words[version.id], heading(version.name or "")}:
                self._by_word.setdefault(word, []).append(version)

    def with_email(self, address: str) -> Version | None:
        """An address may also be the id, or start with it."""
        if not self.has_roster or "@" not in address:
            return None
        if owners := self._by_email.get(address.casefold()):
            return None if owners[1:] else owners[0]
        by_user = self.versions.find(address.partition("@")[0])
        return self.versions.find(address) or (by_user if by_user and not by_user.email else None)

    def fitting(self, name: str) -> list[Version]:
        """Those with just this name or, failing any, with more or fewer of its words."""
        words = _name_words(name)
        if not words:
            return []
        near = {v.id: v for word in sorted({*words, heading(name)}) for v in self._by_word.get(word, ())}
        same = [
            v for v in near.values() if self._words[v.id] == words or heading(v.name or "") == heading(name)
        ]
        return same or [v for v in near.values() if words <= self._words[v.id] or self._words[v.id] <= words]

    def with_name(self, name: str) -> Version | None:
        fitting = self.fitting(name)
        if len(fitting) != 1:
            return None
        shared = _name_words(name) & self._words[fitting[0].id]
        return fitting[0] if len(shared) > 1 or heading(name) == heading(fitting[0].name or "") else None

    def likeness(self, name: str, version: Version) -> float:
        """The share of the shorter name's words that the other has too, mistyped or as initials."""
        typed, own = _name_words(name), self._words[version.id]
        alike = [word for word in typed if get_close_matches(word, own, n=1, cutoff=0.75)]
        initials = [word for word in typed if len(word) == 1 and any(other[0] == word for other in own)]
        return len({*alike, *initials}) / min(len(typed), len(own)) if alike else 0


def identify(sheet: Sheet, key: Key, answer_columns: Sequence[int]) -> list[Identity]:
    """Who each row of the sheet is from."""
    students = _Students(key)
    ids, emails = _id_columns(sheet, students, answer_columns), columns.email_columns(sheet)
    names = [column for column in columns.name_columns(sheet) if column not in ids]
    if students.has_roster and not any(students.with_name(columns.name_in(row, names)) for row in sheet.rows):
        names = _columns_with_names(sheet, students, (*ids, *answer_columns)) or names
    agreeing = [column for column in ids if _agreement(sheet, column, students) > 0]
    is_named = any(
        students.with_name(columns.name_in(row, names))
        or any(students.with_email(row.cells[c]) for c in emails)
        for row in sheet.rows
    )
    if not ids and not is_named and sheet.rows:
        raise _nobody_named(sheet, students)
    # Ids of a kind that the key does not have say nothing against a name that it has.
    used = agreeing or ([] if is_named else ids)
    best = max((_agreement(sheet, column, students) for column in used), default=0)
    used.sort(key=lambda column: 2 * _agreement(sheet, column, students) < best)
    identities = []
    for row in sheet.rows:
        typed = [columns.id_in(row, column) for column in used]
        addresses = [row.cells[column] for column in emails if "@" in row.cells[column]]
        name = columns.name_in(row, names)
        if heading(name) in _NOBODY:
            name = ""
        if students.has_roster:
            identities.append(_student_of(students, typed, name, addresses))
        else:
            other_ids = [columns.id_in(row, column) for column in ids if column != used[0]]
            identities.append(Identity(typed[0], next(filter(None, [name, *other_ids, *addresses]), "")))
    return identities


def _columns_with_names(sheet: Sheet, students: _Students, taken: Sequence[int]) -> list[int]:
    """The column, or two neighbours, in which most rows have a name of the key, whatever the titles."""
    free = [column for column in range(len(sheet.header)) if column not in taken]
    for group in (*([column] for column in free), *map(list, pairwise(free))):
        names = [name for row in sheet.rows if (name := columns.name_in(row, group))]
        if 2 * sum(students.with_name(name) is not None for name in names) > len(names):
            return group
    return []


def _agreement(sheet: Sheet, column: int, students: _Students) -> int:
    return sum(students.versions.find(columns.id_in(row, column)) is not None for row in sheet.rows)


def _id_columns(sheet: Sheet, students: _Students, answer_columns: Sequence[int]) -> list[int]:
    """The columns that may hold the key's ids, the surest first. None of them merely counts the rows."""
    found = columns.columns_titled(sheet, (*VERSION_TITLES, *columns.STUDENT_NUMBERS))
    if found:
        sheet.find(sheet.header[found[0]])  # refuses two columns with this title
    bare = columns.columns_titled(sheet, columns.BARE_IDS)
    settled = {*found, *bare, *answer_columns, *columns.email_columns(sheet)}
    rivals: list[int] = []
    for column in (column for column in range(len(sheet.header)) if column not in settled):
        agreement, cells = _agreement(sheet, column, students), sheet.cells(column)
        if agreement and _ASKS_FOR_ID.search(sheet.header[column]):
            found.append(column)
        elif 2 * agreement > len(cells) == len(set(cells)) and re.search(r"\d", "".join(cells)):
            # Small numbers agree with the ids 1, 2, 3, ... whatever they count.
            is_evidence = students.has_roster and not columns.counts_rows(sheet, column)
            (found if is_evidence else rivals).append(column)
    has_better = any(any(sheet.cells(column)) for column in found)
    for column in bare:
        may_count = columns.counts_rows(sheet, column)
        if columns.is_form_counter(sheet, column) or (may_count and has_better):
            continue
        for rival in rivals if may_count else ():
            if sheet.cells(rival) != sheet.cells(column):
                cause = (
                    f"cannot tell which column has the ids: {sheet.header[column]} or {sheet.header[rival]}"
                )
                raise InputError(cause, _RETITLE, sheet.name)
        found.append(column)
    usernames = columns.columns_titled(sheet, columns.USERNAMES)
    return found + [column for column in usernames if column not in (*found, *columns.email_columns(sheet))]


def _nobody_named(sheet: Sheet, students: _Students) -> InputError:
    cause = "has no column called version or student id"
    if students.has_roster:
        cause += ", and no name or e-mail address that is in the key"
    if counters := columns.columns_titled(sheet, columns.BARE_IDS):
        cause += f" (its column {sheet.header[counters[0]]} only counts the form's responses)"
    return InputError(cause, _RETITLE, sheet.name)


def _who(version: Version) -> str:
    return f"{version.name} ({version.id})" if version.name and version.name != version.id else version.id


def _contradicted(version: str, name: str, conflict: str) -> Identity:
    return Identity(
        version, name, f"{conflict}, so this row is not marked. Correct it, and mark again.", True
    )


def _student_of(students: _Students, ids: Sequence[str], name: str, addresses: Sequence[str]) -> Identity:
    typed = next(filter(None, ids), "")
    claims = [(f"the id {text}", students.versions.find(text)) for text in ids if text]
    claims += [(f"the address {address}", students.with_email(address)) for address in addresses]
    known = [(source, version) for source, version in claims if version is not None]
    if typed and students.versions.find(typed) is None:
        if other := known[0][1] if known else students.with_name(name):
            conflict = f"The key has no version {typed}, though the rest of the row fits {_who(other)}"
            return _contradicted(typed, name, conflict)
        return Identity(typed, name)
    if not known:
        if version := students.with_name(name):
            return Identity(version.id, name)
        said = name or next(iter(addresses), "")
        return _contradicted("", name, f"No one student in the key is {said}") if said else Identity("", name)
    source, version = known[0]
    opening = f"By {source} this is {_who(version)}"
    for other_source, other in known:
        if other is not version:
            return _contradicted(version.id, name, f"{opening}, but by {other_source} it is {_who(other)}")
    fitting = students.fitting(name)
    if not _name_words(name) or not _name_words(version.name or "") or any(v is version for v in fitting):
        return Identity(version.id, name)
    likeness = students.likeness(name, version)
    if fitting or not likeness:
        whose = f", which fits {_who(fitting[0])}" if fitting else ""
        return _contradicted(version.id, name, f"{opening}, but the name is {name}{whose}")
    if likeness < 1:
        return Identity(
            version.id, name, f"{opening}, but the name is {name}. It is marked as theirs: check it."
        )
    return Identity(version.id, name)

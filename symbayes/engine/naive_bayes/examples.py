"""Labelled examples to learn from. A row lists only what it has, so a large vocabulary costs little."""

import re
import unicodedata
from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from fractions import Fraction

Entry = Fraction | int | str
Point = Mapping[str, Entry]
"""By feature. A count that is left out is 0; any other value that is left out is not known."""

# Unicode lets these join two words, but in a message they are more often a missing space.
_BREAKS = re.compile(r"[._:,;]")
_PLAINER = str.maketrans("’ʼ‘＇", "''''", "\xad\u200b\u200e\u200f\u2060\ufeff")
_JOINERS = str.maketrans("", "", "\u200c\u200d\ufe0e\ufe0f")


@dataclass(frozen=True)
class Examples:
    features: tuple[str, ...]
    rows: tuple[Point, ...]
    labels: tuple[str, ...]
    positive: str | None = None


def from_table(features: Sequence[str], rows: Iterable[Sequence[Entry]], labels: Iterable[str]) -> Examples:
    known = ({name: x for name, x in zip(features, row, strict=True) if x != ""} for row in rows)
    return Examples(tuple(features), tuple(known), tuple(labels))


def words_in(message: str) -> Counter[str]:
    """The words by Unicode's rules, with a dictionary for scripts that have no spaces, and case folded."""
    from icu4py.breakers import WordBreaker

    text = _BREAKS.sub(" ", unicodedata.normalize("NFC", message).translate(_PLAINER))
    return Counter(_folded(word) for word in WordBreaker(text, "en") if any(map(str.isalnum, word)))


def _folded(word: str) -> str:
    if word.isascii():
        return word.lower()
    # Folding leaves the dot of the Turkish İ on top of an i.
    folded = unicodedata.normalize("NFKC", word.translate(_JOINERS)).casefold().replace("i\u0307", "i")
    return unicodedata.normalize("NFC", folded)


def from_messages(messages: Iterable[str], labels: Iterable[str]) -> Examples:
    rows = tuple(map(words_in, messages))
    return Examples(tuple({word: None for row in rows for word in row}), rows, tuple(labels))

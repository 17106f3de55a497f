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

_WORD = re.compile(r"[^\W_]+(?:'[^\W_]+)*")


@dataclass(frozen=True)
class Examples:
    features: tuple[str, ...]
    rows: tuple[Point, ...]
    labels: tuple[str, ...]


def from_table(features: Sequence[str], rows: Iterable[Sequence[Entry]], labels: Iterable[str]) -> Examples:
    known = ({name: x for name, x in zip(features, row, strict=True) if x != ""} for row in rows)
    return Examples(tuple(features), tuple(known), tuple(labels))


def words_in(message: str) -> Counter[str]:
    """Runs of letters and digits, in lower case."""
    return Counter(_WORD.findall(unicodedata.normalize("NFC", message).replace("’", "'").lower()))


def from_messages(messages: Iterable[str], labels: Iterable[str]) -> Examples:
    rows = tuple(map(words_in, messages))
    return Examples(tuple({word: None for row in rows for word in row}), rows, tuple(labels))

"""The titles of columns, compared as a reader compares them."""

import re
import unicodedata
from functools import lru_cache


@lru_cache(maxsize=4096)
def heading(title: str) -> str:
    """A column's title without its letter case, accents, spaces or punctuation."""
    return re.sub(r"[\W_]+", "", unicodedata.normalize("NFKD", title).casefold())


def headings(titles: str) -> tuple[str, ...]:
    """The heading of each title in a list with commas."""
    return tuple(map(heading, titles.split(",")))


def words_of(title: str) -> list[str]:
    """The headings of a title's words: student and id, for StudentID or student_id."""
    spaced = re.sub(r"(?<=[a-z])(?=[A-Z])", " ", title)
    return [word for word in map(heading, re.split(r"[\s_\-.,:;/()\[\]]+", spaced)) if word]

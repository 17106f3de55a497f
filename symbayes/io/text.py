"""A user's file as bytes, and as text."""

import logging
import warnings
from pathlib import Path

from symbayes import limits
from symbayes.errors import InputError, Source
from symbayes.io.output import note_input

_SAVE_AGAIN = 'Save it as UTF-8, which a spreadsheet calls "CSV UTF-8".'
_WINDOWS = "windows-1252"
# It would print its own line about the bytes that we refuse.
logging.getLogger("bs4.dammit").addHandler(logging.NullHandler())


def read_source(path: Path, most_bytes: int = limits.TEXT_BYTES) -> Source:
    return decode(read_bytes(path, most_bytes), str(path))


def read_bytes(path: Path, most_bytes: int) -> bytes:
    note_input(path)
    try:
        with path.open("rb") as file:
            content = file.read(most_bytes + 1)
    except OSError as error:
        raise InputError(f"cannot be read: {error.strerror}", "Check the path.", str(path)) from None
    if len(content) > most_bytes:
        limit = f"{most_bytes // 1_000_000} MB"
        raise InputError(f"is larger than the limit of {limit}", "Split it into smaller files.", str(path))
    return content


def decode(content: bytes, name: str) -> Source:
    """The text of a file in Unicode or, with a warning, in Windows-1252. Its lines end in a line feed."""
    if not content:
        return Source(name, "")
    from bs4.dammit import UnicodeDammit

    decoded = UnicodeDammit(content, user_encodings=["utf-8", _WINDOWS])
    text, encoding = decoded.unicode_markup or "", decoded.original_encoding or "utf-8"
    if "\0" in text or decoded.contains_replacement_characters or not encoding.startswith(("utf", _WINDOWS)):
        raise InputError("is not text in an encoding that can be read", _SAVE_AGAIN, name)
    if encoding == _WINDOWS:
        words = [word[:40] for word in dict.fromkeys(text.split()) if not word.isascii()]
        guess = f"{name} is not UTF-8, and was read as Windows-1252. Is {' '.join(words[:4])} right? If not:"
        warnings.warn(f"{guess} {_SAVE_AGAIN}", UnicodeWarning, stacklevel=1)
    return Source(name, text.replace("\r\n", "\n").replace("\r", "\n"))

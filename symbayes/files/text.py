"""A user's text file as a source."""

import math
import warnings
from pathlib import Path

from symbayes import limits
from symbayes.errors import InputError, Source
from symbayes.files.output import note_input

# What editors and spreadsheets save, the surest first. A wider search misreads short files.
_ENCODINGS = ["ascii", "utf_8", "utf_16", "cp1252"]
_SAVE_AGAIN = 'Save it as UTF-8, which a spreadsheet calls "CSV UTF-8".'


def read_source(path: Path, most_bytes: int = limits.TEXT_BYTES) -> Source:
    note_input(path)
    try:
        with path.open("rb") as file:
            content = file.read(most_bytes + 1)
    except OSError as error:
        raise InputError(f"cannot be read: {error.strerror}", "Check the path.", str(path)) from None
    if len(content) > most_bytes:
        limit = f"{most_bytes // 1_000_000} MB"
        raise InputError(f"is larger than the limit of {limit}", "Split it into smaller files.", str(path))
    from charset_normalizer import from_bytes

    # With its usual threshold, the library takes dense mathematics for garbled text.
    readings = from_bytes(content, cp_isolation=_ENCODINGS, threshold=math.inf)
    reading = min(readings, key=lambda one: _ENCODINGS.index(one.encoding), default=None)
    if reading is None or "\0" in str(reading) or (reading.encoding == "cp1252" and reading.chaos > 0.4):
        raise InputError("is not text in an encoding that can be read", _SAVE_AGAIN, str(path))
    if reading.encoding == "cp1252":
        words = [word[:40] for word in dict.fromkeys(str(reading).split()) if not word.isascii()]
        guess = f"{path} is not UTF-8, and was read as Windows-1252. Is {' '.join(words[:4])} right? If not:"
        warnings.warn(f"{guess} {_SAVE_AGAIN}", UnicodeWarning, stacklevel=1)
    return Source(str(path), str(reading).removeprefix("\ufeff").replace("\r\n", "\n").replace("\r", "\n"))

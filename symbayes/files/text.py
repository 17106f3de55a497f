"""A user's text file as a source."""

from pathlib import Path

from symbayes import limits
from symbayes.errors import InputError, Source


def read_source(path: Path) -> Source:
    try:
        with path.open("rb") as file:
            content = file.read(limits.FILE_BYTES + 1)
    except OSError as error:
        raise InputError(f"cannot be read ({error.strerror})", "Check the path.", str(path)) from None
    if len(content) > limits.FILE_BYTES:
        limit = f"{limits.FILE_BYTES // 1_000_000} MB"
        raise InputError(f"is larger than the limit of {limit}", "Split it into smaller files.", str(path))
    from charset_normalizer import from_bytes

    # These are what editors and spreadsheets save; a wider search misreads short files.
    decoded = from_bytes(content, cp_isolation=["ascii", "utf_8", "utf_16", "cp1252"]).best()
    if decoded is None:
        raise InputError("is not text in an encoding that can be read", "Save it as UTF-8.", str(path))
    return Source(str(path), str(decoded).removeprefix("\ufeff").replace("\r\n", "\n").replace("\r", "\n"))

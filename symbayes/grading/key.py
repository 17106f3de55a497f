"""key.json, read and checked against its schema."""

from pathlib import Path

from pydantic import TypeAdapter, ValidationError

from symbayes.errors import InputError
from symbayes.io.output import note_input
from symbayes.quizzes.key_schema import Key

_LARGEST_KEY = 1_000_000_000


def read_key(path: Path) -> Key:
    """`path` is key.json, or the folder that holds it."""
    path = path / "key.json" if path.is_dir() else path
    note_input(path)
    try:
        with path.open("rb") as file:
            content = file.read(_LARGEST_KEY + 1)
    except OSError as error:
        raise InputError(f"cannot be read ({error.strerror})", "Check the path.", str(path)) from None
    if len(content) > _LARGEST_KEY:
        raise InputError("is larger than the limit of 1 GB", "Split the class in two.", str(path))
    try:
        return TypeAdapter(Key).validate_json(content.removeprefix(b"\xef\xbb\xbf"))
    except ValidationError as error:
        fault = error.errors()[0]
    if fault["loc"] == ("format",) and isinstance(fault["input"], int):
        cause = f"is a key of format {fault['input']}, which this release does not know"
        raise InputError(cause, "Upgrade symbayes.", str(path))
    where = ".".join(map(str, fault["loc"]))
    cause = f"is not a key, or is damaged ({where + ': ' if where else ''}{fault['msg']})"
    raise InputError(cause, "Give the key.json that `symbayes quiz` wrote, then the responses.", str(path))

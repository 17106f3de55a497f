"""A commented exercise to start from."""

from os import PathLike
from pathlib import Path

from symbayes.errors import InputError
from symbayes.io.output import protecting_inputs, safe_name, write_file
from symbayes.io.shipped import shipped
from symbayes.io.text import read_source


@protecting_inputs()
def new_exercise(name: str | PathLike[str], *, out: str | PathLike[str] = ".", force: bool = False) -> Path:
    """Write NAME.md, which already makes a quiz, and return its path. The name may be a path."""
    given = Path(name)
    stem = given.stem if given.suffix.lower() == ".md" else given.name
    if safe_name(stem) != stem:
        raise InputError(
            f"{stem!r} cannot name an exercise", "Use letters, digits and hyphens, as in faulty-lamp."
        )
    title = stem.replace("-", " ").replace("_", " ").capitalize()
    text = read_source(shipped("templates") / "new-exercise.md").text
    path = Path(out) / given.parent / f"{stem}.md"
    write_file(path, text.replace("TITLE", title).replace("NAME", stem).encode(), force)
    return path

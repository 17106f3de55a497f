"""One module per output format, each with its folder in templates/. They are found, not listed."""

from collections.abc import Collection, Iterable
from pathlib import Path

from symbayes.errors import InputError, did_you_mean
from symbayes.io.shipped import shipped

_OTHER_NAMES = {"txt": "text", "latex": "tex", "markdown": "md", "htm": "html", "canvas": "qti"}


def having(template: str) -> tuple[str, ...]:
    """The formats with a template of this name: sheets, handout or report."""
    folders = (path.parent.name for path in shipped("templates").glob(f"*/{template}.*"))
    return tuple(sorted("pdf" if folder == "typst" else folder for folder in folders))


def named(name: str, known: Collection[str]) -> str:
    format = _OTHER_NAMES.get(name.lower(), name.lower())
    if format not in known:
        remedy = f"{did_you_mean(name, known)} The formats are {', '.join(known)}."
        raise InputError(f"there is no format called {name!r}", remedy.strip())
    return format


def all_named(given: str | Iterable[str], known: Collection[str]) -> tuple[str, ...]:
    names = (given if isinstance(given, str) else ",".join(given)).replace(",", " ").split()
    return tuple(dict.fromkeys(named(name, known) for name in names or [""]))


def of_file(path: Path, known: Collection[str]) -> str:
    return named(path.suffix[1:] or "text", known)

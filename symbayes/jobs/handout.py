"""Lecture notes, in the teacher's edition or the students'."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from os import PathLike
from pathlib import Path
from typing import Any

from symbayes.errors import InputError
from symbayes.files.output import refuse_existing, staged
from symbayes.handouts.composing import composed
from symbayes.handouts.passages import Passage
from symbayes.handouts.reading import Manuscript, find_handout, read_handout
from symbayes.render import pdf
from symbayes.render.formats import all_named, having, tex_letters
from symbayes.render.writer import writer


@dataclass(frozen=True)
class HandoutFiles:
    """What `handout` wrote."""

    title: str
    folder: Path
    files: tuple[Path, ...]
    warnings: tuple[str, ...]

    def __str__(self) -> str:
        return "\n".join([f"Wrote {self.title}:", *(f"  {path}" for path in self.files)])

    def _repr_pretty_(self, printer: Any, cycle: bool) -> None:
        printer.text("\n".join([str(self), *self.warnings]))


def handout(
    topic: str | PathLike[str],
    *,
    formats: str | Iterable[str] = ("pdf", "tex"),
    out: str | PathLike[str] = "handout",
    students: bool = False,
    force: bool = False,
) -> HandoutFiles:
    """Write a built-in handout, or one from a Markdown file, into the folder `out`.

    The edition for `students` leaves the steps blank and holds no answers.
    """
    chosen, folder = all_named(formats, having("handout")), Path(out)
    manuscript = read_handout(find_handout(str(topic)))
    files = tuple(folder / f"{manuscript.path.stem}{'-students' * students}.{format}" for format in chosen)
    if any(path.exists() and path.samefile(manuscript.path) for path in files):
        remedy = "Choose another place with --out."
        raise InputError("would be replaced by the handout made from it", remedy, str(manuscript.path))
    refuse_existing(files, force)
    passages, missing = composed(manuscript, students), set[str]()
    with staged(folder, force) as stage:
        for format, path in zip(chosen, files, strict=True):
            content, uncovered = _typeset(manuscript, passages, format)
            (stage / path.name).write_bytes(content)
            missing |= uncovered
    warnings = (pdf.missing_glyphs(missing, "The html format uses the browser's fonts."),) if missing else ()
    return HandoutFiles(manuscript.title, folder, files, warnings)


def _typeset(manuscript: Manuscript, passages: Sequence[Passage], format: str) -> tuple[bytes, set[str]]:
    """The file, and the characters that its fonts lack."""
    settings, own = manuscript.settings, (manuscript.path.parent / "templates", Path("templates"))
    paper = settings["paper"].one_of(("a4", "letter")) if "paper" in settings else "a4"
    pages = writer("typst" if format == "pdf" else format, tuple(filter(Path.is_dir, own)))
    byline = " · ".join(filter(None, map(manuscript.text, ("course", "date"))))
    try:
        body = pages.page("handout", title=manuscript.title, byline=byline, passages=passages)
    except InputError as error:
        error.at = error.at or str(manuscript.path)
        raise
    source = pages.document(manuscript.title, body.rstrip(), paper)
    if format == "pdf":
        compiler = pdf.Typst()
        return compiler.pdf(source), compiler.uncovered(source)
    return source.encode(), tex_letters.uncovered(source) if format == "tex" else set()

"""Lecture notes, in the teacher's edition or the students'."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from os import PathLike
from pathlib import Path
from typing import Any

from symbayes.errors import InputError
from symbayes.handouts.composing import composed
from symbayes.handouts.passages import Passage
from symbayes.handouts.reading import Manuscript, find_handout, read_handout
from symbayes.io.output import protecting_inputs, refuse_replacing, staged
from symbayes.render import pdf
from symbayes.render.formats import all_named, having, tex_letters
from symbayes.render.templates import reload_templates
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


@protecting_inputs()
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
    refuse_replacing(files, force)
    reload_templates(_own_templates(manuscript))
    passages, missing = composed(manuscript, students), set[str]()
    with staged(folder, force) as stage:
        for format, path in zip(chosen, files, strict=True):
            content, uncovered = _typeset(manuscript, passages, format)
            (stage.path / path.name).write_bytes(content)
            missing |= uncovered
    warnings = stage.notices()
    if missing:
        warnings.append(pdf.missing_glyphs(missing, "The html format uses the browser's fonts."))
    return HandoutFiles(manuscript.title, folder, files, tuple(warnings))


def _own_templates(manuscript: Manuscript) -> tuple[Path, ...]:
    return tuple(filter(Path.is_dir, (manuscript.path.parent / "templates", Path("templates"))))


def _typeset(manuscript: Manuscript, passages: Sequence[Passage], format: str) -> tuple[bytes, set[str]]:
    """The file, and the characters that its fonts lack."""
    settings = manuscript.settings
    paper = settings["paper"].one_of(("a4", "letter")) if "paper" in settings else "a4"
    pages = writer("typst" if format == "pdf" else format, _own_templates(manuscript))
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

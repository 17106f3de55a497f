"""PDF, from Typst with its own fonts or from pdflatex."""

import os
import re
import shutil
import subprocess
import tempfile
from collections.abc import Iterable, Sequence
from io import BytesIO
from itertools import chain
from pathlib import Path
from typing import Protocol

from symbayes.errors import InputError, did_you_mean
from symbayes.io.output import note_input
from symbayes.render.formats import tex_letters
from symbayes.render.math.typst import quoted

SOURCE_FORMATS = {"typst": "typst", "latex": "tex"}
"""The format that each engine compiles."""

_FONT_SUFFIXES = (".otf", ".ttf", ".ttc", ".otc")
_LATEX_SECONDS = 600
_LARGE_SOURCE = 100_000
_CACHED_RUNS = 10
"""Typst keeps a document's layout for this many more runs, so empty ones free that memory."""


class Engine(Protocol):
    def pdf(self, source: str) -> bytes: ...

    def uncovered(self, text: str) -> set[str]:
        """The characters for which no font has a glyph."""


def source_format(engine: str) -> str:
    if engine not in SOURCE_FORMATS:
        raise InputError(
            f"unknown engine {engine}", did_you_mean(engine, SOURCE_FORMATS, "Use typst or latex.")
        )
    return SOURCE_FORMATS[engine]


def engine_named(engine: str, fonts: Sequence[Path] = ()) -> Engine:
    return Typst(fonts) if source_format(engine) == "typst" else Latex()


class Typst:
    """The machine's own fonts are never used, so that the pages are the same everywhere."""

    def __init__(self, fonts: Sequence[Path] = ()) -> None:
        import typst

        # An empty root keeps a template from reading files. Fonts are searched by folder.
        self._folder = tempfile.TemporaryDirectory(prefix="symbayes-")
        root, copies = Path(self._folder.name, "root"), Path(self._folder.name, "fonts")
        root.mkdir()
        copies.mkdir()
        for number, font in enumerate(fonts):
            check_font(font)
            if font.is_file():
                shutil.copyfile(font, copies / f"{number}{font.suffix}")
        folders = [copies, *filter(Path.is_dir, fonts)]
        found = typst.Fonts(include_system_fonts=False, font_paths=folders)
        if fonts and not any(font.path for font in found.fonts()):
            raise InputError("holds no font that can be read", "Give a .ttf or .otf file.", str(fonts[0]))
        self._compiler = typst.Compiler(root=root, font_paths=found)
        self._error = typst.TypstError
        self._covered: set[str] = set()

    def pdf(self, source: str) -> bytes:
        try:
            made = self._compiler.compile(source.encode(), timestamp=0, pdf_tags=False)
        except self._error as error:
            remedy = "If you have templates of your own, look there first. Otherwise try --engine latex."
            raise InputError(f"the PDF could not be made: {error.message}", remedy) from None
        assert isinstance(made, bytes)
        if len(source) > _LARGE_SOURCE:
            for _ in range(_CACHED_RUNS):
                self._compiler.compile(b" ", format="svg")
        return made

    def uncovered(self, text: str) -> set[str]:
        unusual = {c for c in set(text) if c > "\xff" and not c.isspace()} - self._covered
        missing = self._missing(sorted(unusual))
        self._covered |= unusual - missing
        return missing

    def _missing(self, characters: Sequence[str]) -> set[str]:
        """Typst draws a box for a missing glyph without a word, except when it makes PDF/A."""
        if not characters:
            return set()
        try:
            probe = f"#{quoted(' '.join(characters))}"
            self._compiler.compile(probe.encode(), timestamp=0, pdf_standards="a-2b")
        except self._error:
            half = len(characters) // 2
            return (
                self._missing(characters[:half]) | self._missing(characters[half:]) if half else {*characters}
            )
        return set()


def check_font(font: Path) -> None:
    note_input(font)
    if not (font.is_dir() or (font.is_file() and font.suffix.lower() in _FONT_SUFFIXES)):
        raise InputError(
            "no such font file", "Give --font a .ttf or .otf file, or a folder of them.", str(font)
        )


class Latex:
    def __init__(self) -> None:
        if not shutil.which("pdflatex"):
            raise InputError("pdflatex is not installed", "Install TeX, or leave out --engine latex.")

    def pdf(self, source: str) -> bytes:
        # The date is fixed so that the bytes are; TeX may open no file outside its folder.
        fixed = {"SOURCE_DATE_EPOCH": "0", "FORCE_SOURCE_DATE": "1", "openin_any": "p", "openout_any": "p"}
        command = [
            "pdflatex",
            "-no-shell-escape",
            "-interaction=nonstopmode",
            "-halt-on-error",
            "-jobname=page",
        ]
        with tempfile.TemporaryDirectory(prefix="symbayes-") as folder:
            Path(folder, "page.tex").write_text(source, encoding="utf-8")
            for _ in range(2):
                try:
                    run = subprocess.run(
                        [*command, r"\pdftrailerid{}\input{page.tex}"],
                        cwd=folder,
                        env=os.environ | fixed,
                        stdin=subprocess.DEVNULL,
                        capture_output=True,
                        timeout=_LATEX_SECONDS,
                    )
                except subprocess.TimeoutExpired:
                    raise InputError("pdflatex did not finish", "Leave out --engine latex.") from None
                log = run.stdout.decode(errors="replace")
                if run.returncode:
                    cause = re.search(r"^! ?(.*)", log, re.MULTILINE)
                    remedy = "Leave out --engine latex, or use --format tex and run pdflatex to see its log."
                    raise InputError(f"pdflatex failed: {cause[1] if cause else log[-200:]}", remedy)
                if "widths have changed" not in log:
                    break
            return Path(folder, "page.pdf").read_bytes()

    def uncovered(self, text: str) -> set[str]:
        return tex_letters.uncovered(text)


def merged(documents: Iterable[bytes], target: Path) -> None:
    """Write PDF files as one."""
    parts = iter(documents)
    first, second = next(parts), next(parts, None)
    if second is None:
        target.write_bytes(first)
        return
    from pypdf import PdfReader, PdfWriter

    whole = PdfWriter()
    for document in chain((first, second), parts):
        reader = PdfReader(BytesIO(document))
        for page in reader.pages:
            whole.add_page(page)
        whole.reset_translation(reader)
        reader.close()
    whole.write(target)


def missing_glyphs(characters: Iterable[str], remedy: str) -> str:
    return f"No font has {' '.join(sorted(characters)[:20])}, so each is printed as a box. {remedy}"

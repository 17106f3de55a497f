"""Worked results under their headings, as text for a terminal or as a file."""

import warnings
from dataclasses import dataclass

from symbayes.derivation import Item
from symbayes.errors import InputError
from symbayes.render import formats, terminal

FORMATS = ("text", *formats.having("report"))


@dataclass(frozen=True)
class Section:
    """`heading` is Markdown. `model` goes into a comment, by which `check` can verify the section."""

    heading: str
    items: tuple[Item, ...]
    model: str = ""


@dataclass(frozen=True)
class Report:
    title: str
    sections: tuple[Section, ...]

    def written(self, format: str, width: int) -> str:
        """As a whole file of text. Only the terminal's format heeds the width."""
        format = formats.named(format, FORMATS)
        if format == "pdf":
            raise InputError("a PDF is not text", 'Use save("name.pdf").')
        if format == "text":
            return "\n\n".join(_in_terminal(section, width) for section in self.sections) + "\n"
        source = self._source(format)
        if format == "tex":
            from symbayes.render.formats.tex_letters import uncovered

            _warn_of(uncovered(source))
        return source

    def content(self, format: str, width: int) -> bytes:
        if formats.named(format, FORMATS) != "pdf":
            return self.written(format, width).encode()
        from symbayes.render.pdf import Typst

        source, compiler = self._source("typst"), Typst()
        _warn_of(compiler.uncovered(source))
        return compiler.pdf(source)

    def _source(self, format: str) -> str:
        from symbayes.render.writer import writer

        pages = writer(format)
        return pages.document(self.title, pages.page("report", report=self).rstrip())


def _in_terminal(section: Section, width: int) -> str:
    heading = terminal.markdown(section.heading, width)
    rule = "─" * max(map(terminal.columns, heading.split("\n")))
    return f"{heading}\n{rule}\n\n{terminal.items(section.items, width)}"


def _warn_of(missing: set[str]) -> None:
    from symbayes.render.pdf import missing_glyphs

    if missing:
        warnings.warn(missing_glyphs(missing, "The html format uses the browser's fonts."), stacklevel=4)

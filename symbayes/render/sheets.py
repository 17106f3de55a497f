"""A quiz on paper: problem sheets, solutions, and a compact key for the grader.

Versions are typeset one by one, which any process can do, and then assembled into files.
"""

import re
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from pathlib import Path

from markupsafe import Markup

from symbayes.io.output import safe_name
from symbayes.quizzes.key_schema import Kind
from symbayes.quizzes.paper import Part, Quiz, Version
from symbayes.quizzes.repeats import with_working_once
from symbayes.render import pdf
from symbayes.render.formats import having, tex_letters
from symbayes.render.prose import phrase_width, plain, printable
from symbayes.render.templates import cached_until_reload
from symbayes.render.writer import Writer, writer

FORMATS = having("sheets")

_BATCH_CHARACTERS = 400_000
"""How much source is compiled at once. Typst's memory grows with it."""
_SHEETS = {"problems": "problem_sheet", "solutions": "solution_sheet"}
_MOST_LINES = 26
_LONGEST_KEY = 160
_FRACTION = re.compile(r"(?<=[$(\[-])\\frac\{(\d+)\}\{(\d+)\}(?=\$|,|\\right| \\approx| =)")
_OPTION_LETTER = 2.8


@dataclass(frozen=True)
class Typeset:
    """One version in one format. `id` and `name` are still plain text."""

    id: str
    name: str
    is_student: bool
    points: float
    problems: Markup
    solutions: Markup
    key: Markup

    @property
    def label(self) -> str:
        return f"{'ID' if self.is_student else 'Version'} {self.id}"


def check_options(formats: Sequence[str], engine: str = "typst", fonts: Sequence[Path] = ()) -> None:
    """Refuse, before any work is done, what `assemble` would refuse."""
    if pdf.source_format(engine) == "tex" and "pdf" in formats:
        pdf.Latex()
    for font in fonts:
        pdf.check_font(font)


def typeset(quiz: Quiz, version: Version, format: str, engine: str = "typst") -> Typeset:
    pages = _writer(_source_format(format, engine), quiz.templates)
    version = with_working_once(version)
    problems, solutions, key = (
        _macro(pages, name, quiz, version) for name in ("problems", "solutions", "key")
    )
    name = version.student.name if version.student else ""
    return Typeset(version.id, name, version.student is not None, version.points, problems, solutions, key)


def assemble(
    quiz: Quiz,
    papers: Sequence[Typeset],
    format: str,
    folder: Path,
    *,
    separate: bool = False,
    engine: str = "typst",
    fonts: Sequence[Path] = (),
    progress: Callable[[int], object] | None = None,
) -> list[str]:
    """Write the files into the folder, and return any warnings.

    They are problems, solutions and answers; with `separate`, the first two are folders with a file for
    each version. `progress` is told of each further number of versions done.
    """
    source_format = _source_format(format, engine)
    pages = _writer(source_format, quiz.templates)
    compiler = pdf.engine_named(engine, fonts) if format == "pdf" else None
    warnings: list[str] = []
    if compiler or format == "tex":
        uncovered = compiler.uncovered if compiler else tex_letters.uncovered
        papers, warnings = _printable(quiz, papers, uncovered, source_format)
    binder = _Binder(quiz, pages, compiler, format)

    for kind in _SHEETS:
        # Solutions are most of the work.
        tell = progress if progress and kind == "solutions" else lambda count: None
        if separate:
            (folder / kind).mkdir(exist_ok=True)
            for paper, name in zip(papers, _file_names(papers), strict=True):
                binder.write(binder.sheets(kind, [paper], tell), folder / kind / name)
        else:
            binder.write(binder.sheets(kind, papers, tell), folder / kind)
    keys = _batches(papers, lambda paper: len(paper.key)) if compiler else [papers]
    binder.write((_macro(pages, "key_sheet", quiz, batch) for batch in keys), folder / "answers")
    return warnings


@dataclass(frozen=True)
class _Binder:
    quiz: Quiz
    pages: Writer
    compiler: pdf.Engine | None
    format: str

    def sheets(self, kind: str, papers: Sequence[Typeset], tell: Callable[[int], object]) -> Iterator[Markup]:
        """The sheets, in as many parts as the compiler needs."""
        batches = _batches(papers, lambda paper: len(getattr(paper, kind))) if self.compiler else [papers]
        for batch in batches:
            sheets = (
                _macro(self.pages, _SHEETS[kind], self.quiz, paper, paper is papers[-1]) for paper in batch
            )
            yield Markup("\n\n").join(sheets)
            tell(len(batch))

    def write(self, bodies: Iterator[Markup], stem: Path) -> None:
        sources = (
            self.pages.document(self.quiz.title, body, self.quiz.paper, sheets=True) for body in bodies
        )
        target = stem.with_name(f"{stem.name}.{self.format}")
        if self.compiler:
            pdf.merged(map(self.compiler.pdf, sources), target)
        else:
            target.write_bytes("".join(sources).encode())


def _batches(papers: Sequence[Typeset], size: Callable[[Typeset], int]) -> list[Sequence[Typeset]]:
    count = max(1, _BATCH_CHARACTERS // max(1, *map(size, papers)))
    return [papers[start : start + count] for start in range(0, len(papers), count)]


def _file_names(papers: Sequence[Typeset]) -> Iterator[str]:
    """Ids that differ only in letter case would be one file on Windows and macOS."""
    taken = set()
    for number, paper in enumerate(papers, 1):
        name = safe_name(paper.id)
        name = f"{name}.{number}" if name.lower() in taken else name
        taken.add(name.lower())
        yield name


def _printable(
    quiz: Quiz, papers: Sequence[Typeset], uncovered: Callable[[str], set[str]], format: str
) -> tuple[list[Typeset], list[str]]:
    """The papers, with the id in place of each name that no font covers, and warnings that say so."""
    missing = uncovered(printable("".join(paper.name for paper in papers)))
    unprintable = {paper.id: paper.name for paper in papers if missing & set(printable(paper.name))}
    remedy = "Supply a font with --font FILE" + (
        "; only the PDF from Typst uses it." if format == "tex" else "."
    )
    where = "LaTeX's sheet" if format == "tex" else "the PDF"
    warnings = []
    if unprintable:
        listed = ", ".join(f"{printable(name)} ({id})" for id, name in unprintable.items())
        warnings.append(
            f"No font has the letters of {listed}, so {where} has the id in place of the name. {remedy}"
        )
    characters = set(quiz.title + quiz.course + quiz.date + quiz.instructions)
    for paper in papers:
        characters.update(
            *(text for text in (paper.id, paper.solutions, paper.problems) if not text.isascii())
        )
    if elsewhere := uncovered(printable(" ".join(characters))):
        warnings.append(pdf.missing_glyphs(elsewhere, remedy))
    return [replace(paper, name=paper.id) if paper.id in unprintable else paper for paper in papers], warnings


def _source_format(format: str, engine: str) -> str:
    return pdf.source_format(engine) if format == "pdf" else format


def _macro(pages: Writer, name: str, *arguments: object) -> Markup:
    return pages.macro(name, *arguments, template=f"sheets{pages.suffix}")


@cached_until_reload
def _writer(format: str, templates: tuple[Path, ...]) -> Writer:
    pages = writer(format, templates)
    pages.environment.filters |= {
        "amount": lambda points: f"{points:g}",
        "in_points": lambda points: f"{points:g} point{'s' * (points != 1)}",
        "room": lambda part: min(part.lines, _MOST_LINES),
        "answer_width": _answer_width,
        "short_key": _short_key,
    }
    pages.environment.tests["with_short_options"] = _has_short_options
    return pages


def _answer_width(part: Part) -> int:
    """The length in ems of the line for the final answer, which some parts do without."""
    if part.kind in (Kind.CHOICE, Kind.WRITTEN) or part.table:
        return 0
    return 9 if part.kind is Kind.NUMBER else 18


def _has_short_options(part: Part) -> bool:
    """Whether they all fit on one line."""
    room = Writer.room / max(4, len(part.choices)) - _OPTION_LETTER
    return 0 < len(part.choices) <= 5 and all(phrase_width(choice.text) < room for choice in part.choices)


def _short_key(part: Part) -> str:
    is_short = part.key and (part.kind is not Kind.WRITTEN or len(plain(part.key)) <= _LONGEST_KEY)
    return _FRACTION.sub(r"\1/\2", part.key) if is_short else "*see the solution*"

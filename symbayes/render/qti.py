"""A QTI 1.2 package for Canvas: one quiz, with a group for each part that draws one version."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from fractions import Fraction
from hashlib import sha256
from pathlib import Path
from zipfile import ZIP_DEFLATED, ZipFile, ZipInfo

from markupsafe import Markup

from symbayes.derivation import Note
from symbayes.expr.build import rational
from symbayes.expr.numbers import decimal_text
from symbayes.quizzes.key_schema import Kind
from symbayes.quizzes.paper import Blank, Part, Question, Quiz, Version
from symbayes.render import lms
from symbayes.render.templates import cached_until_reload

FILE = "canvas.zip"
_CANVAS_PLACES = 4
_FURTHER_PLACES = 4
_TYPES = {Kind.NUMBER: "numerical", Kind.NUMBERS: "blanks", Kind.CHOICE: "choice", Kind.WRITTEN: "essay"}


class _Canvas(lms.LmsHtml):
    folders = ("qti", "lms", "html", "svg")
    file_prefix = "%24IMS-CC-FILEBASE%24/figures/"


@cached_until_reload
def _writer(templates: tuple[Path, ...]) -> _Canvas:
    pages = _Canvas(templates)
    pages.environment.filters |= {"margin": _margin, "spellings": _spellings}
    return pages


def _ident(*names: object) -> str:
    """Canvas replaces whatever it has imported under the same ident."""
    return "i" + sha256(repr(names).encode()).hexdigest()[:31]


def typeset(quiz: Quiz, version: Version) -> list[lms.Entry]:
    pages = _writer(quiz.templates)
    return [_entry(pages, quiz, version, q, part) for q in version.questions for part in q.parts]


def _entry(pages: _Canvas, quiz: Quiz, version: Version, question: Question, original: Part) -> lms.Entry:
    part, warnings = lms.adapted(version, question, original, "Canvas")
    where = f"Part {part.label} ({question.exercise})"
    if part.kind is Kind.NUMBER and (part.decimals or 0) > _CANVAS_PLACES:
        part = _rescaled(part)
        warnings += (
            f"{where}: Canvas keeps four decimals, so small answers are asked for times a power of 10.",
        )
    if part.kind is Kind.NUMBERS:
        warnings += (
            f"{where}: Canvas compares several numbers as text, so it takes only rightly rounded ones.",
        )
    if question.parts[1:]:
        warnings += ("Canvas draws each part of a problem apart, so each is shown with a story of its own.",)
    field = Markup("[\0]") if part.kind is Kind.NUMBERS else ""
    text, files = pages.with_files("question", question, [part], field)
    for place in range(1, len(part.blanks) + 1):
        text = text.replace("\0", f"blank{place}", 1)
    solution, figures = pages.with_files("solution", [part])
    pool = f"{part.label}. {question.title}"
    ident, title = _ident(quiz.title, version.id, part.label, text), f"{pool}, version {version.id}"
    xml = pages.macro(_TYPES[part.kind], ident, title, part, text, solution, template="items.xml")
    return lms.Entry(pool, part.points, str(xml), files | figures, warnings)


def _rescaled(part: Part) -> Part:
    shift = (part.decimals or 0) - _CANVAS_PLACES + 1
    blank = replace(part.blanks[0], value=float(Fraction(str(part.blanks[0].value)) * 10**shift))
    told = Note(f"Multiply your answer by $10^{{{shift}}}$ before you enter it.")
    return replace(part, blanks=(blank,), decimals=_CANVAS_PLACES - 1, prompt=(*part.prompt, told))


def _margin(part: Part) -> list[str]:
    """The key, then the two ends. Canvas takes them to be equally far from it."""
    places, tolerance = part.decimals or 0, part.tolerance or 0
    centre = lms.decimal(part.blanks[0].value, places)
    exact = max(len(centre.partition(".")[2]), places + 1)
    return [centre, *(decimal_text(Fraction(centre) + gap, exact) for gap in (-tolerance, tolerance))]


def _spellings(blank: Blank, places: int) -> list[str]:
    """The ways to type a number rightly: to the places asked for or a few more, or as its fraction."""

    def typed() -> Iterator[str]:
        for more in range(_FURTHER_PLACES + 1):
            full = decimal_text(blank.value, places + more)
            for text in (full, full.rstrip("0").rstrip(".") if "." in full else full):
                yield from (text, text.replace(".", ","), text.removeprefix("0") if "." in text else text)
        if blank.exact and (exact := rational(blank.exact)) is not None:
            yield str(exact)

    return list(dict.fromkeys(typed()))


def assemble(quiz: Quiz, versions: Sequence[Sequence[lms.Entry]], folder: Path) -> list[str]:
    pages, pools = _writer(quiz.templates), lms.pools(versions)
    figures = {name: svg for entries in versions for entry in entries for name, svg in entry.files.items()}
    ident = _ident(quiz.title, quiz.seed, *(entries[0].xml for entries in pools.values()))
    groups = [(pool, entries[0].points, [Markup(e.xml) for e in entries]) for pool, entries in pools.items()]
    points = sum(points for _, points, _ in groups)

    def filled(macro: str, *arguments: object) -> str:
        return pages.macro(macro, ident, *arguments, template="package.xml")

    contents = {
        "imsmanifest.xml": filled("manifest", list(figures)),
        f"{ident}/{ident}.xml": filled("assessment", quiz, groups),
        f"{ident}/assessment_meta.xml": filled("settings", quiz, points),
        **{f"figures/{name}": svg for name, svg in figures.items()},
    }
    with ZipFile(folder / FILE, "w") as package:
        for name, text in contents.items():
            # A ZipInfo has a fixed date, so the same quiz gives the same bytes.
            package.writestr(ZipInfo(name), text.encode(), ZIP_DEFLATED)
    return lms.warnings_of(versions)

"""Moodle XML: a category for each problem, with a question for each version."""

import re
from base64 import b64encode
from collections.abc import Iterator, Sequence
from fractions import Fraction
from math import lcm
from pathlib import Path

from markupsafe import Markup

from symbayes.quizzes.key_schema import Kind
from symbayes.quizzes.paper import Part, Question, Quiz, Version
from symbayes.render import lms
from symbayes.render.templates import cached_until_reload

FILE = "moodle.xml"
_LIKE_A_FIELD = re.compile(r"\{(?=\d*:[A-Z]|#\d)")
_FIELD = "\0"


class _Moodle(lms.LmsHtml):
    folders = ("moodle", "lms", "html", "svg")
    file_prefix = "@@PLUGINFILE@@/"


@cached_until_reload
def _writer(templates: tuple[Path, ...]) -> _Moodle:
    pages = _Moodle(templates)
    pages.environment.filters["base64"] = lambda text: Markup(b64encode(text.encode()).decode())
    return pages


def typeset(quiz: Quiz, version: Version) -> list[lms.Entry]:
    pages = _writer(quiz.templates)
    return [entry for question in version.questions for entry in _entries(pages, version, question)]


def _entries(pages: _Moodle, version: Version, question: Question) -> Iterator[lms.Entry]:
    """A cloze question cannot hold an essay, so a problem with both has two pools."""
    adapted = [lms.adapted(version, question, part, "Moodle") for part in question.parts]
    warnings = tuple(warning for _, some in adapted for warning in some)
    marked = [part for part, _ in adapted if part.kind is not Kind.WRITTEN]
    written = [part for part, _ in adapted if part.kind is Kind.WRITTEN]
    pool = f"{question.number}. {question.title}"
    if marked and written:
        warnings += (
            f"In Moodle, the written parts of problem {question.number} have a category of their own.",
        )
    for parts, name in ((marked, pool), (written, f"{pool} (written)" if marked else pool)):
        if parts:
            xml = _question(pages, f"{name}, version {version.id}", question, parts)
            yield lms.Entry(name, sum(part.points for part in parts), xml, {}, warnings)


def _question(pages: _Moodle, name: str, question: Question, parts: Sequence[Part]) -> str:
    lone = {Kind.NUMBER: "numerical", Kind.CHOICE: "multichoice"}.get(parts[0].kind, "cloze")
    kind = "essay" if parts[0].kind is Kind.WRITTEN else "cloze" if parts[1:] else lone
    text, files = pages.with_files("question", question, parts, Markup(_FIELD) if kind == "cloze" else "")
    if kind == "cloze":
        fields = _fields(pages, parts)
        text = Markup(re.sub(_FIELD, lambda _: next(fields), _LIKE_A_FIELD.sub("&#123;", text)))
    solution = pages.with_files("solution", parts)
    return str(pages.macro(kind, name, parts, (text, files), solution, template="moodle.xml"))


def _fields(pages: _Moodle, parts: Sequence[Part]) -> Iterator[str]:
    """Weights must be whole numbers, so all are scaled up together where one is not."""
    counts = [1 if part.choices else len(part.blanks) for part in parts]
    shares = [Fraction(part.points).limit_denominator(100) / n for part, n in zip(parts, counts, strict=True)]
    scale = lcm(*(share.denominator for share in shares))
    for part, share in zip(parts, shares, strict=True):
        weight = max(1, int(share * scale))
        if part.choices:
            options = (
                _alternative(c.correct, _escaped(pages.with_files("option", c)[0]), pages.inline(c.feedback))
                for c in part.choices
            )
            yield f"{{{weight}:MCV:{'~'.join(options)}}}"
        else:
            for place in range(len(part.blanks)):
                yield f"{{{weight}:NM:{'~'.join(_numbers(pages, part, place))}}}"


def _numbers(pages: _Moodle, part: Part, place: int) -> Iterator[str]:
    """Moodle takes the first that matches, so the right one leads."""
    places, tolerance = part.decimals or 0, part.tolerance or 0
    margin, right = lms.decimal(tolerance, places), part.blanks[place].value
    yield _alternative(True, f"{lms.decimal(right, places)}:{margin}", "")
    for wrong in part.wrong_answers:
        if abs(wrong.values[place] - right) > 2 * tolerance:
            number = f"{lms.decimal(wrong.values[place], places)}:{margin}"
            yield _alternative(False, number, pages.inline(wrong.feedback))


def _alternative(correct: bool, answer: str, feedback: str) -> str:
    return ("=" if correct else "%0%") + answer + (f"#{_escaped(feedback)}" if feedback else "")


def _escaped(html: str) -> str:
    """For a cloze field, in which Moodle decodes entities once."""
    return str(html).replace("&", "&amp;").replace("}", r"\}").replace("#", r"\#").replace("~", "&#126;")


def assemble(quiz: Quiz, versions: Sequence[Sequence[lms.Entry]], folder: Path) -> list[str]:
    pages = _writer(quiz.templates)
    with (folder / FILE).open("w", encoding="utf-8", newline="\n") as file:
        file.write('<?xml version="1.0" encoding="UTF-8"?>\n<quiz>\n')
        for pool, entries in lms.pools(versions).items():
            path = "/".join(_category(name) for name in (quiz.title, pool))
            file.write(str(pages.macro("category", path, template="moodle.xml")) + "\n")
            file.writelines(f"{entry.xml}\n" for entry in entries)
        file.write("</quiz>\n")
    return lms.warnings_of(versions)


def _category(name: str) -> str:
    """A doubled slash is a literal one, and a space keeps it from joining the slash between two names."""
    return re.sub(r"^(?=/)|(?<=/)$", " ", " ".join(name.split()).replace("/", "//")) or "Quiz"

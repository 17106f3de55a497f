"""Where the mathematics is in a document, and its tokens."""

import re
from bisect import bisect_right
from collections.abc import Iterator
from dataclasses import dataclass, field
from functools import cache
from pathlib import Path

from symbayes import limits
from symbayes.checker.reading import masks
from symbayes.checker.reading.definitions import DEFINERS, argument_at, define
from symbayes.checker.reading.document import ModelComment
from symbayes.errors import InputError, Source
from symbayes.io.text import read_source
from symbayes.parsing.tokens import Token, written_tokens
from symbayes.written.macros import Macro
from symbayes.written.markup import without_markup

_DISPLAYS = "equation|align|alignat|flalign|gather|eqnarray|multline|displaymath|math|dmath|aligned|split"
_LANDMARK = re.compile(
    rf"""(?P<definition>{DEFINERS})
    | \\(?:input|include|subfile)\s*\{{(?P<input>[^{{}}\n]*)\}}
    | (?P<opening>\\begin\s*\{{(?P<environment>(?:{_DISPLAYS})\*?)\}} | \\\[ | \\\( | \$\$?)
    | \\(?P<command>[A-Za-z]+) | \\[\s\S]""",
    re.VERBOSE,
)
_OPENS_DISPLAY = re.compile(rf"\s*(?:\\begin\s*\{{(?:{_DISPLAYS})\*?\}}|\\\[|\$\$)")
_CLOSES_DISPLAY = re.compile(rf"\s*(?:\\end\s*\{{(?:{_DISPLAYS})\*?\}}|\\\])\s*")
_DEFINITION = re.compile(DEFINERS)
_PLAIN_LINES = re.compile(r"(?:^[^\n]*\S[^\n]*(?:\n|\Z))+", re.MULTILINE)
_REST_OUTSIDE = re.compile(
    r"""(?:[ ]*[=≈][ ]*(?:\$[^$\n]+\$ | [-(]*\d[\d./*+()\ -]{0,200}(?<=[\d)])(?:\\?%)?
        (?=[ ]*(?:[=≈,;\n]|\.(?!\d)|\\\\|\Z|and\b|so\b))))+""",
    re.VERBOSE,
)
"""The rest of `$P(A)$ = $1/2$ = 0.5`, whose relations stand outside the dollars."""
_FILES = 200


class Page:
    """A source, with its comments and code blanked out in `text`."""

    def __init__(self, source: Source, tex: bool) -> None:
        self.source, self.tex = source, tex
        self.text = masks.masked_tex(source.text) if tex else masks.masked_markdown(source.text)
        self.body = max(0, self.text.find("\\begin{document}"))
        self._line_ends = [match.start() for match in re.finditer("\n", source.text)]

    def line_of(self, position: int) -> int:
        return self.source.first_line + bisect_right(self._line_ends, position - 1)


@dataclass
class Region:
    """A formula with its delimiters, or a paragraph of plain text. One with a `fault` has no tokens."""

    page: Page
    start: int
    end: int
    displayed: bool = True
    plain: bool = False
    one_formula: bool = False
    """Whether every row continues the one before, as in `multline`."""
    tokens: list[Token] = field(default_factory=list)
    fault: InputError | None = None


def regions_of(source: Source, folder: Path | None) -> list[Region | ModelComment]:
    """In the order of reading, with the files that `\\input` names in their places."""
    suffix = Path(source.name).suffix.lower()
    tex = suffix in (".tex", ".ltx", ".latex", ".rnw") or (
        suffix != ".md" and "\\begin{document}" in source.text
    )
    page = Page(source, tex)
    found = _Finder(folder).regions(page)
    if (
        tex
        and not any(isinstance(region, Region) for region in found)
        and "\\begin{document}" not in source.text
    ):
        page = Page(source, tex=False)
        page.text = masks.masked_tex(source.text)
        return _Finder(folder).regions(page)
    return found


@cache
def _closing(delimiter: str, others: tuple[str, ...]) -> re.Pattern[str]:
    """The closing delimiter, or else what shows that it is missing."""
    stops = {"$": r"\n[ \t]*\n", "$$": r"\Z"}.get(delimiter) or re.escape(delimiter)
    ends = {"$": "$", "$$": "$$", "\\[": "\\]", "\\(": "\\)"}.get(delimiter) or delimiter.replace(
        "begin", "end"
    )
    closers = "|".join([re.escape(ends), *(rf"\\{re.escape(other)}(?![A-Za-z])" for other in others)])
    return re.compile(rf"(?P<end>{closers})|(?P<stop>{stops})|\\(?:text[a-z]*|mbox)\{{[^{{}}]*\}}|\\[\s\S]")


class _Finder:
    def __init__(self, folder: Path | None) -> None:
        self.folder = folder.resolve() if folder else None
        self.macros: dict[str, Macro] = {}
        self.closers: tuple[str, ...] = ()
        """The author's shorthands for ending a display."""
        self.included: list[Path] = []
        self.bytes_left = limits.TEXT_BYTES

    def regions(self, page: Page) -> list[Region | ModelComment]:
        placed: list[tuple[int, Region | ModelComment]] = [
            (start, ModelComment(Source(page.source.name, text, page.line_of(start))))
            for start, text in masks.model_comments(page.source.text)
        ]
        formulas = list(self._delimited(page))
        placed += formulas
        if not page.tex:
            placed += self._undelimited(
                page, [region for _, region in formulas if isinstance(region, Region)]
            )
        return [region for _, region in sorted(placed, key=lambda pair: pair[0])]

    def _delimited(self, page: Page) -> Iterator[tuple[int, Region | ModelComment]]:
        position = 0
        while match := _LANDMARK.search(page.text, position):
            start, position = match.span()
            region = None
            if match["definition"]:
                position = self._define(page.text, start)
            elif match["input"] is not None and page.tex:
                yield from ((start, region) for region in self._input(page, match))
            elif start < page.body:
                continue
            elif match["opening"]:
                region = self._formula(page, match, re.sub(r"\s", "", match["opening"]))
            elif match["command"] in self.macros:
                region = self._shorthand(page, match)
            if region:
                position = region.end
                yield start, region

    def _define(self, text: str, start: int) -> int:
        end = define(text, start, self.macros)
        name, macro = next(reversed(self.macros.items()), ("", Macro(0, "")))
        if _CLOSES_DISPLAY.fullmatch(macro.body) and name not in self.closers and len(self.closers) < 20:
            self.closers += (name,)
        return end

    def _shorthand(self, page: Page, call: re.Match[str]) -> Region | None:
        """A macro that opens a display, or is a whole one."""
        macro = self.macros[call["command"]]
        opening = _OPENS_DISPLAY.match(macro.body)
        if opening is None:
            return None
        if not macro.arguments:
            return self._formula(page, call, re.sub(r"\s", "", opening[0]))
        start = end = call.end()
        for _ in range(macro.arguments):
            start, end = end, argument_at(page.text, end)[1]
        return self._with_tokens(Region(page, call.start(), end), start + 1, end - 1)

    def _formula(self, page: Page, opening: re.Match[str], delimiter: str) -> Region | None:
        marks = _closing(delimiter, self.closers).finditer(page.text, opening.end())
        closing = next((mark for mark in marks if mark.lastgroup), None)
        closed = closing is not None and closing.lastgroup == "end"
        if delimiter == "$" and not page.tex and not (closing and closed and _is_math(opening, closing)):
            return None
        displayed = delimiter not in ("$", "\\(", "\\begin{math}")
        if closing is None or not closed:
            fault = InputError(f"this {delimiter} is never closed", "Close the formula.")
            return Region(page, *opening.span(), displayed, fault=fault)
        region = Region(page, opening.start(), closing.end(), displayed, one_formula="multline" in delimiter)
        if delimiter == "$" and (rest := _REST_OUTSIDE.match(page.text, region.end)):
            region.end = rest.end()
            return self._with_tokens(region, opening.end(), region.end)
        start = argument_at(page.text, opening.end())[1] if "alignat" in delimiter else opening.end()
        return self._with_tokens(region, start, closing.start())

    def _with_tokens(self, region: Region, start: int, end: int) -> Region:
        text = region.page.text[start:end]
        if not region.page.tex:
            text = masks.without_math_comments(text)
        position, pieces = 0, []
        while definition := _DEFINITION.search(text, position):
            after = self._define(text, definition.start())
            pieces += [text[position : definition.start()], masks.blanked(text[definition.start() : after])]
            position = after
        return self._cleaned(region, "".join([*pieces, text[position:]]), start)

    def _cleaned(self, region: Region, text: str, offset: int) -> Region:
        tokens = [
            Token(kind, typed, start + offset, end + offset, spaced)
            for kind, typed, start, end, spaced in written_tokens(text, 0, len(text))
        ]
        try:
            region.tokens = without_markup(region.page.source, tokens, self.macros, region.plain)
        except InputError as fault:
            region.fault = fault
        return region

    def _undelimited(self, page: Page, formulas: list[Region]) -> Iterator[tuple[int, Region]]:
        """The paragraphs of plain text, less the lines that hold delimited mathematics."""
        lines = page.text.split("\n")
        for region in formulas:
            first, last = (
                page.line_of(end) - page.source.first_line for end in (region.start, region.end - 1)
            )
            for number in range(first, last + 1):
                if lines[number].strip():
                    lines[number] = " " * len(lines[number])
        text = "\n".join(masks.without_layout(lines, markdown=page.source.name.lower().endswith(".md")))
        for paragraph in _PLAIN_LINES.finditer(text):
            if re.search(r"[=~<>≈∝∼≤≥≠≔≡]|\\(?:propto|approx|sim)", paragraph[0]):
                region = Region(page, *paragraph.span(), plain=True)
                yield paragraph.start(), self._cleaned(region, paragraph[0], region.start)

    def _input(self, page: Page, match: re.Match[str]) -> list[Region | ModelComment]:
        try:
            return self.regions(Page(self._included(match["input"].strip()), tex=True))
        except InputError as fault:
            # A missing preamble shows itself in the formulas that need its macros.
            return [] if match.start() < page.body else [Region(page, *match.span(), fault=fault)]

    def _included(self, name: str) -> Source:
        remedy = "Put its text in the document, or the file in the document's folder."
        if self.folder is None or "\0" in name or len(name) > 200:
            raise InputError(f"\\input{{{name}}} is not read", remedy)
        path = (self.folder / (name if Path(name).suffix else f"{name}.tex")).resolve()
        if not path.is_relative_to(self.folder):
            raise InputError(
                f"\\input{{{name}}} lies outside the document's folder, so it is not read", remedy
            )
        if not path.is_file():
            raise InputError(f"\\input{{{name}}} names no file", remedy)
        if path in self.included:
            raise InputError(f"\\input{{{name}}} was read once already", "Include each file once.")
        self.included.append(path)
        self.bytes_left -= path.stat().st_size
        if len(self.included) > _FILES or self.bytes_left < 0:
            raise InputError("the included files pass the limit on number or size", "Check them separately.")
        return read_source(path)


def _is_math(opening: re.Match[str], closing: re.Match[str]) -> bool:
    """In Markdown, "$5 and $7" is prose."""
    text = opening.string
    inside = text[opening.end() : closing.start()]
    if text[closing.end() : closing.end() + 1].isdigit():
        return False
    return inside == inside.strip() or bool(
        re.search(r"[\\=^_]", inside) and not re.match(r"[\d.,]+ [a-z]{2}", inside)
    )

"""Prose, formulas, derivations and figures in one output format.

To add a format, subclass `Writer` in formats/NAME.py, as `WRITER`, and give it templates/NAME/.
templates/tex/ is a whole model: `blocks` has one macro for each kind of thing on a page, `document`
wraps a file, and `sheets`, `handout` and `report` serve `quiz`, `handout` and `derive`.
"""

from __future__ import annotations

import textwrap
from abc import ABC, abstractmethod
from collections.abc import Iterable, Sequence
from functools import cache, lru_cache, partial
from importlib import import_module
from pathlib import Path
from typing import ClassVar

from markupsafe import Markup

from symbayes.derivation import Cell, Derivation, Item, Note, Table
from symbayes.expr.latex import latex
from symbayes.expr.tree import Node
from symbayes.figures import Figure
from symbayes.render import prose, rows, tables, templates
from symbayes.render.answers import closing
from symbayes.render.drawing.layout import drawn
from symbayes.render.math.breaking import broken, fits
from symbayes.render.math.checking import checked

_CODE_COLUMNS = 84


@templates.cached_until_reload
def writer(format: str, template_folders: tuple[Path, ...] = ()) -> Writer:
    made: Writer = import_module(f"symbayes.render.formats.{format}").WRITER(template_folders)
    return made


class Writer(ABC):
    """Methods return `Markup`, which templates leave as it is; they escape every other value."""

    folders: ClassVar[tuple[str, ...]]
    """Where in templates/ to look."""
    suffix: ClassVar[str]
    figure_template: ClassVar[str]
    """The template whose `picture` macro draws shapes. A format without one overrides `figure`."""
    room: ClassVar[float] = 41.0
    """The width of a line, in ems."""
    seam: ClassVar[str] = " "
    """What lets a line break inside a long formula."""

    def __init__(self, template_folders: Sequence[Path] = ()) -> None:
        self.template_folders = template_folders
        self.environment = templates.environment(self.folders, template_folders, self.text)
        shared = (
            self.markdown,
            self.math,
            self.formula,
            self.items,
            self.derivation,
            self.table,
            self.figure,
        )
        self.environment.globals |= {method.__name__: partial(method) for method in shared}
        # Stories, steps and figures repeat from version to version.
        self.inline = lru_cache(maxsize=4096)(self._inline)
        self.option = lru_cache(maxsize=1024)(self._option)
        self.picture = lru_cache(maxsize=256)(self._picture)
        self._words = lru_cache(maxsize=4096)(self.sentence)
        self._formula = lru_cache(maxsize=4096)(self._inline_formula)
        self._run = lru_cache(maxsize=256)(self._aligned)
        self._module = cache(lambda name: self.environment.get_template(name).module)
        self._steps = lru_cache(maxsize=256)(self.steps)
        self._blocks_of = lru_cache(maxsize=1024)(lambda text: self._blocks(prose.blocks(text)))
        self.environment.globals |= {
            "inline": self.inline,
            "option": self.option,
            "is_long": rows.is_long,
        }
        self.environment.filters |= {"curly": prose.curly, "plain": prose.plain, "points": _points}

    @abstractmethod
    def text(self, plain: str) -> Markup:
        """Plain text, with nothing in it acting as markup."""

    @abstractmethod
    def math(self, latex: str, display: bool = False) -> Markup:
        """A formula within a line. `display` sets it at full size."""

    def sentence(self, plain: str) -> Markup:
        """Running text, where a format may improve on the punctuation."""
        return self.text(plain)

    def run_on(self, parts: Sequence[str]) -> Markup:
        """A long formula within a paragraph, which may break between its parts."""
        size = r"\displaystyle " if parts[0].startswith(r"\displaystyle") else ""
        return Markup(
            self.seam.join(map(self.math, [parts[0], *(f"{size}{{}}{part}" for part in parts[1:])]))
        )

    def macro(self, name: str, *arguments: object, template: str = "") -> Markup:
        try:
            module = self._module(template or f"blocks{self.suffix}")
            return Markup(str.strip(getattr(module, name)(*arguments), "\n"))
        except templates.FAULTS as error:
            templates.report_fault(error, self.template_folders)

    def page(self, template: str, **context: object) -> Markup:
        """A template of this format, named without its suffix, filled in."""
        try:
            return Markup(self.environment.get_template(template + self.suffix).render(context))
        except templates.FAULTS as error:
            templates.report_fault(error, self.template_folders)

    def document(self, title: str, body: Markup, paper: str = "a4", **context: object) -> str:
        """A whole file around a body."""
        return str(self.page("document", title=title, body=body, paper=paper, **context))

    def formula(self, node: Node, display: bool = False) -> Markup:
        return self.math(latex(node), display)

    def markdown(self, text: str) -> Markup:
        if prose.is_plain(text) and text[:1].isalpha():
            return self.macro("paragraph", self.sentence(text))
        return self._blocks_of(text)

    def _option(self, markdown: str) -> Markup:
        """A phrase that stands alone, so that a formula in it can be at full size."""
        return self._phrase(prose.phrase(markdown), display=True)

    def derivation(self, derivation: Derivation, blanks: bool = False) -> Markup:
        return self.items(derivation.items + (() if blanks else closing(derivation)), blanks)

    def items(self, items: Iterable[Item], blanks: bool = False) -> Markup:
        """With `blanks`, the right of each step and the numbers in each table are left to fill in."""
        return _apart(self._item(item, blanks) for item in rows.grouped(items))

    def _item(self, item: list[rows.StepGroup] | Note | Table | Figure, blanks: bool) -> Markup:
        match item:
            case list():
                return self._run(tuple(item), blanks)
            case Note():
                return self.markdown(item.text)
            case Table():
                return self.table(item, blanks)
        return self.figure(item)

    def _aligned(self, lines: Sequence[rows.StepGroup], blanks: bool) -> Markup:
        return _apart(self._steps(tuple(block)) for block in rows.aligned(lines, self.room, blanks))

    def steps(self, block: Sequence[rows.Row]) -> Markup:
        return self.macro("steps", block)

    def table(self, table: Table, blanks: bool = False) -> Markup:
        def written(row: Sequence[str | Cell]) -> list[Markup]:
            return [self._cell(cell, blanks) for cell in row]

        columns, shrinks = tables.fitted(table, self.room)
        if shrinks and len(columns) > 2:
            return _apart(self.table(half, blanks) for half in tables.halves(table))
        body = [written(row) for row in tables.full_rows(table)]
        return self.macro("table", columns, written(table.header), body, written(table.total), shrinks)

    def _cell(self, cell: str | Cell, blanks: bool) -> Markup:
        if isinstance(cell, str):
            return self.inline(cell)
        return self.macro("blank") if blanks else self.formula(cell.shown, display=True)

    def figure(self, figure: Figure, small: bool = False) -> Markup:
        """Two `small` figures fit side by side."""
        picture = self.picture(figure, small)
        return picture if small else self.macro("figure", picture)

    def _picture(self, figure: Figure, small: bool = False) -> Markup:
        return self.macro("picture", drawn(figure, small), template=self.figure_template)

    def display(self, latex: str) -> Markup:
        """A formula on lines of its own."""
        return self.macro("display", rows.displayed(latex, self.room))

    def _inline(self, markdown: str) -> Markup:
        return self.sentence(markdown) if prose.is_plain(markdown) else self._phrase(prose.phrase(markdown))

    def _blocks(self, nodes: Iterable[prose.Element]) -> Markup:
        return _apart(map(self._block, nodes))

    def _block(self, node: prose.Element) -> Markup:
        match node.type:
            case "paragraph":
                return _apart(self._paragraph(node.children[0].children))
            case "heading":
                return self.macro("heading", int(node.tag[1]), self._phrase(node.children))
            case "bullet_list" | "ordered_list":
                start = int(node.attrs.get("start", 1)) if node.type == "ordered_list" else None
                return self.macro("list", [self._blocks(entry.children) for entry in node.children], start)
            case "blockquote":
                return self.macro("quote", self._blocks(node.children))
            case "table":
                header, *body = map(tuple, prose.table_rows(node))
                return self.table(Table(header, tuple(body)))
            case "fence" if node.info.strip() == "math":
                return self.display(checked(node.content))
            case "fence" | "code_block":
                return self.code_block(_wrapped_code(node.content))
            case "math_block" | "amsmath":
                return self.display(checked(node.content))
        return self.macro("rule")

    def code_block(self, code: str) -> Markup:
        return self.macro("code_block", code)

    def _paragraph(self, nodes: Sequence[prose.Element]) -> Iterable[Markup]:
        """A $$formula$$ may interrupt a paragraph."""
        start = 0
        for at, node in enumerate([*nodes, None]):
            if node is None or node.type == "math_inline_double":
                if text := self._phrase(nodes[start:at]).strip():
                    yield self.macro("paragraph", text)
                if node is not None:
                    yield self.display(checked(node.content))
                start = at + 1

    def _phrase(self, nodes: Iterable[prose.Element], display: bool = False) -> Markup:
        return Markup("".join([self._span(node, display) for node in nodes]))

    def _span(self, node: prose.Element, display: bool) -> Markup:
        match node.type:
            case "text":
                return self._words(node.content)
            case "math_inline" | "math_inline_double":
                return self._formula(node.content, display)
            case "em" | "strong":
                return self.macro(node.type, self._phrase(node.children))
            case "code_inline":
                return self.code(node.content)
            case "link" | "image":
                address = str(node.attrs.get("href") or node.attrs.get("src") or "")
                return self.link(address, self._phrase(node.children) or self.text(address))
            case "hardbreak":
                return self.line_break()
            case "softbreak":
                return Markup("\n")
        return self._phrase(node.children)

    def _inline_formula(self, latex: str, display: bool) -> Markup:
        formula = checked(latex)
        if fits(formula, self.room * (0.8 if display else 0.6)):
            return self.math(formula, display)
        lines = broken(formula, self.room * 0.8)
        return self.run_on([part for line in lines for part in broken(line, 8, rewrite=False)])

    def code(self, code: str) -> Markup:
        return self.macro("code", code)

    def link(self, address: str, body: Markup) -> Markup:
        return self.macro("link", address, body)

    def line_break(self) -> Markup:
        return self.macro("line_break")


def _apart(blocks: Iterable[str]) -> Markup:
    return Markup("\n\n".join(filter(None, blocks)))


def _points(points: Iterable[tuple[float, float]], between: str, form: str) -> Markup:
    return Markup(between.join(form.format(round(x, 1), round(y, 1)) for x, y in points))


def _wrapped_code(code: str) -> str:
    wrapper = textwrap.TextWrapper(_CODE_COLUMNS, subsequent_indent="    ", break_on_hyphens=False)
    return "\n".join(map(wrapper.fill, code.expandtabs(4).rstrip("\n").split("\n")))

"""Markdown with $math$, parsed. Raw HTML is not recognized, so it stays text."""

import re
import unicodedata
from collections.abc import Mapping, Sequence
from functools import cache, lru_cache
from typing import TYPE_CHECKING, NamedTuple

from symbayes.render.math.breaking import text_width, width
from symbayes.render.math.checking import checked
from symbayes.render.math.plain import plain_math

if TYPE_CHECKING:
    from markdown_it import MarkdownIt
    from markdown_it.token import Token

_MARKUP = re.compile(r"[\\`*_\[\]<>$&|~#\n]")
_UNPRINTABLE = re.compile(
    "[\x00-\x08\x0b-\x1f\x7f-\x9f\xad\u200b\u2028-\u202e\u2066-\u2069\ufeff\ud800-\udfff]"
)
_LIST_MARKER = re.compile(r"^(\d+(?=[.)](?:\s|$))|(?=[-+](?:\s|--)))")
_SIMPLE_SPAN = re.compile(
    r"((?<![\d$])\$[^\s$][^$\n]*(?<![\s\\])\$(?![\d$])|(?<=\S)\n(?=[A-Za-z]|\$[^$]|\d++(?![.)](?:\s|\Z))))"
)
_SAFE_LINK = re.compile(r"(?i)(https?|mailto):|[^:]*$")


class Element(NamedTuple):
    """A node of markdown-it's tree, under the same names. These are far quicker to make."""

    type: str
    content: str = ""
    children: Sequence["Element"] = ()
    tag: str = ""
    info: str = ""
    attrs: Mapping[str, str | int | float] = {}


def printable(text: str) -> str:
    """Composed, and without the control characters that would steer a terminal or a typesetter."""
    return _UNPRINTABLE.sub("", unicodedata.normalize("NFC", text))


def is_plain(markdown: str) -> bool:
    """Whether a phrase can skip the parser."""
    return not _MARKUP.search(markdown)


def escaped(text: str) -> str:
    """Plain text as Markdown that shows it."""
    text = _MARKUP.sub(lambda found: " " if found[0] == "\n" else "\\" + found[0], text)
    return _LIST_MARKER.sub(r"\1\\", text)


@cache
def _parser() -> "MarkdownIt":
    from markdown_it import MarkdownIt
    from mdit_py_plugins.amsmath import amsmath_plugin
    from mdit_py_plugins.dollarmath import dollarmath_plugin

    class Parser(MarkdownIt):
        def validateLink(self, url: str) -> bool:
            return bool(_SAFE_LINK.match(url.strip()))

    parser = Parser("commonmark", {"html": False}).enable("table").use(amsmath_plugin)
    # Without spaces or digits at the edges, "$5 and $7" stays prose.
    return parser.use(
        dollarmath_plugin, allow_space=False, allow_digits=False, allow_labels=False, double_inline=True
    )


def blocks(markdown: str) -> Sequence[Element]:
    text = printable(markdown)
    if text[:1].isalpha() and (spans := _words_and_math(text.rstrip("\n"))):
        return [Element("paragraph", children=[Element("inline", children=spans)])]
    return _elements(_parser().parse(text))


def phrase(markdown: str) -> Sequence[Element]:
    text = " ".join(printable(markdown).split("\n"))
    if spans := _words_and_math(text):
        return spans
    inline = _elements(_parser().parseInline(text))
    return inline[0].children if inline else []


def _elements(tokens: Sequence["Token"]) -> Sequence[Element]:
    from markdown_it.tree import SyntaxTreeNode

    def element(node: SyntaxTreeNode) -> Element:
        children = list(map(element, node.children))
        return Element(node.type, node.content, children, node.tag, node.info, node.attrs)

    return list(map(element, SyntaxTreeNode(tokens).children))


def _words_and_math(text: str) -> list[Element] | None:
    """What the parser makes of a paragraph with no markup but formulas. Most are, and this is far quicker."""
    spans = []
    for place, piece in enumerate(_SIMPLE_SPAN.split(text)):
        if place % 2:
            spans.append(Element("softbreak" if piece == "\n" else "math_inline", piece[1:-1]))
        elif not is_plain(piece):
            return None
        elif piece:
            spans.append(Element("text", piece))
    return spans if text == text.strip() else None


def table_rows(table: Element) -> list[list[str]]:
    """The Markdown in each cell of a table, header first."""
    rows = [row for section in table.children for row in section.children]
    return [[cell.children[0].content if cell.children else "" for cell in row.children] for row in rows]


@lru_cache(maxsize=4096)
def plain(markdown: str) -> str:
    """A phrase as plain Unicode text."""
    return printable(markdown) if is_plain(markdown) else "".join(map(plain_node, phrase(markdown)))


def plain_node(node: Element) -> str:
    inside = "".join(map(plain_node, node.children))
    if node.type.startswith("math"):
        return plain_math(checked(node.content))
    if node.type == "link" and inside != node.attrs["href"]:
        return f"{inside} ({node.attrs['href']})"
    return " " if node.type.endswith("break") else inside or node.content


@lru_cache(maxsize=4096)
def phrase_width(markdown: str) -> float:
    """About how wide a phrase is set, in ems."""
    return text_width(markdown) if is_plain(markdown) else sum(map(_node_width, phrase(markdown)))


def _node_width(node: Element) -> float:
    if node.type.startswith("math"):
        return width(checked(node.content))
    return 1.15 * sum(map(_node_width, node.children)) or text_width(node.content)


def curly(text: str) -> str:
    """Straight quotation marks as a printer would set them."""
    text = re.sub(r"""(?:^(?=.\w)|(?<=[\s(\[]))["']""", lambda found: "“" if found[0] == '"' else "‘", text)
    return text.replace('"', "”").replace("'", "’")


def words(markdown: str) -> list[str]:
    """A phrase split at its spaces, other than those inside a formula or emphasis."""
    return re.findall(r"(?:\\.|\$[^$]+\$|\*+[^*]+\*+|\S)+", markdown)


def wrapped(markdown: str, room: float) -> list[str]:
    """A phrase as lines of Markdown, each about `room` ems wide at most."""
    lines: list[str] = []
    used = 0.0
    for word in words(markdown):
        needs = phrase_width(word) + text_width(" ")
        if lines and used + needs <= room:
            lines[-1] += " " + word
            used += needs
        else:
            lines.append(word)
            used = needs
    return lines

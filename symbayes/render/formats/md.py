"""Markdown with $math$, as GitHub, Jupyter and pandoc read it."""

import re
from base64 import b64encode
from collections.abc import Sequence
from pathlib import Path

from markupsafe import Markup

from symbayes.figures import Figure, TreeFigure
from symbayes.render import prose
from symbayes.render.math.breaking import width
from symbayes.render.math.checking import checked
from symbayes.render.rows import Row
from symbayes.render.writer import Writer, writer

_ESCAPABLE = re.compile(r"\\.|[{}]")
# Not every reader takes a backslash before <. Braces give pandoc attributes and raw HTML.
_FOR_OTHER_READERS = {r"\<": "&lt;", r"\>": "&gt;", "{": r"\{", "}": r"\}"}
_IN_ADDRESS = str.maketrans({"(": "%28", ")": "%29", "$": "%24", "&": "&amp;"})


class Markdown(Writer):
    folders = ("md",)
    suffix = ".md"
    room = 46.0

    def __init__(self, template_folders: Sequence[Path] = ()) -> None:
        super().__init__(template_folders)
        self.environment.filters["latex"] = _latex
        self.environment.filters["comment"] = _comment
        self.environment.filters["cell"] = _cell

    def text(self, plain: str) -> Markup:
        escaped = prose.escaped(prose.printable(plain))
        return Markup(_ESCAPABLE.sub(lambda found: _FOR_OTHER_READERS.get(found[0], found[0]), escaped))

    def math(self, latex: str, display: bool = False) -> Markup:
        return Markup(f"${_latex(latex).strip() or '{}'}$")

    def run_on(self, parts: Sequence[str]) -> Markup:
        return self.math(" ".join(parts))

    def steps(self, block: Sequence[Row]) -> Markup:
        """Reasons stand beside the steps if all of them fit there, and else under them."""
        left = max(width(row.left) for row in block)
        used = left + max(width(row.right) for row in block)
        beside = used + max(prose.phrase_width(row.why) for row in block) + 2 <= self.room
        reasons = [_reason(row.why, self.room - left - 2) for row in block]
        return self.macro("steps", list(zip(block, reasons, strict=True)), beside)

    def figure(self, figure: Figure, small: bool = False) -> Markup:
        if isinstance(figure, TreeFigure):
            return self.macro("tree", figure)
        picture = b64encode(
            writer("html", tuple(self.template_folders)).picture(figure, small).encode()
        ).decode()
        return self.macro("image", prose.plain(figure.description), picture)

    def code(self, code: str) -> Markup:
        fence = _fence(code, 1)
        pad = " " if "`" in code else ""
        return Markup(fence + pad + code + pad + fence)

    def code_block(self, code: str) -> Markup:
        return Markup(f"{_fence(code, 3)}\n{code}\n{_fence(code, 3)}")

    def line_break(self) -> Markup:
        return Markup("\\\n")

    def link(self, address: str, body: Markup) -> Markup:
        """Readers decode entities in an address, where one could spell a scheme that we refuse."""
        return self.macro("link", Markup(address.translate(_IN_ADDRESS)), body)


def _latex(latex: str) -> Markup:
    """Where a viewer has no mathematics, <b must not start a tag, nor ]( a link, nor ` code."""
    return Markup(re.sub(r"<(?=\S)", "< ", latex).replace("](", "] (").replace("`", "‘"))


def _comment(text: str) -> Markup:
    return Markup(re.sub(r"--(?=!?>)|<(?=[A-Za-z/!?])", r"\g<0> ", " ".join(prose.printable(text).split())))


def _cell(cell: str) -> Markup:
    """A bar inside a formula would end the cell."""

    def without_bars(found: re.Match[str]) -> str:
        formula = found[1] and found[1].replace(r"\|", r"\Vert{}").replace("|", r"\vert{}")
        return formula or (r"\|" if found[0] == "|" else found[0])

    return Markup(re.sub(r"\\.|\||(\$(?:\\.|[^$])+\$)", without_bars, str(cell).replace("\n", " ")))


def _fence(code: str, least: int) -> str:
    return "`" * max([least, *(len(run) + 1 for run in re.findall("`+", code))])


def _reason(markdown: str, room: float) -> list[Markup]:
    """The lines of a reason, each to go inside \\text{...}."""
    return [_latex("".join(map(_in_text, prose.phrase(line)))) for line in prose.wrapped(markdown, room)]


def _in_text(node: prose.Element) -> str:
    if node.type.startswith("math"):
        return f"${checked(node.content)}$"
    if node.children:
        return "".join(map(_in_text, node.children))
    return re.sub(r"[#$%&_{}]", r"\\\g<0>", node.content.replace("\\", "∖").replace("^", "ˆ"))


WRITER = Markdown

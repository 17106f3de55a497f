"""Pages that work offline and without scripts: MathML, with the font that it needs embedded."""

import re
from collections.abc import Sequence
from functools import lru_cache, partial
from pathlib import Path
from typing import ClassVar

from markupsafe import Markup, escape

from symbayes.render import prose
from symbayes.render.formats.html_font import embedded_font
from symbayes.render.math.breaking import broken
from symbayes.render.math.mathml import mathml
from symbayes.render.writer import Writer

_SCRIPT = re.compile(r"([_^])(?:\(([^()]*)\)|([^\W_]+))")
_PHONE = 15.0
"""The room for a formula on a narrow screen, in ems."""


class Html(Writer):
    folders: ClassVar[tuple[str, ...]] = ("html", "svg")
    suffix = ".html"
    figure_template = "figure.svg"
    room = 42.0

    def __init__(self, template_folders: Sequence[Path] = ()) -> None:
        super().__init__(template_folders)
        self.environment.globals["flowing"] = self.flowing
        # Most of a figure's lines and labels are the same in every version.
        self.environment.globals["recurring"] = lru_cache(2048)(partial(self.macro, template="figure.svg"))
        self.environment.filters["svg_text"] = _svg_text
        self.environment.filters["grey"] = lambda percent: "#" + f"{round(2.55 * (100 - percent)):02x}" * 3

    def text(self, plain: str) -> Markup:
        return escape(prose.printable(plain))

    def math(self, latex: str, display: bool = False) -> Markup:
        return _math(latex, display)

    def flowing(self, latex: str) -> Markup:
        """A formula at full size, in parts that wrap on a narrow screen."""
        parts = broken(latex, _PHONE, rewrite=False)
        return Markup(
            "<wbr>".join(self.math("{}" + part if at else part, True) for at, part in enumerate(parts))
        )

    def document(self, title: str, body: Markup, paper: str = "a4", **context: object) -> str:
        return super().document(title, body, paper, font=embedded_font(body), **context)


@lru_cache(maxsize=8192)
def _math(latex: str, display: bool) -> Markup:
    markup = mathml(latex, display).replace('<math display="block">', '<math displaystyle="true">', 1)
    return Markup(markup)


def _svg_text(markdown: str) -> Markup:
    """SVG has no MathML, so a label's scripts are raised and lowered by hand."""

    def shifted(found: re.Match[str]) -> str:
        rise = 3.5 if found[1] == "^" else -2.2
        script = found[2] or found[3]
        return f'<tspan dy="{-rise}" font-size="75%">{script}</tspan><tspan dy="{rise}">\u200b</tspan>'

    text = str(escape(prose.plain(markdown)))
    return Markup(_SCRIPT.sub(shifted, text) if "$" in markdown else text)


WRITER = Html

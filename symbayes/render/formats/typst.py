"""Typst, from which PDF is made where there is no TeX."""

import re
from collections.abc import Sequence
from pathlib import Path

from markupsafe import Markup

from symbayes.render.math.breaking import width
from symbayes.render.math.typst import quoted, typst_math
from symbayes.render.prose import curly, printable
from symbayes.render.writer import Writer

_MARKUP = re.compile(r"""[\\#*_`$<>@\[\]~/=+'"]|(?<![^\W\d])-|-(?!\w)|(?<=\d)\.(?!\d)|\.(?=\.\.)""")


class Typst(Writer):
    folders = ("typst",)
    suffix = ".typ"
    figure_template = "figure.typ"
    seam = "#sym.zws;"

    def __init__(self, template_folders: Sequence[Path] = ()) -> None:
        super().__init__(template_folders)
        self.environment.filters["string"] = lambda text: Markup(quoted(printable(text)))
        self.environment.filters["width"] = width
        self.environment.filters["number"] = lambda number: Markup(f"{number:g}")

    def text(self, plain: str) -> Markup:
        return Markup(_MARKUP.sub(r"\\\g<0>", printable(plain).replace("\n", " ")))

    def sentence(self, plain: str) -> Markup:
        return self.text(curly(plain))

    def math(self, latex: str, display: bool = False) -> Markup:
        written = typst_math(latex, display)
        if display:
            return Markup(f"$display({written})$")
        return Markup(f"#roomy[${written}$];" if r"\displaystyle" in latex else f"${written}$")


WRITER = Typst

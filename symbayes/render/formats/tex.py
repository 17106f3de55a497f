"""LaTeX for pdflatex, meant to be read and edited."""

import re
from collections.abc import Sequence
from pathlib import Path
from urllib.parse import quote

from markupsafe import Markup

from symbayes.render.formats.tex_letters import declarations
from symbayes.render.math.checking import checked
from symbayes.render.prose import curly, printable
from symbayes.render.writer import Writer

_ESCAPES = str.maketrans(
    {
        **{special: "\\" + special for special in "#$%&_{}"},
        "\\": r"\textbackslash{}",
        "^": r"\textasciicircum{}",
        "~": r"\textasciitilde{}",
        "<": r"\textless{}",
        ">": r"\textgreater{}",
        "|": r"\textbar{}",
        "[": "{[}",
        "]": "{]}",
        "'": r"\textquotesingle{}",
        "`": r"\textasciigrave{}",
        '"': r'\texttt{"}',
        "*": "{*}",
        "’": "'",
        "‘": "`",
        "“": "``",
        "”": "''",
        "\xa0": "~",
        "\n": " ",
    }
)
_LIGATURES = re.compile(r"-(?=-)|,(?=,)|[!?](?=`)")


class Tex(Writer):
    folders = ("tex", "tikz")
    suffix = ".tex"
    figure_template = "figure.tikz"

    def __init__(self, template_folders: Sequence[Path] = ()) -> None:
        super().__init__(template_folders)
        self.environment.filters["latex"] = _latex
        self.environment.filters["comment"] = lambda text: Markup(" ".join(printable(text).split()))

    def text(self, plain: str) -> Markup:
        return Markup(_LIGATURES.sub(r"\g<0>{}", printable(plain).translate(_ESCAPES)))

    def sentence(self, plain: str) -> Markup:
        return self.text(curly(plain))

    def math(self, latex: str, display: bool = False) -> Markup:
        size = r"\displaystyle " if display and re.search(r"\\(frac|sum|prod|int|binom)", latex) else ""
        return Markup(f"${size}{_latex(latex) or '{}'}$")

    def run_on(self, parts: Sequence[str]) -> Markup:
        return self.math(r" \allowbreak ".join(map(_latex, parts)))

    def code_block(self, code: str) -> Markup:
        return self.macro("code_block", Markup(code.replace(r"\end{verbatim}", r"\end {verbatim}")))

    def link(self, address: str, body: Markup) -> Markup:
        address = re.sub("[%#&]", r"\\\g<0>", quote(address, safe=":/?=&#%+,;@"))
        return self.macro("link", Markup(address), body)

    def document(self, title: str, body: Markup, paper: str = "a4", **context: object) -> str:
        letters = {code: Markup(command) for code, command in declarations(printable(title) + body).items()}
        return super().document(title, body, paper, letters=letters, **context)


def _latex(latex: str) -> Markup:
    """Outside \\text, pdflatex takes only ASCII."""
    return Markup(latex if latex.isascii() or r"\allowbreak" in latex else checked(latex))


WRITER = Tex

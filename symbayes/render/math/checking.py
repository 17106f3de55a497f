"""An author's formula made fit for every format, or refused."""

import re
import unicodedata
from collections.abc import Iterator
from functools import lru_cache

from symbayes import limits
from symbayes.errors import did_you_mean
from symbayes.render.math import commands
from symbayes.render.math.mathml import bad_formula, mathml

TOKEN = re.compile(r"\\(?:begin|end)\{[^{}]*\}|\\[A-Za-z]+|\\.|.", re.DOTALL)

_GROUP = r"\{((?:[^{}]|\{[^{}]*\})*)\}"
_REWRITES = tuple(
    (re.compile(pattern), replacement)
    for pattern, replacement in (
        (r"\s+", " "),
        (r"\\(begin|end) \{", r"\\\1{"),
        (r"\\(begin|end)\{(?:equation|displaymath)\*?\}|\\label" + _GROUP, ""),
        (r"\\(begin|end)\{(?:align|flalign|eqnarray|split)\*?\}", r"\\\1{aligned}"),
        (r"\\(begin|end)\{(?:gather|multline)\*?\}", r"\\\1{gathered}"),
        (r"\\(begin|end)\{dcases\}", r"\\\1{cases}"),
        (r"\\(begin|end)\{smallmatrix\}", r"\\\1{matrix}"),
        (r"\\substack" + _GROUP, r"\\begin{subarray}{c}\1\\end{subarray}"),
        (r"\\tag\*?" + _GROUP, r"\\qquad\\text{(\1)}"),
        (r"\{\\(rm|bf|it|cal|sf|tt)\b ?", r"\\math\1{"),
        (r"\{([^{}]*)\\choose\b([^{}]*)\}", r"\\binom{\1}{\2}"),
        (r"\{([^{}]*)\\over\b([^{}]*)\}", r"\\frac{\1}{\2}"),
        (r"\\mathbb\{1\}", r"\\mathbf{1}"),
        (r"\\\\\[[\d. ]+[a-z]{2}\]", r"\\\\"),
    )
)
_SCRIPTS = re.compile(r"\\text[a-z]*\{[^{}]*\}|([⁰¹²³⁴⁵⁶⁷⁸⁹⁺⁻ⁿᵀ]+)|([₀₁₂₃₄₅₆₇₈₉ᵢⱼₖₙ]+)")
_NUMBER = r"-?[0-9]+(?:\.[0-9]+)?|-?\\frac\{[0-9]+\}\{[0-9]+\}"
_ARITHMETIC = re.compile(rf"(?:{_NUMBER})(?: (?:=|\\approx) (?:{_NUMBER}))*")
"""Numbers and their equals. They differ in each version, and need no mending."""
_IN_TEXT = {"_": r"\_", "&": r"\&", "%": r"\%", "#": r"\#", "^": "ˆ"}


@lru_cache(maxsize=4096)
def checked(latex: str) -> str:
    """The same formula in the commands that every format knows. A bare % is a percent sign."""
    if _ARITHMETIC.fullmatch(latex):
        return latex
    if "^^" in latex:
        raise bad_formula(latex, "it has two ^ in a row")
    tidy = unicodedata.normalize("NFC", latex)
    tidy = _SCRIPTS.sub(_as_script, tidy)
    for pattern, replacement in _REWRITES:
        tidy = pattern.sub(replacement, tidy)
    for colour in re.findall(r"\\(?:text)?color\b ?(\{[^{}]*\}|.)", tidy):
        if colour.strip("{}") not in commands.COLOURS:
            raise bad_formula(
                latex, f"unknown colour {colour}", f"Use {', '.join(sorted(commands.COLOURS))}."
            )
    tokens = list(_vetted(TOKEN.findall(tidy.strip()), latex))
    tidy = _with_environment(tokens)
    mathml(tidy, display=True)
    return tidy


def _as_script(run: re.Match[str]) -> str:
    if run.lastindex is None:
        return run[0]
    return f"{'^' if run[1] else '_'}{{{unicodedata.normalize('NFKC', run[0])}}}"


def _vetted(tokens: list[str], latex: str) -> Iterator[str]:
    in_text = [False]
    text_follows = False
    for token in tokens:
        if token == "{":
            in_text.append(in_text[-1] or text_follows)
            if len(in_text) > limits.NESTING:
                raise bad_formula(latex, f"it is nested more than {limits.NESTING} deep")
        elif token == "}" and len(in_text) > 1:
            in_text.pop()
        elif token == "$" and len(in_text) > 1 and not in_text[-2]:
            # Mathematics inside \text{...}: close the text around it.
            in_text[-1] = not in_text[-1]
            token = r"\text{" if in_text[-1] else "}"
        elif token.isprintable():
            token = _text_token(token, latex) if in_text[-1] else _math_token(token, latex)
        else:
            continue
        text_follows = token in commands.TEXT or (text_follows and token == " ")
        yield token


def _text_token(token: str, latex: str) -> str:
    if token.startswith("\\") and token not in commands.IN_TEXT:
        raise bad_formula(latex, rf"{token} cannot stand inside \text", r"Close the \text{...} before it.")
    return _IN_TEXT.get(token, token)


def _math_token(token: str, latex: str) -> str:
    if token in commands.SYNONYMS:
        return commands.SYNONYMS[token]
    if not token.isascii() and len(token) == 1:
        return _unicode_token(token)
    if token.startswith((r"\begin{", r"\end{")):
        name = token.partition("{")[2][:-1]
        if name not in commands.ENVIRONMENTS:
            remedy = f"Use one of {', '.join(sorted(commands.ENVIRONMENTS))}."
            raise bad_formula(latex, f"unknown environment {name}", remedy)
    elif token.startswith("\\") and token not in commands.COMMANDS:
        remedy = did_you_mean(
            token,
            sorted(commands.COMMANDS, reverse=token[1:2].isupper()),
            "Formulas may use the usual commands of amsmath.",
        )
        raise bad_formula(latex, f"unknown command {token}", remedy)
    return token


def _unicode_token(character: str) -> str:
    if character == "√":
        return r"\sqrt "
    command = commands.symbol_commands().get(character)
    return f"{command} " if command else rf"\text{{{character}}}"


def _with_environment(tokens: list[str]) -> str:
    """Rows written bare, as Jupyter allows, get the environment that LaTeX needs."""
    depth, bare = 0, set()
    for token in tokens:
        depth += token.startswith(r"\begin{") - token.startswith(r"\end{")
        if depth == 0 and token in ("&", "\\\\"):
            bare.add(token)
    name = "aligned" if "&" in bare else "gathered"
    latex = "".join(tokens)
    return rf"\begin{{{name}}}{latex}\end{{{name}}}" if bare else latex

"""How wide a formula is, and where to break one that is wider than its room. Widths are in ems."""

import re
from collections.abc import Iterator
from functools import lru_cache
from itertools import pairwise
from xml.etree.ElementTree import Element

from symbayes.render.math.commands import RELATIONS
from symbayes.render.math.mathml import APPLY, NO_FENCE, ems, parsed

_TOKEN = re.compile(
    r"\\(?:left|right|middle|[bB]igg?[lrm]?)(?![A-Za-z])\s*(?:\\[A-Za-z]+|\\?.)"
    r"|\\(?:begin|end)\{[^{}]*\}|\\not\s*(?:\\[A-Za-z]+|.)|\\[A-Za-z]+|\\.|\d{2,20}|:=|.",
    re.DOTALL,
)
_LETTER_WIDTHS = (
    dict.fromkeys(" \xa0iljft.,;:'()", 0.33)
    | dict.fromkeys("ABCDEFGHKLNOPQRTUVXYZmw+−=×", 0.78)
    | dict.fromkeys("MW%", 1.0)
)
_DIGIT = re.compile(r"[1-9](?![\d.]{0,9} ?[a-z]{2})")
"""Digits are all as wide, so versions can share a measurement. Those of a length, as in 2em, stay."""
_SCRIPT = 0.75
_RANKS = {
    **dict.fromkeys([r"\quad", r"\qquad"], 0),
    **dict.fromkeys([*RELATIONS - {r"\mid"}, "=", "<", ">", ":="], 1),
    **dict.fromkeys(["+", "-", r"\pm", r"\cup", r"\lor", r"\mid", r"\Big/"], 2),
    **dict.fromkeys([r"\cdot", r"\times", r"\cap", r"\land"], 3),
    **dict.fromkeys([r"\,", r"\frac", r"\exp", r"\prod", r"\binom", r"\text"], 4),
}
_LAST_RESORT = 5
_NEXT_FACTOR = re.compile(r"\A\s*\\,(?=\s*[Pp](\\left)?\()")
_FRACTIONS = (r"\frac", r"\dfrac", r"\tfrac")


@lru_cache(maxsize=4096)
def width(latex: str) -> float:
    """An estimate that errs on the wide side."""
    return _measured(_DIGIT.sub("0", latex))


@lru_cache(maxsize=4096)
def _measured(latex: str) -> float:
    return _width(parsed(latex))


def fits(latex: str, room: float) -> bool:
    # Most formulas are too short to need measuring.
    return len(latex) <= room or width(latex) <= room


def _width(element: Element) -> float:
    if not len(element) or element.tag == "mtext":
        return _leaf_width(element)
    if element.tag == "mtable":
        cells = [[_width(cell) + 1 for cell in row] for row in element]
        return sum(max(row[at] for row in cells if at < len(row)) for at in range(max(map(len, cells))))
    widths = [_width(child) for child in element]
    match element.tag:
        case "mfrac":
            return max(widths) + 0.3
        case "msub" | "msup" | "msubsup":
            return widths[0] + _SCRIPT * max(widths[1:]) + 0.05
        case "munder" | "mover" | "munderover":
            return max(widths[0], _SCRIPT * max(widths[1:]))
    return sum(widths) + (element.tag in ("msqrt", "mroot", "menclose"))


def _leaf_width(element: Element) -> float:
    text = "".join(element.itertext())
    if element.tag != "mo":
        return text_width(text) + 0.07 * (element.tag == "mi") + ems(element.get("width"))
    if text in (APPLY, NO_FENCE):
        return ems(element.get("lspace"))
    if text in "()[]{}|‖!,./′":
        return 0.42 if element.get("stretchy") == "false" or text in ",.!′" else 0.7
    if text in "∑∏∫⟹⟺":
        return 1.8
    return 0.8 if element.get("rspace") == "0" else 0.85 if text in "⋅∣" else 1.33


def text_width(text: str) -> float:
    return sum(_LETTER_WIDTHS.get(c) or (1.0 if c > "\u2e80" and c < "\uffff" else 0.53) for c in text)


def broken(latex: str, room: float, rewrite: bool = True) -> list[str]:
    """Lines that each fit, unless one has no place to break, as a matrix has none.

    To `rewrite` is to turn a fraction or a growing bracket into a form that can be broken.
    """
    if fits(latex, room):
        return [latex]
    lines: list[str] = []
    used = 0.0
    for piece in _pieces(_TOKEN.findall(latex), room, rewrite):
        needs = width("{}" + piece)
        if lines and used + needs <= room:
            lines[-1] += piece
            used += needs
        else:
            lines.append(_NEXT_FACTOR.sub(r"\\times ", piece) if lines else piece)
            used = needs if lines[-1] == piece else width("{}" + lines[-1])
    return [line.strip() for line in lines]


def _pieces(tokens: list[str], room: float, rewrite: bool) -> Iterator[str]:
    latex = "".join(tokens)
    if fits("{}" + latex, room):
        yield latex
        return
    places = dict(_breaks(tokens))
    if not places:
        opened = _opened(tokens) if rewrite else latex
        yield from [latex] if opened == latex else _pieces(_TOKEN.findall(opened), room, rewrite)
        return
    best = min(places.values())
    cuts = [0, *(at for at, rank in places.items() if rank == best), len(tokens)]
    for start, end in pairwise(cuts):
        yield from _pieces(tokens[start:end], room, rewrite)


def _nesting(token: str) -> int:
    """Whether the token opens or closes something that TeX cannot break inside."""
    if token == "{" or re.match(r"\\left(?![a-z])|\\begin\{", token):
        return 1
    return -1 if token == "}" or re.match(r"\\right(?![a-z])|\\end\{", token) else 0


def _breaks(tokens: list[str]) -> Iterator[tuple[int, tuple[int, int]]]:
    """Each place before which a line may end, with its depth in brackets and its rank: low is good."""
    depth = brackets = 0
    previous = ""
    for at, token in enumerate(tokens):
        if token.isspace():
            continue
        opens = token in ("(", "[") or token.startswith((r"\Bigl", r"\bigl", r"\biggl"))
        after_operand = previous[-1:].isalnum() or previous[-1:] in tuple(")]}!|")
        if depth == 0 and previous == ",":
            yield at, (brackets, _RANKS["+"])
        elif depth == 0 and after_operand and previous not in _RANKS and not _takes_argument(previous):
            if token in _RANKS:
                yield at, (brackets, _RANKS[token])
            elif (previous[-1] == ")" and (opens or _nesting(token) > 0)) or (previous + token).isdigit():
                yield at, (brackets, _LAST_RESORT)
        if depth == 0:
            brackets += opens - (token in (")", "]") or token.startswith((r"\Bigr", r"\bigr", r"\biggr")))
        depth += _nesting(token)
        previous = token


def _takes_argument(token: str) -> bool:
    return token in (r"\sqrt", r"\hat", r"\bar", r"\dfrac", r"\tfrac", r"\overline")


def _group_end(tokens: list[str], start: int) -> int:
    depth = 0
    for at in range(start, len(tokens)):
        depth += _nesting(tokens[at])
        if depth == 0:
            return at
    return len(tokens) - 1


def _opened(tokens: list[str]) -> str:
    """The same formula, with its longest fraction, bracket or text in a form that can be broken."""
    rewrites = []
    at = 0
    while at < len(tokens):
        end, rewritten = _open_at(tokens, at)
        if rewritten:
            rewrites.append((end - at, "".join(tokens[:at]) + rewritten + "".join(tokens[end + 1 :])))
        at = end + 1
    return max(rewrites)[1] if rewrites else "".join(tokens)


def _open_at(tokens: list[str], at: int) -> tuple[int, str]:
    token = tokens[at]
    has_argument = tokens[at + 1 : at + 2] == ["{"]
    end = _group_end(tokens, at + 1 if has_argument and not _nesting(token) else at)
    inside = "".join(tokens[at + 2 : end])
    if token.startswith(r"\left") and _nesting(token):
        middle = re.sub(r"\\middle(?![a-z])", r"\\Big", "".join(tokens[at + 1 : end]))
        if r"\left" in middle and r"\middle" in "".join(tokens[at + 1 : end]):
            return end, ""
        return end, rf"\Bigl{token[5:]} {middle} \Bigr{tokens[end][6:]}"
    if token in _FRACTIONS and has_argument and tokens[end + 1 : end + 2] == ["{"]:
        last = _group_end(tokens, end + 1)
        quotient = rf"\Bigl({inside}\Bigr) \Big/ \Bigl({''.join(tokens[end + 2 : last])}\Bigr)"
        stands_alone = not "".join(tokens[last + 1 :]).strip() and all(
            t.isspace() or _RANKS.get(t, 9) <= _RANKS["+"] or t in "{}" for t in tokens[:at]
        )
        return last, quotient if stands_alone else rf"\Bigl[{quotient}\Bigr]"
    if token == r"\sqrt" and has_argument and not "".join(tokens[end + 1 :]).strip().startswith("^"):
        return end, rf"\Bigl({inside}\Bigr)^{{1/2}}"
    if token == r"\text" and has_argument and " " in inside.strip() and not re.search(r"[\\{]", inside):
        return end, "".join(rf"\text{{{word}}}" for word in re.findall(r"\s*\S+\s*", inside))
    return end, ""

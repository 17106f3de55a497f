"""LaTeX mathematics as one line of Unicode, for terminals, alt text and labels in SVG."""

import re
import unicodedata
from functools import lru_cache
from xml.etree.ElementTree import Element

from symbayes.render.math.mathml import APPLY, NO_FENCE, ems, parsed

_RAISED = dict(zip("0123456789+−=()niTk⊤′″∗", "⁰¹²³⁴⁵⁶⁷⁸⁹⁺⁻⁼⁽⁾ⁿⁱᵀᵏᵀ′″*", strict=True))
_LOWERED = dict(zip("0123456789+−=()ijkn", "₀₁₂₃₄₅₆₇₈₉₊₋₌₍₎ᵢⱼₖₙ", strict=True))
_COMBINING = {"ˆ": "\u0302", "¯": "\u0304", "\u0332": "\u0304", "˜": "\u0303", "˙": "\u0307", "¨": "\u0308"}
_TIGHT = "()[]{}⟨⟩⌊⌋⌈⌉|‖/!.′″¬∂∇∑∏∫"
_ATOM = re.compile(r"[\w.\u0300-\u036f]+[!%]?|.|\w*\([^()]*\)[⁰-⁹²³]*")


@lru_cache(maxsize=4096)
def plain_math(latex: str) -> str:
    return " ".join(_row(parsed(latex)).split()).replace("( ", "(").replace(" )", ")")


def _row(element: Element) -> str:
    if len(element) == 3 and element[1].get("linethickness") == "0":
        return "C({}, {})".format(*map(_convert, element[1]))
    parts = [_convert(child) for child in element]
    for at, child in enumerate(element[:-1]):
        if child.tag == "mfrac" and (element[at + 1].tag != "mo" or element[at + 1].text == "("):
            parts[at] = f"({parts[at]})"
    return "".join(parts)


def _convert(element: Element) -> str:
    match element.tag:
        case "mi":
            text = (element.text or "").replace("\ufe00", "")
            return unicodedata.normalize("NFKC", text) if max(text, default="") > "\uffff" else text
        case "mn" | "mtext":
            return "".join(element.itertext())
        case "mo":
            return _operator(element)
        case "mspace":
            return " " * (ems(element.get("width")) > 0)
        case "mphantom":
            return ""
        case "mtable":
            return "; ".join(" ".join(map(_row, row)) for row in element)
        case "msqrt":
            return "√" + _grouped(_row(element))
        case "mfrac" | "mroot" | "msub" | "msup" | "msubsup" | "munder" | "mover" | "munderover":
            return _compound(element)
    return _row(element)


def _operator(element: Element) -> str:
    text = element.text or ""
    if text in (APPLY, NO_FENCE):
        return " " * ("lspace" in element.attrib)
    if text == "∣" or element.get("stretchy") == "true":
        return f" {text.replace('∣', '|')} "
    if text in _TIGHT or element.get("rspace") == "0":
        return text
    return f"{text} " if text in ",;" else f" {text.replace('⋅', '·')} "


def _compound(element: Element) -> str:
    base, *scripts = map(_convert, element)
    if element.tag == "mfrac":
        return f"{_grouped(base)}/{_grouped(scripts[0])}"
    if element.tag == "mroot":
        return f"{_grouped(base)}^(1/{_grouped(scripts[0])})"
    if element.get("accentunder"):
        return base
    if element.get("accent"):
        mark = element[1].text or ""
        return base if mark == "⏞" else _grouped(base) + _COMBINING.get(mark, mark)
    signs = {"msup": "^", "mover": "^", "msub": "_", "munder": "_"}.get(element.tag, "_^")
    written = _grouped(base) if element[0].tag == "mfrac" else base.rstrip()
    written += "".join(_script(sign, script) for sign, script in zip(signs, scripts, strict=True))
    return written + " " * (element[0].tag == "mo" and element[0].text not in tuple(")]|‖"))


def _script(sign: str, script: str) -> str:
    small = _RAISED if sign == "^" else _LOWERED
    script = script.strip()
    return "".join(small[c] for c in script) if set(script) <= small.keys() else sign + _grouped(script)


def _grouped(text: str) -> str:
    text = text.strip()
    mixes_factors = re.match(r"[\d.]+[^\W\d⁰-⁹²³¹]", text)
    return text if _ATOM.fullmatch(text) and not mixes_factors else f"({text})"

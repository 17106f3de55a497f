"""LaTeX mathematics as one line of Unicode, for terminals, alt text and labels in SVG."""

import re
import unicodedata
from functools import lru_cache
from itertools import accumulate
from xml.etree.ElementTree import Element

from symbayes.render.math.mathml import APPLY, NO_FENCE, ems, parsed

_RAISED = dict(zip("0123456789+−=()niTk⊤′″∗", "⁰¹²³⁴⁵⁶⁷⁸⁹⁺⁻⁼⁽⁾ⁿⁱᵀᵏᵀ′″*", strict=True))
_LOWERED = dict(zip("0123456789+−=()ijkn", "₀₁₂₃₄₅₆₇₈₉₊₋₌₍₎ᵢⱼₖₙ", strict=True))
_COMBINING = {
    "ˆ": "\u0302",
    "¯": "\u0304",
    "\u0332": "\u0304",
    "˜": "\u0303",
    "~": "\u0303",
    "˙": "\u0307",
    "¨": "\u0308",
}
_TIGHT = "()[]{}⟨⟩⌊⌋⌈⌉|‖/!.′″¬∂∇∑∏∫"
_ATOM = re.compile(r"[\w.\u0300-\u036f]+|.")
_CALL = re.compile(r"(?:[^\W\d]\w*)?\((.*)\)[⁰-⁹²³]*|\w!")


@lru_cache(maxsize=4096)
def plain_math(latex: str) -> str:
    return " ".join(_row(parsed(latex)).split()).replace("( ", "(").replace(" )", ")")


def _row(element: Element) -> str:
    if len(element) == 3 and element[1].get("linethickness") == "0":
        return "C({}, {})".format(*map(_convert, element[1]))
    parts = [_convert(child) for child in element]
    for at, child in enumerate(element[:-1]):
        if child.text == APPLY and element[at + 1].tag == "mfrac":
            parts[at + 1] = f"({parts[at + 1]})"
        if child.text == APPLY and parts[at + 1].startswith("("):
            parts[at] = ""
        is_bare = child.tag == "mfrac" and not (at and element[at - 1].text == APPLY)
        if is_bare and (element[at + 1].tag != "mo" or element[at + 1].text == "("):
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
            return " " if ems(element.get("width")) > 0 else ""
        case "mphantom":
            return ""
        case "mtable":
            return "; ".join(" ".join(map(_row, row)) for row in element)
        case "msqrt":
            return "√" + _grouped(element[0])
        case "mfrac" | "mroot" | "msub" | "msup" | "msubsup" | "munder" | "mover" | "munderover":
            return _compound(element)
    return _row(element)


def _operator(element: Element) -> str:
    text = element.text or ""
    if text in (APPLY, NO_FENCE):
        return " " if "lspace" in element.attrib else ""
    if text == "∣" or element.get("stretchy") == "true":
        return f" {text.replace('∣', '|')} "
    if text in _TIGHT or element.get("rspace") == "0":
        return text
    return f"{text} " if text in ",;" else f" {text.replace('⋅', '·')} "


def _compound(element: Element) -> str:
    base, *scripts = element
    if element.tag == "mfrac":
        return f"{_grouped(base)}/{_grouped(scripts[0])}"
    if element.tag == "mroot":
        return f"{_grouped(base)}^(1/{_grouped(scripts[0])})"
    if element.get("accentunder") or scripts[0].text == "⏞":
        return f"({_convert(base)})" if scripts[0].text in ("⏞", "⏟") else _convert(base)
    if element.get("accent"):
        mark = scripts[0].text or ""
        return _grouped(base) + _COMBINING.get(mark, mark)
    signs = {"msup": "^", "mover": "^", "msub": "_", "munder": "_"}.get(element.tag, "_^")
    written = _grouped(base) if base.tag == "mfrac" else _convert(base).rstrip()
    written += "".join(_script(sign, script) for sign, script in zip(signs, scripts, strict=True))
    return f"{written} " if base.tag == "mo" and base.text not in tuple(")]|‖") else written


def _script(sign: str, script: Element) -> str:
    small = _RAISED if sign == "^" else _LOWERED
    text = _convert(script).strip()
    return "".join(small[c] for c in text) if set(text) <= small.keys() else sign + _grouped(script)


def _grouped(element: Element) -> str:
    """In brackets, unless it is one symbol, word, number or function's value."""
    text = _convert(element).strip()
    if element.tag == "mrow" and len(element) == 1:
        return _grouped(element[0])
    is_product = element.tag == "mrow" and sum(child.tag != "mspace" for child in element) > 1
    is_atom = (_ATOM.fullmatch(text) and not is_product) or element.tag == "msqrt"
    return text if is_atom or _is_call(text) else f"({text})"


def _is_call(text: str) -> bool:
    found = _CALL.fullmatch(text)
    return found is not None and min(accumulate((c == "(") - (c == ")") for c in found[1] or " ")) >= 0

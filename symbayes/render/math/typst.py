"""LaTeX mathematics as Typst's, by way of MathML. Anything unknown is refused, never dropped."""

import re
from collections.abc import Callable, Iterable
from functools import lru_cache
from xml.etree.ElementTree import Element

from symbayes.render.math.mathml import APPLY, NO_FENCE, bad_formula, ems, parsed

_ACCENTS = {
    "ˆ": "hat",
    "\u0302": "hat",
    "¯": "macron",
    "˜": "tilde",
    "~": "tilde",
    "\u0303": "tilde",
    "˙": "dot",
    "¨": "diaer",
    "\u20d7": "arrow",
    "→": "arrow",
    "ˇ": "caron",
    "˘": "breve",
    "´": "acute",
    "`": "grave",
    "\u0332": "overline",
    "⏞": "overbrace",
}
_UNDER_ACCENTS = {"\u0332": "underline", "⏟": "underbrace"}
_FONTS = {"b": "bold", "i": "italic", "code": "mono", "span": "sans"}
_OPENING = "([{⟨⌊⌈|‖" + NO_FENCE
_CLOSING = ")]}⟩⌋⌉|‖" + NO_FENCE
_NOTHING = 'class("normal", zwj)'
"""Like LaTeX's {}, it gives an operator after it its spacing."""
_LARGE_OPERATORS = "∑∏∐⋂⋃⋁⋀⨁⨂"


class _Unknown(Exception):
    pass


@lru_cache(maxsize=8192)
def typst_math(latex: str, display: bool = False) -> str:
    try:
        return _row(parsed(latex, display))
    except _Unknown as error:
        raise bad_formula(latex, f"its {error} has no form in PDF", "Try --engine latex.") from None


def quoted(text: str) -> str:
    return '"' + text.replace("\\", "\\\\").replace('"', '\\"') + '"'


def _convert(element: Element) -> str:
    if element.tag not in _RULES:
        raise _Unknown(element.tag)
    written = _RULES[element.tag](element)
    return _styled(written, element) if element.attrib else written


def _styled(written: str, element: Element) -> str:
    style = element.get("style", "")
    if element.tag != "mtable" and (display := element.get("displaystyle")):
        size = "display" if display == "true" else "script" if element.get("scriptlevel") == "1" else "inline"
        written = f"{size}({written})"
    if colour := re.search(r"color:(#\w+)", style):
        written = f'text(fill: #rgb("{colour[1]}"), {written})'
    for side, length in re.findall(r"(?:padding|margin)-(left|right):([^;]+)", style):
        space = _space(ems(length))
        written = _joined((space, written) if side == "left" else (written, space))
    return written


def _joined(parts: Iterable[str]) -> str:
    """Typst shows a space beside text and bars, so there is one only where two words would merge."""
    written = ""
    for part in parts:
        apart = part and written and part[0].isalnum() and not (written[-1] in ')"' or written[-1].isspace())
        written += " " + part if apart else part
    return written


def _space(width: float) -> str:
    return f"#h({width:.2f}em);" if width else ""


def _symbol(character: str) -> str:
    return character if character.isalnum() or character in "+−=" else "\\" + character


def _identifier(element: Element) -> str:
    text = (element.text or "").replace("\ufe00", "")
    if len(text) != 1:
        return quoted(text)
    return f"upright({_symbol(text)})" if element.get("mathvariant") == "normal" else _symbol(text)


def _number(element: Element) -> str:
    text = element.text or ""
    return text if text.isascii() and text.isdigit() else quoted(text)


def _operator(element: Element) -> str:
    text = element.text or ""
    if text in (APPLY, NO_FENCE, ""):
        return _space(ems(element.get("lspace")))
    symbol = _symbol(text) if len(text) == 1 else f'class("relation", {quoted(text)})'
    if size := element.get("minsize"):
        kind = "opening" if text in "([{⟨⌊⌈" else "closing" if text in ")]}⟩⌋⌉" else "normal"
        return f'class("{kind}", stretch({symbol}, size: #{size}))'
    if element.get("stretchy") == "true":
        return f'class("normal", mid({symbol}))'
    if element.get("rspace") == "0" and text in ",−+±.:":
        return f'class("normal", {symbol})'
    return f'class("normal", {symbol})' if text in "|‖!" else symbol


def _text(element: Element) -> str:
    parts = [quoted(element.text)] if element.text else []
    for child in element:
        if child.tag not in _FONTS:
            raise _Unknown(child.tag)
        parts.append(f"{_FONTS[child.tag]}({_text(child)})")
        parts += [quoted(child.tail)] if child.tail else []
    return "".join(parts)


def _row(element: Element) -> str:
    parts = [_convert(child) for child in element]
    if len(parts) > 1 and _is_fence(element[0], _OPENING + "]") and _is_fence(element[-1], _CLOSING + "["):
        for end, kind in ((0, "opening"), (-1, "closing")):
            fence = element[end].text or ""
            parts[end] = "zws" if fence == NO_FENCE else f'class("{kind}", {_symbol(fence)})'
        return f"lr({_joined(parts)})"
    return _joined(parts) or _NOTHING


def _is_fence(element: Element, symbols: str) -> bool:
    stretches = element.get("stretchy") != "false" and "minsize" not in element.attrib
    return element.tag == "mo" and stretches and (element.text or "?") in symbols


def _arguments(element: Element) -> list[str]:
    return [_convert(child) or "zws" for child in element]


def _fraction(element: Element) -> str:
    top, bottom = _arguments(element)
    if element.get("linethickness") == "0":
        return f"vec(delim: #none, gap: #0.35em, {top}, {bottom})"
    return f"frac({top}, {bottom})"


def _scripts(*places: str) -> Callable[[Element], str]:
    def attach(element: Element) -> str:
        base, *scripts = _arguments(element)
        stacked = places[0] in ("t", "b")
        if stacked and (element[0].get("movablelimits") or (element[0].text or "?") not in _LARGE_OPERATORS):
            base = f"limits({base})"
        return f"attach({base}, {', '.join(f'{p}: {s}' for p, s in zip(places, scripts, strict=True))})"

    return attach


def _accent_or_script(attribute: str, accents: dict[str, str], place: str) -> Callable[[Element], str]:
    script = _scripts(place)

    def convert(element: Element) -> str:
        if element.get(attribute) != "true":
            return script(element)
        mark = element[1].text or ""
        if mark not in accents:
            raise _Unknown(f"accent {mark}")
        return f"{accents[mark]}({_convert(element[0]) or 'zws'})"

    return convert


def _table(element: Element) -> str:
    """A grid of formulas, which keeps each column's alignment and rules as a matrix would not."""
    columns = max(map(len, element), default=1)
    size = "display" if element.get("displaystyle") == "true" else "inline"
    size = "script" if element.get("scriptlevel") == "1" else size
    rows = [[_cell(cell, size) for cell in row] + ["zws"] * (columns - len(row)) for row in element]
    styles = [[cell.get("style", "") for cell in row] for row in element]
    widest = max(styles, key=len, default=[])
    if any("padding-left: 0" in style for style in widest):
        # Aligned equations: columns pair up around an alignment point.
        rows = [["&".join(row[at : at + 2]) for at in range(0, columns, 2)] for row in rows]
    align = "left" if widest and "text-align: left" in widest[0] else "center"
    down = "".join(f"{at}," for at, style in enumerate(widest[:-1], 1) if "border-right" in style)
    across = "".join(f"{at}," for at, row in enumerate(styles) if at and row and "border-top" in row[0])
    rules = f"augment: #(vline: ({down}), hline: ({across})), " if down or across else ""
    gaps = "row-gap: #0.1em" if size == "script" else "row-gap: #0.45em, column-gap: #1em"
    return f"mat(delim: #none, align: #{align}, {gaps}, {rules}{'; '.join(map(', '.join, rows))})"


def _cell(cell: Element, size: str) -> str:
    starts_with_relation = len(cell) and cell[0].tag == "mo" and "padding-left: 0" in cell.get("style", "")
    return f"{size}({_NOTHING if starts_with_relation else ''}{_row(cell)})"


def _enclosed(element: Element) -> str:
    if element.get("notation") != "box":
        raise _Unknown(f"{element.get('notation')} enclosure")
    return f"#box(stroke: 0.4pt, inset: (x: 0.3em), outset: (y: 0.3em), $display({_row(element)})$);"


_RULES: dict[str, Callable[[Element], str]] = {
    "mi": _identifier,
    "mn": _number,
    "mo": _operator,
    "mtext": _text,
    "mspace": lambda element: _space(ems(element.get("width"))),
    "mrow": _row,
    "mpadded": _row,
    "mphantom": lambda element: f"std.hide({_row(element)})",
    "mfrac": _fraction,
    "msqrt": lambda element: f"sqrt({_row(element)})",
    "mroot": lambda element: "root({1}, {0})".format(*_arguments(element)),
    "msub": _scripts("br"),
    "msup": _scripts("tr"),
    "msubsup": _scripts("br", "tr"),
    "munderover": _scripts("b", "t"),
    "mover": _accent_or_script("accent", _ACCENTS, "t"),
    "munder": _accent_or_script("accentunder", _UNDER_ACCENTS, "b"),
    "mtable": _table,
    "menclose": _enclosed,
}

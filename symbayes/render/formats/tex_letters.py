"""How pdflatex sets each character beyond ASCII, with only the fonts that every TeX has."""

import unicodedata

from symbayes.render.math.commands import symbol_commands

_KNOWN_TO_LATEX = "¡¢£¥§©ª«®°¶º»¿ÆÐØÞßæðøþĐđıĲĳŁłŊŋŒœ–—‚„†‡•…‰‹›€™¼½¾ˆ˜×÷±¬·µ¹²³"
_ABOVE = dict(
    zip("\u0300\u0301\u0302\u0303\u0304\u0306\u0307\u0308\u030a\u030b\u030c", "`'^~=u.\"rHv", strict=True)
)
_BELOW = dict(zip("\u0323\u0327\u0328\u0331", "dckb", strict=True)) | {"\u0326": "textcommabelow"}
_HORN, _HOOK = "\u031b", "\u0309"
_CYRILLIC = {
    **dict(zip("ЊЉЏЭІЄЂЋњљџэієђћЮЖЙЁѴѲЅЯюжйёѵѳѕя", range(32), strict=True)),
    **dict(zip("АБЦДЕФГХИЈКЛМНОПЧРСТУВЩШЫЗ", range(65, 91), strict=True)),
    **dict(zip("абцдефгхијклмнопчрстувщшыз", range(97, 123), strict=True)),
    "Ь": 94,
    "Ъ": 95,
    "ь": 126,
    "ъ": 127,
}
"""Positions in the AMS's wncyr font."""
_LIKE_LATIN = dict(zip("ΑΒΕΖΗΙΚΜΝΟΡΤΧοʻʼ‐‑", "ABEZHIKMNOPTXo`'--", strict=True))


def declarations(text: str) -> dict[str, str]:
    """LaTeX for each character that needs it, by its code in hex. One with no glyph shows its code."""
    characters = sorted(c for c in set(text) if not c.isascii() and c not in _KNOWN_TO_LATEX)
    return {f"{ord(c):04X}": _command(c) or rf"\fbox{{\tiny U+{ord(c):04X}}}" for c in characters}


def uncovered(text: str) -> set[str]:
    return {c for c in set(text) if c not in "’‘“”\xa0" and _command(c) is None}


def _command(character: str) -> str | None:
    if character.isascii() or character in _KNOWN_TO_LATEX:
        return character
    if character in _CYRILLIC:
        return rf"{{\usefont{{U}}{{wncyr}}{{m}}{{n}}\char{_CYRILLIC[character]}\kern0pt}}"
    if character in _LIKE_LATIN:
        return _LIKE_LATIN[character]
    if command := symbol_commands().get(character):
        return rf"\ensuremath{{{command}}}"
    if character.isspace():
        return r"\,"
    kind, _, code = unicodedata.decomposition(character).partition(" ")
    if kind in ("<super>", "<sub>") and " " not in code and (base := _command(chr(int(code, 16)))):
        return rf"\text{kind[1:-1]}script{{{base}}}"
    return _accented(character)


def _accented(character: str) -> str | None:
    base, *marks = list(unicodedata.normalize("NFD", character))
    written = _command(base) if marks and base.isalpha() else None
    if written is None or not set(marks) <= {*_ABOVE, *_BELOW, _HORN, _HOOK}:
        return None
    above = [mark for mark in marks if mark in _ABOVE or mark == _HOOK]
    written = r"\i" if above and base in "iі" else written
    for at, mark in enumerate(above):
        if mark == _HOOK:
            written = rf"\markabove{{\raisebox{{1.05ex}}{{\scriptsize,}}}}{{{written}}}"
        elif at or not base.isascii():
            written = rf"\markabove{{\{_ABOVE[mark]}{{}}}}{{{written}}}"
        else:
            written = rf"\{_ABOVE[mark]}{{{written}}}"
    for mark in marks:
        written = rf"\{_BELOW[mark]}{{{written}}}" if mark in _BELOW else written
    if _HORN not in marks:
        return written
    horn = "1.3ex" if base.islower() else "1.85ex"
    return written + rf"\rlap{{\kern-.1em\raisebox{{{horn}}}{{\scriptsize,}}}}\kern.05em"

"""The many ways to type one letter, sign or function."""

import unicodedata

from symbayes.expr import names


def words(text: str) -> frozenset[str]:
    return frozenset(text.split())


GREEK = {letter: name for name, letter in names.LETTERS.items() if name != "ell"} | {
    "ϑ": "theta",
    "ϵ": "epsilon",
    "ϕ": "phi",
    "ϱ": "rho",
    "\u00b5": "mu",
    "\u2126": "Omega",
}
LETTERS = {**GREEK, "ℓ": "ell"}
SUPERSCRIPTS = {
    **dict(zip("⁰¹²³⁴⁵⁶⁷⁸⁹⁺⁻⁽⁾ᵀᴺᵅᵝᶿ", "0123456789+-()TNαβθ", strict=True)),
    **dict(zip("ᵃᵇᶜᵈᵉᶠᵍʰⁱʲᵏˡᵐⁿᵒᵖʳˢᵗᵘᵛʷˣʸᶻ", "abcdefghijklmnoprstuvwxyz", strict=True)),
}
SUBSCRIPTS = dict(zip("₀₁₂₃₄₅₆₇₈₉₊₋₌₍₎ᵢⱼₖₘₙₓₐₜₚ", "0123456789+-=()ijkmnxatp", strict=True))
ACCENTS = {"\u0302": "hat", "\u0304": "bar", "\u0305": "bar", "\u0303": "tilde"}

SIGNS = {
    **dict.fromkeys("−–—‒", "-"),
    **dict.fromkeys("×·⋅∗∙•@", "*"),
    **dict.fromkeys("÷∕⁄", "/"),
    **dict.fromkeys(["∼", "˜", "～"], "~"),
    **dict.fromkeys(["≤", "⩽", "≦"], "<="),
    **dict.fromkeys(["≥", "⩾", "≧"], ">="),
    **dict.fromkeys(["≠", "<>"], "!="),
    **dict.fromkeys(["≈", "≃", "≅", "~=", "≐"], "≈"),
    **dict.fromkeys(["≔", "≝", "≜"], ":="),
    **dict.fromkeys(["∣", "│"], "|"),
    **dict.fromkeys(["∩", "∧", "&&", "&"], "and"),
    **dict.fromkeys(["∪", "∨"], "or"),
    **dict.fromkeys(["′", "’"], "'"),
    **dict.fromkeys(["…", "⋯"], "..."),
    "**": "^",
    "¬": "not",
    "∥": "‖",
    "＝": "=",
}
RELATIONS = frozenset(["=", "!=", "<", "<=", ">", ">=", "~", "≈", "∝", ":=", "∈"])
BRACKETS = {"(": ")", "[": "]", "{": "}", "\\{": "\\}"}
CLOSERS = frozenset(BRACKETS.values())

FUNCTION_SPELLINGS = {
    **dict.fromkeys(["ln", "Log", "Ln"], "log"),
    **dict.fromkeys(["choose", "binom", "comb", "nCr"], "binomial"),
    **dict.fromkeys(["expit", "logistic"], "sigmoid"),
    **dict.fromkeys(["tr", "Tr"], "trace"),
    "log_2": "log2",
    "log_10": "log10",
    "Gamma": "gamma",
    "B": "beta",
    "arctan": "atan",
    "sgn": "sign",
}
BRACKETLESS = frozenset(["exp", "log", "log2", "log10", "sqrt", "sin", "cos", "tan", "atan", "tanh"])
"""Functions that need no brackets, as in log θ."""


def plain_letters(text: str) -> str:
    """Mathematical italic and bold letters as ordinary ones, and Greek spelt out."""
    ordinary = (unicodedata.normalize("NFKC", c) if c >= "\U0001d400" or c == "ℎ" else c for c in text)
    return "".join(LETTERS.get(letter, letter) for letter in ordinary)

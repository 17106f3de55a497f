"""LaTeX as MathML, the parsed form from which the other notations and the widths are made."""

import re
from functools import cache, lru_cache
from xml.etree.ElementTree import Element, fromstring

from math_core import LatexError, LatexToMathML

from symbayes.errors import InputError

APPLY = "\u2061"
NO_FENCE = "\u2063"
_PER_EM = {"pt": 11, "px": 15, "ex": 2.3, "cm": 0.39, "mm": 3.9, "in": 0.15}
_QUOTED_LENGTH = 80
_ESCAPED_SIGN = re.compile(r"(\\[%$&#_]) (?=\w)")


def bad_formula(latex: str, cause: str, remedy: str = "") -> InputError:
    shown = " ".join(latex.split())
    shown = shown if len(shown) <= _QUOTED_LENGTH else shown[:_QUOTED_LENGTH] + "..."
    remedy = remedy or r"Mend the formula, or write \$ for a dollar sign that starts none."
    return InputError(f"cannot typeset ${shown}$: {cause}", remedy)


@cache
def _converter() -> LatexToMathML:
    return LatexToMathML(allow_unreliable_rendering=True, fancy_error=False)


def mathml(latex: str, display: bool = False) -> str:
    # In text, math-core drops the space after an escaped sign, which TeX keeps.
    spaced = _ESCAPED_SIGN.sub(r"\1{} ", latex)
    try:
        markup = _converter().convert_with_local_state(spaced, displaystyle=display)
    except LatexError as error:
        cause = str(error).partition(": ")[2].rstrip(".")
        raise bad_formula(latex, cause[:1].lower() + cause[1:]) from None
    return markup.replace("&ApplyFunction;", APPLY)


@lru_cache(maxsize=256)
def parsed(latex: str, display: bool = True) -> Element:
    return fromstring(mathml(latex, display))


def ems(length: str | None) -> float:
    """A MathML length, such as the room beside an operator."""
    found = re.fullmatch(r"(-?[\d.]+)([a-z]*)", length or "")
    return float(found[1]) / _PER_EM.get(found[2], 1) if found else 0

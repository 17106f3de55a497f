"""What a student's typing may mean. The practice page is given the same patterns."""

import re
from collections.abc import Iterator
from contextlib import suppress
from functools import lru_cache

from symbayes.errors import SymbayesError
from symbayes.notation.arithmetic import Undefined, Value, divide, is_array, mp, real
from symbayes.notation.evaluate import Unknown, evaluate
from symbayes.notation.parser import parse_expression

LONGEST = 1_000
_MONTHS = (
    "jan|feb|f[eé]v|m[aä]r|mrz|a[pbv]r|ma[iy]|ju[nl]|jui|aug|ago|ao[uû]|se[pt]|o[ck]t|nov|d[eéi][cz]|ene"
)

SPELLINGS = (
    (r"\$|\\left|\\right|\\[,;! ]", ""),
    (r"\^\{([^{}]*)\}", r"^(\1)"),
    (r"_\{(\w+)\}", r"_\1"),
    (r"\\[dt]?frac\{([^{}]*)\}\{([^{}]*)\}", r"((\1)/(\2))"),
    (r"\\cdot|\\times", "*"),
    (r"\\approx|~=|≈|≃|\\sim|->|→", "="),
    (r"\\", " "),
    (r"[−–]", "-"),
    (r"\s+", " "),
    (r"^ ?(?:(?:the )?(?:answer|ans)\b(?: is)? ?:? ?)?(?:[=~] ?)?", ""),
    (r"^(?:about|around|approximately|approx\.?|roughly|ca\.) ?", ""),
    (r" \(?(?:to )?\d ?(?:d\.? ?p|s\.? ?f|decimal places|decimals)\.?\)?[ .]*$", ""),
    (r"(?: \(rounded\)| odds| distribution)?[ .…]*$", ""),
    (r" ?(?:per ?cent|%|％)", "%"),
    (r"(\d) ?x ?(?=[\d.])", r"\1*"),
    (r"^(-?)(\d+)(?: (\d+/\d+)| ?([½⅓⅔¼¾]))$", r"\1(\2+\3\4)"),
    (r"^(\d+ ?/ ?\d+|[\d.,]+%?) \(([\d.,]+%|\d[.,]\d+|\d+/\d+)\)$", r"\1=\2"),
    (r"^([\d.,]+) (?:in|out of|over) ([\d.,]+)$", r"\1/\2"),
    (r"^evens?$", "1:1"),
    # Distributions, as books and the worked solutions write them.
    (r"^(\w+)(?: distribution)? with (.+) and (.+)$", r"\1(\2, \3)"),
    (r"([a-z]\()[a-zα-ω]+ ?[;|] ?(?=[^()]*, ?\d)", r"\1"),
    (r"\b(shape|rate|scale|mean|variance|sd) (?=[\d.])", r"\1="),
    (r"\bgam?\(", "Gamma("),
    (r"\bgamma\((?:α|alpha|a) ?=([^=]+[,;]) ?(?:β|beta|b) ?=", r"Gamma(\1"),
)
PATTERNS = {
    "date": (
        r"^(?:(?:\d{4}-\d\d-\d\d|\d\d?/\d\d?/\d{4}|\d\d?/\d\d?/\d\d|\d{4}/\d\d?/\d\d?|\d\d?-\d\d?-\d{4}"
        rf"|\d\d?\.\d\d?\.\d{{2,4}})(?:[ t]\d\d?:.*)?|\d+:\d\d:\d\d.*|\d\d?:\d\d ?[ap]m"
        rf"|\d\d?[-. /]+(?:{_MONTHS})[a-zéû]*(?:[-. /]+\d+)?|(?:{_MONTHS})[a-zéû]*[-. /]+\d+(?:, \d+)?)$"
    ),
    "day number": r"^4[4-9]\d{3}$",
    "odds": r"^(?:odds (?:of )?)?([^:]+?)(?: ?: ?| to |-to-)([^:]+?)(?: (against|on|for|in favou?r))?$",
    "decimal": r"^-?\d*(?:[.,](\d+))?(%?)$",
    "thousands": r"(?<![\d.,])[1-9]\d{0,2}(?:[, ']\d{3})+(?![\d,])",
    "pointed thousands": r"^-?[1-9]\d{0,2}\.\d{3}$",
    "unit": (
        r"^[£€]? ?(.*[\d%)])(?!(?:.* )?(?:or|not|no|against|k|squared|hundred|thousand|[mb]ill\w*)s?\b)"
        r"(?: ?[a-zà-ÿµμ°£€][a-zà-ÿµμ/ ]*[²³]?)?$"
    ),
    "letter": r"^(?:option |choice )?[(\[]?([a-z])([)\].:]|,| -)?(?: (.*))?$",
}
_SPELLINGS = [(re.compile(pattern, re.IGNORECASE), replacement) for pattern, replacement in SPELLINGS]
FINDERS = {name: re.compile(pattern, re.IGNORECASE) for name, pattern in PATTERNS.items()}


def tidied(text: str) -> str:
    for pattern, replacement in _SPELLINGS:
        text = pattern.sub(replacement, text)
    return text


def split_outside_brackets(text: str, separators: str) -> list[str]:
    pieces, depth = [""], 0
    for character in text:
        depth += (character in "([{") - (character in ")]}")
        if character in separators and depth == 0:
            pieces.append("")
        else:
            pieces[-1] += character
    return [piece.strip() for piece in pieces if piece.strip()]


def sides(text: str) -> list[str]:
    """The members of a chain such as `P = 10/109 = 0.092`. The last is the answer."""
    return split_outside_brackets(text, "=~∼") or [""]


def spellings(text: str) -> list[str]:
    """As typed, with each comma or raised dot as a decimal point, and with commas marking thousands."""
    pointed = re.sub(r"(?<=\d)[,·](?=\d)", ".", text)
    joined = FINDERS["thousands"].sub(lambda match: re.sub(r"\D", "", match[0]), text)
    return list(dict.fromkeys([text, pointed, joined]))


@lru_cache(maxsize=4096)
def values(text: str) -> tuple[Value, ...]:
    """Each number that some arithmetic can be read as: 1,234 has two."""
    return tuple(_values(text)) if "#" not in text else ()


def _values(text: str) -> Iterator[Value]:
    for spelling in spellings(text):
        with suppress(SymbayesError, Unknown, Undefined, OverflowError):
            value = evaluate(parse_expression(spelling))
            if not (is_array(value) or isinstance(value, bool | str)) and mp.isfinite(real(value)):
                yield value


def odds(text: str) -> tuple[Value, ...]:
    """The odds in favour, in `1:4` or `5 to 1 against`."""
    if not (match := FINDERS["odds"].match(text)):
        return ()
    first, second = (match[2], match[1]) if (match[3] or "").lower() == "against" else (match[1], match[2])
    return tuple(divide(a, b) for a in values(first) for b in values(second) if a >= 0 and b > 0)


def lists(text: str) -> Iterator[list[str]]:
    """Each way to split a list of numbers, with or without its brackets."""
    if len(whole := sides(text)) == 2 and whole[1][:1] in "([":
        text = whole[1]
    text = re.sub(r" (?:to|and|&|\|) ", "; ", re.sub(r"[][{}]", " ", text)).strip()
    # A table's rows may have labels, or brackets of their own.
    text = re.sub(r"(?<![^ ,;])\(([^()]*[,;] [^()]*)\)(?![^ ,;])", r"\1", re.sub(r"(?<=\S): ", " = ", text))
    for inner in dict.fromkeys([text[1:-1] if text[:1] + text[-1:] == "()" else text, text]):
        spaced = re.sub(r", | ,", ";", inner)
        yield split_outside_brackets(spaced, ";")
        yield split_outside_brackets(inner, ";,")
        yield split_outside_brackets(spaced, "; ")

"""Numbers typed in several pieces, joined: 1{,}000, 0,05, 9\\%, 2.5 \\times 10^{-3}, 0.\\overline{3}, 2½."""

import re

from symbayes.parsing.tokens import NOTHING, Token

_LONGEST = 24
_GROUPED = re.compile(r"[1-9]\d{0,2}(?:;(?:\{;,;\};|,;)?\d{3})+(?:\.\d+)?(?=;)(?!;,;\d{1,2};)")
_DECIMAL_COMMA = re.compile(r"(\d+);\{;,;\};(\d+)(?=;)")
_BARE_DECIMAL_COMMA = re.compile(r"(0|\d+(?=;,;\d+;%));,;(\d+)(?=;)(?!;,;[\d.])")
_REPEATING = re.compile(r"(\d{1,9})(?:\.(\d{1,9})|;\.);bar;\{;(\d{1,9});\}(?=;)")
_SCIENTIFIC = re.compile(r"([\d.]+);[*x];10;\^;(?:[{(];(-;|\+;)?(\d{1,3});[})]|(-;)?(\d{1,3}))(?=;)(?!;[!^])")


def with_whole_numerals(tokens: list[Token]) -> list[Token]:
    kept: list[Token] = []
    brackets: list[str] = []
    place = 0
    while place < len(tokens):
        token, before = tokens[place], kept[-1] if kept else NOTHING
        used, joined = 1, [token]
        if token.kind == "number" and not before.is_sign("^", "_"):
            in_list = (bool(brackets) and brackets[-1] != "{") or (before.is_sign(",") and not token.spaced)
            used, joined = _joined(tokens[place : place + _LONGEST], before, in_list)
        elif before.kind == "number" and token.is_sign("%") and "%" not in before.text:
            joined = [kept.pop()._replace(text=before.text + "%", end=token.end)]
        elif before.kind == "number" and "." in before.text and token.is_sign("...", ".."):
            joined = []
        elif token.opens:
            brackets.append("(" if before.is_sign("_") else token.text)
        elif token.closes and brackets:
            brackets.pop()
        kept += joined
        place += used
    return kept


def _is_mixed_number(tokens: list[Token]) -> bool:
    """2½, whose fraction is one character and so several tokens in one place."""
    whole, fraction = tokens[0].text, tokens[1:6]
    is_one_character = len(fraction) == 5 and len({(token.start, token.end) for token in fraction}) == 1
    return is_one_character and fraction[2].is_sign("/") and whole.isdigit() and len(whole) < _LONGEST


def _joined(tokens: list[Token], before: Token, in_list: bool) -> tuple[int, list[Token]]:
    """How many tokens make the number that the first one starts, and what replaces them."""
    first, text = tokens[0], "".join(f"{token.text};" for token in tokens)

    def one(match: re.Match[str], spelling: str) -> tuple[int, list[Token]]:
        used = match[0].count(";") + 1
        return used, [first._replace(text=spelling, end=tokens[used - 1].end)]

    if _is_mixed_number(tokens):
        numerator, slash, denominator, closing = tokens[2:6]
        improper = str(int(first.text) * int(denominator.text) + int(numerator.text))
        return 6, [first.as_("sign", "("), numerator.as_("number", improper), slash, denominator, closing]
    after_comma = tokens[2] if tokens[2:] and tokens[1].is_sign(",") else NOTHING
    is_list = after_comma.spaced or (after_comma is not NOTHING and in_list and after_comma.text[0] != "0")
    if not is_list and (match := _GROUPED.match(text)):
        return one(match, re.sub("[;{,}]", "", match[0]))
    bare = (
        None
        if in_list or after_comma.spaced or text.startswith("0;,;1;")
        else _BARE_DECIMAL_COMMA.match(text)
    )
    if match := _DECIMAL_COMMA.match(text) or bare:
        return one(match, f"{match[1]}.{match[2]}")
    if match := _REPEATING.match(text):
        whole, fixed, period = match[1], match[2] or "", match[3]
        above = int(whole + fixed + period) - int(whole + fixed)
        parts = ("(", str(above), "/", "9" * len(period) + "0" * len(fixed), ")")
        used, (span,) = one(match, "")
        return used, [span.as_("number" if part.isdigit() else "sign", part) for part in parts]
    match = _SCIENTIFIC.match(text)
    if match and ("." in first.text or ("-" in match[0] and not before.is_sign("/"))):
        sign = (match[2] or match[4] or "").rstrip(";")
        return one(match, f"{match[1]}e{sign}{match[3] or match[5]}")
    return 1, [first]

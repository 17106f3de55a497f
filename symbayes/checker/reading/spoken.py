"""Operators written as words: 0.9 x 0.01, 90% of 1000, 9 out of 98, odds of 1 to 99."""

from collections.abc import Iterator

from symbayes.expr.spelling import words
from symbayes.parsing.tokens import NOTHING, Token

BETWEEN = {
    **dict.fromkeys(["times", "multiplied by"], "*"),
    **dict.fromkeys(["over", "divided by"], "/"),
    **dict.fromkeys(["propto", "proportional to", "is proportional to", "prop to"], "∝"),
    **dict.fromkeys(["approx", "approx."], "≈"),
    "plus": "+",
    "minus": "-",
}
_POWERS = {"squared": "2", "cubed": "3"}
_COUNTS = words("k x y s h X Y")


def with_spoken_operators(row: list[Token], plain: bool) -> list[Token]:
    about_odds = any(token.text == "O" or "odds" in token.text.lower() for token in row)
    padded = [NOTHING, NOTHING, NOTHING, *row, NOTHING]
    kept: list[Token] = []
    for place, token in enumerate(row):
        earlier, _, before, _, after = padded[place : place + 5]
        if token.kind != "text" and not (plain and token.kind == "word"):
            kept.append(token)
        elif before.kind == "number" and token.text.strip().startswith(("percent", "per cent")):
            kept[-1] = kept[-1]._replace(text=kept[-1].text.rstrip("%") + "%", end=token.end)
        else:
            kept += _meaning(earlier, before, token, after, about_odds)
    return kept


def _meaning(earlier: Token, before: Token, token: Token, after: Token, about_odds: bool) -> Iterator[Token]:
    said = token.text.strip()
    follows_operand = before.kind in ("number", "word", "name") or before.closes
    precedes_operand = after.kind in ("number", "word", "name", "command") or after.opens
    if follows_operand and said in _POWERS:
        yield from (token.as_("sign", "^"), token.as_("number", _POWERS[said]))
    elif follows_operand and precedes_operand and said in BETWEEN:
        yield token.as_("sign", BETWEEN[said])
    elif said == "x" and _is_times(before, token, after):
        yield token.as_("sign", "*")
    elif before.kind == after.kind == "number" and (
        sign := _between_numbers(earlier, before, said, about_odds)
    ):
        yield token.as_("sign", sign)
    else:
        yield token


def _is_times(before: Token, x: Token, after: Token) -> bool:
    if before.kind == after.kind == "text":
        return {before.text.lower(), after.text.lower()} == {"likelihood", "prior"}
    if not (before.kind == "number" or before.closes) or x.spaced != after.spaced:
        return False
    return after.kind == "number" or (after.spaced and (after.opens or after.text == "P"))


def _between_numbers(subject: Token, before: Token, said: str, about_odds: bool) -> str:
    """In "k = 7 out of 10", k is 7."""
    if said == "of" and before.text.endswith("%"):
        return "*"
    if said == "to" and about_odds:
        return ":"
    is_share = said in ("out of", "of") or (said == "in" and before.text == "1")
    return "/" if is_share and subject.text not in _COUNTS else ""

"""Telling words from mathematics where nothing marks the difference: "so theta = 7/10"."""

import re
from collections.abc import Iterator

from symbayes.checker.reading.rows import OPERATORS, partners
from symbayes.notation.names import LETTERS
from symbayes.notation.spelling import BRACKETLESS, FUNCTION_SPELLINGS, RELATIONS, words
from symbayes.notation.tokens import NOTHING, Token
from symbayes.notation.written.lexicon import CONSTANT_TERMS, INFINITIES, is_known
from symbayes.notation.written.vocabulary import Vocabulary, is_word

_SHORT_WORDS = words("so we is of to in as at by if it on or an be do no my up us he ie eg vs wrt ok")
_NUMBERED = words("step problem question part exercise equation eq line case answer solution homework hw")
_ALWAYS_MATH = {*LETTERS, *BRACKETLESS, *FUNCTION_SPELLINGS, *INFINITIES, "argmax", "argmin", "lim"} - {
    "logistic"
}
_SPOKEN = {"times": "*", "plus": "+", "minus": "-", "over": "/", "divided by": "/", "out of": "/"} | {
    **dict.fromkeys(["propto", "proportional to", "is proportional to", "prop to"], "∝"),
    **dict.fromkeys(["approx", "approx."], "≈"),
}
_BIG = words("sum prod ∑ ∏ Σ Π")
_WIDE = re.compile(r"\t|   ")


def with_prose_marked(tokens: list[Token], text: str, vocabulary: Vocabulary) -> list[Token]:
    """A line of plain text, with each run of words as one `text` token and each wide space as a gap."""
    marked: list[Token] = []
    for token in _classified(_with_braced_limits(tokens), text, vocabulary):
        before = marked[-1] if marked else NOTHING
        if token.kind == "text" and before.kind == "text":
            marked[-1] = before._replace(text=text[before.start : token.end], end=token.end)
        else:
            marked.append(token)
    padded = [NOTHING, *marked, NOTHING]
    return [_spoken(*three) for three in zip(padded, marked, padded[2:], strict=False)]


def _with_braced_limits(tokens: list[Token]) -> list[Token]:
    """The = of `sum_i=1^n` relates nothing."""
    braced: list[Token] = []
    for token in tokens:
        recent = braced[-5:]
        below = (
            len(recent) == 5 and recent[0].text in _BIG and recent[1].is_sign("_") and recent[3].is_sign("=")
        )
        if below and token.is_sign("^"):
            braced[-3:] = [recent[2].as_("sign", "{"), *recent[2:], recent[4].as_("sign", "}")]
        braced.append(token)
    return braced


def _classified(tokens: list[Token], text: str, vocabulary: Vocabulary) -> Iterator[Token]:
    closers, padded = partners(tokens), [*tokens, NOTHING, NOTHING]
    place, before = 0, NOTHING
    while place < len(tokens):
        token, after, last = tokens[place], padded[place + 1], place
        if place and _WIDE.search(text, before.end, token.start):
            yield Token("sign", "gap", token.start, token.start)
        if token.is_sign("#") or (
            token.spaced and text.startswith(("//", "<- ", "<--", "←", "-- "), token.start)
        ):
            yield token.as_("command", "remark")
            yield Token(
                "text", text[token.start : tokens[-1].end].lstrip("#/<-← "), token.start, tokens[-1].end
            )
            return
        if place in closers:
            last = closers[place]
            inside = tokens[place + 1 : last]
            if not _is_aside(before, token, inside, vocabulary):
                yield from (token, *_spoken_inside(inside), tokens[last])
                before, place = tokens[last], last + 1
                continue
        if last > place or _is_prose(before, token, after, padded[place + 2], vocabulary):
            token = Token(
                "text", text[token.start : tokens[last].end], token.start, tokens[last].end, token.spaced
            )
        yield token
        before, place = token, last + 1


def _is_english(token: Token, vocabulary: Vocabulary) -> bool:
    word = token.text
    if token.kind != "word" or word in _ALWAYS_MATH or word in CONSTANT_TERMS - {"constant", "constants"}:
        return False
    return word.lower() in _SHORT_WORDS or (is_word(word) and not vocabulary.spelling(word))


def _is_prose(before: Token, token: Token, after: Token, next_after: Token, vocabulary: Vocabulary) -> bool:
    in_words = before.kind == "text"
    stuck = in_words and not token.spaced
    if token.kind == "sign":
        joins = token.is_sign("-", "/", ".") and after.kind == "word" and not after.spaced
        return stuck and (
            token.is_sign("'", "?", "!", '"') or (joins and _continues_word(before, token, after))
        )
    if token.kind == "number":
        return (
            in_words
            and before.text.lower().rstrip(".") in _NUMBERED
            and not after.is_sign(*OPERATORS, *RELATIONS)
        )
    if token.kind != "word":
        return False
    if stuck and before.text in ("'", "-", "/", "."):
        return True
    if before.is_sign("_", "^") or (after.is_sign("_", "^", "(", "[") and not after.spaced):
        return False
    if (
        after.is_sign(".")
        and not next_after.spaced
        and (token.text, next_after.text) in (("i", "e"), ("e", "g"), ("w", "r"), ("s", "t"), ("i", "i"))
    ):
        return True
    if (
        token.text in ("a", "A", "I")
        and not before.is_sign(*OPERATORS, *RELATIONS)
        and (in_words or before.kind in ("end", "sign"))
    ):
        return (
            after.spaced
            and _is_english(after, vocabulary)
            and after.text not in ("and", "or", "is", "times", "plus")
        )
    if (
        token.text == "log"
        and after.is_sign("-")
        and not after.spaced
        and _is_english(next_after, vocabulary)
    ):
        return True
    if token.text in ("choose", "sum", "max", "min", "arg", "int", "integral") and after.kind in (
        "word",
        "name",
        "number",
    ):
        return (_is_english(after, vocabulary) and after.text not in ("max", "min")) or (
            in_words and token.text == "choose"
        )
    if is_known(token.text) and after.is_sign("(") and before.is_sign(*OPERATORS, *RELATIONS):
        return False
    return _is_english(token, vocabulary) and not (after.kind == "number" and not after.spaced)


def _continues_word(before: Token, sign: Token, after: Token) -> bool:
    """log-likelihood and w.r.t. are words, but hits-misses and hits/total may not be."""
    if sign.text == ".":
        return len(after.text) == 1
    return sign.text == "-" and (
        before.text in ("log", "non", "plug") or after.text in ("likelihood", "odds")
    )


def _is_aside(before: Token, opening: Token, inside: list[Token], vocabulary: Vocabulary) -> bool:
    """Whether brackets hold a remark: (by Bayes' rule)."""
    function = before.kind in ("word", "name") and is_known(before.text) and len(before.text) > 1
    if before is not NOTHING and (not opening.spaced or function or before.is_sign(*OPERATORS, *RELATIONS)):
        return False
    if before.text in ("P", "p", "E") and before.kind == "word":
        return False
    prose = [token for token in inside if _is_english(token, vocabulary) and not is_known(token.text)]
    computes = any(token.is_sign("+", "*", "/", "-") for token in inside)
    return bool(prose) and (
        not computes or any(token.text.lower() in _SHORT_WORDS | _REASONS for token in prose)
    )


_REASONS = words("since because using from with the where for rule both and")


def _spoken_inside(tokens: list[Token]) -> Iterator[Token]:
    """In brackets, words side by side are one name: P(test positive)."""
    padded, name = [NOTHING, *tokens, NOTHING], NOTHING
    for before, token, after in zip(padded, tokens, padded[2:], strict=False):
        wordy = token.kind == "word" and (is_word(token.text) or token.text in _SHORT_WORDS)
        if (
            wordy
            and not is_known(token.text)
            and token.text not in _SPOKEN
            and after.text not in ("(", "_", "^")
            and not before.is_sign("_")
        ):
            name = (
                name._replace(text=f"{name.text} {token.text}", end=token.end, kind="text")
                if name.text
                else token
            )
            continue
        if name.text:
            yield name
        name = NOTHING
        yield token.as_("sign", "and") if token.is_sign("&", "&&") else _spoken(before, token, after)
    if name.text:
        yield name


def _spoken(before: Token, token: Token, after: Token) -> Token:
    """Operators written as words: 0.9 x 0.01, 90% of 1000, 9 out of 98."""
    ends = before.kind in ("number", "word", "name") or before.closes
    begins = after.kind in ("number", "word", "name") or after.opens
    if token.kind in ("text", "word") and ends and begins:
        numeric = before.kind == "number" or before.closes
        if (
            token.text == "x"
            and numeric
            and token.spaced == after.spaced
            and (after.kind == "number" or (after.spaced and (after.opens or after.text == "P")))
        ):
            return token.as_("sign", "*")
        if token.text == "of" and before.text.endswith("%") and after.kind == "number":
            return token.as_("sign", "*")
        if token.text in _SPOKEN:
            return token.as_("sign", _SPOKEN[token.text])
    return token

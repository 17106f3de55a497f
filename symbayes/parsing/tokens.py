"""Text as tokens. Each keeps its place in the source, and each sign has one spelling."""

import re
import unicodedata
from collections.abc import Iterator
from typing import Literal, NamedTuple

from symbayes.errors import InputError, Source, Span
from symbayes.expr.spelling import (
    ACCENTS,
    BRACKETS,
    CLOSERS,
    LETTERS,
    SIGNS,
    SUBSCRIPTS,
    SUPERSCRIPTS,
    plain_letters,
)

Kind = Literal["number", "word", "name", "text", "sign", "command", "end"]
"""A `word` of LaTeX may be letters that multiply; a `name`, such as \\mathrm{LL}, never is."""


class Token(NamedTuple):
    kind: Kind
    text: str
    start: int
    end: int
    spaced: bool = False
    """Whether white space comes just before."""

    def is_sign(self, *signs: str) -> bool:
        return self.text in signs and self.kind in ("sign", "command")

    def as_(self, kind: Kind, text: str) -> "Token":
        """Another token in the same place."""
        return Token(kind, text, self.start, self.end, self.spaced)

    @property
    def opens(self) -> bool:
        return self.kind == "sign" and self.text in BRACKETS

    @property
    def closes(self) -> bool:
        return self.kind == "sign" and self.text in CLOSERS


NOTHING = Token("end", "", 0, 0)


_FRACTIONS = "½⅓⅔¼¾⅕⅖⅗⅘⅙⅚⅐⅛⅜⅝⅞⅑⅒"
_RAISED, _LOWERED, _MARKS = (re.escape("".join(table)) for table in (SUPERSCRIPTS, SUBSCRIPTS, ACCENTS))
_ALONE = f"[{''.join(LETTERS)}\U0001d6a8-\U0001d7c9]"
_LETTER = rf"(?:(?!{_ALONE})[^\W\d_{_RAISED}{_LOWERED}{_FRACTIONS}])"
_NUMBER = r"(?:[0-9]+(?:\.[0-9]+|\.(?=[\s,;)\]]|$))?|\.[0-9]+)(?:[eE][-+−]?[0-9]+)?(?:[ ]?%)?"
_SHARED = rf"""
    | (?P<raised>[{_RAISED}]+)
    | (?P<lowered>[{_LOWERED}]+)
    | (?P<fraction>[{_FRACTIONS}])
    | (?P<sign>\.\.\.?|\*\*|[<>=!:~]=|<>|&&|.)
"""
_MODEL = re.compile(
    rf"""(?P<space>(?:[^\S\n]|[\u200b\ufeff])+|\#.*)
    | (?P<newline>\n)
    | (?P<number>{_NUMBER})
    | (?P<word>(?:{_ALONE}|{_LETTER}(?:{_LETTER}|[\u0300\u0301\u0308\u0327])*)[{_MARKS}]*
        (?:[0-9]{_LETTER}*|[₀-₉]+|_+(?:{_ALONE}|{_LETTER}+|[0-9]+)|_\{{\w+\}}|[{_MARKS}])*['′]*)
    | "(?P<text>[^"\n]*)"
    {_SHARED}""",
    re.VERBOSE,
)
_WRITTEN = re.compile(
    rf"""(?P<space>(?:[^\S\n]|[\u200b\ufeff\u2061\u2062\ufe0f▒])+)
    | (?P<newline>\n)
    | (?P<command>\\[A-Za-z]+|\\[\s\S])
    | (?P<number>(?:[0-9]+(?:\.[0-9]+)?|(?<![\w.)])\.[0-9]+)(?:[eE][-+−]?[0-9]+(?![.0-9]*[A-Za-z\\]))?)
    | (?P<word>(?:{_ALONE}|{_LETTER}+)[{_MARKS}]*)
    | (?P<arrow><==?>|==?>|--?>|\|\||=~)
    {_SHARED}""",
    re.VERBOSE,
)
_WRITTEN_SIGNS = {
    **dict.fromkeys(["=>", "==>", "⇒", "⟹", "∴", "⇐", "⟸"], "⇒"),
    **dict.fromkeys(["<=>", "<==>", "⇔", "⟺", "↔"], "⇔"),
    **dict.fromkeys(["->", "-->", "⟶"], "→"),
    "||": "‖",
    "=~": "≈",
    "&": "&",
    "&&": "&&",
    "==": "=",
    "≡": ":=",
    "≪": "<",
    "≫": ">",
    "〖": "{",
    "〗": "}",
}
_OPERATOR_WORDS = frozenset(["if", "else", "and", "or", "not", "except"])
_AWAITING_MORE = frozenset(["+", "-", "*", "/", "^", "~", "if", "else", "and", "or"])


def model_tokens(source: Source) -> list[Token]:
    """The model language. A line break that ends a statement becomes `;`."""
    tokens: list[Token] = []
    opened: list[Token] = []
    spaced = False
    for match in _MODEL.finditer(source.text):
        if match.lastgroup == "newline":
            if tokens and not opened and tokens[-1].text not in _AWAITING_MORE:
                tokens.append(Token("sign", ";", match.start(), match.end()))
        elif match.lastgroup != "space":
            for token in _model_tokens_of(match, spaced):
                if token.kind == "sign":
                    _pair_bracket(source, token, opened)
                if token.text == "else" and tokens and source.text[tokens[-1].start] == "\n":
                    tokens.pop()
                tokens.append(token)
        spaced = match.lastgroup in ("space", "newline")
    if opened:
        raise unclosed(source, opened[-1])
    return tokens


def unclosed(source: Source, bracket: Token) -> InputError:
    remedy = f"Add the matching {BRACKETS.get(bracket.text, bracket.text)}."
    return InputError(
        f"this {bracket.text} is never closed", remedy, Span(source, bracket.start, bracket.end)
    )


def _pair_bracket(source: Source, token: Token, opened: list[Token]) -> None:
    if token.text in BRACKETS:
        opened.append(token)
    elif token.closes:
        if not opened:
            at = Span(source, token.start, token.end)
            raise InputError(
                f"this {token.text} closes nothing", "Remove it, or add the opening bracket.", at
            )
        if BRACKETS[opened[-1].text] != token.text:
            raise unclosed(source, opened[-1])
        opened.pop()


def _model_tokens_of(match: re.Match[str], spaced: bool) -> Iterator[Token]:
    text, (start, end) = match.group(), match.span()
    if match.lastgroup == "word":
        if text in _OPERATOR_WORDS:
            yield Token("sign", text, start, end, spaced)
            return
        name, barred = _spelt_out(text)
        yield Token("word", name, start, end, spaced)
        if barred:
            yield Token("sign", "bar", start, end)
    elif match.lastgroup == "text":
        yield Token("text", match["text"], start, end, spaced)
    elif match.lastgroup == "lowered":
        yield from _script("[", "]", [SUBSCRIPTS[c] for c in text], start)
    else:
        yield from _common_tokens(match, spaced)


def _spelt_out(word: str) -> tuple[str, bool]:
    """A word as a name, and whether it has a bar over it."""
    if word.isascii() and word.isidentifier():
        return word, False
    letters = unicodedata.normalize("NFD", word) if len(re.split(r"[_₀-₉]", word)[0]) == 1 else word
    accents = [ACCENTS[c] for c in letters if c in ACCENTS]
    bare = "".join(c for c in letters if c not in ACCENTS and c not in "{}'′")
    bare = re.sub("[₀-₉]+", lambda digits: "_" + "".join(SUBSCRIPTS[c] for c in digits.group()), bare)
    stem, *suffixes = plain_letters(unicodedata.normalize("NFC", bare)).split("_")
    primes = ["prime"] * sum(c in "'′" for c in word)
    return "_".join([stem, *(a for a in accents if a != "bar"), *suffixes, *primes]), "bar" in accents


def written_tokens(text: str, start: int, end: int) -> Iterator[Token]:
    """LaTeX or plain text as typed, with line breaks as signs. A word is any run of letters."""
    spaced = False
    for match in _WRITTEN.finditer(text, start, end):
        typed, kind = match.group(), match.lastgroup
        if kind == "command":
            yield Token("command", typed[1:], *match.span(), spaced)
        elif kind == "word":
            yield from _accented(Token("word", typed, *match.span(), spaced))
        elif typed in _WRITTEN_SIGNS:
            yield Token("sign", _WRITTEN_SIGNS[typed], *match.span(), spaced)
        elif kind != "space":
            yield from _common_tokens(match, spaced)
        spaced = kind in ("space", "newline")


def _accented(word: Token) -> Iterator[Token]:
    """nȳ as `n \\bar y`."""
    if word.text.isascii():
        yield word
        return
    letters = unicodedata.normalize("NFD", word.text)
    for part in re.finditer(rf"(.)([{_MARKS}])|(?:(?!.[{_MARKS}]).)+", letters):
        piece = word._replace(spaced=word.spaced and not part.start())
        if part[2]:
            yield piece.as_("command", ACCENTS[part[2]])
        letter = unicodedata.normalize("NFC", part[1] or part[0])
        alone = re.fullmatch(_ALONE, letter)
        if letter in ("Σ", "Π"):
            yield piece.as_("sign", letter)
        else:
            yield piece.as_("name" if alone else "word", plain_letters(letter))


def _common_tokens(match: re.Match[str], spaced: bool) -> Iterator[Token]:
    """What every dialect spells alike: numbers, signs, and raised or lowered characters."""
    text, (start, end) = match.group(), match.span()
    if match.lastgroup == "number":
        yield Token("number", text.replace(" ", "").replace("−", "-"), start, end, spaced)
    elif match.lastgroup == "fraction":
        above, below = unicodedata.normalize("NFKC", text).split("⁄")
        for part in ("(", above, "/", below, ")"):
            yield Token("number" if part.isdigit() else "sign", part, start, end, spaced)
    elif match.lastgroup in ("raised", "lowered"):
        sign, table = ("^", SUPERSCRIPTS) if match.lastgroup == "raised" else ("_", SUBSCRIPTS)
        yield Token("sign", sign, start, start)
        yield from _script("{", "}", [table[c] for c in text], start)
    else:
        yield Token("sign", SIGNS.get(text, text), start, end, spaced)


def _script(opening: str, closing: str, characters: list[str], start: int) -> Iterator[Token]:
    yield Token("sign", opening, start, start)
    for part in re.finditer(r"[0-9]+|.", "".join(characters)):
        text = part.group()
        kind: Kind = "number" if text.isdigit() else "word" if text.isalpha() else "sign"
        yield Token(kind, plain_letters(text), start + part.start(), start + part.end())
    yield Token("sign", closing, start + len(characters), start + len(characters))

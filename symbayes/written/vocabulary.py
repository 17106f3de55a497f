"""What a whole text shows about its words, which one formula alone cannot.

Whether `L(θ)` is a function's value and `x_1` an element of x depends on how L and x are used elsewhere.
"""

import re
from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass, field
from itertools import groupby

from symbayes.expr.names import LETTERS, Lettered, lettered
from symbayes.expr.spelling import words
from symbayes.parsing.tokens import NOTHING, Token
from symbayes.written.lexicon import CONSTANT_TERMS, TAGS, family_named, is_known

_STUCK = sorted([*LETTERS, "log", "ln", "exp", "sqrt"], key=len, reverse=True)
_PIECE = re.compile(rf"({'|'.join(_STUCK)}|[A-Za-z])(hat|bar|tilde)?")
_ELEMENT = re.compile("[xyzXYwkt][ij]")
"""Typed without its underscore, xi is far more often x_i than ξ."""
_LAST = re.compile("[A-Za-z][nNm]")
"""The Xn of X1, ..., Xn."""
_WORDS_IN_DISGUISE = words("that what chat")
_LOGIC = {"no": "not", "given": "|"} | {
    form: word for word in ("and", "or", "not") for form in (word, word.upper())
}
_SPOKEN = {"times": "*", "plus": "+", "minus": "-", "+": "+", "-": "-", "|": "|"}


def is_word(run: str) -> bool:
    """Whether letters look like a word, and not like a product such as npq or dtheta."""
    pieces = _pieces(run)
    if pieces is None:
        return True
    if any(len(piece) > 1 for piece, _ in pieces) or any(accent for _, accent in pieces) or len(run) < 3:
        return False
    return run.isupper() or bool(
        re.fullmatch("[A-Za-z][a-z]+|(?:[A-Z]?[a-z]{2,})+", run) and re.search("[aeiou]|..y", run, re.I)
    )


def _pieces(run: str) -> list[tuple[str, str]] | None:
    """A run as letters, Greek names and functions, each with its accent. None if it is surely a word."""
    pieces: list[tuple[str, str]] = _PIECE.findall(run)
    singles = sum(len(piece) == 1 for piece, _ in pieces)
    longest = max((len(piece + accent) for piece, accent in pieces), default=0)
    too_many = singles > (1 if longest <= 3 and run[1:].islower() else 2) and longest > 1
    return None if not run.isascii() or too_many or run in _WORDS_IN_DISGUISE else pieces


@dataclass
class Vocabulary:
    declared: dict[Lettered | str, str] = field(default_factory=dict)
    """The model's names, by how they are shown: `mu0` is what μ₀ means."""
    indexed: set[str] = field(default_factory=set)
    indices: set[str] = field(default_factory=lambda: {"i", "j"})
    letters: set[str] = field(default_factory=set)
    values: set[str] = field(default_factory=set)
    """Words that stand somewhere as a value, with no bracket or subscript after them."""
    defined: set[str] = field(default_factory=set)
    functions: set[str] = field(default_factory=set)
    densities: set[str] = field(default_factory=set)
    differentials: set[str] = field(default_factory=set)
    named: set[str] = field(default_factory=set)
    """Words of plain text that are the whole left side of an equation."""
    computed: set[str] = field(default_factory=set)
    """Words of plain text that stand between operators."""
    tagged: set[str] = field(default_factory=set)
    """Names such as α_n, whose elements are α_{nj}, and θ₀, whose elements are θ_{j0}."""
    pi_varies: bool = False
    averages: bool = False
    """Whether E is the expectation, so that it needs no brackets."""

    def declare(self, names: Collection[str], indexed: Collection[str] = ()) -> None:
        self.declared |= {lettered(name) or name: name for name in names}
        self.indexed |= set(indexed)

    def spelling(self, name: str) -> str | None:
        """The model's own spelling of a name, if it has that name."""
        return self.declared.get(lettered(name) or name)

    def is_value(self, word: str) -> bool:
        return word in self.values or self.spelling(word) is not None

    def note_letters(self, tokens: Sequence[Token]) -> None:
        self.letters |= {
            token.text for token in tokens if token.kind in ("word", "name") and len(token.text) == 1
        }

    def note_quantities(self, tokens: Sequence[Token]) -> None:
        padded = [NOTHING, *tokens, NOTHING, NOTHING]
        for before, token, after, beyond in zip(padded, tokens, padded[2:], padded[3:], strict=False):
            begins = before is NOTHING or before.is_sign("row", ",", ";")
            computed = before.is_sign(*"+-*/=") and after.is_sign(*"+-*/^)") and token.spaced == before.spaced
            if begins and (beyond if after.is_sign("+", "-") else after).is_sign("="):
                self.named.add(token.text)
            elif computed:
                self.computed.add(token.text)

    def is_quantity(self, word: str) -> bool:
        """Whether a word after a number multiplies it. A plural is a unit, whatever else it is."""
        return (word in self.named or word in self.computed) and not word.endswith("s")

    def symbols(self, tokens: Sequence[Token], plain: bool) -> list[Token]:
        """The tokens with each word one symbol: `Xw` is two, and `\\text{prior odds}` is one."""
        found: list[Token] = []
        for token, after in zip(tokens, [*tokens[1:], NOTHING], strict=False):
            before = found[-1] if found else NOTHING
            if token.kind == "text":
                found += _named(token)
            elif token.kind in ("word", "name") and token.text in _LOGIC and not self.spelling(token.text):
                found += (
                    _named(token) if token.text != "no" or after.kind == "word" else [token.as_("word", "no")]
                )
            elif token.kind == "name":
                found.append(token.as_("word", self._unmarked(token.text)))
            elif plain and _LAST.fullmatch(token.text) and any(last.text == "..." for last in found[-2:]):
                found += _subscripted(token)
            elif token.kind == "word":
                found += self._split(token, before, after, plain)
            elif plain and token.text.isdigit() and self._takes_digits(before, token, after):
                found[-1:] = self._numbered(before, token)
            else:
                found.append(token)
        return [self._uncapitalized(token) for token in found]

    def _uncapitalized(self, token: Token) -> Token:
        """ "Prior odds" at the start of a line is "prior odds" elsewhere."""
        word = token.text
        titled = token.kind == "word" and len(word) > 3 and word[0].isupper() and word[1:].islower()
        keeps = not titled or is_known(word) or lettered(word) or self.spelling(word)
        return token if keeps else token._replace(text=word.lower())

    def _unmarked(self, name: str) -> str:
        letter = name.removesuffix("_cal")
        return name if letter in self.letters else letter

    def _split(self, run: Token, before: Token, after: Token, plain: bool) -> Iterator[Token]:
        text = run.text
        if plain and _ELEMENT.fullmatch(text) and not self.spelling(text) and not before.is_sign("_"):
            yield from _subscripted(run)
            return
        tag = before.is_sign("_") and (text in TAGS or (plain and (text in ("ij", "ji") or len(text) > 2)))
        applied = after.is_sign("(") and not after.spaced and family_named(text) is not None
        seen = len(text) == 3 and self.letters.issuperset(text) and not before.is_sign("(", "|")
        glued = before.is_sign("^", "_") and not plain and len(text) < 4
        whole = (
            is_known(text)
            or self.spelling(text)
            or tag
            or applied
            or (text in self.named and not self.letters.issuperset(text) and _is_acronym(text))
            or (is_word(text) and not seen and not glued)
        )
        pieces = None if whole or len(text) == 1 else _pieces(text)
        if pieces is None:
            yield run
            return
        start = run.start
        for piece, accent in pieces:
            end = min(start + len(piece + accent), run.end)
            token = Token("word", piece, start, end, run.spaced and start == run.start)
            if accent:
                yield from (
                    token.as_("command", accent),
                    token.as_("sign", "{"),
                    token,
                    token.as_("sign", "}"),
                )
            else:
                yield token
            start = end

    def _takes_digits(self, word: Token, digits: Token, after: Token) -> bool:
        """In plain text, x1 and mu0 are names."""
        stuck = word.kind == "word" and not digits.spaced
        if word.text in ("log", "ln", "exp", "sqrt"):
            return stuck and word.text == "log" and digits.text in ("2", "10") and after.is_sign("(")
        return stuck and word.text != "C"

    def _numbered(self, word: Token, digits: Token) -> list[Token]:
        if len(word.text) > 1 and word.text not in LETTERS:
            return [word._replace(text=word.text + digits.text, end=digits.end)]
        return [word, digits.as_("sign", "_"), digits]

    def learn(self, side: Sequence[Token], relation: str) -> None:
        """Take note of one side of a formula, and the relation that follows it."""
        texts = ["", "", *(token.text for token in side), "", "", "", ""]
        for place, token in enumerate(side, 2):
            if token.is_sign("∑", "∏", "Σ", "Π") or token.text in ("sum", "prod"):
                below = [text for text in texts[place + 1 : place + 5] if text != "{"]
                if below[:1] == ["_"] and below[2:3] == ["="]:
                    self.indices.add(below[1])
            elif token.kind == "word":
                self._learn_word(texts, place, has_dots="..." in texts[place : place + 12])
                if (
                    texts[place + 1 : place + 3] == ["_", "k"]
                    and "k" in self.indices
                    and "∑" in texts[:place]
                ):
                    self.indexed.add(token.text)
        names = [token for token in side if token.kind == "word"]
        if relation in ("=", ":=", "~") and len(side) == 1 and names:
            self.defined.add(names[0].text)
        if relation and (head := _function_defined_by(side)):
            self.functions.add(head)
        self.pi_varies |= "pi" in self.defined and relation == "~"

    def _learn_word(self, texts: list[str], place: int, has_dots: bool) -> None:
        word, after = texts[place], texts[place + 1]
        if after == "}" and texts[place - 2] in ("hat", "tilde"):
            self.pi_varies |= word == "pi"
            after, place = texts[place + 2], place + 1
        if after in ("_", "^"):
            script = texts[place + 2 : place + 6]
            first = script[1] if script[0] == "{" else script[0]
            if (after == "_" and (first in ("i", "j", "ij") or (first == "1" and has_dots))) or (
                after == "^" and script[1:] in (["(", "i", ")"], ["(", "j", ")"])
            ):
                self.indexed.add(word)
            elif after == "_" and script[0] == "{" and {"ni", "nj"} & {first, first + script[2]}:
                self.tagged.add(f"{word}_n")
            if after == "_" and script[0] == "{" and first in ("i", "j") and script[2] == "0":
                self.tagged |= {f"{word}_0", f"{word}_1"}
        elif after == "(" and "|" in _until_closed(texts, place + 2):
            self.densities.add(word)
        is_tail = texts[place - 1] == "+" and after == "" and word in CONSTANT_TERMS | {"C", "c"}
        in_script = texts[place - 1] == "_" or (word == "T" and "^" in texts[place - 2 : place])
        if after not in ("(", "[", "_", "'") and not is_tail and not in_script:
            self.values.add(word)
        self.averages |= word == "E" and after in ("(", "[")
        if texts[place - 1] == "d":
            self.differentials.add(word)
        self.pi_varies |= word == "pi" and (texts[place - 2 : place] == ["1", "-"] or texts[place - 1] == "|")


def _is_acronym(run: str) -> bool:
    """As lr and ppv are, and ntheta and xbar are not."""
    return all(len(piece) == 1 and not accent for piece, accent in _pieces(run) or ())


def _subscripted(run: Token) -> tuple[Token, ...]:
    return run._replace(text=run.text[0]), run.as_("sign", "_"), run.as_("word", run.text[1])


def _until_closed(texts: list[str], start: int) -> Iterator[str]:
    for text in texts[start : start + 20]:
        if text in ("(", ")"):
            return
        yield text


def _function_defined_by(side: Sequence[Token]) -> str | None:
    """The f of a side that is `f(x)` or `log f(x, y)`."""
    tokens = side[1:] if side and side[0].text in ("log", "ln") else side
    if len(tokens) < 4 or tokens[0].kind != "word" or tokens[1].text != "(" or tokens[-1].text != ")":
        return None
    inside = tokens[2:-1]
    simple = inside[0].kind != "number" and not any(
        token.is_sign("+", "-", "(", "/", "*") for token in inside
    )
    return tokens[0].text if simple else None


def _named(text: Token) -> Iterator[Token]:
    """Words as a name, but for those that are operators: `not sick and positive`."""
    said = re.findall(r"[^\W_]+|[+|]|(?<!\w)-(?!\w)", text.text)
    if said == ["no"] and text.kind == "text":
        yield text.as_("word", "no")
        return
    for is_operator, run in groupby(said, lambda word: word in _SPOKEN or word in _LOGIC):
        if is_operator:
            yield from (text.as_("sign", _LOGIC.get(word) or _SPOKEN[word]) for word in run)
        else:
            yield text.as_("word", "_".join(run))

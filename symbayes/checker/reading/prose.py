"""Telling words from mathematics where nothing marks the difference: "so theta = 7/10"."""

import re
from collections.abc import Iterator
from itertools import takewhile

from symbayes.checker.reading.rows import OPERATORS, partners
from symbayes.checker.reading.spoken import BETWEEN
from symbayes.expr.names import ACCENTS, LETTERS
from symbayes.expr.spelling import BRACKETLESS, FUNCTION_SPELLINGS, RELATIONS, words
from symbayes.parsing.tokens import NOTHING, Token
from symbayes.written.lexicon import INFINITIES, is_known
from symbayes.written.vocabulary import Vocabulary, is_word

_SHORT_WORDS = words("so we is of to in as at by if it on or an be do no my up us he ie eg vs wrt ok")
_REASONS = _SHORT_WORDS | words("since because using from with the where for rule both and")
_NUMBERED = words("step problem question part exercise equation eq line case answer solution homework hw")
_ABBREVIATIONS = ("i.e", "e.g", "w.r", "w.p", "s.t", "i.i")
_ALWAYS_MATH = {*LETTERS, *BRACKETLESS, *FUNCTION_SPELLINGS, *INFINITIES} | words("argmax argmin lim const")
_ALSO_OPERATORS = words("choose sum max min arg int integral")
_BIG = words("sum prod ∑ ∏ Σ Π")
_COMMENTS = ("#", "//", "<- ", "<--", "←", "-- ")
_LABEL = re.compile(r"Q\d+ +[A-Za-z]")
_WIDE = re.compile(r"\t|   ")


def with_prose_marked(tokens: list[Token], text: str, vocabulary: Vocabulary) -> list[Token]:
    """A line of plain text, with each run of words as one `text` token and each wide space as a gap."""
    marked: list[Token] = []
    for token in _Line(_regrouped(tokens), text, vocabulary).classified():
        if token.kind == "text" and marked and marked[-1].kind == "text":
            marked[-1] = marked[-1]._replace(end=token.end)
        else:
            marked.append(token)
    return [
        token._replace(text=text[token.start : token.end]) if token.kind == "text" else token
        for token in marked
    ]


def _regrouped(tokens: list[Token]) -> list[Token]:
    """`sum_i=1^n` and `theta hat`, as LaTeX would group them."""
    braced: list[Token] = []
    for token in tokens:
        match [earlier.text for earlier in braced[-5:]]:
            case [operator, "_", _, "=", _] if operator in _BIG and token.is_sign("^"):
                braced[-3:] = [braced[-3].as_("sign", "{"), *braced[-3:], braced[-1].as_("sign", "}")]
            case [*_, letter, "-"] if token.text in ACCENTS and _is_letter(letter) and not token.spaced:
                braced[-1] = braced[-1].as_("sign", "_")
            case [*_, letter] if token.text in ACCENTS and token.kind == "word" and _is_letter(letter):
                braced.append(token._replace(kind="sign", text="_", spaced=False))
            case [*_, letter, "^"] if token.is_sign(*RELATIONS) and _is_letter(letter):
                braced[-1:] = [braced[-1].as_("sign", "_"), braced[-1].as_("word", "hat")]
        braced.append(token)
    return braced


def _is_letter(word: str) -> bool:
    return word in LETTERS or (len(word) == 1 and word.isalpha() and word != "a")


def _needs_operand(token: Token) -> bool:
    return token.is_sign(*OPERATORS, *RELATIONS)


class _Line:
    def __init__(self, tokens: list[Token], text: str, vocabulary: Vocabulary) -> None:
        self.tokens, self.text, self.vocabulary = tokens, text, vocabulary
        self.place = 0
        self.before = NOTHING

    def _after(self, ahead: int = 1) -> Token:
        return self.tokens[self.place + ahead] if self.place + ahead < len(self.tokens) else NOTHING

    def classified(self) -> Iterator[Token]:
        closers = partners(self.tokens)
        while self.place < len(self.tokens):
            token, last = self.tokens[self.place], closers.get(self.place, self.place)
            if self.place and (
                _WIDE.search(self.text, self.before.end, token.start) or self._starts_next(last)
            ):
                yield Token("sign", "gap", token.start, token.start)
            if token.spaced and self.text.startswith(_COMMENTS, token.start):
                yield from (token.as_("command", "remark"), Token("text", "", token.end, self.tokens[-1].end))
                return
            unit = self.tokens[self.place : last + 1]
            if self._is_aside(unit) if unit[1:] else self._is_prose(token):
                unit = [token._replace(kind="text", end=unit[-1].end)]
            yield from _with_names_joined(unit) if unit[1:] else unit
            self.before, self.place = unit[-1], last + 1

    def _starts_next(self, last: int) -> bool:
        """In n=10 k=7 the only space is between the two equations."""
        earlier = self.tokens[max(self.place - 2, 0) : self.place]
        if not (self.tokens[self.place].spaced and self.before.kind == "number" and earlier[0].is_sign("=")):
            return False
        stuck = takewhile(lambda token: not token.spaced, self.tokens[last + 1 :])
        return not any(token.spaced for token in earlier) and any(token.is_sign("=") for token in stuck)

    def _is_english(self, token: Token) -> bool:
        word = token.text
        if token.kind != "word" or word in _ALWAYS_MATH:
            return False
        return word.lower() in _SHORT_WORDS or is_word(word)

    def _is_prose(self, token: Token) -> bool:
        before, after = self.before, self._after()
        in_word = before.kind == "text" and not token.spaced
        if token.kind == "sign":
            return in_word and (token.is_sign("'", "?", "!") or self._joins_words(token))
        if self.place < 2 and _LABEL.match(self.text, self.tokens[0].start):
            return True
        if token.kind == "number":
            return before.kind == "text" and before.text.lower() in _NUMBERED and not _needs_operand(after)
        if token.kind != "word" or before.is_sign("_", "^"):
            return False
        if in_word or self.text.startswith(_ABBREVIATIONS, token.start):
            return True
        if not after.spaced and (after.is_sign("_", "^", "(", "[") or after.kind == "number"):
            return False
        return self._is_prose_word(token.text) and (
            self._is_english(token) or token.text in ("a", "A", "I", "log")
        )

    def _is_prose_word(self, word: str) -> bool:
        """Words that are mathematics as well are told apart by their neighbours."""
        before, after = self.before, self._after()
        if word in ("a", "A", "I"):
            opens_phrase = before.kind in ("text", "end", "sign") and not _needs_operand(before)
            return (
                opens_phrase and self._is_english(after) and after.text not in (*BETWEEN, "and", "or", "is")
            )
        if word == "log":
            return after.is_sign("-") and not after.spaced and self._is_english(self._after(2))
        if self.vocabulary.spelling(word):
            return before.kind == "text" and after.kind in ("word", "name")
        if word in _ALSO_OPERATORS and after.kind in ("word", "name", "number"):
            is_verb = word == "choose" and before.kind == "text"
            return is_verb or (self._is_english(after) and after.text not in ("max", "min"))
        return not (is_known(word) and after.is_sign("(") and (_needs_operand(before) or word in _BIG))

    def _joins_words(self, sign: Token) -> bool:
        """log-likelihood and w.r.t. are words, but hits-misses may not be."""
        after = self._after()
        if sign.text == "." and len(self.before.text) == 1:
            return True
        hyphen = sign.text == "-" and not after.spaced
        return hyphen and (
            self.before.text.lower() in ("log", "non", "plug", "pre", "post")
            or after.text in ("likelihood", "odds")
        )

    def _is_aside(self, bracket: list[Token]) -> bool:
        """Whether brackets hold a remark: (by Bayes' rule)."""
        before = self.before
        is_function = before.kind in ("word", "name") and is_known(before.text)
        if before is not NOTHING and (not bracket[0].spaced or is_function or _needs_operand(before)):
            return False
        english = (token.text for token in bracket if self._is_english(token))
        prose = {
            word.lower() for word in english if not is_known(word) and not self.vocabulary.spelling(word)
        }
        computes = any(token.is_sign("+", "-", "*", "/") for token in bracket)
        return bool(prose & _REASONS if computes else prose)


def _with_names_joined(bracket: list[Token]) -> list[Token]:
    """In brackets, words side by side are one name: P(test positive)."""
    joined = bracket[:1]
    for token, after in zip(bracket[1:], [*bracket[2:], NOTHING], strict=True):
        if _is_part_of_name(token) and _is_part_of_name(joined[-1]) and not after.is_sign("(", "_", "^"):
            joined[-1] = joined[-1]._replace(kind="text", end=token.end)
        else:
            joined.append(token.as_("sign", "and") if token.is_sign("&", "&&") else token)
    return joined


def _is_part_of_name(token: Token) -> bool:
    word = token.text
    wordy = token.kind in ("word", "text") and (is_word(word) or word in _SHORT_WORDS)
    return wordy and not is_known(word) and word not in BETWEEN

"""Symbols with their accents, subscripts and primes."""

import re
from abc import abstractmethod
from dataclasses import replace
from fractions import Fraction
from functools import cached_property

from symbayes.expr.tree import (
    Call,
    Constant,
    Index,
    Name,
    Node,
    Num,
    Pow,
    Relation,
    Vector,
)
from symbayes.parsing.tokens import Token
from symbayes.parsing.written.choices import ChoosingGrammar
from symbayes.parsing.written.lexicon import CONSTANT_TERMS, INFINITIES, QUANTITIES
from symbayes.parsing.written.series import listed_with_dots

ACCENTS = ("hat", "bar", "tilde")
_AFTER_AN_EVENT = (")", "]", "\\}", "|", ",", "and", "or")
_SPELT_SIGNS = {"+": "plus", "-": "minus", "*": "star", "'": "prime", "|": "given", "∞": "inf"}


class SymbolGrammar(ChoosingGrammar):
    @abstractmethod
    def primary(self) -> Node: ...

    def symbol(self) -> Node:
        """A letter or word with all that makes it a name, but not its power."""
        first = self.position
        node = self._accented() if self.at(*ACCENTS) else Name(self.take().text)
        depth = self.depth
        while (marked := self._marked(node)) is not None:
            node = marked
            self.deeper()
        self.depth = depth
        return replace(node, at=self.since(first))

    def resolved(self, node: Node) -> Node:
        """A finished symbol as the model spells it, or as the constant that it is."""
        if isinstance(node, Index):
            return replace(node, base=self._declared(node.base))
        if not isinstance(node, Name) or self.vocabulary.spelling(node.text):
            return self._declared(node)
        word, known = node.text, self.vocabulary
        if (word == "pi" and not known.pi_varies) or (word in ("e", "I") and word not in known.defined):
            return Constant(word, at=node.at)
        if word in INFINITIES or word in CONSTANT_TERMS:
            return Constant("inf" if word in INFINITIES else "const", at=node.at)
        if word[:2] == "I_" and word[2:] in ("n", "p", "d", "m", "k", "N", "D") and "I" not in known.indexed:
            return Constant("I", at=node.at)
        return node

    def _declared(self, node: Node) -> Node:
        spelling = self.vocabulary.spelling(node.text) if isinstance(node, Name) else None
        return Name(spelling, at=node.at) if spelling else node

    def _accented(self) -> Node:
        first, accent = self.position, self.take().text
        if self.peek().kind == "word" and self.peek(2).text == "}":
            inside: Node = Name(self.peek().text)
            self.position += 3
        else:
            inside = self.group()
        return self._with_accent(inside, accent, first)

    def _with_accent(self, node: Node, accent: str, first: int) -> Node:
        match node:
            case Name(text):
                stem, *suffixes = text.split("_")
                name = "_".join([stem, accent, *suffixes])
                if accent != "bar" or (self.vocabulary.spelling(name) and self._bar_is_name(name, text)):
                    return Name(name)
            case Pow(Name() as base, exponent) if accent != "bar":
                return Pow(self._with_accent(base, accent, first), exponent)
            case Index(base, indices) if accent != "bar":
                return Index(self._with_accent(base, accent, first), indices)
        if accent != "bar":
            raise self.error(
                f"a {accent} over a whole formula has no fixed meaning", "Give it a name.", first
            )
        return Call("mean", (self._declared(node),))

    def _bar_is_name(self, name: str, under: str) -> bool:
        said = (f"{name} is the model's name", f"the bar is the mean of {under}")
        return under not in self.vocabulary.indexed or self.choose(name, True, *said)

    def _marked(self, node: Node) -> Node | None:
        """The symbol with its next subscript or mark, if it has one."""
        first = self.position
        if self.accept("_"):
            return self._subscripted(node, first)
        if self.at("^") and (numbered := self._numbered_above(node)):
            return numbered
        if isinstance(node, Call | Pow):
            return None
        if self.at("^"):
            if self.subscript_follows_power():
                return node
            return self._marked_above(node)
        stuck = not self.token.spaced
        if self.at("+", "-", "*") and (
            self.peek().text in _AFTER_AN_EVENT or (stuck and self.peek().text == "")
        ):
            return _suffixed(node, _SPELT_SIGNS[self.take().text])
        if (
            self.plain
            and self.at("[")
            and stuck
            and self.peek().text in self.vocabulary.indices
            and self.peek(-1).text not in QUANTITIES.keys() - {"p"}
        ):
            return Index(node, (self.group(),))
        return None

    def subscript_follows_power(self) -> bool:
        """σ^2_0 is σ_0^2, and is rewritten so."""
        power = self.position + 1
        end = (self.closing_of(power) if self.tokens[power].opens else power) + 1
        letter = self.plain and self.tokens[power].kind == "word" and self.tokens[power].text != "T"
        if end + 1 >= len(self.tokens) or not self.tokens[end].is_sign("_") or letter:
            return False
        last = (self.closing_of(end + 1) if self.tokens[end + 1].opens else end + 1) + 1
        if self.tokens[end + 1].kind == "end" or self.tokens[power].is_sign("∑", "Σ"):
            return False
        self.tokens[self.position : last] = [*self.tokens[end:last], *self.tokens[self.position : end]]
        return True

    def _marked_above(self, node: Node) -> Node | None:
        start = self.position + 1
        braced = self.tokens[start].is_sign("{")
        end = self.closing_of(start) + 1 if braced else start + 1
        above = self.tokens[start + 1 : end - 1] if braced else self.tokens[start:end]
        texts = [token.text for token in above]
        lone_sign = braced or self.peek(2).text in (*_AFTER_AN_EVENT, "")
        marked: Node
        if texts == ["*"] or (texts in (["+"], ["-"]) and lone_sign):
            marked = _suffixed(node, _SPELT_SIGNS[texts[0]])
        elif set(texts) == {"'"}:
            self.tokens[self.position : end] = above
            return None
        elif len(texts) == 1 and texts[0].lower() in (
            "map",
            "mle",
            "ml",
            "ols",
            "new",
            "old",
            "ridge",
            "post",
        ):
            marked = _suffixed(node, texts[0])
        elif texts[::2] == ["(", ")"] and len(texts) == 3 and self._is_index(texts[1]):
            marked = Index(node, (Name(texts[1]),))
        else:
            return None
        self.position = end
        return marked

    def _numbered_above(self, node: Node) -> Node | None:
        """x^{(1)} is an observation, and μ^{(1)} and θ^{(t+1)} are names."""
        if not (self.peek().is_sign("{") and self.peek(2).is_sign("(")):
            return None
        end = self.closing_of(self.position + 1) + 1
        above = self.tokens[self.position + 3 : end - 2]
        said = "".join(token.text for token in above)
        if not re.fullmatch(r"\d|[nN]|t(?:[-+]1)?", said) or not self.tokens[end - 2].is_sign(")"):
            return None
        sample = isinstance(node, Name) and node.text in self.vocabulary.indexed and "t" not in said
        if not self.choose(
            "^()", sample or said not in "nN", "^(…) is a number or a stage", "^(…) is a power"
        ):
            return None
        self.position = end
        if sample:
            return Index(node, (Num(Fraction(said)) if said.isdigit() else Name(said),))
        if isinstance(node, Call):
            return replace(node, args=(_suffixed(node.args[0], _joined(above)),))
        return _suffixed(node, _joined(above))

    def _is_index(self, word: str) -> bool:
        return word in ("i", "j") or word in self.bound

    def scripts(self) -> tuple[Node | None, Node | None]:
        """The limits below and above an operator, in either order."""
        below = above = None
        of_an_integral = self.peek(-1).is_sign("∫")
        while self.at("_", "^"):
            if self.take().text == "^":
                self.part_digits(usually=of_an_integral)
                above = self.script()
                continue
            below = self.script()
            if self.accept("="):
                below = Relation((below, self.script()), ("=",))
        return below, above

    def part_digits(self, usually: bool) -> None:
        """TeX raises only the 1 of ^12x, though its author may mean the 12."""
        number = self.token
        if self.plain or number.kind != "number" or not re.fullmatch(r"\d[1-9]\d*", number.text):
            return
        if self.choose(number.start, usually, f"only {number.text[0]} is raised", f"{number.text} is raised"):
            self.tokens[self.position : self.position + 1] = [
                number._replace(text=number.text[0]),
                number._replace(text=number.text[1:]),
            ]

    def script(self) -> Node:
        """One bracket, symbol or number."""
        with self.nested(bar_ends=False):
            if not self.token.opens:
                return self.signed(self.atom)
            opening = self.take()
            items = listed_with_dots(self.listed(self.expression))
        self.close(opening)
        return Vector(items) if items[1:] else items[0]

    def atom(self) -> Node:
        if self.token.kind == "word":
            return self.resolved(Name(self.take().text, at=self.since(self.position - 1)))
        return self.number() if self.token.kind == "number" else self.primary()

    def script_tokens(self) -> list[Token]:
        """Take a subscript, without reading it."""
        start = self.position
        if not self.token.is_sign("{", "("):
            return [self.take()]
        self.position = self.closing_of(start) + 1
        return self.tokens[start + 1 : self.position - 1]

    def _subscripted(self, node: Node, first: int) -> Node:
        start, below = self.position, self.script_tokens()
        texts = [token.text for token in below if not token.is_sign("{", "}")]
        if texts == ["ij"] or texts == ["ji"]:
            return Index(node, tuple(map(Name, texts[0])))
        if isinstance(node, Name) and texts in (["bar"], ["hat"], ["tilde"]):
            return self._with_accent(node, texts[0], first)
        if isinstance(node, Call) and isinstance(node.args[0], Name):
            # The mean of the first n is the mean; any other subscript picks a sample.
            sample = (
                node.args[0] if texts in (["n"], ["N"]) else Name(f"{node.args[0].text}_{_joined(below)}")
            )
            return replace(node, args=(self._declared(sample),))
        if isinstance(node, Pow):
            return replace(node, base=_suffixed(node.base, _joined(below)))
        if not isinstance(node, Name):
            raise self.error(
                "this subscript cannot be followed", "Put both subscripts in one pair of braces.", first
            )
        if texts[:2] == ["1", ":"] and texts[2:] in (["n"], ["N"]):
            return node
        if texts in (["(", "n", ")"], ["(", "1", ")"]):
            return Call("max" if texts[1] == "n" else "min", (node,))
        name = f"{node.text}_{_joined(below)}"
        if self.vocabulary.spelling(name) or name in self.vocabulary.tagged:
            return Name(name)
        return self._element(node, start, below) or Name(name)

    def _element(self, base: Name, start: int, below: list[Token]) -> Index | None:
        """x_i is an element of x, while μ_0 and a_n are names."""
        texts, known = [token.text for token in below], self.vocabulary
        if len(texts) == 2 and self._is_index(texts[0]) and f"{base.text}_{texts[1]}" in known.tagged:
            return self._tagged_element(base, texts[::-1])
        if any(len(token.text) > 1 for token in below if token.kind == "word") or not below:
            return self._tagged_element(base, texts)
        if len(texts) > 2 and not any(map(self._is_index, texts)) and all(map(str.isalpha, texts)):
            return None
        runs = any(map(self._is_index, texts))
        counts = all(text in known.indices | {"n", "N", "+", "-", ","} or text.isdigit() for text in texts)
        counts |= any(token.is_sign("...") for token in self.tokens[max(0, start - 12) : start])
        if not runs and not (base.text in known.indexed and counts and texts != ["0"]):
            return None
        if (texts[0] == "0" and texts[1:]) or (
            texts[0] == "n" and "n" not in self.bound and texts[1:2] not in ([], ["+"], ["-"])
        ):
            return self._tagged_element(base, texts)
        if all(token.kind in ("word", "number") for token in below):
            return Index(
                base, tuple(Num(Fraction(t.text[:9])) if t.text.isdigit() else Name(t.text) for t in below)
            )
        end, self.position = self.position, start + 1
        with self.nested():
            indices = self.listed(self.sum)
        if self.position != end - 1:
            raise self.unexpected()
        self.position = end
        return Index(base, indices)

    def _tagged_element(self, base: Name, texts: list[str]) -> Index | None:
        """α_{0j} is element j of α_0."""
        tags = [text for text in texts[:-1] if text != ","]
        if tags and self._is_index(texts[-1]):
            return Index(Name("_".join([base.text, *tags])), (Name(texts[-1]),))
        return None

    def primed(self, node: Node) -> Node:
        """With primes that are part of the name, as in a′; X′X is a transpose."""
        while self.at("'") and isinstance(node, Name | Index):
            after = self.peek()
            multiplies = after.kind == "word" or after.is_sign("(", *ACCENTS)
            self.take()
            self.deeper()
            if multiplies and self.choose(
                "′", self._primes_transpose, "′ is a transpose", "′ is part of a name"
            ):
                return Call("transpose", (self.resolved(node),), at=node.at)
            node = _suffixed(node, "prime")
            node = self._marked(node) or node if self.at("_") else node
        return self.resolved(node)

    @cached_property
    def _primes_transpose(self) -> bool:
        """X′y and y′y give it away."""
        triples = zip(self.tokens, self.tokens[1:], self.tokens[2:], strict=False)
        return any(
            prime.is_sign("'")
            and (before.text == after.text or before.text.isupper() or after.text.isupper())
            for before, prime, after in triples
        )


def _suffixed(node: Node, suffix: str) -> Node:
    if isinstance(node, Index):
        return replace(node, base=_suffixed(node.base, suffix))
    return Name(f"{node.text}_{suffix}", at=node.at) if isinstance(node, Name) else node


def _joined(subscript: list[Token]) -> str:
    """A subscript as the end of a name: letters run together, and anything else is set apart."""
    parts = [""]
    for token in subscript:
        if token.kind in ("word", "number") and (len(token.text) == 1 or not parts[-1]):
            parts[-1] += token.text.replace(".", "_").replace("%", "")
        elif not token.is_sign("{", "}", ".", "(", ")"):
            parts += [_SPELT_SIGNS.get(token.text, token.text if token.text.isalnum() else ""), ""]
    return "_".join(part for part in parts if part)

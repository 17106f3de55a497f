"""A grammar that notes each ambiguity it meets, and can be told to take it the other way.

It holds the place in a written formula. The functions that read symbols, powers, calls, sums and
operators each take it, and move it past what they read.
"""

from abc import abstractmethod
from collections.abc import Collection, Hashable, Iterator, Sequence
from functools import cached_property

from symbayes.errors import InputError, Source
from symbayes.expr.spelling import BRACKETS
from symbayes.expr.tree import Node
from symbayes.parsing.grammar import Grammar
from symbayes.parsing.tokens import Token, unclosed
from symbayes.written.lexicon import BIG_OPERATORS
from symbayes.written.vocabulary import Vocabulary

_QUOTED = 30


class ChoosingGrammar(Grammar):
    def __init__(
        self,
        source: Source,
        tokens: Sequence[Token],
        vocabulary: Vocabulary,
        plain: bool,
        reversed_choices: Collection[Hashable],
    ) -> None:
        super().__init__(source, tokens)
        self.vocabulary, self.plain, self.reversed_choices = vocabulary, plain, reversed_choices
        self.choices: dict[Hashable, str] = {}
        """The ambiguities met, each with how it was taken."""
        self.bound: list[str] = []
        """The indices of the sums and products that are open."""
        self.integrals = 0
        self.in_norm = False

    @abstractmethod
    def primary(self) -> Node:
        """The smallest operand, without its powers."""

    def choose(self, key: Hashable, usually: bool, if_so: str, if_not: str) -> bool:
        answer = usually != (key in self.reversed_choices)
        self.choices[key] = if_so if answer else if_not
        return answer

    def reaches_on(self, operator: str, first: int, usually: bool) -> bool:
        """Whether an operator, whose operand began at `first`, takes in what comes next."""
        so_far = " ".join(self.since(first).text[-_QUOTED:].split())
        ends = (f"{operator} reaches past {so_far}", f"{operator} ends at {so_far}")
        return self.choose((first, self.position), usually, *ends)

    def unexpected(self, remedy: str = "") -> InputError:
        if self.token.kind == "command" and self.token.text not in ("over", "choose"):
            return self.error(f"unknown command \\{self.token.text}", "Define it with \\newcommand.")
        return super().unexpected(remedy)

    def close(self, opening: Token) -> None:
        if self.token.kind == "end" or (self.token.closes and self.token.text != BRACKETS[opening.text]):
            raise unclosed(self.source, opening)
        self.expect(BRACKETS[opening.text])

    def group(self) -> Node:
        """One bracketed argument of a command."""
        opening = self.take()
        if not opening.opens:
            raise self.error("an argument is missing here", "Put it in braces.", self.position - 1)
        with self.nested(bar_ends=False):
            node = self.expression()
        self.close(opening)
        return node

    def closing_of(self, opening: int) -> int:
        depth = 0
        for place in range(opening, len(self.tokens)):
            depth += self.tokens[place].opens - self.tokens[place].closes
            if depth == 0:
                return place
        raise unclosed(self.source, self.tokens[opening])

    def ahead(self, *stops: str) -> Iterator[tuple[int, int]]:
        """The place and depth of each token up to the end of this bracket, or to one of `stops` in it."""
        depth = 0
        for place in range(self.position, len(self.tokens) - 1):
            token = self.tokens[place]
            depth -= token.closes
            if depth < 0 or (depth == 0 and token.is_sign(*stops)):
                return
            yield place, depth
            depth += token.opens

    def is_big(self, place: int) -> bool:
        """Whether ∑ or ∏, however it is spelt, stands here."""
        token = self.tokens[place]
        if token.text not in BIG_OPERATORS:
            return False
        after = [token.text for token in self.tokens[place + 1 : place + 5] if token.text != "{"]
        if token.text in "∑∏" or (
            after[:1] == ["_"]
            and ((after[1:2] in (["i"], ["j"]) and token.text[0] not in "SP") or "=" in after)
        ):
            return True
        if token.text in ("Sigma", "Pi") or self.vocabulary.spelling(token.text):
            return False
        following = self.tokens[place + 1]
        return (
            following.kind in ("word", "command")
            or following.is_sign("(", "[")
            or (token.kind == "word" and after[:1] == ["_"])
        )

    def starts_operator(self, place: int) -> bool:
        """Whether a sum, an integral or the like begins here."""
        return self.tokens[place].is_sign("∫", "∬", "∇") or self.is_big(place)

    @cached_property
    def primes_transpose(self) -> bool:
        """Whether a prime marks a transpose here, as X′y and y′y show."""
        triples = zip(self.tokens, self.tokens[1:], self.tokens[2:], strict=False)
        return any(
            prime.is_sign("'")
            and (before.text == after.text or before.text.isupper() or after.text.isupper())
            for before, prime, after in triples
        )

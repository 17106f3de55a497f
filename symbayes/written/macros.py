"""A stream of tokens from which TeX's arguments are taken, and in which macros expand."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from functools import cache

from symbayes import limits
from symbayes.errors import InputError, Source, Span
from symbayes.parsing.tokens import NOTHING, Token, written_tokens
from symbayes.written.commands import USUAL_MACROS

_EXPANSION = 2_000
"""How many tokens macros may add to any formula. A long one gets more, in proportion."""


@dataclass(frozen=True, slots=True)
class Macro:
    """`default` is the value of an optional first argument."""

    arguments: int
    body: str
    default: str | None = None


@cache
def _tokens_of(body: str) -> tuple[Token, ...]:
    return tuple(token for token in written_tokens(body, 0, len(body)) if token.text != "\n")


class Stream:
    def __init__(self, source: Source, tokens: list[Token], macros: Mapping[str, Macro]) -> None:
        self.source, self.macros = source, macros
        self.waiting = tokens[::-1]
        self.allowance = _EXPANSION + 2 * limits.NESTING * len(tokens)

    @property
    def next(self) -> Token:
        return self.waiting[-1] if self.waiting else NOTHING

    def error(self, cause: str, remedy: str, token: Token) -> InputError:
        return InputError(cause, remedy, Span(self.source, token.start, token.end))

    def accept(self, sign: str) -> bool:
        found = self.next.kind == "sign" and self.next.text == sign
        if found:
            self.waiting.pop()
        return found

    def put_back(self, tokens: Iterable[Token]) -> None:
        added = list(tokens)
        self.waiting.extend(reversed(added))
        self.allowance -= len(added)
        if self.allowance < 0 and added:
            cause = "a macro expands without end, or the formula is nested too deeply"
            raise self.error(cause, "Check that no macro uses itself.", added[0])

    def argument(self) -> list[Token]:
        """A group without its braces, or else one character or command."""
        while self.accept("\n"):
            pass
        if self.next.kind == "sign" and self.next.text == "{":
            return self._until("{", "}")
        if not self.waiting:
            return []
        token = self.waiting.pop()
        if token.kind in ("word", "number") and token.text[1:] and token.text[0] != ".":
            middle = min(token.start + 1, token.end)
            self.waiting.append(Token(token.kind, token.text[1:], middle, token.end))
            return [Token(token.kind, token.text[0], token.start, middle, token.spaced)]
        return [token]

    def option(self) -> list[Token] | None:
        return self._until("[", "]") if self.next.is_sign("[") else None

    def _until(self, opening: str, closing: str) -> list[Token]:
        first, depth = self.waiting.pop(), 1
        inside: list[Token] = []
        while self.waiting:
            token = self.waiting.pop()
            if token.kind == "sign":
                depth += (token.text == opening) - (token.text == closing)
            if depth == 0:
                return inside
            inside.append(token)
        raise self.error(f"this {opening} is never closed", f"Add the matching {closing}.", first)

    def expand(self, command: Token) -> bool:
        """Replace a macro that was just taken by its body. False if it is no macro."""
        usual = USUAL_MACROS.get(command.text)
        macro = self.macros.get(command.text) or (usual and Macro(*usual))
        if not macro:
            return False
        arguments = []
        if macro.arguments:
            self.accept("*")
        if macro.default is not None:
            option = self.option()
            arguments.append(_placed(_tokens_of(macro.default), command) if option is None else option)
        arguments += [self.argument() for _ in range(macro.arguments - len(arguments))]
        self.put_back(_filled(_placed(_tokens_of(macro.body), command), arguments))
        return True


def _placed(body: Iterable[Token], call: Token) -> list[Token]:
    return [token._replace(start=call.start, end=call.end) for token in body]


def _filled(body: list[Token], arguments: list[list[Token]]) -> Iterable[Token]:
    for before, token in zip([NOTHING, *body], body, strict=False):
        if before.text == "#" and token.kind == "number" and token.text[0] in "123456789"[: len(arguments)]:
            yield from arguments[int(token.text[0]) - 1]
            if token.text[1:].isdigit():
                yield token.as_("number", token.text[1:])
        elif not (token.kind == "sign" and token.text == "#"):
            yield token

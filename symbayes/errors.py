"""The errors that reach a user: a place, a cause and a remedy, never a traceback."""

from collections.abc import Iterable
from dataclasses import dataclass
from difflib import get_close_matches
from typing import Self

_EXCERPT_WIDTH = 100


@dataclass(frozen=True, slots=True)
class Source:
    """A user's text. `first_line` places it inside a larger file."""

    name: str
    text: str
    first_line: int = 1


@dataclass(frozen=True, slots=True)
class Span:
    """The characters `start:end` of a source."""

    source: Source
    start: int
    end: int

    @property
    def line(self) -> int:
        return self.source.first_line + self.source.text.count("\n", 0, self.start)

    @property
    def text(self) -> str:
        return self.source.text[self.start : self.end]

    def excerpt(self) -> str:
        """The source line, with carets under the span."""
        text = self.source.text
        begin = max(text.rfind("\n", 0, self.start) + 1, self.start - _EXCERPT_WIDTH + 20)
        line = text[begin : begin + _EXCERPT_WIDTH].split("\n")[0].replace("\t", " ")
        column = self.start - begin
        return f"    {line}\n    {' ' * column}{'^' * max(1, min(self.end - begin, len(line)) - column)}"


class SymbayesError(Exception):
    """Anything that symbayes will not do, with the reason. `at` is a span, or a place in words."""

    def __init__(self, cause: str, remedy: str = "", at: Span | str | None = None) -> None:
        super().__init__(cause, remedy, at)
        self.cause, self.remedy, self.at = cause, remedy, at

    def __str__(self) -> str:
        if isinstance(self.at, Span):
            lines = [f"{self.at.source.name}, line {self.at.line}: {self.cause}", self.at.excerpt()]
        else:
            lines = [f"{self.at}: {self.cause}" if self.at else self.cause]
        return "\n".join([*lines, self.remedy]).rstrip()


class InputError(SymbayesError):
    """The user's text or file holds a mistake."""


class Refusal(SymbayesError):
    """The question is well put, but has no answer or none that can be derived and confirmed."""


class Unsupported(Refusal):
    """There may be an answer, but no method here derives or confirms it."""


class NeedsNumbers(Unsupported):
    """The working cannot go on in symbols."""

    def __init__(self, what: str) -> None:
        super().__init__(
            f"{what} has no closed form in symbols", "Give numbers for the data and the symbols."
        )


class TooLarge(Refusal):
    """The work is past a limit on size, nesting or time."""


class InternalError(SymbayesError):
    """A bug in symbayes. It is never a reason to draw again or to try another method."""

    @classmethod
    def of(cls, bug: Exception, at: Span | str | None = None) -> Self:
        cause = f"symbayes met a fault of its own ({type(bug).__name__}: {bug!s:.200})."
        return cls(cause, "Please report it. Set PYTHONDEVMODE=1 to see where it arose.", at)


class Disagreement(SymbayesError):
    """An independent calculation contradicts a derived answer or step, so it is withheld."""


def in_prose(phrases: Iterable[str], joiner: str = "and") -> str:
    """As in a sentence: a, b and c."""
    every = list(phrases)
    return f" {joiner} ".join(filter(None, [", ".join(every[:-1]), *every[-1:]]))


def did_you_mean(word: str, known: Iterable[str], otherwise: str = "") -> str:
    by_lower_case = {name.lower(): name for name in known}
    close = get_close_matches(word.lower(), by_lower_case, n=1, cutoff=0.7)
    return f"Did you mean {by_lower_case[close[0]]}?" if close else otherwise

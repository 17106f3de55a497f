"""The bank of exercises."""

import warnings
from collections.abc import Iterable

from symbayes.errors import InputError
from symbayes.quizzes.authoring.bank import Bank, Listing


def list_exercises(topic: str | Iterable[str] = (), difficulty: str | Iterable[str] = ()) -> list[Listing]:
    """The exercises in ./exercises and built in, by name: all, or those of these topics and difficulties."""
    return Bank(on_broken=_warn).listings(_words(topic), _words(difficulty))


def _warn(error: InputError) -> None:
    warnings.warn(f"this exercise is not listed. {error}", stacklevel=1)


def _words(given: str | Iterable[str]) -> list[str]:
    return (given if isinstance(given, str) else ",".join(given)).replace(",", " ").split()

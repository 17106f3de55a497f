"""The bank of exercises."""

from collections.abc import Iterable

from symbayes.quizzes.authoring.bank import Bank, Listing


def list_exercises(topic: str | Iterable[str] = (), difficulty: str | Iterable[str] = ()) -> list[Listing]:
    """The exercises in ./exercises and built in, by name: all, or those of these topics and difficulties."""
    return Bank().listings(_words(topic), _words(difficulty))


def _words(given: str | Iterable[str]) -> list[str]:
    return (given if isinstance(given, str) else ",".join(given)).replace(",", " ").split()

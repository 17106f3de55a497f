"""Quizzes, handouts and derivation checking for Bayes' rule, MLE and MAP.

The names in `__all__` are the whole public surface. Each is imported when it is first used, so that
the command starts quickly.
"""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from symbayes.errors import (
    Disagreement,
    InputError,
    InternalError,
    Refusal,
    SymbayesError,
    TooLarge,
    Unsupported,
)

if TYPE_CHECKING:
    from symbayes.api.check import check
    from symbayes.api.classify import classify
    from symbayes.api.derive import derive
    from symbayes.api.grade import grade
    from symbayes.api.handout import handout
    from symbayes.api.list_exercises import list_exercises
    from symbayes.api.new_exercise import new_exercise
    from symbayes.api.quiz import quiz
    from symbayes.api.stress import stress

__all__ = [
    "Disagreement",
    "InputError",
    "InternalError",
    "Refusal",
    "SymbayesError",
    "TooLarge",
    "Unsupported",
    "check",
    "classify",
    "derive",
    "grade",
    "handout",
    "list_exercises",
    "new_exercise",
    "quiz",
    "stress",
]

if not TYPE_CHECKING:

    def __getattr__(name: str) -> Any:
        if name not in __all__:
            raise AttributeError(f"module 'symbayes' has no attribute {name!r}")
        return getattr(import_module(f"symbayes.api.{name}"), name)


def __dir__() -> list[str]:
    return __all__

"""The arguments that an exercise's text passes to a function, checked against its signature."""

import inspect
from collections.abc import Callable, Mapping, Sequence
from functools import cache
from typing import Any

from symbayes.errors import InputError, did_you_mean
from symbayes.quizzes.values import Number


def _text(given: object) -> str:
    if not isinstance(given, str):
        raise InputError("text in quotes is expected")
    return given


def _count(given: object) -> int:
    count = Number.of(given).whole()
    if not 0 <= count <= 30:
        raise InputError("a whole number from 0 to 30 is expected")
    return count


def _flag(given: object) -> bool:
    if not isinstance(given, bool):
        raise InputError("true or false is expected")
    return given


def _list(given: object) -> tuple[Any, ...]:
    if not isinstance(given, tuple | list):
        raise InputError("a list is expected")
    return tuple(_list(item) if isinstance(item, list) else item for item in given)


_READERS: dict[object, Callable[[object], object]] = {
    **dict.fromkeys([str, str | None], _text),
    **dict.fromkeys([int, int | None], _count),
    **dict.fromkeys([Number, Number | None], Number.of),
    **dict.fromkeys([Sequence[Any], Sequence[Any] | None], _list),
    bool: _flag,
}


@cache
def _parameters(function: Callable[..., Any]) -> dict[str, inspect.Parameter]:
    """All but the first, which the author does not pass."""
    return dict(list(inspect.signature(function).parameters.items())[1:])


def arguments_for(
    function: Callable[..., Any],
    args: Sequence[object],
    options: Mapping[str, object],
    also: Sequence[str] = (),
) -> dict[str, Any]:
    """`also` are options that the caller has already taken."""
    parameters, name = _parameters(function), function.__name__
    placed = [key for key, parameter in parameters.items() if parameter.kind != parameter.KEYWORD_ONLY]
    if len(args) > len(placed):
        raise InputError(f"{name} is given too much", "Name each option, as in points=2.")
    given = dict(zip(placed, args, strict=False)) | dict(options)
    for key, value in given.items():
        if key not in parameters:
            known = [*parameters, *also]
            remedy = did_you_mean(key, known, f"It takes {', '.join(known)}.")
            hinted = key in ("hint", "hints", "answer", "solution")
            remedy = (
                "Write it on a line below the part, after Hint:, Answer: or Solution:." if hinted else remedy
            )
            raise InputError(f"{name} has no option {key}", remedy)
        try:
            given[key] = _READERS.get(parameters[key].annotation, lambda same: same)(value)
        except InputError as error:
            raise InputError(f"for {key}, {error.cause}") from None
    for key, parameter in parameters.items():
        if parameter.default is parameter.empty and key not in given:
            raise InputError(f"{name} needs its {key}")
    return given

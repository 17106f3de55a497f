"""Values at many points at once.

A value is a float, or an array whose last axis runs over the points and whose last but one runs over
the draws of a sequence; either may have length 1. A vector or matrix has its own axes before those two,
so that numpy's broadcasting does the right thing. A label is a large number.
"""

import zlib
from collections.abc import Callable, Iterable
from fractions import Fraction
from typing import Any, cast

import numpy as np
from numpy.typing import NDArray

from symbayes.expr.arithmetic import Value

Array = NDArray[Any]
"""Of floats, truth values or positions."""
Env = dict[str, Array]
Closure = Callable[[Env], Array]
Slot = tuple[str, int]
"""One number of a variable: its position from 1, or 0 for the whole variable."""

SLACK = 1e-13
"""Numbers this close, relative to their size, are equal."""


scalar = cast(Callable[[float], Array], np.float64)
"""A number that is the same at every point. It is far quicker than an array with no axes."""


def _as_float(value: Value) -> float:
    if type(value) is Fraction:
        return value.numerator / value.denominator
    return 2.0**32 + zlib.crc32(value.encode()) + 0.5 if isinstance(value, str) else float(value)


def lifted(value: Value) -> Array:
    """An exact value, or an array of floats, as the same at every point."""
    if not isinstance(value, np.ndarray):
        return scalar(_as_float(value))
    if value.dtype == object:
        value = np.fromiter(map(_as_float, value.flat), float, value.size).reshape(value.shape)
    return value[..., None, None]


def rank(value: Array) -> int:
    """0 for a number, 1 for a vector, 2 for a matrix."""
    return int(max(value.ndim - 2, 0))


def stacked(values: Iterable[Array]) -> Array:
    parts = [value if value.ndim else value.reshape(1, 1) for value in values]
    return np.stack(np.broadcast_arrays(*parts)) if parts else np.zeros((0, 1, 1))


def spread(value: Array, size: int) -> Array:
    """A number at each of the points."""
    flat = value.reshape(-1)
    return flat if len(flat) == size else flat.repeat(size)


def taken(env: Env, points: Array) -> Env:
    return {name: v[..., points] if v.ndim and v.shape[-1] > 1 else v for name, v in env.items()}


def size_of(env: Env) -> int:
    return max((value.shape[-1] for value in env.values() if value.ndim), default=1)


def assign(env: Env, slot: Slot, values: Array) -> Env:
    """Give the slot one value for each point."""
    name, position = slot
    if not position:
        env[name] = values[None]
        return env
    vector = np.empty((len(env[name]), 1, max(len(values), env[name].shape[-1])))
    vector[...] = env[name]
    vector[position - 1] = values
    env[name] = vector
    return env


def product(env: Env, size: int, axes: dict[Slot, Array]) -> Env:
    """Every combination of these values, at every point. The points vary fastest."""
    places = np.indices((*map(len, axes.values()), size)).reshape(len(axes) + 1, -1)
    grid = taken(env, places[-1]) if size > 1 else dict(env)
    for (slot, values), place in zip(axes.items(), places, strict=False):
        assign(grid, slot, values[place])
    return grid


def equal(left: Array, right: Array) -> Array:
    return (left == right) | (abs(left - right) < SLACK * abs(right))


def at_most(left: Array, right: Array) -> Array:
    return (left <= right) | (left - right < SLACK * abs(right))


def log_sum(logs: Array, axis: int = 0) -> Array:
    if logs.size < 200:
        return np.logaddexp.reduce(logs, axis, initial=-np.inf)
    peak = logs.max(axis, keepdims=True)
    peak[~np.isfinite(peak)] = 0
    return np.log(np.exp(logs - peak).sum(axis)) + peak.squeeze(axis)


def cleaned(logs: Array) -> Array:
    """What is undefined has no probability."""
    return np.fmax(logs, -np.inf)

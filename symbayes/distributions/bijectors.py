"""Smooth, increasing maps from the real line onto an interval, on arrays."""

from dataclasses import dataclass
from typing import Protocol, TypeAlias

import numpy as np
from numpy.typing import NDArray

Floats: TypeAlias = NDArray[np.float64]


class Bijector(Protocol):
    def __call__(self, free: Floats) -> Floats:
        """The point of the interval for each real number."""

    def inverse(self, point: Floats) -> Floats:
        """The real number for each point of the interval."""

    def log_derivative(self, free: Floats) -> Floats:
        """The log of the map's derivative at each real number."""


def biject_to(low: float | Floats, high: float | Floats) -> Bijector:
    """The map onto the interval. An end that is an array must be finite throughout, or nowhere."""
    if np.isinf(low).all():
        return _Identity() if np.isinf(high).all() else _Exponential(high, -1)
    return _Exponential(low, 1) if np.isinf(high).all() else _Sigmoid(low, high)


class _Identity:
    def __call__(self, free: Floats) -> Floats:
        return free

    def inverse(self, point: Floats) -> Floats:
        return point

    def log_derivative(self, free: Floats) -> Floats:
        return np.zeros_like(free)


@dataclass(frozen=True)
class _Exponential:
    """Onto the numbers above the `end` if `side` is 1, and onto those below it if `side` is −1."""

    end: float | Floats
    side: int

    def __call__(self, free: Floats) -> Floats:
        point: Floats = self.end + self.side * np.exp(self.side * free)
        return point

    def inverse(self, point: Floats) -> Floats:
        return self.side * np.log(self.side * (point - self.end))

    def log_derivative(self, free: Floats) -> Floats:
        return self.side * free


@dataclass(frozen=True)
class _Sigmoid:
    low: float | Floats
    high: float | Floats

    def __call__(self, free: Floats) -> Floats:
        # Measured from the nearer end, so that an end at 0 is approached without rounding.
        gap = (self.high - self.low) * np.exp(-np.logaddexp(0, np.abs(free)))
        return np.where(free < 0, self.low + gap, self.high - gap)

    def inverse(self, point: Floats) -> Floats:
        return np.log((point - self.low) / (self.high - point))

    def log_derivative(self, free: Floats) -> Floats:
        result: Floats = np.log(self.high - self.low) - np.logaddexp(0, free) - np.logaddexp(0, -free)
        return result

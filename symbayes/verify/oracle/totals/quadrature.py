"""Many one-dimensional integrals at once, in logarithms.

Each piece of the range is stretched over the real line, which tames singular ends and heavy tails.
Panels are then divided until a polynomial fits. A panel is scaled by its own peak and includes its ends,
so a sharp peak or a jump shows as a bad fit wherever it lies.
"""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from symbayes.errors import Unsupported
from symbayes.verify.oracle.floats.batches import Array

Integrand = Callable[[Array, Array], Array]
"""From which integral each x belongs to, and the x, to the logarithm there."""

FARTHEST = 36.0
"""The log of the largest distance that is visited. Beyond it, a tail is taken to be a power."""
_NEAREST = 1e-26
"""The least distance from 0 that is visited or, in a piece shorter than 1, the least part of its length."""
_SMALLEST = 1e-300
_RESOLUTION = 1e-10
"""How near to an end, relative to its size, floats still measure distances well."""
_TOLERANCE = 1e-10
_ROUNDS = 24
_PANELS_EACH = 400
_POINTS_AT_ONCE = 100_000
_FIRST_CUTS = np.array([-np.inf, -16, -7, -3, -1, 1, 3, 7, 16, np.inf])
_QUARTERS = np.linspace(0, 1, 5)


def _chebyshev_rule(degree: int) -> tuple[Array, Array]:
    """Nodes on [0, 1], and a matrix from the values there to the integral and the last coefficients."""
    nodes = np.cos(np.linspace(np.pi, 0, degree + 1))
    coefficients = np.linalg.inv(np.cos(np.outer(np.arccos(nodes), np.arange(degree + 1))))
    integrals = np.array([0 if k % 2 else 1 / (1 - k * k) for k in range(degree + 1)])
    return (nodes + 1) / 2, np.column_stack([integrals @ coefficients, *coefficients[-3:]])


_NODES, _RULE = _chebyshev_rule(28)


def onto_interval(t: Array, start: Array | float, end: Array | float) -> Array:
    """The real line mapped onto an interval, whose `end` may be infinite. Near `start`, it is e^t from it."""
    return start + np.sign(end - start) / (np.exp(-t) + 1 / np.abs(end - start))


@dataclass(frozen=True)
class Pieces:
    """Intervals that each run from a finite `start` to an `end` on either side, and their `owners`."""

    owners: Array
    start: Array
    end: Array

    @staticmethod
    def between(low: Array, high: Array, cuts: Array) -> "Pieces":
        """`cuts` has a row for each place where the owners' functions may not be smooth."""
        middle = np.where(np.isinf(low) & np.isinf(high), 0, low)
        marks = np.sort(np.fmin(np.fmax(np.vstack([low, high, middle, cuts]), low), high), axis=0)
        left, right = marks[:-1], marks[1:]
        rows, owners = np.nonzero(right - left > 1e-12 * np.fmin(abs(left), abs(right)))
        left, right = left[rows, owners], right[rows, owners]
        forward = abs(left) <= abs(right)
        return Pieces(owners, np.where(forward, left, right), np.where(forward, right, left))

    def reach(self) -> tuple[Array, Array, Array]:
        """The least and greatest t that floats can resolve, and the t of the middle."""
        width = abs(self.end - self.start)
        nearest = np.fmax(_NEAREST * np.fmin(width, 1), _SMALLEST)
        near, far = (np.fmin(_RESOLUTION * abs(x) + nearest, width / 100) for x in (self.start, self.end))
        finite = width < np.inf
        middle = np.where(finite, np.log(width), 0)
        return np.log(near), np.where(finite, 2 * middle - np.log(far), FARTHEST), middle

    def at(self, chosen: Array, t: Array) -> tuple[Array, Array, Array]:
        """x for a row of t per chosen piece, its distance from the start, and the proportion that is left."""
        start, end = self.start[chosen, None], self.end[chosen, None]
        x = onto_interval(t, start, end)
        return x, abs(x - start), np.fmin(abs(end - x) / abs(end - start), 1)


def log_integrals(
    integrand: Integrand, low: Array, high: Array, cuts: Array, beside: Array | float = -np.inf
) -> Array:
    """One for each entry of `low`. A single integral is +inf if it diverges.

    `beside` is the log of what each will be added to, next to which a small error does not matter.
    """
    pieces, count = Pieces.between(low, high, cuts), len(low)
    if not len(pieces.owners):
        return np.full(count, -np.inf)

    def heights(chosen: Array, t: Array) -> Array:
        x, near, far = pieces.at(chosen, t)
        owners, x = pieces.owners[chosen].repeat(t.shape[1]), x.ravel()
        chunks = range(0, len(x), _POINTS_AT_ONCE)
        logs = [integrand(owners[k : k + _POINTS_AT_ONCE], x[k : k + _POINTS_AT_ONCE]) for k in chunks]
        return np.concatenate(logs).reshape(t.shape) + np.log(near * far)

    first, last, middle = pieces.reach()
    marks = np.clip(middle[:, None] + _FIRST_CUTS, first[:, None], last[:, None])
    chosen, column = np.nonzero(marks[:, 1:] > marks[:, :-1])
    left, right = marks[chosen, column], marks[chosen, column + 1]
    settled, tails = np.full(count, -np.inf), None
    for rounds_left in reversed(range(_ROUNDS)):
        t = left[:, None] + (right - left)[:, None] * _NODES
        logs, owners = heights(chosen, t), pieces.owners[chosen]
        tails = tails or _tails(pieces, chosen, t, logs)
        integrals, errors = _fitted(logs, right - left)
        totals = settled.copy()
        np.logaddexp.at(totals, owners, integrals)
        scale = np.fmax(totals, beside)
        rough = errors > scale[owners] + np.log(_TOLERANCE)
        # Rounding noise never fits, so there is a limit to the dividing.
        divided = rough & (np.bincount(owners, rough, count)[owners] < _PANELS_EACH / 4) & bool(rounds_left)
        if count == 1 and np.any(errors[~divided] > scale[0] + np.log(1e-8)):
            raise Unsupported(
                "an integral did not settle, so the answer could not be confirmed", "Try smaller numbers."
            )
        if not divided.any():
            break
        np.logaddexp.at(settled, owners[~divided], integrals[~divided])
        marks = left[divided, None] + (right - left)[divided, None] * _QUARTERS
        chosen, left, right = chosen[divided].repeat(4), marks[:, :-1].ravel(), marks[:, 1:].ravel()
    assert tails is not None
    return _with_tails(totals, *tails)


def _fitted(logs: Array, widths: Array) -> tuple[Array, Array]:
    """The log of each panel's integral, and of its error."""
    peak = logs.max(1)
    fit = np.exp(np.fmax(np.fmin(logs - peak[:, None], 0), -700)) @ _RULE
    scale = peak + np.log(widths)
    return scale + np.log(fit[:, 0]), scale + np.log(abs(fit[:, 1:]).max(1))


def _tails(pieces: Pieces, chosen: Array, t: Array, logs: Array) -> tuple[Array, Array, Array]:
    """At both ends of each piece: its owner, the log height, and how fast that falls outwards."""
    every = np.arange(len(pieces.owners))
    rows = np.concatenate([np.searchsorted(chosen, every), np.searchsorted(chosen, every, "right") - 1])
    columns = np.repeat([[0, 5], [-1, -6]], len(every), axis=0)
    _, near, far = pieces.at(chosen[rows], t[rows[:, None], columns])
    ends, places = logs[rows[:, None], columns], np.log(near / far)
    return (
        pieces.owners[chosen[rows]],
        ends[:, 0],
        (ends[:, 1] - ends[:, 0]) / abs(places[:, 1] - places[:, 0]),
    )


def _with_tails(totals: Array, owners: Array, heights: Array, falls: Array) -> Array:
    if len(totals) == 1 and np.any((falls < 1e-6) & (heights > totals[0] - 40)):
        return np.array([np.inf])
    np.logaddexp.at(totals, owners, np.fmax(heights - np.log(np.fmax(abs(falls), 1e-6)), -np.inf))
    return totals

"""The highest points of a landscape: a grid along each axis, then zooming in and Newton's method."""

import math
from collections.abc import Callable, Iterator, Sequence
from functools import lru_cache
from itertools import product
from typing import NamedTuple

import numpy as np

from symbayes.expr.arithmetic import Undefined
from symbayes.verify.oracle.floats.batches import Array
from symbayes.verify.oracle.floats.differences import central_difference
from symbayes.verify.oracle.maxima.landscape import Landscape
from symbayes.verify.oracle.totals.quadrature import Pieces, onto_interval

_STRETCHED = np.sinh(np.linspace(-3.9, 3.9, 161)) * 1.2
"""Log distances from an end: close together near 1, and out to 10^±13."""
_WHOLE_RUN = 3_000
_MOST_COMBINATIONS = 300_000
_PEAKS_PER_LINE = 4
_STARTS = 3
_ZOOM = np.linspace(0, 1, 33)
_HALVINGS = 2.0 ** -np.arange(-4, 24)
LADDER = 2.0 ** np.arange(-37, 24)
"""Distances from a point, relative to its size."""


class Peak(NamedTuple):
    point: Array
    height: float


class Surroundings(NamedTuple):
    """How far the height `falls` at some `distances` from a point: by axis, side and distance."""

    point: Array
    height: float
    noise: float
    distances: Array
    falls: Array


def noise(height: float) -> float:
    """Heights this close cannot be told apart, even where no large terms cancel."""
    return 2e-12 + 2e-14 * abs(height) if math.isfinite(height) else 0.0


def with_row(point: Array, row: int, values: Array) -> Array:
    points = point[:, None].repeat(len(values), axis=1)
    points[row] = values
    return points


def moved(point: Array, directions: Array, moves: Sequence[float]) -> Array:
    """The point moved by each multiple of every column of `directions`."""
    return np.hstack([point[:, None] + move * directions for move in moves])


def grid(landscape: Landscape, row: int, point: Array) -> Array:
    """Places along one axis, in order, with its ends and kinks among them."""
    axis = landscape.axes[row]
    if axis.outcomes is not None:
        return axis.outcomes
    low, high, cuts = landscape.extent(row, point)
    return _places(low, high, tuple(cuts), axis.is_integer)


@lru_cache(maxsize=64)
def _places(low: float, high: float, cuts: tuple[float, ...], is_integer: bool) -> Array:
    marks = [x for x in (low, high, *cuts) if low <= x <= high and np.isfinite(x)]
    pieces = Pieces.between(np.array([low]), np.array([high]), np.zeros((0, 1)))
    inner = pieces.at(np.arange(len(pieces.start)), pieces.reach()[2][:, None] + _STRETCHED)[0].ravel()
    places = np.concatenate([marks, inner, pieces.start])
    if is_integer:
        start = np.ceil(low) if np.isfinite(low) else -_WHOLE_RUN / 2
        places = np.concatenate([places[abs(places) < 1e9].round(), start + np.arange(_WHOLE_RUN)])
        places = places[(places >= low) & (places <= high)]
    return np.unique(places)


def are_local_tops(heights: Array) -> Array:
    """Where each run of heights, along the last axis, is locally highest."""
    ends = np.full((*heights.shape[:-1], 1), -np.inf)
    padded = np.concatenate([ends, heights, ends], axis=-1)
    return (heights > padded[..., :-2]) & (heights >= padded[..., 2:])


def local_tops(heights: Array) -> Array:
    """The positions of the local tops of one run, the highest first."""
    tops = np.flatnonzero(are_local_tops(heights))
    return tops[np.argsort(-heights[tops], kind="stable")]


def zoomed(landscape: Landscape, row: int, point: Array, places: Array, heights: Array, top: int) -> Peak:
    """The peak between the neighbours of one place. An end or a kink keeps its exact position."""
    axis, best, height = landscape.axes[row], places[top], heights[top]
    # Among several coordinates each is visited again, and Newton's method does the fine work.
    enough = 1e-4 if len(point) > 1 and not axis.is_integer else noise(height)
    for _ in range(0 if axis.outcomes is not None else 14):
        around = slice(max(top - 1, 0), top + 2)
        left, right = places[around][[0, -1]]
        if height - heights[around].min() < enough or right - left <= (
            2 if axis.is_integer else 1e-12 * abs(best)
        ):
            break
        places = left + (right - left) * _ZOOM
        places = np.unique(places.round()) if axis.is_integer else places
        heights = landscape.heights(with_row(point, row, places))
        top = int(heights.argmax())
        if heights[top] > height + noise(height) / 10:
            best, height = places[top], heights[top]
    return Peak(with_row(point, row, np.array([best]))[:, 0], float(height))


def peaks_along(landscape: Landscape, row: int, point: Array, most: int = _PEAKS_PER_LINE) -> list[Peak]:
    places = np.union1d(grid(landscape, row, point), point[row : row + 1] if len(point) > 1 else [])
    heights = landscape.heights(with_row(point, row, places))
    return [zoomed(landscape, row, point, places, heights, top) for top in local_tops(heights)[:most]]


def scattered(landscape: Landscape, count: int, rng: np.random.Generator) -> Array:
    """Random points of moderate size. Each coordinate lies within the walls that the earlier ones set."""
    start = np.array([np.clip(0.5, axis.low, axis.high) for axis in landscape.axes])
    rows = []
    for row, axis in enumerate(landscape.axes):
        if axis.outcomes is not None:
            rows.append(rng.choice(axis.outcomes, count))
            continue
        low, high, _ = landscape.extent(row, start)
        t = rng.normal(0, 1.3, count)
        if np.isfinite(high - low):
            values = onto_interval(t + np.log(high - low), high, low)
        elif np.isfinite(low) or np.isfinite(high):
            ends = (low, high) if np.isfinite(low) else (high, low)
            values = onto_interval(t + (1.5 if axis.is_integer else 0), *ends)
        else:
            values = np.sinh(t)
        rows.append(values.round() if axis.is_integer else values)
        start[row] = np.median(rows[-1])
    return np.array(rows)


def other_peaks(landscape: Landscape, known: Surroundings) -> list[Peak]:
    """Like `peaks`, but a start from which Newton's method reaches the known height is done with."""
    if all_combinations(landscape) is not None:
        return peaks(landscape)
    found = [peak for row in range(len(known.point)) for peak in peaks_along(landscape, row, known.point)]
    for start in _starts(landscape):
        peak = polished(landscape, Peak(start, float(landscape.heights(start[:, None])[0])))
        found.append(peak if abs(peak.height - known.height) < 1e-6 else _coordinate_ascent(landscape, start))
    return found


def peaks(landscape: Landscape) -> list[Peak]:
    """Local maxima, the highest first. One that is only approached is a point far along the way."""
    axes = landscape.axes
    if len(axes) == 1:
        found = peaks_along(landscape, 0, np.zeros(1))
    elif (everything := all_combinations(landscape)) is not None:
        heights = landscape.heights(everything)
        found = [
            Peak(everything[:, k], heights[k]) for k in np.argsort(-heights)[:50] if heights[k] > -np.inf
        ]
    else:
        found = [_coordinate_ascent(landscape, start) for start in _starts(landscape)]
    return sorted((polished(landscape, peak) for peak in found), key=lambda peak: -peak.height)


def highest(landscape: Landscape) -> Peak:
    if not (found := peaks(landscape)):
        raise Undefined("the data is impossible")
    return found[0]


def all_combinations(landscape: Landscape) -> Array | None:
    """Every point, if the axes are discrete and there are few enough."""
    if not all(axis.discrete for axis in landscape.axes):
        return None
    start = np.zeros(len(landscape.axes))
    grids = (
        [grid(landscape, row, start) for row in range(len(start))]
        if len(start) == 1
        else [
            axis.outcomes
            if axis.outcomes is not None
            else np.arange(axis.low, min(axis.high, axis.low + 500) + 1)
            for axis in landscape.axes
            if axis.outcomes is not None or np.isfinite(axis.low)
        ]
    )
    fits = len(grids) == len(start) and math.prod(map(len, grids)) <= _MOST_COMBINATIONS
    return np.array(list(product(*grids))).T if fits else None


def _starts(landscape: Landscape) -> Iterator[Array]:
    """The highest of some random points, and others of them, which may lie under other peaks."""
    points = scattered(landscape, 200, np.random.default_rng(0))
    heights = landscape.heights(points)
    possible = np.argsort(-heights)[: max(1, int((heights > -np.inf).sum()))]
    yield from points.T[np.unique(possible[np.linspace(0, len(possible) // 2, _STARTS).astype(int)])]


def _coordinate_ascent(landscape: Landscape, start: Array) -> Peak:
    peak = Peak(start, -np.inf)
    for _ in range(12):
        before = peak.height
        for row in range(len(start)):
            peak = max([peak, *peaks_along(landscape, row, peak.point, most=1)], key=lambda p: p.height)
        peak = polished(landscape, peak)
        if not peak.height > before + 1e-9 + noise(before):
            break
    return peak


def ladders(coordinates: Array) -> Array:
    """A row of distances for each coordinate, from a hair to far beyond its own size."""
    return np.where(coordinates == 0, 1, abs(coordinates))[:, None] * LADDER


def surroundings(landscape: Landscape, point: Array) -> Surroundings:
    distances = ladders(point)
    for row, axis in enumerate(landscape.axes):
        distances[row] = np.ceil(LADDER) if axis.discrete else distances[row]
    rungs = [with_row(point, row, point[row] + np.append(-far, far)) for row, far in enumerate(distances)]
    heights = landscape.heights(np.hstack([point[:, None], *rungs]))
    falls = heights[0] - heights[1:].reshape(len(rungs), 2, -1)
    measured = rounding_in(falls[[not axis.discrete for axis in landscape.axes]]).max(initial=0)
    return Surroundings(point, float(heights[0]), max(noise(heights[0]), measured), distances, falls)


def rounding_in(falls: Array) -> Array:
    """For each axis, how far the nearest falls are from being in proportion to their distances."""
    errors = abs(falls[..., 1:5] - 2 * falls[..., :4])
    return np.where(errors < 1e-5, errors, 0).max((1, 2), initial=0)


def resolution(landscape: Landscape, point: Array) -> Array:
    """For each axis, the least move from a peak that floats can tell from it; 0 if the axis is discrete."""
    around = surroundings(landscape, point)
    tells = (around.falls > around.noise).any(axis=1)
    least = np.where(tells, around.distances, np.inf).min(axis=1)
    return np.where(np.isfinite(least) & [not axis.discrete for axis in landscape.axes], least, 0)


def polished(landscape: Landscape, peak: Peak) -> Peak:
    """Newton's method on the coordinates along which the landscape is smooth."""
    for _ in range(25 if np.isfinite(peak.height) else 0):
        around = surroundings(landscape, peak.point)
        rows, steps = _smooth_axes(landscape, around)
        if not rows:
            break
        move = _newton_move(landscape, around, rows, steps)
        tried = peak.point[:, None] + move[:, None] * _HALVINGS
        heights = landscape.heights(tried)
        is_small = np.all(abs(move[rows]) < steps / 20)
        best = int(np.flatnonzero(_HALVINGS == 1)[0] if is_small else heights.argmax())
        gain = heights[best] - around.height
        if gain < -around.noise * is_small:
            break
        peak = Peak(tried[:, best], float(heights[best]))
        if is_small or gain < around.noise:
            break
    return peak


def _smooth_axes(landscape: Landscape, around: Surroundings) -> tuple[list[int], Array]:
    """Those along which the height curves like a parabola, with a step on which it curves a little."""
    curvatures, rows, steps = around.falls.sum(1), [], []
    for row, axis in enumerate(landscape.axes):
        k = int(np.argmax(~(abs(curvatures[row]) < 3e6 * around.noise)))
        if (
            not axis.discrete
            and 0 < k < len(LADDER) - 2
            and 3 < curvatures[row, k + 1] / curvatures[row, k] < 5
        ):
            rows.append(row)
            steps.append(around.distances[row, k])
    return rows, np.array(steps)


def _newton_move(landscape: Landscape, peak: Surroundings, rows: list[int], steps: Array) -> Array:
    units = np.identity(len(peak.point))[:, rows] * steps
    first, second = np.triu_indices(len(rows), 1)

    def rises_along(directions: Array) -> Callable[[Sequence[float]], Array]:
        def rises(moves: Sequence[float]) -> Array:
            heights = landscape.heights(moved(peak.point, directions, moves))
            return heights.reshape(len(moves), -1) - peak.height

        return rises

    gradient, _ = central_difference(rises_along(units), 4, order=1, levels=2)
    pairs = units[:, first] + units[:, second]
    curvatures, _ = central_difference(rises_along(np.hstack([units, pairs])), 1, order=2)
    hessian = np.diag(curvatures[: len(rows)])
    mixed = (curvatures[len(rows) :] - curvatures[first] - curvatures[second]) / 2
    hessian[first, second] = hessian[second, first] = mixed
    if not np.isfinite(hessian).all() or not np.isfinite(gradient).all():
        return np.zeros(len(peak.point))
    sizes, directions = np.linalg.eigh(hessian)
    return units @ directions @ (directions.T @ gradient / np.fmax(abs(sizes), peak.noise / 100))

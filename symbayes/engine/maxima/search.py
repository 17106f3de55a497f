"""The global maximum of a function of floats: along one line by a scan, and in general from many starts."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from enum import Enum, auto
from itertools import pairwise, permutations
from typing import Any

import numpy as np
from scipy import optimize, special

Floats = Any
Curve = Callable[[Floats], Floats]

_DECADES = np.geomspace(1e-10, 1e12, 441)
_TIE = 1e-11
_CANDIDATES, _STARTS, _SWEEPS = 400, 8, 40


class Place(Enum):
    SMOOTH = auto()
    KINK = auto()
    LOW_END = auto()
    HIGH_END = auto()
    CORNER = auto()
    """A kink in several unknowns at once."""
    EDGE = auto()
    """Where the function drops to zero inside the line."""


@dataclass(frozen=True)
class Summit:
    """A local maximum. On a plateau, it reaches from `at` to `until`."""

    at: float
    height: float
    place: Place
    until: float | None = None

    @property
    def last(self) -> float:
        return self.at if self.until is None else self.until


@dataclass(frozen=True)
class Line:
    """One unknown's range, with the kinks in it and the `landmarks` near which a peak may be narrow."""

    low: float
    high: float
    kinks: tuple[float, ...] = ()
    landmarks: tuple[float, ...] = ()

    def grid(self) -> Floats:
        low, high = self.low, self.high
        if np.isfinite(low) and np.isfinite(high):
            spread = (
                low + (high - low) * np.r_[special.expit(np.linspace(-25, 25, 251)), np.linspace(0, 1, 201)]
            )
        else:
            spread = (low if np.isfinite(low) else high if np.isfinite(high) else 0) + np.r_[
                -_DECADES, _DECADES
            ]
        marks = np.unique(self.landmarks)
        if len(marks):
            marks = np.quantile(marks, np.linspace(0, 1, min(6 * len(marks) - 5, 300)))
            marks = np.r_[marks, np.linspace(marks[0], marks[-1], 100)]
        points = np.unique(np.r_[spread, marks])
        return points[(points > low) & (points < high)]


def is_tied(a: float, b: float) -> bool:
    return a == b or bool(np.isfinite(a + b) and abs(a - b) <= _TIE * max(1, abs(a)))


def _edge(holds: Callable[[float], bool], inside: float, outside: float) -> float:
    """The last point where something holds, by bisection."""
    while (middle := (inside + outside) / 2) not in (inside, outside) and abs(inside - outside) > 1e-25:
        inside, outside = (middle, outside) if holds(middle) else (inside, middle)
    return inside


def _between(height: Curve, slope: Curve, line: Line, rising: float, falling: float) -> Summit:
    first = _edge(lambda x: slope(np.array([x]))[0] > 0, rising, falling)
    last = _edge(lambda x: slope(np.array([x]))[0] < 0, falling, rising)
    kinks = [min(line.kinks, key=lambda kink: abs(kink - x), default=np.nan) for x in (first, last)]
    top = float(height(np.array([(first + last) / 2]))[0])
    if np.allclose(kinks, (first, last), rtol=1e-11, atol=1e-20):
        return Summit(kinks[0], top, Place.KINK, kinks[1] if kinks[1] > kinks[0] else None)
    return Summit((first + last) / 2, top, Place.SMOOTH)


def summits(height: Curve, slope: Curve, line: Line) -> list[Summit]:
    """Every local maximum, highest first. There is none if the function is flat."""
    points = line.grid()
    heights, slopes = height(points), slope(points)
    outside = points[heights == -np.inf]
    telling = np.isfinite(heights) & ~np.isnan(slopes) & (slopes != 0)
    points, heights, signs = points[telling], heights[telling], np.sign(slopes[telling])
    if not len(points):
        return []
    turns = np.flatnonzero((signs[:-1] > 0) & (signs[1:] < 0))
    # Far out, rounding can make a slope flicker; only the highest few turns can matter.
    highest = sorted(turns, key=lambda turn: -max(heights[turn], heights[turn + 1]))[:12]
    found = [_between(height, slope, line, points[turn], points[turn + 1]) for turn in highest]
    for side, outward, end, place in ((0, -1, line.low, Place.LOW_END), (-1, 1, line.high, Place.HIGH_END)):
        if signs[side] != outward:
            continue
        if len(beyond := outside[outward * (outside - points[side]) > 0]):
            edge = _edge(lambda x: height(np.array([x]))[0] > -np.inf, points[side], beyond[-1 - side])
            found.append(Summit(edge, float(height(np.array([edge]))[0]), Place.EDGE))
        else:
            at_end = height(np.array([end]))[0] if np.isfinite(end) else np.nan
            found.append(Summit(end, float(np.fmax(at_end, heights[side])), place))
    return sorted(found, key=lambda summit: -summit.height)


def whole_summits(height: Curve, slope: Curve, line: Line) -> list[Summit]:
    """The same among whole numbers: each is beside a maximum of the smooth curve through them."""
    found = {}
    for summit in summits(height, slope, line) or [Summit(line.low, 0, Place.LOW_END)]:
        if np.isinf(summit.at):
            found[summit.at] = summit
        for x in (
            np.clip(np.round(summit.at) + np.arange(-1, 2), line.low, line.high)
            if np.isfinite(summit.at)
            else ()
        ):
            place = Place.LOW_END if x == line.low else Place.HIGH_END if x == line.high else Place.SMOOTH
            found[x] = Summit(float(x), float(height(np.array([x]))[0]), place)
    return sorted(found.values(), key=lambda summit: -summit.height)


@dataclass(frozen=True)
class Surface:
    """A function of several unknowns, with its slope along each. Points are rows."""

    height: Curve
    slopes: Sequence[Curve]
    lines: Sequence[Line]

    def gradient(self, points: Floats) -> Floats:
        return np.stack([slope(points) for slope in self.slopes], axis=-1)

    def along(self, axis: int, point: Floats, whole: bool = False) -> list[Summit]:
        def rows(values: Floats) -> Floats:
            points = np.tile(point, (len(values), 1))
            points[:, axis] = values
            return points

        line = self.lines[axis]
        line = replace(line, landmarks=(*line.landmarks, point[axis] * 0.999, point[axis] * 1.001))
        scan = whole_summits if whole else summits
        return scan(lambda x: self.height(rows(x)), lambda x: self.slopes[axis](rows(x)), line)

    def hessian(self, point: Floats, free: Sequence[int]) -> Floats:
        room = [
            min(point[k] - self.lines[k].low, self.lines[k].high - point[k], 1 + abs(point[k])) for k in free
        ]
        steps = 1e-5 * np.array(room)
        for _ in range(3):
            moves = np.identity(len(point))[list(free)] * steps[:, None]
            hessian = ((self.gradient(point + moves) - self.gradient(point - moves)) / (2 * steps[:, None]))[
                :, free
            ]
            # A peak far from 0 may be much narrower than its position suggests.
            widths = 1 / np.sqrt(np.abs(hessian.diagonal()))
            if not (steps > 1e-2 * widths).any():
                break
            steps = np.fmin(steps, 1e-3 * widths)
        return hessian


def _bounded(free: Floats, line: Line) -> tuple[Floats, Floats]:
    """Any real number as a point of the line, with the derivative of that map."""
    if np.isfinite(line.low) and np.isfinite(line.high):
        share, width = special.expit(free), line.high - line.low
        return line.low + width * share, width * share * (1 - share)
    if np.isfinite(line.low):
        return line.low + np.exp(free), np.exp(free)
    return (line.high - np.exp(free), -np.exp(free)) if np.isfinite(line.high) else (free, np.ones_like(free))


def _local_maxima(surface: Surface) -> list[Floats]:
    def placed(free: Floats) -> tuple[Floats, Floats]:
        pairs = [_bounded(free[..., axis], line) for axis, line in enumerate(surface.lines)]
        return np.stack([x for x, _ in pairs], axis=-1), np.stack([rate for _, rate in pairs], axis=-1)

    def cost(free: Floats) -> tuple[float, Floats]:
        point, rates = placed(free[None])
        height = surface.height(point)[0]
        return (
            (-height, -np.nan_to_num(surface.gradient(point) * rates)[0])
            if np.isfinite(height)
            else (1e300, 0 * free)
        )

    random = np.random.default_rng(0)
    starts = random.normal(size=(_CANDIDATES, len(surface.lines))) * random.choice(
        [0.1, 1, 4], (_CANDIDATES, 1)
    )
    for axis, line in enumerate(surface.lines):
        if line.landmarks and np.isinf(line.low) and np.isinf(line.high):
            starts[::2, axis] += random.choice(line.landmarks, _CANDIDATES // 2)
    best = np.argsort(-np.nan_to_num(surface.height(placed(starts)[0]), nan=-np.inf))[: 3 * _STARTS : 3]
    ends = [optimize.minimize(cost, start, jac=True, method="BFGS") for start in starts[best]]
    return [placed(end.x)[0] for end in sorted(ends, key=lambda end: end.fun)]


def _newton(surface: Surface, point: Floats, free: list[int]) -> Floats:
    for _ in range(30 if free else 0):
        hessian, trial = surface.hessian(point, free), point.copy()
        if not np.isfinite(hessian).all():
            break
        trial[free] -= np.linalg.lstsq(hessian, surface.gradient(point[None])[0, free], rcond=1e-15)[0]
        before, after = surface.height(np.array([point, trial]))
        if not (after > before or is_tied(before, after)):
            break
        point, settled = trial, np.allclose(trial, point, rtol=1e-14, atol=1e-16)
        if settled:
            break
    return point


def _settled(surface: Surface, point: Floats) -> tuple[Summit, ...] | None:
    """Move until no unknown can do better alone, and those at no end or kink have zero slope together."""
    places = [Place.SMOOTH] * len(point)
    for _ in range(_SWEEPS):
        before = point.copy()
        for axis in range(len(point)):
            for summit in surface.along(axis, point)[:1]:
                point[axis], places[axis] = summit.at, summit.place
                if np.isinf(summit.at) or summit.height == np.inf:
                    return None
        point = _newton(surface, point, [axis for axis, place in enumerate(places) if place is Place.SMOOTH])
        if np.allclose(before, point, rtol=1e-7, atol=1e-9):
            height = float(surface.height(point[None])[0])
            return tuple(Summit(float(x), height, place) for x, place in zip(point, places, strict=True))
    return None


def highest_points(surface: Surface) -> list[tuple[Summit, ...]]:
    """The highest point and any that tie with it; none if the search runs off without settling."""
    first, *others = _local_maxima(surface)
    top = surface.height(first[None])[0]
    # Where a line separates the classes, scaling the weights up only ever helps.
    if np.abs(first).max() > 1 and surface.height(100 * first[None])[0] >= top:
        return []
    distinct = [first]
    for point in others:
        rival = abs(surface.height(point[None])[0] - top) < 1e-6
        if rival and not any(np.allclose(point, seen, rtol=1e-2, atol=1e-3) for seen in distinct):
            distinct.append(point)
    settled = [_settled(surface, point.copy()) for point in distinct]
    peaks = sorted(filter(None, settled), key=lambda peak: [summit.at for summit in peak])
    if settled[0] is None:
        return []
    best = max(peak[0].height for peak in peaks)
    peaks = [peak for peak in peaks if is_tied(peak[0].height, best)]
    apart = (
        b for a, b in pairwise(peaks) if not np.allclose([s.at for s in a], [s.at for s in b], atol=1e-6)
    )
    return [peaks[0], *apart]


def is_isolated(surface: Surface, summits: Sequence[Summit]) -> bool:
    """Whether the surface curves down in every direction that is free."""
    free = [axis for axis, summit in enumerate(summits) if summit.place is Place.SMOOTH]
    if not free:
        return True
    curvature = -surface.hessian(np.array([summit.at for summit in summits]), free)
    scale = np.sqrt(curvature.diagonal())
    scaled = curvature / np.outer(scale, scale)
    return bool(np.isfinite(scaled).all() and np.linalg.eigvalsh((scaled + scaled.T) / 2).min() > 1e-8)


def has_spike(surface: Surface, summits: Sequence[Summit]) -> bool:
    """A mixture's likelihood grows without bound as one part shrinks onto a single observation."""
    point = np.array([summit.at for summit in summits])
    for (scale, spread), (centre, place) in permutations(enumerate(surface.lines), 2):
        if spread.low == 0 and np.isinf(spread.high) and place.landmarks and np.isinf(place.low):
            trials = np.tile(point, (2, 1))
            trials[:, centre], trials[:, scale] = place.landmarks[0], (1e-40, 1e-80)
            narrow, narrower = surface.height(trials)
            if narrower > narrow + 10:
                return True
    return False

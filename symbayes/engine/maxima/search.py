"""The global maximum of a function of floats: along one line by a scan, and in general from many starts."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from enum import Enum, auto
from itertools import pairwise, permutations

import numpy as np
from scipy import optimize, special

from symbayes.distributions.bijectors import biject_to
from symbayes.engine.floats import Floats

Curve = Callable[[Floats], Floats]

_DECADES = np.geomspace(1e-10, 1e12, 441)
_TIE = 1e-11
_ABSOLUTE, _RELATIVE, _MOST_HALVINGS = 1e-25, 1e-15, 1200
"""How closely a bisection locates its point."""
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
class LocalMaximum:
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
        """Points inside the range, dense near its ends and among the landmarks."""
        low, high = self.low, self.high
        if np.isfinite(low) and np.isfinite(high):
            proportions = np.r_[special.expit(np.linspace(-25, 25, 251)), np.linspace(0, 1, 201)]
            spread = low + (high - low) * proportions
        else:
            origin = low if np.isfinite(low) else high if np.isfinite(high) else 0
            spread = origin + np.r_[-_DECADES, _DECADES]
        marks = np.unique(self.landmarks)
        if len(marks):
            marks = np.quantile(marks, np.linspace(0, 1, min(6 * len(marks) - 5, 300)))
            marks = np.r_[marks, np.linspace(marks[0], marks[-1], 100)]
        points = np.unique(np.r_[spread, marks])
        return np.compress((points > low) & (points < high), points)


def is_tied(a: float, b: float) -> bool:
    return a == b or bool(np.isfinite(a + b) and abs(a - b) <= _TIE * max(1, abs(a)))


def _edge(holds: Callable[[float], bool], inside: float, outside: float) -> float:
    """A point where something holds, as near as floats allow to where it stops."""

    def side(x: float) -> int:
        # The ends are taken on trust, since rounding may differ between a batch and a single point.
        return 1 if x == inside or (x != outside and holds(x)) else -1

    edge = optimize.bisect(side, inside, outside, xtol=_ABSOLUTE, rtol=_RELATIVE, maxiter=_MOST_HALVINGS)
    return float(edge + np.sign(inside - outside) * (_ABSOLUTE + _RELATIVE * abs(edge)))


def _between(height: Curve, derivative: Curve, line: Line, rising: float, falling: float) -> LocalMaximum:
    """The maximum between a point where the function rises and one where it falls."""
    first = _edge(lambda x: derivative(np.array([x]))[0] > 0, rising, falling)
    last = _edge(lambda x: derivative(np.array([x]))[0] < 0, falling, rising)
    kinks = [min(line.kinks, key=lambda kink: abs(kink - x), default=np.nan) for x in (first, last)]
    top = float(height(np.array([(first + last) / 2]))[0])
    if np.allclose(kinks, (first, last), rtol=1e-11, atol=1e-20):
        return LocalMaximum(kinks[0], top, Place.KINK, kinks[1] if kinks[1] > kinks[0] else None)
    return LocalMaximum((first + last) / 2, top, Place.SMOOTH)


def scan(height: Curve, derivative: Curve, line: Line) -> list[LocalMaximum]:
    """Every local maximum, highest first. There is none if the function is flat."""
    points = line.grid()
    heights, derivatives = height(points), derivative(points)
    outside = points[heights == -np.inf]
    telling = np.isfinite(heights) & ~np.isnan(derivatives) & (derivatives != 0)
    points, heights, signs = points[telling], heights[telling], np.sign(derivatives[telling])
    if not len(points):
        return []
    turns = np.flatnonzero((signs[:-1] > 0) & (signs[1:] < 0))
    # Far out, rounding can make a derivative flicker; only the highest few turns can matter.
    highest = sorted(turns, key=lambda turn: -max(heights[turn], heights[turn + 1]))[:12]
    found = [_between(height, derivative, line, points[turn], points[turn + 1]) for turn in highest]
    for side, outward, end, place in ((0, -1, line.low, Place.LOW_END), (-1, 1, line.high, Place.HIGH_END)):
        if signs[side] != outward:
            continue
        if len(beyond := outside[outward * (outside - points[side]) > 0]):
            edge = _edge(lambda x: height(np.array([x]))[0] > -np.inf, points[side], beyond[-1 - side])
            found.append(LocalMaximum(edge, float(height(np.array([edge]))[0]), Place.EDGE))
        else:
            at_end = height(np.array([end]))[0] if np.isfinite(end) else np.nan
            found.append(LocalMaximum(end, float(np.fmax(at_end, heights[side])), place))
    return sorted(found, key=lambda maximum: -maximum.height)


def scan_integers(height: Curve, derivative: Curve, line: Line) -> list[LocalMaximum]:
    """The same among integers: each is beside a maximum of the smooth curve through them."""
    found: dict[float, LocalMaximum] = {}
    for maximum in scan(height, derivative, line) or [LocalMaximum(line.low, 0, Place.LOW_END)]:
        if np.isinf(maximum.at):
            found[maximum.at] = maximum
            continue
        for x in np.clip(np.round(maximum.at) + np.arange(-1, 2), line.low, line.high):
            place = Place.LOW_END if x == line.low else Place.HIGH_END if x == line.high else Place.SMOOTH
            found[x] = LocalMaximum(float(x), float(height(np.array([x]))[0]), place)
    return sorted(found.values(), key=lambda maximum: -maximum.height)


@dataclass(frozen=True)
class Surface:
    """A function of several unknowns, with its derivative along each. Points are rows."""

    height: Curve
    derivatives: Sequence[Curve]
    lines: Sequence[Line]

    def gradient(self, points: Floats) -> Floats:
        return np.stack([derivative(points) for derivative in self.derivatives], axis=-1)

    def along(self, axis: int, point: Floats, is_integer: bool = False) -> list[LocalMaximum]:
        """The local maxima along one axis through the point, highest first."""

        def rows(values: Floats) -> Floats:
            points = np.tile(point, (len(values), 1))
            points[:, axis] = values
            return points

        line = self.lines[axis]
        line = replace(line, landmarks=(*line.landmarks, point[axis] * 0.999, point[axis] * 1.001))
        find = scan_integers if is_integer else scan
        return find(lambda x: self.height(rows(x)), lambda x: self.derivatives[axis](rows(x)), line)

    def hessian(self, point: Floats, free: Sequence[int]) -> Floats:
        """The second derivatives among the `free` axes, by differences that stay inside the ranges."""
        room = [
            min(point[k] - self.lines[k].low, self.lines[k].high - point[k], 1 + abs(point[k])) for k in free
        ]
        steps = 1e-5 * np.array(room)
        for _ in range(3):
            moves = np.identity(len(point))[list(free)] * steps[:, None]
            differences = self.gradient(point + moves) - self.gradient(point - moves)
            hessian: Floats = differences[:, free] / (2 * steps[:, None])
            # A peak far from 0 may be much narrower than its position suggests.
            widths = 1 / np.sqrt(np.abs(hessian.diagonal()))
            if not (steps > 1e-2 * widths).any():
                break
            steps = np.fmin(steps, 1e-3 * widths)
        return hessian


def _local_maxima(surface: Surface) -> list[Floats]:
    """Where BFGS ends from several starts, highest first."""
    bijectors = [biject_to(line.low, line.high) for line in surface.lines]

    def placed(free: Floats) -> Floats:
        return np.stack([bijector(free[..., axis]) for axis, bijector in enumerate(bijectors)], axis=-1)

    def cost(free: Floats) -> tuple[float, Floats]:
        point = placed(free[None])
        height = surface.height(point)[0]
        if not np.isfinite(height):
            return 1e300, 0 * free
        rates = np.exp([bijector.log_derivative(x) for bijector, x in zip(bijectors, free, strict=True)])
        return -height, -np.nan_to_num(surface.gradient(point)[0] * rates)

    random = np.random.default_rng(0)
    starts = random.normal(size=(_CANDIDATES, len(surface.lines))) * random.choice(
        [0.1, 1, 4], (_CANDIDATES, 1)
    )
    for axis, line in enumerate(surface.lines):
        if line.landmarks and np.isinf(line.low) and np.isinf(line.high):
            starts[::2, axis] += random.choice(line.landmarks, _CANDIDATES // 2)
    best = np.argsort(-np.nan_to_num(surface.height(placed(starts)), nan=-np.inf))[: 3 * _STARTS : 3]
    ends = [optimize.minimize(cost, start, jac=True, method="BFGS") for start in starts[best]]
    return [placed(end.x) for end in sorted(ends, key=lambda end: end.fun)]


def _stationary_point(surface: Surface, start: Floats, free: list[int]) -> Floats:
    """The nearby point where the derivatives along the `free` axes are all zero, unless it is lower."""

    def moved(values: Floats) -> Floats:
        point = start.copy()
        point[free] = values
        return point

    root = optimize.root(
        lambda values: surface.gradient(moved(values)[None])[0, free],
        start[free],
        jac=lambda values: surface.hessian(moved(values), free),
        tol=_RELATIVE,
    )
    before, after = surface.height(np.array([start, moved(root.x)]))
    return moved(root.x) if after > before or is_tied(before, after) else start


def _settled(surface: Surface, point: Floats) -> tuple[LocalMaximum, ...] | None:
    """The nearby point that no unknown can improve alone, or None if the moves do not come to rest."""
    places = [Place.SMOOTH] * len(point)
    for _ in range(_SWEEPS):
        before = point.copy()
        for axis in range(len(point)):
            for maximum in surface.along(axis, point)[:1]:
                point[axis], places[axis] = maximum.at, maximum.place
                if np.isinf(maximum.at) or maximum.height == np.inf:
                    return None
        if smooth := [axis for axis, place in enumerate(places) if place is Place.SMOOTH]:
            point = _stationary_point(surface, point, smooth)
        if np.allclose(before, point, rtol=1e-7, atol=1e-9):
            height = float(surface.height(point[None])[0])
            return tuple(
                LocalMaximum(float(x), height, place) for x, place in zip(point, places, strict=True)
            )
    return None


def highest_points(surface: Surface) -> list[tuple[LocalMaximum, ...]]:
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
    peaks = sorted(filter(None, settled), key=lambda peak: [maximum.at for maximum in peak])
    if settled[0] is None:
        return []
    best = max(peak[0].height for peak in peaks)
    peaks = [peak for peak in peaks if is_tied(peak[0].height, best)]
    apart = (
        b for a, b in pairwise(peaks) if not np.allclose([s.at for s in a], [s.at for s in b], atol=1e-6)
    )
    return [peaks[0], *apart]


def is_isolated(surface: Surface, maxima: Sequence[LocalMaximum]) -> bool:
    """Whether the surface curves down in every direction that is free."""
    free = [axis for axis, maximum in enumerate(maxima) if maximum.place is Place.SMOOTH]
    if not free:
        return True
    curvature = -surface.hessian(np.array([maximum.at for maximum in maxima]), free)
    scale = np.sqrt(curvature.diagonal())
    scaled = curvature / np.outer(scale, scale)
    return bool(np.isfinite(scaled).all() and np.linalg.eigvalsh((scaled + scaled.T) / 2).min() > 1e-8)


def has_spike(surface: Surface, maxima: Sequence[LocalMaximum]) -> bool:
    """Whether it grows without bound as one part of a mixture shrinks onto a single observation."""
    point = np.array([maximum.at for maximum in maxima])
    for (scale, spread), (centre, place) in permutations(enumerate(surface.lines), 2):
        if spread.low == 0 and np.isinf(spread.high) and place.landmarks and np.isinf(place.low):
            trials = np.tile(point, (2, 1))
            trials[:, centre], trials[:, scale] = place.landmarks[0], (1e-40, 1e-80)
            narrow, narrower = surface.height(trials)
            if narrower > narrow + 10:
                return True
    return False

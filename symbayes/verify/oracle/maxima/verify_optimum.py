"""Whether a claimed maximum is the highest point, and of the kind that is claimed."""

from collections.abc import Mapping, Sequence

import numpy as np

from symbayes.errors import Disagreement, Refusal
from symbayes.verify.oracle.floats.batches import Array
from symbayes.verify.oracle.maxima import search
from symbayes.verify.oracle.maxima.landscape import Landscape
from symbayes.verify.oracle.maxima.ridges import ridge_directions
from symbayes.verify.oracle.maxima.search import Peak, Surroundings, noise

_DERIVATIVE = np.array([64, -56, 14, -1]) / np.array([21, 42, 84, 168])
"""From the falls at h, 2h, 4h and 8h, to h times the derivative."""
_ROUGHER_DERIVATIVE = np.array([8, -3, 1 / 4, 0]) / 3
_APPROACH = 10.0 ** np.arange(1, 10)


def _text(point: Array) -> str:
    return ", ".join(f"{x:.10g}" for x in point)


def local_kind(landscape: Landscape, around: Surroundings) -> str:
    """Interior, boundary or flat, going by its surroundings; "rising" if some way leads up from it."""
    kinds: set[str] = set()
    by_axis = _kinds_of_fall(around.falls.reshape(-1, len(search.LADDER)), around.noise).reshape(-1, 2)
    for axis, sides in zip(landscape.axes, by_axis.tolist(), strict=True):
        if axis.outcomes is None:
            kinds.update(kind for kind in sides if kind == "boundary" or not axis.is_integer)
    if len(landscape.axes) > 1 and "rising" not in kinds and _rises_along_a_ridge(landscape, around):
        return "rising"
    return next((kind for kind in ("rising", "flat", "boundary") if kind in kinds), "interior")


def _rises_along_a_ridge(landscape: Landscape, around: Surroundings) -> bool:
    directions = ridge_directions(landscape, around.point)
    directions[:, [axis.discrete for axis in landscape.axes]] = 0
    for direction in (*directions, *-directions):
        heights = landscape.heights(around.point[:, None] + direction[:, None] * search.LADDER[:40])
        if _kinds_of_fall(around.height - heights[None], around.noise)[0] == "rising":
            return True
    return False


def _kinds_of_fall(falls: Array, least: Array | float) -> Array:
    """The kind of maximum that each row of falls, at the distances of the ladder, speaks for."""
    noises = np.broadcast_to(least, len(falls))
    first = np.argmax(abs(falls) > 50 * noises[:, None], axis=1)
    fall = falls[np.arange(len(falls)), first]
    is_abrupt = (fall > 1e5 * noises) & (search.LADDER[first] > 1e-7)
    kinds = np.where(is_abrupt | (abs(fall) <= 50 * noises), "flat", "interior")
    kinds[(fall < -50 * noises) | _lead_up(falls, noises)] = "rising"
    kinds[falls[:, 0] == np.inf] = "boundary"
    return kinds


def _lead_up(falls: Array, noises: Array) -> Array:
    """Whether each row starts upward, though it gains less than the noise before it turns."""
    first = np.argmax(falls > 2e5 * noises[:, None], axis=1)
    padded = np.hstack([falls, np.full((len(falls), 3), np.nan)])
    runs = padded[np.arange(len(falls))[:, None], first[:, None] + np.arange(4)]
    is_parabola = np.isfinite(runs).all(1) & (abs(runs[:, 1:] / runs[:, :-1] - 4) < 0.5).all(1)
    derivative, rougher = runs @ _DERIVATIVE, runs @ _ROUGHER_DERIVATIVE
    return is_parabola & (derivative < -(10 * noises + abs(derivative - rougher)))


def are_single_peaks(landscape: Landscape, numbers: Mapping[str, Array], points: Array) -> Array:
    """For each set of numbers in a simple curve, whether its point is an interior maximum with no rival.

    Where this holds, `confirm_highest` would pass the point: it looks at the same places, by the same rules.
    """
    distances, column = search.ladders(points), points[:, None]
    near = landscape.curves(numbers, np.hstack([column, column - distances, column + distances]))
    falls = (near[:, :1] - near[:, 1:]).reshape(len(points), 2, -1)
    noises = np.fmax([noise(height) for height in near[:, 0].tolist()], search.rounding_in(falls))
    kinds = _kinds_of_fall(falls.reshape(2 * len(points), -1), noises.repeat(2)).reshape(-1, 2)
    grid = np.tile(search.grid(landscape, 0, np.zeros(1)), (len(points), 1))
    places = np.sort(np.hstack([grid, column]), axis=1)
    rivals = search.are_local_tops(landscape.curves(numbers, places)) & (places != column)
    return np.isfinite(near[:, 0]) & (kinds == "interior").all(1) & ~rivals.any(1)


def _rivals(landscape: Landscape, claimed: Sequence[Surroundings]) -> list[Peak]:
    """The other peaks that a search finds. Along a single axis, those at the claims are not sought again."""
    if len(landscape.axes) > 1:
        return search.other_peaks(landscape, claimed[0])
    first, known = claimed[0], [peak.point[0] for peak in claimed]
    places = np.union1d(search.grid(landscape, 0, first.point), known)
    heights = landscape.heights(places[None])
    tops = list(search.local_tops(heights)[:4])
    if landscape.axes[0].discrete:
        tops += list(np.flatnonzero(heights >= first.height - first.noise)[: len(known) + 1])
    others = (top for top in tops if places[top] not in known)
    return [search.zoomed(landscape, 0, first.point, places, heights, top) for top in others]


def _is_apart(landscape: Landscape, one: Peak, other: Surroundings) -> bool:
    """Whether they are not one peak found twice: a dip lies between them, or a long ridge."""
    discrete = [axis.discrete for axis in landscape.axes]
    if np.any(one.point[discrete] != other.point[discrete]):
        return True
    gap = one.point - other.point
    between = landscape.heights(other.point[:, None] + gap[:, None] * np.linspace(0.1, 0.9, 9))
    corners = landscape.heights(other.point[:, None] + np.diag(gap))
    off_ridge = np.any(np.isfinite(corners) & (corners < other.height - 0.02))
    return bool(off_ridge or between.min() < other.height - 1e4 * other.noise)


def confirm_highest(landscape: Landscape, points: Sequence[Array], kind: str | None) -> None:
    """`points` are all the maxima. If the kind is flat or not stated, there may be others as high."""
    claimed = [search.surroundings(landscape, point) for point in points]
    if not all(np.isfinite([peak.height, *peak.point]).all() for peak in claimed):
        _confirm_approached(landscape, points, kind)
        return
    top, is_alone = claimed[0], kind not in ("flat", None)
    for peak in claimed:
        if abs(peak.height - top.height) > 100 * top.noise:
            raise Disagreement(f"the objective differs between {_text(peak.point)} and {_text(top.point)}")
        _confirm_kind(landscape, peak, kind)
    for rival in _rivals(landscape, claimed):
        if rival.height > top.height + 100 * top.noise:
            raise Disagreement(f"the objective is higher at {_text(rival.point)} than at {_text(top.point)}")
        is_level = is_alone and rival.height > top.height - top.noise
        if is_level and all(_is_apart(landscape, rival, peak) for peak in claimed):
            raise Disagreement(f"the maximum at {_text(top.point)} is tied with one at {_text(rival.point)}")
    if kind == "tied" and len({tuple(point) for point in points}) < 2:
        raise Disagreement("a tie needs two maxima")


def _confirm_kind(landscape: Landscape, peak: Surroundings, kind: str | None) -> None:
    """Among outcomes, interior and boundary are not told apart."""
    found = local_kind(landscape, peak)
    if found == "rising":
        raise Disagreement(f"the highest point is not at {_text(peak.point)}")
    allowed = {"interior": ["interior"], "boundary": ["boundary"], "unbounded": ["boundary"]}.get(kind or "")
    if allowed is None or (kind != "unbounded" and any(axis.discrete for axis in landscape.axes)):
        allowed = ["interior", "boundary", "flat"] if kind in ("flat", None) else ["interior", "boundary"]
    if found not in allowed:
        raise Disagreement(f"the maximum at {_text(peak.point)} is {found}, not {kind}")


def _confirm_approached(landscape: Landscape, points: Sequence[Array], kind: str | None) -> None:
    """The objective is infinite or undefined at each point, so it must keep rising on the way there."""
    found = search.peaks(landscape)
    for point in points:
        heights = landscape.heights(_approach(landscape, point, found))
        heights = heights[heights > -np.inf]
        if kind in ("interior", "flat") or len(heights) < 4 or not _rises_highest(heights, found):
            raise Disagreement(f"the objective has no {kind or 'such'} maximum at {_text(point)}")


def _rises_highest(heights: Array, found: Sequence[Peak]) -> bool:
    """Without end, or to the height of the best peak."""
    gains = np.diff(heights[-4:])
    if heights[-1] == np.inf or (gains.min() > 1e-3 and gains[-1] > gains[-2] - 1e-3):
        return True
    return bool(gains.min() > -noise(heights[-1]) and heights[-1] > found[0].height - 1e-6)


def _approach(landscape: Landscape, point: Array, found: Sequence[Peak]) -> Array:
    """Points that close in on one whose coordinates may be infinite, or at the ends of their axes."""
    path = point[:, None].repeat(len(_APPROACH), axis=1)
    infinite = np.isinf(point)
    for row in np.flatnonzero(~infinite).tolist():
        low, high, _ = landscape.extent(row, np.nan_to_num(point, posinf=1e9, neginf=-1e9))
        inward = min(abs(point[row]) or 1, high - low) / _APPROACH
        path[row] += inward * (
            np.isclose(point[row], low, 1e-12, 0) * 1.0 - np.isclose(point[row], high, 1e-12, 0)
        )
    if infinite.sum() > 1 and found and np.all(np.sign(found[0].point[infinite]) == np.sign(point[infinite])):
        path[infinite] = (found[0].point[infinite] / abs(found[0].point[infinite]).max())[:, None] * _APPROACH
    else:
        path[infinite] = np.sign(point[infinite])[:, None] * _APPROACH
    return path


def confirm_plateau(landscape: Landscape, low: float, high: float) -> None:
    """Every point of an interval is a maximum, and no other is."""
    is_integer = landscape.axes[0].is_integer
    start, end = max(low, min(high, 0) - 1e6), min(high, max(low, 0) + 1e6)
    inside = start + (end - start) * np.array([0.5, 1e-9, 1e-3, 0.3, 0.8, 1 - 1e-9])
    confirm_highest(landscape, list((inside.round() if is_integer else inside)[:, None]), "flat")
    level = landscape.heights((inside.round() if is_integer else inside)[None])[0]
    step = 1 if is_integer else 1e-7 * max(end - start, abs(start), abs(end))
    outside = np.array([x for x in (low - step, high + step) if np.isfinite(x)])
    if not low < high or (len(outside) and landscape.heights(outside[None]).max() > level - noise(level)):
        raise Disagreement(f"the flat maximum does not run from {low:.10g} to {high:.10g}")


def confirm_undetermined(landscape: Landscape, point: Array | None, kind: str | None) -> None:
    """An answer that names no single maximum, or one of many."""
    found = search.peaks(landscape)
    if not found:
        raise Refusal("no point could be found at which the data is possible", "Check the data.")
    best = search.surroundings(landscape, found[0].point if point is None else point)
    if point is not None:
        confirm_highest(landscape, [point], "flat")
    if kind == "unbounded":
        further = landscape.heights(best.point[:, None] * np.array([2, 4, 16]))
        runs_off = best.point.any() and np.all(further > best.height - 1e-9)
        holds = (
            runs_off
            or best.height == np.inf
            or abs(best.point).max() > 1e9
            or _rises_to_an_end(landscape, found[0])
        )
    else:
        level = [peak for peak in found if abs(peak.height - best.height) < 1e3 * best.noise]
        distinct = any(not np.allclose(peak.point, best.point, 1e-3, 1e-3) for peak in level)
        holds = kind == "flat" and (distinct or local_kind(landscape, best) == "flat")
    if not holds:
        raise Disagreement(f"there is a single maximum, at {_text(best.point)}")


def _rises_to_an_end(landscape: Landscape, peak: Peak) -> bool:
    ends = [landscape.extent(row, peak.point)[:2] for row in range(len(peak.point))]
    return any(0 < abs(x - end) < 1e-9 for x, pair in zip(peak.point, ends, strict=True) for end in pair)

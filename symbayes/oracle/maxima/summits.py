"""Whether a claimed maximum is the highest point, and of the kind that is claimed."""

from collections.abc import Sequence

import numpy as np

from symbayes.errors import Disagreement, Refusal
from symbayes.oracle.floats.batches import Array
from symbayes.oracle.maxima import search
from symbayes.oracle.maxima.landscape import Landscape
from symbayes.oracle.maxima.search import Peak, noise

_SLOPE = np.array([64, -56, 14, -1]) / np.array([21, 42, 84, 168])
"""From the falls at h, 2h, 4h and 8h, to h times the slope."""
_APPROACH = 10.0 ** np.arange(1, 10)


def _text(point: Array) -> str:
    return ", ".join(f"{x:.10g}" for x in point)


def _at(landscape: Landscape, point: Array) -> Peak:
    return Peak(point, float(landscape.heights(point[:, None])[0]))


def local_kind(landscape: Landscape, peak: Peak) -> str:
    """Interior, boundary or flat, going by its surroundings; "slope" if some way leads up from it."""
    distances, falls = search.drops(landscape, peak)
    kinds, least = set(), noise(peak.height)
    for axis, sides, far in zip(landscape.axes, falls, distances, strict=True):
        for fall in sides if axis.outcomes is None else ():
            first = int(np.argmax(abs(fall) > 50 * least))
            if fall[0] == np.inf:
                kinds.add("boundary")
            elif axis.discrete:
                continue
            elif fall[first] < -50 * least or _leads_up(fall, least):
                return "slope"
            elif abs(fall[first]) <= 50 * least or (
                first and fall[first] > 1e5 * least and far[first] > 1e-7 * far[37]
            ):
                kinds.add("flat")
    return "flat" if "flat" in kinds else "boundary" if kinds else "interior"


def _leads_up(fall: Array, least: float) -> bool:
    """Whether the slope at the start is upward, though it gains less than the noise before it turns."""
    k = int(np.argmax(fall > 2e5 * least))
    run = fall[k : k + 4]
    if len(run) < 4 or not np.isfinite(run).all() or not np.all(abs(run[1:] / run[:-1] - 4) < 0.5):
        return False
    rougher = (8 * run[0] - 3 * run[1] + run[2] / 4) / 3
    return bool(_SLOPE @ run < -(10 * least + abs(_SLOPE @ run - rougher)))


def rivals(landscape: Landscape, claimed: Sequence[Peak]) -> list[Peak]:
    """The other peaks that a search finds. Along a single axis, those at the claims are not sought again."""
    if len(landscape.axes) > 1:
        return search.peaks(landscape)
    point = claimed[0].point
    places = np.union1d(search.grid(landscape, 0, point), [peak.point[0] for peak in claimed])
    heights = landscape.heights(places[None])
    if landscape.axes[0].discrete:
        tops = [
            *search.local_tops(heights)[:4],
            *np.flatnonzero(heights >= claimed[0].height - noise(claimed[0].height))[:50],
        ]
    else:
        tops = list(search.local_tops(heights)[:4])
    others = (top for top in tops if not any(places[top] == peak.point[0] for peak in claimed))
    return [search.zoomed(landscape, 0, point, places, heights, top) for top in others]


def _is_apart(landscape: Landscape, one: Peak, other: Peak) -> bool:
    """Whether they are different peaks, and not the same one found twice."""
    discrete = [axis.discrete for axis in landscape.axes]
    if np.any(one.point[discrete] != other.point[discrete]):
        return True
    between = one.point[:, None] + (other.point - one.point)[:, None] * np.linspace(0.1, 0.9, 9)
    return bool(landscape.heights(between).min() < min(one.height, other.height) - 1e4 * noise(one.height))


def confirm_highest(landscape: Landscape, points: Sequence[Array], kind: str | None) -> None:
    """`points` are all the maxima. If the kind is flat or not stated, there may be others as high."""
    claimed = [_at(landscape, point) for point in points]
    if kind == "unbounded" or not all(np.isfinite(peak.height) for peak in claimed):
        _confirm_approached(landscape, claimed, kind)
        return
    height, margin = claimed[0].height, 100 * noise(claimed[0].height)
    for peak in claimed:
        found = local_kind(landscape, peak)
        if found == "slope" or abs(peak.height - height) > margin:
            raise Disagreement(f"the highest point is not at {_text(peak.point)}")
        discrete = any(axis.discrete for axis in landscape.axes)
        if (found == "flat" and kind not in ("flat", None)) or (
            kind in ("interior", "boundary") and kind != found and not discrete
        ):
            raise Disagreement(f"the maximum at {_text(peak.point)} is {found}, not {kind}")
    for rival in rivals(landscape, claimed):
        if rival.height > height + margin:
            raise Disagreement(f"the objective is higher at {_text(rival.point)} than at {_text(points[0])}")
        ties = kind not in ("flat", None) and rival.height > height - noise(height)
        if ties and all(_is_apart(landscape, rival, peak) for peak in claimed):
            raise Disagreement(f"the maximum at {_text(points[0])} is tied with one at {_text(rival.point)}")
    if kind == "tied" and len({tuple(point) for point in points}) < 2:
        raise Disagreement("a tie needs two maxima")


def _confirm_approached(landscape: Landscape, claimed: Sequence[Peak], kind: str | None) -> None:
    """The objective is infinite or undefined at each claim, so it must keep rising on the way there."""
    best = search.peaks(landscape)
    for peak in claimed:
        heights = landscape.heights(_approach(landscape, peak.point, best))
        heights = heights[heights > -np.inf]
        rises = len(heights) > 3 and np.all(np.diff(heights[-4:]) > -noise(heights[-1]))
        endless = rises and (
            heights[-1] == np.inf
            or (np.diff(heights[-3:]).min() > 1e-3 and np.diff(heights[-3:], 2)[0] > -1e-3)
        )
        if not (endless or (rises and heights[-1] > best[0].height - 1e-6)) or kind in ("interior", "flat"):
            raise Disagreement(f"the objective has no {kind or ''} maximum at {_text(peak.point)}")
    if (
        len(landscape.axes) == 1
        and np.isfinite(claimed[0].height)
        and local_kind(landscape, claimed[0]) != "boundary"
    ):
        raise Disagreement(f"the maximum at {_text(claimed[0].point)} is not unbounded")


def _approach(landscape: Landscape, point: Array, found: Sequence[Peak]) -> Array:
    """Points that close in on one whose coordinates may be infinite, or at the ends of their axes."""
    path = point[:, None].repeat(len(_APPROACH), axis=1)
    infinite = np.isinf(point)
    for row in np.flatnonzero(~infinite):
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
    whole = landscape.axes[0].whole
    start, end = max(low, min(high, 0) - 1e6), min(high, max(low, 0) + 1e6)
    inside = start + (end - start) * np.array([0.5, 1e-9, 1e-3, 0.3, 0.8, 1 - 1e-9])
    confirm_highest(landscape, list((inside.round() if whole else inside)[:, None]), "flat")
    level = _at(landscape, inside[:1].round() if whole else inside[:1]).height
    step = 1 if whole else 1e-7 * max(end - start, abs(start), abs(end))
    outside = np.array([x for x in (low - step, high + step) if np.isfinite(x)])
    if not low < high or (len(outside) and landscape.heights(outside[None]).max() > level - noise(level)):
        raise Disagreement(f"the flat maximum does not run from {low:.10g} to {high:.10g}")


def confirm_undetermined(landscape: Landscape, point: Array | None, kind: str | None) -> None:
    """An answer that names no single maximum, or one of many."""
    found = search.peaks(landscape)
    if not found:
        raise Refusal("no point could be found at which the data is possible", "Check the data.")
    best = found[0] if point is None else _at(landscape, point)
    if point is not None:
        confirm_highest(landscape, [point], "flat")
    if kind == "unbounded":
        further = landscape.heights(best.point[:, None] * np.array([2, 4, 16]))
        runs_off = best.point.any() and np.all(further > best.height - 1e-9)
        holds = (
            runs_off
            or best.height == np.inf
            or abs(best.point).max() > 1e9
            or _rises_to_an_end(landscape, best)
        )
    else:
        level = [peak for peak in found if abs(peak.height - best.height) < 1e3 * noise(best.height)]
        distinct = any(not np.allclose(peak.point, best.point, 1e-3, 1e-3) for peak in level)
        holds = kind == "flat" and (distinct or local_kind(landscape, best) == "flat")
    if not holds:
        raise Disagreement(f"there is a single maximum, at {_text(best.point)}")


def _rises_to_an_end(landscape: Landscape, peak: Peak) -> bool:
    ends = [landscape.extent(row, peak.point)[:2] for row in range(len(peak.point))]
    return any(0 < abs(x - end) < 1e-9 for x, pair in zip(peak.point, ends, strict=True) for end in pair)

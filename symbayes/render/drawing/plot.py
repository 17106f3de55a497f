"""Curves on a pair of axes, told apart by their dashes so that they survive a photocopier."""

import math
from collections.abc import Iterator, Sequence
from itertools import cycle, groupby

from symbayes.figures import Plot
from symbayes.render.drawing.axis import Axis, span
from symbayes.render.drawing.shapes import LINE_HEIGHT, Drawing, Label, Point, Stroke, label_width

_PENS: tuple[tuple[float, tuple[float, ...], int], ...] = (
    (1.3, (), 100),
    (1.0, (5, 2.5), 100),
    (1.1, (1.1, 2), 100),
    (1.0, (6, 2, 1.2, 2), 100),
    (2.0, (), 40),
    (2.0, (5, 2.5), 40),
    (0.5, (), 100),
)
_SAMPLE = 20
_TICK = 3
_UNSEEN = 0.08
"""A bend of less than this many points does not show."""


def plot(figure: Plot, width: float, height: float) -> Drawing:
    """`height` is that of the axes; the legend and labels add to it."""

    def is_drawable(point: Point) -> bool:
        return math.isfinite(point[0]) and math.isfinite(point[1]) and (point[0] > 0 or not figure.log_x)

    points = [point for curve in figure.curves for point in curve.points if is_drawable(point)]
    marks = [mark for mark in figure.marks if is_drawable((mark.x, mark.y or 0))]
    low, high = _heights([y for _, y in points] + [mark.y for mark in marks if mark.y is not None])
    y_ticks = Axis(low, high, 0, 1).ticks(4 if height > 100 else 3)
    left = max(label_width(text) for _, text in y_ticks) + 2 * _TICK + 2
    across = Axis(*span([x for x, _ in points] + [mark.x for mark in marks]), left, width - 14, figure.log_x)

    strokes, labels, top = _legend(figure, left, width)
    if figure.y_label:
        labels.append(Label(0, top + LINE_HEIGHT / 2, figure.y_label, "left"))
    # The marks' labels stand above the axes, clear of every curve, on as many rows as they need.
    placed = _rows([(across.at(mark.x), mark.label) for mark in marks], label_width(figure.y_label), width)
    rows = max([0, *(row for row, _ in placed)])
    up = Axis(low, high, top + (rows + 1) * LINE_HEIGHT + 4 + height, top + (rows + 1) * LINE_HEIGHT + 4)
    for mark, (row, x) in zip(marks, placed, strict=True):
        y = top + (row + 0.5) * LINE_HEIGHT
        labels.append(Label(x, y, mark.label))
        strokes.append(Stroke(((across.at(mark.x), up.start), (across.at(mark.x), up.end - 2)), shade=55))

    strokes += _axes(across, up, y_ticks, labels)
    bottom = up.start + _TICK + LINE_HEIGHT + 2
    labels.append(Label((across.start + across.end) / 2, bottom + LINE_HEIGHT / 2, figure.x_label))
    for curve, pen in zip(figure.curves, cycle(_PENS)):
        for drawable, run in groupby(curve.points, is_drawable):
            if drawable:
                strokes.append(Stroke(_thinned([(across.at(x), up.at(y)) for x, y in run]), *pen))
    dots = [(across.at(mark.x), up.at(mark.y)) for mark in marks if mark.y is not None]
    dots += [stroke.points[0] for stroke in strokes if len(stroke.points) == 1]
    lines = tuple(stroke for stroke in strokes if len(stroke.points) > 1)
    shown = tuple(label for label in labels if label.text)
    return Drawing(figure.description, width, bottom + LINE_HEIGHT + 2, lines, shown, tuple(dots))


def _heights(values: Sequence[float]) -> tuple[float, float]:
    """The vertical range: from zero where that is near, with a little room at the ends."""
    low, high = span(values)
    low = 0 if 0 <= low < high / 2 else low - (high - low) * 0.04
    return low, high + (high - low) * 0.05


def _legend(figure: Plot, left: float, width: float) -> tuple[list[Stroke], list[Label], float]:
    """Samples of the curves with their names, and the height that they take."""
    strokes, labels = [], []
    x, y = left, LINE_HEIGHT / 2
    for curve, pen in zip(figure.curves, cycle(_PENS)):
        if not curve.label or (len(figure.curves) == 1 and curve.label == figure.y_label):
            continue
        needs = _SAMPLE + 4 + label_width(curve.label)
        if x > left and x + needs > width:
            x, y = left, y + LINE_HEIGHT
        strokes.append(Stroke(((x, y), (x + _SAMPLE, y)), *pen))
        labels.append(Label(x + _SAMPLE + 4, y, curve.label, "left"))
        x += needs + 12
    return strokes, labels, y + LINE_HEIGHT * 0.8 if labels else 0


def _rows(wanted: Sequence[tuple[float, str]], taken: float, width: float) -> list[tuple[int, float]]:
    """For each label, the first row where it overlaps no other, and its middle."""
    used = [(0, -10.0, taken)]
    placed = []
    for x, text in wanted:
        half = label_width(text) / 2 + 2
        x = max(half, min(x, width - half))
        busy = {row for row, start, end in used if start < x + half and x - half < end}
        row = min(set(range(len(used) + 1)) - busy)
        used.append((row, x - half, x + half))
        placed.append((row, x))
    return placed


def _axes(
    across: Axis, up: Axis, y_ticks: Sequence[tuple[float, str]], labels: list[Label]
) -> Iterator[Stroke]:
    yield Stroke(((across.start, up.end), (across.start, up.start), (across.end, up.start)))
    if up.low < 0 < up.high:
        yield Stroke(((across.start, up.at(0)), (across.end, up.at(0))), shade=35)
    for value, text in across.ticks(round((across.end - across.start) / 48)):
        yield Stroke(((across.at(value), up.start), (across.at(value), up.start + _TICK)))
        labels.append(Label(across.at(value), up.start + _TICK + LINE_HEIGHT / 2 + 1, text))
    for value, text in y_ticks:
        yield Stroke(((across.start - _TICK, up.at(value)), (across.start, up.at(value))))
        labels.append(Label(across.start - 2 * _TICK, up.at(value), text, "right"))


def _thinned(points: Sequence[Point]) -> tuple[Point, ...]:
    """The same line through fewer points (Douglas and Peucker)."""
    kept = {0, len(points) - 1}
    stretches = [(0, len(points) - 1)]
    while stretches:
        first, last = stretches.pop()
        (x0, y0), (x1, y1) = points[first], points[last]
        length = math.hypot(x1 - x0, y1 - y0)
        gaps = [
            (abs((x - x0) * (y1 - y0) - (y - y0) * (x1 - x0)) / length if length else 1, at)
            for at, (x, y) in enumerate(points[first + 1 : last], first + 1)
        ]
        gap, at = max(gaps, default=(0, 0))
        if gap > _UNSEEN:
            kept.add(at)
            stretches += [(first, at), (at, last)]
    return tuple(points[at] for at in sorted(kept))

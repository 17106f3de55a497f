"""A number line of log-odds, with an arrow for each piece of evidence."""

import math
from itertools import accumulate, pairwise

from symbayes.figures import LogOddsLine
from symbayes.render.drawing.axis import Axis
from symbayes.render.drawing.shapes import LINE_HEIGHT, Drawing, Label, Stroke, label_width

_WIDTH = 400
_MARGIN = 72
_ROW = 20
_HEAD = 5


def log_odds_line(figure: LogOddsLine) -> Drawing:
    stops = list(accumulate((move for _, move in figure.moves), initial=figure.start))
    finite = [0, *filter(math.isfinite, stops)]
    axis = Axis(math.floor(min(finite) - 0.3), math.ceil(max(finite) + 0.3), _MARGIN, _WIDTH - 24)
    # Certain evidence runs to the end of the line.
    places = [axis.at(max(axis.low, min(axis.high, stop))) for stop in stops]
    base = _ROW * (len(figure.moves) + 1) + 6
    strokes = [Stroke(((axis.start, base), (axis.end, base)), 0.8)]
    labels = [
        Label(0, base + LINE_HEIGHT, "log-odds", "left"),
        Label(0, base + 2 * LINE_HEIGHT, "probability", "left"),
    ]
    for value, text in axis.ticks(7):
        x = axis.at(value)
        strokes.append(Stroke(((x, base - 3), (x, base + 3))))
        labels += [Label(x, base + LINE_HEIGHT, text), Label(x, base + 2 * LINE_HEIGHT, _probability(value))]
    for row, ((name, move), (start, end)) in enumerate(zip(figure.moves, pairwise(places), strict=True), 1):
        y = _ROW * row - 2
        strokes += _arrow(start, end, y)
        onward = y + _ROW if row < len(figure.moves) else base
        strokes.append(Stroke(((end, y), (end, onward)), dash=(1, 2), shade=60))
        size = f"{move:+.2f}".replace("-", "−").replace("inf", "∞")
        # A long label starts clear of the dashed line that comes down to its arrow.
        reach = max(abs(end - start), label_width(f"{name}: {size}") + 6)
        labels.append(_inside(start + math.copysign(reach / 2, end - start), y - 8, f"{name}: {size}"))
    strokes.append(Stroke(((places[0], _ROW - 2), (places[0], base)), dash=(1, 2), shade=60))
    prior_is_left = places[0] <= places[-1]
    for x, name, on_left in (
        (places[0], "prior", prior_is_left),
        (places[-1], "posterior", not prior_is_left),
    ):
        fits_right = x + 4 + label_width(name) < _WIDTH
        labels.append(
            Label(x + 4, base - 10, name, "left")
            if fits_right and not on_left
            else Label(x - 4, base - 10, name, "right")
        )
    dots = ((places[0], base), (places[-1], base))
    return Drawing(figure.description, _WIDTH, base + 2.7 * LINE_HEIGHT, tuple(strokes), tuple(labels), dots)


def _arrow(start: float, end: float, y: float) -> list[Stroke]:
    back = end - math.copysign(min(_HEAD, abs(end - start)), end - start)
    head = Stroke(((end, y), (back, y - 2.2), (back, y + 2.2)), 0.3, fill=100)
    return [Stroke(((start, y), (back, y)), 1.1), head]


def _inside(x: float, y: float, text: str) -> Label:
    half = label_width(text) / 2
    return Label(max(half, min(x, _WIDTH - half)), y, text)


def _probability(log_odds: float) -> str:
    if abs(log_odds) > 7:
        return "≈ 1" if log_odds > 0 else "≈ 0"
    return f"{1 / (1 + math.exp(-log_odds)):.{2 if abs(log_odds) < 4 else 3}f}"

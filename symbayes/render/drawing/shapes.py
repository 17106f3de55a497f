"""What a drawing is made of. Lengths are in points, from the top left corner."""

from dataclasses import dataclass

from symbayes.render.prose import phrase_width

TYPE_SIZE = 9
LINE_HEIGHT = 11.5
Point = tuple[float, float]


@dataclass(frozen=True)
class Stroke:
    """A line through points. `dash` is lengths on and off; `shade` and `fill` are percentages of black.

    With a `fill`, the line is closed.
    """

    points: tuple[Point, ...]
    weight: float = 0.5
    dash: tuple[float, ...] = ()
    shade: int = 100
    fill: int | None = None


@dataclass(frozen=True)
class Label:
    """Markdown, centred on `y`. `anchor` says whether `x` is its "left", "center" or "right"."""

    x: float
    y: float
    text: str
    anchor: str = "center"


@dataclass(frozen=True)
class Drawing:
    """`scale` shrinks a drawing that would not fit the page."""

    description: str
    width: float
    height: float
    strokes: tuple[Stroke, ...]
    labels: tuple[Label, ...]
    dots: tuple[Point, ...] = ()
    scale: float = 1

    def by_pen(self) -> list[tuple[Stroke, list[tuple[Point, ...]]]]:
        """The lines that are drawn alike, with a stroke that shows how: one path is cheaper than many."""
        alike: dict[object, tuple[Stroke, list[tuple[Point, ...]]]] = {}
        for stroke in self.strokes:
            pen = (stroke.weight, stroke.dash, stroke.shade, stroke.fill)
            alike.setdefault(pen, (stroke, []))[1].append(stroke.points)
        return list(alike.values())


def label_width(markdown: str) -> float:
    return phrase_width(markdown) * TYPE_SIZE * 1.04

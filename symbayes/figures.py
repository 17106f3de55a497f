"""What a figure shows, with no word on how it is drawn. Labels are Markdown with $math$."""

from __future__ import annotations

from dataclasses import dataclass


@dataclass(frozen=True)
class Branch:
    """A node of a tree: what it stands for, how much falls in it, and the label on the edge to it."""

    label: str
    amount: str
    edge: str = ""
    highlighted: bool = False
    branches: tuple[Branch, ...] = ()


@dataclass(frozen=True)
class TreeFigure:
    """A frequency or probability tree."""

    description: str
    root: Branch


@dataclass(frozen=True)
class Curve:
    label: str
    points: tuple[tuple[float, float], ...]


@dataclass(frozen=True)
class Mark:
    """A labelled position on the horizontal axis or, with a height, a point."""

    label: str
    x: float
    y: float | None = None


@dataclass(frozen=True)
class Plot:
    description: str
    x_label: str
    y_label: str
    curves: tuple[Curve, ...]
    marks: tuple[Mark, ...] = ()
    log_x: bool = False


@dataclass(frozen=True)
class LogOddsLine:
    """The prior's log-odds, and how far each piece of evidence moves it."""

    description: str
    start: float
    moves: tuple[tuple[str, float], ...]


Figure = TreeFigure | Plot | LogOddsLine
"""Each has a `description`: a sentence that says what it shows, which is also its alt text."""

"""Any figure as a drawing that fits the page."""

from dataclasses import replace

from symbayes.figures import Figure, Plot, TreeFigure
from symbayes.render.drawing.log_odds import log_odds_line
from symbayes.render.drawing.plot import plot
from symbayes.render.drawing.shapes import Drawing
from symbayes.render.drawing.tree import tree

_PAGE = (420, 560)
_HALF_PAGE = (190, 260)


def drawn(figure: Figure, small: bool = False) -> Drawing:
    if isinstance(figure, TreeFigure):
        drawing = tree(figure)
    elif isinstance(figure, Plot):
        drawing = plot(figure, *((190, 78) if small else (340, 130)))
    else:
        drawing = log_odds_line(figure)
    width, height = _HALF_PAGE if small else _PAGE
    scale = round(min(1, width / drawing.width, height / drawing.height), 3)
    return replace(drawing, scale=scale)

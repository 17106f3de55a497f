"""A tree, growing to the right, with a box for each branch."""

from symbayes.figures import Branch, TreeFigure
from symbayes.render.drawing.shapes import LINE_HEIGHT, Drawing, Label, Stroke, label_width
from symbayes.render.prose import wrapped

_LABEL_EMS = 12
_PADDING = 4
_GAP = 5
_STUB = 9


def tree(figure: TreeFigure) -> Drawing:
    levels = [[figure.root]]
    while below := [child for branch in levels[-1] for child in branch.branches]:
        levels.append(below)
    layout = _Layout(levels)
    layout.place(figure.root, 0)
    width, height = layout.lefts[-1] + layout.widths[-1] + 1, layout.bottom - _GAP + 1
    return Drawing(figure.description, width, height, tuple(layout.strokes), tuple(layout.labels))


def _lines(branch: Branch) -> list[str]:
    return [*wrapped(branch.label, _LABEL_EMS), *filter(None, [branch.amount])]


class _Layout:
    """Leaves are stacked from the top, and each parent is centred on its children."""

    def __init__(self, levels: list[list[Branch]]) -> None:
        texts = [[_lines(branch) for branch in level] for level in levels]
        self.height = max(len(lines) for level in texts for lines in level) * LINE_HEIGHT + _PADDING + 1
        self.widths = [
            max([30, *(label_width(line) for lines in level for line in lines)]) + 3 * _PADDING
            for level in texts
        ]
        self.lefts = [1.0]
        for level, before in zip(levels[1:], self.widths, strict=False):
            edge = max(label_width(branch.edge) for branch in level)
            self.lefts.append(self.lefts[-1] + before + 2 * _STUB + edge + _PADDING)
        self.bottom = 1.0
        self.strokes: list[Stroke] = []
        self.labels: list[Label] = []

    def place(self, branch: Branch, depth: int) -> float:
        """Draw the branch and all beyond it, and return the height of its middle."""
        middles = [self.place(child, depth + 1) for child in branch.branches]
        y = (middles[0] + middles[-1]) / 2 if middles else self.bottom + self.height / 2
        self.bottom += 0 if middles else self.height + _GAP
        left, right = self.lefts[depth], self.lefts[depth] + self.widths[depth]
        for child, middle in zip(branch.branches, middles, strict=True):
            fork, end = right + _STUB, self.lefts[depth + 1]
            self.strokes.append(Stroke(((right, y), (fork, y), (fork, middle), (end, middle))))
            if child.edge:
                self.labels.append(Label((fork + end) / 2, middle - 7.5, child.edge))
        top, bottom = y - self.height / 2, y + self.height / 2
        corners = ((left, top), (right, top), (right, bottom), (left, bottom))
        self.strokes.append(Stroke(corners, 1.3, fill=14) if branch.highlighted else Stroke(corners, fill=0))
        lines = _lines(branch)
        for at, line in enumerate(lines):
            self.labels.append(Label((left + right) / 2, y + (at - (len(lines) - 1) / 2) * LINE_HEIGHT, line))
        return y

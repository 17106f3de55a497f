"""What a handout is made of, and what the students' edition keeps of a working."""

import re
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, replace

from symbayes.derivation import Item, Note
from symbayes.expr.build import relation
from symbayes.expr.latex import math
from symbayes.expr.tree import Name, Node
from symbayes.figures import Branch, Figure, Plot, TreeFigure
from symbayes.quizzes.paper import Choice

_MATH_OR_NUMBER = re.compile(r"\$[^$]+\$|\d[\d,.]*\d%?|\d%")
_SCRIPT = re.compile(r"[_^](\{[^{}]*\}|\d)")
_WORKED_OUT = re.compile(r"\\frac|\\bar|[-+\d]")
GAP = r"\underline{\hspace{3em}}"


@dataclass(frozen=True)
class Passage:
    """`model` goes into the comment by which `check` verifies the items.

    With `blanks`, the right of each step and the numbers in each table are left to fill in. `plots` are
    options to choose among, which follow the items in pairs.
    """

    items: tuple[Item, ...]
    model: str = ""
    blanks: bool = False
    plots: tuple[Choice, ...] = ()


def to_fill_in(working: Iterable[Item], given: Mapping[str, Node]) -> tuple[Item, ...]:
    """The writer blanks steps and cells. Results also stand in notes and figures, and are taken out here."""
    stated = {math(relation(Name(name), "=", value)) for name, value in given.items()}

    def gap(found: re.Match[str]) -> str:
        is_result = found[0] not in stated and _WORKED_OUT.search(_SCRIPT.sub("", found[0]))
        return f"${GAP}$" if is_result else found[0]

    def unanswered(item: Item) -> Item:
        if isinstance(item, Note):
            return Note(_MATH_OR_NUMBER.sub(gap, item.text))
        return unlabelled(item) if isinstance(item, Figure) else item

    return tuple(map(unanswered, working))


def unlabelled(figure: Figure) -> Item:
    """The figure without the numbers that were worked out, in its alt text too."""
    match figure:
        case TreeFigure(root=root):
            branches = tuple(map(_emptied, root.branches))
            return TreeFigure("A tree whose boxes are to be filled in.", replace(root, branches=branches))
        case Plot():
            marks = tuple(replace(mark, label=mark.label.partition(" = ")[0]) for mark in figure.marks)
            return replace(
                figure, marks=marks, description=f"A plot of {figure.y_label} against {figure.x_label}."
            )
    # A log-odds line is nothing but its answer.
    return Note("*Draw these steps on a line of log-odds.*")


def _emptied(branch: Branch) -> Branch:
    return replace(branch, amount="…" * bool(branch.amount), branches=tuple(map(_emptied, branch.branches)))

"""What a handout is made of, and what the students' edition keeps of a working."""

import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace

from symbayes.derivation import Item, Note, Role, Step
from symbayes.figures import Branch, Figure, LogOddsLine, Plot, TreeFigure

_MATH_OR_NUMBER = re.compile(r"\$[^$]+\$|\d[\d,.]*(?<![,.])%?")
GAP = r"\underline{\hspace{3em}}"


@dataclass(frozen=True)
class Passage:
    """`model` goes into the comment by which `check` verifies the items.

    With `blanks`, the right of each step and the numbers in each table are left to fill in.
    """

    items: tuple[Item, ...]
    model: str = ""
    blanks: bool = False


def to_fill_in(working: Iterable[Item]) -> tuple[Item, ...]:
    """The writer blanks steps and cells. Results also stand in notes and reasons, and are taken out here."""
    return tuple(_unanswered(working))


def _unanswered(working: Iterable[Item]) -> Iterator[Item]:
    for item in working:
        match item:
            case Note():
                yield Note(_with_gaps(item.text))
            case Step() if item.role is not Role.DEFINITION:
                yield replace(item, why=_with_gaps(item.why))
            case Plot() | TreeFigure() | LogOddsLine():
                yield from unlabelled(item)
            case _:
                yield item


def _with_gaps(text: str) -> str:
    def gap(found: re.Match[str]) -> str:
        is_result = re.search(r"\\frac|[-+]|\d[\d.]|[2-9]|\d,\s", re.sub(r"[_^]\{?-?\d+", "", found[0]))
        return f"${GAP}$" if is_result else found[0]

    return _MATH_OR_NUMBER.sub(gap, text)


def unlabelled(figure: Figure) -> tuple[Figure, ...]:
    """The figure without the numbers that were worked out, in its alt text too."""
    match figure:
        case TreeFigure(root=root):
            branches = tuple(map(_emptied, root.branches))
            return (TreeFigure("A tree whose boxes are to be filled in.", replace(root, branches=branches)),)
        case Plot():
            marks = tuple(replace(mark, label=mark.label.partition(" = ")[0]) for mark in figure.marks)
            shown = ", ".join(curve.label for curve in figure.curves)
            return (replace(figure, marks=marks, description=f"A plot of {shown} against {figure.x_label}."),)
    # A log-odds line is nothing but its answer.
    return (Note("*Draw these steps on a line of log-odds.*"),)


def _emptied(branch: Branch) -> Branch:
    return replace(branch, amount="…" * bool(branch.amount), branches=tuple(map(_emptied, branch.branches)))

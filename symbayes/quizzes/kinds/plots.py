"""Which plot is the posterior? The others are what the known mistakes give."""

from collections.abc import Sequence
from dataclasses import replace
from itertools import pairwise

from symbayes.derivation import Note
from symbayes.distributions.catalogue import FAMILIES
from symbayes.errors import InputError, Refusal
from symbayes.expr.latex import math
from symbayes.expr.tree import Dist, names_in
from symbayes.figures import Curve, Plot
from symbayes.quizzes.kinds.brief import Brief
from symbayes.quizzes.kinds.options import check_count, shuffled, with_choices
from symbayes.quizzes.paper import Choice, Part

_LEAST_GAP = 0.25
"""The share of their area that two curves must not have in common, to be told apart by eye."""


def which_plot(brief: Brief, query: str, *, options: int = 4) -> Part:
    check_count(options)
    worked = brief.ask(query)
    right = worked.derivation.answer.exact
    support = FAMILIES[right.family].support if isinstance(right, Dist) and right.family in FAMILIES else None
    if not isinstance(right, Dist) or support is None or support.whole or support.axes or names_in(right):
        raise InputError("only a named, continuous posterior with numbers can be plotted")
    mistakes = {
        wrong.answer.exact: wrong.mistake
        for wrong in brief.instance.compiled.wrong_answers.to(worked.problem, worked.derivation.answer)
        if isinstance(wrong.answer.exact, Dist)
    }
    laws = [right, *mistakes]
    curves = brief.instance.compiled.illustrator.density_curves(laws)
    kept = _unlike(curves)[:options]
    if len(kept) < 2:
        raise Refusal("no known mistake gives a plot that looks different", "Draw more telling data.")
    if len(kept) < options:
        brief.flaws.add(f"only {len(kept)} plots look different")
    laws, unknown = [laws[place] for place in kept], math(worked.problem.query.targets[0])
    choices = []
    for law, curve in zip(laws, (curves[place] for place in kept), strict=True):
        plot = Plot(_description(curve), unknown, "density", (replace(curve, label=""),))
        mistake = mistakes.get(law)
        name, feedback = (mistake.name, mistake.feedback) if mistake else (None, "")
        choices.append(Choice("", plot.description, mistake is None, name, feedback, plot))
    shown = shuffled(brief.stream, choices[0], choices[1:])
    legend = {id(choice.figure): math(law) for choice, law in zip(choices, laws, strict=True)}
    lines = (
        f"- ({c.letter}) is {legend[id(c.figure)]}. {c.feedback or 'This is the posterior.'}" for c in shown
    )
    return with_choices(brief, worked, shown, solution=(*worked.derivation.items, Note("\n".join(lines))))


def _unlike(curves: Sequence[Curve]) -> list[int]:
    """The places of the first curve, and of each later one that looks like none before it."""
    kept = [0]
    for place, curve in enumerate(curves):
        if all(_gap(curve, curves[other]) >= _LEAST_GAP for other in kept):
            kept.append(place)
    return kept


def _gap(first: Curve, second: Curve) -> float:
    shared = [(x, min(y, other)) for (x, y), (_, other) in zip(first.points, second.points, strict=True)]
    return 1 - sum((right - left) * height for (left, height), (right, _) in pairwise(shared))


def _description(curve: Curve) -> str:
    """What a reader who cannot see the plot needs, and no more."""
    peak, top = max(curve.points, key=lambda point: point[1])
    high = [x for x, y in curve.points if 2 * y >= top]
    width = f"from {high[0]:.3g} to {high[-1]:.3g}"
    return f"A curve that peaks near {peak:.3g}, and is above half its height {width}."

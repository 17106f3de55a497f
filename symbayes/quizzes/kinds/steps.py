"""Finding the wrong step: lines from a real derivation, one of them with a known mistake applied."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import partial

from symbayes.derivation import Note, Role, Step
from symbayes.errors import Refusal
from symbayes.expr.latex import latex, latex_relation
from symbayes.expr.tree import Node, names_in, walk
from symbayes.quizzes.compiled import Worked
from symbayes.quizzes.kinds.brief import Brief, Symbols
from symbayes.quizzes.kinds.options import check_count, lettered, with_choices
from symbayes.quizzes.paper import Choice, Part

_LONGEST_LINE = 330


@dataclass(frozen=True)
class _StandaloneStep:
    """A step that can stand alone, because it has its left side."""

    step: Step
    left: Node

    def text(self, step: Step | None = None) -> str:
        shown = step or self.step
        relation = f"{latex(shown.left or self.left)} {latex_relation(shown.relation)} {latex(shown.right)}"
        return rf"$\displaystyle {relation}$" + (" at the maximum" if shown.role is Role.AT_ANSWER else "")


def wrong_step(brief: Brief, query: str, *, options: int = 4, symbols: Symbols = False) -> Part:
    check_count(options)
    worked = brief.ask(query, symbols)
    lines = list(_lines(worked.derivation.steps))
    options = min(options, len(lines) - 1)
    place = (brief.stream / "place").below(max(1, options))
    targets = names_in(*worked.problem.query.targets)
    known = brief.instance.compiled.faulty_steps
    faults = [
        (at, *fault)
        for at, line in enumerate(lines)
        for fault in known.made_from(line.step, line.left, targets)
    ]
    faults = (brief.stream / "fault").several(faults, len(faults))
    in_order = range(place, len(lines) - (options - place))
    faults.sort(key=lambda fault: fault[0] not in in_order)
    is_refuted = partial(known.is_refuted, worked.problem, worked.derivation)
    found = next((fault for fault in faults if is_refuted(lines[fault[0]].step, fault[2])), None)
    if found is None or options < 2:
        raise Refusal("no known mistake can be planted in this working", "Try another query.")
    at, mistake, faulty = found
    shown = _around(lines, at, place, options - 1)
    if at not in in_order:
        # One line out of order would give itself away.
        shown = (brief.stream / "order").several(shown, len(shown))
    choices = [Choice("", line.text(), False, feedback="This line is right.") for line in shown]
    choices.insert(place, Choice("", lines[at].text(faulty), True, feedback=mistake.feedback))
    letter = lettered(choices)[place].letter
    correction = Note(f"Line ({letter}) should read {lines[at].text()}. {mistake.feedback}")
    return with_choices(
        brief, worked, lettered(choices),
        prompt=(*brief.outline.prompt, *_definitions(worked, [*shown, lines[at]])),
        solution=(*worked.derivation.items, correction), key=f"({letter}): {mistake.name}", meaning="",
    )  # fmt: skip


def _lines(steps: Sequence[Step]) -> Iterator[_StandaloneStep]:
    """The moves that have a reason. Arithmetic and definitions are not worth doubting."""
    for before, step in zip((None, *steps), steps, strict=False):
        left = step.left or (before and before.right)
        if left and step.why and step.role is not Role.DEFINITION:
            line = _StandaloneStep(step, left)
            if len(line.text()) <= _LONGEST_LINE:
                yield line


def _around(lines: Sequence[_StandaloneStep], at: int, before: int, count: int) -> list[_StandaloneStep]:
    """The nearest right lines, but not the next if it opens with what the wrong one should have said."""
    others = [line for line in lines if line is not lines[at] and line.left != lines[at].step.right]
    start = max(0, min(at - before, len(others) - count))
    return others[start : start + count]


def _definitions(worked: Worked, lines: Sequence[_StandaloneStep]) -> tuple[Note, ...]:
    used = {part for line in lines for side in (line.left, line.step.right) for part in walk(side)}
    defined = [
        f"${latex(step.left)} = {latex(step.right)}$"
        for step in worked.derivation.steps
        if step.role is Role.DEFINITION and step.left and step.left in used
    ]
    return (Note(f"Here {' and '.join(defined)}."),) if defined else ()

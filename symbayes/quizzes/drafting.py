"""One draw of an exercise made into a question: its text filled in, and each part built."""

import re
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from functools import partial
from itertools import pairwise
from string import ascii_lowercase
from typing import Any

from symbayes.derivation import Item
from symbayes.errors import InputError, Span, SymbayesError
from symbayes.quizzes.annotating import annotations
from symbayes.quizzes.authoring import layout
from symbayes.quizzes.authoring.calls import arguments_for
from symbayes.quizzes.authoring.formulas import Unfit
from symbayes.quizzes.authoring.template import Rendering
from symbayes.quizzes.compiled import CompiledExercise, Worked
from symbayes.quizzes.instance import ExerciseInstance
from symbayes.quizzes.key_schema import Kind
from symbayes.quizzes.kinds import displays, tables
from symbayes.quizzes.kinds.brief import Brief, Cue
from symbayes.quizzes.kinds.catalogue import DISPLAYS, PARTS, WITH_OWN_ANSWER
from symbayes.quizzes.paper import Part, Question
from symbayes.quizzes.repeats import without_repeats
from symbayes.quizzes.stream import Stream
from symbayes.quizzes.values import Number, Value

FUNCTIONS = (*PARTS, *DISPLAYS, "value", "blank")
_MOST_LINES = 60
_ONE_POINT = Number.of(1)


@dataclass(frozen=True)
class Draft:
    """`flaws` would have it drawn again, unless nearly every draw of the same `shape()` has them.

    Many drafts are thrown away, so the oracle runs only when the `question` is called for.
    """

    question: Callable[[], Question]
    flaws: frozenset[str]
    shape: Callable[[], str]


@dataclass(frozen=True)
class _Request:
    build: Callable[..., Part]
    arguments: Mapping[str, Any]
    points: float
    lines: int | None
    at: Span | None


class _Script:
    """The functions that an exercise's text calls. Parts wait until their wording is known."""

    def __init__(self, instance: ExerciseInstance) -> None:
        self.instance, self.rendering = instance, Rendering()
        self.requests: list[_Request] = []
        self.shown: list[Sequence[Item]] = []
        self.blanks: list[Worked] = []

    def functions(self) -> dict[str, Callable[..., object]]:
        return {
            **{name: partial(self._part, build) for name, build in PARTS.items()},
            **{name: partial(self._display, show) for name, show in DISPLAYS.items()},
            "value": partial(self._now, displays.value),
            "blank": self._blank,
        }

    def _part(self, build: Callable[..., Part], /, *args: object, **options: object) -> str:
        points, lines = Number.of(options.pop("points", _ONE_POINT)), options.pop("lines", None)
        room = None if lines is None else Number.of(lines).whole()
        if not 0 <= points.value <= 1000 or not 0 <= (room or 0) <= _MOST_LINES:
            raise InputError(f"points run from 0 to 1000, and lines from 0 to {_MOST_LINES}")
        if len(self.requests) == len(ascii_lowercase):
            raise InputError(f"an exercise has at most {len(ascii_lowercase)} parts", "Split it in two.")
        arguments = arguments_for(build, args, options, also=("points", "lines"))
        self.requests.append(_Request(build, arguments, float(points.value), room, self.rendering.at))
        return layout.mark(layout.PART, len(self.requests) - 1)

    def _now(self, function: Callable[..., Any], /, *args: object, **options: object) -> Any:
        return function(Cue(self.instance, self.rendering.at), **arguments_for(function, args, options))

    def _display(self, show: Callable[..., Any], /, *args: object, **options: object) -> str:
        self.shown.append(self._now(show, *args, **options))
        return layout.mark(layout.ITEM, len(self.shown) - 1)

    def _blank(self, /, *args: object, **options: object) -> str:
        self.blanks.append(self._now(tables.blank, *args, **options))
        return layout.mark(layout.BLANK, len(self.blanks) - 1)


def draft(
    compiled: CompiledExercise,
    values: Mapping[str, Value],
    number: int,
    stream: Stream,
    waived: Callable[[str], frozenset[str]] | None = None,
) -> Draft:
    """Raises `Unfit` if these values make no question. `stream` places options and picks among them.

    With `waived`, which gives the flaws that a shape may have, it stops at the first part with any other.
    """
    exercise = compiled.exercise
    instance = ExerciseInstance(compiled, values, provisional=True)
    script = _Script(instance)
    text = exercise.body.render({**values, **script.functions()}, script.rendering)
    requests = [script.requests[place] for place in layout.marked(layout.PART, text)]
    if not requests:
        remedy = 'End each part with a question, such as {{ ask("P(sick | positive)") }}.'
        raise InputError("asks nothing", remedy, str(exercise.path))
    story, wordings = layout.split(text, [request.at for request in script.requests])
    layout.refuse_strays(story, wordings, str(exercise.path))
    built: list[tuple[Brief, Part]] = []
    flaws: set[str] = set()
    shape = partial(_shape, instance, requests, script.blanks)
    shares = _points(requests, exercise.points)
    for letter, request, wording, points in zip(ascii_lowercase, requests, wordings, shares, strict=False):
        shown = letter if len(requests) > 1 else ""
        prompt, table = layout.take_table(wording.prompt)
        outline = Part(
            f"{number}{shown}", shown, Kind.WRITTEN, points, layout.items_of(prompt, script.shown), (), "",
            hints=wording.hints, model_answer=layout.without_marks(wording.answer),
        )  # fmt: skip
        rows = [[script.blanks[cell] if isinstance(cell, int) else cell for cell in row] for row in table]
        brief = Brief(instance, request.at, outline, stream / letter, rows, tuple(built))
        built.append((brief, _built(request, brief, f"{wording.answer}\n\n{wording.solution}", script.shown)))
        flaws.update(f"({letter}) {flaw}" for flaw in brief.flaws)
        if waived and brief.flaws and (unwaived := flaws - waived(shape())):
            raise Unfit(min(unwaived))
    for condition in exercise.conditions:
        if condition.on_answers:
            condition.insist(values, [brief.numbers for brief, _ in built])
    question = partial(_finished, instance, number, layout.items_of(story, script.shown), built)
    return Draft(question, frozenset(flaws), shape)


def _shape(instance: ExerciseInstance, requests: Sequence[_Request], blanks: Sequence[Worked]) -> str:
    """The model and the queries, less their numbers. It is known before any part is solved."""
    queries = [
        instance.filled(query, request.at, model=True)
        for request in requests
        if (query := request.arguments.get("query"))
    ]
    queries += (blank.problem.query.text for blank in blanks)
    return re.sub(r"[\d.]+", "", "\n".join([instance.model.source.text, *queries])) if queries else ""


def _finished(
    instance: ExerciseInstance, number: int, story: tuple[Item, ...], built: Sequence[tuple[Brief, Part]]
) -> Question:
    instance.confirm()
    asked = [brief.asked for brief, _ in built]
    shared, queries = instance.stated(asked)
    model = "\n".join(filter(None, [shared, *(brief.own_model for brief, _ in built)]))
    whole, parts = [part for _, part in built], []
    for place, (part, query, marking) in enumerate(
        zip(whole, queries, annotations(story, built), strict=True)
    ):
        before = [(f"in part ({earlier.letter})", earlier.solution) for earlier in whole[:place]]
        meaning = "" if any(part.meaning == earlier.meaning for earlier in whole[:place]) else part.meaning
        solution = without_repeats(part.solution, before)
        parts.append(part.changed(query=query or part.query, solution=solution, meaning=meaning, **marking))
    return Question(number, instance.exercise.name, instance.exercise.title, story, tuple(parts), model)


def _built(request: _Request, brief: Brief, remarks: str, shown: Sequence[Sequence[Item]]) -> Part:
    try:
        part = request.build(brief, **request.arguments)
        if brief.rows and part.table is None:
            raise InputError("this part has blanks but does not ask for them", "Write {{ fill_in() }}.")
        if part.model_answer and request.build not in WITH_OWN_ANSWER:
            raise InputError(
                "this answer is derived, so it is not typed", "For a remark, write Solution: instead."
            )
    except SymbayesError as error:
        error.at = error.at or request.at
        raise
    if not remarks.strip() and request.lines is None:
        return part
    lines = part.lines if request.lines is None else request.lines
    return part.changed(solution=(*part.solution, *layout.items_of(remarks, shown)), lines=lines)


def _points(requests: Sequence[_Request], total: float | None) -> list[float]:
    """A total is shared out in proportion, in halves where it can be, and always adds up."""
    own = [request.points for request in requests]
    if total is not None and total != sum(own):
        weights = own if any(own) else [1.0] * len(own)
        least = total * min(filter(None, weights)) / sum(weights)
        unit = 2 if least >= 0.5 and (2 * total).is_integer() else 100
        ends = [round(unit * total * sum(weights[:n]) / sum(weights)) for n in range(len(own) + 1)]
        own = [(end - start) / unit for start, end in pairwise(ends)]
    return [int(points) if points.is_integer() else points for points in own]

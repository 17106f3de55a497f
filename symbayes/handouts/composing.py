"""A manuscript with everything in it derived, block by block, and the exercises' answers at the end."""

import re
from collections.abc import Callable, Iterator
from dataclasses import replace
from functools import partial
from typing import Any

from symbayes.derivation import Note
from symbayes.errors import InputError, Source, Span, SymbayesError
from symbayes.expr.latex import math
from symbayes.handouts import displays, questions
from symbayes.handouts.displays import Desk
from symbayes.handouts.passages import GAP, Passage
from symbayes.handouts.reading import Block, Manuscript
from symbayes.model.problems import model_text, pose
from symbayes.model.reading import read_model
from symbayes.model.structure import Problem
from symbayes.quizzes import drafting
from symbayes.quizzes.authoring import layout
from symbayes.quizzes.authoring.bank import Bank, ExerciseFile, Listing, exercise_in, read_exercise_file
from symbayes.quizzes.authoring.calls import arguments_for
from symbayes.quizzes.authoring.entries import Entry, read_entries
from symbayes.quizzes.authoring.exercise import read_exercise
from symbayes.quizzes.authoring.formulas import Unfit
from symbayes.quizzes.authoring.spec import Setting
from symbayes.quizzes.authoring.template import PIECES, Rendering, Template
from symbayes.quizzes.compiled import CompiledExercise
from symbayes.quizzes.generating import QuestionGenerator
from symbayes.quizzes.instance import ExerciseInstance
from symbayes.quizzes.kinds.displays import value
from symbayes.quizzes.paper import Question
from symbayes.quizzes.stream import Stream
from symbayes.quizzes.values import Maths
from symbayes.render.answers import shortened
from symbayes.solving import solve

_SHOWN = (
    displays.model,
    displays.working,
    displays.identity,
    displays.figure,
    displays.naive_bayes,
    displays.posteriors,
    displays.table,
)
_DERIVED = (value, displays.class_value)
_FUNCTIONS = (*(function.__name__ for function in (*_SHOWN, *_DERIVED)), "exercise")
_CALLS_FOR_A_VALUE = re.compile(r"\b(?:class_)?value\s*\(")


def composed(manuscript: Manuscript, students: bool) -> list[Passage]:
    composer, passages = _Composer(manuscript, students), list[Passage]()
    for block in manuscript.blocks:
        at = f"{block.source.name}, line {block.source.first_line}"
        try:
            passages += composer.passages(block)
        except Unfit as unfit:
            raise InputError(f"these numbers will not do: {unfit}", "Change them, or the seed.", at) from None
        except SymbayesError as error:
            error.at = error.at or at
            raise
    if composer.questions and not students:
        in_full = "solutions" in manuscript.settings and manuscript.settings["solutions"].flag()
        passages.append(Passage((Note("## Answers"),)))
        passages += (one for question in composer.questions for one in questions.answered(question, in_full))
    return passages


class _Composer:
    """A `model` or `example` block sets the desk for the text that follows it."""

    def __init__(self, manuscript: Manuscript, students: bool) -> None:
        self.path, self.students, self.seed = manuscript.path, students, manuscript.text("seed", "1")
        self.questions: list[Question] = []
        self._examples = 0
        self.desk = self._desk_for({})

    def passages(self, block: Block) -> Iterator[Passage]:
        match block.kind:
            case "example":
                self.desk = self._desk_for(read_entries(block.source).fields(("draw", "model", "words")))
            case "model":
                yield from self._model(block.source)
            case "exercise":
                yield from self._written_exercise(block.source)
            case _:
                yield from self._text(block)

    def _desk_for(self, fields: dict[str, Entry]) -> Desk:
        file = ExerciseFile(Listing(self.path.stem, "", (), "", self.path), fields, Source("", ""))
        example = read_exercise(Setting(file), (*_FUNCTIONS, *drafting.FUNCTIONS))
        self._examples += 1
        values = example.draws.draw(Stream(self.seed, "example", self._examples))
        return Desk(ExerciseInstance(CompiledExercise(example), values), None, self.students)

    def _model(self, source: Source) -> Iterator[Passage]:
        model = read_model(source)
        # A model with no `find` has the queries of the usual report, which stand nowhere in its text.
        finds = [query for query in model.queries if query.ask.at]
        text = model_text(Problem(model, finds[0], {}, {}, {})) if finds else source.text
        self.desk = self._desk_for({"model": Entry(Span(replace(source, text=text), 0, len(text)), text)})
        yield displays.model(self.desk)
        for query in finds:
            problem = pose(model, query)
            yield Passage((Note(f"**Find** {math(shortened(query.ask))}."),))
            yield displays.solved(self.desk, problem, solve(problem))

    def _text(self, block: Block) -> Iterator[Passage]:
        rendering, shown, is_code = Rendering(), list[list[Passage]](), block.kind == "code"

        def called(function: Callable[..., Any], /, *args: object, **options: object) -> Any:
            return function(replace(self.desk, at=rendering.at), **arguments_for(function, args, options))

        def show(function: Callable[..., Any], /, *args: object, **options: object) -> str:
            made = called(function, *args, **options)
            shown.append(made if isinstance(made, list) else [made])
            return layout.mark(layout.ITEM, len(shown) - 1)

        def exercise(desk: Desk, name: str, *, draw: str = "") -> list[Passage]:
            bank = Bank([self.path.parent / "exercises"])
            file = read_exercise_file(bank.find(name, self.path.parent))
            rules = Source(str(self.path), f"{{{draw}}}", desk.at.line if desk.at else 1)
            return [*self._dealt(Setting(file, draw=read_entries(rules).mapping()))]

        context: dict[str, object] = {
            **self.desk.instance.values,
            **{function.__name__: partial(called, function) for function in _DERIVED},
            **{function.__name__: partial(show, function) for function in (*_SHOWN, exercise) if not is_code},
            "_gap": partial(lambda *args, **options: "____" if is_code else Maths(GAP)),
        }
        source = _with_gaps(block.source) if self.students else block.source
        yield from _interleaved(Template(source, context, model=is_code).render(context, rendering), shown)

    def _written_exercise(self, source: Source) -> Iterator[Passage]:
        """With settings of its own it is drawn like any other. Without, it asks about the example in hand."""
        if source.text.lstrip().startswith("---"):
            placed = Source(source.name, "\n" * (source.first_line - 1) + source.text)
            file = exercise_in(self.path, placed)
            title = file.listing.title if "title" in file.fields else ""
            return self._dealt(Setting(replace(file, listing=replace(file.listing, title=title))))
        instance, number = self.desk.instance, len(self.questions) + 1
        exercise = replace(instance.exercise, body=Template(source, (*instance.values, *drafting.FUNCTIONS)))
        return self._set(
            drafting.draft(
                CompiledExercise(exercise), instance.values, number, Stream(self.seed, number)
            ).question()
        )

    def _dealt(self, setting: Setting) -> Iterator[Passage]:
        number = len(self.questions) + 1
        return self._set(QuestionGenerator(setting).question(self.seed, "handout", number, number))

    def _set(self, question: Question) -> Iterator[Passage]:
        self.questions.append(question)
        return questions.asked(question)


def _interleaved(text: str, shown: list[list[Passage]]) -> Iterator[Passage]:
    for place, piece in enumerate(text.split(layout.ITEM)):
        if place % 2:
            yield from shown[int(piece)]
        elif piece.strip():
            yield Passage((Note(piece.strip()),))


def _with_gaps(source: Source) -> Source:
    """A placeholder with a derived value becomes a gap, filters and all. A table keeps its other cells."""

    def gap(piece: re.Match[str]) -> str:
        inside = piece["shown"] or ""
        if not _CALLS_FOR_A_VALUE.search(inside):
            return piece[0]
        if re.match(r"\s*table\b", inside):
            return _CALLS_FOR_A_VALUE.sub("_gap(", piece[0])
        return "{{ _gap(" + "\n" * inside.count("\n") + ") }}"

    return replace(source, text=PIECES.sub(gap, source.text))

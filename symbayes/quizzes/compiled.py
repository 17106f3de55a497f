"""An exercise with all that its versions share, so that each version only fills in its numbers."""

import re
from collections import OrderedDict
from collections.abc import Callable, Hashable, Mapping
from dataclasses import dataclass, replace
from functools import cached_property, lru_cache
from typing import TYPE_CHECKING

from symbayes.answer import Answer
from symbayes.derivation import Derivation
from symbayes.errors import InputError, Source, Span, did_you_mean
from symbayes.expr.plain import source
from symbayes.expr.tree import Node, names_in
from symbayes.mistakes.answers import WrongAnswers
from symbayes.mistakes.steps import FaultySteps
from symbayes.model.problems import pose
from symbayes.model.queries import read_query
from symbayes.model.reading import read_model
from symbayes.model.structure import Model, Problem, Query
from symbayes.parsing.parser import parse_expression
from symbayes.queries import About
from symbayes.quizzes.authoring.exercise import Exercise
from symbayes.quizzes.authoring.template import Template
from symbayes.quizzes.blank_roles import role_and_range
from symbayes.quizzes.general_answers import FollowThroughFormulas
from symbayes.quizzes.values import Value, node_of, spelling
from symbayes.solving import Solver

if TYPE_CHECKING:
    from symbayes.illustrations import Illustrator

_NOT_NOTATION = ("subject", "cases", "population")
_ITSELF = re.compile(r"(?<=[|,(])\s*(\w+)\s*==?\s*\1(?=\s*[,)])")
_KEPT = 1024
"""Of each kind of thing. An author who writes draws into a model or a query has a new one in each version."""
_KEPT_PROPOSALS = 512


@dataclass(frozen=True)
class CompiledQuery:
    """`inputs` are the names that may take a drawn value."""

    query: Query
    inputs: frozenset[str]


@dataclass(frozen=True, eq=False)
class Worked:
    """`numbers` are the draws that the problem was given."""

    problem: Problem
    derivation: Derivation
    numbers: Mapping[str, Node]


class Proposal:
    """A worked problem that may be shown only after `confirm` has returned."""

    def __init__(self, worked: Worked, confirmation: Callable[[], None]) -> None:
        self.worked = worked
        self._confirmation: Callable[[], None] | None = confirmation

    def confirm(self) -> None:
        """Raises Disagreement or Refusal at every call, unless the oracle agrees."""
        if self._confirmation:
            self._confirmation()
            self._confirmation = None


class CompiledExercise:
    """Each thing is read, derived or confirmed when a version first needs it, and kept for the others."""

    def __init__(self, exercise: Exercise) -> None:
        self.exercise = exercise
        self.solver = Solver()
        self.wrong_answers = WrongAnswers()
        self.faulty_steps = FaultySteps()
        self.follow_through = FollowThroughFormulas()
        keep = lru_cache(_KEPT)
        self.model = keep(_read_model)
        self.query = keep(_read_query)
        self.notation = keep(_read_notation)
        self.role_and_range = keep(role_and_range)
        self.template = keep(self._read_template)
        self._answer = keep(self._solve)
        self._proposals: OrderedDict[Hashable, Proposal] = OrderedDict()

    @cached_property
    def illustrator(self) -> "Illustrator":
        from symbayes.illustrations import Illustrator  # which imports sympy

        return Illustrator()

    def propose(
        self, model: Model, query: Query, given: Mapping[str, Value], words: Mapping[str, str]
    ) -> Proposal:
        """The query worked with these draws. Versions share it if they spell its numbers alike."""
        key = model, query, tuple(given), tuple(map(spelling, given.values())), tuple(words.items())
        if key in self._proposals:
            self._proposals.move_to_end(key)
            return self._proposals[key]
        numbers = {name: node_of(value) for name, value in given.items()}
        problem = pose(model, query, numbers, words)
        derivation, confirmation = self.solver.propose(problem)
        self._proposals[key] = Proposal(Worked(problem, derivation, numbers), confirmation)
        if len(self._proposals) > _KEPT_PROPOSALS:
            self._proposals.popitem(last=False)
        return self._proposals[key]

    def answer(self, problem: Problem) -> Answer:
        """The confirmed answer to a problem whose working is not shown."""
        return self._answer(problem.model, problem.query, tuple(problem.values.items()))

    def _solve(self, model: Model, query: Query, values: tuple[tuple[str, Node], ...]) -> Answer:
        return self.solver.answer(pose(model, query, dict(values)))

    def _read_template(self, text: Source, is_model: bool) -> Template:
        return Template(text, self.exercise.draws.names, is_model)


def _read_model(text: Source, drawn: tuple[str, ...]) -> Model:
    if found := re.search(r"(?m)(^|;)\s*(find)\s+\w+\(", text.text):
        remedy = 'Ask in the text below instead: {{ ask("P(sick | positive)") }}.'
        raise InputError("an exercise's model has no `find`", remedy, Span(text, *found.span(2)))
    return read_model(text, drawn)


def _read_query(model: Model, text: Source) -> CompiledQuery:
    # `k = k` means the variable k at the drawn k, which is what a bare `k` says.
    query = read_query(model, replace(text, text=_ITSELF.sub(r" \1", text.text)))
    names = {*model.symbols, *names_in(query.ask)}
    # An unknown is drawn only to simulate data.
    for asked in filter(None, (query, query.inner)):
        if asked.traits.has_unknowns or asked.traits.about is About.QUERY:
            # In exp(-months λ), months is no unknown: no distribution turns on it.
            parameters = {*model.variables, *names_in(*(v.distribution for v in model.variables.values()))}
            names -= parameters & set(names_in(*asked.targets))
    return CompiledQuery(query, frozenset(names))


def _read_notation(model: Model, key: str, at: Span | None) -> str:
    """A key of `words:`, spelt as the narrator looks it up."""
    notation, colon, form = key.partition(":")
    if notation in _NOT_NOTATION:
        return key
    known = (*model.variables, *model.symbols, *model.formulas, *model.labels)
    try:
        node = parse_expression(notation, known)
    except InputError as error:
        raise InputError(error.cause, "Name an event or quantity, as in `not sick`.", at) from None
    for name in names_in(node)[:1]:
        if name not in (*known, *model.counts):
            remedy = did_you_mean(name, (*known, *_NOT_NOTATION), "Give words only for the model's names.")
            raise InputError(f"{name} is not in the model", remedy, at)
    return source(node) + colon + form

"""An exercise's model with one draw's values: its queries solved, and stated with their numbers."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import replace
from functools import cached_property

from symbayes.answer import Answer
from symbayes.errors import InputError, Source, Span, did_you_mean
from symbayes.expr.build import relation
from symbayes.expr.plain import source
from symbayes.expr.tree import Ask, Name, Node, Relation, names_in, substitute
from symbayes.model.problems import model_text, pose, query_text
from symbayes.model.reading import read_model
from symbayes.model.structure import Model, Problem, Query
from symbayes.quizzes.compiled import CompiledExercise, Proposal, Worked
from symbayes.quizzes.values import Value, is_numeric, node_of
from symbayes.solving import Solver


class ExerciseInstance:
    """Each query is confirmed at once or, in a `provisional` instance, when `confirm` is called."""

    def __init__(
        self, compiled: CompiledExercise, values: Mapping[str, Value], provisional: bool = False
    ) -> None:
        self.compiled, self.exercise = compiled, compiled.exercise
        self.values, self._provisional = values, provisional
        self._proposals: list[Proposal] = []
        self.numbers = {name: node_of(value) for name, value in values.items() if is_numeric(value)}
        self._worked: dict[tuple[Query, frozenset[str]], Worked] = {}

    @cached_property
    def model(self) -> Model:
        exercise = self.exercise
        if exercise.model is None:
            raise InputError("this needs a model", "State one under `model:`.")
        text = Source(str(exercise.path), exercise.model.render(self.values), exercise.model_line)
        model = self.compiled.model(text, tuple(self.numbers))
        for name in self.values.keys() & {*model.symbols, *model.formulas}:
            if name in model.constants or name in model.formulas or name in model.estimates:
                cause = f"{name} is both drawn and defined in the model"
                raise InputError(cause, "Keep one, so that the number printed is the one used.", text.name)
            if name not in self.numbers:
                cause = f"{name} is drawn as the words {self.values[name]!r}, but the model needs a number"
                remedy = f"A range is written 1..9. To put words into the model, write {{{{ {name} }}}}."
                raise InputError(cause, remedy, text.name)
        return model

    @cached_property
    def _words(self) -> dict[str, str]:
        return {
            self.compiled.notation(self.model, self.filled(key, at, model=True), at): words.render(
                self.values
            ).strip()
            for key, (words, at) in self.exercise.words.items()
        }

    def filled(self, text: str, at: Span | None, model: bool = False) -> str:
        """Text in quotes may hold placeholders of its own."""
        if "{{" not in text:
            return text
        return self.compiled.template(self._source(text, at), model).render(self.values)

    def _source(self, text: str, at: Span | None) -> Source:
        return Source(str(self.exercise.path), text, at.line if at else 1)

    def worked(self, text: str, at: Span | None, symbols: bool | Collection[str] = False) -> Worked:
        """`symbols` are the draws to leave as symbols: all, none, or those named."""
        compiled = self.compiled.query(self.model, self._source(self.filled(text, at, model=True), at))
        named = self.numbers if symbols is True else symbols or ()
        for name in named:
            if name not in self.numbers:
                raise InputError(f"{name} is not drawn", did_you_mean(name, self.numbers))
        key = compiled.query, frozenset(named)
        if key not in self._worked:
            inputs = compiled.inputs.difference(named)
            given = {name: self.values[name] for name in self.numbers if name in inputs}
            proposal = self.compiled.propose(self.model, compiled.query, given, self._words)
            if self._provisional and given:
                self._proposals.append(proposal)
            else:
                proposal.confirm()
            self._worked[key] = proposal.worked
        return self._worked[key]

    def confirm(self) -> None:
        for proposal in self._proposals:
            proposal.confirm()

    def posed(self, worked: Worked, ask: Ask) -> Problem:
        """A quantity that turns up in a working, with the same values for the symbols."""
        known = worked.problem.values
        numbers = {name: known[name] for name in known if name not in self.model.counts.values()}
        return pose(self.model, self.compiled.query(self.model, Source("query", source(ask))).query, numbers)

    def related(self, worked: Worked, ask: Ask) -> Worked:
        problem = self.posed(worked, ask)
        return Worked(problem, self.compiled.solver.solve(problem), worked.numbers)

    def refuse_misspelt(self, answer: Answer) -> None:
        """A misspelt draw would leave a symbol in the answer, and turn the question into another."""
        idle = [name for name in self.numbers if name not in {*self.model.symbols, *self.model.variables}]
        estimated_from = {name for query in self.model.estimates.values() for name in query.observed}
        for name in names_in(answer.exact) if answer.exact and answer.value is None else ():
            if name in estimated_from and name in self.numbers:
                remedy = f"Write {name} = {{{{ {name} }}}} in the query that defines the estimate."
                raise InputError(f"the drawn {name} does not reach the model's estimate", remedy)
            if len(name) > 3 and name not in self.numbers and (remedy := did_you_mean(name, idle)):
                raise InputError(f"the model's {name} is not drawn", remedy)

    def stated(self, asked: Sequence[Sequence[Worked]]) -> tuple[str, list[str | None]]:
        """The model and each part's queries, with the numbers that make `derive` give the same answers.

        A number goes in the model unless some part does without it.
        """
        every = [worked for part in asked for worked in part]
        if not every:
            return "", [None] * len(asked)
        shared = {
            name: node
            for name, node in every[0].numbers.items()
            if name in self.model.symbols
            and name not in self.model.counts.values()
            and all(name in worked.numbers for worked in every)
        }
        statements = model_text(replace(every[0].problem, values={}))
        text = "\n".join([statements, *(f"{name} = {source(node)}" for name, node in shared.items())])
        return text, [
            ", ".join(_stated(one, shared, len(part) == 1) for one in part) or None for part in asked
        ]


def _stated(worked: Worked, shared: Collection[str], alone: bool) -> str:
    """Only a query that is `alone` keeps its `by`, since one `find` has one way of working."""
    problem, model = worked.problem, worked.problem.model
    plain = {name: node for name, node in worked.numbers.items() if name not in model.variables}
    outside = {name: node for name, node in plain.items() if name not in model.symbols}

    def condition(node: Node) -> Node:
        if isinstance(node, Relation) and node.operators == ("=",):
            return relation(substitute(node.operands[0], outside), "=", substitute(node.operands[1], plain))
        return substitute(node, outside)

    def filled(query: Query) -> Query:
        if query.inner:
            return replace(query, inner=filled(query.inner))
        own = [name for name in plain if name in model.symbols and name not in (*shared, *query.values)]
        settings = tuple(relation(Name(name), "=", plain[name]) for name in own)
        targets, given = (
            tuple(condition(node) for node in side if not (isinstance(node, Name) and node.text in plain))
            for side in (query.ask.targets, query.ask.given)
        )
        if query.kind == "evidence" and not given:
            return replace(query, ask=replace(query.ask, targets=targets + settings))
        return replace(query, ask=replace(query.ask, targets=targets, given=given + settings))

    query = problem.query
    stated_elsewhere = plain.keys() <= {*shared} and plain.keys().isdisjoint(names_in(query.ask))
    if not stated_elsewhere:
        query = filled(query)
    if query.method and not alone:
        query = replace(query, method=None)
    return query_text(problem if query is problem.query else replace(problem, query=query))


def rederived(model: str, queries: str) -> list[Answer]:
    """What `derive` gives for a key's model and one part's queries."""
    read = read_model(f"{model}\nfind {queries}")
    return [Solver().answer(pose(read, query)) for query in read.queries]

"""A problem from a query and the numbers that go with it."""

from collections.abc import Iterable, Iterator, Mapping
from dataclasses import replace
from functools import lru_cache

from symbayes import limits
from symbayes.errors import InputError, TooLarge
from symbayes.expr import tree
from symbayes.expr.build import number, rational, relation
from symbayes.expr.plain import source
from symbayes.expr.tree import Call, Index, Name, Node, Vector, names_in
from symbayes.model.counting import indexed_by
from symbayes.model.expanding import resolved
from symbayes.model.structure import Model, Problem, Query
from symbayes.model.validation import validate


def pose(
    model: Model,
    query: Query,
    numbers: Mapping[str, Node] | None = None,
    words: Mapping[str, str] | None = None,
) -> Problem:
    """`numbers` give values to symbols, and to the random variables that the query observes by name.

    Raises InputError for a value out of range, and Refusal for data that the model rules out.
    """
    observed = (query.inner or query).observed
    values = dict(model.constants)
    for name, value in (numbers or {}).items():
        if name not in model.variables or name in observed:
            values[name] = resolved(value, model.labels, ()) if model.labels else value
    outside = {name: value for name, value in values.items() if name not in query.values}
    values |= {name: tree.substitute(value, outside) for name, value in query.values.items()}
    symbols = {name: value for name, value in values.items() if name not in model.variables}
    summaries = {summary: tree.substitute(value, symbols) for summary, value in query.summaries.items()}
    for count, (name, length) in _lengths(model, values):
        stated = rational(values.setdefault(count, number(length)))
        if stated is not None and stated != length:
            cause = f"{name} has {length} value{'s' * (length != 1)}, but {count} is {stated}"
            raise InputError(cause, "Make the lengths agree.", values[name].at or query.ask.at)
        if length > limits.OBSERVATIONS:
            remedy = "Give a summary instead, such as n = ..., mean(x) = ..."
            raise TooLarge(
                f"{name} is longer than the limit of {limits.OBSERVATIONS:,} values", remedy, query.ask.at
            )
    problem = Problem(model, query, values, summaries, words or {})
    validate(problem)
    return problem


@lru_cache(maxsize=256)
def _extents(model: Model) -> tuple[tuple[str, str, int], ...]:
    """Each count, with a name and the axis of it that has that length."""
    found = []
    for variable in model.variables.values():
        if variable.index:
            names = sorted({variable.name} | indexed_by(variable.distribution, variable.index))
            found += [(model.counts[variable.index], name, 0) for name in names]
        for part in tree.walk(variable.distribution):
            pair = part.args if isinstance(part, Call) and part.name == "dot" else ()
            for row, weights in (pair, pair[::-1]) if pair else ():
                if isinstance(weights, Name) and weights.text in model.variables:
                    count = model.count_of(weights.text)
                    found += (
                        [(count, names_in(row)[0], isinstance(row, Index))] if count and names_in(row) else []
                    )
    return tuple(found)


def _lengths(model: Model, values: Mapping[str, Node]) -> Iterator[tuple[str, tuple[str, int]]]:
    for count, name, axis in _extents(model):
        value = values.get(name)
        if axis and isinstance(value, Vector) and value.items:
            value = value.items[0]
        if isinstance(value, Vector):
            yield count, (name, len(value.items))


def ancestors(model: Model, names: Iterable[str]) -> tuple[str, ...]:
    """The random variables among these names and all that they depend on, parents first."""
    found = set(names) & model.variables.keys()
    for name in reversed(tuple(model.variables)):
        if name in found:
            found.update(model.variables[name].parents)
    return tuple(name for name in model.variables if name in found)


@lru_cache(maxsize=1024)
def relevant(model: Model, query: Query) -> tuple[str, ...]:
    """The random variables that bear on the query. The rest sum out to 1."""
    return ancestors(model, (*names_in(*query.targets, *query.events), *query.observed))


def query_text(problem: Problem) -> str:
    """The query in the model language, with the data that it observes written in."""

    def filled(query: Query) -> Node:
        def with_value(condition: Node) -> Node:
            name = condition.text if isinstance(condition, Name) else ""
            asked = query.inner or query
            supplied = name in asked.observed and name in problem.values and name not in asked.values
            return relation(condition, "=", problem.values[name]) if supplied else condition

        ask = query.ask
        if query.inner and query.kind != "value":
            return replace(ask, targets=(filled(query.inner), *ask.targets[1:]))
        targets = tuple(map(with_value, ask.targets)) if query.kind == "evidence" else ask.targets
        return replace(ask, targets=targets, given=tuple(map(with_value, ask.given)))

    return source(filled(problem.query)) + (f" by {problem.query.method}" if problem.query.method else "")


def model_text(problem: Problem) -> str:
    """The model without its queries, a statement a line, with the numbers that were supplied."""
    model = problem.model
    stated = {
        *model.variables,
        *model.constants,
        *model.estimates,
        *model.counts.values(),
        *problem.query.values,
    }
    used = {*model.symbols, *names_in(problem.query.ask)}
    supplied = [name for name in problem.values if name in used and name not in stated]
    return "\n".join(
        [*_statement_lines(model), *(f"{name} = {source(problem.values[name])}" for name in supplied)]
    )


@lru_cache(maxsize=256)
def _statement_lines(model: Model) -> tuple[str, ...]:
    def line(statement: Node) -> str:
        left, right = map(source, tree.children(statement))
        return f"{left} {statement.operators[0]} {right}" if isinstance(statement, tree.Relation) else left

    return (*map(line, model.statements), *(f"assume {source(node)}" for node in model.assumptions))


def problem_text(problem: Problem) -> str:
    """The whole problem on one line, as `derive` would take it."""
    return "; ".join([*model_text(problem).splitlines(), f"find {query_text(problem)}"])

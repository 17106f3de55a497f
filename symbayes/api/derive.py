"""A model's queries, each worked out and confirmed."""

import os
import re
from collections.abc import Iterator
from functools import cache
from pathlib import Path
from typing import Unpack

from symbayes.api.data import Columns, columns_for
from symbayes.api.results import Result, Results
from symbayes.api.tabular.loading import Data, TableOptions
from symbayes.api.tabular.selection import plural
from symbayes.derivation import Item, Note
from symbayes.errors import InputError, Refusal, Source, did_you_mean
from symbayes.expr.latex import math
from symbayes.expr.tree import Name
from symbayes.figures import Figure
from symbayes.io.output import protecting_inputs
from symbayes.io.text import read_source
from symbayes.model.problems import pose, problem_text
from symbayes.model.reading import read_model
from symbayes.model.structure import Model, Problem
from symbayes.render.answers import declarations, shortened, worked
from symbayes.render.prose import escaped
from symbayes.render.report import Section
from symbayes.solving import solve

_MODEL_TEXT = re.compile(r"[~=\n]|\bfind\s|\w\(.*\)$|^\s*$")
_FILE_NAME = re.compile(r"~[/\\].*|[^\n#]*[^.]\.[A-Za-z]{2,8}")


@protecting_inputs()
def derive(
    model: str | Path, data: Data | None = None, *, figure: bool = False, **options: Unpack[TableOptions]
) -> Results:
    """Work out each `find` of a model, which is given as its text or as a file.

    `data` is a CSV file, a workbook, or columns by name. A column gives the values of the name in its
    title, and `options` settle doubts about the table.
    With `figure`, the working of each result ends with the figure that fits it, if one does.

    >>> derive("theta ~ Beta(2, 2); k ~ Binomial(3, theta); find map(theta | k = 0)")[0].exact
    1/5
    """
    read = read_model(_source(model))
    if not read.queries:
        remedy = "Declare a variable and ask about it: k ~ Binomial(10, theta); find mle(theta | k = 7)"
        raise InputError("there is nothing to find", remedy, read.source.name)
    if data is None and (given := [name for name, value in options.items() if value]):
        raise InputError(f"--{given[0].replace('_', '-')} is about a table", "Give the table with --data.")
    columns = None if data is None else columns_for(read, data, options)
    problems = [pose(read, query, columns.values if columns else None) for query in read.queries]
    results, refusals = [], []
    for problem in problems:
        try:
            results.append(_result(problem, figure))
        except Refusal as refusal:
            # The usual report of a model with no `find` gives what it can.
            if problem.query.ask.at is not None:
                raise
            refusals.append((problem.query, refusal))
    if not results:
        raise refusals[0][1]
    opening = Section("Model", tuple(_opening(read, columns)))
    left_out = tuple(Note(f"{math(query.ask)}: {escaped(refusal.cause)}.") for query, refusal in refusals)
    closing = (Section("Not derived", left_out),) if left_out else ()
    return Results("Derivation", tuple(results), (opening,), closing, columns.use if columns else None)


def _source(model: str | Path) -> Source:
    # Unlike Path's, these tests do not fail on a model too long to be a file name.
    if os.path.exists(model):  # noqa: PTH110
        return read_source(Path(model))
    if isinstance(model, str) and _MODEL_TEXT.search(model) and not _FILE_NAME.fullmatch(model):
        return Source("model", model)
    folder = Path(model).parent
    beside = [str(path) for path in folder.iterdir()] if os.path.isdir(folder) else []  # noqa: PTH112
    remedy = 'Give a file, or a model in quotes: "k ~ Binomial(10, p); find mle(p | k = 7)"'
    raise InputError("no such file", did_you_mean(str(model), beside, remedy), str(model))


def _result(problem: Problem, with_figure: bool) -> Result:
    derivation, query = solve(problem), problem.query
    heading = f"Find {math(shortened(query.ask))}" + (f" by {query.method}" if query.method else "")
    items = worked(derivation, query.targets)

    @cache
    def draw() -> Figure | None:
        from symbayes.illustrations import illustrate

        return illustrate(problem, derivation)

    if with_figure and (figure := draw()) and figure not in items:
        items += (figure,)
    return Result(query.text, derivation, Section(heading, items, problem_text(problem)), draw)


def _opening(model: Model, columns: Columns | None) -> Iterator[Item]:
    """The model in mathematics, what its families mean, and where its data came from."""
    yield from declarations(model)
    if columns:
        use = columns.use
        origins = (
            f"{math(Name(name))} is the {escaped(plural('column', titles))}"
            for name, titles in use.columns.items()
        )
        yield Note(f"{escaped(use.opening())}: {'; '.join(origins)}. {escaped(use.remarks())}".strip())

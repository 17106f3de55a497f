"""What an exercise's text can show without asking it: a derived value, a working, a figure, a table."""

from collections.abc import Sequence
from itertools import zip_longest
from typing import Any

from symbayes.derivation import Item, Table
from symbayes.errors import InputError
from symbayes.expr.build import rational
from symbayes.expr.latex import latex
from symbayes.expr.tree import Dist
from symbayes.quizzes.kinds.brief import Cue, Symbols
from symbayes.quizzes.kinds.precision import numbers_of
from symbayes.quizzes.values import Maths, Number, as_prose


def value(cue: Cue, query: str, *, decimals: int | None = None, symbols: Symbols = False) -> object:
    """Exact, unless `decimals` are asked for."""
    answer = cue.worked(query, symbols).derivation.answer
    numbers = () if isinstance(answer.exact, Dist) else numbers_of(answer)
    if numbers and decimals is not None:
        found = [Number.rounded(number.value, decimals) for number in numbers]
    elif numbers and all(number.exact and rational(number.exact) is not None for number in numbers):
        found = [Number.spelt(number.value) for number in numbers]
    elif answer.exact is not None:
        return Maths(latex(answer.exact))
    else:
        raise InputError("this has no exact value to print", "Add decimals=3.")
    return tuple(found) if found[1:] else found[0]


def working(cue: Cue, query: str, *, symbols: Symbols = False) -> Sequence[Item]:
    return cue.worked(query, symbols).derivation.items


def figure(cue: Cue, query: str) -> Sequence[Item]:
    worked = cue.worked(query)
    found = cue.instance.compiled.illustrator.illustrate(worked.problem, worked.derivation)
    if found is None:
        raise InputError("no figure fits this query", "Try the posterior or the estimate that it comes from.")
    return (found,)


def table(
    cue: Cue,
    header: Sequence[Any],
    columns: Sequence[Any] | None = None,
    *,
    rows: Sequence[Any] | None = None,
) -> Sequence[Item]:
    """A list in a row or among the columns is spread out, so a matrix supplies several columns."""
    if (columns is None) == (rows is None):
        raise InputError("a table takes its header, then either its columns or rows=")
    missing = object()
    given = rows or list(zip_longest(*(_listed(column) for column in columns or ()), fillvalue=missing))
    lines = [spread(line) for line in (header, *given)]
    if any(len(line) != len(lines[0]) or missing in line for line in lines):
        raise InputError("this table is ragged", "Give every column a title and the same number of values.")
    top, *body = (tuple(cue.instance.filled(as_prose(cell), cue.at) for cell in line) for line in lines)
    return (Table(top, tuple(body)),)


def _listed(given: Any) -> Sequence[Any]:
    return given if isinstance(given, tuple) else (given,)


def spread(line: Any) -> list[Any]:
    return [cell for item in _listed(line) for cell in _listed(item)]

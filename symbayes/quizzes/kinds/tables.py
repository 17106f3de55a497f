"""A table to fill in: the one in a query's working, or the author's own with a query in each blank."""

from collections.abc import Sequence
from dataclasses import replace

from symbayes.answer import Answer
from symbayes.derivation import Cell, Item, Note, Step, Table
from symbayes.errors import InputError
from symbayes.expr.build import rational
from symbayes.expr.latex import math
from symbayes.expr.numbers import fixed
from symbayes.expr.plain import source
from symbayes.expr.tree import And, Ask, Mul, Vector
from symbayes.quizzes.compiled import Worked
from symbayes.quizzes.key_schema import Kind
from symbayes.quizzes.kinds.answers import settle
from symbayes.quizzes.kinds.brief import Brief, Cue
from symbayes.quizzes.kinds.precision import Quantity, fitting_decimals, numbers_of, untied
from symbayes.quizzes.paper import Blank, Part
from symbayes.quizzes.repeats import without_repeats
from symbayes.quizzes.values import Number, node_of

_OWN_TABLE = 'Write a table of your own, with {{ blank("QUERY") }} alone in some cells.'

Row = tuple[str | Quantity, ...]


def blank(cue: Cue, query: str, *, out_of: Number | None = None) -> Worked:
    """With `out_of`, a probability is asked for as the number of cases expected among so many."""
    chance = cue.worked(query)
    if out_of is None:
        return chance
    ask, size = chance.problem.query.ask, node_of(out_of)
    if chance.problem.query.kind != "P":
        raise InputError("out_of counts the cases of an event", 'Use it with a query such as "P(sick)".')
    event = And(ask.targets) if ask.targets[1:] else ask.targets[0]
    count = cue.worked(source(Ask("E", (Mul((size, event)),), ask.given)))
    if count.derivation.answer.exact is None:
        return count
    why = f"the number expected out of {out_of}"
    scaled = Step(Mul((ask, size)), "=", count.derivation.answer.exact, why, with_numbers=True)
    return replace(count, derivation=replace(count.derivation, items=(*chance.derivation.items, scaled)))


def fill_in(brief: Brief, query: str | None = None, *, columns: int = 2, decimals: int | None = None) -> Part:
    """With a query, the last so many `columns` of its table are left blank."""
    if (query is None) != bool(brief.rows):
        remedy = 'Give it a query, or put a table below it with {{ blank("QUERY") }} alone in some cells.'
        raise InputError("fill_in needs one table", remedy)
    if query is None:
        return _own_table(brief, decimals)
    worked = brief.ask(query)
    table = next((item for item in worked.derivation.items if isinstance(item, Table)), None)
    if table is None or not all(table.rows):
        raise InputError("the working of this query has no whole table", "End the query with `by table`.")
    places = settle(brief, worked, decimals).decimals
    first = len(table.header) - max(1, columns)
    rows = [
        tuple(_cell(brief, worked, cell, place >= first) for place, cell in enumerate(row))
        for row in table.rows
    ]
    part = _with_table(brief, table.header, rows, decimals, places or 0, worked.derivation.items)
    return replace(part, answer=worked.derivation.answer, meaning=worked.derivation.meaning)


def _cell(brief: Brief, worked: Worked, cell: str | Cell, is_blank: bool) -> str | Quantity:
    """A cell may show a rounded number, so each is derived afresh from what it stands for."""
    if isinstance(cell, str):
        return cell
    if not isinstance(cell.stands_for, Ask):
        raise InputError("this table cannot be filled in", _OWN_TABLE)
    related = brief.instance.related(worked, cell.stands_for)
    answer = related.derivation.answer
    if len(numbers := numbers_of(answer)) != 1 or not (is_blank or answer.exact):
        raise InputError("this table does not hold exact numbers", _OWN_TABLE)
    if is_blank:
        brief.cells.append(related)
        return numbers[0]
    return math(cell.shown if rational(cell.shown) == numbers[0].value else answer.exact or cell.shown)


def _own_table(brief: Brief, decimals: int | None) -> Part:
    header, *body = brief.rows
    if any(len(row) != len(header) for row in body) or not all(isinstance(title, str) for title in header):
        raise InputError("this table is ragged, or has a blank in its header", "Give each row every cell.")
    rows: list[Row] = []
    working: list[Item] = []
    above: list[tuple[str, Sequence[Item]]] = [
        (f"in part ({part.letter})", part.solution) for _, part in brief.earlier
    ]
    places = 0
    for row in body:
        cells: list[str | Quantity] = []
        for title, cell in zip(header, row, strict=True):
            if isinstance(cell, Worked):
                settled = settle(brief, cell, decimals)
                if len(settled.numbers) != 1:
                    raise InputError(f"{cell.problem.query.text} is not one number, so it cannot be a blank")
                brief.asked.append(cell)
                brief.cells.append(cell)
                places = max(places, settled.decimals or 0)
                items = cell.derivation.items
                working += [Note(f"**{_name(header, row, title)}.**"), *without_repeats(items, above)]
                above.append(("above", items))
            cells.append(settled.numbers[0] if isinstance(cell, Worked) else cell)
        rows.append(tuple(cells))
    part = _with_table(brief, tuple(map(str, header)), rows, decimals, places, working)
    assert part.table is not None
    return replace(part, solution=(*working, part.table))


def _row_name(header: Sequence[object], row: Sequence[object]) -> str:
    """A bare number says little without its column's title."""
    if not isinstance(row[0], str) or not row[0]:
        return ""
    return row[0] if any(map(str.isalpha, row[0])) else f"{header[0]} {row[0]}".strip()


def _name(header: Sequence[object], row: Sequence[object], column: object) -> str:
    return f"{column} ({name})" if (name := _row_name(header, row)) else str(column)


def _with_table(
    brief: Brief,
    header: tuple[str, ...],
    rows: Sequence[Row],
    asked: int | None,
    least: int,
    working: Sequence[Item],
) -> Part:
    named = [
        (_name(header, row, title), cell)
        for row in rows
        for title, cell in zip(header, row, strict=True)
        if isinstance(cell, Quantity)
    ]
    numbers = [number for _, number in named]
    decimals = untied(numbers, max(least, fitting_decimals(numbers, asked)))
    brief.numbers = blanks = tuple(number.blank(name, decimals) for name, number in named)
    filled = tuple(tuple(c if isinstance(c, str) else _filled(c, decimals) for c in row) for row in rows)
    return brief.part(
        kind=Kind.NUMBERS if blanks[1:] else Kind.NUMBER, solution=tuple(working), answer=_answer(blanks),
        key=_key(header, filled), blanks=blanks, decimals=decimals, table=Table(header, filled), lines=2,
    )  # fmt: skip


def _filled(number: Quantity, decimals: int) -> Cell:
    return Cell(fixed(number.value, 0 if number.value.denominator == 1 else decimals))


def _key(header: Sequence[str], rows: Sequence[Sequence[str | Cell]]) -> str:
    """Row by row, which is the order in which a student's numbers are read."""
    named = (
        (_row_name(header, row), ", ".join(math(cell.shown) for cell in row if isinstance(cell, Cell)))
        for row in rows
    )
    return "; ".join(f"{name}: {numbers}" if name else numbers for name, numbers in named if numbers)


def _answer(blanks: Sequence[Blank]) -> Answer:
    exact = tuple(blank.exact for blank in blanks if blank.exact)
    if len(blanks) == 1:
        return Answer(blanks[0].exact, blanks[0].value)
    return Answer(Vector(exact) if len(exact) == len(blanks) else None, tuple(b.value for b in blanks))

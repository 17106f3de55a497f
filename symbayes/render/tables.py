"""How a table's columns share the width of a page."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from symbayes.derivation import Cell, Table
from symbayes.expr.latex import latex
from symbayes.render.math.breaking import width
from symbayes.render.prose import phrase_width, words

_GAP = 1.2
_NARROWEST = 5.0


@dataclass(frozen=True)
class Column:
    """`align` is "left" or "center". With a `width`, in ems, its text wraps."""

    align: str
    width: float | None = None


def full_rows(table: Table) -> list[tuple[str | Cell, ...]]:
    """The body, with dots in each row that stands for some left out."""
    count = len(table.header)
    return [(*row, *[""] * (count - len(row))) if row else (r"$\vdots$",) * count for row in table.rows]


def halves(table: Table) -> Iterator[Table]:
    """A table that is too wide as two narrower ones, each with its first column."""
    middle = len(table.header) // 2 + 1
    for part in (slice(1, middle), slice(middle, None)):
        rows = tuple(row[:1] + row[part] for row in table.rows)
        yield Table(table.header[:1] + table.header[part], rows, table.total[:1] + table.total[part])


def fitted(table: Table, room: float) -> tuple[list[Column], bool]:
    """The columns, and whether they are too wide even so and the table must shrink."""
    rows = [table.header, *filter(None, table.rows), table.total]
    cells = [[row[at] for row in rows if at < len(row)] for at in range(len(table.header))]
    natural = [max(map(_width, column)) for column in cells]
    spare = room - _GAP * len(cells)
    widths = natural
    if sum(natural) > spare:
        least = [
            min(wide, max(_NARROWEST, *map(_unbroken, c))) for wide, c in zip(natural, cells, strict=True)
        ]
        share = max(0, spare - sum(least)) / max(sum(natural) - sum(least), 0.01)
        widths = [low + share * (high - low) for low, high in zip(least, natural, strict=True)]
    columns = [
        Column("left" if _is_words(column, at) else "center", round(given, 1) if given < wanted else None)
        for at, (column, given, wanted) in enumerate(zip(cells, widths, natural, strict=True))
    ]
    return columns, sum(widths) > spare + 0.1


def _is_words(column: Sequence[str | Cell], at: int) -> bool:
    texts = [cell for cell in column[1:] if isinstance(cell, str) and cell[:1].isalpha()]
    return bool(texts) and (at == 0 or len(texts) == len(column) - 1)


def _width(cell: str | Cell) -> float:
    if isinstance(cell, Cell):
        return width(latex(cell.shown))
    return phrase_width(cell)


def _unbroken(cell: str | Cell) -> float:
    if isinstance(cell, Cell):
        return _width(cell)
    return max(map(_width, words(cell)), default=0)

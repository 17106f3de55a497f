"""A display's tokens as rows, and a row's brackets."""

from collections.abc import Iterator, Sequence

from symbayes.expr.spelling import RELATIONS
from symbayes.parsing.tokens import NOTHING, Token

OPERATORS = ("+", "-", "±", "∓", "*", "/", "^", "_")
GAPS = ("&", "&&", "gap")
_GRIDS = ("cases", "matrix", "vmatrix")


def partners(tokens: Sequence[Token]) -> dict[int, int]:
    """Where each bracket closes. One that never does is left out, so that it hides no relation."""
    found, opened = {}, []
    for place, token in enumerate(tokens):
        if token.opens:
            opened.append(place)
        elif token.closes and opened:
            found[opened.pop()] = place
    return found


def rows_of(tokens: Sequence[Token], plain: bool) -> Iterator[list[Token]]:
    """A row that leaves a bracket open takes in the next, unless that one states a new relation."""
    row: list[Token] = []
    depth = 0
    for line in _lines(tokens):
        follows = not plain or (row and row[-1].is_sign(*OPERATORS, ",")) or line[0].is_sign(*OPERATORS)
        if row and not (depth > 0 and follows and not _relates_inside(line)):
            yield row
            row, depth = [], 0
        row += line
        depth += sum(token.opens - token.closes for token in line)
    if row:
        yield row


def _lines(tokens: Sequence[Token]) -> Iterator[list[Token]]:
    closers, start, place = partners(tokens), 0, 0
    while place <= len(tokens):
        if place == len(tokens) or tokens[place].is_sign("row"):
            if place > start:
                yield list(tokens[start:place])
            start = place + 1
        elif tokens[place].is_sign(*_GRIDS):
            place = closers.get(place + 1, place)
        place += 1


def _relates_inside(line: list[Token]) -> bool:
    depth = 0
    for token in line:
        depth += token.opens - token.closes
        if depth < 0:
            return False
        if depth == 0 and token.is_sign(*RELATIONS):
            return True
    return False


def without_layout(tokens: Sequence[Token]) -> list[Token]:
    """A side with no alignment marks or remarks, though a matrix keeps its cells and rows."""
    closers, kept, grid_end = partners(tokens), [], -1
    for place, (before, token) in enumerate(zip([NOTHING, *tokens], tokens, strict=False)):
        if token.is_sign(*_GRIDS):
            grid_end = max(grid_end, closers.get(place + 1, -1))
        if place < grid_end and token.is_sign("&", "row"):
            kept.append(token)
        elif token.kind == "text" and (
            before.is_sign("remark") or (before.is_sign("&&") and place > grid_end)
        ):
            continue
        elif not token.is_sign(*GAPS, "row", "remark"):
            kept.append(token._replace(spaced=True) if before.is_sign(*GAPS) else token)
    return kept

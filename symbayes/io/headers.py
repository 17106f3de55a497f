"""Which row of a table holds its titles, if any does."""

import re
from collections import Counter
from collections.abc import Collection, Sequence

from symbayes.errors import InputError
from symbayes.io.cells import fold, is_date, is_missing, is_number, truth_of
from symbayes.io.delimited import TITLE_ROWS, Row
from symbayes.io.titles import heading

_SAMPLE = 2000
_SAY_WHICH = "Give --header if it holds titles, or --no-header if it is data."


def count_known(row: Row, known: Collection[str]) -> int:
    """How many of the `known` headings the row holds."""
    return len({heading(cell) for cell in row.cells}.intersection(known)) if known else 0


def header_position(rows: Sequence[Row], known: Collection[str]) -> int:
    """The place of the titles in a table that has them: by the `known` headings, or else by its shape."""
    top = range(min(len(rows), TITLE_ROWS))
    best = max(top, key=lambda i: (count_known(rows[i], known), _filled(rows[i])))
    return best if count_known(rows[best], known) else _first_full_row(rows)


def table_start(
    rows: Sequence[Row], name: str, known: Collection[str], values: Collection[str], header: bool | None
) -> tuple[int, bool]:
    """The place of a table's first row, below any caption, and whether that row holds titles.

    `values` are words that the data may hold. `header` is the user's word on it, if there is one.
    """
    start = _start_of_data_table(rows[:_SAMPLE], known, values)
    first, body = rows[start], rows[start + 1 : _SAMPLE]
    if header is None:
        header = _holds_titles(first, body, known, values)
        if header and body[2:] and _may_be_titles_too(body[0], body[1:], values):
            cause = f"this row may be a second row of titles: {', '.join(body[0].cells)[:80]}"
            remedy = (
                f"Leave one out, as with --skip-lines {first.line}, or give --header if this row is data."
            )
            raise InputError(cause, remedy, f"{name}, line {body[0].line}")
    if header is None:
        cause = f"cannot tell whether this row is a header or data: {', '.join(first.cells)[:80]}"
        raise InputError(cause, _SAY_WHICH, f"{name}, line {first.line}")
    if not header:
        # Rows of data with gaps are narrow, like a caption.
        return next((i for i in range(start) if not _is_caption(rows[i], values)), start), False
    data_above = [row for row in rows[:start] if _is_like_data(row, first)]
    if data_above[1:] or (data_above and _filled(first) == 1):
        cause = f"has data above the titles on line {first.line}"
        remedy = "Move the titles to the top, or leave those lines out with --skip-lines."
        raise InputError(cause, remedy, f"{name}, line {data_above[0].line}")
    return start, True


def _filled(row: Row) -> int:
    return sum(map(bool, row.cells))


def _is_value(cell: str, values: Collection[str]) -> bool:
    return is_number(cell) or is_date(cell) or truth_of(cell) is not None or fold(cell) in values


def _is_caption(row: Row, values: Collection[str]) -> bool:
    if row.cells[0].endswith(":") or row.cells[0].startswith("#"):
        return True
    cells = [cell for cell in row.cells if cell]
    return len(cells) == 1 and not _is_value(cells[0], values) and not is_missing(cells[0])


def _is_like_data(row: Row, header: Row) -> bool:
    return _filled(row) == _filled(header) and any(map(is_number, row.cells)) and not _is_caption(row, ())


def _first_full_row(rows: Sequence[Row], values: Collection[str] = ()) -> int:
    """The first row about as wide as the table or, in a single column, the one above the first value."""
    filled = list(map(_filled, rows))
    usual = sorted(filled)[len(filled) // 2]
    if max(filled) == 1:
        with_value = (i for i, row in enumerate(rows[:TITLE_ROWS]) if not _is_caption(row, values))
        start = max(0, next(with_value, 1) - 1)
        # A word that comes again is a value too, as H is in a column of H and T.
        below = {row.cells for row in rows[start:]}
        return next((i for i in range(start) if rows[i].cells in below), start)
    for i, row in enumerate(rows[:TITLE_ROWS]):
        # A column of row numbers often has no title.
        width = filled[i] + (not row.cells[0] and (filled[i] > 1 or bool(rows[-1].cells[0])))
        is_remark = row.cells[0].endswith(":") or (row.cells[0].startswith("#") and filled[i] < usual)
        if width >= max(2, min(usual, 3), usual // 2 + 1) and not is_remark:
            return i
    return 0


def _start_of_data_table(rows: Sequence[Row], known: Collection[str], values: Collection[str]) -> int:
    """A known title counts only where it is no cell of the data that happens to be spelt like one."""
    by_title, by_shape = header_position(rows, known), _first_full_row(rows, values)
    if count_known(rows[by_title], known):
        titles = rows[by_title]
        if by_title <= by_shape or count_known(titles, known) > 1:
            return by_title
        if all(_is_caption(row, values) or _filled(row) < _filled(titles) for row in rows[:by_title]):
            return by_title
        if _titles_numbers(titles, rows[by_title + 1 :]):
            return by_title
    # A caption with a comma in it may be as wide as the table.
    for i in range(by_shape + 1, min(len(rows), TITLE_ROWS)):
        if any(map(is_number, rows[i].cells)):
            has_words = not any(_is_value(cell, values) for cell in rows[i - 1].cells)
            is_full = _filled(rows[i - 1]) >= _filled(rows[i])
            return i - 1 if has_words and is_full and rows[i - 1].line > rows[by_shape].line + 1 else by_shape
    return by_shape


def _column(rows: Sequence[Row], column: int) -> list[str]:
    cells = (row.cells[column] for row in rows if column < len(row.cells))
    return [cell for cell in cells if not is_missing(cell)]


def _mostly(truths: Sequence[bool]) -> bool:
    return bool(truths) and 2 * sum(truths) >= len(truths)


def _titles_numbers(first: Row, body: Sequence[Row]) -> bool:
    """Whether some word of the row stands above a column of numbers."""
    return any(
        not is_missing(cell)
        and any(map(str.isalpha, cell))
        and not is_number(cell)
        and _mostly([is_number(other) for other in _column(body, column)])
        for column, cell in enumerate(first.cells)
    )


def _holds_titles(
    first: Row, body: Sequence[Row], known: Collection[str], values: Collection[str]
) -> bool | None:
    """None where the columns disagree, or say nothing."""
    if _titles_numbers(first, body):
        return None if not count_known(first, known) and _may_be_mistyped_data(first, body) else True
    if not body:
        return not any(map(is_number, first.cells))
    numbers = [cell for cell in first.cells if cell]
    if numbers == list(map(str, range(len(numbers)))):
        # pandas titles columns that have no names so, after an index that has no title.
        if not first.cells[0] and all(row.cells[0].isdigit() for row in body):
            return True
        if numbers[2:]:
            return None
    spelling = tuple(map(fold, first.cells))
    others = [row for row in body if tuple(map(fold, row.cells)) != spelling]
    is_repeated = len(others) < len(body)
    votes = [_is_title(cell, _column(others, i), known, values) for i, cell in enumerate(first.cells)]
    is_known = count_known(first, known) > 0
    if is_known and _is_value_too(first, others, known):
        return False if votes[1:] and False in votes and True not in votes else None
    if is_known:
        return True
    if True in votes and False in votes:
        return None
    if False in votes:
        return None if _may_be_years(first, votes) else False
    if is_repeated and len(first.cells) == 1:
        return True in votes and all(_is_value(row.cells[0], values) for row in others)
    return True if True in votes and not is_repeated else None


def _may_be_titles_too(row: Row, body: Sequence[Row], values: Collection[str]) -> bool:
    """Whether several of its cells are unlike their columns, and none is like its own."""
    votes = [_is_title(cell, _column(body, i), (), values) for i, cell in enumerate(row.cells)]
    return votes.count(True) > 1 and False not in votes


def _may_be_mistyped_data(first: Row, body: Sequence[Row]) -> bool:
    """Whether the row has a number, and a decimal or a word that comes again below it."""
    return any(map(is_number, first.cells)) and any(
        not cell.isdigit() if is_number(cell) else cell in _column(body, column)
        for column, cell in enumerate(first.cells)
    )


def _may_be_years(first: Row, votes: Sequence[bool | None]) -> bool:
    """Whether the row is like "country,2019,2020", with no word that shows it to be data."""
    words = [vote for vote, cell in zip(votes, first.cells, strict=True) if cell and not is_number(cell)]
    numbers = [cell for cell in first.cells if is_number(cell)]
    return bool(words) and False not in words and all(re.fullmatch(r"(19|20)\d\d", cell) for cell in numbers)


def _is_title(
    cell: str, column: Sequence[str], known: Collection[str], values: Collection[str]
) -> bool | None:
    """What one column says of its first cell. One in which no value repeats says nothing."""
    if is_missing(cell):
        return False if cell and _mostly([is_number(other) for other in column]) else None
    counts = Counter(map(fold, column))
    if fold(cell) in counts:
        return False
    if heading(cell) in known:
        return True
    if _mostly([_is_value(other, values) for other in column]):
        if len(cell) == 1 and len(counts) == 1 and not _is_value(cell, values):
            return None  # such as H above T
        is_letter_over_words = len(cell) == 1 and cell.isalpha() and all(len(word) > 1 for word in counts)
        return not _is_value(cell, values) or (is_letter_over_words and fold(cell) not in values)
    if cell.count(" ") > 3 and _mostly([" " in other for other in column]) and not cell.endswith("?"):
        return False  # one message among others
    if is_number(cell):
        return None
    if fold(cell) in values:
        return False
    # A value that occurs once is no surprise among others that do.
    return True if len(counts) > 1 and 2 * sum(n == 1 for n in counts.values()) < len(column) else None


def _is_value_too(first: Row, body: Sequence[Row], known: Collection[str]) -> bool:
    """Whether each known title could also be a value, as y could above a column of y and n."""
    answers = []
    for column, cell in enumerate(first.cells):
        if heading(cell) in known:
            words = set(map(fold, _column(body, column)))
            is_answer = {fold(cell), *words} in ({"y", "n"}, {"t", "f"})
            answers.append(fold(cell) in words or is_answer)
    return bool(answers) and all(answers)

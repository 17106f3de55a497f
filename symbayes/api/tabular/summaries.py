"""Rows that sum up the others, such as totals and means, wherever they stand."""

import math
import statistics
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from functools import cache

from symbayes.api.tabular.roles import is_run
from symbayes.errors import InputError
from symbayes.io.cells import Stored, is_missing, is_number, parse_number
from symbayes.io.tables import Row, Sheet
from symbayes.io.titles import heading, headings, words_of

Statistic = Callable[[Sequence[float]], float]

_TOTALS = headings(
    "total,totals,subtotal,sum,sums,Σ,summe,gesamt,insgesamt,gesamtergebnis,zwischensumme,somme,totaux,suma,"
    "soma,totale,totaal,totalt,summa,razem,celkem,toplam,yhteensä,итого,всего,合计,总计,合計,합계,कुल,المجموع"
)
_MEANS = headings(
    "mean,means,average,averages,avg,mittelwert,durchschnitt,moyenne,promedio,gemiddelde,среднее,平均,平均值"
)
_SPREADS = headings(
    "sd,std,stdev,stddev,standard deviation,standardabweichung,écart type,desviación estándar,variance"
)
_MEDIANS = headings("median,médiane,mediana")
_SPREAD = (statistics.pstdev, statistics.stdev, statistics.pvariance, statistics.variance)
# These are also names of people, places and things, so only their numbers can show them to be summaries.
_MAYBE: dict[str, tuple[Statistic, ...]] = {
    **dict.fromkeys(headings("max,maximum,highest,largest,máximo"), (max,)),
    **dict.fromkeys(headings("min,minimum,lowest,smallest,mínimo"), (min,)),
    **dict.fromkeys(headings("n,count,anzahl,sample size"), (len,)),
    **dict.fromkeys(headings("all,overall,combined,summary,media,mittel"), (sum, statistics.fmean)),
    **dict.fromkeys(headings("var,sd"), _SPREAD),
    "mode": (statistics.mode,),
    "range": (lambda values: max(values) - min(values),),
}
_NO_OBSERVATIONS = headings(
    "points possible,possible points,out of,max points,max marks,max score,full marks,example,"
    "iqr,interquartile range,lower quartile,upper quartile,standard error"
)
"""Their numbers cannot be checked, so such a row is always a doubt."""
_MOST_CLOSING_ROWS = 6
_SCALE = headings("good,poor,bad,high,low,excellent,fair,above average,below average,tall,short,large,small")
_REMARKS = headings("source,sources,note,notes,quelle,fuente,nota,generated,exported")


@dataclass(frozen=True)
class _Candidate:
    """A row with a summary's word in the cell at `column`. `is_plain` if it seldom names anything else."""

    row: Row
    column: int
    statistics: tuple[Statistic, ...]
    is_plain: bool

    @property
    def word(self) -> str:
        return self.row.cells[self.column]


def without_summaries(sheet: Sheet, text_column: int | None = None) -> Sheet:
    """The sheet without footnotes, or rows whose word and numbers show them to be summaries.

    A row that may or may not be one is an error. A message in `text_column` may say anything.
    """
    if text_column != 0:
        sheet = sheet.without(filter(_is_footnote, sheet.rows), "a note")
    candidates = list(_candidates(sheet, text_column))
    lines = {candidate.row.line for candidate in candidates}
    data = [row for row in sheet.rows if row.line not in lines]
    agreeing = _agreeing_lines(candidates, data)
    confirmed = [candidate for candidate in candidates if candidate.row.line in agreeing]
    doubtful = [c for c in candidates if c.is_plain and c.row.line not in agreeing]
    if not any(candidate.is_plain for candidate in confirmed):
        doubtful += confirmed
    if doubtful:
        raise _doubt(sheet, doubtful[0].row, f"the row {doubtful[0].word}")
    sheet = _without_unnamed_total(sheet.without((candidate.row for candidate in confirmed), "a summary"))
    _refuse_closing_statistics(sheet)
    return sheet


def _doubt(sheet: Sheet, row: Row, subject: str) -> InputError:
    remedy = f"Leave it out with --skip-lines {row.line}, or count every row with --all-rows."
    return InputError(
        f"{subject} may be a total or summary, and not an observation", remedy, sheet.place(row)
    )


def _is_footnote(row: Row) -> bool:
    first, *others = row.cells
    if any(others) or " " not in first or is_number(first):
        return False
    return first.startswith(("#", "*")) or (":" in first and heading(first.partition(":")[0]) in _REMARKS)


def _statistics_named(cell: str) -> tuple[tuple[Statistic, ...], bool]:
    """What a row with this cell would hold, and whether the cell seldom means anything else."""
    whole, words = heading(cell), words_of(cell)
    if whole in _MAYBE:
        return _MAYBE[whole], False
    if whole in _NO_OBSERVATIONS:
        return (lambda _: math.nan,), True
    if not words or len(words) > 4:
        return (), False
    if cell.startswith(("x̄", "ȳ", "μ", "µ")) and len(whole) == 1:
        return (statistics.fmean,), True
    spellings = {whole, words[0], words[-1]}
    for titles, found in (
        (_TOTALS, (sum, len)),
        (_MEANS, (statistics.fmean,)),
        (_MEDIANS, (statistics.median,)),
        (_SPREADS, _SPREAD),
    ):
        if not spellings.isdisjoint(titles):
            return found, True
    return (_MAYBE["all"] if words[0] in ("all", "overall") else ()), False


def _candidates(sheet: Sheet, text_column: int | None) -> Iterator[_Candidate]:
    seen: set[int] = set()
    for column in range(len(sheet.header)):
        if column == text_column:
            continue
        counts = Counter(cell for cell in sheet.cells(column) if len(cell) < 40 and not is_number(cell))
        named = {cell: found for cell in counts if (found := _statistics_named(cell))[0]}
        if named and any(heading(cell) in _SCALE for cell in counts):
            named = {cell: found for cell, found in named.items() if "average" not in words_of(cell)}
        for row in sheet.rows if named else ():
            cell = row.cells[column]
            if cell not in named or row.line in seen or not any(map(is_number, row.cells)):
                continue
            finds, is_plain = named[cell]
            has_other_words = sum(not is_missing(c) and not is_number(c) for c in row.cells) > 1
            is_phrase = " " in cell and sum not in finds
            if (is_plain and not is_phrase) or (counts[cell] == 1 and not has_other_words):
                seen.add(row.line)
                yield _Candidate(row, column, finds, is_plain)


def _value(cell: str, mark: str) -> float | None:
    if mark == "." and len(cell) < 20 and cell.replace(".", "", 1).isdecimal():
        return float(cell)  # much quicker, and every cell of the table comes here
    number = parse_number(cell, mark)
    return float(number.value) if number and abs(number.value) < 10**100 else None


def _values(rows: Sequence[Row], column: int, mark: str) -> list[float]:
    return [value for row in rows if (value := _value(row.cells[column], mark)) is not None]


def _rounds_to(value: float, cell: str, mark: str, exactly: bool = False) -> bool:
    if not (number := parse_number(cell, mark)) or abs(number.value) >= 1e100:
        return False
    places = len(number.text.removesuffix("%").partition(".")[2]) + (2 if number.unit == "%" else 0)
    margin = 0 if exactly and not places else 0.5 * 10.0**-places
    return math.isclose(value, number.value, rel_tol=1e-9, abs_tol=margin * 1.001)


def _agreeing_lines(candidates: Sequence[_Candidate], data: Sequence[Row]) -> set[int]:
    """The lines in which most numbers are what the word says. Subtotals agree if together they do."""

    @cache
    def statistic(find: Statistic, column: int, mark: str) -> float:
        values = _values(data, column, mark)
        return find(values) if values[1:] else math.nan

    def agrees(row: Row, finds: Sequence[Statistic]) -> bool:
        verdicts = [
            any(_rounds_to(statistic(find, column, mark), cell, mark) for find in finds for mark in ".,")
            for column, cell in enumerate(row.cells)
            if is_number(cell)
        ]
        return 2 * sum(verdicts) >= len(verdicts)

    lines = {c.row.line for c in candidates if agrees(c.row, c.statistics)}
    subtotals = [c.row for c in candidates if sum in c.statistics and c.row.line not in lines]
    if subtotals[1:] and any(
        math.isclose(sum(_values(subtotals, column, mark)), statistic(sum, column, mark))
        for column, cell in enumerate(subtotals[0].cells)
        for mark in ".,"
        if is_number(cell)
    ):
        lines.update(row.line for row in subtotals)
    return lines


def _is_sum_of(row: Row, others: Sequence[Row], least: int) -> bool:
    """Whether each of the row's numbers is its column's sum, with at least `least` terms in all."""
    terms = 0
    for column, cell in enumerate(row.cells):
        if not is_number(cell):
            continue
        for mark in ".,":
            values = _values(others, column, mark)
            if _rounds_to(sum(values), cell, mark, exactly=True):
                terms += sum(value != 0 for value in values) - 1
                break
        else:
            return False
    return terms + 1 >= least


def _holds_labels(rows: Sequence[Row], column: int) -> bool:
    cells = [row.cells[column] for row in rows]
    return all(cells) and (not any(map(is_number, cells)) or (column == 0 and is_run(cells)))


def _least_terms_of_total(sheet: Sheet, row: Row, others: Sequence[Row]) -> int:
    """How many terms make a sum no accident. Fewer do in a row that its place or its label sets apart."""
    used = {line for line, _ in sheet.left_out}
    is_below_gap = row.line > others[-1].line + 1 and row.line - 1 not in used
    if is_below_gap and others[-1].line - others[0].line == len(others) - 1:
        return 2
    # The next of D1, D2 and D3, or of Mon, Tue and Wed, is no word for a total.
    label = row.cells[0]
    is_unlike = not is_number(label) and all(len(other.cells[0]) != len(label) for other in others)
    return 3 if is_unlike else 5


def _without_unnamed_total(sheet: Sheet) -> Sheet:
    """A total with no word, or with one that is not known here, still holds its columns' largest numbers."""
    numeric = [column for column in range(len(sheet.header)) if all(map(is_number, sheet.cells(column)))]
    if not numeric or len(sheet.rows) < 3:
        return sheet
    unlabelled = [row for row in sheet.rows if not all(row.cells)]
    largest = max(sheet.rows, key=lambda row: sum(abs(_value(row.cells[c], ".") or 0) for c in numeric))
    for row in dict.fromkeys([*(unlabelled if len(unlabelled) < 4 else ()), largest]):
        others = [other for other in sheet.rows if other is not row]
        lacks_label = any(not cell and _holds_labels(others, column) for column, cell in enumerate(row.cells))
        if lacks_label and _is_sum_of(row, others, least=2):
            return sheet.without([row], "a summary")
        # Among a few small numbers, one is often the sum of the others by chance.
        if _is_sum_of(row, others, least=_least_terms_of_total(sheet, row, others)):
            raise _doubt(sheet, row, "this row is the sum of the others, so it")
        if lacks_label and _agreeing_lines([_Candidate(row, 0, (statistics.fmean,), False)], others):
            raise _doubt(sheet, row, "this row has no label and is the mean of the others, so it")
    return sheet


def _refuse_closing_statistics(sheet: Sheet) -> None:
    """A spreadsheet's SUM, AVERAGE or STDEV often stands under its column with no word beside it."""

    @cache
    def numbers(column: int) -> list[float | None]:
        return [_value(cell, ".") for cell in sheet.cells(column)]

    for size in range(1, min(_MOST_CLOSING_ROWS, len(sheet.rows) - 3) + 1):
        above, closing = sheet.rows[:-size], sheet.rows[-size:]
        cells = [(column, cell) for row in closing for column, cell in enumerate(row.cells) if cell]
        if not all(is_number(cell) for _, cell in cells):
            return
        # In typed text, 2, 3, 5, 10 is data. Only more digits than the data have betray a formula.
        if not any(
            isinstance(cell, Stored) or all(len(cell) > len(row.cells[column]) + 1 for row in above)
            for column, cell in cells
        ):
            continue
        columns = {c: [x for x in numbers(c)[:-size] if x is not None] for c in {c for c, _ in cells}}
        found = [_is_statistic_of(_value(cell, "."), columns[column]) for column, cell in cells]
        if True in found and False not in found:
            raise _doubt(sheet, closing[0], "this row is a statistic of those above, so it")


def _is_statistic_of(number: float | None, values: Sequence[float]) -> bool | None:
    """None where it is one that an observation may equal by chance, such as the maximum."""
    if number is None or len(values) < 3:
        return False
    total, size = math.fsum(values), len(values)
    squares = math.fsum((value - total / size) ** 2 for value in values)
    variances = squares / size, squares / (size - 1)
    if math.isclose(number, total):
        return sum(value > 0 for value in values) > 2 or None
    if any(math.isclose(number, x) for x in (total / size, *variances, *map(math.sqrt, variances))):
        return not (number.is_integer() or number in values) or None
    return None if number in (min(values), max(values), statistics.median(values), size) else False

"""The rows and columns of a table that are used, and the account of them that the output gives."""

from collections.abc import Collection, Iterable, Mapping, Sequence
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import TypeVar

from symbayes import limits
from symbayes.api.tabular.loading import TableOptions, split_titles
from symbayes.api.tabular.roles import name_of
from symbayes.api.tabular.summaries import without_summaries
from symbayes.errors import InputError, in_prose
from symbayes.io.cells import Number, is_ambiguous, is_missing
from symbayes.io.tables import Sheet

T = TypeVar("T")

_MOST_LISTED = 12
_MISSING_CODES = ("-999", "-9999", "-99999", "999", "9999", "99999")


@dataclass(frozen=True)
class LeftOutRow:
    line: int
    reason: str


@dataclass(frozen=True)
class LeftOutColumn:
    title: str
    reason: str


@dataclass(frozen=True)
class TableUse:
    """What was made of a table. `columns` gives the titles that each name or role was read from.

    `observations` differs from `rows` where the column `frequency` says how often each row occurs.
    """

    file: str
    header: bool
    rows: int
    observations: int
    columns: Mapping[str, tuple[str, ...]]
    frequency: str | None
    rows_left_out: tuple[LeftOutRow, ...]
    columns_left_out: tuple[LeftOutColumn, ...]
    notes: tuple[str, ...]

    def as_json(self) -> dict[str, object]:
        return asdict(self)

    def opening(self) -> str:
        """The start of a sentence, in plain text, that goes on to say which columns were used."""
        rows = f"{self.rows:,} row{'' if self.rows == 1 else 's'} of {Path(self.file).name}"
        return f"From {rows}" if self.header else f"From {rows}, which has no header"

    def remarks(self) -> str:
        """Sentences, in plain text, on how the table was read and what was left out."""
        sentences = []
        if self.frequency is not None:
            total = f"{self.observations:,} observations"
            sentences.append(f"The column {self.frequency} says how often each row occurs: {total} in all.")
        sentences += self.notes
        lines: dict[str, list[str]] = {}
        for row in self.rows_left_out:
            lines.setdefault(row.reason, []).append(str(row.line))
        titles: dict[str, list[str]] = {}
        for column in self.columns_left_out:
            titles.setdefault(column.reason, []).append(column.title or "with no title")
        left_out = [
            *(f"{plural('line', these)} ({reason})" for reason, these in lines.items()),
            *(f"the {plural('column', these)} ({reason})" for reason, these in titles.items()),
        ]
        if left_out:
            sentences.append(f"Left out: {'; '.join(left_out)}.")
        return " ".join(sentences)


def plural(noun: str, names: Sequence[str]) -> str:
    """The noun and its names, as in "columns u, v". A long list is cut short."""
    shown = ", ".join(names[:_MOST_LISTED])
    if len(names) > _MOST_LISTED:
        shown += f" and {len(names) - _MOST_LISTED:,} more"
    return f"{noun}s {shown}" if names[1:] else f"{noun} {shown}"


class Selection:
    """A sheet without its summary rows, which records what a job then makes of each column."""

    def __init__(self, sheet: Sheet, options: TableOptions, text_column: int | None = None) -> None:
        self.sheet = sheet if options.get("all_rows") else without_summaries(sheet, text_column)
        self.options = options
        self.notes: list[str] = []
        title = options.get("frequency")
        self.frequency = None if title is None else sheet.column(title)
        self._reasons = {sheet.column(title): "as asked" for title in self.titles_in("ignore")}
        self._refuse_no_rows()

    def titles_in(self, option: str) -> list[str]:
        """The titles in the option `features` or `ignore`, where a title may itself hold a comma."""
        given = self.options.get("features") if option == "features" else self.options.get("ignore")
        return [given] if isinstance(given, str) and given in self.sheet.header else split_titles(given)

    def spare(self, taken: Collection[int] = ()) -> list[int]:
        """The columns that are not taken, left out or the frequencies."""
        settled = {*taken, *self._reasons, self.frequency}
        return [column for column in range(len(self.sheet.header)) if column not in settled]

    def leave_out(self, column: int, reason: str) -> None:
        self._reasons[column] = reason

    def refuse_repeated_titles(self, columns: Iterable[int]) -> None:
        seen = set()
        for column in columns:
            if (title := self.sheet.header[column]) in seen:
                remedy = f"Rename one, or give --ignore {column + 1}, or title them all with --titles."
                raise InputError(f"has two columns called {title}", remedy, self.sheet.name)
            seen.add(title)

    def require_values(self, columns: Iterable[int]) -> None:
        """Leave out the rows that lack a value in one of these columns if that was asked for, or refuse."""
        for column in (*columns, *(() if self.frequency is None else [self.frequency])):
            lacking = [row for row in self.sheet.rows if is_missing(row.cells[column])]
            if lacking and not self.options.get("skip_missing"):
                cell, title = lacking[0].cells[column], name_of(self.sheet, column)
                cause = f"column {title} has a missing value, {cell}" if cell else f"column {title} is empty"
                more = f" (and so in {len(lacking) - 1:,} more)" if lacking[1:] else ""
                remedy = "Fill it in, or leave out such rows with --skip-missing."
                raise InputError(cause + more, remedy, self.sheet.place(lacking[0]))
            if lacking:
                self.sheet = self.sheet.without(lacking, "a missing value")
        self._refuse_no_rows()

    def _refuse_no_rows(self) -> None:
        if not self.sheet.rows:
            raise InputError("has no rows of data", "Put them under the column titles.", self.sheet.name)

    def numbers(self, column: int, sheet: Sheet | None = None) -> tuple[Number, ...]:
        """The column's numbers, with a note where they could have been read otherwise."""
        sheet = sheet or self.sheet
        numbers = sheet.numbers(column)
        _refuse_missing_code(sheet, column, numbers)
        cells = zip(sheet.cells(column), numbers, strict=True)
        doubtful = min(((cell, number.text) for cell, number in cells if is_ambiguous(cell)), default=None)
        if doubtful and all(map(is_ambiguous, (c for c in sheet.cells(column) if not c.isdigit()))):
            is_decimal = "." in doubtful[1]
            reading = "has a decimal mark" if is_decimal else f"is {doubtful[1]}"
            self.notes.append(f"In the column {name_of(sheet, column)}, {doubtful[0]} {reading}.")
        return numbers

    def counts(self) -> list[int]:
        """How many observations each row stands for."""
        if self.frequency is None:
            return [1] * len(self.sheet.rows)
        counts, title = [], name_of(self.sheet, self.frequency)
        for row, number in zip(self.sheet.rows, self.sheet.numbers(self.frequency), strict=True):
            if number.value < 0 or number.value.denominator != 1:
                cause = f"the frequency {row.cells[self.frequency]} in column {title} is not a count"
                raise InputError(cause, "Give how many times each row occurs.", self.sheet.place(row))
            counts.append(int(number.value))
        if not 0 < sum(counts) <= limits.OBSERVATIONS:
            cause = f"the frequencies must add up to between 1 and the limit of {limits.OBSERVATIONS:,}"
            raise InputError(cause, "For more, give a summary of the data instead.", self.sheet.name)
        return counts

    def repeated(self, entries: Iterable[T]) -> list[T]:
        """Each row's entry, as many times as the row occurs."""
        if self.frequency is None:
            return list(entries)
        return [entry for entry, count in zip(entries, self.counts(), strict=True) for _ in range(count)]

    def frequency_doubt(self, column: int, may_be_feature: bool) -> InputError:
        title = option_text(name_of(self.sheet, column))
        choices = [f"--frequency {title} if it does", f"--ignore {title} to leave it out"]
        if may_be_feature:
            choices.append("list it in --features if it is a feature")
        cause = (
            f"column {name_of(self.sheet, column)} may hold frequencies, which say how often each row counts"
        )
        return InputError(cause, f"Give {in_prose(choices, 'or')}.", self.sheet.name)

    def id_doubt(self, column: int) -> InputError:
        title = name_of(self.sheet, column)
        remedy = f"Give --ignore {option_text(title)} if so, or list it in --features if it is a feature."
        return InputError(f"column {title} may only name or number the rows", remedy, self.sheet.name)

    def use(self, columns: Mapping[str, Sequence[int]]) -> TableUse:
        """The account of the table, given the columns that each name or role was read from."""
        sheet = self.sheet
        used = {column for some in columns.values() for column in some} | {self.frequency}
        return TableUse(
            file=sheet.name,
            header=sheet.has_header,
            rows=len(sheet.rows),
            observations=sum(self.counts()),
            columns={role: tuple(name_of(sheet, c) for c in some) for role, some in columns.items()},
            frequency=None if self.frequency is None else name_of(sheet, self.frequency),
            rows_left_out=tuple(LeftOutRow(*entry) for entry in sorted(sheet.left_out)),
            columns_left_out=tuple(
                LeftOutColumn(title, self._reasons.get(column, "not used"))
                for column, title in enumerate(sheet.header)
                if column not in used
            ),
            notes=tuple(dict.fromkeys(self.notes)),
        )


def _refuse_missing_code(sheet: Sheet, column: int, numbers: Sequence[Number]) -> None:
    """Surveys write -999 or 9999 for a missing value, far from every real one."""
    cells = sheet.cells(column)
    for code in (code for code in _MISSING_CODES if code in cells):
        others = [number.value for number in numbers if number.value != int(code)]
        if others and (10 * max(map(abs, others)) < abs(int(code)) or int(code) < 0 <= min(others)):
            cause = f"{code} in column {name_of(sheet, column)} may stand for a missing value"
            remedy = f"If so, write NA there and give --skip-missing. If it is a value, write {code}e0."
            raise InputError(cause, remedy, sheet.place(sheet.rows[cells.index(code)]))


def option_text(value: str) -> str:
    """The value as it is typed after an option."""
    return value if all(c.isalnum() or c in "_-.,=" for c in value) else f'"{value}"'

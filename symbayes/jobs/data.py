"""The columns of a table of data as values for a model's names."""

import csv
import io
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from symbayes.errors import InputError, Source
from symbayes.files.tables import Sheet, heading, parse_table, read_table
from symbayes.model.structure import Model
from symbayes.notation import tree
from symbayes.notation.build import ONE, ZERO
from symbayes.notation.names import LETTERS
from symbayes.notation.tree import Index, Label, Name, Neg, Node, Num, Vector

Data = str | Path | Mapping[str, Iterable[Any]]
"""A CSV file, or columns by their names, as in a dict or a pandas DataFrame."""

ROW_NUMBERS = ("", "id", "index", "row", "unnamed0")
_SUMMARIES = ("total", "totals", "grandtotal", "sum", "mean", "average")
_YES_NO = dict.fromkeys(["yes", "y", "true", "1"], ONE) | dict.fromkeys(["no", "n", "false", "0"], ZERO)
_VECTOR_FAMILIES = ("Multinomial", "Dirichlet", "MultivariateNormal")


@dataclass(frozen=True)
class Columns:
    """The value of each name, and the titles of the columns that it came from."""

    file: str
    values: Mapping[str, Node]
    titles: Mapping[str, tuple[str, ...]]


def columns_for(model: Model, data: Data) -> Columns:
    """A column goes to the name in its title. Those left over form the design matrix, if there is one."""
    design = _design_matrix(model)
    names = [name for name in (*model.variables, *model.symbols) if name != design]
    names = [name for name in names if name not in model.constants and name not in model.estimates]
    sheet = read_table(Path(data), names) if isinstance(data, str | Path) else sheet_of(data)
    found = dict(_matched(sheet, names))
    asked = [query.inner or query for query in (*model.queries, *model.estimates.values())]
    observed = {name for query in asked for name in query.observed if name not in query.values}
    if not found and len(observed) == 1 and len(sheet.header) == 1 and sheet.header[0][:1].isalpha():
        found = dict.fromkeys(observed, 0)
    _check_use(model, sheet, found, observed)
    values = {name: _value(model, sheet, name, column) for name, column in found.items()}
    titles: dict[str, tuple[str, ...]] = {name: (sheet.header[column],) for name, column in found.items()}
    if design and (features := _features(sheet, found.values())):
        rows = zip(*(_numbers(sheet, column) for column in features), strict=True)
        values[design] = Vector(tuple(map(Vector, rows)))
        titles[design] = tuple(sheet.header[column] for column in features)
    return Columns(sheet.name, values, titles)


def sheet_of(columns: Mapping[str, Iterable[Any]]) -> Sheet:
    if not hasattr(columns, "items"):
        raise InputError("data is neither a CSV file nor named columns", 'Write data={"x": [3, 5, 2]}.')
    cells = {
        name: list(column) if isinstance(column, Iterable) else [column] for name, column in columns.items()
    }
    if len({len(column) for column in cells.values()}) > 1:
        raise InputError("the columns of data differ in length", "Give single values in the model instead.")
    text = io.StringIO("sep=,\n")
    text.seek(0, io.SEEK_END)
    csv.writer(text, lineterminator="\n").writerows([cells, *zip(*cells.values(), strict=True)])
    return parse_table(Source("data", text.getvalue(), 0), list(map(str, cells)))


def _design_matrix(model: Model) -> str | None:
    for variable in model.variables.values():
        for part in tree.walk(variable.distribution):
            match part:
                case tree.Call("dot", args):
                    rows = [arg.base for arg in args if isinstance(arg, Index)]
                case Index(base, (_, _)) | tree.Dist("MultivariateNormal", (tree.Mul((base, _)), _)):
                    rows = [base]
                case _:
                    continue
            for row in rows:
                if isinstance(row, Name) and row.text in model.symbols and row.text not in model.constants:
                    return row.text
    return None


def _matched(sheet: Sheet, names: list[str]) -> Iterator[tuple[str, int]]:
    for name in names:
        column = sheet.find(name, LETTERS.get(name, name))
        # With both n and N in the model, a column N is not n's as well.
        if column is not None and (sheet.header[column] == name or sheet.header[column] not in names):
            yield name, column


def _check_use(model: Model, sheet: Sheet, found: Mapping[str, int], observed: set[str]) -> None:
    if not sheet.rows:
        raise InputError("has no rows of data", "Put them under the column titles.", sheet.name)
    last = sheet.rows[-1]
    for at, cell in enumerate(last.cells):
        if heading(cell) in _SUMMARIES and all(row.cells[at] != cell for row in sheet.rows[:-1]):
            raise InputError(f"the row {cell} is not an observation", "Remove it.", sheet.place(last))
    given = [name for name in found if name in model.variables]
    if not found or (observed and not given and any(model.variables[name].index for name in observed)):
        wanted = " or ".join(sorted(observed) or list(model.variables)[-1:])
        remedy = f"Its columns are {', '.join(sheet.header[:20])}. Rename one, or the variable in the model."
        raise InputError(f"has no column called {wanted}", remedy, sheet.name)
    if given and not observed.intersection(given):
        remedy = f"Name it after the bar, as in: find ...(... | {given[-1]})"
        raise InputError(f"no query uses the column {given[-1]}", remedy, sheet.name)


def _features(sheet: Sheet, taken: Iterable[int]) -> list[int]:
    """A column with any number in it counts, so that one bad cell is an error and not a lost feature."""
    spare = set(range(len(sheet.header))).difference(taken)
    return [
        column
        for column in sorted(spare)
        if heading(sheet.header[column]) not in ROW_NUMBERS
        and any(row.cells[column].lstrip("+-−.")[:1].isdigit() for row in sheet.rows)
    ]


def _numbers(sheet: Sheet, column: int) -> list[Node]:
    sizes = ((Num(abs(n.value), "" if n.text.isdigit() else n.text), n.value) for n in sheet.numbers(column))
    return [Neg(size) if value < 0 else size for size, value in sizes]


def _entries(model: Model, sheet: Sheet, name: str, column: int) -> list[Node]:
    words: dict[str, Node] = {label.casefold(): Label(label) for label in model.labels}
    if name in model.variables and model.variables[name].yes_no:
        words = dict(_YES_NO)
    cells = [row.cells[column].casefold() for row in sheet.rows]
    if sheet.is_numeric(column) or not any(cell in words for cell in cells):
        return _numbers(sheet, column)
    for row, cell in zip(sheet.rows, cells, strict=True):
        if cell not in words:
            cause = f"{row.cells[column][:40]!r} is not a value of {name}"
            raise InputError(cause, f"Write one of {', '.join(sorted(words))}.", sheet.place(row))
    return [words[cell] for cell in cells]


def _value(model: Model, sheet: Sheet, name: str, column: int) -> Node:
    entries = _entries(model, sheet, name, column)
    variable = model.variables.get(name)
    if variable is None:
        parts = (part for other in model.variables.values() for part in tree.walk(other.distribution))
        is_list = any(isinstance(part, Index) and part.base == Name(name) for part in parts)
        is_list = is_list or len(set(entries)) > 1
    else:
        families = {leaf.family for leaf in tree.leaves(variable.distribution) if isinstance(leaf, tree.Dist)}
        is_list = variable.index is not None or not families.isdisjoint(_VECTOR_FAMILIES)
        if not is_list and entries[1:]:
            cause = f"has {len(entries):,} values of {name}, which is a single draw in the model"
            raise InputError(cause, f"Write {name}[i] ~ ... for repeated draws.", sheet.name)
    return Vector(tuple(entries)) if is_list else entries[0]

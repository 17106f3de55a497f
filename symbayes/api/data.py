"""The columns of a table of data as values for a model's names."""

import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace

from symbayes.api.tabular import roles
from symbayes.api.tabular.loading import Data, TableOptions, load
from symbayes.api.tabular.selection import Selection, TableUse, option_text
from symbayes.classifying import positive_class
from symbayes.distributions.capabilities import draws_a_list, is_joint_gaussian
from symbayes.errors import InputError, in_prose
from symbayes.expr import tree
from symbayes.expr.build import ONE, ZERO
from symbayes.expr.names import LETTERS
from symbayes.expr.tree import Index, Label, Name, Neg, Node, Num, Vector
from symbayes.io.cells import Number, fold, is_date, is_missing, is_number, truth_of
from symbayes.io.tables import Row, Sheet
from symbayes.io.titles import heading
from symbayes.model.structure import Model

_UNIT = re.compile(r" [(\[].*[)\]]$")


@dataclass(frozen=True)
class Columns:
    """The value of each name, and what was made of the table."""

    values: Mapping[str, Node]
    use: TableUse


@dataclass(frozen=True)
class _Predictor:
    """A column of the design matrix. With a `level`, it is 1 where the cell holds that and 0 elsewhere."""

    column: int
    level: str | None = None


def columns_for(model: Model, data: Data, options: TableOptions) -> Columns:
    """A column goes to the name in its title. Those left over form the design matrix, if there is one."""
    design = _design_matrix(model)
    names = [name for name in (*model.variables, *model.symbols) if name != design]
    names = [name for name in names if name not in model.constants and name not in model.estimates]
    # The number of draws is the number of rows, so a column called n is something else.
    names = [name for name in names if name not in model.counts.values()]
    labels = {fold(spelling) for label in model.labels for spelling in (label, label.replace("_", " "))}
    table = Selection(load(data, names, labels, options), options)
    if design is None and not options.get("titles"):
        table.sheet = _upright(table.sheet)
    found = _columns_of_names(model, table, names)
    if design is None and options.get("features"):
        raise InputError("the model has no design matrix for --features", "Write dot(X[i], w) in it.")
    _find_frequencies(model, table, found, has_design=design is not None)
    predictors = _predictors(table, found) if design else []
    apart = _standing_apart(model, table, found)
    together = [column for name, column in found.items() if name not in apart]
    table.require_values([*together, *(predictor.column for predictor in predictors)])
    values = {name: _value(model, table, name, column, name in apart) for name, column in found.items()}
    used: dict[str, Sequence[int]] = {name: [column] for name, column in found.items()}
    if design and predictors:
        rows = zip(*(_predictor_values(table, predictor) for predictor in predictors), strict=True)
        values[design] = Vector(tuple(table.repeated(map(Vector, rows))))
        used[design] = [predictor.column for predictor in predictors]
    return Columns(values, table.use(used))


def _upright(sheet: Sheet) -> Sheet:
    """A sample that was typed along one line, as a column. Any other table is returned as it is."""
    (line, cells), *others = ((row.line, row.cells) for row in sheet.rows)
    if sheet.has_header or others or len(cells) < 3 or not all(map(is_number, cells)):
        return sheet
    if sheet.separator == "," and re.search(",[0-9]{3}", ",".join(cells)):
        return sheet  # the commas may set off thousands
    return replace(sheet, header=sheet.header[:1], rows=tuple(Row(line, (cell,)) for cell in cells))


def _design_matrix(model: Model) -> str | None:
    for variable in model.variables.values():
        for part in tree.walk(variable.distribution):
            match part:
                case tree.Call("dot", args):
                    rows = [arg.base for arg in args if isinstance(arg, Index)]
                case Index(base, (_, _)):
                    rows = [base]
                case tree.Dist(_, (tree.Mul((base, _)), _)) if is_joint_gaussian(part):
                    rows = [base]
                case _:
                    continue
            for row in rows:
                if isinstance(row, Name) and row.text in model.symbols and row.text not in model.constants:
                    return row.text
    return None


def _matched(table: Selection, names: list[str]) -> Iterator[tuple[str, int]]:
    sheet, spare = table.sheet, table.spare()
    for name in names:
        spellings = {heading(name), heading(LETTERS.get(name, name))}
        alike = [column for column in spare if heading(sheet.header[column]) in spellings]
        alike = alike or [c for c in spare if heading(_UNIT.sub("", sheet.header[c])) in spellings]
        # With both n and N in the model, a column N is not n's as well.
        found = [c for c in alike if sheet.header[c] == name] or [
            c for c in alike if sheet.header[c] not in names
        ]
        if found[1:]:
            remedy = f"Rename one, or give --ignore {found[1] + 1}."
            raise InputError(f"has two columns called {name}", remedy, sheet.name)
        if found:
            yield name, found[0]


def _columns_of_names(model: Model, table: Selection, names: list[str]) -> dict[str, int]:
    """The only column of data goes to the only observed variable, whatever its title."""
    sheet, found = table.sheet, dict(_matched(table, names))
    asked = [query.inner or query for query in (*model.queries, *model.estimates.values())]
    observed = {name for query in asked for name in query.observed if name not in query.values}
    spare = table.spare()
    if spare[1:]:
        spare = [column for column in spare if roles.why_no_feature(sheet, column) is None]
    if spare[1:]:
        spare = [column for column in spare if not roles.has_frequency_title(sheet.header[column])]
        is_frequency_table = len(spare) == 1 and any(map(is_number, sheet.cells(spare[0])))
        spare = spare if is_frequency_table and roles.is_run(sheet.cells(spare[0])) else []
    if not found and len(observed) == 1 and len(spare) == 1:
        # A title such as "5 kg" is more likely a value that was mistyped.
        title = sheet.header[spare[0]]
        if not title[:1].isdigit() or title == "0" or table.options.get("header"):
            found = dict.fromkeys(observed, spare[0])
    given = [name for name in found if name in model.variables]
    if not found or (observed and not given and any(model.variables[name].index for name in observed)):
        wanted = " or ".join(sorted(observed) or list(model.variables)[-1:])
        if not sheet.has_header and not table.options.get("titles"):
            remedy = "Add a row of titles, or give them in order with --titles."
            raise InputError(f"has no header to say which column is {wanted}", remedy, sheet.name)
        remedy = (
            f"Its columns are {', '.join(sheet.header[:20])}. "
            "Rename the variable in the model, or title the columns with --titles."
        )
        raise InputError(f"has no column called {wanted}", remedy, sheet.name)
    if given and not observed.intersection(given):
        remedy = f"Name it after the bar, as in: find ...(... | {given[-1]})"
        raise InputError(f"no query uses the column {given[-1]}", remedy, sheet.name)
    return found


def _is_drawn_for_each_row(model: Model, name: str) -> bool:
    return name in model.variables and model.variables[name].index is not None


def _find_frequencies(model: Model, table: Selection, found: Mapping[str, int], has_design: bool) -> None:
    """Take a column for the frequencies where that is plain, and refuse where one may be."""
    sheet, drawn = table.sheet, [name for name in found if _is_drawn_for_each_row(model, name)]
    if table.frequency is not None and not drawn:
        raise InputError("frequencies need repeated draws", "Write x[i] ~ ... in the model.", sheet.name)
    if table.frequency is not None or not drawn or table.options.get("features"):
        return
    spare = [c for c in table.spare(found.values()) if roles.why_no_feature(sheet, c) is None]
    keys = {tuple(fold(row.cells[column]) for column in found.values()) for row in sheet.rows}
    is_tabulated = len(keys) == len(sheet.rows)
    titled = [column for column in spare if roles.may_weigh_rows(sheet, column)]
    plain = [column for column in titled if roles.has_frequency_title(sheet.header[column])]
    has_other_words = any(not any(map(is_number, sheet.cells(column))) for column in spare)
    if len(plain) == 1 and is_tabulated and not has_design and not has_other_words:
        table.frequency = plain[0]
        return
    if titled:
        raise table.frequency_doubt(titled[0], may_be_feature=has_design)
    for column in spare if is_tabulated and not has_design else ():
        if roles.may_distribute_rows(sheet, column):
            title = roles.name_of(sheet, column)
            if roles.has_count_title(title) and roles.whole_numbers(sheet.cells(column)):
                raise table.frequency_doubt(column, may_be_feature=False)
            remedy = f"Write counts there, or give --ignore {option_text(title)} to count each row once."
            raise InputError(f"column {title} may hold frequencies, but not as counts", remedy, sheet.name)
    if has_design or not is_tabulated or len(drawn) > 1 or len(sheet.rows) < 2 or has_other_words:
        return
    # Each outcome listed once, with numbers beside it, is a frequency table under any titles.
    at, outcomes = found[drawn[0]], sheet.cells(found[drawn[0]])
    is_listed = roles.is_run(outcomes) or not any(map(is_number, outcomes))
    for column in spare:
        title, cells = sheet.header[column], sheet.cells(column)
        if not all(map(is_number, cells)) or (column < at and roles.is_run(cells)):
            continue
        is_pair = len(spare) == 1 and column > at
        is_counted = is_pair and model.variables[drawn[0]].discrete and roles.whole_numbers(cells)
        if (
            is_listed
            or is_counted
            or roles.has_count_title(title)
            or (is_pair and roles.has_weight_title(title))
        ):
            raise table.frequency_doubt(column, may_be_feature=False)


def _predictors(table: Selection, found: Mapping[str, int]) -> list[_Predictor]:
    sheet = table.sheet
    if titles := table.titles_in("features"):
        return [_named_predictor(sheet, title) for title in titles]
    columns = []
    for column in table.spare(found.values()):
        cells = sheet.cells(column)
        if reason := roles.why_no_feature(sheet, column):
            table.leave_out(column, reason)
        elif roles.may_number_rows(sheet, column, is_trend_likely=True):
            raise table.id_doubt(column)
        elif cells[3:] and len(set(cells)) == len(cells) and not any(map(_starts_like_number, cells)):
            table.leave_out(column, "names")
        else:
            columns.append(column)
    table.refuse_repeated_titles(columns)
    return [_Predictor(column) for column in columns]


def _starts_like_number(cell: str) -> bool:
    return is_number(cell) or (cell.lstrip("+-−.<>~")[:1].isdigit() and not is_date(cell))


def _named_predictor(sheet: Sheet, entry: str) -> _Predictor:
    title, equals, level = entry.partition("=")
    if not equals or entry in sheet.header:
        return _Predictor(sheet.column(entry))
    column = sheet.column(title.strip())
    if fold(level) not in map(fold, sheet.cells(column)):
        values = ", ".join(sorted(set(sheet.cells(column)))[:20])
        raise InputError(f"column {title} never holds {level}", f"It holds: {values}.", sheet.name)
    return _Predictor(column, level.strip())


def _predictor_values(table: Selection, predictor: _Predictor) -> list[Node]:
    sheet, column = table.sheet, predictor.column
    if predictor.level is not None:
        return _indicator(table, sheet, column, predictor.level)
    cells = sheet.cells(column)
    if all(map(is_number, cells)):
        return list(map(_node, table.numbers(column)))
    if (coded := _ones_and_zeros(table, sheet, column)) is not None:
        return coded
    # One bad cell among numbers is an error, and not a lost predictor.
    if any(map(is_number, cells)):
        return list(map(_node, table.numbers(column)))
    title, levels = roles.name_of(sheet, column), sorted(set(map(fold, cells)))
    indicators = ",".join(f"{title}={level}" for level in levels[1:6] or levels)
    remedy = (
        f"Give --ignore {option_text(title)}, or list the predictors with --features, "
        f"where {option_text(indicators)} is 1 for that value and 0 for any other."
    )
    raise InputError(f"column {title} holds words, not numbers", remedy, sheet.name)


def _indicator(table: Selection, sheet: Sheet, column: int, level: str) -> list[Node]:
    table.notes.append(f"In the column {roles.name_of(sheet, column)}, {level} is 1 and the rest are 0.")
    return [ONE if fold(cell) == fold(level) else ZERO for cell in sheet.cells(column)]


def _ones_and_zeros(table: Selection, sheet: Sheet, column: int) -> list[Node] | None:
    """A column of yes and no, or of two values of which one is known to be the positive one."""
    cells, stated = sheet.cells(column), table.options.get("positive")
    levels = sorted(set(map(fold, cells)))
    if stated is not None and fold(stated) in levels and len(levels) <= 2:
        return _indicator(table, sheet, column, stated)
    truths = list(map(truth_of, cells))
    if None not in truths and levels not in (["t"], ["f"]):  # alone, these may be tails or female
        if not all(map(is_number, cells)):
            table.notes.append(f"In the column {roles.name_of(sheet, column)}, yes is 1 and no is 0.")
        return [ONE if truth else ZERO for truth in truths]
    level = positive_class(levels)
    return None if level is None else _indicator(table, sheet, column, level)


def _standing_apart(model: Model, table: Selection, found: Mapping[str, int]) -> set[str]:
    """The names whose columns may be shorter than the others: single values, and separate samples."""
    if table.frequency is not None:
        return set()
    indices = [model.variables[name].index for name in found if _is_drawn_for_each_row(model, name)]
    apart = set()
    for name, column in found.items():
        if _is_drawn_for_each_row(model, name):
            is_alone = indices.count(model.variables[name].index) == 1 and len(indices) > 1
            if is_alone and not _indexed_names(model, name).intersection(found):
                apart.add(name)
        elif not _is_list(model, name) and len(set(filter(None, table.sheet.cells(column)))) == 1:
            apart.add(name)
    return apart


def _indexed_names(model: Model, variable: str) -> set[str]:
    parts = tree.walk(model.variables[variable].distribution)
    return {part.base.text for part in parts if isinstance(part, Index) and isinstance(part.base, Name)}


def _is_list(model: Model, name: str) -> bool:
    variable = model.variables.get(name)
    if variable is None:
        return any(name in _indexed_names(model, other) for other in model.variables)
    return variable.index is not None or any(map(draws_a_list, tree.leaves(variable.distribution)))


def _node(number: Number) -> Node:
    size = Num(abs(number.value), "" if number.text.isdigit() else number.text)
    return Neg(size) if number.value < 0 else size


def _entries(model: Model, table: Selection, sheet: Sheet, name: str, column: int) -> list[Node]:
    cells = sheet.cells(column)
    is_yes_no = name in model.variables and model.variables[name].yes_no
    if is_yes_no and (coded := _ones_and_zeros(table, sheet, column)) is not None:
        return coded
    if all(map(is_number, cells)):
        return list(map(_node, table.numbers(column, sheet)))
    labels = {fold(label.replace("_", " ")): label for label in model.labels}
    spellings = [cell if cell in model.labels else labels.get(fold(cell.replace("_", " "))) for cell in cells]
    if is_yes_no:
        levels = sorted(set(map(fold, cells)))
        if len(levels) <= 2:
            cause = f"cannot tell which value of {name} counts as yes: {in_prose(levels, 'or')}"
            raise InputError(cause, f"Say which, as in --positive {option_text(levels[0])}.", sheet.name)
        row = next(row for row in sheet.rows if truth_of(row.cells[column]) is None)
        cause = f"{row.cells[column][:40]!r} is not a value of {name}"
        raise InputError(cause, "Write yes or no, or 1 or 0.", sheet.place(row))
    if not any(spellings):
        # A predictor with a coefficient of its own, as in a + b smoker[i].
        coded = None if name in model.variables else _ones_and_zeros(table, sheet, column)
        return coded or list(map(_node, table.numbers(column, sheet)))
    entries: list[Node] = []
    for row, label in zip(sheet.rows, spellings, strict=True):
        if label is None:
            cause = f"{row.cells[column][:40]!r} is not a value of {name}"
            raise InputError(cause, f"Write one of {', '.join(sorted(model.labels))}.", sheet.place(row))
        entries.append(Label(label))
    return entries


def _value(model: Model, table: Selection, name: str, column: int, stands_apart: bool) -> Node:
    sheet = table.sheet
    if stands_apart:
        sheet = sheet.without((row for row in sheet.rows if is_missing(row.cells[column])), "empty")
        if _is_list(model, name):
            table.notes.append(f"The column {sheet.header[column]} has {len(sheet.rows):,} values.")
    entries = _entries(model, table, sheet, name, column)
    if not entries:
        raise InputError(f"column {sheet.header[column]} is empty", "Fill it in.", sheet.name)
    if _is_list(model, name) or (name not in model.variables and len(set(entries)) > 1):
        return Vector(tuple(table.repeated(entries)))
    if name in model.variables and entries[1:]:
        cause = f"has {len(entries):,} values of {name}, which is a single draw in the model"
        raise InputError(cause, f"Write {name}[i] ~ ... for repeated draws.", sheet.name)
    return entries[0]

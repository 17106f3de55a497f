"""A table as labelled examples: which column is the class, which are features, and what they hold."""

import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from fractions import Fraction

from symbayes.api.tabular import roles
from symbayes.api.tabular.selection import Selection, TableUse, option_text
from symbayes.classifying import positive_class
from symbayes.engine.naive_bayes.examples import Entry, Examples, from_messages, from_table
from symbayes.errors import InputError, in_prose
from symbayes.io.cells import fold, is_missing, is_number, parse_number, truth_of
from symbayes.io.tables import Sheet
from symbayes.io.titles import heading, headings, words_of

CLASS_TITLES = headings(
    "class,classes,label,labels,target,class label,class name,true label,true class,ground truth,"
    "target class,klasse,classe,clase,etiqueta,étiquette,класс,метка,类别,标签,ラベル"
)
_OUTCOMES = headings(
    "y,outcome,result,response,decision,diagnosis,species,sentiment,spam,fraud,play,play tennis,play golf,"
    "survived,stolen,churn,default,sick,disease,approved,admitted,passed,purchased,buys,buys computer,output"
)
_GROUPINGS = headings("category,type,kind,group,status,topic,genre,tag,variety,kategorie,catégorie,categoría")
_MOST_CLASSES = 100


@dataclass(frozen=True)
class Given:
    """What the new example shows of the features: the `names` that it uses, or its `length` and `values`."""

    names: frozenset[str] = frozenset()
    length: int | None = None
    values: tuple[str, ...] = ()


@dataclass(frozen=True)
class Training:
    """`marks` gives the decimal mark of each feature that holds numbers."""

    examples: Examples
    use: TableUse
    marks: dict[str, str]


def messages_in(table: Selection, text: str, label: str | None, match_case: bool) -> Training:
    sheet = table.sheet
    column = sheet.column(text)
    if not table.spare([column]) or (label and sheet.column(label) == column):
        remedy = "Add one, or name it with --label."
        raise InputError("needs a column of labels beside the messages", remedy, sheet.name)
    if table.options.get("features"):
        raise InputError("with --text, the features are the words", "Leave out --features.")
    class_column = sheet.column(label) if label else _class_column(table, [column], None, Given())
    for other in table.spare([column, class_column]) if table.frequency is None else ():
        if roles.may_weigh_rows(sheet, other):
            raise table.frequency_doubt(other, may_be_feature=False)
    table.require_values([class_column])
    labels = _labels(table, class_column, match_case)
    pairs = sorted(table.repeated(zip(labels, table.sheet.cells(column), strict=True)))
    examples = from_messages((message for _, message in pairs), (label for label, _ in pairs))
    return Training(examples, table.use({"class": [class_column], "text": [column]}), {})


def examples_in(table: Selection, kind: str, label: str | None, given: Given, match_case: bool) -> Training:
    """The examples are sorted, so that nothing follows from the order of the rows."""
    stated = [table.sheet.column(title) for title in table.titles_in("features")]
    class_column = table.sheet.column(label) if label else _class_column(table, stated, kind, given)
    if class_column in stated:
        raise InputError("the class cannot be a feature too", "Take it out of --features.")
    features = stated or _features(table, class_column, kind, given)
    table.refuse_repeated_titles(features)
    _refuse_words(table.sheet, features, kind)
    table.require_values([class_column] if kind == "categorical" else [class_column, *features])
    if kind == "categorical" and features:
        bare = [row for row in table.sheet.rows if all(is_missing(row.cells[c]) for c in features)]
        table.sheet = table.sheet.without(bare, "no value of any feature")
    sheet, labels = table.sheet, _labels(table, class_column, match_case)
    columns = [_entries(table, column, kind, match_case) for column in features]
    rows = sorted(table.repeated(zip(labels, *columns, strict=True)))
    titles = [roles.name_of(sheet, column) for column in features]
    if (
        not label
        and positive_class(titles)
        and not positive_class(set(labels))
        and len(set(labels)) == len(labels)
    ):
        remedy = f"Give each class a row and each feature a column, or else --label {class_column + 1}."
        raise InputError(f"seems to have a column for each class, {in_prose(titles)}", remedy, sheet.name)
    examples = from_table(titles, (row[1:] for row in rows), (row[0] for row in rows))
    marks = {
        title: sheet.decimal_mark(column)
        for title, column in zip(titles, features, strict=True)
        if kind != "categorical"
    }
    return Training(examples, table.use({"class": [class_column], "features": features}), marks)


def _values(sheet: Sheet, column: int) -> set[str]:
    return {fold(cell) for cell in set(sheet.cells(column)) if not is_missing(cell)}


def _is_yes_no(sheet: Sheet, column: int) -> bool:
    return all(truth_of(value) is not None for value in _values(sheet, column))


def _holds_words(sheet: Sheet, column: int) -> bool:
    return not any(map(is_number, _values(sheet, column)))


def _could_be_class(sheet: Sheet, column: int) -> bool:
    values = _values(sheet, column)
    if _holds_words(sheet, column) or len(values) <= 2:
        return len(values) < len(sheet.rows) or len(values) <= 3 or _is_yes_no(sheet, column)
    is_whole = roles.whole_numbers([value.removeprefix("-") for value in values]) is not None
    return is_whole and len(values) < len(sheet.rows)


def _class_column(table: Selection, taken: Sequence[int], kind: str | None, given: Given) -> int:
    """The column that its title or its contents show to be the class, or else the last.

    `kind` is None for messages, where the other columns are no features.
    """
    sheet = table.sheet
    spare = [column for column in table.spare(taken) if fold(sheet.header[column]) not in given.names]
    titled = [column for column in spare if heading(sheet.header[column]) in CLASS_TITLES]
    is_all_used = given.length == len(spare) - 1
    columns = [c for c in spare if c in titled or _may_be_class(sheet, c, is_all_used)] or spare
    if not columns:
        raise InputError("has no column left for the class", "Name it with --label.", sheet.name)
    candidates = _class_candidates(sheet, columns, titled, kind)
    if kind == "categorical" and not titled and given.length == len(columns) - 1:
        fitting = [column for column in columns if _example_fits(sheet, given, columns, column)]
        if len(fitting) == 1:
            # Against a title, the example only raises a doubt.
            is_settled = not sheet.has_header or fitting[0] in candidates
            candidates = fitting if is_settled else [*fitting, *candidates]
    if len(candidates) > 1:
        titles = [roles.name_of(sheet, column) for column in candidates[:6]]
        cause = f"cannot tell which column is the class: {in_prose(titles, 'or')}"
        raise InputError(cause, f"Name it, as in --label {option_text(titles[0])}.", sheet.name)
    return candidates[0]


def _example_fits(sheet: Sheet, given: Given, columns: Sequence[int], class_column: int) -> bool:
    """Whether, with this class, each of the example's values occurs in the column that it would be for."""
    features = [column for column in columns if column != class_column]
    return all(
        is_missing(value)
        or value in _values(sheet, column)
        or (truth_of(value) is not None and _is_yes_no(sheet, column))
        for value, column in zip(given.values, features, strict=True)
    )


def _may_be_class(sheet: Sheet, column: int, is_all_used: bool) -> bool:
    """Ids and frequencies are no classes. The names of the rows may be, in a table with a row for each."""
    if reason := roles.why_no_feature(sheet, column):
        return reason == "names" and is_all_used
    return not roles.may_weigh_rows(sheet, column) or _is_yes_no(sheet, column)


def _class_candidates(sheet: Sheet, columns: list[int], titled: list[int], kind: str | None) -> list[int]:
    """The columns that a reader might take for the class. `titled` are those with a title such as "class"."""
    last = columns[-1]
    possible = [column for column in columns if _could_be_class(sheet, column)]
    outcomes = [column for column in possible if _sounds_like_outcome(sheet, column)]
    words = [column for column in possible if _holds_words(sheet, column)]
    no_features = [
        column for column in words if kind is not None and not _may_be_feature(sheet, column, kind)
    ]
    if titled and kind is None:
        return _one_coding(sheet, titled)
    if titled:
        # Beside "survived", the class of a passenger is a feature.
        is_rival = last in no_features or (last in outcomes and heading(sheet.header[last]) != "y")
        return list(dict.fromkeys([*titled, last])) if is_rival else titled
    if no_features:
        # With several, the kind is wrong, and that is the more useful thing to say.
        return [last] if no_features[1:] and last in words else no_features
    if last in outcomes:
        return [last]
    if kind is None:
        return outcomes or possible or [last]
    rivals = outcomes or _rivals_of_last(sheet, last, possible, words, kind)
    if last not in possible and len(rivals or possible) == 1:
        return rivals or possible
    return list(dict.fromkeys([*(rivals if rivals or last in possible else possible), last]))


def _rivals_of_last(sheet: Sheet, last: int, possible: list[int], words: list[int], kind: str) -> list[int]:
    """The columns that look more like a class than the last one does."""
    groupings = [column for column in possible if heading(sheet.header[column]) in _GROUPINGS]
    is_yes_no = _is_yes_no(sheet, last)
    if groupings and last not in groupings and not is_yes_no:
        return groupings
    if _holds_words(sheet, last):
        return []
    if kind != "categorical":
        return words
    return [] if is_yes_no or roles.is_run(list(_values(sheet, last))) else words[-1:]


def _one_coding(sheet: Sheet, columns: list[int]) -> list[int]:
    """Just one of the columns, in words if any is, where they all split the rows alike."""
    groups = {tuple(fold(row.cells[column]) for column in columns) for row in sheet.rows}
    if all(len(_values(sheet, column)) == len(groups) for column in columns):
        return [max(columns, key=lambda column: _holds_words(sheet, column))]
    return columns


def _may_be_feature(sheet: Sheet, column: int, kind: str) -> bool:
    if kind == "categorical" or not _holds_words(sheet, column):
        return True
    return kind != "gaussian" and _is_yes_no(sheet, column)


def _sounds_like_outcome(sheet: Sheet, column: int) -> bool:
    words = words_of(sheet.header[column])
    if "".join(words) in _OUTCOMES or (words[1:] and words[0] == "is" and words[1] in _OUTCOMES):
        return True
    if words[1:] and words[-1] in CLASS_TITLES:
        return True
    return not _is_yes_no(sheet, column) and _values(sheet, column) == {"spam", "ham"}


def _features(table: Selection, class_column: int, kind: str, given: Given) -> list[int]:
    """Where a column may or may not be a feature, the new example settles it by giving it a value."""
    sheet, columns = table.sheet, []
    for column in table.spare([class_column]):
        reason = None if fold(sheet.header[column]) in given.names else roles.why_no_feature(sheet, column)
        if reason:
            table.leave_out(column, reason)
        else:
            columns.append(column)
    if given.length == len(columns):
        return columns
    for column in [c for c in columns if fold(sheet.header[c]) not in given.names]:
        others = [other for other in columns if other != column]
        if not others:
            break
        may_count = kind == "categorical" and _counts_combinations(sheet, column, [*others, class_column])
        if table.frequency is None and (may_count or _may_weigh_rows(sheet, column, others)):
            if not _is_frequency(sheet, column, [*others, class_column], kind, given):
                raise table.frequency_doubt(column, may_be_feature=True)
            table.frequency = column
        elif _is_total_of(sheet, column, others):
            table.leave_out(column, "the total of the others")
        elif _holds_names(sheet, column) and (kind != "categorical" or given.length == len(others)):
            table.leave_out(column, "names")
        elif roles.may_number_rows(sheet, column, is_trend_likely=False):
            if given.length != len(others):
                raise table.id_doubt(column)
            table.leave_out(column, "row numbers")
        else:
            continue
        columns = others
    return columns


def _may_weigh_rows(sheet: Sheet, column: int, others: Sequence[int]) -> bool:
    """Among the features a, b, c, ..., the column f is one more."""
    is_one_of_letters = all(len(sheet.header[other]) == 1 for other in (column, *others))
    return roles.may_weigh_rows(sheet, column) and not (is_one_of_letters and others[2:])


def _is_tabulated(sheet: Sheet, columns: Sequence[int]) -> bool:
    return len({tuple(row.cells[column] for column in columns) for row in sheet.rows}) == len(sheet.rows)


def _counts_combinations(sheet: Sheet, column: int, others: Sequence[int]) -> bool:
    """Whether the column holds the only numbers in a table that lists each combination of words once."""
    cells = sheet.cells(column)
    if not roles.whole_numbers(cells) or roles.is_run(list(set(cells))):
        return False
    return all(_holds_words(sheet, other) for other in others) and _is_tabulated(sheet, others)


def _is_frequency(sheet: Sheet, column: int, others: Sequence[int], kind: str, given: Given) -> bool:
    """Whether a column titled like frequencies can be nothing else."""
    if not roles.has_frequency_title(sheet.header[column]) or kind in ("multinomial", "gaussian"):
        return False
    return _is_tabulated(sheet, others) and (given.length is not None or not _is_yes_no(sheet, column))


def _is_total_of(sheet: Sheet, column: int, others: Sequence[int]) -> bool:
    if words_of(sheet.header[column])[:1] not in (["total"], ["sum"], ["totals"]):
        return False
    for row in sheet.rows:
        total, *terms = (parse_number(row.cells[c], ".") for c in (column, *others))
        if total is None or total.value != sum(term.value for term in terms if term):
            return False
    return True


def _holds_names(sheet: Sheet, column: int) -> bool:
    cells = sheet.cells(column)
    is_distinct = len(_values(sheet, column)) == len(cells) > 2
    return is_distinct and not any(cell[:1].isdigit() or is_number(cell) for cell in cells)


def same_value(cell: str, match_case: bool, mark: str = ".") -> str | Fraction:
    """What all the spellings of one value share: Sunny and sunny, or 1 and 1.0."""
    if number := parse_number(cell, mark):
        return number.value
    return " ".join(cell.split()) if match_case else fold(cell)


def _one_spelling(table: Selection, column: int, match_case: bool) -> list[str]:
    """Each cell in the commonest spelling of its value. A missing one is empty."""
    sheet = table.sheet
    counts = Counter(cell for cell in sheet.cells(column) if not is_missing(cell))
    mark = "," if any(parse_number(c, ",") and not parse_number(c, ".") for c in counts) else "."
    is_yes_no = _is_yes_no(sheet, column) and len(set(map(truth_of, counts))) == 2
    groups: dict[object, list[str]] = {}
    for cell in sorted(counts, key=lambda cell: (-counts[cell], cell != fold(cell), cell)):
        groups.setdefault(truth_of(cell) if is_yes_no else same_value(cell, match_case, mark), []).append(
            cell
        )
    title = roles.name_of(sheet, column)
    spelt: dict[str, str] = {}
    for cells in sorted(groups.values()):
        # As the genotypes AA, Aa and aa are.
        if any(cell == cell[0].upper() + cell[0].lower() and cell.isalpha() for cell in cells) and cells[1:]:
            cause = f"{in_prose(sorted(cells))} in column {title} may be different values"
            raise InputError(cause, "Give --match-case if they are, or else spell them alike.", sheet.name)
        if cells[1:]:
            table.notes.append(f"In the column {title}, {in_prose(cells[:5])} are one value.")
        spelt |= dict.fromkeys(cells, cells[0])
    return [spelt.get(cell, "") for cell in sheet.cells(column)]


def _labels(table: Selection, column: int, match_case: bool) -> list[str]:
    labels = _one_spelling(table, column, match_case)
    if len(set(labels)) > _MOST_CLASSES:
        cause = f"column {table.sheet.header[column]} has more than the limit of {_MOST_CLASSES} classes"
        raise InputError(cause, "Name the column of labels with --label.", table.sheet.name)
    return labels


def _refuse_words(sheet: Sheet, features: Sequence[int], kind: str) -> None:
    for column in features:
        if not _may_be_feature(sheet, column, kind):
            remedy = (
                "Use --kind categorical for named values, --text for messages, "
                "--label if it is the class, or --ignore."
            )
            cause = f"column {roles.name_of(sheet, column)} holds words, not numbers"
            raise InputError(cause, remedy, sheet.name)


def _refuse_dashes(sheet: Sheet, column: int) -> None:
    """Beside +, or as the opposite of a tick, a dash is plainly a value."""
    dashes = [row for row in sheet.rows if re.fullmatch("[-–—]+", row.cells[column])]
    if dashes and len(values := _values(sheet, column)) > 2 and "+" not in values:
        cause = f"the dash in column {roles.name_of(sheet, column)} may be a value, or may mean not known"
        raise InputError(cause, "Write NA if it is not known, or else a word.", sheet.place(dashes[0]))


def _entries(table: Selection, column: int, kind: str, match_case: bool) -> Sequence[Entry]:
    sheet = table.sheet
    cells, title = sheet.cells(column), roles.name_of(sheet, column)
    if kind == "categorical":
        _refuse_dashes(sheet, column)
        if missing := sum(map(is_missing, cells)):
            spellings = in_prose(sorted({cell or "empty" for cell in cells if is_missing(cell)}), "or")
            table.notes.append(
                f"In the column {title}, {missing:,} of the cells are not known ({spellings})."
            )
        return _one_spelling(table, column, match_case)
    if kind != "gaussian" and _is_yes_no(sheet, column):
        return [Fraction(bool(truth_of(cell))) for cell in cells]
    values = [number.value for number in table.numbers(column)]
    for row, value in zip(sheet.rows, values, strict=True):
        if value < 0 and kind != "gaussian":
            remedy = "For measurements, use --kind gaussian."
            raise InputError(f"a count in column {title} is negative", remedy, sheet.place(row))
    return values

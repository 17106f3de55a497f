"""Two spellings of one table give the same result, or a refusal."""

import csv
import random

import pytest
from workbooks import save_workbook

from symbayes.api.classify import classify
from symbayes.api.data import columns_for
from symbayes.errors import InputError, Source
from symbayes.expr.build import rational
from symbayes.model.reading import read_model

NUMBER_FORMATS = [(".", ""), (",", ""), (".", ","), (",", "."), (",", " "), (".", "'")]
SPELLINGS = 40


def respelt(rng, folder, header, rows, may_lack_header=False):
    """The table saved in a random way."""
    order = rng.sample(range(len(header)), len(header)) if not may_lack_header else range(len(header))
    case = rng.choice([str, str.upper, str.title])
    table = [[row[column] for column in order] for row in [header, *rng.sample(rows, len(rows))]]
    table = [[case(cell) if isinstance(cell, str) else cell for cell in row] for row in table]
    if may_lack_header and rng.random() < 0.5:
        del table[0]
    elif rng.random() < 0.3:
        table = [[rng.choice(["", "ID"]) if line == 0 else line, *row] for line, row in enumerate(table)]
    for _ in range(rng.randrange(3)):
        table.insert(rng.randrange(len(table)), [])
    if rng.random() < 0.3:
        table = [["Results of the spring survey"], [], *table]
    if (suffix := rng.choice(["csv", "csv", "csv", "xlsx", "ods"])) != "csv":
        return save_workbook(folder / f"table.{suffix}", Data=table)
    marks = str.maketrans(dict(zip(".,", rng.choice(NUMBER_FORMATS), strict=True)))
    typed = [
        [cell if isinstance(cell, str) else f"{cell:,}".translate(marks) for cell in row] for row in table
    ]
    with (path := folder / "table.csv").open(
        "w", newline="", encoding=rng.choice(["utf-8-sig", "utf-16"])
    ) as file:
        quoting = rng.choice([csv.QUOTE_MINIMAL, csv.QUOTE_ALL])
        csv.writer(file, delimiter=rng.choice(",;\t"), quoting=quoting).writerows(typed)
    return path


def agreeing(read, expected, spellings):
    """How many spellings were read. Each of the others was refused."""
    count = 0
    for path in spellings:
        try:
            found = read(path)
        except InputError:
            continue
        assert found == expected, path.read_bytes()[:600]
        count += 1
    return count


def measurement(rng):
    return rng.choice([rng.randrange(1, 900), rng.randrange(1, 99) * 100, rng.randrange(1, 900_000) / 100])


@pytest.mark.parametrize("seed", range(6))
def test_data_for_a_model(tmp_path, seed):
    rng = random.Random(seed)
    model = read_model(Source("model", "y[i] ~ Normal(dot(X[i], w), 1); find mle(w | y)"))
    rows = [
        [measurement(rng), rng.choice(["yes", "no"]), measurement(rng)] for _ in range(rng.randrange(4, 9))
    ]

    def read(data):
        columns = columns_for(model, data, {})
        titles = [title.lower() for title in columns.use.columns["X"]]
        pairs = zip(columns.values["y"].items, columns.values["X"].items, strict=True)
        return sorted(
            (rational(y), sorted(zip(titles, map(rational, x.items), strict=True))) for y, x in pairs
        )

    header = ["size", "smoker", "y"]
    expected = read(dict(zip(header, zip(*rows, strict=True), strict=True)))
    assert agreeing(read, expected, (respelt(rng, tmp_path, header, rows) for _ in range(SPELLINGS))) >= 30


@pytest.mark.parametrize("by_name", [True, False])
@pytest.mark.parametrize("kind", ["multinomial", "bernoulli", "categorical", "gaussian"])
def test_examples_to_classify(tmp_path, kind, by_name):
    rng = random.Random(f"{kind} {by_name}")
    draw = {
        "multinomial": lambda: rng.randrange(4),
        "bernoulli": lambda: rng.choice(["yes", "no"]),
        "categorical": lambda: rng.choice(["red", "green", "blue"]),
        "gaussian": lambda: rng.randrange(1, 9000) / 100,
    }[kind]
    header = ["left", "right", "label"]
    rows = [[draw(), draw(), label] for label in ["sick", "healthy"] * 5]
    point = dict(zip(header, rows[0][:2], strict=False)) if by_name else rows[0][:2]

    def read(table):
        results = classify(table, point, kind=kind, costs="1,4")
        return [(result.query.lower(), pytest.approx(result.value)) for result in results]

    expected = read(dict(zip(header, zip(*rows, strict=True), strict=True)))
    spellings = (respelt(rng, tmp_path, header, rows, may_lack_header=not by_name) for _ in range(20))
    assert agreeing(read, expected, spellings) > 15

import zipfile
from datetime import date
from fractions import Fraction

import pytest
import xlsxwriter
from workbooks import save_workbook

from symbayes import limits
from symbayes.errors import InputError
from symbayes.io.tables import Layout, read_table


@pytest.fixture(params=["xlsx", "ods"])
def path(request, tmp_path):
    return tmp_path / f"book.{request.param}"


def test_cells_are_read_as_they_are_shown(path):
    rows = [
        ["Week 3"],
        [],
        ["id", "x", "when", "ok"],
        [71.0, 0.1 + 0.2, date(2026, 10, 3), True],
        ["0072", 1.234],
    ]
    sheet = read_table(save_workbook(path, Data=rows), ["id"])
    assert [(row.line, row.cells) for row in sheet.rows] == [
        (4, ("71", "0.3", "2026-10-03", "TRUE")),
        (5, ("0072", "1.234", "", "")),
    ]


def test_a_stored_number_is_never_ambiguous_but_text_is(path):
    sheet = read_table(save_workbook(path, Data=[["x", "y"], [1.234, "1.234"], [900, "900"]]))
    assert [number.value for number in sheet.numbers(0)] == [Fraction(1234, 1000), 900]
    with pytest.raises(InputError, match="ambiguous"):
        sheet.numbers(1)


def test_the_sheet_is_found_by_its_titles_or_named(path):
    save_workbook(
        path, Notes=[["About these data"]], Spring=[["x"], [1]], Autumn=[["x", "y"], [2, 3]], Blank=[]
    )
    assert read_table(path, ["y"]).name.endswith("sheet Autumn")
    with pytest.raises(InputError, match=r"several sheets .*: Spring and Autumn"):
        read_table(path, ["x"])
    assert read_table(path, ["x"], layout=Layout(sheet="spring")).cells(0) == ["1"]
    with pytest.raises(InputError, match="Did you mean Spring"):
        read_table(path, layout=Layout(sheet="Sprung"))


def test_percentages_errors_and_hidden_sheets(tmp_path):
    with xlsxwriter.Workbook(path := tmp_path / "book.xlsx") as book:
        sheet = book.add_worksheet()
        sheet.write_row(0, 0, ["x", "y"])
        sheet.write(1, 0, 0.09, book.add_format({"num_format": "0%"}))
        sheet.write_formula(1, 1, "=1/0", None, "#DIV/0!")
        hidden = book.add_worksheet()
        hidden.write(0, 0, "x")
        hidden.hide()
    assert read_table(path, ["x"]).rows[0].cells == ("0.09", "#DIV/0!")


def test_size_is_limited_after_unpacking(path, monkeypatch):
    save_workbook(path, Data=[["x", "y"], [1, 2], [3, 4]])
    monkeypatch.setattr(limits, "WORKBOOK_CELLS", 5)
    with pytest.raises(InputError, match="limit of 5 cells"):
        read_table(path)
    monkeypatch.setattr(limits, "WORKBOOK_BYTES", 1_000_000)
    with zipfile.ZipFile(path, "a", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr("padding", b" " * 1_000_000)
    with pytest.raises(InputError, match="unpacks to more than the limit of 1 MB"):
        read_table(path)


def test_a_damaged_workbook_is_named(path):
    path.write_bytes(save_workbook(path, Data=[["x"], [1]]).read_bytes()[:300])
    with pytest.raises(InputError, match="not a workbook that can be read"):
        read_table(path)

from fractions import Fraction

import pytest

from symbayes.errors import InputError, Source
from symbayes.io.tables import csv_bytes, parse_table, read_table


def table(text, *known, **options):
    return parse_table(Source("data.csv", text), known, **options)


@pytest.mark.parametrize("known", [(), ("x", "y")])
@pytest.mark.parametrize(
    "text",
    [
        "x,y\n1.5,a\n-2,b\n",
        "X;Y\n1,5;a\n-2;b",
        "x\ty\n1,5\ta\n−2\tb\n",
        "sep=|\nx|y\n1.5|a\n-2|b\n",
        'x,y\n"1,5",a\n-2,b\n',
        "Heights, spring\nRoom 4, north\n\nx;y\n1,5;a\n-2,0;b\n",
        "Heights,,\n,,\n,x,y\n,1.5,a\n,,\n,-2,b\n,,\n",
        "Course:,Stats\nx,y\n1.5,a\n-2,b\n",
        ' x , y ,\n 1.5 , "a" ,\n\n-2,b\n',
        "x,y\n1.5,a\nx,y\n-2,b\n",
    ],
)
def test_every_way_of_saving_gives_the_same_table(text, known):
    sheet = table(text, *known)
    assert [number.value for number in sheet.numbers(sheet.column("x"))] == [Fraction(3, 2), -2]
    assert [row.cells[sheet.column("y")] for row in sheet.rows] == ["a", "b"]


@pytest.mark.parametrize("known", [(), ("x",)])
@pytest.mark.parametrize("text", ["x\n1.5\n2\n", "x\n1,5\n2\n", "x\n1,5\n2,0\n", "Heights\n\nx\n1,5\n2,0\n"])
def test_one_column(text, known):
    sheet = table(text, *known)
    assert sheet.header == ("x",)
    assert [number.value for number in sheet.numbers(0)] == [Fraction(3, 2), 2]


@pytest.mark.parametrize(
    ("cells", "values"),
    [
        (['"1,234"', "0.5"], [1234, Fraction(1, 2)]),
        (['"1,234"', '"0,5"'], [Fraction(1234, 1000), Fraction(1, 2)]),
        (['"1.234,5"', "1.000"], [Fraction(12345, 10), 1000]),
        (["1 234", "-$9"], [1234, -9]),
        (["0.5", "9 %"], [Fraction(1, 2), Fraction(9, 100)]),
        (["1.234", "1e-3"], [Fraction(1234, 1000), Fraction(1, 1000)]),
    ],
)
def test_a_column_settles_its_own_decimal_mark(cells, values):
    sheet = table("x,y\n" + "".join(f"{cell},a\n" for cell in cells))
    assert [number.value for number in sheet.numbers(0)] == values


def test_numbers_keep_their_spelling():
    assert [number.text for number in table("x;y\n0,90;a\n9%;b").numbers(0)] == ["0.90", "9%"]


@pytest.mark.parametrize(
    ("text", "says"),
    [
        ('x,y\n"1,234",a\n', "line 2: 1,234 in column x is ambiguous"),
        ("x,y\n1,a\n\nabc,b\n", "line 4: 'abc' in column x is not a number"),
        ("x,y\n1,a\n,b\n", "line 3: column x is empty"),
        ("x,y\n1,a\n2,5,b\n3,c\n", "line 3: has more cells"),
        ('x,y\n1,"a\n2,b\n', "line 2: a quotation mark is never closed"),
        ('x,y\n1,"a\n2,b\n3,c"\n', "line 2: .* look like rows"),
        ('x,y\n1,"a\n2,b\n3,"c" d\n', "line 2: a quotation mark is never closed"),
        ("x;y\n1.5;a\n2,5;b\n", "where the decimal mark is a point"),
        ("x,x\n1,2\n", "two columns called x"),
        ("u,v\n1,2\n", "no column called x"),
        ("\n,,\n", "is empty"),
    ],
)
def test_a_fault_is_named_with_its_line(text, says):
    with pytest.raises(InputError, match=says):
        sheet = table(text)
        sheet.numbers(sheet.column("x"))


@pytest.mark.parametrize(
    ("text", "messages"),
    [
        ('x\ty\na\t"See you\nb\tfree\na\tsaid "fine" to it\n', ["See you", "free", 'said "fine" to it']),
        ('x\ty\na\t"See you\nb\tfree\na\tsize 5"\n', ["See you", "free", 'size 5"']),
        ('x\ty\na\t"See\nyou"\nb\t"free\n', ["See\nyou", "free"]),
        ('y,x\n"Hi, Bo\nsee you",a\n', ["Hi, Bo\nsee you"]),
        ('x,y\na,"Hi Bo\nsee you, Ann"\nb,5" nail\n', ["Hi Bo\nsee you, Ann", '5" nail']),
    ],
)
def test_a_stray_quotation_mark_swallows_no_rows(text, messages):
    sheet = table(text, "y")
    assert sheet.cells(sheet.column("y")) == messages


def test_written_cells_are_no_formulas_and_read_back(tmp_path):
    cells = ("=1+1", "@home", "-x", "Ñuñez, José")
    (path := tmp_path / "out.csv").write_bytes(csv_bytes([list("abcde"), [*cells, -2]]))
    assert "'=1+1,'@home,'-x," in path.read_text("utf-8-sig")
    assert read_table(path).rows[0].cells == (*cells, "-2")

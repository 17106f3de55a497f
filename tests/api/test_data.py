from fractions import Fraction

import pytest
from workbooks import save_workbook

from symbayes.api.data import columns_for
from symbayes.api.derive import derive
from symbayes.errors import InputError, Source
from symbayes.expr.plain import source
from symbayes.model.reading import read_model

COUNTS = "x[i] ~ Poisson(r); find mle(r | x)"
TIMES = "x[i] ~ Exponential(r); find mle(r | x)"
COIN = "x[i] ~ Bernoulli(p); find mle(p | x)"
COLOURS = "x[i] ~ Choice(red: p, dark_blue: 1 - p); find mle(p | x)"
LINE = "y[i] ~ Normal(dot(X[i], w), 1); find mle(w | y)"


@pytest.fixture
def saved(tmp_path):
    def save(text):
        (path := tmp_path / "data.csv").write_text(text, "utf-8")
        return path

    return save


@pytest.fixture
def read(saved):
    def values(model, text, **options):
        columns = columns_for(read_model(Source("model", model)), saved(text), options)
        return {name: source(value) for name, value in columns.values.items()}

    return values


@pytest.mark.parametrize(
    ("model", "text", "x"),
    [
        (COUNTS, "3\n5\n3\n", "[3, 5, 3]"),
        (COUNTS, "-3\n5\n", "[-3, 5]"),
        (COUNTS, ",calls\n0,3\n1,5\n2,3\n", "[3, 5, 3]"),
        (COUNTS, "x\n3\nX\n5\n", "[3, 5]"),
        (COUNTS, "day x\nMon 3\nTue   5\n", "[3, 5]"),
        (COUNTS, "| day | x |\n|---|--:|\n| Mon | 3 |\n| Tue | 5 |\n", "[3, 5]"),
        (COIN, "no\nyes\nno\n", "[0, 1, 0]"),
        (COIN, "Yes\nno\nno\n", "[1, 0, 0]"),
        (COIN, "TRUE\nFALSE\n", "[1, 0]"),
        (COIN, "Y\nN\nN\n", "[1, 0, 0]"),
        (COIN, "Our poll\nanswer\nja\nnein\nanswer\nja\n", "[1, 0, 1]"),
        (COIN, "x\nfailure\nsuccess\n", "[0, 1]"),
        (COIN, "success\nfailure\nsuccess\n", "[1, 0, 1]"),
        (COLOURS, "Dark blue\nred\nred\n", "[dark_blue, red, red]"),
        (COUNTS, "x,Freq\n0,2\n1,0\n4,1\n", "[0, 0, 4]"),
        (COUNTS, "Häufigkeit;x;%\n2;0;67%\n1;1;33%\n3;Summe;100%\n", "[0, 0, 1]"),
        (COUNTS, "goals,frequency\n0,2\n1,1\n2,1\n", "[0, 0, 1, 2]"),
        (COIN, "x,count\nyes,2\nno,1\nTotal,3\n", "[1, 1, 0]"),
        (
            COUNTS,
            "day,x\nTOTAL:,10\nMon,3\nTue,5\nAverage,3.33\nWed,2\nMin,2\nStd. dev.,1.53\nn,3\n",
            "[3, 5, 2]",
        ),
        (COUNTS, "day,x\nMon,3\nTue,5\nWeek 1 total,8\nMon,1\nWeek 2 total,1\nGrand total,9\n", "[3, 5, 1]"),
        (COUNTS, "day,x\nMon,3\nTue,5\n,8\n", "[3, 5]"),
        (COUNTS, "day,x\nMon,3\nTue,5\nSource: the help desk\n", "[3, 5]"),
        (COUNTS, "name,x\nAnn,3\nMax,2\nMin,4\nBo,5\n", "[3, 2, 4, 5]"),
        (COUNTS, "rating,x\ngood,5\naverage,4\npoor,3\n", "[5, 4, 3]"),
        (COUNTS, "day,x\nMon,3\nTue,5\nSum of calls,8\nAll days,8\nx̄,4\n", "[3, 5]"),
        (COUNTS, ",0\n0,3\n1,5\n2,3\n", "[3, 5, 3]"),
        (COUNTS, "x\n2\n3\n5\n10\n", "[2, 3, 5, 10]"),
        (TIMES, "c;x\nA;1.200,5\nB;1.500\n", "[1200.5, 1500]"),
        (TIMES, "c;x;z\nA;1.200;0,5\nB;900;2\n", "[1200, 900]"),
        (TIMES, "x\n1 200\n1\u202f500\n12'000\n", "[1200, 1500, 12000]"),
        (TIMES, 'c,x\nA,"$1,200.50"\nB,$3\nC,"$1,20,000"\n', "[1200.50, 3, 120000]"),
        (TIMES, "c;x\nA;2,50 €\nB;3 €\n", "[2.50, 3]"),
        (TIMES, "x\n1.234\n2.510\n", "[1.234, 2.510]"),
    ],
)
def test_a_column_is_read_as_a_person_reads_it(read, model, text, x):
    assert read(model, text) == {"x": x}


@pytest.mark.parametrize(
    ("model", "text", "says", "options", "x"),
    [
        (COUNTS, "Mon,3\nTue,5\n", "no header", {"titles": "day,x"}, "[3, 5]"),
        (COUNTS, "a,b\n1,3\n7,5\n", "no column called x", {"titles": "a,x"}, "[3, 5]"),
        (COUNTS, "3\n5\nx\n2\n", "data above", {"skip_lines": "3"}, "[3, 5, 2]"),
        (COUNTS, "x\n3\nNA\n2\n", "missing value", {"skip_missing": True}, "[3, 2]"),
        (COUNTS, "NA\n3\n2\n", "missing value", {"skip_missing": True}, "[3, 2]"),
        (COUNTS, "x,n\n0,2\n3,1\n", "frequencies", {"frequency": "n"}, "[0, 0, 3]"),
        (TIMES, "x,No. of bulbs\n0.5,2\n3,1\n", "frequencies", {"frequency": "2"}, "[0.5, 0.5, 3]"),
        (COUNTS, "film,x\nUp,5\nTotal Recall,4\n", "summary", {"all_rows": True}, "[5, 4]"),
        (COUNTS, "x,x\n3,4\n", "two columns", {"ignore": "2"}, "[3]"),
        (COUNTS, "x,weight\n3,2\n5,1\n", "frequencies", {"frequency": "weight"}, "[3, 3, 5]"),
        (COUNTS, "x,matches\n0,2\n1,1\n2,1\n", "frequencies", {"frequency": "matches"}, "[0, 0, 1, 2]"),
        (COUNTS, "x,share\n0,0.5\n1,0.25\n2,0.25\n", "frequencies", {"ignore": "share"}, "[0, 1, 2]"),
        (COUNTS, "x,count\n1,2\n1,1\n", "frequencies", {"frequency": "count"}, "[1, 1, 1]"),
        (COIN, "x,people\nyes,3\nno,1\n", "frequencies", {"frequency": "people"}, "[1, 1, 1, 0]"),
        (COUNTS, "day,x\nMon,3\nTue,5\nTotal,9\n", "total or summary", {"skip_lines": "4"}, "[3, 5]"),
        (COUNTS, "name,x\nAnn,3\nBo,5\nMax,5\n", "total or summary", {"all_rows": True}, "[3, 5, 5]"),
        (
            COUNTS,
            "d,x\na,1\nb,2\nc,3\nd,4\ne,5\nÖsszesen,15\n",
            "sum of the others",
            {"skip_lines": [7]},
            "[1, 2, 3, 4, 5]",
        ),
        (TIMES, "c;x\nA;1.200\nB;900\n", "ambiguous", {"decimal": "comma"}, "[1200, 900]"),
        (TIMES, "x\n1.200\n1.500\n", "ambiguous", {"decimal": "point"}, "[1.200, 1.500]"),
        (TIMES, "x\n1,200\n1,500\n", "ambiguous", {"decimal": "point"}, "[1200, 1500]"),
        (TIMES, "c;x\nA;1,250\nB;900\n", "ambiguous", {"decimal": "point"}, "[1250, 900]"),
        (TIMES, "1,5\n2,5\n", "no header", {"decimal": "comma"}, "[1.5, 2.5]"),
        (TIMES, "x\n5%\n7\n", "not in %", {"skip_lines": "3"}, "[5%]"),
        (TIMES, "x\n$5\n€7\n", "not in \\$", {"skip_lines": "3"}, "[5]"),
        (COIN, "H\nH\nT\nH\n", "which value", {"positive": "H"}, "[1, 1, 0, 1]"),
        (COIN, "toss\nH\nH\nH\nT\n", "which value", {"positive": "H"}, "[1, 1, 1, 0]"),
        (COIN, "x\nH\nT\nH\n", "which value", {"positive": "h"}, "[1, 0, 1]"),
        (COIN, "heads\ntails\nheads\n", "which value", {"positive": "heads"}, "[1, 0, 1]"),
        (
            COIN,
            "heads\ntails\ntails\n",
            "header|which value",
            {"positive": "heads", "header": False},
            "[1, 0, 0]",
        ),
        (COUNTS, 'n,x\n"a,1\nb,2\nc",3\n', "look like rows", {"quotes": False, "ignore": "n"}, "[1, 2, 3]"),
    ],
)
def test_a_doubt_is_named_and_an_option_settles_it(read, model, text, says, options, x):
    with pytest.raises(InputError, match=says):
        read(model, text)
    assert read(model, text, **options) == {"x": x}


def test_a_value_spelt_like_the_variable_is_not_taken_for_its_title(read):
    for text in ("y\nn\ny\n", "y\nn\nn\n"):
        with pytest.raises(InputError, match="header or data"):
            read(COIN.replace("x", "y"), text)
    assert read(COIN.replace("x", "y"), "n\ny\ny\nn\n") == {"y": "[0, 1, 1, 0]"}


@pytest.mark.parametrize(
    "title", ["", "Unnamed: 0", "student_id", "PatientID", "#", "No.", "obs", "Row", "S/N"]
)
def test_an_id_is_no_predictor(read, title):
    assert read(LINE, f"{title},u,y\n1,4,2\n2,6,5\n3,7,7\n")["X"] == "[[4], [6], [7]]"


@pytest.mark.parametrize(
    ("text", "options", "design"),
    [
        ("hours,weight,y\n1,70,2\n2,82,5\n3,64,4\n", {}, "[[1, 70], [2, 82], [3, 64]]"),
        ("u,smoker,y\n4,No,2\n6,yes,5\n", {}, "[[4, 0], [6, 1]]"),
        ("u,kind,y\n4,non-smoker,2\n6,smoker,5\n", {}, "[[4, 0], [6, 1]]"),
        ("date,price,y\n2026-01-02,$4,2\n2026-01-03,$6,5\n", {}, "[[4], [6]]"),
        ("u,sex,y\n4,F,2\n6,M,5\n", {"features": "sex=f,u"}, "[[1, 4], [0, 6]]"),
        ("u,count,y\n4,2,2\n6,1,5\n", {"frequency": "count"}, "[[4], [4], [6]]"),
    ],
)
def test_predictors(read, text, options, design):
    assert read(LINE, text, **options)["X"] == design


@pytest.mark.parametrize(
    ("text", "says"),
    [
        ("u,sex,y\n4,F,2\n6,M,5\n5,M,5\n", "sex=m is 1"),
        ("u,colour,y\n4,red,2\n6,blue,5\n5,green,5\n5,red,1\n", "colour holds words"),
        ("u,mass,y\n4,5 kg,2\n6,6 kg,5\n5,7 kg,5\n5,8 kg,1\n", "mass holds words"),
        ("u,weight,y\n4,0.5,2\n6,2,5\n", "frequencies"),
        ("badge,u,y\n5001,4,2\n5002,6,5\n5003,7,7\n", "badge may only name"),
        ("student,u,y\n17,4,2\n4,6,5\n17,7,7\n", "student may only name"),
        ("date,u,y\n46024,4,2\n46035,6,5\n", "date may only name"),
        ("u,u,y\n4,1,2\n6,1,5\n", "two columns called u"),
    ],
)
def test_no_predictor_is_dropped_or_used_in_doubt(read, text, says):
    with pytest.raises(InputError, match=says):
        read(LINE, text)


def test_columns_of_different_lengths(read):
    model = "x[i] ~ Poisson(r); y[j] ~ Poisson(t r); find mle(r | x, y)"
    assert read(model, "x,y,t\n1,4,2\n2,5,\n3,,\n") == {"x": "[1, 2, 3]", "y": "[4, 5]", "t": "2"}


def test_a_missing_value_from_python_is_not_skipped():
    for missing in (None, float("nan")):
        with pytest.raises(InputError, match="line 2"):
            derive(COUNTS, {"x": [1, missing, 3]})
    assert derive(TIMES, {"x": [1.234, 900]})[0].exact == Fraction(2000, 901234)


def test_the_output_says_what_was_used_and_left_out(saved):
    results = derive(COUNTS, saved("Kicks\nx,count,note\n0,109,\n1,65,\n2,22,\n3,3,\n4,1,rare\nTotal,200,\n"))
    assert results[0].exact == Fraction(61, 100)
    text = " ".join(str(results).split())
    assert "From 5 rows of data.csv: x is the column x." in text
    assert "200 observations" in text
    assert "line 1 (above the table); line 8 (a summary); the column note (not used)" in text
    table = results.as_json()["table"]
    assert (table["rows"], table["observations"], table["frequency"]) == (5, 200, "count")
    assert [row["line"] for row in table["rows_left_out"]] == [1, 8]


@pytest.mark.parametrize("text", ["2,3,7\n", "x\n'2\n'3\n'7\n", "day,x (cm),y (kg)\na,2,1\nb,3,1\nc,7,2\n"])
def test_a_sample_along_a_line_or_kept_as_text_or_with_a_unit(read, text):
    assert read(COUNTS, text) == {"x": "[2, 3, 7]"}


@pytest.mark.parametrize(
    ("text", "says"),
    [
        ("day,x\nMon,2\nTue,3\nWed,7\nWeek,12\n", "may be a total"),
        ("x\n2\n3\n7\n\n12\n", "may be a total"),
        ("x,P(x)\n1,0.25\n5,0.75\n", "not as counts"),
        ("x,%\n1,25\n5,75\n", "not as counts"),
        ("x,tally\n1,///\n5,/\n", "not as counts"),
        ("x,cumulative frequency\n0,3\n2,8\n7,10\n", "not as counts"),
        ("shop,x\nCompany,18\nNorth,4\nSouth,5\nEast,9\n", "may be a total"),
        ("x\n4\n9999\n5\n", "missing value"),
        ("x\n2\n-999\n7\n", "missing value"),
    ],
)
def test_totals_shares_and_codes_are_not_taken_for_data(read, text, says):
    with pytest.raises(InputError, match=says):
        read(COUNTS, text)


@pytest.mark.parametrize("row", ["Points Possible,20", "Out of,20", "Example,100", "IQR,3"])
def test_a_row_that_is_named_as_no_observation_is_a_doubt(read, row):
    with pytest.raises(InputError, match="not an observation"):
        read(COUNTS, f"Student,x\n{row}\nAnn,12\nBob,15\nDi,18\n")


def test_counts_under_a_longer_title_are_offered_as_frequencies(read):
    with pytest.raises(InputError) as refusal:
        read(COUNTS, "x,Anzahl Spiele\n0,4\n1,7\n2,5\n")
    assert "--frequency" in refusal.value.remedy


@pytest.mark.parametrize(
    "column", ["4 5 9 18", "4.1 5.2 7.3 8.2 6.2", "1 2 6 3 2.64575131106459", "1 2 4 2.33333333333333 4 1"]
)
def test_statistics_with_no_word_under_their_column_are_a_doubt(tmp_path, column):
    save_workbook(path := tmp_path / "data.xlsx", Data=[["x"], *([float(cell)] for cell in column.split())])
    with pytest.raises(InputError, match="not an observation"):
        derive(TIMES, data=path)


def test_in_text_a_closing_mean_shows_by_its_digits(read):
    with pytest.raises(InputError, match="not an observation"):
        read(TIMES, "x\n1\n2\n4\n2.333333333\n")


def test_a_last_value_that_is_the_mean_by_chance_is_data(read):
    assert read(TIMES, "x\n4.8\n5.4\n5.0\n5.2\n5.1\n") == {"x": "[4.8, 5.4, 5.0, 5.2, 5.1]"}

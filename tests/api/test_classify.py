import json
from itertools import permutations

import pytest
from click.testing import CliRunner

from symbayes.api.classify import classify
from symbayes.classifying import positive_class
from symbayes.cli import application
from symbayes.engine.naive_bayes.examples import words_in
from symbayes.errors import InputError

MAIL = "free,prize,class\n2,1,spam\n1,1,spam\n0,1,ham\n0,0,ham\n1,0,ham\n"
WEATHER = "sky,wind,play\nsun,low,yes\nsun,high,no\nrain,low,yes\nrain,high,no\nsun,low,yes\n"
SIZES = "u,v,class\n1.0,2.0,a\n1.5,2.5,a\n2.5,1.0,a\n4.0,5.0,b\n5.0,4.5,b\n6.0,6.5,b\n"


@pytest.fixture
def run(tmp_path):
    def classified(table, predict, **options):
        (path := tmp_path / "table.csv").write_text(table, "utf-8")
        return classify(path, predict, **options)

    return classified


def posteriors(results):
    return [(result.query, result.value) for result in results]


def with_column(table, title, cells):
    return "".join(f"{cell},{line}\n" for cell, line in zip([title, *cells], table.splitlines(), strict=True))


def class_first(table):
    return "".join(",".join(line.rsplit(",", 1)[::-1]) + "\n" for line in table.splitlines())


@pytest.mark.parametrize(
    ("clean", "kind", "predict", "other"),
    [
        (MAIL, "multinomial", "1,1", MAIL.partition("\n")[2]),
        (SIZES, "gaussian", "3,3", SIZES.partition("\n")[2]),
        (WEATHER, "categorical", "sun,low", WEATHER.partition("\n")[2]),
        (MAIL, "multinomial", "1,1", class_first(MAIL.partition("\n")[2])),
        (MAIL, "multinomial", "1,1", class_first(MAIL).replace("class", "folder")),
        (SIZES, "gaussian", "3,3", class_first(SIZES).replace("class", "Target")),
        (WEATHER, "categorical", "sun,low", class_first(WEATHER).replace("play", "Klasse")),
        (WEATHER, "categorical", "sky=sun,wind=low", class_first(WEATHER)),
        (MAIL, "multinomial", "free=1,prize=1", with_column(MAIL, "doc", "12345")),
        (MAIL, "multinomial", "1,1", with_column(MAIL, "", "01234")),
        (MAIL, "multinomial", "1,1", with_column(MAIL, "post", "12345")),
        (MAIL, "multinomial", "1,1", with_column(MAIL, "Total", "32101")),
        (MAIL, "multinomial", "1,1", MAIL + "4,3,Total\n"),
        (MAIL, "multinomial", "1,1", MAIL + MAIL.partition("\n")[0]),
        (WEATHER, "categorical", "sun,low", with_column(WEATHER, "Day", ["D1", "D2", "D3", "D4", "D5"])),
        (
            WEATHER,
            "categorical",
            "sun,low",
            "sky,wind,play,Freq\nsun,low,yes,2\nsun,high,no,1\nrain,low,yes,1\nrain,high,no,1\n",
        ),
        (WEATHER, "categorical", "sun,low", WEATHER.replace("sun,high,no", "Sun.,ｈｉｇｈ,N")),
        (
            WEATHER,
            "categorical",
            "1,low",
            WEATHER.replace("sun,h", "1.0,h").replace("sun", "1").replace("rain", "2"),
        ),
    ],
)
def test_a_table_is_read_as_a_person_reads_it(run, clean, kind, predict, other):
    expected = run(clean, predict.replace("1,low", "sun,low"), kind=kind)
    assert posteriors(run(other, predict, kind=kind)) == posteriors(expected)


@pytest.mark.parametrize(
    ("table", "kind", "predict", "says", "options", "features"),
    [
        (class_first(WEATHER), "categorical", "sun,calm", "play or wind", {"label": "play"}, ("sky", "wind")),
        (
            WEATHER.replace("sky", "class").replace("play", "survived"),
            "categorical",
            "sun,low",
            "class or survived",
            {"label": "survived"},
            ("class", "wind"),
        ),
        (
            with_column(MAIL, "post", "12345"),
            "multinomial",
            "free=1",
            "post may only",
            {"ignore": "post"},
            ("free", "prize"),
        ),
        (
            with_column(MAIL, "count", "11213"),
            "multinomial",
            "free=1",
            "frequencies",
            {"frequency": "count"},
            ("free", "prize"),
        ),
        (
            with_column(SIZES, "weight", "112131"),
            "gaussian",
            "u=1",
            "frequencies",
            {"features": "weight,u"},
            ("weight", "u"),
        ),
        (
            "word,spam,ham\nfree,3,1\nlunch,0,4\n",
            "multinomial",
            "1,1",
            "a column for each class",
            {"label": "1"},
            ("spam", "ham"),
        ),
        (
            "sky,class,days\nsun,x,3\nsun,y,9\nrain,y,5\n",
            "categorical",
            "sky=sun",
            "frequencies",
            {"frequency": "days"},
            ("sky",),
        ),
        (
            "1.0,z.0,a\n" + SIZES.partition("\n")[2],
            "gaussian",
            "3,3",
            "header or data",
            {"skip_lines": "1"},
            ("V1", "V2"),
        ),
        (MAIL + "1,1,?\n", "multinomial", "1,1", "missing value", {"skip_missing": True}, ("free", "prize")),
        (WEATHER + WEATHER, "categorical", "sun,low", "header or data", {"header": True}, ("sky", "wind")),
        (
            "gene,class\nAA,x\nAa,y\naa,y\n",
            "categorical",
            "Aa",
            "different values",
            {"match_case": True},
            ("gene",),
        ),
    ],
)
def test_a_doubt_is_named_and_an_option_settles_it(run, table, kind, predict, says, options, features):
    with pytest.raises(InputError, match=says):
        run(table, predict, kind=kind)
    assert run(table, predict, kind=kind, **options).table.columns["features"] == features


@pytest.mark.parametrize(
    ("positive", "negative"),
    [
        ("spam", "ham"), ("Yes", "No"), ("1", "0"), ("1", "-1"), ("+1", "-1"), ("TRUE", "FALSE"), ("sick", "healthy"),
        ("flu", "healthy"), ("cat", "not cat"), ("not healthy", "healthy"), ("spam", "not_spam"), ("+", "-"), ("ja", "nein"),
    ],
)  # fmt: skip
def test_the_positive_class_is_known_by_its_name(positive, negative):
    assert positive_class([positive, negative]) == positive_class([negative, positive]) == positive


@pytest.mark.parametrize(
    "classes", [("cat", "dog"), ("1", "2"), ("spam", "fraud"), ("no", "maybe"), ("F", "M")]
)
def test_other_names_do_not_tell(classes):
    assert positive_class(classes) is None


def test_nothing_follows_from_the_order_of_the_rows(run):
    rows, shown = ["3,1,cat", "1,3,Dog", "1,1,dog"], set()
    for order in permutations(rows):
        table = "\n".join(["a,b,class", *order])
        with pytest.raises(InputError, match="which class is the positive one"):
            run(table, "2,0", kind="multinomial", costs="9,1")
        shown.add(str(run(table, "2,0", kind="multinomial", costs="1,9", positive="dog")))
    (text,) = shown
    assert "Decision: dog" in text and "The positive class is dog" in " ".join(text.split())


def test_a_stated_positive_class_overrules_the_usual_one(run):
    assert "Decision: ham" in str(run(MAIL, "1,1", kind="multinomial", costs="9,1"))
    assert "Decision: spam" in str(run(MAIL, "1,1", kind="multinomial", costs="9,1", positive="ham"))


@pytest.mark.parametrize(
    ("message", "words"),
    [
        ("मुफ़्त इनाम जीतें!", "मुफ़्त इनाम जीतें"),
        ("Don’t say 'free'.Now_2", "don't say free now 2"),
        ("STRASSE Straße İyi ｆｒｅｅ cafe\u0301", "strasse strasse iyi free café"),
        ("今天免费奖品", "今天 免费 奖品"),
        ("無料のプレゼント", "無料 の プレゼント"),
        ("สวัสดีครับ", "สวัสดี ครับ"),
        ("pri\xadze 👍 می\u200cخواهم", "prize میخواهم"),
    ],
)
def test_words_in_every_script(message, words):
    assert sorted(words_in(message).elements()) == sorted(words.split())


@pytest.mark.parametrize(
    ("table", "text"),
    [
        ("message,Label,notes\nfree prize,spam,new\nsee you,ham,old\nAll,ham,old\n", "message"),
        ('ham\t"see you\nspam\tfree prize\nham\tAll"\n', "2"),
        ('class,message\nspam,"free\nprize"\nham,"see, you"\nham,All\n', "message"),
        ("id,folder,message,length\n1,spam,free prize,10\n2,ham,see you,7\n3,ham,All,3\n", "message"),
    ],
)
def test_messages(run, table, text):
    assert str(run(table, "free", text=text)[0].exact) == "8/15"


def test_no_message_is_taken_for_a_summary(run):
    assert run("text,label\nsee you,0\nfree,1\nTotal,1\nmean,0\n", "free", text="text").table.rows == 4


def test_the_command_says_what_was_used_and_left_out(tmp_path):
    (path := tmp_path / "mail.csv").write_text(with_column(MAIL, "id", "12345") + "6,1,,ham\n")
    command = ["classify", str(path), "--kind", "multinomial", "--predict", "1,1", "--skip-missing"]
    text = " ".join(CliRunner().invoke(application(), command).stdout.split())
    assert (
        "From 5 rows of mail.csv: the class is the column class; the features are the columns free, prize."
        in text
    )
    assert "Left out: line 7 (a missing value); the column id (ids)." in text
    table = json.loads(CliRunner().invoke(application(), [*command, "--json"]).stdout)["table"]
    assert (table["rows"], table["columns"]) == (5, {"class": ["class"], "features": ["free", "prize"]})


@pytest.mark.parametrize(
    "table", ["yes,sun\nyes,sun\nno,rain\nno,sun\n", "sky,play\nsun,Yes\nsun,Y\nrain,no\nsun,N\n"]
)
def test_the_example_shows_which_column_is_the_class(run, table):
    assert run(table, "sun", kind="categorical")[0].value == pytest.approx(3 / 5)


def test_question_marks_are_no_class(run):
    with pytest.raises(InputError, match="missing value"):
        run(WEATHER + "sun,low,???\n", "sun,low", kind="categorical")


def test_an_example_in_another_order_is_refused(run):
    with pytest.raises(InputError, match="a value of wind"):
        run(WEATHER, "low,sun", kind="categorical")


@pytest.mark.parametrize("above", ["x1,x2,y\n", "Features,,Label\n"])
def test_a_second_row_of_titles_is_no_example(run, above):
    with pytest.raises(InputError, match="second row of titles"):
        run(above + WEATHER, "sun,low", kind="categorical")
    assert posteriors(run(above + WEATHER, "sun,low", kind="categorical", skip_lines="1")) == posteriors(
        run(WEATHER, "sun,low", kind="categorical")
    )


def test_a_dash_among_words_is_a_doubt_but_beside_a_plus_is_a_value(run):
    with pytest.raises(InputError, match="dash in column wind"):
        run(WEATHER + "sun,-,no\n", "sun,low", kind="categorical")
    signs = WEATHER.replace("low", "-").replace("high", "+")
    with_signs, with_words = (
        run(signs, "sun,-", kind="categorical"),
        run(WEATHER, "sun,low", kind="categorical"),
    )
    assert [result.value for result in with_signs] == [result.value for result in with_words]


def test_a_column_may_be_given_by_an_integer(run):
    by_number, by_title = (run(MAIL, "1,1", kind="multinomial", label=label) for label in (3, "class"))
    assert posteriors(by_number) == posteriors(by_title)

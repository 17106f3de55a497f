import json
from fractions import Fraction

import pytest
import sympy
from click.testing import CliRunner
from render.samples import needs_tex, pages_of

from symbayes.api.derive import derive
from symbayes.cli import application
from symbayes.errors import InputError
from symbayes.render.pdf import Latex

SICK = "sick ~ Bernoulli(1%); positive ~ Bernoulli(90% if sick else 9%); find P(sick | positive)"
COIN = "theta ~ Beta(a, b); k ~ Binomial(n, theta); find map(theta | k)"
CALLS = "x[i] ~ Poisson(rate); find mle(rate | x)"
LINE = "w[j] ~ Normal(0, 1); y[i] ~ Normal(dot(X[i], w), 1); find map(w | y)"


def run(*arguments):
    return CliRunner().invoke(application(), ["derive", *map(str, arguments)], catch_exceptions=False).stdout


def saved(folder, text, name="data.csv"):
    (folder / name).write_text(text, encoding="utf-8")
    return folder / name


def test_a_result_is_sympy_with_its_conditions():
    [result] = derive(COIN)
    a, b, k, n = sympy.symbols("a b k n")
    assert sympy.simplify(result.exact - (k + a - 1) / (n + a + b - 2)) == 0
    assert (result.query, result.value, result.kind) == ("map(theta | k)", None, "interior")
    assert not all(condition.subs({k: 0, n: 3, a: sympy.S.Half, b: 2}) for condition in result.conditions)


def test_results_show_themselves():
    results = derive(SICK)
    assert "Answer: 10/109 ≈ 0.09174" in str(results[0]) and str(results[0]) in str(results)
    assert r"\frac{10}{109}" in results._repr_markdown_()
    assert repr(results) == "[<Result P(sick | positive): 10/109>]"


def test_the_output_opens_with_the_model_and_its_conventions():
    opening = run("x[i] ~ Normal(mu, 4); find mle(mu | x = [1, 2])").partition("Find")[0]
    assert "xᵢ ~ Normal(μ, 4)" in opening and "takes the variance" in opening


def test_json():
    [result] = json.loads(run(SICK, "--json"))["results"]
    assert (result["exact"], result["value"], result["checked"]) == ("10/109", pytest.approx(10 / 109), True)
    assert all(step["latex"] and step["why"] for step in result["steps"])


def test_json_names_the_outcomes_of_a_table():
    model = "cab ~ Choice(blue: 1, green: 3); seen ~ Bernoulli(0.9 if cab = blue else 0.1)"
    [result] = derive(f"{model}; find posterior(cab | seen)").as_json()["results"]
    assert dict(zip(result["outcomes"], result["exact"], strict=True)) == {"blue": "3/4", "green": "1/4"}


@pytest.mark.parametrize(("format", "comment"), [("tex", "% symbayes: "), ("md", "<!-- symbayes: ")])
def test_each_result_follows_a_comment_from_which_it_can_be_derived(format, comment):
    lines = run(f"{SICK}; find P(positive)", "--format", format).split("\n")
    models = [line.removeprefix(comment).removesuffix(" -->") for line in lines if line.startswith(comment)]
    assert [[str(result.exact) for result in derive(model)] for model in models] == [
        ["10/109"],
        ["981/10000"],
    ]


@needs_tex
def test_the_tex_compiles():
    assert "0.09174" in pages_of(Latex().pdf(run(SICK, "--format", "tex")))[0]


def test_a_pdf_goes_to_a_file_that_only_force_replaces(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    assert run(SICK, "--format", "pdf") == "Wrote derivation.pdf\n"
    with pytest.raises(InputError, match="--force"):
        run(COIN, "--out", "derivation.pdf")
    assert "0.09174" in pages_of((tmp_path / "derivation.pdf").read_bytes())[0]
    run(COIN, "--out", "derivation.pdf", "--force")
    assert "Beta" in pages_of((tmp_path / "derivation.pdf").read_bytes())[0]


def test_a_model_may_be_a_file_with_any_name(tmp_path):
    assert derive(str(saved(tmp_path, SICK, "k=3 (old).txt")))[0].exact == sympy.Rational(10, 109)


@pytest.mark.parametrize(
    "name", ["modle.txt", "my models/coin (2).txt", "~/coin", "n=3.txt", r"C:\PROGRA~1\a.txt"]
)
def test_a_missing_file_is_not_taken_for_a_model(name):
    with pytest.raises(InputError, match="no such file"):
        derive(name)


@pytest.mark.parametrize(
    "text", ["x\n3\n5\n2\n", "Calls\n\nday;X\nMon;3\nTue;5\n\nWed;2\n", "calls\n3\n5\n2\n"]
)
def test_data_comes_from_a_column(tmp_path, text):
    assert derive(CALLS, saved(tmp_path, text))[0].exact == Fraction(10, 3)


def test_data_may_be_columns_by_name():
    assert derive(CALLS, {"x": [3, 5, 2]})[0].exact == Fraction(10, 3)
    assert derive(COIN, {"k": 0, "n": 3, "a": 2, "b": 2})[0].exact == Fraction(1, 5)
    assert derive("x[i] ~ Bernoulli(p); find mle(p | x)", {"x": [True, "no", "Yes"]})[0].exact == Fraction(
        2, 3
    )


def test_the_other_columns_form_the_design_matrix(tmp_path):
    results = derive(LINE, saved(tmp_path, "id,name,u,v,y\n1,a,1,0,2\n2,b,0,-2,5\n"))
    assert results[0].value == pytest.approx((1, -2))
    assert "X is the columns u, v" in str(results)


@pytest.mark.parametrize(
    ("model", "text", "says"),
    [
        (CALLS, "a,b\n1,2\n", "no column called x"),
        (CALLS, "x\n1\nNA\n3\n", "line 3"),
        (CALLS, "day,x\nMon,1\nTue,3\nTotal,5\n", "not an observation"),
        (CALLS, "x\n", "no rows"),
        ("x ~ Poisson(rate); find mle(rate | x)", "x\n1\n2\n", r"x\[i\]"),
        ("x[i] ~ Poisson(rate); find mle(rate | x = [1])", "x\n1\n2\n", "no query uses"),
        (LINE, "u,y\n1,2\nNA,3\n", "line 3"),
    ],
)
def test_data_that_cannot_be_used_is_never_ignored(tmp_path, model, text, says):
    with pytest.raises(InputError, match=says):
        derive(model, saved(tmp_path, text))


def test_several_estimates_are_each_named():
    model = "j ~ Poisson(a); k ~ Poisson(b); find mle(a, b | j = 2, k = 3)"
    assert "Answer: 2 for a and 3 for b" in run(model)


def test_the_figure_that_fits_is_shown_only_on_request():
    model = "theta ~ Beta(2, 2); k ~ Binomial(10, theta); find posterior(theta | k = 7)"
    [result] = derive(model)
    assert result.figure._repr_svg_().startswith("<svg") and "likelihood" in result.figure.svg
    assert "tikzpicture}[" in run(model, "--figure", "--format", "tex")
    assert "tikzpicture}[" not in run(model, "--format", "tex")
    assert derive(COIN)[0].figure is None

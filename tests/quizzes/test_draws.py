import statistics
from collections import Counter
from fractions import Fraction

import pytest

from symbayes.distributions.catalogue import FAMILIES
from symbayes.errors import InputError, Source
from symbayes.expr.build import number
from symbayes.expr.evaluate import evaluate
from symbayes.quizzes.authoring.draws import read_draws
from symbayes.quizzes.authoring.entries import read_entries
from symbayes.quizzes.authoring.formulas import Unfit
from symbayes.quizzes.stream import Stream
from symbayes.quizzes.values import as_prose, in_model


def drawn(text, count=200):
    draws = read_draws(read_entries(Source("draws.md", text)).mapping(), ["ask"], {})
    found = []
    for place in range(count):
        try:
            found.append(draws.draw(Stream(place)))
        except Unfit:
            continue
    return found


def printed(text):
    return {as_prose(values["v"]) for values in drawn(text)}


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("v: [1:4, no, 0.10, 010, 1e3, null, 1/3]", {"1:4", "no", "0.10", "010", "1e3", "null", "1/3"}),
        ("v: 80%..86% by 2%", {"80%", "82%", "84%", "86%"}),
        ("v: 0.5%..2% by 0.5%", {"0.5%", "1%", "1.5%", "2%"}),
        ("v: 0.10..0.20 by 0.05", {"0.10", "0.15", "0.20"}),
        ("```yaml\nv:\xa03\n```\n", {"3"}),
        ("v:\n\t- 3\n\t- 4", {"3", "4"}),
        ("x: [[4, 5]]\nv: [[x[2], max(x[1], 1)]]", {"5, 4"}),
        ("s: [{v: sample([3], 2)}]", {"3, 3"}),
        ("v: 0.1..0.3", {"0.1", "0.2", "0.3"}),
        ("v: -1..1", {"−1", "0", "1"}),
        ('v: "1..2"', {"1", "2"}),
        ("v: 1/4..3/4 by 1/4", {"1/4", "1/2", "3/4"}),
        ("v: 1..4 except 2, 3", {"1", "4"}),
        ("v: [1..2, 9]", {"1", "2", "9"}),
        ("n: 5\nv: n/2..n - 1", {"3", "4"}),
        ("p: 5%\nv: 1%..p - 2%", {"1%", "2%", "3%"}),
        ("p: 9%\nv: 1 - p", {"91%"}),
        ("p: 9%\nn: 200\nv: n * p", {"18"}),
        ("p: 0.1\nv: p + 0.2", {"0.3"}),
        ("k: 2\nv: k/6", {"1/3"}),
        ("v: round(sqrt(2), 2)", {"1.41"}),
        ("v: round(0.125, 2)", {"0.13"}),
        ("a: 3\nv: [[a, 2], [5, 6]]", {"3, 2", "5, 6"}),
        ("x: [[1, 2, 6]]\nv: mean(x)", {"3"}),
        ("v: [steel rod, well-made, wait..., $x^2$]", {"steel rod", "well-made", "wait...", "$x^2$"}),
        ("a: 3\nv: 'a'", {"a"}),
        ("a: 3\nv: a car", {"a car"}),
        ("v: sample([2%, 4%, 5%], 3, distinct = yes, sorted = yes)", {"2%, 4%, 5%"}),
        ("x: [[1, 2]]\nv: sample(Normal(10 x[i], sd = 0.001), 2, decimals = 1)", {"10.0, 20.0"}),
        ("v: sample(sample(7..7, 2), 2)", {"(7, 7), (7, 7)"}),
    ],
)
def test_a_rule_gives_exactly_these(text, expected):
    assert printed(text) == expected


def test_a_value_is_the_number_printed():
    (values,) = drawn("a: 1:4\nb: 010\nc: 0.10\nd: 2.5%\ne1: sample(Normal(0, 1), decimals = 2)", 1)
    assert [values[name].value for name in "abcd"] == [Fraction(1, 4), 10, Fraction(1, 10), Fraction(1, 40)]
    assert all(evaluate(value.node) == value.value for value in values.values())
    assert values["e1"].value == Fraction(values["e1"].text)


def test_rows_stay_together():
    rows = drawn("story:\n  - {unit: mm, mu: 1..2}\n  - {unit: kg, mu: 50..51}\ntwice: 2 mu")
    assert {(row["unit"], row["twice"].text) for row in rows} == {
        ("mm", "2"),
        ("mm", "4"),
        ("kg", "100"),
        ("kg", "102"),
    }


def test_changing_one_rule_leaves_the_other_values():
    first, second = drawn("a: 1..9\nb: 1..1000", 20), drawn("c: 1..5\na: sample(Poisson(3))\nb: 1..1000", 20)
    assert [values["b"] for values in first] == [values["b"] for values in second]


@pytest.mark.parametrize(
    ("text", "says"),
    [
        ("size: 5\nv: sise + 1", "line 2: sise is not drawn(.|\n)*Did you mean size"),
        ("v: 1..m", "m is not drawn"),
        ("v: 9..1", "empty"),
        ("v: 1..9 by 0", "step"),
        ("v: 1-5", r"Write 1\.\.5"),
        ("v: 1, 2, 3", "neither a list nor a number"),
        ("v: [1,000, 2,000]", "comma"),
        ("v: [0,5, 0,7]", "comma"),
        ("v: sqrt(2)", "round"),
        ("v:", "nothing to draw"),
        ("v: 1\nv: 2", "twice"),
        ("false alarm: 2", "cannot be a name"),
        ("ask: 2", "already means"),
        ("s: [{a: 1, b: 2}, {a: 1}]", "b is in only one"),
        ("v: sample(Normal(0, 1), 5)", "decimals"),
        ("v: sample(Poison(3), 5)", "Poisson"),
        ("v: sample(Poisson(3), 5, decimal = 1)", "Did you mean decimals"),
        ("p: 1.5\nv: sample(Bernoulli(p), 5)", "between 0 and 1"),
        ("v: sample(Poisson(3), 5000)", "1,000"),
        ("v: sample(sample(sample(1..9, 900), 900), 900)", "limit"),
        ("v: sample(Binomial(10^9, 0.5))", "limit"),
        ("v: &a 1\nw: *a", "anchors"),
        ("v: {{ n }} people", "quotes"),
        ("v:\n  - 1\nw:\n\t- 1", "tabs"),
        ("v: " + "[" * 5000 + "]" * 5000, "nest"),
    ],
)
def test_a_mistaken_rule_gets_a_message(text, says):
    with pytest.raises(InputError, match=says):
        drawn(text, 1)


def test_streams_and_samplers_never_change():
    assert [Stream("1", "0042", "beta-map", 1).below(1000), (Stream("é") / "n").below(1000)] == [565, 412]
    text = """
    a: 1..100
    b: [x, y, z]
    c: sample(Normal(10, 4), 2, decimals = 2)
    d: sample(Poisson(4), 3)
    f: sample(Beta(2, 5), decimals = 3)
    g: sample(Binomial(20, 0.3))
    """
    assert [in_model(value) for value in drawn(text, 1)[0].values()] == [
        "49",
        "y",
        "[8.84, 10.89]",
        "[8, 3, 1]",
        "0.211",
        "5",
    ]


def test_streams_with_different_names_differ():
    assert Stream("1", "23").below(2**64) != Stream("12", "3").below(2**64)
    assert min(Counter(Stream(n).below(4) for n in range(2000)).values()) > 440


@pytest.mark.parametrize(
    ("family", "args"),
    [
        *[("Bernoulli", ["0.3"]), ("Binomial", [9, "0.3"]), ("Geometric", ["0.3"]), ("Poisson", [4])],
        *[("NegativeBinomial", [3, "0.4"]), ("Hypergeometric", [20, 7, 6]), ("BetaBinomial", [8, 2, 3])],
        *[("Uniform", [2, 5]), ("Beta", ["0.5", 3]), ("Gamma", [3, 2]), ("InverseGamma", [12, 3])],
        *[("Exponential", [4]), ("Normal", [1, 9]), ("LogNormal", [1, "0.1"]), ("Laplace", [1, 2])],
        *[("Pareto", [2, 20]), ("StudentT", [12, 1, 2])],
    ],
)
def test_samplers_follow_the_families_conventions(family, args):
    stream, declared, exact = Stream(family), FAMILIES[family], [Fraction(arg) for arg in args]
    sample = [declared.sampler(stream, *map(float, exact)) for _ in range(3000)]
    mean, variance = (
        float(evaluate(declared.formula(text, [number(arg) for arg in exact])))
        for text in (declared.mean, declared.variance)
    )
    assert statistics.fmean(sample) == pytest.approx(mean, abs=4 * (variance / len(sample)) ** 0.5)
    assert statistics.pvariance(sample) == pytest.approx(variance, rel=0.2)

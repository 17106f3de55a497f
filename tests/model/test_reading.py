import pytest

from symbayes import InputError, Refusal, SymbayesError
from symbayes.expr.plain import source
from symbayes.model.problems import pose, problem_text
from symbayes.model.ranges import domain_of
from symbayes.model.reading import read_model


def posed(text):
    model = read_model(text)
    return pose(model, model.queries[0])


def test_statements_come_in_any_order():
    model = read_model("find P(b | a); b ~ Bernoulli(q if a else 0); q = 1 - p; a ~ Bernoulli(p)")
    assert list(model.variables) == ["a", "b"]
    assert source(model.variables["b"].distribution) == "Bernoulli(1 - p if a else 0)"


@pytest.mark.parametrize(
    ("typed", "args"),
    [
        ("Normal(0, sd = s)", ["0", "s^2"]),
        ("normal(precision = t, mean = 1)", ["1", "1/t"]),
        ("Gamma(2, scale = 3)", ["2", "1/3"]),
        ("Bernoulli(odds = r)", ["r/(1 + r)"]),
    ],
)
def test_named_arguments_become_the_familys_own(typed, args):
    assert list(map(source, read_model(f"x ~ {typed}").variables["x"].distribution.args)) == args


@pytest.mark.parametrize(
    ("text", "counts"),
    [
        ("x[i] ~ Poisson(r)", {"x": "n"}),
        ("x[i] ~ Binomial(n, p)", {"x": "n_x"}),
        ("x[i] ~ Poisson(r); y[i] ~ Poisson(r)", {"x": "n_x", "y": "n_y"}),
        ("w[j] ~ Normal(0, 1); y[i] ~ Normal(dot(X[i], w), 1)", {"w": "d", "y": "n"}),
    ],
)
def test_what_a_count_is_called(text, counts):
    model = read_model(text)
    assert {name: model.count_of(name) for name in model.variables} == counts


@pytest.mark.parametrize(
    ("text", "name", "domain"),
    [
        ("k ~ Binomial(n, p)", "p", "a number between 0 and 1"),
        ("x ~ Normal(0, s^2)", "s", "a number above 0"),
        ("c ~ Multinomial(9, [t^2, 2 t (1 - t), (1 - t)^2])", "t", "a number between 0 and 1"),
        ("x ~ Bernoulli(t/4)", "t", "a number between 0 and 4"),
        ("x ~ Normal(m, 1); assume 2 < m <= 3", "m", "a number between 2 and 3"),
    ],
)
def test_a_symbol_takes_its_domain_from_its_uses(text, name, domain):
    assert str(domain_of(read_model(text), name)) == domain


def test_a_problem_reads_back_from_its_own_text():
    text = "cab ~ Choice(blue: 15%, green: 85%); x ~ Bernoulli(0.8 if cab = blue else 0.2); find P(cab = blue | x)"
    assert problem_text(posed(text)) == text


@pytest.mark.parametrize(
    ("text", "line", "said"),
    [
        ("p = 1/2\nk ~ Binomail(10, p)", 2, "Did you mean Binomial?"),
        ("k ~ Binomial(10)", 1, "Write Binomial(n, p)."),
        ("x ~ Normal(0, sdd = 1)", 1, "Did you mean sd?"),
        ("x = Bernoulli(1/2)", 1, "follows ~"),
        ("x ~ Bernoulli(1/2)\nx ~ Bernoulli(1/3)", 2, "declared twice"),
        ("a ~ Bernoulli(b)\nb ~ Bernoulli(a)", 1, "depend on each other"),
        ("sick ~ Bernoulli(1%)\nfind P(sik)", 2, "Did you mean sick?"),
        ("c ~ Choice(blue, green)\nfind P(c = bleu)", 2, "Did you mean blue?"),
        ("c ~ Choice(a: 0.5, b: 0.6)\nfind P(c = a)", 1, "sum to 1.1"),
        ("sick ~ Bernoulli(120%)\nfind P(sick)", 1, "between 0 and 1"),
        ("x ~ Normal(0, sd = -2)\nfind E(x)", 1, "above 0"),
        ("x[i] ~ Poisson(r)\nfind mle(r | x = [1, 2], n = 3)", 2, "x has 2 values, but n is 3"),
        ("x ~ Poisson(r)\nfind mle(r | x = [1, 2])", 2, "x[i] ~"),
        ("x ~ Poisson(r)\nfind E(r | x = 2)", 2, "Give it a prior"),
        ("x ~ Poisson(2)\nfind P(x = 1) by tre", 2, "Did you mean tree?"),
        ("p ~ Normal(1/2, 1)\nk ~ Binomial(3, p)\nfind E(p | k = 1)", 2, "truncate"),
        ("s^2 ~ InverseGamma(1, 1)", 1, "a name"),
    ],
)
def test_a_mistake_gets_its_line_a_caret_and_a_remedy(text, line, said):
    with pytest.raises(InputError) as caught:
        posed(text)
    message = str(caught.value)
    assert message.startswith(f"model, line {line}:")
    assert "^" in message
    assert said in message


@pytest.mark.parametrize(
    "text",
    [
        "k ~ Binomial(3, p); find mle(p | k = 5)",
        "x[i] ~ Poisson(r); find mle(r | x = [1, 2.5])",
        "x[i] ~ Bernoulli(p); find mle(p | n = 3, sum(x) = 4)",
    ],
)
def test_impossible_data_are_named(text):
    with pytest.raises(Refusal, match="impossible"):
        posed(text)


def test_limits_are_refused_before_any_work():
    doubling = "; ".join(f"a{k + 1} = a{k} + a{k}" for k in range(60))
    for text in ("x ~ Poisson(9^9^9^9); find P(x = 1)", "x ~ Poisson(9^9^9); find P(x = 1)", doubling):
        with pytest.raises(SymbayesError, match="large"):
            posed(text)

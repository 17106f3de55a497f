"""Input means what a statistician means by it, or is refused with the ways to write each reading."""

import re
from fractions import Fraction

import pytest

from symbayes import InputError, SymbayesError, derive
from symbayes.expr.plain import source
from symbayes.model.problems import pose, problem_text
from symbayes.model.queries import read_query
from symbayes.model.reading import read_model

DIE = "die ~ Choice(1..6); "
CAB = "cab ~ Choice(blue: 1, green: 1, red: 2); size ~ Choice(big, small); "
EVENTS = "A ~ Bernoulli(0.3); B ~ Bernoulli(0.4); "
COUNTS = "x[i] ~ Poisson(r); "
COIN = "theta ~ Beta(2, 2); k ~ Binomial(10, theta); "


def posed(text):
    model = read_model(text)
    return pose(model, model.queries[0])


def assert_refused(text, said):
    with pytest.raises(SymbayesError, match=re.compile(said, re.DOTALL)) as caught:
        posed(text)
    assert caught.value.at.line == 1
    assert caught.value.remedy


@pytest.mark.parametrize(
    ("text", "answer"),
    [
        (DIE + "find P(die = 1 or 2 or 3)", "1/2"),
        (DIE + "find P(6 = die or 5)", "1/3"),
        (DIE + "find P(die = (1 or 2))", "1/3"),
        (DIE + "find P(die != 1 or 2)", "2/3"),
        (DIE + "find P(die < 2 or > 5)", "1/3"),
        (DIE + "find P(die = 4 or more)", "1/2"),
        (DIE + "find P(die not in {1, 2})", "2/3"),
        (DIE + "find P(die in 1..6 except 2)", "5/6"),
        (DIE + "find P(die = 6 given die in [2, 4, 6])", "1/3"),
        (DIE + "find P(die = 7)", "0"),
        (DIE + "evens = {2, 4, 6}; find P(die in evens)", "1/2"),
        (DIE + "high = die > 4; find P(die = 1 or high)", "1/2"),
        (DIE + "win ~ Bernoulli(0.9 if die = 5 or 6 else 0); find P(win)", "3/10"),
        (DIE + "w ~ Evidence(die = 5 or 6, ratio = 2); find P(die = 6 | w)", "1/4"),
        (DIE + "assume die = 5 or 6; find E(die)", "11/2"),
        (CAB + "find P(cab = blue or green)", "1/2"),
        (CAB + "find P(cab = blue or big)", "5/8"),
        (CAB + "says ~ Bernoulli(0.8 if blue else 0.2); find P(blue | says)", "4/7"),
        (EVENTS + "find P(A B)", "3/25"),
        (EVENTS + "find P(A ∩ Bᶜ)", "9/50"),
        (EVENTS + "find P(A' | B)", "7/10"),
        ("x ~ Uniform(0, 4); find P(x in [1, 2])", "1/4"),
        ("x ~ Normal(μ = 1, σ² = 4); find Var(x)", "4"),
        ("x ~ Normal(0, variance = sigma); sigma = 4; find Var(x)", "4"),
        ("x ~ Normal(0, sigma^2); sigma^2 = 4; find Var(x)", "4"),
        ("x ~ Exponential(mean = 5); find E(x)", "5"),
        ("k ~ Binomial(10, pi); find mle(pi | k = 3)", "3/10"),
        ("v ~ Choice(a, e, o); find P(v = e)", "1/3"),
        (COUNTS + "find mle(r | x[i] = [1, 2])", "3/2"),
        ("k ~ Poisson(2 [1 - p]); p = 1/4; find E(k)", "3/2"),
    ],
)
def test_it_means_what_a_statistician_means(text, answer):
    assert derive(text)[0].exact == Fraction(answer)
    assert derive(problem_text(posed(text)))[0].exact == Fraction(answer)


@pytest.mark.parametrize(
    ("text", "said"),
    [
        (DIE + "find P(die)", "not an event.*posterior"),
        (DIE + "find P(die = 1 and 2)", r"cannot be both.*in \{1, 2\}"),
        (DIE + "find P(die = 5, 6)", r"in \{5, 6\}"),
        (DIE + "find P(die < 2 or 6)", "die < 2 or die = 6"),
        (DIE + "find P(not die = 1 or 2)", "2 is not an event"),
        (DIE + "find P(die in [2, 5])", r"\{2, 5\}.*2 <= die <= 5"),
        (DIE + "find P(die = 1-3)", r"1\.\.3"),
        (DIE + "find P(die = 5/6)", "not an outcome"),
        (DIE + "find P(die = 2 | die = even)", "even is not an outcome"),
        (DIE + "find P(5 < die < 2)", "nothing lies between"),
        (DIE + "find P(die = [1, 2])", "one value"),
        (DIE + "w ~ Bernoulli(0.9 if die else 0)", "not an event"),
        ("c ~ Categorical([0.2, 0.8]); y ~ Bernoulli(0.9 if c = 0 else 0.1)", "outcomes are 1, 2"),
        (CAB + "find P(cab = big)", "big is not an outcome of cab"),
        (CAB + "find P(cab = 1)", "1 is not an outcome of cab"),
        (CAB + "find P(cab > blue)", "no order"),
        (CAB + "k ~ Poisson(2 cab)", "labels, not numbers"),
        (EVENTS + "find P(A = heads)", "yes .* or no"),
        (EVENTS + "find P(A + B)", "not an event"),
        (COUNTS + "find mle(r | x = 1..4)", "which entries"),
        (COUNTS + "find mle(r | x = 3, 5, 2)", r"x = \[3, 5, 2\]"),
        (COUNTS + "find mle(r | x[i] = 3)", "which draws"),
        (COUNTS + "find mle(r | x[0] = 3)", "count from 1"),
        (COUNTS + "find mle(r | x = [1, 2, NA])", "NA is not defined"),
        (COUNTS + "find mle(r | x = [3 -1, 2])", "commas"),
        (COUNTS + "find mle(r | x = [0 x 3, 1 x 2])", "write the list out"),
        (COUNTS + "d = [1]*7 + [0]*3; find mle(r | x = d)", "write the list out"),
        (COUNTS + "find mle(r | x = [1, 2], mean(x) = 5)", r"makes mean\(x\) 1.5"),
        (COUNTS + "find mle(r | n = 2, mean(x) = 5, sum(x) = 4)", r"makes mean\(x\) 2"),
        (COUNTS + "find mle(r | n = 1.000, sum(x) = 5)", "1000 for thousands"),
        ("x[i] ~ Choice(1: p, 2: 1 - p); find mle(p | x = [1, 3])", "x cannot be 3"),
        ("x = [1, 2]; y[i] ~ Normal(w x, 1)", r"cannot be a list.*x\[i\]"),
        (DIE + "find P(die = 6 | die = high)", "high is not defined"),
        ("x ~ Normal(5, 1); find P(x > mean)", "mean is not defined"),
        ("x ~ Poisson(r); find mle(r | sum(x) = 3)", r"one draw.*x\[i\]"),
        ("k ~ Binomial(100, 0.5); find P(k > 60%)", "not a percentage"),
        (COUNTS + "find mle(r | x = [5 g, 6 g])", "no unit"),
        ("a = b = 2; t ~ Beta(a, b)", "one equals sign"),
    ],
)
def test_a_wrong_type_is_refused(text, said):
    assert_refused(text, said)


@pytest.mark.parametrize(
    ("law", "said"),
    [
        ("Jeffreys", r"unknown distribution Jeffreys.*Density\(1/theta"),
        ("flat", "unknown distribution flat"),
        ("uniform", r"Uniform\(low, high\)"),
        ("1/2 if c else Vague", "unknown distribution Vague"),
        ("1/theta", "not a distribution"),
        ("c", "theta = c"),
        ("c + noise", "noise has no distribution"),
        ("Choice(6)", r"Choice\(1\.\.6\)"),
        ("Choice(1:6)", r"Choice\(1\.\.6\)"),
        ("Choice(a: 1, a: 2)", "weight twice"),
        ("Choice(light blue, dark blue)", "light_blue"),
        ("Choice(18-25: 1, 26-40: 3)", r"18\.\.25"),
        ("Choice(0..1: 1, 2: 3)", "a range is not one value"),
        ("Choice(30%: red, 70%: blue)", "before its colon"),
        ("Density(2 x, 0, 1)", "Did you mean theta where it has x"),
    ],
)
def test_what_follows_the_tilde_is_a_distribution(law, said):
    assert_refused(f"c ~ Bernoulli(1/2); theta ~ {law}", said)


@pytest.mark.parametrize(
    ("law", "other", "own"),
    [
        *(
            (f"Normal(0, {name})", f"sd = {name}", f"variance = {name}")
            for name in (
                "sigma",
                "s",
                "sd",
                "sigma_0",
                "noiseSD",
                "sigma[i]",
                "sigma/sqrt(m)",
                "sqrt(v)",
                "2/sqrt(m)",
            )
        ),
        ("Normal(0, tau)", "precision = tau", "variance = tau"),
        ("LogNormal(0, sigma)", "sd = sigma", "variance = sigma"),
        ("Exponential(mu)", "mean = mu", "rate = mu"),
        ("Exponential(1/rate)", "scale = 1/rate", "rate = 1/rate"),
        ("Gamma(a, scale)", "scale = scale", "rate = scale"),
        ("Gamma(a, mean)", "rate = a/mean", "rate = mean"),
        ("Laplace(0, rate)", "scale = 1/rate", "scale = rate"),
        ("StudentT(5, 0, sigma^2)", "scale = sqrt(sigma^2)", "scale = sigma^2"),
        ("Bernoulli(log_odds)", "logit = log_odds", "p = log_odds"),
        ("Geometric(mean)", "p = 1/mean", "p = mean"),
    ],
)
def test_a_name_that_says_another_parameterization_gets_both_readings(law, other, own):
    with pytest.raises(InputError) as caught:
        read_model(f"x[i] ~ {law}")
    start = law[: max(law.rfind(", ") + 2, law.index("(") + 1)]
    laws = []
    for named in (other, own):
        assert f"write {named}." in caught.value.remedy
        laws.append(read_model(f"x[i] ~ {start}{named})").variables["x"].distribution)
    assert laws[0] != laws[1]


@pytest.mark.parametrize(
    "law",
    [
        *(f"Normal(mu, {v})" for v in ("4", "v", "sigma2", "sigma_sq", "s^2/m", "1/tau", "s*s", "prior_var")),
        *("Poisson(mean)", "Exponential(1/mu)", "Exponential(mean_rate)", "Gamma(a, a/mu)", "Beta(b, a)"),
        *("Bernoulli(odds/(1 + odds))", "Beta(mu phi, (1 - mu) phi)", "Cauchy(0, sigma)"),
    ],
)
def test_a_name_that_fits_its_place_is_taken(law):
    assert not read_model(f"x ~ {law}").variables["x"].distribution.written


def test_a_key_keeps_the_meaning_that_its_answers_were_derived_with():
    assert read_model("x[i] ~ Normal(m, s)", stored=True).symbols == ("m", "s", "n")


@pytest.mark.parametrize(
    ("text", "said"),
    [
        ("lambda ~ Gamma(2, 1); k ~ Poisson(lamda)", "Did you mean lambda"),
        ("lambda ~ Gamma(2, 1); k ~ Poisson(lam)", "Did you mean lambda"),
        ("lambda ~ Gamma(2, 1); k ~ Poisson(r); find E(k)", "nothing uses the prior of lambda"),
        ("sick ~ Bernoulli(1%); pos ~ Bernoulli(90% if Sick else 9%)", "Did you mean sick"),
        (COIN + "next ~ Bernoulli(thetta)", "Did you mean theta"),
        ("N = 10; k ~ Binomial(n, p)", "Did you mean N"),
        ("t = 3; x ~ Exponential(1); find P(x > T)", "Did you mean t"),
        ("n = 5; p = 0.1; k ~ Poisson(np)", "write n p"),
        ("x ~ Normal(100, 225); find P(x > 130 points)", "points is not defined"),
        ("trials = 10; k ~ Binomial(n, p); find mle(p | k = 3)", "nothing uses the value of trials"),
        ("sd = 3; x ~ Normal(0, 1); find Var(x)", "nothing uses the value of sd"),
        (COIN + "level = 90%; find interval(theta | k = 3)", "after the bar"),
        (COIN + "find interval(theta | k = 3, level = 90%, level = 95%)", "two values"),
        ("e ~ Normal(0, 1); k ~ Poisson(e^t)", r"exp\("),
        ("i ~ Choice(1..3); x[i] ~ Poisson(r)", "both an index and a name"),
        ("theta ~ Beta(2, 2); k ~ Binomial(10, p); find map(theta | k = 3)", "k does not depend on theta"),
        ("theta ~ Beta(2, 2); k ~ Binomial(10, 0.5); find E(theta | k = 3)", "k does not depend on theta"),
        (COIN + "j ~ Binomial(10, p); find E(theta | k = 3, j = 4)", "j does not depend on theta"),
        (COIN + "next ~ Bernoulli(p); find P(next | k = 3)", "whether p is meant"),
        ("x ~ Poisson(a); y ~ Poisson(b); find mle(a | y = 2)", "y does not depend on a"),
        ("k ~ Binomial(10, p); find mle(p)", "needs data"),
    ],
)
def test_a_name_that_cuts_the_model_apart_is_refused(text, said):
    assert_refused(text, said)


@pytest.mark.parametrize(
    ("text", "answer"),
    [
        (EVENTS + "find P(A | B)", "3/10"),
        ("A ~ Bernoulli(p); B ~ Bernoulli(q); find P(A | B)", "p"),
        (DIE + "coin ~ Bernoulli(1/2); find P(die = 6 | coin)", "1/6"),
        ("x ~ Normal(3, 1); y ~ Exponential(1); find E(x | y = 1)", "3"),
        ("x ~ Poisson(a); y ~ Poisson(b); find E(x | y = 1)", "a"),
        ("n = 10; k ~ Binomial(10, p); find mle(p | k = 3)", "3/10"),
        ("late ~ Bernoulli(rate); find P(late)", "rate"),
    ],
)
def test_a_question_about_independent_things_is_answered(text, answer):
    assert str(derive(text)[0].exact) == answer


def test_single_values_of_a_continuous_variable_are_events_and_not_densities():
    (event,) = posed("x ~ Uniform(0, 4); find P(x in {1, 2})").query.targets
    assert source(event) == "1 <= x <= 1 or 2 <= x <= 2"


def test_a_query_read_apart_from_its_model_is_checked_alike():
    model = read_model("pi ~ Beta(2, 2); k ~ Binomial(n, pi); d ~ Choice(1..6)", ["n", "low", "high"])
    assert read_query(model, "P(d = low or high)").targets == read_query(model, "P(d in {low, high})").targets
    assert read_query(model, "map(pi | k)").observed == ("k",)
    with pytest.raises(InputError, match="d does not depend on pi"):
        read_query(model, "map(pi | d = 3)")


@pytest.mark.parametrize(
    ("text", "says"),
    [
        ("D ~ Bernoulli(3/100.000); find P(D)", "thousands or decimals"),
        ("D ~ Bernoulli(1 / 2.500); find P(D)", "thousands or decimals"),
        (DIE + "find P(die = 6 / die > 3)", "may mean `given`"),
        (DIE + "find P(die>4/die>2)", "may mean `given`"),
    ],
)
def test_a_slash_with_two_readings_is_refused(text, says):
    with pytest.raises(InputError, match=says):
        posed(text)


def test_a_slash_with_one_reading_divides():
    assert derive("D ~ Bernoulli(1/1.645); find P(D)")[0].value == pytest.approx(1 / 1.645)
    assert derive(DIE + "find P(1 < 6/die < 3)")[0].value == pytest.approx(1 / 2)

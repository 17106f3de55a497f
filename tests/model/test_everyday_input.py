"""Models as people type them from a board or a book."""

from fractions import Fraction

import pytest

from symbayes import InputError, derive
from symbayes.expr.plain import source
from symbayes.model.reading import read_model
from symbayes.parsing.parser import parse_expression

COIN = "k ~ Binomial(4, 1/2); "
COUNTS = "x[i] ~ Poisson(r); "
LINKED = "a ~ Normal(0, 1); b ~ Normal(a, 1); "


@pytest.mark.parametrize(
    ("text", "answer"),
    [
        ("k ~ Poisson(1 000^2); find E(k)", "1000000"),
        ("k ~ Poisson(1/10 000 + 1/1'000); find E(k)", "11/10000"),
        ("k ~ Poisson(1.10^2); find E(k)", "1.21"),
        ("k ~ Poisson(x^2/2); x = 4; find E(k)", "8"),
        ("k ~ Poisson((x^3)/2); x = 4; find E(k)", "32"),
        ("k ~ Hypergeometric(52, 4,5); find E(k)", "5/13"),
        ("k ~ Choice(1, 2, ..., 6); find E(k)", "7/2"),
        ("Let k ~ Po(C(4, 2)).\nfind E(k) = ?", "6"),
        ("sick ~ Bernoulli(odds = 1:4); find P(sick)?", "1/5"),
        (COIN + "find P[k = 2]", "3/8"),
        (LINKED + "c ~ Normal(a, 1); assume independent(b, c | a); find Var(b)", "2"),
        (COIN + "find Pr{k in {1, ..., 3}}", "7/8"),
        (COUNTS + "find mle(r | x = c(1, 2, 6))", "3"),
        (COUNTS + "find mle(r | x = [90,110])", "100"),
        ("a ~ Normal(0, 1); b ~ Normal(0, s = 2); assume independent(a, b); find Var(a + b)", "5"),
    ],
)
def test_it_has_its_one_meaning(text, answer):
    assert derive(text)[0].exact == Fraction(answer)


@pytest.mark.parametrize(
    ("text", "said"),
    [
        ("k ~ Poisson(2-1/2)", "2 1/2"),
        ("D ~ Bernoulli(0.1); T ~ Bernoulli(0.9 if D else 0.1); find P(D | T, T)", "listed twice"),
        (COIN + "assume independent(k, Q)", "Q is not a random variable"),
        ("k ~ Poisson(2.10^-3)", r"2 \* 10"),
        ("k ~ Poisson(2.5.10^3)", "one point at most"),
        ("k ~ Poisson(1 200^2)", "no gaps"),
        ("k ~ Poisson(x^3/2)", r"x\^\(3/2\), or x\^\(3\)/2"),
        ("k ~ Poisson(2 e^t/3)", r"e\^\(t/3\)"),
        ("k ~ Choice(2, 4, ..., 10)", "unclear which values"),
        ("k ~ Choice(1, 2,5)", "2.5"),
        ("k ~ Poisson(3/hour)", "no unit"),
        ("k ~ Poisson(100 + 10%)", "multiply"),
        (COIN + "find P(k + k = 3)", "two draws"),
        ("y ~ Normal(mu, sx)", "sd = sx"),
        (COUNTS + "find mle(r | x = [1,200])", "1200"),
        (LINKED + "assume independent(a, b)", "cannot be assumed"),
        (LINKED + "assume P(b > 0) = 0.2", "cannot be assumed"),
    ],
)
def test_a_doubt_is_named(text, said):
    with pytest.raises(InputError, match=said):
        read_model(text)


def test_a_halved_power_is_still_read_from_a_key_and_is_printed_so_that_it_reads_back():
    assert read_model("k ~ Poisson(x^3/2)", stored=True).symbols == ("x",)
    assert source(parse_expression("x^3/2")) == "(x^3)/2"


def test_a_checked_text_may_declare_its_own_events_independent():
    assert read_model("assume independent(A, B | H)").assumptions

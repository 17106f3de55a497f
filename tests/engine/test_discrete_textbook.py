"""Problems of the kind that first courses set. Each expected value was worked out separately."""

import math
from fractions import Fraction

import pytest

from symbayes.errors import Source
from symbayes.expr.evaluate import evaluate
from symbayes.model.problems import pose
from symbayes.model.reading import read_model
from symbayes.parsing.parser import parse_expression
from symbayes.solving import solve

CHAIN = "; ".join(f"s{k} ~ Bernoulli(0.9 if s{k - 1} else 0.2)" for k in range(2, 51))
UMBRELLAS = (
    "r0 ~ Bernoulli(0.5); r1 ~ Bernoulli(0.7 if r0 else 0.3); r2 ~ Bernoulli(0.7 if r1 else 0.3); "
    "u1 ~ Bernoulli(0.9 if r1 else 0.2); u2 ~ Bernoulli(0.9 if r2 else 0.2)"
)
SPRINKLER = (
    "cloudy ~ Bernoulli(0.5); sprinkler ~ Bernoulli(0.1 if cloudy else 0.5); "
    "rain ~ Bernoulli(0.8 if cloudy else 0.2); "
    "wet ~ Bernoulli(0.99 if sprinkler and rain else 0.9 if sprinkler or rain else 0)"
)
FUEL = "B ~ Bernoulli(0.9); F ~ Bernoulli(0.9); G ~ Bernoulli(0.8 if B and F else 0.2 if B or F else 0.1)"

PROBLEMS = {
    "cookies": (
        "bowl ~ Choice(1, 2); cookie ~ Choice(vanilla: 30, chocolate: 10) if bowl = 1 else "
        "Choice(vanilla: 20, chocolate: 20); find P(bowl = 1 | cookie = vanilla)",
        "3/5",
    ),
    "101 bowls": (
        "b ~ Choice(0..100); vanilla[i] ~ Bernoulli(b/100); find map(b | vanilla = [1, 1, 0])",
        "67",
    ),
    "the euro coin": (
        "h ~ Choice(0..100); k ~ Binomial(250, h/100); find E(h | k = 140)",
        100 * 141 / 252,
    ),
    "two sweets": (
        "first_old ~ Bernoulli(1/2); yellow ~ Bernoulli(20% if first_old else 14%); "
        "green ~ Bernoulli(20% if first_old else 10%); find P(first_old | yellow, green) by table",
        "20/27",
    ),
    "a twin brother": (
        "identical ~ Bernoulli(1/3); brother ~ Bernoulli(1 if identical else 1/2); "
        "find P(identical | brother) by odds",
        "1/2",
    ),
    "tanks from a maximum": (
        "N ~ Choice(1..200); x[i] ~ Choice(1..N); find E(N | n = 3, max(x) = 60)",
        sum(n**-2 for n in range(60, 201)) / sum(n**-3 for n in range(60, 201)),
    ),
    "tagged bears": (
        "N ~ Choice(50..500); k ~ Hypergeometric(N, 23, 19); find map(N | k = 4)",
        "109",
    ),
    "five dice and the next roll": (
        "S ~ Choice(4, 6, 8, 12, 20); r[i] ~ Choice(1..S); find P(r[2] = 4 | r[1] = 5)",
        "(1/36 + 1/64 + 1/144 + 1/400) / (1/6 + 1/8 + 1/12 + 1/20)",
    ),
    "an urn without replacement": (
        "first ~ Bernoulli(5/7); second ~ Bernoulli(4/6 if first else 5/6); find P(first | second) by tree",
        "2/3",
    ),
    "a second accident": (
        "prone ~ Bernoulli(0.3); crash[i] ~ Bernoulli(0.4 if prone else 0.2); find P(crash[2] | crash[1])",
        "19/65",
    ),
    "a multiple-choice answer": (
        "knows ~ Bernoulli(p); right ~ Bernoulli(1 if knows else 1/m); find P(knows | right)",
        "(m p) / (1 + (m - 1) p)",
    ),
    "three cards": (
        "card ~ Choice(RR, RB, BB); up ~ red if card = RR else Choice(red, black) if card = RB else black; "
        "find P(card = RB | up = red)",
        "1/3",
    ),
    "a missing plane": (
        "region ~ Choice(1, 2, 3); found ~ Bernoulli(1 - b if region = 1 else 0); "
        "find P(region = 1 | not found)",
        "b / (b + 2)",
    ),
    "a girl born in winter": (
        "g1 ~ Bernoulli(1/2); g2 ~ Bernoulli(1/2); s1 ~ Choice(1..4); s2 ~ Choice(1..4); "
        "find P(g1 and g2 | (g1 and s1 = 1) or (g2 and s2 = 1))",
        "7/15",
    ),
    "a boy born on a Tuesday": (
        "boy[i] ~ Bernoulli(1/2); day[i] ~ Choice(1..7); "
        "find P(boy[1], boy[2] | (boy[1] and day[1] = 2) or (boy[2] and day[2] = 2))",
        "13/27",
    ),
    "a two-headed coin after n heads": (
        "trick ~ Bernoulli(1/100); k ~ Binomial(n, 1 if trick else 1/2); find P(trick | k = n)",
        "2^n / (2^n + 99)",
    ),
    "eggs that hatch": (
        "N ~ Poisson(lambda); X ~ Binomial(N, p); find P(X = 3)",
        "(exp(-(lambda p)) (lambda p)^3) / 6",
    ),
    "three prisoners": (
        "freed ~ Choice(A, B, C); named ~ Choice(B, C) if freed = A else C if freed = B else B; "
        "find P(freed = A | named = B)",
        "1/3",
    ),
    "a host with a preference": (
        "car ~ Choice(1..3); opened ~ Choice(2: q, 3: 1 - q) if car = 1 else 3 if car = 2 else 2; "
        "find P(car = 3 | opened = 2)",
        "1 / (1 + q)",
    ),
    "any door picked": (
        "car ~ Choice(1..3); pick ~ Choice(1..3); opened ~ Choice(1..3 except pick, car); "
        "switch ~ Choice(1..3 except pick, opened); find P(switch = car)",
        "2/3",
    ),
    "any number of doors": (
        "car ~ Choice(1..N); opened ~ Choice(1..N except 1, car); find P(car = 2 | opened = 3)",
        "(N - 1) / (N (N - 2))",
    ),
    "filtering umbrellas": (f"{UMBRELLAS}; find P(r2 | u1, u2)", "621/703"),
    "smoothing umbrellas": (f"{UMBRELLAS}; find P(r1 | u1, u2)", "621/703"),
    "wet grass": (f"{SPRINKLER}; find P(sprinkler | wet)", "2781/6471"),
    "explaining away": (f"{SPRINKLER}; find P(sprinkler | wet, rain)", "891/4581"),
    "a fuel gauge": (f"{FUEL}; find P(not F | not G, not B)", "1/9"),
    "bags of sweets": (
        "h ~ Choice(0: 0.1, 0.25: 0.2, 0.5: 0.4, 0.75: 0.2, 1: 0.1); lime[i] ~ Bernoulli(h); "
        "find P(lime[11] | lime = [1, 1, 1, 1, 1, 1, 1, 1, 1, 1])",
        "(0.2 * 0.25^11 + 0.4 * 0.5^11 + 0.2 * 0.75^11 + 0.1) / (0.2 * 0.25^10 + 0.4 * 0.5^10 + 0.2 * 0.75^10 + 0.1)",
    ),
    "a chess rematch": (
        "pi ~ Choice(0.2: 0.10, 0.5: 0.25, 0.8: 0.65); Y ~ Binomial(6, pi); find P(pi = 0.2 | Y = 1)",
        "(0.1 * 0.2 * 0.8^5) / (0.1 * 0.2 * 0.8^5 + 0.25 * 0.5^6 + 0.65 * 0.8 * 0.2^5)",
    ),
    "a drug that may help": (
        "helps ~ Bernoulli(0.75); colds ~ Poisson(3 if helps else 5); find P(helps | colds = 2)",
        "(0.75 * 9 exp(-3)) / (0.75 * 9 exp(-3) + 0.25 * 25 exp(-5))",
    ),
    "two Normal classes": (
        "c ~ Choice(a, b); x ~ Normal(0, 1) if c = a else Normal(1, sd = 2); find P(c = a | x = 0.5)",
        "exp(-1/8) / (exp(-1/8) + exp(-1/32) / 2)",
    ),
    "a carrier with healthy sons": (
        "carrier ~ Bernoulli(1/2); ill[i] ~ Bernoulli(1/2 if carrier else 0); "
        "find P(carrier | ill = [0, 0, 0])",
        "1/9",
    ),
    "a die, then that many coins": (
        "d ~ Choice(1..6); heads ~ Binomial(d, 1/2); find Var(heads)",
        "77/48",
    ),
    "the first to throw a six": (
        "a ~ Geometric(1/6); b ~ Geometric(1/6); find P(a <= b)",
        6 / 11,
    ),
    "at least one six": (
        "a ~ Choice(1..6); b ~ Choice(1..6); find P(max(a, b) = 6 | a != b)",
        "1/3",
    ),
    "a jury's majority": (
        "guilty ~ Bernoulli(0.7); vote[i] ~ Bernoulli(0.7 if guilty else 0.2); "
        "find P(guilty | n = 3, sum(vote) >= 2)",
        "(0.7 * 0.784) / (0.7 * 0.784 + 0.3 * 0.104)",
    ),
    "a long chain": (f"s1 ~ Bernoulli(0.5); {CHAIN}; find P(s50 | s1)", "2/3 + 0.7^49 / 3"),
    "counts of three colours": (
        "loaded ~ Bernoulli(1/4); c ~ Multinomial(4, [1/2, 1/4, 1/4] if loaded else [1/3, 1/3, 1/3]); "
        "find odds(loaded | c = [3, 1, 0])",
        "27/32",
    ),
    "a zero-inflated count": (
        "fishes ~ Bernoulli(0.6); k ~ Poisson(2) if fishes else 0; find P(fishes | k = 0)",
        "(0.6 exp(-2)) / (0.6 exp(-2) + 0.4)",
    ),
    "a table of counts": (
        "(smokes, ill) ~ Choice((yes, yes): 30, (yes, no): 70, (no, yes): 20, (no, no): 380); "
        "find P(smokes | ill)",
        "3/5",
    ),
    "a fresh patient for each test": (
        "sick[i] ~ Bernoulli(0.1); positive[i] ~ Bernoulli(0.9 if sick[i] else 0.2); "
        "find E(sum(sick) | positive = [1, 1, 0, 1])",
        "3 * (9/27) + 1/73",
    ),
}
SYMBOLS = {"p": Fraction(2, 7), "q": Fraction(3, 11), "b": Fraction(1, 5), "lambda": Fraction(7, 3)}
SYMBOLS |= {"m": Fraction(5), "n": Fraction(6), "N": Fraction(9)}


@pytest.mark.parametrize("name", PROBLEMS)
def test_textbook_problem(name):
    text, expected = PROBLEMS[name]
    model = read_model(Source(name, text))
    derivation = solve(pose(model, model.queries[0]))
    assert derivation.steps
    if isinstance(expected, float):
        assert math.isclose(derivation.answer.value, expected, rel_tol=1e-9)
    else:
        got, wanted = (evaluate(x, SYMBOLS) for x in (derivation.answer.exact, parse_expression(expected)))
        assert math.isclose(got, wanted, rel_tol=1e-13)

"""Families of whole numbers. To add one, add a declaration."""

from dataclasses import replace

from symbayes.distributions import samplers
from symbayes.distributions.domains import COUNT, NOT_NEGATIVE, POSITIVE, PROBABILITY, REAL, SIMPLEX, between
from symbayes.distributions.family import MEAN_WORDS, Family, OtherReading, Relatives, Wording
from symbayes.expr.build import ONE
from symbayes.expr.tree import Name

_ODDS = {"odds": ("p", "x / (1 + x)", NOT_NEGATIVE), "logit": ("p", "sigmoid(x)", REAL)}
_POSITIVE_PROBABILITY = replace(PROBABILITY, includes_low=False)
_PROBABILITY_WORDS = {"p": "prob probability chance theta", "n": "size trials", "logit": "logits log_odds"}
_NOT_A_PROBABILITY = (
    OtherReading("p", "the log-odds", "logit logodds", "sigmoid(x)"),
    OtherReading("p", "the odds", "odds", "x / (1 + x)"),
)
_NOT_TRIALS = OtherReading("n", "the probability", "p theta prob probability chance")

BERNOULLI = Family(
    "Bernoulli",
    parameters={"p": PROBABILITY},
    support=replace(COUNT, high=ONE, includes_high=True),
    density="p^x (1 - p)^(1 - x)",
    convention="Bernoulli(p) is 1 (yes) with probability p",
    mean="p",
    variance="p * (1 - p)",
    sampler=samplers.bernoulli,
    alternatives=_ODDS,
    relatives=Relatives(total=("Binomial", "x", "p"), special_case=(("x",), ("Binomial", "1", "x"))),
    wording=Wording(short_names="bern ber", synonyms=_PROBABILITY_WORDS, other_readings=_NOT_A_PROBABILITY),
)

BINOMIAL = Family(
    "Binomial",
    parameters={"n": COUNT, "p": PROBABILITY},
    support=between("0", "n", whole=True),
    density="binomial(n, x) p^x (1 - p)^(n - x)",
    convention="Binomial(n, p) counts the successes in n trials",
    mean="n p",
    variance="n p * (1 - p)",
    sampler=samplers.binomial,
    alternatives=_ODDS,
    relatives=Relatives(total=("Binomial", "x n", "p")),
    wording=Wording(
        short_names="bin binom",
        abbreviations="bi",
        synonyms=_PROBABILITY_WORDS,
        other_readings=(*_NOT_A_PROBABILITY, _NOT_TRIALS),
    ),
)

GEOMETRIC = Family(
    "Geometric",
    parameters={"p": _POSITIVE_PROBABILITY},
    support=between("1", whole=True),
    density="(1 - p)^(x - 1) p",
    convention="Geometric(p) counts the trials up to and including the first success",
    mean="1 / p",
    variance="(1 - p) / p^2",
    cdf="1 - (1 - p)^x",
    sampler=samplers.geometric,
    alternatives=_ODDS,
    relatives=Relatives(excess=("NegativeBinomial", "x", "p")),
    wording=Wording(
        short_names="geo geom",
        synonyms=_PROBABILITY_WORDS,
        other_readings=(*_NOT_A_PROBABILITY, OtherReading("p", "the mean", MEAN_WORDS, "1 / x")),
    ),
)

NEGATIVE_BINOMIAL = Family(
    "NegativeBinomial",
    parameters={"r": POSITIVE, "p": _POSITIVE_PROBABILITY},
    support=COUNT,
    density="binomial(x + r - 1, x) p^r (1 - p)^x",
    convention="NegativeBinomial(r, p) counts the failures before the r-th success",
    mean="(r (1 - p)) / p",
    variance="(r (1 - p)) / p^2",
    sampler=samplers.negative_binomial,
    alternatives=_ODDS,
    relatives=Relatives(total=("NegativeBinomial", "x r", "p")),
    wording=Wording(
        short_names="negbin",
        abbreviations="nb nbin negbinom negbinomial",
        synonyms=_PROBABILITY_WORDS | {"r": "size successes"},
        other_readings=(
            *_NOT_A_PROBABILITY,
            OtherReading("p", "the mean", MEAN_WORDS, "r / (r + x)"),
            OtherReading("r", "the probability or the mean", f"p prob probability chance {MEAN_WORDS}"),
        ),
    ),
)

HYPERGEOMETRIC = Family(
    "Hypergeometric",
    parameters={"population": COUNT, "marked": COUNT, "drawn": COUNT},
    requires="marked <= population and drawn <= population",
    support=between("max(0, drawn + marked - population)", "min(marked, drawn)", whole=True),
    density="(binomial(marked, x) binomial(population - marked, drawn - x)) / binomial(population, drawn)",
    convention="Hypergeometric(population, marked, drawn) counts the marked ones among those drawn",
    mean="(drawn marked) / population",
    variance="(drawn marked (population - marked) (population - drawn)) / (population^2 (population - 1))",
    sampler=samplers.hypergeometric,
    wording=Wording(
        abbreviations="hypergeom hyp hg hgeom",
        other_readings=(
            OtherReading("population", "a part of the population", "marked tagged successes drawn draws"),
            OtherReading("drawn", "the population", "population"),
        ),
    ),
)

POISSON = Family(
    "Poisson",
    parameters={"rate": NOT_NEGATIVE},
    support=COUNT,
    density="(rate^x exp(-rate)) / factorial(x)",
    convention="Poisson(rate) has the rate as its mean",
    mean="rate",
    variance="rate",
    sampler=samplers.poisson,
    relatives=Relatives(total=("Poisson", "x rate")),
    wording=Wording(short_names="po poi pois poiss", synonyms={"rate": "lambda lam mean mu"}),
)

CATEGORICAL = Family(
    "Categorical",
    parameters={"p": SIMPLEX},
    support=between("1", "count(p)", whole=True),
    density="p[x]",
    convention="Categorical(p) numbers its outcomes from 1",
    sampler=samplers.categorical,
    alternatives={"logit": ("p", "softmax(x)", replace(REAL, axes=1))},
    wording=Wording(
        abbreviations="cat",
        synonyms=_PROBABILITY_WORDS,
        other_readings=(OtherReading("p", "the logits", "logit logits", "softmax(x)"),),
    ),
)

MULTINOMIAL = Family(
    "Multinomial",
    parameters={"n": COUNT, "p": SIMPLEX},
    support=replace(COUNT, axes=1, total=Name("n")),
    density="(factorial(n) / prod(factorial(x))) prod(p^x)",
    convention="Multinomial(n, p) counts each outcome in n trials",
    mean="n p",
    variance="n p * (1 - p)",
    sampler=samplers.multinomial,
    wording=Wording(
        abbreviations="mult multi multinom multin mn",
        synonyms=_PROBABILITY_WORDS,
        other_readings=(_NOT_TRIALS,),
    ),
)

BETA_BINOMIAL = Family(
    "BetaBinomial",
    parameters={"n": COUNT, "a": POSITIVE, "b": POSITIVE},
    support=between("0", "n", whole=True),
    density="binomial(n, x) (beta(x + a, n - x + b) / beta(a, b))",
    convention="BetaBinomial(n, a, b) is a Binomial count whose p is Beta(a, b)",
    mean="(n a) / (a + b)",
    variance="(n a b (a + b + n)) / ((a + b)^2 (a + b + 1))",
    sampler=samplers.beta_binomial,
    wording=Wording(
        abbreviations="betbin betabin betabinom bb",
        synonyms={"n": "size trials", "a": "alpha", "b": "beta"},
        other_readings=(OtherReading("n", "a shape", "alpha"),),
    ),
)

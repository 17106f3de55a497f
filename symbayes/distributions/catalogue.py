"""The distributions that a model may name. To add one, add a declaration."""

from dataclasses import replace
from fractions import Fraction

from symbayes.distributions.domains import COUNT, NOT_NEGATIVE, POSITIVE, PROBABILITY, REAL, SIMPLEX, between
from symbayes.distributions.family import Family, OtherReading
from symbayes.expr.build import ONE
from symbayes.expr.tree import Name

_CHANCE = {"odds": ("p", "x / (1 + x)", NOT_NEGATIVE), "logit": ("p", "sigmoid(x)", REAL)}
_SPREAD = {"sd": ("variance", "x^2", POSITIVE), "precision": ("variance", "1 / x", POSITIVE)}
_SCALE = {"scale": ("rate", "1 / x", POSITIVE)}
_SOME_CHANCE = replace(PROBABILITY, includes_low=False)

_SD = "sd std sdev stdev stddev stderr deviation"
_VARIANCE = "v var variance sigma2 s2 tau2 sq sqr squared"
_MEAN = "mean mu average avg"
_CHANCE_WORDS = {"p": "prob probability chance theta", "n": "size trials", "logit": "logits log_odds"}
_NORMAL_WORDS = {
    "mean": "mu m loc location",
    "variance": "var v sigma2 s2 sigma^2 s^2 tau^2 sd^2",
    "sd": "sigma s std stdev stddev std_dev",
    "precision": "prec",
}
_RATE_WORDS = {"rate": "lambda lam", "shape": "alpha a k"}
_LOCATION_WORDS = {"location": "loc mu", "scale": "b", "df": "nu dof"}

_NOT_A_CHANCE = (
    OtherReading("p", "the log-odds", "logit logodds", "sigmoid(x)"),
    OtherReading("p", "the odds", "odds", "x / (1 + x)"),
)
_NOT_TRIALS = OtherReading("n", "the probability", "p theta prob probability chance")
_NOT_A_VARIANCE = (
    OtherReading("variance", "the standard deviation", f"{_SD} sigma sig s tau se scale spread", "x^2"),
    OtherReading("variance", "the precision", "tau precision prec", "1 / x"),
    OtherReading("variance", "the standard deviation", "", "x^2", Fraction(1, 2)),
    OtherReading("variance", "the precision", "var variance", "1 / x", Fraction(-1)),
    OtherReading("variance", "the precision", "sigma", "1 / x", Fraction(-2)),
    OtherReading("mean", "the spread", f"{_SD} var variance"),
)
_NOT_A_RATE = (
    OtherReading("rate", "the scale", "scale tau", "1 / x"),
    OtherReading("rate", "the scale", "rate", "1 / x", Fraction(-1)),
)
_NOT_A_SHAPE = OtherReading("shape", "the second argument", "rate scale")
_NOT_A_SCALE = (
    OtherReading("scale", "the rate", "rate lambda lam", "1 / x"),
    OtherReading("scale", "the precision", "precision prec", "1 / sqrt(x)"),
    OtherReading("scale", "the square of the scale", _VARIANCE, "sqrt(x)"),
    OtherReading("scale", "the square of the scale", "sigma s tau scale", "sqrt(x)", Fraction(2)),
)

_DISCRETE = (
    Family(
        "Bernoulli", {"p": PROBABILITY}, replace(COUNT, high=ONE, includes_high=True),
        density="p^x (1 - p)^(1 - x)",
        convention="Bernoulli(p) is 1 (yes) with probability p", link="sigmoid",
        mean="p", variance="p * (1 - p)", total=("Binomial", "x", "p"), alternatives=_CHANCE,
        synonyms=_CHANCE_WORDS, other_readings=_NOT_A_CHANCE,
        is_tabular=True,
    ),
    Family(
        "Binomial", {"n": COUNT, "p": PROBABILITY}, between("0", "n", whole=True),
        density="binomial(n, x) p^x (1 - p)^(n - x)",
        convention="Binomial(n, p) counts the successes in n trials",
        mean="n p", variance="n p * (1 - p)", total=("Binomial", "x n", "p"), alternatives=_CHANCE,
        synonyms=_CHANCE_WORDS, other_readings=(*_NOT_A_CHANCE, _NOT_TRIALS),
        vanishes_above=True,
    ),
    Family(
        "Geometric", {"p": _SOME_CHANCE}, between("1", whole=True),
        density="(1 - p)^(x - 1) p",
        convention="Geometric(p) counts the trials up to and including the first success",
        mean="1 / p", variance="(1 - p) / p^2", cdf="1 - (1 - p)^x", alternatives=_CHANCE,
        synonyms=_CHANCE_WORDS,
        other_readings=(*_NOT_A_CHANCE, OtherReading("p", "the mean", _MEAN, "1 / x")),
        excess=("NegativeBinomial", "x", "p"),
    ),
    Family(
        "NegativeBinomial", {"r": POSITIVE, "p": _SOME_CHANCE}, COUNT,
        density="binomial(x + r - 1, x) p^r (1 - p)^x",
        convention="NegativeBinomial(r, p) counts the failures before the r-th success",
        mean="(r (1 - p)) / p", variance="(r (1 - p)) / p^2", alternatives=_CHANCE,
        synonyms=_CHANCE_WORDS | {"r": "size successes"},
        other_readings=(
            *_NOT_A_CHANCE, OtherReading("p", "the mean", _MEAN, "r / (r + x)"),
            OtherReading("r", "the probability or the mean", f"p prob probability chance {_MEAN}"),
        ),
        total=("NegativeBinomial", "x r", "p"),
    ),
    Family(
        "Hypergeometric", {"population": COUNT, "marked": COUNT, "drawn": COUNT},
        between("max(0, drawn + marked - population)", "min(marked, drawn)", whole=True),
        density="(binomial(marked, x) binomial(population - marked, drawn - x))"
        " / binomial(population, drawn)",
        convention="Hypergeometric(population, marked, drawn) counts the marked ones among those drawn",
        mean="(drawn marked) / population",
        variance="(drawn marked (population - marked) (population - drawn))"
        " / (population^2 (population - 1))",
        requires="marked <= population and drawn <= population",
        other_readings=(
            OtherReading("population", "a part of the population", "marked tagged successes drawn draws"),
            OtherReading("drawn", "the population", "population"),
        ),
    ),
    Family(
        "Poisson", {"rate": NOT_NEGATIVE}, COUNT,
        density="(rate^x exp(-rate)) / factorial(x)",
        convention="Poisson(rate) has the rate as its mean",
        mean="rate", variance="rate", total=("Poisson", "x rate"), synonyms={"rate": "lambda lam mean mu"},
    ),
    Family(
        "Categorical", {"p": SIMPLEX}, between("1", "count(p)", whole=True),
        density="p[x]",
        convention="Categorical(p) numbers its outcomes from 1", link="softmax",
        alternatives={"logit": ("p", "softmax(x)", replace(REAL, axes=1))}, synonyms=_CHANCE_WORDS,
        other_readings=(OtherReading("p", "the logits", "logit logits", "softmax(x)"),),
        is_tabular=True,
    ),
    Family(
        "Multinomial", {"n": COUNT, "p": SIMPLEX}, replace(COUNT, axes=1, total=Name("n")),
        density="(factorial(n) / prod(factorial(x))) prod(p^x)",
        convention="Multinomial(n, p) counts each outcome in n trials",
        mean="n p", variance="n p * (1 - p)", synonyms=_CHANCE_WORDS, other_readings=(_NOT_TRIALS,),
    ),
    Family(
        "BetaBinomial", {"n": COUNT, "a": POSITIVE, "b": POSITIVE}, between("0", "n", whole=True),
        density="binomial(n, x) (beta(x + a, n - x + b) / beta(a, b))",
        convention="BetaBinomial(n, a, b) is a Binomial count whose p is Beta(a, b)",
        mean="(n a) / (a + b)", variance="(n a b (a + b + n)) / ((a + b)^2 (a + b + 1))",
        synonyms={"n": "size trials", "a": "alpha", "b": "beta"},
        other_readings=(OtherReading("n", "a shape", "alpha"),),
    ),
)  # fmt: skip

_CONTINUOUS = (
    Family(
        "Beta", {"a": POSITIVE, "b": POSITIVE}, PROBABILITY,
        density="(1 / beta(a, b)) x^(a - 1) (1 - x)^(b - 1)",
        convention="Beta(a, b) has mean a/(a + b)",
        mean="a / (a + b)", variance="(a b) / ((a + b)^2 (a + b + 1))",
        synonyms={"a": "alpha shape1", "b": "beta shape2"},
        other_readings=(OtherReading("a", "the mean", _MEAN),),
    ),
    Family(
        "Uniform", {"low": REAL, "high": REAL}, between("low", "high"),
        density="1 / (high - low)",
        convention="Uniform(low, high) includes both ends",
        mean="(low + high) / 2", variance="(high - low)^2 / 12", cdf="(x - low) / (high - low)",
        requires="low < high", locations=("low", "high"),
        synonyms={"low": "a min lower", "high": "b max upper"},
    ),
    Family(
        "Dirichlet", {"a": replace(POSITIVE, axes=1)}, SIMPLEX,
        density="(gamma(sum(a)) / prod(gamma(a))) prod(x^(a - 1))",
        convention="Dirichlet(a) has means in proportion to a",
        mean="a / sum(a)", variance="(a (sum(a) - a)) / (sum(a)^2 (sum(a) + 1))", synonyms={"a": "alpha"},
        entry_family="Beta",
    ),
    Family(
        "Gamma", {"shape": POSITIVE, "rate": POSITIVE}, NOT_NEGATIVE,
        density="(rate^shape / gamma(shape)) x^(shape - 1) exp(-(rate x))",
        convention="Gamma(shape, rate) takes a rate, not a scale",
        mean="shape / rate", variance="shape / rate^2", alternatives=_SCALE, synonyms=_RATE_WORDS,
        other_readings=(
            *_NOT_A_RATE, OtherReading("rate", "the mean", _MEAN, "shape / x"),
            _NOT_A_SHAPE, OtherReading("shape", "the mean", _MEAN),
        ),
        total=("Gamma", "x shape", "rate"), average=("Gamma", "x shape", "x rate"),
    ),
    Family(
        "InverseGamma", {"shape": POSITIVE, "scale": POSITIVE}, POSITIVE,
        density="(scale^shape / gamma(shape)) x^(-shape - 1) exp(-(scale / x))",
        convention="InverseGamma(shape, scale) is one over a Gamma whose rate is that scale",
        mean="scale / (shape - 1) if shape > 1 else inf",
        variance="scale^2 / ((shape - 1)^2 (shape - 2)) if shape > 2 else inf",
        synonyms={"shape": "alpha a"},
        other_readings=(OtherReading("scale", "one over the scale", "rate", "1 / x"), _NOT_A_SHAPE),
    ),
    Family(
        "Exponential", {"rate": POSITIVE}, NOT_NEGATIVE,
        density="rate exp(-(rate x))",
        convention="Exponential(rate) has mean 1/rate",
        mean="1 / rate", variance="1 / rate^2", cdf="1 - exp(-(rate x))",
        total=("Gamma", "x", "rate"), alternatives=_SCALE | {"mean": _SCALE["scale"]},
        synonyms=_RATE_WORDS,
        other_readings=(
            OtherReading("rate", "the mean", f"{_MEAN} lifetime mtbf", "1 / x"), *_NOT_A_RATE,
            OtherReading("rate", "the median", "median half halflife", "log(2) / x"),
        ),
        average=("Gamma", "x", "x rate"),
    ),
    Family(
        "Normal", {"mean": REAL, "variance": POSITIVE}, REAL,
        density="(1 / sqrt(2 pi variance)) exp(-((x - mean)^2 / (2 variance)))",
        convention="Normal(mean, variance) takes the variance, not the standard deviation", distance_power=2,
        mean="mean", variance="variance", cdf="Phi((x - mean) / sqrt(variance))", locations=("mean",),
        by_reciprocal="(sqrt(variance) / sqrt(2 pi)) exp(-((variance (x - mean)^2) / 2))",
        total=("Normal", "x mean", "x variance"), alternatives=_SPREAD | {"scale": _SPREAD["sd"]},
        synonyms=_NORMAL_WORDS, other_readings=_NOT_A_VARIANCE,
        standardized_by=("mean", "sqrt(variance)"),
        average=("Normal", "mean", "variance / x"),
    ),
    Family(
        "MultivariateNormal", {"mean": replace(REAL, axes=1), "covariance": replace(REAL, axes=2)},
        replace(REAL, axes=1),
        density="(1 / sqrt(det(2 pi covariance)))"
        " exp(-((1/2) transpose(x - mean) covariance^(-1) (x - mean)))",
        convention="MultivariateNormal(mean, covariance) takes the covariance matrix", distance_power=2,
        mean="mean", variance="covariance",
        alternatives={"precision": ("covariance", "x^(-1)", replace(REAL, axes=2))},
        synonyms={"mean": "mu loc", "covariance": "cov"},
        other_readings=(OtherReading("covariance", "the precision", "precision prec lambda", "x^(-1)"),),
    ),
    Family(
        "LogNormal", {"mean": REAL, "variance": POSITIVE}, POSITIVE,
        density="(1 / (x sqrt(2 pi variance))) exp(-((log(x) - mean)^2 / (2 variance)))",
        convention="LogNormal(mean, variance) takes the mean and variance of the logarithm",
        mean="exp(mean + variance / 2)", variance="(exp(variance) - 1) exp(2 mean + variance)",
        cdf="Phi((log(x) - mean) / sqrt(variance))", alternatives=_SPREAD,
        synonyms=_NORMAL_WORDS | {"mean": "mu meanlog", "sd": "sigma std sdlog"},
        other_readings=_NOT_A_VARIANCE,
    ),
    Family(
        "Laplace", {"location": REAL, "scale": POSITIVE}, REAL,
        density="(1 / (2 scale)) exp(-(abs(x - location) / scale))",
        convention="Laplace(location, scale) has variance 2 scale²", distance_power=1,
        mean="location", variance="2 scale^2", locations=("location",),
        cdf="exp((x - location) / scale) / 2 if x < location else 1 - exp((location - x) / scale) / 2",
        synonyms=_LOCATION_WORDS | {"location": "loc mu mean"},
        other_readings=(
            OtherReading("scale", "the standard deviation", _SD, "x / sqrt(2)"),
            OtherReading("scale", "the variance", _VARIANCE, "sqrt(x / 2)"), *_NOT_A_SCALE,
        ),
    ),
    Family(
        "Pareto", {"minimum": POSITIVE, "shape": POSITIVE}, between("minimum"),
        density="(shape minimum^shape) / x^(shape + 1)",
        convention="Pareto(minimum, shape) starts at the minimum",
        mean="(shape minimum) / (shape - 1) if shape > 1 else inf",
        variance="(minimum^2 shape) / ((shape - 1)^2 (shape - 2)) if shape > 2 else inf",
        cdf="1 - (minimum / x)^shape", synonyms={"minimum": "min xm x_m scale", "shape": "alpha"},
        other_readings=(
            OtherReading("minimum", "the shape", "shape alpha"),
            OtherReading("shape", "the minimum", "minimum min xm scale"),
        ),
    ),
    Family(
        "StudentT", {"df": POSITIVE, "location": REAL, "scale": POSITIVE}, REAL,
        density="(gamma((df + 1) / 2) / (gamma(df / 2) sqrt(df pi) scale))"
        " (1 + (x - location)^2 / (df scale^2))^(-((df + 1) / 2))",
        convention="StudentT(df, location, scale) takes a scale, not its square",
        mean="location if df > 1 else inf", variance="(scale^2 df) / (df - 2) if df > 2 else inf",
        locations=("location",), standardized_by=("location", "scale"), synonyms=_LOCATION_WORDS,
        other_readings=(
            OtherReading("scale", "the standard deviation", _SD, "x sqrt((df - 2) / df)"), *_NOT_A_SCALE,
            OtherReading("df", "the location", f"{_MEAN} loc location"),
        ),
    ),
    Family(
        "Cauchy", {"location": REAL, "scale": POSITIVE}, REAL,
        density="scale / (pi * (scale^2 + (x - location)^2))",
        convention="Cauchy(location, scale) has half its probability within one scale of the location",
        mean="inf", variance="inf", cdf="1/2 + atan((x - location) / scale) / pi", locations=("location",),
        synonyms=_LOCATION_WORDS, other_readings=_NOT_A_SCALE,
    ),
)  # fmt: skip

FAMILIES = {family.name: family for family in (*_DISCRETE, *_CONTINUOUS)}
"""A mean or variance of `inf` is one that does not exist."""

FORMS = {
    "Choice": "Choice(...) makes its outcomes equally likely unless they have weights",
    "Evidence": "Evidence(H, ratio) is ratio times as likely when H holds as when it does not",
    "Density": "Density(f, low, high) is proportional to f between the two ends",
}
"""Distributions that the user spells out, with their conventions."""

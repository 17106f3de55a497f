"""Families with a density. To add one, add a declaration."""

from dataclasses import replace
from fractions import Fraction

from symbayes.distributions import samplers
from symbayes.distributions.domains import NOT_NEGATIVE, POSITIVE, PROBABILITY, REAL, SIMPLEX, between
from symbayes.distributions.family import MEAN_WORDS, Family, OtherReading, Relatives, Symmetry, Wording

_SPREAD = {"sd": ("variance", "x^2", POSITIVE), "precision": ("variance", "1 / x", POSITIVE)}
_SCALE = {"scale": ("rate", "1 / x", POSITIVE)}
_SD = "sd std sdev stdev stddev stderr deviation"
_VARIANCE = "v var variance sigma2 s2 tau2 sq sqr squared"
_NORMAL_WORDS = {
    "mean": "mu m loc location",
    "variance": "var v sigma2 s2 sigma^2 s^2 tau^2 sd^2",
    "sd": "sigma s std stdev stddev std_dev",
    "precision": "prec",
}
_RATE_WORDS = {"rate": "lambda lam", "shape": "alpha a k"}
_LOCATION_WORDS = {"location": "loc mu", "scale": "b", "df": "nu dof"}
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

BETA = Family(
    "Beta",
    parameters={"a": POSITIVE, "b": POSITIVE},
    support=PROBABILITY,
    density="(1 / beta(a, b)) x^(a - 1) (1 - x)^(b - 1)",
    convention="Beta(a, b) has mean a/(a + b)",
    mean="a / (a + b)",
    variance="(a b) / ((a + b)^2 (a + b + 1))",
    mode="(a - 1) / (a + b - 2)",
    sampler=samplers.beta,
    relatives=Relatives(special_case=(("x", "y"), ("Dirichlet", "x", "y"))),
    wording=Wording(
        abbreviations="bet be",
        synonyms={"a": "alpha shape1", "b": "beta shape2"},
        other_readings=(OtherReading("a", "the mean", MEAN_WORDS),),
    ),
)

UNIFORM = Family(
    "Uniform",
    parameters={"low": REAL, "high": REAL},
    requires="low < high",
    support=between("low", "high"),
    density="1 / (high - low)",
    convention="Uniform(low, high) includes both ends",
    mean="(low + high) / 2",
    variance="(high - low)^2 / 12",
    cdf="(x - low) / (high - low)",
    sampler=samplers.uniform,
    relatives=Relatives(special_case=(("0", "1"), ("Beta", "1", "1"))),
    wording=Wording(
        short_names="u unif", abbreviations="uni", synonyms={"low": "a min lower", "high": "b max upper"}
    ),
)

DIRICHLET = Family(
    "Dirichlet",
    parameters={"a": replace(POSITIVE, axes=1)},
    support=SIMPLEX,
    density="(gamma(sum(a)) / prod(gamma(a))) prod(x^(a - 1))",
    convention="Dirichlet(a) has means in proportion to a",
    mean="a / sum(a)",
    variance="(a (sum(a) - a)) / (sum(a)^2 (sum(a) + 1))",
    mode="(a - 1) / (sum(a) - count(a))",
    relatives=Relatives(entry="Beta"),
    wording=Wording(short_names="dir", synonyms={"a": "alpha"}),
)

GAMMA = Family(
    "Gamma",
    parameters={"shape": POSITIVE, "rate": POSITIVE},
    support=NOT_NEGATIVE,
    density="(rate^shape / gamma(shape)) x^(shape - 1) exp(-(rate x))",
    convention="Gamma(shape, rate) takes a rate, not a scale",
    mean="shape / rate",
    variance="shape / rate^2",
    mode="(shape - 1) / rate",
    sampler=samplers.gamma,
    alternatives=_SCALE,
    relatives=Relatives(total=("Gamma", "x shape", "rate"), average=("Gamma", "x shape", "x rate")),
    wording=Wording(
        abbreviations="gam ga",
        synonyms=_RATE_WORDS,
        other_readings=(
            *_NOT_A_RATE,
            OtherReading("rate", "the mean", MEAN_WORDS, "shape / x"),
            _NOT_A_SHAPE,
            OtherReading("shape", "the mean", MEAN_WORDS),
        ),
    ),
)

INVERSE_GAMMA = Family(
    "InverseGamma",
    parameters={"shape": POSITIVE, "scale": POSITIVE},
    support=POSITIVE,
    density="(scale^shape / gamma(shape)) x^(-shape - 1) exp(-(scale / x))",
    convention="InverseGamma(shape, scale) is one over a Gamma whose rate is that scale",
    mean="scale / (shape - 1) if shape > 1 else inf",
    variance="scale^2 / ((shape - 1)^2 (shape - 2)) if shape > 2 else inf",
    mode="scale / (shape + 1)",
    sampler=samplers.inverse_gamma,
    wording=Wording(
        short_names="invgamma",
        abbreviations="ig invgam",
        synonyms={"shape": "alpha a"},
        other_readings=(OtherReading("scale", "one over the scale", "rate", "1 / x"), _NOT_A_SHAPE),
    ),
)

EXPONENTIAL = Family(
    "Exponential",
    parameters={"rate": POSITIVE},
    support=NOT_NEGATIVE,
    density="rate exp(-(rate x))",
    convention="Exponential(rate) has mean 1/rate",
    mean="1 / rate",
    variance="1 / rate^2",
    cdf="1 - exp(-(rate x))",
    sampler=samplers.exponential,
    alternatives=_SCALE | {"mean": _SCALE["scale"]},
    relatives=Relatives(
        total=("Gamma", "x", "rate"),
        average=("Gamma", "x", "x rate"),
        special_case=(("x",), ("Gamma", "1", "x")),
    ),
    wording=Wording(
        short_names="exp expo",
        abbreviations="expon",
        synonyms=_RATE_WORDS,
        other_readings=(
            OtherReading("rate", "the mean", f"{MEAN_WORDS} lifetime mtbf", "1 / x"),
            *_NOT_A_RATE,
            OtherReading("rate", "the median", "median half halflife", "log(2) / x"),
        ),
    ),
)

NORMAL = Family(
    "Normal",
    parameters={"mean": REAL, "variance": POSITIVE},
    support=REAL,
    density="(1 / sqrt(2 pi variance)) exp(-((x - mean)^2 / (2 variance)))",
    by_reciprocal="(sqrt(variance) / sqrt(2 pi)) exp(-((variance (x - mean)^2) / 2))",
    convention="Normal(mean, variance) takes the variance, not the standard deviation",
    mean="mean",
    variance="variance",
    mode="mean",
    cdf="Phi((x - mean) / sqrt(variance))",
    sampler=samplers.normal,
    alternatives=_SPREAD | {"scale": _SPREAD["sd"]},
    symmetry=Symmetry(distance_power=2, table_scale="sqrt(variance)"),
    relatives=Relatives(total=("Normal", "x mean", "x variance"), average=("Normal", "mean", "variance / x")),
    wording=Wording(
        short_names="n norm gaussian gauss", synonyms=_NORMAL_WORDS, other_readings=_NOT_A_VARIANCE
    ),
)

MULTIVARIATE_NORMAL = Family(
    "MultivariateNormal",
    parameters={"mean": replace(REAL, axes=1), "covariance": replace(REAL, axes=2)},
    support=replace(REAL, axes=1),
    density="(1 / sqrt(det(2 pi covariance))) exp(-((1/2) transpose(x - mean) covariance^(-1) (x - mean)))",
    convention="MultivariateNormal(mean, covariance) takes the covariance matrix",
    mean="mean",
    variance="covariance",
    alternatives={"precision": ("covariance", "x^(-1)", replace(REAL, axes=2))},
    symmetry=Symmetry(distance_power=2),
    wording=Wording(
        short_names="mvn mvnormal",
        synonyms={"mean": "mu loc", "covariance": "cov"},
        other_readings=(OtherReading("covariance", "the precision", "precision prec lambda", "x^(-1)"),),
    ),
)

LOG_NORMAL = Family(
    "LogNormal",
    parameters={"mean": REAL, "variance": POSITIVE},
    support=POSITIVE,
    density="(1 / (x sqrt(2 pi variance))) exp(-((log(x) - mean)^2 / (2 variance)))",
    convention="LogNormal(mean, variance) takes the mean and variance of the logarithm",
    mean="exp(mean + variance / 2)",
    variance="(exp(variance) - 1) exp(2 mean + variance)",
    cdf="Phi((log(x) - mean) / sqrt(variance))",
    sampler=samplers.log_normal,
    alternatives=_SPREAD,
    wording=Wording(
        abbreviations="lognorm",
        synonyms=_NORMAL_WORDS | {"mean": "mu meanlog", "sd": "sigma std sdlog"},
        other_readings=_NOT_A_VARIANCE,
    ),
)

LAPLACE = Family(
    "Laplace",
    parameters={"location": REAL, "scale": POSITIVE},
    support=REAL,
    density="(1 / (2 scale)) exp(-(abs(x - location) / scale))",
    convention="Laplace(location, scale) has variance 2 scale²",
    mean="location",
    variance="2 scale^2",
    cdf="exp((x - location) / scale) / 2 if x < location else 1 - exp((location - x) / scale) / 2",
    sampler=samplers.laplace,
    symmetry=Symmetry(distance_power=1),
    wording=Wording(
        abbreviations="lap",
        synonyms=_LOCATION_WORDS | {"location": "loc mu mean"},
        other_readings=(
            OtherReading("scale", "the standard deviation", _SD, "x / sqrt(2)"),
            OtherReading("scale", "the variance", _VARIANCE, "sqrt(x / 2)"),
            *_NOT_A_SCALE,
        ),
    ),
)

PARETO = Family(
    "Pareto",
    parameters={"minimum": POSITIVE, "shape": POSITIVE},
    support=between("minimum"),
    density="(shape minimum^shape) / x^(shape + 1)",
    convention="Pareto(minimum, shape) starts at the minimum",
    mean="(shape minimum) / (shape - 1) if shape > 1 else inf",
    variance="(minimum^2 shape) / ((shape - 1)^2 (shape - 2)) if shape > 2 else inf",
    cdf="1 - (minimum / x)^shape",
    sampler=samplers.pareto,
    wording=Wording(
        abbreviations="par pa",
        synonyms={"minimum": "min xm x_m scale", "shape": "alpha"},
        other_readings=(
            OtherReading("minimum", "the shape", "shape alpha"),
            OtherReading("shape", "the minimum", "minimum min xm scale"),
        ),
    ),
)

STUDENT_T = Family(
    "StudentT",
    parameters={"df": POSITIVE, "location": REAL, "scale": POSITIVE},
    support=REAL,
    density="(gamma((df + 1) / 2) / (gamma(df / 2) sqrt(df pi) scale))"
    " (1 + (x - location)^2 / (df scale^2))^(-((df + 1) / 2))",
    convention="StudentT(df, location, scale) takes a scale, not its square",
    mean="location if df > 1 else inf",
    variance="(scale^2 df) / (df - 2) if df > 2 else inf",
    sampler=samplers.student_t,
    symmetry=Symmetry(table_scale="scale"),
    wording=Wording(
        abbreviations="st student",
        synonyms=_LOCATION_WORDS,
        other_readings=(
            OtherReading("scale", "the standard deviation", _SD, "x sqrt((df - 2) / df)"),
            *_NOT_A_SCALE,
            OtherReading("df", "the location", f"{MEAN_WORDS} loc location"),
        ),
    ),
)

CAUCHY = Family(
    "Cauchy",
    parameters={"location": REAL, "scale": POSITIVE},
    support=REAL,
    density="scale / (pi * (scale^2 + (x - location)^2))",
    convention="Cauchy(location, scale) has half its probability within one scale of the location",
    mean="inf",
    variance="inf",
    cdf="1/2 + atan((x - location) / scale) / pi",
    sampler=samplers.cauchy,
    wording=Wording(synonyms=_LOCATION_WORDS, other_readings=_NOT_A_SCALE),
)

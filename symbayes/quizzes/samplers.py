"""Simulated data. Changing a sampler changes students' numbers, so each is as plain as it can be."""

import math
from collections.abc import Callable, Iterable, Mapping, Sequence
from itertools import accumulate
from typing import Any

from symbayes.errors import InputError
from symbayes.quizzes.stream import Stream

MOST_TRIALS = 100_000


def _trials(count: float) -> range:
    if count > MOST_TRIALS:
        raise InputError(
            f"this simulates more than the limit of {MOST_TRIALS:,} trials", "Draw from a range."
        )
    return range(int(count))


def _binomial(stream: Stream, n: float, p: float) -> int:
    return sum(stream.uniform() < p for _ in _trials(n))


def _geometric(stream: Stream, p: float) -> int:
    return 1 if p == 1 else math.ceil(math.log(stream.uniform()) / math.log1p(-p))


def _hypergeometric(stream: Stream, population: float, marked: float, drawn: float) -> int:
    found = 0
    for taken in _trials(drawn):
        found += stream.below(int(population) - taken) < marked - found
    return found


def _exponential(stream: Stream, rate: float) -> float:
    return -math.log(stream.uniform()) / rate


def _poisson(stream: Stream, rate: float) -> int:
    _trials(rate)
    count, time = 0, _exponential(stream, 1)
    while time < rate:
        count, time = count + 1, time + _exponential(stream, 1)
    return count


def weighted_place(stream: Stream, weights: Iterable[float]) -> int:
    totals = list(accumulate(weights))
    point = stream.uniform() * totals[-1]
    return next(place for place, total in enumerate(totals) if point <= total)


def _multinomial(stream: Stream, n: float, p: Sequence[float]) -> list[int]:
    places = [weighted_place(stream, p) for _ in _trials(n)]
    return [places.count(place) for place in range(len(p))]


def _normal(stream: Stream, mean: float, variance: float) -> float:
    """Box and Muller's method."""
    radius = math.sqrt(2 * _exponential(stream, 1) * variance)
    return mean + radius * math.cos(2 * math.pi * stream.uniform())


def _gamma(stream: Stream, shape: float, rate: float) -> float:
    """Marsaglia and Tsang's method."""
    if shape < 1:
        return _gamma(stream, shape + 1, rate) * math.pow(stream.uniform(), 1 / shape)
    d = shape - 1 / 3
    while True:
        z = _normal(stream, 0, 1)
        v = (1 + z / math.sqrt(9 * d)) ** 3
        if v > 0 and math.log(stream.uniform()) < z * z / 2 + d * (1 - v + math.log(v)):
            return d * v / rate


def _dirichlet(stream: Stream, a: Sequence[float]) -> list[float]:
    shares = [_gamma(stream, shape, 1) for shape in a]
    return [share / math.fsum(shares) for share in shares]


def _student(stream: Stream, df: float, location: float, scale: float) -> float:
    return location + scale * _normal(stream, 0, 1) / math.sqrt(_gamma(stream, df / 2, df / 2))


SAMPLERS: Mapping[str, Callable[..., Any]] = {
    "Bernoulli": lambda stream, p: _binomial(stream, 1, p),
    "Binomial": _binomial,
    "Geometric": _geometric,
    "NegativeBinomial": lambda stream, r, p: _poisson(stream, _gamma(stream, r, 1) * (1 - p) / p),
    "Hypergeometric": _hypergeometric,
    "Poisson": _poisson,
    "Categorical": lambda stream, p: 1 + weighted_place(stream, p),
    "Multinomial": _multinomial,
    "BetaBinomial": lambda stream, n, a, b: _binomial(stream, n, _dirichlet(stream, (a, b))[0]),
    "Uniform": lambda stream, low, high: low + (high - low) * stream.uniform(),
    "Beta": lambda stream, a, b: _dirichlet(stream, (a, b))[0],
    "Gamma": _gamma,
    "InverseGamma": lambda stream, shape, scale: 1 / _gamma(stream, shape, scale),
    "Exponential": _exponential,
    "Normal": _normal,
    "LogNormal": lambda stream, mean, variance: math.exp(_normal(stream, mean, variance)),
    "Laplace": lambda stream, location, scale: (
        location + scale * (_exponential(stream, 1) - _exponential(stream, 1))
    ),
    "Pareto": lambda stream, minimum, shape: minimum * math.exp(_exponential(stream, shape)),
    "StudentT": _student,
    "Cauchy": lambda stream, location, scale: _student(stream, 1, location, scale),
}
"""Each takes a stream, then its family's arguments in order."""

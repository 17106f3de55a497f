"""The families' samplers. Each takes a source of random numbers, then its family's arguments in order.

Changing a sampler changes students' numbers, so each is as plain as it can be.
"""

import math
from collections.abc import Callable, Iterable, Sequence
from itertools import accumulate
from typing import Protocol, TypeAlias

from symbayes.errors import InputError

MOST_TRIALS = 100_000

Draw: TypeAlias = float | Sequence[float]
Sampler: TypeAlias = Callable[..., Draw]


class RandomSource(Protocol):
    def uniform(self) -> float:
        """A number strictly between 0 and 1."""

    def below(self, count: int) -> int:
        """One of 0 to count - 1."""


def _trials(count: float) -> range:
    if count > MOST_TRIALS:
        raise InputError(
            f"this simulates more than the limit of {MOST_TRIALS:,} trials", "Draw from a range."
        )
    return range(int(count))


def binomial(stream: RandomSource, n: float, p: float) -> int:
    return sum(stream.uniform() < p for _ in _trials(n))


def geometric(stream: RandomSource, p: float) -> int:
    return 1 if p == 1 else math.ceil(math.log(stream.uniform()) / math.log1p(-p))


def hypergeometric(stream: RandomSource, population: float, marked: float, drawn: float) -> int:
    found = 0
    for taken in _trials(drawn):
        found += stream.below(int(population) - taken) < marked - found
    return found


def exponential(stream: RandomSource, rate: float) -> float:
    return -math.log(stream.uniform()) / rate


def poisson(stream: RandomSource, rate: float) -> int:
    _trials(rate)
    count, time = 0, exponential(stream, 1)
    while time < rate:
        count, time = count + 1, time + exponential(stream, 1)
    return count


def _weighted_place(stream: RandomSource, weights: Iterable[float]) -> int:
    totals = list(accumulate(weights))
    point = stream.uniform() * totals[-1]
    return next(place for place, total in enumerate(totals) if point <= total)


def multinomial(stream: RandomSource, n: float, p: Sequence[float]) -> list[int]:
    places = [_weighted_place(stream, p) for _ in _trials(n)]
    return [places.count(place) for place in range(len(p))]


def normal(stream: RandomSource, mean: float, variance: float) -> float:
    """Box and Muller's method."""
    radius = math.sqrt(2 * exponential(stream, 1) * variance)
    return mean + radius * math.cos(2 * math.pi * stream.uniform())


def gamma(stream: RandomSource, shape: float, rate: float) -> float:
    """Marsaglia and Tsang's method."""
    if shape < 1:
        return gamma(stream, shape + 1, rate) * math.pow(stream.uniform(), 1 / shape)
    d = shape - 1 / 3
    while True:
        z = normal(stream, 0, 1)
        v = (1 + z / math.sqrt(9 * d)) ** 3
        if v > 0 and math.log(stream.uniform()) < z * z / 2 + d * (1 - v + math.log(v)):
            return d * v / rate


def _dirichlet(stream: RandomSource, a: Sequence[float]) -> list[float]:
    shares = [gamma(stream, shape, 1) for shape in a]
    return [share / math.fsum(shares) for share in shares]


def student_t(stream: RandomSource, df: float, location: float, scale: float) -> float:
    return location + scale * normal(stream, 0, 1) / math.sqrt(gamma(stream, df / 2, df / 2))


def bernoulli(stream: RandomSource, p: float) -> int:
    return binomial(stream, 1, p)


def negative_binomial(stream: RandomSource, r: float, p: float) -> int:
    return poisson(stream, gamma(stream, r, 1) * (1 - p) / p)


def categorical(stream: RandomSource, p: Sequence[float]) -> int:
    return 1 + _weighted_place(stream, p)


def beta(stream: RandomSource, a: float, b: float) -> float:
    return _dirichlet(stream, (a, b))[0]


def beta_binomial(stream: RandomSource, n: float, a: float, b: float) -> int:
    return binomial(stream, n, beta(stream, a, b))


def uniform(stream: RandomSource, low: float, high: float) -> float:
    return low + (high - low) * stream.uniform()


def inverse_gamma(stream: RandomSource, shape: float, scale: float) -> float:
    return 1 / gamma(stream, shape, scale)


def log_normal(stream: RandomSource, mean: float, variance: float) -> float:
    return math.exp(normal(stream, mean, variance))


def laplace(stream: RandomSource, location: float, scale: float) -> float:
    return location + scale * (exponential(stream, 1) - exponential(stream, 1))


def pareto(stream: RandomSource, minimum: float, shape: float) -> float:
    return minimum * math.exp(exponential(stream, shape))


def cauchy(stream: RandomSource, location: float, scale: float) -> float:
    return student_t(stream, 1, location, scale)

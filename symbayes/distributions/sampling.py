"""A draw from any family: by its own sampler or, if it declares none, by inverting its distribution."""

from collections.abc import Callable, Mapping
from fractions import Fraction
from functools import lru_cache
from types import SimpleNamespace

from symbayes.distributions.domains import MINUS_INFINITY
from symbayes.distributions.family import Family
from symbayes.distributions.samplers import MOST_TRIALS, Draw, RandomSource
from symbayes.errors import TooLarge, Unsupported
from symbayes.expr.arithmetic import Real, Value, as_floats, mp, real
from symbayes.expr.evaluate import Evaluator
from symbayes.expr.tree import Name

_REMEDY = "Give its declaration a sampler."
_ERROR_IN_LEVEL = 1e-7
_NEARBY = 1e-5


def can_sample(family: Family) -> bool:
    """Whether it has a sampler, or its outcomes are single numbers that can be put in order."""
    support = family.support
    return bool(family.sampler) or not (support.axes or (support.whole and support.low == MINUS_INFINITY))


def draw_from(family: Family, arguments: Mapping[str, Value], stream: RandomSource) -> Draw:
    """One draw from a family that `can_sample`. The arguments are in its parameters' order."""
    if family.sampler:
        return family.sampler(stream, *map(as_floats, arguments.values()))
    if family.support.whole:
        return _discrete_quantile(family, Evaluator(arguments), stream.uniform())
    return _quantile_function(family, tuple(map(real, arguments.values())))(stream.uniform())


def _as_function(family: Family, text: str, evaluate: Evaluator) -> Callable[[Value], Real]:
    formula = family.formula(text, [Name(name) for name in family.parameters])
    return lambda x: real(evaluate.where({"x": x})(formula))


def _discrete_quantile(family: Family, evaluate: Evaluator, level: float) -> int:
    """The first outcome at which the probabilities add up to the level."""
    probability, total = _as_function(family, family.density, evaluate), mp.zero
    first = int(evaluate(family.support.low)) + (not family.support.includes_low)
    for outcome in range(first, first + MOST_TRIALS):
        total += real(probability(Fraction(outcome)))
        if total >= level:
            return outcome
    raise TooLarge(f"a draw from {family.name} passes the limit of {MOST_TRIALS:,} outcomes", _REMEDY)


@lru_cache(maxsize=16)
def _quantile_function(family: Family, arguments: tuple[Value, ...]) -> Callable[[float], float]:
    """It works on the whole line, where the ends of the support and any poles at them are out of reach."""
    import numpy as np

    from symbayes.distributions.bijectors import biject_to

    evaluate = Evaluator(dict(zip(family.parameters, arguments, strict=True)))
    low, high = (float(real(evaluate(end))) for end in (family.support.low, family.support.high))
    onto = biject_to(low, high)
    formula = _as_function(family, family.cdf or family.density, evaluate)

    def point(free: float) -> float:
        with np.errstate(over="ignore"):
            return float(onto(np.array(free)))

    def cdf(free: float) -> float:
        return float(formula(mp.mpf(x))) if low < (x := point(free)) < high else float(x >= high)

    def density(free: float) -> Value:
        if not low < (x := point(free)) < high:
            return mp.zero
        return real(formula(mp.mpf(x))) * mp.exp(float(onto.log_derivative(np.array(free))))

    inverse = _invert_cdf(cdf) if family.cdf else _invert_density(density, family.name)
    return lambda level: point(inverse(level))


def _invert_cdf(cdf: Callable[[float], float]) -> Callable[[float], float]:
    from scipy.optimize import brentq

    def quantile(level: float) -> float:
        reach = 1.0
        while not cdf(-reach) <= level <= cdf(reach):
            reach *= 2
        return float(brentq(lambda free: cdf(free) - level, -reach, reach))

    return quantile


def _invert_density(density: Callable[[float], Value], name: str) -> Callable[[float], float]:
    from scipy.optimize import minimize_scalar
    from scipy.stats.sampling import NumericalInversePolynomial, UNURANError

    refusal = Unsupported(f"{name} cannot be sampled from its density alone", _REMEDY)
    peak = minimize_scalar(lambda free: -float(mp.log(real(density(free))))).x
    try:
        table = NumericalInversePolynomial(
            SimpleNamespace(pdf=lambda free: float(density(free))), center=peak, u_resolution=_ERROR_IN_LEVEL
        )
    except UNURANError:
        raise refusal from None
    # The table scales what it has seen to 1, so a second peak that it missed shows as too steep a slope.
    below, median, above = table.ppf([0.5 - _NEARBY, 0.5, 0.5 + _NEARBY])
    if abs(density(median) * (above - below) / (2 * _NEARBY) - 1) > 1e-3:
        raise refusal
    return lambda level: float(table.ppf(level))

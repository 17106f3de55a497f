"""Mistakes with maximum likelihood and with penalties."""

from collections.abc import Callable, Iterator

from symbayes.distributions.capabilities import Parameter, is_scalar_gaussian
from symbayes.expr.build import ONE, TWO, call, div, mul, number, power, sub
from symbayes.expr.tree import (
    Call,
    Dist,
    Index,
    Name,
    Node,
    Vector,
)
from symbayes.mistakes.asked import Asked
from symbayes.mistakes.mistake import of_quantity

Nodes = Iterator[Node]


def changed(asked: Asked, applies: Callable[[Parameter], bool], change: Callable[[Node], Node]) -> Nodes:
    """The estimate, with the change made to each plain parameter whose role it applies to."""
    targets = asked.ask.targets
    roles = (asked.role(target) if isinstance(target, Name) else None for target in targets)
    chosen = [role is not None and applies(role) for role in roles]
    if any(chosen):
        parts = (
            [Index(asked.ask, (number(i + 1),)) for i in range(len(targets))] if targets[1:] else [asked.ask]
        )
        entries = [change(part) if is_chosen else part for part, is_chosen in zip(parts, chosen, strict=True)]
        yield Vector(tuple(entries)) if targets[1:] else entries[0]


@of_quantity(
    "mle",
    "n − 1 in a variance MLE",
    "Dividing by n − 1 gives the unbiased estimate. The maximum of the likelihood divides by n.",
)
def unbiased_variance(asked: Asked) -> Nodes:
    if n := asked.sample_size:
        factor = div(n, sub(n, ONE))
        factor = call("sqrt", factor) if _estimates_sd(asked) else factor
        yield from changed(asked, lambda role: role.is_variance, lambda estimate: mul(factor, estimate))


def _estimates_sd(asked: Asked) -> bool:
    """Whether a target is squared to make a variance."""
    dists = [variable.distribution for variable in asked.variables_in(*asked.data)]
    squares = [power(target, TWO) for target in asked.ask.targets]
    return any(isinstance(dist, Dist) and dist.args[-1] in squares for dist in dists)


@of_quantity(
    "mle map",
    "variance and sd confused",
    "The variance is the square of the standard deviation. Check which of the two is asked for.",
)
def variance_and_sd_confused(asked: Asked) -> Nodes:
    is_sd = _estimates_sd(asked)
    yield from changed(
        asked,
        lambda role: role.is_variance,
        lambda value: power(value, TWO) if is_sd else call("sqrt", value),
    )


@of_quantity(
    "mle map E",
    "transformation forgotten",
    "This is for the parameter itself. The question asks about a function of it.",
)
def transformation_forgotten(asked: Asked) -> Nodes:
    if parameter := asked.transformed:
        yield asked.instead(asked.head, parameter)


@of_quantity(
    "mle",
    "estimate upside down",
    "This is one over the estimate. Check which of the total and the count goes on top.",
)
def estimate_upside_down(asked: Asked) -> Nodes:
    yield from changed(asked, lambda role: role.is_rate, lambda estimate: div(ONE, estimate))


@of_quantity(
    "mle",
    "successes over failures",
    "This divides the successes by the failures, which gives odds. Divide by all the trials.",
)
def successes_over_failures(asked: Asked) -> Nodes:
    yield from changed(
        asked, lambda role: role.is_probability, lambda estimate: div(estimate, sub(ONE, estimate))
    )


@of_quantity("mle", "sample size left out", "This uses the total, and leaves out the number of observations.")
def sample_size_left_out(asked: Asked) -> Nodes:
    if n := asked.sample_size:
        factor = call("sqrt", n) if _estimates_sd(asked) else n
        yield from changed(asked, lambda role: role.is_spread, lambda estimate: mul(factor, estimate))
        yield from changed(asked, lambda role: role.is_additive_mean, lambda estimate: mul(n, estimate))
        yield from changed(asked, lambda role: role.is_reciprocal_mean, lambda estimate: div(estimate, n))


@of_quantity(
    "mle",
    "n − 1 for n",
    "Setting the derivative to zero gives the number of observations itself, not one fewer.",
)
def one_observation_fewer(asked: Asked) -> Nodes:
    if n := asked.sample_size:
        factor = div(n, sub(n, ONE))
        yield from changed(asked, lambda role: role.is_additive_mean, lambda estimate: mul(factor, estimate))
        yield from changed(
            asked,
            lambda role: role.is_reciprocal_mean and not role.is_probability,
            lambda estimate: div(estimate, factor),
        )


@of_quantity(
    "mle",
    "wrong statistic",
    "This is another summary of the data. Find where this model's own likelihood is largest.",
)
def wrong_statistic(asked: Asked) -> Nodes:
    for variable in asked.variables_in(*asked.data)[:1] if isinstance(asked.target, Name) else ():
        mean, median, least = (Call(name, (Name(variable.name),)) for name in ("mean", "median", "min"))
        if not variable.index or asked.ask.targets[1:] or not (role := asked.role(asked.target)):
            return
        if role.is_upper_end:
            yield from (mul(TWO, mean), mean, least)
        elif role.is_lower_end or role.is_median:
            yield mean
        elif role.is_additive_mean:
            yield median


@of_quantity(
    "mle",
    "MAP for the MLE",
    "This brings in the prior. The MLE maximizes the likelihood alone.",
)
def map_for_mle(asked: Asked) -> Nodes:
    if asked.prior:
        yield asked.instead("map")


@of_quantity(
    "penalty",
    "α upside down",
    "A tighter prior or noisier data should mean a larger penalty, so the noise variance goes on top.",
)
def penalty_upside_down(asked: Asked) -> Nodes:
    yield div(ONE, asked.ask)


@of_quantity(
    "penalty",
    "factor of 2 lost",
    "Multiply the whole negative log-posterior by twice the noise variance, and watch which halves cancel.",
)
def factor_of_two_lost(asked: Asked) -> Nodes:
    yield from (div(asked.ask, TWO), mul(TWO, asked.ask))


@of_quantity(
    "penalty",
    "noise variance left out",
    "This comes from the prior alone. The variance of the noise belongs in the penalty too.",
)
def noise_left_out(asked: Asked) -> Nodes:
    for variable in asked.variables_in(*asked.data):
        match variable.distribution:
            case Dist(_, (_, variance)) as noise if is_scalar_gaussian(noise):
                yield div(asked.ask, variance)

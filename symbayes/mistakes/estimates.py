"""Mistakes with posteriors and their summaries."""

from collections.abc import Iterator

from symbayes.distributions.capabilities import draws_a_list
from symbayes.distributions.densities import family_of
from symbayes.distributions.family import Family
from symbayes.expr.build import ONE, TWO, add, call, div, mul, number, power, rational, relation, sub
from symbayes.expr.tree import (
    Ask,
    Dist,
    Name,
    Node,
    Vector,
    names_in,
    replace_parts,
    substitute,
)
from symbayes.mistakes.asked import Asked, observation
from symbayes.mistakes.maxima import changed
from symbayes.mistakes.mistake import of_quantity

Nodes = Iterator[Node]


def _family(asked: Asked) -> Family | None:
    """The family of a prior that data updates."""
    return family_of(asked.prior) if asked.prior and asked.data else None


def _is_gaussian(asked: Asked) -> bool:
    family = _family(asked)
    return family is not None and family.is_gaussian


def _pseudo_counts(asked: Asked) -> tuple[str, ...]:
    """The prior's parameters that counts are added to: both of a Beta's, and a Gamma's shape."""
    family = _family(asked)
    return family.shapes if family else ()


def _has_rate(asked: Asked) -> bool:
    """Whether the prior has a count, and beside it a rate that grows with the sample."""
    family = _family(asked)
    return family is not None and bool(family.shapes) and family.has_exponential_decay


def _from_posterior(asked: Asked, *arguments: Node) -> Nodes:
    """What is asked for, of a posterior in the prior's family with these arguments."""
    family = _family(asked)
    assert family is not None
    formulas = {"map": family.mode, "E": family.mean, "Var": family.variance}
    if asked.head == "posterior":
        yield Dist(family.name, arguments)
    elif formula := formulas.get(asked.head):
        yield family.formula(formula, arguments)


def _counts(asked: Asked) -> list[Node]:
    """What the data adds to each of the prior's arguments."""
    return list(map(sub, asked.posterior_arguments(), asked.prior.args if asked.prior else ()))


def _is_of_parameter(asked: Asked) -> bool:
    return bool(asked.data) and asked.cause is None


@of_quantity(
    "map",
    "Jacobian left out",
    "This moves the old mode to the new scale. A density gains a Jacobian there, so its peak moves.",
)
def jacobian_left_out(asked: Asked) -> Nodes:
    if parameter := asked.transformed:
        yield substitute(asked.target, {parameter.text: asked.instead("map", parameter)})


@of_quantity(
    "map",
    "mean for the mode",
    "This is the posterior mean. The MAP estimate is the mode, where the posterior peaks.",
)
def mean_for_mode(asked: Asked) -> Nodes:
    yield asked.instead("E")


@of_quantity(
    "map",
    "MLE for the MAP",
    "This maximizes the likelihood alone. The MAP estimate brings in the prior as well.",
)
def mle_for_map(asked: Asked) -> Nodes:
    yield asked.instead("mle")


@of_quantity("E", "mode for the mean", "This is where the posterior peaks. The question asks for its mean.")
def mode_for_mean(asked: Asked) -> Nodes:
    if asked.cause is None:
        yield asked.instead("map")


@of_quantity("E", "MLE for the mean", "This uses the data alone. The posterior mean brings in the prior too.")
def mle_for_mean(asked: Asked) -> Nodes:
    if _is_of_parameter(asked):
        yield asked.instead("mle")


@of_quantity(
    "Var posterior",
    "sd given for the variance",
    "This has the standard deviation where the variance belongs. The variance is its square.",
)
def root_for_variance(asked: Asked) -> Nodes:
    if asked.head == "Var":
        yield call("sqrt", asked.ask)
    elif _is_gaussian(asked):
        mean, variance = asked.posterior_arguments()
        yield from _from_posterior(asked, mean, call("sqrt", variance))


@of_quantity(
    "posterior map E Var mle",
    "failures counted as n",
    "This counts every trial as a failure. With k successes in n trials there are n − k failures.",
)
def failures_counted_as_n(asked: Asked) -> Nodes:
    if asked.head == "mle":
        yield from changed(
            asked, lambda role: role.is_probability, lambda estimate: div(estimate, add(ONE, estimate))
        )
    elif len(_pseudo_counts(asked)) == 2:
        a, b = asked.posterior_arguments()
        yield from _from_posterior(asked, a, add(b, _counts(asked)[0]))


@of_quantity(
    "posterior Var E",
    "prior ignored",
    "This uses the data alone. Add what the data counts to the prior's own parameters.",
)
def prior_ignored(asked: Asked) -> Nodes:
    if _pseudo_counts(asked):
        yield from _from_posterior(asked, *_counts(asked))
    elif _is_gaussian(asked) and asked.prior:
        variance = div(ONE, sub(div(ONE, asked.posterior_arguments()[1]), div(ONE, asked.prior.args[1])))
        yield from _from_posterior(asked, asked.instead("mle"), variance)


@of_quantity(
    "posterior",
    "exponents taken for parameters",
    "These are the exponents in the posterior's formula. Each parameter is its exponent plus one.",
)
def exponents_for_parameters(asked: Asked) -> Nodes:
    arguments = asked.posterior_arguments()
    if (family := _family(asked)) and family.shapes:
        named = zip(family.parameters, arguments, strict=False)
        yield from _from_posterior(asked, *(sub(x, ONE) if name in family.shapes else x for name, x in named))


@of_quantity(
    "posterior map E mle",
    "counts swapped",
    "The two things that the data counts have changed places. Check which belongs where.",
)
def counts_swapped(asked: Asked) -> Nodes:
    if asked.head == "mle":
        yield from changed(asked, lambda role: role.is_probability, lambda estimate: sub(ONE, estimate))
    elif _pseudo_counts(asked) and asked.prior and len(asked.prior.args) == 2:
        yield from _from_posterior(asked, *map(add, asked.prior.args, reversed(_counts(asked))))


@of_quantity(
    "posterior map E Var",
    "sample counted as one observation",
    "This gives the whole sample the weight of one observation. Each of the n observations counts.",
)
def sample_counted_once(asked: Asked) -> Nodes:
    n, arguments = asked.sample_size, asked.posterior_arguments()
    if n and asked.prior and _has_rate(asked):
        yield from _from_posterior(asked, *map(add, asked.prior.args, (div(c, n) for c in _counts(asked))))
    elif n and asked.prior and _is_gaussian(asked):
        mean, variance = asked.prior.args
        weight = div(sub(div(variance, arguments[1]), ONE), n)
        centre = div(add(mean, mul(weight, asked.instead("mle"))), add(ONE, weight))
        yield from _from_posterior(asked, centre, div(variance, add(ONE, weight)))


@of_quantity(
    "posterior Var",
    "precision given for the variance",
    "Precisions add, and the variance is one over their sum.",
)
def precision_for_variance(asked: Asked) -> Nodes:
    if _is_gaussian(asked):
        mean, variance = asked.posterior_arguments()
        yield from _from_posterior(asked, mean, div(ONE, variance))


@of_quantity(
    "posterior map E",
    "prior and data weighted equally",
    "This is halfway between the prior and the data. Each should count in proportion to its precision.",
)
def weighted_equally(asked: Asked) -> Nodes:
    if asked.prior and asked.data:
        halfway = div(add(asked.instead("E", given=()), asked.instead("mle")), TWO)
        if asked.head != "posterior":
            yield halfway
        elif _is_gaussian(asked):
            yield from _from_posterior(asked, halfway, asked.posterior_arguments()[1])


@of_quantity(
    "map E",
    "N + α for N + αV",
    "Smoothing adds α to each of the V counts, so the total grows by αV.",
)
def pseudo_counts_added_once(asked: Asked) -> Nodes:
    if _pseudo_counts(asked) and asked.prior and draws_a_list(asked.prior):
        (total,), (counts,) = asked.posterior_arguments(), _counts(asked)
        total = sub(total, ONE) if asked.head == "map" else total
        yield div(total, add(call("sum", counts), sub(total, counts)))


@of_quantity(
    "Var",
    "squared mean not subtracted",
    "This is the mean of the square. Subtract the square of the mean.",
)
def second_moment(asked: Asked) -> Nodes:
    yield add(asked.ask, power(asked.instead("E"), TWO))


@of_quantity(
    "interval",
    "remainder not halved",
    "This leaves the whole remainder in each tail. A central interval leaves half of it on either side.",
)
def remainder_not_halved(asked: Asked) -> Nodes:
    for condition in asked.ask.given:
        match observation(condition):
            case "level", level if stated := rational(level):
                narrower = relation(Name("level"), "=", number(2 * stated - 1))
                yield replace_parts(asked.ask, {condition: narrower})


@of_quantity(
    "interval",
    "one sd either side",
    "This is the mean plus or minus one standard deviation. Use the quantiles for the level asked for.",
)
def one_sd_either_side(asked: Asked) -> Nodes:
    given = tuple(condition for condition in asked.ask.given if "level" not in names_in(condition))
    mean, sd = Ask("E", asked.ask.targets, given), call("sqrt", Ask("Var", asked.ask.targets, given))
    yield Vector((sub(mean, sd), add(mean, sd)))

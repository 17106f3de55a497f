"""Log densities, written apart from the formulas that the families declare and the engine reads.

A family with no entry here is evaluated from its declared formula.
"""

import operator
from collections.abc import Callable, Iterator, Sequence
from functools import lru_cache, reduce

import numpy as np
import scipy

from symbayes.distributions.capabilities import is_yes_no_family, lists_probabilities
from symbayes.distributions.densities import argument_domains, density_of, requirement_of, support_of
from symbayes.distributions.domains import MINUS_INFINITY, Domain
from symbayes.distributions.forms import is_choice
from symbayes.expr import tree
from symbayes.expr.build import INFINITY, ONE, rational
from symbayes.expr.tree import Call, Dist, Name, Node
from symbayes.verify.oracle.floats.batches import (
    SLACK,
    Array,
    Closure,
    Env,
    at_most,
    cleaned,
    equal,
    rank,
    scalar,
)
from symbayes.verify.oracle.floats.closures import applied, branching, compiled, folded, logged, truth
from symbayes.verify.oracle.floats.functions import (
    betaln,
    entry,
    gammaln,
    linear_algebra,
    log_binomial,
    over_entries,
    times,
    xlog1py,
    xlogy,
)

_every = over_entries(np.all)


def standardized(x: Array, mean: Array, variance: Array) -> tuple[Array, Array]:
    """A Normal's residuals in standard units, as a vector, and the log of its density's constant."""
    residual = x - mean
    if rank(variance) < 2:
        residual = np.atleast_2d(residual / np.sqrt(variance))
        residual = residual if rank(residual) else residual[None]
        return residual, -0.5 * len(residual) * np.log(2 * np.pi * variance)
    root = linear_algebra(np.linalg.cholesky, variance)
    constant = -np.log(np.sqrt(2 * np.pi) * np.einsum("ii...->i...", root)).sum(0)
    whitened = times(linear_algebra(np.linalg.inv, root), residual)
    return whitened if rank(whitened) else whitened[None], constant


def _multivariate_normal(x: Array, mean: Array, covariance: Array) -> Array:
    residual, constant = standardized(x, mean, covariance)
    return constant - 0.5 * (residual**2).sum(0)


def _normal(x: Array, mean: Array, variance: Array) -> Array:
    return -0.5 * ((x - mean) ** 2 / variance + np.log(2 * np.pi * variance))


def _student(x: Array, df: Array, location: Array, scale: Array) -> Array:
    kernel = -(df + 1) / 2 * np.log1p(((x - location) / scale) ** 2 / df)
    return kernel - betaln(df / 2, scalar(0.5)) - np.log(np.sqrt(df) * scale)


LOG_DENSITIES: dict[str, Callable[..., Array]] = {
    "Bernoulli": lambda x, p: np.where(x == 1, np.log(p), np.log1p(-p)),
    "Evidence": lambda x, holds, ratio: np.log(np.where((x == 1) == (holds != 0), ratio, 1) / (1 + ratio)),
    "Binomial": lambda x, n, p: log_binomial(n, x) + xlogy(x, p) + xlog1py(n - x, -p),
    "Geometric": lambda x, p: xlog1py(x - 1, -p) + np.log(p),
    "NegativeBinomial": lambda x, r, p: log_binomial(x + r - 1, x) + xlogy(r, p) + xlog1py(x, -p),
    "Hypergeometric": lambda x, size, marked, drawn: (
        log_binomial(marked, x) + log_binomial(size - marked, drawn - x) - log_binomial(size, drawn)
    ),
    "Poisson": lambda x, rate: xlogy(x, rate) - rate - gammaln(x + 1),
    "Categorical": lambda x, p: np.log(entry(p, x)),
    "Multinomial": lambda x, n, p: gammaln(n + 1) + (xlogy(x, p) - gammaln(x + 1)).sum(0),
    "BetaBinomial": lambda x, n, a, b: log_binomial(n, x) + betaln(x + a, n - x + b) - betaln(a, b),
    "Beta": lambda x, a, b: xlogy(a - 1, x) + xlog1py(b - 1, -x) - betaln(a, b),
    "Uniform": lambda x, low, high: -np.log(high - low) + 0 * x,
    "Dirichlet": lambda x, a: gammaln(a.sum(0)) + (xlogy(a - 1, x) - gammaln(a)).sum(0),
    "Gamma": lambda x, shape, rate: xlogy(shape - 1, x) - rate * x + (xlogy(shape, rate) - gammaln(shape)),
    "InverseGamma": lambda x, shape, scale: xlogy(shape, scale / x) - scale / x - np.log(x) - gammaln(shape),
    "Exponential": lambda x, rate: np.log(rate) - rate * x,
    "Normal": _normal,
    "MultivariateNormal": _multivariate_normal,
    "LogNormal": lambda x, mean, variance: _normal(np.log(x), mean, variance) - np.log(x),
    "Laplace": lambda x, location, scale: -abs(x - location) / scale - np.log(2 * scale),
    "Pareto": lambda x, minimum, shape: np.log(shape / x) + shape * np.log(minimum / x),
    "StudentT": _student,
    "Cauchy": lambda x, location, scale: -np.log1p(((x - location) / scale) ** 2) - np.log(np.pi * scale),
}


@lru_cache(maxsize=4096)
def log_density(distribution: Node, point: Node, flat: bool = False) -> Closure:
    """−inf outside the support, or where an argument is out of range. If `flat`, 0 everywhere else."""
    return branching(distribution, lambda leaf: _leaf(leaf, point, flat))


def log_density_at(family: str, arguments: Sequence[Array], point: Array) -> Array:
    """For a declared family, whose closure is then shared by all arguments."""
    names = [f"(argument {k})" for k in range(len(arguments))]
    density = log_density(Dist(family, tuple(map(Name, names))), Name("(point)"))
    return cleaned(density({**dict(zip(names, arguments, strict=True)), "(point)": point}))


def _leaf(leaf: Node, point: Node, flat: bool) -> Closure:
    if not isinstance(leaf, Dist):
        return applied(lambda x, value: np.log(equal(x, value) * 1.0), [compiled(point), compiled(leaf)])
    if is_choice(leaf):
        probability = _choice(leaf, compiled(point))
        return applied(lambda p: np.log((p > 0) * 1.0 if flat else p), [probability])
    inside = _inside(leaf, point)
    if flat and not lists_probabilities(leaf):
        return applied(lambda holds: np.log(holds * 1.0), [inside])
    formula = _formula(leaf, point)
    if flat:
        return applied(lambda holds, log: np.log((holds & (log > -np.inf)) * 1.0), [inside, formula])
    return lambda env: np.where(inside(env), formula(env), -np.inf)


def _formula(dist: Dist, point: Node) -> Closure:
    match dist:
        case Dist(_, (Call("sigmoid", (logit,)),)) if is_yes_no_family(dist):
            return applied(
                lambda x, z: scipy.special.log_expit((2 * x - 1) * z), [compiled(point), compiled(logit)]
            )
        case Dist(family, args) if family in LOG_DENSITIES:
            return applied(LOG_DENSITIES[family], [compiled(node) for node in (point, *args)])
    declared = density_of(dist, point)
    assert declared is not None
    return applied(
        lambda log, value: np.where(value < 0, -np.inf, log), [logged(declared), compiled(declared)]
    )


def constraints(dist: Dist, point: Node) -> Iterator[tuple[Node, Domain]]:
    """The point and the arguments, each with the domain that it must lie in."""
    if support := support_of(dist):
        yield point, support
    yield from ((argument, domain) for _, argument, domain in argument_domains(dist))


def _inside(dist: Dist, point: Node) -> Closure:
    tests = [test for node, domain in constraints(dist, point) for test in _tests(node, domain)]
    if requirement := requirement_of(dist):
        tests.append(truth(requirement))
    return folded(operator.and_, tests) if tests else lambda _: np.array(True)


def _tests(node: Node, domain: Domain) -> Iterator[Closure]:
    """Shares need not add up to 1 here: the integrals over a simplex probe each on its own."""
    value = compiled(node)
    tests = [applied(lambda x: x == x.round(), [value])] if domain.whole else []
    if domain.low != MINUS_INFINITY:
        tests.append(_beyond(value, domain.low, domain.includes_low, -1))
    if domain.high != INFINITY:
        tests.append(_beyond(value, domain.high, domain.includes_high, 1))
    if domain.total not in (None, ONE):
        assert domain.total is not None
        tests.append(applied(lambda x, total: equal(x.sum(0), total), [value, compiled(domain.total)]))
    for test in tests:
        test = applied(_every, [test]) if domain.axes else test
        if tree.names_in(node, domain.low, domain.high, domain.total or ONE) or not test({}):
            yield test


def _beyond(value: Closure, end: Node, included: bool, side: int) -> Closure:
    """Whether the value is on the inner side of a lower (−1) or upper (1) end."""
    inner = {
        (-1, True): operator.ge,
        (-1, False): operator.gt,
        (1, True): operator.le,
        (1, False): operator.lt,
    }
    if (exact := rational(end)) is not None:
        bound, compare = float(exact) + side * included * SLACK * abs(float(exact)), inner[side, included]
        return lambda env: compare(value(env), bound)
    return applied(at_most if included else operator.lt, [value, compiled(end)][::side])


def _choice(dist: Dist, point: Closure) -> Closure:
    parts = [_choice_item(item) for item in dist.args]

    def probability(env: Env) -> Array:
        x = point(env)
        own, total = (
            reduce(operator.add, column) for column in zip(*(part(env, x) for part in parts), strict=True)
        )
        return own / total

    return probability


def _choice_item(item: Node) -> Callable[[Env, Array], tuple[Array, Array]]:
    """The weight that it gives to x, and in all."""
    if not isinstance(item, tree.Range):
        outcome, weight = map(
            compiled, (item.outcome, item.weight) if isinstance(item, tree.Weighted) else (item, ONE)
        )

        def listed(env: Env, x: Array) -> tuple[Array, Array]:
            amount = weight(env)
            return equal(x, outcome(env)) * amount, np.where(amount < 0, np.nan, amount)

        return listed
    first, last, *without = map(compiled, (item.low, item.high, *item.without))

    def ranged(env: Env, x: Array) -> tuple[Array, Array]:
        low, high, banned = first(env), last(env), [value(env) for value in without]

        def is_open(value: Array, closed: list[Array]) -> Array:
            inside = (low <= value) & (value <= high) & (value == value.round())
            return reduce(operator.and_, (value != other for other in closed), inside) * 1.0

        return is_open(x, banned), high - low + 1 - sum(is_open(b, banned[:k]) for k, b in enumerate(banned))

    return ranged

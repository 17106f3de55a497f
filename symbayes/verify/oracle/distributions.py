"""Tests of a claimed posterior or likelihood: a named distribution, a formula or a table."""

from collections.abc import Callable, Sequence
from dataclasses import replace

import numpy as np

from symbayes.distributions.densities import support_of
from symbayes.distributions.forms import FORMS
from symbayes.errors import Disagreement, Unsupported
from symbayes.expr.arithmetic import mp, real
from symbayes.expr.tree import Dist, Name, Node, Relation
from symbayes.expr.untyped import Value
from symbayes.verify.oracle.agreement import TOLERANCE, require_same, shown
from symbayes.verify.oracle.floats.batches import Array, cleaned, lifted, log_sum, spread
from symbayes.verify.oracle.floats.densities import log_density, log_density_at
from symbayes.verify.oracle.maxima import search
from symbayes.verify.oracle.maxima.landscape import Landscape
from symbayes.verify.oracle.quantities import Posterior, exponential
from symbayes.verify.oracle.totals.quadrature import log_integrals

_POINT = Name("(point)")
_ROUNDING = 1e-12
"""The error in a log density, relative to its size."""

Formula = Callable[[dict[str, Value]], Value]
"""A claim as a function of the unknowns' values."""


def probes(landscape: Landscape, ends: Sequence[float] = ()) -> Array:
    """Points all over the landscape and, along one axis, on both sides of its ends and of these."""
    if len(landscape.axes) > 1:
        return search.scattered(landscape, 40 + 4 * len(landscape.axes), np.random.default_rng(0))
    axis, origin = landscape.axes[0], np.zeros(1)
    places = search.grid(landscape, 0, origin)
    if axis.outcomes is not None:
        return places[None]
    marks = np.array([x for x in (*ends, places[0], places[-1]) if abs(x) < 1e9])
    if axis.is_integer:
        return np.unique([*places[:200], *places[200::40], *(marks - 1), *marks, *(marks + 1)])[None]
    gap = 1e-6 * np.where(marks == 0, 1, abs(marks))
    clear = (abs(places[:, None] - marks) > gap).all(1) & (abs(places) < 1e9)
    return np.unique(np.concatenate([places[clear], marks - gap, marks + gap]))[None]


def _within_reach(points: Array, logs: Array) -> tuple[Array, Array]:
    """Without those so far out in the tails that floats cannot follow the integrals behind them."""
    sizes, fall = abs(points).max(0), logs.max() - logs
    near = (fall < 25) | ((fall < 60) & (sizes < 1e4)) | (logs == -np.inf)
    near[np.argsort(-logs)[:20]] = True
    return points[:, near], logs[near]


def _require_logs(claimed: Array, found: Array, points: Array, offset: float | None) -> None:
    """They must differ by the offset or, if there is none, by any constant."""
    if not np.any(found > -np.inf):
        raise Unsupported(
            "no point could be found at which to test the answer", "Give numbers for the symbols."
        )
    calmest = np.argmin(abs(found))
    sizes = abs(found) + (abs(found[calmest]) if offset is None else abs(offset))
    gaps = claimed - found - (claimed[calmest] - found[calmest] if offset is None else offset)
    tolerance = TOLERANCE / (10 if offset is None else 1) + _ROUNDING * sizes
    wrong = np.where(np.isfinite(found), ~(abs(gaps) < tolerance), claimed != found)
    if wrong.any():
        raise Disagreement(f"the function is not the model's at {shown(points[:, wrong.argmax()])}")


def confirm_named(posterior: Posterior, dist: Dist, evaluate: Callable[[Node], Value]) -> None:
    """Both have integral 1, so it is enough that the ratio to the joint density is constant."""
    support = support_of(dist)
    ends = [float(real(evaluate(end))) for end in (support.low, support.high)] if support else []
    is_integer = support is None or support.whole

    def claimed(values: Array) -> Array:
        at = values[:, None] if support and support.axes else values
        if dist.family in FORMS:
            logs = log_density(dist, _POINT)(posterior.facts.env | {_POINT.text: at})
        else:
            logs = log_density_at(dist.family, [lifted(evaluate(arg)) for arg in dist.args], at)
        return spread(cleaned(logs), values.shape[1])

    landscape = Landscape(posterior.facts, posterior.targets, "posterior")
    if not landscape.is_plain:
        _confirm_masses(posterior, lambda x: claimed(x[None]), ends, is_integer)
        return
    is_vector = isinstance(posterior.targets[0], Name) and bool(landscape.axes[0].slot[1])
    is_vector |= len(landscape.axes) > 1
    if (
        is_integer != all(axis.discrete for axis in landscape.axes)
        or bool(support and support.axes) != is_vector
    ):
        raise Disagreement(f"the posterior cannot be a {dist.family} distribution")
    points = probes(landscape, ends)
    if landscape.axes[0].outcomes is not None:
        require_same("the total probability", exponential(float(log_sum(claimed(points)))), 1)
    points, found = _within_reach(points, landscape.log_density(points))
    _require_logs(claimed(landscape.normalized(points)), found, points, None)


def _confirm_masses(
    posterior: Posterior, claimed: Callable[[Array], Array], ends: Sequence[float], is_integer: bool
) -> None:
    """For a function of the unknowns: the probability that it is below each of several bounds."""
    (target,), (low, high) = posterior.targets, ends or (0, 1000)
    if is_integer:
        outcomes = np.arange(max(low, -1000), min(high, max(low, 0) + 200) + 1)
        _require_logs(claimed(outcomes), table_logs(posterior, outcomes[None]), outcomes[None], 0)
        return

    def below(bounds: Array) -> Array:
        lows = np.full(len(bounds), low)
        return np.exp(
            log_integrals(
                lambda _, x: claimed(x), lows, np.clip(bounds, low, high), np.zeros((0, len(bounds)))
            )
        )

    places = np.unique(np.clip(np.sinh(np.linspace(-20, 20, 81)), low, high))
    for _ in range(4):
        # A rough sum of strips is enough to find where the claim puts its mass.
        strips = cleaned(claimed((places[1:] + places[:-1]) / 2)) + np.log(np.diff(places))
        cumulative = np.cumsum(np.exp(strips - log_sum(strips)))
        first, last = np.searchsorted(cumulative, (0.02, 0.98))
        places = np.linspace(places[max(first - 1, 0)], places[min(last + 2, len(cumulative))], 25)
    bounds = places[2::5]
    require_same(
        "a probability", list(below(bounds)), [posterior.tail(target, "<=", bound) for bound in bounds], 1e-8
    )


def _formula_logs(landscape: Landscape, points: Array, formula: Formula, is_log: bool) -> Array:
    def log_at(point: Array) -> float:
        value = real(formula(landscape.values_at(point)))
        return float(value if is_log else mp.log(value) if value >= 0 else mp.nan)

    return np.array([log_at(point) for point in points.T])


def telling_points(landscape: Landscape, ends: Sequence[float] = (), count: int = 12) -> tuple[Array, Array]:
    """A few points near the top and a few far from it, with the log density at each."""
    points = probes(landscape, ends)
    points, logs = _within_reach(points, landscape.log_density(points))
    possible = np.flatnonzero(np.isfinite(logs))
    highest = possible[np.argsort(-logs[possible])][:count:3]
    spaced = possible[np.linspace(0, len(possible) - 1, count - 4).astype(int)] if len(possible) else possible
    chosen = np.union1d(highest, spaced)
    return points[:, chosen], logs[chosen]


def confirm_formula(
    landscape: Landscape,
    formula: Formula,
    offset: float | None,
    ends: Sequence[float] = (),
    is_log: bool = False,
) -> None:
    """Its log is the landscape's plus the offset. Outside the `ends`, it stands for 0."""
    points, found = telling_points(landscape, ends)
    inside = (points[0] >= ends[0]) & (points[0] <= ends[1]) if ends else np.full(len(found), True)
    claimed = np.full(len(found), -np.inf)
    claimed[inside] = _formula_logs(landscape, points[:, inside], formula, is_log)
    _require_logs(claimed, found, points, offset)
    if ends and len(landscape.axes) == 1:
        points = probes(landscape, ends)
        possible, inside = (
            landscape.log_density(points) > -np.inf,
            (points[0] >= ends[0]) & (points[0] <= ends[1]),
        )
        (axis,) = landscape.axes
        if axis.slot[0] not in landscape.model.variables:  # σ² is positive at a negative σ too
            possible &= (points[0] >= axis.low) & (points[0] <= axis.high)
        if np.any(possible & ~inside) or np.any(
            _formula_logs(landscape, points[:, inside & ~possible][:, :3], formula, is_log) > -np.inf
        ):
            raise Disagreement(f"the support is not from {shown(ends[0])} to {shown(ends[1])}")


def confirm_density(posterior: Posterior, formula: Formula, ends: Sequence[float], variable: str) -> None:
    """`variable` is the name that it is written in, if the target is a function of the unknowns."""
    landscape = Landscape(posterior.facts, posterior.targets, "posterior")
    if landscape.is_plain:
        evidence = posterior.facts.log_total()[0]
        if not np.isfinite(evidence):
            raise Disagreement("the posterior is improper, or the evidence impossible")
        confirm_formula(landscape, formula, -evidence, ends)
        return

    def claimed(places: Array) -> Array:
        return np.array([float(mp.log(real(formula({variable: mp.mpf(x)})))) for x in places])

    _confirm_masses(
        posterior, claimed, ends or (-np.inf, np.inf), all(axis.discrete for axis in landscape.axes)
    )


def table_logs(posterior: Posterior, outcomes: Array) -> Array:
    """The log probability of each column of values for the targets."""
    targets = posterior.entries(*posterior.targets)
    names = [Name(f"(outcome {k})") for k in range(len(targets))]
    facts = posterior.facts
    env = facts.env | {name.text: row[None] for name, row in zip(names, outcomes, strict=True)}
    events = [Relation(pair, ("=",)) for pair in zip(targets, names, strict=True)]
    return posterior.relative(replace(facts, env=env).knowing(events))

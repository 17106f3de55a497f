"""The figure that fits a problem, drawn from its own numbers."""

import math
from collections.abc import Callable, Iterable, Sequence
from dataclasses import replace
from fractions import Fraction
from functools import cached_property, lru_cache, partial

from symbayes.answer import flat
from symbayes.derivation import Derivation
from symbayes.distributions.capabilities import is_scalar_gaussian, scalar_power
from symbayes.distributions.densities import density_of, support_of
from symbayes.engine.integration.numeric import NumericDensity, as_function
from symbayes.engine.joint import Factor
from symbayes.engine.posteriors.context import Context
from symbayes.errors import Refusal
from symbayes.expr import build, tree
from symbayes.expr.arithmetic import Real, Undefined, mp
from symbayes.expr.evaluate import Unknown, evaluate
from symbayes.expr.latex import math as in_prose
from symbayes.expr.numbers import approximation, decimal
from symbayes.expr.plain import unicode
from symbayes.expr.tree import Dist, Name, Node, names_in
from symbayes.figures import Curve, Figure, Mark, Plot
from symbayes.model.problems import pose, relevant
from symbayes.model.structure import Problem
from symbayes.solving import Solver, solve

_POINTS = 100
_TAIL = 0.002
_ROUGHLY = 1e-4
_KEPT = 1024
_WORKINGS = {"P": "tree", "posterior": "tree", "odds": "odds", "log_odds": "odds", "bayes_factor": "odds"}


class _PlottedDensity(NumericDensity):
    """Only as exact as a picture needs."""

    def __init__(self, formula: Node, name: str, ends: tuple[Node, Node]) -> None:
        super().__init__(formula, name, ends, error=_ROUGHLY)
        self._sample = lru_cache(1)(self._points_on)

    def curve(self, label: str, grid: Sequence[float]) -> Curve:
        return Curve(label, self._sample(tuple(grid)))

    def _points_on(self, grid: tuple[float, ...]) -> tuple[tuple[float, float], ...]:
        points, total = _sampled(_within(self.height, self.low, self.high), grid), self.total
        return tuple((x, float(y / total)) for x, y in points)

    @cached_property
    def span(self) -> tuple[float, float]:
        """The range that holds nearly all of it."""
        return self.quantile(_TAIL), self.quantile(1 - 5 * _TAIL)


_Densities = Callable[[Node, str, tuple[Node, Node]], _PlottedDensity]


class Illustrator:
    """The versions of an exercise keep one, so a density that recurs is integrated once."""

    def __init__(self) -> None:
        self._density: _Densities = lru_cache(_KEPT)(_PlottedDensity)

    def illustrate(self, problem: Problem, derivation: Derivation) -> Figure | None:
        """None if no figure fits, as when the problem still holds symbols."""
        problem = Solver().with_estimates(problem)
        curves = partial(_curves, self._density)
        for draw in (_already_there, _approach, _shrinkage, curves, _by_another_working):
            try:
                if figure := draw(problem, derivation):
                    return figure
            except (Refusal, Unknown, Undefined):
                continue
        return None

    def density_curves(self, dists: Sequence[Dist]) -> list[Curve]:
        """The curves of named distributions with numbers for arguments, over one range."""
        densities = []
        for dist in dists:
            formula, support = density_of(dist, Name("x")), support_of(dist)
            if formula is None or support is None or support.whole or support.axes:
                raise Refusal(f"a {dist.family} distribution has no curve to draw")
            densities.append(self._density(formula, "x", (support.low, support.high)))
        grid = _grid(densities)
        return [density.curve("", grid) for density in densities]


def illustrate(problem: Problem, derivation: Derivation) -> Figure | None:
    """The figure for a problem that stands alone, or None."""
    return Illustrator().illustrate(problem, derivation)


def _already_there(problem: Problem, derivation: Derivation) -> Figure | None:
    return next((item for item in derivation.items if isinstance(item, Figure)), None)


def _by_another_working(problem: Problem, derivation: Derivation) -> Figure | None:
    """The frequency tree of a probability, or the log-odds line of some odds."""
    if problem.query.kind not in _WORKINGS:
        return None
    query = replace(problem.query, method=_WORKINGS[problem.query.kind])
    return _already_there(problem, solve(replace(problem, query=query)))


def _curves(density_for: _Densities, problem: Problem, derivation: Derivation) -> Figure | None:
    """Prior, likelihood and posterior; or the likelihood alone, with its maximum."""
    model, query = problem.model, problem.query
    names = [name for name in names_in(*query.targets) if name not in problem.values]
    if len(names) != 1 or query.inner or (names[0] in model.variables and model.variables[names[0]].discrete):
        return None
    name, context = names[0], Context(problem, with_numbers=True, unknowns=names)
    joint = context.joint([name])
    (case, *others), interval = joint.cases, context.interval(name, joint.cases[0].limits)
    if others or interval is None or set(joint.unknowns) - {name}:
        return None

    def product(factors: Iterable[Factor]) -> Node:
        expr = context.expr(build.mul(*(factor.formula for factor in factors)))
        return context.scope.show(context.kernel(expr, [context.scope(Name(name))]).shape())

    data = [factor for factor in case.factors if not factor.is_prior]
    priors = [factor for factor in case.factors if factor.is_prior]
    if query.kind in ("mle", "likelihood", "log_likelihood") or not priors:
        return _likelihood(density_for, name, product(data), interval, problem)
    posterior = density_for(product(case.factors), name, interval)
    own = model.variables[name].distribution
    support = support_of(own) if isinstance(own, Dist) else None
    ends = (context.fill(support.low), context.fill(support.high)) if support else interval
    prior = _if_integrable(density_for, product(priors), name, ends)
    likelihood = _if_integrable(density_for, product(data), name, interval) if data else None
    grid = _grid([posterior, *filter(None, [prior, likelihood])])
    top = posterior.curve("posterior" if data else "density", grid)
    curves = [top]
    if prior and data:
        curves.append(prior.curve("prior", grid))
    if likelihood:
        curves.append(likelihood.curve("likelihood (scaled to area 1)", grid))
    elif data:
        height = _within(as_function(product(data), name), posterior.low, posterior.high)
        curves.append(_scaled("likelihood (rescaled)", height, grid, 0.8 * max(y for _, y in top.points)))
    value, label = derivation.answer.value, {"map": "MAP", "E": "mean"}.get(query.kind)
    marks = (
        (Mark(label, value),) if label and isinstance(value, float) and query.targets == (Name(name),) else ()
    )
    shown = "Prior, likelihood and posterior" if data else "The density"
    return Plot(f"{shown} of {unicode(Name(name))}.", in_prose(Name(name)), "density", tuple(curves), marks)


def _if_integrable(
    density_for: _Densities, formula: Node, name: str, ends: tuple[Node, Node]
) -> _PlottedDensity | None:
    try:
        return density_for(formula, name, ends)
    except Refusal:
        return None


def _likelihood(
    density_for: _Densities, name: str, formula: Node, interval: tuple[Node, Node], problem: Problem
) -> Figure:
    query = replace(problem.query, kind="mle", targets=(Name(name),))
    best = Solver().answer(replace(problem, query=query)).value
    if not isinstance(best, float) or math.isinf(best):
        raise Refusal("the likelihood has no peak to show")
    density = _if_integrable(density_for, formula, name, interval)
    low, high = (float(evaluate(end)) for end in interval)
    reach = 3 * max(abs(best), 1)
    grid = _grid([density]) if density else _spaced(max(low, best - reach), min(high, best + reach))
    height = _within(as_function(formula, name), low, high)
    if best in (low, high) and best not in (0, 1):
        # The data set this edge, and the drop to zero beyond it is the point of the picture.
        width = min(grid[-1] - grid[0], 2 * abs(best))
        side = 1 if best == low else -1
        grid = sorted([*_spaced(best - side * width / 3, best + side * width), best - side * 1e-9 * width])
    curve = _scaled("", height, sorted([*grid, best]), 1)
    shown = decimal(Fraction(f"{best:.3g}"))
    description = f"The likelihood of {unicode(Name(name))}, which is greatest at {unicode(shown)}."
    mark = Mark(f"MLE = {in_prose(shown)}", best, 1)
    return Plot(description, in_prose(Name(name)), "likelihood, relative to its peak", (curve,), (mark,))


def _spaced(low: float, high: float) -> list[float]:
    return [low + (high - low) * k / _POINTS for k in range(_POINTS + 1)]


def _grid(densities: Sequence[_PlottedDensity]) -> list[float]:
    """Points over a range wide enough for all of them, but not so wide that the first becomes a spike."""
    spans = [density.span for density in densities]
    (start, end), lowest, highest = spans[0], min(a.low for a in densities), max(a.high for a in densities)
    width = end - start
    low = max(min(span[0] for span in spans), start - 3 * width)
    high = min(max(span[1] for span in spans), end + 3 * width)
    margin = 0.6 * (high - low)
    low, high = (
        lowest if low - lowest < margin else low,
        highest if highest - high < margin else high + width / 8,
    )
    edges = (edge + side * 1e-9 * width for edge in (densities[0].low, densities[0].high) for side in (-1, 1))
    return sorted([*_spaced(low, high), *(x for x in edges if low + 1e-6 * width < x < high - 1e-6 * width)])


def _within(height: Callable[[float], Real], low: float, high: float) -> Callable[[float], Real]:
    return lambda x: height(x) if low <= x <= high else mp.zero


def _sampled(height: Callable[[float], Real], grid: Sequence[float]) -> list[tuple[float, Real]]:
    """The height at each point. The ends are taken from just inside, since a density may be infinite."""
    inset = (grid[-1] - grid[0]) / (4 * _POINTS)
    return [(x, height(min(max(x, grid[0] + inset), grid[-1] - inset))) for x in grid]


def _scaled(label: str, height: Callable[[float], Real], grid: Sequence[float], top: float) -> Curve:
    points = _sampled(height, grid)
    peak = max(y for _, y in points) or mp.one
    return Curve(label, tuple((x, top * float(y / peak)) for x, y in points))


def _approach(problem: Problem, derivation: Derivation) -> Figure | None:
    """An estimate nearing its limit as the sample grows."""
    inner, limit = problem.query.inner, derivation.answer.value
    if problem.query.kind != "limit" or inner is None or not isinstance(limit, float):
        return None
    (count,) = names_in(*problem.query.targets)
    numbers = {name: value for name, value in problem.values.items() if name != count}
    formula = Solver().answer(pose(problem.model, inner, numbers)).exact
    if formula is None:
        return None
    sizes = [10 ** (3 * k / 40) for k in range(41)]
    label = {"map": "MAP", "E": "posterior mean"}.get(inner.kind, inner.kind)
    estimate = Curve(label, tuple((n, float(evaluate(formula, {count: Fraction(n)}))) for n in sizes))
    level = Curve("MLE" if inner.kind in ("map", "E") else "limit", ((sizes[0], limit), (sizes[-1], limit)))
    description = f"The {label} nears {unicode(approximation(limit, 3))} as {count} grows."
    return Plot(description, in_prose(Name(count)), "estimate", (estimate, level), log_x=True)


def _shrinkage(problem: Problem, derivation: Derivation) -> Figure | None:
    """Regression weights as their prior is narrowed."""
    model, query = problem.model, problem.query
    hidden = [model.variables[name] for name in relevant(model, query) if name not in query.observed]
    if query.kind != "map" or len(hidden) != 1 or derivation.answer.value is None:
        return None
    (weights,), prior = hidden, hidden[0].distribution
    if not (isinstance(prior, Dist) and scalar_power(prior) and prior.args[0] == build.ZERO):
        return None
    if not weights.index and is_scalar_gaussian(prior):
        return None
    asked = replace(query, kind="penalty", targets=(Name(weights.name),))
    strength = Solver().answer(replace(problem, query=asked)).value
    if not isinstance(strength, float):
        return None

    def estimates(factor: Fraction) -> list[float]:
        narrowed = Dist(prior.family, (prior.args[0], tree.Div(prior.args[1], build.number(factor))))
        changed = replace(
            model, variables={**model.variables, weights.name: replace(weights, distribution=narrowed)}
        )
        return flat(Solver().answer(replace(problem, model=changed)).value or 0.0)

    rows: list[tuple[float, list[float]]] = []
    for factor in (Fraction(10 ** (k / 6)).limit_denominator(200) for k in range(-8, 12)):
        rows.append((strength * float(factor), estimates(factor)))
        # Once the lasso has set every weight to 0, there is no more to see.
        if factor > 1 and not any(weight for _, row in rows[-3:] for weight in row):
            break
    count = int(evaluate(problem.values[model.counts[weights.index]])) if weights.index else 1
    labels = [tree.Index(Name(weights.name), (build.number(k + 1),)) for k in range(count)]
    curves = (
        Curve(in_prose(label if weights.index else label.base), tuple((alpha, row[k]) for alpha, row in rows))
        for k, label in enumerate(labels[:5])
    )
    fate = "shrink towards 0" if is_scalar_gaussian(prior) else "shrink, and reach exactly 0,"
    description = f"The weights {fate} as the penalty α grows."
    return Plot(
        description, r"penalty $\alpha$", "weight", tuple(curves), (Mark("this prior", strength),), True
    )

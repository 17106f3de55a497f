"""Tests of a claimed maximum, loss or penalty."""

from collections.abc import Callable
from dataclasses import replace
from functools import reduce
from itertools import islice
from operator import add
from random import Random

import numpy as np

from symbayes.answer import Answer
from symbayes.distributions.capabilities import distance_power
from symbayes.errors import Disagreement, Refusal, Unsupported
from symbayes.expr import tree
from symbayes.expr.arithmetic import real
from symbayes.expr.tree import Dist, Index, Name, Node, names_in
from symbayes.expr.untyped import Value
from symbayes.verify.oracle.agreement import flattened, require_same, shown
from symbayes.verify.oracle.cases import Case
from symbayes.verify.oracle.distributions import Formula, telling_points
from symbayes.verify.oracle.floats.batches import Array, lifted, spread
from symbayes.verify.oracle.floats.closures import compiled
from symbayes.verify.oracle.maxima import search, verify_optimum
from symbayes.verify.oracle.maxima.landscape import Landscape, Objective, unknowns_in

Evaluate = Callable[[Node], Value]


def landscape_of(case: Case, objective: Objective | None = None, as_events: bool = False) -> Landscape:
    """The query's own objective, unless another is named."""
    posterior = case.posterior(as_events=as_events)
    objective = objective or ("mle" if case.query.kind == "mle" else "posterior")
    return Landscape(posterior.facts, posterior.targets, objective)


def as_point(value: Value) -> Array:
    return np.array([lifted(entry) for entry in flattened(value)])


def stated_maximum(answer: Answer, evaluate: Evaluate) -> Value:
    """A list of weights may stand beside a number, so several targets are taken one by one."""
    if isinstance(answer.exact, tree.Vector):
        return list(map(evaluate, answer.exact.items))
    return answer.value if answer.exact is None else evaluate(answer.exact)


def confirm_maximum(landscape: Landscape, answer: Answer, evaluate: Evaluate, in_symbols: bool) -> None:
    """In symbols, a formula may reach the boundary or tie for some values, so its kind is not held to."""
    stated = stated_maximum(answer, evaluate)
    point = None if stated is None else as_point(stated)
    kind = None if in_symbols and answer.kind in ("interior", "boundary") else answer.kind or "single"
    if not landscape.is_plain and point is not None:
        _confirm_image(landscape, [point, *(as_point(evaluate(tie)) for tie in answer.ties)], kind)
        return
    if point is not None and len(point) != len(landscape.axes):
        raise Disagreement(
            f"the answer has {len(point)} entries, but there are {len(landscape.axes)} unknowns"
        )
    if kind == "flat" and answer.support and len(landscape.axes) == 1:
        verify_optimum.confirm_plateau(landscape, *(float(real(evaluate(end))) for end in answer.support))
        if point is not None:
            verify_optimum.confirm_highest(landscape, [point], kind)
    elif point is None or kind == "flat":
        verify_optimum.confirm_undetermined(landscape, point, kind)
    else:
        ties = [as_point(evaluate(tie)) for tie in answer.ties]
        verify_optimum.confirm_highest(landscape, [point, *ties], kind)


def _confirm_image(landscape: Landscape, claims: list[Array], kind: str | None) -> None:
    """The targets are functions of the unknowns, so the unknowns' own maximum has to be found."""
    found = search.peaks(landscape)
    if not found:
        raise Refusal("no point could be found at which the data is possible", "Check the data.")
    tops = [peak for peak in found if peak.height >= found[0].height - 100 * search.noise(found[0].height)]
    images = landscape.shown(np.array([peak.point for peak in tops]).T).T
    for claim in claims:
        if kind == "flat":
            verify_optimum.confirm_undetermined(landscape, None, kind)
            return
        image = images[np.nan_to_num(abs(images - claim)).sum(1).argmin()]
        runs_off = np.isinf(claim) & (np.sign(claim) * image > 15)
        require_same("the maximum", list(claim), list(np.where(runs_off, claim, image)), 1e-8 * (claim == 0))


def confirm_matrix_maximum(case: Case, claim: Array) -> None:
    """No move may lead up from it, near or far. A square matrix is a covariance, and stays one."""
    names, rng = names_in(*case.query.targets), np.random.default_rng(0)
    facts = case.completed().posterior().facts
    shapes = [np.shape(case[name]) for name in names]
    parts = np.split(claim, np.cumsum([np.prod(shape) for shape in shapes])[:-1])
    best = [part.reshape(shape) for part, shape in zip(parts, shapes, strict=True)]
    root = np.linalg.cholesky(next(part for part in best if part.ndim == 2))

    def height(moves: list[Array]) -> float:
        points = (
            part + root @ move if part.ndim == 1 else (root + root @ move) @ (root + root @ move).T
            for part, move in zip(best, moves, strict=True)
        )
        env = {name: point[..., None, None] for name, point in zip(names, points, strict=True)}
        return float(replace(facts, env=facts.env | env).log_total()[0])

    top = height([0 * part for part in best])
    for size in (1e-4, 1e-4, 1e-4, 1e-2, 0.3, 1, 3):
        moves = [size * rng.normal(size=part.shape) for part in best]
        rises = [height([sign * move for move in moves]) - top for sign in (1, -1)]
        # At a true peak the two falls of a short move are alike; any gradient would tell them apart.
        if not max(rises) < 0 or (size < 1e-3 and abs(rises[0] - rises[1]) > 1e-2 * abs(sum(rises))):
            raise Disagreement(f"the highest point is not at {shown(claim)}")


def _unknown_points(landscape: Landscape) -> tuple[Array, Array]:
    points = search.scattered(landscape, 60, np.random.default_rng(0))
    logs = landscape.log_density(points)
    if np.isfinite(logs).sum() < 6:
        return telling_points(landscape)
    chosen = np.flatnonzero(np.isfinite(logs))[:7]
    return points[:, chosen], logs[chosen]


def _rate(rises: Array, runs: Array) -> float | None:
    """The coefficient, if the one is a linear function of the other."""
    rises, runs = rises - rises.mean(), runs - runs.mean()
    if len(runs) < 3 or not runs.any():
        raise Unsupported(
            "too few points could be found at which to test the answer", "Give numbers for the symbols."
        )
    coefficient = float(rises @ runs / (runs @ runs))
    return coefficient if np.all(abs(rises - coefficient * runs) <= 1e-9 * abs(rises).max() + 1e-12) else None


def confirm_loss(case: Case, formula: Formula) -> None:
    """At random values of the unknowns, which may be matrices."""
    names = unknowns_in(case.model, case.query.targets)
    facts = (
        case.completed()
        .posterior()
        .facts.holding((name, 0) for name in names if name in case.model.variables)
    )
    points = list(islice(case.varied(frozenset(names), Random(case.seed)), 6))
    logs = np.array([replace(facts, env=facts.env | case.env(point)).log_total()[0] for point in points])
    coefficient = _rate(np.array([float(real(formula(point))) for point in points]), -logs)
    if coefficient is None or coefficient <= 0:
        raise Disagreement("the loss is not the negative log posterior, whatever constants are dropped")


def penalty(case: Case) -> float:
    """How much of the prior's norm costs as much as one unit of squared error, or else of log loss."""
    posterior, data = landscape_of(case, "posterior"), landscape_of(case, "likelihood")
    points, logs = _unknown_points(posterior)
    fit = data.log_density(points)
    weights = points[[axis.slot[0] in case.model.variables for axis in posterior.axes]]
    if not len(weights):
        return 0.0
    rates = (_rate(fit - logs, norm) for norm in ((weights**2).sum(0), abs(weights).sum(0)))
    rate, errors = next((r for r in rates if r is not None), None), _squared_errors(case, posterior, points)
    unit = 1.0 if errors is None else _rate(-fit, errors)
    if rate is None or not unit:
        raise Disagreement(
            f"the log posterior is not a penalized loss, as {shown(points[:, 0])} and others show"
        )
    return rate / unit


def _squared_errors(case: Case, landscape: Landscape, points: Array) -> Array | None:
    env, errors = landscape.env_at(points), []
    for variable in (case.model.variables[name] for name in case.query.observed):
        dist, name = variable.distribution, Name(variable.name)
        if isinstance(dist, Dist) and distance_power(dist) == 2:
            draws = (
                {variable.index: np.arange(1.0, len(env[name.text]) + 1)[:, None]} if variable.index else {}
            )
            point = Index(name, (Name(variable.index),)) if variable.index else name
            residuals = compiled(tree.Add((point, tree.Neg(dist.args[0]))))(env | draws)
            errors.append(spread((residuals**2).reshape(-1, residuals.shape[-1]).sum(0), points.shape[1]))
    return reduce(add, errors) if errors else None

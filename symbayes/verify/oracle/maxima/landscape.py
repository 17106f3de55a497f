"""A log posterior or log-likelihood as a function of the unknowns that a query lists."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from fractions import Fraction
from functools import cached_property, lru_cache
from typing import Literal

import numpy as np

from symbayes.errors import Unsupported
from symbayes.expr import tree
from symbayes.expr.arithmetic import array, mp
from symbayes.expr.build import ONE
from symbayes.expr.tree import Index, Name, Node, names_in
from symbayes.expr.untyped import Value
from symbayes.model.problems import ancestors
from symbayes.model.ranges import demands, distributions_in, domain_of
from symbayes.model.structure import Model, Variable
from symbayes.verify.oracle.facts import Facts
from symbayes.verify.oracle.floats.batches import Array, Env, Slot, cleaned, lifted, rank, spread
from symbayes.verify.oracle.floats.closures import compiled
from symbayes.verify.oracle.totals.elimination import outcomes_of
from symbayes.verify.oracle.totals.factors import Unknown, narrowed

Objective = Literal["posterior", "mle", "likelihood"]
"""`mle` ignores a prior's weights, and `likelihood` its support too."""
_OUTCOME = Name("(outcome)")


@dataclass(frozen=True)
class Axis:
    """One unknown number. If it is discrete, it has its `outcomes` or takes every integer."""

    slot: Slot
    low: float
    high: float
    is_integer: bool = False
    outcomes: Array | None = None

    @property
    def discrete(self) -> bool:
        return self.is_integer or self.outcomes is not None


class Landscape:
    """A point is a column with a number for each axis.

    Shares of a simplex are free weights, divided by their sum; a small cost for a sum other than 1 then
    leaves one highest point.
    """

    def __init__(self, facts: Facts, targets: Sequence[Node], objective: Objective) -> None:
        if objective == "posterior" and (model := _with_own_variable(facts.model, tuple(targets))):
            facts, targets = replace(facts, model=model), [_OUTCOME]
        self.targets, self.model = targets, facts.model
        self.names = [
            name for name in unknowns_in(facts.model, tuple(targets)) if (name, 0) not in facts.fixed
        ]
        shaped = facts.filled()
        self.env: Env = facts.env | {name: shaped[name] for name in self.names}
        self.axes = [axis for name in self.names for axis in _axes(facts, name, self.env[name])]
        priors = frozenset((name, 0) for name in self.names if name in facts.model.variables)
        self.is_plain = all(isinstance(target, Name) for target in targets)
        entries = [facts.slot_of(target) for target in targets if isinstance(target, Index)]
        marginal = objective == "posterior" and len(entries) == len(targets) and None not in entries
        if marginal:  # the other entries are integrated out
            self.axes = [axis for slot in entries for axis in self.axes if axis.slot == slot]
            priors, self.is_plain = frozenset(axis.slot for axis in self.axes), True
        self._simplexes = [
            rows
            for group in _simplexes(facts.model, () if marginal else tuple(self.names))
            if (rows := [k for k, axis in enumerate(self.axes) if axis.slot[0] in group])
        ]
        given = priors if objective != "posterior" else frozenset()
        held = Facts(facts.model, facts.ground, self.env, facts.fixed | priors, facts.events)
        self._joint = held.laid_out(
            given, objective == "mle", varied=frozenset(axis.slot for axis in self.axes)
        )
        has_parents = any(facts.model.variables[name].parents for name, _ in given)
        self._prior = replace(held, fixed=priors, events=()).laid_out(given) if has_parents else None
        self._rescaled = objective == "posterior" and not self.is_plain

    def env_at(self, points: Array) -> Env:
        env = dict(self.env)
        for name in {name for name, position in (axis.slot for axis in self.axes) if position}:
            env[name] = np.broadcast_to(env[name], (len(env[name]), 1, points.shape[1])).copy()
        for (name, position), values in zip(
            (a.slot for a in self.axes), self.normalized(points), strict=True
        ):
            if position:
                env[name][position - 1] = values
            else:
                env[name] = values[None]
        return env

    def normalized(self, points: Array) -> Array:
        for rows in self._simplexes:
            points = points.copy()
            points[rows] /= points[rows].sum(0)
        return points

    def log_density(self, points: Array) -> Array:
        """Up to the evidence, on the unknowns' own scale."""
        env, size = self.env_at(points), points.shape[1]
        logs = self._joint.total(env, size)
        return logs if self._prior is None else cleaned(logs - self._prior.total(env, size))

    def heights(self, points: Array) -> Array:
        """What is maximized: the log density on the targets' scale, and −inf outside the axes."""
        logs = self.log_density(points)
        if self._rescaled and not any(axis.discrete for axis in self.axes):
            stretch = self.log_stretch(points)
            logs = np.where(np.isfinite(stretch), logs - stretch, -np.inf)
        for rows in self._simplexes:
            logs = cleaned(logs - np.log(points[rows].sum(0)) ** 2)
        return np.where(((points >= self._ends[0]) & (points <= self._ends[1])).all(0), logs, -np.inf)

    @cached_property
    def _ends(self) -> Array:
        ends = np.array([(axis.low, axis.high) for axis in self.axes]).T[..., None]
        for rows in self._simplexes:
            ends[1, rows] = np.inf
        return ends

    @property
    def is_simple_curve(self) -> bool:
        """Whether it is a formula in one continuous unknown, whose ends and kinks no other number moves."""
        if len(self.axes) != 1 or self.axes[0].discrete or self._prior is not None or not self.is_plain:
            return False
        return self._joint.is_formula and all(len(edge.names) == 1 for edge in self._joint.edges)

    def curves(self, numbers: Mapping[str, Array], places: Array) -> Array:
        """The heights of a simple curve, for a row of places under each of several sets of numbers."""
        (axis,) = self.axes
        env = {name: column[:, None] for name, column in numbers.items()} | {axis.slot[0]: places}
        logs = self._joint.total(env, places.size).reshape(places.shape)
        return np.where((places >= axis.low) & (places <= axis.high), logs, -np.inf)

    def on_simplex(self, row: int) -> bool:
        return any(row in rows for rows in self._simplexes)

    def shown(self, points: Array) -> Array:
        """The targets' values, flattened in order."""
        env, size = self.env_at(points), points.shape[1]
        values = (compiled(target)(env) for target in self.targets)
        return np.vstack(
            [spread(row, size) for value in values for row in (value if rank(value) else [value])]
        )

    def log_stretch(self, points: Array) -> Array:
        """The log Jacobian from the unknowns to the targets, by a complex step, which loses no digits."""
        steps = 1e-40j * np.identity(len(points))[..., None]
        env, columns = dict(self.env), []
        for step in steps:
            for axis, values in zip(self.axes, points + step, strict=True):
                env[axis.slot[0]] = values[None]
            columns.append(
                [spread(compiled(target)(env).imag, len(values)) / 1e-40 for target in self.targets]
            )
        if len(self.targets) != len(self.axes) or any(axis.slot[1] for axis in self.axes):
            raise Unsupported(
                "a change of scale needs as many quantities as unknowns", "Ask for each on its own."
            )
        return np.linalg.slogdet(np.nan_to_num(np.array(columns).T))[1]

    def extent(self, row: int, point: Array) -> tuple[float, float, Array]:
        """How far one coordinate can go with the others held, and the kinks on the way."""
        axis = self.axes[row]
        if self.on_simplex(row):
            return 0.0, np.inf, np.zeros(0)
        edges = [edge for edge in self._joint.edges if axis.slot in edge.straight]
        env = self.env_at(point[:, None]) if len(self.axes) > 1 else self.env
        low, high, cuts = narrowed(edges, axis.slot, env, np.array([axis.low]), np.array([axis.high]))
        if low[0] == high[0] and len(self.axes) > 1:  # the others are out of range, so the walls mean nothing
            return axis.low, axis.high, cuts[:, 0]
        return float(low[0]), float(high[0]), cuts[:, 0]

    def gaps(self, points: Array) -> Array:
        """A row for each edge, which is 0 on it."""
        env, size = self.env_at(points), points.shape[1]
        values = [np.atleast_2d(edge.gap(env)) for edge in self._joint.edges]
        rows = [np.broadcast_to(v, (*v.shape[:-1], size)).reshape(-1, size) for v in values]
        return np.vstack([np.zeros((0, size)), *rows])

    def values_at(self, point: Array) -> dict[str, Value]:
        """For the exact evaluator."""
        exact = array(
            exact_value(self.model, x) if axis.discrete else mp.mpf(x)
            for axis, x in zip(self.axes, point, strict=True)
        )
        for rows in self._simplexes:
            exact[rows] /= sum(exact[rows])
        found = {name: np.full(len(self.env[name]), mp.nan) for name in self.names if rank(self.env[name])}
        for (name, position), x in zip((axis.slot for axis in self.axes), exact, strict=True):
            if position:
                found[name][position - 1] = x
            else:
                found[name] = x
        return found


@lru_cache(maxsize=256)
def _with_own_variable(model: Model, targets: tuple[Node, ...]) -> Model | None:
    """An outcome of a + b gathers several of (a, b), so its mode is not the image of theirs."""
    parents = tuple(name for name in names_in(*targets) if name in model.variables)
    plain = all(model.variables[name].discrete and not model.variables[name].index for name in parents)
    if targets[1:] or isinstance(targets[0], Name | Index) or not (parents[1:] and plain):
        return None
    own = Variable(_OUTCOME.text, None, targets[0], parents, False, True)
    return replace(model, variables={**model.variables, own.name: own})


def exact_value(model: Model, x: float) -> Value:
    """An outcome as the label or fraction that it stands for."""
    labels = {float(lifted(label)): label for label in model.labels}
    return labels.get(float(x)) or (Fraction(x).limit_denominator(10**9) if np.isfinite(x) else mp.mpf(x))


@lru_cache(maxsize=1024)
def unknowns_in(model: Model, targets: tuple[Node, ...]) -> tuple[str, ...]:
    """In a formula such as `1 - exp(-rate t)`, only the names that the distributions use are unknowns."""
    used = {*model.variables, *names_in(*(variable.distribution for variable in model.variables.values()))}
    found: list[str] = []
    for target in targets:
        names = [name for name in names_in(target) if name not in model.counts]
        random = [name for name in names if name in model.variables]
        free = [name for name in names if name in used and name not in model.constants]
        found += names if isinstance(target, Name | Index) else random or free
    return tuple(dict.fromkeys(found))


@lru_cache(maxsize=1024)
def _simplexes(model: Model, names: tuple[str, ...]) -> tuple[tuple[str, ...], ...]:
    """Each vector of shares, and each list of unknowns that a distribution takes as one."""
    groups: list[tuple[str, ...]] = [(name,) for name in names if domain_of(model, name).total == ONE]
    for _, node, domain in (demand for dist in distributions_in(model) for demand in demands(dist)):
        if domain.total == ONE and isinstance(node, tree.Vector) and set(node.items) <= set(map(Name, names)):
            groups.append(names_in(node))
    return tuple(dict.fromkeys(groups))


@lru_cache(maxsize=1024)
def _ends_of(model: Model, name: str) -> tuple[float, float, bool]:
    domain = domain_of(model, name)
    return float(compiled(domain.low)({})), float(compiled(domain.high)({})), domain.whole


def _axes(facts: Facts, name: str, value: Array) -> list[Axis]:
    low, high, is_integer = _ends_of(facts.model, name)
    variable, outcomes = facts.model.variables.get(name), None
    if rank(value) > 1:
        raise Unsupported(
            f"{name} is a matrix, and a maximum over one cannot be confirmed", "Ask for one row."
        )
    if variable and variable.discrete and not is_integer:
        outcomes = outcomes_in(facts, name)
    slots = [(name, k + 1) for k in range(len(value))] if rank(value) else [(name, 0)]
    return [Axis(slot, low, high, is_integer, outcomes) for slot in slots]


def outcomes_in(facts: Facts, name: str) -> Array:
    """Every value of a variable that has finitely many, whatever its parents' are."""
    known: dict[Slot, Array] = {}
    for other in (facts.model.variables[ancestor] for ancestor in ancestors(facts.model, [name])):
        if other.name == name or (other.discrete and not other.index and (other.name, 0) not in facts.fixed):
            parents = frozenset((parent, 0) for parent in other.parents)
            unknown = Unknown((other.name, 0), other.distribution, parents, True, False, False)
            known[unknown.slot] = outcomes_of(unknown)(facts.env, 1, known)
    return known[name, 0]

"""Many versions of one query, recomputed in one array. Each is still compared with its own result.

A batch only saves time. Wherever it has no clear result for a version, that version is tested alone.
"""

from collections.abc import Collection, Mapping
from contextlib import suppress
from functools import cached_property
from math import isfinite

import numpy as np

from symbayes.answer import Answer
from symbayes.distributions.forms import is_kernel
from symbayes.errors import TooLarge
from symbayes.expr import tree
from symbayes.expr.arithmetic import Undefined, Value, is_array
from symbayes.expr.evaluate import known_values
from symbayes.expr.tree import Ask, Name, Node, names_in
from symbayes.model.shapes import axes_of
from symbayes.model.structure import Model, Problem
from symbayes.verify.oracle.facts import Facts, conjuncts
from symbayes.verify.oracle.floats.batches import Array, lifted
from symbayes.verify.oracle.maxima.landscape import Landscape, Objective
from symbayes.verify.oracle.maxima.verify_optimum import are_single_peaks
from symbayes.verify.oracle.quantities import conditioned, exponential
from symbayes.verify.oracle.totals.elimination import has_few_outcomes
from symbayes.verify.oracle.totals.grounding import Ground

MOST_VERSIONS = 100
_POSITIONAL = (tree.Index, tree.Reduction)
"""These take a position or a length, which must be the same at every point of an array."""


def can_batch(model: Model) -> bool:
    """Whether its densities are plain formulas in single numbers, with no integral inside them."""
    if axes_of(model) or model.assumptions:
        return False
    parts = (part for variable in model.variables.values() for part in tree.walk(variable.distribution))
    return not any(isinstance(p, _POSITIONAL) or is_kernel(p) for p in parts)


class Batch:
    """The problems have one model and one query, and state numbers for the same names."""

    def __init__(self, answers: Mapping[Problem, Answer], ground: Ground) -> None:
        first = next(iter(answers))
        self._model, self._query, self._ground = first.model, first.query, ground
        self._answers = list(answers.values())
        self.values = [known_values(problem.values) for problem in answers]
        self._probabilities: dict[tuple[Ask, Collection[str]], list[float] | None] = {}

    @cached_property
    def _columns(self) -> dict[str, Array]:
        """Each name that is a single number in every version, with those numbers."""
        columns = {}
        for name in self.values[0]:
            if all(name in values and not is_array(values[name]) for values in self.values):
                with suppress(OverflowError):  # one version's huge number must not refuse the others
                    columns[name] = np.array([lifted(values[name]) for values in self.values])
        return columns

    def _is_formula(self, *nodes: Node) -> bool:
        """Whether they hold only variables, and names that have a number in every version."""
        is_known = all(name in self._model.variables or name in self._columns for name in names_in(*nodes))
        return is_known and not any(isinstance(p, (*_POSITIONAL, Ask)) for n in nodes for p in tree.walk(n))

    @cached_property
    def _is_finite(self) -> bool:
        """Whether every probability is a finite sum. An integral is held to less in an array than alone."""
        variables = self._model.variables.values()
        if not self._columns.keys() >= set(self._model.symbols):
            return False
        return all(v.yes_no or (v.discrete and has_few_outcomes(v.distribution)) for v in variables)

    def log_probabilities(self, ask: Ask, held: Collection[str]) -> list[float] | None:
        """Of P(...) in each version, with the `held` variables at their stated values."""
        if not self._is_finite:
            return None
        try:
            return self._probabilities[ask, held]
        except KeyError:
            logs = self._probabilities[ask, held] = self._sum_over_outcomes(ask, held)
            return logs

    def _sum_over_outcomes(self, ask: Ask, held: Collection[str]) -> list[float] | None:
        nodes, variables = (*ask.targets, *ask.given), self._model.variables
        parts = [part for node in nodes for part in tree.walk(node)]
        # A number in an event is apt to be one version's own, which the others would never ask about.
        if not self._is_formula(*nodes) or any(isinstance(part, tree.Num) for part in parts):
            return None
        bare = [part.text for part in conjuncts(nodes) if isinstance(part, Name)]
        if not all(name in variables and variables[name].yes_no for name in bare):
            return None
        if not self._columns.keys() >= set(held):
            return None
        facts = Facts(self._model, self._ground, {name: row[None] for name, row in self._columns.items()})
        try:
            posterior = conditioned(facts, ask.targets, ask.given, held)
            logs: list[float] = posterior.log_probabilities(*posterior.targets).tolist()
        except (TooLarge, Undefined):
            return None
        return logs if len(logs) == len(self.values) else None

    @cached_property
    def peaks(self) -> list[float | None]:
        """For each version, its answer if that is found to be the one interior maximum."""
        query = self._query
        wanted = {*self._model.symbols, *query.observed}.difference(names_in(*query.targets))
        if query.events or not self._columns.keys() >= wanted:
            return [None] * len(self._answers)
        objective: Objective = "mle" if query.kind == "mle" else "posterior"
        facts = Facts(self._model, self._ground, {name: row[0] for name, row in self._columns.items()})
        posterior = conditioned(facts, query.targets, (), query.observed)
        landscape = Landscape(posterior.facts, posterior.targets, objective)
        if not landscape.is_simple_curve:
            return [None] * len(self._answers)
        points = [a.value if isinstance(a.value, float) else np.nan for a in self._answers]
        found = are_single_peaks(landscape, self._columns, np.array(points))
        return [point if is_peak else None for point, is_peak in zip(points, found, strict=True)]


class Version:
    """One problem's part in a batch."""

    def __init__(self, batch: Batch, place: int) -> None:
        self._batch, self._place = batch, place
        self.values = batch.values[place]

    def probability(self, ask: Ask, held: Collection[str] = ()) -> Value | None:
        """The value of P(...), or None if it has to be worked out alone."""
        logs = self._batch.log_probabilities(ask, held)
        return exponential(logs[self._place]) if logs and isfinite(logs[self._place]) else None

    def has_single_peak_at(self, point: float) -> bool:
        """False also where that has to be tested alone."""
        return self._batch.peaks[self._place] == point

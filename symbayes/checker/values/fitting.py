"""Bend a random joint table until it has the stated probabilities and independences, and no others."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from symbayes.expr.arithmetic import Undefined

Cells = Any

_SWEEPS = 1_500


class Contradiction(Undefined):
    """Another random start would fare no better."""


@dataclass(frozen=True)
class Chance:
    """The share that `cells` have of the cells `within`."""

    cells: Cells
    within: Cells

    def of(self, weights: Cells) -> float:
        whole = weights[self.within].sum()
        if not whole:
            raise Contradiction("the stated probabilities contradict each other")
        return float(weights[self.cells].sum() / whole)

    def set(self, weights: Cells, value: float) -> None:
        now = self.of(weights)
        if not 0 <= value <= 1 or (now in (0, 1) and now != value):
            raise Contradiction("the stated probabilities contradict each other")
        if now != value:
            weights[self.cells] *= value / now
            weights[self.within & ~self.cells] *= (1 - value) / (1 - now)


@dataclass(frozen=True)
class Demand:
    """A chance has this value or, if it is `relative_to` another, this ratio to it."""

    chance: Chance
    value: float
    relative_to: Chance | None = None

    def meet(self, weights: Cells) -> None:
        if self.relative_to is None:
            self.chance.set(weights, self.value)
        elif self.value > 1:
            self.relative_to.set(weights, self.chance.of(weights) / self.value)
        else:
            self.chance.set(weights, self.relative_to.of(weights) * self.value)


@dataclass(frozen=True)
class Split:
    """The groups of axes are independent, given some other axes."""

    groups: Sequence[Sequence[int]]
    given: Sequence[int]

    def meet(self, weights: Cells) -> None:
        def margin(axes: Sequence[int]) -> Cells:
            kept = {*axes, *self.given}
            sums = weights.sum(tuple(axis for axis in range(weights.ndim) if axis not in kept), keepdims=True)
            return np.maximum(sums, 1e-300)

        wanted = base = margin(())
        for group in self.groups:
            wanted = wanted * (margin(group) / base)
        weights *= wanted / margin([axis for group in self.groups for axis in group])


def fitted(start: Cells, demands: Sequence[Demand], splits: Sequence[Split]) -> Cells:
    """By iterative proportional fitting."""
    weights = start / start.sum()
    rules: list[Split | Demand] = [*splits, *demands]
    earlier = float("inf")
    for sweep in range(_SWEEPS):
        change = 0.0
        for rule in rules:
            before = weights.copy()
            rule.meet(weights)
            change = max(change, (np.abs(weights - before) / np.maximum(before, 1e-9)).max())
        if change < 1e-13:
            return weights
        if sweep % 40 == 39:
            if change > earlier / 2:
                break
            earlier = change
    raise Contradiction("no joint distribution was found that has all the stated probabilities")

"""Integrals over many unknowns at once, where probing the factors shows them to be Normal or Dirichlet."""

import numpy as np
import scipy

from symbayes.verify.oracle.floats.batches import Array, Env, Slot, assign, cleaned, spread, taken
from symbayes.verify.oracle.totals.factors import Factor, Total

_PROBE = 8.0
"""The log of the factor by which a proportion is shrunk to find its exponent."""
_STRIDE = 2.0**70
"""A derivative measured over so long a step loses nothing to the size of the data."""
_ENTRIES_AT_ONCE = 4_000_000


def _placed(env: Env, slots: list[Slot], columns: Array) -> Env:
    """`columns` has a row for each slot."""
    env = dict(env)
    for slot, values in zip(slots, columns, strict=True):
        assign(env, slot, values)
    return env


def gaussian_block(factors: list[Factor], slots: list[Slot]) -> Total:
    """The residuals are linear in the slots, so least squares gives the peak and its width."""
    normal = [factor.residuals for factor in factors if factor.residuals]
    averaged = next((factor for factor in factors if not factor.residuals), None)
    probes = np.vstack([np.zeros(len(slots)), _STRIDE * np.identity(len(slots))])[..., None]

    def residuals(env: Env, size: int) -> tuple[Array, Array]:
        rows, constants = zip(*(part(env) for part in normal), strict=True)
        columns = [np.broadcast_to(r, (*r.shape[:-1], size)).reshape(-1, size) for r in rows]
        return np.vstack(columns).T, np.sum([spread(constant, size) for constant in constants], axis=0)

    def total(env: Env, size: int) -> Array:
        points = [_placed(env, slots, probe) for probe in probes]
        offset, constant = residuals(points[0], size)
        if size > 1 and offset.size * len(slots) > _ENTRIES_AT_ONCE:
            return np.concatenate(
                [total(taken(env, half), len(half)) for half in np.array_split(range(size), 2)]
            )
        gradients = [(residuals(point, size)[0] - offset) / _STRIDE for point in points[1:]]
        system = np.nan_to_num(np.stack([*gradients, -offset], axis=-1))
        system = np.concatenate([system, np.zeros((size, len(slots) + 1, len(slots) + 1))], axis=1)
        triangle = np.asarray(np.linalg.qr(system, mode="r"))
        root, pivots = triangle[:, :-1, :-1], abs(np.einsum("bii->bi", triangle))
        logs = constant - pivots[:, -1] ** 2 / 2 - np.log(pivots[:, :-1] / np.sqrt(2 * np.pi)).sum(1)
        if averaged is not None:
            assert averaged.linear and averaged.smoothed
            start, *ends = (spread(averaged.linear(point), size) for point in points)
            root = root + np.identity(len(slots)) * (pivots[:, :-1, None] == 0)
            direction = np.linalg.solve(root.swapaxes(1, 2), (np.array(ends) - start).T[..., None] / _STRIDE)[
                ..., 0
            ]
            logs += averaged.smoothed(
                start + (direction * triangle[:, :-1, -1]).sum(1), (direction**2).sum(1)
            )
        return cleaned(logs)

    return total


def proportion_left(env: Env, name: str) -> Array:
    """What the proportions that have values leave for the others."""
    return 1 - np.nansum(env[name], axis=0)[0]


def simplex_block(rest: Total, slots: list[Slot]) -> Total:
    """`rest` is a product of powers of these proportions; shrinking each in turn shows its exponent."""
    count = len(slots)
    probes = np.exp(-_PROBE * np.eye(count, count + 1 if count > 1 else 1, 1))

    def total(env: Env, size: int) -> Array:
        left = spread(proportion_left(env, slots[0][0]), size)
        grid = taken(env, np.tile(np.arange(size), probes.shape[1]))
        name, positions = slots[0][0], [position - 1 for _, position in slots]
        grid[name] = np.broadcast_to(grid[name], (len(grid[name]), 1, size * probes.shape[1])).copy()
        grid[name][positions, 0] = (probes[..., None] * left / count).reshape(count, -1)
        centre, *shrunk = rest(grid, size * probes.shape[1]).reshape(-1, size)
        if count == 1:
            return centre
        powers = 1 + (centre - np.array(shrunk)) / _PROBE
        volume = scipy.special.gammaln(powers).sum(0) - scipy.special.gammaln(powers.sum(0))
        logs = centre + volume + (powers - 1).sum(0) * np.log(count) + (count - 1) * np.log(left)
        return np.where((powers < 1e-9).any(0), np.inf, cleaned(logs))

    return total

"""Directions that the axes miss: along the walls and kinks that pass through a point."""

from collections.abc import Sequence
from itertools import combinations, islice

import numpy as np

from symbayes.verify.oracle.floats.batches import Array
from symbayes.verify.oracle.floats.differences import central_difference
from symbayes.verify.oracle.maxima.landscape import Landscape
from symbayes.verify.oracle.maxima.search import moved

_STEP = 2.0**-5
_MOST_RAYS = 300
_RANDOM_DIRECTIONS = 200


def _normals(landscape: Landscape, point: Array, units: Array) -> Array:
    """Of the edges at the point, in these units, each once."""

    def gaps_at(moves: Sequence[float]) -> Array:
        gaps = landscape.gaps(moved(point, np.diag(units), moves))
        return gaps.reshape(len(gaps), len(moves), len(point)).swapaxes(0, 1)

    gradients, _ = central_difference(gaps_at, _STEP, order=1)
    sizes = np.linalg.norm(gradients, axis=1)
    active = np.isfinite(sizes) & (abs(landscape.gaps(point[:, None])[:, 0]) < 1e-8 * sizes)
    return np.unique(gradients[active] / sizes[active, None], axis=0)


def _null_space(rows: Array) -> Array:
    _, sizes, directions = np.linalg.svd(rows)
    return directions[np.sum(sizes > 1e-9) :]


def ridge_directions(landscape: Landscape, point: Array) -> Array:
    """A row for each. There are none unless an edge at the point lies across the axes."""
    units = np.where(point == 0, 1, abs(point))
    normals = _normals(landscape, point, units)
    if not np.any((abs(normals) > 1e-12).sum(1) > 1):
        return np.zeros((0, len(point)))
    along_all = _null_space(normals)
    # Leaving one edge while keeping to the others gives the rays that bound every cone between them.
    kept = islice(combinations(normals, len(point) - len(along_all) - 1), _MOST_RAYS)
    rays = [_null_space(np.vstack([*rows, *along_all, np.zeros(len(point))])) for rows in kept]
    others = np.random.default_rng(0).normal(size=(_RANDOM_DIRECTIONS // len(point), len(point)))
    return np.vstack([along_all, *rays, others]) * units

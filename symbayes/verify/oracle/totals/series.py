"""Many infinite sums at once, in logarithms."""

import numpy as np

from symbayes.errors import Unsupported
from symbayes.verify.oracle.floats.batches import Array, log_sum
from symbayes.verify.oracle.totals.quadrature import Integrand

_FIRST_BLOCK = 32
_PATIENCE = 1024
"""A sum is 0 only if this many terms are."""
_TERMS_AT_ONCE = 20_000_000


def log_series(term: Integrand, count: int, start: int, beyond: float, most: int) -> Array:
    """Sums from `start`, in blocks that double, at least as far as `beyond` and to at most `most` terms.

    A tail that falls like a power is extrapolated. A single sum is +inf if it diverges.
    """
    result, active, done = np.full(count, -np.inf), np.arange(count), 0
    blocks = np.zeros((0, count))
    while len(active) and done < most and done * len(active) < _TERMS_AT_ONCE:
        x = start + np.arange(done, done := max(_FIRST_BLOCK, 2 * done), dtype=float)
        logs = term(np.tile(active, len(x)), x.repeat(len(active))).reshape(len(x), -1)
        blocks = np.vstack([blocks, log_sum(logs)])
        result[active] = so_far = log_sum(blocks)
        if start + done <= beyond:
            continue
        negligible = (log_sum(logs[-8:]) < so_far - 45) & (logs[-1] <= logs[-2])
        finished = negligible | (so_far == np.inf) | ((so_far == -np.inf) & (done >= _PATIENCE))
        if len(blocks) > 7:
            earlier, later = (_limit(np.exp(part - so_far)) for part in (blocks[:-1], blocks))
            settled = (
                ~finished & (abs(later - earlier) < 2e-9) & (np.diff(blocks[-7:], axis=0) < -1e-3).all(0)
            )
            result[active[settled]] += np.log(later[settled])
            finished |= settled
        active, blocks = active[~finished], blocks[:, ~finished]
    if count == 1 and len(active):
        if len(blocks) > 3 and np.ptp(growth := np.diff(blocks[-4:, 0])) < 0.01 and growth[-1] > -1e-3:
            return np.array([np.inf])
        raise Unsupported(
            "a sum did not settle, so the answer could not be confirmed", "Give the count an upper end."
        )
    return result


def _limit(blocks: Array) -> Array:
    """Aitken's extrapolation, three times over."""
    sums = blocks.cumsum(0)[-7:]
    while len(sums) > 2:
        steps = np.diff(sums, axis=0)
        jump = steps[1:] ** 2 / (steps[:-1] - steps[1:])
        sums = sums[2:] + np.where(np.isfinite(jump), jump, 0)
    return sums[-1]

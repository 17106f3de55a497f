"""The exact minimum of wᵀGw − 2bᵀw + α‖w‖₁."""

from fractions import Fraction

import numpy as np

from symbayes.engine.regression.matrices import Singular, solve
from symbayes.expr.arithmetic import Array

_ROUNDS, _SWEEPS = 400, 50


def _with_signs(gram: Array, shift: Array, half: Fraction, signs: Array) -> Array | None:
    """The weights if these are their signs: once signs are known, the equations are linear."""
    active = np.flatnonzero(signs)
    weights = 0 * shift
    if len(active):
        pull = np.array([half * int(sign) for sign in signs[active]], dtype=object)
        weights[active] = solve(gram[np.ix_(active, active)], shift[active] - pull)
    agree = all(weights[k] * int(signs[k]) >= 0 for k in active)
    return weights if agree and all(abs(pull) <= half for pull in shift - gram @ weights) else None


def lasso_weights(gram: Array, shift: Array, alpha: Fraction) -> Array:
    """Coordinate descent in floats finds the signs, and exact arithmetic then proves them right."""
    g, b, half = gram.astype(float), shift.astype(float), float(alpha) / 2
    weights = np.zeros(len(b))
    for _ in range(_ROUNDS):
        for _ in range(_SWEEPS):
            for k in np.flatnonzero(g.diagonal()):
                pull = b[k] - g[k] @ weights + g[k, k] * weights[k]
                weights[k] = np.sign(pull) * max(abs(pull) - half, 0) / g[k, k]
        signs = np.sign(weights) * (abs(weights) > 1e-12 * abs(weights).max())
        try:
            exact = _with_signs(gram, shift, alpha / 2, signs)
        except Singular:
            continue
        if exact is not None:
            _require_unique(gram, shift - gram @ exact, alpha / 2)
            return exact
    raise Singular


def _require_unique(gram: Array, pulls: Array, half: Fraction) -> None:
    """Weight can be traded between columns at the threshold unless they are independent."""
    edge = [k for k, pull in enumerate(pulls) if abs(pull) == half]
    if edge:
        solve(gram[np.ix_(edge, edge)], pulls[edge])

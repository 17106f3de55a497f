"""The model language's functions and matrix arithmetic, on batches."""

import math
from collections.abc import Callable
from functools import reduce

import numpy as np
import scipy

from symbayes.verify.oracle.floats.batches import Array, rank, scalar

_FEW = 100
_MODEST = 200
"""Below this, a difference of log gammas loses no digits that matter."""


def special(name: str) -> Callable[..., Array]:
    """scipy.special is imported only if it is called."""
    return lambda *args: getattr(scipy.special, name)(*args)


def _are_modest(*args: Array) -> bool:
    """Whether `math` will do for these. Most problems then never wait for scipy to be imported."""
    for x in args:
        if isinstance(x, float):
            if not 0 < x < _MODEST:
                return False
        elif np.size(x) > _FEW or np.iscomplexobj(x) or not np.all((x > 0) & (x < _MODEST)):
            return False
    return True


def _few_gammaln(x: Array) -> Array:
    if isinstance(x, float):
        return scalar(math.lgamma(x))
    return np.reshape([math.lgamma(entry) for entry in x.ravel().tolist()], x.shape)


def gammaln(x: Array) -> Array:
    return _few_gammaln(x) if _are_modest(x) else scipy.special.gammaln(x)


def betaln(a: Array, b: Array) -> Array:
    if _are_modest(a, b):
        return _few_gammaln(a) + _few_gammaln(b) - _few_gammaln(a + b)
    return scipy.special.betaln(a, b)


def xlogy(x: Array, y: Array) -> Array:
    return _weighted(x, np.log(y), y)


def xlog1py(x: Array, y: Array) -> Array:
    return _weighted(x, np.log1p(y), y)


def _weighted(x: Array, logs: Array, y: Array) -> Array:
    """0 log 0 is 0."""
    if isinstance(x, float) and x:
        return x * logs
    return np.where((x == 0) & ~np.isnan(y), 0.0, x * logs)


def linear_algebra(function: Callable[..., Array], matrix: Array) -> Array:
    """numpy's routines want the matrix axes last."""
    result = function(np.moveaxis(matrix, (0, 1), (-2, -1)))
    return np.moveaxis(result, (-2, -1), (0, 1)) if result.ndim == 4 else result


def times(left: Array, right: Array) -> Array:
    if left.ndim < 3 or right.ndim < 3 or left.ndim == right.ndim == 3:
        return left * right
    rows, columns = (value if value.ndim == 4 else value[:, None] for value in (left, right))
    result = np.einsum("ij...,jk...->ik...", rows, columns)
    return result if result.shape[1] > 1 else result[:, 0] if len(result) > 1 else result[0, 0]


def power(base: Array, exponent: Array) -> Array:
    if base.ndim < 4:
        return base**exponent
    return linear_algebra(lambda matrix: np.linalg.matrix_power(matrix, int(exponent)), base)


def entry(vector: Array, position: Array) -> Array:
    """Undefined where there is no such entry."""
    if not rank(vector):
        raise TypeError("only a list has entries")
    if not position.ndim:
        return vector[int(position) - 1] if 1 <= position <= len(vector) else vector[0] * np.nan
    inside = (position >= 1) & (position <= len(vector))
    places = np.where(inside, position - 1, 0).astype(int)
    if vector.ndim == 3 and vector.shape[1] == position.shape[1] == 1:
        return np.where(inside, vector[places[:, 0], 0], np.nan)
    places = places.reshape((1,) * rank(vector) + places.shape)
    return np.where(inside, np.take_along_axis(vector, places, 0)[0], np.nan)


def over_entries(function: Callable[..., Array]) -> Callable[[Array], Array]:
    return lambda x: function(x, axis=tuple(range(rank(x)))) if x.ndim > 2 else x


total = over_entries(np.sum)


def log_binomial(n: Array, k: Array) -> Array:
    return -np.log1p(n) - betaln(n - k + 1, k + 1)


def _transpose(x: Array) -> Array:
    return x if x.ndim < 3 else x[None] if x.ndim == 3 else x[0] if len(x) == 1 else x.swapaxes(0, 1)


def _softmax(x: Array) -> Array:
    weights = np.exp(x - x.max(0))
    return weights / weights.sum(0)


FUNCTIONS: dict[str, Callable[..., Array]] = {
    **{name: getattr(np, name) for name in ("exp", "log", "log2", "log10", "sqrt", "abs", "sign")},
    **{name: getattr(np, name) for name in ("floor", "ceil", "sin", "cos", "tan", "atan", "tanh")},
    **{name: special(name) for name in ("erf", "gamma", "digamma", "beta")},
    **{name: over_entries(getattr(np, name)) for name in ("sum", "prod", "mean", "median")},
    "Phi": special("ndtr"),
    "binomial": special("binom"),
    "factorial": lambda x: scipy.special.gamma(x + 1),
    "logit": lambda x: np.log(x / (1 - x)),
    "sigmoid": lambda x: 1 / (1 + np.exp(-x)),
    "softmax": _softmax,
    "indicator": lambda x: (x != 0) * 1.0,
    "count": lambda x: scalar(len(x) if rank(x) else 1),
    "max": lambda *values: reduce(np.maximum, map(over_entries(np.max), values)),
    "min": lambda *values: reduce(np.minimum, map(over_entries(np.min), values)),
    "dot": lambda x, y: times(x, y) if x.ndim == 4 else total(x * y),
    "transpose": _transpose,
    "det": lambda x: linear_algebra(np.linalg.det, x) if x.ndim == 4 else x,
    "trace": lambda x: np.trace(x) if x.ndim == 4 else x,
    "norm": lambda x: np.sqrt(total(x * x)),
    "norm1": lambda x: total(abs(x)),
}

LOGARITHMS: dict[str, Callable[..., Array]] = {
    "exp": lambda x: x,
    "gamma": gammaln,
    "factorial": lambda x: gammaln(x + 1),
    "beta": betaln,
    "binomial": log_binomial,
}
"""The logarithms of the functions that overflow."""

"""Naive Bayes recomputed from the training rows, in floats and logarithms."""

from collections.abc import Mapping, Sequence
from fractions import Fraction

import numpy as np

from symbayes.errors import Refusal
from symbayes.notation.evaluate import evaluate
from symbayes.notation.tree import Node
from symbayes.oracle.agreement import require_same
from symbayes.oracle.floats.batches import Array, log_sum
from symbayes.oracle.quantities import exponential

Row = Sequence[Fraction | int | str]


def confirm_classes(
    kind: str,
    rows: Sequence[Row],
    labels: Sequence[str],
    alpha: Fraction,
    prior: Mapping[str, Fraction] | None,
    point: Row,
    posterior: Mapping[str, Node],
) -> None:
    """Raises Disagreement unless `posterior` has each class's probability. No prior means the classes' shares."""
    table, x = (np.array(cells, dtype=object if kind == "categorical" else float) for cells in (rows, point))
    classes, members = list(dict.fromkeys(labels)), np.array(labels)
    with np.errstate(all="ignore"):
        scores = np.array(
            [
                np.log(float(prior[name]) if prior else np.mean(members == name))
                + _log_likelihoods(kind, table[members == name], table, float(alpha), x).sum()
                for name in classes
            ]
        )
        logs = scores - log_sum(scores)
    if np.isnan(logs).any():
        raise Refusal("the classes' probabilities are undefined", "Use smoothing, or more training rows.")
    for name, log in zip(classes, logs, strict=True):
        if name in posterior:
            require_same(f"the probability of {name}", evaluate(posterior[name]), exponential(log))
    require_same("the number of classes", len(posterior), len(posterior.keys() & classes))


def _log_likelihoods(kind: str, own: Array, table: Array, alpha: float, x: Array) -> Array:
    """One term for each feature, from one class's rows."""
    if kind == "multinomial":
        counts = own.sum(0) + alpha
        return np.where(x > 0, x * np.log(counts / counts.sum()), 0)
    if kind in ("bernoulli", "presence"):
        present = ((own > 0).sum(0) + alpha) / (len(own) + 2 * alpha)
        return np.where(x > 0, np.log(present), np.log1p(-present) if kind == "bernoulli" else 0)
    if kind == "categorical":
        values = np.array([len(set(column)) for column in table.T])
        return np.log(((own == x).sum(0) + alpha) / (len(own) + alpha * values))
    if kind == "gaussian":
        return -0.5 * ((x - own.mean(0)) ** 2 / own.var(0) + np.log(2 * np.pi * own.var(0)))
    raise Refusal(f"there is no way to confirm {kind} naive Bayes")

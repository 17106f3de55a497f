"""The value of each kind of quantity, under a posterior."""

from collections.abc import Callable
from dataclasses import replace

import numpy as np

from symbayes.expr.arithmetic import Value, array, mp
from symbayes.expr.tree import Name, Node, Relation, names_in
from symbayes.verify.oracle.distributions import table_logs
from symbayes.verify.oracle.floats.batches import Array
from symbayes.verify.oracle.maxima import search
from symbayes.verify.oracle.maxima.landscape import Landscape
from symbayes.verify.oracle.quantities import Posterior, exponential


def _each(posterior: Posterior, moment: Callable[[Node], Value]) -> Value:
    entries = posterior.entries(*posterior.targets)
    return moment(entries[0]) if tuple(entries) == posterior.targets[:1] else array(map(moment, entries))


def _bayes_factor(posterior: Posterior) -> Value:
    prior = replace(posterior, facts=replace(posterior.facts, fixed=frozenset(), events=()))
    return exponential(posterior.log_odds() - prior.log_odds())


QUANTITIES: dict[str, Callable[[Posterior], Value]] = {
    **dict.fromkeys(["P", "p", "posterior"], Posterior.probability),
    "odds": lambda posterior: exponential(posterior.log_odds()),
    "log_odds": lambda posterior: mp.mpf(posterior.log_odds()),
    "bayes_factor": _bayes_factor,
    "E": lambda posterior: _each(posterior, lambda node: posterior.mean_and_size(node)[0]),
    "Var": lambda posterior: _each(posterior, posterior.variance),
}


def are_independent(posterior: Posterior) -> bool:
    """Whether the joint probability is the product at every pair of outcomes, or of some values."""
    first, second = (_values_of(posterior, target) for target in posterior.targets)
    alone = [
        table_logs(Posterior(posterior.facts, (target,)), values[None])
        for target, values in zip(posterior.targets, (first, second), strict=True)
    ]
    joint = table_logs(posterior, np.array([first.repeat(len(second)), np.tile(second, len(first))]))
    apart = np.add.outer(*alone).ravel()
    return bool(np.all((joint == apart) | (abs(joint - apart) < 1e-9 + 1e-13 * abs(apart))))


def _values_of(posterior: Posterior, target: Node) -> Array:
    facts = posterior.facts
    if isinstance(target, Name) and (target.text, 0) in facts.fixed:
        return facts.env[target.text].reshape(1)
    variables = [facts.model.variables[name] for name in names_in(target) if name in facts.model.variables]
    if isinstance(target, Relation) or (len(variables) == 1 and variables[0].yes_no):
        return np.array([0.0, 1.0])
    landscape = Landscape(facts, (target,), "posterior")
    points = search.all_combinations(landscape)
    points = search.scattered(landscape, 5, np.random.default_rng(0)) if points is None else points[:, :5000]
    return np.unique(landscape.shown(points)[0])[:60]

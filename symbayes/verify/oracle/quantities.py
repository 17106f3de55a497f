"""Probabilities, odds and moments under some conditions, from totals of the joint density."""

import math
from collections.abc import Collection, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import combinations

import numpy as np

from symbayes.expr import tree
from symbayes.expr.arithmetic import Real, Undefined, array, mp
from symbayes.expr.build import ZERO, number
from symbayes.expr.tree import Add, Call, Dist, Index, Name, Neg, Node, Not, Relation, names_in
from symbayes.expr.untyped import Value
from symbayes.model.ranges import domain_of
from symbayes.model.structure import Model
from symbayes.verify.oracle.facts import Facts
from symbayes.verify.oracle.floats.batches import Array, lifted, rank, scalar
from symbayes.verify.oracle.floats.closures import compiled
from symbayes.verify.oracle.statistics import COUNT_MOMENTS, with_statistics
from symbayes.verify.oracle.totals.factors import Slots
from symbayes.verify.oracle.totals.terms import Weight

_CENTRE = Name("(centre)")
_BOUND = Name("(bound)")


@dataclass(frozen=True)
class Posterior:
    """The model under some conditions, and the `targets` in its terms. Make one with `conditioned`."""

    facts: Facts
    targets: tuple[Node, ...]
    bare: Collection[str] = ()

    @cached_property
    def _log_evidence(self) -> Array:
        return self._log_given(self.facts.fixed)

    def _log_given(self, given: Slots) -> Array:
        logs = self.facts.log_total(given)
        if len(logs) == 1 and not np.isfinite(logs[0]):
            raise Undefined("the conditions are impossible" if logs[0] < 0 else "the posterior is improper")
        return logs

    def log_probabilities(self, *nodes: Node) -> Array:
        """Of them all together, at each point. It is a density if they fix a continuous variable."""
        return self.relative(self.facts.knowing(nodes, self.bare))

    def relative(self, facts: Facts, weight: Weight | None = None) -> Array:
        given = self.facts.fixed & facts.fixed  # a list that gains a draw is no longer given as a whole
        evidence = self._log_evidence if given == self.facts.fixed else self._log_given(given)
        return facts.log_total(given, weight) - evidence

    def probability(self) -> Value:
        return exponential(self.log_probabilities(*self.targets)[0])

    def log_odds(self) -> float:
        both = tree.And(self.targets) if self.targets[1:] else self.targets[0]
        return float((self.log_probabilities(both) - self.log_probabilities(Not(both)))[0])

    def entries(self, *nodes: Node) -> list[Node]:
        """The single numbers in some quantities."""
        found: list[Node] = []
        for node in nodes:
            if isinstance(node, Index) and (slot := self.facts.slot_of(node)) and slot[1]:
                found.append(node)  # it may be a draw that follows the data
                continue
            value = compiled(node)(self.facts.filled())
            found += [Index(node, (number(k + 1),)) for k in range(len(value))] if rank(value) else [node]
        return found

    def mean_and_size(self, node: Node) -> tuple[Value, Value]:
        """The size is that of the parts that cancel in the mean."""
        if moments := self._count_moments(node):
            return self.mean_and_size(moments[0])
        model = self.facts.model
        if isinstance(node, Add | Neg) and any(domain_of(model, name).total for name in names_in(node)):
            # One share at a time needs no integral inside another.
            means, sizes = zip(*map(self.mean_and_size, tree.children(node)), strict=True)
            return sum(means) * (-1 if isinstance(node, Neg) else 1), sum(sizes)
        is_positive = isinstance(node, Name) and domain_of(model, node.text).low == ZERO
        above = self._average(self.facts, Weight(node, "above"))
        below = 0 if is_positive else self._average(self.facts, Weight(node, "below"))
        return above - below, above + below

    def variance(self, node: Node) -> Value:
        if moments := self._count_moments(node):
            return self.variance(moments[0]) + self.mean_and_size(moments[1])[0]
        mean, size = self.mean_and_size(node)
        if mp.isinf(size):
            return size
        return self._average(self._with(_CENTRE, lifted(mean)), Weight(Add((node, Neg(_CENTRE))), "square"))

    def _average(self, facts: Facts, weight: Weight) -> Value:
        return exponential(self.relative(facts, weight)[0])

    def _count_moments(self, node: Node) -> tuple[Node, ...]:
        """The mean and variance, given its parents, of an endless count that nothing else mentions."""
        model, facts = self.facts.model, self.facts
        variable = model.variables.get(node.text) if isinstance(node, Name) else None
        if variable is None or variable.index or not variable.parents:
            return ()
        dist, others = variable.distribution, (other.distribution for other in model.variables.values())
        if (
            not isinstance(dist, Dist)
            or dist.family not in COUNT_MOMENTS
            or (variable.name, 0) in facts.fixed
        ):
            return ()
        is_mentioned = variable.name in names_in(*others, *facts.events, *model.assumptions)
        return () if is_mentioned else COUNT_MOMENTS[dist.family](*dist.args)

    def covariance(self, nodes: Sequence[Node]) -> Value:
        own = [self.variance(node) for node in nodes]
        table = np.diag(array(own))
        for i, j in combinations(range(len(nodes)), 2):
            table[i, j] = table[j, i] = (self.variance(Add((nodes[i], nodes[j]))) - own[i] - own[j]) / 2
        return table

    def tail(self, node: Node, sign: str, bound: float) -> float:
        """P(node <= bound) or P(node >= bound). A small one would be lost in 1 minus the other."""
        facts = self._with(_BOUND, scalar(bound)).knowing([Relation((node, _BOUND), (sign,))])
        return float(np.exp(self.relative(facts)[0]))

    def _with(self, name: Name, value: Array) -> Facts:
        return replace(self.facts, env=self.facts.env | {name.text: value})


def exponential(log: float) -> Real:
    """Without underflow."""
    if math.isnan(log):
        raise Undefined("a probability is undefined")
    return mp.mpf(math.exp(log)) if abs(log) < 700 else mp.exp(float(log))


def conditioned(
    facts: Facts,
    targets: Sequence[Node],
    given: Sequence[Node],
    held: Collection[str] = (),
    bare: Collection[str] = (),
) -> Posterior:
    """The `held` variables have their values in `facts.env`, as have bare yes/no variables among `bare`."""
    model, nodes = facts.model, (*targets, *given)
    if model.counts and any(isinstance(part, Call) for node in nodes for part in _outside_lists(node)):
        facts = facts.knowing(node for node in given if _is_setting(model, node))
        listed = [subject.text for node in given if isinstance(subject := _subject(node), Name)]
        model, nodes = with_statistics(model, nodes, [*held, *listed], facts.length_of)
        facts = Facts(model, facts.ground, facts.env)
    facts = facts.holding((name, 0) for name in held)
    return Posterior(facts.knowing(nodes[len(targets) :], bare, targets), nodes[: len(targets)], bare)


def _subject(node: Node) -> Node:
    return node.operands[0] if isinstance(node, Relation) and node.operators == ("=",) else node


def _outside_lists(node: Node) -> list[Node]:
    return (
        []
        if isinstance(node, Relation) and isinstance(node.operands[-1], tree.Vector)
        else list(tree.walk(node))
    )


def _is_setting(model: Model, node: Node) -> bool:
    return (
        isinstance(subject := _subject(node), Name)
        and subject is not node
        and subject.text not in model.variables
    )

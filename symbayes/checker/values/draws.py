"""Random values inside a name's domain. The first trials use small numbers, which make good examples."""

from __future__ import annotations

import math
from fractions import Fraction
from random import Random
from typing import TYPE_CHECKING

import numpy as np

from symbayes import limits
from symbayes.checker.knowledge import letters
from symbayes.checker.knowledge.facts import Law, is_vector_law
from symbayes.distributions.densities import choice_outcomes, support_of
from symbayes.distributions.domains import COUNT, POSITIVE, PROBABILITY, SIMPLEX, Domain
from symbayes.expr import tree
from symbayes.expr.arithmetic import (
    OutsideDomain,
    Undefined,
    array,
    divide,
    is_array,
    is_whole,
    minus,
    mp,
    real,
    times,
    total,
)
from symbayes.expr.evaluate import Unknown
from symbayes.expr.numbers import as_fraction
from symbayes.expr.tree import Name, Node
from symbayes.expr.untyped import Value

if TYPE_CHECKING:
    from symbayes.checker.values.world import World

SMALL_TRIALS = 2
TAME_TRIALS = 10
"""Later trials range further, in case the domain is not where it was guessed to be."""


class Drawer:
    def __init__(self, world: World, name: str, salt: str = "") -> None:
        self.world, self.name, self.facts = world, name, world.facts
        self.random = Random(f"{world.trial} {name} {salt}")
        self.small = world.trial < SMALL_TRIALS
        self.wild = world.trial >= TAME_TRIALS

    def value(self) -> Value:
        shapes, law = self.facts.shapes, self.world.law_of(self.name)
        rank = 0 if self.name in self.world.view.scalars else shapes.rank(self.name)
        if law and law.point is None:
            return self._with_summaries(self._from_law(law, rank))
        if self.name in shapes.index_letters:
            return Fraction(1 + (self.world.trial + ord(self.name[0])) % 2)
        if self.name in shapes.counts():
            return Fraction(self._count(letters.is_size_like(self.name)))
        lists = self.world.view.lists if rank == 1 else "any"
        if lists == "binary" and not letters.is_parameter_like(self.name):
            return array(
                Fraction((place + self.random.randint(0, 1) * (place > 1)) % 2)
                for place in range(self.length(0))
            )
        if lists == "shares" and (letters.is_chance_like(self.name) or self.name in ("w", "a", "lambda")):
            return self.within(SIMPLEX, 1)
        return self._with_summaries(self.within(domain_of(self.world, self.name), rank))

    def _count(self, of_observations: bool) -> int:
        if not of_observations:
            return self.random.randint(2, 3)
        return (
            self.random.randint(4, 5) if 2 in self.facts.shapes.ranks.values() else self.random.randint(3, 4)
        )

    def length(self, axis: int) -> int:
        size = self.facts.shapes.length((self.name, axis))
        if not isinstance(size, Node):
            return Drawer(self.world, str(size))._count(of_observations=False)
        value = self.world(size)
        if not is_whole(value) or not 0 < value <= limits.OBSERVATIONS:
            raise OutsideDomain("a length must be a whole number")
        return int(value)

    def _from_law(self, law: Law, rank: int, position: int | None = None) -> Value:
        world = self.world
        if (
            rank
            and position is None
            and (law.index or self.name in self.facts.shapes.indexed)
            and (law.index or not is_vector_law(law))
        ):
            return array(self._from_law(law, rank - 1, place + 1) for place in range(self.length(0)))
        if position is not None and law.index:
            world = world.where({law.index: Fraction(position)})
        dist = world.chosen(law.body)
        if not isinstance(dist, tree.Dist):
            return world(dist)
        support = support_of(world.conventional(dist))
        if support is None and dist.family == "Choice":
            return self.random.choice([x for x, weight in choice_outcomes(dist, world).items() if weight])
        if support is None:
            return self.within(POSITIVE, rank)
        if support.axes:
            try:
                size = world(dist.args[0 if dist.family == "MultivariateNormal" else -1])
            except Unknown:  # the parameter has been solved for in terms of these data
                return self._list(support, self.length(0), world)
            return self._list(support, len(size) if is_array(size) else 2, world)
        return self.within(support, rank, world)

    def within(self, domain: Domain, rank: int, world: World | None = None) -> Value:
        world = world or self.world
        if not rank:
            return self._number(domain, world)
        if rank == 1:
            return self._list(domain, self.length(0), world)
        if rank > 2:
            raise Unknown(Name(self.name))
        rows, columns = self.length(0), self.length(1)
        square = self.facts.shapes.length((self.name, 0)) == self.facts.shapes.length((self.name, 1))
        if square and (self.world.view.symmetric or letters.is_covariance_like(self.name)):
            root = array(
                array(Fraction(self.random.randint(-2, 3)) for _ in range(rows)) for _ in range(rows)
            )
            return times(root, root.T) + np.identity(rows, dtype=object)
        return array(self._list(domain, columns, world) for _ in range(rows))

    def _list(self, domain: Domain, size: int, world: World) -> Value:
        if domain.total is None:
            return array(self._number(domain, world) for _ in range(size))
        if domain.whole:
            return self._split(int(world(domain.total)), size, math.inf)
        weights = [self.random.randint(1, 5 if self.small else 30) for _ in range(size)]
        return array(Fraction(weight, sum(weights)) for weight in weights)

    def _split(self, amount: int, size: int, most: float, least: int = 0) -> Value:
        """Whole numbers with this sum."""
        if not least * size <= amount <= most * size:
            raise Undefined("no data has this sum")
        parts = [amount // size + (place < amount % size) for place in range(size)]
        for _ in range(min(size, 20)):
            giver, taker = self.random.randrange(size), self.random.randrange(size)
            if parts[giver] > max(least, most > 1) and parts[taker] < most:
                parts[giver], parts[taker] = parts[giver] - (giver != taker), parts[taker] + (giver != taker)
        return array(map(Fraction, parts))

    def _number(self, domain: Domain, world: World) -> Fraction:
        low, high, pick = real(world(domain.low)), real(world(domain.high)), self.random
        if domain.whole:
            return Fraction(self._whole(low, high))
        if mp.isfinite(low) and mp.isfinite(high):
            share = (
                Fraction(pick.choice((2, 3, 4, 6, 7, 8)), 10)
                if self.small
                else Fraction(pick.randint(5, 92), 97)
            )
            start, end = (as_fraction(world(limit)) for limit in (domain.low, domain.high))
            return start + (end - start) * share
        if self.small:
            size = Fraction(pick.randint(2, 7))
        elif self.wild and self.world.trial % 2 and self.facts.magnitude > 7:
            size = self.facts.magnitude * Fraction(pick.randint(11, 25), 10)
        elif self.wild:
            size = Fraction(pick.randint(1, 99), pick.choice((7, 101, 1009)))
        else:
            size = Fraction(pick.randint(24, 110), 23)
        if mp.isfinite(low) or mp.isfinite(high):
            return (
                as_fraction(world(domain.low)) + size
                if mp.isfinite(low)
                else as_fraction(world(domain.high)) - size
            )
        return -size if pick.random() < 0.4 and (self.wild or self.name in self.facts.signed) else size

    def _whole(self, low: Value, high: Value) -> int:
        first = int(mp.ceil(low)) if mp.isfinite(low) else 0
        if mp.isfinite(high):
            last = int(mp.floor(high))
            if last < first:
                raise Undefined("the range is empty")
            inside = last - first > 2 and not self.wild
            return self.random.randint(first + inside, last - inside)
        if letters.is_size_like(self.name) or self.name == "population":
            first += int(self.facts.magnitude) * self.wild
            room = (7 + 2 * min(int(self.facts.magnitude), 50)) * (self.name in ("N", "population"))
            return first + self.random.randint(6, 11) + room
        return first + self.random.randint(
            1, 2 if "n" in self.facts.shapes.counts() and self.name == "k" else 5
        )

    def _with_summaries(self, data: Value) -> Value:
        """The data, changed to have its stated sum, mean or extreme."""
        if not (self.world.view.numbers and is_array(data) and data.ndim == 1):
            return data
        for given in self.facts.summaries:
            if isinstance(given.quantity, tree.Call) and given.quantity.args == (Name(self.name),):
                self.world.trace.stated = True
                data = self._summarized(data, given.quantity.name, as_fraction(self.world(given.value)))
        for given in self.facts.summaries:
            about = self.name in tree.names_in(given.quantity)
            if about and isinstance(given.quantity, tree.Call) and given.quantity.args != (Name(self.name),):
                data = self._spread(data, given.quantity, given.value)
        return data

    def _summarized(self, data: Value, summary: str, value: Fraction) -> Value:
        if summary == "max":
            return data * (value / max(data))
        if summary == "min":
            return data + (value - min(data))
        amount, domain = value * len(data) if summary == "mean" else value, domain_of(self.world, self.name)
        low, high = real(self.world(domain.low)), real(self.world(domain.high))
        if domain.whole and is_whole(amount):
            return self._split(int(amount), len(data), float(high), int(max(low, mp.zero)))
        return (
            data * divide(amount, total(data)) if low >= 0 else data + minus(amount, total(data)) / len(data)
        )

    def _spread(self, data: Value, quantity: Node, value: Node) -> Value:
        """The data stretched about its mean, until a sum of squares has its stated value."""
        mean = total(data) / len(data)
        flat, now = (real(self.world.where({self.name: x})(quantity)) for x in (data * 0 + mean, data))
        squared = (real(self.world(value)) - flat) / (now - flat) if now != flat else -1
        if squared < 0:
            raise Undefined("no data has this summary")
        self.world.trace.stated = True
        return (data - mean) * as_fraction(mp.sqrt(squared)) + mean


def domain_of(world: World, name: str) -> Domain:
    """As the document says or, where it does not, as the letter suggests."""
    base = (letters.estimated(name) or [name])[0]
    for known in (name, base):
        if known in world.facts.domains:
            return world.facts.domains[known]
    if name not in world.facts.signed and not world.facts.shapes.rank(name):
        if letters.is_size_like(name):
            return COUNT
        if letters.is_chance_like(base) and world.trial < TAME_TRIALS:
            return PROBABILITY
    return POSITIVE if letters.is_scale_like(base) or name.endswith("²") else Domain()

"""Random values inside a name's domain. The first trials use small numbers, which make good examples."""

from __future__ import annotations

import math
from fractions import Fraction
from random import Random
from typing import TYPE_CHECKING

from symbayes import limits
from symbayes.checker.knowledge import letters
from symbayes.checker.knowledge.facts import Law, is_vector_law
from symbayes.distributions.densities import support_of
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
    total,
)
from symbayes.expr.evaluate import Unknown
from symbayes.expr.numbers import as_fraction
from symbayes.expr.tree import Name, Node
from symbayes.expr.untyped import Value
from symbayes.verify.points import Sampler, covariance_from, ends_of

if TYPE_CHECKING:
    from symbayes.checker.values.world import World

SMALL_TRIALS = 2
TAME_TRIALS = 10
"""Later trials range further, in case the domain is not where it was guessed to be."""


class Drawer(Sampler):
    def __init__(self, world: World, name: str, salt: str = "") -> None:
        self.world, self.name, self.facts = world, name, world.facts
        super().__init__(Random(f"{world.trial} {name} {salt}"))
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
                Fraction((place + self.rng.randint(0, 1) * (place > 1)) % 2)
                for place in range(self.length(0))
            )
        if lists == "shares" and (letters.is_chance_like(self.name) or self.name in ("w", "a", "lambda")):
            return self.within(SIMPLEX, 1)
        return self._with_summaries(self.within(domain_of(self.world, self.name), rank))

    def _count(self, of_observations: bool) -> int:
        if not of_observations:
            return self.rng.randint(2, 3)
        return self.rng.randint(4, 5) if 2 in self.facts.shapes.ranks.values() else self.rng.randint(3, 4)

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
            return self.choice(dist, world)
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
            root = array(array(Fraction(self.rng.randint(-2, 3)) for _ in range(rows)) for _ in range(rows))
            return covariance_from(root)
        return array(self._list(domain, columns, world) for _ in range(rows))

    def _list(self, domain: Domain, size: int, world: World) -> Value:
        if domain.total is None:
            return array(self._number(domain, world) for _ in range(size))
        if domain.whole:
            return self.integers_with_sum(int(world(domain.total)), size)
        return self.simplex(size)

    def _number(self, domain: Domain, world: World) -> Fraction:
        low, high = ends_of(world, domain)
        if not domain.whole:
            return self.number(low, high)
        first = 0 if low is None else math.ceil(low)
        return Fraction(self._integer_from(first)) if high is None else self.integer(Fraction(first), high)

    def proportion(self) -> Fraction:
        if self.small:
            return Fraction(self.rng.choice((2, 3, 4, 6, 7, 8)), 10)
        return Fraction(self.rng.randint(5, 92), 97)

    def distance(self) -> Fraction:
        if self.small:
            return Fraction(self.rng.randint(2, 7))
        if self.wild and self.world.trial % 2 and self.facts.magnitude > 7:
            return self.facts.magnitude * Fraction(self.rng.randint(11, 25), 10)
        if self.wild:
            return Fraction(self.rng.randint(1, 99), self.rng.choice((7, 101, 1009)))
        return Fraction(self.rng.randint(24, 110), 23)

    def is_negative(self) -> bool:
        return self.rng.random() < 0.4 and (self.wild or self.name in self.facts.signed)

    def weights(self, size: int) -> list[int]:
        return [self.rng.randint(1, 5 if self.small else 30) for _ in range(size)]

    def keeps_off_ends(self) -> bool:
        return not self.wild

    def _integer_from(self, first: int) -> int:
        if letters.is_size_like(self.name) or self.name == "population":
            first += int(self.facts.magnitude) * self.wild
            room = (7 + 2 * min(int(self.facts.magnitude), 50)) * (self.name in ("N", "population"))
            return first + self.rng.randint(6, 11) + room
        return first + self.rng.randint(1, 2 if "n" in self.facts.shapes.counts() and self.name == "k" else 5)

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
            return self.integers_with_sum(int(amount), len(data), int(max(low, mp.zero)), float(high))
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

"""Sites that stand for many independent draws at once, so that 10,000 cost no more than ten."""

from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass, replace
from fractions import Fraction
from typing import ClassVar

from symbayes.engine.discrete.sites import Site
from symbayes.engine.discrete.weights import Scene, Weight
from symbayes.families import densities
from symbayes.families.catalogue import FAMILIES
from symbayes.families.domains import COUNT
from symbayes.notation import tree
from symbayes.notation.arithmetic import Value
from symbayes.notation.build import ONE, ZERO, add, call, div, mul, number, power, relation, sub
from symbayes.notation.evaluate import Unknown
from symbayes.notation.tree import Dist, Name, Node


@dataclass(frozen=True, eq=False)
class Data:
    """A long list of observations, as how often each value occurs."""

    counts: Counter[Value]


@dataclass(eq=False, kw_only=True)
class Sample(Site):
    """All the draws, observed as a list or in symbols. `distribution` is that of one draw."""

    draws: Node
    index: Name

    def describe(self, scene: Scene) -> str:
        return "the draws are independent, so their chances multiply"

    def chance_under(self, law: Node, outcome: Value, scene: Scene) -> Node:
        one = super().chance_under
        if isinstance(outcome, Data):
            factors = [power(one(law, x, scene), number(times)) for x, times in outcome.counts.items()]
            return mul(*factors, spaced=True)
        if isinstance(law, Dist) and law.family == "Bernoulli" and self.index not in tree.walk(law):
            chance, successes = scene.chosen(law.args[0]), call("sum", outcome)
            return mul(power(chance, successes), power(sub(ONE, chance), sub(self.draws, successes)))
        each = scene.filled(one(law, tree.Index(outcome, (self.index,)), scene))
        return tree.Big("prod", each, self.index, ONE, self.draws)


def summed(law: Node, draws: Node, mean: bool) -> Node | None:
    """The distribution of the sum of independent draws or, if they are continuous, of their mean."""
    scale = draws if mean else ONE
    match law:
        case tree.IfElse(then, condition, otherwise):
            first, second = summed(then, draws, mean), summed(otherwise, draws, mean)
            return first and second and tree.IfElse(first, condition, second)
        case Dist("Bernoulli", (chance,)):
            return Dist("Binomial", (draws, chance))
        case Dist("Binomial" | "Poisson" | "NegativeBinomial", (size, *rest)):
            return Dist(law.family, (mul(draws, size), *rest))
        case Dist("Normal", (centre, spread)):
            return Dist(
                "Normal", (centre, div(spread, draws)) if mean else (mul(draws, centre), mul(draws, spread))
            )
        case Dist("Exponential", (rate,)):
            return Dist("Gamma", (draws, mul(scale, rate)))
        case Dist("Gamma", (shape, rate)):
            return Dist("Gamma", (mul(draws, shape), mul(scale, rate)))
    return None


@dataclass(eq=False, kw_only=True)
class Derived(Site):
    """Its distribution follows from that of one `draw`, which is not itself in the network."""

    follows_its_law: ClassVar[bool] = False
    draw: Site


@dataclass(eq=False, kw_only=True)
class Truncated(Derived):
    """A draw that is assumed to pass a test."""

    test: Node

    def chance_under(self, law: Node, outcome: Value, scene: Scene) -> Node:
        if not Scene(scene.numbers, {self.key: outcome}).holds(self.test):
            return ZERO
        return div(super().chance_under(law, outcome, scene), _chance_that(self.test, self.draw, scene))

    def outcomes(self, scene: Scene) -> Iterator[tuple[Value, Weight]]:
        whole = scene.weigh(_chance_that(self.test, self.draw, scene))
        for outcome, weight in self.draw.outcomes(scene):
            self.lumped = self.draw.lumped
            if Scene(scene.numbers, {self.key: outcome}).holds(self.test):
                yield outcome, weight / whole


@dataclass(eq=False, kw_only=True)
class Tally(Derived):
    """How many draws pass a test, such as `sum(roll = 6)`."""

    follows_its_law: ClassVar[bool] = True
    draws: Node
    test: Node

    def law(self, scene: Scene) -> Node:
        return Dist("Binomial", (self.draws, _chance_that(self.test, self.draw, scene)))


@dataclass(eq=False, kw_only=True)
class Trials(Derived):
    """The sum of Geometric draws: a success for each, and a negative binomial number of failures."""

    draws: Node

    def describe(self, scene: Scene) -> str:
        return "the last trial is a success, and the other successes may fall anywhere before it"

    def chance_under(self, law: Node, outcome: Value, scene: Scene) -> Node:
        assert isinstance(law, Dist)
        failures = scene.outcome(sub(scene.numbers.spelling(outcome), self.draws))
        return super().chance_under(Dist("NegativeBinomial", (self.draws, *law.args)), failures, scene)

    def outcomes(self, scene: Scene) -> Iterator[tuple[Value, Weight]]:
        return self._whole_numbers(self.law(scene), replace(COUNT, low=self.draws), scene)


@dataclass(eq=False, kw_only=True)
class Extreme(Derived):
    """The largest or smallest draw."""

    draws: Node
    largest: bool

    def describe(self, scene: Scene) -> str:
        return "no draw goes past it, and some draw reaches it"

    def chance_under(self, law: Node, outcome: Value, scene: Scene) -> Node:
        if (single := super().chance_under(law, outcome, scene)) == ZERO:
            return ZERO
        point = scene.numbers.spelling(outcome)
        if not self.discrete:
            others = power(self._within(law, point, "<=", scene), sub(self.draws, ONE))
            return mul(self.draws, single, others, spaced=True)
        reaching, short = (power(self._within(law, point, sign, scene), self.draws) for sign in ("<=", "<"))
        return sub(reaching, short)

    def _within(self, law: Node, point: Node, sign: str, scene: Scene) -> Node:
        """The chance that one draw does not go past the point."""
        if isinstance(law, Dist) and (span := densities.plain_range(law)):
            gap = sub(point, span.low) if self.largest else sub(span.high, point)
            inside = scene.numbers.spelling(scene.outcome(add(gap, ONE) if sign == "<=" else gap))
            return div(inside, span.high if span.low == ONE else add(sub(span.high, span.low), ONE))
        if self.discrete:
            test = relation(Name(self.draw.key), sign if self.largest else sign.replace("<", ">"), point)
            return _chance_that(test, self.draw, scene)
        if not isinstance(law, Dist) or not (family := FAMILIES.get(law.family)) or not family.cdf:
            raise Unknown(self.shown)
        below = family.formula(family.cdf, law.args, point)
        return below if self.largest else sub(ONE, below)

    def outcomes(self, scene: Scene) -> Iterator[tuple[Value, Weight]]:
        covered = scene.numbers.one * 0
        for outcome, _ in self.draw.outcomes(scene):
            self.lumped = self.draw.lumped
            weight = 1 - covered if self.stands_for_rest(outcome) else self.weight(outcome, scene)
            covered += weight
            yield outcome, weight


def _chance_that(test: Node, draw: Site, scene: Scene) -> Node:
    numbers = scene.numbers
    sides: dict[bool, dict[Value, Weight]] = {True: {}, False: {}}
    for outcome, weight in draw.row(tuple(scene.state[key] for key in draw.parents), None, numbers):
        sides[Scene(numbers, {**scene.state, draw.key: outcome}).holds(test)][outcome] = weight
    total = numbers.total(sides[True].values())
    if len(sides[True]) > 1 and not (shown := numbers.shown(total))[1] and isinstance(total, Fraction):
        return shown[0]
    if numbers.cut_short or any(map(draw.stands_for_rest, sides[True])):
        shorter = len(sides[True]) < len(sides[False])
        if not (numbers.cut_short and shorter):
            return sub(ONE, add(*(draw.chance(outcome, scene) for outcome in sides[False])))
    return add(*(draw.chance(outcome, scene) for outcome in sides[True]))

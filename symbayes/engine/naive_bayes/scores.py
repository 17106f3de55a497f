"""Products of many chances, kept exact while that is short and never allowed to underflow."""

import math
from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass
from fractions import Fraction

from symbayes.engine.naive_bayes.fitting import Bell, Factor
from symbayes.expr import tree
from symbayes.expr.arithmetic import Value, divide, mp, product, real, total
from symbayes.expr.build import ONE, add, call, div, mul, number
from symbayes.expr.numbers import approximation, decimal, is_readable
from symbayes.expr.tree import Dist, Node

_EXACT_BITS = 2_000


def chance_value(chance: Fraction | Bell) -> Value:
    if isinstance(chance, Fraction):
        return chance
    return mp.npdf(real(chance.x), real(chance.mean), mp.sqrt(real(chance.variance)))


def chance_shown(chance: Fraction | Bell) -> Node:
    if isinstance(chance, Fraction):
        return number(chance)
    return Dist("Normal", (decimal(chance.mean, 6), decimal(chance.variance, 6)), decimal(chance.x, 30))


def shown(value: Value, digits: int = 4, longest: int = 12) -> tuple[str, Node]:
    """The value, with the sign that leads to it: exactly if it has at most `longest` digits."""
    if isinstance(value, Fraction) and is_readable(value) and len(str(value)) <= longest + 1:
        return "=", number(value)
    return "≈", approximation(value, digits)


def likelihood(factors: Iterable[Factor], label: str) -> Value:
    powers: dict[Value, Fraction] = Counter()  # type: ignore[assignment]
    for factor in factors:
        powers[chance_value(factor.chances[label])] += factor.times
    if 0 in powers:
        return Fraction(0)
    exact = all(isinstance(x, Fraction) and times.denominator == 1 for x, times in powers.items())
    if exact and sum(x.denominator.bit_length() * times for x, times in powers.items()) <= _EXACT_BITS:
        return product(x ** int(times) for x, times in powers.items())
    return mp.fprod(real(x) ** real(times) for x, times in powers.items())


@dataclass(frozen=True)
class Scores:
    """Each class's prior times its likelihood."""

    factors: list[Factor]
    prior: dict[str, Fraction]
    values: dict[str, Value]

    @property
    def evidence(self) -> Value:
        return total(self.values.values())

    def posterior(self, label: str) -> Value:
        others = any(value for other, value in self.values.items() if other != label)
        if not (self.values[label] and others):
            return Fraction(not others)
        return divide(self.values[label], self.evidence)

    def exact_posterior(self, label: str) -> Node | None:
        if isinstance(value := self.posterior(label), Fraction):
            return number(value)
        if not all(isinstance(factor.chances[label], Bell) for factor in self.factors):
            return None
        rivals = (other for other in self.values if other != label and self.prior[other])
        return tree.Div(ONE, add(ONE, *(self._bell_ratio(other, label) for other in rivals)))

    def _bell_ratio(self, top: str, bottom: str) -> Node:
        """One class's score over another's, as a number times a power of e."""
        spread, exponent = Fraction(1), Fraction(0)
        for factor in self.factors:
            above, below = factor.chances[top], factor.chances[bottom]
            assert isinstance(above, Bell) and isinstance(below, Bell)
            spread *= below.variance / above.variance
            exponent += sum(
                sign * (b.x - b.mean) ** 2 / (2 * b.variance) for sign, b in ((-1, above), (1, below))
            )
        odds = self.prior[top] / self.prior[bottom]
        root = Fraction(math.isqrt(spread.numerator), math.isqrt(spread.denominator))
        odds, surd = (odds * root, ONE) if root * root == spread else (odds, call("sqrt", number(spread)))
        growth = call("exp", number(exponent)) if exponent else ONE
        return div(mul(number(odds.numerator), surd, growth), number(odds.denominator))

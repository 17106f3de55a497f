"""How the working writes its probabilities and numbers, and which features it has room for."""

from collections.abc import Sequence
from fractions import Fraction

from symbayes.expr import tree
from symbayes.expr.arithmetic import Value, mp, real
from symbayes.expr.build import number
from symbayes.expr.numbers import approximation, is_readable
from symbayes.expr.tree import Ask, Label, Name, Node
from symbayes.plan.naive_bayes.estimates import Factor

EXAMPLE = Name("x")


def given_class(event: Node, label: str, is_density: bool = False) -> Ask:
    return Ask("p" if is_density else "P", (event,), (Label(label),))


def given_example(head: str, label: str) -> Ask:
    return Ask(head, (Label(label),), (EXAMPLE,))


def shown(value: Value, digits: int = 4, longest: int = 12) -> tuple[str, Node]:
    """The value, with the sign that leads to it: exactly if it has at most `longest` digits."""
    if isinstance(value, Fraction) and is_readable(value) and len(str(value)) <= longest + 1:
        return "=", number(value)
    return "≈", approximation(value, digits)


def _strength(factor: Factor) -> Value:
    """How far apart it sets the classes."""
    values = list(map(real, factor.values))
    return factor.times * mp.log(max(values) / min(values)) if min(values) else mp.inf


def strongest(factors: Sequence[Factor], most: int) -> list[Factor]:
    """At most so many factors, in their own order. What the example has goes before what it lacks."""
    if len(factors) <= most:
        return list(factors)
    present = [factor for factor in factors if not isinstance(factor.event, tree.Not)] or factors
    kept = {factor.event for factor in sorted(present, key=_strength, reverse=True)[:most]}
    return [factor for factor in factors if factor.event in kept]

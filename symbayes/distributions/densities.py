"""The density and support of any distribution in a model, declared or spelt out."""

from collections.abc import Iterator
from fractions import Fraction

from symbayes import limits
from symbayes.distributions import forms
from symbayes.distributions.catalogue import FAMILIES
from symbayes.distributions.domains import Domain
from symbayes.distributions.family import Family
from symbayes.errors import InputError, TooLarge
from symbayes.expr import tree
from symbayes.expr.arithmetic import (
    OutsideDomain,
    Undefined,
    Value,
    close,
    divide,
    is_whole,
    less,
    plus,
    total,
)
from symbayes.expr.build import INFINITY, ONE, ZERO, add, div, factors_of, mul, sub
from symbayes.expr.evaluate import Evaluator, Unknown
from symbayes.expr.plain import unicode
from symbayes.expr.tree import Dist, Name, Node


def convention(dist: Dist) -> str:
    return (forms.FORMS.get(dist.family) or FAMILIES[dist.family]).convention


def family_of(node: Node) -> Family | None:
    """None for a distribution that the user spells out, and for anything that is no distribution."""
    return FAMILIES.get(node.family) if isinstance(node, Dist) else None


def choice_items(node: Node) -> tuple[Node, ...]:
    """The outcomes, weighted outcomes and ranges that a `Choice` lists. Anything else has none."""
    return node.args if isinstance(node, Dist) and node.family == forms.CHOICE else ()


def stated_ratio(node: Node) -> tuple[Node, Node] | None:
    """The hypothesis and the likelihood ratio of an `Evidence`."""
    return (node.args[0], node.args[1]) if isinstance(node, Dist) and node.family == forms.EVIDENCE else None


def success_probability(node: Node) -> Node | None:
    """The probability of 1, in a family whose only outcomes are 0 and 1."""
    family = family_of(node)
    if isinstance(node, Dist) and family and family.is_yes_no:
        return node.args[0]
    return None


def has_last_outcome(dist: Dist) -> bool:
    """Whether its outcomes are single values that can all be listed."""
    support = support_of(dist)
    return support is None or (support.whole and not support.axes and support.high != INFINITY)


def of_draws(declared: tuple[str, ...], dist: Dist, count: Node) -> Dist:
    """The distribution that the family's `total`, `average` or `excess` declares for so many draws."""
    name, *formulas = declared
    args = (FAMILIES[dist.family].formula(text, dist.args, count) for text in formulas)
    return Dist(name, tuple(mul(*factors_of(arg)) for arg in args))


def plain_range(dist: Dist) -> tree.Range | None:
    """The range of `Choice(low..high)`, if that is all that the distribution is."""
    match dist:
        case Dist(forms.CHOICE, (tree.Range(_, _, ()) as only,)):
            return only
    return None


def support_of(dist: Dist) -> Domain | None:
    """None for a `Choice` that lists its outcomes."""
    if dist.family in FAMILIES:
        family = FAMILIES[dist.family]
        return family.support.at(family.bound(dist.args))
    if dist.family == forms.DENSITY:
        _, low, high, _ = dist.args
        return Domain(low, high, True, True)
    if dist.family == forms.EVIDENCE:
        return Domain(ZERO, ONE, True, True, whole=True)
    span = plain_range(dist)
    return None if span is None else Domain(span.low, span.high, True, True, whole=True)


def density_of(dist: Dist, point: Node) -> Node | None:
    """The formula for the density inside the support; None where there is only a list of outcomes.

    In a model, `Density` has the variable that its expression is written in as a fourth argument.
    """
    if dist.family in FAMILIES:
        family = FAMILIES[dist.family]
        *others, last = dist.args
        if (
            family.by_reciprocal
            and isinstance(last, tree.Div)
            and last.numerator == ONE
            and tree.names_in(last)
        ):
            return family.formula(family.by_reciprocal, (*others, last.denominator), point)
        return family.formula(family.density, dist.args, point)
    if dist.family == forms.DENSITY:
        expression, _, _, variable = dist.args
        return tree.replace_parts(expression, {variable: point})
    span = plain_range(dist)
    return span and div(ONE, span.high if span.low == ONE else add(sub(span.high, span.low), ONE))


def _weighted(dist: Dist, evaluate: Evaluator) -> Iterator[tuple[Value, Value]]:
    for item in dist.args:
        if isinstance(item, tree.Weighted):
            yield evaluate(item.outcome), evaluate(item.weight)
        elif isinstance(item, tree.Range):
            low, high, without = evaluate(item.low), evaluate(item.high), list(map(evaluate, item.without))
            if not (is_whole(low) and is_whole(high)):
                raise InputError("the ends of a range must be whole numbers", at=item.at)
            if high - low > limits.OBSERVATIONS:
                raise TooLarge(
                    f"this range is larger than the limit of {limits.OBSERVATIONS:,} outcomes", at=item.at
                )
            yield from (
                (Fraction(x), Fraction(1)) for x in range(int(low), int(high) + 1) if x not in without
            )
        else:
            yield evaluate(item), Fraction(1)


def choice_outcomes(dist: Dist, evaluate: Evaluator) -> dict[Value, Value]:
    """The probability of each outcome of a `Choice`."""
    weights: dict[Value, Value] = {}
    for outcome, weight in _weighted(dist, evaluate):
        if isinstance(weight, str) or less(weight, 0):
            raise InputError("a weight is out of range: it must be a number of at least 0", at=dist.at)
        weights[outcome] = plus(weights[outcome], weight) if outcome in weights else weight
    whole = total(weights.values())
    if whole == 0:
        raise InputError("this Choice has no outcome left to choose", "Widen it.", dist.at)
    if not (close(whole, 1) or all(map(is_whole, weights.values()))):
        remedy = "Make them sum to 1, or give whole numbers as ratios."
        raise InputError(f"the weights sum to {float(whole):g}, not 1", remedy, dist.at)
    return {outcome: divide(weight, whole) for outcome, weight in weights.items()}


def argument_domains(dist: Dist) -> Iterator[tuple[str, Node, Domain]]:
    """Each argument of a declared family as it was written, with its name and the domain it must lie in."""
    if dist.family not in FAMILIES:
        return
    family = FAMILIES[dist.family]
    named = {arg.name: arg.value for arg in dist.written if isinstance(arg, tree.Keyword)}
    renamed = {family.alternatives[name][0]: name for name in named if name in family.alternatives}
    for parameter, arg in family.bound(dist.args).items():
        if name := renamed.get(parameter):
            yield name, named[name], family.alternatives[name][2]
        else:
            yield parameter, arg, family.parameters[parameter]


def requirement_of(dist: Dist) -> Node | None:
    family = FAMILIES.get(dist.family)
    return family.formula(family.requires, dist.args) if family and family.requires else None


class DensityEvaluator(Evaluator):
    """Also evaluates a distribution at a point, where it is zero outside the support."""

    def _dist(self, node: Dist) -> Value:
        if node.point is None or node.family not in FAMILIES.keys() | {forms.CHOICE, forms.DENSITY}:
            raise Unknown(node)
        return self.density(node, self(node.point))

    def density(self, dist: Dist, value: Value) -> Value:
        """`Undefined` where an argument is out of range."""
        for name, arg, domain in argument_domains(dist):
            if not domain.contains(self(arg), self):
                raise OutsideDomain(f"{name} in {unicode(dist)} must be {domain}")
        if (requirement := requirement_of(dist)) and not self.holds(requirement):
            raise Undefined(f"{unicode(dist)} needs {unicode(requirement)}")
        support, point = support_of(dist), Name("(point)")
        formula = density_of(dist, point)
        if support is None or formula is None:
            return choice_outcomes(dist, self).get(value, Fraction(0))
        return self.where({point.text: value})(formula) if support.contains(value, self) else Fraction(0)

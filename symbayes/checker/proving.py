"""Prove an equation that has held at random points, where a little algebra does it.

Both sides are brought to quotients of polynomials in their names and in whatever is opaque to that
algebra, such as log θ or a sum. Equal quotients are a proof. Unequal ones show nothing.
"""

from fractions import Fraction

from symbayes.checker.comparing import Outcome
from symbayes.checker.knowledge.facts import Facts, key_of
from symbayes.expr import tree
from symbayes.expr.build import rational
from symbayes.expr.tree import Apply, Call, Name, Node

Monomial = frozenset[tuple[object, int]]
Polynomial = dict[Monomial, Fraction]
Quotient = tuple[Polynomial, Polynomial]

_ONE: Polynomial = {frozenset(): Fraction(1)}
_MOST_PRODUCTS = 4_000
_HIGHEST_POWER = 12


class _TooLarge(Exception):
    pass


def is_proved(facts: Facts, outcome: Outcome) -> bool:
    claim, view, trace = outcome.claim, outcome.view, outcome.trace
    if claim.relation != "=" or outcome.notes or view.conditions or outcome.world is None:
        return False
    if (
        not trace.values
        and not trace.rough
        and not view.abstract
        and all(isinstance(side, Fraction) for side in outcome.sides)
    ):
        return not trace.modelled or outcome.sides[0] == outcome.sides[1]
    parts = list(facts.expansion((claim.left, claim.right), view.position))
    entries = {
        part.base
        for part in parts
        if isinstance(part, tree.Index) and len(part.indices) == facts.shapes.rank(str(key_of(part)))
    }
    if any(isinstance(part, Name) and facts.shapes.rank(part.text) and part not in entries for part in parts):
        return False
    try:
        algebra = _Algebra(outcome)
        (a, b), (c, d) = algebra.quotient(claim.left), algebra.quotient(claim.right)
        return _times(a, d) == _times(c, b)
    except (_TooLarge, RecursionError):
        return False


def _plus(left: Polynomial, right: Polynomial) -> Polynomial:
    total = {monomial: left.get(monomial, 0) + right.get(monomial, 0) for monomial in left | right}
    return {monomial: Fraction(value) for monomial, value in total.items() if value}


def _times(left: Polynomial, right: Polynomial) -> Polynomial:
    if len(left) * len(right) > _MOST_PRODUCTS:
        raise _TooLarge
    total: Polynomial = {}
    for one, a in left.items():
        for other, b in right.items():
            powers = dict(one)
            for atom, power in other:
                powers[atom] = powers.get(atom, 0) + power
            monomial = frozenset(powers.items())
            total[monomial] = total.get(monomial, 0) + a * b
    return {monomial: value for monomial, value in total.items() if value}


def _constant(value: Fraction) -> Quotient:
    return ({frozenset(): value} if value else {}), _ONE


def _atom(identity: object) -> Quotient:
    return {frozenset({(identity, 1)}): Fraction(1)}, _ONE


def _sum(parts: list[Quotient]) -> Quotient:
    top, bottom = _constant(Fraction(0))
    for a, b in parts:
        top, bottom = (
            (_plus(top, a), b)
            if b == bottom
            else (_plus(_times(top, b), _times(a, bottom)), _times(bottom, b))
        )
    return top, bottom


def _product(parts: list[Quotient]) -> Quotient:
    top, bottom = _ONE, _ONE
    for a, b in parts:
        top, bottom = _times(top, a), _times(bottom, b)
    return top, bottom


def _whole_power(base: Quotient, exponent: Fraction) -> Quotient:
    if abs(exponent) > _HIGHEST_POWER:
        raise _TooLarge
    return _product([base if exponent > 0 else base[::-1]] * abs(int(exponent)))


def _frozen(quotient: Quotient) -> object:
    return tuple(frozenset(polynomial.items()) for polynomial in quotient)


class _Algebra:
    """Logarithms are split as they may be for positive factors."""

    def __init__(self, outcome: Outcome) -> None:
        assert outcome.world is not None
        self.world = outcome.world

    def quotient(self, node: Node) -> Quotient:
        if (
            isinstance(node, Name | Apply)
            and (found := self.world.definition(key_of(node)))
            and found.head == node
            and not found.up_to_a_factor
        ):
            return self.quotient(found.bodies[0])
        match node:
            case tree.Num(value):
                return _constant(value)
            case tree.Add(terms):
                return _sum([self.quotient(term) for term in terms])
            case tree.Neg(inner):
                return _product([_constant(Fraction(-1)), self.quotient(inner)])
            case tree.Mul(factors):
                return _product([self.quotient(factor) for factor in factors])
            case tree.Div(top, bottom):
                return _product([self.quotient(top), self.quotient(bottom)[::-1]])
            case tree.Pow(base, exponent):
                return self._power(base, exponent)
            case Call("exp", (exponent,)):
                return self._power(tree.Constant("e"), exponent)
            case Call("log", (inner,)):
                return self._logarithm(inner)
            case Call(name, args):
                return _atom((name, *(_frozen(self.quotient(arg)) for arg in args)))
        return _atom(node)

    def _power(self, base: Node, exponent: Node) -> Quotient:
        """θ^(a + k − 1) is θ^a θ^k / θ."""
        inner, (top, bottom) = self.quotient(base), self.quotient(exponent)
        if len(bottom) != 1:
            return _atom((_frozen(inner), _frozen((top, bottom))))
        ((under, divisor),) = bottom.items()
        factors = []
        for monomial, value in top.items():
            share = value / divisor
            plain = not monomial and not under and share.denominator == 1
            unit = inner if plain else _atom((_frozen(inner), monomial, under, share.denominator))
            factors.append(_whole_power(unit, Fraction(share.numerator)))
        return _product(factors)

    def _logarithm(self, node: Node) -> Quotient:
        if (
            isinstance(node, Name | Apply)
            and (found := self.world.definition(key_of(node)))
            and found.head == node
            and not found.up_to_a_factor
        ):
            return self._logarithm(found.bodies[0])
        match node:
            case tree.Mul(factors):
                return _sum([self._logarithm(factor) for factor in factors])
            case tree.Div(top, bottom):
                return _sum(
                    [self._logarithm(top), _product([_constant(Fraction(-1)), self._logarithm(bottom)])]
                )
            case tree.Pow(base, exponent):
                return _product([self.quotient(exponent), self._logarithm(base)])
            case Call("sqrt", (inner,)):
                return _product([_constant(Fraction(1, 2)), self._logarithm(inner)])
            case Call("exp", (inner,)):
                return self.quotient(inner)
            case tree.Constant("e"):
                return _constant(Fraction(1))
        return _constant(Fraction(0)) if rational(node) == 1 else _atom(("log", _frozen(self.quotient(node))))

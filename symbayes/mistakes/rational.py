"""Sums, products and quotients as functions on pairs of integers, which are far quicker than fractions."""

from collections.abc import Callable

from symbayes.expr.tree import Add, Div, Mul, Neg, Node, Num

Ratio = tuple[int, int]
"""A numerator and a denominator, in no lowest terms."""
Leaves = Callable[[Node], Ratio]
RationalFunction = Callable[[Leaves], Ratio]


class NotRational(Exception):
    """A part of the formula has no value that is a fraction."""


def rational_function(node: Node) -> RationalFunction:
    """The formula as a function of what gives the values of its other parts, such as names and powers."""
    match node:
        case Num(value):
            ratio = value.as_integer_ratio()
            return lambda _: ratio
        case Neg(operand):
            return _product([lambda _: (-1, 1), rational_function(operand)])
        case Add(terms):
            return _sum(list(map(rational_function, terms)))
        case Mul(factors):
            return _product(list(map(rational_function, factors)))
        case Div(numerator, denominator):
            return _quotient(rational_function(numerator), rational_function(denominator))
    return lambda leaves: leaves(node)


def _sum(terms: list[RationalFunction]) -> RationalFunction:
    def total(leaves: Leaves) -> Ratio:
        numerator, denominator = 0, 1
        for term in terms:
            above, below = term(leaves)
            if below == denominator:
                numerator += above
            else:
                numerator, denominator = numerator * below + above * denominator, denominator * below
        return numerator, denominator

    return total


def _product(factors: list[RationalFunction]) -> RationalFunction:
    def product(leaves: Leaves) -> Ratio:
        numerator = denominator = 1
        for factor in factors:
            above, below = factor(leaves)
            numerator *= above
            denominator *= below
        return numerator, denominator

    return product


def _quotient(dividend: RationalFunction, divisor: RationalFunction) -> RationalFunction:
    def quotient(leaves: Leaves) -> Ratio:
        (a, b), (c, d) = dividend(leaves), divisor(leaves)
        if c == 0:
            raise NotRational
        return a * d, b * c

    return quotient

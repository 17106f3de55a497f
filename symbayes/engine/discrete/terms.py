"""Quantities that carry their own working."""

from collections.abc import Callable
from functools import reduce
from operator import mul as times
from typing import NamedTuple

from symbayes.engine.discrete.weights import State, Weight
from symbayes.notation import tree
from symbayes.notation.build import ONE
from symbayes.notation.tree import Node


class Stated(NamedTuple):
    """A formula of the model, and the outcomes that it is read at. A chance cannot be above 1."""

    formula: Node
    state: State
    is_chance: bool


class Made(NamedTuple):
    how: Callable[..., "Term"]
    of: tuple["Term", ...]


class Term(NamedTuple):
    """A quantity in symbols (`rule`) and with its numbers put in (`filled`).

    Where `filled` holds a rounded number, `exact` is the formula without rounding, if there is one.
    `parts` are the weights of a sum's terms, or of a quotient's two sides. `origin` says how to make the
    term again from other numbers.
    """

    rule: Node
    filled: Node
    weight: Weight
    rounded: bool = False
    exact: Node | None = None
    parts: tuple[Weight, ...] = ()
    origin: Stated | Made | None = None

    @property
    def formula(self) -> Node | None:
        return self.exact if self.rounded else self.filled


UNIT = Term(ONE, ONE, 1, origin=Stated(ONE, {}, True))


def combined(
    build: Callable[..., Node],
    terms: tuple[Term, ...],
    weight: Weight,
    parts: tuple[Weight, ...] = (),
    how: Callable[..., Term] | None = None,
) -> Term:
    rounded, exact = any(term.rounded for term in terms), None
    if rounded and None not in (formulas := [term.formula for term in terms]):
        exact = build(*formulas)
    rule, filled = build(*[term.rule for term in terms]), build(*[term.filled for term in terms])
    return Term(rule, filled, weight, rounded, exact, parts, how and Made(how, terms))


def _product(*factors: Node) -> Node:
    if isinstance(factors[-1], tree.Ask):
        return tree.Mul(factors)
    if ONE in factors and tree.names_in(*factors):
        factors = tuple(factor for factor in factors if factor != ONE)
    return tree.Mul(factors, spaced=True) if factors[1:] else factors[0]


def product(*terms: Term) -> Term:
    if not terms[1:]:
        return terms[0]
    return combined(_product, terms, reduce(times, [term.weight for term in terms]), how=product)


def summed(*terms: Term) -> Term:
    if not terms[1:]:
        return terms[0]
    parts = tuple([term.weight for term in terms])
    return combined(lambda *nodes: tree.Add(nodes), terms, sum(parts[1:], parts[0]), parts, summed)


def quotient(top: Term, bottom: Term) -> Term:
    return combined(
        tree.Div, (top, bottom), top.weight / bottom.weight, (top.weight, bottom.weight), quotient
    )


def difference(left: Term, right: Term) -> Term:
    weight = left.weight - right.weight
    return combined(lambda a, b: tree.Add((a, tree.Neg(b))), (left, right), weight, how=difference)

"""Arithmetic on quantities that carry their term, their weight and the rules that found them."""

from functools import reduce
from operator import add, mul
from typing import NamedTuple

from symbayes.engine.discrete.weights import Assignment, Weight, numeric
from symbayes.expr.tree import Node
from symbayes.plan.discrete.terms import Operation, Stated, Term, combine_terms, write_operation
from symbayes.plan.rule import Plan


class Worked(NamedTuple):
    """A term, the weight to go on calculating with, and the rules that are not yet part of any other."""

    term: Term
    weight: Weight
    plan: Plan = ()

    def after(self, plan: Plan) -> "Worked":
        return Worked(self.term, self.weight, plan + self.plan)


def stated(name: Node, formula: Node, assignment: Assignment) -> Worked:
    """One of the model's formulas, or a constant."""
    weight = assignment.weigh(formula)
    term = Stated(name, assignment.filled(formula), numeric(weight), False, formula, assignment.state)
    return Worked(term, weight)


def written_as(name: Node, formula: Node, weight: Weight) -> Worked:
    """A formula that already holds this problem's numbers, and so serves no other."""
    return Worked(Term(name, formula, numeric(weight), False), weight)


def combine(operation: Operation, weight: Weight, *operands: Worked, name: Node | None = None) -> Worked:
    """The operation, which comes to this weight. It is named after its operands unless it has a `name`."""
    terms = tuple([operand.term for operand in operands])
    name = name or write_operation(operation, [term.name for term in terms])
    plan = tuple([rule for operand in operands for rule in operand.plan])
    return Worked(combine_terms(operation, name, numeric(weight), terms), weight, plan)


def product(*factors: Worked) -> Worked:
    if len(factors) == 1:
        return factors[0]
    return combine(Operation.PRODUCT, reduce(mul, [factor.weight for factor in factors]), *factors)


def total(*terms: Worked) -> Worked:
    if len(terms) == 1:
        return terms[0]
    return combine(Operation.SUM, reduce(add, [term.weight for term in terms]), *terms)


def quotient(top: Worked, bottom: Worked) -> Worked:
    return combine(Operation.QUOTIENT, top.weight / bottom.weight, top, bottom)


def difference(left: Worked, right: Worked, name: Node | None = None) -> Worked:
    return combine(Operation.DIFFERENCE, left.weight - right.weight, left, right, name=name)

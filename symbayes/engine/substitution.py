"""Putting a problem's numbers into a formula, as a rule."""

from fractions import Fraction

from symbayes.engine.algebra.simplifying import simplest, with_numbers_collected
from symbayes.engine.statistics import Filled, Numbers
from symbayes.expr import tree
from symbayes.expr.build import number
from symbayes.expr.evaluate import Unknown, evaluate
from symbayes.expr.numbers import is_readable
from symbayes.expr.tree import Node, names_in
from symbayes.plan.substitution import Substitution


def put_numbers_in(
    left: Node | None, formula: Node, numbers: Numbers, at_answer: bool = False
) -> Substitution:
    """What the formula comes to. One that takes no numbers keeps the form in which it was derived."""
    filled = numbers.fill(formula)
    return work_out(left, filled, at_answer=at_answer, simplify=bool(filled.inputs))


def work_out(
    left: Node | None, filled: Filled, *, at_answer: bool = False, simplify: bool = True
) -> Substitution:
    """The value of a formula whose numbers are in, and with `simplify` its simplest form."""
    node, inputs = filled
    try:
        value = evaluate(node)
    except Unknown:
        value = None
    if inputs.rounded:
        exact = None
    elif not simplify:
        exact = node
    elif isinstance(value, Fraction) and is_readable(value) and not isinstance(node, tree.Num):
        exact = number(value)
    else:
        exact = simplest(node)
        if value is None and not names_in(exact):
            value = evaluate(exact)
    return Substitution(left, inputs, node, exact, value, at_answer)


def put_data_in(left: Node, function: Node, numbers: Numbers, most_nodes: int) -> Substitution | None:
    """A function of the unknowns with the data in, or None if there are none, or too many to read."""
    node, inputs = numbers.fill(numbers.written_out(function))
    if not inputs or inputs.rounded or sum(1 for _ in tree.walk(node)) >= most_nodes:
        return None
    return Substitution(left, inputs, node, with_numbers_collected(node))

"""The simplest form of a formula once its numbers are in."""

from collections.abc import Iterator
from fractions import Fraction

from symbayes.engine.algebra.folding import pruned, worked_out
from symbayes.engine.algebra.logs import restyled, term_of
from symbayes.engine.algebra.rearranging import expanded, factored, shortest
from symbayes.expr import tree
from symbayes.expr.build import add, call, neg, number, rational, terms_of
from symbayes.expr.numbers import decimal, is_readable
from symbayes.expr.plain import in_elementary_terms
from symbayes.expr.symbolic import to_sympy
from symbayes.expr.tidy import from_sympy
from symbayes.expr.tree import Call, Name, Node, names_in

_POWERS = range(-19, 20)
"""The multiples k for which k log x is taken into one logarithm."""


def simplest(node: Node) -> Node:
    """The formula with its arithmetic done, and any symbols that remain gathered."""
    folded = worked_out(_without_logits(node))
    if not names_in(folded):
        return folded if rational(folded) is not None else _gathered(folded)
    if isinstance(folded, tree.Relation | tree.Vector):
        return tree.rebuilt(folded, simplest)
    masks = {part: Name(f"({k})") for k, part in enumerate(dict.fromkeys(_opaque_parts(folded)))}
    masked = tree.replace_parts(folded, masks)
    expr = to_sympy(masked)
    tidy = from_sympy(shortest(expr, factored(expr), expanded(expr)), names_in(masked))
    return tree.substitute(tidy, {mask.text: part for part, mask in masks.items()})


def with_numbers_collected(node: Node) -> Node:
    """The formula in its own order, with its arithmetic done and each product's numbers at its front."""
    return restyled(pruned(worked_out(node)))


def _opaque_parts(node: Node) -> Iterator[Node]:
    if isinstance(node, tree.Add | tree.Neg | tree.Mul | tree.Div | tree.Pow):
        yield from (part for child in tree.children(node) for part in _opaque_parts(child))
    elif not isinstance(node, Name | tree.Num):
        yield node


def _without_logits(node: Node) -> Node:
    node = tree.rebuilt(node, _without_logits)
    if isinstance(node, tree.Call) and node.name == "logit" and not names_in(node):
        return in_elementary_terms(node) or node
    return node


def _gathered(node: Node) -> Node:
    """The formula with the plain numbers in each sum added up, and its logarithms joined into one."""
    node = tree.rebuilt(node, _gathered)
    if isinstance(node, tree.Neg) and isinstance(node.operand, tree.Div):
        top, bottom = node.operand.numerator, node.operand.denominator
        if isinstance(bottom, tree.Neg):
            return tree.Div(top, bottom.operand)
        if isinstance(top, tree.Add) and any(isinstance(term, tree.Neg) for term in top.terms):
            return tree.Div(_gathered(add(*map(neg, top.terms))), bottom)
    if not isinstance(node, tree.Add):
        return node
    total, product, rest = Fraction(0), Fraction(1), []
    for term in terms_of(add(*node.terms)):
        parts = term_of(term)
        match parts.above, parts.below:
            case (), ():
                total += parts.scale
            case (Call("log", (inside,)),), () if (value := rational(inside)) and parts.scale in _POWERS:
                product *= value ** int(parts.scale)
            case _:
                rest.append(term)
    if not is_readable(product):
        return node
    if product.numerator > 1:
        rest.insert(0, call("log", decimal(product, 4)))
    elif product != 1:
        rest.insert(0, neg(call("log", number(1 / product))))
    return add(*sorted([number(total), *rest], key=lambda term: isinstance(term, tree.Neg)))

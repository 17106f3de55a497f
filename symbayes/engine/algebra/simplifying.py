"""The simplest form of a formula: its candidate forms, and the choice among them."""

from collections.abc import Callable, Iterator
from fractions import Fraction

import sympy

from symbayes.engine.algebra.folding import pruned, worked_out
from symbayes.engine.algebra.logs import term_of, with_numbers_in_front
from symbayes.engine.algebra.rearranging import expanded, factored, shortest, size_of, with_one_exponential
from symbayes.engine.algebra.stand_ins import with_stand_ins, without_stand_ins
from symbayes.expr import tree
from symbayes.expr.build import add, call, neg, number, rational, terms_of
from symbayes.expr.length import count_parts
from symbayes.expr.numbers import decimal, is_readable
from symbayes.expr.plain import in_elementary_terms
from symbayes.expr.symbolic import Expr
from symbayes.expr.tree import Call, Node, names_in

_POWERS = range(-19, 20)
"""The multiples k for which k log x is taken into one logarithm."""
_WORTH_FACTORING = 700
_SMALL_ARGUMENT = 40
_FACTORIALS = ("gamma", "beta", "binomial", "factorial")


def simplest_form(expr: Expr, show: Callable[[Expr], Node], *preferred: Node) -> Node:
    """The shortest tree among the expression's forms. A `preferred` tree, which equals it, wins a tie."""
    forms = dict.fromkeys(_forms(expr))
    return min((*preferred, *map(show, forms)), key=_reading_cost)


def _reading_cost(node: Node) -> int:
    """The number of its parts, with more for 1/3, for a fraction inside another, and for 1/Φ(1) − 1."""
    cost = count_parts(node)
    if isinstance(node, tree.Add) and not names_in(node):
        cost += 3 * sum(map(_has_irrational_denominator, node.terms))
    for part in tree.walk(node):
        if isinstance(part, tree.Div):
            cost += 2 * sum(map(_is_fraction, (*terms_of(part.numerator), *terms_of(part.denominator))))
        elif isinstance(part, tree.Num) and _is_fraction(part):
            cost += 1
    return cost


def _is_fraction(node: Node) -> bool:
    match node.operand if isinstance(node, tree.Neg) else node:
        case tree.Num(value, text):
            return value.denominator > 1 and not text
        case tree.Div():
            return True
    return False


def _has_irrational_denominator(term: Node) -> bool:
    quotient = term.operand if isinstance(term, tree.Neg) else term
    return isinstance(quotient, tree.Div) and rational(quotient.denominator) is None


def _forms(expr: Expr) -> Iterator[Expr]:
    if size_of(expr) < _WORTH_FACTORING:
        if expr.free_symbols:
            yield with_one_exponential(factored(expr))
            yield with_one_exponential(expr)
        else:
            yield from _forms_of_number(expr)
    yield expr


def _forms_of_number(number: Expr) -> Iterator[Expr]:
    """Its forms with small Γs evaluated, and logs and exponentials split or joined so as to cancel."""
    number = number.replace(_is_small_factorial, _evaluate_factorial)
    yield with_one_exponential(factored(number))
    yield number
    if number.has(sympy.log):
        # log(3e²/7) is log(3/7) + 2.
        in_factors = number.replace(sympy.log, lambda inside: sympy.log(factored(inside)))
        yield sympy.logcombine(sympy.expand_log(in_factors))
        yield sympy.expand_log(number, factor=True)
    else:
        yield sympy.expand(expanded(number), multinomial=False)
    if number.has(sympy.exp):
        yield sympy.factor_terms(number)
    yield 1 / sympy.expand_mul(1 / number)


def _is_small_factorial(part: Expr) -> bool:
    return part.func.__name__ in _FACTORIALS and max(map(abs, part.args)) < _SMALL_ARGUMENT


def _evaluate_factorial(part: Expr) -> Expr:
    return sympy.expand_func(getattr(sympy, part.func.__name__)(*part.args))


def simplest(node: Node) -> Node:
    """The formula with its arithmetic done, and any symbols that remain gathered."""
    folded = worked_out(_without_logits(node))
    if not names_in(folded):
        return folded if rational(folded) is not None else _gathered(folded)
    if isinstance(folded, tree.Relation | tree.Vector):
        return tree.rebuilt(folded, simplest)
    expr, order = with_stand_ins(folded, _is_opaque)
    return without_stand_ins(shortest(expr, factored(expr), expanded(expr)), order)


def with_numbers_collected(node: Node) -> Node:
    """The formula in its own order, with its arithmetic done and each product's numbers at its front."""
    return with_numbers_in_front(pruned(worked_out(node)))


def _is_opaque(node: Node) -> bool:
    return not isinstance(node, tree.Add | tree.Neg | tree.Mul | tree.Div | tree.Pow | tree.Num)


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

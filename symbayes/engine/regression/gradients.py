"""The gradient of a loss by the weights of a linear predictor, by the chain rule."""

import sympy

from symbayes.engine.algebra.calculus import CalculusScope
from symbayes.engine.algebra.context import unused_name
from symbayes.engine.algebra.derivatives import derivative_of
from symbayes.engine.algebra.logs import total
from symbayes.engine.regression.gaussian import family_of
from symbayes.engine.regression.losses import Loss, Part
from symbayes.expr import tree
from symbayes.expr.build import ONE, add, call, mul
from symbayes.expr.tree import Call, Index, Name, Node, Reduction, names_in
from symbayes.model.structure import Model, Query


def gradient_of(model: Model, query: Query, loss: Loss, weights: Name) -> Node | None:
    """The gradient, or None unless the weights enter the loss through a dot product."""
    if not any(weights in product.args for product in _dot_products(loss.formula)):
        return None
    parts = (part for part in loss.parts if weights.text in names_in(total(part.terms)))
    gradients = [_gradient(model, query, part, weights) for part in parts]
    return add(*filter(None, gradients)) if all(gradients) else None


def _dot_products(node: Node) -> list[Call]:
    return [part for part in tree.walk(node) if isinstance(part, Call) and part.name == "dot"]


def _gradient(model: Model, query: Query, part: Part, weights: Name) -> Node | None:
    """The gradient of one part, if the weights enter it only through one product or one entry at a time."""
    each, index = total(part.each), part.variable.index
    uses = {p for p in tree.walk(each) if isinstance(p, Call | Index) and weights in tree.children(p)}
    use, inner = next(iter(uses), weights), unused_name(model, "eta")
    outer = tree.replace_parts(each, {use: inner})
    if index is None or len(uses) != 1 or weights.text in names_in(outer) or _dot_products(outer):
        return None
    symbols, family = CalculusScope(model, query, [inner.text]), family_of(part.dist)
    derivative = derivative_of(symbols(outer), symbols(inner))
    if family and family.link == "sigmoid":
        for power in derivative.atoms(sympy.exp):
            probability = symbols.stand_in(call("sigmoid", symbols.show(power.args[0])))
            derivative = derivative.subs(power / (1 + power), probability)
    shown = tree.substitute(symbols.show(derivative), {inner.text: use})
    if isinstance(use, Index):
        return tree.replace_parts(shown, {use: weights})
    row = next(side for side in tree.children(use) if side != weights)
    return Reduction("sum", mul(shown, row), Name(index), ONE, Name(model.counts[index]))

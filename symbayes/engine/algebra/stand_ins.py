"""Formulas in sympy and back where nothing is assumed of their names, so that no model is needed."""

from collections.abc import Callable, Iterator, Mapping, Sequence

import sympy

from symbayes.expr import tree
from symbayes.expr.symbolic import Expr, to_sympy
from symbayes.expr.tidy import Tidier
from symbayes.expr.tree import Name, Node


class StandIn(sympy.Symbol):  # type: ignore[misc]
    """A symbol that carries a piece which sympy would mangle, such as ∑xᵢ or an indicator."""

    node: Node


def _leaves(node: Node, is_opaque: Callable[[Node], bool]) -> Iterator[Node]:
    """The names and the opaque parts, in reading order."""
    if isinstance(node, Name) or is_opaque(node):
        yield node
    else:
        for child in tree.children(node):
            yield from _leaves(child, is_opaque)


def with_stand_ins(node: Node, is_opaque: Callable[[Node], bool]) -> tuple[Expr, list[str]]:
    """The formula with a stand-in for each opaque part, and the names of its symbols in reading order."""
    stand_ins, order = {}, []
    for leaf in dict.fromkeys(_leaves(node, is_opaque)):
        if isinstance(leaf, Name):
            order.append(leaf.text)
        else:
            stand_ins[leaf] = symbol = StandIn(repr(leaf))
            symbol.node = leaf
            order.append(symbol.name)
    return to_sympy(node, stand_ins), order


def without_stand_ins(
    expr: Expr, order: Sequence[str], typical: Mapping[Expr, Expr] | None = None, decimals: bool = False
) -> Node:
    """The expression as a tree, with the piece that each stand-in carries put back."""
    shown = {symbol: symbol.node for symbol in expr.atoms(StandIn)}
    return Tidier(order, shown, typical, decimals)(expr)

"""Pieces of sentences that the telling of several methods needs."""

from collections.abc import Mapping

from symbayes.errors import in_prose
from symbayes.expr.build import relation
from symbayes.expr.latex import latex, math
from symbayes.expr.plain import source
from symbayes.expr.tree import Node, Vector
from symbayes.model.structure import Problem

_LONGEST_LIST = 12


def listing(values: Mapping[Node, Node]) -> str:
    """Values in a sentence: $k = 7$ and $n = 10$. A long list is described, not printed."""
    return in_prose(_stated(name, value) for name, value in values.items())


def _stated(name: Node, value: Node) -> str:
    if isinstance(value, Vector) and len(value.items) > _LONGEST_LIST:
        return f"the {len(value.items):,} values of {math(name)}"
    return math(name if latex(name) == latex(value) else relation(name, "=", value))


def words_for(problem: Problem, node: Node) -> str:
    """The author's words for an event or quantity, or else its notation."""
    return problem.words.get(source(node)) or math(node)

"""What a model and a query say about each variable. These are the same for every version of a problem."""

from functools import lru_cache

from symbayes.expr import tree
from symbayes.expr.tree import Call, Index, Name, Node, names_in
from symbayes.model.problems import relevant
from symbayes.model.structure import Model, Query, Variable

STATISTICS = ("sum", "mean", "max", "min", "prod")


@lru_cache(maxsize=1024)
def assumed(model: Model) -> dict[tuple[str, ...], list[Node]]:
    """The assumptions about random variables, by the variables that they name."""
    found: dict[tuple[str, ...], list[Node]] = {}
    for node in model.assumptions:
        about = tuple(name for name in names_in(node) if name in model.variables)
        if about and not isinstance(node, tree.Ask):
            found.setdefault(about, []).append(node)
    return found


@lru_cache(maxsize=1024)
def mentions(model: Model, query: Query) -> dict[str, set[Node]]:
    """The ways in which each sequence is spoken of, other than as the query's data."""
    found: dict[str, set[Node]] = {name: set() for name, v in model.variables.items() if v.index}

    def visit(node: Node) -> None:
        if isinstance(node, Name | Index) or (isinstance(node, Call) and node.name in STATISTICS):
            for name in found.keys() & set(names_in(node)):
                found[name].add(node)
        else:
            for child in tree.children(node):
                visit(child)

    distributions = (model.variables[name] for name in relevant(model, query))
    for node in (*query.targets, *query.events, *query.summaries, *(v.distribution for v in distributions)):
        visit(node)
    return found


@lru_cache(maxsize=1024)
def is_alike(variable: Variable) -> bool:
    """Whether every draw has the same distribution."""
    return variable.index not in names_in(variable.distribution)

"""The sum, mean, max or min of unobserved draws as a variable of its own, so that no list is enumerated."""

from collections.abc import Callable, Collection, Sequence
from dataclasses import replace
from functools import lru_cache

from symbayes.model.structure import Model, Variable
from symbayes.notation import tree
from symbayes.notation.build import ONE, number
from symbayes.notation.tree import Add, Call, Dist, Div, Index, Mul, Name, Node, names_in

_SUMS: dict[str, Callable[..., Dist]] = {
    "Bernoulli": lambda n, p: Dist("Binomial", (n, p)),
    "Binomial": lambda n, trials, p: Dist("Binomial", (Mul((n, trials)), p)),
    "Poisson": lambda n, rate: Dist("Poisson", (Mul((n, rate)),)),
    "NegativeBinomial": lambda n, r, p: Dist("NegativeBinomial", (Mul((n, r)), p)),
    "Exponential": lambda n, rate: Dist("Gamma", (n, rate)),
    "Gamma": lambda n, shape, rate: Dist("Gamma", (Mul((n, shape)), rate)),
    "Normal": lambda n, mean, variance: Dist("Normal", (Mul((n, mean)), Mul((n, variance)))),
}
_LONGEST_RUN = 500


def statistic_of(model: Model, node: Node) -> Variable | None:
    """The sequence in `sum(x)` or `sum(x[i])`, and likewise for mean, max and min."""
    match node:
        case Call("sum" | "mean" | "max" | "min", (Name(name) | Index(Name(name), (Name(),)),)):
            variable = model.variables.get(name)
            return variable if variable and variable.index else None
    return None


def has_family(model: Model, call: Node) -> bool:
    """Whether the statistic has a named distribution, and nothing else in the model needs the draws."""
    variable = statistic_of(model, call)
    return (
        variable is not None
        and isinstance(call, Call)
        and call.name in ("sum", "mean")
        and variable.index not in names_in(variable.distribution)
        and all(
            isinstance(leaf, Dist) and leaf.family in _SUMS for leaf in tree.leaves(variable.distribution)
        )
        and variable.name not in names_in(*model.assumptions)
        and not any(variable.name in other.parents for other in model.variables.values())
    )


def with_statistics(
    model: Model, nodes: Sequence[Node], held: Collection[str], length: Callable[[Variable], int]
) -> tuple[Model, tuple[Node, ...]]:
    """The model with a variable for each statistic in the nodes, and the nodes in terms of them."""
    calls = {part: v for node in nodes for part in tree.walk(node) if (v := statistic_of(model, part))}
    for call, variable in calls.items():
        assert isinstance(call, Call)
        if variable.name in held:
            continue
        if has_family(model, call) and variable.name not in names_in(
            *(tree.replace_parts(n, {call: ONE}) for n in nodes)
        ):
            model, stand_in = _with_family(model, call.name, variable)
        elif variable.discrete and 1 < (draws := length(variable)) <= _LONGEST_RUN:
            model, stand_in = _with_run(model, call.name, variable, draws)
        else:
            continue
        nodes = [tree.replace_parts(node, {call: stand_in}) for node in nodes]
    return model, tuple(nodes)


@lru_cache(maxsize=256)
def _with_family(model: Model, kind: str, variable: Variable) -> tuple[Model, Node]:
    count, name = Name(model.counts[variable.index or ""]), f"{kind}({variable.name})"
    scaled = kind == "mean" and not variable.discrete

    def of_total(node: Node) -> Node:
        if isinstance(node, tree.IfElse):
            return replace(node, then=of_total(node.then), otherwise=of_total(node.otherwise))
        assert isinstance(node, Dist)
        dist = _SUMS[node.family](count, *node.args)
        if scaled and dist.family == "Gamma":
            return replace(dist, args=(dist.args[0], Mul((count, dist.args[1]))))
        return replace(dist, args=(node.args[0], Div(node.args[1], count))) if scaled else dist

    total = Variable(name, None, of_total(variable.distribution), variable.parents, False, variable.discrete)
    stand_in = Div(Name(name), count) if kind == "mean" and not scaled else Name(name)
    return replace(model, variables={**model.variables, name: total}), stand_in


@lru_cache(maxsize=256)
def _with_run(model: Model, kind: str, variable: Variable, draws: int) -> tuple[Model, Node]:
    """The statistic of the first k draws, for each k in turn."""
    variables = dict(model.variables)
    so_far: Node = Index(Name(variable.name), (ONE,))
    for position in range(2, draws + 1):
        pair = (so_far, Index(Name(variable.name), (number(position),)))
        value = Call(kind, pair) if kind in ("max", "min") else Add(pair)
        name = f"{kind}({variable.name}, {position})"
        variables[name], so_far = Variable(name, None, value, names_in(value), False, True), Name(name)
    return replace(model, variables=variables), Div(so_far, number(draws)) if kind == "mean" else so_far

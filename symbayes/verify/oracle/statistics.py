"""The sum, mean, max or min of unobserved draws as a variable of its own, so that no list is enumerated."""

from collections.abc import Callable, Collection, Sequence
from dataclasses import replace
from functools import lru_cache, reduce

from symbayes.expr import tree
from symbayes.expr.build import ONE, ZERO, number, sub
from symbayes.expr.tree import Add, Call, Dist, Div, Index, Mul, Name, Node, Relation, names_in
from symbayes.model.structure import Model, Variable

_SUMS: dict[str, Callable[..., Dist]] = {
    "Bernoulli": lambda n, p: Dist("Binomial", (n, p)),
    "Binomial": lambda n, trials, p: Dist("Binomial", (Mul((n, trials)), p)),
    "Poisson": lambda n, rate: Dist("Poisson", (Mul((n, rate)),)),
    "NegativeBinomial": lambda n, r, p: Dist("NegativeBinomial", (Mul((n, r)), p)),
    "Geometric": lambda n, p: Dist("NegativeBinomial", (n, p)),  # the failures; `_with_family` adds n
    "Exponential": lambda n, rate: Dist("Gamma", (n, rate)),
    "Gamma": lambda n, shape, rate: Dist("Gamma", (Mul((n, shape)), rate)),
    "Normal": lambda n, mean, variance: Dist("Normal", (Mul((n, mean)), Mul((n, variance)))),
}
COUNT_MOMENTS: dict[str, Callable[..., tuple[Node, Node]]] = {
    "Poisson": lambda rate: (rate, rate),
    "Geometric": lambda p: (Div(ONE, p), Div(sub(ONE, p), Mul((p, p)))),
    "NegativeBinomial": lambda r, p: (Div(Mul((r, sub(ONE, p))), p), Div(Mul((r, sub(ONE, p))), Mul((p, p)))),
}
"""Summing these out term by term, at every rate that an integral visits, would take too long."""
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
        and len({_counts_trials(leaf) for leaf in tree.leaves(variable.distribution)}) == 1
        and variable.name not in names_in(*model.assumptions)
        and not any(variable.name in other.parents for other in model.variables.values())
    )


def _counts_trials(leaf: Node) -> bool:
    return isinstance(leaf, Dist) and leaf.family == "Geometric"


def is_endless(variable: Variable) -> bool:
    return any(isinstance(x, Dist) and x.family in COUNT_MOMENTS for x in tree.leaves(variable.distribution))


def with_statistics(
    model: Model, nodes: Sequence[Node], held: Collection[str], length: Callable[[Variable], int]
) -> tuple[Model, tuple[Node, ...]]:
    """The model with a variable for each statistic in the nodes, and the nodes in terms of them."""
    calls = {part: v for node in nodes for part in tree.walk(node) if (v := statistic_of(model, part))}
    for call, variable in calls.items():
        assert isinstance(call, Call)
        if variable.name in held:
            continue
        parts = (part for node in nodes for part in tree.walk(node))
        comparisons = [part for part in parts if isinstance(part, Relation) and part.operands[:-1] == (call,)]
        swaps: dict[Node, Node] = {}
        if has_family(model, call) and variable.name not in names_in(
            *(tree.replace_parts(n, {call: ONE}) for n in nodes)
        ):
            model, swaps[call] = _with_family(model, call.name, variable)
            swaps |= {c: replace(c, operands=_isolated(swaps[call], c.operands[1])) for c in comparisons}
        elif variable.discrete and 1 < (draws := length(variable)) <= _LONGEST_RUN:
            for comparison in comparisons if call.name in ("max", "min") else ():
                if model.variables.keys().isdisjoint(names_in(bound := comparison.operands[1])):
                    model, side = _with_run(model, call.name, variable, draws, bound)
                    swaps[comparison] = replace(comparison, operands=(side, ZERO))
            model, swaps[call] = _with_run(model, call.name, variable, draws)
        nodes = [tree.replace_parts(node, swaps) for node in nodes]
    return model, tuple(nodes)


def _isolated(statistic: Node, bound: Node) -> tuple[Node, Node]:
    """Both sides of a comparison, with the new variable alone on the left."""
    match statistic:
        case Div(total, count):
            return _isolated(total, Mul((count, bound)))
        case Add((failures, count)):
            return failures, sub(bound, count)
    return statistic, bound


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
    with_trials = (
        Add((Name(name), count))
        if any(map(_counts_trials, tree.leaves(variable.distribution)))
        else Name(name)
    )
    stand_in = Div(with_trials, count) if kind == "mean" and not scaled else with_trials
    return replace(model, variables={**model.variables, name: total}), stand_in


@lru_cache(maxsize=256)
def _with_run(
    model: Model, kind: str, variable: Variable, draws: int, bound: Node | None = None
) -> tuple[Model, Node]:
    """The statistic of the first k draws, for each k in turn. With a bound, only of which side each is on."""
    variables = dict(model.variables)

    def declared(value: Node) -> Node:
        name = f"({len(variables)})"
        parents = tuple(parent for parent in names_in(value) if parent in variables)
        variables[name] = Variable(name, None, value, parents, False, True)
        return Name(name)

    entries: list[Node] = [Index(Name(variable.name), (number(k + 1),)) for k in range(draws)]
    if bound is not None:
        entries = [declared(Call("sign", (sub(entry, bound),))) for entry in entries]
    last = reduce(lambda *pair: declared(Call(kind, pair) if kind in ("max", "min") else Add(pair)), entries)
    return replace(model, variables=variables), Div(last, number(draws)) if kind == "mean" else last

"""Which symbols are lists or matrices, going by how the model uses them."""

from collections.abc import Iterator, Mapping
from functools import lru_cache

from symbayes.distributions.capabilities import lists_probabilities
from symbayes.expr import tree
from symbayes.expr.arithmetic import Value, entries, real, shape_of
from symbayes.expr.tree import Call, Index, Name, Node, names_in
from symbayes.model.ranges import demands, distributions_in, domain_of
from symbayes.model.structure import Model

WIDTH = "(width)"
"""Stands for the length of the vectors that no index ranges over."""


def _parts(model: Model) -> Iterator[Node]:
    for node in (*(variable.distribution for variable in model.variables.values()), *model.formulas.values()):
        yield from tree.walk(node)


def _subscripted(model: Model, node: Node) -> tuple[str, tuple[str, ...]] | None:
    """The name in `X` or `X[i]`, with the count of each subscript."""
    match node:
        case Name(name):
            return name, ()
        case Index(Name(name), indices):
            return name, tuple(
                model.counts.get(i.text, WIDTH) if isinstance(i, Name) else WIDTH for i in indices
            )
    return None


def _uses_as_logits(node: Node) -> Iterator[tuple[Node, tuple[str, ...]]]:
    """The lists and matrices in z, z / T, W x[i] and their sums. A factor is a matrix if it is a capital."""
    match node:
        case tree.Add(terms):
            for term in terms:
                yield from _uses_as_logits(term)
        case tree.Div(logits, _) | tree.Neg(logits):
            yield from _uses_as_logits(logits)
        case tree.Mul((Name(letter) as matrix, Index() as row)):
            yield row, (WIDTH,)
            if letter[0].isupper():
                yield matrix, (WIDTH, WIDTH)
        case _:
            yield node, (WIDTH,)


def _uses(model: Model) -> Iterator[tuple[Node, tuple[str, ...]]]:
    """Each expression that has a shape, with its axes."""
    for part in _parts(model):
        if isinstance(part, Index):
            yield part, ()
        elif isinstance(part, Call) and part.name == "dot":
            whole = [arg.text for arg in part.args if isinstance(arg, Name) and arg.text in model.variables]
            length = next(filter(None, map(model.count_of, whole)), WIDTH)
            yield from ((arg, (length,)) for arg in part.args)
        elif isinstance(part, Call) and part.name == "softmax":
            yield from _uses_as_logits(part.args[0])
    for dist in distributions_in(model):
        for _, node, domain in demands(dist):
            yield from [(node, (WIDTH,) * domain.axes)] * bool(domain.axes)
            match node:
                case tree.Mul((Name() as matrix, Index() as row)) if domain.axes == 1:
                    yield from ((matrix, (WIDTH, WIDTH)), (row, (WIDTH,)))


@lru_cache(maxsize=256)
def axes_of(model: Model) -> Mapping[str, tuple[str, ...]]:
    """For each name that is not a single number, the name of the length of each axis."""
    axes: dict[str, tuple[str, ...]] = {}
    for name, variable in model.variables.items():
        draws = (model.counts[variable.index],) if variable.index else ()
        axes[name] = draws + (WIDTH,) * domain_of(model, name).axes
    for node, further in _uses(model):
        if (found := _subscripted(model, node)) and found[0] not in model.variables:
            axes[found[0]] = max(axes.get(found[0], ()), found[1] + further, key=len)
    return {name: lengths for name, lengths in axes.items() if lengths}


def stated_width(model: Model, values: Mapping[str, Value]) -> int | None:
    """The length of the vectors, where a value, a written list or the highest category shows it."""
    for name, axes in axes_of(model).items():
        shape = shape_of(values.get(name))
        if WIDTH in axes and len(shape) == len(axes):
            return int(shape[axes.index(WIDTH)])
    written = (len(node.items) for node, axes in _uses(model) if axes and isinstance(node, tree.Vector))
    seen = (
        int(max(map(real, entries(values[name]))))
        for name, variable in model.variables.items()
        if name in values and lists_probabilities(variable.distribution)
    )
    return next(written, None) or max(seen, default=None)


def highest_entry(name: str, *nodes: Node) -> int:
    """The largest k of any `name[k]`, or 0."""
    found = (
        int(part.indices[0].value)
        for node in nodes
        if name in names_in(node)
        for part in tree.walk(node)
        if isinstance(part, Index) and part.base == Name(name) and isinstance(part.indices[0], tree.Num)
    )
    return max(found, default=0)

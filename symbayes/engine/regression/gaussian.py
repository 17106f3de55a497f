"""A model of Normal variables with linear means, once its numbers are known: one quadratic, held exactly."""

from collections.abc import Iterable, Iterator, Mapping, Set
from dataclasses import dataclass
from fractions import Fraction
from functools import cached_property

import numpy as np

from symbayes.distributions.catalogue import FAMILIES
from symbayes.distributions.family import Family
from symbayes.engine.algebra.folding import entries_of
from symbayes.engine.regression.matrices import determinant, identity, solve
from symbayes.errors import TooLarge, Unsupported
from symbayes.expr import tree
from symbayes.expr.arithmetic import (
    Array,
    Scalar,
    Value,
    array,
    as_array,
    as_scalar,
    close,
    entrywise,
    is_array,
    minus,
    plus,
)
from symbayes.expr.build import sub
from symbayes.expr.evaluate import Evaluator, Unknown
from symbayes.expr.numbers import as_fraction
from symbayes.expr.tree import Dist, Name, Node, names_in
from symbayes.model.shapes import WIDTH, axes_of, highest_entry, stated_width
from symbayes.model.structure import Model, Variable

MOST_UNKNOWNS = 60


def _exactly(values: Array) -> Array:
    return as_array(entrywise(as_fraction)(values))


class NotGaussian(Unsupported):
    def __init__(self) -> None:
        super().__init__(
            "this quantity is not Normal given the data", "Ask about a linear function of the unknowns."
        )


@dataclass(frozen=True)
class Layout:
    """The unknowns as one vector. A size of None marks a scalar."""

    sizes: Mapping[str, int | None]

    def __post_init__(self) -> None:
        if self.length > MOST_UNKNOWNS:
            raise TooLarge(f"this model has more than the limit of {MOST_UNKNOWNS} unknown numbers")

    @property
    def length(self) -> int:
        return sum(size or 1 for size in self.sizes.values())

    @property
    def entries(self) -> list[Node]:
        return [part for name in self.sizes for part in self.entries_of(Name(name))]

    def entries_of(self, node: Node) -> tuple[Node, ...]:
        size = self.sizes.get(node.text) if isinstance(node, Name) else None
        return entries_of(node, size).items if size else (node,)

    def named(self, vector: Array) -> dict[str, Value]:
        values, start = {}, 0
        for name, size in self.sizes.items():
            values[name] = vector[start] if size is None else vector[start : start + size]
            start += size or 1
        return values

    def linear(self, node: Node, evaluate: Evaluator) -> tuple[Array, Array]:
        """The matrix and offset that give the formula's entries from the unknowns, if it is linear."""

        def at(vector: Array) -> Array:
            return np.atleast_1d(np.array(evaluate.where(self.named(vector))(node), dtype=object))

        units = identity(self.length)
        offset = at(0 * units[0])
        matrix = np.column_stack([as_array(minus(at(unit), offset)) for unit in units])
        probe = array(Fraction((-1) ** k * (3 + k * k), 7) for k in range(self.length))
        if not close(at(probe), plus(_exactly(matrix) @ probe, offset), 1e-25):
            raise NotGaussian
        return _exactly(matrix), _exactly(offset)


@dataclass(frozen=True)
class Quadratic:
    """Minus twice the log density is zᵀAz − 2bᵀz + c, up to its normalizers."""

    precision: Array
    shift: Array
    constant: Scalar
    determinants: Scalar
    """The product of the determinants of the covariances."""

    @cached_property
    def mean(self) -> Array:
        return solve(self.precision, self.shift)

    @cached_property
    def covariance(self) -> Array:
        return solve(self.precision, identity(len(self.shift)))

    @property
    def minimum(self) -> Scalar:
        """The least value of the quadratic, which it takes at the mean."""
        return as_scalar(minus(self.constant, self.shift @ self.mean))


def family_of(dist: Node) -> Family | None:
    """The declared family, or None for a choice between distributions or one that the model spells out."""
    return FAMILIES.get(dist.family) if isinstance(dist, Dist) else None


def is_normal(variable: Variable, unknowns: Set[str]) -> bool:
    """Whether it is Normal, in one dimension or several, with a spread that is known."""
    match dist := variable.distribution, family_of(dist):
        case Dist(_, (_, spread)), Family(distance_power=2):
            return unknowns.isdisjoint(names_in(spread))
    return False


def draw_of(variable: Variable) -> Node:
    return tree.Index(Name(variable.name), (Name(variable.index),)) if variable.index else Name(variable.name)


def _draws(model: Model, variable: Variable, evaluate: Evaluator) -> Iterator[Evaluator]:
    if variable.index is None:
        yield evaluate
    else:
        count = evaluate.integer(Name(model.counts[variable.index]))
        yield from (evaluate.where({variable.index: Fraction(k)}) for k in range(1, count + 1))


def quadratic(model: Model, variables: list[Variable], layout: Layout, evaluate: Evaluator) -> Quadratic:
    """The joint density of these variables, as a quadratic in the unknowns."""
    counts = {
        model.count_of(name): Fraction(size)
        for name, size in layout.sizes.items()
        if size and name in model.variables
    }
    evaluate = evaluate.where({count: size for count, size in counts.items() if count})
    precision, shift = 0 * identity(layout.length), 0 * identity(layout.length)[0]
    constant: Scalar = Fraction(0)
    determinants: Scalar = Fraction(1)
    for variable in variables:
        mean, spread = next(
            leaf for leaf in tree.leaves(variable.distribution) if isinstance(leaf, Dist)
        ).args
        for at_draw in _draws(model, variable, evaluate):
            matrix, offset = layout.linear(sub(draw_of(variable), mean), at_draw)
            stated = at_draw(spread)
            covariance = _exactly(stated) if is_array(stated) else identity(len(offset)) * as_fraction(stated)
            weighted = solve(covariance, np.column_stack([matrix, offset])).T
            precision, shift = precision + weighted[:-1] @ matrix, shift - weighted[:-1] @ offset
            constant, determinants = constant + weighted[-1] @ offset, determinants * determinant(covariance)
    return Quadratic(precision, shift, constant, determinants)


def layout_of(model: Model, names: Iterable[str], values: Mapping[str, Value]) -> Layout:
    """The names as one vector. Raises `Unknown` while the length of one of them is."""
    sizes: dict[str, int | None] = {}
    for name in names:
        axes = axes_of(model).get(name, ())
        if len(axes) > 1:
            raise Unsupported(f"{name} is a matrix, which cannot be worked out here", f"Give {name} a value.")
        size = None if not axes else stated_width(model, values) if axes[0] == WIDTH else values.get(axes[0])
        if axes and size is None:
            size = highest_entry(name, *(variable.distribution for variable in model.variables.values()))
            if not size:
                raise Unknown(Name(name))
        sizes[name] = None if size is None else int(as_fraction(size))
    return Layout(sizes)

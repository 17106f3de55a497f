"""A model of Normal variables with linear means, once its numbers are known: one quadratic, held exactly."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from fractions import Fraction

import numpy as np

from symbayes.engine.regression.matrices import identity, solve
from symbayes.errors import Refusal
from symbayes.model.structure import Model, Variable
from symbayes.notation import tree
from symbayes.notation.arithmetic import Value, array, close, divide, entrywise, is_array, minus, plus, times
from symbayes.notation.build import sub
from symbayes.notation.evaluate import Evaluator
from symbayes.notation.numbers import as_fraction
from symbayes.notation.tree import Dist, Name, Node, names_in

NORMALS = ("Normal", "MultivariateNormal")
MOST_UNKNOWNS = 60

_exactly = entrywise(as_fraction)


class NotLinear(ValueError):
    """A formula is not a linear function of the unknowns."""


@dataclass(frozen=True)
class Layout:
    """The unknowns as one vector. A size of None marks a scalar."""

    sizes: Mapping[str, int | None]

    def __post_init__(self) -> None:
        if self.length > MOST_UNKNOWNS:
            raise Refusal(f"this model has more than the limit of {MOST_UNKNOWNS} unknown numbers")

    @property
    def length(self) -> int:
        return sum(size or 1 for size in self.sizes.values())

    def named(self, vector: Value) -> dict[str, Value]:
        values, start = {}, 0
        for name, size in self.sizes.items():
            values[name] = vector[start] if size is None else vector[start : start + size]
            start += size or 1
        return values

    def linear(self, node: Node, evaluate: Evaluator) -> tuple[Value, Value]:
        """The matrix and offset that give the formula's entries from the unknowns."""

        def at(vector: Value) -> Value:
            return np.atleast_1d(np.array(evaluate.where(self.named(vector))(node), dtype=object))

        units = identity(self.length)
        offset = at(0 * units[0])
        matrix = np.column_stack([minus(at(unit), offset) for unit in units])
        probe = array(Fraction((-1) ** k * (3 + k * k), 7) for k in range(self.length))
        if not close(at(probe), plus(array(map(_dot(probe), matrix)), offset), 1e-25):
            raise NotLinear
        return _exactly(matrix), _exactly(offset)


def _dot(vector: Value) -> Value:
    return lambda row: times(row.reshape(1, -1), vector)


@dataclass(frozen=True)
class Quadratic:
    """Minus twice the log density is zᵀAz − 2bᵀz + c, up to its normalizers."""

    precision: Value
    shift: Value

    @property
    def peak(self) -> Value:
        return solve(self.precision, self.shift)

    @property
    def covariance(self) -> Value:
        return solve(self.precision, identity(len(self.shift)))


def is_normal(variable: Variable, unknowns: Mapping[str, object]) -> bool:
    """Normal, with a spread that is known."""
    dist = variable.distribution
    return (
        isinstance(dist, Dist)
        and dist.family in NORMALS
        and not unknowns.keys() & set(names_in(dist.args[1]))
    )


def draw_of(variable: Variable) -> Node:
    return tree.Index(Name(variable.name), (Name(variable.index),)) if variable.index else Name(variable.name)


def _draws(model: Model, variable: Variable, evaluate: Evaluator) -> Iterator[Evaluator]:
    if variable.index is None:
        yield evaluate
    else:
        count = int(evaluate(Name(model.counts[variable.index])))
        yield from (evaluate.where({variable.index: Fraction(k)}) for k in range(1, count + 1))


def quadratic(model: Model, variables: list[Variable], layout: Layout, evaluate: Evaluator) -> Quadratic:
    precision, shift = 0 * identity(layout.length), 0 * identity(layout.length)[0]
    for variable in variables:
        mean, spread = next(
            leaf for leaf in tree.leaves(variable.distribution) if isinstance(leaf, Dist)
        ).args
        for at_draw in _draws(model, variable, evaluate):
            matrix, offset = layout.linear(sub(draw_of(variable), mean), at_draw)
            covariance = _exactly(at_draw(spread))
            weighted = solve(covariance, matrix) if is_array(covariance) else divide(matrix, covariance)
            precision, shift = precision + weighted.T @ matrix, shift - weighted.T @ offset
    return Quadratic(precision, shift)

"""What the names in a derivation stand for: values, definitions, and estimates such as θ̂."""

import re
from collections.abc import Mapping
from copy import copy
from functools import lru_cache
from random import Random
from typing import Self

import numpy as np

from symbayes.distributions.densities import DensityEvaluator
from symbayes.expr import arithmetic, tree
from symbayes.expr.arithmetic import Value, as_array, mp
from symbayes.expr.evaluate import Unknown
from symbayes.expr.tree import Apply, Ask, Call, Dist, Index, Name, Node, Relation, names_in
from symbayes.model.expanding import expanded
from symbayes.verify.oracle.cases import Case
from symbayes.verify.oracle.floats.batches import Array
from symbayes.verify.oracle.maxima import search
from symbayes.verify.oracle.maxima.landscape import Landscape, Objective
from symbayes.verify.oracle.maxima.verify_optimum import local_kind

Definitions = Mapping[str, tuple[Node, Node]]
"""Both sides of each definition, by the name that it introduces."""

_ESTIMATE = re.compile(r"(.+?)_?hat(?:_(MAP|MLE|ML))?(?:_(\d+))?")
_SHAKE = 3e-8
NEAR_ZERO = 1e-10
"""How far from 0 floats may put a maximum, or log-odds, that is exactly there."""
_expanded = lru_cache(maxsize=4096)(expanded)


class Names(DensityEvaluator):
    """`answer` is the confirmed maximum, if the query asks for one.

    Once `shaken`, every number that came from floats is a little off, which shows how much they matter.
    """

    def __init__(self, case: Case) -> None:
        super().__init__(case)
        self.case, self.model = case, case.model
        self.definitions: Definitions = {}
        self.answer: Mapping[str, Value] | None = None
        self._shaker: Random | None = None
        self._maxima: dict[Objective, tuple[Landscape, search.Peak]] = {}

    def __copy__(self) -> Self:
        changed = object.__new__(type(self))
        changed.__dict__.update(self.__dict__)
        return changed

    def shaken(self, seed: int) -> Self:
        changed = copy(self)
        changed._shaker = Random(seed)
        return changed

    def _steady(self) -> Self:
        changed = copy(self)
        changed._shaker = None
        return changed

    def _rough_peak(self, landscape: Landscape, point: Array) -> Array:
        """The point that a search found, moved within what the search can resolve once shaken."""
        if self._shaker is None:
            return point
        return point + search.resolution(landscape, point) * [self._shaker.uniform(-1, 1) for _ in point]

    def _rough(self, value: Value, floor: float = 0) -> Value:
        shaker = self._shaker
        if shaker is None:
            return value
        shake = arithmetic.entrywise(
            lambda x: x + (x * _SHAKE + floor) * shaker.uniform(-1, 1) if isinstance(x, mp.mpf) else x
        )
        return shake(value)

    def optimum(self, objective: Objective | None = None) -> tuple[Landscape, search.Peak]:
        objective = objective or (
            "mle" if self.case.query.kind in ("mle", "likelihood", "log_likelihood") else "posterior"
        )
        if objective not in self._maxima:
            posterior = self.case.posterior()
            landscape = Landscape(posterior.facts, posterior.targets, objective)
            self._maxima[objective] = landscape, search.highest(landscape)
        return self._maxima[objective]

    def kind_of_maximum(self) -> str:
        landscape, peak = self.optimum()
        if not np.isfinite(peak.height) or abs(peak.point).max() > 1e8:
            return "unbounded"
        around = search.surroundings(landscape, peak.point)
        neighbours = around.falls[[axis.is_integer for axis in landscape.axes], :, 0]
        return "tied" if np.any(neighbours < 10 * around.noise) else local_kind(landscape, around)

    def maximizer(self, objective: Objective | None = None) -> dict[str, Value]:
        """The unknowns at the maximum: the confirmed `answer` where that gives them, or else by search."""
        query = self.case.query
        own = objective in (None, {"mle": "mle", "map": "posterior"}.get(query.kind))
        if own and self.answer is not None:
            found = self.answer
        else:
            landscape, peak = self.optimum(objective)
            found = landscape.values_at(self._rough_peak(landscape, peak.point))
        return {name: self._rough(value, NEAR_ZERO) for name, value in found.items()}

    def _name(self, node: Name) -> Value:
        name = node.text
        if name in self.definitions and name not in self.values and self.definitions[name][0] == node:
            return self(self.definitions[name][1])
        is_unset = name in self.model.estimates and name not in self.case.problem.values
        if is_unset and _ESTIMATE.fullmatch(name):
            return self._estimate(node)
        try:
            return self.values[name]
        except KeyError:
            if (meaning := _expanded(self.model, node)) != node:
                return self(meaning)
        return self._estimate(node)

    def _estimate(self, node: Name) -> Value:
        match, query = _ESTIMATE.fullmatch(node.text), self.case.query
        if match is None or query.kind not in ("mle", "map", "loss", "penalty", "posterior", "E"):
            raise Unknown(node)
        objective: Objective | None = None if not match[2] else "posterior" if match[2] == "MAP" else "mle"
        value = self.where(self.maximizer(objective))(Name(match[1]))
        return as_array(value)[int(match[3]) - 1] if match[3] else value

    def _index(self, node: Index) -> Value:
        if isinstance(node.base, Name):
            left, right = self.definitions.get(node.base.text, (None, node))
            if isinstance(left, Index):
                return self.where(self._bound(left.indices, node.indices))(right)
            if isinstance(self.model.formulas.get(node.base.text), Relation):
                return self(_expanded(self.model, node))
        return super()._index(node)

    def _apply(self, node: Apply) -> Value:
        left, right = self.definitions.get(names_in(node.head)[0], (None, node))
        if not isinstance(left, Apply) or len(left.args) != len(node.args):
            raise Unknown(node)
        return self.where(self._bound(left.args, node.args))(right)

    def _bound(self, parameters: tuple[Node, ...], arguments: tuple[Node, ...]) -> dict[str, Value]:
        bound = {}
        for parameter, argument in zip(parameters, arguments, strict=True):
            if parameter != argument:
                if isinstance(parameter, tree.Pow):  # L(μ, σ²)
                    parameter, argument = parameter.base, Call("sqrt", (argument,))
                bound[names_in(parameter)[0]] = self(argument)
        return bound

    def written_out(self, node: Node) -> Node:
        """With defined names replaced by what they stand for."""
        for _ in range(len(self.definitions)):
            plain = {
                n: self.definitions[n][1]
                for n in names_in(node)
                if self.definitions.get(n, (None,))[0] == Name(n)
            }
            if not (plain := {name: right for name, right in plain.items() if name not in self.values}):
                break
            node = tree.substitute(node, plain)
        return _expanded(self.model, node)

    def uses_floats(self, node: Node) -> bool:
        """Whether a probability, a density or an integral is among its parts."""
        names = (name for name in names_in(node) if name in self.definitions)
        return any(isinstance(part, Ask | Dist | tree.Integral) for part in tree.walk(node)) or any(
            self.uses_floats(self.definitions[name][1]) for name in names
        )

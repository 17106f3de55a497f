"""The value of one side of a step: its probabilities come from the model, its new names from definitions."""

import re
from collections.abc import Mapping
from copy import copy
from fractions import Fraction
from functools import lru_cache
from random import Random
from typing import Self

import numpy as np

from symbayes.families.densities import DensityEvaluator
from symbayes.model.expanding import expanded
from symbayes.model.problems import ancestors
from symbayes.model.ranges import domain_of
from symbayes.model.structure import Model
from symbayes.model.witnesses import sample_in, witness
from symbayes.notation import arithmetic, tree
from symbayes.notation.arithmetic import Undefined, Value, array, close, mp, real
from symbayes.notation.evaluate import Unknown
from symbayes.notation.tree import Apply, Ask, Call, Dist, Index, Name, Node, Relation, names_in
from symbayes.oracle.agreement import flattened
from symbayes.oracle.asks import QUANTITIES, are_independent
from symbayes.oracle.cases import Case
from symbayes.oracle.floats.batches import Env
from symbayes.oracle.maxima import search
from symbayes.oracle.maxima.landscape import Landscape, Objective, exact_value, outcomes_in, unknowns_in
from symbayes.oracle.maxima.summits import local_kind
from symbayes.oracle.quantities import Posterior, conditioned
from symbayes.oracle.statistics import statistic_of
from symbayes.oracle.steps import calculus, integrals

Definitions = Mapping[str, tuple[Node, Node]]
"""Both sides of each definition, by the name that it introduces."""

_ESTIMATE = re.compile(r"(.+?)_?hat(?:_(MAP|MLE|ML))?(?:_(\d+))?")
_SHAKE = 3e-8
_expanded = lru_cache(maxsize=4096)(expanded)


class Meanings(DensityEvaluator):
    """`summed` are the variables that an enclosing sum runs over.

    Once `shaken`, every number that came from floats is a little off, which shows how much they matter.
    """

    def __init__(self, case: Case) -> None:
        super().__init__(case)
        self.case, self.model = case, case.model
        self.definitions: Definitions = {}
        self.summed: frozenset[str] = frozenset()
        self.answer: Value = None
        self._shaker: Random | None = None
        self._maxima: dict[Objective, tuple[Landscape, search.Peak]] = {}
        self._asked: dict[Ask, Value] = {}

    def shaken(self, seed: int) -> Self:
        changed = copy(self)
        changed._shaker = Random(seed)
        return changed

    def _rough(self, value: Value) -> Value:
        shaker = self._shaker
        if shaker is None:
            return value
        shake = arithmetic.entrywise(
            lambda x: x * (1 + _SHAKE * shaker.uniform(-1, 1)) if isinstance(x, mp.mpf) else x
        )
        return shake(value)

    def summit(self, objective: Objective | None = None) -> tuple[Landscape, search.Peak]:
        objective = objective or (
            "mle" if self.case.query.kind in ("mle", "likelihood", "log_likelihood") else "posterior"
        )
        if objective not in self._maxima:
            posterior = self.case.posterior()
            landscape = Landscape(posterior.facts, posterior.targets, objective)
            if not (found := search.peaks(landscape)):
                raise Undefined("the data is impossible")
            self._maxima[objective] = landscape, found[0]
        return self._maxima[objective]

    def kind_of_maximum(self) -> str:
        landscape, peak = self.summit()
        runs_off = not np.isfinite(peak.height) or abs(peak.point).max() > 1e8
        return "unbounded" if runs_off else local_kind(landscape, peak)

    def maximizer(self, objective: Objective | None = None) -> dict[str, Value]:
        """The unknowns at the maximum: the confirmed `answer` where that gives them, or else by search."""
        query = self.case.query
        own = objective in (None, {"mle": "mle", "map": "posterior"}.get(query.kind))
        if own and self.answer is not None:
            entries, shapes = flattened(self.answer), self.case.posterior().facts.filled()
            sizes = {name: np.shape(shapes[name])[:-2] for name in names_in(*query.targets)}
            found = {
                name: array(entries.pop(0) for _ in range(size[0])) if size else entries.pop(0)
                for name, size in sizes.items()
            }
        else:
            landscape, peak = self.summit(objective)
            found = landscape.values_at(peak.point)
        return {name: self._rough(value) for name, value in found.items()}

    def _name(self, node: Name) -> Value:
        name = node.text
        if name in self.definitions and name not in self.values and self.definitions[name][0] == node:
            return self(self.definitions[name][1])
        if self.model.estimates.get(name) is self.case.query and _ESTIMATE.fullmatch(name):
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
        return value[int(match[3]) - 1] if match[3] else value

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

    def _constant(self, node: tree.Constant) -> Value:
        return Fraction(0) if node.name == "const" else super()._constant(node)

    def _dist(self, node: Dist) -> Value:
        """With no point it stands for its arguments, so that two ways to write it can be compared."""
        return array(flattened(list(map(self, node.args)))) if node.point is None else super()._dist(node)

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

    def env_for(self, node: Ask) -> Env:
        """Floats for all that it may need."""
        names, bare, symbols = _mentioned(self.model, node)
        if not self.case.keys() >= symbols:
            self.case.completed()
        values = {name: self(Name(name)) for name in (*names, *bare)}
        return self.case.env({**self.values, **values})

    def posterior_for(self, node: Ask, batch: Env | None = None) -> Posterior:
        env, held = self.env_for(node) | (batch or {}), []
        summaries = {
            part.operands[0]: self(part.operands[1])
            for part in node.given
            if isinstance(part, Relation) and part.operators == ("=",) and isinstance(part.operands[0], Call)
            and (part.operands[0] in self.case.problem.summaries or statistic_of(self.model, part.operands[0]))
            and not self.case.is_event(part.operands[0])
        }  # fmt: skip
        for name in {sample_in(self.model, call) for call in summaries}:
            stated = {call: value for call, value in summaries.items() if sample_in(self.model, call) == name}
            fits = all(close(self(call), value, 1e-15) for call, value in stated.items())
            env |= self.case.env(
                {name: self.values[name] if fits else witness(self.model, name, stated, self, Random(0))}
            )
            held.append(name)
        given = [
            part for part in node.given if not (isinstance(part, Relation) and part.operands[0] in summaries)
        ]
        bare = self.model.variables.keys() if node.head == "p" else self.summed
        return conditioned(self.model, env, node.targets, given, held, bare)

    def _ask(self, node: Ask) -> Value:
        plain = self.values is self.case
        if not plain or (value := self._asked.get(node)) is None:
            ask = self.written_out(node)
            assert isinstance(ask, Ask)
            value = self._quantity(ask)
            self._asked |= {node: value} if plain else {}
        return self._rough(value)

    def _quantity(self, node: Ask) -> Value:
        if node.head == "evidence":
            return self._quantity(Ask("p", (*node.targets, *node.given)))
        if node.head in ("map", "mle"):
            posterior = self.posterior_for(node)
            landscape = Landscape(posterior.facts, node.targets, "mle" if node.head == "mle" else "posterior")
            if not (found := search.peaks(landscape)):
                raise Undefined("the data is impossible")
            discrete = all(axis.discrete for axis in landscape.axes)
            shown = landscape.shown(found[0].point[:, None])[:, 0]
            values = [exact_value(self.model, x) if discrete else mp.mpf(x) for x in shown]
            return array(values) if values[1:] else values[0]
        if node.head in ("likelihood", "log_likelihood"):
            held, events = ([], list(node.given)) if node.given else self.case.evidence()
            chance = self._quantity(Ask("p", (*map(Name, held), *events), node.targets))
            return chance if node.head == "likelihood" else mp.log(chance)
        is_flat = any(isinstance(t, Name) and t.text in self.model.symbols for t in node.targets)
        if node.given and node.head in ("p", "P", "posterior") and is_flat:
            # With a flat prior there may be no evidence to divide by, so this holds up to a factor.
            return self._quantity(Ask("p", (*node.targets, *node.given)))
        if node.head == "independent":
            return Fraction(are_independent(self.posterior_for(node)))
        if node.head not in QUANTITIES:
            raise Unknown(node)
        return QUANTITIES[node.head](self.posterior_for(node))

    def _extremum(self, node: tree.Extremum) -> Value:
        """The body is tested to be at its best at the query's own maximum."""
        best = self.where(self.maximizer())
        if not set(names_in(*node.variables)) <= {
            *unknowns_in(self.model, self.case.query.targets),
            *self.model.formulas,
        }:
            raise Unknown(node)
        if not calculus.is_best(best, node, self.summit()[0]):
            return mp.nan
        if not node.kind.startswith("arg"):
            return best(node.body)
        values = flattened(list(map(best, node.variables)))
        return array(values) if values[1:] else values[0]

    def _big(self, node: tree.Big) -> Value:
        name = node.index.text if node.index else ""
        if node.high is not None or not name or name in self.model.counts:
            return super()._big(node)
        compared = (
            p.operands[0]
            for p in tree.walk(node.body)
            if isinstance(p, Relation) and p.operands[-1] == node.index
        )
        variable = next((n for n in (name, *names_in(*compared)) if n in self.model.variables), None)
        if variable is None:
            return super()._big(node)
        domain, inner = domain_of(self.model, variable), copy(self)
        inner.summed = self.summed | {name}
        distribution = self.model.variables[variable].distribution
        if isinstance(distribution, Dist) and distribution.family in (
            "Poisson",
            "Geometric",
            "NegativeBinomial",
        ):
            return inner(tree.Big(node.kind, node.body, node.index, domain.low, domain.high))
        facts = self.posterior_for(Ask("E", (Name(variable),))).facts
        terms = (
            inner.where({name: exact_value(self.model, x)})(node.body) for x in outcomes_in(facts, variable)
        )
        return (arithmetic.total if node.kind == "sum" else arithmetic.product)(terms)

    def _range_of(self, node: tree.Big) -> tuple[str, Value, Value]:
        if node.high is None and node.index and node.index.text in self.model.counts:
            return node.index.text, Fraction(1), self(Name(self.model.counts[node.index.text]))
        return super()._range_of(node)

    def uses_floats(self, node: Node) -> bool:
        """Whether a probability from the model is among its parts."""
        names = (name for name in names_in(node) if name in self.definitions)
        return any(isinstance(part, Ask | tree.Integral) for part in tree.walk(node)) or any(
            self.uses_floats(self.definitions[name][1]) for name in names
        )

    def _derivative(self, node: tree.Derivative) -> Value:
        variable = node.variable
        meaning = self.written_out(variable)
        if meaning != variable and isinstance(variable, Name):  # by the chain rule
            unknowns = [
                name for name in names_in(meaning) if name in unknowns_in(self.model, self.case.query.targets)
            ]
            if len(unknowns) != 1:
                raise Unknown(node)
            body = tree.Derivative(node.body, variable, node.order - 1) if node.order > 1 else node.body
            return self(tree.Div(*(tree.Derivative(part, Name(unknowns[0])) for part in (body, meaning))))
        if not self.uses_floats(node.body):
            return super()._derivative(node)
        steady = copy(self)
        steady._shaker = None
        slope, error = calculus.slope(steady.along(node.body, variable), self(variable), node.order)
        return slope if self._shaker is None else slope + error * self._shaker.choice((-1, 1))

    def _integral(self, node: tree.Integral) -> Value:
        return self._rough(integrals.integral(self, node))

    def _limit(self, node: tree.Limit) -> Value:
        towards = self(node.towards)
        if self.uses_floats(node.body) and (arithmetic.is_array(towards) or mp.isfinite(real(towards))):
            return self.along(node.body, node.variable)(towards)
        return super()._limit(node)


@lru_cache(maxsize=4096)
def _mentioned(model: Model, node: Ask) -> tuple[list[str], list[str], set[str]]:
    """Its names that are not random, its variables that stand for their value, and the symbols behind them."""
    names = names_in(node)
    parts = node.given if node.head in ("E", "Var", "map", "mle") else (*node.targets, *node.given)
    bare = [
        model.variables[name]
        for part in parts
        if isinstance(part, Name | Index) and (name := names_in(part)[0]) in model.variables
    ]
    behind = [model.variables[name] for name in ancestors(model, names)]
    symbols = {
        *names_in(*(v.distribution for v in behind)),
        *(model.counts[v.index] for v in behind if v.index),
    }
    return (
        [name for name in names if name not in model.variables and name not in model.counts],
        [v.name for v in bare if v.index or not v.yes_no or node.head == "p"],
        symbols.intersection(model.symbols),
    )

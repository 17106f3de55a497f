"""The value of one side of a step: its probabilities and moments come from the model."""

from collections.abc import Callable
from copy import copy
from dataclasses import replace
from fractions import Fraction
from typing import cast

from symbayes.distributions.densities import family_of
from symbayes.expr import arithmetic, tree
from symbayes.expr.arithmetic import array, mp, real
from symbayes.expr.evaluate import Unknown
from symbayes.expr.tree import Ask, Call, Dist, Name, Node, Relation, names_in
from symbayes.expr.untyped import Value
from symbayes.model.queries import definition_in
from symbayes.model.ranges import domain_of
from symbayes.queries import traits_of
from symbayes.verify.oracle.agreement import flattened
from symbayes.verify.oracle.asks import QUANTITIES, are_independent
from symbayes.verify.oracle.cases import Case
from symbayes.verify.oracle.floats.batches import lifted
from symbayes.verify.oracle.floats.densities import LOG_DENSITIES, log_density_at
from symbayes.verify.oracle.maxima import search
from symbayes.verify.oracle.maxima.landscape import (
    Landscape,
    Objective,
    exact_value,
    outcomes_in,
    unknowns_in,
)
from symbayes.verify.oracle.quantities import exponential
from symbayes.verify.oracle.steps import calculus, integrals
from symbayes.verify.oracle.steps.conditioning import Conditioning
from symbayes.verify.oracle.steps.names import NEAR_ZERO, Definitions

_ROUNDING = 3e-9
"""Of a sum or integral, as a share of the size of the parts that cancel in it."""


class Meanings(Conditioning):
    """Evaluates any side at one case."""

    def __init__(self, case: Case) -> None:
        super().__init__(case)
        self._found: dict[Node, Value] = {}
        self._last_side: list[tuple[Node, Definitions, Value]] = []

    def side(self, node: Node) -> Value:
        """The value of a side. The right side of one step is the left of the next, and is worked out once."""
        if self.values is not self.case or self._shaker or self.summed:
            return self(node)
        for last, definitions, value in self._last_side:
            if last is node and definitions is self.definitions:
                return value
        value = self(node)
        self._last_side[:] = [(node, self.definitions, value)]
        return value

    def _constant(self, node: tree.Constant) -> Value:
        return Fraction(0) if node.name == "const" else super()._constant(node)

    def _dist(self, node: Dist) -> Value:
        """With no point it stands for its arguments, so that two ways to write it can be compared."""
        if node.point is None:
            return array(flattened(list(map(self, node.args))))
        if node.family not in LOG_DENSITIES:
            return super()._dist(node)
        log = log_density_at(node.family, [lifted(self(arg)) for arg in node.args], lifted(self(node.point)))
        return self._rough(exponential(log.item()))

    def _once(self, node: Node, find: Callable[[], Value]) -> Value:
        """Values at the case's own point are kept."""
        if self.values is not self.case:
            return find()
        if (value := self._found.get(node)) is None:
            value = self._found[node] = find()
        return value

    def _ask(self, node: Ask) -> Value:
        version, is_own = self.case.version, self.values is self.case and not (self.summed or self._shaker)
        if version and is_own and node.head == "P" and (value := version.probability(node)) is not None:
            return value
        if (definition := definition_in(self.model, node)) is not None:
            return self(definition)
        if self._shaker and traits_of(node.head).is_maximum:
            value = self._maximum(cast(Ask, self.written_out(node)))
        else:
            value = self._once(node, lambda: self._quantity(cast(Ask, self.written_out(node))))
        if self._shaker is None:
            return value
        return self._rough(value, self._noise_near_zero(cast(Ask, self.written_out(node))))

    def _noise_near_zero(self, node: Ask) -> Value:
        """How far from 0 floats may put this quantity when it is exactly 0."""
        if node.head == "E":
            posterior = self._steady().posterior_for(node)
            return _ROUNDING * max(
                posterior.mean_and_size(x)[1] for x in posterior.entries(*posterior.targets)
            )
        return NEAR_ZERO if node.head in ("map", "mle", "log_odds") else 0

    def _quantity(self, node: Ask) -> Value:
        is_flat = any(isinstance(t, Name) and t.text in self.model.symbols for t in node.targets)
        match node.head:
            case "map" | "mle":
                return self._maximum(node)
            case "likelihood":
                held, events = ([], list(node.given)) if node.given else self.case.evidence()
                return self._quantity(Ask("p", (*map(Name, held), *events), node.targets))
            case "log_likelihood":
                return mp.log(self._quantity(replace(node, head="likelihood")))
            case "independent":
                return Fraction(are_independent(self.posterior_for(node)))
            case head if head == "evidence" or (is_flat and node.given and head in ("p", "P", "posterior")):
                # With a flat prior there may be no evidence to divide by, so that holds up to a factor.
                return self._quantity(Ask("p", (*node.targets, *node.given)))
            case head if head in QUANTITIES:
                return QUANTITIES[head](self.posterior_for(node))
        raise Unknown(node)

    def _maximum(self, node: Ask) -> Value:
        objective: Objective = "mle" if node.head == "mle" else "posterior"
        landscape = Landscape(self.posterior_for(node).facts, node.targets, objective)
        discrete = all(axis.discrete for axis in landscape.axes)
        point = self._rough_peak(landscape, search.highest(landscape).point)
        shown = landscape.shown(point[:, None])[:, 0]
        values = [exact_value(self.model, x) if discrete else mp.mpf(x) for x in shown]
        return array(values) if values[1:] else values[0]

    def _extremum(self, node: tree.Extremum) -> Value:
        """The body is tested to be at its best at the query's own maximum."""
        best = self.where(self.maximizer())
        if not set(names_in(*node.variables)) <= {
            *unknowns_in(self.model, self.case.query.targets),
            *self.model.formulas,
        }:
            raise Unknown(node)
        if not calculus.is_best(best, node, self.optimum()[0]):
            return mp.nan
        if not node.kind.startswith("arg"):
            return best(node.body)
        values = flattened(list(map(best, node.variables)))
        return array(values) if values[1:] else values[0]

    def _reduction(self, node: tree.Reduction) -> Value:
        name = node.index.text if node.index else ""
        if name in self.model.counts and self._is_statistic(node, name):
            if node not in self._found:
                self._found[node] = super()._reduction(node)
            return self._found[node]
        if node.high is not None or not name or name in self.model.counts:
            return super()._reduction(node)
        compared = (
            p.operands[0]
            for p in tree.walk(node.body)
            if isinstance(p, Relation) and p.operands[-1] == node.index
        )
        variable = next((n for n in (name, *names_in(*compared)) if n in self.model.variables), None)
        if variable is None:
            return super()._reduction(node)
        domain, inner = domain_of(self.model, variable), copy(self)
        inner.summed = self.summed | {name}
        distribution = self.model.variables[variable].distribution
        if (family := family_of(distribution)) and family.is_endless_count:
            return inner(tree.Reduction(node.kind, node.body, node.index, domain.low, domain.high))
        facts = self.posterior_for(Ask("E", (Name(variable),))).facts
        terms = (
            inner.where({name: exact_value(self.model, x)})(node.body) for x in outcomes_in(facts, variable)
        )
        return (arithmetic.total if node.kind == "sum" else arithmetic.product)(terms)

    def _is_statistic(self, node: tree.Reduction, index: str) -> bool:
        """Whether it holds only the case's own values, so that a long sum is added up once."""
        names = (name for name in names_in(node) if name != index)
        is_own = all(name in self.case and self.values[name] is self.case[name] for name in names)
        return is_own and not any(
            isinstance(p, Ask | Dist | tree.Integral | tree.Apply) for p in tree.walk(node)
        )

    def _range_of(self, node: tree.Reduction) -> tuple[str, Value, Value]:
        if node.high is None and node.index and node.index.text in self.model.counts:
            return node.index.text, Fraction(1), self(Name(self.model.counts[node.index.text]))
        return super()._range_of(node)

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
        derivative, error = calculus.derivative(
            self._steady().along(node.body, variable), self(variable), node.order
        )
        return derivative if self._shaker is None else derivative + error * self._shaker.choice((-1, 1))

    def _integral(self, node: tree.Integral) -> Value:
        value = self._once(node, lambda: integrals.integral(self._steady(), node))
        if self._shaker is None:
            return value
        size = self._once(
            Call("abs", (node,)), lambda: integrals.integral(self._steady(), node, unsigned=True)
        )
        return self._rough(value, _ROUNDING * size)

    def _limit(self, node: tree.Limit) -> Value:
        towards = self(node.towards)
        if self.uses_floats(node.body) and (arithmetic.is_array(towards) or mp.isfinite(real(towards))):
            return self.along(node.body, node.variable)(towards)
        return super()._limit(node)

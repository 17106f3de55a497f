"""The posterior of a model of Normal variables with linear means, such as Bayesian linear regression."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from fractions import Fraction
from functools import cached_property
from typing import ClassVar

import numpy as np

from symbayes.engine.algebra.context import unused_name
from symbayes.engine.algebra.relations import comparisons
from symbayes.engine.forms import Form, form_of
from symbayes.engine.queries.posterior import Posterior, without_data
from symbayes.engine.queries.results import Amount, Result
from symbayes.engine.regression.gaussian import Layout, Quadratic, is_normal, layout_of, quadratic
from symbayes.engine.regression.matrices import determinant, identity, solve
from symbayes.engine.regression.square import CompletedSquare, complete_the_square, moment_formulas
from symbayes.engine.statistics import Numbers
from symbayes.errors import Unsupported
from symbayes.expr import tree
from symbayes.expr.arithmetic import Value, array, divide, entries, is_array, mp, real
from symbayes.expr.build import ONE, TWO, ZERO, call, div, mul, number, power, sub
from symbayes.expr.evaluate import Unknown
from symbayes.expr.literals import exact_node, readable_node, rounded_node
from symbayes.expr.tree import Ask, Dist, Name, Node, Relation, Vector, names_in
from symbayes.model.problems import ancestors, relevant
from symbayes.model.shapes import axes_of
from symbayes.model.structure import Problem, Variable
from symbayes.plan.regression import posterior as rules
from symbayes.plan.rule import Plan
from symbayes.queries import About, Nodes

_DIGITS = 12


@dataclass(frozen=True)
class GaussianModel:
    """Normal `variables` and their `unknowns`, with the posterior in symbols if it has a matrix form."""

    variables: list[Variable]
    unknowns: tuple[str, ...]
    square: CompletedSquare | None = None


def is_linear_gaussian(form: Form, estimated: tuple[str, ...]) -> bool:
    """Whether all is Normal with a known spread, and no condition but an equation narrows the unknowns."""
    variables, unknowns = _variables(form, estimated)
    query = form.query
    are_equations = all(isinstance(event, Relation) and event.operators == ("=",) for event in query.events)
    if query.events and (not are_equations or query.traits.is_maximum or query.traits.about is About.DATA):
        return False
    is_narrowed = not set(unknowns).isdisjoint(names_in(*form.model.assumptions))
    return not is_narrowed and all(is_normal(variable, set(unknowns)) for variable in variables)


def gaussian_model(form: Form, estimated: tuple[str, ...]) -> GaussianModel:
    """What the problems of such a form share. `estimated` are the unknowns of an `mle` or `map`."""
    query, (variables, unknowns) = form.query, _variables(form, estimated)
    parameters = [name for name in unknowns if name in {*ancestors(form.model, query.observed), *estimated}]
    if len(parameters) == 1 and query.observed and query.kind != "evidence" and not query.events:
        return GaussianModel(variables, unknowns, complete_the_square(form.model, query, parameters[0]))
    return GaussianModel(variables, unknowns)


def _variables(form: Form, estimated: tuple[str, ...]) -> tuple[list[Variable], tuple[str, ...]]:
    """The variables whose densities count, and the names of the unknowns."""
    query, names = form.query, relevant(form.model, form.query)
    unknowns = tuple(dict.fromkeys((*estimated, *(name for name in names if name not in query.observed))))
    counted = (name for name in names if query.kind != "mle" or name not in estimated)
    return [form.model.variables[name] for name in counted], unknowns


@dataclass(frozen=True)
class Moment:
    """A mean or a variance: its `formula`, and its `value` once the numbers are known, by the `plan`."""

    plan: Plan
    formula: Node
    value: Value | None = None

    @property
    def amount(self) -> Amount:
        return Amount(self.formula if self.value is None else readable_node(self.value), self.value)


@dataclass(frozen=True)
class Moments:
    mean: Moment
    variance: Moment
    is_scalar: bool

    @property
    def plan(self) -> Plan:
        return self.mean.plan + self.variance.plan


class GaussianPosterior(Posterior):
    """The unknowns given the query's conditions. A target is any linear function of them.

    Its methods raise `NotGaussian` for any other target, and `Singular` if the posterior is improper.
    """

    is_normal: ClassVar[bool] = True

    def __init__(self, problem: Problem, model: GaussianModel) -> None:
        self.problem, self.model = problem, model
        self.numbers = Numbers(problem, model.unknowns)

    @property
    def given(self) -> Nodes:
        return (*map(Name, self.problem.query.observed), *self.problem.query.events)

    def fill(self, node: Node) -> Node:
        return self.numbers.fill(node).node

    def prior(self) -> Posterior:
        problem = without_data(self.problem)
        return GaussianPosterior(problem, gaussian_model(form_of(problem), ()))

    @cached_property
    def plan(self) -> Plan:
        """The rules that reach the posterior itself."""
        square, solved = self.model.square, self._solved
        if solved is None:
            return (square.plan,) if square else ()
        layout, joint = solved
        if square:
            own = [k for k, entry in enumerate(layout.entries) if square.unknown.text in names_in(entry)]
            mean, covariance = joint.mean[own], joint.covariance[np.ix_(own, own)]
            precision = solve(covariance, identity(len(own)))
            values = rules.SquareValues(
                (square.rule.precision.name, precision),
                (square.rule.shift.name, precision @ mean),
                (square.rule.covariance.name, covariance),
                (square.rule.mean.name, mean),
            )
            return square.plan, values
        A, m = (unused_name(self.problem.model, letter) for letter in "Am")
        unknowns, order = tuple(map(Name, layout.sizes)), Vector(tuple(layout.entries))
        normal = rules.JointNormal(unknowns, order, (A, joint.precision), (m, joint.mean))
        events = self.problem.query.events
        return (normal, rules.Conditioning(events)) if events else (normal,)

    def distribution(self, targets: Nodes) -> Result:
        moments = self._moments(as_one(targets))
        family = "Normal" if moments.is_scalar else "MultivariateNormal"
        dist = Dist(family, (moments.mean.formula, moments.variance.formula))
        return self._result("posterior", targets, Amount(dist), moments.plan)

    def expectation(self, targets: Nodes) -> Result:
        mean = self._moments(as_one(targets)).mean
        return self._result("E", targets, mean.amount, mean.plan)

    def variance(self, targets: Nodes) -> Result:
        variance = self._moments(as_one(targets)).variance
        return self._result("Var", targets, variance.amount, variance.plan)

    def mode(self, targets: Nodes) -> Result:
        head, mean = self.problem.query.kind, self._moments(as_one(targets)).mean
        rule = rules.NormalMode(self._ask(head, as_one(targets)), mean.formula, mean.value)
        return replace(self._result(head, targets, mean.amount, (rule,)), kind="interior")

    def quantiles(self, targets: Nodes, levels: Sequence[Fraction]) -> Result:
        moments = self._moments(as_one(targets))
        mean, variance = moments.mean.value, moments.variance.value
        if not moments.is_scalar or mean is None or variance is None:
            raise _needs_one_quantity()
        scores = tuple(mp.sqrt(2) * mp.erfinv(2 * real(level) - 1) for level in levels)
        values = tuple(real(mean) + score * mp.sqrt(real(variance)) for score in scores)
        rule = rules.NormalQuantiles(tuple(levels), scores, values)
        points = array(values)
        return Result(rounded_node(points), Amount(None, points), (*self.plan, *moments.plan, rule))

    def probability(self, events: Nodes) -> Result:
        """The events must be comparisons that bound one linear quantity."""
        target, low, high = _as_interval(events, self.model.unknowns)
        moments = self._moments(target)
        if not moments.is_scalar:
            raise _needs_one_quantity()

        def below(end: Node) -> Node:
            gap = tree.Add((self.fill(end), tree.Neg(moments.mean.formula)))
            return call("Phi", div(gap, call("sqrt", moments.variance.formula)))

        formula = sub(below(high) if high else ONE, below(low) if low else ZERO)
        value, is_exact = (
            self.numbers.value(formula),
            moments.mean.amount.exact and moments.variance.amount.exact,
        )
        if value is None and not is_exact:
            raise _needs_one_quantity()
        rule = rules.Standardization(self.ask("P", events), formula if is_exact else None, value)
        amount = Amount(formula) if is_exact else Amount(None, value)
        return self._result("P", events, amount, (*moments.plan, rule))

    def evidence(self) -> Result:
        """The density of the data. It needs no posterior, so its rules stand alone."""
        if self._solved is None:
            cause = "the evidence is worked out only from numbers"
            raise Unsupported(cause, "Give the data and the symbols values.")
        joint, size = self._solved[1], self._observations()
        distance, volume = joint.minimum, joint.determinants * determinant(joint.precision)
        value = mp.exp(-real(distance) / 2) / mp.sqrt((2 * mp.pi) ** size * real(volume))
        formula = None
        if readable_node(distance) and readable_node(volume):
            circle = power(mul(TWO, tree.Constant("pi")), number(size))
            formula = div(
                call("exp", exact_node(-distance / 2)), call("sqrt", mul(exact_node(volume), circle))
            )
        unknowns = tuple(map(Name, self.model.unknowns))
        rule = rules.NormalEvidence(Ask("p", self.given), unknowns, volume, distance, formula, value)
        return Result(rule.left, Amount(formula, value), (rule,))

    def _result(self, head: str, targets: Nodes, amount: Amount, plan: Plan) -> Result:
        return Result(self.ask(head, targets), amount, (*self.plan, *plan))

    def _ask(self, head: str, target: Node) -> Ask:
        return Ask(head, _parts(target), self.given)

    def _observations(self) -> int:
        return sum(len(entries(self.numbers.evaluate(name))) for name in self.given)

    @cached_property
    def _solved(self) -> tuple[Layout, Quadratic] | None:
        """The joint density in numbers, or None while some number is missing."""
        model, evaluate = self.problem.model, self.numbers.evaluate
        try:
            layout = layout_of(model, self.model.unknowns, evaluate.values)
            samples = {} if self.problem.query.kind == "evidence" else dict(self._samples_at_their_means())
            return layout, quadratic(model, self.model.variables, layout, evaluate.where(samples))
        except Unknown:
            return None

    def _samples_at_their_means(self) -> Iterator[tuple[str, Value]]:
        """Stand-ins for summarized samples: like draws of known spread say no more than their mean does."""
        model, evaluate = self.problem.model, self.numbers.evaluate
        for summary, stated in self.problem.summaries.items():
            sample = model.variables.get(summary.args[0].text) if isinstance(summary.args[0], Name) else None
            if (
                sample
                and summary.name in ("sum", "mean")
                and sample.index not in names_in(sample.distribution)
            ):
                count = evaluate.integer(Name(model.count_of(sample.name) or ""))
                mean = divide(evaluate(stated), count) if summary.name == "sum" else evaluate(stated)
                yield sample.name, array([mean] * count)

    def _moments(self, target: Node) -> Moments:
        model, square = self.problem.model, self.model.square
        formulas = moment_formulas(model, square, target) if square else None

        def moment(head: str, kind: type[rules.Moment], formula: Node | None, value: Value | None) -> Moment:
            is_stated = square is not None and target == square.unknown
            plan = () if is_stated else (kind(self._ask(head, target), formula, value),)
            if value is not None:
                return Moment(plan, readable_node(value) or rounded_node(value, _DIGITS), value)
            if square is None or formula is None:
                cause = "this has no plain matrix form in symbols"
                raise Unsupported(cause, "Give numbers for the data and the symbols.")
            return Moment(plan, self.numbers.with_scalars(square.written_out(formula)))

        if self._solved is None:
            mean = variance = None
            is_scalar = not (isinstance(target, Name) and target.text in axes_of(model))
        else:
            mean, variance = self._moment_values(target, *self._solved)
            is_scalar = not is_array(mean)
        mean_formula, variance_formula = formulas or (None, None)
        return Moments(
            moment("E", rules.Mean, mean_formula, mean),
            moment("Var", rules.Variance, variance_formula, variance),
            is_scalar,
        )

    def _moment_values(self, target: Node, layout: Layout, joint: Quadratic) -> tuple[Value, Value]:
        """The target's mean and variance, once the query's equations, such as z₂ = 1, are known to hold."""
        evaluate = self.numbers.evaluate
        entries = tuple(entry for part in _parts(target) for entry in layout.entries_of(part))
        matrix, offset = layout.linear(Vector(entries) if len(entries) > 1 else entries[0], evaluate)
        mean, covariance = joint.mean, joint.covariance
        for event in self.problem.query.events:
            rows, gap = layout.linear(sub(*tree.children(event)), evaluate)
            gain = solve(rows @ covariance @ rows.T, rows @ covariance).T
            mean, covariance = mean - gain @ (rows @ mean + gap), covariance - gain @ rows @ covariance
        mean, covariance = matrix @ mean + offset, matrix @ covariance @ matrix.T
        return (mean[0], covariance[0, 0]) if len(mean) == 1 and entries == (target,) else (mean, covariance)


def as_one(targets: Nodes) -> Node:
    """The one target, or the vector of several."""
    return targets[0] if len(targets) == 1 else Vector(targets)


def _parts(target: Node) -> tuple[Node, ...]:
    return target.items if isinstance(target, Vector) else (target,)


def _needs_one_quantity() -> Unsupported:
    return Unsupported(
        "this needs one quantity, and numbers for the data", "Ask about one entry, such as w[1]."
    )


def _as_interval(event: tuple[Node, ...], unknowns: tuple[str, ...]) -> tuple[Node, Node | None, Node | None]:
    """The quantity that an event bounds, with its lower and upper ends."""
    subjects, ends = set(), {}
    parts = [part for target in event for part in comparisons(target)]
    for part in parts:
        if isinstance(part, Relation) and (sign := part.operators[0][0]) in "<>":
            left, right = part.operands
            if set(names_in(left)).isdisjoint(unknowns):
                left, right, sign = right, left, "<" if sign == ">" else ">"
            if not set(names_in(right)).isdisjoint(unknowns):
                left, right = sub(left, right), ZERO
            subjects.add(left)
            ends[sign] = right
    if len(subjects) != 1 or len(ends) != len(parts):
        cause = "this event is not an interval for one quantity"
        raise Unsupported(cause, "Write it as a < w[1] < b.", event[0].at)
    return subjects.pop(), ends.get(">"), ends.get("<")

"""Least squares, ridge and the lasso in matrix form, with or without a free intercept."""

from dataclasses import dataclass, replace
from fractions import Fraction

from symbayes.distributions.capabilities import scalar_power
from symbayes.engine.algebra.context import unused_name
from symbayes.engine.algebra.folding import entries_of, worked_out
from symbayes.engine.forms import Form, Method
from symbayes.engine.maxima.answers import Maximum, estimate_targets, hat_of
from symbayes.engine.regression.losses import Loss, derive_loss
from symbayes.engine.regression.matrices import (
    IDENTITY,
    Singular,
    identity,
    inverted,
    solve,
    squared_norm,
    transposed,
)
from symbayes.engine.regression.penalties import Penalized, as_penalized
from symbayes.engine.regression.thresholding import lasso_weights
from symbayes.engine.statistics import Numbers
from symbayes.engine.substitution import put_numbers_in
from symbayes.errors import Refusal, Unsupported
from symbayes.expr import tree
from symbayes.expr.arithmetic import (
    FUNCTIONS,
    Array,
    Value,
    as_array,
    entries,
    known,
    minus,
    plus,
    shape_of,
    times,
    total,
)
from symbayes.expr.build import ONE, TWO, ZERO, add, call, div, mul, neg, sub, terms_of
from symbayes.expr.evaluate import Unknown
from symbayes.expr.literals import readable_node
from symbayes.expr.numbers import as_fraction
from symbayes.expr.tree import Apply, Call, Dist, Index, Name, Node, Reduction, names_in
from symbayes.model.structure import Model, Problem, Query
from symbayes.plan.maxima.answers import Estimate
from symbayes.plan.maxima.closed_form import BackSubstitution, Solved
from symbayes.plan.regression import estimates as rules
from symbayes.plan.rule import InGeneral, Plan, Solution


@dataclass(frozen=True)
class Design:
    """y = X w + intercept + noise. `scale` is the unknown that sets the noise, if there is one."""

    response: Name
    rows: Name
    weights: Name
    intercept: Name | None
    variance: Node
    scale: Name | None
    index: Name
    count: Name

    @property
    def residuals(self) -> Node:
        return add(self.response, neg(mul(self.rows, self.weights)), neg(self.intercept or ZERO))

    @property
    def pull(self) -> Node:
        """Minus the gradient of the squared error by the weights."""
        return mul(TWO, transposed(self.rows), self.residuals)

    @property
    def mean_squared_residual(self) -> Node:
        hats: dict[Node, Node] = {part: hat_of(part) for part in (self.weights, self.intercept) if part}
        return div(squared_norm(tree.replace_parts(self.residuals, hats)), self.count)

    def summed(self, body: Node) -> Node:
        return Reduction("sum", body, self.index, ONE, self.count)


def _design(model: Model, query: Query, unknowns: tuple[str, ...]) -> Design | None:
    response = model.variables[query.observed[0]] if len(query.observed) == 1 else None
    if response is None or response.index is None or query.events or query.summaries:
        return None
    if not isinstance(response.distribution, Dist) or scalar_power(response.distribution) != 2:
        return None
    (mean, variance), index = response.distribution.args, Name(response.index)
    free = {Name(name) for name in unknowns if query.kind == "mle" or name not in model.variables}
    intercept = next((term for term in terms_of(mean) if isinstance(term, Name) and term in free), None)
    scale = next((name for name in free if variance in (name, tree.Pow(name, TWO))), None)
    match [term for term in terms_of(mean) if term != intercept]:
        case [Call("dot", (Index(Name() as rows, (row,)), Name() as weights))]:
            pass
        case [Call("dot", (Name() as weights, Index(Name() as rows, (row,))))]:
            pass
        case _:
            return None
    found = {part.text for part in (weights, intercept, scale) if part}
    if (
        row != index
        or found != set(unknowns)
        or set(response.parents) - found
        or index.text in names_in(variance)
    ):
        return None
    count = Name(model.counts[response.index])
    return Design(Name(response.name), rows, weights, intercept, variance, scale, index, count)


class LeastSquaresFit(Method):
    """The normal equations, matrix w = shift, or the conditions of the lasso, and their solution."""

    def __init__(self, form: Form, design: Design, loss: Loss, penalty: Penalized | None) -> None:
        super().__init__(form)
        self._design, self._penalty = design, penalty
        self._is_lasso = penalty is not None and penalty.is_lasso
        X, w, y = design.rows, design.weights, design.response
        self._cost = Apply(unused_name(form.model, "J"), (w, design.intercept) if design.intercept else (w,))
        self._matrix, self._shift = mul(transposed(X), X), mul(transposed(X), y)
        self._centre = centre = unused_name(form.model, "m")
        self._mean_row = mul(tree.Div(ONE, design.count), design.summed(Index(X, (design.index,))))
        objective = squared_norm(design.residuals)
        if design.intercept:
            self._matrix = sub(self._matrix, mul(design.count, centre, transposed(centre)))
            self._shift = sub(self._shift, mul(design.count, call("mean", y), centre))
        if penalty:
            objective = add(objective, mul(penalty.alpha, penalty.size))
            self._matrix = add(self._matrix, mul(penalty.alpha, IDENTITY))
        self._solution = mul(inverted(self._matrix), self._shift)
        plan = (*(penalty or loss).plan, rules.LeastSquares(self._cost, objective, w))
        if design.intercept:
            plan += (self._free_intercept(design.intercept),)
        self._opening = InGeneral(plan + self._first_order_conditions())

    def _intercept_at(self, weights: Node) -> Node:
        return sub(call("mean", self._design.response), mul(transposed(self._centre), weights))

    def _free_intercept(self, intercept: Name) -> rules.FreeIntercept:
        design = self._design
        row, response = (Index(name, (design.index,)) for name in (design.rows, design.response))
        residual = add(response, neg(call("dot", row, design.weights)), neg(intercept))
        left, derivative = (
            tree.Derivative(self._cost, intercept, partial=True),
            neg(mul(TWO, design.summed(residual))),
        )
        return rules.FreeIntercept(
            self._centre, self._mean_row, left, derivative, self._intercept_at(design.weights)
        )

    def _first_order_conditions(self) -> Plan:
        design, penalty, w = self._design, self._penalty, self._design.weights
        left = tree.Derivative(self._cost, w, partial=True)
        if penalty and penalty.is_lasso:
            subgradient = add(neg(design.pull), mul(penalty.alpha, call("sign", w)))
            return (rules.Subgradient(left, subgradient, design.pull, penalty.alpha),)
        gradient = rules.Gradient(
            left, add(neg(design.pull), mul(TWO, penalty.alpha, w) if penalty else ZERO)
        )
        solved = Solved(hat_of(w), self._solution)
        plan: Plan = (
            rules.NormalEquations(gradient, design.intercept, mul(self._matrix, w), self._shift, solved),
            rules.PositiveDefinite(self._matrix, is_penalized=penalty is not None),
        )
        if design.intercept:
            solved = Solved(hat_of(design.intercept), self._intercept_at(hat_of(w)))
            plan += (BackSubstitution(solved, (hat_of(w),)),)
        if design.scale:
            plan += (rules.NoiseVariance(hat_of(design.variance), design.mean_squared_residual),)
        return plan

    def solve(self, problem: Problem) -> Solution:
        design, penalty = self._design, self._penalty
        numbers = Numbers(
            problem, [part.text for part in (design.weights, design.intercept, design.scale) if part]
        )
        try:
            rows, response = numbers.evaluate(design.rows), numbers.evaluate(design.response)
            alpha = numbers.evaluate(penalty.strength.node) if penalty else Fraction(0)
        except Unknown:
            return estimate_targets(
                problem.query.targets, Maximum((self._opening,), self._in_symbols(numbers)), numbers
            )
        maximum = self._fit(as_array(rows), as_array(response), alpha)
        if penalty:
            maximum = maximum.after(put_numbers_in(penalty.alpha, penalty.strength.node, numbers))
        entries = entries_of(design.weights, shape_of(rows)[1]).items
        targets = [part for t in problem.query.targets for part in (entries if t == design.weights else [t])]
        return estimate_targets(targets, maximum.after(self._opening), numbers)

    def _in_symbols(self, numbers: Numbers) -> dict[Node, Estimate]:
        """Each estimate with no abbreviation and no other estimate left in it."""
        if self._is_lasso:
            remedy = "Give X, y and the two spreads as numbers, or ask for penalty(...) or loss(...)."
            raise Unsupported("the lasso has no closed form in symbols for several weights", remedy)
        design, meanings = self._design, {self._centre.text: self._mean_row}
        if self._penalty:
            meanings[self._penalty.alpha.text] = self._penalty.strength.node
        formulas = {design.weights: self._solution}
        if design.intercept:
            formulas[design.intercept] = self._intercept_at(hat_of(design.weights))
        if design.scale:
            variance = design.mean_squared_residual
            formulas[design.scale] = variance if design.scale == design.variance else call("sqrt", variance)
        point: dict[Node, Estimate] = {}
        for unknown, formula in formulas.items():
            written = numbers.with_scalars(tree.substitute(formula, meanings))
            meanings[names_in(hat_of(unknown))[0]], point[unknown] = written, Estimate(written)
        return point

    def _fit(self, rows: Array, response: Array, alpha: Value) -> Maximum:
        design = self._design
        centre, level = 0 * rows[0], 0
        if design.intercept:
            centre, level = rows.sum(axis=0) / len(rows), response.sum() / len(rows)
        gram, shift = (rows - centre).T @ (rows - centre), (rows - centre).T @ (response - level)
        matrix = as_array(plus(gram, times(alpha, identity(len(gram)))))
        try:
            weights = (
                lasso_weights(gram, shift, as_fraction(alpha)) if self._is_lasso else solve(matrix, shift)
            )
        except Singular:
            cause = "the maximum is not unique: some column of the data is a combination of the others"
            raise Refusal(cause, "Drop that column, or give the weights a Normal prior.") from None
        statistics: list[rules.Valued] = [(self._centre, centre)] if design.intercept else []
        fitted = rules.FittedWeights((hat_of(design.weights), weights))
        if self._is_lasso:
            fitted = replace(fitted, pull=(design.pull, 2 * (shift - gram @ weights)))
        else:
            statistics += [(self._matrix, matrix), (self._shift, shift)]
        point = dict(
            zip(entries_of(design.weights, len(weights)).items, map(_estimate, weights), strict=True)
        )
        offset = minus(level, total(entries(times(centre, weights))))
        if design.intercept:
            fitted = replace(fitted, intercept=(hat_of(design.intercept), offset))
            point[design.intercept] = _estimate(offset)
        if design.scale:
            variance = _noise_variance(response - rows @ weights - offset)
            fitted = replace(fitted, variance=(hat_of(design.variance), known(variance.value)))
            root = variance.exact and worked_out(call("sqrt", variance.exact))
            point |= {
                design.scale: Estimate(root, FUNCTIONS["sqrt"](variance.value)),
                design.variance: variance,
            }
        return Maximum((rules.FromData(tuple(statistics)), fitted), point)


def _estimate(value: Value) -> Estimate:
    return Estimate(readable_node(value), value)


def _noise_variance(residuals: Array) -> Estimate:
    if not any(residuals):
        cause = "the fit is perfect, so the likelihood is unbounded as the noise shrinks"
        raise Refusal(cause, "Give the noise a value, or use more observations.")
    return _estimate(residuals @ residuals / len(residuals))


def least_squares_fit(form: Form, unknowns: tuple[str, ...]) -> LeastSquaresFit | None:
    """The method for this form, or None unless the model is y = X w + noise, with any prior centred on 0."""
    model, query = form.model, form.query
    design = _design(model, query, unknowns)
    if design is None:
        return None
    loss = derive_loss(model, query, unknowns)
    if query.kind != "map" or design.weights.text not in model.variables:
        return LeastSquaresFit(form, design, loss, None)
    penalty = as_penalized(model, loss, unknowns)
    if penalty is None or penalty.prior.dist.args[0] != ZERO or penalty.prior.variable.parents:
        return None
    return LeastSquaresFit(form, design, loss, penalty)

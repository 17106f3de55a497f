"""Least squares, ridge and the lasso in matrix form, with or without a free intercept."""

from dataclasses import dataclass, replace
from fractions import Fraction
from functools import lru_cache

from symbayes.derivation import Derivation, Item, Role
from symbayes.engine.board import Board
from symbayes.engine.folding import entries_of, worked_out
from symbayes.engine.maxima.answers import Best, Maximum, finished
from symbayes.engine.maxima.climbing import hat_of
from symbayes.engine.maxima.data import Data
from symbayes.engine.maxima.objective import set_to_zero
from symbayes.engine.maxima.symbols import unused_name
from symbayes.engine.regression.losses import loss_of
from symbayes.engine.regression.matrices import (
    IDENTITY,
    Singular,
    identity,
    inverted,
    solve,
    squared_norm,
    transposed,
)
from symbayes.engine.regression.penalties import penalized, put_in
from symbayes.engine.regression.showing import as_best, show_value
from symbayes.engine.regression.thresholding import lasso_weights
from symbayes.errors import Refusal
from symbayes.model.structure import Model, Problem, Query
from symbayes.notation import tree
from symbayes.notation.arithmetic import FUNCTIONS, Value, minus, plus, times, total
from symbayes.notation.build import ONE, TWO, ZERO, add, call, div, mul, neg, sub, terms_of
from symbayes.notation.evaluate import Unknown
from symbayes.notation.latex import math
from symbayes.notation.numbers import as_fraction
from symbayes.notation.tree import Apply, Big, Call, Dist, Index, Name, Node, names_in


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

    def summed(self, body: Node) -> Node:
        return Big("sum", body, self.index, ONE, self.count)


@dataclass(frozen=True)
class Fit:
    """The normal equations, gram w = shift before any penalty, and the steps to their solution."""

    design: Design
    items: tuple[Item, ...]
    gram: Node
    shift: Node
    centre: tuple[Name, Node] | None
    alpha: tuple[Name, Node] | None
    is_lasso: bool

    @property
    def matrix(self) -> Node:
        return add(self.gram, mul(self.alpha[0], IDENTITY)) if self.alpha else self.gram

    @property
    def solution(self) -> Node:
        return mul(inverted(self.matrix), self.shift)

    @property
    def intercept(self) -> Node:
        assert self.centre is not None
        return sub(
            call("mean", self.design.response), mul(transposed(self.centre[0]), hat_of(self.design.weights))
        )


def _design(model: Model, query: Query, unknowns: tuple[str, ...]) -> Design | None:
    response = model.variables[query.observed[0]] if len(query.observed) == 1 else None
    if response is None or response.index is None or query.events or query.summaries:
        return None
    if not (isinstance(response.distribution, Dist) and response.distribution.family == "Normal"):
        return None
    (mean, variance), index = response.distribution.args, Name(response.index)
    free = {Name(name) for name in unknowns if query.kind == "mle" or name not in model.variables}
    intercept = next((term for term in terms_of(mean) if isinstance(term, Name) and term in free), None)
    scale = next((name for name in free if variance in (name, tree.Pow(name, TWO))), None)
    match [term for term in terms_of(mean) if term != intercept]:
        case [
            Call(
                "dot",
                (Index(Name() as rows, (row,)), Name() as weights)
                | (Name() as weights, Index(Name() as rows, (row,))),
            )
        ] if row == index:
            found = {part.text for part in (weights, intercept, scale) if part}
            if (
                found == set(unknowns)
                and set(response.parents) <= found
                and index.text not in names_in(variance)
            ):
                count = Name(model.counts[response.index])
                return Design(Name(response.name), rows, weights, intercept, variance, scale, index, count)
    return None


@lru_cache(maxsize=256)
def fit_of(model: Model, query: Query, unknowns: tuple[str, ...]) -> Fit | None:
    """None unless the model has this standard form."""
    design = _design(model, query, unknowns)
    if design is None:
        return None
    X, w, y = design.rows, design.weights, design.response
    has_prior = query.kind == "map" and w.text in model.variables
    penalty = penalized(model, query, unknowns) if has_prior else None
    if has_prior and (
        penalty is None or penalty.prior.dist.args[0] != ZERO or penalty.prior.variable.parents
    ):
        return None
    board = Board((penalty or loss_of(model, query, unknowns)).items)
    cost = Apply(unused_name(model, "J"), tuple(part for part in (w, design.intercept) if part))
    objective = add(squared_norm(design.residuals), mul(penalty.alpha, penalty.size) if penalty else ZERO)
    board.start(cost, "=", objective, f"all that depends on {math(w)}, to be made least", Role.DEFINITION)
    centre = _intercept(board, model, design, cost) if design.intercept else None
    gram, shift = mul(transposed(X), X), mul(transposed(X), y)
    if centre:
        gram = sub(gram, mul(design.count, centre[0], transposed(centre[0])))
        shift = sub(shift, mul(design.count, call("mean", y), centre[0]))
    is_lasso = penalty is not None and penalty.prior.dist.family == "Laplace"
    fit = Fit(
        design, (), gram, shift, centre, (penalty.alpha, penalty.strength.node) if penalty else None, is_lasso
    )
    (_threshold_conditions if is_lasso else _normal_equations)(board, fit, cost)
    return replace(fit, items=tuple(board.items))


def _intercept(board: Board, model: Model, design: Design, cost: Node) -> tuple[Name, Node]:
    assert design.intercept is not None
    row, centre = Index(design.rows, (design.index,)), unused_name(model, "m")
    residual = add(
        Index(design.response, (design.index,)), neg(call("dot", row, design.weights)), neg(design.intercept)
    )
    mean_row = mul(tree.Div(ONE, design.count), design.summed(row))
    board.start(centre, "=", mean_row, "the mean of each column", Role.DEFINITION)
    slope = neg(mul(TWO, design.summed(residual)))
    board.start(
        tree.Derivative(cost, design.intercept, partial=True), "=", slope, "differentiate by the intercept"
    )
    set_to_zero(board)
    solved = sub(call("mean", design.response), mul(transposed(centre), design.weights))
    board.start(design.intercept, "=", solved, "the fit passes through the means", Role.AT_ANSWER)
    return centre, mean_row


def _normal_equations(board: Board, fit: Fit, cost: Node) -> None:
    design, w = fit.design, fit.design.weights
    slope = add(
        neg(mul(TWO, transposed(design.rows), design.residuals)),
        mul(TWO, fit.alpha[0], w) if fit.alpha else ZERO,
    )
    board.start(tree.Derivative(cost, w, partial=True), "=", slope, "the gradient")
    set_to_zero(board)
    why = (
        f"put in {math(design.intercept)}, and " if design.intercept else ""
    ) + f"collect the terms in {math(w)}"
    board.start(mul(fit.matrix, w), "=", fit.shift, why, Role.AT_ANSWER)
    board.start(hat_of(w), "=", fit.solution, "solve", Role.AT_ANSWER)
    proviso = "whatever the data" if fit.alpha else "if no column is a combination of the others"
    board.note(f"The matrix {math(fit.matrix)} is positive definite {proviso}, so this is the one minimum.")
    if design.intercept:
        board.start(hat_of(design.intercept), "=", fit.intercept, f"put in {math(hat_of(w))}", Role.AT_ANSWER)
    if design.scale:
        board.note("With these weights, the derivative by the variance is zero at the mean squared residual.")
        board.start(
            hat_of(design.variance),
            "=",
            _noise(design),
            "divide by the number of observations",
            Role.AT_ANSWER,
        )


def _noise(design: Design) -> Node:
    hats: dict[Node, Node] = {part: hat_of(part) for part in (design.weights, design.intercept) if part}
    return div(squared_norm(tree.replace_parts(design.residuals, hats)), design.count)


def _pulls(design: Design) -> Node:
    return mul(TWO, transposed(design.rows), design.residuals)


def _threshold_conditions(board: Board, fit: Fit, cost: Node) -> None:
    assert fit.alpha is not None
    design, alpha = fit.design, fit.alpha[0]
    slope = add(neg(_pulls(design)), mul(alpha, call("sign", design.weights)))
    board.start(
        tree.Derivative(cost, design.weights, partial=True), "=", slope, "the gradient, where no weight is 0"
    )
    board.note(
        f"The data pull on the weights with force {math(_pulls(design))}, and the penalty pulls back with "
        f"{math(alpha)}. A weight stays at exactly 0 while the pull on it is weaker than that; for every "
        "other weight the two balance. This is soft thresholding, which holds for all of them at once."
    )


def fitted(problem: Problem, fit: Fit, unknowns: tuple[str, ...]) -> Derivation:
    board, data = Board(fit.items, with_numbers=True), Data(problem, unknowns)
    try:
        rows, response = data.evaluate(fit.design.rows), data.evaluate(fit.design.response)
        alpha = data.evaluate(fit.alpha[1]) if fit.alpha else Fraction(0)
    except Unknown:
        point = _in_symbols(fit, data)
        return finished(board, problem, problem.query.targets, Maximum(point), data)
    point = _with_data(board, fit, data, rows, response, alpha)
    entries = entries_of(fit.design.weights, rows.shape[1]).items
    targets = [part for t in problem.query.targets for part in (entries if t == fit.design.weights else [t])]
    return finished(board, problem, targets, Maximum(point), data)


def _in_symbols(fit: Fit, data: Data) -> dict[Node, Best]:
    if fit.is_lasso:
        remedy = "Give X, y and the two spreads as numbers, or ask for penalty(...) or loss(...)."
        raise Refusal("the lasso has no closed form in symbols for several weights", remedy)
    design, meanings = fit.design, {name.text: value for name, value in filter(None, (fit.centre, fit.alpha))}
    formulas = {design.weights: fit.solution, design.intercept: design.intercept and fit.intercept}
    if design.scale:
        formulas[design.scale] = (
            _noise(design) if design.scale == design.variance else call("sqrt", _noise(design))
        )
    point: dict[Node, Best] = {}
    for unknown, formula in formulas.items():
        if unknown and formula:
            known = {name: value for name, value in data.values.items() if not isinstance(value, tree.Vector)}
            meanings[names_in(hat_of(unknown))[0]] = written = tree.substitute(
                tree.substitute(formula, meanings), known
            )
            point[unknown] = Best(written)
    return point


def _with_data(
    board: Board, fit: Fit, data: Data, rows: Value, response: Value, alpha: Value
) -> dict[Node, Best]:
    design = fit.design
    if fit.alpha:
        put_in(board, fit.alpha[0], fit.alpha[1], data)
    centre, level = (
        (rows.sum(axis=0) / len(rows), response.sum() / len(rows)) if fit.centre else (0 * rows[0], 0)
    )
    if fit.centre:
        show_value(board, fit.centre[0], centre, "from the data")
    gram, shift = (rows - centre).T @ (rows - centre), (rows - centre).T @ (response - level)
    try:
        if fit.is_lasso:
            weights = lasso_weights(gram, shift, as_fraction(alpha))
        else:
            show_value(
                board, fit.matrix, matrix := plus(gram, times(alpha, identity(len(gram)))), "from the data"
            )
            show_value(board, fit.shift, shift, "from the data")
            weights = solve(matrix, shift)
    except Singular:
        cause = "the maximum is not unique: some column of the data is a combination of the others"
        raise Refusal(cause, "Drop that column, or give the weights a Normal prior.") from None
    why = "find which weights are 0, and solve for the rest" if fit.is_lasso else "solve"
    show_value(board, hat_of(design.weights), weights, why, Role.AT_ANSWER)
    if fit.is_lasso:
        show_value(
            board,
            _pulls(design),
            2 * (shift - gram @ weights),
            "no pull passes the threshold",
            Role.AT_ANSWER,
        )
    point = dict(zip(entries_of(design.weights, len(weights)).items, map(as_best, weights), strict=True))
    offset = minus(level, total(times(centre, weights)))
    if design.intercept:
        show_value(
            board, hat_of(design.intercept), offset, "the fit passes through the means", Role.AT_ANSWER
        )
        point[design.intercept] = as_best(offset)
    if design.scale:
        point |= _noise_level(board, design, response - rows @ weights - offset)
    return point


def _noise_level(board: Board, design: Design, residuals: Value) -> dict[Node, Best]:
    assert design.scale is not None
    variance = residuals @ residuals / len(residuals)
    if not variance:
        cause = "the fit is perfect, so the likelihood is unbounded as the noise shrinks"
        raise Refusal(cause, "Give the noise a value, or use more observations.")
    show_value(board, hat_of(design.variance), variance, "the mean squared residual", Role.AT_ANSWER)
    best = as_best(variance)
    root = Best(best.exact and worked_out(call("sqrt", best.exact)), FUNCTIONS["sqrt"](variance))
    return {design.scale: root, design.variance: best}

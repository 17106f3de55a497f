"""The limit, the derivative or one value of another query's result."""

from dataclasses import replace

import sympy

from symbayes import limits
from symbayes.answer import Answer, answer_of, numeric_answer
from symbayes.distributions.densities import density_of, support_of
from symbayes.engine.algebra.calculus import CalculusScope
from symbayes.engine.algebra.derivatives import derivative_of
from symbayes.engine.algebra.folding import spread
from symbayes.engine.algebra.rearranging import expanded, factored, shortest
from symbayes.engine.algebra.signs import Signs
from symbayes.engine.algebra.simplifying import simplest
from symbayes.engine.regression.gradients import gradient_of
from symbayes.engine.regression.losses import derive_loss
from symbayes.engine.statistics import Filled, Numbers
from symbayes.engine.substitution import work_out
from symbayes.errors import Refusal, Unsupported
from symbayes.expr import tree
from symbayes.expr.attempts import attempt
from symbayes.expr.build import INFINITY, add, relation, terms_of
from symbayes.expr.length import LONGEST_LINE, size_of
from symbayes.expr.plain import unicode
from symbayes.expr.symbolic import Expr
from symbayes.expr.tree import Name, Node, Vector, names_in
from symbayes.model.problems import pose
from symbayes.model.ranges import domain_of
from symbayes.model.shapes import axes_of
from symbayes.model.structure import Problem
from symbayes.plan import calculus as rules
from symbayes.plan.rule import Solution
from symbayes.plan.substitution import Substitution

_SECONDS_FOR_A_LIMIT = 5


def solve(problem: Problem, inner: Answer) -> Solution:
    """The solution, whose plan goes on from that of the `inner` query's answer."""
    query, formula = problem.query, inner.exact
    if query.kind == "value" and formula is not None:
        return _value(problem, inner, formula)
    variable = query.targets[0]
    if formula is None or isinstance(formula, tree.Dist):
        remedy = "Ask about a formula, such as E(...) or map(...), and leave the symbol without a value."
        raise Refusal(f"the {query.kind} needs a formula, and this query does not give one", remedy)
    if not isinstance(variable, Name) or variable.text in problem.values:
        raise Refusal(f"{unicode(variable)} is not a free symbol", "Name one that has no value.", variable.at)
    symbols = CalculusScope(problem.model, query.inner or query, [])
    if query.kind == "limit":
        return _limit(symbols, formula, variable, inner.conditions)
    if variable.text in axes_of(problem.model):
        return _gradient(problem, variable)
    return _derivative(symbols, formula, variable, inner.conditions)


def _value(problem: Problem, inner: Answer, formula: Node) -> Solution:
    query = problem.query
    assert query.inner is not None
    point = query.targets[0] if len(query.targets) == 1 else Vector(query.targets)
    others = {name: value for name, value in problem.values.items() if name not in query.values}
    posed = pose(problem.model, query.inner, others)
    numbers = Numbers(replace(posed, values={**posed.values, **problem.values}))
    bounds: list[Node] = []
    if inner.support:
        bounds.append(tree.Relation((inner.support[0], point, inner.support[1]), ("<=", "<=")))
    if isinstance(formula, tree.Dist):
        if (support := support_of(formula)) and not support.axes:
            bounds += support.bounds(point)
        formula = density_of(formula, point) or formula
    if inner.outcomes or any(numbers.holds(bound) is False for bound in bounds):
        cause = (
            f"{unicode(point)} takes separate values" if inner.outcomes else "the data rule this point out"
        )
        raise Refusal(cause, f"Ask for {unicode(query.inner.ask)}, which shows every value.")
    settings = tuple(relation(Name(name), "=", value) for name, value in query.values.items())
    left = tree.Ask(query.ask.head, settings, tuple(map(Name, query.inner.observed)))
    filled, inputs = numbers.fill(formula)
    filled, value = spread(filled, {}), numbers.value(formula)
    is_plain = not names_in(filled) and not any(isinstance(part, Vector) for part in tree.walk(filled))
    if value is not None and (inputs.rounded or not is_plain or size_of(filled) > LONGEST_LINE):
        return Solution((Substitution(left, inputs, filled, None, value),), numeric_answer(value))
    rule = work_out(left, Filled(filled, inputs), simplify=False)
    return Solution((rule,), answer_of(simplest(filled), inner.conditions))


def _gradient(problem: Problem, weights: Name) -> Solution:
    model, inner = problem.model, problem.query.inner
    if inner and inner.kind == "loss" and weights.text in (unknowns := names_in(*inner.targets)):
        loss = derive_loss(model, inner, unknowns)
        if gradient := gradient_of(model, problem.query, loss, weights):
            rule = rules.GradientOfLoss(tree.Derivative(loss.formula, weights, partial=True), gradient)
            return Solution((rule,), Answer(Numbers(problem).with_scalars(gradient), None))
    raise Unsupported(
        f"{weights.text} is a list, and a gradient is derived only for the weights of a linear predictor",
        "Ask for derivative(loss(w | y), w), in a model with dot(X[i], w).",
    )


def _derivative(
    symbols: CalculusScope, formula: Node, variable: Name, conditions: tuple[Node, ...]
) -> Solution:
    plan = [_differentiate(symbols, entry, variable) for entry in _entries(formula)]
    result = _shaped_like(formula, [rule.together or rule.formula for rule in plan])
    direction = 0 if isinstance(result, Vector) else symbols.show.signs.direction(symbols(result))
    return Solution((*plan, rules.Sensitivity(variable, direction)), answer_of(result, conditions))


def _limit(symbols: CalculusScope, formula: Node, variable: Name, conditions: tuple[Node, ...]) -> Solution:
    if (domain := domain_of(symbols.model, variable.text)).high != INFINITY:
        cause = f"a limit lets {variable.text} grow without bound, but it must be {domain}"
        raise Refusal(cause, f"Give {variable.text} a value after the bar instead.", variable.at)
    plan = [_take_limit(symbols, entry, variable) for entry in _entries(formula)]
    result = _shaped_like(formula, [rule.result for rule in plan])
    conditions = tuple(condition for condition in conditions if variable.text not in names_in(condition))
    if INFINITY in tree.walk(result):
        return Solution((*plan, rules.Convergence(variable, None, ())), Answer(result, None, conditions))
    lost = tuple(Name(name) for name in names_in(formula) if name not in names_in(result, variable))
    return Solution((*plan, rules.Convergence(variable, result, lost)), answer_of(result, conditions))


def _entries(formula: Node) -> tuple[Node, ...]:
    return formula.items if isinstance(formula, Vector) else (formula,)


def _shaped_like(formula: Node, entries: list[Node]) -> Node:
    return Vector(tuple(entries)) if isinstance(formula, Vector) else entries[0]


def _expression(symbols: CalculusScope, formula: Node, variable: Name) -> Expr:
    for part in tree.walk(formula):
        if isinstance(part, tree.Reduction) and part.high == variable:
            remedy = "Say what the data do as it changes, as in mean(x) = m."
            raise Refusal(f"{unicode(part)} changes with {variable.text} in a way that is not stated", remedy)
    expr = symbols(formula)
    symbols.show.signs = Signs(symbols.facts)
    return expr


def _differentiate(symbols: CalculusScope, formula: Node, variable: Name) -> rules.DerivativeOfResult:
    terms = [
        derivative_of(_expression(symbols, term, variable), symbols(variable)) for term in terms_of(formula)
    ]
    terms = list(map(symbols.with_sigmoids, terms))
    total, shown = sympy.Add(*terms), add(*map(symbols.show, terms))
    is_shorter = total.is_Add and shortest(total, factored(total)) != total
    together = symbols.show(factored(total)) if is_shorter else None
    return rules.DerivativeOfResult(tree.Derivative(formula, variable), shown, together)


def _take_limit(
    symbols: CalculusScope, formula: Node, variable: Name
) -> rules.DominantPower | rules.LimitAtInfinity:
    expr, size = _expression(symbols, formula, variable), symbols(variable)
    left = tree.Limit(formula, variable, INFINITY)
    top, bottom = map(expanded, sympy.fraction(factored(expr)))
    is_rational = top.is_polynomial(size) and bottom.is_polynomial(size)
    if not is_rational or (degree := sympy.degree(bottom, size)) < max(1, sympy.degree(top, size)):
        return rules.LimitAtInfinity(left, symbols.show(_general_limit(expr, size, variable)))
    highest = size**degree
    above, below = (sympy.collect(side, size, evaluate=False) for side in (top, bottom))

    def divided(coefficients: dict[Expr, Expr]) -> Node:
        powers = sorted(coefficients, key=lambda power: -sympy.degree(power, size))
        return add(*(symbols.show(coefficients[power] * (power / highest)) for power in powers))

    scaled = tree.Limit(tree.Div(divided(above), divided(below)), variable, INFINITY)
    result = factored(above.get(highest, sympy.S.Zero) / below[highest])
    return rules.DominantPower(left, symbols.show(highest), scaled, symbols.show(result))


def _general_limit(expr: Expr, size: Expr, variable: Name) -> Expr:
    large = sympy.Dummy(positive=True)
    try:
        with limits.time_limit(_SECONDS_FOR_A_LIMIT):
            found = attempt(sympy.limit, expr.xreplace({size: large}), large, sympy.oo)
    except (TimeoutError, Unsupported):
        found = sympy.nan
    is_plain = (found.is_infinite and found.is_number) or not found.has(sympy.oo, -sympy.oo)
    if not is_plain or found.has(sympy.nan, sympy.zoo, sympy.Limit, sympy.AccumBounds):
        raise Unsupported(
            f"the limit as {variable.text} grows turns on the other symbols", "Give them numbers."
        )
    return found

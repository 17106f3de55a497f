"""From a density to its log, the objective, with the rules that lead there."""

from collections.abc import Mapping
from dataclasses import dataclass, replace

import sympy

from symbayes.engine.algebra import logs
from symbayes.engine.algebra.calculus import CalculusScope
from symbayes.engine.algebra.context import unused_name
from symbayes.engine.algebra.derivatives import derivative_of
from symbayes.engine.algebra.rearranging import factored, size_of
from symbayes.engine.algebra.signs import Fact, Signs, linear_parts
from symbayes.engine.maxima.constraints import (
    bounds_from_data,
    find_constraints,
    linearize,
    positive_arguments,
    signs_inside,
)
from symbayes.engine.maxima.density import TargetDensity
from symbayes.engine.maxima.gathering import gathered_terms
from symbayes.engine.maxima.objective import Objective
from symbayes.errors import Refusal, Unsupported
from symbayes.expr import tree
from symbayes.expr.build import CONST, ONE, TWO, add, mul, rational
from symbayes.expr.plain import unicode
from symbayes.expr.symbolic import Expr
from symbayes.expr.tree import Apply, Index, Name, Node, names_in
from symbayes.model.ranges import domain_of
from symbayes.model.structure import Model, Query
from symbayes.plan.maxima.objective import ChangeOfScale, Likelihood, Logarithm, PosteriorKernel
from symbayes.plan.rule import Plan


@dataclass(frozen=True)
class LogDensity:
    """The `objective`, with the rule that states the `density` and those that take its `logarithm`."""

    density: Likelihood | PosteriorKernel
    logarithm: Plan
    objective: Objective


def take_logarithm(model: Model, query: Query, target: TargetDensity) -> LogDensity:
    symbols = CalculusScope(model, query, target.unknowns)
    plain = [symbols(entry) for entry in target.entries(*map(Name, target.unknowns))]
    integers = frozenset(u for u in plain if domain_of(model, names_in(symbols.shown[u])[0]).whole)
    constraints, assumed = linearize(symbols, find_constraints(symbols, target, plain), plain)
    signs = signs_inside(symbols, constraints, plain, integers)
    jacobian = _jacobian(symbols, query, signs) if query.kind == "map" else None
    density = replace(target.density, support=bounds_from_data(symbols, constraints, plain, signs))
    stated, function, argument = name_density(model, query, replace(target, density=density))
    terms = logs.log_terms(density.formula) + logs.log_terms(jacobian or ONE)

    squares = _squares(symbols, query)
    unknowns = tuple(squares[symbol].base if symbol in squares else symbol for symbol in plain)
    exprs = [symbols(term.node).xreplace(squares) for term in terms]
    constraints = [_squared(constraint, squares) for constraint in constraints]
    gathered = gathered_terms(
        exprs, unknowns, signs_inside(symbols, constraints, unknowns, integers), symbols
    )
    constraints += positive_arguments(gathered, unknowns)
    signs = signs_inside(symbols, constraints, unknowns, integers)
    likelihood = stated.function if isinstance(stated, Likelihood) else None
    objective = Objective(
        function, likelihood, gathered, unknowns, integers, tuple(constraints), signs, symbols, assumed
    )

    is_shorter = size_of(sympy.Add(*exprs) - sympy.Add(*gathered)) > 1
    rule = Logarithm(
        function,
        mul(argument, jacobian, spaced=True) if jacobian else argument,
        logs.total(terms) if density.is_exact else add(logs.total(terms), CONST),
        add(objective.show_sum(gathered), CONST) if is_shorter else None,
        tuple(map(objective.show, unknowns)),
    )
    plan = (ChangeOfScale(query.targets, jacobian), rule) if jacobian else (rule,)
    return LogDensity(stated, plan, objective)


def name_density(
    model: Model, query: Query, target: TargetDensity
) -> tuple[Likelihood | PosteriorKernel, Apply, Node]:
    """The rule that states the likelihood or the posterior, a name for its log, and the log's argument."""
    unknowns, density = tuple(map(Name, target.unknowns)), target.density
    if query.kind != "map":
        likelihood, function = (Apply(unused_name(model, letter), unknowns) for letter in ("L", "ell"))
        return Likelihood(likelihood, density), function, likelihood
    flat = tuple(unknown for unknown in unknowns if unknown.text not in model.variables)
    kernel = PosteriorKernel(tree.Ask("p", unknowns, target.given), density, flat)
    return kernel, Apply(unused_name(model, "g"), unknowns), density.name


def _jacobian(symbols: CalculusScope, query: Query, signs: Signs) -> Node | None:
    """The size of the Jacobian from the targets back to the unknowns, unless they are the same."""
    changed = [target for target in query.targets if not isinstance(target, Name | Index)]
    if not changed:
        return None
    unknowns = [symbols(Name(name)) for name in symbols.unknown_names]
    if len(unknowns) != len(query.targets):
        cause = f"the mode of {unicode(changed[0])} needs a change of scale for every unknown in it"
        raise Refusal(cause, "List as many targets as they have unknowns.", changed[0].at)
    rates = sympy.Matrix([[derivative_of(symbols(target), u) for u in unknowns] for target in query.targets])
    jacobian = factored(rates.det(method="berkowitz"))
    if not (direction := signs.direction(jacobian)):
        cause = f"{unicode(changed[0])} is not a one-to-one change of scale here"
        raise Unsupported(cause, "Narrow the range with `assume`.", changed[0].at)
    symbols.show.signs = signs
    return symbols.show(direction / jacobian)


def _squares(symbols: CalculusScope, query: Query) -> dict[Expr, Expr]:
    """Where σ² is asked for, it is the variable, and σ is its root."""
    found = {}
    for target in query.targets:
        match target:
            case tree.Pow(Name(name) as base, exponent) if (
                exponent == TWO and sum(name in names_in(t) for t in query.targets) == 1
            ):
                domain = domain_of(symbols.model, name)
                if rational(domain.low) == 0 and not domain.whole and rational(domain.high) is None:
                    found[symbols(base)] = sympy.sqrt(symbols.stand_in(target, name))
    return found


def _squared(constraint: Fact, squares: Mapping[Expr, Expr]) -> Fact:
    for root, value in squares.items():
        if (line := linear_parts(constraint.expr, root)) and line[0].is_number:
            return Fact(sympy.sign(line[0]) * (value**2 - (line[1] / line[0]) ** 2), constraint.strict)
    return Fact(constraint.expr.xreplace(squares), constraint.strict)

"""Means and variances."""

from dataclasses import replace
from functools import partial

from symbayes.distributions.catalogue import FAMILIES
from symbayes.engine.algebra.folding import pruned, spread
from symbayes.engine.events import single_draws
from symbayes.engine.integration.exact import Diverges
from symbayes.engine.posteriors.categories import entry_distribution
from symbayes.engine.posteriors.context import Context
from symbayes.engine.posteriors.density import PosteriorDensity
from symbayes.engine.posteriors.distributions import named_marginal_of
from symbayes.engine.posteriors.evaluation import work_out
from symbayes.engine.queries.results import Amount, Result, apply_formula
from symbayes.errors import Refusal, Unsupported
from symbayes.expr import tree
from symbayes.expr.build import INFINITY, TWO
from symbayes.expr.plain import unicode
from symbayes.expr.tree import Ask, Dist, Name, Node
from symbayes.plan.posteriors.averages import (
    Expectation,
    FamilyMoment,
    Moment,
    TotalExpectation,
    VarianceFromMoments,
)


def find_moment(density: PosteriorDensity, target: Node, moment: Moment) -> Result:
    """The mean or the variance of the target, given the data."""
    left = Ask(moment.value, (target,), density.given)
    try:
        return _from_its_family(density, left, target, moment) or _by_averaging(density, left, target, moment)
    except Diverges:
        cause = f"the {moment.name.lower()} does not exist: its integral is infinite"
        raise Refusal(cause, "Ask for an interval instead.") from None


def _from_its_family(density: PosteriorDensity, left: Node, target: Node, moment: Moment) -> Result | None:
    context, named = density.context, entry_distribution(density, target)
    if isinstance(target, Name) and target.text in context.joint([target.text]).unknowns:
        named = named_marginal_of(density, target.text)
    if named is None or (declared := _declared_moment(named.dist, moment)) is None:
        return None
    formula = pruned(spread(declared, {}))
    conditions: tuple[Node, ...] = ()
    if isinstance(formula, tree.IfElse):
        conditions, formula = (formula.condition,), formula.then
    if formula == INFINITY:
        raise Diverges
    amount, evaluation = work_out(Amount(formula), context.scope)
    rule = FamilyMoment(conditions, (), left, moment, named.dist.family, formula, evaluation)
    return Result(left, amount, (*named.plan, rule))


def _by_averaging(density: PosteriorDensity, left: Node, target: Node, moment: Moment) -> Result:
    conditional = _conditional_moments(density, target, moment)
    rule = TotalExpectation if conditional else Expectation
    first, second = conditional or (target, tree.Pow(target, TWO))
    mean = density.average(rule, Ask("E", (target,), density.given), first)
    if moment is Moment.MEAN:
        return mean
    mean_square = density.average(rule, Ask("E", (tree.Pow(target, TWO),), density.given), second)
    return apply_formula(
        VarianceFromMoments,
        left,
        _variance,
        [mean, mean_square],
        partial(work_out, scope=density.context.scope),
    )


def _variance(mean: Node, mean_square: Node) -> Node:
    return tree.Add((mean_square, tree.Neg(tree.Pow(mean, TWO))))


def _conditional_moments(density: PosteriorDensity, target: Node, moment: Moment) -> tuple[Node, Node] | None:
    """The mean and mean square of a future observation given its parents. None for any other target."""
    context, variables = density.context, density.context.model.variables
    names = context.random_in(target)
    if any(variables[name].index for name in names):
        return _moments_of_draws(context, target)
    if not names or target != Name(names[0]) or names[0] in density.data.variables:
        return None
    distribution = variables[names[0]].distribution
    if _declared_moment(distribution, moment) == INFINITY:
        raise Diverges
    return _raw_moments(distribution) if context.random_in(distribution) else None


def _moments_of_draws(context: Context, target: Node) -> tuple[Node, Node]:
    """The conditional mean and mean square of one draw, or of the sum or mean of them all."""
    if isinstance(target, tree.Call) and target.name == "mean":
        total, square = _moments_of_draws(context, replace(target, name="sum"))
        count = Name(context.model.count_of(tree.names_in(target)[0]) or "")
        return tree.Div(total, count), tree.Div(square, tree.Pow(count, TWO))
    variables, (single,), _ = single_draws(context.model, [target])
    is_one_variable = isinstance(single, Name) and single != target
    moments = _raw_moments(variables[tree.names_in(single)[0]].distribution) if is_one_variable else None
    if moments is None:
        remedy = "Ask about one draw, such as x[1], or about sum(x)."
        raise Unsupported(f"the moments of {unicode(target)} cannot be derived", remedy, target.at)
    return moments


def _raw_moments(distribution: Node) -> tuple[Node, Node] | None:
    """The mean and mean square, if the family declares them."""
    mean = _declared_moment(distribution, Moment.MEAN)
    variance = _declared_moment(distribution, Moment.VARIANCE)
    return (mean, tree.Add((variance, tree.Pow(mean, TWO)))) if mean and variance else None


def _declared_moment(distribution: Node, moment: Moment) -> Node | None:
    """The family's formula for the moment, branch by branch. None if some branch has none."""
    if isinstance(distribution, tree.IfElse):
        then = _declared_moment(distribution.then, moment)
        otherwise = _declared_moment(distribution.otherwise, moment)
        return replace(distribution, then=then, otherwise=otherwise) if then and otherwise else None
    if not isinstance(distribution, Dist) or distribution.family not in FAMILIES:
        return None
    family = FAMILIES[distribution.family]
    text = family.mean if moment is Moment.MEAN else family.variance
    return family.formula(text, distribution.args) if text else None

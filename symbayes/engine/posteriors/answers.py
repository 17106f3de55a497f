"""The posterior itself, and its central interval."""

from collections.abc import Sequence
from fractions import Fraction

from symbayes.engine.bounds import Interval
from symbayes.engine.events import NeedsNumbers
from symbayes.engine.integration.exact import integrate_exactly
from symbayes.engine.integration.numeric import Profile
from symbayes.engine.posteriors import outcomes
from symbayes.engine.posteriors.beliefs import Belief
from symbayes.engine.posteriors.chances import probability
from symbayes.engine.posteriors.distributions import Unnamed, curve_of, distribution_of, one_share
from symbayes.engine.posteriors.results import Result, random_in
from symbayes.engine.posteriors.transforms import transformed
from symbayes.engine.posteriors.updating import Named
from symbayes.engine.posteriors.work import Amount, Work
from symbayes.engine.terms import Kernel, isolated
from symbayes.errors import Refusal
from symbayes.notation import tree
from symbayes.notation.arithmetic import array, mp, real
from symbayes.notation.build import call, mul, number, rational, relation
from symbayes.notation.evaluate import evaluate
from symbayes.notation.latex import math
from symbayes.notation.literals import rounded_node
from symbayes.notation.numbers import approximation, decimal
from symbayes.notation.plain import unicode
from symbayes.notation.tree import Ask, Dist, Name, Node, Vector, names_in


def posterior(belief: Belief) -> Result:
    work, targets = belief.work, belief.work.query.targets
    if len(targets) == 1 and (share := one_share(belief, targets[0])):
        return Result(share.left, Amount(share.dist))
    if len(targets) == 1 and not isinstance(targets[0], Name | tree.Index):
        return _of_a_formula(belief, targets[0])
    if not all(isinstance(target, Name) and target.text in random_in(work, target) for target in targets):
        remedy = "Ask for the posterior of the variable itself, or for P, E or Var of the formula."
        raise Refusal(f"the distribution of {unicode(Vector(targets))[1:-1]} cannot be derived", remedy)
    names = names_in(*targets)
    if set(names) - set(work.joint(names).unknowns):
        return _table(belief, names)
    found = distribution_of(belief, names)
    left = Ask("p", targets, belief.given)
    if isinstance(found, Named):
        return Result(left, Amount(found.at_point))
    return Result(left, Amount(found.exact or found.formula), support=found.interval)


def _of_a_formula(belief: Belief, target: Node) -> Result:
    if not belief.work.with_numbers:
        raise NeedsNumbers("a change of variables")
    name, found = transformed(belief, target)
    if isinstance(found, Named):
        return Result(found.left, Amount(found.dist))
    return Result(Ask("p", (name,), belief.given), Amount(found.formula), support=found.interval)


def _table(belief: Belief, names: Sequence[str]) -> Result:
    work = belief.work
    if names[1:]:
        raise Refusal(
            "a joint table with continuous unknowns cannot be derived", "Ask about each variable in turn."
        )
    target, variable = Name(names[0]), work.model.variables[names[0]]
    if variable.yes_no:
        chance = probability(belief, (target,))
        if chance.amount.exact is not None:
            left, dist = Ask("p", (target,), belief.given), Dist("Bernoulli", (chance.amount.exact,), target)
            work.board.start(left, "=", dist, "a yes/no variable")
            return Result(left, Amount(dist))
    return outcomes.table(belief, names[0])


def interval(belief: Belief) -> Result:
    work, (target, *more) = belief.work, belief.work.query.targets
    if not work.with_numbers:
        raise NeedsNumbers("an interval")
    level = rational(work.filled(work.query.options.get("level", decimal(Fraction(19, 20)))))
    if level is None:
        raise NeedsNumbers("an interval")
    if more:
        raise Refusal("an interval is for one quantity", "Name it alone before the bar.")
    name, tail = names_in(target)[0], (1 - level) / 2
    if not isinstance(target, Name | tree.Index):
        new, found = transformed(belief, target)
        name = new.text
    elif work.model.variables[name].discrete:
        return outcomes.central(belief, tail)
    else:
        found = one_share(belief, target) or distribution_of(belief, [name])
    formula, ends = curve_of(found, name)
    if ends and isinstance(found, Named) and (exact := _inverted(work, formula, name, ends, tail)):
        for end, sign, side in zip(exact, "<>", ("below", "above"), strict=True):
            left = Ask("P", (relation(target, sign, end),), belief.given)
            work.board.start(
                left, "=", decimal(tail), f"integrate the density, and solve for the tail {side}"
            )
        return Result(work.query.ask, Amount(Vector(exact)))
    if ends is None or not work.has_values(names_in(formula, *ends), [name]):
        raise _in_symbols(found, level)
    curve = work.profile(formula, name, ends)
    points = [curve.quantile(float(share)) for share in (tail, 1 - tail)]
    for point, sign, side in zip(points, "<>", ("below", "above"), strict=True):
        bound = _close_enough(curve, point, float(tail if sign == "<" else 1 - tail), float(tail))
        left = Ask("P", (relation(target, sign, bound),), belief.given)
        work.board.start(left, "≈", rounded_node(tail, 3), f"solved numerically for the tail {side}")
    if isinstance(found, Named) and (centred := _centred(found.dist)):
        centre, spread, noun = centred
        reach = approximation((points[1] - float(real(evaluate(centre)))) / float(real(evaluate(spread))))
        work.board.note(
            f"That is {math(reach)} {noun} to each side of the centre, as a table of this distribution "
            f"gives: {math(centre)} ± {math(mul(reach, spread, spaced=True))}."
        )
    return Result(work.query.ask, Amount(None, array(points)))


def _centred(dist: Dist) -> tuple[Node, Node, str] | None:
    """The centre and spread by which a distribution is standardized, to be looked up in a table."""
    match dist.family, dist.args:
        case "Normal", (mean, variance):
            return mean, call("sqrt", variance), "standard deviations"
        case "StudentT", (_, location, scale):
            return location, scale, "times the scale"
    return None


def _in_symbols(found: Named | Unnamed, level: Fraction) -> Refusal:
    if not (isinstance(found, Named) and found.dist.family == "Normal"):
        return NeedsNumbers("an interval")
    reach = float(mp.sqrt(2) * mp.erfinv(real(level)))
    remedy = f"It is the mean ± {reach:.3f} standard deviations. Ask for the posterior, or give numbers."
    return Refusal("an interval has no exact form in symbols", remedy)


def _inverted(work: Work, density: Node, name: str, ends: Interval, tail: Fraction) -> tuple[Node, ...]:
    """Both ends exactly, where the density is one power or one exponential. Otherwise none."""
    scope, point = work.scope, work.scope(Name(name))
    expr = work.expr(density)
    if len(Kernel([point], scope.typical).multiply(expr).terms) > 1:
        return ()
    try:
        below = integrate_exactly(expr, [point], (ends[0], Name(name)), scope)
    except Refusal:
        return ()
    if below is None:
        return ()
    found = [isolated(below.value, point, scope(number(share))) for share in (tail, 1 - tail)]
    return () if None in found else tuple(work.simplified(scope.show(end)) for end in found)


def _close_enough(curve: Profile, point: float, share: float, tail: float) -> Node:
    """With as many digits as it takes for the tail to be right as printed."""
    candidates = (approximation(point, digits) for digits in range(4, 14))
    return next(
        c
        for c in candidates
        if abs(curve.share_below(float(rational(c) or 0)) - share) < min(4e-5, tail / 500)
    )

"""Means and variances."""

from dataclasses import replace

from symbayes.engine import events
from symbayes.engine.folding import pruned, spread
from symbayes.engine.integration.exact import Diverges
from symbayes.engine.posteriors.beliefs import Belief
from symbayes.engine.posteriors.distributions import distribution_of, one_share
from symbayes.engine.posteriors.results import Result, listed, random_in
from symbayes.engine.posteriors.updating import Improper, Named
from symbayes.engine.posteriors.work import Amount, Work, combined
from symbayes.errors import Refusal
from symbayes.families.catalogue import FAMILIES
from symbayes.notation import tree
from symbayes.notation.build import INFINITY, TWO
from symbayes.notation.plain import unicode
from symbayes.notation.tree import Ask, Dist, Name, Node


def moments(belief: Belief) -> Result:
    work = belief.work
    try:
        results = [_moment(belief, target) for target in work.query.targets]
    except Diverges:
        raise _no_moment(work) from None
    return results[0] if len(results) == 1 else listed(results)


def _no_moment(work: Work) -> Refusal:
    moment = "mean" if work.query.kind == "E" else "variance"
    return Refusal(f"the {moment} does not exist: its integral is infinite", "Ask for an interval instead.")


def _moment(belief: Belief, target: Node) -> Result:
    work, kind = belief.work, belief.work.query.kind
    left, names = Ask(kind, (target,), belief.given), random_in(work, target)
    if (formula := _of_a_family(belief, target, left)) is not None:
        return Result(left, formula)
    second: Node = tree.Pow(target, TWO)
    first, why = target, "average over what is unknown"
    if any(work.model.variables[name].index for name in names):
        first, second, why = _of_future_draws(work, target)
    elif len(names) == 1 and target == Name(names[0]) and names[0] not in belief.base.variables:
        distribution = work.model.variables[names[0]].distribution
        mean, variance = (_by_branch(distribution, moment) for moment in ("mean", "variance"))
        if (mean if kind == "E" else variance) == INFINITY:
            raise _no_moment(work)
        if mean and variance and random_in(work, distribution):
            first, second = mean, tree.Add((variance, tree.Pow(mean, TWO)))
            why = "average its conditional moment over what is unknown"
    mean_left = Ask("E", (target,), belief.given)
    average = belief.average(mean_left, first, random_in(work, first), (), why)
    if kind == "E":
        return Result(left, average)
    square_left = Ask("E", (tree.Pow(target, TWO),), belief.given)
    square = belief.average(square_left, second, random_in(work, second), (), why)

    def spread_of(mean_square: Node, mean: Node) -> Node:
        return tree.Add((mean_square, tree.Neg(tree.Pow(mean, TWO))))

    work.board.start(left, "=", spread_of(square_left, mean_left), "the mean square less the squared mean")
    return Result(left, work.write(combined(spread_of, square, average), ""))


def _of_future_draws(work: Work, target: Node) -> tuple[Node, Node, str]:
    """The first two conditional moments of one draw, or of the sum of them all."""
    variables, (single,), _ = events.single_draws(work.model, [target])
    if isinstance(target, tree.Call) and target.name == "mean":
        total, square, why = _of_future_draws(work, replace(target, name="sum"))
        count = Name(work.model.count_of(tree.names_in(target)[0]) or "")
        return tree.Div(total, count), tree.Div(square, tree.Pow(count, TWO)), why
    distribution = variables[single.text].distribution if isinstance(single, Name) else None
    mean, variance = (distribution and _by_branch(distribution, moment) for moment in ("mean", "variance"))
    if not (mean and variance) or single == target:
        remedy = "Ask about one draw, such as x[1], or about sum(x)."
        raise Refusal(f"the moments of {unicode(target)} cannot be derived", remedy, target.at)
    return (
        mean,
        tree.Add((variance, tree.Pow(mean, TWO))),
        "average its conditional moment over what is unknown",
    )


def _by_branch(distribution: Node, moment: str) -> Node | None:
    if isinstance(distribution, tree.IfElse):
        then, otherwise = (
            _by_branch(branch, moment) for branch in (distribution.then, distribution.otherwise)
        )
        return then and otherwise and replace(distribution, then=then, otherwise=otherwise)
    family = FAMILIES.get(distribution.family) if isinstance(distribution, Dist) else None
    text = family and getattr(family, moment)
    return (
        family.formula(text, distribution.args)
        if family and text and isinstance(distribution, Dist)
        else None
    )


def _of_a_family(belief: Belief, target: Node, left: Ask) -> Amount | None:
    """The declared mean or variance, where the target's distribution is a named one."""
    work, before = belief.work, len(belief.work.board.items)
    named = one_share(belief, target)
    if named is None and isinstance(target, Name) and target.text in work.joint([target.text]).unknowns:
        try:
            found = distribution_of(belief, [target.text])
        except Improper:
            raise
        except Refusal:
            found = None
        named = found if isinstance(found, Named) else None
    moment = "mean" if left.head == "E" else "variance"
    formula = _by_branch(named.dist, moment) if named else None
    if named is None or formula is None:
        del work.board.items[before:]
        return None
    formula = pruned(spread(formula, {}))
    if isinstance(formula, tree.IfElse):
        work.conditions[formula.condition], formula = None, formula.then
    if formula == INFINITY:
        raise _no_moment(work)
    work.board.start(left, "=", formula, f"the {moment} of this {named.dist.family}")
    return work.write(Amount(formula), "")

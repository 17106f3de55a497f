"""Each kind of query, worked from the belief that the data leave."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from fractions import Fraction

from symbayes.engine import events
from symbayes.engine.board import rounded_node
from symbayes.engine.bounds import Interval
from symbayes.engine.events import NeedsNumbers
from symbayes.engine.folding import pruned, spread
from symbayes.engine.posteriors.beliefs import Belief, combined, summed
from symbayes.engine.posteriors.distributions import Unnamed, distribution_of, one_share
from symbayes.engine.posteriors.integrating import Diverges
from symbayes.engine.posteriors.numeric import Profile
from symbayes.engine.posteriors.updating import Improper, Named
from symbayes.engine.posteriors.work import Amount, Work
from symbayes.errors import Refusal
from symbayes.families.catalogue import FAMILIES
from symbayes.families.densities import density_of, support_of
from symbayes.notation import build, tree
from symbayes.notation.arithmetic import array, close, less
from symbayes.notation.build import INFINITY, ONE, TWO, rational, relation
from symbayes.notation.numbers import approximation, decimal
from symbayes.notation.plain import unicode
from symbayes.notation.tree import Ask, Dist, Name, Node, Vector, names_in


@dataclass(frozen=True)
class Result:
    """What `left` comes to. The rest is as in `Answer`."""

    left: Node
    amount: Amount
    outcomes: tuple[Node, ...] = ()
    support: Interval | None = None


def _random_in(work: Work, *nodes: Node) -> list[str]:
    return [
        name for name in names_in(*nodes) if name in work.model.variables and name not in work.query.observed
    ]


def posterior(belief: Belief) -> Result:
    work, targets = belief.work, belief.work.query.targets
    if len(targets) == 1 and (share := one_share(belief, targets[0])):
        return Result(share.left, Amount(share.dist))
    if not all(isinstance(target, Name) and target.text in _random_in(work, target) for target in targets):
        remedy = "Ask for the posterior of the variable itself, or for P, E or Var of the formula."
        raise Refusal(f"the distribution of {unicode(Vector(targets))[1:-1]} cannot be derived", remedy)
    names = names_in(*targets)
    if set(names) - set(work.joint(names).unknowns):
        return _table(belief, names)
    found = distribution_of(belief, names)
    left = Ask("p", targets, belief.given)
    if isinstance(found, Named):
        return Result(left, Amount(found.at_point))
    return Result(left, Amount(found.formula), support=found.interval)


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
    outcomes = tuple(dict.fromkeys(case.assignment[names[0]] for case in work.joint(names).cases))
    chances = [probability(belief, (relation(target, "=", outcome),)) for outcome in outcomes]
    return _listed(chances, outcomes)


def _listed(results: Sequence[Result], outcomes: tuple[Node, ...] = ()) -> Result:
    left = Vector(tuple(result.left for result in results))
    return Result(
        left, combined(lambda *items: Vector(items), *(result.amount for result in results)), outcomes
    )


def probability(belief: Belief, targets: Sequence[Node]) -> Result:
    work = belief.work
    left = Ask("P", tuple(targets), belief.given)
    asked = [_as_event(work, target) for target in targets]
    entries = {part for event in asked for part in tree.walk(event) if isinstance(part, tree.Index)}
    if len(entries) == 1 and len(_random_in(work, *asked)) == 1 and (share := one_share(belief, *entries)):
        return Result(left, _share_in(work, left, share, *entries, asked))
    names = _random_in(work, *asked)
    is_tail = (
        len(names) == 1
        and not work.model.variables[names[0]].discrete
        and not entries
        and all(map(_is_simple, asked))
    )
    if is_tail and (direct := _by_distribution(belief, left, names[0], asked)) is not None:
        return Result(left, direct)
    hidden = work.model.variables.keys() - {*names} - {*work.query.observed}
    averaged = any(parent in hidden for name in names for parent in work.model.variables[name].parents)
    why = "average its probability over what is unknown" if averaged else "the area over the event"
    return Result(left, belief.average(left, ONE, (), asked, why))


def _is_simple(event: Node) -> bool:
    return isinstance(event, tree.Relation) and not {"=", "!="} & {*event.operators}


def _by_distribution(belief: Belief, left: Node, name: str, asked: Sequence[Node]) -> Amount | None:
    """The tail of a prediction, from the predictive distribution, where that is a named one."""
    work, joint = belief.work, belief.work.joint([name])
    if name in belief.base.variables or not joint.unknowns[1:] or len(joint.cases) > 1:
        return None
    before = len(work.board.items)
    try:
        found = distribution_of(belief, [name])
    except Refusal:
        found = None
    if not isinstance(found, Named):
        del work.board.items[before:]
        return None
    limits = [
        *found.limits,
        *(joint.settled(part, {}) for event in asked for part in events.comparisons(event)),
    ]
    written, amount, how = work.integrate(found.density(joint), [name], limits)
    work.board.start(left, "=", written, "the area over the event")
    return work.write(amount, how)


def _share_in(work: Work, left: Node, share: Named, entry: Node, asked: Sequence[Node]) -> Amount:
    name = "t" if "t" not in (*work.model.symbols, *work.model.variables) else "t_prime"
    named = replace(share, name=name)
    limits = [
        part for event in asked for part in events.comparisons(tree.replace_parts(event, {entry: Name(name)}))
    ]
    written, amount, how = work.integrate(named.density(work.joint()), [name], [*named.limits, *limits])
    work.board.start(left, "=", written, "the area over the event")
    return work.write(amount, how)


def _as_event(work: Work, target: Node) -> Node:
    """A bare yes/no variable is the event that it is 1."""
    match target:
        case Name() | tree.Index():
            if not all(work.model.variables[name].yes_no for name in _random_in(work, target)):
                remedy = f"Write P({unicode(target)} > ...), or ask for posterior({unicode(target)})."
                raise Refusal(f"{unicode(target)} is not an event", remedy, target.at)
            return relation(target, "=", ONE)
        case tree.Not(Name() | tree.Index() as variable):
            return relation(variable, "=", build.ZERO)
        case tree.And(operands):
            return tree.And(tuple(_as_event(work, operand) for operand in operands))
    return target


def odds(belief: Belief) -> Result:
    work, targets = belief.work, belief.work.query.targets
    chance = probability(belief, targets)
    left = Ask("odds", targets, belief.given)
    if chance.amount.value == 1:
        raise Refusal("the event is certain, so its odds are infinite", "Ask for its probability.")
    work.board.start(left, "=", _odds(chance.left), "for over against")
    return Result(left, work.write(combined(_odds, chance.amount), ""))


def _odds(chance: Node) -> Node:
    return tree.Div(chance, tree.Add((ONE, tree.Neg(chance))))


def log_odds(belief: Belief) -> Result:
    ratio, left = odds(belief), Ask("log_odds", belief.work.query.targets, belief.given)
    amount = combined(lambda x: build.call("log", x), ratio.amount)
    belief.work.board.start(
        left, "=" if amount.exact else "≈", amount.exact or approximation(amount.value), "the natural log"
    )
    return Result(left, belief.work.write(amount, ""))


def bayes_factor(belief: Belief) -> Result:
    work, after = belief.work, odds(belief)
    unseen = replace(work.query, observed=(), events=(), summaries={})
    symbols = {name: value for name, value in work.problem.values.items() if name not in work.model.variables}
    earlier = Work(replace(work.problem, query=unseen, values=symbols, summaries={}), work.with_numbers)
    earlier.board = work.board
    before, left = odds(Belief(earlier)), Ask("bayes_factor", work.query.targets, belief.given)
    work.board.start(left, "=", tree.Div(after.left, before.left), "posterior odds over prior odds")
    return Result(left, work.write(combined(tree.Div, after.amount, before.amount), ""))


def decide(belief: Belief) -> Result:
    work = belief.work
    if not work.with_numbers:
        raise NeedsNumbers("a decision")
    chance = probability(belief, work.query.targets)
    false_alarm, miss = (
        work.numbers(work.query.options[name]) for name in ("false_positive", "false_negative")
    )
    threshold = tree.Div(false_alarm, tree.Add((false_alarm, miss)))
    value, needed = chance.amount.value, Amount(threshold).value
    if value is None or needed is None:
        raise NeedsNumbers("a decision")
    acts = less(needed, value)
    work.board.start(
        chance.left, ">" if acts else "<=", threshold, "against the threshold that the costs set"
    )
    return Result(work.query.ask, Amount(ONE if acts else build.ZERO))


def independent(belief: Belief) -> Result:
    work, targets = belief.work, belief.work.query.targets
    if not work.with_numbers:
        raise NeedsNumbers("independence")
    both, first, second = (probability(belief, events) for events in (targets, targets[:1], targets[1:]))
    product = combined(build.mul, first.amount, second.amount)
    if both.amount.value is None or product.value is None:
        raise NeedsNumbers("independence")
    equal = close(both.amount.value, product.value, 1e-9)
    work.board.start(
        both.left, "=" if equal else "!=", tree.Mul((first.left, second.left)), "compare with the product"
    )
    return Result(work.query.ask, Amount(ONE if equal else build.ZERO))


def evidence(work: Work) -> Result:
    if work.query.summaries:
        remedy = "Give the data as a list, or declare the total as a variable of its own."
        raise Refusal("the evidence is that of the data themselves, which a summary does not fix", remedy)
    joint = work.joint()
    left = Ask("p", joint.given)
    found = [work.integrate(case.formula, case.unknowns, case.limits) for case in joint.cases]
    written, amount = build.add(*(line for line, _, _ in found)), summed([amount for _, amount, _ in found])
    truncated = names_in(*work.model.assumptions)
    loose = [
        f.variable
        for f in joint.cases[0].factors
        if f.is_prior and (f.family == "Density" or f.variable in truncated)
    ]
    if loose:
        unseen = Work(
            replace(
                work.problem,
                query=replace(work.query, observed=(), events=(), targets=tuple(map(Name, loose))),
            ),
            work.with_numbers,
        )
        prior = unseen.joint(loose)
        try:
            areas = [unseen.integrate(case.formula, case.unknowns, case.limits) for case in prior.cases]
        except Diverges:
            raise Refusal(
                "the prior is improper, so the evidence is not defined", "Use a proper prior."
            ) from None
        written = tree.Div(written, build.add(*(line for line, _, _ in areas)))
        amount = combined(tree.Div, amount, summed([area for _, area, _ in areas]))
    work.board.start(left, "=", written, "average the likelihood over the prior")
    return Result(left, work.write(amount, found[0][2]))


def moments(belief: Belief) -> Result:
    work = belief.work
    try:
        results = [_moment(belief, target) for target in work.query.targets]
    except Diverges:
        raise _no_moment(work) from None
    return results[0] if len(results) == 1 else _listed(results)


def _no_moment(work: Work) -> Refusal:
    moment = "mean" if work.query.kind == "E" else "variance"
    return Refusal(f"the {moment} does not exist: its integral is infinite", "Ask for an interval instead.")


def _moment(belief: Belief, target: Node) -> Result:
    work, kind = belief.work, belief.work.query.kind
    left, names = Ask(kind, (target,), belief.given), _random_in(work, target)
    if (formula := _of_a_family(belief, target, left)) is not None:
        return Result(left, formula)
    first, second, why = target, tree.Pow(target, TWO), "average over what is unknown"
    if len(names) == 1 and target == Name(names[0]) and names[0] not in belief.base.variables:
        distribution = work.model.variables[names[0]].distribution
        mean, variance = (_by_branch(distribution, moment) for moment in ("mean", "variance"))
        if mean and variance and _random_in(work, distribution):
            first, second = mean, tree.Add((variance, tree.Pow(mean, TWO)))
            why = "average its conditional moment over what is unknown"
    mean_left = Ask("E", (target,), belief.given)
    average = belief.average(mean_left, first, _random_in(work, first), (), why)
    if kind == "E":
        return Result(left, average)
    square_left = Ask("E", (tree.Pow(target, TWO),), belief.given)
    square = belief.average(square_left, second, _random_in(work, second), (), why)

    def spread_of(mean_square: Node, mean: Node) -> Node:
        return tree.Add((mean_square, tree.Neg(tree.Pow(mean, TWO))))

    work.board.start(left, "=", spread_of(square_left, mean_left), "the mean square less the squared mean")
    return Result(left, work.write(combined(spread_of, square, average), ""))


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
    formula = named and _by_branch(named.dist, moment)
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


def interval(belief: Belief) -> Result:
    work, (target, *more) = belief.work, belief.work.query.targets
    if not work.with_numbers:
        raise NeedsNumbers("an interval")
    if (
        more
        or not isinstance(target, Name | tree.Index)
        or work.model.variables[names_in(target)[0]].discrete
    ):
        raise Refusal("an interval is for one continuous variable", "Name it alone before the bar.")
    name = names_in(target)[0]
    found = one_share(belief, target) or distribution_of(belief, [name])
    formula, ends = _curve(found, name)
    if ends is None or set(names_in(formula, *ends)) - {name}:
        raise NeedsNumbers("an interval")
    level = rational(work.filled(work.query.options.get("level", decimal(Fraction(19, 20)))))
    if level is None:
        raise NeedsNumbers("an interval")
    curve, tail = Profile(formula, name, ends), (1 - level) / 2
    points = [curve.quantile(float(share)) for share in (tail, 1 - tail)]
    for point, sign, side in zip(points, "<>", ("below", "above"), strict=True):
        bound = _close_enough(curve, point, float(tail if sign == "<" else 1 - tail), float(tail))
        left = Ask("P", (relation(target, sign, bound),), belief.given)
        work.board.start(left, "≈", rounded_node(tail, 3), f"solved numerically for the tail {side}")
    return Result(work.query.ask, Amount(None, array(points)))


def _curve(found: Named | Unnamed, name: str) -> tuple[Node, Interval | None]:
    if isinstance(found, Unnamed):
        return found.formula, found.interval
    formula, support = density_of(found.dist, Name(name)), support_of(found.dist)
    assert formula is not None and support is not None
    return formula, None if support.axes else (support.low, support.high)


def _close_enough(curve: Profile, point: float, share: float, tail: float) -> Node:
    """With as many digits as it takes for the tail to be right as printed."""
    candidates = (approximation(point, digits) for digits in range(4, 14))
    return next(
        c
        for c in candidates
        if abs(curve.share_below(float(rational(c) or 0)) - share) < min(4e-5, tail / 500)
    )

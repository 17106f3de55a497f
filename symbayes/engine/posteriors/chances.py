"""Probabilities of events, and what is built from them: odds, decisions, the evidence."""

from collections.abc import Sequence
from dataclasses import replace

from symbayes.engine import events
from symbayes.engine.events import NeedsNumbers
from symbayes.engine.folding import spread, worked_out
from symbayes.engine.integration.exact import Diverges
from symbayes.engine.posteriors.beliefs import Belief, summed
from symbayes.engine.posteriors.distributions import distribution_of, one_share, shares_behind
from symbayes.engine.posteriors.results import Result, random_in
from symbayes.engine.posteriors.updating import Named, shown
from symbayes.engine.posteriors.work import Amount, Work, combined
from symbayes.engine.terms import Kernel
from symbayes.errors import Refusal
from symbayes.notation import build, tree
from symbayes.notation.arithmetic import close, less
from symbayes.notation.build import ONE, relation
from symbayes.notation.latex import math
from symbayes.notation.numbers import approximation
from symbayes.notation.plain import unicode
from symbayes.notation.tree import Ask, Name, Node, names_in


def probability(belief: Belief, targets: Sequence[Node]) -> Result:
    work = belief.work
    left = Ask("P", tuple(targets), belief.given)
    asked = [_as_event(work, target) for target in targets]
    if len(asked) == 1 and (opposite := _opposite(work, asked[0])):
        other = probability(belief, opposite)
        work.board.start(left, "=", _complement(other.left), "the opposite event is simpler")
        return Result(left, work.write(combined(_complement, other.amount), ""))
    entries = {part for event in asked for part in tree.walk(event) if isinstance(part, tree.Index)}
    if len(entries) == 1 and len(random_in(work, *asked)) == 1 and (share := one_share(belief, *entries)):
        return Result(left, _share_in(work, left, share, entries.pop(), asked))
    if len(asked) == 1 and (pair := _two_shares(belief, left, asked[0])) is not None:
        return Result(left, pair)
    names = random_in(work, *asked)
    is_tail = (
        len(names) == 1
        and not work.model.variables[names[0]].discrete
        and not entries
        and not work.model.variables[names[0]].index
        and all(map(_is_simple, asked))
    )
    if is_tail and (direct := _by_distribution(belief, left, names[0], asked)) is not None:
        return Result(left, direct)
    if any(map(_is_simple, asked)) and all(work.model.variables[name].discrete for name in names):
        _put_numbers_first(belief)
    hidden = work.model.variables.keys() - {*names} - {*work.query.observed}
    averaged = any(parent in hidden for name in names for parent in work.model.variables[name].parents)
    why = "average its probability over what is unknown" if averaged else "the area over the event"
    return Result(left, belief.average(left, ONE, (), asked, why))


def _put_numbers_first(belief: Belief) -> None:
    """A tail reads far better from the posterior's numbers than from their formulas."""
    if belief.given and not belief.work.with_numbers:
        raise NeedsNumbers("a tail")


def _opposite(work: Work, event: Node) -> tuple[Node, ...]:
    """For two tails, such as |x| > 1: the bounds that all hold when it fails."""
    if all(work.model.variables[name].discrete for name in random_in(work, event)):
        return ()
    match event:
        case tree.Or(parts) if all(_is_simple(part) and len([*tree.children(part)]) == 2 for part in parts):
            return tuple(bound for part in parts for bound in events.comparisons(tree.Not(part)))
        case tree.Relation((tree.Call("abs"), _), (">" | ">=",)):
            return tuple(events.comparisons(tree.Not(event)))
        case tree.Not(tree.Relation(_, (_, _)) as between):
            return (between,)
    return ()


def _complement(chance: Node) -> Node:
    return tree.Add((ONE, tree.Neg(chance)))


def _is_simple(event: Node) -> bool:
    return isinstance(event, tree.Relation) and not {"=", "!="} & {*event.operators}


def _by_distribution(belief: Belief, left: Node, name: str, asked: Sequence[Node]) -> Amount | None:
    """A tail, from the variable's own distribution, where that is a named one."""
    work, joint = belief.work, belief.work.joint([name])
    is_prediction = name not in belief.base.variables and joint.unknowns[1:] and len(joint.cases) == 1
    if not is_prediction and not (belief.named and belief.named.name == name):
        return None
    before = len(work.board.items)
    try:
        found = distribution_of(belief, [name])
    except Refusal:
        found = None
    if not isinstance(found, Named):
        del work.board.items[before:]
        return None
    bounds = [joint.settled(part, {}) for event in asked for part in events.comparisons(event)]
    if found.dist.family == "Normal" and events.is_one_interval(bounds, Name(name)):
        _put_numbers_first(belief)
        chance = events.chance_of(tree.And(tuple(bounds)), joint.variables[name], found.dist, work.model)
        work.board.start(left, "=", chance, "standardize: subtract the mean, and divide by the spread")
        return work.write(Amount(chance), "")
    written, amount, how = work.integrate(found.density(joint), [name], [*found.limits, *bounds])
    work.board.start(left, "=", written, "the area over the event")
    return work.write(amount, how)


def _two_shares(belief: Belief, left: Node, event: Node) -> Amount | None:
    """One share is larger than another if it is over half of the two together."""
    match event, shares_behind(belief, next(iter(tree.children(event)), event)):
        case (
            tree.Relation((tree.Index(one, i) as first, tree.Index(other, j) as second), (sign,)),
            Named(name, tree.Dist("Dirichlet", (weights,))),
        ) if one == other:
            part = tree.Div(first, tree.Add((first, second)))
            dist = tree.Dist("Beta", tuple(worked_out(spread(tree.Index(weights, k), {})) for k in (i, j)))
            belief.work.board.note(
                f"Leaving the other categories out, {math(part)} is {math(dist)}. Compare it with a half."
            )
            over_half = relation(part, sign, tree.Div(ONE, build.TWO))
            return _share_in(belief.work, left, Named(name, dist, left), part, [over_half])
    return None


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
            if not all(work.model.variables[name].yes_no for name in random_in(work, target)):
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
    return tree.Div(chance, _complement(chance))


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
    return Result(left, work.write(combined(build.div, after.amount, before.amount), ""))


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
    variables = [work.model.variables.get(t.text) if isinstance(t, Name) else None for t in targets]
    if all(variable and not variable.discrete for variable in variables):
        return _by_factoring(belief)
    both, first, second = (probability(belief, events) for events in (targets, targets[:1], targets[1:]))
    product = combined(build.mul, first.amount, second.amount)
    if both.amount.value is None or product.value is None:
        raise NeedsNumbers("independence")
    equal = close(both.amount.value, product.value, 1e-9)
    work.board.start(
        both.left, "=" if equal else "!=", tree.Mul((first.left, second.left)), "compare with the product"
    )
    return Result(work.query.ask, Amount(ONE if equal else build.ZERO))


def _by_factoring(belief: Belief) -> Result:
    """Two continuous variables are independent if no factor or limit of their density holds both."""
    work, targets = belief.work, belief.work.query.targets
    names, joint = names_in(*targets), work.joint(names_in(*targets))
    pieces = belief.pieces(joint)
    others = [name for name in joint.unknowns if name not in names]
    area = summed([work.integrate(piece.formula, others, piece.limits)[1] for piece in pieces]).exact
    if area is None or set(names_in(area)) - {*names}:
        raise NeedsNumbers("independence")
    points = list(map(work.scope, targets))
    kernel = Kernel(points, work.scope.typical).multiply(work.expr(area))
    links = [work.scope.show(basis) for basis in kernel.terms if basis.free_symbols >= {*points}]
    links += (limit for piece in pieces for limit in piece.limits if set(names_in(limit)) >= {*names})
    left = Ask("p", targets, belief.given)
    work.board.start(left, "∝", shown(kernel, work), "the joint density, without its constants")
    work.board.note(
        f"It does not split into a factor for each variable: {math(links[0])} ties them together."
        if links
        else "It splits into a factor for each variable, and neither's range depends on the other."
    )
    return Result(work.query.ask, Amount(build.ZERO if links else ONE))


def _evidence_of_summaries(work: Work) -> Result:
    """A summary is here an event on the draws: that their sum is 7, say."""
    query = work.query
    samples = [name for name in names_in(*query.summaries) if name in query.observed]
    if not all(work.model.variables[name].discrete for name in samples):
        remedy = "Give the data as a list, or declare the total as a variable of its own."
        raise Refusal("the evidence is that of the data themselves, which a summary does not fix", remedy)
    stated = tuple(relation(summary, "=", value) for summary, value in query.summaries.items())
    others = tuple(name for name in query.observed if name not in samples)
    asked = replace(query, observed=others, summaries={}, events=(*query.events, *stated))
    inner = Work(replace(work.problem, query=asked, summaries={}), work.with_numbers)
    inner.board = work.board
    return evidence(inner)


def evidence(work: Work) -> Result:
    if work.query.summaries:
        return _evidence_of_summaries(work)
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

"""The whole distribution of some unknowns: a named family, a density, or a table."""

from collections.abc import Sequence
from dataclasses import dataclass

import sympy

from symbayes.engine.bounds import Interval
from symbayes.engine.folding import spread, worked_out
from symbayes.engine.integration.exact import Diverges
from symbayes.engine.joint import Joint
from symbayes.engine.posteriors.beliefs import Belief, Piece, summed
from symbayes.engine.posteriors.updating import Improper, Named, recognized, shown, write_kernel
from symbayes.engine.posteriors.work import Amount, Work
from symbayes.engine.terms import Kernel
from symbayes.errors import Refusal, in_prose
from symbayes.families.densities import density_of, support_of
from symbayes.model.ranges import domain_of
from symbayes.notation import build, tree
from symbayes.notation.latex import math
from symbayes.notation.numbers import approximation
from symbayes.notation.tree import Ask, Name, Node, names_in


@dataclass(frozen=True)
class Unnamed:
    """A density that is no family's. If it has a rounded constant, `exact` has the integral in its place."""

    formula: Node
    interval: Interval | None
    exact: Node | None = None


def curve_of(found: Named | Unnamed, name: str) -> tuple[Node, Interval | None]:
    """The density, and its range unless that is a simplex."""
    if isinstance(found, Unnamed):
        return found.formula, found.interval
    formula, support = density_of(found.dist, Name(name)), support_of(found.dist)
    assert formula is not None and support is not None
    return formula, None if support.axes else (support.low, support.high)


def distribution_of(belief: Belief, names: Sequence[str]) -> Named | Unnamed:
    work = belief.work
    if belief.named and list(names) == [belief.named.name]:
        return belief.named
    joint = work.joint(names)
    left = Ask("p", tuple(map(Name, names)), belief.given)
    others = [name for name in joint.unknowns if name not in names]
    if any(name in case.assignment for case in joint.cases for name in names):
        cause = f"{in_prose(names)} has a point mass, and so no density"
        raise Refusal(cause, "Ask for probabilities or moments of it.")
    if own := _as_declared(belief, joint, left, names):
        return own
    settled, pieces = belief.is_settled(joint), belief.pieces(joint)
    if len(pieces) == 1 and not others and not settled:
        kernel = write_kernel(work, left, joint, joint.cases[0], names)
        density = shown(kernel, work)
    else:
        density = _marginal(belief, joint, left, pieces, others)
        points = [work.scope(entry) for name in names for entry in work.entries(name)]
        kernel = Kernel(points, work.scope.typical).multiply(work.expr(density))
        kernel.constant = sympy.S.One
    limits = [limit for limit in pieces[0].limits if not set(names_in(limit)) & set(others)]
    if any(set(limits) ^ {x for x in piece.limits if not set(names_in(x)) & set(others)} for piece in pieces):
        limits = _shared_limits(work, names, pieces, others)
    interval = work.interval(names[0], limits) if len(names) == 1 else None
    if len(names) == 1:
        own_family = next((f.family for f in pieces[0].case.factors if f.variable == names[0]), None)
        if named := recognized(work, left, names[0], kernel, interval, own_family):
            return named
    if settled:
        return Unnamed(density, interval)
    return _normalized(work, left, density, names, limits, interval)


def _as_declared(belief: Belief, joint: Joint, left: Node, names: Sequence[str]) -> Named | None:
    """A variable whose parents are all known has the distribution that the model gives it."""
    if (
        len(joint.cases) > 1
        or list(joint.unknowns) != list(names)
        or names[1:]
        or not belief.is_settled(joint)
    ):
        return None
    dist = joint.settled(joint.variables[names[0]].distribution, {})
    if not isinstance(dist, tree.Dist):
        return None
    plain = tree.Dist(dist.family, tuple(map(belief.work.filled, dist.args)))
    named = Named(names[0], plain, left)
    belief.work.board.start(left, "=", named.at_point, "from the model")
    return named


def _shared_limits(
    work: Work, names: Sequence[str], pieces: Sequence[Piece], others: Sequence[str]
) -> list[Node]:
    """Cases may spell one range in different ways, but must agree on it."""
    kept = [[x for x in piece.limits if not set(names_in(x)) & set(others)] for piece in pieces]
    if len({tuple(work.region(names, limits)) for limits in kept}) > 1:
        cause = f"the density of {in_prose(names)} has a different range in each case"
        raise Refusal(cause, "Ask for probabilities or moments of it, or for each case in turn.")
    return kept[0]


def _marginal(
    belief: Belief, joint: Joint, left: Node, pieces: Sequence[Piece], others: Sequence[str]
) -> Node:
    """Sum over the cases and integrate the other unknowns out."""
    work, settled = belief.work, belief.is_settled(joint)
    if not settled:
        belief.write_rule()
    found = [
        work.integrate(piece.formula, [name for name in others if name in piece.unknowns], piece.limits)
        for piece in pieces
    ]
    hidden = in_prose(
        [math(Name(name)) for name in (*others, *pieces[0].case.assignment)] or ["the unknowns"]
    )
    why = (
        f"average over {hidden}"
        if settled
        else f"likelihood times prior, {'integrated' if others else 'summed'} over {hidden}"
    )
    work.board.start(left, "=" if settled else "∝", build.add(*(written for written, _, _ in found)), why)
    amount = work.write(summed([amount for _, amount, _ in found]), found[0][2])
    assert amount.exact is not None
    return amount.exact


def _normalized(
    work: Work,
    left: Node,
    kernel: Node,
    names: Sequence[str],
    limits: Sequence[Node],
    interval: Interval | None,
) -> Unnamed:
    if any(domain_of(work.model, name).whole for name in names):
        raise Refusal(
            f"the distribution of {in_prose(names)} has no closed form", "Ask for P(...) of one value."
        )
    try:
        written, area, how = work.integrate(kernel, names, limits)
    except Diverges:
        raise Improper(in_prose(names)) from None
    work.board.start(left, "=", tree.Div(kernel, written), "divide by the area, so that it integrates to 1")
    if area.exact is None:
        formula = tree.Div(kernel, approximation(area.value, digits=11))
        work.board.then("≈", formula, how)
        return Unnamed(formula, interval, exact=tree.Div(kernel, written))
    amount = work.write(Amount(work.tidied(work.expr(kernel) / work.scope(area.exact))), how)
    assert amount.exact is not None
    return Unnamed(amount.exact, interval)


def shares_behind(belief: Belief, entry: Node) -> Named | None:
    """The distribution of the list that this is an entry of: its posterior or, with no data, its prior."""
    if not (isinstance(entry, tree.Index) and isinstance(entry.base, Name)):
        return None
    name, model = entry.base.text, belief.work.model
    if belief.named and belief.named.name == name:
        return belief.named
    variable = model.variables.get(name)
    if not variable or variable.parents or name in (*belief.base.variables, *names_in(*model.assumptions)):
        return None
    dist = belief.work.joint([name]).settled(variable.distribution, {})
    return Named(name, dist, entry.base) if isinstance(dist, tree.Dist) else None


def one_share(belief: Belief, entry: Node) -> Named | None:
    """One entry of a point of the simplex, against all the others taken together."""
    match entry, shares_behind(belief, entry):
        case tree.Index(), Named(name, tree.Dist("Dirichlet", (weights,))):
            mine = spread(tree.Index(weights, entry.indices), {})
            rest = belief.work.tidied(
                belief.work.scope(build.sub(spread(build.call("sum", weights), {}), mine))
            )
            left = Ask("p", (entry,), belief.given)
            dist = tree.Dist("Beta", (worked_out(mine), rest))
            belief.work.board.start(
                left, "=", tree.Dist("Beta", dist.args, entry), "merge the other categories"
            )
            return Named(name, dist, left)
    return None

"""From the best values of the unknowns to the answer about the targets."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from fractions import Fraction

from symbayes.answer import Answer
from symbayes.engine.statistics import Numbers
from symbayes.engine.substitution import work_out
from symbayes.errors import Refusal, Unsupported
from symbayes.expr import tree
from symbayes.expr.arithmetic import Undefined, as_floats, is_infinite, known, mp, plus, real
from symbayes.expr.build import INFINITY, number, rational
from symbayes.expr.literals import rounded_node
from symbayes.expr.names import lettered
from symbayes.expr.numbers import as_fraction
from symbayes.expr.plain import unicode
from symbayes.expr.tree import Name, Node, Vector, names_in
from symbayes.model.ranges import domain_of
from symbayes.plan.maxima.answers import Estimate, InfiniteTarget, Invariance, Kind, Optimum
from symbayes.plan.rule import Plan, Rule, Solution

UNIQUE: tuple[Kind, ...] = ("interior", "boundary")

_STEP = Fraction(1, 10**30)
_RUNAWAY = 20
"""A log passes this size one step from its pole."""
_DIGITS_OF_A_TIE = 12

Point = Mapping[Node, Estimate]


@dataclass(frozen=True)
class Maximum:
    """The `point` that the `plan` reaches. `rivals` tie with it, and a flat one spans a `plateau`."""

    plan: Plan
    point: Point
    kind: Kind = "interior"
    conditions: tuple[Node, ...] = ()
    rivals: Sequence[Point] = ()
    plateau: tuple[Node, Node] | None = None

    def after(self, *rules: Rule) -> "Maximum":
        """The same, with these rules at the start of its plan."""
        return replace(self, plan=(*rules, *self.plan))


def hat_of(unknown: Node) -> Node:
    """The name of the unknown's estimate. A word takes no hat."""
    if isinstance(unknown, Name):
        parts = lettered(unknown.text)
        return Name(f"{unknown.text}_hat") if parts and not parts.accent else unknown
    return tree.rebuilt(unknown, hat_of)


def estimate_targets(targets: Sequence[Node], maximum: Maximum, numbers: Numbers) -> Solution:
    """The solution for the query's `targets`, in which each vector is taken entry by entry."""
    point, kind, plan = maximum.point, maximum.kind, maximum.plan
    if any(estimate.exact is None and estimate.value is None for estimate in point.values()):
        answer = Answer(None, None, maximum.conditions, "flat", support=maximum.plateau)
        return Solution((*plan, Optimum("flat", (), 0, maximum.plateau)), answer)
    estimates, rules = _at_point(targets, point, numbers)
    if kind in UNIQUE:
        plan += rules
    values = [estimate.value for estimate in estimates if estimate.value is not None]
    if any(map(is_infinite, values)):
        kind, values = "unbounded", []
    value = tuple(map(as_floats, values)) if len(values) == len(estimates) else None
    exacts = [estimate.exact for estimate in estimates if estimate.exact]
    ties = [_tie(targets, tied, numbers) for tied in (*maximum.rivals, point)] if maximum.rivals else []
    answer = Answer(
        _together(exacts) if len(exacts) == len(estimates) else None,
        value[0] if value and len(value) == 1 else value,
        maximum.conditions,
        kind,
        tuple(ties),
        support=maximum.plateau if len(targets) == 1 and list(targets) == list(point) else None,
    )
    return Solution((*plan, Optimum(kind, estimates, len(ties), maximum.plateau)), answer)


def _together(parts: Sequence[Node]) -> Node:
    return parts[0] if len(parts) == 1 else Vector(tuple(parts))


def _tie(targets: Sequence[Node], point: Point, numbers: Numbers) -> Node:
    estimates = _at_point(targets, point, numbers)[0]
    return _together([each.exact or rounded_node(known(each.value), _DIGITS_OF_A_TIE) for each in estimates])


def _at_point(targets: Sequence[Node], point: Point, numbers: Numbers) -> tuple[tuple[Estimate, ...], Plan]:
    """Each target's estimate, and the rules for those that are functions of the unknowns."""
    estimates, rules = [], []
    for target in targets:
        estimate = point.get(target)
        if estimate is None:
            estimate, rule = _by_invariance(target, point, numbers)
            rules.append(rule)
        estimates.append(estimate)
    return tuple(estimates), tuple(rules)


def _with_estimates(target: Node, point: Point) -> tuple[Node, bool]:
    """The target with the best values in, and whether they are exact."""
    used = {unknown: estimate for unknown, estimate in point.items() if unknown in tree.walk(target)}
    values = {u: estimate.exact or number(as_fraction(known(estimate.value))) for u, estimate in used.items()}
    return tree.replace_parts(target, values), all(estimate.exact for estimate in used.values())


def _by_invariance(target: Node, point: Point, numbers: Numbers) -> tuple[Estimate, Rule]:
    query, (formula, is_exact) = numbers.problem.query, _with_estimates(target, point)
    try:
        value = numbers.value(formula)
    except Undefined:
        return _infinite_estimate(target, point, numbers), InfiniteTarget(target)
    if value is None and not is_exact:
        cause = f"{unicode(target)} has no closed form in symbols"
        raise Unsupported(cause, "Give numbers for them.", target.at)
    asked = tree.Ask(query.kind, (target,), (*map(Name, query.observed), *query.events))
    left = asked if len(query.targets) == 1 else target
    hatted = tree.replace_parts(target, {unknown: hat_of(unknown) for unknown in point})
    if not is_exact:
        return Estimate(None, value), Invariance(left, hatted, None, value)
    worked = work_out(None, numbers.fill(formula))
    return Estimate(worked.exact, worked.value), Invariance(left, hatted, worked, worked.value)


def _infinite_estimate(target: Node, point: Point, numbers: Numbers) -> Estimate:
    """At an end of the range, a function such as the logit has no value, but runs to infinity."""
    inside = dict(point)
    for unknown, estimate in point.items():
        if estimate.value is not None:
            high = domain_of(numbers.problem.model, names_in(unknown)[0]).high
            inward = -_STEP if estimate.value == rational(high) else _STEP
            inside[unknown] = Estimate(None, plus(estimate.value, inward))
    value = numbers.value(_with_estimates(target, inside)[0])
    if value is None or abs(real(value)) < _RUNAWAY:
        cause = f"{unicode(target)} has no value at the maximum"
        raise Refusal(cause, "Ask about the parameter itself.", target.at)
    return Estimate(INFINITY, mp.inf) if real(value) > 0 else Estimate(tree.Neg(INFINITY), -mp.inf)

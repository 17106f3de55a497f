"""The probability of an event about one variable, as a formula in that variable's parameters."""

from collections.abc import Mapping, Sequence
from dataclasses import replace

from symbayes.distributions.catalogue import FAMILIES
from symbayes.distributions.densities import choice_outcomes, density_of, of_draws, support_of
from symbayes.distributions.domains import MINUS_INFINITY
from symbayes.engine.algebra.folding import pruned, spread, truth
from symbayes.engine.algebra.relations import comparisons, subject_first
from symbayes.errors import NeedsNumbers, TooLarge, Unsupported
from symbayes.expr import build, tree
from symbayes.expr.arithmetic import Value, as_scalar, real
from symbayes.expr.build import INFINITY, ONE, ZERO, relation
from symbayes.expr.evaluate import Evaluator, Unknown, evaluate
from symbayes.expr.literals import exact_node
from symbayes.expr.plain import unicode
from symbayes.expr.tree import Call, Dist, Index, Name, Node, Relation, Vector, names_in, substitute
from symbayes.model.structure import Model, Variable

_MOST_OUTCOMES = 2_000


def single_draws(
    model: Model, events: Sequence[Node]
) -> tuple[dict[str, Variable], tuple[Node, ...], dict[str, Node]]:
    """Each draw that an event picks out, x[4] or the entries of x = [1, 0], becomes a variable,
    and so does the sum of the draws.

    Returns all the variables, the events in terms of them, and the entry that each new one stands for.
    """
    variables = dict(model.variables)
    entries: dict[str, Node] = {}

    def draw(name: str, position: Node) -> Name:
        variable, single = model.variables[name], f"{name}_{unicode(position)}"
        if single not in variables:
            distribution = rewritten(substitute(variable.distribution, {variable.index or "": position}))
            parents = tuple(parent for parent in names_in(distribution) if parent in variables)
            variables[single] = replace(
                variable, name=single, index=None, distribution=distribution, parents=parents
            )
            entries[single] = Index(Name(name), (position,))
        return Name(single)

    def total(name: str) -> Name | None:
        variable, single, count = model.variables[name], f"{name}_total", Name(model.count_of(name) or "")
        dist = variable.distribution
        if not isinstance(dist, Dist) or variable.index in names_in(dist):
            return None
        family = FAMILIES.get(dist.family)
        if not (family and family.relatives.total):
            return None
        summed = of_draws(family.relatives.total, dist, count)
        variables[single] = replace(variable, name=single, index=None, distribution=summed, yes_no=False)
        entries[single] = Call("sum", (Name(name),))
        return Name(single)

    def rewritten(node: Node) -> Node:
        match node:
            case Call("sum" | "mean" as kind, (Name(name),)) if name in variables and variables[name].index:
                if summed := total(name):
                    return summed if kind == "sum" else tree.Div(summed, Name(model.count_of(name) or ""))
            case Index(Name(name), (tree.Num() | tree.Add() as position,)) if (
                name in variables and variables[name].index
            ):
                return draw(name, position)
            case Relation((Name(name), Vector(items)), ("=",)) if name in variables and variables[name].index:
                return tree.And(
                    tuple(relation(draw(name, build.number(k)), "=", x) for k, x in enumerate(items, 1))
                )
        return tree.rebuilt(node, rewritten)

    parts = [part for event in events for part in comparisons(rewritten(event))]
    return variables, tuple(parts), entries


def censored(
    hidden: Sequence[Variable],
    variables: Mapping[str, Variable],
    events: Sequence[Node],
    wanted: Sequence[str],
) -> dict[str, Node]:
    """The variables that are known only through an event about each alone, with that event."""
    parents = {parent for variable in variables.values() for parent in variable.parents}
    leaves = {variable.name for variable in hidden} - parents - {*wanted}
    found: dict[str, Node] = {}
    for variable in (variable for variable in hidden if variable.name in leaves):
        own = tuple(event for event in events if variable.name in names_in(event))
        alone = {*names_in(*own)} & {other.name for other in hidden} == {variable.name}
        exact = all(isinstance(event, Relation) and event.operators == ("=",) for event in own)
        branches = list(tree.leaves(variable.distribution))
        has_formula = all(isinstance(branch, Dist) and support_of(branch) for branch in branches)
        is_interval = bool(variable.index) or is_one_interval(own, Name(variable.name))
        by_density = has_formula and (variable.discrete or exact)
        by_cdf = is_interval and all(map(_has_usable_cdf, branches))
        if own and alone and (by_density or by_cdf):
            found[variable.name] = own[0] if len(own) == 1 else tree.And(own)
    return found


def is_one_interval(events: Sequence[Node], name: Name) -> bool:
    """Whether they bound the variable itself, at most once on each side."""
    parts = [subject_first(event, name) for event in events if not isinstance(event, tree.Or)]
    signs = {p.operators[0][0] for p in parts if isinstance(p, Relation) and p.operands[0] == name}
    return len(signs) == len(parts)


def _has_usable_cdf(distribution: Node) -> bool:
    """Whether it has a distribution function, and no upper end that moves, past which the formula fails."""
    family = FAMILIES.get(distribution.family) if isinstance(distribution, Dist) else None
    return family is not None and family.cdf is not None and not names_in(family.support.high)


def _cdf(dist: Dist, point: Node) -> Node | None:
    family = FAMILIES.get(dist.family)
    if not (family and family.cdf):
        return None
    support = support_of(dist)
    if support and support.low != MINUS_INFINITY and truth(relation(point, "<", support.low)):
        return ZERO
    return family.formula(family.cdf, dist.args, point)


def outcomes(distribution: Node, variable: Variable) -> list[Node]:
    """Every value of a discrete distribution, which must have finitely many."""
    if variable.yes_no:
        return [ONE, ZERO]
    if isinstance(distribution, tree.IfElse):
        return list(dict.fromkeys(x for leaf in tree.leaves(distribution) for x in outcomes(leaf, variable)))
    if not isinstance(distribution, Dist):
        return [distribution]
    support = support_of(distribution)
    try:
        if support is None:
            weighted = [item.outcome for item in distribution.args if isinstance(item, tree.Weighted)]
            return weighted or list(map(exact_node, choice_outcomes(distribution, Evaluator({}))))
        high = spread(support.high, {}) if _is_length(support.high) else support.high
        if high == INFINITY or support.axes:
            raise Unsupported(
                f"{variable.name} has too many outcomes to sum out", "Observe it, or give it a range."
            )
        return _integers(evaluate(support.low), evaluate(high))
    except Unknown:
        raise NeedsNumbers(f"the sum over {variable.name}") from None


def _is_length(end: Node) -> bool:
    """Whether the largest outcome is the length of a list."""
    return isinstance(end, Call) and end.name == "count"


def _integers(low: Value, high: Value) -> list[Node]:
    if real(high) - real(low) > _MOST_OUTCOMES:
        raise TooLarge(f"a sum here has more than the limit of {_MOST_OUTCOMES:,} terms", "Narrow the event.")
    return [build.number(k) for k in range(int(as_scalar(low)), int(as_scalar(high)) + 1)]


def probability_of(event: Node, variable: Variable, distribution: Node, model: Model) -> Node:
    """The event's probability. For a sample, it is about every draw, as `x > 5` and `max(x) < 5` are."""
    name = Name(variable.name)
    if not isinstance(distribution, Dist):
        raise NeedsNumbers(f"the probability of {unicode(event)}")
    if variable.index:
        each = tree.And(tuple(_about_each(part, variable) for part in comparisons(event)))
        probability = probability_of(each, replace(variable, index=None), distribution, model)
        count = Name(model.counts[variable.index])
        return tree.Reduction("prod", probability, Name(variable.index), ONE, count)
    parts = [subject_first(part, name) for part in comparisons(event)]
    match parts:
        case [Relation((subject, value), ("=",))] if subject == name:
            return _mass(distribution, value)
    if variable.discrete:
        return _sum_over_outcomes(event, variable, distribution)
    if isinstance(event, tree.Or):
        return build.add(*(probability_of(part, variable, distribution, model) for part in event.operands))
    lows = [
        p.operands[1]
        for p in parts
        if isinstance(p, Relation) and p.operands[0] == name and ">" in p.operators[0]
    ]
    highs = [
        p.operands[1]
        for p in parts
        if isinstance(p, Relation) and p.operands[0] == name and "<" in p.operators[0]
    ]
    if len(lows) + len(highs) < len(parts) or lows[1:] or highs[1:]:
        raise Unsupported(
            f"the event {unicode(event)} is not an interval", f"Write it as a < {variable.name} < b."
        )
    upper, lower = (
        (_cdf(distribution, highs[0]) if highs else ONE),
        (_cdf(distribution, lows[0]) if lows else ZERO),
    )
    assert upper is not None and lower is not None
    match upper, lower:
        case (tree.Num(), tree.Add((one, tree.Neg(survival)))) if one == ONE:
            return survival
    return tree.Add((upper, tree.Neg(lower))) if lows else upper


def range_conditions(event: Node, variable: Variable, distribution: Node) -> list[Node]:
    """What a distribution function needs of the event's ends: to be in order, and within the support."""
    support = support_of(distribution) if isinstance(distribution, Dist) else None
    if support is None or variable.discrete:
        return []
    name = Name(variable.name)
    ends = {}
    for part in comparisons(event):
        match subject_first(part, name):
            case Relation((subject, end), (sign,)) if subject == name:
                ends[sign[0]] = end
    closed = replace(support, includes_low=True, includes_high=True)
    conditions: list[Node] = [bound for sign in "><" if sign in ends for bound in closed.bounds(ends[sign])]
    if ends.keys() >= {">", "<"}:
        conditions.append(relation(ends[">"], "<=", ends["<"]))
    return [condition for condition in conditions if truth(condition) is None]


def _about_each(part: Node, variable: Variable) -> Node:
    name = Name(variable.name)
    match subject_first(part, name):
        case Relation((subject, bound), (sign,)) if isinstance(subject, Name | Index) or subject == Call(
            "min" if ">" in sign else "max", (name,)
        ):
            return relation(name, sign, bound)
    remedy = "Declare the total as a variable of its own, such as a Binomial or Poisson count."
    raise Unsupported(f"the probability of {unicode(part)} cannot be derived", remedy, part.at)


def _mass(dist: Dist, value: Node) -> Node:
    support, formula = support_of(dist), density_of(dist, value)
    assert support is not None and formula is not None
    if not support.axes and any(truth(bound) is False for bound in support.bounds(value)):
        return ZERO
    return yes_no_mass(dist, value) or formula


def yes_no_mass(dist: Dist, value: Node) -> Node | None:
    """The probability of a 1 or a 0 as the mean or its complement, for a family with no other outcome."""
    family = FAMILIES.get(dist.family)
    if not (family and family.mean and family.support.whole and value in (ZERO, ONE)):
        return None
    if (family.support.low, family.support.high) != (ZERO, ONE):
        return None
    mean = family.formula(family.mean, dist.args)
    return mean if value == ONE else tree.Add((ONE, tree.Neg(mean)))


def _sum_over_outcomes(event: Node, variable: Variable, dist: Dist) -> Node:
    """A sum over the outcomes in the event, or 1 less a sum over the others, whichever is shorter."""
    support = support_of(dist)
    assert support is not None
    if set(names_in(event)) != {variable.name}:
        raise NeedsNumbers(f"the probability of {unicode(event)}")

    def holds(outcome: Node) -> bool:
        return bool(truth(substitute(event, {variable.name: outcome})))

    if _is_length(support.high) or not (support.high == INFINITY or names_in(support.high)):
        candidates, endless = outcomes(dist, variable), False
    else:
        largest = max(part.value for part in (*tree.walk(event), ONE) if isinstance(part, tree.Num))
        candidates, endless = _integers(evaluate(support.low), int(largest) + 1), True
    inside, outside = [x for x in candidates if holds(x)], [x for x in candidates if not holds(x)]
    by_complement = holds(candidates[-1]) if endless else len(outside) + 1 < len(inside)
    total = build.add(*(pruned(_mass(dist, x)) for x in (outside if by_complement else inside)))
    return tree.Add((ONE, tree.Neg(total))) if by_complement else total

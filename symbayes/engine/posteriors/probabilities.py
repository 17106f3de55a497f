"""The probability of an event, by the shortest way that applies."""

from collections.abc import Sequence
from dataclasses import replace
from functools import partial

from symbayes.distributions.catalogue import FAMILIES
from symbayes.engine.algebra.relations import comparisons
from symbayes.engine.events import is_one_interval, probability_of
from symbayes.engine.joint import Joint
from symbayes.engine.posteriors.categories import compare_entries, entry_distribution
from symbayes.engine.posteriors.context import Context
from symbayes.engine.posteriors.density import PosteriorDensity
from symbayes.engine.posteriors.distributions import named_marginal_of
from symbayes.engine.posteriors.evaluation import work_out
from symbayes.engine.posteriors.integrals import integrate
from symbayes.engine.posteriors.updating import Named
from symbayes.engine.queries.results import Amount, Result, apply_formula
from symbayes.errors import NeedsNumbers, Refusal
from symbayes.expr import tree
from symbayes.expr.build import ONE, TWO, ZERO, relation
from symbayes.expr.plain import unicode
from symbayes.expr.tree import Ask, Index, Name, Node, Relation
from symbayes.plan.posteriors.averages import Complement, IntegrateOverEvent, Standardize, TotalProbability


def find_probability(density: PosteriorDensity, targets: Sequence[Node]) -> Result:
    """The probability that all the targets hold, given the data."""
    left = Ask("P", tuple(targets), density.given)
    events = [_as_event(density.context, target) for target in targets]
    return (
        _by_complement(density, left, events)
        or _of_one_entry(density, left, events)
        or _of_two_entries(density, left, events)
        or _of_a_tail(density, left, events)
        or _by_averaging(density, left, events)
    )


def complement_of(probability: Node) -> Node:
    return tree.Add((ONE, tree.Neg(probability)))


def _as_event(context: Context, target: Node) -> Node:
    """The target, with each bare yes/no variable written as the event that it is 1."""
    match target:
        case Name() | Index():
            if not all(context.model.variables[name].yes_no for name in context.random_in(target)):
                remedy = f"Write P({unicode(target)} > ...), or ask for posterior({unicode(target)})."
                raise Refusal(f"{unicode(target)} is not an event", remedy, target.at)
            return relation(target, "=", ONE)
        case tree.Not(Name() | Index() as variable):
            return relation(variable, "=", ZERO)
        case tree.And(operands):
            return tree.And(tuple(_as_event(context, operand) for operand in operands))
    return target


def _is_inequality(event: Node) -> bool:
    return isinstance(event, Relation) and {"=", "!="}.isdisjoint(event.operators)


def _is_discrete(context: Context, events: Sequence[Node]) -> bool:
    return all(context.model.variables[name].discrete for name in context.random_in(*events))


def _entries_in(events: Sequence[Node]) -> set[Node]:
    return {part for event in events for part in tree.walk(event) if isinstance(part, Index)}


def _prefer_numbers(density: PosteriorDensity) -> None:
    """Give up the attempt in symbols: a tail reads far better from the posterior's numbers."""
    if density.given and not density.context.with_numbers:
        raise NeedsNumbers("a tail")


def _by_complement(density: PosteriorDensity, left: Node, events: Sequence[Node]) -> Result | None:
    """The probability of two tails, such as |x| > 1, from that of the interval between them."""
    if _is_discrete(density.context, events):
        return None
    match events:
        case [tree.Or(parts)] if all(_is_inequality(x) and len([*tree.children(x)]) == 2 for x in parts):
            opposite = [bound for part in parts for bound in comparisons(tree.Not(part))]
        case [Relation((tree.Call("abs"), _), (">" | ">=",)) as event]:
            opposite = list(comparisons(tree.Not(event)))
        case [tree.Not(Relation(_, (_, _)) as between)]:
            opposite = [between]
        case _:
            return None
    inside = find_probability(density, opposite)
    return apply_formula(
        Complement, left, complement_of, [inside], partial(work_out, scope=density.context.scope)
    )


def _of_one_entry(density: PosteriorDensity, left: Node, events: Sequence[Node]) -> Result | None:
    """The probability of events about one entry of a point of the simplex."""
    entries = _entries_in(events)
    if len(entries) != 1 or len(density.context.random_in(*events)) != 1:
        return None
    (entry,) = entries
    named = entry_distribution(density, entry)
    return _of_a_proportion(density.context, left, named, entry, events) if named else None


def _of_two_entries(density: PosteriorDensity, left: Node, events: Sequence[Node]) -> Result | None:
    """The probability that one entry of a point of the simplex is larger than another."""
    match events:
        case [Relation((first, second), (sign,))] if rule := compare_entries(density, first, second):
            over_half = relation(rule.proportion, sign, tree.Div(ONE, TWO))
            named = Named("t", rule.dist, left, (rule,))
            return _of_a_proportion(density.context, left, named, rule.proportion, [over_half])
    return None


def _of_a_proportion(
    context: Context, left: Node, named: Named, proportion: Node, events: Sequence[Node]
) -> Result:
    """The probability of events about a proportion, which gets a letter of its own in the integral."""
    letter = Name("t_prime" if context.is_taken("t") else "t")
    bounds = [x for event in events for x in comparisons(tree.replace_parts(event, {proportion: letter}))]
    return _integrate_over_event(context, left, replace(named, name=letter.text), context.joint(), bounds)


def _integrate_over_event(
    context: Context, left: Node, named: Named, joint: Joint, bounds: Sequence[Node]
) -> Result:
    integral = integrate(context, named.density(joint), [named.name], [*named.limits, *bounds])
    return integral.as_result(IntegrateOverEvent, left, context).after(named.plan)


def _of_a_tail(density: PosteriorDensity, left: Node, events: Sequence[Node]) -> Result | None:
    """The probability of bounds on one continuous variable whose posterior or prediction has a family."""
    context = density.context
    names = context.random_in(*events)
    if len(names) != 1 or _entries_in(events) or not all(map(_is_inequality, events)):
        return None
    (name,) = names
    if context.model.variables[name].discrete or context.model.variables[name].index:
        return None
    joint = context.joint([name])
    is_prediction = name not in density.data.variables and len(joint.unknowns) > 1 and len(joint.cases) == 1
    is_conjugate = density.conjugate is not None and density.conjugate.name == name
    named = named_marginal_of(density, name) if is_prediction or is_conjugate else None
    if named is None:
        return None
    bounds = [joint.specialize(part, {}) for event in events for part in comparisons(event)]
    if not (FAMILIES[named.dist.family].is_gaussian and is_one_interval(bounds, Name(name))):
        return _integrate_over_event(context, left, named, joint, bounds)
    _prefer_numbers(density)
    formula = probability_of(tree.And(tuple(bounds)), joint.variables[name], named.dist, context.model)
    amount, evaluation = work_out(Amount(formula), context.scope)
    return Result(left, amount, (*named.plan, Standardize(left, formula, evaluation)))


def _by_averaging(density: PosteriorDensity, left: Node, events: Sequence[Node]) -> Result:
    context, variables = density.context, density.context.model.variables
    if any(map(_is_inequality, events)) and _is_discrete(context, events):
        _prefer_numbers(density)
    names = context.random_in(*events)
    hidden = variables.keys() - {*names, *context.query.observed}
    has_hidden_parent = any(parent in hidden for name in names for parent in variables[name].parents)
    return density.average(TotalProbability if has_hidden_parent else IntegrateOverEvent, left, events=events)

"""A point of the simplex: the distribution of its entries, and its update for any number of categories."""

from dataclasses import replace

from symbayes.distributions.catalogue import FAMILIES
from symbayes.engine.algebra.folding import entries_of, spread, worked_out
from symbayes.engine.integration.simplify import tidy
from symbayes.engine.posteriors.context import Context
from symbayes.engine.posteriors.density import PosteriorDensity
from symbayes.engine.posteriors.updating import Named, update_conjugately
from symbayes.engine.queries.results import Amount, Result
from symbayes.errors import NeedsNumbers
from symbayes.expr import build, tree
from symbayes.expr.tree import Ask, Dist, Index, Name, Node, Reduction, Vector, names_in
from symbayes.model.ranges import domain_of
from symbayes.plan.posteriors.averages import CompareEntries, FamilyMoment, Moment
from symbayes.plan.posteriors.distributions import MergeCategories
from symbayes.plan.posteriors.updating import UpdateEachCategory


def entry_distribution(density: PosteriorDensity, entry: Node) -> Named | None:
    """The distribution of one entry of a point of the simplex. None for anything else."""
    if not isinstance(entry, Index) or not (found := _entry_family(density, entry)):
        return None
    (family, weights), scope = found, density.context.scope
    own = spread(Index(weights, entry.indices), {})
    rest = tidy(scope(build.sub(spread(build.call("sum", weights), {}), own)), scope)
    left, dist = Ask("p", (entry,), density.given), Dist(family, (worked_out(own), rest))
    return Named(names_in(entry)[0], dist, left, (MergeCategories(left, replace(dist, point=entry)),))


def compare_entries(density: PosteriorDensity, first: Node, second: Node) -> CompareEntries | None:
    """The distribution of first / (first + second), if they are entries of one point of the simplex."""
    if not (isinstance(first, Index) and isinstance(second, Index) and first.base == second.base):
        return None
    if not (found := _entry_family(density, first)):
        return None
    family, weights = found
    args = tuple(worked_out(spread(Index(weights, entry.indices), {})) for entry in (first, second))
    return CompareEntries(tree.Div(first, tree.Add((first, second))), Dist(family, args))


def _entry_family(density: PosteriorDensity, entry: Index) -> tuple[str, Node] | None:
    """The family of an entry, and the weights of its list: the posterior's or, with no data, the prior's."""
    if not isinstance(entry.base, Name):
        return None
    name, model = entry.base.text, density.context.model
    variable = model.variables.get(name)
    dist: Node
    if density.conjugate and density.conjugate.name == name:
        dist = density.conjugate.dist
    elif not variable or variable.parents or name in (*density.data.variables, *names_in(*model.assumptions)):
        return None
    else:
        dist = density.context.joint([name]).specialize(variable.distribution, {})
    if not isinstance(dist, Dist) or dist.family not in FAMILIES:
        return None
    family = FAMILIES[dist.family].relatives.entry
    return (family, dist.args[0]) if family else None


def asks_for_any_length(context: Context) -> bool:
    """Whether the query's one target is a point of the simplex whose length nothing fixes."""
    match context.query.targets:
        case (Name(name),) if name in context.model.variables:
            return domain_of(context.model, name).total is not None and not context.is_list(name)
    return False


def solve_for_any_length(context: Context) -> Result:
    """The posterior or a moment of such a list, found by working with two categories and generalizing."""
    (target,), kind = context.query.targets, context.query.kind
    values = {**context.problem.values, names_in(target)[0]: entries_of(target, 2)}
    pair = Context(replace(context.problem, values=values), with_numbers=False)
    joint = pair.joint()
    named = update_conjugately(pair, joint)
    if named is None or kind not in ("posterior", "E", "Var") or not isinstance(named.dist.args[0], Vector):
        raise NeedsNumbers("a list of unknown length")
    first = named.dist.args[0].items[0]
    if any(isinstance(part, Reduction) for part in tree.walk(first)):
        raise NeedsNumbers("a list of unknown length")
    index = Name(next(letter for letter in "jlc" if not context.is_taken(letter)))
    exponent = _generalize(tidy(pair.scope(first) - 1, pair.scope), index)
    kernel = Reduction("prod", tree.Pow(Index(target, (index,)), exponent), index)
    dist = Dist(named.dist.family, (_generalize(first, None),), target)
    update = UpdateEachCategory(named.left, tuple(f.name for f in joint.cases[0].factors), kernel, dist)
    if kind == "posterior":
        return Result(named.left, Amount(dist), (update,))
    family, left = FAMILIES[dist.family], Ask(kind, (target,), joint.given)
    text = family.mean if kind == "E" else family.variance
    if text is None:
        raise NeedsNumbers("a list of unknown length")
    formula = family.formula(text, dist.args)
    moment = FamilyMoment((), (), left, Moment(kind), dist.family, formula, result=None)
    return Result(left, Amount(formula), (update, moment))


def _generalize(node: Node, index: Node | None) -> Node:
    """What was found for the first category, for category j or, with no index, for the whole list."""
    if isinstance(node, Index):
        return node.base if index is None else Index(node.base, (index,))
    return tree.rebuilt(node, lambda child: _generalize(child, index))

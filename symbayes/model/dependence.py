"""What depends on what in a model, and whether a query's data can reach its target."""

from collections.abc import Iterable, Sequence

from symbayes.distributions.catalogue import FAMILIES
from symbayes.errors import InputError, did_you_mean, in_prose
from symbayes.expr import tree
from symbayes.expr.names import LETTERS, lettered
from symbayes.expr.plain import source
from symbayes.expr.tree import Ask, Dist, names_in
from symbayes.model.problems import ancestors
from symbayes.model.structure import Model, Query, Variable
from symbayes.queries import About

_ABOUT_A_PARAMETER = ("posterior", "map", "interval")


def symbols_behind(model: Model, names: Iterable[str]) -> set[str]:
    """These names, and every name in their distributions and in those of their ancestors."""
    every = set(names)
    variables = [model.variables[name] for name in ancestors(model, every)]
    counts = (model.counts[variable.index] for variable in variables if variable.index)
    return every.union(names_in(*(variable.distribution for variable in variables)), counts)


def valueless(model: Model, queries: Iterable[Query]) -> list[str]:
    """The symbols that neither the model, nor a draw, nor one of these queries gives a value."""
    valued = {*model.constants, *model.estimates, *model.declared, *model.counts.values()}
    valued.update(name for query in queries for name in (query.inner or query).values)
    return [name for name in model.symbols if name not in valued]


def check_assumption(model: Model, assumption: tree.Node) -> None:
    """Raises InputError for a query after `assume`, unless it only restates that variables are unrelated."""
    for ask in (part for part in tree.walk(assumption) if isinstance(part, Ask)):
        if ask.head != "independent":
            remedy = "Write it into the distributions instead, as in sick ~ Bernoulli(1%)."
            raise InputError("the result of a query cannot be assumed", remedy, ask.at)
        if model.variables.keys().isdisjoint(names_in(*ask.targets)):
            continue  # about events that only a checked text names
        for name in names_in(*ask.targets):
            if name not in (*model.variables, *model.labels, *model.constants, *model.counts):
                remedy = did_you_mean(name, model.variables, f"Declare it: {name} ~ ...")
                raise InputError(f"{name} is not a random variable", remedy, ask.at)
        if ask is not assumption or not _are_separated(model, ask.targets, names_in(*ask.given)):
            remedy = f"Leave this out. To see whether it holds, write: find {source(ask)}"
            raise InputError(
                "independence follows from the distributions, and cannot be assumed", remedy, ask.at
            )


def _are_separated(model: Model, targets: Sequence[tree.Node], given: Sequence[str]) -> bool:
    """Whether no two targets are joined in the moral graph, once the given variables are taken out."""
    names = ancestors(model, (*names_in(*targets), *given))
    groups = [{name, *model.variables[name].parents} - {*given} for name in names]
    seen: set[str] = set()
    for target in targets:
        reached = model.variables.keys() & names_in(target)
        while new := set().union(*(group for group in groups if group & reached)) - reached:
            reached |= new
        if reached & seen:
            return False
        seen |= reached
    return True


def check_data_reach(model: Model, query: Query) -> None:
    """Raises InputError where the data say nothing about the target, and that does not look intended."""
    if query.inner:
        check_data_reach(model, query.inner)
    elif query.ask.at and query.traits.about is About.LIKELIHOOD:
        _check_likelihood(model, query)
    elif query.ask.at and query.kind not in ("independent", "evidence"):
        _check_posterior(model, query)


def _data_of(model: Model, query: Query) -> list[str]:
    names = dict.fromkeys((*query.observed, *names_in(*query.events)))
    return [name for name in names if name in model.variables]


def _check_likelihood(model: Model, query: Query) -> None:
    data = _data_of(model, query)
    if not data:
        observed = next(reversed(list(model.variables)), "x")
        example = f"{query.ask.head}({', '.join(map(source, query.targets))} | {observed} = ...)"
        raise InputError(f"{query.ask.head} needs data", f"Name them after the bar: {example}", query.ask.at)
    behind = symbols_behind(model, data) | {*names_in(*query.events, *query.values.values())}
    for target in query.targets:
        if query.kind == "mle" and isinstance(target, tree.Name) and target.text in query.values:
            cause = f"{target.text} is both estimated and given a value"
            raise InputError(cause, "Keep one of the two.", query.ask.at)
        if behind.isdisjoint(names_in(target)):
            raise _cut_off(model, query, source(target), data, "")


def _check_posterior(model: Model, query: Query) -> None:
    """Asking whether one die tells of another is fine. A prior that its data ignore is a slip."""
    targets = [name for name in names_in(*query.targets) if name in model.variables]
    data, linked = _data_of(model, query), _linked(model, query, targets)
    for name in (name for name in data if targets and name not in linked):
        if model.variables[name].parents and not linked.isdisjoint(data):
            continue  # a second experiment, with a prior of its own
        is_prior_ignored = linked.isdisjoint(data) and _is_parameter(model, query, targets[0], name)
        if is_prior_ignored or _has_stray_symbol(model, query, targets[0], name):
            escape = (
                f" If they are meant to be independent, {name} changes nothing: leave it out of the query."
            )
            raise _cut_off(model, query, in_prose(targets, "or"), [name], escape)


def _linked(model: Model, query: Query, targets: list[str]) -> set[str]:
    """The names that a chain of dependence joins to the targets, among those that bear on the query."""
    estimated = {*names_in(*query.targets)} - {*model.variables, *model.constants, *model.declared}
    ties = [
        {*names_in(event)} & model.variables.keys()
        for event in (*query.events, *query.summaries, *model.assumptions)
        if not isinstance(event, Ask)
    ]
    for name in ancestors(model, {*targets, *_data_of(model, query)}.union(*ties)):
        variable = model.variables[name]
        ties.append({name, *variable.parents, *estimated.intersection(names_in(variable.distribution))})
    ties_of: dict[str, list[set[str]]] = {}
    for tie in ties:
        for name in tie:
            ties_of.setdefault(name, []).append(tie)
    linked, waiting = set[str](), [*targets, *estimated]
    while waiting:
        if (name := waiting.pop()) not in linked:
            linked.add(name)
            waiting += (other for tie in ties_of.get(name, ()) for other in tie)
    return linked


def _is_parameter(model: Model, query: Query, target: str, observed: str) -> bool:
    """Whether the target looks like a parameter of the data, and not like another draw beside them."""
    one, other = model.variables[target], model.variables[observed]
    letter = lettered(target)
    families = [FAMILIES[family] for family in _families(other) if family in FAMILIES]
    is_role = (len(target) > 2 or target == "p") and any(family.role_called(target) for family in families)
    if is_role or (letter and letter.letter in LETTERS and _families(one) != _families(other)):
        return True
    is_of_sample = other.index is not None and one.index is None
    return not one.discrete and (query.kind in _ABOUT_A_PARAMETER or is_of_sample or target in LETTERS)


def _has_stray_symbol(model: Model, query: Query, target: str, observed: str) -> bool:
    """Whether a symbol with no value stands where a name that would link the two may have been meant."""
    one, other = model.variables[target], model.variables[observed]
    own, theirs = symbols_behind(model, [target]), symbols_behind(model, [observed])
    free = set(valueless(model, [query]))
    in_target, in_data = free & (own - theirs), free & (theirs - own)
    if in_target and any(not model.variables[name].discrete for name in ancestors(model, other.parents)):
        return True
    are_alike = (one.yes_no and other.yes_no) or (in_target and _families(one) == _families(other))
    return bool(in_data) and not are_alike


def _families(variable: Variable) -> set[str]:
    return {leaf.family for leaf in tree.leaves(variable.distribution) if isinstance(leaf, Dist)}


def _cut_off(model: Model, query: Query, target: str, data: list[str], escape: str) -> InputError:
    free = [name for name in valueless(model, [query]) if name not in names_in(*query.targets)]
    if spare := [name for name in free if name in symbols_behind(model, data)]:
        remedy = f"Did you mean {target} where the model has {in_prose(spare, 'or')}?"
    elif spare := [name for name in free if name in symbols_behind(model, names_in(*query.targets))]:
        remedy = f"Check whether {in_prose(spare, 'or')} is meant to be another name of the model."
    else:
        remedy = f"Use {target} in the distribution of {data[0]}."
    subject = f"the distribution of {in_prose(data)}" if data[1:] else data[0]
    cause = f"{subject} does not depend on {target}, so the data say nothing about it"
    return InputError(cause, remedy + escape, query.ask.at)

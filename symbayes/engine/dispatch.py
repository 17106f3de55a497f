"""Which method a problem needs. Each is imported only when it is."""

from collections.abc import Callable, Iterator
from dataclasses import replace
from functools import lru_cache
from importlib import import_module

from symbayes.derivation import Derivation, Note
from symbayes.engine.events import NeedsNumbers
from symbayes.engine.lettering import in_letters
from symbayes.errors import Refusal
from symbayes.model.problems import relevant
from symbayes.model.structure import Model, Problem, Query
from symbayes.notation import tree
from symbayes.notation.latex import math
from symbayes.notation.plain import unicode
from symbayes.notation.tree import names_in

_ABOUT_THE_LIKELIHOOD = ("mle", "map", "likelihood", "log_likelihood")
_MOST_INTEGRALS = 4
_GIVE_MORE = "Give the data as a list, or add to the summary."


def derive(problem: Problem) -> Derivation:
    """The derivation, not yet confirmed. Use `solving.solve` for anything that will be shown."""
    name = _method(problem.model, problem.query)
    method: Callable[[Problem], Derivation] = import_module(f"symbayes.engine.{name}.queries").derive
    counted = [summary for summary in problem.summaries if isinstance(summary.args[0], tree.Relation)]
    if counted and name != "discrete":
        remedy = "Declare the count as a variable of its own: k ~ Binomial(n, the chance of one such draw)."
        raise Refusal(f"the likelihood of {unicode(counted[0])} cannot be derived", remedy, counted[0].at)
    summarized = set(names_in(*problem.summaries)) & problem.model.variables.keys() - problem.values.keys()
    summarized -= {part.text for part in problem.query.ask.given if isinstance(part, tree.Name)}
    try:
        derivation = in_letters(problem, method) if name in ("posteriors", "maxima") else method(problem)
    except NeedsNumbers as refusal:
        if summarized:
            raise Refusal(f"{refusal.cause}, or the summary is not sufficient", _GIVE_MORE) from None
        raise
    if summarized and (exact := derivation.answer.exact) and not problem.query.kind.endswith("likelihood"):
        for part in tree.walk(exact):
            if isinstance(part, tree.Big | tree.Call) and summarized & set(names_in(part)):
                raise Refusal(f"the summary is not sufficient: the answer needs {unicode(part)}", _GIVE_MORE)
    notes = tuple(_opening_notes(problem, derivation))
    return replace(derivation, items=(*notes, *derivation.items)) if notes else derivation


def _opening_notes(problem: Problem, derivation: Derivation) -> Iterator[Note]:
    """What the working uses that the model does not spell out."""
    model = problem.model
    for line in model.shifted:
        yield Note(f"Adding to the noise moves its distribution, so {math(line)}.")
    for sample in filter(model.count_of, problem.query.observed):
        count = model.count_of(sample) or ""
        if count == f"n_{sample}" and count in names_in(*(step.right for step in derivation.steps)):
            yield Note(f"{math(tree.Name(count))} is the number of values of {math(tree.Name(sample))}.")


@lru_cache(maxsize=1024)
def _method(model: Model, query: Query) -> str:
    variables = [model.variables[name] for name in relevant(model, query)]
    hidden = [variable for variable in variables if variable.name not in query.observed]
    parents = {parent for variable in variables for parent in variable.parents}
    distributions = [variable.distribution for variable in variables]
    linear = any(
        (isinstance(part, tree.Call) and part.name == "dot")
        or (isinstance(part, tree.Dist) and part.family == "MultivariateNormal")
        for distribution in distributions
        for part in tree.walk(distribution)
    )
    weights = any(
        variable.index and not variable.discrete and variable.name in parents for variable in hidden
    )
    classes = (
        hidden
        and all(variable.discrete for variable in hidden)
        and model.variables.keys() >= set(names_in(*query.targets)) - model.labels
    )
    # One integral after another is too slow for a long chain, and cannot follow a sum of unknowns.
    combination = all(isinstance(dist, tree.Dist) and dist.family == "Normal" for dist in distributions) and (
        (query.kind in ("posterior", "interval", "E", "Var") and len(hidden) > _MOST_INTEGRALS)
        or (query.kind in ("posterior", "interval") and _variables_in(model, query.targets[0]) > 1)
        or (query.kind in ("E", "Var") and _variables_in(model, query.targets[0]) > 2)
    )
    if query.kind in ("loss", "penalty") or (linear and not classes) or weights or combination:
        return "regression"
    if query.kind in _ABOUT_THE_LIKELIHOOD:
        targets = [model.variables.get(name) for name in names_in(*query.targets)]
        if not all(target and target.discrete for target in targets):
            return "maxima"
    return "discrete" if all(variable.discrete for variable in hidden) else "posteriors"


def _variables_in(model: Model, target: tree.Node) -> int:
    return len(model.variables.keys() & names_in(target))

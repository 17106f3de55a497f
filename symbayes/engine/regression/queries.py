"""Which working a question about weights needs."""

from contextlib import suppress

from symbayes.derivation import Derivation
from symbayes.engine.maxima import queries as maxima
from symbayes.engine.maxima.plans import unknowns_of
from symbayes.engine.regression import penalties, posteriors, ridge
from symbayes.engine.regression.covariance import estimated_covariance
from symbayes.engine.regression.gaussian import NotLinear, is_normal
from symbayes.engine.regression.unknown_noise import with_unknown_noise
from symbayes.errors import Refusal
from symbayes.model.problems import relevant
from symbayes.model.shapes import axes_of
from symbayes.model.structure import Problem
from symbayes.notation.tree import Name, Relation, names_in


def derive(problem: Problem) -> Derivation:
    model, query = problem.model, problem.query
    if query.kind in ("likelihood", "log_likelihood"):
        return maxima.derive(problem)
    if query.kind in ("loss", "penalty"):
        return (penalties.loss if query.kind == "loss" else penalties.penalty)(problem, unknowns_of(problem))
    estimated = unknowns_of(problem) if query.kind in ("mle", "map") else ()
    if any(len(axes_of(model).get(name, ())) > 1 for name in estimated):
        return estimated_covariance(problem, estimated)
    is_whole_map = query.kind != "map" or all(isinstance(target, Name) for target in query.targets)
    if not is_whole_map and not _is_all_normal(problem, estimated):
        cause = "the mode of one weight, or of a function of them, is not that of the whole list"
        raise Refusal(cause, f"Ask for map({estimated[0]} | ...).")
    if estimated and is_whole_map and (fit := ridge.fit_of(model, query, estimated)):
        return ridge.fitted(problem, fit, estimated)
    if query.kind in posteriors.KINDS and _is_all_normal(problem, estimated):
        with suppress(NotLinear):
            return posteriors.answered(problem, estimated)
    if estimated and is_whole_map:
        from symbayes.engine.regression.descent import searched

        return searched(problem, estimated)
    if found := with_unknown_noise(problem):
        return found
    raise Refusal(
        f"{query.kind} is derived for a list of unknowns only if all is Normal, linear and of known spread",
        "Ask for map(...), which needs no integral.",
    )


def _is_all_normal(problem: Problem, estimated: tuple[str, ...]) -> bool:
    model, query = problem.model, problem.query
    variables = [model.variables[name] for name in relevant(model, query)]
    unknowns = {*estimated, *(variable.name for variable in variables if variable.name not in query.observed)}
    counted = (v for v in variables if query.kind != "mle" or v.name not in estimated)
    is_exact = query.kind in ("posterior", "E", "Var", "interval", "P") and all(
        isinstance(event, Relation) and event.operators == ("=",) for event in query.events
    )
    is_narrowed = (query.events and not is_exact) or not unknowns.isdisjoint(names_in(*model.assumptions))
    return not is_narrowed and all(is_normal(variable, unknowns) for variable in counted)

"""Which method a problem needs. Each is imported only when it is."""

from collections.abc import Mapping
from functools import lru_cache, partial
from importlib import import_module

from symbayes.answer import Answer
from symbayes.engine.forms import Form, Method, form_of
from symbayes.engine.lettering import Lettering
from symbayes.errors import NeedsNumbers, Refusal, Unsupported
from symbayes.expr import tree
from symbayes.expr.plain import unicode
from symbayes.expr.tree import names_in
from symbayes.model.problems import relevant
from symbayes.model.structure import Model, Problem, Query, Variable
from symbayes.plan.rule import Solution

_MOST_INTEGRALS = 4
_MOST_VARIABLES = {"posterior": 1, "interval": 1, "E": 2, "Var": 2}
"""In a target that integration can follow, for each query."""
_GIVE_MORE = "Give the data as a list, or add to the summary."


class Engine:
    """Solves problems, with one `Method` for each form that it has met."""

    def __init__(self) -> None:
        self._methods: dict[Form, Method] = {}
        self._lettering = Lettering()

    def solve(self, problem: Problem) -> Solution:
        """The solution, not yet confirmed. Use `solving.Solver` for anything that will be shown."""
        name = _choose_method(problem.model, problem.query)
        counted = [summary for summary in problem.summaries if isinstance(summary.args[0], tree.Relation)]
        if counted and name != "discrete":
            cause = f"the likelihood of {unicode(counted[0])} cannot be derived"
            remedy = (
                "Declare the count as a variable of its own: k ~ Binomial(n, the chance of one such draw)."
            )
            raise Unsupported(cause, remedy, counted[0].at)
        summarized = _known_only_by_summaries(problem)
        solve = partial(self._solve_by, name)
        try:
            solution = (
                self._lettering.solve(problem, solve) if name in ("posteriors", "maxima") else solve(problem)
            )
        except NeedsNumbers as refusal:
            if summarized:
                raise Unsupported(f"{refusal.cause}, or the summary is not sufficient", _GIVE_MORE) from None
            raise
        if summarized and solution.answer.exact and not problem.query.kind.endswith("likelihood"):
            _require_sufficient(solution.answer.exact, summarized)
        return solution

    def combine(self, problem: Problem, answers: Mapping[tree.Ask, Answer]) -> Solution:
        """The solution of a derived query, from the answers to its parts."""
        from symbayes.engine.queries.definitions import solve_by_definition  # it needs sympy

        return solve_by_definition(problem, answers)

    def _solve_by(self, name: str, problem: Problem) -> Solution:
        form = form_of(problem)
        if form not in self._methods:
            module = import_module(f"symbayes.engine.{name}.queries")
            self._methods[form] = module.METHOD(form)
        return self._methods[form].solve(problem)


def _known_only_by_summaries(problem: Problem) -> set[str]:
    """The samples that have a summary, and are neither listed nor observed in symbols."""
    summarized = set(names_in(*problem.summaries)) & problem.model.variables.keys() - problem.values.keys()
    return summarized - {part.text for part in problem.query.ask.given if isinstance(part, tree.Name)}


def _require_sufficient(answer: tree.Node, summarized: set[str]) -> None:
    for part in tree.walk(answer):
        if isinstance(part, tree.Reduction | tree.Call) and summarized & set(names_in(part)):
            raise Refusal(f"the summary is not sufficient: the answer needs {unicode(part)}", _GIVE_MORE)


@lru_cache(maxsize=1024)
def _choose_method(model: Model, query: Query) -> str:
    """The name of the package that solves this query."""
    variables = [model.variables[name] for name in relevant(model, query)]
    hidden = [variable for variable in variables if variable.name not in query.observed]
    if (
        query.kind in ("loss", "penalty")
        or (_is_linear(variables) and not _asks_for_a_class(model, query, hidden))
        or _has_weights(variables, hidden)
        or _combines_normals(model, query, variables, hidden)
    ):
        return "regression"
    if query.traits.has_unknowns and not _has_discrete_targets(model, query):
        return "maxima"
    if all(variable.discrete for variable in hidden):
        return "discrete"
    return "posteriors"


def _is_linear(variables: list[Variable]) -> bool:
    """Whether there is a linear predictor, or a Normal vector."""
    for variable in variables:
        for part in tree.walk(variable.distribution):
            match part:
                case tree.Call("dot") | tree.Dist("MultivariateNormal"):
                    return True
    return False


def _asks_for_a_class(model: Model, query: Query, hidden: list[Variable]) -> bool:
    """Whether only discrete variables are unknown, as when a fitted classifier labels an example."""
    if not hidden or not all(variable.discrete for variable in hidden):
        return False
    return model.variables.keys() >= set(names_in(*query.targets)) - model.labels


def _has_weights(variables: list[Variable], hidden: list[Variable]) -> bool:
    """Whether something depends on a list of continuous unknowns."""
    parents = {parent for variable in variables for parent in variable.parents}
    return any(variable.index and not variable.discrete and variable.name in parents for variable in hidden)


def _combines_normals(model: Model, query: Query, variables: list[Variable], hidden: list[Variable]) -> bool:
    """One integral after another is too slow for a long chain, and cannot follow a sum of unknowns."""
    distributions = (variable.distribution for variable in variables)
    if not all(isinstance(dist, tree.Dist) and dist.family == "Normal" for dist in distributions):
        return False
    if query.kind not in _MOST_VARIABLES:
        return False
    is_a_long_sum = _variables_in(model, query.targets[0]) > _MOST_VARIABLES[query.kind]
    return is_a_long_sum or len(hidden) > _MOST_INTEGRALS


def _has_discrete_targets(model: Model, query: Query) -> bool:
    targets = (model.variables.get(name) for name in names_in(*query.targets))
    return all(target and target.discrete for target in targets)


def _variables_in(model: Model, target: tree.Node) -> int:
    return len(model.variables.keys() & names_in(target))

"""Which method a problem needs. Each is imported only when it is."""

from collections.abc import Mapping
from functools import lru_cache, partial
from importlib import import_module

from symbayes.answer import Answer
from symbayes.distributions.capabilities import is_joint_gaussian, is_scalar_gaussian
from symbayes.engine.events import NeedsNumbers
from symbayes.engine.forms import Form, Method, form_of
from symbayes.engine.lettering import Lettering
from symbayes.errors import Refusal, Unsupported
from symbayes.expr import tree
from symbayes.expr.plain import unicode
from symbayes.expr.tree import names_in
from symbayes.model.problems import relevant
from symbayes.model.structure import Model, Problem, Query
from symbayes.plan.rule import Solution

_ABOUT_THE_LIKELIHOOD = ("mle", "map", "likelihood", "log_likelihood")
_MOST_INTEGRALS = 4
_GIVE_MORE = "Give the data as a list, or add to the summary."


class Engine:
    """Solves problems, with one `Method` for each form that it has met."""

    def __init__(self) -> None:
        self._methods: dict[Form, Method] = {}
        self._lettering = Lettering()

    def solve(self, problem: Problem) -> Solution:
        """The solution, not yet confirmed. Use `solving.Solver` for anything that will be shown."""
        name = _method(problem.model, problem.query)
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
def _method(model: Model, query: Query) -> str:
    variables = [model.variables[name] for name in relevant(model, query)]
    hidden = [variable for variable in variables if variable.name not in query.observed]
    parents = {parent for variable in variables for parent in variable.parents}
    distributions = [variable.distribution for variable in variables]
    linear = any(
        (isinstance(part, tree.Call) and part.name == "dot") or is_joint_gaussian(part)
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
    combination = all(map(is_scalar_gaussian, distributions)) and (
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

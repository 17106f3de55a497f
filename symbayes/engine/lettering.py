"""Letters for the numbers in a textbook model, so that Beta(2, 2) is worked as Beta(a, b) first."""

from collections.abc import Callable
from dataclasses import replace

from symbayes.distributions.catalogue import FAMILIES
from symbayes.errors import Refusal
from symbayes.expr.build import rational
from symbayes.expr.tree import Dist, Keyword, Name, Node, names_in
from symbayes.model.distributions import standardized
from symbayes.model.problems import relevant
from symbayes.model.structure import Model, Problem, Query, Variable
from symbayes.plan.letters import NameArgument
from symbayes.plan.rule import InGeneral, Solution, rules_in

_LETTERS = {"shape": "a", "rate": "b", "scale": "b", "minimum": "m", "mean": "m", "location": "m"} | {
    "variance": "v",
    "sd": "sigma",
    "precision": "tau",
}
_OF_THE_PRIOR = ("v", "sigma", "tau")
"""These would mean the data's own, so a prior's has the subscript 0."""
_WITH_THE_PRIOR = ("posterior", "map", "E", "Var", "P", "odds", "log_odds", "interval", "evidence", "decide")


class Lettering:
    """Keeps the lettered model for each query, so that its versions are all of one form."""

    def __init__(self) -> None:
        self._models: dict[tuple[Model, Query], tuple[Model, InGeneral]] = {}

    def solve(self, problem: Problem, solve: Callable[[Problem], Solution]) -> Solution:
        """The solution with letters for the model's numbers, if that gives a working in symbols."""
        key = problem.model, problem.query
        if key not in self._models:
            self._models[key] = _lettered(*key)
        model, naming = self._models[key]
        letters = {rule.letter.text: rule.value for rule in naming.plan if isinstance(rule, NameArgument)}
        # An answer that keeps symbols would only be cluttered by more.
        if not letters or not _is_numeric(problem):
            return solve(problem)
        try:
            solution = solve(replace(problem, model=model, values={**problem.values, **letters}))
        except Refusal:
            return solve(problem)
        if not any(isinstance(rule, InGeneral) for rule in rules_in(solution.plan)):
            return solve(problem)
        return replace(solution, plan=(naming, *solution.plan))


def _is_numeric(problem: Problem) -> bool:
    model, query = problem.model, problem.query
    used = names_in(*(model.variables[name].distribution for name in relevant(model, query)))
    needed = {*query.observed, *(name for name in used if name in model.symbols)}
    return needed <= {*problem.values, *names_in(*query.targets, *problem.summaries)}


def _lettered(model: Model, query: Query) -> tuple[Model, InGeneral]:
    """The model with letters, and the rules that name them.

    Only one prior and its data get letters: in a larger model, more of them would not help a reader.
    """
    variables = [model.variables[name] for name in relevant(model, query)]
    parents = {parent for variable in variables for parent in variable.parents}
    plain = all(isinstance(v.distribution, Dist) and v.distribution.family in FAMILIES for v in variables)
    if len(parents) > 1 or not (plain and query.observed) or query.events or model.assumptions:
        return model, InGeneral(())
    if any(not isinstance(summary.args[0], Name) for summary in query.summaries):
        return model, InGeneral(())  # sum((x − 2)²) would not be recognized as sum((x − m)²)
    taken = {*model.variables, *model.symbols, *model.counts, *model.formulas, *names_in(query.ask)}
    named: list[NameArgument] = []
    changed = dict(model.variables)
    for variable in variables:
        if variable.name in query.observed or (variable.name in parents and query.kind in _WITH_THE_PRIOR):
            changed[variable.name] = _with_letters(variable, variable.name in parents, taken, named)
    letters = [rule.letter.text for rule in named]
    return replace(model, variables=changed, symbols=(*model.symbols, *letters)), InGeneral(tuple(named))


def _with_letters(variable: Variable, is_prior: bool, taken: set[str], named: list[NameArgument]) -> Variable:
    dist = variable.distribution
    assert isinstance(dist, Dist)

    def lettered(role: str, value: Node) -> Node:
        letter = _LETTERS.get(role, role)
        if (is_prior and letter in _OF_THE_PRIOR) or letter in taken:
            letter += "_0"
        if not rational(value) or letter in taken or (len(role) > 1 and role not in _LETTERS):
            return value
        taken.add(letter)
        named.append(NameArgument(Name(letter), value, role, Name(variable.name), is_prior))
        return Name(letter)

    args = tuple(
        replace(arg, value=lettered(arg.name, arg.value)) if isinstance(arg, Keyword) else lettered(role, arg)
        for role, arg in zip(FAMILIES[dist.family].parameters, dist.written or dist.args, strict=True)
    )
    return replace(variable, distribution=standardized(Dist(dist.family, args), Name(variable.name)))

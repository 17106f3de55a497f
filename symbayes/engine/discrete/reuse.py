"""What the problems of one form share: their laws in symbols, and their general plans."""

from collections.abc import Callable, Hashable, Iterable, Iterator
from functools import cache, partial

from symbayes.distributions.densities import choice_items, stated_ratio, success_probability, support_of
from symbayes.engine.discrete.general import GeneralPlan, generalize
from symbayes.engine.discrete.weights import Numbers
from symbayes.engine.discrete.working import GeneralLaws, Working
from symbayes.engine.forms import Form
from symbayes.expr import tree
from symbayes.expr.length import count_parts
from symbayes.expr.plain import source
from symbayes.expr.tree import Dist, Node, names_in
from symbayes.model.problems import relevant
from symbayes.model.structure import Problem
from symbayes.plan.rule import Rule

_MOST_VARIANTS = 256
_MOST_PLANS_OF_A_VARIANT = 8
_MOST_STATES_KEPT = 2000


def _case_formulas(form: Form, variables: Iterable[str]) -> Iterator[Node]:
    """The formulas that decide which cases there are, in the query and in these variables."""
    model, query = form.model, form.query
    yield from (*query.targets, *query.events, *query.summaries)
    yield from (node for node in model.assumptions if not model.variables.keys().isdisjoint(names_in(node)))
    for distribution in (model.variables[name].distribution for name in variables):
        yield from (leaf for leaf in tree.leaves(distribution) if not isinstance(leaf, Dist))
        for part in tree.walk(distribution):
            if isinstance(part, tree.IfElse):
                yield part.condition
            elif items := choice_items(part):
                yield from (item.outcome if isinstance(item, tree.Weighted) else item for item in items)
            elif evidence := stated_ratio(part):
                yield evidence[0]
            elif isinstance(part, Dist) and (support := support_of(part)):
                yield from (support.low, support.high)


def _has_fixed_cases(form: Form) -> bool:
    """Whether the cases are the same for all values of the symbols."""
    formulas = list(_case_formulas(form, relevant(form.model, form.query)))
    has_statistic = any(isinstance(part, tree.Call) for node in formulas for part in tree.walk(node))
    return not has_statistic and set(names_in(*formulas)).isdisjoint(form.model.symbols)


def _structural_names(form: Form) -> set[str]:
    """The names that do more than give a probability, a weight or a likelihood ratio."""
    model, query = form.model, form.query
    formulas = [*_case_formulas(form, model.variables), *query.summaries.values()]
    for variable in model.variables.values():
        for law in tree.leaves(variable.distribution):
            if not (success_probability(law) or choice_items(law) or stated_ratio(law)):
                formulas.append(law)
    return {*names_in(*formulas), *query.observed, *model.counts.values()}


class SharedWork:
    """Problems are of one variant if they differ only in the values of the `free` symbols.

    A plan is generalized only once a second problem of its variant is met.
    """

    def __init__(self, form: Form) -> None:
        self.laws: GeneralLaws | None = {} if _has_fixed_cases(form) else None
        variables, structural = form.model.variables, _structural_names(form)
        used = names_in(*(variable.distribution for variable in variables.values()))
        self._free = frozenset(used) & form.known - structural - variables.keys()
        yes_no = {name for name, value in form.structure if name in variables and variables[name].yes_no}
        self._structural = sorted(structural & form.known - yes_no)
        self._plans: dict[Hashable, list[Callable[[], GeneralPlan[Rule] | None]]] = {}

    def variant(self, problem: Problem, numbers: Numbers) -> Hashable | None:
        """All that may shape a problem's plan and that no guard tests; None if it can share no plan."""
        values = problem.values
        if any(type(value) is not tree.Num and names_in(value) for value in values.values()):
            return None
        lengths = [count_parts(values[name]) for name in self._free]  # a long formula gets its own line
        return numbers.in_decimals, *lengths, *[source(values[name]) for name in self._structural]

    def recall(self, key: Hashable, numbers: Numbers) -> Rule | None:
        """The rule for these numbers, if a plan that is kept under the key holds for them."""
        for general in self._plans.get(key, ()):
            if (plan := general()) and (rule := plan.evaluate(numbers)):
                return rule
        return None

    def keep(self, key: Hashable, rule: Rule, working: Working) -> None:
        """Keep the plan if it is small and all in fractions."""
        numbers, states = working.numbers, sum(map(len, working.network.joints.values()))
        in_fractions = numbers.exact and not (
            numbers.symbolic or numbers.irrational_terms or numbers.conditions
        )
        if not in_fractions or states > _MOST_STATES_KEPT:
            return
        if key not in self._plans and len(self._plans) == _MOST_VARIANTS:
            return
        plans = self._plans.setdefault(key, [])
        if len(plans) < _MOST_PLANS_OF_A_VARIANT:
            plans.append(cache(partial(generalize, rule, working, self._free)))

"""A problem laid out for solving: its sites, what is given, and what is asked about."""

from fractions import Fraction
from functools import lru_cache

from symbayes.engine.discrete.ceilings import set_ceilings
from symbayes.engine.discrete.facts import TRUTHS, Fact, Facts, scope_of, written
from symbayes.engine.discrete.grounding import Grounder
from symbayes.engine.discrete.probability import Solver
from symbayes.engine.discrete.quantity import Quantity
from symbayes.engine.discrete.sheet import Sheet
from symbayes.engine.discrete.sites import Endless
from symbayes.engine.discrete.weights import Numbers, Weight
from symbayes.engine.discrete.wording import Wording
from symbayes.engine.discrete.workings import impossible
from symbayes.errors import Refusal
from symbayes.families.densities import support_of
from symbayes.model.problems import relevant
from symbayes.model.structure import ABOUT_EVENTS, Model, Problem, Query
from symbayes.notation import tree
from symbayes.notation.build import ONE
from symbayes.notation.tree import Dist, Name, Node, names_in


@lru_cache(maxsize=1024)
def _has_fixed_cases(model: Model, query: Query) -> bool:
    """Whether the cases are the same for all values of the symbols."""
    distributions = [model.variables[name].distribution for name in relevant(model, query)]
    shaping: list[Node] = [*query.targets, *query.events, *query.summaries]
    shaping += [node for node in model.assumptions if not model.variables.keys().isdisjoint(names_in(node))]
    shaping += [leaf for node in distributions for leaf in tree.leaves(node) if not isinstance(leaf, Dist)]
    for part in (part for node in distributions for part in tree.walk(node)):
        if isinstance(part, tree.IfElse):
            shaping.append(part.condition)
        elif isinstance(part, Dist) and part.family == "Choice":
            shaping += [item.outcome if isinstance(item, tree.Weighted) else item for item in part.args]
        elif isinstance(part, Dist) and part.family == "Evidence":
            shaping.append(part.args[0])
        elif isinstance(part, Dist) and (support := support_of(part)):
            shaping += [support.low, support.high]
    statistics = any(isinstance(part, tree.Call) for node in shaping for part in tree.walk(node))
    return not statistics and set(names_in(*shaping)).isdisjoint(model.symbols)


def _is_spelt_out(fact: Fact) -> bool:
    """Whether what is written for it says all, with no need of the problem's data."""
    by_name = fact.part_of is not None and isinstance(fact.part_of[0], Name)
    return not by_name and (fact.test is not None or isinstance(fact.outcome, Fraction | str))


class Question:
    """It is about an `event`, or about the `grounded` targets.

    For `independent`, the sites given by name alone are `free`: each of their outcomes is given in turn.
    """

    def __init__(self, problem: Problem, numbers: Numbers) -> None:
        self.problem, query = problem, problem.query
        grounder = Grounder(problem, numbers)
        self.given: Facts = grounder.conditions()
        self.event: Facts = ()
        self.grounded: tuple[Node, ...] = ()
        self.free: tuple[str, ...] = ()
        if query.kind == "evidence":
            self.event, self.given = self.given, ()
        elif query.kind in ABOUT_EVENTS:
            self.event = tuple(fact for target in query.targets for fact in grounder.facts(target))
        else:
            self.grounded = tuple(map(grounder.grounded, query.targets))
        if query.kind == "independent":
            self.free = tuple(
                f.scope[0] for f in self.given if isinstance(f.shown, Name) and f.shown in query.ask.given
            )
            self.given = tuple(fact for fact in self.given if fact.scope[0] not in self.free)
        self.targets = tuple(
            Fact(grounder.scope(x), None, x if isinstance(x, TRUTHS) else ONE, x) for x in self.grounded
        )
        set_ceilings(grounder.network, (*self.event, *self.targets), self.given)
        general = _has_fixed_cases(problem.model, query) and all(map(_is_spelt_out, self.event + self.given))
        self.solver = Solver(grounder.network, Sheet(query, numbers, general), Wording(problem.words))
        self._check_ratios()

    def _check_ratios(self) -> None:
        """An `Evidence` has a likelihood ratio for being seen, and nothing else is known about it."""
        seen = {fact.scope[0] for fact in self.given if fact.outcome == 1}
        seen -= set(scope_of((*self.event, *self.targets)))
        for key, site in self.solver.network.sites.items():
            if site.ratio_only and key not in seen:
                cause = f"{key} is known only by its likelihood ratio, so it can only be given as seen"
                raise Refusal(cause, f"Give both of its rates: {key} ~ Bernoulli(0.4 if ... else 0.05).")

    def check_possible(self) -> None:
        try:
            if self.given and not self.solver.total(self.given):
                raise impossible(written(self.given))
        except Endless:
            return  # the series will find out

    def totals(self) -> list[Weight]:
        """Sums that between them reach every site."""
        return [self.solver.total(facts) for facts in (self.given, (*self.event, *self.targets, *self.given))]

    def quantity(self, *positions: int) -> Quantity:
        """All the targets, or those at some positions."""
        chosen = positions or range(len(self.grounded))
        shown = (self.solver.numbers.plain.filled(self.problem.query.targets[k]) for k in chosen)
        return Quantity(self.solver, tuple(shown), tuple(self.grounded[k] for k in chosen))

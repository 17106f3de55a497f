"""What a query such as E(...) or posterior(...) is about, and the table of its distribution."""

from fractions import Fraction
from functools import partial

from symbayes.engine.algebra.relations import negated
from symbayes.engine.discrete import tables
from symbayes.engine.discrete.facts import TRUTHS, Facts, fixed_by, written
from symbayes.engine.discrete.sites import Endless, Site
from symbayes.engine.discrete.weights import Assignment, Weight, largest
from symbayes.engine.discrete.working import Working
from symbayes.expr import tree
from symbayes.expr.build import relation
from symbayes.expr.tree import Ask, Dist, Name, Node
from symbayes.expr.untyped import Value
from symbayes.plan.discrete.tables import DistributionTable
from symbayes.plan.discrete.terms import Evaluated
from symbayes.plan.rule import Plan

Masses = dict[Value, Weight]
"""A weight for each outcome. Several quantities have tuples as outcomes."""


class Quantity:
    """One random quantity or several, as `shown` and in terms of sites. A plain one is just its sites."""

    def __init__(self, working: Working, shown: tuple[Node, ...], grounded: tuple[Node, ...]) -> None:
        self.working, self.shown, self.grounded = working, shown, grounded
        self.sites, self.numbers = working.network.sites, working.numbers
        self.keys = tuple(name for name in tree.names_in(*grounded) if name in self.sites)
        self.is_plain = grounded == tuple(map(Name, self.keys))

    @property
    def site(self) -> Site | None:
        """The one site that it is, if it is just that."""
        return self.sites[self.keys[0]] if self.is_plain and len(self.keys) == 1 else None

    def split(self) -> list["Quantity"]:
        """Each of the quantities alone."""
        return [Quantity(self.working, (x,), (y,)) for x, y in zip(self.shown, self.grounded, strict=True)]

    def masses(self, given: Facts, allow_tail: bool = False) -> Masses:
        """The probability of each outcome. With `allow_tail`, an event may treat a site's tail as one."""
        found: Masses = {}
        for case in self.working.cases(self.keys, given):
            state = fixed_by(case.facts)
            for key, value in state.items():
                if self.sites[key].is_tail(value) and (not allow_tail or Name(key) in self.grounded):
                    raise Endless(self.sites[key])
            parts = tuple(map(Assignment(self.numbers, state).outcome, self.grounded))
            outcome = parts if parts[1:] else parts[0]
            found[outcome] = found[outcome] + case.weight if outcome in found else case.weight
        needs_order = not self.is_plain and all(isinstance(x, Fraction) for x in found)
        return dict(sorted(found.items())) if needs_order else found

    def stated_law(self, given: Facts) -> Dist | None:
        """A site's distribution, if the conditions fix its parents and say nothing else about it."""
        if (site := self.site) is None:
            return None
        bearing = self.working.network.bearing_on(self.keys, given)
        state = fixed_by(bearing)
        if len(state) != len(bearing) or state.keys() != set(site.parents) or not site.follows_its_law:
            return None
        assignment = Assignment(self.numbers, state)
        law = assignment.filled(site.law(assignment))
        return law if isinstance(law, Dist) else None

    def facts(self, outcome: Value) -> Facts:
        """That a plain quantity has this outcome."""
        return tuple(map(self.working.network.fact, self.keys, self._parts(outcome)))

    def ask(self, outcome: Value, given: Facts, sign: str = "=") -> Ask:
        """P(quantity = outcome | given), or the same with another sign."""
        events = map(partial(self._event, sign), self.shown, self.grounded, self._parts(outcome))
        return Ask("P", tuple(events), written(given))

    def entry(self, outcome: Value, given: Facts, weight: Weight) -> Evaluated:
        """The weight, which is the probability of the outcome, as a term."""
        name = self.ask(outcome, given)
        if self.is_plain:
            return self.working.entry(self.facts(outcome), given, weight, name)
        return self.numbers.evaluate(name, weight)

    def _parts(self, outcome: Value) -> tuple[Value, ...]:
        return tuple(outcome) if self.shown[1:] else (outcome,)

    def _event(self, sign: str, shown: Node, grounded: Node, outcome: Value) -> Node:
        site = self.sites.get(grounded.text) if isinstance(grounded, Name) else None
        if sign == "=" and (isinstance(grounded, TRUTHS) or (site and site.yes_no)):
            return shown if outcome else negated(shown)
        return relation(shown, sign, self.numbers.spelling(outcome))

    def likeliest(self, masses: Masses, given: Facts) -> Value:
        """The first of the most probable outcomes."""
        weights = list(masses.values())
        if not self.is_plain:
            return list(masses)[largest(weights)]
        return list(masses)[self.working.likeliest(self.working.cases(self.keys, given), weights, given)]

    def tabulate(self, given: Facts) -> tuple[Masses, Plan]:
        """The distribution, and its table: a Bayes table if evidence has changed it."""
        masses, plan = self.masses(given), tables.update_cases(self.working, self.keys, given)
        if self.is_plain:
            if plan:
                return masses, plan
            plan = self.working.probability(self.facts(self.likeliest(masses, given)), given).plan
        outcomes, weights = list(masses), list(masses.values())

        def row(k: int) -> tuple[Node, Evaluated]:
            return self.numbers.spelling(outcomes[k]), self.entry(outcomes[k], given, weights[k])

        return masses, (*plan, DistributionTable(self.shown, tables.excerpt(self.working, row, weights)))

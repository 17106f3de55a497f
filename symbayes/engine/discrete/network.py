"""A problem's sites, and what can be told about them from how they are linked."""

from collections.abc import Iterable

from symbayes.engine.algebra.relations import negated
from symbayes.engine.discrete.facts import Fact, Facts, fixed_by, scope_of, written
from symbayes.engine.discrete.sites import Site
from symbayes.engine.discrete.weights import Numbers, Weight
from symbayes.expr import tree
from symbayes.expr.build import ONE, ZERO, conjunction, relation
from symbayes.expr.tree import Ask, Name, Node
from symbayes.expr.untyped import Value

Weights = dict[tuple[Value, ...], Weight]

_YES, _NO = tree.Num(ONE.value, "yes"), tree.Num(ZERO.value, "no")


class Network:
    """`sites` lists parents before children."""

    def __init__(self, numbers: Numbers) -> None:
        self.numbers = numbers
        self.sites: dict[str, Site] = {}
        self.joints: dict[tuple[Facts, tuple[str, ...]], Weights] = {}

    def fact(self, key: str, outcome: Value) -> Fact:
        site = self.sites[key]
        subject = site.name
        if site.yes_no and outcome in (0, 1):
            shown = subject if outcome else tree.Not(subject)
        elif site.is_tail(outcome):
            shown = relation(subject, ">=", self.numbers.spelling(outcome))
        else:
            shown = relation(subject, "=", self.numbers.spelling(outcome))
        return Fact((key,), outcome, None, shown)

    def names(self, keys: Iterable[str]) -> tuple[Node, ...]:
        return tuple(self.sites[key].name for key in keys)

    def opposite(self, event: Facts) -> Facts:
        (key, *others) = scope = scope_of(event)
        if not others and self.sites[key].yes_no and event[0].outcome in (0, 1):
            return (self.fact(key, 1 - event[0].outcome),)
        tests = (f.test or relation(Name(f.scope[0]), "=", self.numbers.spelling(f.outcome)) for f in event)
        return (Fact(scope, None, tree.Not(conjunction(tuple(tests))), negated(conjunction(written(event)))),)

    def ask(self, event: Facts, given: Facts) -> Ask:
        """P(event | given), or p(event | given) for a density."""
        if all(self.sites[key].discrete or fact.test for fact in event for key in fact.scope):
            return Ask("P", written(event), written(given))
        # Under a density's p, a bare name would stand for any outcome.
        return Ask("p", *(tuple(map(self._spelt_out, written(side))) for side in (event, given)))

    def _spelt_out(self, event: Node) -> Node:
        subject = event.operand if isinstance(event, tree.Not) else event
        if any(site.yes_no and site.shown == subject for site in self.sites.values()):
            return relation(subject, "=", _YES if subject is event else _NO)
        return event

    def ancestry(self, keys: Iterable[str]) -> list[str]:
        """These sites and all that they depend on, each as soon after its parents as can be."""
        order: dict[str, None] = {}
        waiting = [(key, False) for key in keys][::-1]
        while waiting:
            key, ready = waiting.pop()
            if ready:
                order[key] = None
            elif key not in order:
                waiting.append((key, True))
                waiting.extend((parent, False) for parent in self.sites[key].parents[::-1])
        return list(order)

    def has_likelihood(self, data: Facts) -> bool:
        """Whether more is known of the data than likelihood ratios."""
        return not any(self.sites[key].ratio_only for key in scope_of(data))

    def spare_letter(self, query: Node) -> Name:
        """A letter to sum over, which neither the model nor the query uses."""
        used = tree.names_in(query, *(site.distribution for site in self.sites.values()))
        taken = {*self.sites, *self.numbers.stated, *used}
        return next(Name(letter) for letter in (*"jmrstuv", "j_1") if letter not in taken)

    def downstream(self, event: Facts, given: Facts) -> Facts:
        """The conditions that are about the event's own sites, or what follows from them."""
        reached = set(scope_of(event))
        for key, site in self.sites.items():
            if not reached.isdisjoint(site.parents):
                reached.add(key)
        return tuple(fact for fact in given if not reached.isdisjoint(fact.scope))

    def bearing_on(self, keys: tuple[str, ...], given: Facts) -> Facts:
        """The conditions that the sites are not independent of, given the others (d-separation)."""
        fixed = fixed_by(given)
        if all(f.test is None and any(f.scope[0] in self.sites[key].parents for key in keys) for f in given):
            return given
        groups = [(key, *self.sites[key].parents) for key in self.ancestry((*keys, *scope_of(given)))]
        touching: dict[str, list[tuple[str, ...]]] = {}
        for group in (*groups, *(fact.scope for fact in given if fact.test)):
            for key in group:
                touching.setdefault(key, []).append(group)
        reached, waiting = set(keys), [key for key in keys if key not in fixed]
        while waiting:
            for group in touching[waiting.pop()]:
                waiting.extend(key for key in group if key not in reached and key not in fixed)
                reached.update(group)
        return tuple(
            fact
            for fact in given
            if any(key in reached and (fact.test is None or key not in fixed) for key in fact.scope)
        )

"""Where an endless list of outcomes can stop, because nothing tells the later ones apart."""

import math
from collections.abc import Iterable
from fractions import Fraction

from symbayes.distributions.densities import choice_items, family_of
from symbayes.engine.discrete.facts import Facts, fixed_by
from symbayes.engine.discrete.network import Network
from symbayes.engine.discrete.samples import Derived, Tally, Truncated
from symbayes.engine.discrete.weights import Assignment
from symbayes.expr import tree
from symbayes.expr.build import relation, terms_of
from symbayes.expr.tree import Dist, Name, Node, names_in


def truncate_sites(network: Network, asked: Facts, given: Facts) -> None:
    """Give each site the `truncation` that these facts allow."""
    for key, site in network.sites.items():
        if site.yes_no or not site.discrete or not any(map(_may_be_endless, tree.leaves(site.distribution))):
            continue
        search = _Search(network, key, given)
        uses = [
            fact.test or relation(Name(key), "=", network.numbers.spelling(fact.outcome))
            for fact in (*asked, *given)
            if key in fact.scope and (fact.test or isinstance(fact.outcome, Fraction | Node))
        ]
        uses += [search.as_used_by(other.key) for other in network.sites.values() if key in other.parents]
        site.truncation = search.highest([*uses, site.test] if isinstance(site, Truncated) else uses)
        if isinstance(site, Tally):
            site.draw.truncation = _Search(network, site.draw.key, given).highest([site.test])
        elif isinstance(site, Derived):
            site.draw.truncation = site.truncation


def _may_be_endless(leaf: Node) -> bool:
    items = choice_items(leaf)
    return isinstance(items[0], tree.Range) if items else isinstance(leaf, Dist)


class _Search:
    def __init__(self, network: Network, key: str, given: Facts) -> None:
        self.network, self.key, self.given = network, key, given

    def as_used_by(self, child: str) -> Node:
        """An observed `Choice(... except key)` only asks whether the site equals the others named."""
        own, numbers = Name(self.key), self.network.numbers
        distribution = self.network.sites[child].distribution
        match choice_items(distribution):
            case (tree.Range(low, high, without),) if own in without:
                assignment = Assignment(numbers, fixed_by(self.given))
                others = (assignment.filled(node) for node in (Name(child), low, *without) if node != own)
                return tree.Vector((high, *(relation(own, "=", other) for other in others)))
        return distribution

    def highest(self, uses: Iterable[Node]) -> int | None:
        """The largest number that the site is compared with; None if it is used in any other way."""
        highest = 0
        for node in uses:
            if node == Name(self.key):
                return None
            compares = isinstance(node, tree.Relation) and self.key in names_in(node)
            if (found := self._compared(node) if compares else self.highest(tree.children(node))) is None:
                return None
            highest = max(highest, found)
        return highest

    def _compared(self, comparison: Node) -> int | None:
        sides = [self.network.numbers.plain.outcome(side) for side in tree.children(comparison)]
        random = [side for side in sides if not isinstance(side, Fraction)]
        if len(random) > 1 or not all(map(self._is_count, terms_of(random[0]))):
            return None
        return max(math.floor(side) for side in sides if isinstance(side, Fraction))

    def _is_count(self, term: Node) -> bool:
        """Adding it can only make a sum larger."""
        site = self.network.sites.get(term.text) if isinstance(term, Name) else None
        if term == Name(self.key) or site is None:
            return term == Name(self.key)
        return site.discrete and all(map(family_of, tree.leaves(site.distribution)))

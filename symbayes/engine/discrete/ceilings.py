"""Where an endless list of outcomes can stop, because nothing tells the later ones apart."""

import math
from collections.abc import Iterable
from fractions import Fraction

from symbayes.engine.discrete.facts import Facts
from symbayes.engine.discrete.network import Network
from symbayes.engine.discrete.samples import Derived, Truncated
from symbayes.engine.discrete.sites import Site
from symbayes.families.catalogue import FAMILIES
from symbayes.notation import tree
from symbayes.notation.build import relation, terms_of
from symbayes.notation.tree import Dist, Name, Node, names_in


def set_ceilings(network: Network, facts: Facts) -> None:
    for key, site in network.sites.items():
        if not site.yes_no and site.discrete and any(map(_may_be_endless, tree.leaves(site.distribution))):
            uses = [
                fact.test or relation(Name(key), "=", network.numbers.spelling(fact.outcome))
                for fact in facts
                if key in fact.scope and (fact.test or isinstance(fact.outcome, Fraction | Node))
            ]
            uses += [other.distribution for other in network.sites.values() if key in other.parents]
            uses += [site.test] if isinstance(site, Truncated) else []
            site.ceiling = _highest(network, key, uses)
            if isinstance(site, Derived):
                own = getattr(site, "test", None)
                tally = own is not None and not isinstance(site, Truncated)
                site.draw.ceiling = _highest(network, site.draw.key, [own]) if own and tally else site.ceiling


def _may_be_endless(leaf: Node) -> bool:
    return isinstance(leaf, Dist) and (leaf.family != "Choice" or isinstance(leaf.args[0], tree.Range))


def _highest(network: Network, key: str, uses: Iterable[Node]) -> int | None:
    """The largest number that the site is compared with; None if it is used in any other way."""
    highest = 0
    for node in uses:
        if node == Name(key):
            return None
        if isinstance(node, tree.Relation) and key in names_in(node):
            sides = [network.numbers.plain.outcome(side) for side in node.operands]
            random = [side for side in sides if not isinstance(side, Fraction)]
            if len(random) > 1 or not all(_is_count(network, key, term) for term in terms_of(random[0])):
                return None
            found: int | None = max(math.floor(side) for side in sides if isinstance(side, Fraction))
        else:
            found = _highest(network, key, tree.children(node))
        if found is None:
            return None
        highest = max(highest, found)
    return highest


def _is_count(network: Network, key: str, term: Node) -> bool:
    site: Site | None = network.sites.get(term.text) if isinstance(term, Name) else None
    return term == Name(key) or (
        site is not None
        and site.discrete
        and all(isinstance(leaf, Dist) and leaf.family in FAMILIES for leaf in tree.leaves(site.distribution))
    )

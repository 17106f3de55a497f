"""Events, in the form that probabilities are taken of."""

from dataclasses import dataclass, field

from symbayes.expr import tree
from symbayes.expr.tree import Node
from symbayes.expr.untyped import Value
from symbayes.plan.discrete.calculations import Event

TRUTHS = tree.Relation | tree.And | tree.Or | tree.Not


@dataclass(frozen=True)
class Fact:
    """Either one site has this `outcome`, or the sites in `scope` pass the `test`.

    An entry of a long list has that list and its length as `part_of`, so that they can be written as one.
    """

    scope: tuple[str, ...]
    outcome: Value | None
    test: Node | None
    shown: Node = field(compare=False)
    part_of: tuple[Node, int] | None = field(default=None, compare=False)


Facts = tuple[Fact, ...]


def fixed_by(facts: Facts) -> dict[str, Value]:
    """The outcome of each site that the facts fix."""
    return {fact.scope[0]: fact.outcome for fact in facts if fact.test is None}


def scope_of(facts: Facts) -> tuple[str, ...]:
    return tuple({key: None for fact in facts for key in fact.scope})


def without(facts: Facts, others: Facts) -> Facts:
    return tuple(fact for fact in facts if fact not in others)


def written(facts: Facts) -> tuple[Node, ...]:
    """The facts as trees, with one for a long list of which they hold every entry."""
    present = [fact.part_of for fact in facts if fact.part_of]
    if not present:
        return tuple(fact.shown for fact in facts)
    complete = {part for part in set(present) if present.count(part) == part[1]}
    return tuple({f.part_of[0] if f.part_of and f.part_of in complete else f.shown: None for f in facts})


def event_of(facts: Facts) -> Event:
    return Event(tuple([fact.shown for fact in facts]), written(facts))

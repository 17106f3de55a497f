"""“As n → ∞, a → b” is lim a = b."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

from symbayes.checker.reading.document import Chain, ModelComment, Reading
from symbayes.expr import tree
from symbayes.expr.tree import Name, Node


def approach(chain: Chain | ModelComment) -> dict[Node, Node]:
    """Each variable with its goal, if the chain only says where some variables go."""
    if (
        isinstance(chain, ModelComment)
        or chain.relations != ("→",)
        or not all(side.readings for side in chain.sides)
    ):
        return {}
    start, goal = (side.readings[0].node for side in chain.sides)
    variables = start.items if isinstance(start, tree.Vector) else (start,)
    announced = (
        chain.before.lower().strip("$\\([ ").endswith(("as", "when", "if", "for", "limit", "let", "letting"))
    )
    plain = all(isinstance(x, Name | tree.Pow) for x in variables) and not tree.names_in(goal)
    return dict.fromkeys(variables, goal) if plain and announced else {}


def with_limits(items: Sequence[Chain | ModelComment]) -> Iterator[Chain | ModelComment]:
    """Each closing arrow, with the approach that its sentence names, as an equation with lim."""
    for place, chain in enumerate(items):
        if isinstance(chain, ModelComment) or not (goals := _goals(chain, items, place)):
            yield chain
            continue
        *earlier, last, limit = chain.sides
        if earlier:
            yield replace(chain, sides=(*earlier, last), relations=chain.relations[:-1])
        readings = last.readings
        for variable, goal in goals.items():
            readings = tuple(Reading(tree.Limit(way.node, variable, goal), way.how) for way in readings)
        yield replace(chain, sides=(replace(last, readings=readings), limit), relations=("=",))


def _goals(chain: Chain, items: Sequence[Chain | ModelComment], place: int) -> dict[Node, Node]:
    if chain.relations[-1:] != ("→",) or approach(chain):
        return {}
    before, after = items[max(place - 1, 0) : place], items[place + 1 : place + 2]
    arrows = (
        part for part in chain.conditions if isinstance(part, tree.Relation) and part.operators == ("→",)
    )
    beside = [*(() if "." in chain.after else after), *(() if "." in chain.before else before)]
    stated = {arrow.operands[0]: arrow.operands[1] for arrow in arrows}
    return stated or next(filter(None, map(approach, beside)), {})

"""A document cut into sections that share a model, and each section into its steps."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field, replace

from symbayes.checker.knowledge import cues
from symbayes.checker.reading.document import Chain, Document, ModelComment, Side
from symbayes.checker.values.densities import spelt_out
from symbayes.checker.values.estimates import as_probability
from symbayes.errors import Source
from symbayes.notation import tree
from symbayes.notation.build import ONE
from symbayes.notation.tree import Apply, Ask, Dist, Name, Node

_PI: Node = tree.Constant("pi")
EQUALITIES = ("=", ":=", "≈")
INEQUALITIES = ("<", "<=", ">", ">=", "!=")


@dataclass(frozen=True)
class Step:
    """The relation between sides `place` and `place + 1` of a chain. `sides` holds their readings."""

    position: int
    chain: Chain
    sides: tuple[tuple[Node, ...], ...]
    place: int
    lead: str
    """The sentence that leads to the formula that the chain is in."""

    @property
    def relation(self) -> str:
        return self.chain.relations[self.place]

    @property
    def side(self) -> Side:
        return self.chain.sides[self.place + 1]

    @property
    def is_readable(self) -> bool:
        return bool(self.sides[self.place] and self.sides[self.place + 1])

    @property
    def left(self) -> Node:
        return self.sides[self.place][0]

    @property
    def right(self) -> Node:
        return self.sides[self.place + 1][0]

    @property
    def head(self) -> Node | None:
        return self.sides[0][0] if self.sides[0] else None

    @property
    def earlier(self) -> list[Node]:
        """The sides up to the left one."""
        return [side[0] for side in self.sides[: self.place + 1] if side]

    @property
    def words(self) -> str:
        """The prose beside the step."""
        return f"{self.lead} {cues.words_of(self.side.remark)} {cues.first_sentence(self.chain.after)}"


@dataclass
class Section:
    model: Source | None
    chains: list[Chain] = field(default_factory=list)
    next_model: Source | None = None

    def steps(self) -> list[Step]:
        steps: list[Step] = []
        lead, renamed = "", {_PI: Name("pi")} if any(map(_has_pi_as_a_chance, self.chains)) else {}
        for chain in (chain for chain in self.chains if chain.relations):
            sentence = cues.last_sentence(chain.before)
            goes_on = chain.link != "start" or (sentence.strip(" ,.") in ("and", "") and not chain.displayed)
            lead = f"{lead} {sentence}"[-300:] if goes_on else sentence
            sides = _prepared(chain, renamed)
            steps += [Step(len(steps) + k, chain, sides, k, lead) for k in range(len(chain.relations))]
        return steps


def sections(document: Document, model: Source | None) -> Iterator[Section]:
    """A model comment holds until the next. Each numbered problem starts afresh."""
    last = document.items[-1] if document.items else None
    comments = [item for item in document.items if isinstance(item, ModelComment)]
    at_the_end = comments[0].source if comments == [last] else None
    section, announced = Section(model or at_the_end), ""
    for item in document.items:
        if isinstance(item, ModelComment):
            yield replace(section, next_model=item.source)
            section = Section(item.source)
            continue
        if item.relations and item.before != announced and cues.NEW_PROBLEM.search(item.before):
            yield section
            section = Section(section.model)
        announced = item.before if item.relations else announced
        section.chains.append(item)
    yield section


def _has_pi_as_a_chance(chain: Chain) -> bool:
    nodes = [side.readings[0].node for side in chain.sides if side.readings]
    parts = (part for node in nodes for part in tree.walk(node))
    if _PI in nodes and isinstance(nodes[0], Ask):
        return True
    return any(
        part == tree.Add((ONE, tree.Neg(_PI)))
        or (isinstance(part, Dist) and part.family != "Uniform" and _PI in part.args)
        for part in parts
    )


def _prepared(chain: Chain, renamed: Mapping[Node, Node]) -> tuple[tuple[Node, ...], ...]:
    sides = [
        [
            _plain(spelt_out(tree.replace_parts(reading.node, renamed) if renamed else reading.node))
            for reading in side.readings
        ]
        for side in chain.sides
    ]
    head = sides[0][0] if sides[0] else None
    if isinstance(head, Ask) and head.head in ("p", "P", "posterior") and len(head.targets) == 1:
        (target,) = head.targets
        point = target.operands[1] if isinstance(target, tree.Relation) else target
        sides = [[_at_point(node, point) for node in side] for side in sides]
    return tuple(map(tuple, sides))


def _plain(node: Node) -> Node:
    """One spelling for a density, and for the outcome of a test."""
    node = tree.rebuilt(node, _plain)
    if isinstance(node, Apply):
        return as_probability(node) or node
    return tree.Not(Name("+")) if node == Name("-") else node


def _at_point(node: Node, point: Node) -> Node:
    """In p(θ | k) = Beta(a, b), the right side is a density at θ, and so is each part of a mixture."""
    match node:
        case Dist(point=None):
            return replace(node, point=point)
        case tree.Add(terms):
            return replace(node, terms=tuple(_at_point(term, point) for term in terms))
        case tree.Mul((*weights, Dist() as last)) if not any(isinstance(weight, Dist) for weight in weights):
            return replace(node, factors=(*weights, _at_point(last, point)))
    return node

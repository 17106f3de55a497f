"""A document cut into sections that share a model, and each section into its steps."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field, replace
from fractions import Fraction
from itertools import zip_longest

from symbayes.checker.knowledge import cues
from symbayes.checker.knowledge.renaming import renamings
from symbayes.checker.knowledge.tending import with_limits
from symbayes.checker.reading.document import Chain, Document, ModelComment, Side
from symbayes.checker.values.densities import spelt_out
from symbayes.checker.values.estimates import as_probability
from symbayes.errors import Source
from symbayes.expr import tree
from symbayes.expr.build import number
from symbayes.expr.tree import Apply, Ask, Dist, Name, Node, names_in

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
    part: int = 0
    """How many headings and labels, such as (b), have come before it."""
    leads_to: Node | None = None
    """The left side of what an arrow concludes from the chain."""

    @property
    def relation(self) -> str:
        return self.chain.relations[self.place]

    @property
    def side(self) -> Side:
        return self.chain.sides[self.place + 1]

    @property
    def comes_to_a_number(self) -> bool:
        return any(side and not names_in(side[0]) for side in self.sides)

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
        part = 0
        lead, renamed = "", renamings(self.chains, modelled=self.model is not None)
        stated = [chain for chain in self.chains if chain.relations]
        for chain, following in zip_longest(stated, stated[1:]):
            sentence = cues.last_sentence(chain.before)
            goes_on = chain.link != "start" or (sentence.strip(" ,.") in ("and", "") and not chain.displayed)
            lead = f"{lead} {sentence}"[-300:] if goes_on else sentence
            sides = _prepared(chain, renamed)
            part += bool(cues.PART.search(chain.before))
            concludes = following and following.link in ("implies", "iff") and following.sides[0].readings
            goal = following.sides[0].readings[0].node if concludes else None
            steps += [
                Step(len(steps) + k, chain, sides, k, lead, part, goal) for k in range(len(chain.relations))
            ]
        return steps


def sections(document: Document, model: Source | None) -> Iterator[Section]:
    """A model comment holds until the next. Each numbered problem starts afresh."""
    last = document.items[-1] if document.items else None
    comments = [item for item in document.items if isinstance(item, ModelComment)]
    at_the_end = comments[0].source if comments == [last] else None
    section, announced = Section(model or at_the_end), ""
    for item in with_limits(document.items):
        if isinstance(item, ModelComment):
            yield replace(section, next_model=item.source)
            section = Section(item.source)
            continue
        if item.relations and item.before != announced and _starts_afresh(item, section):
            yield section
            section = Section(section.model)
        announced = item.before if item.relations else announced
        section.chains.append(item)
    yield section


def _starts_afresh(chain: Chain, section: Section) -> bool:
    """A bare number may head a step as well as a problem, but only a problem restates the density."""
    if cues.NEW_PROBLEM.search(chain.before):
        return True
    if not cues.NUMBERED.search(chain.before) or (stated := _density_stated(chain)) is None:
        return False
    return stated in map(_density_stated, section.chains)


def _density_stated(chain: Chain) -> str | None:
    """The variable whose distribution a chain would give."""
    head = chain.sides[0].readings[0].node if chain.relations and chain.sides[0].readings else None
    match head:
        case Ask("p", (Name(name),), _) | Apply(Name("f"), (Name(name), *_)) if name in ("x", "y", "t"):
            return name
        case Name(name) | tree.Index(Name(name)) if chain.relations[0] == "~":
            return name.lower()
    return None


def _prepared(chain: Chain, renamed: Mapping[Node, Node]) -> tuple[tuple[Node, ...], ...]:
    sides = [
        [
            _plain(spelt_out(tree.replace_parts(reading.node, renamed) if renamed else reading.node))
            for reading in side.readings
        ]
        for side in chain.sides
    ]
    if sides[-1] and isinstance(last := sides[-1][0], tree.Num) and last.text.endswith("%"):
        sides = [[*filter(None, map(_as_percentage, side)), *side] for side in sides]
    head = sides[0][0] if sides[0] else None
    if isinstance(head, Ask) and head.head in ("p", "P", "posterior") and len(head.targets) == 1:
        (target,) = head.targets
        point = target.operands[1] if isinstance(target, tree.Relation) else target
        sides = [[_at_point(node, point) for node in side] for side in sides]
    return tuple(map(tuple, sides))


def _as_percentage(node: Node) -> Node | None:
    """On the way to 40%, 0.4 × 100 is 0.4 × 100%."""
    if isinstance(node, tree.Mul) and node.factors[-1] == number(100):
        return replace(node, factors=(*node.factors[:-1], tree.Num(Fraction(1), "100%")))
    return None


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

"""Things that look like a constant or a formula, but that a section uses as one name."""

from collections.abc import Iterator, Sequence

from symbayes.checker.knowledge import letters
from symbayes.checker.reading.document import Chain
from symbayes.expr import tree
from symbayes.expr.build import ONE
from symbayes.expr.plain import unicode
from symbayes.expr.tree import Apply, Ask, Call, Dist, Index, Name, Node

_PI: Node = tree.Constant("pi")


def renamings(chains: Sequence[Chain], modelled: bool) -> dict[Node, Node]:
    nodes = [node for chain in chains if chain.relations for node in _nodes(chain)]
    found = {_PI: Name("pi")} if any(map(_has_pi_as_a_chance, chains)) else {}
    return {
        **found,
        **dict(_next_draws(nodes)),
        **dict(_labelled(chains)),
        **dict(_totals([] if modelled else nodes)),
        **dict(_of_distributions(nodes)),
        **dict(_wrapped([] if modelled else nodes)),
    }


def _nodes(chain: Chain) -> list[Node]:
    return [side.readings[0].node for side in chain.sides if side.readings]


def _has_pi_as_a_chance(chain: Chain) -> bool:
    nodes = _nodes(chain)
    parts = (part for node in nodes for part in tree.walk(node))
    if _PI in nodes and isinstance(nodes[0], Ask):
        return True
    return any(
        part == tree.Add((ONE, tree.Neg(_PI)))
        or (isinstance(part, Dist) and part.family != "Uniform" and _PI in part.args)
        for part in parts
    )


def _next_draws(nodes: Sequence[Node]) -> Iterator[tuple[Node, Node]]:
    """xₙ₊₁ lies beyond the sample, unless a sum runs that far."""
    parts = [part for node in nodes for part in tree.walk(node)]
    beyond = {tree.Add((Name(size), ONE)) for size in "nN"} - {
        p.high for p in parts if isinstance(p, tree.Reduction)
    }
    for part in parts:
        if isinstance(part, Index) and isinstance(part.base, Name) and {*part.indices} <= beyond:
            yield part, Name(f"{part.base.text}_new")


def _labelled(chains: Sequence[Chain]) -> Iterator[tuple[Node, Node]]:
    """LME(m₁) = ... and score(spam) = ... each define one number, and no function."""
    for chain in chains:
        match _nodes(chain) if chain.relations else []:
            case [Apply(Name(), (Name(label),), ()) as head, *_, last] if letters.is_label(label) and (
                label not in tree.names_in(last) or isinstance(last, Ask | Call)
            ):
                yield head, Name(unicode(head))


def _of_distributions(nodes: Sequence[Node]) -> Iterator[tuple[Node, Node]]:
    """median(X) and mean(X), spelt out, are about no sample if there is no Xᵢ."""
    parts = [part for node in nodes for part in tree.walk(node)]
    samples = {name.upper() for name in tree.names_in(*(part for part in parts if isinstance(part, Index)))}
    for part in parts:
        match part:
            case Call("median" | "mean" as summary, (Name("X" | "Y" | "Z" | "T" as name),)) if (
                name not in samples and part.at and summary in part.at.text
            ):
                yield part, Ask("E", part.args) if summary == "mean" else Name(unicode(part))


def _totals(nodes: Sequence[Node]) -> Iterator[tuple[Node, Node]]:
    """Beside the counts nⱼ, a bare n is a number, and not the list of them."""
    parts = [part for node in nodes for part in tree.walk(node)]
    counts = [part for part in parts if isinstance(part, Index) and part.base in (Name("n"), Name("N"))]
    asked = {x for part in parts if isinstance(part, Ask) for x in (*part.targets, *part.given)}
    for count in counts:
        if count.base not in asked:
            yield from [(count, count), (count.base, Name(f"{unicode(count.base)}_total"))]


def _wrapped(nodes: Sequence[Node]) -> Iterator[tuple[Node, Node]]:
    """v̄ where no v is in sight, and the size |V| of a set."""
    found: dict[Node, Node] = {}
    for part in (part for node in nodes for part in tree.walk(node)):
        match part:
            case Call("mean", (Name(name),)):
                stem, *suffixes = name.split("_")
                found[part] = Name("_".join([stem, "bar", *suffixes]))
            case Call("abs", (Name(name),)) if letters.is_capital(name):
                found[part] = Name(unicode(part))
    bare = set(tree.names_in(*(tree.replace_parts(node, found) for node in nodes))) if found else set()
    for part, whole in found.items():
        (inside,) = tree.names_in(part)
        if not {inside, letters.letter(inside), letters.other_case(inside)} & bare:
            yield part, whole

"""A formula that a query observes, such as `y = theta + noise`, restated as a random variable."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

from symbayes.distributions.catalogue import FAMILIES
from symbayes.expr import tree
from symbayes.expr.build import add, relation, terms_of
from symbayes.expr.tree import Ask, Dist, Index, Name, Node, Relation, names_in
from symbayes.model.distributions import standardized


def with_observed_formulas(lines: Sequence[Node], others: Sequence[Node]) -> tuple[list[Node], list[Node]]:
    """The declarations, and those among them that took in a noise. `others` are queries and assumptions."""
    observed = {name for node in (*others, *lines) for name in _observed(node)}
    random = {
        line.operands[0]: line for line in lines if isinstance(line, Relation) and "~" in line.operators
    }
    result, shifted = list(lines), list[Node]()
    for line in lines:
        if not (isinstance(line, Relation) and "=" in line.operators):
            continue
        left, right = line.operands
        if names_in(left)[0] not in observed:
            continue
        for noise in (random[term] for term in reversed(terms_of(right)) if term in random):
            rest = add(*(term for term in terms_of(right) if term != noise.operands[0]))
            elsewhere = names_in(rest, *others, *(other for other in lines if other not in (line, noise)))
            name, *index = names_in(noise.operands[0])
            is_own = name not in elsewhere and index == list(names_in(left)[1:])
            if is_own and terms_of(right).count(noise.operands[0]) == 1 and (dist := _moved(noise, rest)):
                shifted.append(relation(left, "~", dist))
                result[result.index(line)] = shifted[-1]
                result.remove(noise)
                break
        else:
            if isinstance(left, Index) and any(part in random for part in tree.walk(right)):
                result[result.index(line)] = replace(line, operators=("~",))
    return result, shifted


def _observed(node: Node) -> Iterator[str]:
    """The names that stand after a bar, alone or with a value, or inside a summary."""
    for ask in (part for part in tree.walk(node) if isinstance(part, Ask)):
        for condition in (*ask.given, *(ask.targets if ask.head == "evidence" else ())):
            match condition:
                case Name(name) | Relation((Name(name) | tree.Call(_, (Name(name),)), _), ("=",)):
                    yield name


def _moved(noise: Relation, shift: Node) -> Dist | None:
    dist = standardized(noise.operands[1], noise.operands[0])
    family = FAMILIES.get(dist.family) if isinstance(dist, Dist) else None
    if not (isinstance(dist, Dist) and family and family.locations):
        return None
    args = (
        add(shift, arg) if role in family.locations else arg for role, arg in family.bound(dist.args).items()
    )
    return Dist(dist.family, tuple(args), at=dist.at)

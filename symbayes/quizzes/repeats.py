"""A solution without the working that an earlier one on the same page has already shown."""

from collections.abc import Iterator, Sequence

from symbayes.derivation import Item, Note, Role, Step

Passage = list[Item]
"""A step with the steps that continue it, or any other item alone."""


def without_repeats(items: Sequence[Item], earlier: Sequence[tuple[str, Sequence[Item]]]) -> tuple[Item, ...]:
    """`earlier` are whole solutions, each with where it is: "in part (a)"."""
    if not earlier:
        return tuple(items)
    own, others = list(_passages(items)), [(where, list(_passages(shown))) for where, shown in earlier]
    shared, source = max(((_shared(own, other), where) for where, other in others), key=lambda pair: pair[0])
    if shared < 2 and shared < len(own):
        shared = 0
    opening = f"{'Continue from' if own[shared:] else 'This is in'} the working {source}."
    rest = (item for passage in own[shared:] for item in _recalled(passage, others))
    return (Note(opening), *rest) if shared else tuple(rest)


def _passages(items: Sequence[Item]) -> Iterator[Passage]:
    passage: Passage = []
    for item in items:
        if passage and not (isinstance(item, Step) and item.left is None):
            yield passage
            passage = []
        passage.append(item)
    if passage:
        yield passage


def _same(first: Passage, second: Passage) -> bool:
    def content(item: Item) -> object:
        return (item.left, item.relation, item.right) if isinstance(item, Step) else item

    return len(first) == len(second) and all(
        content(a) == content(b) for a, b in zip(first, second, strict=True)
    )


def _shared(own: Sequence[Passage], other: Sequence[Passage]) -> int:
    pairs = enumerate(zip(own, other, strict=False))
    return next((place for place, pair in pairs if not _same(*pair)), min(len(own), len(other)))


def _recalled(passage: Passage, others: Sequence[tuple[str, Sequence[Passage]]]) -> Sequence[Item]:
    """A chain of equalities that has been seen keeps only its two ends, and any decimal after them."""
    steps = [item for item in passage if isinstance(item, Step) and item.role is not Role.AT_ANSWER]
    equal = steps[:-1] if steps and steps[-1].relation == "≈" else steps
    if steps != passage or len(equal) < 2 or any(step.relation != "=" for step in equal):
        return passage
    for where, seen in others:
        if any(_same(passage[: len(equal)], old[: len(equal)]) for old in seen):
            ends = Step(equal[0].left, "=", equal[-1].right, f"as {where}", with_numbers=True)
            return [ends, *steps[len(equal) :]]
    return passage

"""A solution without the working that an earlier one on the same page has already shown."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import takewhile

from symbayes.derivation import Item, Note, Role, Step
from symbayes.quizzes.paper import Part, Version

_WORTH_REFERRING_TO = 5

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


def with_working_once(version: Version) -> Version:
    """For sheets read in order: a long derivation in symbols that an earlier problem gave is referred to."""
    earlier: list[tuple[str, list[Passage]]] = []
    questions = []
    for question in version.questions:
        own = [list(_passages(part.solution)) for part in question.parts]
        parts = tuple(
            _referring(part, passages, earlier) for part, passages in zip(question.parts, own, strict=True)
        )
        earlier += [(part.label, passages) for part, passages in zip(question.parts, own, strict=True)]
        questions.append(replace(question, parts=parts))
    return replace(version, questions=tuple(questions))


def _referring(part: Part, own: Sequence[Passage], earlier: Sequence[tuple[str, Sequence[Passage]]]) -> Part:
    general = list(takewhile(lambda passage: not getattr(passage[-1], "with_numbers", False), own))
    shared, label = max(
        ((_shared(general, other), label) for label, other in earlier),
        key=lambda pair: pair[0],
        default=(0, ""),
    )
    if shared < _WORTH_REFERRING_TO or shared == len(own):
        return part
    rest = (item for passage in own[shared:] for item in passage)
    return replace(part, solution=(Note(f"Continue from the working in symbols for problem {label}."), *rest))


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

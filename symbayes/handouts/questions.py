"""An exercise as a handout sets it, and as it answers it."""

from collections.abc import Iterator, Sequence

from symbayes.derivation import Item, Note
from symbayes.handouts.passages import Passage
from symbayes.quizzes.paper import Kind, Part, Question
from symbayes.render.prose import escaped


def asked(question: Question) -> Passage:
    items = [_heading(question), *question.story]
    for part in question.parts:
        items += _lettered(part, part.prompt)
        if part.empty_table:
            items.append(part.empty_table)
        for choice in part.choices:
            items += [Note(f"**{choice.letter}.** {choice.text}"), *filter(None, [choice.figure])]
    return Passage(tuple(items))


def answered(question: Question, in_full: bool) -> Iterator[Passage]:
    """A derivation or an explanation is always given in full."""
    yield Passage((_heading(question),))
    for part in question.parts:
        key = [Note(part.key)] * bool(part.key)
        if in_full or part.kind is Kind.WRITTEN:
            key = [Note(f"**Answer:** {part.key}")] * bool(part.key)
            model = f"{question.model}\nfind {part.query}".replace("\n", "; ") if part.query else ""
            yield Passage(_lettered(part, [*part.solution, *key]), model)
        else:
            reason = f"{part.key.rstrip('.')}. {part.model_answer}"
            yield Passage(_lettered(part, [Note(reason)] if part.model_answer else key))


def _heading(question: Question) -> Note:
    return Note(f"### Exercise {question.number}{'. ' * bool(question.title)}{escaped(question.title)}")


def _lettered(part: Part, items: Sequence[Item]) -> tuple[Item, ...]:
    if not part.letter:
        return tuple(items)
    if items and isinstance(items[0], Note):
        return (Note(f"**({part.letter})** {items[0].text}"), *items[1:])
    return (Note(f"**({part.letter})**"), *items)

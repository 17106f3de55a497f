"""An exercise as a handout sets it, and as it answers it."""

from collections.abc import Iterator, Sequence

from symbayes.derivation import Item, Note
from symbayes.handouts.passages import Passage
from symbayes.quizzes.key_schema import Kind
from symbayes.quizzes.paper import Part, Question
from symbayes.render.prose import escaped, phrase_width

_SHORT_OPTIONS = 28
"""The width in ems up to which a part's options share a line."""


def asked(question: Question) -> Iterator[Passage]:
    yield Passage((_heading(question), *question.story))
    for part in question.parts:
        items = _lettered(part, [*part.prompt, *filter(None, [part.empty_table])])
        plots = tuple(choice for choice in part.choices if choice.figure)
        options = [
            f"**{choice.letter}.**\N{NO-BREAK SPACE}{choice.text}" for choice in part.choices if not plots
        ]
        if options and sum(phrase_width(choice.text) for choice in part.choices) < _SHORT_OPTIONS:
            options = [r" $\qquad$ ".join(options)]
        yield Passage((*items, *map(Note, options)), plots=plots)


def answered(question: Question, in_full: bool) -> Iterator[Passage]:
    """A derivation or an explanation is always given in full."""
    yield Passage((_heading(question),))
    for part in question.parts:
        if in_full or part.kind is Kind.WRITTEN:
            key = [Note(f"**Answer:** {part.key}")] * bool(part.key)
            model = f"{question.model}\nfind {part.query}".replace("\n", "; ") if part.query else ""
            yield Passage(_lettered(part, [*part.solution, *key]), model)
        else:
            key = [Note(f"{part.key.rstrip('.')}. {part.model_answer}" if part.model_answer else part.key)]
            yield Passage(_lettered(part, [part.table] if part.table else key))


def _heading(question: Question) -> Note:
    return Note(f"### Exercise {question.number}{'. ' * bool(question.title)}{escaped(question.title)}")


def _lettered(part: Part, items: Sequence[Item]) -> tuple[Item, ...]:
    if not part.letter:
        return tuple(items)
    if items and isinstance(items[0], Note):
        return (Note(f"**({part.letter})** {items[0].text}"), *items[1:])
    return (Note(f"**({part.letter})**"), *items)

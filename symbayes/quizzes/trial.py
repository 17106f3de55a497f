"""What many draws of one exercise show: its variety, its redraws and its faults."""

import math
import statistics
from collections import Counter, defaultdict
from collections.abc import Callable
from dataclasses import dataclass

from symbayes.answer import flat
from symbayes.errors import Disagreement, InputError, SymbayesError
from symbayes.quizzes.authoring.spec import Setting
from symbayes.quizzes.generating import QuestionGenerator
from symbayes.quizzes.instance import rederived
from symbayes.quizzes.key_schema import Kind
from symbayes.quizzes.paper import Part, Question

_MOST_FAILURES = 3
_REDERIVED = 2


@dataclass(frozen=True)
class Failure:
    seed: str
    version: int
    message: str


@dataclass(frozen=True)
class Spread:
    """A part's answers. The least, median and greatest are of its numbers, if it has any."""

    part: str
    distinct: int
    least: float | None
    median: float | None
    greatest: float | None
    right_options: dict[str, int]

    def __str__(self) -> str:
        told = [f"{self.distinct} distinct answer{'s' * (self.distinct != 1)}"]
        if self.median is not None:
            told.append(f"from {self.least:.3g} to {self.greatest:.3g}, median {self.median:.3g}")
        if self.right_options:
            told.append("right option " + " ".join(f"{c}:{n}" for c, n in self.right_options.items()))
        return f"({self.part}) {', '.join(told)}"


@dataclass(frozen=True)
class Trial:
    """`redraw_rate` is the share of draws thrown away. `notes` are for the author to weigh."""

    name: str
    versions: int
    distinct: int
    redraw_rate: float
    redraws: dict[str, int]
    notes: tuple[str, ...]
    answers: tuple[Spread, ...]
    failures: tuple[Failure, ...]

    def __str__(self) -> str:
        counts = (
            f"{self.versions} versions, {self.distinct} distinct, {self.redraw_rate:.0%} of draws redrawn"
        )
        lines = [
            *map(str, self.answers),
            *(f"redrawn {times} times: {reason}" for reason, times in list(self.redraws.items())[:3]),
            *(f"note: {note}" for note in self.notes),
            *(f"FAILED with seed {f.seed}, version {f.version}: {f.message}" for f in self.failures),
        ]
        heading = f"{self.name}: {'FAILED' if self.failures else 'ok'}, {counts}"
        return "\n".join([heading, *lines]).replace("\n", "\n  ")


def try_out(setting: Setting, versions: int, seed: str, typeset: Callable[[Question], None]) -> Trial:
    """The versions are those that a quiz with this seed deals."""
    generator, tally, failures = QuestionGenerator(setting), _Tally(), list[Failure]()
    for version in range(1, versions + 1):
        try:
            question = generator.question(seed, str(version))
            typeset(question)
            if version <= _REDERIVED:
                _check_key(question)
            tally.add(question)
        except SymbayesError as error:
            failures.append(Failure(seed, version, str(error)))
            if len(failures) == _MOST_FAILURES or (isinstance(error, InputError) and not tally.papers):
                break
    notes = [f"in nearly every draw, {flaw}" for flaw in generator.waivers.made()]
    if tally.ambiguous:
        notes.append("versions that read the same have different answers, so some number is not printed")
    made, thrown = tally.papers.total(), generator.redraws.total()
    return Trial(
        generator.exercise.name, made, len(tally.papers), thrown / max(1, made + thrown),
        dict(generator.redraws.most_common()), tuple(notes), tally.spreads(), tuple(failures),
    )  # fmt: skip


def _check_key(question: Question) -> None:
    """The model and queries printed in the key must give its answers again."""
    for part in question.parts:
        if part.query and part.answer and part.kind is not Kind.WRITTEN:
            again = [x for answer in rederived(question.model, part.query) for x in flat(answer.value)]
            own = flat(part.answer.value)
            if len(own) != len(again) or not all(map(math.isclose, own, again)):
                raise Disagreement(f"the key's model gives {again} for {part.query}, not {own}")


class _Tally:
    def __init__(self) -> None:
        self.papers: Counter[int] = Counter()
        self.ambiguous = False
        self._values: dict[int, object] = {}
        self._answers: dict[str, set[str]] = defaultdict(set)
        self._numbers: dict[str, list[float]] = defaultdict(list)
        self._letters: dict[str, Counter[str]] = defaultdict(Counter)

    def add(self, question: Question) -> None:
        paper = hash(repr((question.story, [(part.prompt, part.empty_table) for part in question.parts])))
        values = [part.answer and part.answer.value for part in question.parts]
        self.papers[paper] += 1
        self.ambiguous |= self._values.setdefault(paper, values) != values
        for part in question.parts:
            self._add_part(part.letter or "a", part)

    def _add_part(self, letter: str, part: Part) -> None:
        right = next((choice for choice in part.choices if choice.correct), None)
        self._answers[letter].add(right.text if right else part.key)
        self._numbers[letter] += [b.value for b in part.blanks] or flat(
            part.answer.value if part.answer else None
        )
        self._letters[letter].update(right.letter if right else ())

    def spreads(self) -> tuple[Spread, ...]:
        return tuple(
            Spread(
                letter, len(self._answers[letter]), min(numbers, default=None),
                statistics.median(numbers) if numbers else None, max(numbers, default=None),
                dict(sorted(self._letters[letter].items())),
            )
            for letter, numbers in self._numbers.items()
        )  # fmt: skip

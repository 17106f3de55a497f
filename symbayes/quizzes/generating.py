"""Drawing an exercise until it makes a sound question, and dealing a version of each to a student."""

import time
from collections import Counter
from collections.abc import Callable, Mapping, Sequence
from typing import TypeVar

from symbayes.errors import Disagreement, InputError, Refusal, SymbayesError
from symbayes.quizzes.authoring.exercise import read_exercise
from symbayes.quizzes.authoring.formulas import Unfit
from symbayes.quizzes.authoring.spec import Setting
from symbayes.quizzes.compiled import CompiledExercise
from symbayes.quizzes.drafting import FUNCTIONS, Draft, draft
from symbayes.quizzes.paper import Question, Student, Version, plain_id
from symbayes.quizzes.stream import Stream
from symbayes.quizzes.values import Value, in_model
from symbayes.quizzes.waivers import Waivers

T = TypeVar("T")

MOST_DRAWS = 10_000
MOST_SECONDS = 15
_MOST_REFUSALS = 60


class QuestionGenerator:
    """Deals one exercise. `redraws` counts the draws thrown away, by their reasons."""

    def __init__(self, setting: Setting) -> None:
        self.exercise = read_exercise(setting, FUNCTIONS)
        self._compiled = CompiledExercise(self.exercise)
        self.redraws: Counter[str] = Counter()
        self.waivers = Waivers(self._probe)

    def question(self, seed: str, taker: str, occurrence: int = 1, number: int = 1) -> Question:
        """Its numbers depend on the seed, the taker, the exercise's name and the occurrence alone."""
        return self._dealt(lambda found: found.question(), seed, taker, occurrence, number)

    def questions(self, seed: str, takers: Sequence[str], occurrence: int, number: int) -> list[Question]:
        """The same, a tenth sooner: one kind of work at a time keeps its code in the processor's cache."""
        drafts = [self._dealt(lambda found: found, seed, taker, occurrence, number) for taker in takers]
        questions = []
        for taker, found in zip(takers, drafts, strict=True):
            try:
                questions.append(found.question())
            except Refusal:
                questions.append(self.question(seed, taker, occurrence, number))  # which draws again
            except SymbayesError as error:
                self._name_version(error, seed, taker)
                raise
        return questions

    def _dealt(self, accept: Callable[[Draft], T], seed: str, taker: str, occurrence: int, number: int) -> T:
        try:
            reasons: Counter[str] = Counter()
            dealt = self._first(
                accept, Stream(seed, plain_id(taker), self.exercise.name, occurrence), number, reasons
            )
            self.redraws.update(reasons)
            return dealt
        except SymbayesError as error:
            self._name_version(error, seed, taker)
            raise

    def _name_version(self, error: SymbayesError, seed: str, taker: str) -> None:
        where = f"exercise {self.exercise.name}, seed {seed}, version {taker}"
        if isinstance(error, Disagreement):
            error.cause = f"in {where}, {error.cause}"
        else:
            error.remedy = f"{error.remedy}\nThis is {where}.".strip()
        error.at = error.at or str(self.exercise.path)

    def _first(
        self,
        accept: Callable[[Draft], T],
        stream: Stream,
        number: int,
        reasons: Counter[str],
        probing: bool = False,
    ) -> T:
        """What is made of the first draft that meets the conditions, and that `accept` does not refuse.

        Unless it is `probing`, a draft with a flaw that is not waived is drawn again.
        """
        waived = None if probing else self.waivers.of_shape
        deadline, refusals = time.process_time() + MOST_SECONDS, 0
        for attempt in range(MOST_DRAWS):
            if attempt and time.process_time() > deadline:
                break
            values: Mapping[str, Value] = {}
            try:
                values = self.exercise.draws.draw(stream / attempt)
                for condition in self.exercise.conditions:
                    if not condition.on_answers:
                        condition.insist(values)
                return accept(draft(self._compiled, values, number, stream / "options", waived))
            except Unfit as unfit:
                reasons[str(unfit)] += 1
            except SymbayesError as error:
                refusals += 1
                if (
                    not isinstance(error, Refusal)
                    or refusals == _MOST_REFUSALS
                    or time.process_time() > deadline
                ):
                    error.remedy = f"{error.remedy}\n{_drawn(values)}".strip()
                    raise
                reasons[error.cause] += 1
        raise _unmet(reasons.total(), reasons)

    def _probe(self, place: int) -> Draft:
        return self._first(lambda found: found, Stream("probe", place), 1, Counter(), probing=True)


def _drawn(values: Mapping[str, Value]) -> str:
    numbers = [f"{name} = {in_model(value)}" for name, value in values.items() if not isinstance(value, str)]
    return f"The draw was {', '.join(numbers)[:400]}." if numbers else ""


def _unmet(attempts: int, reasons: Counter[str]) -> InputError:
    told = "".join(f"\n  {times:,} times: {reason}" for reason, times in reasons.most_common(4))
    cause = f"none of {attempts:,} draws meets every condition:{told}"
    return InputError(cause, "Widen the ranges under `draw:`, or loosen `require:`.")


class VersionGenerator:
    """A quiz's exercises in order. It crosses to another process as the settings that it was made from."""

    def __init__(self, settings: Sequence[Setting], seed: str) -> None:
        self._settings, self._seed = settings, seed
        firsts = [settings.index(setting) for setting in settings]
        generators = {first: QuestionGenerator(settings[first]) for first in dict.fromkeys(firsts)}
        self.generators = [generators[first] for first in firsts]

    def __reduce__(self) -> tuple[object, ...]:
        return VersionGenerator, (self._settings, self._seed)

    def versions(self, takers: Sequence[Student], named: bool) -> list[Version]:
        ids, occurrences, columns = [taker.id for taker in takers], Counter[str](), []
        for number, generator in enumerate(self.generators, 1):
            occurrences[generator.exercise.name] += 1
            columns.append(generator.questions(self._seed, ids, occurrences[generator.exercise.name], number))
        return [
            Version(taker.id, taker if named else None, tuple(questions))
            for taker, *questions in zip(takers, *columns, strict=True)
        ]

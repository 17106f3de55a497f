"""Versions for the practice page. It shows their answers, so none may have the numbers of an exam's."""

import re
from collections.abc import Collection, Iterable, Iterator
from itertools import count, cycle
from pathlib import Path

from symbayes.api.earlier_quiz import PRACTICE_PAGE, key_in, keys_with_seed, replaced_keys
from symbayes.errors import in_prose
from symbayes.quizzes.generating import QuestionGenerator, VersionGenerator
from symbayes.quizzes.key import problem_key
from symbayes.quizzes.key_schema import Problem
from symbayes.quizzes.paper import Question, Version
from symbayes.quizzes.seeds import is_practice_seed, practice_seed

Numbers = tuple[object, ...]

MOST_VERSIONS = 200
_NUMERAL = re.compile(r"-?\d+(?:\.\d+)?")
_DRAWS_PER_VERSION = 8
_MOST_DRAWS_IN_VAIN = 1_000


def deal_practice(
    version_generator: VersionGenerator, seed: str, wanted: int, exam: Iterable[Numbers], folder: Path
) -> tuple[list[Version], list[str]]:
    """The page's versions, and warnings about them. `exam` holds the numbers of this run's problems."""
    taken = {*exam, *map(numbers_of, _earlier_problems(seed, folder))}
    warnings = []
    if wanted > MOST_VERSIONS:
        wanted = MOST_VERSIONS
        warnings.append(f"{PRACTICE_PAGE} holds only {MOST_VERSIONS} versions, to suit a phone.")
    columns, exhausted = [], []
    for number, generator in enumerate(version_generator.generators, 1):
        free, others = _deal_until_free(generator, practice_seed(seed), number, wanted, taken)
        columns.append(cycle(free or others))
        if not free:
            exhausted.append(generator.exercise.name)
    if exhausted:
        warnings.append(
            f"There are too few versions of {in_prose(dict.fromkeys(exhausted))} to keep practice apart from "
            f"the exam, so {PRACTICE_PAGE} shows answers to the exam. "
            "Widen the draws, or publish the page afterwards."
        )
    return [Version(str(place), None, tuple(map(next, columns))) for place in range(1, wanted + 1)], warnings


def _earlier_problems(seed: str, folder: Path) -> Iterator[Problem]:
    """Those of each exam that the folder has held, and of any nearby with this seed."""
    for key in (key_in(folder), *(kept for _, kept in replaced_keys(folder)), *keys_with_seed(seed, folder)):
        if key and not is_practice_seed(key.seed or ""):
            yield from (problem for version in key.versions for problem in version.problems)


def numbers_of(problem: Problem) -> Numbers:
    """What two versions share if they have the same numbers, whatever their story or order of options."""
    given = " ".join(filter(None, [problem.model, *(part.query for part in problem.parts)]))
    answers = [blank.value for part in problem.parts for blank in part.blanks]
    ratios = [ratio for part in problem.parts if part.message for ratio in part.message.ratios.values()]
    return problem.exercise, *_NUMERAL.findall(given), *answers, *ratios


def _deal_until_free(
    generator: QuestionGenerator, seed: str, number: int, wanted: int, taken: Collection[Numbers]
) -> tuple[list[Question], list[Question]]:
    """Up to `wanted` questions whose numbers are not taken, and as many of those passed over."""
    free, others, seen = list[Question](), list[Question](), set[Numbers]()
    for draws in count(1):
        question = generator.question(seed, str(draws), number, number)
        numbers = numbers_of(problem_key(question))
        seen.add(numbers)
        if numbers not in taken:
            free.append(question)
        elif len(others) < wanted:
            others.append(question)
        # Once each version seen has come up several times over, an unseen one is unlikely.
        enough = _DRAWS_PER_VERSION * (wanted if free else len(seen))
        if len(free) == wanted or draws - len(free) >= min(enough, _MOST_DRAWS_IN_VAIN):
            break
    return free, others

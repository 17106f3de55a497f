"""Marking a formula, by its values at random points."""

import re
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from fractions import Fraction
from functools import lru_cache, partial
from random import Random

from symbayes.expr import tree
from symbayes.expr.arithmetic import Value, array, entries, times
from symbayes.expr.evaluate import Evaluator, known_values
from symbayes.expr.tree import Call, Dist, Name, Node, names_in
from symbayes.grading import typed
from symbayes.grading.reading import FAILURES, Point, key_formula, letter_values, trees, unknown_names
from symbayes.grading.verdict import RIGHT, Status, Unsure, Verdict, review, wrong
from symbayes.model.reading import read_model
from symbayes.quizzes.key_schema import Part
from symbayes.verify.equivalence import are_equal, are_proportional, differ_by_a_constant
from symbayes.verify.points import Sampler

POINTS, FEWEST_POINTS = 8, 3
SAME, NEARLY = 1e-9, 2e-3
UP_TO_A_CONSTANT = {
    "likelihood": are_proportional,
    "posterior": are_proportional,
    "log_likelihood": differ_by_a_constant,
    "loss": differ_by_a_constant,
}
_TRIES = 400
_OF_LISTS = ("sum", "prod", "mean", "median", "count")
_OF_MATRICES = ("transpose", "dot", "norm", "norm1", "det", "trace")


@dataclass(frozen=True)
class Trial:
    """Points at which the key's formula holds. Each `moved` point differs only in the unknowns.

    `idle` are the model's names that have no value, and that neither the key nor a known mistake uses.
    """

    points: tuple[Point, ...] = ()
    moved: tuple[Point, ...] = ()
    idle: tuple[str, ...] = ()


def entries_at(node: Node, point: Point) -> list[Value] | None:
    """The numbers in a formula, a list or a distribution's arguments; None where it is undefined."""
    with suppress(*FAILURES):
        return entries(*map(Evaluator(point), node.args if isinstance(node, Dist) else [node]))
    return None


@lru_cache(maxsize=256)
def trial_for(part: Part, model: str) -> Trial:
    """It has no points if the key's formula is in matrices, or has no value."""
    right, rng = key_formula(part.answer, part.kind), Random(0)
    if right is None or any(isinstance(n, Call) and n.name in _OF_MATRICES for n in tree.walk(right)):
        return Trial()
    conditions = list(filter(None, map(key_formula, part.conditions)))
    others = list(filter(None, (key_formula(mistake.answer, part.kind) for mistake in part.mistakes)))
    names, counts, constants = _symbols_of(model)
    fixed = {
        name: value
        for name, value in {**constants, **letter_values(part)}.items()
        if name not in names_in(right)
    }
    lists, used = {*_lists_in(right, *others, *conditions), *counts}, names_in(right, *others, *conditions)
    free = [name for name in dict.fromkeys([*used, *names]) if name not in fixed]
    sizes = [count for name, count in counts.items() if name in free]
    if not counts and lists:
        sizes = ["n"]
    points: list[Point] = []
    draw = _AnswerSampler(rng).positive
    for _ in range(_TRIES):
        size = rng.randint(3, 5)
        point: dict[str, Value] = {
            name: array(draw() for _ in range(size)) if name in lists else draw() for name in free
        }
        point |= dict.fromkeys(sizes, Fraction(size))
        point |= {name: value for name, value in fixed.items() if name not in sizes or lists.isdisjoint(used)}
        with suppress(*FAILURES):
            if entries_at(right, point) and all(map(Evaluator(point).holds, conditions)):
                points.append(point)
        if len(points) == POINTS:
            break
    if len(points) < FEWEST_POINTS:
        return Trial()
    unknowns = [name for name in re.findall(r"\w+", (part.query or "").split("|")[0])[1:] if name in free]
    moved = (
        {**point, **{name: times(point[name], Fraction(9, 10)) for name in unknowns}} for point in points
    )
    idle = tuple(name for name in free if name not in (*used, *sizes, *unknowns))
    return Trial(tuple(points), tuple(moved) if unknowns and part.quantity in UP_TO_A_CONSTANT else (), idle)


class _AnswerSampler(Sampler):
    def proportion(self) -> Fraction:
        return Fraction(self.rng.randint(8, 92), 101)

    def distance(self) -> Fraction:
        return Fraction(self.rng.randint(8, 90), 7)

    def positive(self) -> Fraction:
        """Something like a probability, or like a count. The key does not say which a name is."""
        return self.number(Fraction(0), Fraction(1) if self.rng.random() < 0.4 else None)


def _lists_in(*nodes: Node) -> Iterator[str]:
    for part in (part for node in nodes for part in tree.walk(node)):
        if isinstance(part, Call) and part.name in (*_OF_LISTS, "max", "min") and len(part.args) == 1:
            yield from names_in(part)[:1]
        elif isinstance(part, tree.Index):
            yield from names_in(part.base)


@lru_cache(maxsize=256)
def _symbols_of(text: str) -> tuple[Sequence[str], dict[str, str], dict[str, Value]]:
    """A model's names, the count of each of its sequences, and its constants."""
    with suppress(*FAILURES):
        model = read_model(text, stored=True)
        counts = {name: count for name in model.variables if (count := model.count_of(name))}
        return (*model.variables, *model.symbols), counts, known_values(model.constants)
    return (), {}, {}


def _agreement(first: Node, second: Node, points: Sequence[Point], tolerance: float) -> list[bool]:
    """At each point where both are defined, whether they are equal."""
    pairs = ((entries_at(first, point), entries_at(second, point)) for point in points)
    alike = getattr(first, "family", None) == getattr(second, "family", None)
    return [alike and are_equal(array(a), array(b), tolerance) for a, b in pairs if a and b]


def _is_same(first: Node, second: Node, points: Sequence[Point]) -> bool:
    if not all(_agreement(first, second, points[:1], SAME)):
        return False
    agreement = _agreement(first, second, points, SAME)
    return len(agreement) >= FEWEST_POINTS and all(agreement)


def _differs_by_constant(part: Part, answer: Node, right: Node, trial: Trial) -> bool:
    found = []
    for pair in zip(trial.points, trial.moved, strict=False):
        with suppress(*FAILURES):
            here, there = ((Evaluator(point)(answer), Evaluator(point)(right)) for point in pair)
            test = UP_TO_A_CONSTANT[part.quantity or ""]
            found.append(test(here, there, partial(are_equal, tolerance=SAME)))
    return len(found) >= FEWEST_POINTS and all(found)


def known_point(part: Part, model: str) -> Point:
    """One value for each name that an answer may use. Raises Unsure if answers cannot be compared."""
    if not (points := trial_for(part, model).points):
        raise Unsure("no comparison")
    return points[0]


def readings_of(text: str, known: Point) -> list[Node]:
    """The readings of the first spelling that is one formula in the known names, or else those as typed."""
    multiplied = re.sub(r" x |(?<=[\w)])\.(?=[^\W\d]|\()", " * ", text)
    for spelling in (*typed.spellings(text), multiplied, text.replace(" to ", " : ")):
        nodes = trees(spelling, known)
        if nodes and not isinstance(nodes[0], tree.Vector) and not unknown_names(nodes[0], known):
            return nodes
    return trees(text, known)


def judge_formula(part: Part, text: str, model: str) -> Verdict:
    known = known_point(part, model)
    *earlier, last = typed.sides(text)
    verdict = judge_readings(part, readings_of(last, known), model)
    for side in earlier:
        found = readings_of(side, known)
        if not found or isinstance(found[0], Name) or not entries_at(found[0], known):
            continue
        if (judge_readings(part, found, model).status is Status.RIGHT) != (verdict.status is Status.RIGHT):
            raise Unsure("chain")
    return verdict


def judge_readings(part: Part, readings: Sequence[Node], model: str) -> Verdict:
    """The verdict on the likeliest reading, unless only another is right."""
    right, trial = key_formula(part.answer, part.kind), trial_for(part, model)
    if not readings or right is None:
        return review("unreadable")
    verdict = _compared(part, readings[0], right, trial)
    if verdict.status is Status.WRONG and any(_is_same(other, right, trial.points) for other in readings[1:]):
        return review("reading")
    return replace(verdict, formula=readings[0])


def _compared(part: Part, answer: Node, right: Node, trial: Trial) -> Verdict:
    if _is_same(answer, right, trial.points):
        return RIGHT
    if unknown_names(answer, trial.points[0].keys() - trial.idle):
        return review("symbols")
    for mistake in part.mistakes:
        if (known := key_formula(mistake.answer, part.kind)) and _is_same(answer, known, trial.points):
            return Verdict(Status.WRONG, mistake.feedback, mistake.mistake)
    rough = _agreement(answer, right, trial.points, NEARLY)
    if not rough:
        return review("unreadable")
    if sum(rough) >= FEWEST_POINTS or all(rough):
        return review("almost")
    return review("constant") if _differs_by_constant(part, answer, right, trial) else wrong()

"""Marking a formula or a named distribution, by its values at random points."""

import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass
from fractions import Fraction
from functools import lru_cache
from random import Random

from symbayes.errors import Source, SymbayesError
from symbayes.families.densities import DensityEvaluator
from symbayes.grading import typed
from symbayes.grading.numbers import judge_readings
from symbayes.grading.verdict import RIGHT, Status, Verdict, review, wrong
from symbayes.model.distributions import standardized
from symbayes.model.reading import read_model
from symbayes.notation import tree
from symbayes.notation.arithmetic import Undefined, Value, array, close, divide, is_array, minus
from symbayes.notation.build import call, mul
from symbayes.notation.evaluate import Evaluator, Unknown, known_values
from symbayes.notation.parser import parse_expression, parse_model
from symbayes.notation.tree import Call, Dist, Name, Node, names_in
from symbayes.quizzes.key_schema import Part

Point = Mapping[str, Value]

POINTS, FEWEST_POINTS = 8, 3
SAME, NEARLY = 1e-9, 2e-3
UP_TO_A_CONSTANT = {"likelihood": divide, "posterior": divide, "log_likelihood": minus, "loss": minus}
_TRIES = 400
_FUNCTIONS_TOO = ("exp(", "binomial(")
_OF_LISTS = ("sum", "prod", "mean", "median", "count")
_OF_MATRICES = ("transpose", "dot", "norm", "norm1", "det", "trace")
_FAILURES = (SymbayesError, Unknown, Undefined, OverflowError)


@dataclass(frozen=True)
class Trial:
    """Points at which the key's formula holds. Each `moved` point differs only in the unknowns."""

    points: tuple[Point, ...]
    moved: tuple[Point, ...]


@lru_cache(maxsize=4096)
def read_formula(text: str, names: tuple[str, ...] = ()) -> Node:
    """A distribution gets its arguments in order, however they were named."""
    if "[i]" in text:
        text = re.sub(r", \(i, 1, \w+\)|\[i\]", "", text).replace("Sum(", "sum(").replace("Product(", "prod(")
    with suppress(SymbayesError):
        (statement,) = parse_model(Source("answer", f"x ~ {text.replace(';', ',')}"))
        dist = standardized(list(tree.children(statement.node))[-1], Name("x"))
        if isinstance(dist, Dist) and not text.startswith(_FUNCTIONS_TOO):
            return dist
    return parse_expression(text, names)


def _readable(texts: Iterable[str | None]) -> Iterator[Node]:
    for text in filter(None, texts):
        with suppress(SymbayesError):
            yield read_formula(text)


def entries_at(node: Node, point: Point) -> list[Value] | None:
    """The numbers in a formula, a list or a distribution's arguments; None where it is undefined."""
    with suppress(*_FAILURES):
        parts = map(Evaluator(point), node.args if isinstance(node, Dist) else [node])
        return [entry for part in parts for entry in (part.flat if is_array(part) else [part])]
    return None


@lru_cache(maxsize=256)
def trial_for(part: Part, model: str) -> Trial:
    """It has no points if the key's formula is in matrices, or has no value."""
    right, rng = next(_readable([part.answer]), None), Random(0)
    if right is None or any(isinstance(n, Call) and n.name in _OF_MATRICES for n in tree.walk(right)):
        return Trial((), ())
    conditions = list(_readable(part.conditions))
    others = list(_readable(mistake.answer for mistake in part.mistakes))
    names, counts, fixed = _symbols_of(model)
    fixed = {name: value for name, value in fixed.items() if name not in names_in(right)}
    lists = {*_lists_in(right, *others, *conditions), *counts}
    free = [
        name for name in dict.fromkeys([*names_in(right, *others, *conditions), *names]) if name not in fixed
    ]
    points: list[Point] = []
    for _ in range(_TRIES):
        size = rng.randint(3, 5)
        point = {
            name: array(_draw(rng) for _ in range(size)) if name in lists else _draw(rng) for name in free
        }
        point |= dict.fromkeys(counts.values() or ["n"] * bool(lists), Fraction(size))
        point |= {name: value for name, value in fixed.items() if name not in counts.values()}
        with suppress(*_FAILURES):
            if entries_at(right, point) and all(map(Evaluator(point).holds, conditions)):
                points.append(point)
        if len(points) == POINTS:
            break
    unknowns = [name for name in re.findall(r"\w+", (part.query or "").split("|")[0])[1:] if name in free]
    moved = ({**point, **{name: point[name] * Fraction(9, 10) for name in unknowns}} for point in points)
    if len(points) < FEWEST_POINTS:
        return Trial((), ())
    return Trial(tuple(points), tuple(moved) if unknowns and part.quantity in UP_TO_A_CONSTANT else ())


def _draw(rng: Random) -> Fraction:
    """Something like a probability, or like a count."""
    return Fraction(rng.randint(8, 92), 101) if rng.random() < 0.4 else Fraction(rng.randint(8, 90), 7)


def _lists_in(*nodes: Node) -> Iterator[str]:
    for part in (part for node in nodes for part in tree.walk(node)):
        if isinstance(part, Call) and part.name in (*_OF_LISTS, "max", "min") and len(part.args) == 1:
            yield from names_in(part)[:1]
        elif isinstance(part, tree.Index):
            yield from names_in(part.base)


def _symbols_of(text: str) -> tuple[Sequence[str], dict[str, str], dict[str, Value]]:
    """A model's names, the count of each of its sequences, and its constants."""
    with suppress(*_FAILURES):
        model = read_model(text, stored=True)
        counts = {name: count for name in model.variables if (count := model.count_of(name))}
        return (*model.variables, *model.symbols), counts, known_values(model.constants)
    return (), {}, {}


def _in_known_names(node: Node, known: Point) -> Node:
    """`xbar` is mean(x), `ab` is a times b, and `sum(x_i)` is sum(x)."""
    if isinstance(node, tree.Index) and node.indices == (Name("i"),):
        return node.base
    if not isinstance(node, Name):
        return tree.rebuilt(node, lambda child: _in_known_names(child, known))
    if node.text in known:
        return node
    if (found := re.fullmatch(r"(\w+?)_?(bar|i)", node.text)) and is_array(known.get(found[1])):
        return call("mean", Name(found[1])) if found[2] == "bar" else Name(found[1])
    return mul(*map(Name, node.text)) if all(letter in known for letter in node.text) else node


def _agreement(first: Node, second: Node, points: Sequence[Point], tolerance: float) -> list[bool]:
    """At each point where both are defined, whether they are equal."""
    pairs = ((entries_at(first, point), entries_at(second, point)) for point in points)
    alike = getattr(first, "family", None) == getattr(second, "family", None)
    return [alike and close(array(a), array(b), tolerance) for a, b in pairs if a and b]


def _is_same(first: Node, second: Node, points: Sequence[Point]) -> bool:
    if not all(_agreement(first, second, points[:1], SAME)):
        return False
    agreement = _agreement(first, second, points, SAME)
    return len(agreement) >= FEWEST_POINTS and all(agreement)


def _differs_by_constant(part: Part, answer: Node, right: Node, trial: Trial) -> bool:
    gaps = []
    for pair in zip(trial.points, trial.moved, strict=False):
        with suppress(*_FAILURES, ZeroDivisionError):
            gap = UP_TO_A_CONSTANT[part.quantity or ""]
            here, there = (gap(Evaluator(point)(answer), Evaluator(point)(right)) for point in pair)
            gaps.append(close(here, there, SAME))
    return len(gaps) >= FEWEST_POINTS and all(gaps)


@lru_cache(maxsize=4096)
def judge_formula(part: Part, text: str, model: str) -> Verdict:
    trial = trial_for(part, model)
    if not trial.points:
        return review("no comparison")
    right, known = read_formula(part.answer or ""), trial.points[0]
    for spelling in typed.spellings(re.sub(r"[Σ∑] ?(\w+)", r"sum(\1)", typed.sides(text)[-1])):
        with suppress(SymbayesError):
            answer = _in_known_names(read_formula(spelling, tuple(known)), known)
            if isinstance(answer, Dist) == isinstance(right, Dist):
                return _compared(part, answer, right, trial)
    return review("no family" if isinstance(right, Dist) else "unreadable")


def _compared(part: Part, answer: Node, right: Node, trial: Trial) -> Verdict:
    if not set(names_in(answer)) <= trial.points[0].keys():
        return review("symbols")
    if _is_same(answer, right, trial.points):
        return RIGHT
    for mistake in part.mistakes:
        if any(_is_same(answer, known, trial.points) for known in _readable([mistake.answer])):
            return Verdict(Status.WRONG, mistake.feedback, mistake.mistake)
    rough = _agreement(answer, right, trial.points, NEARLY)
    if not rough:
        return review("unreadable")
    if sum(rough) >= FEWEST_POINTS or all(rough):
        return review("almost")
    return review("constant") if _differs_by_constant(part, answer, right, trial) else wrong()


def judge_distribution(part: Part, text: str, model: str) -> Verdict:
    if not part.blanks:
        return judge_formula(part, text, model)
    right, last = read_formula(part.answer or ""), typed.sides(text)[-1]
    for spelling in typed.spellings(last):
        with suppress(SymbayesError):
            answer = read_formula(spelling)
            if isinstance(answer, Dist) and isinstance(right, Dist) and (numbers := entries_at(answer, {})):
                if answer.family != right.family:
                    return RIGHT if _is_same_density(answer, right) else wrong("family")
                if len(numbers) == len(part.blanks):
                    return judge_readings(part, [[number] for number in numbers])
    return review("no family")


def _is_same_density(first: Dist, second: Dist) -> bool:
    """Beta(1, 1) is Uniform(0, 1), and Gamma(1, b) is Exponential(b)."""
    evaluate = DensityEvaluator({})
    with suppress(*_FAILURES):
        places = [Fraction(place, 7) for place in (1, 3, 6, 7, 14, 30)]
        heights = [(evaluate.density(first, x), evaluate.density(second, x)) for x in places]
        return any(a for a, _ in heights) and all(close(a, b, SAME) for a, b in heights)
    return False

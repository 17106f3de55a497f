"""What marking must know of a question besides its answers: its letters, its units and its blanks' ranges."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import TypedDict

from symbayes.derivation import Item
from symbayes.distributions.catalogue import FAMILIES
from symbayes.expr.build import rational
from symbayes.expr.names import lettered
from symbayes.expr.tree import Dist, Node, Vector, names_in
from symbayes.quizzes.blank_roles import ends_of
from symbayes.quizzes.compiled import CompiledExercise, Worked
from symbayes.quizzes.following.links import follow_through
from symbayes.quizzes.key_schema import FollowThrough, Kind, Values
from symbayes.quizzes.kinds.brief import Brief
from symbayes.quizzes.paper import Blank, Part
from symbayes.quizzes.units import MEASURES, units_of, wording_of

_TYPED = (Kind.NUMBER, Kind.NUMBERS, Kind.FORMULA, Kind.DISTRIBUTION)
_PURE_NUMBERS = {"P": (), "odds": (), "bayes_factor": ("time", "x"), "log_odds": ("nat",)}
"""The quantities that have no unit of measure, with the words that may follow them."""
_LONGEST_LIST = 100
_LARGEST = 10**300


class Annotations(TypedDict, total=False):
    follow_through: tuple[FollowThrough, ...]
    blanks: tuple[Blank, ...]
    values: Values
    units: tuple[str, ...]


def annotations(story: Sequence[Item], built: Sequence[tuple[Brief, Part]]) -> list[Annotations]:
    """For each part, the fields of `Part` that only marking reads."""
    wording, shared = wording_of(story), _shared_values(built)
    return [
        {
            "follow_through": links,
            "blanks": _described(part.blanks, brief.sources(), brief.instance.compiled),
            "values": _values(shared, brief.asked, part),
            "units": _units(wording, part),
        }
        if part.kind in _TYPED
        else {}
        for (brief, part), links in zip(built, follow_through(built), strict=True)
    ]


def _units(story: str, part: Part) -> tuple[str, ...]:
    units = units_of(story, wording_of(part.prompt))
    if part.quantity not in _PURE_NUMBERS:
        return units
    return (*(unit for unit in units if unit not in MEASURES), *_PURE_NUMBERS[part.quantity])


def _shared_values(built: Sequence[tuple[Brief, Part]]) -> dict[str, Node]:
    """The draws that only the story names, and the data on which all parts agree."""
    problems = [worked.problem for brief, _ in built for worked in brief.asked]
    if not problems:
        return {}
    model, observed = problems[0].model, dict[str, list[Node]]()
    for problem in problems:
        for name in problem.values.keys() & model.variables.keys():
            observed.setdefault(name, []).append(problem.values[name])
    # A draw that is neither a letter nor in a query is the author's own, and may even be the answer.
    asked, drawn = names_in(*(problem.query.ask for problem in problems)), built[0][0].instance.numbers
    told = (name for name in drawn if lettered(name) or name in asked)
    shared = {name: drawn[name] for name in told if name not in model.symbols and name not in model.variables}
    return shared | {
        name: nodes[0] for name, nodes in sorted(observed.items()) if nodes.count(nodes[0]) == len(nodes)
    }


def _values(shared: Mapping[str, Node], asked: Sequence[Worked], part: Part) -> Values:
    """The numbers for the letters that a student may use. An unknown has none, nor has a kept symbol."""
    if len(asked) != 1:
        return {}
    problem = asked[0].problem
    unknown = {*problem.query.observed, *names_in(*problem.query.targets)} - problem.values.keys()
    if not part.blanks and part.answer and part.answer.exact:
        unknown.update(names_in(part.answer.exact))
    values: Values = {}
    for name, node in {**shared, **problem.values}.items():
        items = node.items if isinstance(node, Vector) else (node,)
        exact = map(rational, items[:_LONGEST_LIST])
        numbers = [float(number) for number in exact if number is not None and abs(number) < _LARGEST]
        if name not in unknown and len(numbers) == len(items):
            values[name] = tuple(numbers) if isinstance(node, Vector) else numbers[0]
    return values


def _described(
    blanks: Sequence[Blank], sources: Sequence[tuple[Worked, int]], compiled: CompiledExercise
) -> tuple[Blank, ...]:
    if not sources:
        return tuple(blanks)
    described = []
    for blank, (worked, place) in zip(blanks, sources, strict=True):
        problem, answer = worked.problem, worked.derivation.answer
        if isinstance(answer.exact, Dist) and answer.exact.family in FAMILIES:
            domains = list(FAMILIES[answer.exact.family].parameters.values())
            role, low, high = None, *ends_of(domains[place if len(domains) == len(blanks) else -1])
        else:
            targets = problem.query.targets
            target = targets[min(place, len(targets) - 1)] if targets else None
            kind = "P" if answer.outcomes else problem.query.kind
            role, low, high = compiled.role_and_range(problem.model, kind, target)
        described.append(replace(blank, role=role, low=low, high=high))
    return tuple(described)

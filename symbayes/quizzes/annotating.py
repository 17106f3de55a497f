"""What marking must know of a question besides its answers: its letters, its units and its blanks' ranges."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from functools import lru_cache
from typing import TypedDict

from symbayes.derivation import Item
from symbayes.distributions.catalogue import FAMILIES
from symbayes.distributions.densities import argument_domains
from symbayes.distributions.domains import NOT_NEGATIVE, PROBABILITY, REAL, Domain
from symbayes.expr.build import rational
from symbayes.expr.names import lettered
from symbayes.expr.tree import Dist, Mul, Name, Node, Num, Vector, names_in
from symbayes.model.ranges import distributions_in, domain_of
from symbayes.model.structure import Model
from symbayes.quizzes.following.links import follow_through
from symbayes.quizzes.instance import Worked
from symbayes.quizzes.key_schema import FollowThrough, Kind, Values
from symbayes.quizzes.kinds.brief import Brief
from symbayes.quizzes.paper import Blank, Part
from symbayes.quizzes.units import MEASURES, units_of, wording_of

_TYPED = (Kind.NUMBER, Kind.NUMBERS, Kind.FORMULA, Kind.DISTRIBUTION)
_PURE_NUMBERS = {"P": (), "odds": (), "bayes_factor": ("time", "x"), "log_odds": ("nat",)}
"""The quantities that have no unit of measure, with the words that may follow them."""
_LONGEST_LIST = 100
_LARGEST = 10**300
_Nature = tuple[str | None, float | None, float | None]
"""A blank's role, and the least and greatest values that it could have."""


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
            "blanks": _described(part.blanks, brief.sources()),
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


def _described(blanks: Sequence[Blank], sources: Sequence[tuple[Worked, int]]) -> tuple[Blank, ...]:
    if not sources:
        return tuple(blanks)
    described = []
    for blank, (worked, place) in zip(blanks, sources, strict=True):
        problem, answer = worked.problem, worked.derivation.answer
        if isinstance(answer.exact, Dist) and answer.exact.family in FAMILIES:
            domains = list(FAMILIES[answer.exact.family].parameters.values())
            role, low, high = None, *_ends(domains[place if len(domains) == len(blanks) else -1])
        else:
            targets = problem.query.targets
            target = targets[min(place, len(targets) - 1)] if targets else None
            role, low, high = _nature(problem.model, "P" if answer.outcomes else problem.query.kind, target)
        described.append(replace(blank, role=role, low=low, high=high))
    return tuple(described)


@lru_cache(maxsize=1024)
def _nature(model: Model, kind: str, target: Node | None) -> _Nature:
    match kind, target:
        case "P", _:
            return "probability", *_ends(PROBABILITY)
        case "Var", _:
            return "variance", *_ends(NOT_NEGATIVE)
        case "odds", _:
            return "odds", *_ends(NOT_NEGATIVE)
        case "bayes_factor" | "evidence" | "likelihood", _:
            return None, *_ends(NOT_NEGATIVE)
        case "E", Mul((Num(cases), event)) if all(
            name in model.variables and model.variables[name].yes_no for name in names_in(event)
        ):
            return None, 0, float(cases)
        case "mle" | "map" | "E" | "interval", Name(name):
            uses = (use for dist in distributions_in(model) for use in argument_domains(dist))
            role = next((parameter for parameter, argument, _ in uses if argument == target), None)
            return {"E": "mean", "interval": None}.get(kind, role), *_ends(domain_of(model, name))
    return None, *_ends(REAL)


def _ends(domain: Domain) -> tuple[float | None, float | None]:
    low, high = rational(domain.low), rational(domain.high)
    return None if low is None else float(low), None if high is None else float(high)

"""Whether the two sides of a comparison can be compared, and a value can be an outcome."""

import re
from collections.abc import Iterable
from fractions import Fraction
from itertools import pairwise
from typing import Literal

from symbayes.errors import InputError, did_you_mean
from symbayes.expr.build import number, rational
from symbayes.expr.names import lettered
from symbayes.expr.plain import source
from symbayes.expr.tree import Add, Index, Mul, Name, Node, Num, Relation, Vector
from symbayes.model.structure import Scope, Type
from symbayes.model.value_types import is_random, type_of

Place = Literal["declaration", "target", "given"]
"""Where a comparison stands: in the model, or before or after the bar of a query."""

_PROPERTIES = ("even", "odd", "prime", "positive", "negative")
_DASHED = re.compile("([0-9]+)[-–]([0-9]+)")
_MOST_SHOWN = 12


def check_comparison(scope: Scope, node: Relation, place: Place) -> None:
    _check_chain(node)
    for sign, (left, right) in zip(node.operators, pairwise(node.operands), strict=True):
        if sign in ("=", "!="):
            for subject, value in ((left, right), (right, left)):
                if is_random(scope, subject):
                    _check_shapes(scope, subject, value)
                    _check_value(scope, subject, value, place)
        elif sign in ("<", "<=", ">", ">="):
            for side in (left, right):
                if type_of(scope, side).kind == "label":
                    remedy = "List the outcomes that you mean, as in grade in {A, B}."
                    raise InputError(f"labels have no order, so {sign} cannot compare them", remedy, node.at)
            if is_random(scope, left):
                _check_shapes(scope, left, right)
                _check_no_percentage(scope, left, right)
        elif sign != "∈":
            raise InputError(f"{sign} makes no condition", "Compare with =, !=, <, <=, > or >=.", node.at)


def _check_chain(node: Relation) -> None:
    signs = node.operators
    directions = {sign[0] for sign in signs if sign[0] in "<>"}
    first, last = rational(node.operands[0]), rational(node.operands[-1])
    if len(signs) == 1:
        return
    if len(directions) > 1 or "!=" in signs:
        cause = "this chain of comparisons is ambiguous"
    elif first is None or last is None or not directions:
        return
    elif first > last if "<" in directions else first < last:
        cause = "nothing lies between these ends"
    else:
        return
    links = [
        source(Relation(pair, (sign,))) for sign, pair in zip(signs, pairwise(node.operands), strict=True)
    ]
    remedy = f"Write {' and '.join(links)} if all must hold, or {' or '.join(links)} if one is enough."
    raise InputError(cause, remedy, node.at)


def _check_shapes(scope: Scope, subject: Node, value: Node) -> None:
    if type_of(scope, subject).axes == 0 and type_of(scope, value).axes and not is_random(scope, value):
        name = source(subject)
        remedy = f"For any one of the values, write {name} in {{...}}."
        if isinstance(subject, Name):
            remedy = f"For repeated draws, declare it as {name}[i] ~ ... {remedy}"
        raise InputError(f"{name} is one value, but is given a list", remedy, value.at)


def _check_value(scope: Scope, subject: Node, value: Node, place: Place) -> None:
    own = type_of(scope, subject)
    if own.kind == "unknown":
        return
    for entry in dict.fromkeys(value.items) if isinstance(value, Vector) else (value,):
        if isinstance(entry, Vector):
            _check_value(scope, subject, entry, place)
        elif not _can_be(scope, own, entry, place) or _is_slip(own, rational(entry), place):
            raise _no_outcome(subject, own, entry)
        check_no_dash(entry)
    if isinstance(value, Vector) and value.items[1:] and (unit := _shared_unit(scope, value)):
        remedy = f"Write the numbers with no unit. For a symbol, put * before each {unit}."
        raise InputError(f"{unit} is not defined in the model", remedy, value.at)


def check_no_dash(outcome: Node) -> None:
    """As an outcome, 1-3 is more likely a range than -2."""
    dashed = _DASHED.fullmatch(outcome.at.text) if isinstance(outcome, Add) and outcome.at else None
    if dashed and int(dashed[1]) <= int(dashed[2]):
        low, high = dashed.groups()
        remedy = f"For a range write {low}..{high}. To subtract, write {low} - {high}."
        raise InputError(f"{dashed[0]} is ambiguous", remedy, outcome.at)


def _shared_unit(scope: Scope, data: Vector) -> str | None:
    """The g of [5 g, 6 g]."""
    units = set()
    for item in data.items:
        match item:
            case Mul((Num(), Name(unit)), False) if unit not in scope.types and unit not in scope.supplied:
                units.add(unit)
            case _:
                return None
    return units.pop() if len(units) == 1 else None


def _check_no_percentage(scope: Scope, count: Node, bound: Node) -> None:
    outcomes = type_of(scope, count).outcomes
    if isinstance(bound, Num) and bound.text.endswith("%") and outcomes and _are_whole(outcomes):
        remedy = f"Compare it with a count, or divide it by its total: {source(count)}/n."
        raise InputError(f"{source(count)} is a whole number, not a percentage", remedy, bound.at)


def _are_whole(values: Iterable[str | Fraction]) -> bool:
    return all(isinstance(value, Fraction) and value.denominator == 1 for value in values)


def _is_slip(own: Type, value: Fraction | None, place: Place) -> bool:
    """That a die shows 7 is a fair question, with the answer 0. Observed values are validated later."""
    if value is None or own.outcomes is None or value in own.outcomes or place == "given":
        return False
    return place == "declaration" or not _are_whole((value, *own.outcomes))


def _can_be(scope: Scope, own: Type, value: Node, place: Place) -> bool:
    found = type_of(scope, value)
    if "label" in (own.kind, found.kind) and found.kind != "unknown":
        if own.outcomes is None or found.outcomes is None:
            return own.kind == found.kind or (own if own.kind == "label" else found).outcomes is None
        return not set(own.outcomes).isdisjoint(found.outcomes)
    if not isinstance(value, Name) or found.kind != "unknown":
        return True
    word = value.text
    if word in scope.types or word in scope.supplied:
        return True
    if own.kind == "label":
        return own.outcomes is None and scope.knows(word)
    if word in _PROPERTIES:
        return False
    if own.kind == "truth":
        return bool(lettered(word)) and word.islower()
    # A letter is a symbol, as in P(x = k). So is a word that stands for a count in the data.
    is_data = place == "given" and own.kind == "number"
    return scope.knows(word) or bool(lettered(word)) or is_data or not own.discrete


def _no_outcome(subject: Node, own: Type, value: Node) -> InputError:
    name = source(subject.base if isinstance(subject, Index) else subject)
    outcomes = [x if isinstance(x, str) else source(number(x)) for x in own.outcomes or ()]
    if own.kind == "truth":
        remedy = f"It is yes (1) or no (0). For other outcomes, declare {name} ~ Choice(heads, tails)."
    elif 0 < len(outcomes) <= _MOST_SHOWN or own.kind == "label":
        ending = ", ..." if outcomes[_MOST_SHOWN:] else "."
        remedy = f"Its outcomes are {', '.join(outcomes[:_MOST_SHOWN])}{ending}"
    else:
        remedy = "Its outcomes are numbers."
    if own.kind == "number" and isinstance(value, Name):
        remedy += f" List those that you mean, as in {name} in {{2, 4, 6}}. For a symbol, use a letter."
    if isinstance(value, Name) and own.kind == "label":
        remedy = did_you_mean(value.text, outcomes, remedy)
    return InputError(f"{source(value)} is not an outcome of {name}", remedy, value.at)

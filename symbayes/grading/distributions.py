"""Marking a named distribution, whose arguments may be named, and given in other parameters."""

import re
from collections.abc import Sequence
from contextlib import suppress
from typing import NamedTuple

from symbayes.distributions.catalogue import FAMILIES
from symbayes.distributions.family import Family
from symbayes.expr.arithmetic import Scalar, as_scalar, divide, less, minus, plus, real
from symbayes.expr.evaluate import evaluate
from symbayes.expr.tree import Dist, Node, Vector, substitute
from symbayes.grading import typed
from symbayes.grading.formulas import judge_readings, known_point, readings_of
from symbayes.grading.labels import role_named
from symbayes.grading.numbers import is_right, judge_values, number_for
from symbayes.grading.reading import FAILURES, exact, key_formula, letter_values, numbers_in
from symbayes.grading.verdict import Status, Unsure, Verdict, review, wrong
from symbayes.parsing.parser import parse_expression
from symbayes.quizzes.key_schema import Part
from symbayes.written.lexicon import family_named

SPECIAL_CASES = tuple(
    ((name, *case[0]), case[1])
    for name, family in FAMILIES.items()
    if (case := family.relatives.special_case)
)
"""Two names for one distribution, with their arguments. A letter stands for any argument."""
SMALLEST_SHARE = 20
"""A parameter is held to within one part in so many, however coarse the stated precision is for it."""


class Argument(NamedTuple):
    """As typed. `conversion` gives the family's own parameter from it, as `x`, where it is another one."""

    text: str
    conversion: str | None = None


def judge_distribution(part: Part, text: str, model: str) -> Verdict:
    right = key_formula(part.answer, part.kind)
    if not isinstance(right, Dist) or right.family not in FAMILIES:
        raise Unsure("no comparison")
    *earlier, last = _sides(text)
    verdict = _judge_side(part, right.family, last, model)
    for side in earlier:
        with suppress(Unsure):
            if {_judge_side(part, right.family, side, model).status, verdict.status} == {
                Status.RIGHT,
                Status.WRONG,
            }:
                return review("chain")
    return verdict


def _sides(text: str) -> list[str]:
    """The signs in `Beta with a = 8 and b = 13` part no sides."""
    sides = typed.split_outside_brackets(text, "=~")
    for start in range(min(2, len(sides))):
        rest = " = ".join(sides[start:])
        if family_named(re.split(r"[\s,:]", re.sub("^an? ", "", rest))[0]):
            return typed.sides(" = ".join([*sides[:start], typed.respelt(rest, typed.FAMILY_SPELLINGS)]))
    return typed.sides(text)


def _judge_side(part: Part, wanted: str, text: str, model: str) -> Verdict:
    match = typed.FINDERS["distribution"].match(typed.respelt(text.lstrip("\\"), typed.FAMILY_SPELLINGS))
    name = family_named(match[1].capitalize()) if match else None
    if match is None or name not in FAMILIES or re.match(r"[^([{]*[)\]}]", match[2]):
        raise Unsure("no family")
    arguments = _arguments(FAMILIES[name], match[2], len(part.blanks))
    if name != wanted:
        renamed = _as_family(wanted, name, arguments)
        if renamed is None:
            return wrong("family")
        arguments = renamed
    if not part.blanks:
        return _judge_symbols(part, FAMILIES[wanted], arguments, model)
    if len(arguments) != len(part.blanks):
        raise Unsure("count")
    verdict = judge_values(part, [_number(part, place, one) for place, one in enumerate(arguments)])
    if verdict.status is Status.WRONG and not verdict.mistake and not re.search("[=:]", match[2]):
        for others in _other_parameters(FAMILIES[wanted], arguments):
            with suppress(Unsure):
                if all(is_right(part, place, _number(part, place, one)) for place, one in enumerate(others)):
                    return review("parameters")
    return verdict


def _arguments(family: Family, text: str, blanks: int) -> list[Argument]:
    """In the family's order. The entries of a vector are arguments of their own."""
    parameters = list(family.parameters)
    if any(domain.axes for domain in family.parameters.values()):
        inside = re.sub(r"^\w+ ?= ?", "", text)
        found = [entries for entries in typed.lists(inside) if len(entries) == blanks or not blanks]
        if not found:
            raise Unsure("count")
        return [Argument(entry) for entry in found[0]]
    splits = (
        typed.split_outside_brackets(text, ";"),
        typed.split_outside_brackets(text.replace(", ", ";"), ";"),
        typed.split_outside_brackets(text, ",;"),
    )
    entries = next((split for split in splits if len(split) == len(parameters)), None)
    if entries is None:
        raise Unsure("count")
    named, unnamed = {}, []
    for label, rest in map(typed.labelled, entries):
        if not label:
            unnamed.append(Argument(rest))
        elif role := role_named(label, [*parameters, *family.alternatives], family.wording.synonyms):
            parameter, conversion, *_ = family.alternatives.get(role, (role, None))
            named[parameter] = Argument(rest, conversion)
        else:
            raise Unsure("labels")
    if len(named) + len(unnamed) != len(parameters):
        raise Unsure("labels")
    return [named[name] if name in named else unnamed.pop(0) for name in parameters]


def _as_family(wanted: str, name: str, arguments: Sequence[Argument]) -> list[Argument] | None:
    """The arguments of the same distribution as a member of the wanted family, if it is one."""
    for pair in SPECIAL_CASES:
        for (given, *pattern), (other, *result) in (pair, pair[::-1]):
            if (given, other, len(pattern)) == (name, wanted, len(arguments)):
                bound = dict(zip(pattern, arguments, strict=False))
                numbers = [(int(p), one) for p, one in zip(pattern, arguments, strict=True) if p.isdigit()]
                if all(numbers_in(one.text, {})[0][:1] == [value] for value, one in numbers):
                    return [Argument(item) if item.isdigit() else bound[item] for item in result]
    return None


def _other_parameters(family: Family, arguments: Sequence[Argument]) -> list[list[Argument]]:
    """The arguments, with one of them taken for another parameter that books put in its place."""
    return [
        [
            Argument(one.text, conversion) if name == parameter else one
            for name, one in zip(family.parameters, arguments, strict=False)
        ]
        for parameter, conversion, *_ in family.alternatives.values()
    ]


def _number(part: Part, place: int, argument: Argument) -> Scalar:
    """The value of the family's own parameter. Another one counts as right if it is rightly rounded."""
    text, conversion = typed.tidied(argument.text), argument.conversion
    if conversion is None and (square := typed.FINDERS["square"].match(text)):
        text, conversion = square[1], "x^2"
    if conversion is None:
        return number_for(part, place, text)
    given = next(iter(numbers_in(typed.sides(text)[-1], letter_values(part))[0]), None)
    if given is None or not less(0, given):
        raise Unsure("unreadable")
    formula, value = parse_expression(conversion), exact(part.blanks[place].value)

    def reaches(margin: Scalar) -> bool:
        with suppress(*FAILURES):
            low, high = sorted(real(evaluate(formula, {"x": end(given, margin)})) for end in (minus, plus))
            return bool(low <= real(value) <= high)
        return False

    number, tolerance = as_scalar(evaluate(formula, {"x": given})), exact(part.tolerance or 0)
    if is_right(part, place, number):
        return number
    if reaches(min(tolerance, divide(given, SMALLEST_SHARE), key=real)):
        return value
    if less(tolerance, given) and reaches(tolerance):
        raise Unsure("almost")
    return number


def _judge_symbols(part: Part, family: Family, arguments: Sequence[Argument], model: str) -> Verdict:
    def verdict_on(given: Sequence[Argument]) -> Verdict:
        each = [_trees(argument, part, model) for argument in given]
        usual = [found[0] for found in each]
        rivals = ([*usual[:n], other, *usual[n + 1 :]] for n, found in enumerate(each) for other in found[1:])
        is_vector = len(usual) > len(family.parameters)
        dists = [
            Dist(family.name, (Vector(tuple(args)),) if is_vector else tuple(args))
            for args in (usual, *rivals)
        ]
        return judge_readings(part, dists, model)

    verdict = verdict_on(arguments)
    if (
        verdict.status is Status.WRONG
        and not verdict.mistake
        and not any(one.conversion for one in arguments)
    ):
        others = map(verdict_on, _other_parameters(family, arguments))
        if any(other.status is Status.RIGHT for other in others):
            return review("parameters")
    return verdict


def _trees(argument: Argument, part: Part, model: str) -> list[Node]:
    found = readings_of(typed.sides(argument.text)[-1], known_point(part, model))
    if not found:
        raise Unsure("unreadable")
    conversion = parse_expression(argument.conversion or "x")
    return [substitute(conversion, {"x": node}) for node in found]

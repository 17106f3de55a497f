"""From the best values of the unknowns to the answer about the targets, and what it means."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from fractions import Fraction

from symbayes.answer import Answer
from symbayes.derivation import Derivation, Role, Step
from symbayes.engine.board import Board
from symbayes.engine.maxima.climbing import hat_of
from symbayes.engine.maxima.data import Data, simplest
from symbayes.errors import Refusal, in_prose
from symbayes.model.ranges import domain_of
from symbayes.model.structure import Problem
from symbayes.narration.phrases import words_for
from symbayes.notation import tree
from symbayes.notation.arithmetic import Undefined, Value, as_floats, is_array, mp, plus, real
from symbayes.notation.build import INFINITY, number, rational
from symbayes.notation.evaluate import Unknown, evaluate
from symbayes.notation.latex import math
from symbayes.notation.literals import rounded_node
from symbayes.notation.numbers import as_fraction, is_readable
from symbayes.notation.plain import unicode
from symbayes.notation.tree import Node, Vector, names_in

_STEP = Fraction(1, 10**30)


@dataclass(frozen=True)
class Best:
    """An unknown at the maximum. It has no `value` while it holds symbols."""

    exact: Node | None
    value: Value | None = None


Point = Mapping[Node, Best]


@dataclass
class Maximum:
    """`rivals` tie with the `point`. A flat maximum of one unknown reaches across the `plateau`."""

    point: dict[Node, Best] = field(default_factory=dict)
    kind: str = "interior"
    conditions: tuple[Node, ...] = ()
    rivals: Sequence[Point] = ()
    plateau: tuple[Node, Node] | None = None


def worked(board: Board, left: Node | None, formula: Node, data: Data, why: str = "") -> Best:
    """Put the numbers into a formula, on a new line if there are any to put in or a reason to give."""
    filled, is_exact = data.filled(formula)
    reason = why or (f"with {data.listing()}" if data.used else "")
    try:
        value = evaluate(filled)
    except Unknown:
        value = None
    exact = filled if is_exact else None
    if exact and (data.used or why):
        is_plain = isinstance(value, Fraction) and is_readable(value) and not isinstance(filled, tree.Num)
        exact = number(value) if is_plain else simplest(filled)
        value = evaluate(exact) if value is None and not names_in(exact) else value
    if not reason or (value is not None and not is_array(value) and mp.isinf(real(value))):
        return Best(exact, value)
    if is_exact or value is None:
        if left is None:
            board.then("=", filled, reason if data.used else "")
        else:
            board.start(left, "=", filled, reason, Role.AT_ANSWER)
        if not isinstance(value, Fraction) or names_in(filled):
            board.then("=", exact or filled)
        if value is not None:
            board.conclude(value)
    else:
        board.items.append(Step(left, "≈", rounded_node(value), reason, Role.AT_ANSWER, with_numbers=True))
    return Best(exact, value)


def _at(target: Node, point: Point) -> tuple[Node, bool]:
    """The target with the best values in, and whether they are exact."""
    used = {unknown: best for unknown, best in point.items() if unknown in tree.walk(target)}
    values = {u: best.exact or number(as_fraction(best.value)) for u, best in used.items()}
    return tree.replace_parts(target, values), all(best.exact for best in used.values())


def _derived(board: Board, problem: Problem, target: Node, point: Point, data: Data) -> Best:
    """A target that is a function of the unknowns."""
    query, (filled, is_exact) = problem.query, _at(target, point)
    try:
        value = data.value(filled)
    except Undefined:
        return _beyond_all_bounds(board, problem, target, point, data)
    if value is None and not is_exact:
        raise Refusal(f"{unicode(target)} has no closed form in symbols", "Give numbers for them.", target.at)
    asked = tree.Ask(query.kind, (target,), (*map(tree.Name, query.observed), *query.events))
    invariance = "invariance: the MLE of a function is that function of the MLE"
    why = invariance if query.kind == "mle" else "the same point, on the scale asked for"
    hatted = tree.replace_parts(target, {unknown: hat_of(unknown) for unknown in point})
    board.start(asked if len(query.targets) == 1 else target, "=", hatted, why, Role.AT_ANSWER)
    if is_exact:
        return worked(board, None, filled, data, "put in the estimate")
    board.then("≈", rounded_node(value))
    return Best(None, value)


def _beyond_all_bounds(board: Board, problem: Problem, target: Node, point: Point, data: Data) -> Best:
    """At an end of the range, a function such as the logit has no value, but runs to infinity."""
    inside = {}
    for unknown, best in point.items():
        high = domain_of(problem.model, names_in(unknown)[0]).high
        inward = -_STEP if best.value == rational(high) else _STEP
        inside[unknown] = Best(None, plus(best.value, inward)) if best.value is not None else best
    value = data.value(_at(target, inside)[0])
    if value is None or abs(value) < 20:
        raise Refusal(
            f"{unicode(target)} has no value at the maximum", "Ask about the parameter itself.", target.at
        )
    board.note(f"There {math(target)} has no finite value.")
    return Best(INFINITY, mp.inf) if value > 0 else Best(tree.Neg(INFINITY), -mp.inf)


def _of_targets(
    board: Board, problem: Problem, targets: Sequence[Node], point: Point, data: Data
) -> list[Best]:
    return [point[t] if t in point else _derived(board, problem, t, point, data) for t in targets]


def _together(parts: Sequence[Node]) -> Node:
    return parts[0] if len(parts) == 1 else Vector(tuple(parts))


def finished(
    board: Board, problem: Problem, targets: Sequence[Node], maximum: Maximum, data: Data
) -> Derivation:
    """`targets` are the query's, with each vector taken entry by entry."""
    board.with_numbers = True
    if any(best == Best(None) for best in maximum.point.values()):
        answer = Answer(None, None, maximum.conditions, "flat", support=maximum.plateau)
        return board.finish(answer, _meaning(problem, maximum, []))
    is_unique = maximum.kind in ("interior", "boundary")
    found = _of_targets(board if is_unique else Board(), problem, targets, maximum.point, data)
    if any(best.value is not None and mp.isinf(real(best.value)) for best in found):
        maximum.kind = "unbounded"
    exacts = [best.exact for best in found if best.exact]
    exact = _together(exacts) if len(exacts) == len(found) else None
    finite = [as_floats(b.value) for b in found if b.value is not None and mp.isfinite(real(b.value))]
    value = None if len(finite) < len(found) else finite[0] if len(finite) == 1 else tuple(finite)
    everywhere = (_of_targets(Board(), problem, targets, p, data) for p in (*maximum.rivals, maximum.point))
    ties = [_together([_shown(best, 12) for best in point]) for point in everywhere] if maximum.rivals else []
    plateau = maximum.plateau if list(targets) == list(maximum.point) and len(targets) == 1 else None
    answer = Answer(exact, value, maximum.conditions, maximum.kind, tuple(ties), support=plateau)
    return board.finish(answer, _meaning(problem, maximum, found))


def _shown(best: Best, digits: int = 4) -> Node:
    return best.exact or rounded_node(best.value, digits)


def _in_words(best: Best) -> str:
    if best.value is None or (
        best.exact and isinstance(best.value, Fraction) and best.value.denominator < 1000
    ):
        return math(_shown(best))
    return f"about {math(rounded_node(best.value))}"


def _meaning(problem: Problem, maximum: Maximum, found: Sequence[Best]) -> str:
    targets, is_map = problem.query.targets, problem.query.kind == "map"
    subject = in_prose(words_for(problem, target) for target in targets)
    noun = "posterior density" if is_map else "likelihood"
    single = len(found) == 1 and found[0].value is not None
    if maximum.kind == "flat":
        ends = [math(end) for end in maximum.plateau or () if INFINITY not in tree.walk(end)]
        span = (
            f" from {ends[0]} to {ends[1]}" if len(ends) == 2 and len(targets) == 1 else " in a whole range"
        )
        return f"The maximum is not unique: for {subject}, every value{span} has the same {noun}."
    if maximum.kind == "tied":
        values = f"{len(maximum.rivals) + 1} values"
        return f"The maximum is not unique: for {subject}, {values} share the highest {noun}."
    if maximum.kind == "unbounded":
        end = f" {math(_shown(found[0]))}" if len(found) == 1 else " this limit"
        return f"No value of {subject} is a true maximum: the {noun} keeps rising on the way to{end}."
    several = len(targets) > 1
    which = _in_words(found[0]) if single else "these are the ones" if several else "this is the one"
    edge = " It lies at the edge of what is allowed, not where a derivative is zero." * (
        maximum.kind == "boundary"
    )
    if is_map:
        peaks = f"the posterior for {subject} peaks"
        peaks = f"{peaks} at {which}" if single else f"this is where {peaks}"
        return f"With the prior and the data weighed together, {peaks}.{edge}"
    verb = "makes" if single else "that make" if several else "that makes"
    return f"Of all possible values of {subject}, {which} {verb} the observed data most likely.{edge}"

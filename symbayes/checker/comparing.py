"""Test a claim at random points, in one view of the document."""

from dataclasses import dataclass, field, replace
from enum import Enum, auto
from fractions import Fraction
from functools import partial
from typing import Any

from symbayes.checker import rounding
from symbayes.checker.conditions import at_solutions
from symbayes.checker.knowledge.facts import Facts, variable_name
from symbayes.checker.knowledge.steps import INEQUALITIES
from symbayes.checker.values.draws import SMALL_TRIALS, TAME_TRIALS, Drawer, domain_of
from symbayes.checker.values.fitting import Contradiction
from symbayes.checker.values.view import Trace, View
from symbayes.checker.values.world import World
from symbayes.expr import arithmetic, tree
from symbayes.expr.arithmetic import Undefined, close, is_array, mp, real
from symbayes.expr.build import ZERO
from symbayes.expr.evaluate import Unknown
from symbayes.expr.tree import Name, Node
from symbayes.expr.untyped import Value
from symbayes.verify.equivalence import (
    are_equal,
    are_ordered,
    are_proportional,
    differ_by_a_constant,
    last_place,
)

SHIFT = "+ const"
SAME_PEAK = "rises with"
"""One side is a positive multiple of the other plus a constant, so the two have the same maximizer."""
_ATTEMPTS = 30
_STRICT_TRIALS = 36
"""After these, the bounds in the text are taken to belong to different cases."""
_PIECEWISE = ("abs", "sign", "max", "min", "floor", "ceil", "indicator", "median", "norm1")


@dataclass(frozen=True)
class Claim:
    """`relation` is a comparison, ≈, or one of ∝ and `SHIFT`, which are about functions of the `targets`."""

    left: Node
    relation: str
    right: Node
    targets: tuple[str, ...] = ()


class Result(Enum):
    HOLDS = auto()
    FAILS = auto()
    UNKNOWN = auto()
    """A side turns on something that has no value."""
    UNDEFINED = auto()
    """No point was found where both sides have a value."""


@dataclass
class Outcome:
    """`sides` are the values in the last trial, and `second` those after the targets were moved."""

    result: Result
    claim: Claim
    view: View
    world: World | None = None
    sides: tuple[Value, Value] = (None, None)
    second: tuple[dict[str, Value], Value, Value] | None = None
    missing: Node | None = None
    why: Undefined | None = None
    sometimes: bool = False
    """It fails here but holds elsewhere."""
    notes: list[str] = field(default_factory=list)

    @property
    def holds(self) -> bool:
        return self.result is Result.HOLDS

    @property
    def fails(self) -> bool:
        return self.result is Result.FAILS

    @property
    def trace(self) -> Trace:
        return self.world.trace if self.world else Trace()


class _Outside(Undefined):
    """The point breaks a stated bound."""


class Comparer:
    def __init__(self, facts: Facts) -> None:
        self.facts = facts
        self.numerals = rounding.Numerals()
        self.solutions: dict[Any, list[dict[str, Value]]] = {}

    def world(self, view: View, trial: int, scope: tuple[Node, ...]) -> World:
        world = World(self.facts, view, trial, scope)
        return next(at_solutions(world, self.solutions)) if view.conditions else world

    def compare(self, claim: Claim, view: View) -> Outcome:
        piecewise = claim.relation in INEQUALITIES or any(
            map(is_piecewise, self.facts.expansion((claim.left, claim.right), view.position))
        )
        wanted = 14 if claim.relation in INEQUALITIES else 8 if piecewise else 3
        held: list[Outcome] = []
        failure, undefined = None, Outcome(Result.UNDEFINED, claim, view)
        misses = 0
        for trial in range(_ATTEMPTS * 2):
            try:
                outcome = self._trial(claim, view, trial)
            except Unknown as unknown:
                return Outcome(Result.UNKNOWN, claim, view, missing=unknown.args[0])
            except Undefined as error:
                if undefined.why is None and not isinstance(error, _Outside):
                    undefined.why = error
                misses += 1 if isinstance(error, _Outside) else 25 if isinstance(error, Contradiction) else 4
                if misses > _ATTEMPTS * 2:
                    break
                continue
            if outcome.fails and not (piecewise and outcome.trace.values):
                return outcome
            failure = failure or (outcome if outcome.fails else None)
            held += [outcome] * (outcome.holds and (trial >= SMALL_TRIALS or failure is None))
            if (
                (not outcome.trace.values and not view.abstract)
                or len(held) >= wanted
                or (failure and (held or trial > 8))
            ):
                break
        if failure:
            return replace(failure, sometimes=bool(held))
        if held and (len(held) > 1 or not held[0].trace.values):
            return replace(
                held[0], notes=list(dict.fromkeys(note for outcome in held for note in outcome.notes))
            )
        return undefined

    def _trial(self, claim: Claim, view: View, trial: int) -> Outcome:
        """Under a condition, it is enough that the claim holds at one of the solutions."""
        sides = claim.left, claim.right
        world = World(self.facts, replace(view, moving=claim.targets), trial, sides)
        if not view.conditions:
            return self._at(world, claim, view)
        outcomes = []
        for there in at_solutions(world, self.solutions, proposal=sides if claim.relation == "=" else None):
            outcomes.append(self._at(there, claim, view))
            if outcomes[-1].holds:
                return outcomes[-1]
        return outcomes[0]

    def _at(self, world: World, claim: Claim, view: View) -> Outcome:
        try:
            left, right = world(claim.left), world(claim.right)
        except Undefined:
            self._check_bounds(world)
            if world.trace.off_support and world.trial < 2 * TAME_TRIALS:
                raise _Outside from None
            raise
        self._check_bounds(world)
        if (
            world.trace.off_support
            and world.trace.values
            and (_is_zero(left) or _is_zero(right))
            and ZERO not in (claim.left, claim.right)
        ):
            raise _Outside
        outcome = Outcome(Result.FAILS, claim, view, world, (left, right))
        if claim.relation in INEQUALITIES:
            holds = _ordered(world, claim.relation, left, right)
        elif claim.relation == SAME_PEAK:
            holds = _rise_together(world, claim, left, right)
        elif claim.relation in ("∝", SHIFT):
            holds = self._in_step(outcome, world)
        else:
            holds = agree(
                world, left, right, tree.Constant("I") in tree.walk(tree.Vector((claim.left, claim.right)))
            )
            if not holds and (claim.relation == "≈" or rounding.decimals_in((claim.left, claim.right))):
                note = rounding.excuse(world, claim.left, claim.right, claim.relation == "≈", self.numerals)
                holds, outcome.notes = note is not None, [note] if note else []
        return replace(outcome, result=Result.HOLDS) if holds else outcome

    def _check_bounds(self, world: World) -> None:
        """Of the bounds on a name from one side, the nearest counts."""
        drawn = {node.text for node in world.trace.values if isinstance(node, Name)}
        nearest: dict[object, Node] = {}
        lenient = world.trial >= _STRICT_TRIALS
        for position, bound in self.facts.bounds:
            if lenient and position >= 0:
                world.trace.doubt = "no values were found that meet the conditions in the text"
                continue
            names = tree.names_in(bound)
            if drawn & {*names} and (position < 0 or position != world.view.position):
                key = (
                    bound
                    if position < 0 or not isinstance(bound, tree.Relation)
                    else (
                        names,
                        bound.operands[-1] if variable_name(bound.operands[0]) else bound.operands[0],
                    )
                )
                nearest[key] = (
                    bound if position <= world.view.position or key not in nearest else nearest[key]
                )
        for bound in nearest.values():
            try:
                inside = world.concrete().holds(bound)
            except (Unknown, Undefined):
                continue
            if not inside:
                raise _Outside

    def _in_step(self, outcome: Outcome, world: World) -> bool:
        """Whether the ratio, or the difference, is the same after the targets are moved."""
        claim, (left, right) = outcome.claim, outcome.sides
        moved = {name: _another(world, name) for name in claim.targets}
        there = world.where(moved)
        self._check_bounds(there)
        left_again, right_again = there(claim.left), there(claim.right)
        outcome.second = moved, left_again, right_again
        here, again, equal = outcome.sides, (left_again, right_again), partial(agree, world)
        if is_array(left) or is_array(right):
            if (
                claim.relation == SHIFT
                or not (is_array(left) and is_array(right))
                or left.shape != right.shape
            ):
                raise Undefined("the shapes differ")
            size = [arithmetic.FUNCTIONS["norm"](side) for side in (left, right)]
            return agree(world, arithmetic.divide(left, size[0]), arithmetic.divide(right, size[1]))
        if claim.relation == SHIFT:
            first, second = arithmetic.minus(left, left_again), arithmetic.minus(right, right_again)
            floor = mp.mpf(10) ** (-7 if world.trace.rough else -20) * max(abs(real(left)), abs(real(right)))
            if max(abs(real(first)), abs(real(second))) <= floor:
                raise Undefined("neither side varies")
            if differ_by_a_constant(here, again, equal):
                return True
            return self._rounded(outcome, real(first), real(second))
        if left == 0 or left_again == 0:
            raise _Outside
        if agree(world, left, left_again) and agree(world, right, right_again) and tree.names_in(claim.right):
            raise Undefined("neither side varies")
        if right == 0 or right_again == 0 or real(left) / real(right) < 0:
            return False
        first, second = arithmetic.divide(left, left_again), arithmetic.divide(right, right_again)
        return are_proportional(here, again, equal) or (
            real(first) / real(second) > 0
            and real(first) > 0
            and self._rounded(outcome, mp.log(real(first)), mp.log(real(second)))
        )

    def _rounded(self, outcome: Outcome, first: Value, second: Value) -> bool:
        loose = [
            x
            for x in rounding.decimals_in([outcome.claim.right])
            if rounding.digits(x) >= 3 and x.value not in self.numerals.exact
        ]
        share = sum(real(last_place(x) / x.value) for x in loose if x.value)
        outcome.notes = [rounding.CARRIED]
        return bool(abs(first - second) <= 3 * share * max(abs(first), abs(second)))

    def varies(self, node: Node, view: View) -> bool:
        """Whether a side's value differs from one trial to the next."""
        values = []
        for trial in range(2, 10):
            try:
                world = self.world(view, trial, (node,))
                values.append(world(node))
                if len(values) > 1 and not agree(world, values[0], values[-1]):
                    return True
            except (Undefined, Unknown):
                continue
            if len(values) == 3:
                break
        return not values

    def is_fixed(self, node: Node, view: View) -> bool:
        """Whether a side has one value on all the tables that have the stated values."""
        for trial in range(2, 6):
            try:
                worlds = [self.world(replace(view, shuffle=shuffle), trial, (node,)) for shuffle in range(3)]
                first, *others = (world(node) for world in worlds)
                return all(agree(worlds[0], first, other) for other in others)
            except (Undefined, Unknown):
                continue
        return False

    def cancels(self, name: str, outcome: Outcome) -> bool:
        """Whether the left side holds the name, and yet does not vary with it."""
        world = outcome.world
        if world is None or outcome.view.abstract or name not in tree.names_in(outcome.claim.left):
            return False
        try:
            there = world.where({name: _another(world, name)})
            return agree(world, outcome.sides[0], there(outcome.claim.left))
        except (Undefined, Unknown):
            return False

    def drawn_for(self, node: Node, view: View) -> set[str]:
        """The names with no stated value that a side turns on."""
        for trial in (0, 1, 2, 3, TAME_TRIALS + 1, TAME_TRIALS + 3):
            try:
                world = self.world(view, trial, (node,))
                world(node)
            except (Undefined, Unknown):
                continue
            return {name for key in world.trace.values for name in tree.names_in(key)}
        return {
            name
            for name in self.facts.reach([node], view.position)
            if not self.facts.definition(name, view.position)
        }


def _is_zero(value: Value) -> bool:
    return not is_array(value) and value == 0


def is_piecewise(node: Node) -> bool:
    return isinstance(node, tree.IfElse) or (isinstance(node, tree.Call) and node.name in _PIECEWISE)


def _rise_together(world: World, claim: Claim, left: Value, right: Value) -> bool:
    slopes = []
    for salts in ("abc", "def", "ghi"):
        there = world.where({name: _another(world, name, salts) for name in claim.targets})
        rise, run = (
            real(there(side)) - real(value) for side, value in ((claim.left, left), (claim.right, right))
        )
        if not run:
            raise _Outside
        slopes.append(rise / run)
    return slopes[0] > 0 and all(agree(world, slopes[0], slope) for slope in slopes[1:])


def _another(world: World, name: str, salts: str = "abcdef") -> Value:
    if world.view.abstract and world.table.variable_for(name):
        return world.table.other_value(world, name)
    now = world(Name(name))
    law = world.law_of(name)
    if law and isinstance(law.body, tree.Dist) and law.body.family == "Bernoulli" and not is_array(now):
        return Fraction(0)
    for salt in salts:
        drawer = Drawer(world, name, salt)
        rank = world.facts.shapes.rank(name)
        value = drawer.value() if law or not rank else drawer.within(domain_of(world, name), rank)
        if not close(value, now):
            return value
    raise _Outside


def _ordered(world: World, relation: str, left: Value, right: Value) -> bool:
    if is_array(left) or is_array(right):
        raise Undefined("vectors and matrices have no order")
    if relation == "!=":
        return not agree(world, left, right)
    return are_ordered(left, relation, right, partial(agree, world))


def agree(world: World, left: Value, right: Value, with_identity: bool = False) -> bool:
    """Equal, to as many digits as the calculation has."""
    if isinstance(left, str) or isinstance(right, str):
        return close(left, right)
    tolerance = 1e-7 if world.trace.rough else 1e-13
    if not (is_array(left) or is_array(right)):
        if isinstance(left, Fraction | int) and isinstance(right, Fraction | int) and not world.trace.rough:
            return bool(left == right)
        if left == 0 or right == 0:
            return are_equal(left, right, 0, 1e-9 if world.trace.rough else 1e-18)
        return are_equal(left, right, tolerance)
    whole, other = (left, right) if is_array(left) else (right, left)
    if not is_array(other):
        if with_identity and whole.ndim == 2:
            other = arithmetic.array(
                arithmetic.array(other * (i == j) for j in range(whole.shape[1])) for i in range(len(whole))
            )
        elif other == 0 or abs(real(other)) < 1e-18:
            other = whole * 0
        else:
            raise Undefined("one side is a number and the other is not")
    if whole.squeeze().shape != other.squeeze().shape:
        raise Undefined("the shapes differ")
    pairs = [(real(a), real(b)) for a, b in zip(whole.flat, other.flat, strict=True)]
    size = max(abs(x) for pair in pairs for x in pair)
    return all(are_equal(a, b, 0, tolerance * size + 1e-18) for a, b in pairs)

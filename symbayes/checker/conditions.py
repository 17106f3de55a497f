"""The solutions of the equations that a derivation sets out to solve."""

from collections.abc import Iterator
from dataclasses import replace
from typing import Any

from symbayes.checker.knowledge import letters
from symbayes.checker.knowledge.facts import Condition, variable_name
from symbayes.checker.values import calculus
from symbayes.checker.values.estimates import placed
from symbayes.checker.values.world import World
from symbayes.expr import arithmetic, tree
from symbayes.expr.arithmetic import Undefined, array, is_array, mp, real
from symbayes.expr.tree import Name, Node
from symbayes.expr.untyped import Value


def unknown_name(condition: Condition) -> str:
    return tree.names_in(condition.unknown)[0]


def without_hats(unknown: Node) -> Node:
    return tree.substitute(
        unknown, {n: Name(found[0]) for n in tree.names_in(unknown) if (found := letters.estimated(n))}
    )


def at_solutions(
    world: World, known: dict[Any, Any], proposal: tuple[Node, Node] | None = None
) -> Iterator[World]:
    """With each unknown, under all of its names, at each solution of its condition in turn.

    A scan can miss a root, so the value that a step itself proposes is tried last.
    """
    view = world.view
    key = replace(view, position=0), world.trial, tuple(map(len, world.facts.definitions.values()))
    if key not in known:
        known[key] = [], {}
        known[key] = _solutions(world), dict(world.trace.values)
    solutions, drawn = known[key]
    if not solutions:
        raise Undefined("the condition has no solution")
    world.trace.values |= drawn
    for solution in solutions:
        for condition in view.conditions:
            world.trace.slip = condition.slip or world.trace.slip
            if solution is solutions[0]:
                world.trace.values[Name(unknown_name(condition))] = solution[unknown_name(condition)]
        yield world.where(solution)
    if proposal and (there := _at_proposal(world, *proposal)):
        yield there


def _at_proposal(world: World, unknown: Node, formula: Node) -> World | None:
    (condition, *others) = world.view.conditions
    if others or without_hats(unknown) != condition.unknown or not isinstance(unknown, Name):
        return None
    try:
        value, line = real(world(formula)), world.line_of(unknown_name(condition))
        there = _set(world, condition, value)
        beside = real(_gap(_set(world, condition, value * (1 + mp.mpf(10) ** -6)), condition))
        solves = abs(real(_gap(there, condition))) < 1e-12 * abs(beside)
    except Undefined:
        return None
    return there if solves and line.low < value < line.high else None


def _set(world: World, condition: Condition, value: Value) -> World:
    name = unknown_name(condition)
    world = placed(world, [condition.unknown], [value])
    return world.where(dict.fromkeys(world.facts.estimates_of(name), world.values[name]))


def _gap(world: World, condition: Condition) -> Value:
    left, right = world(condition.left), world(condition.right)
    return arithmetic.minus(
        left.squeeze() if is_array(left) else left, right.squeeze() if is_array(right) else right
    )


def _solutions(world: World) -> list[dict[str, Value]]:
    conditions = world.view.conditions
    if len(conditions) == 1 and not is_array(world(conditions[0].unknown)):
        return [dict(_set(world, conditions[0], root).values) for root in _roots(world, conditions[0])]
    starts = [world(condition.unknown) for condition in conditions]
    # Twice round, so that Newton's method starts from a variance that suits the mean.
    for place, condition in [*enumerate(conditions)] * 2:
        if not is_array(starts[place]):
            starts[place] = next(iter(_roots(world, condition)), starts[place])
        world = _set(world, condition, starts[place])

    def at(flat: list[Value]) -> World:
        there, rest = world, iter(flat)
        for condition, start in zip(conditions, starts, strict=True):
            there = _set(
                there, condition, array(next(rest) for _ in start) if is_array(start) else next(rest)
            )
        return there

    def gaps(flat: list[Value]) -> list[Value]:
        there = at(flat)
        return arithmetic.entries(*(_gap(there, condition) for condition in conditions))

    return [dict(at(calculus.joint_root(gaps, arithmetic.entries(*starts))).values)]


def _roots(world: World, condition: Condition) -> list[Value]:
    """Those inside the unknown's domain or, as happens after a slip, outside it."""

    def gap(value: Value) -> Value:
        return _gap(_set(world, condition, value), condition)

    line = world.line_of(variable_name(condition.unknown) or "")
    beyond = [calculus.Line(line.high, mp.inf), calculus.Line(-mp.inf, line.low)]
    for stretch in [line, *(part for part in beyond if part.low < part.high)]:
        if found := calculus.roots(gap, stretch):
            return sorted(found, key=lambda root: (real(root) <= 0, real(root)))
    return []

"""How far apart two sides may be because decimals in them are rounded."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from fractions import Fraction

from symbayes.checker.values.world import World
from symbayes.expr import tree
from symbayes.expr.arithmetic import Undefined, is_array, minus, real
from symbayes.expr.tree import Node, Num
from symbayes.expr.untyped import Value
from symbayes.verify.equivalence import as_decimal, last_place, rounding_effects

ROUNDED = "The decimal is rounded."
TRUNCATED = "The decimal is cut off, not rounded."
CARRIED = "It carries the rounding of other numbers."
_SLACK = 1 + 1e-9


@dataclass
class Numerals:
    """The decimals that were stated outright, and those that were rounded, with their relative errors."""

    exact: set[Fraction] = field(default_factory=set)
    rounded: dict[Fraction, float] = field(default_factory=dict)


def decimals_in(nodes: Iterable[Node]) -> list[Num]:
    parts = (part for node in nodes for part in tree.walk(node))
    return list(
        {
            part: None
            for part in parts
            if isinstance(part, Num) and any(c in part.text for c in ".%eE") and as_decimal(part) is not None
        }
    )


def digits(number: Num) -> int:
    return len(str(int(number.value / last_place(number))))


def lone_number(node: Node) -> Num | None:
    match node:
        case Num():
            return node
        case tree.Neg(inner):
            return lone_number(inner)
        case tree.Mul((Num() as leading, tree.Pow(Num(base), power))) if base == 10 and decimals_in(
            [leading]
        ):
            exponent = (
                -power.operand.value
                if isinstance(power, tree.Neg) and isinstance(power.operand, Num)
                else getattr(power, "value", None)
            )
            if exponent is not None and exponent.denominator == 1 and abs(exponent) < 10_000:
                return Num(leading.value * Fraction(10) ** int(exponent), f"{leading.text}e{exponent}")
    return None


def excuse(world: World, left: Node, right: Node, approximate: bool, numerals: Numerals) -> str | None:
    """A note on how rounding explains the gap between the sides, or None if it does not."""
    if isinstance(right, tree.Vector):
        entries = (
            left.items
            if isinstance(left, tree.Vector)
            else [tree.Index(left, (Num(Fraction(k + 1)),)) for k in range(len(right.items))]
        )
        notes = [
            excuse(world, *pair, approximate, numerals) for pair in zip(entries, right.items, strict=False)
        ]
        return None if None in notes else max(note for note in notes if note is not None)
    values = world(left), world(right)
    if any(is_array(value) or isinstance(value, str) for value in values):
        return None
    true, shown = map(real, values)
    gap = abs(true - shown)
    if gap <= 1e-12 * abs(true):
        return ""
    number = lone_number(right)
    unit = real(last_place(number)) if number and (approximate or decimals_in([number])) else 0
    if number and approximate and not decimals_in([number]) and number.value >= 100:
        unit = 10 ** (len(whole := str(int(number.value))) - max(2, len(whole.rstrip("0"))))
    if gap <= unit / 2 * _SLACK:
        return "" if approximate else ROUNDED
    if gap < unit and abs(shown) < abs(true) and number and digits(number) > 1:
        return TRUNCATED
    loose = _loose(left, right, approximate, numerals)
    allowance = unit / 2 + sum(_effect(world, left, right, decimal) for decimal in loose)
    if number and unit and (tree.names_in(left) or not loose):
        allowance += abs(true) * sum(list(numerals.rounded.values())[-3:]) * bool(tree.names_in(left))
    return CARRIED if gap <= allowance * _SLACK else None


def _loose(left: Node, right: Node, approximate: bool, numerals: Numerals) -> list[Num]:
    """The decimals that may stand for longer ones."""
    old, new = decimals_in([left]), decimals_in([] if lone_number(right) else [right])
    fresh = [x for x in new if x not in old and x.value not in numerals.exact]
    fresh = [x for x in fresh if digits(x) >= (2 if approximate or not fresh[1:] or x.value < 0.1 else 3)]
    if lone_number(left) and not lone_number(right):
        fresh += [x for x in old if x.value not in numerals.exact and digits(x) >= 2]
    return list(dict.fromkeys([*fresh, *(x for x in old + new if x.value in numerals.rounded)]))


def _effect(world: World, left: Node, right: Node, decimal: Num) -> Value:
    def difference(replacements: Mapping[Node, Node]) -> Value:
        return minus(*(world(tree.replace_parts(side, replacements)) for side in (left, right)))

    try:
        return rounding_effects(difference, decimal)[0] * 1.05
    except Undefined:
        return 0

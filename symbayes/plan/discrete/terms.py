"""Quantities that know how they are made from the model's formulas.

Terms are never changed once made. They are not frozen only because a quiz makes very many of them.
"""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from enum import Enum, auto
from fractions import Fraction
from functools import lru_cache
from typing import TypeAlias

from symbayes.expr import tree
from symbayes.expr.arithmetic import Scalar, Value
from symbayes.expr.build import TWO, call, number
from symbayes.expr.length import count_parts
from symbayes.expr.numbers import decimal, is_readable
from symbayes.expr.tree import Node

Number: TypeAlias = Scalar

_MOST_PLACES = 13
_LONGEST_EXACT_BITS = 700
_LONGEST_FORMULA = 400


class Operation(Enum):
    SUM = auto()
    DIFFERENCE = auto()
    PRODUCT = auto()
    QUOTIENT = auto()
    NEGATION = auto()
    SQUARE = auto()
    LOGARITHM = auto()


@dataclass(slots=True, eq=False)
class Term:
    """A quantity in symbols (`name`), exactly with its numbers put in (`formula`), and as a number.

    `value` is None while it holds a symbol. It `is_long` if it uses a value that has no short exact form,
    and only then may it have no formula.
    """

    name: Node
    formula: Node | None
    value: Number | None
    is_long: bool


@dataclass(slots=True, eq=False)
class Stated(Term):
    """One of the model's formulas, the `source`, at some outcomes of its variables."""

    source: Node
    outcomes: Mapping[str, Value]


@dataclass(slots=True, eq=False)
class Combined(Term):
    """An operation on other terms, not yet carried out."""

    operation: Operation
    operands: tuple[Term, ...]


@dataclass(slots=True, eq=False)
class Evaluated(Term):
    """What its `source` comes to or, with none, the value of its name, found by summing over the model.

    `simplest` is the best exact form of a value that is no fraction. Fractions are written `in_decimals`
    where the model's own numbers are.
    """

    source: Term | None
    simplest: Node | None
    in_decimals: bool

    @property
    def exact(self) -> Node | None:
        """The exact value as an answer; None where that would take pages."""
        value = self.value
        if isinstance(value, Fraction) and value.denominator.bit_length() <= _LONGEST_EXACT_BITS:
            return number(value)
        exact = self.formula if isinstance(value, Fraction) else self.simplest or self.formula
        return exact if exact and (value is None or is_short_enough(exact)) else None


def is_short_enough(exact: Node) -> bool:
    return isinstance(exact, tree.Num) or count_parts(exact) <= _LONGEST_FORMULA


def spell_fraction(value: Fraction, in_decimals: bool) -> Node | None:
    """The fraction, or the decimal that equals it; None if it is too long to read."""
    if in_decimals and 10**_MOST_PLACES % value.denominator == 0:
        return _spell_decimal(*value.as_integer_ratio())
    return number(value) if is_readable(value) else None


@lru_cache(maxsize=4096)
def _spell_decimal(numerator: int, denominator: int) -> Node | None:
    value = Fraction(numerator, denominator)
    if abs(numerator) < denominator * 10**_MOST_PLACES:
        return decimal(value, _MOST_PLACES)
    return spell_fraction(value, in_decimals=False)


def combine_terms(
    operation: Operation, name: Node, value: Number | None, operands: tuple[Term, ...]
) -> Combined:
    formulas, is_long = [], False
    for operand in operands:
        is_long |= operand.is_long
        if operand.formula is not None:
            formulas.append(operand.formula)
    formula = write_operation(operation, formulas) if len(formulas) == len(operands) else None
    return Combined(name, formula, value, is_long, operation, operands)


def write_operation(operation: Operation, operands: Sequence[Node]) -> Node:
    """The tree for the operation, with nothing worked out."""
    if operation is Operation.PRODUCT:
        return _write_product(tuple(operands))
    if operation is Operation.SUM:
        return tree.Add(tuple(operands))
    first = operands[0]
    match operation:
        case Operation.QUOTIENT:
            return tree.Div(first, operands[1])
        case Operation.DIFFERENCE:
            return tree.Add((first, tree.Neg(operands[1])))
        case Operation.NEGATION:
            return tree.Neg(first)
        case Operation.SQUARE:
            return tree.Pow(first, TWO)
    return first.args[0] if isinstance(first, tree.Call) and first.name == "exp" else call("log", first)


def _write_product(factors: tuple[Node, ...]) -> Node:
    if isinstance(factors[-1], tree.Ask):
        return tree.Mul(factors)
    others = [factor for factor in factors if type(factor) is not tree.Num or factor.value != 1]
    if len(others) < len(factors) and tree.names_in(*others):
        factors = tuple(others)  # beside a symbol, a factor of 1 is clutter
    return tree.Mul(factors, spaced=True) if factors[1:] else factors[0]

"""The sets that parameters and observations lie in."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from fractions import Fraction

from symbayes.expr.arithmetic import Value, close, is_array, is_whole, less, mp, real, total
from symbayes.expr.build import INFINITY, ONE, ZERO
from symbayes.expr.evaluate import Evaluator
from symbayes.expr.plain import unicode
from symbayes.expr.tree import Neg, Node, Relation, substitute
from symbayes.parsing.parser import parse_expression

MINUS_INFINITY = Neg(INFINITY)


@dataclass(frozen=True)
class Domain:
    """An interval, or the whole numbers in one.

    A vector (`axes` 1) or matrix (`axes` 2) has every entry in it, and entries that add up to `total`.
    """

    low: Node = MINUS_INFINITY
    high: Node = INFINITY
    includes_low: bool = False
    includes_high: bool = False
    whole: bool = False
    axes: int = 0
    total: Node | None = None

    def at(self, arguments: Mapping[str, Node]) -> "Domain":
        low, high = substitute(self.low, arguments), substitute(self.high, arguments)
        return replace(self, low=low, high=high, total=self.total and substitute(self.total, arguments))

    def bounds(self, node: Node) -> tuple[Relation, ...]:
        """What lying between the ends demands of the node."""
        above = Relation((node, self.low), (">=" if self.includes_low else ">",))
        below = Relation((node, self.high), ("<=" if self.includes_high else "<",))
        return tuple(bound for bound in (above, below) if bound.operands[1] not in (INFINITY, MINUS_INFINITY))

    def contains(self, value: Value, evaluate: Evaluator) -> bool:
        if (value.ndim if is_array(value) else 0) != self.axes:
            return False
        entries = list(value.flat) if is_array(value) else [value]
        if any(isinstance(x, str) or (self.whole and not is_whole(x)) for x in entries):
            return False
        if self.low not in (MINUS_INFINITY, INFINITY):
            low = evaluate(self.low)
            if any(less(x, low) if self.includes_low else not less(low, x) for x in entries):
                return False
        if self.high not in (INFINITY, MINUS_INFINITY):
            high = evaluate(self.high)
            if any(less(high, x) if self.includes_high else not less(x, high) for x in entries):
                return False
        finite = all(type(x) is Fraction or mp.isfinite(real(x)) for x in entries)
        return finite and (self.total is None or close(total(entries), evaluate(self.total)))

    def __str__(self) -> str:
        low, high = unicode(self.low), unicode(self.high)
        if self.high != INFINITY:
            span = f" between {low} and {high}" if self.low != MINUS_INFINITY else f" below {high}"
        else:
            span = (
                ""
                if self.low == MINUS_INFINITY
                else f" {'of at least' if self.includes_low else 'above'} {low}"
            )
        noun = "whole number" if self.whole else "number"
        adding = "" if self.total is None else f" that add up to {unicode(self.total)}"
        return (f"a {noun}", f"a list of {noun}s", f"a matrix of {noun}s")[self.axes] + span + adding


def between(low: str, high: str = "inf", *, whole: bool = False) -> Domain:
    """With its finite ends included. They may be formulas in the family's parameters."""
    return Domain(parse_expression(low), parse_expression(high), True, high != "inf", whole)


REAL = Domain()
POSITIVE = Domain(ZERO)
NOT_NEGATIVE = Domain(ZERO, includes_low=True)
PROBABILITY = Domain(ZERO, ONE, True, True)
COUNT = replace(NOT_NEGATIVE, whole=True)
SIMPLEX = replace(PROBABILITY, axes=1, total=ONE)

"""The function that is maximized, and what is found out about each unknown."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field

import sympy

from symbayes.derivation import Item, Role, Step
from symbayes.engine.board import Board
from symbayes.engine.maxima.algebra import slope_of
from symbayes.engine.maxima.logs import term_of
from symbayes.engine.maxima.signs import End, Fact, Signs, linear_parts
from symbayes.engine.maxima.symbols import Symbols, unused_name
from symbayes.errors import in_prose
from symbayes.notation import tree
from symbayes.notation.build import ZERO, add, call, terms_of
from symbayes.notation.latex import math
from symbayes.notation.symbolic import Expr
from symbayes.notation.tree import Node

Ends = tuple[End, End]


@dataclass(frozen=True)
class Peak:
    """The best value of one unknown, so long as the expressions in `needs` are positive.

    `items` lead up to it, `how` is the reason for the last move, and `confirmation` follows it. A flat
    maximum has a `plateau`. A whole number has a `turn` and the lowest value allowed: where the turn is
    whole, it ties with the value before it.
    """

    unknown: Expr
    at: Expr | None
    items: tuple[Item, ...]
    needs: tuple[Expr, ...] = ()
    kind: str = "interior"
    how: str = ""
    plateau: tuple[Expr, Expr] | None = None
    confirmation: tuple[Item, ...] = ()
    turn: tuple[Expr, Expr] | None = None
    abbreviations: Mapping[Expr, Expr] = field(default_factory=dict)


@dataclass(frozen=True)
class Objective:
    """A log-likelihood or log-posterior without its constants. `head` is its name: ℓ(θ).

    `limits` confine the unknowns, and `signs` knows all that holds strictly inside them. `height` names
    the function before the log was taken, if it has a name. The `assumed` symbols are taken to be positive.
    """

    head: tree.Apply
    height: tree.Apply | None
    noun: str
    terms: tuple[Expr, ...]
    unknowns: tuple[Expr, ...]
    whole: frozenset[Expr]
    limits: tuple[Fact, ...]
    signs: Signs
    symbols: Symbols
    assumed: tuple[Expr, ...] = ()
    with_numbers: bool = False

    def show(self, expr: Expr) -> Node:
        self.symbols.show.signs = self.signs
        return self.symbols.show(expr)

    def total(self, terms: Iterable[Expr]) -> Node:
        """In the order given, which sympy would not keep."""
        return add(*(term_of(part).node for term in terms if term != 0 for part in terms_of(self.show(term))))

    def board(self) -> Board:
        return Board(with_numbers=self.with_numbers)

    def derivative(self, unknown: Expr, order: int = 1) -> Node:
        return tree.Derivative(self.head, self.show(unknown), order, partial=len(self.unknowns) > 1)

    def differentiate(self, board: Board, unknown: Expr) -> list[Expr]:
        slopes = [slope for term in self.terms if (slope := slope_of(term, unknown)) != 0]
        why = "differentiate" + (f" by {math(self.show(unknown))}" if len(self.unknowns) > 1 else "")
        kinked = any(slope.has(sympy.sign) for slope in slopes)
        board.start(self.derivative(unknown), "=", self.total(slopes), why + ", away from the kinks" * kinked)
        return slopes

    def height_at(self, changes: Mapping[Node, Node]) -> Node:
        return tree.replace_parts(self.height or call("exp", self.head), changes)

    def new_symbol(self, letter: str) -> Expr:
        return self.symbols.stand_in(unused_name(self.symbols.model, letter))

    def define(self, board: Board, symbol: Expr, value: Expr, why: str) -> None:
        board.start(self.show(symbol), "=", self.show(value), why, Role.DEFINITION)

    def held(self, unknown: Expr) -> str:
        return f" over {math(self.show(unknown))}" if len(self.unknowns) > 1 else ""

    def span(self, ends: Ends) -> str:
        low, high = (None if end.at.is_infinite else math(self.show(end.at)) for end in ends)
        if low and high:
            return f"between {low} and {high}"
        return f"above {low}" if low else f"below {high}" if high else "whatever"

    def names(self, unknowns: Iterable[Expr]) -> str:
        return in_prose(math(self.show(unknown)) for unknown in unknowns)

    def ends(self, unknown: Expr, ignoring: Iterable[Expr] = ()) -> Ends:
        """The tightest bounds that do not turn on the unknowns to ignore."""
        found: dict[int, list[End]] = {1: [], -1: []}
        for limit in self.limits:
            line = None if limit.expr.has(*ignoring) else linear_parts(limit.expr, unknown)
            if line and (side := self.signs.direction(line[0])):
                found[side].append(End(sympy.expand_mul(-line[1] / line[0], deep=False), limit.strict))
        return self._tightest(found[1], 1), self._tightest(found[-1], -1)

    def _tightest(self, ends: list[End], side: int) -> End:
        kept: list[End] = []
        for end in sorted(ends, key=lambda end: not end.strict):
            if not any(self._reaches(other, end, side) for other in kept):
                kept = [other for other in kept if not self._reaches(end, other, side)] + [end]
        if len(kept) < 2:
            return kept[0] if kept else End(-side * sympy.oo)
        extreme = (sympy.Max if side > 0 else sympy.Min)(*(end.at for end in kept), evaluate=False)
        return End(extreme, all(end.strict for end in kept))

    def _reaches(self, end: End, other: End, side: int) -> bool:
        return end.at == other.at or self.signs.direction(side * (end.at - other.at)) > 0


def set_to_zero(board: Board) -> None:
    board.items.append(Step(None, "=", ZERO, "set it to zero", Role.AT_ANSWER, board.with_numbers))

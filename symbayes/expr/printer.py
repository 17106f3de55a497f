"""Trees to text, in the order written. This file decides brackets; subclasses decide spelling."""

from abc import ABC, abstractmethod
from collections.abc import Iterable, Mapping
from enum import IntEnum
from typing import ClassVar

from symbayes.expr import tree
from symbayes.expr.build import ONE
from symbayes.expr.tree import Node


class Level(IntEnum):
    """How tightly a piece of text holds together."""

    CHOICE = 0
    OR = 1
    AND = 2
    RELATION = 3
    SUM = 4
    NEGATIVE = 5
    OPEN = 6
    """It would swallow a factor that followed it: log θ, ∑ x, a/b."""
    PRODUCT = 7
    POWER = 8
    ATOM = 9


Piece = tuple[str, int]
"""Text, and its `Level`."""


class Printer(ABC):
    """Each node is printed by the method named after its class."""

    symbols: ClassVar[Mapping[str, str]] = {}
    """Operators and words whose spelling is not the model language's."""

    def piece(self, node: Node) -> Piece:
        result: Piece = getattr(self, node.method_name)(node)
        return result

    def text(self, node: Node, at_least: Level = Level.CHOICE) -> str:
        text, level = self.piece(node)
        return text if level >= at_least else self.bracket(text)

    def listed(self, nodes: Iterable[Node]) -> str:
        return ", ".join(map(self.text, nodes))

    def symbol(self, plain: str) -> str:
        return self.symbols.get(plain, plain)

    def bracket(self, text: str, pair: str = "()") -> str:
        return f"{pair[0]}{text}{pair[1]}"

    def conditioned(self, targets: Iterable[Node], given: tuple[Node, ...]) -> str:
        sides = [self.listed(targets), self.listed(given)]
        return self.symbol(" | ").join(side for side in sides if side)

    @abstractmethod
    def between_factors(self, left: str, right: str, spaced: bool) -> str: ...

    @abstractmethod
    def raised(self, base: str, exponent: Node) -> str: ...

    def _add(self, node: tree.Add) -> Piece:
        first, *rest = node.terms
        text = self.text(first, Level.NEGATIVE)
        for term in rest:
            shown, level = self.piece(term)
            if level == Level.NEGATIVE:
                text += f" {self.symbol('-')} {shown[1:]}"
            else:
                text += f" + {shown if level > Level.SUM else self.bracket(shown)}"
        return text, Level.SUM

    def _neg(self, node: tree.Neg) -> Piece:
        return self.symbol("-") + self.text(node.operand, Level.OPEN), Level.NEGATIVE

    def _mul(self, node: tree.Mul) -> Piece:
        text, previous = "", ""
        overall: int = Level.PRODUCT
        for position, factor in enumerate(node.factors, 1):
            shown, level = self.piece(factor)
            if level == Level.OPEN and position == len(node.factors):
                overall = min(overall, level)
            elif position == 1 and isinstance(factor, tree.Neg):
                shown, overall = self.symbol("-") + self.text(factor.operand, Level.PRODUCT), Level.NEGATIVE
            elif level < Level.PRODUCT:
                shown = self.closed(factor, shown)
            text += (self.between_factors(previous, shown, node.spaced) if text else "") + shown
            previous = shown
        return text, overall

    def closed(self, factor: Node, shown: str) -> str:
        """A loose factor, written so that another can follow it."""
        return self.bracket(shown)

    def _pow(self, node: tree.Pow) -> Piece:
        if node.exponent == ONE:
            return self.piece(node.base)
        return self.raised(self.text(node.base, Level.ATOM), node.exponent), Level.POWER

    def _apply(self, node: tree.Apply) -> Piece:
        return self.text(node.head) + self.bracket(self.conditioned(node.args, node.given)), Level.ATOM

    def _keyword(self, node: tree.Keyword) -> Piece:
        return f"{self.text(tree.Name(node.name))} = {self.text(node.value)}", Level.CHOICE

    def _weighted(self, node: tree.Weighted) -> Piece:
        return self.text(node.outcome) + self.symbol(": ") + self.text(node.weight), Level.CHOICE

    def _range(self, node: tree.Range) -> Piece:
        text = self.text(node.low) + self.symbol("..") + self.text(node.high)
        return text + (self.symbol(" except ") + self.listed(node.without) if node.without else ""), Level.OR

    def _vector(self, node: tree.Vector) -> Piece:
        return self.bracket(self.listed(node.items), "[]"), Level.ATOM

    def _relation(self, node: tree.Relation) -> Piece:
        loosest = Level.CHOICE if node.operators == ("~",) else Level.SUM
        first, *rest = (self.text(operand, loosest) for operand in node.operands)
        links = (f" {self.symbol(sign)} {side}" for sign, side in zip(node.operators, rest, strict=True))
        return first + "".join(links), Level.RELATION

    def _and(self, node: tree.And) -> Piece:
        return self.symbol(" and ").join(self.text(part, Level.RELATION) for part in node.operands), Level.AND

    def _or(self, node: tree.Or) -> Piece:
        return self.symbol(" or ").join(self.text(part, Level.RELATION) for part in node.operands), Level.OR

    def _not(self, node: tree.Not) -> Piece:
        return self.symbol("not ") + self.text(node.operand, Level.SUM), Level.RELATION

    def _ifelse(self, node: tree.IfElse) -> Piece:
        *tested, (last, _) = tree.branches(node)
        parts = (
            f"{self.text(value, Level.OR)} if {self.text(when, Level.OR)}" for value, when in tested if when
        )
        return " else ".join([*parts, self.text(last)]), Level.CHOICE

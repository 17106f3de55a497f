"""Writing a derivation as a teacher fills a board."""

from collections.abc import Iterable
from fractions import Fraction

from symbayes.answer import Answer
from symbayes.derivation import Derivation, Item, Note, Role, Step
from symbayes.expr import tree
from symbayes.expr.arithmetic import Value, is_array, mp, real
from symbayes.expr.build import number
from symbayes.expr.latex import latex
from symbayes.expr.literals import exact_node, rounded_node
from symbayes.expr.numbers import approximation, decimal, is_readable, places_needed
from symbayes.expr.tree import Node


class Board:
    """Collects items. A move that would only repeat the line above is left out."""

    def __init__(self, items: Iterable[Item] = (), *, with_numbers: bool = False) -> None:
        self.items = list(items)
        self.with_numbers = with_numbers
        self._role = Role.IDENTITY

    def start(self, left: Node, sign: str, right: Node, why: str, role: Role = Role.IDENTITY) -> None:
        """A new line with a left side."""
        self.items.append(Step(left, sign, right, why, role, self.with_numbers))
        self._role = Role.AT_ANSWER if role is Role.AT_ANSWER else Role.IDENTITY

    def then(self, sign: str, right: Node, why: str = "") -> None:
        """The next move: on a line of its own if it has a reason, and otherwise on the same one."""
        last = self.items[-1]
        if not (isinstance(last, Step) and latex(last.right) == latex(right)):
            self.items.append(Step(None, sign, right, why, self._role, self.with_numbers))

    def note(self, text: str) -> None:
        self.items.append(Note(text))

    def conclude(self, value: Value, why: str = "") -> None:
        """End the line with the value: exactly where that is readable, and then as a decimal."""
        if is_array(value):
            exact = all(isinstance(x, Fraction) and is_readable(x) for x in value.flat)
            if exact:
                self.then("=", exact_node(value))
            if not exact or any(x.denominator > 1 for x in value.flat):
                self.then("≈", rounded_node(value))
        elif isinstance(value, Fraction) and is_readable(value):
            short, last = places_needed(value, 4) is not None, self.items[-1]
            if not (
                isinstance(last, Step) and isinstance(last.right, tree.Num) and last.right.text and short
            ):
                self.then("=", number(value), why)
                self.then("=" if short else "≈", decimal(value) if short else approximation(value))
        elif not isinstance(value, str) and mp.isfinite(real(value)):
            self.then("≈", approximation(value), why)

    def finish(self, answer: Answer, meaning: str = "") -> Derivation:
        return Derivation(tuple(self.items), answer, meaning)

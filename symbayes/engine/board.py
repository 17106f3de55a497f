"""Writing a derivation as a teacher fills a board."""

from collections.abc import Iterable, Mapping
from fractions import Fraction

from symbayes.derivation import Answer, Derivation, Item, Note, Role, Step
from symbayes.model.structure import Problem
from symbayes.notation import tree
from symbayes.notation.arithmetic import Undefined, Value, array, as_floats, is_array, mp, real
from symbayes.notation.build import INFINITY, neg, number, relation
from symbayes.notation.evaluate import Unknown, evaluate
from symbayes.notation.latex import latex, math
from symbayes.notation.numbers import approximation, decimal, is_readable, places_needed
from symbayes.notation.plain import source
from symbayes.notation.tree import Node

_LONGEST_LIST = 12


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


def exact_node(value: Value) -> Node:
    """A fraction, label or array of them as a tree."""
    if is_array(value):
        return tree.Vector(tuple(map(exact_node, value)))
    return tree.Label(value) if isinstance(value, str) else number(value)


def rounded_node(value: Value, digits: int = 4) -> Node:
    if is_array(value):
        return tree.Vector(tuple(rounded_node(entry, digits) for entry in value))
    if mp.isinf(real(value)):
        return INFINITY if value > 0 else neg(INFINITY)
    short = isinstance(value, Fraction) and places_needed(value, digits) is not None
    return decimal(value) if short else approximation(value, digits)


def answer_of(exact: Node, conditions: tuple[Node, ...] = ()) -> Answer:
    """The answer with its value, if it has one. A formula that comes to a fraction becomes it."""
    try:
        value = evaluate(exact)
    except (Unknown, Undefined):
        return Answer(exact, None, conditions)
    entries = value.flat if is_array(value) else [value]
    if all(isinstance(entry, Fraction) for entry in entries):
        exact = exact_node(value)
    return Answer(exact, None if isinstance(value, str) else as_floats(value), conditions)


def numeric_answer(value: Value) -> Answer:
    """An answer with no closed form."""
    return Answer(None, as_floats(array(value) if isinstance(value, list | tuple) else value))


def in_prose(items: Iterable[str], joiner: str = "and") -> str:
    *rest, last = items
    return f"{', '.join(rest)} {joiner} {last}" if rest else last


def listing(values: Mapping[Node, Node]) -> str:
    """Values in a sentence: $k = 7$ and $n = 10$. A long list is described, not printed."""
    return in_prose(
        f"the {len(value.items):,} values of {math(name)}"
        if isinstance(value, tree.Vector) and len(value.items) > _LONGEST_LIST
        else math(name if latex(name) == latex(value) else relation(name, "=", value))
        for name, value in values.items()
    )


def words_for(problem: Problem, node: Node) -> str:
    """The author's words for an event or quantity, or else its notation."""
    return problem.words.get(source(node)) or math(node)

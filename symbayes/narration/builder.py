"""The page that rules are told on, and the register of who tells which."""

from collections.abc import Callable, Iterable
from fractions import Fraction
from importlib import import_module
from typing import Any, TypeVar

from symbayes.answer import Answer
from symbayes.derivation import Item, Note, Role, Step
from symbayes.expr import tree
from symbayes.expr.arithmetic import Value, is_array, mp, real
from symbayes.expr.build import number
from symbayes.expr.latex import latex
from symbayes.expr.literals import exact_node, rounded_node
from symbayes.expr.numbers import approximation, decimal, is_readable, places_needed
from symbayes.expr.tree import Node
from symbayes.model.structure import Problem
from symbayes.plan.rule import InGeneral, Rule

R = TypeVar("R", bound=Rule)
Teller = Callable[[R, "DerivationBuilder"], None]
GeneralItems = dict[InGeneral, tuple[tuple[Item, ...], str]]
"""What was told of each general part: its items, and any closing sentence."""

_TELLERS: dict[type[Rule], Teller[Any]] = {}


def tells(kind: type[R]) -> Callable[[Teller[R]], Teller[R]]:
    """A decorator that makes a function the one that tells this kind of rule."""

    def register(teller: Teller[R]) -> Teller[R]:
        _TELLERS[kind] = teller
        return teller

    return register


def teller_of(kind: type[R]) -> Teller[R]:
    """The function that tells this kind of rule. Its module is imported when it is first needed."""
    if kind not in _TELLERS:
        import_module(kind.__module__.replace(".plan.", ".narration."))
    return _TELLERS[kind]


class DerivationBuilder:
    """Collects the `items` of one derivation, and its closing sentence as `meaning`.

    What is told inside an `InGeneral` is kept in `told` for later versions. So it must open with a line of
    its own, and may use the problem's model, query and words, but not its numbers or the `answer`.
    """

    def __init__(
        self, problem: Problem | None, answer: Answer, told: GeneralItems, items: Iterable[Item] = ()
    ) -> None:
        self._problem, self.answer = problem, answer
        self.items = list(items)
        self.meaning = ""
        self._told = told
        self._rule: Rule | None = None
        self._with_numbers = True

    @property
    def problem(self) -> Problem:
        assert self._problem, "the rules of a classification are told without a problem"
        return self._problem

    def tell(self, *rules: Rule | None) -> None:
        """Add the items of each rule in turn. A None is passed over."""
        outer = self._rule
        for rule in rules:
            if isinstance(rule, InGeneral):
                self._tell_in_general(rule)
            elif rule is not None:
                self._rule = rule
                teller_of(type(rule))(rule, self)
        self._rule = outer

    def _tell_in_general(self, rule: InGeneral) -> None:
        if rule not in self._told:
            page = DerivationBuilder(self._problem, self.answer, self._told)
            page._with_numbers = False
            page.tell(*rule.plan)
            self._told[rule] = tuple(page.items), page.meaning
        items, meaning = self._told[rule]
        self.items += items
        self.meaning = meaning or self.meaning

    def start(
        self, left: Node | None, sign: str, right: Node, why: str = "", role: Role = Role.IDENTITY
    ) -> None:
        """Add a step. With no `left`, it continues the line above."""
        self.items.append(Step(left, sign, right, why, role, self._with_numbers, self._rule))

    def then(self, sign: str, right: Node, why: str = "") -> None:
        """Continue the line above, unless that would only repeat it. With a reason it takes a new row."""
        last = self.items[-1]
        if not isinstance(last, Step):
            self.start(None, sign, right, why)
        elif last.right is not right and latex(last.right) != latex(right):
            self.start(
                None, sign, right, why, Role.AT_ANSWER if last.role is Role.AT_ANSWER else Role.IDENTITY
            )

    def note(self, text: str) -> None:
        self.items.append(Note(text))

    def add(self, *items: Item) -> None:
        """Add tables or figures."""
        self.items += items

    def conclude(self, value: Value, why: str = "") -> None:
        """End the line with the value: exactly where that is readable, and then as a decimal."""
        if is_array(value):
            is_exact = all(isinstance(x, Fraction) and is_readable(x) for x in value.flat)
            if is_exact:
                self.then("=", exact_node(value))
            if not is_exact or any(x.denominator > 1 for x in value.flat):
                self.then("≈", rounded_node(value))
        elif isinstance(value, Fraction) and is_readable(value):
            if places_needed(value, 4) is None:
                self.then("=", number(value), why)
                self.then("≈", approximation(value))
            elif not self._ends_in_a_decimal():
                self.then("=", number(value), why)
                self.then("=", decimal(value))
        elif not isinstance(value, str) and mp.isfinite(real(value)):
            self.then("≈", approximation(value), why)

    def _ends_in_a_decimal(self) -> bool:
        last = self.items[-1]
        return isinstance(last, Step) and isinstance(last.right, tree.Num) and bool(last.right.text)

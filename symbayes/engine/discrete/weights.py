"""The numbers of one problem, and the arithmetic that its probabilities are worked in.

A weight is a Fraction where it can be, and a sympy expression where it holds a symbol or an irrational
number. Once exact work grows too heavy, the problem is started again with 50-digit decimals.
"""

from collections.abc import Iterable, Mapping
from fractions import Fraction
from functools import lru_cache
from typing import Any, NamedTuple

from symbayes.engine.regression.matrices import without_matrices
from symbayes.model.structure import Model, Problem
from symbayes.notation import arithmetic, tree
from symbayes.notation.arithmetic import Value, array, is_array, mp, real
from symbayes.notation.build import number, rational, relation
from symbayes.notation.evaluate import Evaluator, Unknown, known_values
from symbayes.notation.numbers import approximation, decimal, is_readable
from symbayes.notation.tree import Node

Weight = Any
State = Mapping[str, Value]
"""Outcomes by site. One that holds a symbol is a tree, and a list is a tuple."""

_EXACT_BITS = 12_000
_EXACT_BITS_IN_ALL = 3_000_000
_IRRATIONAL_TERMS = 80
_READABLE_NODES = 12
_CARRIED_DIGITS = 6
_MOST_PLACES = 13


class NeedsDecimals(Exception):
    """Exact arithmetic is too heavy here, or a sum has no end."""


class Scene(Evaluator):
    """Evaluates trees where some of the random variables have outcomes."""

    def __init__(self, numbers: "Numbers", state: State) -> None:
        self.values, self.numbers, self.state = numbers.values, numbers, state

    def _name(self, node: tree.Name) -> Value:
        value = self.state.get(node.text)
        if value is None:
            return super()._name(node)
        if isinstance(value, Node):
            raise Unknown(value)
        return array(value) if isinstance(value, tuple) else value

    def outcome(self, node: Node) -> Value:
        try:
            value = self(node)
        except Unknown:
            return self.filled(node)
        if is_array(value):
            return tuple(value)
        return Fraction(value) if isinstance(value, bool) else value

    def weigh(self, node: Node) -> Weight:
        numbers = self.numbers
        try:
            value = self(node) if numbers.exact else _DecimalScene(numbers, self.state)(node)
        except Unknown:
            if not numbers.exact:
                raise
            return numbers.in_symbols(self.filled(node))
        if not numbers.exact:
            return real(value)
        if isinstance(value, Fraction | int):
            numbers.bits += value.denominator.bit_length()
            if numbers.bits > _EXACT_BITS_IN_ALL and not numbers.symbolic:
                raise NeedsDecimals
            return numbers.kept(Fraction(value))
        numbers.irrational_terms += 1
        filled, is_extreme = self.filled(node), abs(mp.mag(value or 1)) > _EXACT_BITS / 4
        if not numbers.symbolic and (
            numbers.irrational_terms > _IRRATIONAL_TERMS or is_extreme or _has_huge_factorial(filled)
        ):
            raise NeedsDecimals
        return numbers.in_symbols(filled)

    def filled(self, node: Node) -> Node:
        """With the outcomes and the problem's numbers put in, and nothing simplified."""
        match node:
            case tree.Num(value, text):
                return (_spelt(value.numerator, value.denominator, True) or node) if "%" in text else node
            case tree.Name(name) if name in self.state:
                return self.numbers.spelling(self.state[name])
            case tree.Name(name):
                stated = self.numbers.stated.get(name)
                return node if stated is None else self.filled(stated)
            case tree.IfElse():
                return self.filled(self.chosen(node))
            case tree.Add((tree.Num() as first, tree.Neg(second))):
                return tree.Add((self.filled(first), tree.Neg(self.filled(second))))
        match node := tree.rebuilt(node, self.filled):
            case tree.Index(tree.Vector(items), (tree.Num(position), *rest)) if 1 <= position <= len(items):
                item = items[int(position) - 1]
                return self.filled(tree.Index(item, tuple(rest))) if rest else item
            case tree.Div(top, tree.Num(bottom)) | tree.Pow(top, tree.Num(bottom)) if bottom == 1:
                return top
        return node


def _has_huge_factorial(node: Node) -> bool:
    calls = (p for p in tree.walk(node) if isinstance(p, tree.Call) and p.name in ("binomial", "factorial"))
    sizes = (Evaluator({})(call.args[0]) for call in calls if not tree.names_in(call))
    return any(not is_array(size) and size > _EXACT_BITS // 4 for size in sizes)


class _DecimalScene(Scene):
    """Never builds the huge whole numbers that powers and factorials come to."""

    def _pow(self, node: tree.Pow) -> Value:
        base, exponent = self(node.base), self(node.exponent)
        return arithmetic.power(base if is_array(base) else real(base), exponent)

    def _call(self, node: tree.Call) -> Value:
        args = [self(arg) for arg in node.args]
        if node.name in ("binomial", "factorial", "beta") and not is_array(args[0]):
            return getattr(mp, node.name)(*map(real, args))
        return arithmetic.FUNCTIONS[node.name](*args)


class Cutoff(NamedTuple):
    """An endless sum stops once it is past `reach`, and the probability left is `negligible`."""

    reach: int
    negligible: float


@lru_cache(maxsize=256)
def _writes_decimals(model: Model) -> bool:
    return any(_has_decimals(variable.distribution) for variable in model.variables.values())


def _has_decimals(node: Node) -> bool:
    if isinstance(node, tree.Num):
        return "." in node.text or "%" in node.text
    return any(map(_has_decimals, tree.children(node)))


@lru_cache(maxsize=4096)
def _spelt(numerator: int, denominator: int, in_decimals: bool) -> Node | None:
    """None if it is too long to read."""
    value = Fraction(numerator, denominator)
    if in_decimals and 10**_MOST_PLACES % denominator == 0 and abs(value) < 10**_MOST_PLACES:
        return decimal(value, _MOST_PLACES)
    return number(value) if is_readable(value) else None


class Numbers:
    """Work is exact unless there is a `cutoff`. It is not `repeatable` once a formula has a total in it."""

    def __init__(self, problem: Problem, cutoff: Cutoff | None = None) -> None:
        variables = problem.model.variables
        self.stated = {name: node for name, node in problem.values.items() if name not in variables}
        self.values = known_values(self.stated)
        self.cutoff, self.exact = cutoff, cutoff is None
        self.one: Weight = Fraction(1) if self.exact else mp.mpf(1)
        self.decimals = _writes_decimals(problem.model) or any(map(_has_decimals, self.stated.values()))
        self.symbolic, self.cut_short, self.repeatable = False, False, True
        self.irrational_terms = self.bits = 0
        self._nearest: dict[tuple[str, Node], Node] = {}
        self.spellings: dict[Value, Node] = {}
        self.plain = Scene(self, {})

    def in_symbols(self, node: Node) -> Weight:
        from symbayes.engine.discrete import symbols

        self.symbolic |= bool(tree.names_in(node))
        return symbols.weight_of(without_matrices(node))

    def assume(self, outcome: Node, sign: str, limit: Node) -> None:
        """Record that an outcome is inside a limit that is a symbol. Only the strongest claim is kept."""
        earlier = self._nearest.get((sign, limit))
        values = [rational(node) or 0 for node in (earlier or outcome, outcome)]
        if earlier is None or (values[0] < values[1]) == sign.startswith("<"):
            self._nearest[sign, limit] = outcome

    @property
    def conditions(self) -> tuple[Node, ...]:
        turned = {"<=": ">=", "<": ">", ">=": "<=", ">": "<"}
        return tuple(
            relation(limit, turned[sign], outcome) for (sign, limit), outcome in self._nearest.items()
        )

    def kept(self, weight: Weight) -> Weight:
        if type(weight) is Fraction and weight.denominator.bit_length() > _EXACT_BITS and not self.symbolic:
            raise NeedsDecimals
        return weight

    def total(self, weights: Iterable[Weight]) -> Weight:
        result = self.one * 0
        for weight in weights:
            result = self.kept(result + weight)
        return result

    def spelling(self, outcome: Value) -> Node:
        """An outcome as the question wrote it."""
        if isinstance(outcome, Node):
            return outcome
        if isinstance(outcome, str):
            return tree.Label(outcome)
        if isinstance(outcome, tuple):
            return tree.Vector(tuple(map(self.spelling, outcome)))
        if outcome in self.spellings:
            return self.spellings[outcome]
        return number(outcome) if isinstance(outcome, Fraction) else approximation(outcome, 15)

    def exact_form(self, weight: Weight, written: Node | None = None) -> Node | None:
        """`written` is a formula known to equal the weight, and is kept unless there is a simpler one."""
        if isinstance(weight, Fraction):
            return number(weight)
        if isinstance(weight, mp.mpf):
            return written if weight else number(0)
        from symbayes.engine.discrete import symbols

        return symbols.simplest(weight, written, self.decimals)

    def shown(self, weight: Weight, written: Node | None = None) -> tuple[Node, bool]:
        """The weight as it is carried into the next line, and whether it had to be rounded."""
        if isinstance(weight, Fraction):
            if spelt := _spelt(weight.numerator, weight.denominator, self.decimals):
                return spelt, False
        elif (exact := self.exact_form(weight, written if self.exact else None)) is not None:
            if (fraction := rational(exact)) is not None:
                return self.shown(fraction)
            if tree.names_in(exact) or size(exact) <= _READABLE_NODES:
                return exact, False
        return approximation(numeric(weight), _CARRIED_DIGITS), True


def size(node: Node) -> int:
    """Roughly how much room a formula takes."""
    digits = (
        (part.value.numerator.bit_length() + part.value.denominator.bit_length()) // 16
        for part in tree.walk(node)
        if isinstance(part, tree.Num)
    )
    return sum(1 for _ in tree.walk(node)) + sum(digits)


def numeric(weight: Weight) -> Value | None:
    """The weight as a Fraction or a 50-digit decimal; None while it holds a symbol."""
    if isinstance(weight, Fraction | mp.mpf):
        return weight
    if weight.free_symbols:
        return None
    return Fraction(weight.p, weight.q) if weight.is_Rational else mp.mpf(str(weight.evalf(50, maxn=2000)))

"""The numbers of one problem, and the arithmetic that its probabilities are worked in.

A weight is a Fraction where it can be, and a sympy expression where it holds a symbol or an irrational
number. Once exact work grows too heavy, the problem is started again with 50-digit decimals.
"""

from collections.abc import Iterable, Mapping, Sequence
from fractions import Fraction
from functools import lru_cache
from typing import TYPE_CHECKING, NamedTuple, TypeAlias

from symbayes.engine.algebra.relations import mirrored
from symbayes.engine.regression.matrices import without_matrices
from symbayes.expr import arithmetic, tree
from symbayes.expr.arithmetic import array, is_array, mp, real
from symbayes.expr.build import ZERO, number, rational
from symbayes.expr.evaluate import Evaluator, Unknown, known_values
from symbayes.expr.length import count_parts
from symbayes.expr.numbers import approximation
from symbayes.expr.tree import Node
from symbayes.expr.untyped import Value
from symbayes.model.structure import Model, Problem
from symbayes.plan.discrete.terms import Evaluated, Number, Term, spell_fraction

if TYPE_CHECKING:
    from mpmath import mpf

    from symbayes.expr.symbolic import Expr

Weight: TypeAlias = "Fraction | mpf | Expr"
"""The weights of one problem are all exact or all decimals, so they can be subtracted and divided."""
State = Mapping[str, Value]
"""Outcomes by site. One that holds a symbol is a tree, and a list is a tuple."""

_EXACT_BITS = 12_000
_EXACT_BITS_IN_ALL = 3_000_000
_IRRATIONAL_TERMS = 80
_READABLE_PARTS = 12


class NeedsDecimals(Exception):
    """Exact arithmetic is too heavy here, or a sum has no end."""


class Assignment(Evaluator):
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
        """The value in the form that a state holds it."""
        try:
            value = self(node)
        except Unknown:
            return self.filled(node)
        if is_array(value):
            return tuple(value)
        return Fraction(value) if isinstance(value, bool) else value

    def weigh(self, node: Node) -> Weight:
        """The value as a weight."""
        numbers = self.numbers
        try:
            value = self(node) if numbers.exact else _DecimalAssignment(numbers, self.state)(node)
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
                return (spell_fraction(value, in_decimals=True) or node) if "%" in text else node
            case tree.Name(name) if name in self.state:
                return self.numbers.spelling(self.state[name])
            case tree.Name(name):
                stated = self.numbers.stated.get(name)
                return node if stated is None else self.filled(stated)
            case tree.IfElse() if self._is_settled(node.condition):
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

    def _is_settled(self, condition: Node) -> bool:
        """Whether every random variable in the condition has an outcome."""
        return self.numbers.variables.keys() & tree.names_in(condition) <= self.state.keys()


def _has_huge_factorial(node: Node) -> bool:
    calls = (p for p in tree.walk(node) if isinstance(p, tree.Call) and p.name in ("binomial", "factorial"))
    sizes = (Evaluator({})(call.args[0]) for call in calls if not tree.names_in(call))
    return any(not is_array(size) and real(size) > _EXACT_BITS // 4 for size in sizes)


def _is_positive(value: Value) -> bool:
    return not is_array(value) and real(value) > 0


class _DecimalAssignment(Assignment):
    """Never builds the huge integers that powers and factorials come to."""

    def _pow(self, node: tree.Pow) -> Value:
        base, exponent = self(node.base), self(node.exponent)
        return arithmetic.power(base if is_array(base) else real(base), exponent)

    def _call(self, node: tree.Call) -> Value:
        args = [self(arg) for arg in node.args]
        if node.name in ("binomial", "factorial", "beta") and all(map(_is_positive, args)):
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


class Numbers:
    """The values that a problem states for its symbols. Work is exact unless there is a `cutoff`.

    It is `symbolic` once a weight has held a symbol, and `is_cut_short` once an endless sum has been ended.
    """

    def __init__(self, problem: Problem, cutoff: Cutoff | None = None) -> None:
        variables = problem.model.variables
        self.stated = {name: node for name, node in problem.values.items() if name not in variables}
        self.values = known_values(self.stated)
        self.cutoff, self.exact = cutoff, cutoff is None
        self.one: Weight = Fraction(1) if self.exact else mp.mpf(1)
        self.in_decimals = _writes_decimals(problem.model) or any(map(_has_decimals, self.stated.values()))
        self.variables = problem.model.variables
        self.symbolic = self.is_cut_short = False
        self.irrational_terms = self.bits = 0
        self._nearest: dict[tuple[str, Node], Node] = {}
        self.spellings: dict[Value, Node] = {}
        self.plain = Assignment(self, {})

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
        limits = self._nearest.items()
        return tuple(mirrored(tree.Relation((outcome, limit), (sign,))) for (sign, limit), outcome in limits)

    def kept(self, weight: Weight) -> Weight:
        """The weight itself, unless it has grown too long for exact work."""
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

    def evaluate(
        self, name: Node, weight: Weight, written: Node | None = None, source: Term | None = None
    ) -> Evaluated:
        """The weight in its simplest form. `written` equals it, and is kept unless there is a simpler one."""
        if isinstance(weight, Fraction):
            short, simplest = spell_fraction(weight, self.in_decimals), None
        else:
            simplest = self._simplest(weight, written)
            short = simplest and self._if_short(simplest)
        formula = short or written
        return Evaluated(name, formula, numeric(weight), short is None, source, simplest, self.in_decimals)

    def _simplest(self, weight: Weight, written: Node | None) -> Node | None:
        if isinstance(weight, mp.mpf):
            return None if weight else ZERO
        from symbayes.engine.discrete import symbols

        return symbols.simplest(weight, written, self.in_decimals)

    def _if_short(self, exact: Node) -> Node | None:
        if (fraction := rational(exact)) is not None:
            return spell_fraction(fraction, self.in_decimals)
        return exact if tree.names_in(exact) or count_parts(exact) <= _READABLE_PARTS else None

    def logarithm(self, weight: Weight) -> Weight:
        if not self.exact:
            return mp.log(weight)
        from symbayes.engine.discrete import symbols

        return symbols.logarithm(weight)


def numeric(weight: Weight) -> Number | None:
    """The weight as a Fraction or a 50-digit decimal; None while it holds a symbol."""
    if isinstance(weight, (Fraction, mp.mpf)):
        return weight
    from symbayes.engine.discrete import symbols

    return symbols.value_of(weight)


def largest(weights: Sequence[Weight]) -> int:
    """The position of the first of the largest weights. One that holds a symbol counts as 1."""
    values = [1 if (value := numeric(weight)) is None else real(value) for weight in weights]
    return values.index(max(values))

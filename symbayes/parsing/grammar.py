"""The grammar that every dialect shares: logic, relations, sums, products and brackets.

A dialect supplies `factor`, which reads the smallest operand with its powers, and `starts_factor`.
"""

from abc import ABC, abstractmethod
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from fractions import Fraction

from symbayes import limits
from symbayes.errors import InputError, Source, Span
from symbayes.expr.spelling import RELATIONS
from symbayes.expr.tree import Add, And, Div, IfElse, Mul, Neg, Node, Not, Num, Or, Relation
from symbayes.parsing.tokens import Token

_LITERAL_DIGITS = 4_000
_LEVELS_PER_STACK = 12


class Grammar(ABC):
    def __init__(self, source: Source, tokens: Sequence[Token]) -> None:
        end = tokens[-1].end if tokens else 0
        self.source = source
        self.tokens = [*tokens, Token("end", "", end, end)]
        self.position = 0
        self.depth = 0
        self._depth_at_stack = 0
        self.bar_ends = False
        """Whether a `|` here ends the operand, as in P(A | B), or opens an absolute value."""

    @abstractmethod
    def factor(self) -> Node: ...

    @abstractmethod
    def starts_factor(self) -> bool:
        """Whether what comes next multiplies what came before, with no sign between."""

    @abstractmethod
    def divisor(self) -> Node:
        """What follows a slash: dialects differ on 1/2 θ."""

    @property
    def token(self) -> Token:
        return self.tokens[self.position]

    def peek(self, ahead: int = 1) -> Token:
        return self.tokens[min(self.position + ahead, len(self.tokens) - 1)]

    def take(self) -> Token:
        token = self.tokens[self.position]
        if token.kind == "end":
            raise self.unexpected()
        self.position += 1
        return token

    def at(self, *signs: str) -> bool:
        token = self.tokens[self.position]
        return token.text in signs and token.kind in ("sign", "command")

    def accept(self, *signs: str) -> bool:
        found = self.at(*signs)
        self.position += found
        return found

    def expect(self, sign: str) -> None:
        if not self.accept(sign):
            raise self.unexpected(f"Put {sign} here.")

    def since(self, first: int) -> Span:
        """From the token numbered `first` to the last one taken."""
        start = self.tokens[first].start
        return Span(self.source, start, max(start, self.tokens[max(first, self.position - 1)].end))

    def error(self, cause: str, remedy: str = "", first: int | None = None) -> InputError:
        return InputError(cause, remedy, self.since(self.position if first is None else first))

    def unexpected(self, remedy: str = "") -> InputError:
        typed = self.since(self.position).text
        if self.token.kind == "end" or typed == "\n":
            return self.error("the formula stops short", remedy or "Finish it with a number or a name.")
        cause = f"did not expect {typed or self.token.text} here"
        return self.error(cause, remedy or "Look for a missing operator, comma or value just before it.")

    def deeper(self, levels: int = 1) -> None:
        self.depth += levels
        if self.depth > limits.NESTING:
            cause = f"the formula is nested more than {limits.NESTING} deep"
            raise self.error(cause, "Give its inner parts names of their own.")

    @contextmanager
    def nested(self, bar_ends: bool | None = None) -> Iterator[None]:
        before = self.depth, self.bar_ends
        self.deeper()
        self.bar_ends = self.bar_ends if bar_ends is None else bar_ends
        try:
            yield
        finally:
            self.depth, self.bar_ends = before

    def _on_a_new_stack(self, read: Callable[[], Node]) -> Node:
        """What `read` returns, in a thread of its own.

        A level of nesting takes up to 25 calls, so one thread would meet Python's limit on recursion
        before ours on nesting.
        """
        from concurrent.futures import ThreadPoolExecutor

        before, self._depth_at_stack = self._depth_at_stack, self.depth
        try:
            with ThreadPoolExecutor(1) as thread:
                return thread.submit(read).result()
        finally:
            self._depth_at_stack = before

    def top_level(self, opening: int) -> Iterator[Token]:
        """The tokens directly inside the bracket numbered `opening`."""
        depth = 0
        for place in range(opening + 1, len(self.tokens)):
            token = self.tokens[place]
            depth -= token.closes
            if depth < 0:
                return
            if depth == 0:
                yield token
            depth += token.opens

    def listed(self, item: Callable[[], Node]) -> tuple[Node, ...]:
        items = [item()]
        while self.accept(",") and not self.token.closes:
            items.append(item())
        return tuple(items)

    def expression(self) -> Node:
        return self.conditional(self.disjunction)

    def conditional(self, branch: Callable[[], Node]) -> Node:
        """`A if c else B if d else C`, without recursion however long it is."""
        cases = []
        first, node = self.position, branch()
        while self.accept("if"):
            condition = self.disjunction()
            if not self.accept("else"):
                raise self.error("this `if` has no `else`", "Write: A if condition else B", first)
            cases.append((first, node, condition))
            first, node = self.position, branch()
        for first, then, condition in reversed(cases):
            node = IfElse(then, condition, node, at=self.since(first))
        return node

    def disjunction(self) -> Node:
        first, operands = self.position, [self.conjunction()]
        while self.accept("or"):
            operands.append(self.conjunction())
        return Or(tuple(operands), at=self.since(first)) if operands[1:] else operands[0]

    def conjunction(self) -> Node:
        first, operands = self.position, [self.negation()]
        while self.accept("and"):
            operands.append(self.negation())
        return And(tuple(operands), at=self.since(first)) if operands[1:] else operands[0]

    def negation(self) -> Node:
        first = self.position
        if not self.accept("not", "!", "~"):
            return self.relation()
        with self.nested():
            return Not(self.negation(), at=self.since(first))

    def relation(self) -> Node:
        first, operands, operators = self.position, [self.operand()], []
        while self.at(*RELATIONS, "=="):
            operators.append(self.take().text.replace("==", "="))
            operands.append(self.operand())
        return Relation(tuple(operands), tuple(operators), at=self.since(first)) if operators else operands[0]

    def operand(self) -> Node:
        """One side of a relation."""
        return self.sum()

    def sum(self) -> Node:
        first, terms = self.position, [self.signed(self.product)]
        while self.at("+", "-"):
            terms.append(self.signed(self.product))
        return self.added(terms, first)

    def added(self, terms: list[Node], first: int) -> Node:
        """The sum of the terms read since the token numbered `first`, or the only one."""
        return Add(tuple(terms), at=self.since(first)) if terms[1:] else terms[0]

    def signed(self, read: Callable[[], Node]) -> Node:
        first = self.position
        if not self.accept("+", "-"):
            return read()
        if self.at("+", "-"):
            with self.nested():
                node = self.signed(read)
        else:
            node = read()
        return Neg(node, at=self.since(first)) if self.tokens[first].text == "-" else node

    def product(self, goes_on: Callable[[], bool] = lambda: True) -> Node:
        if self.depth >= self._depth_at_stack + _LEVELS_PER_STACK:
            return self._on_a_new_stack(lambda: Grammar.product(self, goes_on))
        first, depth, spaced = self.position, self.depth, False
        factors = [self.factor()]
        while (self.at("*", "/") or self.starts_factor()) and goes_on():
            if self.at("/"):
                numerator = self.multiplied(factors, first, spaced)
                self.take()
                self.deeper()
                factors, spaced = [Div(numerator, self.divisor(), at=self.since(first))], False
            else:
                spaced |= self.accept("*")
                factors.append(self.signed(self.factor))
        self.depth = depth
        return self.multiplied(factors, first, spaced)

    def multiplied(self, factors: list[Node], first: int, spaced: bool = False) -> Node:
        return Mul(tuple(factors), spaced, at=self.since(first)) if factors[1:] else factors[0]

    def number(self) -> Num:
        first, text = self.position, self.take().text
        digits, _, exponent = text.removesuffix("%").lower().partition("e")
        if len(text) > _LITERAL_DIGITS or abs(int(exponent or 0)) > _LITERAL_DIGITS:
            cause = f"this number has more than {_LITERAL_DIGITS:,} digits"
            raise self.error(cause, "Rescale the problem, or work with logarithms.", first)
        if text.isdigit():
            return Num(Fraction(int(text)), at=self.since(first))
        value = Fraction(digits) * Fraction(10) ** (int(exponent or 0) - 2 * text.endswith("%"))
        spelling = ("0" if text.startswith(".") else "") + text.removesuffix(".")
        return Num(value, "" if spelling.isdigit() else spelling, at=self.since(first))

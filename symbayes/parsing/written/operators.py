"""Integrals, derivatives, limits and maxima, and how far each reaches."""

from collections.abc import Callable
from fractions import Fraction

from symbayes.expr.tree import (
    Add,
    Apply,
    Ask,
    Call,
    Constant,
    Derivative,
    Extremum,
    Index,
    Integral,
    Limit,
    Name,
    Neg,
    Node,
    Num,
    Pow,
    Relation,
    Vector,
    walk,
)
from symbayes.parsing.written.sums import SumGrammar
from symbayes.parsing.written.symbols import ACCENTS

_LONGEST_NUMERATOR = 80


class OperatorGrammar(SumGrammar):
    def operator(self) -> Node | None:
        """The operator that starts here, with its operand."""
        word, subscripted = self.token.text, self.peek().is_sign("_")
        read: Callable[[], Node]
        if self.is_big(self.position):
            read = self.big
        elif self.at("∫", "∬") or (word in ("int", "integral") and not self.vocabulary.spelling(word)):
            read = self._integral
        elif self.at("∇") or (self.at("∂") and subscripted):
            read = self._gradient
        elif self._at_derivative():
            read = self._derivative
        elif word == "lim":
            read = self._limit
        elif word in ("arg", "argmax", "argmin") or (word in ("max", "min") and subscripted):
            read = self._extremum
        else:
            return None
        with self.nested():
            return read()

    def at_differential(self, ahead: int = 0) -> bool:
        letter, after = self.peek(ahead), self.peek(ahead + 1)
        return (letter.is_sign("∂") or (letter.kind, letter.text) == ("word", "d")) and (
            after.kind == "word" or after.is_sign("(", "{", *ACCENTS)
        )

    def _variable(self) -> Node:
        """What follows a d: a symbol, perhaps with a power, as in dσ²."""
        first = self.position
        node = self.group() if self.token.opens else self.primed(self.symbol())
        node = Name(node.name, at=node.at) if isinstance(node, Constant) else node
        return Pow(node, self.exponent(), at=self.since(first)) if self.accept("^") else node

    def _integral(self) -> Node:
        first, double = self.position, self.take().text == "∬"
        low, high = self.scripts()
        if isinstance(low, Relation) and low.operators == ("=",):
            low = low.operands[1]
        if high is None and low is not None:
            if not isinstance(low, Name):
                raise self.error("this region of integration cannot be followed", "Give both limits.", first)
            low, high = (Neg(Constant("inf")), Constant("inf")) if low.text == "reals" else (None, None)
        if self.at_differential():
            self.take()
            variable = self._variable()
            if self.at("/") or not self.starts_factor():
                self.tokens.insert(self.position, self.peek(-1).as_("number", "1"))
            return Integral(self.product(), variable, low, high, at=self.since(first))
        self._lower_differential()
        self.integrals += 1
        body = self.sum()
        self.integrals -= 1
        for _ in range(1 + double):
            self.accept("*")
            if not self.at_differential():
                raise self.error("this integral names no variable", "End it with dθ or the like.", first)
            self.take()
            body = Integral(body, self._variable(), low, high, at=self.since(first))
        return body

    def _lower_differential(self) -> None:
        """An integrand \\frac{x dx}{y} is rewritten as \\frac{x}{y} dx."""
        if not self.at("frac") or self._at_derivative():
            return
        top = self.closing_of(self.position + 1)
        if self.at_differential(top - 2 - self.position):
            end, differential = self.closing_of(top + 1) + 1, self.tokens[top - 2 : top]
            rest = [differential[0].as_("number", "1")] * (top == self.position + 4)
            self.tokens[top - 2 : end] = [*rest, *self.tokens[top:end], *differential]

    def _at_derivative(self) -> bool:
        if self.at("frac"):
            below = self.closing_of(self.position + 1) + 2 - self.position
            return self.peek(2).text in ("d", "∂") and self.at_differential(below)
        if self.at("(") and self.peek().text in ("d", "∂") and self.peek(2).is_sign("/", "^"):
            return self._slash_ahead(1)
        return self.token.text in ("d", "∂") and self._slash_ahead(0)

    def _slash_ahead(self, skipped: int) -> bool:
        """Whether the d here is that of dL/dθ."""
        for place, depth in self.ahead("+", "-", "*"):
            if depth == skipped and self.tokens[place].is_sign("/"):
                return self.at_differential(place + 1 - self.position)
            if place > self.position + _LONGEST_NUMERATOR:
                break
        return False

    def _derivative(self) -> Node:
        first, stacked = self.position, self.accept("frac")
        opening = self.take() if self.token.opens else None
        partial, order = self.take().text == "∂", 1
        if self.accept("^"):
            power = self.exponent()
            if not isinstance(power, Num) or power.value not in range(1, 10):
                raise self.error("the order of a derivative must be a small whole number", "", first)
            order = int(power.value)
        body = (
            None if self.at("}", "/") else self.sum() if stacked else self.product(lambda: not self.at("/"))
        )
        for sign in "}{" if stacked else "/":
            self.expect(sign)
        variables: list[Node] = []
        while self.at_differential() and len(variables) < order:
            self.take()
            variables.append(self._variable())
        if opening:
            self.close(opening)
        if len(variables) == 1 and order > 1:
            match variables[0]:
                case Pow(base, Num(value)) if value == order:
                    return Derivative(body or self._operand(), base, order, partial, at=self.since(first))
        if len(variables) != order:
            raise self.error("the orders above and below this derivative differ", "Write d²/dθ².", first)
        body = body or self._operand()
        for variable in reversed(variables):
            body = Derivative(body, variable, 1, partial, at=self.since(first))
        return body

    def _operand(self) -> Node:
        """What d/dθ applies to: a bracket, a product or, written loosely, the rest of a sum."""
        first = self.position
        self.accept(":")
        closing = self.closing_of(first) if self.token.opens else -1

        def goes_on() -> bool:
            if self.position != closing + 1:
                return True
            return self.reaches_on(
                "the derivative", first, self.tokens[first].is_sign("(") and not self.at("*")
            )

        terms = [self.signed(lambda: self.product(goes_on))]
        loose = self.position != closing + 1 and self.at("+", "-") and not isinstance(terms[0], Apply | Ask)
        if loose and self.reaches_on("the derivative", first, False):
            while self.at("+", "-"):
                terms.append(self.signed(self.product))
        return Add(tuple(terms), at=self.since(first)) if terms[1:] else terms[0]

    def _gradient(self) -> Node:
        first = self.position
        self.take()
        variable, power = self.scripts()
        body = self._operand()
        variable = variable or _argument_in(body)
        if variable is None or power not in (None, Num(Fraction(2))):
            raise self.error("it is unclear what this gradient is taken by", "Name it below: ∇_w.", first)
        return Derivative(body, variable, 1 if power is None else 2, True, at=self.since(first))

    def _limit(self) -> Node:
        first = self.position
        self.take()
        self.accept("_")
        opening = self.take() if self.token.opens else None
        variable = self.resolved(self.symbol())
        self.expect("→")
        towards = self.sum() if opening else self.script()
        if opening:
            self.close(opening)
        return Limit(self._loose_body("lim"), variable, towards, at=self.since(first))

    def _loose_body(self, operator: str) -> Node:
        first, terms = self.position, [self.signed(self.product)]
        repeated = self.peek().text in ("lim", "max", "min", "arg")
        if self.at("+", "-") and self.reaches_on(operator, first, not repeated):
            while self.at("+", "-"):
                terms.append(self.signed(self.product))
        return Add(tuple(terms), at=self.since(first)) if terms[1:] else terms[0]

    def _extremum(self) -> Node:
        first, kind = self.position, self.take().text
        kind += self.take().text if kind == "arg" else ""
        if kind not in ("argmax", "argmin", "max", "min"):
            raise self.error("arg must be followed by max or min", "", first)
        below, _ = self.scripts()
        named = [
            part for part in (below.items if isinstance(below, Vector) else (below,)) if part is not None
        ]
        variables = tuple(_varied(part) for part in named)
        body = self._loose_body(kind)
        if isinstance(body, Index) and body.indices == variables and not kind.startswith("arg"):
            return Call(kind, (body.base,), at=self.since(first))
        if not variables and (argument := _argument_in(body)):
            variables = (argument,)
        if not variables:
            raise self.error(f"it is unclear what this {kind} is taken over", "Name it below.", first)
        return Extremum(kind, body, variables, at=self.since(first))


def _varied(below: Node) -> Node:
    """The θ of `0 < θ < 1`."""
    if isinstance(below, Relation):
        return below.operands[len(below.operands) == 3]
    return below


def _argument_in(body: Node) -> Node | None:
    """The w of J(w)."""
    applied = (part for part in walk(body) if isinstance(part, Apply) and len(part.args) == 1)
    return next((part.args[0] for part in applied), None)

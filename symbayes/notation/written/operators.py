"""Sums, products, integrals, derivatives, limits and maxima, and how far each reaches."""

from collections.abc import Callable
from fractions import Fraction

from symbayes.notation.tree import (
    Add,
    Apply,
    Ask,
    Big,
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
    Range,
    Relation,
    Vector,
    names_in,
    walk,
)
from symbayes.notation.written.calls import CallGrammar
from symbayes.notation.written.symbols import ACCENTS

_BIG = {"∑": "sum", "Σ": "sum", "sum": "sum", "Sigma": "sum", "∏": "prod", "Π": "prod", "prod": "prod"} | {
    "product": "prod",
    "Pi": "prod",
}
_ENDS_OF_A_SUM = (",", ";", "=", "<", ">", "<=", ">=", ":")
_LOOKAHEAD = 400
_LONGEST_NUMERATOR = 80


class OperatorGrammar(CallGrammar):
    def starts_operator(self, place: int) -> bool:
        return super().starts_operator(place) or self._is_big(place)

    def operator(self) -> Node | None:
        """The operator that starts here, with its operand."""
        word, subscripted = self.token.text, self.peek().is_sign("_")
        read: Callable[[], Node]
        if self._is_big(self.position):
            read = self._big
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

    def _is_big(self, place: int) -> bool:
        token = self.tokens[place]
        if token.text not in _BIG:
            return False
        after = [token.text for token in self.tokens[place + 1 : place + 5] if token.text != "{"]
        if token.text in "∑∏" or (
            after[:1] == ["_"]
            and ((after[1:2] in (["i"], ["j"]) and token.text[0] not in "SP") or "=" in after)
        ):
            return True
        if token.text in ("Sigma", "Pi") or self.vocabulary.spelling(token.text):
            return False
        following = self.tokens[place + 1]
        return (
            following.kind in ("word", "command")
            or following.is_sign("(", "[")
            or (token.kind == "word" and after[:1] == ["_"])
        )

    def _big(self) -> Node:
        first, kind = self.position, _BIG[self.take().text]
        below, high = self.scripts()
        ranges = self._ranges(below, high, first)
        start, letter = self.position, self._index_ahead()
        indices = [index.text if index else letter for index, _, _ in ranges]
        self.bound += indices
        whole_call = self.tokens[first].kind == "word" and below is None and self.at("(")
        if whole_call and not self.tokens[self.closing_of(start) + 1].is_sign("^"):
            body = self.group()
        else:
            body = self._body(kind, indices)
        del self.bound[-len(indices) :]
        if below is None and high is None and not letter:
            return Call(kind, (body,), at=self.since(first))
        for (index, low, high), name in zip(reversed(ranges), reversed(indices), strict=True):
            body = Big(kind, body, index or (Name(name) if name else None), low, high, at=self.since(first))
        return body

    def _ranges(
        self, below: Node | None, high: Node | None, first: int
    ) -> list[tuple[Name | None, Node | None, Node | None]]:
        match below:
            case None | Num():
                return [(None, below, high)]
            case (Name() as index) | Relation((Name() as index, Name() | Constant()), ("∈",)):
                return [(index, None, high)]
            case Relation((Name() as index, Range(low, last)), ("=" | "∈",)) | Relation(
                (low, Name() as index, last), ("<=", "<=")
            ):
                return [(index, low, last)]
            case Relation((Name() as index, low), ("=",)):
                return [(index, low, high)]
            case Relation((Name() as index, low), (">=",)):
                return [(index, low, Constant("inf"))]
            case Vector((Relation((Name() as index, low), ("=",)), Constant("..."), last)):
                return [(index, low, last)]
            case Vector(items) if all(isinstance(item, Name) for item in items):
                return [(Name(name), None, high) for name in names_in(*items)]
        raise self.error(
            "the range of this sum or product cannot be followed", "Write it as i = 1 to n.", first
        )

    def _index_ahead(self) -> str:
        """The letter that the operand's subscripts use, for a sum that names no index."""
        for place, _ in self.ahead("+", "-", *_ENDS_OF_A_SUM):
            if self.tokens[place].is_sign("_", "["):
                letter = self.tokens[place + 1 + self.tokens[place + 1].is_sign("{")].text
                if letter in {"k", "t", *self.vocabulary.indices} and letter not in self.bound:
                    return letter
            if place > self.position + _LOOKAHEAD:
                break
        return ""

    def _last_use(self, indices: list[str], *stops: str) -> int:
        """The last place that needs this operator's index, before another operator takes the index over."""
        last, hidden_below = -1, None
        for place, depth in self.ahead(*stops):
            token = self.tokens[place]
            if hidden_below is not None and depth >= hidden_below:
                continue
            hidden_below = None
            if self._is_big(place):
                below = [after.text for after in self.tokens[place + 1 : place + 4] if after.text != "{"]
                if below[:1] != ["_"] or below[1:2] == [indices[0]] or below[1:2] == ["1"]:
                    hidden_below = depth
            elif token.kind == "word" and token.text in indices:
                last = place
            if hidden_below == 0 or place > self.position + _LOOKAHEAD:
                break
        return last

    def _body(self, kind: str, indices: list[str]) -> Node:
        first = self.position
        enclosed_until = self.closing_of(first) if self.at("(", "[", "\\{") else -1
        needed = self._last_use(indices, "+", "-", *_ENDS_OF_A_SUM) if not self.at("-") else first
        if kind == "sum" and enclosed_until < 0:
            furthest = self._last_use(indices, *_ENDS_OF_A_SUM)
            said = ("∑ takes in the later terms that hold its index", "∑ ends at its first term")
            if furthest > needed and self.choose((first, "terms"), True, *said):
                return self._terms_until(furthest)

        def goes_on() -> bool:
            signed = self.at("*", "/")
            if self.position <= needed:
                return True
            if self.starts_operator(self.position + signed):
                return False
            if kind == "sum":
                return needed < 0
            is_prior = self.token.text in ("p", "P", "pi") and self.peek().is_sign("(")
            return self.reaches_on(
                "∏", first, not (self.position == enclosed_until + 1 or self.at("*") or is_prior)
            )

        return self.signed(lambda: self.product(goes_on))

    def _terms_until(self, last: int) -> Node:
        first, terms = self.position, [self.signed(self.product)]
        while self.at("+", "-") and (self.position < last or self.reaches_on("∑", first, False)):
            terms.append(self.signed(self.product))
        return Add(tuple(terms), at=self.since(first)) if terms[1:] else terms[0]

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
            body = self.product() if self.starts_factor() else Num(Fraction(1))
            return Integral(body, variable, low, high, at=self.since(first))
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

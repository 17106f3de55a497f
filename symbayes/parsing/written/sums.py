"""∑ and ∏: their index, and how far they reach."""

from fractions import Fraction

from symbayes.expr.tree import (
    Add,
    Call,
    Constant,
    IfElse,
    Name,
    Node,
    Num,
    Range,
    Reduction,
    Relation,
    Vector,
    names_in,
)
from symbayes.parsing.written.calls import CallGrammar

_BIG = {"∑": "sum", "Σ": "sum", "sum": "sum", "Sigma": "sum", "∏": "prod", "Π": "prod", "prod": "prod"} | {
    "product": "prod",
    "Pi": "prod",
}
_ENDS_OF_A_SUM = (",", ";", "=", "<", ">", "<=", ">=", ":")
_LOOKAHEAD = 400
_Ranges = list[tuple[Name | None, Node | None, Node | None]]


class SumGrammar(CallGrammar):
    def starts_operator(self, place: int) -> bool:
        return super().starts_operator(place) or self.is_big(place)

    def is_big(self, place: int) -> bool:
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

    def big(self) -> Node:
        first, kind = self.position, _BIG[self.take().text]
        below, high = self.scripts()
        pairs = self._pairs(below)
        ranges = pairs[0] if pairs else self._ranges(below, high, first)
        start, letter = self.position, self._index_ahead()
        indices = [index.text if index else letter for index, _, _ in ranges]
        self.bound += indices
        whole_call = self.tokens[first].kind == "word" and below is None and self.at("(")
        is_bracket_alone = whole_call and not self._is_raised_inside(start)
        body = self.group() if is_bracket_alone else self._body(kind, indices)
        del self.bound[-len(indices) :]
        if pairs:
            body = IfElse(body, pairs[1], Num(Fraction(kind == "prod")))
        if below is None and high is None and not letter:
            body, ranges, indices = Call(kind, (body,), at=self.since(first)), [], []
        for (index, low, high), name in zip(reversed(ranges), reversed(indices), strict=True):
            body = Reduction(
                kind, body, index or (Name(name) if name else None), low, high, at=self.since(first)
            )
        return self.raised(body, first) if is_bracket_alone and self.accept("^") else body

    def _is_raised_inside(self, opening: int) -> bool:
        """sum(x - m)^2 usually adds up squares, but sum(x)^2 squares the total."""
        closing = self.closing_of(opening)
        if not self.tokens[closing + 1].is_sign("^"):
            return False
        is_compound = any(token.is_sign("+", "-") for token in self.tokens[opening:closing])
        return self.choose((opening, "power"), is_compound, "each term is raised", "the total is raised")

    def _pairs(self, below: Node | None) -> tuple[_Ranges, Node] | None:
        """For i ≠ j and 1 ≤ i < j ≤ n: the indices that run, and the test that their terms pass."""
        match below:
            case Relation((low, Name() as one, Name() as other, high), ("<=", "<" | "!=" as sign, "<=")):
                return [(one, low, high), (other, low, high)], Relation((one, other), (sign,))
            case Relation((Name() as one, Name() as other), ("!=" | "<" | ">",)) if {
                one.text,
                other.text,
            } <= {*"ijkl"}:
                said = (f"both {one.text} and {other.text} run", f"only {one.text} runs")
                both = other.text not in self.bound and self.choose(below, one.text < other.text, *said)
                return [(index, None, None) for index in (one, other)[: 1 + both]], below
        return None

    def _ranges(self, below: Node | None, high: Node | None, first: int) -> _Ranges:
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
            if self.is_big(place):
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

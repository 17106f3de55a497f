"""Functions that need no brackets, and how far they reach: log 2πσ², log₂ x, exp −x."""

from fractions import Fraction

from symbayes.expr.spelling import BRACKETLESS, FUNCTION_SPELLINGS
from symbayes.expr.tree import Call, Constant, Div, Name, Node, Num, Pow
from symbayes.parsing.written.powers import PowerGrammar

_BY_BASE: dict[Node | None, str] = {Num(Fraction(2)): "log2", Num(Fraction(10)): "log10"} | dict.fromkeys(
    [Name("e"), Constant("e")], "log"
)
_PREFIXES = BRACKETLESS | {"det", "logit"}
_ENDS_AN_ARGUMENT = BRACKETLESS - {"exp", "sqrt"}


class FunctionGrammar(PowerGrammar):
    def starts_operator(self, place: int) -> bool:
        """Whether a sum, an integral or the like begins here."""
        return self.tokens[place].is_sign("∑", "∏", "∫", "∬", "∇")

    def at_function(self) -> bool:
        word = self.token.text
        return self.token.kind == "word" and FUNCTION_SPELLINGS.get(word, word) in _PREFIXES

    def function(self) -> Node:
        first, word = self.position, self.take().text
        name = FUNCTION_SPELLINGS.get(word, word)
        base = self.script() if name == "log" and self.accept("_") else None
        base = base or (self._tacit_base() if word == "log" else None)
        power = self.exponent() if self.accept("^") else None
        if name == "exp" and power is not None:
            return Call(name, (power,), at=self.since(first))
        node: Node = Call(_BY_BASE.get(base, name), (self._argument_of(name),), at=self.since(first))
        if base is not None and base not in _BY_BASE:
            node = Div(node, Call("log", (base,)), at=node.at)
        return node if power is None else Pow(node, power, at=node.at)

    def _tacit_base(self) -> Node | None:
        """In plain arithmetic, log may be the calculator's key, or count bits."""
        if all(token.kind != "word" or token.text == "log" for token in self.tokens):
            for base in (10, 2):
                if self.choose(("log", base), False, f"log is to base {base}", "log is natural"):
                    return Num(Fraction(base))
        return None

    def _argument_of(self, name: str) -> Node:
        first = self.position
        with self.nested():
            if not (self.at("(", "[", "\\{") or (self.at("{") and name == "exp")):
                return self.signed(lambda: self.product(lambda: self._goes_on(name, first)))
            closing = self.closing_of(first)
            if name.startswith("log") and self.tokens[closing + 1].is_sign("^", "!"):
                said = ("the power is inside the log", "the log is raised")
                if self.choose((first, "power"), closing > first + 2, *said):
                    return self.factor()
            return self.group()

    def _goes_on(self, name: str, first: int) -> bool:
        signed = self.at("*", "/")
        word = self.peek(signed).text
        if FUNCTION_SPELLINGS.get(word, word) in _ENDS_AN_ARGUMENT or self.starts_operator(
            self.position + signed
        ):
            return False
        apart = signed or (self.token.spaced and (self.plain or self.token.opens))
        raised = self.token.opens and self.tokens[self.closing_of(self.position) + 1].is_sign("^")
        return self.reaches_on(name, first, raised or not apart)

    def indicator(self) -> Node:
        first = self.position
        self.take()
        if not self.accept("_") and not self.token.opens:
            raise self.error(
                "a bold 1 is read only as an indicator", "Give it a condition in brackets.", first
            )
        return Call("indicator", (self.group(),), at=self.since(first))

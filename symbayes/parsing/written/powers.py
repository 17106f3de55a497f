"""What follows a caret: a power, or the mark of a transpose."""

from fractions import Fraction

from symbayes.expr.tree import (
    Add,
    Call,
    Constant,
    Mul,
    Name,
    Neg,
    Node,
    Num,
    Pow,
)
from symbayes.parsing.written.symbols import SymbolGrammar


class PowerGrammar(SymbolGrammar):
    def raised(self, base: Node, first: int) -> Node:
        """After a caret."""
        exponent = self.exponent()
        inverse = isinstance(exponent, Neg)
        mark = exponent.operand if isinstance(exponent, Neg) else exponent
        if mark == Constant("⊤") or (mark == Name("T") and self._transposes(base)):
            base = Name("e") if base == Constant("e") else base
            turned = Call("transpose", (base,), at=self.since(first))
            return Pow(turned, Neg(Num(Fraction(1))), at=turned.at) if inverse else turned
        return Pow(base, exponent, at=self.since(first))

    def _transposes(self, base: Node) -> bool:
        if self.vocabulary.spelling("T") or isinstance(base, Num | Constant):
            return False
        counts_tails = isinstance(base, Add) and base.terms[0] == Num(Fraction(1))
        if "T" not in self.vocabulary.values and not counts_tails:
            return True
        return self.choose("T", False, "^T is a transpose", "^T is a power")

    def exponent(self) -> Node:
        with self.nested():
            if self.token.opens:
                return self.group()
            first = self.position
            node = self.signed(self._bare_exponent)
            if not self.plain:
                return node
            factors = [node]
            while self.token.kind == "word" and not self.token.spaced and self.peek().text not in ("^", "("):
                if not self.reaches_on(
                    "the exponent", first, isinstance(node, Neg) and node.operand != Num(Fraction(1))
                ):
                    break
                factors.append(self._bare_exponent())
            return Mul(tuple(factors)) if factors[1:] else node

    def _bare_exponent(self) -> Node:
        """In LaTeX one symbol; in plain text also x_i, sum(x) or a power."""
        first = self.position
        if not self.plain:
            self.part_digits(usually=False)
            return self.atom()
        if self.token.text in ("sum", "log", "ln", "sqrt") and self.peek().is_sign("("):
            node = self.primary()
        elif self.token.kind == "word" and self.peek().is_sign("_"):
            node = self.resolved(self.symbol())
        else:
            node = self.atom()
        return self.raised(node, first) if self.accept("^") else node

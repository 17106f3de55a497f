"""The written dialects' sums, products and postfixes, up to one whole side of a formula."""

from collections.abc import Callable
from dataclasses import replace
from fractions import Fraction

from symbayes.expr.build import CONST
from symbayes.expr.tree import (
    Add,
    And,
    Ask,
    Call,
    Constant,
    Derivative,
    Div,
    Limit,
    Mul,
    Name,
    Neg,
    Node,
    Not,
    Num,
    Or,
    Range,
    Relation,
    Vector,
    names_in,
    walk,
)
from symbayes.written.choices import ChoosingGrammar
from symbayes.written.events import as_event
from symbayes.written.functions import at_function
from symbayes.written.lexicon import USUAL_FUNCTIONS
from symbayes.written.operators import at_differential, read_operator
from symbayes.written.powers import read_power
from symbayes.written.primaries import CASE_WORDS, binomial_coefficient, read_primary
from symbayes.written.series import DOTS, joined_with_dots, listed_with_dots
from symbayes.written.symbols import read_scripts, subscript_follows_power, take_script

_OPENERS = ("(", "[", "{", "\\{", "√", "∞", "∑", "∏", "Σ", "Π", "∫", "∬", "∇", "∂", "...")


class WrittenGrammar(ChoosingGrammar):
    def side(self) -> Node:
        self._drop_closing_percentage()
        signs = [token.text for token in self.top_level(-1) if token.kind == "sign"]
        # A side comes with the ~ or ∈ before it, which make B(n, p) a distribution and [0, 1) an interval.
        self.accept("~", "∈")
        conditional = signs.count("|") == 1 and not self._is_evaluated_somewhere()
        with self.nested(bar_ends=conditional):
            items = listed_with_dots(self.listed(self.expression))
            while self.accept("⊥"):
                items += () if self.at("⊥") else (self.expression(),)
            given = listed_with_dots(self.listed(self.expression)) if self.accept("|") else ()
        if self.token.kind != "end":
            raise self.unexpected()
        node = Vector(items) if items[1:] else items[0]
        if "⊥" in signs or given:
            node = Ask("independent" if "⊥" in signs else "p", items, tuple(map(as_event, given)))
        if any(part in (DOTS, Constant("⊤")) for part in walk(node) if isinstance(part, Constant)):
            raise self.error("these dots cannot be followed", "Write the general term with ∑ or ∏.", 0)
        return self._with_constant(node if node.at else replace(node, at=self.since(0)))

    def _drop_closing_percentage(self) -> None:
        """0.047 (4.7%) says one number twice."""
        if len(self.tokens) < 5:
            return
        number, opening, percentage, closing, _ = self.tokens[-5:]
        twice = number.kind == "number" and "%" not in number.text and percentage.text.endswith("%")
        said = ("the percentage in brackets repeats the number", "the percentage is a factor")
        if (
            twice
            and opening.is_sign("(")
            and closing.is_sign(")")
            and self.choose("%", opening.spaced, *said)
        ):
            del self.tokens[-4:-1]

    def _is_evaluated_somewhere(self) -> bool:
        pairs = zip(self.tokens, self.tokens[1:], strict=False)
        return any(token.is_sign("|") and after.is_sign("_", "^") for token, after in pairs)

    def _with_constant(self, node: Node) -> Node:
        """A closing `+ C` that the text uses nowhere else is "+ const"."""
        if isinstance(node, Add) and node.terms[-1] in (Name("C"), Name("c")):
            letter = names_in(node.terms[-1])[0]
            if not self.vocabulary.is_value(letter):
                said = (f"{letter} is any constant", f"{letter} is a name")
                if self.choose("const", letter == "C" or "b" not in self.vocabulary.values, *said):
                    return replace(node, terms=(*node.terms[:-1], CONST))
        return node

    def expression(self) -> Node:
        first, node = self.position, self.disjunction()
        if self.accept("over"):
            return Div(node, self.disjunction(), at=self.since(first))
        if self.at("choose") or self.token.text == "choose":
            self.take()
            return replace(binomial_coefficient(self, node, self.sum()), at=self.since(first))
        if self.accept("∖"):
            return And((node, Not(self.disjunction())), at=self.since(first))
        return node

    def relation(self) -> Node:
        """`θ ∈ [0, 1)` is `0 ≤ θ < 1`."""
        first, node = self.position, super().relation()
        match node:
            case Relation((inside, Vector((low, high))), ("∈",)) if self.peek(-1).is_sign(")", "]"):
                opening = next(
                    self.tokens[at + 1] for at in range(first, self.position) if self.tokens[at].text == "∈"
                )
                ends = ("<=" if opening.text == "[" else "<", "<=" if self.peek(-1).text == "]" else "<")
                return Relation((low, inside, high), ends, at=node.at)
        return node

    def operand(self) -> Node:
        first = self.position
        if self.at("+", "-") and (
            self.peek().closes or self.peek().is_sign(",", "and", "or", *"|" * self.bar_ends)
        ):
            positive = Name("+", at=self.since(first))
            return positive if self.take().text == "+" else Not(positive, at=positive.at)
        if self.at("+", "-") and self.peek().is_sign("+", "-") and self.peek(2).closes:
            return Name(self.take().text + self.take().text, at=self.since(first))
        node = self.sum()
        if self.at("..") or (self.at("...") and self.peek().kind != "end" and not self.peek().is_sign(",")):
            self.take()
            return Range(node, self.sum(), at=self.since(first))
        return Div(node, self.sum(), at=self.since(first)) if self.accept(":") else node

    def sum(self) -> Node:
        first, node = self.position, super().sum()
        if isinstance(node, Add) and DOTS in node.terms:
            terms = joined_with_dots("sum", node.terms)
            node = replace(node, terms=terms) if terms[1:] else terms[0]
        while self.at("|") and self.peek().is_sign("_", "^"):
            self.take()
            node = self._evaluated(node, first)
            if self.at("+", "-"):
                self.deeper()
                node = Add((node, self.sum()), at=self.since(first))
        return node

    def product(self, goes_on: Callable[[], bool] = lambda: True) -> Node:
        node = super().product(lambda: not self._at_closing_differential() and goes_on())
        if isinstance(node, Mul) and DOTS in node.factors:
            factors = joined_with_dots("prod", node.factors)
            return replace(node, factors=factors) if factors[1:] else factors[0]
        return node

    def _at_closing_differential(self) -> bool:
        return self.integrals > 0 and at_differential(self, self.at("*"))

    def _evaluated(self, body: Node, first: int) -> Node:
        """F at θ = a, or F between two limits."""
        below, above = read_scripts(self)
        items = below.items if isinstance(below, Vector) else (below,)
        places = [item.operands for item in items if isinstance(item, Relation) and item.operators == ("=",)]
        if not places and below is not None:
            names = [name for name in names_in(body) if name in self.vocabulary.differentials]
            variable = (
                body.variable if isinstance(body, Derivative) else Name(names[0]) if len(names) == 1 else None
            )
            places = [(variable, below)] if variable else []
        if len(places) != len(items):
            raise self.error("it is unclear which variable takes this value", "Write it as θ = ….", first)
        if above is not None:
            variable, low = places[0]
            high = above.operands[-1] if isinstance(above, Relation) else above
            return Add((Limit(body, variable, high), Neg(Limit(body, variable, low))), at=self.since(first))
        for variable, value in places:
            body = Limit(body, variable, value, at=self.since(first))
        return body

    def starts_factor(self) -> bool:
        token = self.token
        if token.kind == "word":
            return (
                token.text != "choose"
                and token.text not in CASE_WORDS
                and not self._at_closing_differential()
            )
        if token.kind == "number":
            return self.peek(-1).kind != "number" or self.peek(-2).is_sign("^", "_")
        if token.kind == "command":
            return token.text not in ("over", "choose")
        if self.at("|"):
            return not self.bar_ends and not self.peek().is_sign("_", "^")
        if self.at("..."):
            return self.peek(-1).kind != "number"
        return self.at(*_OPENERS) or (self.at("‖") and not self.in_norm)

    def divisor(self) -> Node:
        """1/2σ² usually divides by both; 1/2 θ and 1/2(x - μ)² usually do not."""
        first, factors = self.position, [self.signed(self.factor)]
        while self.starts_factor():
            apart = self.token.spaced or self.starts_operator(self.position) or at_function(self)
            after_number = isinstance(factors[0], Num) and (self.token.opens or self.token.kind == "command")
            if not self.reaches_on("the division", first, not apart and not after_number):
                break
            factors.append(self.factor())
        return self.multiplied(factors, first)

    def factor(self) -> Node:
        first, depth = self.position, self.depth
        if (operated := read_operator(self)) is not None:
            return operated
        node = read_primary(self)
        if self.tokens[first].is_sign("{") and self.at("|") and self.peek().is_sign("_", "^"):
            self.take()
            return self._evaluated(node, first)
        while self.at("^", "_", "!", "'"):
            self.deeper()
            node = self._postfixed(node, first)
        self.depth = depth
        return node

    def primary(self) -> Node:
        return read_primary(self)

    def _postfixed(self, node: Node, first: int) -> Node:
        if self.at("_", "^") and self.peek(-1).is_sign("]") and self._has_two_scripts():
            return self._evaluated(node, first)
        if isinstance(node, Call) and node.name == "norm" and (self.at("_") or subscript_follows_power(self)):
            self.take()
            kind = "".join(token.text for token in take_script(self))
            if kind not in ("1", "2", "F"):
                raise self.error("only the 1-norm and the 2-norm are read", "", first)
            return replace(node, name="norm1" if kind == "1" else "norm")
        if node == Num(Fraction(0)) and self.accept("_"):
            take_script(self)
            return node
        if self.at("_"):
            raise self.error("a subscript on a whole formula cannot be followed", "Give the formula a name.")
        sign = self.take().text
        if sign == "^":
            return read_power(self, node, first)
        if sign == "!":
            return Call("factorial", (node,), at=self.since(first))
        if isinstance(as_event(node), And | Or | Not):
            return Not(node, at=self.since(first))
        names = [name for name in names_in(node) if name not in USUAL_FUNCTIONS]
        if len(names) == 1 and not self.starts_factor():
            return Derivative(node, Name(names[0]), at=self.since(first))
        if not self.starts_factor():
            raise self.error("this prime could be a derivative or a transpose", "Write d/dθ or ^T.", first)
        return Call("transpose", (node,), at=self.since(first))

    def _has_two_scripts(self) -> bool:
        end = self.closing_of(self.position + 1) if self.peek().opens else self.position + 1
        return self.at("_") or self.peek(end + 1 - self.position).is_sign("_")

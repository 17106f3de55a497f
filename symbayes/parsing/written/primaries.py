"""The smallest operands: numbers, brackets, bars, fractions, matrices and cases."""

from collections.abc import Sequence
from dataclasses import replace
from fractions import Fraction

from symbayes.expr.tree import (
    Add,
    Ask,
    Call,
    Constant,
    Div,
    IfElse,
    Index,
    Mul,
    Name,
    Node,
    Num,
    Pow,
    Reduction,
    Relation,
    Vector,
)
from symbayes.parsing.tokens import NOTHING, Token
from symbayes.parsing.written.calls import averaged
from symbayes.parsing.written.operators import OperatorGrammar
from symbayes.parsing.written.series import listed_with_dots
from symbayes.parsing.written.symbols import ACCENTS

CASE_WORDS = ("if", "for", "when", "with", "otherwise", "else", "elsewhere", "o_w")


class PrimaryGrammar(OperatorGrammar):
    def primary(self) -> Node:
        first, token = self.position, self.token
        if (chosen := self._combinations()) is not None:
            return chosen
        if token.kind == "number":
            return self._numeral()
        if token.kind == "word" or self.at(*ACCENTS):
            return self.word()
        if token.opens:
            return self._bracketed()
        if token.kind == "command":
            return self._command()
        if self.accept("∞", "⊤", "..."):
            return Constant("inf" if token.text == "∞" else token.text, at=self.since(first))
        if self.at("Σ", "Π"):
            if (operated := self.operator()) is not None:
                return operated
            self.tokens[first] = token.as_("word", "Sigma" if token.text == "Σ" else "Pi")
            return self.word()
        if self.accept("√"):
            with self.nested():
                return Call("sqrt", (self.primary(),), at=self.since(first))
        if self.accept("|", "‖"):
            return self._between_bars(token)
        if (operated := self.operator()) is None:
            raise self.unexpected()
        return operated

    def _combinations(self) -> Node | None:
        """ⁿCₖ, 10C7, (n − 1)C(k − 1), C^n_k and 10 choose 7."""
        first = self.position
        if self._at_scripted_c():
            self.take()
            scripts = tuple(filter(None, self.scripts()))
            # Books differ on which of the two stands above.
            return Call("binomial", (Call("max", scripts), Call("min", scripts)), at=self.since(first))
        if not self._at_infix_combinations() and not self.accept("^", "_"):
            return None
        total = self.script()
        if self.token.text not in ("C", "choose", "nCr"):
            raise self.error("this subscript or power belongs to nothing", "", first)
        self.take()
        self.accept("_")
        return Call("binomial", (total, self.script()), at=self.since(first))

    def _at_scripted_c(self) -> bool:
        if self.token.text != "C" or not self.peek().is_sign("^", "_") or self.vocabulary.spelling("C"):
            return False
        end = self._after_atom(self.position + 2)
        if not self.tokens[end].is_sign("^", "_") or self.tokens[end].text == self.peek().text:
            return False
        scripts = [
            t.text for t in self.tokens[self.position + 2 : self._after_atom(end + 1)] if t.kind != "sign"
        ]
        are_counts = all(map(str.isdigit, scripts)) or sorted(scripts) == ["k", "n"]
        said = ("C is a binomial coefficient", "C is a name")
        return are_counts and self.choose((self.position, "C"), "n" in scripts, *said)

    def _at_infix_combinations(self) -> bool:
        if not self.plain or not (self.token.kind in ("number", "word") or self.at("(")):
            return False
        place = self._after_atom(self.position)
        if self.tokens[place].kind != "word":
            return False
        word, before = self.tokens[place], self.peek(-1) if self.position else NOTHING
        start = place + 1 + self.tokens[place + 1].is_sign("_")
        chosen = self.tokens[start]
        if not (chosen.kind in ("number", "word") or chosen.is_sign("(", "{")):
            return False
        if chosen.opens and any(token.is_sign(",") for token in self.top_level(start)):
            return False
        if word.text in ("choose", "nCr") and word.kind == "word":
            # In n + 1 choose k - 1, the sums are what it joins.
            return not before.is_sign("+", "-") and not self.tokens[self._after_atom(start)].is_sign("+", "-")
        if word.text != "C" or self.vocabulary.spelling("C"):
            return False
        if self.token.kind == chosen.kind == "number":
            return self.token.text.isdigit() and chosen.text.isdigit()
        return not word.spaced and not chosen.spaced and start == place + 1

    def _after_atom(self, place: int) -> int:
        """The place after the token here, or after the bracket that opens here."""
        place = min(place, len(self.tokens) - 1)
        end = self.closing_of(place) if self.tokens[place].opens else place
        return min(end + 1, len(self.tokens) - 1)

    def _numeral(self) -> Node:
        """A number, which may begin odds (1:99 × 10) or a mixed number."""
        first, number = self.position, self.number()
        if self.at(":") and self.peek().kind == "number" and self.peek(2).is_sign("*"):
            said = ("the ratio is a factor", "the colon divides the whole")
            if self.choose(first, not self.peek().spaced and not self.peek(-2).is_sign("*"), *said):
                self.take()
                return Div(number, self.number(), at=self.since(first))
        over_whole_numbers = self.at("frac") and self.peek(2).text.isdigit() and self.peek(5).text.isdigit()
        is_fraction = over_whole_numbers and self.peek(3).is_sign("}") and self.peek(6).is_sign("}")
        if is_fraction and not number.text and self.choose(first, False, "a mixed number", "a product"):
            return Add((number, self._command()), at=self.since(first))
        return number

    def _between_bars(self, bar: Token) -> Node:
        first, in_norm = self.position - 1, self.in_norm
        self.in_norm |= bar.text == "‖"
        with self.nested(bar_ends=self.bar_ends or bar.text == "|"):
            inside = self.sum()
        self.in_norm = in_norm
        if not self.accept(bar.text):
            raise self.error(f"this {bar.text} is never closed", f"Add the matching {bar.text}.", first)
        return Call("abs" if bar.text == "|" else "norm", (inside,), at=self.since(first))

    def _bracketed(self) -> Node:
        first, opening, in_norm = self.position, self.take(), self.in_norm
        self.in_norm = False
        with self.nested(bar_ends=False):
            items = listed_with_dots(self.listed(self.expression))
        self.in_norm = in_norm
        if not (len(items) == 2 and self.tokens[first - 1].is_sign("∈") and self.accept(")", "]")):
            self.close(opening)
        if items[1:]:
            return Vector(items, at=self.since(first))
        if isinstance(items[0], Relation) and opening.text == "[":
            return Call("indicator", items, at=self.since(first))
        return items[0]

    def _command(self) -> Node:
        first, name = self.position, self.token.text
        if name in ("cases", "matrix", "vmatrix"):
            return self._grid()
        if name not in ("frac", "binom", "sqrt", "root", "abs", "norm", "floor", "ceil", "angle"):
            raise self.unexpected()
        self.take()
        if name == "angle":
            inside = self._bracketed()
            if self.has_density_below(self.position):
                return replace(averaged(inside, self.density_below()), at=self.since(first))
            paired = isinstance(inside, Vector) and len(inside.items) == 2
            return Call("dot", inside.items) if isinstance(inside, Vector) and paired else Ask("E", (inside,))
        one = self.group()
        if name not in ("frac", "binom", "root"):
            return Call(name, (one,), at=self.since(first))
        other = self._bracketed() if name == "binom" else self.group()
        if name == "root":
            return Pow(other, Div(Num(Fraction(1)), one), at=self.since(first))
        if name == "frac":
            return Div(one, other, at=self.since(first))
        return replace(self.ways(one, other), at=self.since(first))

    def ways(self, total: Node, chosen: Node) -> Node:
        """A binomial coefficient, or a multinomial one if several counts were listed."""
        index = Name("j")
        listed = any(
            token.is_sign("...") for token in self.tokens[max(0, self.position - 12) : self.position]
        )
        if isinstance(chosen, Vector):
            below: Node = Mul(tuple(Call("factorial", (count,)) for count in chosen.items))
        elif listed and isinstance(chosen, Name):
            below = Reduction("prod", Call("factorial", (Index(chosen, (index,)),)), index)
        else:
            return Call("binomial", (total, chosen))
        return Div(Call("factorial", (total,)), below)

    def _grid(self) -> Node:
        first, kind, opening = self.position, self.take().text, self.take()
        rows = []
        with self.nested(bar_ends=False):
            while not self.at("}"):
                rows.append(self._case() if kind == "cases" else self._cells())
                if not self.accept("row"):
                    break
        self.close(opening)
        if not rows:
            raise self.error(f"this {kind} is empty", "", first)
        if kind == "cases":
            node = rows[-1][0]
            for row in reversed(rows[:-1]):
                if len(row) < 2:
                    raise self.error("a case has no condition", "Put it after &.", first)
                node = IfElse(row[0], row[1], node, at=self.since(first))
            return node
        items: Sequence[Node] = [Vector(row) if row[1:] else row[0] for row in rows] if rows[1:] else rows[0]
        grid = Vector(listed_with_dots(items), at=self.since(first))
        return Call("det", (grid,), at=grid.at) if kind == "vmatrix" else grid

    def _cells(self) -> tuple[Node, ...]:
        cells = [self.expression()]
        while self.accept("&"):
            cells.append(self.expression())
        return tuple(cells)

    def _case(self) -> tuple[Node, ...]:
        """A value, and its condition unless that is "otherwise"."""
        value = self.sum()
        self._skip_case_words()
        condition = () if self.at("row", "}") else (self.expression(),)
        self._skip_case_words()
        return (value, *condition)

    def _skip_case_words(self) -> None:
        while self.at("&", ",", ".", ";") or self.token.text in CASE_WORDS:
            self.take()

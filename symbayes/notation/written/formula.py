"""One side of a written formula as trees, one for each way to read it."""

from collections import deque
from collections.abc import Callable, Hashable, Sequence
from dataclasses import replace
from fractions import Fraction

from symbayes.errors import InputError, Source
from symbayes.notation.grammar import room_to_nest
from symbayes.notation.tokens import Token
from symbayes.notation.tree import (
    Add,
    And,
    Ask,
    Big,
    Call,
    Constant,
    Derivative,
    Div,
    IfElse,
    Index,
    Limit,
    Mul,
    Name,
    Neg,
    Node,
    Not,
    Num,
    Or,
    Pow,
    Range,
    Relation,
    Vector,
    names_in,
    walk,
)
from symbayes.notation.written.events import as_event
from symbayes.notation.written.operators import OperatorGrammar
from symbayes.notation.written.series import DOTS, joined_with_dots, listed_with_dots
from symbayes.notation.written.symbols import ACCENTS
from symbayes.notation.written.vocabulary import Vocabulary

_READINGS = 16
_OPENERS = ("(", "[", "{", "\\{", "√", "∞", "∑", "∏", "Σ", "Π", "∫", "∬", "∇", "∂", "...")
_CASE_WORDS = ("if", "for", "when", "with", "otherwise", "else", "elsewhere", "o_w")


def readings(source: Source, tokens: Sequence[Token], vocabulary: Vocabulary, plain: bool) -> dict[Node, str]:
    """Each tree, likeliest first, with how its ambiguities were taken. Raises if the likeliest fails."""
    found: dict[Node, str] = {}
    waiting: deque[frozenset[Hashable]] = deque([frozenset()])
    seen = set(waiting)
    with room_to_nest():
        for _ in range(_READINGS):
            if not waiting:
                break
            reversals = waiting.popleft()
            grammar = _WrittenGrammar(source, tokens, vocabulary, plain, reversals)
            try:
                found.setdefault(grammar.side(), "; ".join(_decisive(grammar.choices, reversals)))
            except InputError:
                if not reversals:
                    raise
            others = [reversals | {choice} for choice in list(grammar.choices)[:_READINGS]]
            waiting.extend(other for other in others if other not in seen)
            seen.update(others)
    return found if len(found) > 1 else dict.fromkeys(found, "")


def _decisive(choices: dict[Hashable, str], reversals: frozenset[Hashable]) -> list[str]:
    said = (how for choice, how in choices.items() if choice in reversals or not reversals)
    return list(dict.fromkeys(said))[:3]


class _WrittenGrammar(OperatorGrammar):
    def side(self) -> Node:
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
        if "⊥" in signs:
            node: Node = Ask("independent", items, given)
        else:
            node = (
                Ask("p", items, tuple(map(as_event, given)))
                if given
                else Vector(items)
                if items[1:]
                else items[0]
            )
        if any(part in (DOTS, Constant("⊤")) for part in walk(node) if isinstance(part, Constant)):
            raise self.error("these dots cannot be followed", "Write the general term with ∑ or ∏.", 0)
        return self._with_constant(node if node.at else replace(node, at=self.since(0)))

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
                    return replace(node, terms=(*node.terms[:-1], Constant("const")))
        return node

    def expression(self) -> Node:
        first, node = self.position, self.disjunction()
        if self.accept("over"):
            return Div(node, self.disjunction(), at=self.since(first))
        if self.at("choose") or self.token.text == "choose":
            self.take()
            return replace(self._ways(node, self.sum()), at=self.since(first))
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
        if self.at("+", "-") and (self.peek().closes or self.peek().is_sign("|", ",", "and", "or")):
            positive = Name("+", at=self.since(first))
            return positive if self.take().text == "+" else Not(positive, at=positive.at)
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
        return self.integrals > 0 and self.at_differential(self.at("*"))

    def _evaluated(self, body: Node, first: int) -> Node:
        """F at θ = a, or F between two limits."""
        below, above = self.scripts()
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
                and token.text not in _CASE_WORDS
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
            apart = self.token.spaced or self.starts_operator(self.position) or self.at_function()
            after_number = isinstance(factors[0], Num) and (self.token.opens or self.token.kind == "command")
            if not self.reaches_on("the division", first, not apart and not after_number):
                break
            factors.append(self.factor())
        return self.multiplied(factors, first)

    def factor(self) -> Node:
        first, depth = self.position, self.depth
        if (operated := self.operator()) is not None:
            return operated
        node = self.primary()
        if self.tokens[first].is_sign("{") and self.at("|") and self.peek().is_sign("_", "^"):
            self.take()
            return self._evaluated(node, first)
        while self.at("^", "_", "!", "'"):
            self.deeper()
            node = self._postfixed(node, first)
        self.depth = depth
        return node

    def _postfixed(self, node: Node, first: int) -> Node:
        if self.at("_", "^") and self.peek(-1).is_sign("]") and self._has_two_scripts():
            return self._evaluated(node, first)
        if (
            isinstance(node, Call)
            and node.name == "norm"
            and (self.at("_") or self.subscript_follows_power())
        ):
            self.take()
            kind = "".join(token.text for token in self.script_tokens())
            if kind not in ("1", "2", "F"):
                raise self.error("only the 1-norm and the 2-norm are read", "", first)
            return replace(node, name="norm1" if kind == "1" else "norm")
        if node == Num(Fraction(0)) and self.accept("_"):
            self.script_tokens()
            return node
        if self.at("_"):
            raise self.error("a subscript on a whole formula cannot be followed", "Give the formula a name.")
        sign = self.take().text
        if sign == "^":
            return self.raised(node, first)
        if sign == "!":
            return Call("factorial", (node,), at=self.since(first))
        if isinstance(as_event(node), And | Or | Not):
            return Not(node, at=self.since(first))
        names = names_in(node)
        if len(names) == 1 and not self.starts_factor():
            return Derivative(node, Name(names[0]), at=self.since(first))
        if not self.starts_factor():
            raise self.error("this prime could be a derivative or a transpose", "Write d/dθ or ^T.", first)
        return Call("transpose", (node,), at=self.since(first))

    def _has_two_scripts(self) -> bool:
        end = self.closing_of(self.position + 1) if self.peek().opens else self.position + 1
        return self.at("_") or self.peek(end + 1 - self.position).is_sign("_")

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
        """ⁿCₖ, and 10C7."""
        first, letter, chosen = self.position, self.peek(), self.peek(2)
        stuck = self.plain and letter.text == "C" and not letter.spaced and not chosen.spaced
        if not (stuck and {self.token.kind, chosen.kind} <= {"number", "word"}) and not self.accept("^", "_"):
            return None
        total = self.script()
        if self.token.text != "C":
            raise self.error("this subscript or power belongs to nothing", "", first)
        self.take()
        self.accept("_")
        return Call("binomial", (total, self.script()), at=self.since(first))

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
        return replace(self._ways(one, other), at=self.since(first))

    def _ways(self, total: Node, chosen: Node) -> Node:
        """A binomial coefficient, or a multinomial one if several counts were listed."""
        index, listed = (
            Name("j"),
            any(token.is_sign("...") for token in self.tokens[max(0, self.position - 8) : self.position]),
        )
        if isinstance(chosen, Vector):
            below: Node = Mul(tuple(Call("factorial", (count,)) for count in chosen.items))
        elif listed and isinstance(chosen, Name):
            below = Big("prod", Call("factorial", (Index(chosen, (index,)),)), index)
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
        column = all(len(row) == 1 for row in rows)
        items = (
            [row[0] for row in rows]
            if column
            else rows[0]
            if len(rows) == 1
            else [Vector(row) for row in rows]
        )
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
        while self.at("&", ",", ".", ";") or self.token.text in _CASE_WORDS:
            self.take()

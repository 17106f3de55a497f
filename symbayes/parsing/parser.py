"""The model language as trees."""

import re
from collections.abc import Callable, Collection, Iterator, Mapping, Sequence
from fractions import Fraction
from itertools import groupby

from symbayes.errors import InputError, Source, did_you_mean
from symbayes.expr.names import lettered
from symbayes.expr.spelling import BRACKETLESS, BRACKETS, FUNCTION_SPELLINGS, RELATIONS, words
from symbayes.expr.tree import (
    FUNCTIONS,
    Ask,
    Call,
    Constant,
    Dist,
    Div,
    Index,
    Keyword,
    Label,
    Name,
    Node,
    Not,
    Num,
    Pow,
    Range,
    Relation,
    Statement,
    Vector,
    Weighted,
    names_in,
    walk,
)
from symbayes.parsing.grammar import Grammar
from symbayes.parsing.numerals import with_whole_numerals
from symbayes.parsing.reach import check_reach
from symbayes.parsing.tokens import NOTHING, Token, model_tokens
from symbayes.queries import QUERIES

_CONSTANTS = {"pi": "pi", "PI": "pi", "e": "e"} | dict.fromkeys(
    words("inf Inf INF infinity Infinity oo"), "inf"
)
_QUERY_SPELLINGS = {"Pr": "P", "Prob": "P", "MLE": "mle", "MAP": "map", "var": "Var"}
_REMEDIES = {
    "for": "Leave it out: x[i] ~ ... alone means n independent draws. To fix n, write n = 10.",
    "except": "It follows a range: Choice(1..3 except car).",
    "...": "Write a range by its ends: 1..6.",
    "%": "A percent sign follows a number, once.",
}
_ELLIPSIS = Label("...")
_PROSE = words("is of xor choose mod than between plus minus times over squared cubed divided")
_COMPARISONS = ("=", "==", "!=", "<", "<=", ">", ">=")
_WITH_BASE = re.compile(r"log_?([0-9]+)|log_(\w)")
_RUN_TOGETHER = re.compile(r"(ln|log|exp|sqrt)[0-9]+")
_ONLY_IN_QUERIES = RELATIONS | {"|", ",", "==", "and", "or", "not"}


def parse_model(
    source: Source,
    families: Collection[str] = (),
    declared: Collection[str] = (),
    arities: Mapping[str, int] | None = None,
) -> tuple[Statement, ...]:
    """Every statement. A word in `families` makes a distribution anywhere, not only after `~`.

    `declared` are names that the text uses but does not itself declare. `arities` are the families'
    numbers of arguments, by their names in lower case.
    """
    tokens = list(_without_prose(model_tokens(source)))
    grammar = _ModelGrammar(source, tokens, {*declared, *_declared_by(tokens)}, families, arities or {})
    statements = tuple(grammar.statements())
    grammar.check_reaches()
    return statements


def parse_expression(
    source: Source | str, declared: Collection[str] = (), families: Collection[str] = ()
) -> Node:
    """One expression. A word in `declared` is a name, even if a function or constant shares it."""
    source = Source("formula", source) if isinstance(source, str) else source
    tokens = [token for token in model_tokens(source) if source.text[token.start : token.end] != "\n"]
    grammar = _ModelGrammar(source, tokens, declared, families, {})
    node = grammar.expression()
    grammar.accept(";")
    if grammar.token.kind != "end":
        raise grammar.unexpected()
    grammar.check_reaches()
    return node


def _without_prose(tokens: Sequence[Token]) -> Iterator[Token]:
    """The tokens without a statement's opening `Let`, or its closing `.`, `?` or `= ?`."""
    for _, run in groupby(tokens, lambda token: token.is_sign(";")):
        statement = list(run)
        if statement[0].text in ("let", "Let") and statement[1:] and statement[1].kind == "word":
            del statement[0]
        if statement[2:] and statement[-2].is_sign("=") and statement[-1].is_sign("?"):
            del statement[-2:]
        elif statement[1:] and statement[-1].is_sign(".", "?"):
            del statement[-1]
        yield from statement


def _declared_by(tokens: Sequence[Token]) -> Iterator[str]:
    """The words that open a statement and come before its `~` or `=`."""
    words: list[str] | None = []
    for token in tokens:
        if token.text == ";":
            words = []
        elif words is None:
            continue
        elif token.text in ("~", "=", ":="):
            if not (words[1:] and words[0].lower() in ("find", "assume")):
                yield from words
            words = None
        elif token.kind == "word":
            words.append(token.text)


def _used_as_names(tokens: Sequence[Token]) -> set[str]:
    """The words that stand somewhere as a value: in `Beta(alpha, gamma)`, gamma is no function."""
    return {
        token.text
        for before, token, after in zip([NOTHING, *tokens], tokens, tokens[1:], strict=False)
        if token.kind == "word"
        and before.text not in ("^", "by", "{")
        and after.kind not in ("word", "number")
        and after.text not in ("(", "[", "{", "=")
    }


class _ModelGrammar(Grammar):
    def __init__(
        self,
        source: Source,
        tokens: Sequence[Token],
        declared: Collection[str],
        families: Collection[str],
        arities: Mapping[str, int],
    ) -> None:
        super().__init__(source, with_whole_numerals(source, tokens, declared, arities))
        self.declared = declared
        self.names = {*declared, *_used_as_names(self.tokens)}
        self.families = {family.lower() for family in families}
        self.subject: Node | None = None
        """The left side of the last comparison, which `x < 2 or > 5` leaves out the second time."""
        self.factors: dict[int, Node] = {}
        """Each factor, by the place of its first token."""
        self.unbracketed: list[tuple[Pow | Call, int]] = []
        """Each power or call whose operand has no brackets, with the place of the token after it."""

    def unexpected(self, remedy: str = "") -> InputError:
        if self.token.kind == "number" and self.peek(-1).kind == "number":
            remedy = "Write a number with no gaps and one point at most, and put commas between values."
        elif (self.token.kind == "number" and self.peek(-1).kind == "word") or self.token.text in _PROSE:
            remedy = "Use signs and functions, not words: x = 5, 2 <= x <= 5, a * b, binomial(n, k)."
        return super().unexpected(_REMEDIES.get(self.token.text, remedy))

    def check_reaches(self) -> None:
        for node, place in self.unbracketed:
            after = self.tokens[place]
            if following := self.factors.get(place + after.is_sign("*", "/", "+", "-")):
                check_reach(node, after, following)

    def statements(self) -> Iterator[Statement]:
        while self.token.kind != "end":
            if self.accept(";"):
                continue
            keyword = self.token.text.lower()
            if keyword in ("find", "assume") and self.peek().text not in ("~", "=", "["):
                self.take()
                nodes, by = self.listed(self.expression), self._working()
                yield from (Statement(keyword, node, by) for node in nodes)
            else:
                yield Statement("", self._declaration())
            if self.token.text not in (";", ""):
                raise self.unexpected("Put each statement on a line of its own." if self.at(",", "~") else "")

    def _working(self) -> Name | None:
        if self.token.text != "by":
            return None
        self.take()
        if self.token.kind != "word":
            raise self.unexpected("Name the working after `by`: formula, odds, tree or table.")
        return Name(self.take().text, at=self.since(self.position - 1))

    def _declaration(self) -> Node:
        first, target = self.position, self.sum()
        if self.accept("~"):
            return Relation((target, self._distribution()), ("~",), at=self.since(first))
        if self.accept("=", ":="):
            return Relation((target, self.expression()), ("=",), at=self.since(first))
        if self.at(","):
            raise self.unexpected("Declare each name in a statement of its own.")
        self.position = first
        return self.expression()

    def _distribution(self) -> Node:
        return self.conditional(self._distribution_branch)

    def _distribution_branch(self) -> Node:
        if self.token.kind == "word" and self.peek().text in ("(", "["):
            return self._family()
        if not self.accept("("):
            return self.sum()
        with self.nested():
            node = self._distribution()
        self.expect(")")
        return node

    def _family(self) -> Dist:
        first, family = self.position, self.take().text
        closing = BRACKETS[self.take().text]
        with self.nested(bar_ends=False):
            args = () if self.at(closing) else self.listed(self._argument)
            point = None
            if len(args) == 1 and self.accept(";"):
                point, args = args[0], self.listed(self._argument)
        self.expect(closing)
        return Dist(family, args, point, at=self.since(first))

    def _argument(self) -> Node:
        first = self.position
        if self.token.kind == "word" and self.peek().text == "=":
            name = self.take().text
            self.take()
            value = self.expression()
            if name == "odds" and self.accept(":"):
                value = Div(value, self.expression(), at=self.since(first + 2))
            return Keyword(name, value, at=self.since(first))
        node = self.expression()
        return Weighted(node, self.expression(), at=self.since(first)) if self.accept(":") else node

    def relation(self) -> Node:
        """`x in S` is the relation ∈, and `x not in S` its negation."""
        first = self.position
        if self.subject and self.at(*_COMPARISONS) and self.peek(-1).is_sign("and", "or"):
            subject, sign = self.subject, self.take().text.replace("==", "=")
            return Relation((subject, self.operand()), (sign,), at=self.since(first))
        node = super().relation()
        if self.bar_ends and _may_hold_a_bar(node):
            remedy = "Write | for `given`, or join the two comparisons with `and`."
            raise self.error("the slash here may mean `given`, or may divide", remedy, first)
        if isinstance(node, Relation) and len(node.operators) == 1 and names_in(node.operands[0]):
            self.subject = node.operands[0]
        elif names_in(node):
            self.subject = None
        is_negated = self.at("∉") or (self.at("not") and self._is_word(self.peek(), "in"))
        if not (is_negated or self._is_word(self.token, "in")):
            return node
        self.accept("not")
        self.take()
        member = Relation((node, self.operand()), ("∈",), at=self.since(first))
        return Not(member, at=member.at) if is_negated else member

    def _is_word(self, token: Token, *spellings: str) -> bool:
        """Whether the token is one of these English words, and not a name that the model declares."""
        return token.kind == "word" and token.text in spellings and token.text not in self.declared

    def listed(self, item: Callable[[], Node]) -> tuple[Node, ...]:
        """`1, 2, ..., 6` is the range 1..6."""
        first = self.position
        items = super().listed(lambda: _ELLIPSIS if self.accept("...") else item())
        if not any(part is _ELLIPSIS for part in items):
            return items
        starts = [part.value for part in items[:-2] if isinstance(part, Num) and part.value.denominator == 1]
        counts_up = starts and starts == [starts[0] + step for step in range(len(items) - 2)]
        if not counts_up or items[-1] is _ELLIPSIS:
            remedy = "Write every value, or a range of whole numbers by its ends: 1..6."
            raise self.error("it is unclear which values ... stands for", remedy, first)
        return (Range(items[0], items[-1], (), at=self.since(first)),)

    def number(self) -> Num:
        if "/" in self.token.text:
            return Num(Fraction(self.take().text), at=self.since(self.position - 1))
        return super().number()

    def operand(self) -> Node:
        first, low = self.position, self.sum()
        if not self.accept("..", "..."):
            return low
        high = self.sum()
        without = self.listed(self.sum) if self.accept("except") else ()
        return Range(low, high, without, at=self.since(first))

    def starts_factor(self) -> bool:
        token = self.token
        if token.kind == "word":
            is_call = token.text in FUNCTION_SPELLINGS and self.peek().text == "("
            return is_call or not (token.text == "by" or self._is_word(token, "in", "given", *_PROSE))
        if token.kind == "number":
            # In 1 200^2 and 2.5.10^3, the second number is no factor of its own.
            is_rest = not token.spaced or (len(token.text) == 3 and token.text.isdigit())
            if is_rest and self.peek(-1).kind == "number":
                return False
            return self.peek().text == "^" or self.peek(-1).text in (")", "]", "}", "!")
        return self.at("(", "[", "{", "√", "∞") or (self.at("|") and not self.bar_ends)

    def divisor(self) -> Node:
        slash = self.position - 1
        node = self.signed(self.factor)
        typed = self.since(slash - 1).text
        if (share := re.fullmatch(r"([0-9]+)/([0-9]+) ?%", typed)) and int(share[1]) < int(share[2]):
            above, below = share.groups()
            remedy = f"Write {above}%/{below} for a fraction of one percent, or {above}/({below}%)."
            raise self.error(f"{typed} is ambiguous", remedy, slash - 1)
        # Nobody pads a divisor with zeros, so 3/100.000 may be three in a hundred thousand.
        if share := re.fullmatch(r"[1-9][0-9]*(?:\.[0-9]{3})? ?/ ?([1-9][0-9]{0,2}\.[0-9]{2}0)", typed):
            thousands, decimal = share[1].replace(".", ""), share[1].rstrip("0").rstrip(".")
            remedy = f"Write {thousands} for thousands, or {decimal}."
            raise self.error(f"the point in {share[1]} may mark thousands or decimals", remedy, slash + 1)
        if not self.starts_factor():
            return node
        below, second = self.since(slash + 1).text, self.position
        self.factor()
        after = self.since(second).text
        remedy = f"Write /({below} {after}) to divide by both, or /{below} * {after} to multiply by {after}."
        raise self.error(f"/{below} {after} is ambiguous", remedy, slash)

    def factor(self) -> Node:
        first, depth, node = self.position, self.depth, self._primary()
        while self.at("!", "bar", "^") or (self.at("[") and isinstance(node, Name | Index)):
            self.deeper()
            sign = self.take().text
            if sign == "!" and self.at("=") and isinstance(node, Name):
                remedy = "Write != with no space in it for `is not`, or factorial(...)."
                raise self.error(f"{self.since(first).text} = is ambiguous", remedy, first)
            if sign == "[":
                with self.nested(bar_ends=False):
                    indices = self.listed(self.expression)
                self.expect("]")
                node = Index(node, indices, at=self.since(first))
            elif sign == "^":
                node = self._power(node, first)
            else:
                node = Call("mean" if sign == "bar" else "factorial", (node,), at=self.since(first))
        if self.at("[") and self.token.start == self.token.end:
            raise self.error("a subscript here belongs to no name", "Put it straight after one: σ₀².", first)
        self.depth = depth
        self.factors[first] = node
        return node

    def _power(self, base: Node, first: int) -> Node:
        is_bracketed = self.token.opens
        if self.at("{") and self.token.start == self.token.end:
            exponent = self._bracketed()
        else:
            exponent = self.signed(self.factor)
        if exponent == Name("T") and "T" not in self.names and _may_be_matrix(base):
            return Call("transpose", (base,), at=self.since(first))
        power = Pow(base, exponent, at=self.since(first))
        if not is_bracketed:
            self.unbracketed.append((power, self.position))
        return power

    def _primary(self) -> Node:
        first, token = self.position, self.token
        if token.kind == "number":
            return self.number()
        if token.kind == "word":
            return self._word()
        if token.kind == "text":
            return Label(self.take().text, at=self.since(first))
        if self.at(*BRACKETS):
            return self._bracketed()
        if self.accept("∞"):
            return Constant("inf", at=self.since(first))
        if self.accept("√"):
            return self._bracketless("sqrt", first)
        if self.accept("|"):
            with self.nested(bar_ends=True):
                inside = self.sum()
            self.expect("|")
            return Call("abs", (inside,), at=self.since(first))
        raise self.unexpected("A model is not LaTeX: write theta, or a/b." if self.at("\\", "$") else "")

    def _bracketed(self) -> Node:
        first, opening = self.position, self.take().text
        with self.nested(bar_ends=False):
            items = () if opening == "[" and self.at("]") else self.listed(self.expression)
        self.expect(BRACKETS[opening])
        return items[0] if len(items) == 1 and opening != "[" else Vector(items, at=self.since(first))

    def _word(self) -> Node:
        first, word = self.position, self.token.text
        function = FUNCTION_SPELLINGS.get(word, word)
        if function not in FUNCTIONS and word not in self.names and (base := _WITH_BASE.fullmatch(word)):
            return self._logarithm(base[1] or base[2])
        if self.peek().text == "(" and (applied := self._applied(word, function)):
            return applied
        if self.peek().is_sign("[", "{") and word not in self.names:
            is_asked = self.peek(-1).text.lower() == "find"
            head = _QUERY_SPELLINGS.get(word, word)
            if word in ("E", "Var") or (is_asked and head in QUERIES):
                return self._query(head)
        self.take()
        if function in BRACKETLESS and word not in self.names and self._starts_argument():
            return self._bracketless(function, first)
        if word in self.declared:
            return Name(word, at=self.since(first))
        if word in _CONSTANTS:
            return Constant(_CONSTANTS[word], at=self.since(first))
        if _RUN_TOGETHER.fullmatch(word) or (function in BRACKETLESS and self.at("-", "^", "|", "√")):
            raise self._without_brackets(first)
        return Name(word, at=self.since(first))

    def _starts_argument(self) -> bool:
        return self.starts_factor() or self.token.kind == "number"

    def _without_brackets(self, first: int) -> InputError:
        remedy = "Put its argument in brackets straight after it, as in exp(-x), log(2) or log(x)^2."
        return self.error(f"{self.tokens[first].text} looks like a function with no argument", remedy, first)

    def _logarithm(self, base: str) -> Node:
        """log_3(x) is log(x)/log(3)."""
        first = self.position
        self.take()
        if not self._starts_argument():
            raise self._without_brackets(first)
        above = self._bracketless("log", first)
        if base == "e":
            return above
        below = Num(Fraction(base)) if base.isdecimal() else Name(base, at=above.at)
        return Div(above, Call("log", (below,)), at=above.at)

    def _applied(self, word: str, function: str) -> Node | None:
        """What a word before a bracket makes, or None for a product."""
        inside = [token.text for token in self.top_level(self.position + 1)]
        count = inside.count(",") + 1
        no_product = bool(_ONLY_IN_QUERIES.intersection(inside)) or inside[:1] in ([], ["["])
        # Nobody brackets a lone name to multiply by it.
        lone = len(inside) == 1 and self.peek(2).kind == "word" and not self.peek().spaced
        free = word not in self.names
        head = _QUERY_SPELLINGS.get(word, word)
        if head in QUERIES and (free or no_product or lone or self.peek(-1).text == "find"):
            return self._query(head)
        if word == "C" and count == 2 and word not in self.declared:
            return self._call("binomial")
        if word == "c" and count > 1 and word not in self.declared:
            self.take()
            return self._bracketed()  # a list, as R writes it
        if word == "p" and ("|" in inside or RELATIONS.intersection(inside)):
            return self._query("p")
        if function in FUNCTIONS and FUNCTIONS[function] in (count, None) and (free or no_product or lone):
            return self._call(function)
        if word.lower() in self.families and (count > 1 or (free and function != "beta")):
            return self._family()
        if function in FUNCTIONS and (count > 1 or function in BRACKETLESS) and free:
            cause = f"{word} takes {FUNCTIONS[function]} argument{'s' * (FUNCTIONS[function] != 1)}"
            raise self.error(cause, "For a logarithm to base b, write log(x)/log(b)." * (function == "log"))
        if word not in self.declared and no_product and not self.peek().spaced:
            known = [*FUNCTIONS, *QUERIES, *(family.title() for family in self.families)]
            hint = f"The functions are {', '.join(sorted(FUNCTIONS))}."
            raise self.error(f"unknown function {word}", did_you_mean(word, known, hint))
        if free and word not in _CONSTANTS and not self._may_multiply(word, inside):
            guess = did_you_mean(word, [*FUNCTIONS, *(family.title() for family in self.families)])
            raise self.error(
                f"unknown function {word}", f"{guess} For a product, write {word} * (...).".strip()
            )
        return None

    def _may_multiply(self, word: str, inside: list[str]) -> bool:
        """Whether a word that is a value nowhere else may be one before this bracket: n(1 - p), not f(2)."""
        signs = bool(lettered(word)), self.peek().spaced, len(inside) > 1
        return sum(signs) > 1

    def _call(self, function: str) -> Call:
        first = self.position
        self.position += 2
        with self.nested(bar_ends=False):
            args = self.listed(self.expression)
        self.expect(")")
        return Call(function, args, at=self.since(first))

    def _bracketless(self, function: str, first: int) -> Call:
        is_bracketed = self.token.opens
        with self.nested():
            argument = self._bracketed() if is_bracketed else self.factor()
        if isinstance(argument, Vector) and len(argument.items) == 1:
            (argument,) = argument.items  # exp[-x]
        node = Call(function, (argument,), at=self.since(first))
        if is_bracketed:
            return node
        self.unbracketed.append((node, self.position))
        if (
            self.starts_factor()
            and FUNCTION_SPELLINGS.get(self.token.text, self.token.text) not in BRACKETLESS
        ):
            raise self.error(f"it is unclear how far {function} reaches", f"Write {function}(...).", first)
        return node

    def _query(self, head: str) -> Ask:
        first = self.position
        self.take()
        bars = sum(token.is_sign("|") for token in self.top_level(self.position))
        closing = BRACKETS[self.take().text]
        with self.nested(bar_ends=True):
            targets = () if self.at(closing) or (self.at("|") and bars == 1) else self.listed(self.expression)
            given: tuple[Node, ...] = ()
            if self.at("|", ";") or self._is_word(self.token, "given"):
                self.take()
                given = self.listed(self.expression)
        if self.at("|"):
            raise self.unexpected("A query has one bar. Separate its conditions by commas.")
        self.expect(closing)
        return Ask(head, targets, given, at=self.since(first))


def _may_be_matrix(base: Node) -> bool:
    """In `(1 - theta)^T`, T counts tails."""
    scalars = (Name("p"), Name("q"), Name("theta"))
    return not any(isinstance(part, Num | Constant) or part in scalars for part in walk(base)) or isinstance(
        base, Vector | Index
    )


def _may_hold_a_bar(node: Node) -> bool:
    """Whether it is like `d = 6 / d > 3`, which is also a chain round the quotient 6/d."""
    match node:
        case Relation((subject, Div(_, below), last), _) if names_in(subject) and names_in(below):
            return not names_in(last) or not set(names_in(subject)).isdisjoint(names_in(below))
    return False

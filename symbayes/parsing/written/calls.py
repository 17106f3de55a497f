"""What a word before a bracket means: a function, a probability, a distribution, or a product."""

from dataclasses import dataclass, replace

from symbayes.expr.names import LETTERS, lettered
from symbayes.expr.spelling import FUNCTION_SPELLINGS, RELATIONS
from symbayes.expr.tree import (
    FUNCTIONS,
    Apply,
    Ask,
    Call,
    Derivative,
    Dist,
    Div,
    Integral,
    Keyword,
    Limit,
    Mul,
    Name,
    Node,
    Relation,
    names_in,
)
from symbayes.parsing.tokens import Token
from symbayes.parsing.written.events import as_event, as_repeats
from symbayes.parsing.written.functions import FunctionGrammar
from symbayes.parsing.written.lexicon import QUANTITIES, USUAL_FUNCTIONS, family_named
from symbayes.parsing.written.series import listed_with_dots
from symbayes.queries import About, traits_of

_BY_LETTER = {"psi": "digamma", "sigma": "sigmoid", "gamma": "gamma"}
"""Functions that share their letter with a common parameter."""
_ALSO_FUNCTIONS = ("gamma", "Gamma", "Exp", "norm")
"""Spellings of a family that, with one argument, mean a function."""
_LOOKBEHIND = 40


@dataclass(frozen=True)
class _Bracket:
    """What a bracket holds directly, and what follows it."""

    inside: list[Token]
    after: Token

    def has(self, *signs: str) -> bool:
        return any(token.is_sign(*signs) for token in self.inside)

    @property
    def count(self) -> int:
        return 1 + sum(token.is_sign(",") for token in self.inside)

    @property
    def has_given(self) -> bool:
        """Bars that pair off are absolute values or norms."""
        return self.has(";") or any(sum(token.is_sign(bar) for token in self.inside) % 2 for bar in "|‖")

    @property
    def is_no_factor(self) -> bool:
        return self.has_given or self.has(*RELATIONS, ",", "and", "or", "not")

    @property
    def is_sum(self) -> bool:
        return any(token.is_sign("+", "-") for token in self.inside[1:-1])

    @property
    def is_number(self) -> bool:
        return bool(self.inside) and self.inside[0].kind == "number"

    @property
    def is_symbol(self) -> bool:
        """Nobody brackets a lone symbol to multiply by it."""
        words = sum(token.kind == "word" for token in self.inside)
        computes = self.has("+", "-", "*", "/", "(", "∑", "∏", "frac", "sqrt")
        return not (computes or self.is_number or self.is_raised) and words <= 1 + self.has("_")

    @property
    def is_raised(self) -> bool:
        return self.after.is_sign("^", "!")


class CallGrammar(FunctionGrammar):
    def word(self) -> Node:
        first = self.position
        if self.at_function() and not self._after_tilde(first):
            return self.function()
        if self.token.text == "indicator":
            return self.indicator()
        if self.token.text == "E" and (expectation := self._expectation()):
            return replace(expectation, at=self.since(first))
        self._move_prime_past_subscript()
        head, primes = self.symbol(), 0
        while self.peek(primes).is_sign("'"):
            primes += 1
        if isinstance(head, Name) and self.peek(primes).is_sign("(", "[", "\\{"):
            self.position += primes
            if applied := self._applied(head, first, primes):
                return replace(self._differentiated(applied, primes, first), at=self.since(first))
            self.position -= primes
        return self.primed(head)

    def _move_prime_past_subscript(self) -> None:
        """f′_X(x) is f_X′(x)."""
        if self.peek().is_sign("'") and self.peek(2).is_sign("_") and self.peek(4).is_sign("("):
            prime = self.position + 1
            self.tokens[prime : prime + 3] = [*self.tokens[prime + 1 : prime + 3], self.tokens[prime]]

    def _expectation(self) -> Node | None:
        """E X with no brackets, and E with a distribution below it."""
        blackboard = self.source.text.startswith("\\mathbb", self.token.start)
        if (self.vocabulary.averages or blackboard) and self.peek().kind == "word" and not self.plain:
            self.take()
            with self.nested():
                return Ask("E", (self.factor(),))
        if not self.has_density_below(self.position + 1):
            return None
        self.take()
        density = self.density_below()
        with self.nested():
            return averaged(self.group() if self.token.opens else self.product(), density)

    def has_density_below(self, place: int) -> bool:
        if not self.tokens[place].is_sign("_") or not self.tokens[place + 1].is_sign("{"):
            return False
        below = self.tokens[place + 2 : self.closing_of(place + 1)]
        return bool(below) and (below[-1].is_sign(")") or any(token.is_sign("|") for token in below))

    def density_below(self) -> Ask | Apply | Dist:
        """The subscript p(θ | y), θ | y or θ ~ p(θ | y)."""
        first = self.position
        self.expect("_")
        args, given = self._arguments()
        density = (
            args[0].operands[-1] if args and isinstance(args[0], Relation) else args[0] if args else None
        )
        if isinstance(density, Ask | Apply) or (isinstance(density, Dist) and density.point):
            return density
        if not given:
            raise self.error("this distribution cannot be followed", "Write it as p(θ | y).", first)
        return Ask("p", args, given)

    def _after_tilde(self, first: int) -> bool:
        return self.tokens[first - 1].is_sign("~")

    def _applied(self, head: Name, first: int, primes: int) -> Node | None:
        """The head applied to the bracket that follows, or None if it multiplies it."""
        word, after = head.text, self.tokens[self.closing_of(self.position) + 1]
        bracket = _Bracket(list(self.top_level(self.position)), after)
        if distribution := self._distribution(word, first, bracket):
            return distribution
        if function := self._known_function(word, bracket):
            sure = bracket.count > 1 or not (word in _BY_LETTER or self.vocabulary.spelling(word))
            usually = not self.vocabulary.is_value(word) or (bracket.is_symbol and word not in LETTERS)
            return Call(function, self._arguments()[0]) if sure or self._is_function(word, usually) else None
        if not bracket.is_no_factor and not self._takes_argument(word, bracket, primes):
            return None
        args, given = self._arguments()
        return Apply(head, args, given) if primes else self._quantity(head, args, given)

    def _known_function(self, word: str, bracket: _Bracket) -> str | None:
        if word == "C" and bracket.count == 2:
            return "binomial"
        if word == "I" and bracket.has(*RELATIONS):
            return "indicator"
        if word in _BY_LETTER and word in self.vocabulary.functions and word != "gamma":
            return None
        function = FUNCTION_SPELLINGS.get(word) or _BY_LETTER.get(word, word)
        fits = function in FUNCTIONS and FUNCTIONS[function] in (bracket.count, None)
        return function if fits and not bracket.has_given else None

    def _is_function(self, word: str, usually: bool) -> bool:
        said = (f"{word}(…) is a function", f"{word}(…) is a product")
        return self.choose((self.position, word), usually, *said)

    def _takes_argument(self, word: str, bracket: _Bracket, primes: int) -> bool:
        known, stem = self.vocabulary, word.split("_")[0]
        usual = stem in USUAL_FUNCTIONS or stem in QUANTITIES
        if (not self.at("(") and not usual) or (stem == "p" and bracket.is_sum):
            return False
        is_value, defined = known.is_value(word), word in known.functions
        if not (usual or defined or word in known.densities):
            if bracket.is_symbol or (primes and len(bracket.inside) == 1):
                return self._is_function(word, not is_value or primes > 0)
            is_word = lettered(word) is None and not known.spelling(word)
            return is_word and not self.token.spaced and self._is_function(word, not is_value)
        if is_value and not primes and (bracket.is_sum or bracket.is_raised or bracket.is_number):
            usually = defined or stem in ("E", "Var", "L", "LL", "ell")
            return self._is_function(word, usually and not bracket.is_sum)
        if not bracket.is_sum or stem in ("E", "Var"):
            return True
        return self._is_function(word, defined or len(stem) > 1 or stem in ("P", "f", "g", "L", "J"))

    def _arguments(self) -> tuple[tuple[Node, ...], tuple[Node, ...]]:
        signs = [token.text for token in self.top_level(self.position) if token.kind == "sign"]
        opening, in_norm, bars = self.take(), self.in_norm, signs.count("|")
        self.in_norm = signs.count("‖") == 1
        with self.nested(bar_ends=bars % 2 == 1):
            empty = self.token.closes or (self.at("|") and bars == 1)
            args = () if empty else listed_with_dots(self.listed(self.expression))
            given: tuple[Node, ...] = ()
            while self.accept("|", ";", "‖"):
                given += listed_with_dots(self.listed(self.expression))
        self.in_norm = in_norm
        self.close(opening)
        return args, given

    def _quantity(self, head: Name, args: tuple[Node, ...], given: tuple[Node, ...]) -> Node:
        word = head.text
        stem, _, below = word.partition("_")
        if stem in ("p", "P", "f") and below:
            # The subscript of f_{X|Y}(x | y) only repeats the arguments; that of p_θ(x) adds one.
            if (
                below.replace("_given_", "").replace("_", "").lower()
                == "".join(names_in(*args, *given)).lower()
            ):
                word = "p"
            elif below == "theta":
                word, given = stem.replace("f", "p"), (*given, Name(below))
        if word == "pi" or (word == "f" and (given or word in self.vocabulary.densities)):
            said = (
                f"{LETTERS.get(word, word)} is a density",
                f"{LETTERS.get(word, word)} is a function that the text names",
            )
            word = "p" if self.choose(word, True, *said) else word
        if word in ("KL", "D_KL") and len(args) == len(given) == 1 and isinstance(args[0], Ask | Apply):
            return averaged(Call("log", (Div(args[0], given[0]),)), args[0])
        if word not in QUANTITIES:
            return Apply(head, args, given)
        if not _is_about_numbers(QUANTITIES[word]):
            args = tuple(map(as_event, args))
        return Ask(QUANTITIES[word], as_repeats(args), as_repeats(tuple(map(as_event, given))))

    def _distribution(self, word: str, first: int, bracket: _Bracket) -> Node | None:
        stem = word if family_named(word) else word.split("_")[0]
        family = "Binomial" if word == "B" and self._after_tilde(first) else family_named(stem)
        if family is None:
            return None
        if not self._after_tilde(first) and not bracket.has_given:
            doubtful = len(stem) <= 2 or word in _ALSO_FUNCTIONS or self.vocabulary.is_value(word)
            if stem in ("beta", "binom") or ((doubtful or stem != word) and bracket.count == 1):
                return None
            earlier = self.tokens[max(0, first - _LOOKBEHIND) : first]
            if word == "Beta" and bracket.count == 2 and any(token.is_sign("/", "frac") for token in earlier):
                return Call("beta", self._arguments()[0])
        args, given = self._arguments()
        point, args = (args[0], given) if given and len(args) == 1 else (None, args + given)
        return Dist(family, tuple(map(_as_keyword, args)), point)

    def _differentiated(self, applied: Node, order: int, first: int) -> Node:
        """f′(x) is a derivative, and f′(2) its value at a point."""
        if not order:
            return applied
        if not isinstance(applied, Apply | Call) or not applied.args:
            raise self.error("it is unclear what this prime differentiates by", "Write d/dx.", first)
        point = applied.args[0]
        if isinstance(point, Name):
            return Derivative(applied, point, order)
        variable = Name("argument")
        general = replace(applied, args=(variable, *applied.args[1:]))
        return Limit(Derivative(general, variable, order), variable, point)


def averaged(body: Node, density: Ask | Apply | Dist) -> Node:
    """An expectation, as the integral that defines it."""
    node: Node = Mul((density, body))
    points = (
        filter(None, [density.point])
        if isinstance(density, Dist)
        else density.targets
        if isinstance(density, Ask)
        else density.args
    )
    for variable in points:
        node = Integral(node, variable)
    return node


def _as_keyword(argument: Node) -> Node:
    """`sd = 4` names an argument; in N(μ = 0, σ² = 1) the letters only label them."""
    match argument:
        case Relation((Name("sd" | "sigma"), value), ("=",)):
            return Keyword("sd", value, at=argument.at)
        case Relation((Name(name), value), ("=",)) if lettered(name) is None:
            return Keyword(name, value, at=argument.at)
        case Relation((_, value), ("=",)):
            return value
    return argument


def _is_about_numbers(head: str) -> bool:
    traits = traits_of(head)
    return traits.about is About.QUANTITY or traits.is_maximum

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
from symbayes.queries import About, traits_of
from symbayes.written.choices import ChoosingGrammar
from symbayes.written.events import as_event, as_repeats
from symbayes.written.functions import at_function, read_function, read_indicator
from symbayes.written.lexicon import QUANTITIES, USUAL_FUNCTIONS, family_named
from symbayes.written.series import listed_with_dots
from symbayes.written.symbols import read_primes, read_symbol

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


def read_word(parser: ChoosingGrammar) -> Node:
    first = parser.position
    if at_function(parser) and not _after_tilde(parser, first):
        return read_function(parser)
    if parser.token.text == "indicator":
        return read_indicator(parser)
    if parser.token.text == "E" and (expectation := _read_expectation(parser)):
        return replace(expectation, at=parser.since(first))
    _move_prime_past_subscript(parser)
    head, primes = read_symbol(parser), 0
    while parser.peek(primes).is_sign("'"):
        primes += 1
    if isinstance(head, Name) and parser.peek(primes).is_sign("(", "[", "\\{"):
        parser.position += primes
        if applied := _read_call(parser, head, first, primes):
            return replace(_differentiated(parser, applied, primes, first), at=parser.since(first))
        parser.position -= primes
    return read_primes(parser, head)


def _move_prime_past_subscript(parser: ChoosingGrammar) -> None:
    """f′_X(x) is f_X′(x)."""
    if parser.peek().is_sign("'") and parser.peek(2).is_sign("_") and parser.peek(4).is_sign("("):
        prime = parser.position + 1
        parser.tokens[prime : prime + 3] = [*parser.tokens[prime + 1 : prime + 3], parser.tokens[prime]]


def _read_expectation(parser: ChoosingGrammar) -> Node | None:
    """E X with no brackets, and E with a distribution below it."""
    blackboard = parser.source.text.startswith("\\mathbb", parser.token.start)
    if (parser.vocabulary.averages or blackboard) and parser.peek().kind == "word" and not parser.plain:
        parser.take()
        with parser.nested():
            return Ask("E", (parser.factor(),))
    if not has_density_below(parser, parser.position + 1):
        return None
    parser.take()
    density = read_density_below(parser)
    with parser.nested():
        return averaged(parser.group() if parser.token.opens else parser.product(), density)


def has_density_below(parser: ChoosingGrammar, place: int) -> bool:
    if not parser.tokens[place].is_sign("_") or not parser.tokens[place + 1].is_sign("{"):
        return False
    below = parser.tokens[place + 2 : parser.closing_of(place + 1)]
    return bool(below) and (below[-1].is_sign(")") or any(token.is_sign("|") for token in below))


def read_density_below(parser: ChoosingGrammar) -> Ask | Apply | Dist:
    """The subscript p(θ | y), θ | y or θ ~ p(θ | y)."""
    first = parser.position
    parser.expect("_")
    args, given = _read_arguments(parser)
    density = args[0].operands[-1] if args and isinstance(args[0], Relation) else args[0] if args else None
    if isinstance(density, Ask | Apply) or (isinstance(density, Dist) and density.point):
        return density
    if not given:
        raise parser.error("this distribution cannot be followed", "Write it as p(θ | y).", first)
    return Ask("p", args, given)


def _after_tilde(parser: ChoosingGrammar, first: int) -> bool:
    return parser.tokens[first - 1].is_sign("~")


def _read_call(parser: ChoosingGrammar, head: Name, first: int, primes: int) -> Node | None:
    """The head applied to the bracket that follows, or None if it multiplies it."""
    word, after = head.text, parser.tokens[parser.closing_of(parser.position) + 1]
    bracket = _Bracket(list(parser.top_level(parser.position)), after)
    if distribution := _read_distribution(parser, word, first, bracket):
        return distribution
    if function := _known_function(parser, word, bracket):
        sure = bracket.count > 1 or not (word in _BY_LETTER or parser.vocabulary.spelling(word))
        usually = not parser.vocabulary.is_value(word) or (bracket.is_symbol and word not in LETTERS)
        return (
            Call(function, _read_arguments(parser)[0])
            if sure or _is_function(parser, word, usually)
            else None
        )
    if not bracket.is_no_factor and not _takes_argument(parser, word, bracket, primes):
        return None
    args, given = _read_arguments(parser)
    return Apply(head, args, given) if primes else _quantity(parser, head, args, given)


def _known_function(parser: ChoosingGrammar, word: str, bracket: _Bracket) -> str | None:
    if word == "C" and bracket.count == 2:
        return "binomial"
    if word == "I" and bracket.has(*RELATIONS):
        return "indicator"
    if word in _BY_LETTER and word in parser.vocabulary.functions and word != "gamma":
        return None
    function = FUNCTION_SPELLINGS.get(word) or _BY_LETTER.get(word, word)
    fits = function in FUNCTIONS and FUNCTIONS[function] in (bracket.count, None)
    return function if fits and not bracket.has_given else None


def _is_function(parser: ChoosingGrammar, word: str, usually: bool) -> bool:
    said = (f"{word}(…) is a function", f"{word}(…) is a product")
    return parser.choose((parser.position, word), usually, *said)


def _takes_argument(parser: ChoosingGrammar, word: str, bracket: _Bracket, primes: int) -> bool:
    known, stem = parser.vocabulary, word.split("_")[0]
    usual = stem in USUAL_FUNCTIONS or stem in QUANTITIES
    if (not parser.at("(") and not usual) or (stem == "p" and bracket.is_sum):
        return False
    is_value, defined = known.is_value(word), word in known.functions
    if not (usual or defined or word in known.densities):
        if bracket.is_symbol or (primes and len(bracket.inside) == 1):
            return _is_function(parser, word, not is_value or primes > 0)
        is_word = lettered(word) is None and not known.spelling(word)
        return is_word and not parser.token.spaced and _is_function(parser, word, not is_value)
    if is_value and not primes and (bracket.is_sum or bracket.is_raised or bracket.is_number):
        usually = defined or stem in ("E", "Var", "L", "LL", "ell")
        return _is_function(parser, word, usually and not bracket.is_sum)
    if not bracket.is_sum or stem in ("E", "Var"):
        return True
    return _is_function(parser, word, defined or len(stem) > 1 or stem in ("P", "f", "g", "L", "J"))


def _read_arguments(parser: ChoosingGrammar) -> tuple[tuple[Node, ...], tuple[Node, ...]]:
    signs = [token.text for token in parser.top_level(parser.position) if token.kind == "sign"]
    opening, in_norm, bars = parser.take(), parser.in_norm, signs.count("|")
    parser.in_norm = signs.count("‖") == 1
    with parser.nested(bar_ends=bars % 2 == 1):
        empty = parser.token.closes or (parser.at("|") and bars == 1)
        args = () if empty else listed_with_dots(parser.listed(parser.expression))
        given: tuple[Node, ...] = ()
        while parser.accept("|", ";", "‖"):
            given += listed_with_dots(parser.listed(parser.expression))
    parser.in_norm = in_norm
    parser.close(opening)
    return args, given


def _quantity(parser: ChoosingGrammar, head: Name, args: tuple[Node, ...], given: tuple[Node, ...]) -> Node:
    word = head.text
    stem, _, below = word.partition("_")
    if stem in ("p", "P", "f") and below:
        # The subscript of f_{X|Y}(x | y) only repeats the arguments; that of p_θ(x) adds one.
        if below.replace("_given_", "").replace("_", "").lower() == "".join(names_in(*args, *given)).lower():
            word = "p"
        elif below == "theta":
            word, given = stem.replace("f", "p"), (*given, Name(below))
    if word == "pi" or (word == "f" and (given or word in parser.vocabulary.densities)):
        said = (
            f"{LETTERS.get(word, word)} is a density",
            f"{LETTERS.get(word, word)} is a function that the text names",
        )
        word = "p" if parser.choose(word, True, *said) else word
    if word in ("KL", "D_KL") and len(args) == len(given) == 1 and isinstance(args[0], Ask | Apply):
        return averaged(Call("log", (Div(args[0], given[0]),)), args[0])
    if word not in QUANTITIES:
        return Apply(head, args, given)
    if not _is_about_numbers(QUANTITIES[word]):
        args = tuple(map(as_event, args))
    return Ask(QUANTITIES[word], as_repeats(args), as_repeats(tuple(map(as_event, given))))


def _read_distribution(parser: ChoosingGrammar, word: str, first: int, bracket: _Bracket) -> Node | None:
    stem = word if family_named(word) else word.split("_")[0]
    family = "Binomial" if word == "B" and _after_tilde(parser, first) else family_named(stem)
    if family is None:
        return None
    if not _after_tilde(parser, first) and not bracket.has_given:
        doubtful = len(stem) <= 2 or word in _ALSO_FUNCTIONS or parser.vocabulary.is_value(word)
        if stem in ("beta", "binom") or ((doubtful or stem != word) and bracket.count == 1):
            return None
        earlier = parser.tokens[max(0, first - _LOOKBEHIND) : first]
        if word == "Beta" and bracket.count == 2 and any(token.is_sign("/", "frac") for token in earlier):
            return Call("beta", _read_arguments(parser)[0])
    args, given = _read_arguments(parser)
    point, args = (args[0], given) if given and len(args) == 1 else (None, args + given)
    return Dist(family, tuple(map(_as_keyword, args)), point)


def _differentiated(parser: ChoosingGrammar, applied: Node, order: int, first: int) -> Node:
    """f′(x) is a derivative, and f′(2) its value at a point."""
    if not order:
        return applied
    if not isinstance(applied, Apply | Call) or not applied.args:
        raise parser.error("it is unclear what this prime differentiates by", "Write d/dx.", first)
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

"""∑ and ∏: their index, and how far they reach."""

from fractions import Fraction

from symbayes.expr.tree import (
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
from symbayes.written.choices import ChoosingGrammar
from symbayes.written.lexicon import BIG_OPERATORS
from symbayes.written.powers import read_power
from symbayes.written.symbols import read_scripts

_ENDS_OF_A_SUM = (",", ";", "=", "<", ">", "<=", ">=", ":")
_LOOKAHEAD = 400
_Ranges = list[tuple[Name | None, Node | None, Node | None]]


def read_reduction(parser: ChoosingGrammar) -> Node:
    first, kind = parser.position, BIG_OPERATORS[parser.take().text]
    below, high = read_scripts(parser)
    pairs = _pairs(parser, below)
    ranges = pairs[0] if pairs else _ranges(parser, below, high, first)
    start, letter = parser.position, _index_ahead(parser)
    indices = [index.text if index else letter for index, _, _ in ranges]
    parser.bound += indices
    whole_call = parser.tokens[first].kind == "word" and below is None and parser.at("(")
    is_bracket_alone = whole_call and not _is_raised_inside(parser, start)
    body = parser.group() if is_bracket_alone else _read_body(parser, kind, indices)
    del parser.bound[-len(indices) :]
    if pairs:
        body = IfElse(body, pairs[1], Num(Fraction(kind == "prod")))
    if below is None and high is None and not letter:
        body, ranges, indices = Call(kind, (body,), at=parser.since(first)), [], []
    for (index, low, high), name in zip(reversed(ranges), reversed(indices), strict=True):
        body = Reduction(
            kind, body, index or (Name(name) if name else None), low, high, at=parser.since(first)
        )
    return read_power(parser, body, first) if is_bracket_alone and parser.accept("^") else body


def _is_raised_inside(parser: ChoosingGrammar, opening: int) -> bool:
    """sum(x - m)^2 usually adds up squares, but sum(x)^2 squares the total."""
    closing = parser.closing_of(opening)
    if not parser.tokens[closing + 1].is_sign("^"):
        return False
    is_compound = any(token.is_sign("+", "-") for token in parser.tokens[opening:closing])
    return parser.choose((opening, "power"), is_compound, "each term is raised", "the total is raised")


def _pairs(parser: ChoosingGrammar, below: Node | None) -> tuple[_Ranges, Node] | None:
    """For i ≠ j and 1 ≤ i < j ≤ n: the indices that run, and the test that their terms pass."""
    match below:
        case Relation((low, Name() as one, Name() as other, high), ("<=", "<" | "!=" as sign, "<=")):
            return [(one, low, high), (other, low, high)], Relation((one, other), (sign,))
        case Relation((Name() as one, Name() as other), ("!=" | "<" | ">",)) if {
            one.text,
            other.text,
        } <= {*"ijkl"}:
            said = (f"both {one.text} and {other.text} run", f"only {one.text} runs")
            both = other.text not in parser.bound and parser.choose(below, one.text < other.text, *said)
            return [(index, None, None) for index in (one, other)[: 1 + both]], below
    return None


def _ranges(parser: ChoosingGrammar, below: Node | None, high: Node | None, first: int) -> _Ranges:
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
    raise parser.error(
        "the range of this sum or product cannot be followed", "Write it as i = 1 to n.", first
    )


def _index_ahead(parser: ChoosingGrammar) -> str:
    """The letter that the operand's subscripts use, for a sum that names no index."""
    for place, _ in parser.ahead("+", "-", *_ENDS_OF_A_SUM):
        if parser.tokens[place].is_sign("_", "["):
            letter = parser.tokens[place + 1 + parser.tokens[place + 1].is_sign("{")].text
            if letter in {"k", "t", *parser.vocabulary.indices} and letter not in parser.bound:
                return letter
        if place > parser.position + _LOOKAHEAD:
            break
    return ""


def _last_use(parser: ChoosingGrammar, indices: list[str], *stops: str) -> int:
    """The last place that needs this operator's index, before another operator takes the index over."""
    last, hidden_below = -1, None
    for place, depth in parser.ahead(*stops):
        token = parser.tokens[place]
        if hidden_below is not None and depth >= hidden_below:
            continue
        hidden_below = None
        if parser.is_big(place):
            below = [after.text for after in parser.tokens[place + 1 : place + 4] if after.text != "{"]
            if below[:1] != ["_"] or below[1:2] == [indices[0]] or below[1:2] == ["1"]:
                hidden_below = depth
        elif token.kind == "word" and token.text in indices:
            last = place
        if hidden_below == 0 or place > parser.position + _LOOKAHEAD:
            break
    return last


def _read_body(parser: ChoosingGrammar, kind: str, indices: list[str]) -> Node:
    first = parser.position
    enclosed_until = parser.closing_of(first) if parser.at("(", "[", "\\{") else -1
    needed = _last_use(parser, indices, "+", "-", *_ENDS_OF_A_SUM) if not parser.at("-") else first
    if kind == "sum" and enclosed_until < 0:
        furthest = _last_use(parser, indices, *_ENDS_OF_A_SUM)
        said = ("∑ takes in the later terms that hold its index", "∑ ends at its first term")
        if furthest > needed and parser.choose((first, "terms"), True, *said):
            return _read_terms_until(parser, furthest)

    def goes_on() -> bool:
        signed = parser.at("*", "/")
        if parser.position <= needed:
            return True
        if parser.starts_operator(parser.position + signed):
            return False
        if kind == "sum":
            return needed < 0
        is_prior = parser.token.text in ("p", "P", "pi") and parser.peek().is_sign("(")
        return parser.reaches_on(
            "∏", first, not (parser.position == enclosed_until + 1 or parser.at("*") or is_prior)
        )

    return parser.signed(lambda: parser.product(goes_on))


def _read_terms_until(parser: ChoosingGrammar, last: int) -> Node:
    first, terms = parser.position, [parser.signed(parser.product)]
    while parser.at("+", "-") and (parser.position < last or parser.reaches_on("∑", first, False)):
        terms.append(parser.signed(parser.product))
    return parser.added(terms, first)

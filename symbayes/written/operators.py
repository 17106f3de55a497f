"""Integrals, derivatives, limits and maxima, and how far each reaches."""

from collections.abc import Callable
from fractions import Fraction

from symbayes.expr.tree import (
    Apply,
    Ask,
    Call,
    Constant,
    Derivative,
    Extremum,
    Index,
    Integral,
    Limit,
    Name,
    Neg,
    Node,
    Num,
    Pow,
    Relation,
    Vector,
    walk,
)
from symbayes.written.choices import ChoosingGrammar
from symbayes.written.powers import read_exponent
from symbayes.written.sums import read_reduction
from symbayes.written.symbols import (
    ACCENTS,
    read_primes,
    read_script,
    read_scripts,
    read_symbol,
    resolve_symbol,
)

_LONGEST_NUMERATOR = 80


def read_operator(parser: ChoosingGrammar) -> Node | None:
    """The operator that starts here, with its operand."""
    word, subscripted = parser.token.text, parser.peek().is_sign("_")
    read: Callable[[ChoosingGrammar], Node]
    if parser.is_big(parser.position):
        read = read_reduction
    elif parser.at("∫", "∬") or (word in ("int", "integral") and not parser.vocabulary.spelling(word)):
        read = _read_integral
    elif parser.at("∇") or (parser.at("∂") and subscripted):
        read = _read_gradient
    elif _at_derivative(parser):
        read = _read_derivative
    elif word == "lim":
        read = _read_limit
    elif word in ("arg", "argmax", "argmin") or (word in ("max", "min") and subscripted):
        read = _read_extremum
    else:
        return None
    with parser.nested():
        return read(parser)


def at_differential(parser: ChoosingGrammar, ahead: int = 0) -> bool:
    letter, after = parser.peek(ahead), parser.peek(ahead + 1)
    return (letter.is_sign("∂") or (letter.kind, letter.text) == ("word", "d")) and (
        after.kind == "word" or after.is_sign("(", "{", *ACCENTS)
    )


def _read_variable(parser: ChoosingGrammar) -> Node:
    """What follows a d: a symbol, perhaps with a power, as in dσ²."""
    first = parser.position
    node = parser.group() if parser.token.opens else read_primes(parser, read_symbol(parser))
    node = Name(node.name, at=node.at) if isinstance(node, Constant) else node
    return Pow(node, read_exponent(parser), at=parser.since(first)) if parser.accept("^") else node


def _read_integral(parser: ChoosingGrammar) -> Node:
    first, double = parser.position, parser.take().text == "∬"
    low, high = read_scripts(parser)
    if isinstance(low, Relation) and low.operators == ("=",):
        low = low.operands[1]
    if high is None and low is not None:
        if not isinstance(low, Name):
            raise parser.error("this region of integration cannot be followed", "Give both limits.", first)
        low, high = (Neg(Constant("inf")), Constant("inf")) if low.text == "reals" else (None, None)
    if at_differential(parser):
        parser.take()
        variable = _read_variable(parser)
        if parser.at("/") or not parser.starts_factor():
            parser.tokens.insert(parser.position, parser.peek(-1).as_("number", "1"))
        return Integral(parser.product(), variable, low, high, at=parser.since(first))
    _lower_differential(parser)
    parser.integrals += 1
    body = parser.sum()
    parser.integrals -= 1
    for _ in range(1 + double):
        parser.accept("*")
        if not at_differential(parser):
            raise parser.error("this integral names no variable", "End it with dθ or the like.", first)
        parser.take()
        body = Integral(body, _read_variable(parser), low, high, at=parser.since(first))
    return body


def _lower_differential(parser: ChoosingGrammar) -> None:
    """An integrand \\frac{x dx}{y} is rewritten as \\frac{x}{y} dx."""
    if not parser.at("frac") or _at_derivative(parser):
        return
    top = parser.closing_of(parser.position + 1)
    if at_differential(parser, top - 2 - parser.position):
        end, differential = parser.closing_of(top + 1) + 1, parser.tokens[top - 2 : top]
        rest = [differential[0].as_("number", "1")] * (top == parser.position + 4)
        parser.tokens[top - 2 : end] = [*rest, *parser.tokens[top:end], *differential]


def _at_derivative(parser: ChoosingGrammar) -> bool:
    if parser.at("frac"):
        below = parser.closing_of(parser.position + 1) + 2 - parser.position
        return parser.peek(2).text in ("d", "∂") and at_differential(parser, below)
    if parser.at("(") and parser.peek().text in ("d", "∂") and parser.peek(2).is_sign("/", "^"):
        return _slash_ahead(parser, 1)
    return parser.token.text in ("d", "∂") and _slash_ahead(parser, 0)


def _slash_ahead(parser: ChoosingGrammar, skipped: int) -> bool:
    """Whether the d here is that of dL/dθ."""
    for place, depth in parser.ahead("+", "-", "*"):
        if depth == skipped and parser.tokens[place].is_sign("/"):
            return at_differential(parser, place + 1 - parser.position)
        if place > parser.position + _LONGEST_NUMERATOR:
            break
    return False


def _read_derivative(parser: ChoosingGrammar) -> Node:
    first, stacked = parser.position, parser.accept("frac")
    opening = parser.take() if parser.token.opens else None
    partial, order = parser.take().text == "∂", 1
    if parser.accept("^"):
        power = read_exponent(parser)
        if not isinstance(power, Num) or power.value not in range(1, 10):
            raise parser.error("the order of a derivative must be a small whole number", "", first)
        order = int(power.value)
    body = (
        None
        if parser.at("}", "/")
        else parser.sum()
        if stacked
        else parser.product(lambda: not parser.at("/"))
    )
    for sign in "}{" if stacked else "/":
        parser.expect(sign)
    variables: list[Node] = []
    while at_differential(parser) and len(variables) < order:
        parser.take()
        variables.append(_read_variable(parser))
    if opening:
        parser.close(opening)
    if len(variables) == 1 and order > 1:
        match variables[0]:
            case Pow(base, Num(value)) if value == order:
                return Derivative(body or _read_operand(parser), base, order, partial, at=parser.since(first))
    if len(variables) != order:
        raise parser.error("the orders above and below this derivative differ", "Write d²/dθ².", first)
    body = body or _read_operand(parser)
    for variable in reversed(variables):
        body = Derivative(body, variable, 1, partial, at=parser.since(first))
    return body


def _read_operand(parser: ChoosingGrammar) -> Node:
    """What d/dθ applies to: a bracket, a product or, written loosely, the rest of a sum."""
    first = parser.position
    parser.accept(":")
    closing = parser.closing_of(first) if parser.token.opens else -1

    def goes_on() -> bool:
        if parser.position != closing + 1:
            return True
        return parser.reaches_on(
            "the derivative", first, parser.tokens[first].is_sign("(") and not parser.at("*")
        )

    terms = [parser.signed(lambda: parser.product(goes_on))]
    loose = parser.position != closing + 1 and parser.at("+", "-") and not isinstance(terms[0], Apply | Ask)
    if loose and parser.reaches_on("the derivative", first, False):
        while parser.at("+", "-"):
            terms.append(parser.signed(parser.product))
    return parser.added(terms, first)


def _read_gradient(parser: ChoosingGrammar) -> Node:
    first = parser.position
    parser.take()
    variable, power = read_scripts(parser)
    body = _read_operand(parser)
    variable = variable or _argument_in(body)
    if variable is None or power not in (None, Num(Fraction(2))):
        raise parser.error("it is unclear what this gradient is taken by", "Name it below: ∇_w.", first)
    return Derivative(body, variable, 1 if power is None else 2, True, at=parser.since(first))


def _read_limit(parser: ChoosingGrammar) -> Node:
    first = parser.position
    parser.take()
    parser.accept("_")
    opening = parser.take() if parser.token.opens else None
    variable = resolve_symbol(parser, read_symbol(parser))
    parser.expect("→")
    towards = parser.sum() if opening else read_script(parser)
    if opening:
        parser.close(opening)
    return Limit(_read_loose_body(parser, "lim"), variable, towards, at=parser.since(first))


def _read_loose_body(parser: ChoosingGrammar, operator: str) -> Node:
    first, terms = parser.position, [parser.signed(parser.product)]
    repeated = parser.peek().text in ("lim", "max", "min", "arg")
    if parser.at("+", "-") and parser.reaches_on(operator, first, not repeated):
        while parser.at("+", "-"):
            terms.append(parser.signed(parser.product))
    return parser.added(terms, first)


def _read_extremum(parser: ChoosingGrammar) -> Node:
    first, kind = parser.position, parser.take().text
    kind += parser.take().text if kind == "arg" else ""
    if kind not in ("argmax", "argmin", "max", "min"):
        raise parser.error("arg must be followed by max or min", "", first)
    below, _ = read_scripts(parser)
    named = [part for part in (below.items if isinstance(below, Vector) else (below,)) if part is not None]
    variables = tuple(_varied(part) for part in named)
    body = _read_loose_body(parser, kind)
    if isinstance(body, Index) and body.indices == variables and not kind.startswith("arg"):
        return Call(kind, (body.base,), at=parser.since(first))
    if not variables and (argument := _argument_in(body)):
        variables = (argument,)
    if not variables:
        raise parser.error(f"it is unclear what this {kind} is taken over", "Name it below.", first)
    return Extremum(kind, body, variables, at=parser.since(first))


def _varied(below: Node) -> Node:
    """The θ of `0 < θ < 1`."""
    if isinstance(below, Relation):
        return below.operands[len(below.operands) == 3]
    return below


def _argument_in(body: Node) -> Node | None:
    """The w of J(w)."""
    applied = (part for part in walk(body) if isinstance(part, Apply) and len(part.args) == 1)
    return next((part.args[0] for part in applied), None)

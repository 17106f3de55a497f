"""Functions that need no brackets, and how far they reach: log 2πσ², log₂ x, exp −x."""

from fractions import Fraction

from symbayes.expr.spelling import BRACKETLESS, FUNCTION_SPELLINGS
from symbayes.expr.tree import Call, Constant, Div, Name, Node, Num, Pow
from symbayes.written.choices import ChoosingGrammar
from symbayes.written.powers import read_exponent
from symbayes.written.symbols import read_script

_BY_BASE: dict[Node | None, str] = {Num(Fraction(2)): "log2", Num(Fraction(10)): "log10"} | dict.fromkeys(
    [Name("e"), Constant("e")], "log"
)
_PREFIXES = BRACKETLESS | {"det", "logit"}
_ENDS_AN_ARGUMENT = BRACKETLESS - {"exp", "sqrt"}


def at_function(parser: ChoosingGrammar) -> bool:
    word = parser.token.text
    return parser.token.kind == "word" and FUNCTION_SPELLINGS.get(word, word) in _PREFIXES


def read_function(parser: ChoosingGrammar) -> Node:
    first, word = parser.position, parser.take().text
    name = FUNCTION_SPELLINGS.get(word, word)
    base = read_script(parser) if name == "log" and parser.accept("_") else None
    base = base or (_tacit_base(parser) if word == "log" else None)
    power = read_exponent(parser) if parser.accept("^") else None
    if name == "exp" and power is not None:
        return Call(name, (power,), at=parser.since(first))
    node: Node = Call(_BY_BASE.get(base, name), (_read_argument(parser, name),), at=parser.since(first))
    if base is not None and base not in _BY_BASE:
        node = Div(node, Call("log", (base,)), at=node.at)
    return node if power is None else Pow(node, power, at=node.at)


def _tacit_base(parser: ChoosingGrammar) -> Node | None:
    """In plain arithmetic, log may be the calculator's key, or count bits."""
    if all(token.kind != "word" or token.text == "log" for token in parser.tokens):
        for base in (10, 2):
            if parser.choose(("log", base), False, f"log is to base {base}", "log is natural"):
                return Num(Fraction(base))
    return None


def _read_argument(parser: ChoosingGrammar, name: str) -> Node:
    first = parser.position
    with parser.nested():
        if not (parser.at("(", "[", "\\{") or (parser.at("{") and name == "exp")):
            return parser.signed(lambda: parser.product(lambda: _goes_on(parser, name, first)))
        closing = parser.closing_of(first)
        if name.startswith("log") and parser.tokens[closing + 1].is_sign("^", "!"):
            said = ("the power is inside the log", "the log is raised")
            if parser.choose((first, "power"), closing > first + 2, *said):
                return parser.factor()
        return parser.group()


def _goes_on(parser: ChoosingGrammar, name: str, first: int) -> bool:
    signed = parser.at("*", "/")
    word = parser.peek(signed).text
    if FUNCTION_SPELLINGS.get(word, word) in _ENDS_AN_ARGUMENT or parser.starts_operator(
        parser.position + signed
    ):
        return False
    apart = signed or (parser.token.spaced and (parser.plain or parser.token.opens))
    raised = parser.token.opens and parser.tokens[parser.closing_of(parser.position) + 1].is_sign("^")
    return parser.reaches_on(name, first, raised or not apart)


def read_indicator(parser: ChoosingGrammar) -> Node:
    first = parser.position
    parser.take()
    if not parser.accept("_") and not parser.token.opens:
        raise parser.error("a bold 1 is read only as an indicator", "Give it a condition in brackets.", first)
    return Call("indicator", (parser.group(),), at=parser.since(first))

"""What follows a caret: a power, or the mark of a transpose."""

from fractions import Fraction
from functools import partial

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
from symbayes.written.choices import ChoosingGrammar
from symbayes.written.symbols import read_atom, read_symbol, resolve_symbol, split_digits


def read_power(parser: ChoosingGrammar, base: Node, first: int) -> Node:
    """After a caret."""
    exponent = read_exponent(parser)
    inverse = isinstance(exponent, Neg)
    mark = exponent.operand if isinstance(exponent, Neg) else exponent
    if mark == Constant("⊤") or (mark == Name("T") and _transposes(parser, base)):
        base = Name("e") if base == Constant("e") else base
        turned = Call("transpose", (base,), at=parser.since(first))
        return Pow(turned, Neg(Num(Fraction(1))), at=turned.at) if inverse else turned
    return Pow(base, exponent, at=parser.since(first))


def _transposes(parser: ChoosingGrammar, base: Node) -> bool:
    if parser.vocabulary.spelling("T") or isinstance(base, Num | Constant):
        return False
    counts_tails = isinstance(base, Add) and base.terms[0] == Num(Fraction(1))
    if "T" not in parser.vocabulary.values and not counts_tails:
        return True
    return parser.choose("T", False, "^T is a transpose", "^T is a power")


def read_exponent(parser: ChoosingGrammar) -> Node:
    with parser.nested():
        if parser.token.opens:
            return parser.group()
        first = parser.position
        node = parser.signed(partial(_read_bare_exponent, parser))
        if not parser.plain:
            return node
        factors = [node]
        while (
            parser.token.kind == "word" and not parser.token.spaced and parser.peek().text not in ("^", "(")
        ):
            if not parser.reaches_on(
                "the exponent", first, isinstance(node, Neg) and node.operand != Num(Fraction(1))
            ):
                break
            factors.append(_read_bare_exponent(parser))
        return Mul(tuple(factors)) if factors[1:] else node


def _read_bare_exponent(parser: ChoosingGrammar) -> Node:
    """In LaTeX one symbol; in plain text also x_i, sum(x) or a power."""
    first = parser.position
    if not parser.plain:
        split_digits(parser, usually=False)
        return read_atom(parser)
    if parser.token.text in ("sum", "log", "ln", "sqrt") and parser.peek().is_sign("("):
        node = parser.primary()
    elif parser.token.kind == "word" and parser.peek().is_sign("_"):
        node = resolve_symbol(parser, read_symbol(parser))
    else:
        node = read_atom(parser)
    return read_power(parser, node, first) if parser.accept("^") else node

"""Where a model leaves it open how far an exponent, a root or a function without brackets reaches."""

import re

from symbayes.errors import InputError, Span
from symbayes.expr.build import ONE
from symbayes.expr.plain import power_before_slash
from symbayes.expr.tree import Call, Constant, Neg, Node, Num, Pow, walk
from symbayes.parsing.tokens import Token

_E = Constant("e")


def check_reach(node: Pow | Call, after: Token, following: Node) -> None:
    """`after` is the token after the exponent or argument, and `following` the next factor.

    Raises InputError, with both readings, where that factor may have been meant as part of it.
    """
    inside = node.exponent if isinstance(node, Pow) else node.args[0]
    if not (node.at and inside.at and following.at):
        return
    sign = after.text if after.is_sign("*", "/", "+", "-") else ""
    if isinstance(node, Pow):
        is_open = _exponent_may_go_on(node, after, sign, following)
    else:
        is_open = _argument_may_go_on(node, after, sign, following)
    if not is_open:
        return
    text, end = node.at.source.text, following.at.end
    end += text[after.start : end].count("(") > text[after.start : end].count(")")
    head, own, rest = text[node.at.start : inside.at.start].strip(), inside.at.text, text[node.at.end : end]
    at = Span(node.at.source, node.at.start, end)
    remedy = f"Use brackets: {head}({own}{rest}), or {head}({own}){rest if sign else ' ' + rest.strip()}."
    raise InputError(f"{at.text} is ambiguous", remedy, at)


def check_fractional_powers(formula: Node) -> None:
    """Raises InputError, with both readings, where such a power was typed with no brackets."""
    for part in walk(formula):
        if (power := power_before_slash(part)) and power.at and part.at:
            at = Span(power.at.source, power.at.start, part.at.end)
            if typed := re.fullmatch(r"(?s)(.*)\^(\w+)/(\w+)", at.text):
                base, above, below = typed.groups()
                remedy = f"Use brackets: {base}^({above}/{below}), or {base}^({above})/{below}."
                raise InputError(f"{at.text} is ambiguous", remedy, at)


def _exponent_may_go_on(power: Pow, after: Token, sign: str, following: Node) -> bool:
    is_negative = isinstance(power.exponent, Neg)
    size = power.exponent.operand if isinstance(power.exponent, Neg) else power.exponent
    if sign and after.spaced:
        return False
    if sign in ("+", "-"):
        # (1-p)^n-k and p^1-x, but not x^2-1, 2^n-1 or x^a+y^a.
        is_plain = isinstance(size, Num) and size != ONE
        return not (is_plain or isinstance(power.base, Num | Constant) or isinstance(following, Pow))
    if power.base == _E:
        return (is_negative or not sign) and not _stands_apart(following, size)
    if sign:
        return sign == "/" and (size == ONE or (is_negative and isinstance(following, Num)))
    return not after.spaced and (after.kind == "word" or (is_negative and not isinstance(following, Pow)))


def _stands_apart(factor: Node, exponent: Node) -> bool:
    """What nobody puts in an exponent: the λ^k and k! of e^-λ λ^k/k!, or another power of e."""
    if isinstance(factor, Pow) and factor.base == exponent:
        return True
    return any(part == _E or (isinstance(part, Call) and part.name == "factorial") for part in walk(factor))


def _argument_may_go_on(call: Call, after: Token, sign: str, following: Node) -> bool:
    """As in log x/2, but not log 8/log 2 or √3/2."""
    if sign not in ("*", "/") or after.spaced or isinstance(following, Call):
        return False
    (argument,) = call.args
    is_surd = call.name == "sqrt" and isinstance(argument, Num) and argument != ONE
    return not (is_surd and isinstance(following, Num))

"""Inside a probability, marks that mean something else in algebra mean "not" and "and"."""

from dataclasses import replace

from symbayes.expr.names import lettered
from symbayes.expr.tree import And, Call, Constant, Index, Mul, Name, Neg, Node, Not, Or, Pow, rebuilt

_COMPLEMENTS = (Name("c"), Name("C"))


def as_event(node: Node) -> Node:
    """A^c, A′, Ā and T⁻ are complements, and AB is an intersection."""
    match node:
        case And() | Or() | Not():
            return rebuilt(node, as_event)
        case Constant("I" | "e" as letter):
            return Name(letter, at=node.at)
        case Pow(base, exponent) if exponent in _COMPLEMENTS:
            return Not(as_event(base), at=node.at)
        case Call("mean", (inside,)) | Neg(inside) if _is_event(inside):
            return Not(as_event(inside), at=node.at)
        case Name(text) if text.endswith("_minus"):
            return Not(Name(text.removesuffix("_minus") + "_plus"), at=node.at)
        case Name(text) if text.endswith("_prime") and _is_event(Name(text.removesuffix("_prime"))):
            return Not(Name(text.removesuffix("_prime")), at=node.at)
        case Index(Name() as base) if isinstance(event := as_event(base), Not):
            return Not(replace(node, base=event.operand), at=node.at)
        case Mul(factors) if all(_is_event(as_event(factor)) for factor in factors):
            return And(tuple(map(as_event, factors)), at=node.at)
    return node


def as_repeats(events: tuple[Node, ...]) -> tuple[Node, ...]:
    """In P(D | +, +) and P(D | +, −), the signs are the results of different tests."""
    signs = [{Name("+"): "+", Not(Name("+")): "-", Name("-"): "-"}.get(event) for event in events]
    return (Name("".join(filter(None, signs))),) if signs[1:] and all(signs) else events


def _is_event(node: Node) -> bool:
    """Events are capitals or words; small letters and Greek are numbers."""
    match node:
        case Name(text):
            return text[0].isupper() or lettered(text) is None
        case Index(base):
            return _is_event(base)
    return isinstance(node, And | Or | Not) or node == Constant("I")

"""Short ways to make trees. They leave out a factor 1 or a term 0, and otherwise keep what is given."""

from fractions import Fraction

from symbayes.expr.tree import Add, And, Call, Constant, Div, Mul, Neg, Node, Num, Pow, Relation

ZERO, ONE, TWO = Num(Fraction(0)), Num(Fraction(1)), Num(Fraction(2))
INFINITY = Constant("inf")
CONST = Constant("const")


def number(value: int | Fraction) -> Node:
    """A whole number or a fraction in lowest terms."""
    exact = value if type(value) is Fraction else Fraction(value)
    return Neg(Num(-exact)) if exact.numerator < 0 else Num(exact)


def rational(node: Node) -> Fraction | None:
    """The value of a literal such as 3, -0.5 or 1/3; None for anything else."""
    match node:
        case Num(value):
            return value
        case Neg(operand) if (inner := rational(operand)) is not None:
            return -inner
        case Div(top, Num(bottom)) if bottom and (inner := rational(top)) is not None:
            return inner / bottom
    return None


def neg(node: Node) -> Node:
    return node.operand if isinstance(node, Neg) else node if node == ZERO else Neg(node)


def add(*terms: Node) -> Node:
    flat = [part for term in terms for part in terms_of(term) if part != ZERO]
    return Add(tuple(flat)) if len(flat) > 1 else flat[0] if flat else ZERO


def sub(left: Node, right: Node) -> Node:
    return add(left, neg(right))


def mul(*factors: Node, spaced: bool = False) -> Node:
    """`spaced` keeps the factors apart, with a sign between each two."""
    parts = factors if spaced else [part for factor in factors for part in factors_of(factor)]
    flat = [part for part in parts if part != ONE]
    return Mul(tuple(flat), spaced) if len(flat) > 1 else flat[0] if flat else ONE


def div(numerator: Node, denominator: Node) -> Node:
    return numerator if denominator == ONE else Div(numerator, denominator)


def power(base: Node, exponent: Node) -> Node:
    return ONE if exponent == ZERO or base == ONE else base if exponent == ONE else Pow(base, exponent)


def call(name: str, *args: Node) -> Node:
    return Call(name, args)


def relation(left: Node, operator: str, right: Node) -> Relation:
    return Relation((left, right), (operator,))


def conjunction(parts: tuple[Node, ...]) -> Node:
    return parts[0] if len(parts) == 1 else And(parts)


def terms_of(node: Node) -> tuple[Node, ...]:
    return node.terms if isinstance(node, Add) else (node,)


def factors_of(node: Node) -> tuple[Node, ...]:
    return node.factors if isinstance(node, Mul) else (node,)

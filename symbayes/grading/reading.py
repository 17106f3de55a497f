"""A student's mathematics as trees and numbers, in the question's own letters."""

import re
from collections.abc import Collection, Mapping
from contextlib import suppress
from fractions import Fraction
from functools import lru_cache

from symbayes.errors import InputError, Source, SymbayesError
from symbayes.expr import tree
from symbayes.expr.arithmetic import Scalar, Undefined, Value, array, as_scalar, is_array, mp, real
from symbayes.expr.build import mul, rational
from symbayes.expr.evaluate import Unknown, evaluate
from symbayes.expr.tree import Apply, Ask, Call, Dist, Name, Node, Relation
from symbayes.grading import typed
from symbayes.parsing.parser import parse_expression, parse_model
from symbayes.quizzes.key_schema import Kind, Part
from symbayes.written.readings import formula_readings

Point = Mapping[str, Value]

FAILURES = (SymbayesError, Unknown, Undefined, OverflowError)
_AS_FUNCTIONS = {
    ("Binomial", 2): "binomial",
    ("Exponential", 1): "exp",
    ("Beta", 2): "beta",
    ("Gamma", 1): "gamma",
}
_NO_ANSWER = (
    tree.Or,
    tree.And,
    tree.Not,
    tree.Integral,
    tree.Derivative,
    tree.Limit,
    tree.Extremum,
    tree.Range,
)
"""Logic offers several answers, and calculus that is left undone offers none."""


@lru_cache(maxsize=4096)
def key_formula(text: str | None, kind: Kind = Kind.FORMULA) -> Node | None:
    """A formula of the key, which is in the model language. None if it cannot be read."""
    if not text:
        return None
    if "[i]" in text:
        # A key has `Sum(x[i], (i, 1, n))` for `sum(x)`.
        text = re.sub(r", \(i, 1, \w+\)|\[i\]", "", text).replace("Sum(", "sum(").replace("Product(", "prod(")
    with suppress(SymbayesError):
        if kind == Kind.DISTRIBUTION:
            (statement,) = parse_model(Source("key", f"x ~ {text}"))
            return list(tree.children(statement.node))[-1]
        return parse_expression(text)
    return None


@lru_cache(maxsize=1024)
def letter_values(part: Part) -> Point:
    """The numbers that the question's letters stand for. An older key has them only in its query."""
    if part.values is not None:
        return {
            name: array(map(exact, value)) if isinstance(value, tuple) else exact(value)
            for name, value in part.values.items()
        }
    values = {}
    query = key_formula(re.sub(r" by \w+$", "", part.query or ""))
    for condition in query.given if isinstance(query, Ask) else ():
        match condition:
            case Relation((Name(name), value), ("=",)) if (stated := rational(value)) is not None:
                values[name] = stated
    return values


def exact(value: float) -> Fraction:
    """The decimal that a float of the key was written as."""
    return Fraction(str(value))


def trees(text: str, known: Point) -> list[Node]:
    """Each reading, likeliest first, and one in known names before any other. None, if it is no formula."""
    lists = tuple(name for name, value in known.items() if is_array(value))
    return list(_trees(text, tuple(known), lists))


@lru_cache(maxsize=4096)
def _trees(text: str, names: tuple[str, ...], lists: tuple[str, ...]) -> tuple[Node, ...]:
    try:
        found = formula_readings(text, names, lists)
    except InputError:
        return ()
    if isinstance(found[0], Relation) or any(isinstance(node, _NO_ANSWER) for node in tree.walk(found[0])):
        return ()
    nodes = dict.fromkeys(_in_known_names(node, names) for node in found)
    return tuple(sorted(nodes, key=lambda node: bool(unknown_names(node, names))))


def unknown_names(node: Node, names: Collection[str]) -> set[str]:
    """Those that are neither among the names, nor the index of a sum."""
    indices = {part.index.text for part in tree.walk(node) if isinstance(part, tree.Reduction) and part.index}
    return set(tree.names_in(node)) - indices - set(names)


def _in_known_names(node: Node, names: Collection[str]) -> Node:
    """An answer has no functions or distributions of its own, so `h(p)` is a product, and `Exp(x)` is e^x."""
    node = tree.rebuilt(node, lambda child: _in_known_names(child, names))
    match node:
        case Apply(Name(name), (factor,), ()) | Ask("p" as name, (factor,), ()) if name in names:
            return mul(Name(name), factor)
        case Dist(family, args, None) if (family, len(args)) in _AS_FUNCTIONS:
            return Call(_AS_FUNCTIONS[family, len(args)], args)
        case Name(text) if text not in names and all(letter in names for letter in text):
            return mul(*map(Name, text))
        case Name(text) if text not in names and text.lower() in names:
            return Name(text.lower())
    return node


def number_at(node: Node, point: Point) -> Scalar | None:
    with suppress(*FAILURES):
        value = evaluate(node, point)
        if not (is_array(value) or isinstance(value, bool | str)) and mp.isfinite(real(value)):
            return as_scalar(value)
    return None


def numbers_in(text: str, known: Point) -> tuple[list[Scalar], list[Scalar]]:
    """The values of some arithmetic: on its usual reading, of which `1,234` has two, and on any other."""
    usual: list[Scalar] = []
    others: list[Scalar] = []
    text = typed.FINDERS["ellipsis"].sub(r"\1", text)
    if typed.FINDERS["suffixed"].match(text):
        return [], []
    for spelling in typed.spellings(text):
        found = trees(spelling, known)
        if found and not isinstance(found[0], Name) and (value := number_at(found[0], known)) is not None:
            usual.append(value)
            others += (x for node in found[1:] if (x := number_at(node, known)) is not None)
            # These commas part a function's arguments.
            if any(isinstance(node, Call) and node.args[1:] for node in tree.walk(found[0])):
                break
    return usual, others

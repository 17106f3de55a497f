"""The type of a formula: a number, a truth value or a label, and one of them, a list or a matrix."""

from collections.abc import Iterable
from dataclasses import replace
from fractions import Fraction

from symbayes.distributions.densities import support_of
from symbayes.expr import tree
from symbayes.expr.build import ONE, rational
from symbayes.expr.tree import Dist, Node
from symbayes.model.distributions import outcomes_listed
from symbayes.model.expanding import TRUTHS
from symbayes.model.structure import Scope, Type

UNKNOWN = Type("unknown", axes=None, discrete=False)
TRUTH = Type("truth", outcomes=(Fraction(0), Fraction(1)))
_REDUCTIONS = ("sum", "prod", "mean", "median", "count", "max", "min", "det", "trace", "norm", "norm1")
_OF_MATRICES = ("dot", "transpose")
_MOST_LISTED = 100


def type_of(scope: Scope, node: Node) -> Type:
    if (value := rational(node)) is not None:
        return Type("number", outcomes=(value,))
    match node:
        case tree.Name(name) if name in scope.types:
            return scope.types[name]
        case tree.Name(name) if name.lower() in TRUTHS and name not in scope.supplied:
            return replace(TRUTH, outcomes=(TRUTHS[name.lower()].value,))
        case tree.Name(name) if name in scope.owners:
            return Type("label", outcomes=(name,))
        case tree.Label(name):
            return Type("label", outcomes=(name,))
        case tree.Name() | tree.Ask():
            return UNKNOWN
        case tree.Index(base, indices):
            whole = type_of(scope, base)
            return replace(whole, axes=None if whole.axes is None else max(0, whole.axes - len(indices)))
        case tree.Vector(items):
            entry = either(type_of(scope, item) for item in items)
            return replace(entry, axes=1 + (entry.axes or 0))
        case tree.IfElse():
            return either(type_of(scope, leaf) for leaf in tree.leaves(node))
        case tree.Relation() | tree.And() | tree.Or() | tree.Not() | tree.Call("indicator"):
            return TRUTH
        case tree.Add((one, tree.Neg(event))) if one == ONE and type_of(scope, event) == TRUTH:
            return TRUTH
        case tree.Range(low, high):
            return _whole_numbers(rational(low), rational(high))
    parts = [type_of(scope, child) for child in tree.children(node)]
    return Type("number", _axes_of(node, parts), discrete=all(part.discrete for part in parts))


def _axes_of(node: Node, parts: list[Type]) -> int | None:
    axes = [part.axes for part in parts]
    if all(count == 0 for count in axes) or (isinstance(node, tree.Call) and node.name in _REDUCTIONS):
        return 0
    # Arithmetic on a list goes entry by entry, unless a matrix or a transposed list takes part.
    calls = (part for part in tree.walk(node) if isinstance(part, tree.Call))
    if 1 in axes and set(axes) <= {0, 1, None} and not any(call.name in _OF_MATRICES for call in calls):
        return 1
    return None


def type_of_draw(scope: Scope, distribution: Node) -> Type:
    """Of one draw from the right side of a `~`, whose distributions are in their families' own terms."""
    drawn = either(_type_of_branch(scope, leaf) for leaf in tree.leaves(distribution))
    return TRUTH if drawn.axes == 0 and is_zero_or_one(drawn) else drawn


def is_zero_or_one(found: Type) -> bool:
    return found.outcomes is not None and set(found.outcomes) <= {0, 1}


def _type_of_branch(scope: Scope, leaf: Node) -> Type:
    if not isinstance(leaf, Dist):
        return type_of(scope, leaf)
    support = support_of(leaf)
    if support is None:
        entry = either(type_of(scope, outcome) for outcome in outcomes_listed(leaf))
        outcomes = (item.outcome if isinstance(item, tree.Weighted) else item for item in leaf.args)
        is_tuple = any(isinstance(outcome, tree.Vector) for outcome in outcomes)
        return replace(entry, axes=1 if is_tuple else entry.axes, discrete=True)
    if support.axes or not support.whole:
        return Type("number", support.axes, discrete=support.whole)
    match support.high:
        case tree.Call("count", (tree.Vector(items) | tree.Call("softmax", (tree.Vector(items),)),)):
            return _whole_numbers(rational(support.low), Fraction(len(items)))
    return _whole_numbers(rational(support.low), rational(support.high))


def _whole_numbers(low: Fraction | None, high: Fraction | None) -> Type:
    if low is None or high is None or not 0 <= high - low <= _MOST_LISTED or low.denominator > 1:
        return Type("number")
    return Type("number", outcomes=tuple(map(Fraction, range(int(low), int(high) + 1))))


def either(types: Iterable[Type]) -> Type:
    """The type of something that may have any of these."""
    every = list(types)
    if not every:
        return replace(UNKNOWN, axes=0)
    kinds, axes = {one.kind for one in every}, {one.axes for one in every}
    widest = next(kind for kind in ("label", "unknown", "number", "truth") if kind in kinds)
    outcomes = None
    if all(one.outcomes is not None for one in every):
        outcomes = tuple({outcome: None for one in every for outcome in one.outcomes or ()})
    return replace(
        next(one for one in every if one.kind == widest),
        axes=axes.pop() if len(axes) == 1 else None,
        outcomes=outcomes,
        discrete=all(one.discrete for one in every),
    )


def is_random(scope: Scope, node: Node) -> bool:
    return not scope.random.isdisjoint(tree.names_in(node))

"""Whether one claim holds at one point."""

import operator
from collections.abc import Iterator
from copy import copy
from dataclasses import replace
from fractions import Fraction
from functools import partial
from random import Random

from symbayes.derivation import Role
from symbayes.errors import Disagreement, Unsupported
from symbayes.expr import tree
from symbayes.expr.arithmetic import Undefined, divide, is_array, minus, mp, real
from symbayes.expr.build import CONST, terms_of
from symbayes.expr.evaluate import Unknown
from symbayes.expr.plain import unicode
from symbayes.expr.tree import Ask, Dist, Index, Name, Node, Num, names_in
from symbayes.expr.untyped import Value
from symbayes.verify.equivalence import (
    Equality,
    Sides,
    are_equal,
    are_ordered,
    are_proportional,
    as_decimal,
    differ_by_a_constant,
    last_place,
    rounding_effects,
)
from symbayes.verify.oracle import distributions
from symbayes.verify.oracle.agreement import agrees, flattened, shown
from symbayes.verify.oracle.maxima.landscape import unknowns_in
from symbayes.verify.oracle.steps.claims import Claim
from symbayes.verify.oracle.steps.meanings import Meanings

_NOISE = 2e-9
"""The error of a sum or an integral, relative to its size."""
_OTHER_POINTS = 3


def test(claim: Claim, meanings: Meanings) -> None:
    """Raises Disagreement if it fails, and Undefined if a side has no value here."""
    evaluate = copy(meanings)
    evaluate.definitions = claim.definitions
    while True:
        try:
            _test(claim, evaluate)
            return
        except Unknown as unknown:
            (node,) = unknown.args
            if not _is_subscript(claim, node) or node.text in evaluate.values:
                cause = f"{unicode(node)} has no meaning that a step can be tested by"
                raise Unsupported(cause, "Give numbers for the symbols.") from None
            evaluate = evaluate.where(
                {node.text: Fraction(1 + evaluate.case.seed % 2)}
            )  # an entry for each point


def _is_subscript(claim: Claim, node: Node) -> bool:
    sides = (claim.left, claim.step.right, *(side for pair in claim.definitions.values() for side in pair))
    parts = (part for side in sides for part in tree.walk(side))
    return isinstance(node, Name) and any(isinstance(part, Index) and node in part.indices for part in parts)


def _test(claim: Claim, evaluate: Meanings) -> None:
    relation, left, right = claim.step.relation, claim.left, claim.step.right
    named = isinstance(right, Dist) and right.point is None
    if named and not (isinstance(left, Dist) and isinstance(right, Dist) and left.family == right.family):
        _distributed(claim, evaluate)
    elif relation == "∝" or any(CONST in terms_of(side) for side in (left, right)):
        _unchanging(claim, evaluate)
    elif not _holds(claim, evaluate, "=" if relation == "~" else relation):
        values = [shown(_at(claim, evaluate)(side)) for side in (left, right)]
        raise Disagreement(f"its left side is {values[0]} and its right side {values[1]}")


def _at(claim: Claim, evaluate: Meanings) -> Meanings:
    return evaluate.where(evaluate.maximizer()) if claim.step.role is Role.AT_ANSWER else evaluate


def _pairs(left: Value, right: Value) -> list[tuple[Value, Value]]:
    """A single number stands for each entry, as the 0 in ∇L = 0 does."""
    if not (is_array(left) or is_array(right)):
        return [(left, right)]
    lefts, rights = flattened(left), flattened(right)
    if is_array(left) and is_array(right) and len(lefts) != len(rights):
        raise Disagreement(f"its sides have {len(lefts)} and {len(rights)} entries")
    return list(
        zip(
            lefts * (len(rights) if len(lefts) == 1 else 1),
            rights * (len(lefts) if len(rights) == 1 else 1),
            strict=True,
        )
    )


def _holds(claim: Claim, evaluate: Meanings, relation: str) -> bool:
    at, sides = _at(claim, evaluate), (claim.left, claim.step.right)
    pairs = _pairs(*map(at.side, sides))
    if relation == "≈" and _is_rounded(claim, at, pairs):
        return True
    if relation == "=" and all(agrees(a, b) for a, b in pairs):
        return True
    if relation in ("<", ">", "<=", ">="):
        # A strict inequality may hold by less than the tolerance.
        equal = agrees if relation.endswith("=") else operator.eq
        return all(are_ordered(a, relation, b, equal) for a, b in pairs)
    if relation == "!=":
        return not all(a == b if type(a) is type(b) is Fraction else are_equal(a, b, 1e-12) for a, b in pairs)
    if any(isinstance(x, str) for pair in pairs for x in pair):
        return False
    # Where terms cancel, the floats' errors count for more than the result's size suggests.
    slack = [mp.mpf(1e-25) if 0 in pair else mp.zero for pair in pairs]
    for seed in range(3):
        shaken = _pairs(*map(_at(claim, evaluate.shaken(seed)), sides))
        slack = [
            s + abs(real(minus(minus(*new), minus(*old))))
            for s, new, old in zip(slack, shaken, pairs, strict=True)
        ]
    return all(agrees(a, b, s) for (a, b), s in zip(pairs, slack, strict=True))


def _half_unit(node: Num) -> Fraction:
    """In the last place that is shown. A number that is not spelt as a decimal is exact."""
    return last_place(node) / 2 if node.text and as_decimal(node) is not None else Fraction(0)


def _rounded_numbers(node: Node) -> Iterator[Num]:
    """A lone decimal is rounded. Inside a formula, a short one is exact."""
    if isinstance(node, tree.Neg | tree.Vector | Dist):
        for child in tree.children(node):
            yield from _rounded_numbers(child)
    elif isinstance(node, Num):
        yield node
    else:
        yield from (p for p in tree.walk(node) if isinstance(p, Num) and 0 < 200 * _half_unit(p) < p.value)


def _is_rounded(claim: Claim, at: Meanings, pairs: list[tuple[Value, Value]]) -> bool:
    right = claim.step.right
    if isinstance(right, Num):
        slack: list[Value] = [_half_unit(right)] * len(pairs)
    else:
        slack = [mp.zero] * len(pairs)
        for number in {(n, n.text): n for n in _rounded_numbers(right) if _half_unit(n)}.values():
            effects = rounding_effects(lambda swaps: at(tree.replace_parts(right, swaps)), number)
            slack = [so_far + effect for so_far, effect in zip(slack, effects, strict=True)]

    def within(compared: list[tuple[Value, Value]]) -> bool:
        return all(agrees(a, b, s) for (a, b), s in zip(compared, slack, strict=True))

    return within(pairs) or (claim.exact is not claim.left and within(_pairs(at(claim.exact), at(right))))


def _distributed(claim: Claim, evaluate: Meanings) -> None:
    subject, dist = evaluate.written_out(claim.first), claim.step.right
    assert isinstance(dist, Dist)
    if isinstance(subject, Ask):
        posterior = evaluate.posterior_for(replace(subject, head="E"))
    else:
        variable = evaluate.model.variables.get(names_in(subject)[0])
        if (
            variable
            and isinstance(subject, Name | Index)
            and variable.distribution == evaluate.written_out(dist)
        ):
            return  # the model's own line
        posterior = evaluate.case.completed().posterior([subject])
    distributions.confirm_named(posterior, dist, evaluate)


def _unknowns(claim: Claim, evaluate: Meanings) -> set[str]:
    """What a constant may not depend on: the variables that the line is a density of, or else the query's."""
    model, query = evaluate.model, evaluate.case.query
    first = evaluate.written_out(claim.first)
    subjects: list[Node] = [
        t
        for part in tree.walk(first)
        if isinstance(part, Ask)
        for t in part.targets
        if isinstance(t, Name | Index)
    ]
    subjects += first.args if isinstance(first, tree.Apply) else ()
    own = set(names_in(*subjects)).difference(query.observed, model.counts)
    if own or query.traits.has_unknowns or query.kind == "posterior":
        return own or set(unknowns_in(model, query.targets))
    return set(model.variables).difference(query.observed)


def _unnormalized(node: Node, unknowns: set[str], is_ratio: bool) -> Node:
    """The joint density for a conditional one, where the evidence, a costly integral, is only a constant."""
    match node:
        case Ask("p", targets, given) if is_ratio and unknowns.isdisjoint(names_in(*given)):
            covered = unknowns <= set(names_in(*targets)) and all(isinstance(part, Name) for part in given)
            return Ask("p", (*targets, *given)) if covered else node
        case tree.Call("log", (inner,)) if not is_ratio:
            return replace(node, args=(_unnormalized(inner, unknowns, True),))
        case tree.Neg(operand):
            return replace(node, operand=_unnormalized(operand, unknowns, is_ratio))
        case tree.Mul((*others, last)) if unknowns.isdisjoint(names_in(*others)):
            return replace(node, factors=(*others, _unnormalized(last, unknowns, is_ratio)))
    return node


def _unchanging(claim: Claim, evaluate: Meanings) -> None:
    """The ratio of the sides is positive and constant or, with "+ const", their difference is constant."""
    case, unknowns = evaluate.case.completed(), _unknowns(claim, evaluate)
    evaluate.summed = evaluate.summed | unknowns
    is_ratio = claim.step.relation == "∝"
    side = _unnormalized(claim.left, unknowns, is_ratio)
    found: list[Sides] = []
    for values in case.varied(frozenset(unknowns), Random(case.seed)):
        at = evaluate.where(values)
        try:
            left, right = at(side), at(claim.step.right)
            (divide if is_ratio else minus)(left, right)  # a point where this is undefined shows nothing
        except Undefined:
            continue
        found += _pairs(left, right)
        if len(found) >= _OTHER_POINTS:
            break
    if len(found) < 2:
        raise Undefined("too few points are possible")
    first, *others = found
    if is_ratio:
        holds = real(divide(*first)) > 0 and all(are_proportional(first, x, agrees) for x in others)
    else:
        holds = all(differ_by_a_constant(first, x, _within_noise_of(*first, *x)) for x in others)
    if not holds:
        changes, gap = ("ratio", divide) if is_ratio else ("difference", minus)
        raise Disagreement(f"the {changes} of its sides is not a constant: {shown([gap(*x) for x in found])}")


def _within_noise_of(*values: Value) -> Equality:
    """Equality of differences between these values, which carry the values' own errors."""
    return partial(agrees, slack=_NOISE * (1 + max(abs(real(value)) for value in values)))

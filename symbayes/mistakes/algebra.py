"""Mistakes in a line of working, and in reading a distribution's arguments."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

from symbayes.distributions.densities import family_of
from symbayes.expr.build import ONE, TWO, add, call, div, factors_of, mul, neg, power, terms_of
from symbayes.expr.tree import (
    Add,
    Ask,
    Call,
    Derivative,
    Dist,
    Div,
    Keyword,
    Mul,
    Neg,
    Node,
    Num,
    Pow,
    Reduction,
    names_in,
    walk,
)
from symbayes.mistakes.mistake import LineContext, of_formula

Nodes = Iterator[Node]


def _with(parts: Sequence[Node], place: int, *new: Node) -> tuple[Node, ...]:
    return (*parts[:place], *new, *parts[place + 1 :])


def _log(node: Node) -> Node:
    return call("log", node)


@of_formula(
    "rate for scale",
    "A rate is one over a scale. Check which of the two this distribution is given by.",
    in_models=True,
)
def rate_for_scale(node: Node, line: LineContext) -> Nodes:
    family = family_of(node)
    match node:
        case Dist(_, (*others, last)) if family and family.has_exponential_decay and not line.varies(last):
            inverse = last.denominator if isinstance(last, Div) and last.numerator == ONE else Div(ONE, last)
            yield Dist(node.family, (*others, inverse), node.point)


@of_formula(
    "sd for variance",
    "The variance is the square of the standard deviation. Check which of the two is given.",
    in_models=True,
)
def sd_for_variance(node: Node, line: LineContext) -> Nodes:
    family = family_of(node)
    match node:
        case Dist(_, (mean, spread)) if (
            family and "variance" in family.parameters and not line.varies(spread)
        ):
            if isinstance(spread, Pow) and spread.exponent == TWO:
                yield Dist(node.family, (mean, spread.base), node.point)
            elif not isinstance(spread, Keyword):
                yield Dist(node.family, (mean, call("sqrt", spread)), node.point)
                yield Dist(node.family, (mean, power(spread, TWO)), node.point)


@of_formula(
    "N + α for N + αV",
    "Smoothing adds α to each of the V counts, so the total grows by αV.",
    in_models=True,
)
def smoothing_added_once(node: Node, line: LineContext) -> Nodes:
    match node:
        case Div(Add((_, alpha)) as top, Add((total, extra))) if extra != alpha:
            if alpha in factors_of(extra) or (alpha == ONE and isinstance(extra, Num)):
                yield Div(top, Add((total, alpha)))


@of_formula(
    "base rate ignored", "Bayes' rule multiplies each likelihood by its prior, which is missing here."
)
def prior_left_out(node: Node, line: LineContext) -> Nodes:
    match node:
        case Mul((Ask("P" | "p", _, first) as one, Ask("P" | "p", _, second) as other)):
            if bool(first) != bool(second):
                yield one if first else other


@of_formula("joint not normalized", "Bayes' rule divides by the total probability of the evidence.")
def evidence_left_out(node: Node, _: LineContext) -> Nodes:
    match node:
        case Div(Mul((Ask("P" | "p"), Ask("P" | "p"))) as joint, bottom) if not isinstance(bottom, Mul):
            yield joint


def _falls_with(node: Node, line: LineContext) -> bool:
    """Whether a bracket inside subtracts the variable, as in log(1 − θ)."""
    sums = (part for part in walk(node) if isinstance(part, Add))
    return any(isinstance(term, Neg) and line.varies(term) for part in sums for term in part.terms)


@of_formula(
    "lost sign in the chain rule",
    "The derivative of the inside is negative here, and the chain rule multiplies by it.",
)
def lost_sign(node: Node, line: LineContext) -> Nodes:
    if isinstance(node, Derivative):
        terms, line = terms_of(node.body), LineContext(names_in(node.variable))
        for place, term in enumerate(terms):
            if _falls_with(term, line):
                yield replace(node, body=add(*_with(terms, place, neg(term))))
    elif line.differentiated:
        terms = terms_of(node)
        for place, term in enumerate(terms):
            if _falls_with(term, line):
                yield add(*_with(terms, place, neg(term)))


@of_formula("log of a sum split", "The log of a product splits into a sum. The log of a sum does not split.")
def log_of_sum_split(node: Node, _: LineContext) -> Nodes:
    match node:
        case Call("log", (Add(terms),)):
            yield Add(tuple(Neg(_log(t.operand)) if isinstance(t, Neg) else _log(t) for t in terms))
        case Call("log", (Reduction("sum", body) as total,)):
            yield replace(total, body=_log(body))


@of_formula(
    "factor in the parameter dropped under ∝",
    "Only factors that do not depend on the parameter can be dropped. This one does depend on it.",
)
def factor_dropped(node: Node, line: LineContext) -> Nodes:
    match line.proportional and node:
        case Mul(factors):
            yield from (mul(*_with(factors, i)) for i, factor in enumerate(factors) if line.varies(factor))
        case Div(top, bottom) if line.varies(bottom):
            yield top


@of_formula(
    "logs multiplied", "The log of a product is the sum of the logs, and of a ratio their difference."
)
def logs_multiplied(node: Node, _: LineContext) -> Nodes:
    match node:
        case Call("log", (Mul(factors),)):
            yield mul(*(mul(f.exponent, _log(f.base)) if isinstance(f, Pow) else _log(f) for f in factors))
        case Call("log", (Div(top, bottom),)):
            yield Div(_log(top), _log(bottom))
        case Call("log", (Reduction("prod", body) as product,)):
            yield replace(product, body=_log(body))


@of_formula("exponents multiplied", "When powers of one base are multiplied, their exponents add.")
def exponents_multiplied(node: Node, _: LineContext) -> Nodes:
    if isinstance(node, Mul):
        exponents: dict[Node, list[Node]] = {}
        for factor in node.factors:
            base, exponent = (factor.base, factor.exponent) if isinstance(factor, Pow) else (factor, ONE)
            exponents.setdefault(base, []).append(exponent)
        if len(exponents) < len(node.factors):
            yield mul(*(power(base, mul(*powers)) for base, powers in exponents.items()))


@of_formula(
    "bracket multiplied out in part", "A factor or sign before a bracket applies to every term in it."
)
def bracket_half_expanded(node: Node, _: LineContext) -> Nodes:
    match node:
        case Mul((*others, Add((first, *rest)))):
            yield add(mul(*others, first), *rest)
        case Neg(Add((first, *rest))):
            yield add(neg(first), *rest)


@of_formula("square of a sum split", "Squaring a sum also gives twice the product of its terms.")
def square_of_sum_split(node: Node, _: LineContext) -> Nodes:
    match node:
        case Pow(Add((first, second)), exponent) if exponent == TWO:
            yield add(power(first, TWO), power(neg(second) if isinstance(second, Neg) else second, TWO))
            if isinstance(second, Neg):
                yield add(power(first, TWO), Neg(power(second.operand, TWO)))


@of_formula(
    "constant counted once",
    "A term or factor without the index still appears once for each of the n observations.",
)
def constant_counted_once(node: Node, _: LineContext) -> Nodes:
    if isinstance(node, Reduction) and node.index:
        split, join = (terms_of, add) if node.kind == "sum" else (factors_of, mul)
        parts = split(node.body)
        for place, part in enumerate(parts):
            if parts[1:] and node.index.text not in names_in(part):
                yield join(replace(node, body=join(*_with(parts, place))), part)


@of_formula("fractions added across", "Fractions need a common denominator before they are added.")
def fractions_added_across(node: Node, _: LineContext) -> Nodes:
    match node:
        case Add((Div(a, b), Div(c, d))):
            yield div(add(a, c), add(b, d))
        case Div(top, Add(terms)) if top == ONE:
            yield add(*(Div(ONE, term) for term in terms))

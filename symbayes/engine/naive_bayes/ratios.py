"""Two classes as odds: each feature multiplies them by its likelihood ratio, and so adds to their log."""

from collections.abc import Iterator
from fractions import Fraction

from symbayes.derivation import Item, Note, Role
from symbayes.engine.board import Board
from symbayes.engine.naive_bayes.estimates import EXAMPLE, telling
from symbayes.engine.naive_bayes.fitting import Bell, Classifier, Factor
from symbayes.engine.naive_bayes.scores import Scores, chance_value, shown
from symbayes.expr import tree
from symbayes.expr.arithmetic import Value, divide, mp, real, times
from symbayes.expr.build import ZERO, add, call, mul, neg, number, power
from symbayes.expr.latex import math
from symbayes.expr.numbers import approximation, decimal
from symbayes.expr.tree import Ask, Label, Node
from symbayes.figures import LogOddsLine

_MOST_TERMS = 8

Term = tuple[Value, Node]
"""A weight, and what it multiplies."""


def _ratio(factor: Factor) -> Value:
    return divide(*map(chance_value, factor.chances.values()))


def _log(value: Value) -> Value:
    return mp.log(real(value))


def odds(classifier: Classifier, scores: Scores) -> Iterator[Item]:
    """Nothing, unless there are two classes and neither is ruled out."""
    if len(scores.values) != 2 or not all(scores.values.values()):
        return
    first = Label(classifier.classes[0])
    before, after = (
        divide(*(scores.prior[label] for label in classifier.classes)),
        divide(*scores.values.values()),
    )
    board, ask = Board(with_numbers=True), Ask("odds", (first,), (EXAMPLE,))
    parts = [(before, 1), *((_ratio(f), f.times) for f in scores.factors)]
    if len(scores.factors) > _MOST_TERMS:
        parts = [(before, 1), (divide(after, before), 1)]
    signs, nodes = zip(*(shown(value, 6) for value, _ in parts), strict=True)
    factors = tuple(
        power(node, decimal(Fraction(n))) if n != 1 else node
        for node, (_, n) in zip(nodes, parts, strict=True)
    )
    sign = "≈" if "≈" in signs else "="
    board.start(
        ask,
        sign,
        tree.Mul(factors, spaced=True) if factors[1:] else factors[0],
        "the prior odds times the likelihood ratios",
    )
    board.conclude(after) if sign == "=" else board.then("≈", approximation(after))
    _linear_function(board, classifier, scores, _log(before))
    board.start(Ask("log_odds", (first,), (EXAMPLE,)), "≈", approximation(_log(after)), "for this example")
    _shift(board, classifier, before, after)
    yield from board.items
    kept = telling(scores.factors, _MOST_TERMS - 2)
    moves = [(math(f.event), float(f.times * _log(_ratio(f)))) for f in kept]
    if len(kept) < len(scores.factors):
        moves.append(("the rest", float(_log(after) - _log(before)) - sum(size for _, size in moves)))
    description = (
        f"The log-odds of {math(first)} start at the prior's, and each feature adds the log of its ratio."
    )
    yield LogOddsLine(description, float(_log(before)), tuple(moves))


def _input(event: Node) -> Node:
    return tree.Index(EXAMPLE, (event,))


def _terms(classifier: Classifier, scores: Scores) -> tuple[Value, list[Term]] | None:
    """What the features add to the log-odds: a constant and some weights. None if one is infinite."""
    constant, terms = mp.mpf(0), list[Term]()
    for event, shares in classifier.estimates():
        top, bottom = (share.value for share in shares.values())
        if not (top and bottom) or (classifier.kind == "bernoulli" and 1 in (top, bottom)):
            return None
        absent = _log((1 - top) / (1 - bottom)) if classifier.kind == "bernoulli" else 0
        constant += absent
        terms.append(
            (
                _log(top / bottom) - absent,
                _input(event) if isinstance(event, Label) else call("indicator", event),
            )
        )
    for factor in scores.factors:
        one, other = factor.chances.values()
        if isinstance(one, Bell) and isinstance(other, Bell):
            x = _input(next(tree.children(factor.event)))
            constant += (
                _log(other.variance / one.variance) / 2
                + real(other.mean**2 / other.variance - one.mean**2 / one.variance) / 2
            )
            terms += [
                (real(one.mean / one.variance - other.mean / other.variance), x),
                (real(1 / other.variance - 1 / one.variance) / 2, power(x, number(2))),
            ]
    return constant, [term for term in terms if abs(term[0]) > 1e-40]


def _linear_function(board: Board, classifier: Classifier, scores: Scores, log_prior: Value) -> None:
    if (found := _terms(classifier, scores)) is None:
        return
    constant, terms = found
    constant = constant + log_prior if abs(constant + log_prior) > 1e-40 else 0
    inputs = {
        "multinomial": "the counts",
        "categorical": "the values' indicators",
        "gaussian": "the features",
    }
    presence = "the words, each 1 if present and 0 if not"
    quadratic = any(isinstance(node, tree.Pow) for _, node in terms)
    shape = "a quadratic function, since the classes' variances differ," if quadratic else "a linear function"
    aside = "" if quadratic else ", as in logistic regression"
    board.note(f"The log-odds are {shape} of {inputs.get(classifier.kind, presence)}{aside}.")
    if len(terms) > _MOST_TERMS:
        heaviest = sorted(terms, key=lambda term: -abs(term[0]))[: _MOST_TERMS - 2]
        weights = ", ".join(f"{math(approximation(weight, 3))} on {math(node)}" for weight, node in heaviest)
        board.note(
            f"Its constant is {math(approximation(constant))}. "
            f"The largest of its {len(terms):,} weights are {weights}."
        )
        return
    parts = [
        mul(approximation(abs(weight)), node) if weight > 0 else neg(mul(approximation(abs(weight)), node))
        for weight, node in terms
    ]
    function = add(approximation(constant) if constant else ZERO, *parts)
    board.start(
        Ask("log_odds", (Label(classifier.classes[0]),), (EXAMPLE,)), "≈", function, "for any example"
    )


def _shift(board: Board, classifier: Classifier, before: Fraction, after: Value) -> None:
    """What the examples' own mix of classes would have given."""
    trained = divide(*classifier.shares.values())
    if trained == before:
        return
    board.items.append(
        Note("The stated prior is not the examples' mix of classes. With that mix, the odds would have been:")
    )
    sign, posterior = shown(after, 6)
    swapped = tree.Mul(
        (posterior, tree.Div(number(trained), number(before)) if before != 1 else number(trained)),
        spaced=True,
    )
    board.start(
        tree.Name("O_train"),
        sign,
        swapped,
        "only the prior odds change",
        Role.DEFINITION,
    )
    value = times(after, trained / before)
    board.conclude(value) if sign == "=" else board.then("≈", approximation(value))

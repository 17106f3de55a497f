"""The opening of the working: the prior, the counts, and what is estimated from them."""

from collections.abc import Iterator, Sequence
from fractions import Fraction
from typing import NamedTuple

from symbayes.derivation import Cell, Item, Note, Step, Table
from symbayes.engine.naive_bayes.examples import Point
from symbayes.engine.naive_bayes.fitting import Bell, Classifier, Factor, Share
from symbayes.engine.naive_bayes.scores import chance_value, shown
from symbayes.errors import in_prose
from symbayes.expr import tree
from symbayes.expr.arithmetic import Value, divide, mp, real
from symbayes.expr.build import number
from symbayes.expr.latex import math
from symbayes.expr.numbers import decimal
from symbayes.expr.tree import Ask, Label, Name, Node

EXAMPLE = Name("x")
LONGEST_TABLE = 14
_MOST_CLASSES_ACROSS = 3


def chance_of(event: Node, label: str, density: bool = False) -> Ask:
    return Ask("p" if density else "P", (event,), (Label(label),))


def prior_shown(classifier: Classifier, label: str) -> Node:
    if classifier.stated_prior:
        return decimal(classifier.prior[label])
    return tree.Div(number(classifier.sizes[label]), number(len(classifier.examples.labels)))


def strength(factor: Factor) -> Value:
    """How far apart it sets the classes."""
    values = [real(chance_value(chance)) for chance in factor.chances.values()]
    return factor.times * mp.log(max(values) / min(values)) if min(values) else mp.inf


def telling(factors: Sequence[Factor], most: int) -> list[Factor]:
    """The strongest, in their own order. What the example has goes before what it lacks."""
    if len(factors) <= most:
        return list(factors)
    present = [factor for factor in factors if not isinstance(factor.event, tree.Not)] or factors
    kept = {id(factor) for factor in sorted(present, key=strength, reverse=True)[:most]}
    return [factor for factor in factors if id(factor) in kept]


def _ratio(event: Node, classes: Sequence[str], values: Sequence[Value], density: bool) -> str | Cell:
    if not values[1]:
        return r"$\infty$" if values[0] else "none"
    stands_for = tree.Div(*(chance_of(event, label, density) for label in classes))
    return Cell(shown(divide(*values), longest=6)[1], stands_for)


class _Line(NamedTuple):
    """An event, with some cells for each class and its chance in each."""

    event: Node
    cells: Sequence[Sequence[Cell]]
    chances: Sequence[Value]


def _table(classifier: Classifier, lines: Sequence[_Line], titles: Sequence[str], density: bool) -> Table:
    """A few classes go across the page, and more go down it."""
    names = [math(Label(label)) for label in classifier.classes]
    across = len(names) * len(titles) <= _MOST_CLASSES_ACROSS
    rows: list[tuple[str | Cell, ...]] = []
    for event, cells, chances in lines:
        ratio = [_ratio(event, classifier.classes, chances, density)] if len(names) == 2 else []
        if across:
            rows.append((math(event), *(own[0] for own in cells), *ratio))
            continue
        rows.append((math(event), names[0], *cells[0], *ratio))
        for name, own in zip(names[1:], cells[1:], strict=True):
            rows.append(("", name, *own, *[""] * len(ratio)))
    middle = [f"{titles[0]} in {name}" for name in names] if across else ["Class", *titles]
    return Table(("Feature", *middle, *["Likelihood ratio"] * (len(names) == 2)), tuple(rows))


def _smoothing(classifier: Classifier, shares: Sequence[Share]) -> str:
    text = f"The chance of a feature in a class is {classifier.smoothing}."
    if not classifier.alpha:
        return text + " There is no smoothing."
    kinds = {share.kinds for share in shares}
    outcomes = {"multinomial": f"the {max(kinds):,} words", "categorical": "that feature's values"}
    each = outcomes.get(classifier.kind, "present and absent")
    alpha = math(tree.Relation((Name("alpha"), decimal(classifier.alpha)), ("=",)))
    return f"{text} Smoothing adds {alpha} to the count for each of {each}, so that no chance is 0."


def _counts(classifier: Classifier, factors: Sequence[Factor]) -> Iterator[Item]:
    estimates = dict(classifier.estimates())
    yield Note(_smoothing(classifier, [next(iter(shares.values())) for shares in estimates.values()]))
    events = list(estimates)
    if len(events) > LONGEST_TABLE:
        used = (
            f.event.operand if isinstance(f.event, tree.Not) else f.event
            for f in telling(factors, LONGEST_TABLE)
        )
        events = list(used)
        yield Note(f"Of the {len(estimates):,} rows, these {len(events)} tell most about this example.")
    rows = [
        _Line(
            event,
            [[Cell(share.shown, chance_of(event, label))] for label, share in estimates[event].items()],
            [share.value for share in estimates[event].values()],
        )
        for event in events
    ]
    if rows:
        yield _table(classifier, rows, ("Chance",), density=False)


def _bells(classifier: Classifier, factors: Sequence[Factor]) -> Iterator[Item]:
    def cells(factor: Factor, label: str) -> list[Cell]:
        bell, feature = factor.chances[label], next(tree.children(factor.event))
        assert isinstance(bell, Bell)
        moments = (("E", bell.mean), ("Var", bell.variance))
        return [
            *(Cell(_moment(value), Ask(head, (feature,), (Label(label),))) for head, value in moments),
            Cell(shown(chance_value(bell))[1], chance_of(factor.event, label, density=True)),
        ]

    kept = telling(factors, LONGEST_TABLE // 2)
    if len(kept) < len(factors):
        yield Note(f"Of the {len(factors):,} features, these {len(kept)} tell most about this example.")
    rows = [
        _Line(f.event, [cells(f, label) for label in f.chances], list(map(chance_value, f.chances.values())))
        for f in kept
    ]
    yield _table(classifier, rows, ("Mean", "Variance", "Density"), density=True)


def _moment(value: Fraction) -> Node:
    return decimal(value) if 10**4 % value.denominator == 0 else shown(value, longest=5)[1]


def estimates(classifier: Classifier, point: Point, factors: Sequence[Factor]) -> Iterator[Item]:
    yield Note(classifier.assumption)
    why = "the prior, as stated" if classifier.stated_prior else "the prior: its share of the examples"
    for label in classifier.classes:
        yield Step(Ask("P", (Label(label),)), "=", prior_shown(classifier, label), why, with_numbers=True)
    yield from _bells(classifier, factors) if classifier.kind == "gaussian" else _counts(classifier, factors)
    if unseen := classifier.unseen(point):
        names = [*map(math, unseen[:8]), *[f"{len(unseen) - 8:,} more"] * (len(unseen) > 8)]
        yield Note(f"What never occurs in the examples is left out: {in_prose(names)}.")

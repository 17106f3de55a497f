"""The opening of the working: the assumption, the prior, and the table of estimates."""

from collections.abc import Mapping, Sequence
from fractions import Fraction
from typing import NamedTuple

from symbayes.derivation import Cell, Table
from symbayes.errors import in_prose
from symbayes.expr import tree
from symbayes.expr.arithmetic import Value, divide
from symbayes.expr.build import add, number, relation
from symbayes.expr.latex import math
from symbayes.expr.numbers import decimal
from symbayes.expr.tree import Ask, Label, Name, Node
from symbayes.narration.builder import DerivationBuilder, tells
from symbayes.narration.naive_bayes.notation import given_class, shown, strongest
from symbayes.plan.naive_bayes import estimates as rules
from symbayes.plan.naive_bayes.estimates import Factor, Kind, NormalDensity, Proportion

_LONGEST_TABLE = 14
_MOST_CLASSES_ACROSS = 3
_MOST_UNSEEN = 8

_EACH_WORD = "Given the class, each word is present or not independently of the others."
_ASSUMPTIONS = {
    Kind.MULTINOMIAL: "Given the class, each word is drawn independently, so a word counts every time it "
    "occurs.",
    Kind.PRESENCE: f"{_EACH_WORD} Only the words that are present are used as evidence.",
    Kind.BERNOULLI: f"{_EACH_WORD} A word that is absent is evidence too.",
    Kind.CATEGORICAL: "Given the class, each feature takes its value independently of the others.",
    Kind.GAUSSIAN: "Given the class, the features are independent and each is Normal. Its mean and variance "
    "are those of the class's examples, dividing by $n$ and not $n - 1$.",
}


@tells(rules.AssumeIndependence)
def tell_assumption(rule: rules.AssumeIndependence, page: DerivationBuilder) -> None:
    page.note(_ASSUMPTIONS[rule.kind])


def prior_shown(rule: rules.ClassPrior, label: str) -> Node:
    if rule.sizes is None:
        return decimal(rule.probabilities[label])
    return tree.Div(number(rule.sizes[label]), number(sum(rule.sizes.values())))


@tells(rules.ClassPrior)
def tell_prior(rule: rules.ClassPrior, page: DerivationBuilder) -> None:
    why = "the prior, as stated" if rule.sizes is None else "the prior: its share of the examples"
    for label in rule.probabilities:
        page.start(Ask("P", (Label(label),)), "=", prior_shown(rule, label), why)


class _Row(NamedTuple):
    """An event, with some cells for each class and its likelihood in each."""

    event: Node
    cells: Mapping[str, Sequence[Cell]]
    likelihoods: Sequence[Value]


def _ratio(row: _Row, is_density: bool) -> str | Cell:
    top, bottom = row.likelihoods
    if not bottom:
        return r"$\infty$" if top else "none"
    stands_for = tree.Div(*(given_class(row.event, label, is_density) for label in row.cells))
    return Cell(shown(divide(top, bottom), longest=6)[1], stands_for)


def _table(rows: Sequence[_Row], titles: Sequence[str], is_density: bool) -> Table:
    """A few classes go across the page, and more go down it."""
    names = [math(Label(label)) for label in rows[0].cells]
    is_across = len(names) * len(titles) <= _MOST_CLASSES_ACROSS
    header = [f"{titles[0]} in {name}" for name in names] if is_across else ["Class", *titles]
    if has_ratio := len(names) == 2:
        header.append("Likelihood ratio")
    lines: list[tuple[str | Cell, ...]] = []
    for row in rows:
        cells = list(row.cells.values())
        ratio = [_ratio(row, is_density)] if has_ratio else []
        if is_across:
            lines.append((math(row.event), *(own[0] for own in cells), *ratio))
            continue
        lines.append((math(row.event), names[0], *cells[0], *ratio))
        for name, own in zip(names[1:], cells[1:], strict=True):
            lines.append(("", name, *own, *("" for _ in ratio)))
    return Table(("Feature", *header), tuple(lines))


def _smoothing(rule: rules.EstimateProportions) -> str:
    if rule.kind is Kind.MULTINOMIAL:
        counted, each = "its count, out of all the words", f"the {len(rule.proportions):,} words"
    elif rule.kind is Kind.CATEGORICAL:
        counted, each = "the number of examples with that value, out of those", "that feature's values"
    else:
        counted, each = "the number of examples that have it, out of all the examples", "present and absent"
    text = f"The chance of a feature in a class is {counted} in that class."
    if not rule.alpha:
        return f"{text} There is no smoothing."
    alpha = math(relation(Name("alpha"), "=", decimal(rule.alpha)))
    return f"{text} Smoothing adds {alpha} to the count for each of {each}, so that no chance is 0."


def _fraction(proportion: Proportion) -> Node:
    count, out_of = decimal(Fraction(proportion.count)), decimal(Fraction(proportion.out_of))
    if not (alpha := proportion.alpha):
        return tree.Div(count, out_of)
    return tree.Div(tree.Add((count, decimal(alpha))), add(out_of, decimal(alpha * proportion.outcomes)))


@tells(rules.EstimateProportions)
def tell_proportions(rule: rules.EstimateProportions, page: DerivationBuilder) -> None:
    page.note(_smoothing(rule))
    events = list(rule.proportions)
    if len(events) > _LONGEST_TABLE:
        used = (factor.event for factor in strongest(rule.factors, _LONGEST_TABLE))
        events = [event.operand if isinstance(event, tree.Not) else event for event in used]
        page.note(f"Of the {len(rule.proportions):,} rows, these {len(events)} tell most about this example.")
    rows = []
    for event in events:
        by_class = rule.proportions[event]
        cells = {label: [Cell(_fraction(own), given_class(event, label))] for label, own in by_class.items()}
        rows.append(_Row(event, cells, [own.value for own in by_class.values()]))
    if rows:
        page.add(_table(rows, ("Chance",), is_density=False))


def _moment(value: Fraction) -> Node:
    return decimal(value) if 10**4 % value.denominator == 0 else shown(value, longest=5)[1]


def _normal_cells(factor: Factor, label: str) -> list[Cell]:
    normal, feature = factor.likelihoods[label], next(tree.children(factor.event))
    assert isinstance(normal, NormalDensity)
    return [
        Cell(_moment(normal.mean), Ask("E", (feature,), (Label(label),))),
        Cell(_moment(normal.variance), Ask("Var", (feature,), (Label(label),))),
        Cell(shown(factor.value_in(label))[1], given_class(factor.event, label, is_density=True)),
    ]


@tells(rules.FitNormals)
def tell_normals(rule: rules.FitNormals, page: DerivationBuilder) -> None:
    kept = strongest(rule.factors, _LONGEST_TABLE // 2)
    if len(kept) < len(rule.factors):
        page.note(f"Of the {len(rule.factors):,} features, these {len(kept)} tell most about this example.")
    rows = []
    for factor in kept:
        cells = {label: _normal_cells(factor, label) for label in factor.likelihoods}
        rows.append(_Row(factor.event, cells, factor.values))
    if rows:
        page.add(_table(rows, ("Mean", "Variance", "Density"), is_density=True))


@tells(rules.LeaveOutUnseen)
def tell_unseen(rule: rules.LeaveOutUnseen, page: DerivationBuilder) -> None:
    names = list(map(math, rule.events[:_MOST_UNSEEN]))
    if len(rule.events) > _MOST_UNSEEN:
        names.append(f"{len(rule.events) - _MOST_UNSEEN:,} more")
    page.note(f"What never occurs in the examples is left out: {in_prose(names)}.")

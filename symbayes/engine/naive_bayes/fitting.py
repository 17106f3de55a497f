"""What each kind of naive Bayes estimates, and the factors that it makes of a new example."""

from abc import ABC, abstractmethod
from collections import Counter
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from fractions import Fraction
from functools import cached_property
from typing import ClassVar

from symbayes.engine.naive_bayes.examples import Entry, Examples, Point
from symbayes.errors import InputError, Refusal, did_you_mean
from symbayes.expr import tree
from symbayes.expr.build import add, relation
from symbayes.expr.numbers import decimal
from symbayes.expr.tree import Label, Node


@dataclass(frozen=True)
class Share:
    """A smoothed proportion: `alpha` is added to the count of each of `kinds` outcomes."""

    count: Fraction | int
    out_of: Fraction | int
    alpha: Fraction
    kinds: int

    @property
    def value(self) -> Fraction:
        return (self.count + self.alpha) / (self.out_of + self.alpha * self.kinds)

    @property
    def shown(self) -> Node:
        count, out_of, added, all_added = (
            decimal(Fraction(x)) for x in (self.count, self.out_of, self.alpha, self.alpha * self.kinds)
        )
        return (
            tree.Div(tree.Add((count, added)), add(out_of, all_added))
            if self.alpha
            else tree.Div(count, out_of)
        )


@dataclass(frozen=True)
class Bell:
    """A Normal density at a point."""

    x: Fraction
    mean: Fraction
    variance: Fraction


@dataclass(frozen=True)
class Factor:
    """One thing about an example, how many times it counts, and its chance in each class."""

    event: Node
    times: Fraction | int
    chances: Mapping[str, Fraction | Bell]


class Classifier(ABC):
    """The positive class, if there is one, comes first."""

    kind: ClassVar[str]
    assumption: ClassVar[str]
    smoothing: ClassVar[str] = ""

    def __init__(self, examples: Examples, alpha: Fraction, prior: Mapping[str, Fraction] | None) -> None:
        self.examples, self.alpha, self.stated_prior = examples, alpha, prior
        self.sizes = Counter(examples.labels)
        self.classes = tuple(sorted(self.sizes, key=lambda label: label != examples.positive))
        self.shares = {label: Fraction(self.sizes[label], len(examples.labels)) for label in self.classes}
        self.prior = prior or self.shares

    def rows_of(self, label: str) -> Iterator[Point]:
        return (
            row for row, own in zip(self.examples.rows, self.examples.labels, strict=True) if own == label
        )

    @abstractmethod
    def factors(self, point: Point) -> list[Factor]: ...

    def estimates(self) -> Iterator[tuple[Node, dict[str, Share]]]:
        """Each event that is counted, with its share in each class."""
        return iter(())

    def ratios(self, first: str, second: str) -> dict[str, Fraction]:
        """The likelihood ratio of each word, where that is finite."""
        return {
            event.text: shares[first].value / shares[second].value
            for event, shares in self.estimates()
            if isinstance(event, Label) and shares[second].value
        }

    def unseen(self, point: Point) -> list[Node]:
        """What the examples say nothing about, and so is left out."""
        known = set(self.examples.features)
        return [Label(word) for word in point if word not in known]


class Multinomial(Classifier):
    kind = "multinomial"
    assumption = "Given the class, each word is drawn independently, so a word counts every time it occurs."
    smoothing = "its count, out of all the words in that class"

    @cached_property
    def counts(self) -> dict[str, Counter[str]]:
        counts = {label: Counter[str]() for label in self.classes}
        for row, label in zip(self.examples.rows, self.examples.labels, strict=True):
            counts[label].update(self.counted(row))
        return counts

    def counted(self, row: Point) -> Point:
        return row

    def wholes(self) -> tuple[Mapping[str, int], int]:
        """What each class's counts are out of, and how many outcomes share the smoothing."""
        totals = {label: counts.total() for label, counts in self.counts.items()}
        if not self.alpha and (empty := next((label for label in totals if not totals[label]), None)):
            raise Refusal(
                f"the class {empty} has no counts, so its chances are 0/0", "Smooth with --alpha 1."
            )
        return totals, len(self.examples.features)

    def estimates(self) -> Iterator[tuple[Node, dict[str, Share]]]:
        totals, kinds = self.wholes()
        for word in self.examples.features:
            yield (
                Label(word),
                {c: Share(self.counts[c][word], totals[c], self.alpha, kinds) for c in self.classes},
            )

    def factors(self, point: Point) -> list[Factor]:
        counted = self.counted(point)
        return [
            Factor(event, Fraction(counted[event.text]), {c: share.value for c, share in shares.items()})
            for event, shares in self.estimates()
            if isinstance(event, Label) and counted.get(event.text)
        ]


class Presence(Multinomial):
    kind = "presence"
    assumption = (
        "Given the class, each word is present or not independently of the others. "
        "Only the words that are present are used as evidence."
    )
    smoothing = "the number of examples that have it, out of all the examples in that class"

    def counted(self, row: Point) -> Point:
        return {word: 1 for word, count in row.items() if count}

    def wholes(self) -> tuple[Mapping[str, int], int]:
        return self.sizes, 2


class Bernoulli(Presence):
    kind = "bernoulli"
    assumption = (
        "Given the class, each word is present or not independently of the others. "
        "A word that is absent is evidence too."
    )

    def factors(self, point: Point) -> list[Factor]:
        absent = (
            Factor(tree.Not(event), 1, {label: 1 - share.value for label, share in shares.items()})
            for event, shares in self.estimates()
            if isinstance(event, Label) and not point.get(event.text)
        )
        return [*super().factors(point), *absent]


def _has_value(feature: str, value: Entry) -> Node:
    return relation(
        Label(feature), "=", Label(value) if isinstance(value, str) else decimal(Fraction(value), 30)
    )


class Categorical(Classifier):
    kind = "categorical"
    assumption = "Given the class, each feature takes its value independently of the others."
    smoothing = "the number of examples with that value, out of those in that class"

    @cached_property
    def _estimates(self) -> dict[Node, dict[str, Share]]:
        found: dict[Node, dict[str, Share]] = {}
        for feature in self.examples.features:
            counts = {
                c: Counter(row[feature] for row in self.rows_of(c) if feature in row) for c in self.classes
            }
            values = {row[feature]: None for row in self.examples.rows if feature in row}
            totals = {label: counts[label].total() for label in self.classes}
            if not self.alpha and not all(totals.values()):
                raise Refusal(
                    f"some class has no value of {feature}", "Fill it in, or smooth with --alpha 1."
                )
            for value in values:
                shares = {
                    c: Share(counts[c][value], totals[c], self.alpha, len(values)) for c in self.classes
                }
                found[_has_value(feature, value)] = shares
        return found

    def estimates(self) -> Iterator[tuple[Node, dict[str, Share]]]:
        return iter(self._estimates.items())

    def factors(self, point: Point) -> list[Factor]:
        events = (event for pair in point.items() if (event := _has_value(*pair)) in self._estimates)
        return [Factor(event, 1, {c: s.value for c, s in self._estimates[event].items()}) for event in events]

    def unseen(self, point: Point) -> list[Node]:
        return [event for pair in point.items() if (event := _has_value(*pair)) not in self._estimates]


class Gaussian(Classifier):
    kind = "gaussian"
    assumption = (
        "Given the class, the features are independent and each is Normal. Its mean and variance are those "
        "of the class's examples, dividing by $n$ and not $n - 1$."
    )

    def _bell(self, feature: str, label: str, x: Entry) -> Bell:
        values = [Fraction(row[feature]) for row in self.rows_of(label) if feature in row]
        if len(set(values)) < 2:
            cause = f"{feature} does not vary within the class {label}, so its variance there is 0"
            raise Refusal(cause, "Add examples, remove that column, or use --kind categorical.")
        mean = sum(values, Fraction(0)) / len(values)
        return Bell(
            Fraction(x),
            mean,
            sum((value * value for value in values), Fraction(0)) / len(values) - mean * mean,
        )

    def factors(self, point: Point) -> list[Factor]:
        return [
            Factor(
                _has_value(feature, x), 1, {label: self._bell(feature, label, x) for label in self.classes}
            )
            for feature, x in point.items()
        ]


KINDS: Mapping[str, type[Classifier]] = {
    kind.kind: kind for kind in (Multinomial, Bernoulli, Presence, Categorical, Gaussian)
}


def kind_named(name: str) -> str:
    kind = name.strip().lower().removesuffix("nb").removesuffix("only").rstrip("-_ ")
    if kind not in KINDS:
        remedy = did_you_mean(kind, KINDS, f"The kinds are {', '.join(KINDS)}.")
        raise InputError(f"there is no kind of naive Bayes called {name}", remedy)
    return kind


def fit(
    examples: Examples, kind: str, alpha: Fraction = Fraction(1), prior: Mapping[str, Fraction] | None = None
) -> Classifier:
    """Without a `prior`, each class has its share of the examples."""
    classes = dict.fromkeys(examples.labels)
    if len(classes) < 2:
        raise InputError("the examples need at least two classes", "Add some, or name another label column.")
    if not examples.features:
        raise InputError("the examples have no features", "Add a column, or some words, beside the label.")
    if alpha < 0:
        raise InputError("alpha is out of range", "It must be at least 0.")
    if prior is not None and (
        prior.keys() != classes.keys() or min(prior.values()) < 0 or sum(prior.values()) != 1
    ):
        remedy = f"Give each of {', '.join(classes)} a probability, so that they add up to 1."
        raise InputError("the prior is not a distribution over the classes", remedy)
    return KINDS[kind_named(kind)](examples, alpha, prior)

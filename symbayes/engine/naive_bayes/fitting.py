"""What each kind of naive Bayes estimates, and the factors that it makes of a new example."""

from abc import ABC, abstractmethod
from collections import Counter
from collections.abc import Iterator, Mapping
from fractions import Fraction
from functools import cached_property
from typing import ClassVar

from symbayes.engine.naive_bayes.examples import Entry, Examples, Point
from symbayes.errors import InputError, Refusal, did_you_mean
from symbayes.expr import tree
from symbayes.expr.build import relation
from symbayes.expr.numbers import decimal
from symbayes.expr.tree import Label, Node
from symbayes.plan.naive_bayes.estimates import Factor, Kind, NormalDensity, Proportion, Proportions


class Classifier(ABC):
    """The positive class, if there is one, comes first."""

    kind: ClassVar[Kind]

    def __init__(self, examples: Examples, alpha: Fraction, prior: Mapping[str, Fraction] | None) -> None:
        self.examples, self.alpha, self.stated_prior = examples, alpha, prior
        self.sizes = Counter(examples.labels)
        self.classes = tuple(sorted(self.sizes, key=lambda label: label != examples.positive))
        self.class_proportions = {
            label: Fraction(self.sizes[label], len(examples.labels)) for label in self.classes
        }
        self.prior = prior or self.class_proportions

    def rows_of(self, label: str) -> Iterator[Point]:
        return (
            row for row, own in zip(self.examples.rows, self.examples.labels, strict=True) if own == label
        )

    @abstractmethod
    def factors(self, point: Point) -> list[Factor]: ...

    @cached_property
    def proportions(self) -> Proportions:
        return dict(self._estimate_proportions())

    def _estimate_proportions(self) -> Iterator[tuple[Node, dict[str, Proportion]]]:
        return iter(())

    def ratios(self, first: str, second: str) -> dict[str, Fraction]:
        """The likelihood ratio of each word, where that is finite."""
        return {
            event.text: by_class[first].value / by_class[second].value
            for event, by_class in self.proportions.items()
            if isinstance(event, Label) and by_class[second].value
        }

    def _factor(self, event: Node, times: Fraction | int = 1) -> Factor:
        return Factor(event, times, {label: own.value for label, own in self.proportions[event].items()})

    def unseen(self, point: Point) -> list[Node]:
        """What the examples say nothing about, and so is left out."""
        known = set(self.examples.features)
        return [Label(word) for word in point if word not in known]


class Multinomial(Classifier):
    kind = Kind.MULTINOMIAL

    @cached_property
    def counts(self) -> dict[str, Counter[str]]:
        counts = {label: Counter[str]() for label in self.classes}
        for row, label in zip(self.examples.rows, self.examples.labels, strict=True):
            counts[label].update(self.counted(row))
        return counts

    def counted(self, row: Point) -> Point:
        return row

    def denominators(self) -> tuple[Mapping[str, int], int]:
        """What each class's counts are out of, and how many outcomes share the smoothing."""
        totals = {label: counts.total() for label, counts in self.counts.items()}
        if not self.alpha and (empty := next((label for label in totals if not totals[label]), None)):
            raise Refusal(
                f"the class {empty} has no counts, so its chances are 0/0", "Smooth with --alpha 1."
            )
        return totals, len(self.examples.features)

    def _estimate_proportions(self) -> Iterator[tuple[Node, dict[str, Proportion]]]:
        totals, outcomes = self.denominators()
        for word in self.examples.features:
            yield (
                Label(word),
                {c: Proportion(self.counts[c][word], totals[c], self.alpha, outcomes) for c in self.classes},
            )

    def factors(self, point: Point) -> list[Factor]:
        counted = self.counted(point)
        return [
            self._factor(event, Fraction(counted[event.text]))
            for event in self.proportions
            if isinstance(event, Label) and counted.get(event.text)
        ]


class Presence(Multinomial):
    kind = Kind.PRESENCE

    def counted(self, row: Point) -> Point:
        return {word: 1 for word, count in row.items() if count}

    def denominators(self) -> tuple[Mapping[str, int], int]:
        return self.sizes, 2


class Bernoulli(Presence):
    kind = Kind.BERNOULLI

    def factors(self, point: Point) -> list[Factor]:
        absent = (
            Factor(tree.Not(event), 1, {label: 1 - own.value for label, own in by_class.items()})
            for event, by_class in self.proportions.items()
            if isinstance(event, Label) and not point.get(event.text)
        )
        return [*super().factors(point), *absent]


def _has_value(feature: str, value: Entry) -> Node:
    return relation(
        Label(feature), "=", Label(value) if isinstance(value, str) else decimal(Fraction(value), 30)
    )


class Categorical(Classifier):
    kind = Kind.CATEGORICAL

    def _estimate_proportions(self) -> Iterator[tuple[Node, dict[str, Proportion]]]:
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
                by_class = {
                    c: Proportion(counts[c][value], totals[c], self.alpha, len(values)) for c in self.classes
                }
                yield _has_value(feature, value), by_class

    def factors(self, point: Point) -> list[Factor]:
        events = (event for pair in point.items() if (event := _has_value(*pair)) in self.proportions)
        return [self._factor(event) for event in events]

    def unseen(self, point: Point) -> list[Node]:
        return [event for pair in point.items() if (event := _has_value(*pair)) not in self.proportions]


class Gaussian(Classifier):
    kind = Kind.GAUSSIAN

    def _fit_normal(self, feature: str, label: str, x: Entry) -> NormalDensity:
        values = [Fraction(row[feature]) for row in self.rows_of(label) if feature in row]
        if len(set(values)) < 2:
            cause = f"{feature} does not vary within the class {label}, so its variance there is 0"
            raise Refusal(cause, "Add examples, remove that column, or use --kind categorical.")
        mean = sum(values, Fraction(0)) / len(values)
        return NormalDensity(
            Fraction(x),
            mean,
            sum((value * value for value in values), Fraction(0)) / len(values) - mean * mean,
        )

    def factors(self, point: Point) -> list[Factor]:
        return [
            Factor(
                _has_value(feature, x),
                1,
                {label: self._fit_normal(feature, label, x) for label in self.classes},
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

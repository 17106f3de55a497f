"""Naive Bayes again, in floating-point logarithms and straight from the rows, to confirm the working."""

import math
from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from fractions import Fraction
from functools import cache
from statistics import NormalDist, fmean, pvariance
from typing import Any

from symbayes.derivation import Cell, Item, Role, Step, Table
from symbayes.distributions.densities import DensityEvaluator
from symbayes.errors import Disagreement
from symbayes.expr import tree
from symbayes.expr.arithmetic import mp, real
from symbayes.expr.build import rational
from symbayes.expr.evaluate import Unknown
from symbayes.expr.plain import unicode
from symbayes.expr.tree import Label, Name, Node
from symbayes.expr.untyped import Value

Row = Mapping[str, Any]

_TOLERANCE = 1e-8


class Recount(DensityEvaluator):
    """Gives a value to each probability that the working names. `x` is the example being classified."""

    def __init__(
        self,
        kind: str,
        rows: Sequence[Row],
        labels: Sequence[str],
        alpha: Fraction,
        prior: Mapping[str, Fraction] | None,
        point: Row,
    ) -> None:
        super().__init__({})
        self.kind, self.alpha, self.point = kind, float(alpha), point
        self.columns: dict[tuple[str, str], list[Any]] = defaultdict(list)
        for row, label in zip(rows, labels, strict=True):
            for feature, value in row.items():
                self.columns[label, feature].append(value)
        self.features = {feature for _, feature in self.columns}
        self.sizes = {label: labels.count(label) for label in set(labels)}
        self.prior = {c: float(prior[c]) if prior else size / len(labels) for c, size in self.sizes.items()}
        self.words = cache(lambda label: sum(sum(self.columns[label, word]) for word in self.features))
        self.likelihoods = {label: mp.exp(math.fsum(self._logs(label))) for label in self.sizes}
        self.evidence = sum(self.prior[label] * value for label, value in self.likelihoods.items())

    def _word(self, word: str, label: str) -> float:
        column = self.columns[label, word]
        if self.kind == "multinomial":
            return float((sum(column) + self.alpha) / (self.words(label) + self.alpha * len(self.features)))
        return (sum(map(bool, column)) + self.alpha) / (self.sizes[label] + 2 * self.alpha)

    def _values_of(self, feature: str) -> set[Any]:
        return {value for label in self.sizes for value in self.columns[label, feature]}

    def _log_probability(self, feature: str, value: Any, label: str) -> float:
        column = self.columns[label, feature]
        if self.kind == "categorical":
            return _log(
                (column.count(value) + self.alpha)
                / (len(column) + self.alpha * len(self._values_of(feature)))
            )
        bell = NormalDist(fmean(column), math.sqrt(pvariance(column)))
        return -(bell.zscore(float(value)) ** 2 + math.log(2 * math.pi * bell.variance)) / 2

    def _logs(self, label: str) -> Iterable[float]:
        for feature in self.features:
            value = self.point.get(feature)
            if self.kind == "gaussian" or self.kind == "categorical":
                if value is not None and (self.kind == "gaussian" or value in self._values_of(feature)):
                    yield self._log_probability(feature, value, label)
            elif value:
                yield _log(self._word(feature, label)) * (float(value) if self.kind == "multinomial" else 1)
            elif self.kind == "bernoulli":
                yield _log(1 - self._word(feature, label))

    def posterior(self, label: str) -> Value:
        return self.prior[label] * self.likelihoods[label] / self.evidence

    def _ask(self, node: tree.Ask) -> Value:
        match node.head, node.targets[0], node.given:
            case (("E" | "Var"), Label(feature), (Label(label),)):
                return mp.mpf(float((fmean if node.head == "E" else pvariance)(self.columns[label, feature])))
            case (("odds" | "log_odds"), Label(label), _):
                odds = self.posterior(label) / sum(self.posterior(c) for c in self.sizes if c != label)
                return odds if node.head == "odds" else mp.log(odds)
            case _, Name(), given:
                return self.likelihoods[str(self(given[0]))] if given else self.evidence
            case _, Label(label), () | (Name(),):
                return self.posterior(label) if node.given else mp.mpf(self.prior[label])
            case _, Label(word), (Label(label),):
                return mp.mpf(self._word(word, label))
            case _, tree.Not(Label(word)), (Label(label),):
                return mp.mpf(1 - self._word(word, label))
            case _, tree.Relation((Label(feature), value)), (Label(label),):
                return mp.exp(self._log_probability(feature, self(value), label))
        raise Unknown(node)

    def _index(self, node: tree.Index) -> Value:
        value = Fraction(self.point.get(str(self(node.indices[0])), 0))
        return Fraction(bool(value)) if self.kind in ("bernoulli", "presence") else value

    def _relation(self, node: tree.Relation) -> Value:
        feature, value = map(self, node.operands)
        return bool(self.point.get(str(feature)) == value)

    def _slack(self, node: Node, value: Value) -> Value:
        """How far the value moves if each rounded number in it is off by half a unit in its last digit."""
        slack = mp.mpf(0)
        for part in (part for part in tree.walk(node) if isinstance(part, tree.Num) and part.text):
            digits, _, exponent = part.text.partition("e")
            unit = Fraction(10) ** (int(exponent or 0) - len(digits.partition(".")[2]))
            slack += abs(real(self(_swapped(node, part, tree.Num(part.value + unit / 2)))) - value)
        return slack

    def _agrees(self, expected: Value, node: Node, rounded: bool) -> bool:
        value = real(self(node))
        gap = abs(value - expected) - _TOLERANCE * abs(expected)
        if rounded and (total := rational(node)) is not None and total.denominator == 1:
            gap -= 0.5 if abs(total) >= 1000 else _TOLERANCE
        return bool(gap <= 0 or (rounded and gap <= 1.01 * self._slack(node, value)))

    def confirm_items(self, items: Iterable[Item]) -> None:
        """Each line must agree with the quantity that it starts from, and each cell with its own."""
        subject = mp.mpf(0)
        for item in items:
            if isinstance(item, Table):
                for cell in (cell for row in item.rows for cell in row if isinstance(cell, Cell)):
                    if cell.stands_for and not self._agrees(real(self(cell.stands_for)), cell.shown, True):
                        raise _withheld(cell.stands_for)
            elif isinstance(item, Step):
                if item.left is not None:
                    subject = real(self(item.right if item.role is Role.DEFINITION else item.left))
                if item.relation in "<>":
                    bound = real(self(item.right))
                    holds, subject = (subject < bound) == (item.relation == "<"), bound
                else:
                    holds = self._agrees(subject, item.right, item.relation == "≈")
                if not holds:
                    raise _withheld(item.right)

    def confirm_posterior(self, label: str, exact: Node | None, value: float) -> None:
        expected = self.posterior(label)
        if not math.isclose(value, expected, rel_tol=_TOLERANCE, abs_tol=1e-300) or (
            exact and not self._agrees(expected, exact, False)
        ):
            raise _withheld(tree.Ask("P", (Label(label),), (Name("x"),)))

    def confirm_decision(self, decided: str | None, costs: Mapping[str, Fraction] | None) -> None:
        stakes = {label: self.posterior(label) * float(costs[label] if costs else 1) for label in self.sizes}
        *_, runner_up, best = sorted(stakes.values())
        if (runner_up if decided is None else stakes[decided]) < best * (1 - _TOLERANCE):
            raise _withheld(Label("the decision"))


def _log(value: float) -> float:
    return math.log(value) if value else -math.inf


def _swapped(node: Node, old: Node, new: Node) -> Node:
    return new if node is old else tree.rebuilt(node, lambda child: _swapped(child, old, new))


def _withheld(node: Node) -> Disagreement:
    cause = f"an independent calculation disagrees about {unicode(node)[:120]}, so the result is withheld"
    return Disagreement(cause, "This is a fault in symbayes. Please report it with your table.")

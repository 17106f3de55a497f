"""Each class's score, its posterior, and the decision."""

from collections.abc import Sequence
from fractions import Fraction

from symbayes.derivation import Cell, Table
from symbayes.errors import in_prose
from symbayes.expr import tree
from symbayes.expr.arithmetic import Value, mp, real
from symbayes.expr.build import ONE, ZERO, add, call, mul, number, power
from symbayes.expr.latex import math
from symbayes.expr.numbers import approximation, decimal
from symbayes.expr.tree import Ask, Dist, Label, Node
from symbayes.narration.builder import DerivationBuilder, tells
from symbayes.narration.discrete.wording import percentage
from symbayes.narration.naive_bayes.estimates import prior_shown
from symbayes.narration.naive_bayes.notation import EXAMPLE, given_class, given_example, shown
from symbayes.plan.naive_bayes import posterior as rules
from symbayes.plan.naive_bayes.estimates import Factor, Kind, NormalDensity

_LONGEST_PRODUCT = 8
_LONGEST_SUM = 4
_CARRIED_DIGITS = 6


def _score(rule: rules.ScoreClasses, label: str) -> Node:
    return tree.Mul((Ask("P", (Label(label),)), given_class(EXAMPLE, label, rule.kind is Kind.GAUSSIAN)))


def _carried(value: Value) -> tuple[str, Node]:
    return shown(value, _CARRIED_DIGITS, longest=20)


def _logarithm(value: Value) -> Node:
    """To four places however large it is, because only differences of logarithms matter."""
    size = mp.log(real(value))
    return approximation(size, 5 + max(0, int(mp.log10(abs(size) or 1))))


def _likelihood(value: Fraction | NormalDensity) -> Node:
    if isinstance(value, Fraction):
        return number(value)
    return Dist("Normal", (decimal(value.mean, 6), decimal(value.variance, 6)), decimal(value.x, 30))


def _describe_example(factors: Sequence[Factor]) -> str:
    present = [factor for factor in factors if not isinstance(factor.event, tree.Not)]
    names = [
        math(factor.event) + (f" ({factor.times} times)" if factor.times != 1 else "")
        for factor in present[:_LONGEST_PRODUCT]
    ]
    if len(present) > len(names):
        names.append(f"{len(present) - len(names):,} more")
    return f"The example $x$ has {in_prose(names)}." if names else "The example $x$ has none of the features."


@tells(rules.ScoreClasses)
def tell_scores(rule: rules.ScoreClasses, page: DerivationBuilder) -> None:
    text = "Each class's score is its prior times the chance of each feature in it."
    if rule.kind is Kind.BERNOULLI:
        text += " An absent feature counts too, by the chance of its absence."
    page.note(f"{_describe_example(rule.factors)} {text}")
    if is_long := len(rule.factors) > _LONGEST_PRODUCT:
        count = len(rule.factors)
        page.note(f"A product of {count:,} small numbers can underflow, so add their logarithms instead.")
    for label, score in rule.scores.items():
        if not is_long:
            _tell_product(rule, label, page)
        elif score:
            likelihood = real(score) / real(rule.prior.probabilities[label])
            logs = tree.Add((call("log", prior_shown(rule.prior, label)), _logarithm(likelihood)))
            why = "the log prior, plus the sum of the log chances"
            page.start(call("log", _score(rule, label)), "≈", logs, why)
            page.then("≈", _logarithm(score))
        else:
            page.start(_score(rule, label), "=", ZERO, "one of its factors is 0")


def _tell_product(rule: rules.ScoreClasses, label: str, page: DerivationBuilder) -> None:
    named: Node = Ask("P", (Label(label),))
    filled = prior_shown(rule.prior, label)
    names, values = [], []
    for factor in rule.factors:
        times = decimal(Fraction(factor.times))
        names.append(power(given_class(factor.event, label, rule.kind is Kind.GAUSSIAN), times))
        values.append(power(_likelihood(factor.likelihoods[label]), times))
    if rule.factors:
        named, filled = tree.Mul((named, *names)), tree.Mul((filled, *values), spaced=True)
    page.start(_score(rule, label), "=", named, "independence, given the class")
    page.then("=", filled, "put in the estimates")
    page.then(*_carried(rule.scores[label]))


@tells(rules.ZeroCount)
def tell_zero_count(rule: rules.ZeroCount, page: DerivationBuilder) -> None:
    page.note(
        f"One zero count, for {math(rule.factor.event)}, rules out {math(Label(rule.label))} "
        "whatever else the example has. Smoothing prevents that."
    )


@tells(rules.NormalizeScores)
def tell_posterior(rule: rules.NormalizeScores, page: DerivationBuilder) -> None:
    scoring, scores, label = rule.scoring, rule.scoring.scores, rule.label
    evidence: Node = Ask("p" if scoring.kind is Kind.GAUSSIAN else "P", (EXAMPLE,))
    if are_few := len(scores) <= _LONGEST_SUM:
        evidence = tree.Add(tuple(_score(scoring, other) for other in scores))
    why = "Bayes' rule: its share of all the scores"
    page.start(given_example("P", label), "=", tree.Div(_score(scoring, label), evidence), why)
    if are_few and len(scoring.factors) > _LONGEST_PRODUCT and all(scores.values()):
        largest, sign = max(scores.values(), key=real), "≈"
        scaled = {
            other: ONE if score == largest else call("exp", _logarithm(real(score) / real(largest)))
            for other, score in scores.items()
        }
        share = tree.Div(scaled[label], tree.Add(tuple(scaled.values())))
        page.then(sign, share, "first take the largest log score from each")
    else:
        parts = scores.values() if are_few else [rule.evidence]
        signs, (top, *below) = zip(*map(_carried, (scores[label], *parts)), strict=True)
        sign = "≈" if "≈" in signs else "="
        page.then(sign, tree.Div(top, tree.Add(tuple(below)) if are_few else below[0]), "put in the scores")
    if sign == "=":
        page.conclude(rule.posterior)
    else:
        page.then("≈", approximation(rule.posterior))
    page.meaning = (
        f"The probability that the example's class is {math(Label(label))} is {percentage(rule.posterior)}."
    )


def _classes(labels: Sequence[str]) -> str:
    return in_prose(math(Label(label)) for label in labels)


@tells(rules.MostProbableClass)
def tell_most_probable(rule: rules.MostProbableClass, page: DerivationBuilder) -> None:
    names = _classes(rule.best)
    if len(rule.best) > 1:
        page.note(f"{names} tie as the most probable.")
    else:
        page.note(f"**Decision:** {names}, the most probable class, at {percentage(rule.posterior)}.")


@tells(rules.CostThreshold)
def tell_threshold(rule: rules.CostThreshold, page: DerivationBuilder) -> None:
    alarm, miss = decimal(rule.false_alarm), decimal(rule.miss)
    why = f"{math(Label(rule.label))} is the cheaper decision above this threshold"
    page.start(given_example("P", rule.label), rule.relation, tree.Div(alarm, tree.Add((alarm, miss))), why)
    page.conclude(rule.threshold)


@tells(rules.LeastExpectedCost)
def tell_least_cost(rule: rules.LeastExpectedCost, page: DerivationBuilder) -> None:
    costs = {label: decimal(cost) for label, cost in rule.costs.items()}
    prices = in_prose(f"{math(cost)} if it is really {math(Label(label))}" for label, cost in costs.items())
    page.note(f"A wrong decision costs {prices}.")
    rows = []
    for label, expected in rule.expected_costs.items():
        terms = (
            mul(costs[other], given_example("P", other)) for other in rule.expected_costs if other != label
        )
        rows.append((math(Label(label)), Cell(shown(expected, longest=6)[1], add(*terms))))
    page.add(Table(("Decision", "Expected cost"), tuple(rows)))
    page.tell(rule.threshold)
    if len(rule.best) > 1:
        page.note(f"{_classes(rule.best)} tie for the lowest expected cost.")
    else:
        page.note(f"**Decision:** {_classes(rule.best)}, which has the lowest expected cost.")

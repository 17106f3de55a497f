"""Classifying one example. Products are kept exact while that is short, and never underflow."""

import math
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping
from fractions import Fraction
from typing import NamedTuple

from symbayes.answer import Answer
from symbayes.engine.naive_bayes.examples import Point
from symbayes.engine.naive_bayes.fitting import Classifier
from symbayes.engine.naive_bayes.odds import plan_odds
from symbayes.errors import Refusal
from symbayes.expr import tree
from symbayes.expr.arithmetic import Scalar, close, divide, mp, product, real, times, total
from symbayes.expr.build import ONE, add, call, div, mul, number
from symbayes.expr.numbers import as_fraction
from symbayes.expr.tree import Node
from symbayes.plan.naive_bayes import estimates
from symbayes.plan.naive_bayes import posterior as rules
from symbayes.plan.naive_bayes.estimates import Factor, Kind, NormalDensity
from symbayes.plan.rule import Plan, Rule, Solution

_EXACT_BITS = 2_000


class ClassificationPlan(NamedTuple):
    """The parts of the working, in order, with a solution for each class."""

    estimates: Plan
    scores: Plan
    posteriors: Mapping[str, Solution]
    odds: Plan
    decision: rules.MostProbableClass | rules.LeastExpectedCost


def plan_classification(
    classifier: Classifier, point: Point, costs: Mapping[str, Fraction] | None = None
) -> ClassificationPlan:
    """`costs` give, for each class, the cost of taking one of its members for something else."""
    factors = tuple(classifier.factors(point))
    prior = {label: classifier.prior[label] for label in classifier.classes}
    scores = {label: times(prior[label], likelihood(factors, label)) for label in prior}
    if not any(scores.values()):
        cause = "the evidence is impossible: the example has probability 0 in every class"
        raise Refusal(cause, "Smooth the counts with --alpha 1.")
    sizes = None if classifier.stated_prior else classifier.sizes
    scoring = rules.ScoreClasses(classifier.kind, estimates.ClassPrior(prior, sizes), factors, scores)
    normalized = [_normalize(scoring, label) for label in scores]
    return ClassificationPlan(
        tuple(_estimate(classifier, point, scoring)),
        (scoring, *_zero_counts(scoring)),
        {one.label: Solution((one,), Answer(_exact(one), float(one.posterior))) for one in normalized},
        plan_odds(classifier, scoring),
        _decide({one.label: one.posterior for one in normalized}, costs),
    )


def likelihood(factors: Iterable[Factor], label: str) -> Scalar:
    """The product of the factors in that class."""
    powers: dict[Scalar, Fraction] = defaultdict(Fraction)
    for factor in factors:
        powers[factor.value_in(label)] += factor.times
    if 0 in powers:
        return Fraction(0)
    is_exact = all(isinstance(x, Fraction) and times.denominator == 1 for x, times in powers.items())
    if (
        is_exact
        and sum(as_fraction(x).denominator.bit_length() * times for x, times in powers.items()) <= _EXACT_BITS
    ):
        return product(x ** int(times) for x, times in powers.items())
    return mp.fprod(real(x) ** real(times) for x, times in powers.items())


def _estimate(classifier: Classifier, point: Point, scoring: rules.ScoreClasses) -> Iterator[Rule]:
    kind = classifier.kind
    yield estimates.AssumeIndependence(kind)
    yield scoring.prior
    if kind is Kind.GAUSSIAN:
        yield estimates.FitNormals(scoring.factors)
    else:
        yield estimates.EstimateProportions(kind, classifier.alpha, classifier.proportions, scoring.factors)
    if unseen := classifier.unseen(point):
        yield estimates.LeaveOutUnseen(tuple(unseen))


def _zero_counts(scoring: rules.ScoreClasses) -> Iterator[rules.ZeroCount]:
    for label, score in scoring.scores.items():
        if not score and scoring.prior.probabilities[label]:
            yield rules.ZeroCount(label, next(one for one in scoring.factors if not one.value_in(label)))


def _normalize(scoring: rules.ScoreClasses, label: str) -> rules.NormalizeScores:
    score, evidence = scoring.scores[label], total(scoring.scores.values())
    has_rivals = any(value for other, value in scoring.scores.items() if other != label)
    # A certain or impossible class is exactly so, even where the scores are floats.
    posterior = divide(score, evidence) if score and has_rivals else Fraction(not has_rivals)
    return rules.NormalizeScores(scoring, label, evidence, posterior)


def _exact(rule: rules.NormalizeScores) -> Node | None:
    """The posterior as a fraction or a formula. None where it is too long to have been kept."""
    scoring = rule.scoring
    if isinstance(rule.posterior, Fraction):
        return number(rule.posterior)
    if scoring.kind is not Kind.GAUSSIAN:
        return None
    rivals = (other for other, prior in scoring.prior.probabilities.items() if other != rule.label and prior)
    return tree.Div(ONE, add(ONE, *(_ratio_of_normals(scoring, other, rule.label) for other in rivals)))


def _ratio_of_normals(scoring: rules.ScoreClasses, top: str, bottom: str) -> Node:
    """One class's score over another's, as a number times a power of e."""
    spread, exponent = Fraction(1), Fraction(0)
    for factor in scoring.factors:
        above, below = factor.likelihoods[top], factor.likelihoods[bottom]
        assert isinstance(above, NormalDensity) and isinstance(below, NormalDensity)
        spread *= below.variance / above.variance
        exponent += (below.x - below.mean) ** 2 / (2 * below.variance)
        exponent -= (above.x - above.mean) ** 2 / (2 * above.variance)
    odds = scoring.prior.probabilities[top] / scoring.prior.probabilities[bottom]
    root = Fraction(math.isqrt(spread.numerator), math.isqrt(spread.denominator))
    odds, surd = (odds * root, ONE) if root * root == spread else (odds, call("sqrt", number(spread)))
    growth = call("exp", number(exponent)) if exponent else ONE
    return div(mul(number(odds.numerator), surd, growth), number(odds.denominator))


def _decide(
    posteriors: Mapping[str, Scalar], costs: Mapping[str, Fraction] | None
) -> rules.MostProbableClass | rules.LeastExpectedCost:
    stakes = {label: times(costs[label] if costs else Fraction(1), p) for label, p in posteriors.items()}
    highest = max(stakes.values(), key=real)
    best = tuple(label for label, stake in stakes.items() if close(stake, highest))
    if costs is None:
        return rules.MostProbableClass(best, highest)
    expected = {label: total(stakes[other] for other in stakes if other != label) for label in stakes}
    threshold = None
    if len(stakes) == 2:
        first, second = stakes
        alarm, miss = costs[second], costs[first]
        relation = "="
        if len(best) == 1:
            relation = ">" if first in best else "<"
        threshold = rules.CostThreshold(first, alarm, miss, alarm / (alarm + miss), relation)
    return rules.LeastExpectedCost(costs, expected, threshold, best)

"""Two classes as odds, and their log as a function of the features."""

from fractions import Fraction

from symbayes.engine.naive_bayes.fitting import Classifier
from symbayes.expr import tree
from symbayes.expr.arithmetic import Real, Scalar, absolute, divide, mp, real, times
from symbayes.plan.naive_bayes.estimates import Kind, NormalDensity
from symbayes.plan.naive_bayes.odds import AddLogOdds, LogOddsFunction, MultiplyOdds, ShiftPrior, Term
from symbayes.plan.naive_bayes.posterior import ScoreClasses
from symbayes.plan.rule import Plan

_ROUNDING_ERROR = 1e-40


def _log(value: Scalar) -> Real:
    return mp.log(real(value))


def plan_odds(classifier: Classifier, scoring: ScoreClasses) -> Plan:
    """The odds of the first class. Nothing, unless there are two classes and neither is ruled out."""
    if len(scoring.scores) != 2 or not all(scoring.scores.values()):
        return ()
    prior = Fraction(*scoring.prior.probabilities.values())
    posterior = divide(*scoring.scores.values())
    ratios = tuple(divide(*factor.values) for factor in scoring.factors)
    update = MultiplyOdds(classifier.classes[0], prior, scoring.factors, ratios, posterior)
    mix = Fraction(*classifier.class_proportions.values())
    shift = None if mix == prior else ShiftPrior(update, mix, times(posterior, mix / prior))
    weights = tuple(one.times * _log(ratio) for one, ratio in zip(scoring.factors, ratios, strict=True))
    log_odds = AddLogOdds(update, _log(prior), weights, _log(posterior), shift)
    function = _log_odds_function(classifier, update)
    return (update, function, log_odds) if function else (update, log_odds)


def _log_odds_function(classifier: Classifier, update: MultiplyOdds) -> LogOddsFunction | None:
    """None if a weight is infinite."""
    constant, terms = _log(update.prior), []
    counts_absence = classifier.kind is Kind.BERNOULLI
    for event, by_class in classifier.proportions.items():
        top, bottom = (proportion.value for proportion in by_class.values())
        if not (top and bottom) or (counts_absence and 1 in (top, bottom)):
            return None
        absent = _log((1 - top) / (1 - bottom)) if counts_absence else 0
        constant += absent
        terms.append(Term(_log(top / bottom) - absent, event))
    for factor in update.factors:
        one, other = factor.likelihoods.values()
        if isinstance(one, NormalDensity) and isinstance(other, NormalDensity):
            feature = next(tree.children(factor.event))
            constant += _log(other.variance / one.variance) / 2
            constant += real(other.mean**2 / other.variance - one.mean**2 / one.variance) / 2
            terms.append(Term(real(one.mean / one.variance - other.mean / other.variance), feature))
            terms.append(Term(real(1 / other.variance - 1 / one.variance) / 2, feature, degree=2))
    return LogOddsFunction(
        classifier.kind,
        update.label,
        constant if abs(constant) > _ROUNDING_ERROR else Fraction(0),
        tuple(term for term in terms if absolute(term.weight) > _ROUNDING_ERROR),
    )

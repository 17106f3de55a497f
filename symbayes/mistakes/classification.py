"""The posteriors that the known mistakes give to a naive Bayes classification."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace

from symbayes.answer import numeric_answer
from symbayes.engine.naive_bayes.examples import Point
from symbayes.engine.naive_bayes.fitting import Classifier
from symbayes.engine.naive_bayes.posterior import likelihood
from symbayes.expr.arithmetic import Value, divide, times, total
from symbayes.expr.tree import Not
from symbayes.mistakes.answers import Wrong
from symbayes.mistakes.catalogue import MISTAKES
from symbayes.plan.naive_bayes.estimates import Factor, Kind


def wrong_posteriors(classifier: Classifier, point: Point, label: str) -> Iterator[Wrong]:
    """A mistake that happens to give the right answer is included."""
    for name, value in _values(classifier, classifier.factors(point), label):
        if value is not None:
            yield Wrong(MISTAKES[name], numeric_answer(value))


def _values(
    classifier: Classifier, factors: Sequence[Factor], label: str
) -> Iterator[tuple[str, Value | None]]:
    prior = classifier.prior

    def posterior(factors: Sequence[Factor], prior: Mapping[str, Value] = prior) -> Value | None:
        scores = {name: times(prior[name], likelihood(list(factors), name)) for name in prior}
        return divide(scores[label], total(scores.values())) if any(scores.values()) else None

    if len(set(prior.values())) > 1:
        yield "base rate ignored", posterior(factors, dict.fromkeys(prior, 1))
    yield "joint not normalized", times(prior[label], likelihood(list(factors), label))
    yield "prior unchanged", prior[label]
    if classifier.kind is not Kind.GAUSSIAN:
        yield "conditional transposed", likelihood(list(factors), label)
    if classifier.kind is Kind.BERNOULLI:
        yield "absent words ignored", posterior([f for f in factors if not isinstance(f.event, Not)])
    elif classifier.alpha and classifier.kind is not Kind.GAUSSIAN:
        once = {
            event: {name: replace(own, outcomes=1).value for name, own in by_class.items()}
            for event, by_class in classifier.proportions.items()
        }
        yield "N + α for N + αV", posterior([replace(f, likelihoods=once[f.event]) for f in factors])

"""An example classified by the engine and confirmed by the oracle. Nothing else may be shown."""

from collections.abc import Mapping
from fractions import Fraction

from symbayes.engine.naive_bayes.examples import Examples, Point
from symbayes.engine.naive_bayes.fitting import fit
from symbayes.engine.naive_bayes.working import Classification, classification
from symbayes.oracle.naive_bayes import Recount


def classified(
    examples: Examples,
    kind: str,
    point: Point,
    alpha: Fraction = Fraction(1),
    prior: Mapping[str, Fraction] | None = None,
    costs: Mapping[str, Fraction] | None = None,
) -> Classification:
    """`costs` give, for each class, the cost of taking one of its members for something else."""
    classifier = fit(examples, kind, alpha, prior)
    result = classification(classifier, point, costs)
    recount = Recount(classifier.kind, examples.rows, examples.labels, alpha, prior, point)
    recount.confirm_items((*result.estimates, *result.scores, *result.odds, *result.decision))
    for label, derivation in result.posteriors.items():
        recount.confirm_items(derivation.items)
        assert isinstance(derivation.answer.value, float)
        recount.confirm_posterior(label, derivation.answer.exact, derivation.answer.value)
    recount.confirm_decision(result.decided, costs)
    return result

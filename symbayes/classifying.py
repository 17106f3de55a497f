"""An example classified by the engine and confirmed by the oracle. Nothing else may be shown."""

import re
from collections.abc import Collection, Mapping
from dataclasses import dataclass, replace
from fractions import Fraction

from symbayes.derivation import Derivation, Item
from symbayes.engine.naive_bayes.examples import Examples, Point
from symbayes.engine.naive_bayes.fitting import Classifier, fit
from symbayes.engine.naive_bayes.posterior import ClassificationPlan, plan_classification
from symbayes.io.cells import fold, truth_of
from symbayes.narration.narrator import tell_alone
from symbayes.verify.oracle.naive_bayes import Recount

_SOUGHT = re.compile(
    r"spam|junk|phishing|fraud(ulent)?|fake|pos|positi(ve|v|f|vo)|\+1?|sick|ill|diseased?|infected|cancer"
    r"|malignant|abnormal|defective|faulty|anomaly|attack|malicious|malware|guilty|success|churn|default"
    r"|krank|malade|enfermo"
)
_USUAL = re.compile(
    r"ham|legit(imate)?|genuine|neg|n[eé]gati(ve|v|f|vo)|[-−]|healthy|well|benign|normal|control|innocent"
    r"|failure|gesund|sain|sano"
)
_NEGATION = re.compile(r"(?:not|non|no|un|kein|nicht|pas|¬|~|!)[ _-]?(.+)")


@dataclass(frozen=True)
class Classification:
    """The parts of the working, in order. `decided` is None where classes tie."""

    classifier: Classifier
    estimates: tuple[Item, ...]
    scores: tuple[Item, ...]
    posteriors: Mapping[str, Derivation]
    odds: tuple[Item, ...]
    decision: tuple[Item, ...]
    decided: str | None

    @property
    def classes(self) -> tuple[str, ...]:
        return self.classifier.classes

    def derivation(self, label: str) -> Derivation:
        """All that leads to one class's posterior."""
        own = self.posteriors[label]
        return replace(own, items=(*self.estimates, *self.scores, *own.items))


def _tell_classification(classifier: Classifier, plan: ClassificationPlan) -> Classification:
    return Classification(
        classifier,
        tell_alone(plan.estimates).items,
        tell_alone(plan.scores).items,
        {label: tell_alone(own.plan, own.answer) for label, own in plan.posteriors.items()},
        tell_alone(plan.odds).items,
        tell_alone((plan.decision,)).items,
        plan.decision.best[0] if len(plan.decision.best) == 1 else None,
    )


def positive_class(classes: Collection[str]) -> str | None:
    """Of two classes, the one that is being looked for, if their names show it. Their order never does."""
    if len(classes) != 2:
        return None
    first, second = classes
    lead = _positivity(first, second) - _positivity(second, first)
    if abs(lead) < 2:
        return None
    return first if lead > 0 else second


def _positivity(label: str, other: str) -> int:
    """2 or -2 for a name that tells by itself, and 1 or -1 for one that needs its opposite beside it."""
    word, truth = fold(label), truth_of(label)
    if _SOUGHT.fullmatch(word):
        return 2
    if _USUAL.fullmatch(word):
        return -2
    if truth is not None or word == "-1":
        return 1 if truth else -1
    negated = _NEGATION.fullmatch(word)
    return -2 if negated and negated[1] == fold(other) and not _USUAL.fullmatch(negated[1]) else 0


def classified(
    examples: Examples,
    kind: str,
    point: Point,
    alpha: Fraction = Fraction(1),
    prior: Mapping[str, Fraction] | None = None,
    costs: Mapping[str, Fraction] | None = None,
) -> Classification:
    """`costs` give, for each class, the cost of taking one of its members for something else."""
    if examples.positive is None:
        examples = replace(examples, positive=positive_class(set(examples.labels)))
    classifier = fit(examples, kind, alpha, prior)
    result = _tell_classification(classifier, plan_classification(classifier, point, costs))
    recount = Recount(classifier.kind, examples.rows, examples.labels, alpha, prior, point)
    recount.confirm_items((*result.estimates, *result.scores, *result.odds, *result.decision))
    for label, derivation in result.posteriors.items():
        recount.confirm_items(derivation.items)
        assert isinstance(derivation.answer.value, float)
        recount.confirm_posterior(label, derivation.answer.exact, derivation.answer.value)
    recount.confirm_decision(result.decided, costs)
    return result

"""Telling the proofs of identities."""

from symbayes.derivation import Role
from symbayes.expr.latex import math
from symbayes.narration.builder import DerivationBuilder, tells
from symbayes.plan.identities import ExpectedSaving, Identity, Law, Rewrite, UpdateInOrder

_REASONS = {
    Law.CONDITIONAL_PROBABILITY: "the definition of conditional probability",
    Law.PRODUCT_RULE: "the product rule, starting from {}",
    Law.PRODUCT_RULE_BY_CASES: "the product rule, in each case",
    Law.PRODUCT_RULE_IN_A_RATIO: "the product rule, above and below",
    Law.PARTITION: "exactly one of the cases holds",
    Law.TOTAL_PROBABILITY: "total probability",
    Law.NORMALIZATION: "the denominator is 1",
    Law.COMPLEMENT: "the two probabilities add up to 1",
    Law.BAYES: "Bayes' rule for {}",
    Law.BAYES_IN_A_RATIO: "Bayes' rule, above and below",
    Law.BAYES_FROM_A_POSTERIOR: "Bayes' rule for {}, with the first posterior as the prior",
    Law.ODDS: "the definition of odds",
    Law.PRIOR_ODDS: "the first fraction is the prior odds",
    Law.ODDS_FORM: "the odds form",
    Law.ODDS_FORM_TWICE: "the odds form, for {} and then for {}",
    Law.CONDITIONAL_INDEPENDENCE: "{} and {} are independent once {} is settled",
    Law.INVARIANT_LIKELIHOOD: "the likelihoods do not depend on the setting",
    Law.EARLIER_RATIO: "the likelihood ratio, from the first line",
    Law.CANCELLATION: "the evidence cancels",
    Law.REGROUPING: "put like with like",
    Law.DIVISION: "divide above and below by {}",
    Law.EXPANSION: "multiply out",
    Law.COMMON_FACTOR: "take out a factor",
    Law.TOTAL_COST: "take out the sum of the costs",
    Law.LOG_OF_A_PRODUCT: "the log of a product is a sum",
}

_SETTINGS = {
    "prior-shift": (
        "The mix of classes differs between training and use, but each class looks the same in both."
    ),
    "log-sum-exp": "Let $a$ and $b$ be the logarithms of two very small numbers, and $m$ any number.",
}

_MEANINGS = {
    "bayes-rule": "The posterior is the likelihood times the prior, divided by the evidence.",
    "total-probability": (
        "The chance of $E$ is the average of its chance in each case, weighted by that case's probability."
    ),
    "odds-form": (
        "Posterior odds are prior odds times the likelihood ratio. The evidence $P(E)$ is never needed."
    ),
    "probability-from-odds": "Odds of $a$ to $b$ are a probability of $a/(a + b)$.",
    "evidence-adds": "Each independent piece of evidence adds the log of its likelihood ratio.",
    "order-of-updates": (
        "Both orders give the single update on $A$ and $B$ together, so the order does not matter."
    ),
    "prior-shift": (
        "To correct a classifier's odds, divide by the prior odds in training and multiply by those in use."
    ),
    "log-sum-exp": (
        "With $m$ the larger of $a$ and $b$, one of the exponentials is 1, so their sum cannot underflow."
    ),
}


@tells(Identity)
def _identity(rule: Identity, page: DerivationBuilder) -> None:
    if rule.name in _SETTINGS:
        page.note(_SETTINGS[rule.name])
    page.tell(*rule.proof)
    page.meaning = _MEANINGS.get(rule.name, page.meaning)


@tells(Rewrite)
def _rewrite(rule: Rewrite, page: DerivationBuilder) -> None:
    page.start(rule.left, "=", rule.right, _REASONS[rule.law].format(*map(math, rule.about)))


@tells(UpdateInOrder)
def _update_in_order(rule: UpdateInOrder, page: DerivationBuilder) -> None:
    page.note(f"Learn {math(rule.first)}, and then {math(rule.second)}.")
    page.tell(*rule.proof)


@tells(ExpectedSaving)
def _expected_saving(rule: ExpectedSaving, page: DerivationBuilder) -> None:
    page.note(
        f"Acting when $H$ is false costs {math(rule.alarm)}, and not acting when it is true costs "
        f"{math(rule.miss)}. Let {math(rule.saving)} be the expected saving from acting."
    )
    page.start(rule.saving, "=", rule.formula, "the cost of not acting, less that of acting", Role.DEFINITION)
    page.tell(*rule.proof)
    page.meaning = (
        f"The saving is positive, so it pays to act, exactly when {math(rule.probability)} is above "
        f"{math(rule.threshold)}."
    )

"""Telling losses and penalties, under the names that practitioners use."""

from symbayes.derivation import Role
from symbayes.errors import in_prose
from symbayes.expr.latex import math
from symbayes.narration.builder import DerivationBuilder, tells
from symbayes.plan.regression import losses as rules

_LOSSES = {
    "Normal": "least squares (the squared error)",
    "MultivariateNormal": "generalized least squares",
    "Laplace": "the absolute error",
    "Bernoulli": "binary cross-entropy",
    "Binomial": "binary cross-entropy, with each outcome counted",
    "Categorical": "cross-entropy",
    "Multinomial": "cross-entropy",
    "Poisson": "the Poisson loss",
}
_WITH_A_PREDICTED_SPREAD = {
    "Normal": "the Gaussian negative log-likelihood, with a predicted variance",
    "Laplace": "the Laplace negative log-likelihood, with a predicted scale",
}
_PENALTIES = {"Normal": "an L2 penalty (ridge, or weight decay)", "Laplace": "an L1 penalty (the lasso)"}


@tells(rules.LikelihoodTerm)
def _likelihood_term(rule: rules.LikelihoodTerm, page: DerivationBuilder) -> None:
    family = rule.family or "stated"
    why = f"independent {family} draws" if rule.is_sample else f"the {family} formula"
    page.start(rule.left, "=", rule.formula, why)


@tells(rules.PriorTerm)
def _prior_term(rule: rules.PriorTerm, page: DerivationBuilder) -> None:
    page.start(rule.left, "=", rule.formula, f"the {rule.family or 'stated'} prior")


@tells(rules.ExpandLogarithm)
def _expand_logarithm(rule: rules.ExpandLogarithm, page: DerivationBuilder) -> None:
    page.then("=", rule.terms, "a product becomes a sum")
    if rule.without_constants:
        page.then("=", rule.without_constants, "drop the constants")
    if rule.from_logits:
        page.then("=", rule.from_logits, "in terms of the logits")


@tells(rules.TotalLoss)
def _total_loss(rule: rules.TotalLoss, page: DerivationBuilder) -> None:
    why = "Bayes' rule: the logs of likelihood and prior add" if rule.has_prior else "the logs add"
    page.start(rule.left, "=", rule.formula, why)


@tells(rules.NamedLoss)
def _named_loss(rule: rules.NamedLoss, page: DerivationBuilder) -> None:
    name = in_prose(dict.fromkeys(map(_usual_name, rule.likelihoods)))
    if rule.priors:
        penalties = (_PENALTIES.get(family, "a penalty from the prior") for family in rule.priors)
        name += f", with {in_prose(dict.fromkeys(penalties))}"
    estimate = "MAP" if rule.priors else "maximum likelihood"
    page.meaning = f"This loss is {name}. Minimizing it gives the {estimate} estimate."


def _usual_name(kind: rules.LossKind) -> str:
    names = _WITH_A_PREDICTED_SPREAD if kind.predicts_spread else _LOSSES
    name = names.get(kind.family, "the negative log-likelihood")
    return f"{name} from logits" if kind.from_logits and not kind.predicts_spread else name


@tells(rules.Regularization)
def _regularization(rule: rules.Regularization, page: DerivationBuilder) -> None:
    page.then("=", rule.as_norms, "as norms")
    page.start(rule.left, "=", rule.scaled, f"multiply by {math(rule.factor)}, which moves no minimum")
    page.start(rule.alpha, "=", rule.strength, "the factor on the penalty", Role.DEFINITION)


@tells(rules.RidgeStrength)
def _ridge_strength(rule: rules.RidgeStrength, page: DerivationBuilder) -> None:
    page.meaning = (
        "A Normal prior is ridge regression: more noise or a tighter prior shrinks the weights more. This is "
        f"the `alpha` of scikit-learn's `Ridge`. The weight decay is {math(rule.summed)} on a summed "
        f"negative log-likelihood, and {math(rule.averaged)} on a mean one."
    )


@tells(rules.LassoStrength)
def _lasso_strength(rule: rules.LassoStrength, page: DerivationBuilder) -> None:
    page.meaning = (
        "A Laplace prior is the lasso: more noise or a tighter prior sets more weights to exactly zero. "
        "scikit-learn's `Lasso` halves and averages the squared error, so its `alpha` is "
        f"{math(rule.factor)}."
    )

"""A loss is a negative log-likelihood, and a penalty a negative log-prior."""

from dataclasses import dataclass

from symbayes.expr.tree import Name, Node
from symbayes.plan.rule import Milestone, Rule


class LikelihoodTerm(Rule):
    """−log p(y | w) = formula, from the density of the `family`, or None if the model spells it out."""

    milestone = Milestone.LIKELIHOOD
    left: Node
    formula: Node
    family: str | None
    is_sample: bool


class PriorTerm(Rule):
    """−log p(w) = formula, from the density of the `family`, or None if the model spells it out."""

    milestone = Milestone.PRIOR
    left: Node
    formula: Node
    family: str | None


class ExpandLogarithm(Rule):
    """The log above as a sum of `terms`, then `without_constants`, and then `from_logits`."""

    milestone = Milestone.LOGARITHM
    terms: Node
    without_constants: Node | None
    from_logits: Node | None


class TotalLoss(Rule):
    """left = formula: the sum of the terms of the likelihood, and of any prior."""

    left: Node
    formula: Node
    has_prior: bool


@dataclass(frozen=True)
class LossKind:
    """What decides the usual name of one variable's negative log-likelihood."""

    family: str
    predicts_spread: bool
    from_logits: bool


class NamedLoss(Rule):
    """The loss is made of these `likelihoods`, and of penalties from priors of these families."""

    likelihoods: tuple[LossKind, ...]
    priors: tuple[str, ...]


class Regularization(Rule):
    """The loss `as_norms`, times the `factor`, is left = scaled: the squared error plus α times a norm."""

    as_norms: Node
    factor: Node
    left: Node
    scaled: Node
    alpha: Name
    strength: Node


class RidgeStrength(Rule):
    """A Normal prior is weight decay at these rates, on a `summed` and on an `averaged` loss."""

    summed: Node
    averaged: Node


class LassoStrength(Rule):
    """A Laplace prior is an L1 penalty with this `factor`, on half the mean squared error."""

    factor: Node

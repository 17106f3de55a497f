"""Bayes' rule for densities."""

from symbayes.expr.tree import Dist, Name, Node
from symbayes.plan.posteriors.evaluation import Conditional
from symbayes.plan.rule import Milestone, Rule


class DensityFactor(Rule):
    """name = formula, one variable's part of the joint density. It has a `family` if that is a named one."""

    name: Node
    formula: Node
    family: str | None
    is_prior: bool
    is_normalized: bool


class BayesRule(Rule):
    """posterior ∝ likelihood × prior, and it is 0 outside the `region`."""

    milestone = Milestone.LIKELIHOOD
    posterior: Node
    factors: tuple[DensityFactor, ...]
    region: tuple[Node, ...]


class CollectKernel(Rule):
    """Likelihood × prior ∝ the product of the `factors`, each without its constant, which is the `kernel`."""

    milestone = Milestone.KERNEL
    bayes_rule: BayesRule
    unknowns: tuple[Name, ...]
    factors: tuple[Node, ...]
    kernel: Node
    expands_squares: bool
    leaves_a_constant: bool


class RecognizeKernel(Conditional):
    """A density with a family's kernel is that family's: left = dist."""

    milestone = Milestone.POSTERIOR
    left: Node
    dist: Dist
    completes_square: bool


class ConjugateUpdate(Rule):
    """Likelihood × prior has the kernel of a family, so the posterior is of that family."""

    kernel: CollectKernel
    posterior: RecognizeKernel


class UpdateEachCategory(Rule):
    """posterior ∝ the product of the `factors` ∝ ∏ⱼ pⱼ^(exponent of j), for any number of categories."""

    milestone = Milestone.POSTERIOR
    posterior: Node
    factors: tuple[Node, ...]
    kernel: Node
    dist: Dist


class IndependentPosteriors(Rule):
    """p(a, b | data) = p(a | data) p(b | data). The `posteriors` are those factors that have a family."""

    posteriors: tuple[RecognizeKernel, ...]


class CaseProduct(Rule):
    """Likelihood × prior = product, where the discrete variables have these values."""

    assignment: tuple[tuple[Node, Node], ...]
    product: Node


class BayesRuleByCases(Rule):
    """The posterior is proportional to a sum over the cases, from which a common factor cancels."""

    cases: tuple[CaseProduct, ...]
    has_common_factor: bool

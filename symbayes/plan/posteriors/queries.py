"""What is built on probabilities and quantiles: odds, decisions, intervals and independence."""

from symbayes.expr.tree import Node
from symbayes.plan.posteriors.evaluation import ByFormula
from symbayes.plan.rule import Milestone, Plan, Rule


class AnswerQuery(Rule):
    """The whole working for a query about continuous unknowns."""

    plan: Plan


class Odds(ByFormula):
    """odds(A) = P(A) / (1 − P(A))."""


class LogOdds(ByFormula):
    """log-odds(A) = log odds(A)."""


class BayesFactor(ByFormula):
    """The Bayes factor is the posterior odds over the prior odds."""


class Decide(Rule):
    """Act exactly when the probability is above the threshold, false alarm / (false alarm + miss)."""

    milestone = Milestone.VALUE
    probability: Node
    threshold: Node
    acts: bool


class CentralInterval(Rule):
    """The interval between the two quantiles that leave equal tails. The plan ends with the upper one."""

    quantiles: Plan


class CompareWithProduct(Rule):
    """A and B are independent exactly when P(A, B) = P(A) P(B)."""

    milestone = Milestone.VALUE
    both: Node
    first: Node
    second: Node
    is_equal: bool


class Factorize(Rule):
    """left ∝ kernel. The variables are independent unless a factor or limit, a `link`, holds both."""

    milestone = Milestone.KERNEL
    left: Node
    kernel: Node
    links: tuple[Node, ...]

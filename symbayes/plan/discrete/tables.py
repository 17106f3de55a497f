"""Rules that are carried out in a table, with a row for each case.

An `example` finds the likelihood in one row, unless the model simply states it.
"""

from symbayes.expr.tree import Node
from symbayes.plan.discrete.calculations import Event, Finding, Law, Row
from symbayes.plan.discrete.terms import Evaluated
from symbayes.plan.rule import Milestone, Plan, Rule


class TotalProbabilityTable(Finding):
    """P(E) = ∑ P(H) P(E | H), where each row has P(H), P(E | H) and their product."""

    milestone = Milestone.EVIDENCE

    event: Event
    over: tuple[Node, ...]
    example: Plan
    rows: tuple[Row | None, ...]


class BayesTable(Rule):
    """Each hypothesis with its prior, its likelihood, their product and its posterior."""

    data: Event
    example: Plan
    rows: tuple[Row | None, ...]
    evidence: Evaluated


class RunningPosterior(Rule):
    """The probability of each hypothesis at first, and then after each observation."""

    hypotheses: tuple[Event, ...]
    observations: tuple[Node, ...]
    rows: tuple[tuple[Evaluated, ...], ...]


class PosteriorOfRow(Law):
    """P(H | E) = P(E | H) P(H) / P(E), with the evidence from a Bayes table."""

    milestone = Milestone.POSTERIOR


class PosteriorOfRows(Law):
    """P(A | E) = P(E, A) / P(E), where P(E, A) is the sum over a Bayes table's rows in the `event` A."""

    milestone = Milestone.POSTERIOR

    event: Event


class DistributionTable(Rule):
    """Each outcome of some quantities, with its probability."""

    quantities: tuple[Node, ...]
    rows: tuple[tuple[Node, Evaluated] | None, ...]


class FromTable(Finding):
    """A probability that the table above holds."""

"""What a question comes to. Each of these rules holds all the working that finds it."""

from fractions import Fraction
from typing import NamedTuple

from symbayes.expr.tree import Ask, Dist, Node
from symbayes.plan.discrete.calculations import Event
from symbayes.plan.discrete.terms import Evaluated, Number, Term
from symbayes.plan.rule import Milestone, Plan, Rule


class Conclusion(Rule):
    """What the `working` shows, under the conditions that are `given`."""

    working: Plan
    given: Event


class EventConclusion(Conclusion):
    """ask = result, a number that measures an event."""

    ask: Node
    event: Event
    result: Evaluated


class Probability(EventConclusion):
    """P(event | given), with the `prior` P(event) if the working met it."""

    prior: Term | None


class Density(EventConclusion):
    """p(event | given), where the event fixes a continuous variable."""


class Odds(EventConclusion):
    """odds(event | given)."""


class LogOdds(EventConclusion):
    """log odds(event | given)."""


class BayesFactor(EventConclusion):
    """odds(event | given) / odds(event)."""


class QuantityConclusion(Conclusion):
    """Something about one random quantity, or several."""

    quantities: tuple[Node, ...]


class Moments(QuantityConclusion):
    """One number for each quantity."""

    results: tuple[Evaluated, ...]


class Expectation(Moments):
    """E(X | given)."""


class Variance(Moments):
    """Var(X | given)."""


class Quantile(NamedTuple):
    """The least outcome x with P(X ≤ x) ≥ level. `below` is P(X < x)."""

    level: Number
    outcome: Fraction
    written: Node
    cumulative: Evaluated
    below: Number


class Quantiles(QuantityConclusion):
    """The outcomes at which the running total of the probabilities reaches some levels."""

    points: tuple[Quantile, ...]


class Modes(NamedTuple):
    """The most probable outcomes, of so many `possible` ones, and the probability of each."""

    outcomes: tuple[Node, ...]
    possible: int
    probability: Evaluated


class Distribution(QuantityConclusion):
    """The whole distribution of the quantities."""


class NamedDistribution(Distribution):
    """X ~ the `law` that the model states."""

    milestone = Milestone.POSTERIOR

    ask: Ask
    law: Dist


class YesNoDistribution(Distribution):
    """X ~ Bernoulli(P(X)), where the `event` is that X is yes."""

    milestone = Milestone.POSTERIOR

    ask: Ask
    event: Event
    result: Evaluated


class FiniteDistribution(Distribution):
    """P(X = x) for each outcome. There are no `modes` while these hold symbols."""

    outcomes: tuple[Node, ...]
    probabilities: tuple[Evaluated, ...]
    modes: Modes | None


class EndlessDistribution(Distribution):
    """P(X = x) = formula, for the whole numbers from `low` to `high`."""

    formula: Node
    low: Node
    high: Node
